"""Labelled sets: entries and queries as JSON lines, and the same entries as a data folder."""

import hashlib
import json
import os
import random
import re
import uuid
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path

import click

BUNDLED = Path(__file__).parent / "sets"
ASKED = "+asked_as"  # after a set's name: its entries with the questions of its asked-as.jsonl
_NAMESPACE = uuid.UUID("7d1c5f0e-3b5a-4a57-8f43-0c6f1f2b9a10").bytes
_LINK = re.compile(r"(?<=kb://)[\w-]+")
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def id_of(key: str) -> str:
    """What `uuid.uuid5` gives, in a quarter of the time."""
    sha = hashlib.sha1(_NAMESPACE + key.encode()).hexdigest()
    return f"{sha[:8]}-{sha[8:12]}-5{sha[13:16]}-{'89ab'[int(sha[16], 16) % 4]}{sha[17:20]}-{sha[20:32]}"


@dataclass(frozen=True)
class Fact:
    key: str
    title: str
    content: str  # links name keys: kb://KEY
    type: str
    tags: list[str]
    part_of: list[str] = field(default_factory=list)
    resource: str = ""
    valid_at: str = ""
    superseded_by: str = ""
    asked_as: list[str] = field(default_factory=list)
    author: str = ""

    @property
    def linked_content(self) -> str:
        return _LINK.sub(lambda key: id_of(key[0]), self.content) if "kb://" in self.content else self.content

    def markdown(self) -> str:
        front = {
            "id": id_of(self.key),
            "title": self.title,
            "tags": self.tags,
            "type": self.type,
            "resource": self.resource,
            "part_of": [id_of(hub) for hub in self.part_of],
            "asked_as": self.asked_as,
            "valid_at": self.valid_at,
            "author": self.author,
            "superseded_by": self.superseded_by and id_of(self.superseded_by),
        }
        lines = [f"{name}: {_as_json(value)}" for name, value in front.items() if value]
        return "\n".join(["---", *lines, "---", "", self.linked_content, ""])


@dataclass(frozen=True)
class Question:
    query: str
    kind: str
    relevant: list[str]  # keys; none if the set has no answer
    evidence: str = ""  # a pattern that the answer's text matches

    @property
    def held_out(self) -> bool:
        """Weights are chosen on the other half."""
        return bool(zlib.crc32(self.query.encode()) % 2)


@dataclass(frozen=True)
class Draft:
    """A later entry, and how it stands to one of the set's."""

    fact: Fact
    label: str  # conflict, same or compatible
    against: str


class Sets:
    """A folder with a subfolder for each set."""

    def __init__(self, folder: Path = BUNDLED) -> None:
        self._folder = folder

    def names(self) -> list[str]:
        """Those that have queries, the team set first."""
        found = [path.parent.name for path in self._folder.glob("*/queries.jsonl")]
        found += [path.parent.name + ASKED for path in self._folder.glob("*/asked-as.jsonl")]
        return sorted(found, key=lambda name: (not name.startswith("team"), name))

    def facts(self, name: str) -> list[Fact]:
        asked = (
            {one["key"]: one for one in self._records(name, "asked-as.jsonl")} if name.endswith(ASKED) else {}
        )
        return [
            Fact(**record | asked.get(record["key"], {})) for record in self._records(name, "entries.jsonl")
        ]

    def questions(self, name: str) -> list[Question]:
        return [Question(**record) for record in self._records(name, "queries.jsonl")]

    def names_with_drafts(self) -> list[str]:
        return sorted(path.parent.name for path in self._folder.glob("*/drafts.jsonl"))

    def drafts(self, name: str) -> list[Draft]:
        return [
            Draft(
                Fact("", one["title"], one["content"], one["type"], one["tags"], one.get("part_of", [])),
                one["label"],
                one["against"],
            )
            for one in self._records(name, "drafts.jsonl")
        ]

    def with_distractors(self, name: str) -> list[Fact]:
        """The team set is small enough to be easy, so it is hidden in the haystack where there is one."""
        hidden = name.startswith("team") and (self._folder / "haystack").is_dir()
        return self.facts(name) + (self.facts("haystack") if hidden else [])

    def haystack(self, size: int) -> list[Fact]:
        originals = self.facts("haystack")
        copies = range(-(-size // len(originals)))
        return [fact for copy in copies for fact in copy_of(originals, copy)][:size]

    def _records(self, name: str, file: str) -> list[dict]:
        path = self._folder / name.removesuffix(ASKED) / file
        if not path.is_file():
            raise click.UsageError(f"This needs {path}. docs/benchmarks.md describes the folder of sets.")
        with path.open(encoding="utf-8") as lines:
            return [
                {key: value for key, value in json.loads(line).items() if value is not None} for line in lines
            ]


def copy_of(originals: list[Fact], copy: int) -> list[Fact]:
    """Copy 0 is the originals. In the others each text is lengthened, so that none repeats."""
    if not copy:
        return originals
    chance = random.Random(copy)
    return [
        replace(
            fact,
            key=f"{fact.key}-copy{copy}",
            title=f"{fact.title} ({copy})",
            content=f"{fact.content} {chance.choice(originals).content[:80]}",
            part_of=[f"{hub}-copy{copy}" for hub in fact.part_of],
        )
        for fact in originals
    ]


def lay_out(facts: list[Fact], base: Path) -> None:
    (base / "entries").mkdir(parents=True, exist_ok=True)
    for fact in facts:
        write_entry(fact, base)


def file_of(fact: Fact, base: Path | str) -> str:
    return f"{base}/entries/{id_of(fact.key)}.md"


def write_entry(fact: Fact, base: Path | str, modified: float | None = None) -> None:
    """Without `Path` and buffers, which would take longer than the writing."""
    with open(file_of(fact, base), "wb", buffering=0) as file:
        file.write(fact.markdown().encode())
        if modified:
            os.utime(file.fileno(), (modified, modified))
