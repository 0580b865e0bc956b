"""Reads the objects in a JSON or JSON Lines file, however they are wrapped."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from inkwell.domain.errors import InvalidArgument
from inkwell.domain.text import clean, split_list
from inkwell.transfer.report import Report

_WRAPPERS = ("results", "memories", "data", "entities", "relations")
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
# What editors and chat windows add: fences, comment lines, a last comma, no-break spaces. Strings are passed over.
_NOT_JSON = re.compile(
    r'("(?:[^"\\\n]|\\.)*+"?)|^[ \t]*(?:```|//|#).*|,(?=\s*[]}])|[\xa0\u202f\u3000]', re.MULTILINE
)
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)  # numbers stay as written


@dataclass(frozen=True, slots=True)
class Record:
    where: str
    fields: dict[str, Any]  # the keys in lower case, without underscores

    def text(self, *keys: str) -> str:
        """The first of these that has any."""
        values = (self.fields.get(key) for key in keys)
        return next(
            (clean(value).strip() for value in values if isinstance(value, str) and value.strip()), ""
        )

    def texts(self, key: str, *, split: bool = False) -> list[str]:
        value = self.fields.get(key)
        if isinstance(value, str) and split:
            value = split_list(value)
        items = value if isinstance(value, list) else [value]
        texts = (
            item if isinstance(item, str) else json.dumps(item, ensure_ascii=False) for item in items if item
        )
        return [clean(text).strip() for text in texts if text.strip()]


def read_records(text: str, report: Report) -> list[Record]:
    """A broken line of JSON Lines costs that line; a broken document is refused."""
    text = _NOT_JSON.sub(lambda found: found[1] or " ", text)
    try:
        values = list(_values(text))
    except (json.JSONDecodeError, RecursionError) as error:
        values = _line_by_line(text, error, report)
    return [record for line, value in values for record in _records(value, f"line {line}", report)]


def _values(text: str) -> Iterator[tuple[int, Any]]:
    position, line, counted = 0, 1, 0
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        value, position = _DECODER.raw_decode(text, gap.end())
        yield line, value


def _line_by_line(text: str, failure: Exception, report: Report) -> list[tuple[int, Any]]:
    values: list[tuple[int, Any]] = []
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        try:
            values += [(number, value) for _, value in _values(line)]
        except (json.JSONDecodeError, RecursionError) as error:
            report.leave(f"line {number}", "unreadable", f"It is not valid JSON: {_cause(error)}. Mend it.")
    # Parts of a document that is laid out over many lines can be JSON too, but they are indented.
    if not any(isinstance(value, dict) and lines[number - 1].startswith("{") for number, value in values):
        at_line = f" at line {failure.lineno}" if isinstance(failure, json.JSONDecodeError) else ""
        raise InvalidArgument(
            f"The file is not valid JSON{at_line}: {_cause(failure)}. Mend it, or export it again."
        )
    return values


def _cause(error: Exception) -> str:
    return error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else "nested too deeply"


def _records(value: Any, where: str, report: Report, depth: int = 0) -> Iterator[Record]:
    if isinstance(value, list) and depth < 5:
        place = where if depth and not where.startswith("line") else "item"
        for number, item in enumerate(value, 1):
            yield from _records(item, f"{place} {number}", report, depth + 1)
    elif isinstance(value, dict) and depth < 5:
        record = Record(where, {re.sub(r"[\s_-]", "", key.lower()): item for key, item in value.items()})
        wrapped = [key for key in _WRAPPERS if isinstance(record.fields.get(key), list | dict)]
        if record.text("memory", "name") or not wrapped:
            yield record
        else:
            for key in wrapped:
                yield from _records(record.fields[key], key, report, depth + 1)
    else:
        report.leave(where, "unknown_record", "It is not a memory, an entity or a relation.")
