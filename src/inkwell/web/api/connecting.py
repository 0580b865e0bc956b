"""How the caller would point an agent at the memory that they are looking at."""

from typing import Literal

from starlette.requests import Request
from typing_extensions import TypedDict

from inkwell.domain.clients import CLIENTS, KEY_STAND_IN, Setup, setups, stdio_setup
from inkwell.domain.roles import OWNER
from inkwell.teams.host import Host
from inkwell.web.api.session import admit

KeySource = Literal["not_needed", "server", "personal", "team", "owner"]


class ClientSetup(TypedDict):
    client: str
    title: str
    where: str
    text: str


class Connecting(TypedDict):
    key_from: KeySource  # who has, or makes, the key that goes in the place of YOUR_KEY
    setups: list[ClientSetup]


def connecting(request: Request, host: Host) -> Connecting:
    """Blocks."""
    visitor, access, _ = admit(request, host)
    settings, who = host.settings, visitor.who
    if settings.multi_tenant:
        is_member = who.person_id and access.team_id in who.roles
        source: KeySource = (
            "personal" if is_member else "team" if who.holds(access.team_id, OWNER) else "owner"
        )
        return _reply(source, setups(f"{settings.public_url}/mcp", KEY_STAND_IN))
    if settings.transport == "stdio":
        return _reply("not_needed", [stdio_setup(client, settings.data_path) for client in CLIENTS])
    # The dashboard may have a port of its own, where there is no /mcp.
    origin = request.url if _serves_mcp(request) else request.url.replace(port=settings.port)
    url = f"{settings.public_url or f'{origin.scheme}://{origin.netloc}'}/mcp"
    return (
        _reply("server", setups(url, KEY_STAND_IN)) if settings.api_key else _reply("not_needed", setups(url))
    )


def _serves_mcp(request: Request) -> bool:
    return any(getattr(route, "path", "") == "/mcp" for route in request.app.routes)


def _reply(key_from: KeySource, found: list[Setup]) -> Connecting:
    return {
        "key_from": key_from,
        "setups": [
            {"client": one.client, "title": one.title, "where": one.where, "text": one.text} for one in found
        ],
    }
