"""Reading the audit log."""

import csv
import io
from collections.abc import Iterable
from datetime import UTC, datetime, time
from typing import Annotated

from pydantic import BeforeValidator
from sqlalchemy import ColumnElement, select
from typing_extensions import TypedDict

from inkwell.accounts import inputs
from inkwell.accounts.models import AuditEvent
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
    team: Annotated[_Text, about("Only this team's; an operator may name a deleted one")] = ""
    actor: Annotated[_Text, about("Part of a key's or a person's name")] = ""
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


class Events(TypedDict):
    count: int
    events: list[Event]
    next_cursor: str | None


@operation(OWNER, "GET /audit")
def list_events(call: AdminCall, request: AuditFilter) -> Events:
    """Show who changed what, newest first."""
    call.instance.usage.flush()
    count = min(max(request.limit, 1), _MOST_EVENTS)
    # By time, not id: changes to entries arrive in batches, after later events.
    query = select(AuditEvent).order_by(AuditEvent.at.desc(), AuditEvent.id.desc()).limit(count + 1)
    for name in ("actor", "action", "target"):
        if part := getattr(request, name):
            query = query.where(getattr(AuditEvent, name).icontains(part, autoescape=True))
    if request.since:
        query = query.where(AuditEvent.at >= inputs.instant(request.since, "since"))
    if request.until:
        query = query.where(AuditEvent.at <= inputs.instant(request.until, "until", bare_date=time.max))
    if request.cursor:
        query = query.where(_older_than(request.cursor))
    if not call.who.is_operator:
        query = query.where(AuditEvent.team_id == call.team.id)
    elif request.team:
        query = query.where(AuditEvent.team_name == request.team)
    rows = call.session.scalars(query).all()
    next_cursor = f"{rows[count - 1].at:{_CURSOR_TIME}}-{rows[count - 1].id}" if len(rows) > count else None
    return {
        "count": len(rows[:count]),
        "events": [_event(row) for row in rows[:count]],
        "next_cursor": next_cursor,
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


def _event(row: AuditEvent) -> Event:
    return {
        "id": row.id,
        "at": iso(row.at),
        "team": row.team_name or None,
        "actor": row.actor,
        "action": row.action,
        "target": row.target,
        "detail": row.detail,
    }
