"""Memories as Mem0's `get_all` returns them. Each becomes one entry."""

import json
import re
import textwrap

from inkwell.domain.entry import Entry
from inkwell.domain.ids import parse_id
from inkwell.domain.text import body, clean, excerpt, one_line
from inkwell.transfer.json_records import Record
from inkwell.transfer.notes import Note, kept_tags, past_date
from inkwell.transfer.report import Report

_TEXT_KEYS = ("memory", "content", "text", "data")
_OWNERS = ("user", "agent", "app")
_KEPT_KEYS = (
    "user_id",
    "agent_id",
    "app_id",
    "run_id",
    "actor_id",
    "role",
    "updated_at",
    "expiration_date",
    "metadata",
)
_TITLE_CHARS = 100


def is_memory(record: Record) -> bool:
    return "memory" in record.fields or bool(record.text(*_TEXT_KEYS) and record.text("id"))


def read_memory(record: Record, report: Report) -> list[Note]:
    text = body(record.text(*_TEXT_KEYS))
    if not text:
        report.leave(record.where, "empty", "It has no text.")
        return []
    metadata = record.fields.get("metadata")
    tags = record.texts("categories", split=True)
    if isinstance(metadata, dict):
        described = Record(record.where, metadata)
        tags += [
            tag for key in ("tags", "category", "categories") for tag in described.texts(key, split=True)
        ]
    tags += [f"{owner}:{name}" for owner in _OWNERS if (name := record.text(f"{owner}id"))]
    written_date = record.text("createdat", "updatedat")
    entry = Entry(
        id=parse_id(record.text("id")) or "",
        title=_title(text),
        content=text,
        tags=kept_tags(tags, record.where, report),
        valid_at=past_date(written_date, record.where, report) if written_date else None,
    )
    key = record.text("id") or f"{record.text('userid')}/{text}"
    return [
        Note(
            record.where, key, entry, _frontmatter(record), raw=" ".join(tags), named=bool(record.text("id"))
        )
    ]


def _title(text: str) -> str:
    line = one_line(text.partition("\n")[0])
    if len(line) > _TITLE_CHARS:
        line = re.split(r"(?<=\w{3}[.!?]) |(?<=。)", line)[0]
    by_words = textwrap.shorten(line, _TITLE_CHARS, placeholder="…")
    return (by_words if len(by_words) > 1 else excerpt(line, _TITLE_CHARS)).removesuffix(".") or line


def _frontmatter(record: Record) -> str:
    values = {key: record.fields.get(key.replace("_", "")) for key in _KEPT_KEYS}
    lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items() if value]
    return clean(f"---\n{''.join(lines)}---\n")
