"""What every page for a browser shares: its form, its login, and failures shown as pages."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar
from urllib.parse import parse_qsl, urlencode

from anyio import to_thread
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from inkwell.domain.errors import InkwellError, LimitExceeded, Unauthorized
from inkwell.operations.dispatcher import Dispatcher, H
from inkwell.settings import Settings
from inkwell.web.failure_pages import error_page
from inkwell.web.pages import render
from inkwell.web.replies import bearer_key
from inkwell.web.visitors import CSRF_FIELD, Visitor, address, browser_visitor, visitor_if_any

_MOST_FORM_BYTES = 512 * 1024

T = TypeVar("T")


@dataclass
class Visit(Generic[H]):
    dispatcher: Dispatcher[H]
    request: Request
    form: dict[str, str] = field(default_factory=dict)
    csrf_token: str = ""
    known: Visitor | None = None

    @property
    def host(self) -> H:
        return self.dispatcher.host

    @property
    def address(self) -> str:
        return address(self.request)

    def visitor(self) -> Visitor:
        """Blocks. Raises Unauthorized without a login, and Forbidden for a form that lacks its CSRF token."""
        self.known = self.known or browser_visitor(self.request, self.host, self.csrf_token)
        return self.known

    async def hashing(self, work: Callable[[], T]) -> T:
        """Work that hashes a password waits in a queue of its own, so that a crowd takes no thread from agents."""
        return await to_thread.run_sync(work, limiter=self.dispatcher.lane("passwords", threads=2))

    def show(self, template: str, error: InkwellError | None = None, **context: Any) -> Response:
        """Blocks."""
        context = _ways_in(self.host.settings) | context
        if "visitor" not in context:  # only shown, so no CSRF token is needed
            context["visitor"] = self.known or visitor_if_any(self.request, self.host)
        response = render(
            template,
            status=error.http_status if error else 200,
            **{"error": error and error.message, "form": self.form, **context},
        )
        if error and "retry_after" in error.details:
            response.headers["Retry-After"] = str(error.details["retry_after"])
        return response


def blocking(
    handle: Callable[[Visit[H]], Response], hashes: Callable[[Visit[H]], bool] = lambda _: False
) -> Callable[[Visit[H]], Awaitable[Response]]:
    async def in_thread(visit: Visit[H]) -> Response:
        work = partial(handle, visit)
        return await (visit.hashing(work) if hashes(visit) else to_thread.run_sync(work))

    return in_thread


def page_route(
    dispatcher: Dispatcher[H],
    method: str,
    path: str,
    handle: Callable[[Visit[H]], Awaitable[Response]],
    back: str = "",
) -> Route:
    """After logging in, a visitor returns to `back`, or else to this very address."""

    async def answer(request: Request) -> Response:
        visit = Visit(dispatcher, request)
        try:
            if method == "POST":
                visit.form = await _read_form(request)
                visit.csrf_token = visit.form.pop(CSRF_FIELD, "")
            return await handle(visit)
        except InkwellError as error:
            return await to_thread.run_sync(refuse, request, error)

    def refuse(request: Request, error: InkwellError) -> Response:
        query = request.scope["query_string"].decode(errors="replace")
        here = request.scope["path"] + (f"?{query}" if query else "")
        target = back.format(**request.path_params) or here
        # If a key was refused beside a good login, the login page would only send them back here.
        if isinstance(error, Unauthorized) and not (
            bearer_key(request) is not None and visitor_if_any(request, dispatcher.host)
        ):
            return redirect("/login") if here == "/" else redirect("/login", next=target)
        return error_page(request, dispatcher.host, error, target if method == "POST" else "")

    return Route(path, answer, methods=[method])


def redirect(path: str, **query: str) -> Response:
    return RedirectResponse(f"{path}?{urlencode(query)}" if query else path, 303)


def _ways_in(settings: Settings) -> dict[str, Any]:
    return {
        "provider": settings.oidc_name if settings.oidc_issuer else "",
        "passwords": settings.enable_passwords,
        "lapse_days": settings.oidc_lapse_days,
    }


async def _read_form(request: Request) -> dict[str, str]:
    """web/guards.py has refused it if another site sent it."""
    body = await request.body()
    if len(body) > _MOST_FORM_BYTES:
        raise LimitExceeded("The form is over the limit of 512 KiB. Send less.")
    return await to_thread.run_sync(_parse_form, body)  # a stranger's form can take long to unquote


def _parse_form(body: bytes) -> dict[str, str]:
    try:
        return dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True, max_num_fields=50))
    except ValueError:
        raise LimitExceeded("The form has more than 50 fields. Send it from its page.") from None
