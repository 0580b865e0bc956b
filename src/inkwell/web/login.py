"""Logging in and out, for teams and for a single user."""

from urllib.parse import urlencode

from starlette.responses import Response
from starlette.routing import Route

from inkwell.domain.errors import InkwellError
from inkwell.domain.principal import Principal
from inkwell.operations.dispatcher import Dispatcher
from inkwell.teams.host import Host
from inkwell.web.browser import Visit, blocking, page_route, redirect
from inkwell.web.pages import OWN_PATH
from inkwell.web.visitors import Visitor, logged_in, login_token, set_login_cookie


def login_routes(dispatcher: Dispatcher[Host]) -> list[Route]:
    return [
        page_route(dispatcher, "GET", "/login", blocking(_login_page)),
        page_route(dispatcher, "POST", "/login", blocking(_log_in, _is_by_password)),
        page_route(dispatcher, "GET", "/logout", blocking(_logout_page), back="/"),
        page_route(dispatcher, "POST", "/logout", blocking(_log_out), back="/"),
    ]


def start_login(visit: Visit[Host], who: Principal, target: str) -> Response:
    """Always under a fresh token; the browser's earlier login ends."""
    logins = visit.host.logins
    token = logins.start(who, visit.address)
    if earlier := login_token(visit.request, visit.host.settings):
        logins.end(earlier)
    response = redirect(target)
    set_login_cookie(response, visit.request, visit.host.settings, token)
    return response


def _login_page(visit: Visit[Host], error: InkwellError | None = None) -> Response:
    settings, visitor = visit.host.settings, logged_in(visit.request, visit.host)
    # `switch` names the login to leave, so Back does not bring the form up again once that is done.
    switch = visitor.login_tag if visitor and (error or is_switching(visit, visitor)) else ""
    if visit.host.anyone or (visitor and not switch):
        return redirect(next_page(visit) or "/")
    query = urlencode({name: text for name, text in (("next", next_page(visit)), ("switch", switch)) if text})
    return visit.show(
        "login/login.html",
        error,
        visitor=visitor,
        next=next_page(visit),
        query=query and f"?{query}",
        teams=settings.multi_tenant,
        origin=settings.public_url,
    )


def _log_in(visit: Visit[Host]) -> Response:
    logins, form = visit.host.logins, visit.form
    try:
        if _is_by_password(visit):
            who = logins.by_password(form.get("name", ""), form.get("password", ""), visit.address)
        else:
            who = logins.by_key(form["api_key"].strip(), visit.address)
        return start_login(visit, who, next_page(visit) or "/")
    except InkwellError as error:
        return _login_page(visit, error)


def _is_by_password(visit: Visit[Host]) -> bool:
    return "api_key" not in visit.form


def next_page(visit: Visit[Host]) -> str:
    target = visit.form.get("next") or visit.request.query_params.get("next", "")
    return target if OWN_PATH.fullmatch(target) else ""


def is_switching(visit: Visit[Host], visitor: Visitor) -> bool:
    return visit.request.query_params.get("switch") == visitor.login_tag


def _logout_page(visit: Visit[Host]) -> Response:
    return visit.show("login/logout.html", visitor=visit.visitor(), teams=visit.host.settings.multi_tenant)


def _log_out(visit: Visit[Host]) -> Response:
    visit.visitor()
    visit.host.logins.end(login_token(visit.request, visit.host.settings))
    response = redirect("/login")
    set_login_cookie(response, visit.request, visit.host.settings, "")
    return response
