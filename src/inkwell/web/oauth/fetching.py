"""Fetches an address that a stranger chose, without letting them reach into the server's own network."""

import re
import socket
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address, ip_network

import anyio
import httpx

from inkwell import __version__

_MOST_BYTES = 16 * 1024
_SECONDS = 8.0
_CONNECT_SECONDS = 2.5
_MOST_ADDRESSES = 4
_LONGEST_URL = 500
# ASCII only, so that the host that a person is shown has no look-alike letters. A last label that starts with a
# letter rules out every spelling of an IP address.
_URL = re.compile(
    r"https://([a-z0-9][a-z0-9-]{0,62}\.)+[a-z][a-z0-9-]{0,62}(:[0-9]{1,5})?/[\w.~%!$&'()*+,;=:@/?-]+",
    re.ASCII | re.IGNORECASE,
)
_DOT_SEGMENT = re.compile(r"/(\.|%2e){1,2}(/|\?|$)", re.IGNORECASE)
# Outside this lie, among others, the IPv6 addresses that are mapped or translated to IPv4.
_IPV6_UNICAST = ip_network("2000::/3")
# What `is_global` lets pass in some versions of Python: protocol assignments, tunnels to IPv4, Azure's host agent.
_SPECIAL = [
    ip_network(network)
    for network in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "168.63.129.16/32")
]


class FetchFailed(Exception):
    """Its words complete "The document cannot be used: ...", and are fit for a stranger to read."""


@dataclass(frozen=True, slots=True)
class Fetched:
    body: bytes
    cache_control: str


async def resolve(host: str) -> list[str]:
    found = await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [address[0] for *_, address in found]


def new_transport() -> httpx.AsyncBaseTransport:
    """Given a transport, httpx uses no proxy, which would look the name up again."""
    return httpx.AsyncHTTPTransport()


class PublicFetcher:
    def __init__(self) -> None:
        self._turns = anyio.Semaphore(8)

    async def fetch(self, url: str) -> Fetched:
        """Raises FetchFailed."""
        target = _checked(url)
        with anyio.move_on_after(_SECONDS):
            async with self._turns:
                return await _fetch(target)
        raise FetchFailed(f"it did not arrive within {_SECONDS:g} seconds")


def _checked(url: str) -> httpx.URL:
    if len(url) <= _LONGEST_URL and _URL.fullmatch(url) and not _DOT_SEGMENT.search(url):
        with suppress(httpx.InvalidURL, UnicodeError):
            target = httpx.URL(url)
            if target.host and target.path != "/" and (target.port is None or 0 < target.port < 65536):
                return target
    raise FetchFailed(
        f"its address must be https, with a domain name and a path, in up to {_LONGEST_URL} ASCII characters, "
        "and with no user, fragment or dot segment"
    )


async def _fetch(url: httpx.URL) -> Fetched:
    addresses = await _public_addresses(url.raw_host.decode())
    transport = await anyio.to_thread.run_sync(new_transport)  # it reads the certificate store
    async with httpx.AsyncClient(
        transport=transport, timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS)
    ) as http:
        for address in addresses[:_MOST_ADDRESSES]:
            with suppress(httpx.HTTPError, httpx.InvalidURL):
                return await _get(http, url, address)
    raise FetchFailed("its host could not be reached over TLS")


async def _public_addresses(host: str) -> list[str]:
    try:
        addresses = await resolve(host)
    except (OSError, UnicodeError):
        addresses = []
    if not addresses or not all(map(_is_public, addresses)):
        # One answer for both, or it would tell which names the inner network has.
        raise FetchFailed("its host is unknown, or has an address that is not public")
    return addresses


def _is_public(text: str) -> bool:
    address = ip_address(text)
    return (
        address.is_global
        and not address.is_multicast
        and (address.version == 4 or address in _IPV6_UNICAST)
        and not any(address in network for network in _SPECIAL)
    )


async def _get(http: httpx.AsyncClient, url: httpx.URL, address: str) -> Fetched:
    """Connects to the address that was checked, since a second look-up may give another."""
    headers = {
        "Host": url.netloc.decode(),
        "Accept": "application/json",
        "Accept-Encoding": "identity",
        "User-Agent": f"Inkwell/{__version__}",
    }
    name = {"sni_hostname": url.raw_host.decode()}  # which the certificate must bear
    async with http.stream("GET", url.copy_with(host=address), headers=headers, extensions=name) as response:
        if response.status_code != 200:
            raise FetchFailed(
                f"its host answered {response.status_code}, not 200; redirects are not followed"
            )
        if response.headers.get("content-encoding", "identity").lower() != "identity":
            raise FetchFailed("it came compressed, though asked for plain")
        body = b""
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > _MOST_BYTES:
                raise FetchFailed(f"it is over {_MOST_BYTES // 1024} KiB")
        return Fetched(body, response.headers.get("cache-control", ""))
