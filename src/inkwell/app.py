"""Wires the one Starlette app, for teams or for a single user."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, cast

from anyio import to_thread
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import BaseRoute
from starlette.types import Lifespan
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from inkwell.mcp.http import SingleKeyVerifier, session_manager, sse_routes, streamable_routes
from inkwell.mcp.server import build_server
from inkwell.settings import Settings
from inkwell.teams.local import LocalMemory
from inkwell.teams.open_memories import OpenMemories
from inkwell.usage.query_log import QueryLog
from inkwell.web.guards import Guards
from inkwell.web.monitoring.metrics import Metrics
from inkwell.web.monitoring.requests import RequestRecords
from inkwell.web.monitoring.routes import monitoring_routes, require_own_key
from inkwell.web.replies import EXCEPTION_HANDLERS


def create_app(settings: Settings) -> Starlette:
    """Raises ConfigurationError before anything listens. The app's lifespan runs once."""
    return _teams_app(settings) if settings.multi_tenant else _single_user_app(settings)


def _teams_app(settings: Settings) -> Starlette:
    # Imported here, so that a single user's server starts without SQLAlchemy.
    from inkwell.mcp.team_tokens import TeamTokenVerifier
    from inkwell.teams.instance import Instance
    from inkwell.web.browser import nothing_here
    from inkwell.web.dashboard.teams import team_dashboard_routes
    from inkwell.web.oauth.routes import resource_metadata_url
    from inkwell.web.service import service_routes
    from inkwell.web.visitors import require_admin_key

    settings.check_multi_tenant()
    memories = OpenMemories(settings)
    instance = Instance(settings, memories)
    if settings.query_log:
        instance.observers.append(QueryLog(settings.query_log))
    metrics = Metrics(memories)
    instance.observers.append(metrics.observe)
    instance.logins.on_failure.append(metrics.failed_logins.inc)
    authorize = partial(require_admin_key, instance=instance)
    verifier = TeamTokenVerifier(instance)
    manager = session_manager(build_server(verifier.workspace_of))
    routes = [
        *streamable_routes(manager, verifier, resource_metadata_url(instance)),
        *monitoring_routes(metrics, settings.data_path, authorize, instance.database.ping),
        *service_routes(instance, settings),
        *team_dashboard_routes(instance),
    ]
    app = _assemble(
        settings, routes, manager, metrics, start=instance.start, stops=[memories.close, instance.close]
    )
    app.add_exception_handler(404, nothing_here)
    app.state.instance = instance
    return app


def _single_user_app(settings: Settings) -> Starlette:
    memory = LocalMemory(settings)
    metrics, watching = _monitor(memory)
    server = build_server(lambda _: memory.workspace)
    verifier = SingleKeyVerifier(settings.api_key) if settings.api_key else None
    manager = session_manager(server)
    routes = (
        sse_routes(server, verifier) if settings.transport == "sse" else streamable_routes(manager, verifier)
    )
    routes += watching
    if settings.dashboard_on_mcp_port:
        routes += _local_dashboard(memory)
    app = _assemble(settings, routes, manager, metrics, start=memory.start, stops=[memory.close])
    app.state.memory = memory
    return app


def dashboard_app(memory: LocalMemory) -> Starlette:
    """A single user's dashboard alone. The caller starts and closes the memory."""
    metrics, watching = _monitor(memory)
    return _guarded(memory.settings, [*watching, *_local_dashboard(memory)], metrics)


def _monitor(memory: LocalMemory) -> tuple[Metrics, list[BaseRoute]]:
    metrics = Metrics(memory.memories)
    memory.observers.append(metrics.observe)
    authorize = partial(require_own_key, settings=memory.settings)
    return metrics, monitoring_routes(metrics, memory.settings.data_path, authorize)


def _local_dashboard(memory: LocalMemory) -> list[BaseRoute]:
    from inkwell.web.dashboard.local import local_dashboard_routes

    return local_dashboard_routes(memory)


def _assemble(
    settings: Settings,
    routes: Sequence[BaseRoute],
    manager: StreamableHTTPSessionManager,
    metrics: Metrics,
    *,
    start: Callable[[], None],
    stops: Sequence[Callable[[], None]],
) -> Starlette:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        start()
        try:
            async with manager.run():
                yield
        finally:
            for stop in stops:
                await to_thread.run_sync(stop)

    return _guarded(settings, routes, metrics, lifespan)


def _guarded(
    settings: Settings,
    routes: Sequence[BaseRoute],
    metrics: Metrics,
    lifespan: Lifespan[Starlette] | None = None,
) -> Starlette:
    middleware = [Middleware(RequestRecords, metrics=metrics), Middleware(Guards, settings=settings)]
    if settings.trusted_proxies:
        middleware.insert(0, Middleware(cast(Any, ProxyHeadersMiddleware), settings.trusted_proxies))
    return Starlette(
        routes=routes,
        middleware=middleware,
        exception_handlers=EXCEPTION_HANDLERS,
        lifespan=lifespan,
    )
