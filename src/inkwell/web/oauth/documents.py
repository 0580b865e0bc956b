"""Clients whose id is the URL of a document that describes them (Client ID Metadata Documents).

Only /authorize fetches. What it found is stored like a registration, so replicas share it, and a client that is
connected does not depend on its document's host.
"""

import logging
import re
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from pydantic import AnyUrl, BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool

from inkwell.accounts.models import OAuthClient
from inkwell.accounts.oauth_clients import OAuthClients
from inkwell.domain.errors import InvalidArgument
from inkwell.domain.request import shown
from inkwell.domain.times import now
from inkwell.web.oauth.clients import GRANT_TYPES, is_safe_redirect
from inkwell.web.oauth.fetching import FetchFailed, PublicFetcher

log = logging.getLogger(__name__)

_FRESH_UNTIL = "fresh_until"
_SHORTEST, _USUAL, _LONGEST = 60, 3600, 86_400  # seconds for which a document is reused
_TIME_TO_CONSENT = timedelta(hours=1)


class _Document(BaseModel):
    client_id: str
    client_name: str | None = None
    redirect_uris: list[AnyUrl]
    token_endpoint_auth_method: str | None = None
    # ChatGPT prefers private_key_jwt, and lists here what it falls back to.
    token_endpoint_auth_methods_supported: list[str] | None = None
    client_secret: str | None = None


class ClientDocuments:
    def __init__(self, clients: OAuthClients) -> None:
        self._clients = clients
        self._fetcher = PublicFetcher()

    async def learn(self, url: str, address: str) -> None:
        """Makes the stored client current, for the visitor at `address`. Raises InvalidArgument and RateLimited."""
        known = await run_in_threadpool(self._clients.find, url)
        if known and known.id == url and now() < _fresh_until(known):
            return
        await run_in_threadpool(self._clients.count_fetch, address)
        try:
            fetched = await self._fetcher.fetch(url)
            document = _read(url, fetched.body)
        except FetchFailed as failure:
            log.warning("The client metadata document at %s was not used: %s", shown(url), failure)
            raise InvalidArgument(
                f"The client's metadata document cannot be used: {failure}. Try again, or tell the client's makers. "
                "If this server cannot reach the internet, its operator should set INKWELL_ENABLE_CLIENT_DOCUMENTS=0, "
                "so that clients register instead."
            ) from None
        kept = {
            "redirect_uris": [str(uri) for uri in document.redirect_uris],
            "grant_types": list(GRANT_TYPES),
            "token_endpoint_auth_method": "none",
            _FRESH_UNTIL: (now() + _lifetime(fetched.cache_control)).isoformat(),
        }
        name = document.client_name or document_host(url)
        await run_in_threadpool(self._clients.register, url, name, None, kept)


def names_a_document(client_id: str) -> bool:
    """The ids that registration hands out are UUIDs."""
    return "://" in client_id


def document_host(client_id: str) -> str:
    """Who vouches for a stored client. Empty for one that registered."""
    return urlsplit(client_id).netloc.lower()


def has_lapsed(client: OAuthClient) -> bool:
    """Or a link straight to the consent page could use a redirect that the document dropped long ago."""
    return names_a_document(client.id) and now() > _fresh_until(client) + _TIME_TO_CONSENT


def _fresh_until(client: OAuthClient) -> datetime:
    return datetime.fromisoformat(client.registration[_FRESH_UNTIL])


def _read(url: str, body: bytes) -> _Document:
    try:
        document = _Document.model_validate_json(body)
    except ValidationError as error:
        fields = error.errors()[0]["loc"]
        problem = f"its {fields[0]} is missing or not valid" if fields else "it is not a JSON object"
        raise FetchFailed(problem) from None
    if document.client_id != url:
        raise FetchFailed("its client_id is not its own address")
    methods = [
        document.token_endpoint_auth_method or "none",
        *(document.token_endpoint_auth_methods_supported or ()),
    ]
    if document.client_secret or "none" not in methods:
        raise FetchFailed('it must hold no secret, and allow the token_endpoint_auth_method "none"')
    # One document serves every server, so a redirect that this one refuses does not spoil the others.
    document.redirect_uris = [uri for uri in document.redirect_uris if is_safe_redirect(str(uri))]
    if not document.redirect_uris:
        raise FetchFailed("none of its redirect_uris is https, http on loopback, or an app's own scheme")
    return document


def _lifetime(cache_control: str) -> timedelta:
    directives = cache_control.lower()
    stated = re.search(r"\bmax-age=([0-9]{1,12})", directives)
    seconds = 0 if re.search("no-(store|cache)", directives) else int(stated[1]) if stated else _USUAL
    return timedelta(seconds=min(max(seconds, _SHORTEST), _LONGEST))
