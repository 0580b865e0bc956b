"""Renders the templates and serves the static files, for the console and the dashboard alike."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from inkwell.bundled import bundled
from inkwell.domain.figures import FIGURES

# Where a login may lead. Browsers read `//host` and `/\host` as another site, and drop tabs and newlines first.
OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x20\x7f]*")


def render(template: str, *, status: int = 200, **context: Any) -> HTMLResponse:
    return HTMLResponse(_templates().get_template(template).render(context), status)


def static_route() -> Mount:
    return Mount("/static", _Revalidated(directory=bundled("static")))


class _Revalidated(StaticFiles):
    """Browsers ask each time, so that an upgrade never mixes old modules with new ones."""

    def file_response(self, *args: Any, **options: Any) -> Response:
        response = super().file_response(*args, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(bundled("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(FIGURES)
    return environment
