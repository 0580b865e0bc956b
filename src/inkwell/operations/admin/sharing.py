"""Which teams may read a team's memory, and which it reads. `other` is a team's name, or `*` for every team."""

from typing import Annotated

from sqlalchemy import select
from typing_extensions import TypedDict

from inkwell.accounts.audit_log import audit
from inkwell.accounts.models import Team, TeamReader
from inkwell.accounts.principals import find_team, teams_of
from inkwell.accounts.sharing import EVERY_TEAM, readers_of, sharing_detail, sources_of
from inkwell.domain.errors import Forbidden, InvalidArgument
from inkwell.domain.request import about
from inkwell.domain.roles import OWNER, READER, WRITER
from inkwell.domain.team_names import is_team_name
from inkwell.operations.admin.call import AdminCall, OnTeam
from inkwell.operations.declaration import operation


class OnOtherTeam(OnTeam):
    other: Annotated[str, about("A team's name, or * for every team")]


class Reader(TypedDict):
    name: str
    status: str


class Source(Reader):
    shared_with_all: bool


class Sharing(TypedDict):
    team: str
    shared_with_all: bool
    readers: list[Reader]
    reads: list[Source]


class SharingChoices(Sharing):
    candidates: list[str]


@operation(READER, "GET /teams/{team}/readers")
def list_readers(call: AdminCall, request: OnTeam) -> Sharing:
    """List the teams that read this one, and those that it reads."""
    return _state(call)


@operation(READER)
def offer_readers(call: AdminCall, request: OnTeam) -> SharingChoices:
    """The same, with the teams that the caller could add."""
    state = _state(call)
    settled = {call.team.name, *(reader["name"] for reader in state["readers"])}
    theirs = [team.name for team in teams_of(call.session, call.who) if call.who.holds(team.id, WRITER)]
    return {**state, "candidates": [name for name in theirs if name not in settled]}


@operation(OWNER, "PUT /teams/{team}/readers/{other}")
def add_reader(call: AdminCall, request: OnOtherTeam) -> Sharing:
    """Let another team, or with * every team, read this one."""
    # What is shared reaches the other team's agents, so it takes someone who could write to them anyway.
    if request.other == EVERY_TEAM:
        if not call.who.is_operator:
            raise Forbidden("Only an operator may share a team with every team. Ask one.")
        _share_with_all(call, True)
        return _state(call)
    reader = find_team(call.session, call.who, request.other, WRITER)
    if reader.id == call.team.id:
        raise InvalidArgument(f"Team {reader.name} reads its own memory already. Name another team.")
    if not call.session.get(TeamReader, (call.team.id, reader.id)):
        call.session.add(TeamReader(team_id=call.team.id, reader_id=reader.id))
        _audit_for_both(call, "sharing.started", call.team, reader)
    return _state(call)


@operation(OWNER, "DELETE /teams/{team}/readers/{other}")
def remove_reader(call: AdminCall, request: OnOtherTeam) -> Sharing:
    """End the sharing with a team. With *, end that with every team; chosen teams go on reading."""
    if request.other == EVERY_TEAM:
        _share_with_all(call, False)
    elif reader := _other(call, request.other):
        _end(call, call.team, reader)
    return _state(call)


@operation(OWNER)
def stop_reading(call: AdminCall, request: OnOtherTeam) -> Sharing:
    """Give up a team that was shared with this one by name."""
    if source := _other(call, request.other):
        _end(call, source, call.team)
    return _state(call)


def _other(call: AdminCall, name: str) -> Team | None:
    """To an owner, a team that does not exist looks like one that shares nothing with theirs."""
    if call.who.is_operator:
        return find_team(call.session, call.who, name, OWNER)
    return call.session.scalar(select(Team).where(Team.name == name)) if is_team_name(name) else None


def _share_with_all(call: AdminCall, shared: bool) -> None:
    if call.team.shared_with_all != shared:
        call.team.shared_with_all = shared
        action = "sharing.started" if shared else "sharing.ended"
        call.audit(action, EVERY_TEAM, sharing_detail(call.team.name, EVERY_TEAM))


def _end(call: AdminCall, source: Team, reader: Team) -> None:
    if row := call.session.get(TeamReader, (source.id, reader.id)):
        call.session.delete(row)
        _audit_for_both(call, "sharing.ended", source, reader)


def _audit_for_both(call: AdminCall, action: str, source: Team, reader: Team) -> None:
    for team, other in ((source, reader), (reader, source)):
        audit(
            call.session, call.who.actor, action, team, other.name, sharing_detail(source.name, reader.name)
        )


def _state(call: AdminCall) -> Sharing:
    call.session.flush()
    return {
        "team": call.team.name,
        "shared_with_all": call.team.shared_with_all,
        "readers": [
            {"name": team.name, "status": team.status} for team in readers_of(call.session, call.team)
        ],
        "reads": [
            {"name": team.name, "status": team.status, "shared_with_all": team.shared_with_all}
            for team in sources_of(call.session, call.team)
        ],
    }
