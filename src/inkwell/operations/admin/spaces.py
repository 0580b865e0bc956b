"""People's own spaces, from outside: their size and quota, a copy, and what a leaver left."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from typing_extensions import TypedDict

from inkwell.accounts import inputs, keys
from inkwell.accounts.audit_log import audit
from inkwell.accounts.keys import TeamKey, team_key
from inkwell.accounts.leavers import erase_rows
from inkwell.accounts.models import Person
from inkwell.accounts.standing import as_of_now
from inkwell.domain.errors import Forbidden, InkwellError, InvalidArgument, NotFound
from inkwell.domain.request import about
from inkwell.domain.roles import OPERATOR, READER
from inkwell.domain.times import iso_or_none
from inkwell.memory.memory import Memory
from inkwell.operations.admin.call import AdminCall, AdminRequest
from inkwell.operations.admin.contents import Filtered, archive_of
from inkwell.operations.admin.people import OnPerson, PersonState, find_person, named_person, person_state
from inkwell.operations.admin.teams import LimitsChange, change_limits
from inkwell.operations.declaration import Download, operation
from inkwell.teams.left_spaces import find_left_space, left_spaces
from inkwell.teams.provisioning import remove_folder
from inkwell.transfer.exporting import Exported, export_to

log = logging.getLogger(__name__)

_LIMITS = ("max_entries", "max_bytes")


class PersonalQuota(LimitsChange, OnPerson):
    pass


class ExportToFile(OnPerson, Filtered):
    destination: Path
    format: Annotated[Literal["archive", "vault"], about("A .tar.gz, or a folder for Obsidian")] = "archive"


class Erasure(OnPerson):
    confirm: Annotated[object, about("Their name again")] = None


class Figures(TypedDict):
    entries: int | None
    bytes: int | None


class PersonInFull(PersonState, Figures):
    quota: dict[str, int]
    own_quota: dict[str, int | None]
    keys: list[TeamKey]
    keys_made: list[TeamKey]


class Leaver(Figures):
    id: str
    name: str
    removed_at: str | None  # none for a folder that the admin database does not know
    keys_made: list[TeamKey]


class Leavers(TypedDict):
    count: int
    former_people: list[Leaver]


class Erased(TypedDict):
    id: str
    name: str
    erased: bool


@operation(OPERATOR, "GET /people/{person}")
def show_person(call: AdminCall, request: OnPerson) -> PersonInFull:
    """Show an account, with its keys and the size of its space."""
    return _in_full(call, named_person(call, request.person))


@operation(OPERATOR, "PATCH /people/{person}/quota")
def set_personal_quota(call: AdminCall, request: PersonalQuota) -> PersonInFull:
    """Show or set the limits of a person's space. Each is a number, 0 for no limit, or "default"."""
    person = named_person(call, request.person)
    if changes := change_limits(person, request, _LIMITS):
        call.audit("space.quota_changed", person.name, changes)
    return _in_full(call, person)


@operation(OPERATOR, "GET /people/{person}/export")
def export_space(call: AdminCall, request: OnPerson) -> Download:
    """Pack the space of a person, present or former, as an archive."""
    person_id, name = _holder(call, request.person)
    return archive_of(f"personal-{person_id[:8]}", _exporting(call, person_id, name))


@operation(OPERATOR)
def export_space_to_file(call: AdminCall, request: ExportToFile) -> Exported:
    """Export the space of a person, present or former."""
    with _exporting(call, *_holder(call, request.person)) as memory:
        return export_to(memory, request.destination, request.format, only=request.filter_in(memory))


@operation(READER)
def export_own_space(call: AdminCall, request: Filtered) -> Download:
    """Pack the caller's own space, or a part of it, as an archive."""
    person = call.person()
    return archive_of("personal", _exporting(call, person.id, person.name), request)


@operation(OPERATOR, "GET /former-people")
def list_former_people(call: AdminCall, request: AdminRequest) -> Leavers:
    """List those who were removed and whose space is not erased yet, with the working keys that they made."""
    left = left_spaces(call.session, call.instance.settings.data_path)
    made = {space.id: keys.keys_shown_to(call.session, space.id) for space in left}
    call.commit()
    leavers: list[Leaver] = [
        {
            "id": space.id,
            "name": space.name,
            "removed_at": iso_or_none(space.removed_at),
            **_figures(call, space.id),
            "keys_made": made[space.id],
        }
        for space in left
    ]
    return {"count": len(leavers), "former_people": leavers}


@operation(OPERATOR, "DELETE /former-people/{person}")
def erase_space(call: AdminCall, request: Erasure) -> Erased:
    """Erase a former person's space for good."""
    instance = call.instance
    space = find_left_space(call.session, instance.settings.data_path, request.person)
    if space is None:
        if present := find_person(call.session, request.person):
            raise NotFound(f"{present.name} still has an account. Remove it first, then erase the space.")
        raise NotFound("No former person has that name or id. Their space may be erased already.")
    if inputs.plain_name(str(request.confirm or "")) != space.name:
        raise InvalidArgument(f"Nothing was erased. Confirm by giving the name, {space.name}.")
    call.commit()
    # The row goes last, so an erasure that is cut short stays listed, to be done again.
    remove_folder(instance, space.id, instance.personal_folder(space.id))
    instance.usage.flush()
    with instance.database.writing() as session:
        erase_rows(session, call.who.actor, space.id, space.name)
    return {"id": space.id, "name": space.name, "erased": True}


def _holder(call: AdminCall, name_or_id: str) -> tuple[str, str]:
    """The id and name. A name that a former person had too means the present one."""
    found = find_person(call.session, name_or_id) or find_left_space(
        call.session, call.instance.settings.data_path, name_or_id
    )
    if found is None:
        raise NotFound("Nobody has or had that name or id. Their space may be erased already.")
    return found.id, found.name


@contextmanager
def _exporting(call: AdminCall, person_id: str, name: str) -> Iterator[Memory]:
    instance, folder = call.instance, call.instance.personal_folder(person_id)
    call.commit()
    if not folder.is_dir():
        raise NotFound(f"There is nothing to export: {name} has stored nothing in a space of their own.")
    with instance.memories.lease(person_id, folder) as memory:
        yield memory
    with instance.database.writing() as session:
        who = as_of_now(session, call.who, instance.settings.admin_api_key)  # it may have waited for the lock
        if not (who.is_operator or who.person_id == person_id):
            raise Forbidden("You are no longer an operator, so the export was thrown away.")
        audit(session, who.actor, "space.exported", None, name, person_id)


def _in_full(call: AdminCall, person: Person) -> PersonInFull:
    state, quota = person_state(person), call.instance.fair_use.personal_quota(person)
    own = [team_key(key) for key in keys.personal_keys(call.session, person.id) if key.works]
    made = keys.keys_shown_to(call.session, person.id)
    call.commit()
    return {
        **state,
        **_figures(call, person.id),
        "quota": {name: getattr(quota, name) or 0 for name in _LIMITS},
        "own_quota": {name: getattr(person, name) for name in _LIMITS},
        "keys": own,
        "keys_made": made,
    }


def _figures(call: AdminCall, person_id: str) -> Figures:
    try:
        size = call.instance.memories.size(person_id, call.instance.personal_folder(person_id))
    except InkwellError as error:
        log.warning("Could not measure the space %s: %s", person_id, error)
        return {"entries": None, "bytes": None}
    return {"entries": size.entries, "bytes": size.bytes}
