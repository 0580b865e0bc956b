"""A memory's schema.json, which replaces the packaged schema whole."""

import os
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from inkwell.domain.errors import InvalidSchema
from inkwell.domain.schema import Schema, parse_schema
from inkwell.store.durable import write_file
from inkwell.store.encoding import Unreadable, decode_text
from inkwell.store.failures import storage_errors


class SchemaFile:
    """Follows edits: the files are looked at on every use, and parsed when they change."""

    def __init__(self, own: Path, inherited: Sequence[Path] = ()) -> None:
        self._own = own
        self._candidates = [own, *inherited]
        self._cached: tuple[object, Schema] | None = None

    def load(self) -> Schema:
        """Raises InvalidSchema."""
        found = self._find()
        cached = self._cached
        if cached is None or cached[0] != found:
            cached = self._cached = found, parse_schema(self.text(), source="schema.json")
        return cached[1]

    def text(self) -> str:
        found = self._find()
        if found is None:
            return packaged_schema_text()
        with storage_errors("read schema.json"):
            try:
                return decode_text(found[0].read_bytes())
            except Unreadable as problem:
                raise InvalidSchema(f"schema.json cannot be read. {problem.reason}") from None

    def save(self, text: str | None) -> None:
        """None goes back to the inherited or packaged schema. The caller holds the write lock."""
        if text is not None:
            parse_schema(text, strict=True)
        with storage_errors("write schema.json"):
            write_file(self._own, None if text is None else text.encode("utf-8", "replace"))

    def _find(self) -> tuple[Path, int, int, int] | None:
        for path in self._candidates:
            try:
                status = os.stat(path)
            except OSError:
                continue
            return path, status.st_mtime_ns, status.st_size, status.st_ino
        return None


def packaged_schema_text() -> str:
    return files("inkwell.domain").joinpath("schema.json").read_text("utf-8")
