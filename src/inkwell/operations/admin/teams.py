"""A team's life: creation, limits, suspension and deletion."""

import json
import logging
from collections.abc import Iterable
from datetime import timedelta
from typing import Annotated

from pydantic import BeforeValidator
from sqlalchemy import delete
from typing_extensions import TypedDict

from inkwell.accounts import inputs
from inkwell.accounts.audit_log import audit
from inkwell.accounts.keys import issue_key, keys_of, revoke_key
from inkwell.accounts.models import Grant, Link, Person, Team
from inkwell.accounts.principals import teams_of
from inkwell.accounts.team_return import remove_team
from inkwell.domain.errors import InkwellError, InvalidArgument
from inkwell.domain.figures import exact_size, number
from inkwell.domain.request import about
from inkwell.domain.roles import OPERATOR, READER, WRITER
from inkwell.domain.times import iso, iso_or_none, now
from inkwell.operations.admin.call import AdminCall, AdminRequest, OnTeam, checked
from inkwell.operations.admin.expected import require_expected
from inkwell.operations.declaration import operation
from inkwell.teams.fair_use import LIMITS
from inkwell.teams.provisioning import add_team, remove_folder

log = logging.getLogger(__name__)

Limit = Annotated[int | None, checked(inputs.limit)]
_UNITS = {"max_entries": "entries", "max_bytes": "disk", "max_rate": "requests a minute"}


def _own_quota(value: object) -> object:
    try:
        quota = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        quota = value
    if not isinstance(quota, dict | None):
        raise InvalidArgument("expected must be the own_quota object of an earlier reply.")
    return quota


class LimitsChange(AdminRequest):
    max_entries: Limit = None
    max_bytes: Annotated[Limit, about("Such as 500MB or 2GiB")] = None
    expected: Annotated[object, BeforeValidator(_own_quota), about("The own_quota that it replaces")] = None


class NewTeam(AdminRequest):
    name: Annotated[str, BeforeValidator(inputs.team_name)]


class Deletion(OnTeam):
    confirm: Annotated[object, about("The name again")] = None


class Resumption(OnTeam):
    expected: Annotated[object, about("The status that it has now")] = None


class QuotaChange(LimitsChange, OnTeam):
    max_rate: Annotated[Limit, about("Requests a minute")] = None


class TeamState(TypedDict):
    id: str
    name: str
    folder: str
    status: str
    created_at: str
    suspended_at: str | None
    revoked_at: str | None
    role: str | None
    quota: dict[str, int]
    own_quota: dict[str, int | None]


class CreatedTeam(TeamState):
    api_key: str


class MeasuredTeam(TeamState):
    entries: int | None
    bytes: int | None
    calls_30d: int
    last_activity_at: str | None


class Teams(TypedDict):
    count: int
    teams: list[MeasuredTeam]


class Deleted(TypedDict):
    name: str
    deleted: bool


@operation(READER, "GET /teams")
def list_teams(call: AdminCall, request: AdminRequest) -> Teams:
    """List the teams, with their size and activity."""
    teams = _measured(call, teams_of(call.session, call.who))
    return {"count": len(teams), "teams": teams}


@operation(READER, "GET /teams/{team}")
def show_team(call: AdminCall, request: OnTeam) -> MeasuredTeam:
    """Show a team, with its size and activity."""
    return _measured(call, [call.team])[0]


@operation(OPERATOR, "POST /teams", status=201)
def create_team(call: AdminCall, request: NewTeam) -> CreatedTeam:
    """Create a team, with its first key."""
    team = add_team(call.instance, call.session, request.name)
    audit(call.session, call.who.actor, "team.created", team, team.name)
    key = issue_key(call.session, call.who, team, "default", WRITER, None)
    return {**_state(call, team), "api_key": key["api_key"]}


@operation(OPERATOR, "POST /teams/{team}/suspend")
def suspend_team(call: AdminCall, request: OnTeam) -> TeamState:
    """Shut a team out until it is resumed."""
    if not call.team.suspended_at:
        call.team.suspended_at = now()
        call.audit("team.suspended", request.team)
    return _state(call, call.team)


@operation(OPERATOR, "POST /teams/{team}/resume")
def resume_team(call: AdminCall, request: Resumption) -> TeamState:
    """Reopen a suspended or revoked team. Revoked keys stay revoked."""
    status = call.team.status
    refusal = (
        f"The team has been {status} meanwhile, so it was not resumed. Resume it again if you still mean to."
    )
    require_expected(request.expected, found=status, wanted="active", otherwise=refusal)
    if call.team.status != "active":
        call.team.suspended_at = call.team.revoked_at = None
        call.audit("team.resumed", request.team)
    return _state(call, call.team)


@operation(OPERATOR, "POST /teams/{team}/revoke")
def revoke_team(call: AdminCall, request: OnTeam) -> TeamState:
    """Close a team, and end its keys, grants and links for good. The entries stay."""
    for key in keys_of(call.session, call.team):
        revoke_key(call.session, key)
    for table in (Grant, Link):
        call.session.execute(delete(table).where(table.team_id == call.team.id))
    if not call.team.revoked_at:
        call.team.revoked_at = now()
        call.audit("team.revoked", request.team)
    return _state(call, call.team)


@operation(OPERATOR, "PATCH /teams/{team}/quota")
def set_quota(call: AdminCall, request: QuotaChange) -> TeamState:
    """Show or set a team's limits. Each is a number, 0 for no limit, or "default"."""
    if changes := change_limits(call.team, request, LIMITS):
        call.audit("quota.changed", request.team, changes)
    return _state(call, call.team)


@operation(OPERATOR, "DELETE /teams/{team}")
def delete_team(call: AdminCall, request: Deletion) -> Deleted:
    """Delete a team and its entries for good. Its audit log stays."""
    instance, team, folder = call.instance, call.team, call.instance.folder(call.team)
    if request.confirm != team.name:
        raise InvalidArgument(f"Nothing was deleted. Confirm by giving the team's name, {team.name}.")
    team.suspended_at = team.suspended_at or now()  # cut short, it leaves a suspended team to delete again
    call.commit()
    remove_folder(instance, team.id, folder)
    instance.usage.flush()
    with instance.database.writing() as session:
        remove_team(session, team.id)
        audit(session, call.who.actor, "team.deleted", team, team.name)
    return {"name": team.name, "deleted": True}


def change_limits(row: Team | Person, request: LimitsChange, names: Iterable[str]) -> str:
    """Sets those that the request gives, and says which changed."""
    found = {name: getattr(row, name) for name in names}
    wanted = found | {name: getattr(request, name) for name in found if name in request.model_fields_set}
    require_expected(
        request.expected,
        found=found,
        wanted=wanted,
        otherwise="Someone has changed the quota since you opened it, so nothing was saved. "
        f"It is now: {', '.join(map(_in_words, found, found.values()))}. Save again to replace that.",
    )
    changes = []
    for name, limit in wanted.items():
        if limit != found[name]:
            setattr(row, name, limit)
            changes.append(f"{name} {'default' if limit is None else limit}")
    return ", ".join(changes)


def _in_words(name: str, limit: int | None) -> str:
    if not limit:
        return f"{'the default' if limit is None else 'no limit'} for {_UNITS[name]}"
    if name == "max_bytes":
        figure = exact_size(limit)
        return f"{figure}{' bytes' * figure.isdigit()} of disk"
    return f"{number(limit)} {_UNITS[name]}"


def _state(call: AdminCall, team: Team) -> TeamState:
    return {
        "id": team.id,
        "name": team.name,
        "folder": team.folder,
        "status": team.status,
        "created_at": iso(team.created_at),
        "suspended_at": iso_or_none(team.suspended_at),
        "revoked_at": iso_or_none(team.revoked_at),
        "role": call.who.role_in(team.id),
        "quota": {name: call.instance.fair_use.limit(team, name) for name in LIMITS},
        "own_quota": {name: getattr(team, name) for name in LIMITS},
    }


def _measured(call: AdminCall, teams: list[Team]) -> list[MeasuredTeam]:
    call.commit()
    calls = call.instance.usage.store().calls_by_team(now() - timedelta(days=30))
    measured = []
    for team in teams:
        try:
            size = call.instance.memories.size(team.id, call.instance.folder(team))
        except InkwellError as error:
            log.warning("Could not measure team %s: %s", team.name, error)
            size = None
        count, last_at = calls.get(team.id, (0, None))
        figures: MeasuredTeam = {
            **_state(call, team),
            "entries": size.entries if size else None,
            "bytes": size.bytes if size else None,
            "calls_30d": count,
            "last_activity_at": iso_or_none(last_at),
        }
        measured.append(figures)
    return measured
