"""The rows of example.json, as entries."""

import json
import re
from collections.abc import Mapping
from datetime import datetime, time, timedelta
from functools import cache
from importlib.resources import files
from typing import Any

from inkwell.domain.entry import Entry
from inkwell.domain.ids import derived_id
from inkwell.domain.text import normal_tags
from inkwell.domain.times import now

Row = Mapping[str, Any]


@cache
def the_example() -> Mapping[str, list[Row]]:
    example: dict[str, list[Row]] = json.loads(files(__package__).joinpath("example.json").read_text("utf-8"))
    return example


def on(days_ago: int, clock: time) -> datetime:
    day = now() - timedelta(days=days_ago)
    return datetime.combine(day, clock, day.tzinfo)


def entry_of(row: Row, older: Mapping[str, str]) -> Entry:
    written = on(row["days_ago"], time(9, 30))
    return Entry(
        id=id_of(row["key"]),
        title=row["title"],
        content=re.sub(r"kb://([\w-]+)", lambda link: f"kb://{id_of(link[1])}", row["content"]),
        tags=normal_tags(row["tags"]),
        type=row["type"],
        resource=row.get("resource", ""),
        part_of=tuple(map(id_of, row.get("part_of", ()))),
        author=row["author"],
        valid_at=written,
        valid_until=on(-row["days_left"], time.max) if "days_left" in row else None,
        pinned=row.get("pinned", False),
        recorded_at=written,
        supersedes=id_of(older.get(row["key"], "")),
        superseded_by=id_of(row.get("superseded_by", "")),
    )


def id_of(key: str) -> str:
    return key and derived_id(f"inkwell-demo:{key}")
