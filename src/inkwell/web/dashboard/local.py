"""The dashboard of a single user: open, or behind INKWELL_API_KEY."""

import secrets
import time
from dataclasses import dataclass, field

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from inkwell.accounts.tokens import digest, new_token, same
from inkwell.domain.errors import Forbidden, Unauthorized
from inkwell.teams.local import LocalMemory
from inkwell.web.api.routes import rest_routes
from inkwell.web.dashboard.gate import Admission
from inkwell.web.dashboard.page import page_routes
from inkwell.web.pages import OWN_PATH, render, static_route
from inkwell.web.replies import bearer_key

_MOST_LOGINS = 100


def local_dashboard_routes(memory: LocalMemory) -> list[BaseRoute]:
    gate = _LocalGate(memory)
    return [
        *rest_routes(gate),
        *page_routes(gate),
        Route("/login", gate.log_in, methods=["GET", "POST"]),
        Route("/logout", gate.log_out, methods=["POST"]),
        static_route(),
    ]


@dataclass(slots=True)
class _Login:
    csrf_token: str = field(default_factory=secrets.token_hex)
    started: float = field(default_factory=time.time)
    last_seen: float = field(default_factory=time.time)


class _LocalGate:
    """Logins live in this process, so a restart, which a new key needs, ends them all."""

    def __init__(self, memory: LocalMemory) -> None:
        self._workspace = memory.workspace
        self._settings = memory.settings
        self._logins: dict[str, _Login] = {}

    def __call__(self, request: Request) -> Admission:
        key = bearer_key(request)
        if not self._settings.api_key or (key is not None and self._is_the_key(key)):
            return Admission(self._workspace)
        login = self._resume(request) if key is None else None
        if login is None:
            raise Unauthorized("Send INKWELL_API_KEY as `Authorization: Bearer KEY`, or log in at /login.")
        if request.method not in ("GET", "HEAD"):
            _check_csrf(request.headers.get("x-csrf-token", ""), login)
        return Admission(self._workspace, login.csrf_token)

    async def log_in(self, request: Request) -> Response:
        async with request.form(max_files=0) as form:
            target, key = (
                str(form.get("next") or request.query_params.get("next")),
                str(form.get("api_key", "")),
            )
        target = target if OWN_PATH.fullmatch(target) else "/"
        response = RedirectResponse(target, 303)
        if not self._settings.api_key:
            return response
        if not self._is_the_key(key):
            refused = request.method == "POST"
            return render(
                "dashboard_login.html", status=401 if refused else 200, refused=refused, next=target
            )
        token = new_token()
        self._logins[digest(token)] = _Login()
        if len(self._logins) > _MOST_LOGINS:
            del self._logins[next(iter(self._logins))]
        behind_tls = self._settings.public_url == f"https://{request.url.netloc}"
        response.set_cookie(
            _cookie_name(request),
            token,
            max_age=int(self._settings.login_max_hours * 3600),
            httponly=True,
            secure=behind_tls or request.url.scheme == "https",
        )
        return response

    async def log_out(self, request: Request) -> Response:
        if login := self._resume(request):
            async with request.form(max_files=0) as form:
                _check_csrf(str(form.get("csrf_token", "")), login)
            self._logins.pop(_cookie_digest(request), None)
        response = RedirectResponse("/login", 303)
        response.delete_cookie(_cookie_name(request))
        return response

    def _is_the_key(self, key: str) -> bool:
        return same(key.strip(), self._settings.api_key)

    def _resume(self, request: Request) -> _Login | None:
        login, moment = self._logins.get(_cookie_digest(request)), time.time()
        if (
            login is None
            or moment - login.last_seen > self._settings.login_idle_hours * 3600
            or moment - login.started > self._settings.login_max_hours * 3600
        ):
            return None
        login.last_seen = moment
        return login


def _cookie_name(request: Request) -> str:
    # Browsers share cookies between the ports of a host, and one host may run several dashboards.
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"inkwell_dashboard_{port}" if port.isdecimal() else "inkwell_dashboard"


def _cookie_digest(request: Request) -> str:
    return digest(request.cookies.get(_cookie_name(request), ""))


def _check_csrf(presented: str, login: _Login) -> None:
    if not same(presented, login.csrf_token):
        raise Forbidden(
            "The CSRF token is missing or stale, so nothing changed. Reload the page.", reason="csrf"
        )
