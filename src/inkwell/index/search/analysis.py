"""Text to index terms, the same way for entries and queries.

A term holds no ASCII character that FTS5's `ascii` tokenizer would split at, given TERM_PUNCTUATION.
"""

import re
import threading
from functools import lru_cache

import Stemmer

from inkwell.domain.text import normalize
from inkwell.index.search.irregular import PLAIN_FORMS

TERM_PUNCTUATION = "-_./:+#@"

# Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han, and Hangul, whose particles join the word before.
_UNSPACED = (
    "\u0e00-\u0eff\u0f40-\u0fbc\u1000-\u1049\u1050-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
)
_VOWEL_SIGNS = "\u0900-\u0963\u0966-\u0dff"  # `\w` leaves out the combining vowels of Indic scripts
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_VOWEL_SIGNS}])"
_WORD = re.compile(rf"([{_UNSPACED}]+)|{_LETTER}+(?:[-_./:@]+{_LETTER}+)*(?:\+\+|#(?!\w))?")
_CAMEL_HUMP = r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_JOINTS = [re.compile(joint) for joint in ("[/:@]+", r"(?<!\d)\.|\.(?!\d)", "[-_]+", "[.+#]+", _CAMEL_HUMP)]
_UNSPACED_START = re.compile(f"[{_UNSPACED}]")
_APOSTROPHE = re.compile(r"(?<=\w)['’ʼ]s\b|(?<=n)['’ʼ](?=t\b)")
# Accents, Hebrew and Arabic vowel points, soft hyphens and joiners: people type them or not.
_OPTIONAL_MARKS = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670\xad\u200c\u200d]"
)
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# A script's first and last code point, and its most written language that Snowball stems.
_LANGUAGES = (
    (0x0370, 0x03FF, "greek"),
    (0x0400, 0x052F, "russian"),
    (0x0530, 0x058F, "armenian"),
    (0x0600, 0x06FF, "arabic"),
    (0x0900, 0x097F, "hindi"),
    (0x0B80, 0x0BFF, "tamil"),
)
_LONGEST_TERM = 64
_LONGEST_CACHED = 40

_stemming = threading.Lock()  # a stemmer keeps its word in itself


class _Remembered(dict[str, str]):
    """The terms of recent space-separated pieces. Most of any text is pieces seen before."""

    most = 30_000

    def __missing__(self, piece: str) -> str:
        found = "".join([f"{_term(word)} " for word in _words(piece)])
        if len(piece) <= _LONGEST_CACHED:
            if len(self) >= self.most:
                self.clear()
            self[piece] = found
        return found


_remembered = _Remembered()


def remember_more_pieces() -> None:
    """For a short-lived process that analyses a whole memory. It takes up to 40 MB."""
    _remembered.most = 250_000


def term_text(text: str) -> str:
    """The terms in order, each followed by one space."""
    return "".join(map(_remembered.__getitem__, text.split()))


def terms(text: str) -> list[str]:
    return term_text(text).split()


def is_unspaced(term: str) -> bool:
    return not term.isascii() and _UNSPACED_START.match(term) is not None


def spellings(text: str) -> list[tuple[str, str]]:
    """The terms in order, each with the word that it was made from."""
    return [(_term(word), word) for piece in text.split() for word in _words(piece)]


def spelled_words(text: str) -> list[str]:
    """The words as typed: an identifier whole, and a run of a script without spaces whole."""
    return [
        word[0]
        for word in _WORD.finditer(_APOSTROPHE.sub("", _OPTIONAL_MARKS.sub("", normalize("NFKC", text))))
    ]


def _term(word: str) -> str:
    return word if is_unspaced(word) else _stem(word[:_LONGEST_TERM])


def fold_letters(text: str) -> str:
    """Lower case without accents, letter for letter, so that places in the text still hold."""
    if not text.isascii():
        text = text.replace("İ", "i").lower()  # the one letter whose lower case is two
        for letter in set(text):
            if (folded := _fold_letter(letter)) != letter:
                text = text.replace(letter, folded)
    return text.lower()


@lru_cache(maxsize=20_000)
def _fold_letter(letter: str) -> str:
    folded = _unaccented(normalize("NFKC", letter).casefold())
    return folded if len(folded) == 1 else letter


def _words(piece: str) -> list[str]:
    if not piece.isascii():
        piece = _OPTIONAL_MARKS.sub("", normalize("NFKC", piece))
    elif _is_plain(bare := piece.strip('.,:;!?()"`*')):
        return [bare]
    found = []
    for match in _WORD.finditer(_APOSTROPHE.sub("", piece)):
        found += _grams(match[1]) if match[1] else _whole_and_parts(match[0])
    return found


def _whole_and_parts(word: str) -> list[str]:
    """An identifier is found whole and by its parts, and those by theirs: db-1.lan:80, db-1.lan, db-1, db."""
    found = [word]
    for joint in () if _is_plain(word) else _JOINTS:
        if len(parts := joint.split(word)) > 1:
            for part in filter(None, parts):
                found += _whole_and_parts(part)
            break
    return found


def _is_plain(word: str) -> bool:
    return word.isdigit() or (word.isalpha() and (word[1:].islower() or word.isupper()))


def _grams(run: str) -> list[str]:
    """Overlapping pairs; a Han character or Hangul syllable is often a word by itself, too."""
    grams = []
    for start, character in enumerate(run):
        if character >= "\u3400" or len(run) == 1:
            grams.append(character)
        if start + 1 < len(run):
            grams.append(run[start : start + 2])
    return grams


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    word = word.casefold()
    language = "english"
    if not word.isascii():
        language = next((name for low, high, name in _LANGUAGES if low <= ord(word[0]) <= high), language)
    elif not word.isalpha():
        return word
    if language == "english":
        word = _unaccented(word)
        word = PLAIN_FORMS.get(word, word)
    with _stemming:
        stem: str = _stemmer(language).stemWord(word)
    return _unaccented(stem) or word


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    bare = _OPTIONAL_MARKS.sub("", normalize("NFD", word))
    return normalize("NFC", bare).translate(_PLAIN_LETTERS)


@lru_cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)
