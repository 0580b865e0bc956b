"""Reading the audit log."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, time
from typing import Annotated

from pydantic import BeforeValidator
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session
from typing_extensions import TypedDict

from inkwell.accounts import inputs
from inkwell.accounts.models import ApiKey, AuditEvent, Team
from inkwell.domain.access import LOCAL_TEAM
from inkwell.domain.actor import ActorKind
from inkwell.domain.errors import InvalidArgument
from inkwell.domain.request import about
from inkwell.domain.roles import OWNER
from inkwell.domain.text import one_line
from inkwell.domain.times import iso, now
from inkwell.operations.admin.call import AdminCall, AdminRequest, checked
from inkwell.operations.declaration import Download, operation

_CURSOR_TIME = "%Y%m%dT%H%M%S.%f"
_MOST_EVENTS = 10_000
_Text = Annotated[str, BeforeValidator(lambda value: one_line(str(value or "")))]


class AuditFilter(AdminRequest):
    team: Annotated[_Text, about("Only this team's; an operator may give a deleted one's name or id")] = ""
    actor: Annotated[_Text, about("Part of a key's or a person's name, or an actor_id")] = ""
    action: Annotated[_Text, about("Part of an action, such as 'key.'")] = ""
    target: Annotated[_Text, about("Part of an entry's id, or of a name")] = ""
    since: _Text = ""
    until: _Text = ""
    cursor: Annotated[_Text, about("Go on from an earlier page")] = ""
    limit: Annotated[int, checked(inputs.whole_number)] = 100


class AuditExport(AuditFilter):
    limit: Annotated[int, checked(inputs.whole_number)] = _MOST_EVENTS


class Event(TypedDict):
    id: int
    at: str
    team: str | None
    actor: str
    action: str
    target: str
    detail: str
    actor_kind: ActorKind | None  # unknown for events of earlier releases
    actor_id: str | None  # of the key or the connection
    actor_key: str | None  # its name and first characters, as the team's keys are listed
    team_id: str | None
    team_deleted: bool


class EarlierTeam(TypedDict):
    id: str
    last_event_at: str


class Events(TypedDict):
    count: int
    events: list[Event]
    next_cursor: str | None
    earlier_teams: list[EarlierTeam]  # deleted ones of the name that was asked for, whose events are left out


@operation(OWNER, "GET /audit")
def list_events(call: AdminCall, request: AuditFilter) -> Events:
    """Show who changed what, newest first."""
    call.instance.usage.flush()
    count = min(max(request.limit, 1), _MOST_EVENTS)
    # By time, not id: changes to entries arrive in batches, after later events.
    query = select(AuditEvent).order_by(AuditEvent.at.desc(), AuditEvent.id.desc()).limit(count + 1)
    if request.actor:
        named = AuditEvent.actor.icontains(request.actor, autoescape=True)
        query = query.where(named | (AuditEvent.actor_id == request.actor))
    for name in ("action", "target"):
        if part := getattr(request, name):
            query = query.where(getattr(AuditEvent, name).icontains(part, autoescape=True))
    if request.since:
        query = query.where(AuditEvent.at >= inputs.instant(request.since, "since"))
    if request.until:
        query = query.where(AuditEvent.at <= inputs.instant(request.until, "until", bare_date=time.max))
    if request.cursor:
        query = query.where(_older_than(request.cursor))
    session, team, earlier = call.session, request.team.lower(), []
    if not call.who.is_operator:
        query = query.where(AuditEvent.team_id == call.team.id)
    elif team and (team_id := session.scalar(select(Team.id).filter_by(name=team))):
        query, earlier = query.where(AuditEvent.team_id == team_id), _earlier_teams(session, team, team_id)
    elif team:
        query = query.where((AuditEvent.team_name == team) | (AuditEvent.team_id == team))
    rows = session.scalars(query).all()
    next_cursor = f"{rows[count - 1].at:{_CURSOR_TIME}}-{rows[count - 1].id}" if len(rows) > count else None
    return {
        "count": len(rows[:count]),
        "events": _events(call, rows[:count]),
        "next_cursor": next_cursor,
        "earlier_teams": earlier,
    }


@operation(OWNER, "GET /audit.csv")
def export_events(call: AdminCall, request: AuditExport) -> Download:
    """The same, for a spreadsheet."""
    found, file = list_events.handler(call, request), io.BytesIO()
    file.write(as_csv(found["events"]).encode("utf-8-sig"))  # without the mark, Excel does not read UTF-8
    return Download(f"inkwell-audit-{now():%Y-%m-%d}.csv", "text/csv", file, found["next_cursor"])


def as_csv(events: Iterable[Event]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(Event.__annotations__)
    writer.writerows([_inert(str(value or "")) for value in event.values()] for event in events)
    return text.getvalue()


def _older_than(cursor: str) -> ColumnElement[bool]:
    try:
        stamp, serial = cursor.split("-")
        at = datetime.strptime(stamp, _CURSOR_TIME).replace(tzinfo=UTC)
        earlier_row = AuditEvent.id < inputs.whole_number(serial, "cursor")
    except (ValueError, InvalidArgument):
        raise InvalidArgument("The cursor is not valid. Pass the next_cursor of an earlier reply.") from None
    return (AuditEvent.at <= at) & ((AuditEvent.at < at) | earlier_row)


def _inert(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, quoted or not."""
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell


def _earlier_teams(session: Session, name: str, team_id: str) -> list[EarlierTeam]:
    last = func.max(AuditEvent.at)
    query = select(AuditEvent.team_id, last).where(
        AuditEvent.team_name == name, AuditEvent.team_id != team_id
    )
    rows = session.execute(query.group_by(AuditEvent.team_id).order_by(last.desc()))
    return [{"id": earlier_id, "last_event_at": iso(at)} for earlier_id, at in rows if earlier_id]


def _events(call: AdminCall, rows: Sequence[AuditEvent]) -> list[Event]:
    keys = select(ApiKey).where(ApiKey.id.in_({row.actor_id for row in rows}))
    if not call.who.is_operator:  # a personal key of another team may have written here
        keys = keys.where(ApiKey.team_id == call.team.id)
    labels = {key.id: f"{key.name} {key.hint}…" for key in call.session.scalars(keys)}
    teams = set(call.session.scalars(select(Team.id))) | {None, LOCAL_TEAM}
    return [_event(row, labels.get(row.actor_id or ""), row.team_id not in teams) for row in rows]


def _event(row: AuditEvent, key: str | None, team_deleted: bool) -> Event:
    return {
        "id": row.id,
        "at": iso(row.at),
        "team": row.team_name or None,
        "actor": row.actor,
        "action": row.action,
        "target": row.target,
        "detail": row.detail,
        "actor_kind": row.actor_kind,
        "actor_id": row.actor_id,
        "actor_key": key,
        "team_id": row.team_id,
        "team_deleted": team_deleted,
    }
