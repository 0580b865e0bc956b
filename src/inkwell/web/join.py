"""Joining by a one-time link."""

from contextlib import suppress

from starlette.responses import Response
from starlette.routing import Route

from inkwell.accounts.links import join_with_account, join_with_password, look_at_link, who_spent
from inkwell.accounts.passwords import PasswordsOff
from inkwell.domain.errors import Conflict, InvalidArgument, NotFound, Unauthorized
from inkwell.operations.dispatcher import Dispatcher
from inkwell.teams.instance import Instance
from inkwell.web.browser import Visit, blocking, page_route, redirect
from inkwell.web.login import start_login
from inkwell.web.visitors import logged_in


def join_routes(dispatcher: Dispatcher[Instance]) -> list[Route]:
    return [
        page_route(dispatcher, "GET", "/join", blocking(lambda visit: visit.show("login/link.html"))),
        page_route(dispatcher, "POST", "/join", blocking(_join, lambda visit: "password" in visit.form)),
    ]


def new_password(visit: Visit[Instance]) -> str:
    if visit.form.get("password") != visit.form.get("password_again"):
        raise InvalidArgument("The two passwords differ. Type them again.")
    return visit.form.get("password", "")


def _join(visit: Visit[Instance]) -> Response:
    token = visit.form.get("link", "").strip().rpartition("#")[2]
    try:
        return _use(visit, token)
    except NotFound:
        if repeated := _repeat(visit, token):
            return repeated
        raise


def _repeat(visit: Visit[Instance], token: str) -> Response | None:
    """Whoever spent a link gets the same result again. The link proves nothing now: their login or password does."""
    spender = who_spent(visit.host.database, token)
    if not spender:
        return None
    visitor = logged_in(visit.request, visit.host)
    if "password" in visit.form:
        with suppress(Unauthorized, PasswordsOff):
            who = visit.host.logins.by_password(
                visit.form.get("name", ""), visit.form["password"], visit.address
            )
            return start_login(visit, who, "/admin") if who.person_id == spender.person_id else None
    elif visitor and visitor.who.person_id == spender.person_id:
        return redirect("/admin")
    return None


def _use(visit: Visit[Instance], token: str) -> Response:
    """A link is only shown until the form that answers it comes back, so a preview does not spend it."""
    database = visit.host.database
    link = look_at_link(database, token)
    problem = None
    try:
        if "as_logged_in" in visit.form:
            join_with_account(database, token, visit.visitor().who)
            return redirect("/admin")
        if "password" in visit.form:
            if not visit.host.settings.enable_passwords:
                raise PasswordsOff
            who = join_with_password(database, token, visit.form.get("name", ""), new_password(visit))
            return start_login(visit, who, "/admin")
    except (InvalidArgument, Conflict, PasswordsOff) as error:
        problem = error
    return visit.show("login/join.html", problem, link=link, token=token)
