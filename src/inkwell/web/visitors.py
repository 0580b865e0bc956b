"""Who a request comes from: a bearer key, or a browser login with its CSRF token."""

import hmac
from dataclasses import dataclass
from datetime import timedelta

from starlette.datastructures import URL
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response

from inkwell.accounts.tokens import digest, same
from inkwell.domain.errors import Forbidden, InkwellError, Unauthorized
from inkwell.domain.principal import Principal
from inkwell.settings import Settings
from inkwell.teams.host import Host
from inkwell.web.guards import is_loopback
from inkwell.web.replies import bearer_key

CSRF_HEADER = "X-CSRF-Token"
CSRF_FIELD = "csrf_token"
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


@dataclass(frozen=True, slots=True)
class Visitor:
    who: Principal
    csrf_token: str = ""  # empty for a bearer key, which no other site can make a browser send

    @property
    def login_tag(self) -> str:
        """Names this login in an address, and opens nothing."""
        return digest(self.csrf_token)[:12]


def any_visitor(request: Request, host: Host) -> Visitor:
    """Blocks, as do the others here. Raises Unauthorized, and Forbidden for a missing CSRF token."""
    if host.anyone:
        return Visitor(host.anyone)
    return bearer_visitor(request, host) or browser_visitor(request, host)


def require_admin_key(request: Request, host: Host) -> Principal:
    """For routes that take only the admin key, as a bearer token."""
    visitor = bearer_visitor(request, host)
    if not visitor or not visitor.who.is_operator:
        raise Unauthorized("This route needs the admin key. Send it as `Authorization: Bearer KEY`.")
    return visitor.who


def bearer_visitor(request: Request, host: Host) -> Visitor | None:
    key = bearer_key(request)
    return None if key is None else Visitor(host.logins.by_bearer(key, address(request)))


def browser_visitor(request: Request, host: Host, form_token: str = "") -> Visitor:
    visitor = logged_in(request, host)
    if not visitor:
        raise Unauthorized(host.logins.how_to_enter)
    presented = form_token or request.headers.get(CSRF_HEADER, "")
    if request.method not in _SAFE_METHODS and not same(presented, visitor.csrf_token):
        raise Forbidden(
            "This request lacks your login's CSRF token, so nothing changed. Reload the page and try again.",
            reason="csrf",
        )
    return visitor


def logged_in(request: Request, host: Host) -> Visitor | None:
    token = login_token(request, host.settings)
    who = host.logins.resume(token) if token else None
    # Derived from the cookie, which scripts cannot read, so it needs no storage and ends with the login.
    return Visitor(who, hmac.new(token.encode(), b"csrf", "sha256").hexdigest()) if who else None


def visitor_if_any(request: Request, host: Host) -> Visitor | None:
    """For pages about a failure, which may be that of the accounts."""
    try:
        return logged_in(request, host)
    except InkwellError:
        return None


def address(request: HTTPConnection) -> str:
    return request.client.host if request.client else "unknown"


def login_token(request: Request, settings: Settings) -> str:
    return request.cookies.get(_cookie_name(request, settings), "")


def set_login_cookie(response: Response, request: Request, settings: Settings, token: str) -> None:
    """An empty token removes the cookie."""
    response.set_cookie(
        _cookie_name(request, settings),
        token,
        max_age=int(settings.login_max_hours * 3600) if token else 0,
        httponly=True,
        secure=_behind_tls(request, settings),
        # Not strict: an OAuth client sends the browser here from another site.
        samesite="lax",
    )


def sign_in_cookie(request: Request, settings: Settings) -> str:
    return request.cookies.get(f"{_cookie_name(request, settings)}_sso", "")


def set_sign_in_cookie(
    response: Response, request: Request, settings: Settings, secret: str, lifetime: timedelta
) -> None:
    """Binds a trip to the identity provider to this browser. Lax, as it comes back from another site."""
    response.set_cookie(
        f"{_cookie_name(request, settings)}_sso",
        secret,
        max_age=int(lifetime.total_seconds()),
        httponly=True,
        secure=_behind_tls(request, settings),
        samesite="lax",
    )


def _cookie_name(request: Request, settings: Settings) -> str:
    # Browsers share cookies between the ports of a host, and one person may run several dashboards.
    name = "inkwell_login" if settings.multi_tenant else f"inkwell_dashboard_{request.url.port or 443}"
    # The prefix stops a sibling subdomain from planting a login.
    return f"__Host-{name}" if _behind_tls(request, settings) else name


def _behind_tls(request: Request, settings: Settings) -> bool:
    """An https public URL counts, however the proxy is set up, except on a visit that went past the proxy."""
    public = URL(settings.public_url)
    reachable = is_loopback(request.url.hostname or "") or not settings.multi_tenant  # on its own port
    direct = reachable and request.url.netloc != public.netloc
    return request.url.scheme == "https" or (public.scheme == "https" and not direct)
