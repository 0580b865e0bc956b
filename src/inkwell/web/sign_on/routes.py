"""The pages that send a browser to the identity provider, and take it back."""

import logging
import re
from collections.abc import Awaitable, Callable
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response
from starlette.routing import Route

from inkwell.accounts.links import look_at_link
from inkwell.accounts.sign_on.identity import identity_of
from inkwell.accounts.sign_on.matching import sign_in
from inkwell.accounts.sign_on.pending import LIFETIME, Errand, Trip, arrive, depart
from inkwell.accounts.throttle import Bucket, Throttle
from inkwell.accounts.tokens import digest, new_token
from inkwell.domain.errors import InkwellError, NotFound
from inkwell.operations.dispatcher import Dispatcher
from inkwell.teams.instance import Instance
from inkwell.web.browser import Visit, page_route, redirect
from inkwell.web.login import next_page, start_login
from inkwell.web.sign_on.calls import ProviderFailed
from inkwell.web.sign_on.provider import CALLBACK_PATH, IdentityProvider
from inkwell.web.visitors import set_sign_in_cookie, sign_in_cookie

log = logging.getLogger(__name__)

_MOST_DEPARTURES = 1000  # a whole office may share one address
_LONGEST_TARGET = 8192
_OUR_TOKEN = re.compile(r"ink_[\w-]{43}", re.ASCII)
_ACCOUNT_PAGE = "/admin/account"

_Step = Callable[[IdentityProvider, Visit[Instance]], Awaitable[Response]]


def sign_on_routes(dispatcher: Dispatcher[Instance]) -> list[Route]:
    provider = IdentityProvider(dispatcher.host.settings)

    def route(method: str, path: str, step: _Step, back: str = "") -> Route:
        return page_route(dispatcher, method, path, partial(step, provider), back)

    return [
        route("GET", "/login/sso", _start),
        route("POST", "/login/sso/join", _start_with_link, back="/join"),
        route("POST", "/login/sso/link", _start_linking, back=_ACCOUNT_PAGE),
        route("GET", CALLBACK_PATH, _finish),
    ]


async def _start(provider: IdentityProvider, visit: Visit[Instance]) -> Response:
    target = next_page(visit)
    errand = Errand(target if len(target) <= _LONGEST_TARGET else "")
    return await _leave(provider, visit, errand, another_account="switch" in visit.request.query_params)


async def _start_with_link(provider: IdentityProvider, visit: Visit[Instance]) -> Response:
    token = visit.form.get("link", "")
    await run_in_threadpool(look_at_link, visit.host.database, token)
    return await _leave(provider, visit, Errand("/admin", link_hash=digest(token)))


async def _start_linking(provider: IdentityProvider, visit: Visit[Instance]) -> Response:
    """Asks for the password, or a borrowed browser would be enough to take the account for good."""
    who = (await run_in_threadpool(visit.visitor)).who
    _require_provider(visit)
    confirm = partial(visit.host.logins.confirm_password, who, visit.form.get("current", ""), visit.address)
    await visit.hashing(confirm)
    return await _leave(provider, visit, Errand(_ACCOUNT_PAGE, login_hash=who.login_hash))


async def _leave(
    provider: IdentityProvider, visit: Visit[Instance], errand: Errand, another_account: bool = False
) -> Response:
    _require_provider(visit)
    database, settings = visit.host.database, visit.host.settings
    # One cookie serves all of a browser's tabs.
    browser = sign_in_cookie(visit.request, settings)
    trip = Trip(browser if _OUR_TOKEN.fullmatch(browser) else new_token(), new_token())
    try:
        await run_in_threadpool(Throttle(database).count, Bucket("sign-ins", _MOST_DEPARTURES, visit.address))
        url = await provider.authorization_url(trip, another_account)
        await run_in_threadpool(depart, database, trip, errand)
    except InkwellError as error:
        return await _failure(visit, error, errand)
    if visit.request.method == "POST":
        # Browsers hold a form's redirects to form-action, and a provider may pass through any number of hosts.
        back = "/join" if errand.link_hash else _ACCOUNT_PAGE
        response = await run_in_threadpool(visit.show, "login/leaving.html", url=url, back=back)
    else:
        response = redirect(url)
    set_sign_in_cookie(response, visit.request, settings, trip.browser, LIFETIME)
    return response


async def _finish(provider: IdentityProvider, visit: Visit[Instance]) -> Response:
    _require_provider(visit)
    database, settings, answer = visit.host.database, visit.host.settings, dict(visit.request.query_params)
    trip, errand = Trip(sign_in_cookie(visit.request, settings), answer.get("state", "")), Errand()
    try:
        # First, so that no stranger's link can put words on the page or cause a call to the provider.
        errand = await run_in_threadpool(arrive, database, trip)
        identity = identity_of(await provider.claims(trip, answer), settings)
        who = await run_in_threadpool(sign_in, database, settings, identity, errand)
        return await run_in_threadpool(start_login, visit, who, errand.target or "/")
    except InkwellError as error:
        return await _failure(visit, error, errand)


async def _failure(visit: Visit[Instance], error: InkwellError, errand: Errand) -> Response:
    if isinstance(error, ProviderFailed):
        log.warning("A sign-in failed. %s", error.message)
    return await run_in_threadpool(visit.show, "login/sign_in_failed.html", error, errand=errand)


def _require_provider(visit: Visit[Instance]) -> None:
    if not visit.host.settings.oidc_issuer:
        raise NotFound("This Inkwell has no single sign-on. Log in with a password or a key.")
