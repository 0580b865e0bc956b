"""The dashboard's one page, served at each view's address. static/dashboard/ draws the views."""

from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from inkwell.domain.errors import InkwellError, Unauthorized
from inkwell.web.api.routes import describe_session
from inkwell.web.dashboard.gate import Gate
from inkwell.web.pages import render

VIEW_PATHS = ("/", "/entries", "/entries/{id}", "/entries/{id}/edit", "/new", "/doctor", "/usage")


def page_routes(admit: Gate) -> list[Route]:
    def page(request: Request) -> Response:
        try:
            admission = admit(request)
        except Unauthorized:
            here = request.url.path + (f"?{request.url.query}" if request.url.query else "")
            return RedirectResponse("/login" if here == "/" else f"/login?{urlencode({'next': here})}", 303)
        except InkwellError as error:
            return render("error.html", status=error.http_status, error=error.message, code=error.http_status)
        return render("dashboard.html", visitor=admission.visitor, session=describe_session(admission))

    return [Route(path, page) for path in VIEW_PATHS]
