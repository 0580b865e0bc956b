"""Admits a request to one memory, and says what the caller may do there."""

from starlette.requests import Request
from typing_extensions import TypedDict

from inkwell.domain.access import Access
from inkwell.teams.host import Host
from inkwell.web.visitors import Visitor, any_visitor


class Session(TypedDict):
    name: str
    team: str | None
    team_id: str
    teams: list[str]
    can_write: bool
    csrf_token: str


def admit(request: Request, host: Host) -> tuple[Visitor, Access, Session]:
    """Blocks. A team that is not the caller's is NotFound, and a suspended one Forbidden."""
    visitor = any_visitor(request, host)
    access, teams = host.enter(visitor.who, request.query_params.get("team"))
    session: Session = {
        "name": access.author,
        "team": access.team_name if host.settings.multi_tenant else None,
        "team_id": access.team_id,
        "teams": teams,
        "can_write": access.can_write,
        "csrf_token": visitor.csrf_token,
    }
    return visitor, access, session
