"""What a question may look at. The catalog and the search index show one moment."""

from dataclasses import dataclass

from inkwell.domain.schema import Schema
from inkwell.index.catalog import Catalog
from inkwell.index.index import Index
from inkwell.memory.space import Space
from inkwell.store.entry_files import EntryFiles
from inkwell.store.history import History
from inkwell.store.schema_file import SchemaFile


@dataclass(frozen=True, slots=True)
class Reading:
    catalog: Catalog
    index: Index
    files: EntryFiles
    history: History
    schema_file: SchemaFile
    space: Space
    gap: str = ""  # why the index may lack entries just now

    @property
    def schema(self) -> Schema:
        """Loaded on demand, so that a broken schema.json stops only what needs it."""
        return self.schema_file.load()
