"""The dashboard's one page, served at each view's address. static/dashboard/ draws the views."""

from starlette.responses import Response
from starlette.routing import Route

from inkwell.domain.errors import NotFound
from inkwell.operations.dispatcher import Dispatcher
from inkwell.teams.host import Host
from inkwell.web.api.session import admit
from inkwell.web.browser import Visit, blocking, page_route, redirect
from inkwell.web.visitors import any_visitor

VIEW_PATHS = (
    "/",
    "/entries",
    "/entries/{id}",
    "/entries/{id}/edit",
    "/new",
    "/review",
    "/doctor",
    "/usage",
    "/connect",
)


def dashboard_routes(dispatcher: Dispatcher[Host]) -> list[Route]:
    return [page_route(dispatcher, "GET", path, blocking(_page)) for path in VIEW_PATHS]


def _page(visit: Visit[Host]) -> Response:
    try:
        visitor, _, session = admit(visit.request, visit.host)
    except NotFound:
        if (
            not visit.request.query_params.get("team")
            and any_visitor(visit.request, visit.host).who.is_operator
        ):
            return redirect("/admin")  # there is no team yet, and there they can make one
        raise
    return visit.show(
        "dashboard.html",
        visitor=None if visit.host.anyone else visitor,
        session={**session, "person_id": visitor.who.person_id},  # whose personal drafts to show
    )
