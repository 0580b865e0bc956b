"""The dashboard of a multi-tenant instance."""

from starlette.requests import Request
from starlette.routing import BaseRoute

from inkwell.teams.instance import Instance
from inkwell.web.api.routes import rest_routes
from inkwell.web.dashboard.gate import Admission
from inkwell.web.dashboard.page import page_routes
from inkwell.web.visitors import visit_team


def team_dashboard_routes(instance: Instance) -> list[BaseRoute]:
    def admit(request: Request) -> Admission:
        visit = visit_team(request, instance, request.query_params.get("team"))
        return Admission(
            instance.workspace(visit.access), visit.visitor.csrf_token, visit.teams, visit.visitor
        )

    return [*rest_routes(admit), *page_routes(admit)]
