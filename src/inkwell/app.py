"""Wires the one Starlette app, for teams or for a single user."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, cast

from anyio import to_thread
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import BaseRoute
from starlette.types import Lifespan
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from inkwell.mcp.http import mcp_routes
from inkwell.mcp.server import build_server
from inkwell.operations.dispatcher import Dispatcher
from inkwell.operations.sync_timer import start_sync_timer
from inkwell.settings import Settings
from inkwell.teams.crew import Crew
from inkwell.teams.host import Host
from inkwell.teams.single_user import SingleUser
from inkwell.usage.query_log import QueryLog
from inkwell.web.failure_pages import FailurePages
from inkwell.web.guards import Guards
from inkwell.web.monitoring.metrics import Metrics
from inkwell.web.monitoring.requests import RequestRecords
from inkwell.web.monitoring.routes import monitoring_routes
from inkwell.web.replies import EXCEPTION_HANDLERS


def create_app(settings: Settings, crew: Crew | None = None) -> Starlette:
    """Raises ConfigurationError before anything listens. The app's lifespan runs once."""
    if settings.multi_tenant:
        return _teams_app(settings, crew)
    settings.check_sign_on()
    dispatcher = Dispatcher(SingleUser(settings, crew))
    return _with_mcp(dispatcher, _dashboard(dispatcher) if settings.dashboard_on_mcp_port else [])


def dashboard_app(user: SingleUser) -> Starlette:
    """A single user's dashboard alone. The caller starts and closes the host."""
    return _guarded(user, _dashboard(Dispatcher(user)))


def _teams_app(settings: Settings, crew: Crew | None) -> Starlette:
    # Imported here, so that a single user's server starts without SQLAlchemy.
    from inkwell.teams.instance import Instance
    from inkwell.web.admin.api import api_routes
    from inkwell.web.admin.console import console_routes
    from inkwell.web.join import join_routes
    from inkwell.web.oauth.routes import oauth_routes, resource_metadata_url
    from inkwell.web.sign_on.routes import sign_on_routes

    settings.check_multi_tenant()
    settings.check_sign_on()
    instance = Instance(settings, crew)
    if settings.query_log:
        instance.observers.append(QueryLog(settings.query_log))
    dispatcher = Dispatcher(instance)
    routes = [*join_routes(dispatcher), *api_routes(dispatcher), *console_routes(dispatcher)]
    routes += sign_on_routes(dispatcher)
    routes += oauth_routes(dispatcher) if instance.offers_oauth else []
    app = _with_mcp(dispatcher, [*routes, *_dashboard(dispatcher)], resource_metadata_url(instance))
    instance.logins.on_failure.append(app.state.metrics.failed_logins.inc)
    return app


def _dashboard(dispatcher: Dispatcher[Host]) -> list[BaseRoute]:
    from inkwell.web.api.routes import rest_routes
    from inkwell.web.dashboard.page import dashboard_routes
    from inkwell.web.login import login_routes
    from inkwell.web.pages import static_route

    return [
        *rest_routes(dispatcher),
        *dashboard_routes(dispatcher),
        *login_routes(dispatcher),
        static_route(),
    ]


def _with_mcp(
    dispatcher: Dispatcher[Host], routes: Sequence[BaseRoute], metadata_url: str | None = None
) -> Starlette:
    host = dispatcher.host
    mcp, manager = mcp_routes(build_server(dispatcher), host, metadata_url)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        host.start()
        start_sync_timer(host)
        try:
            async with manager.run():
                yield
        finally:
            await to_thread.run_sync(host.close)

    return _guarded(host, [*mcp, *routes], lifespan)


def _guarded(
    host: Host, routes: Sequence[BaseRoute], lifespan: Lifespan[Starlette] | None = None
) -> Starlette:
    settings, metrics = host.settings, Metrics(host)
    middleware = [
        Middleware(RequestRecords, metrics=metrics),
        Middleware(FailurePages, host=host),
        Middleware(Guards, settings=settings),
    ]
    if settings.trusted_proxies:
        middleware.insert(0, Middleware(cast(Any, ProxyHeadersMiddleware), settings.trusted_proxies))
    routes = [*routes, *monitoring_routes(host, metrics)]
    app = Starlette(
        routes=routes, middleware=middleware, exception_handlers=EXCEPTION_HANDLERS, lifespan=lifespan
    )
    app.state.host, app.state.metrics = host, metrics
    return app
