"""Reads the frontmatter that most files have several times faster than the YAML parser, and just as it would."""

import re
from dataclasses import dataclass

# Nothing that YAML gives a meaning: no escape, comment, nesting or line break of any kind.
_WORDS = r"\w(?:[\w.()/+-]| +(?=[\w.()/+-]))*+"
_UNUSUAL = r"\x00-\x1f\x7f-\xa0\u2028\u2029\ufeff"
_SCALAR = rf"""(?:"[^"\\{_UNUSUAL}]*+"|'(?:[^'{_UNUSUAL}]++|'')*+'|{_WORDS})"""
_ITEM = re.compile(_SCALAR)
_LINE = re.compile(rf"([a-z_]{{1,64}}): (?:({_SCALAR})|(\[(?:{_SCALAR}(?:, {_SCALAR})*+)?\]))\n")


@dataclass(slots=True)
class Field:
    key: str
    value: str | list[str] | None  # None for anything more deeply nested
    quoted: bool
    start: int  # of the key
    value_start: int
    end: int  # of the value


def simple_fields(source: str) -> list[Field] | None:
    """None unless every line is `key: value` or `key: [value, value]`. `source` is clean text."""
    fields, start = [], 0
    while start < len(source):
        if not (line := _LINE.match(source, start)):
            return None
        key, scalar, items = line.groups()
        value = _unquoted(scalar) if scalar else list(map(_unquoted, _ITEM.findall(items)))
        end = line.end()
        fields.append(
            Field(key, value, bool(scalar) and scalar[0] in "'\"", start, start + len(key) + 2, end - 1)
        )
        start = end
    return fields


def _unquoted(scalar: str) -> str:
    if scalar[0] == "'":
        return scalar[1:-1].replace("''", "'")
    return scalar[1:-1] if scalar[0] == '"' else scalar
