"""/healthz, /readyz and /metrics."""

from anyio import CapacityLimiter, to_thread
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from inkwell.accounts.guess_tally import GuessTally
from inkwell.accounts.key_guesses import KeyGuesses
from inkwell.accounts.tokens import same
from inkwell.domain.errors import Unauthorized
from inkwell.teams.host import Host
from inkwell.teams.single_user import SingleUser
from inkwell.web.monitoring.metrics import Metrics
from inkwell.web.replies import bearer_key
from inkwell.web.visitors import address, require_admin_key


def monitoring_routes(host: Host, metrics: Metrics) -> list[BaseRoute]:
    threads = CapacityLimiter(4)  # of their own, so that a busy server does not look like a dead one
    guesses = (
        host.logins.guesses if isinstance(host, SingleUser) else KeyGuesses(host.crew.shared(GuessTally))
    )

    async def healthz(_: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def readyz(_: Request) -> Response:
        await to_thread.run_sync(host.ping, limiter=threads)
        return JSONResponse({"status": "ready"})

    async def scrape(request: Request) -> Response:
        await to_thread.run_sync(_require_key, request, host, guesses, limiter=threads)
        text = await to_thread.run_sync(metrics.exposition, limiter=threads)
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return [Route("/healthz", healthz), Route("/readyz", readyz), Route("/metrics", scrape)]


def _require_key(request: Request, host: Host, guesses: KeyGuesses) -> None:
    """The metrics key needs no database, so it works through the failures that metrics are wanted for."""
    key, settings = bearer_key(request) or "", host.settings
    keys = (settings.metrics_key, settings.admin_api_key)
    if isinstance(host, SingleUser):
        if not guesses.is_right(key, address(request), settings.api_key, *keys):
            raise Unauthorized(
                "This route needs the key in INKWELL_METRICS_KEY, INKWELL_API_KEY or INKWELL_ADMIN_API_KEY. "
                "Set one, and send it as `Authorization: Bearer KEY`."
            )
        return
    if (
        settings.metrics_key
        and guesses.is_right(key, address(request), *keys)
        and same(key, settings.metrics_key)
    ):
        return
    require_admin_key(request, host)
