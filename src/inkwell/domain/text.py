"""Normal forms of users' text."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal

# Control characters other than tab and newline, half surrogate pairs, and the two non-characters YAML refuses.
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LEADING_BLANK_LINES = re.compile(r"\A(?:[^\S\n]*\n)+")
# Covers all that is, or decomposes to, a combining mark.
_MANY_MARKS = re.compile(r"(?:[^\w\x00-\x7f]|[\uff9e\uff9f]){64}")


def normalize(form: Literal["NFC", "NFD", "NFKC"], text: str) -> str:
    """Python sorts a run of marks in quadratic time with every thread stopped, so a long run goes in pieces."""
    if len(text) <= 256 or text.isascii():
        return unicodedata.normalize(form, text)
    cuts = [0, *(run.end() for run in _MANY_MARKS.finditer(text)), len(text)]
    return "".join(unicodedata.normalize(form, text[start:end]) for start, end in pairwise(cuts))


def clean(text: str) -> str:
    """Unix newlines, with U+FFFD for what no file or terminal should hold."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _UNSTORABLE.sub("\ufffd", text)


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if line.isprintable() else clean(line)


def body(text: str) -> str:
    """Content as stored: no blank lines around it, the first line's indentation kept."""
    return _LEADING_BLANK_LINES.sub("", clean(text).rstrip())


def fold(text: str) -> str:
    """The form in which titles are compared."""
    return " ".join(normalize("NFC", text).casefold().split())


def normal_tags(tags: Iterable[str]) -> tuple[str, ...]:
    names = {normalize("NFC", one_line(tag).lower()).lstrip("# ") for tag in tags}
    return tuple(sorted(names - {""}))


def split_list(text: str) -> list[str]:
    """The items of a list that was typed as one string: `a, b`, `a; b` or `#a #b`."""
    return [item.strip() for item in re.split(r"[,;，、\n]|\s(?=#)", text) if item.strip()]


def excerpt(text: str, length: int = 60) -> str:
    """Enough of a value for an error message to point at it."""
    line = one_line(text[: length * 4])
    return line if len(line) <= length else line[:length] + "…"
