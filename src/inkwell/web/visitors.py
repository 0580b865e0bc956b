"""Who a request comes from: a bearer key, or a browser login with its CSRF token."""

import hmac
from dataclasses import dataclass

from starlette.datastructures import URL
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response

from inkwell.accounts.principals import Principal
from inkwell.accounts.tokens import same
from inkwell.domain.access import Access
from inkwell.domain.errors import Forbidden, NotFound, Unauthorized
from inkwell.teams.instance import Instance
from inkwell.web.guards import is_loopback
from inkwell.web.replies import bearer_key

CSRF_HEADER = "X-CSRF-Token"
CSRF_FIELD = "csrf_token"
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


@dataclass(frozen=True, slots=True)
class Visitor:
    who: Principal
    csrf_token: str = ""  # empty for a bearer key, which no other site can make a browser send


@dataclass(frozen=True, slots=True)
class TeamVisit:
    visitor: Visitor
    teams: list[str]  # the names of all that this visitor may open
    access: Access


def visit_team(request: Request, instance: Instance, team: str | None = None) -> TeamVisit:
    """Blocks. Without `team`, opens the visitor's first.

    Raises Unauthorized; Forbidden for a missing CSRF token or a suspended team; NotFound for a team that
    is not the visitor's, or if they have none; RateLimited; Unavailable.
    """
    visitor = bearer_visitor(request, instance) or browser_visitor(request, instance)
    with instance.database.reading() as session:
        teams = sorted(visitor.who.teams(session), key=lambda team: team.status != "active")
    if not team and not teams:
        raise NotFound(
            "You are in no team yet. An operator can create one at /admin, and its owners can invite you."
        )
    access = instance.access_as(visitor.who, team or teams[0].name)
    names = [team.name for team in teams if visitor.who.is_operator or team.status == "active"]
    return TeamVisit(visitor, names, access)


def require_admin_key(request: Request, instance: Instance) -> Principal:
    """Blocks. For routes that take only the admin key, as a bearer token."""
    visitor = bearer_visitor(request, instance)
    if not visitor or not visitor.who.is_operator:
        raise Unauthorized("This route needs the admin key. Send it as `Authorization: Bearer KEY`.")
    return visitor.who


def bearer_visitor(request: Request, instance: Instance) -> Visitor | None:
    key = bearer_key(request)
    return None if key is None else Visitor(instance.logins.by_bearer(key, address(request)))


def browser_visitor(request: Request, instance: Instance, form_token: str = "") -> Visitor:
    visitor = logged_in(request, instance)
    if not visitor:
        raise Unauthorized("Log in at /login, or send a team key as `Authorization: Bearer KEY`.")
    presented = form_token or request.headers.get(CSRF_HEADER, "")
    if request.method not in _SAFE_METHODS and not same(presented, visitor.csrf_token):
        raise Forbidden(
            "This request lacks your login's CSRF token, so nothing changed. Reload the page and try again.",
            reason="csrf",
        )
    return visitor


def logged_in(request: Request, instance: Instance) -> Visitor | None:
    token = login_token(request, instance)
    who = instance.logins.resume(token) if token else None
    # Derived from the cookie, which scripts cannot read, so it needs no storage and ends with the login.
    return Visitor(who, hmac.new(token.encode(), b"csrf", "sha256").hexdigest()) if who else None


def address(request: HTTPConnection) -> str:
    return request.client.host if request.client else "unknown"


def login_token(request: Request, instance: Instance) -> str:
    return request.cookies.get(_cookie_name(request, instance), "")


def set_login_cookie(response: Response, request: Request, instance: Instance, token: str) -> None:
    """An empty token removes the cookie."""
    response.set_cookie(
        _cookie_name(request, instance),
        token,
        max_age=int(instance.logins.lifetime.total_seconds()) if token else 0,
        httponly=True,
        secure=_behind_tls(request, instance),
        # Not strict: an OAuth client sends the browser here from another site.
        samesite="lax",
    )


def _cookie_name(request: Request, instance: Instance) -> str:
    # The prefix stops a sibling subdomain from planting a login.
    return "__Host-inkwell_login" if _behind_tls(request, instance) else "inkwell_login"


def _behind_tls(request: Request, instance: Instance) -> bool:
    """An https public URL counts, however the proxy is set up, except on a direct visit over loopback."""
    public = URL(instance.settings.public_url)
    direct = is_loopback(request.url.hostname or "") and request.url.netloc != public.netloc
    return request.url.scheme == "https" or (public.scheme == "https" and not direct)
