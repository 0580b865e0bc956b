"""What a team's owners may do to its memory as a whole: change its schema, and take a copy."""

import hashlib
import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Annotated

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from inkwell.accounts.audit_log import audit
from inkwell.domain.errors import InvalidArgument
from inkwell.domain.request import about
from inkwell.domain.roles import OWNER
from inkwell.domain.schema import refuse_repeated_names
from inkwell.domain.text import clean
from inkwell.domain.times import now
from inkwell.memory.hub_names import with_hub_ids
from inkwell.memory.memory import Memory
from inkwell.memory.space import Space
from inkwell.operations.admin.call import AdminCall, AdminRequest, OnTeam
from inkwell.operations.admin.expected import require_expected
from inkwell.operations.declaration import Download, operation
from inkwell.store.failures import storage_errors
from inkwell.transfer.archive import write_archive
from inkwell.transfer.part import part_of_memory
from inkwell.transfer.selection import PartFilter


def _schema_text(schema: object) -> str:
    if not isinstance(schema, str | dict):
        raise InvalidArgument("schema must be the schema's JSON object, or its text.")
    return clean(
        schema if isinstance(schema, str) else json.dumps(schema, indent=2, ensure_ascii=False) + "\n"
    )


class SchemaChange(OnTeam):
    expected: Annotated[object, about("The version of the schema that it replaces")] = None


class NewSchema(SchemaChange):
    text: Annotated[str, BeforeValidator(_schema_text), Field(alias="schema")]


class Filtered(AdminRequest):
    """As they were sent: a hub's title can be looked up only once the memory is open."""

    tags: Annotated[object, about("Only entries with this tag")] = None
    part_of: Annotated[object, about("Only entries of this hub, by id or title")] = None
    entry_type: Annotated[object, about("Only entries of this type")] = None

    def filter_in(self, memory: Memory) -> PartFilter:
        given = {name: getattr(self, name) for name in PartFilter.model_fields}
        return PartFilter.parse(with_hub_ids(Space(lambda: memory), PartFilter, given))


class TeamExport(OnTeam, Filtered):
    pass


class SchemaText(TypedDict):
    text: str
    custom: bool
    version: str


@operation(OWNER, "GET /teams/{team}/schema")
def show_schema(call: AdminCall, request: OnTeam) -> SchemaText:
    """Show the schema that applies."""
    with _opened(call) as (memory, _):
        return _schema_of(memory)


@operation(OWNER, "PUT /teams/{team}/schema")
def save_schema(call: AdminCall, request: NewSchema) -> SchemaText:
    """Check a schema and give it to the team."""
    with _opened(call, "schema.saved") as (memory, confirm):
        refuse_repeated_names(request.text)
        _replace_schema(memory, request.text, request.expected, confirm)
    return _schema_of(memory)


@operation(OWNER, "DELETE /teams/{team}/schema")
def reset_schema(call: AdminCall, request: SchemaChange) -> SchemaText:
    """Discard the team's own schema."""
    with _opened(call, "schema.reset") as (memory, confirm):
        _replace_schema(memory, None, request.expected, confirm)
    return _schema_of(memory)


@operation(OWNER, "GET /teams/{team}/export")
def export_team(call: AdminCall, request: TeamExport) -> Download:
    """Pack the team's memory, or a part of it, as an archive."""
    return archive_of(request.team, _exporting(call), request)


def archive_of(
    name: str, opening: AbstractContextManager[Memory], request: Filtered | None = None
) -> Download:
    # Through a file, so that a slow download does not hold up the memory's writers.
    with storage_errors("write the export"), ExitStack() as on_failure:
        archive = on_failure.enter_context(tempfile.TemporaryFile())
        with opening as memory:
            part = part_of_memory(memory, request.filter_in(memory) if request else None)
            write_archive(memory, archive, part=part)
        on_failure.pop_all()
    return Download(f"{name}{'-part' if part else ''}-{now():%Y-%m-%d}.tar.gz", "application/gzip", archive)


@contextmanager
def _exporting(call: AdminCall) -> Iterator[Memory]:
    with _opened(call, "memory.exported") as (memory, confirm):
        yield memory
        confirm()


@contextmanager
def _opened(call: AdminCall, audited_as: str = "") -> Iterator[tuple[Memory, Callable[[], None]]]:
    """The memory, and a check that the caller is still its owner, for after a wait for its lock."""
    call.commit()
    access = call.instance.access_as(call.who, call.team.name)
    with call.instance.memories.lease(access.team_id, access.folder) as memory:
        yield memory, partial(access.confirm, OWNER)
    if audited_as:
        with call.instance.database.writing() as session:
            audit(session, call.who.actor, audited_as, call.team, call.team.name)


def _replace_schema(memory: Memory, text: str | None, expected: object, confirm: Callable[[], None]) -> None:
    def under_the_lock() -> None:
        confirm()
        if expected is None:  # so that a file which cannot be read can still be replaced
            return
        found = _schema_of(memory)
        if text is not None or found["custom"]:
            require_expected(
                expected,
                found=found["version"],
                wanted=text and _version(text),
                otherwise="Someone has changed the schema since you opened it, so nothing was saved. "
                "Look at theirs first.",
            )

    memory.upkeep.save_schema(text, under_the_lock)


def _schema_of(memory: Memory) -> SchemaText:
    text = memory.schema_file.text()
    return {"text": text, "custom": (memory.folder / "schema.json").exists(), "version": _version(text)}


def _version(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
