"""The page where a person lets a client into one team."""

from dataclasses import dataclass
from urllib.parse import parse_qsl

from mcp.server.auth.provider import construct_redirect_uri
from mcp.shared.auth import InvalidRedirectUriError
from pydantic import AnyUrl, ValidationError
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from inkwell.accounts.oauth_clients import OAuthClients
from inkwell.accounts.principals import teams_of
from inkwell.domain.errors import InkwellError, InvalidArgument
from inkwell.domain.roles import READER, WRITER, lesser
from inkwell.operations.admin.grants import give_grant
from inkwell.operations.dispatcher import Dispatcher
from inkwell.teams.instance import Instance
from inkwell.web.browser import Visit, blocking, page_route, redirect
from inkwell.web.oauth.clients import Client, destination, is_on_this_computer
from inkwell.web.oauth.documents import document_host, has_lapsed
from inkwell.web.oauth.provider import CODE_CHALLENGE

# Without form-action, which browsers also apply to every redirect that follows on the client's side.
_POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"


@dataclass(frozen=True, slots=True)
class _Request:
    client: Client
    redirect_uri: AnyUrl
    redirect_uri_given: bool
    code_challenge: str
    state: str | None
    role: str  # the most that the client asked for


def consent_routes(dispatcher: Dispatcher[Instance]) -> list[Route]:
    return [
        page_route(dispatcher, "GET", "/consent", blocking(_ask)),
        page_route(dispatcher, "POST", "/consent", blocking(_answer)),
    ]


def send_back(visit: Visit[Instance], target: str) -> Response:
    """A request's refusal. Anyone may register any address, so a person must choose to go there (RFC 9700, 4.11.2)."""
    uri = AnyUrl(target)
    if is_on_this_computer(uri):
        return RedirectResponse(target, 302)
    error = dict(parse_qsl(uri.query)).get("error_description", "The request is not valid.")
    return visit.show(
        "login/refused.html", InvalidArgument(error), target=target, destination=destination(uri)
    )


def _ask(visit: Visit[Instance], error: InkwellError | None = None) -> Response:
    who = visit.visitor().who
    with visit.host.database.reading() as session:
        teams = {
            team.name: who.role_in(team.id) for team in teams_of(session, who) if team.status == "active"
        }
    request = _read(visit)
    response = visit.show(
        "login/consent.html",
        error,
        client=request.client.client_name,
        client_host=document_host(request.client.client_id),
        destination=destination(request.redirect_uri),
        on_this_computer=is_on_this_computer(request.redirect_uri),
        teams=teams,
        may_write=request.role == WRITER and any(role != READER for role in teams.values()),
        here=f"/consent?{visit.request.url.query}",
    )
    response.headers["Content-Security-Policy"] = _POLICY
    return response


def _answer(visit: Visit[Instance]) -> Response:
    who, request = visit.visitor().who, _read(visit)
    answer = {"error": "access_denied"}
    if visit.form.get("decision") == "allow":
        remembered = {
            "code_challenge": request.code_challenge,
            "redirect_uri": str(request.redirect_uri),
            "redirect_uri_provided_explicitly": request.redirect_uri_given,
        }
        role = lesser(WRITER if visit.form.get("role") == WRITER else READER, request.role)
        consent = {"team": visit.form.get("team", ""), "role": role, "client_id": request.client.client_id}
        try:
            answer = {"code": visit.dispatcher.run(give_grant, who, consent | {"remembered": remembered})}
        except InkwellError as error:
            return _ask(visit, error)
    issuer = visit.host.public_url
    return redirect(
        construct_redirect_uri(str(request.redirect_uri), **answer, state=request.state, iss=issuer)
    )


def _read(visit: Visit[Instance]) -> _Request:
    """Anyone can write this address, so nothing that /authorize checked is taken on trust."""
    query = visit.request.query_params
    refusal = InvalidArgument(
        "This request to connect is not valid, or has lapsed. Start again from the client."
    )
    row = OAuthClients(visit.host.database).find(query.get("client_id", ""))
    if row is None or has_lapsed(row) or not CODE_CHALLENGE.fullmatch(query.get("code_challenge", "")):
        raise refusal
    client, given = Client.of(row), query.get("redirect_uri")
    try:
        redirect_uri = client.validate_redirect_uri(AnyUrl(given) if given else None)
    except (ValidationError, InvalidRedirectUriError):
        raise refusal from None
    role = WRITER if query.get("role") == WRITER else READER
    return _Request(client, redirect_uri, bool(given), query["code_challenge"], query.get("state"), role)
