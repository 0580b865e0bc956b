"""What models and clients send for an argument that they mean to leave out."""

import re

_WORD = r"null|none|nil|undefined|n/a|unset|unchanged|not (?:set|specified|provided)|\[object Object\]"
# Bare, quoted, or in a list that arrived as text.
_PLACEHOLDER = re.compile(rf"""[\[(<"'\s]*(?:(?:{_WORD})[\])>"',\s]*)+|\[\s*(?:""|'')\s*\]""", re.IGNORECASE)
_LONGEST = 100
_ORDINARY_WORDS = ("none", "nil", "unset", "unchanged")


def is_blank(value: object) -> bool:
    return isinstance(value, str) and not value.strip()


def is_placeholder(value: object) -> bool:
    """A list counts only if it holds nothing else: beside `sql`, the tag `null` is meant."""
    if isinstance(value, list | tuple):
        return bool(value) and all(item is None or is_blank(item) or _is_word(item) for item in value)
    return _is_word(value)


def are_ordinary_words(value: object) -> bool:
    """Placeholders that are as likely to be somebody's tags."""
    return all(item in _ORDINARY_WORDS for item in (value if isinstance(value, list | tuple) else [value]))


def _is_word(value: object) -> bool:
    return isinstance(value, str) and len(value) <= _LONGEST and bool(_PLACEHOLDER.fullmatch(value.strip()))
