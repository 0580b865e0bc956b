"""Registered clients, as the SDK's handlers see them."""

import base64
import re
from typing import Any
from urllib.parse import unquote, urlencode, urlsplit

from mcp.server.auth.middleware.client_auth import ClientAuthenticator
from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl
from starlette.requests import Request

from inkwell.accounts.models import OAuthClient
from inkwell.accounts.tokens import digest
from inkwell.web.guards import is_loopback

_MOST_REDIRECTS = 10
_LONGEST_REDIRECT = 1000
GRANT_TYPES = ("authorization_code", "refresh_token")
# Native apps use schemes of their own, so only those with a meaning to browsers can be ruled out.
_BROWSER_SCHEMES = re.compile("about|blob|data|file|filesystem|ftp|javascript|vbscript|wss?")


class Client(OAuthClientInformationFull):
    """`client_secret` holds the secret's digest."""

    @classmethod
    def of(cls, row: OAuthClient) -> "Client":
        return cls(client_id=row.id, client_name=row.name, client_secret=row.secret_hash, **row.registration)

    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        """Clients ask for scopes of their own habit. The person who consents picks the role anyway."""
        return (requested_scope or "").split() or None

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """A native app listens on whichever loopback port is free (RFC 8252, 7.3)."""
        if (
            redirect_uri
            and (wanted := _any_port(redirect_uri))
            and wanted in map(_any_port, self.redirect_uris or ())
        ):
            return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


def registration(client: OAuthClientInformationFull) -> dict[str, Any]:
    """The little that is kept of what a client says about itself. Raises RegistrationError."""
    redirects = [str(uri) for uri in client.redirect_uris or ()]
    if len(redirects) > _MOST_REDIRECTS or not all(map(is_safe_redirect, redirects)):
        raise RegistrationError(
            "invalid_redirect_uri",
            f"Give up to {_MOST_REDIRECTS} redirect URIs of up to {_LONGEST_REDIRECT} characters, with no user or "
            "fragment. Each must be https, http on loopback, or the app's own scheme.",
        )
    return {
        "redirect_uris": redirects,
        "grant_types": [kind for kind in GRANT_TYPES if kind in client.grant_types],
        "token_endpoint_auth_method": client.token_endpoint_auth_method,
    }


class HashedSecretAuthenticator(ClientAuthenticator):
    """The SDK compares a secret with the stored one, so it is shown a request that holds the digest instead."""

    async def authenticate_request(self, request: Request) -> OAuthClientInformationFull:
        form = await request.form()
        fields = {"client_id": str(form.get("client_id", ""))}
        if secret := form.get("client_secret"):
            fields["client_secret"] = digest(str(secret))
        headers = [(b"content-type", b"application/x-www-form-urlencoded")]
        if authorization := request.headers.get("authorization"):
            headers.append((b"authorization", _hashed_basic(authorization)))

        async def receive() -> dict[str, Any]:
            return {"type": "http.request", "body": urlencode(fields).encode()}

        return await super().authenticate_request(Request({"type": "http", "headers": headers}, receive))


def is_on_this_computer(uri: AnyUrl) -> bool:
    return uri.scheme in ("http", "https") and is_loopback((uri.host or "").strip("[]"))


def destination(uri: AnyUrl) -> str:
    """What a person is shown. An app's address is shown whole: a browser's own scheme leads to any site."""
    return (uri.host or "") if uri.scheme in ("http", "https") else str(uri).partition("?")[0]


def _hashed_basic(authorization: str) -> bytes:
    scheme, _, credentials = authorization.partition(" ")
    if scheme.lower() != "basic":
        return b""
    try:
        client_id, _, secret = base64.b64decode(credentials).decode().partition(":")
    except ValueError:
        return b"Basic "
    return b"Basic " + base64.b64encode(f"{client_id}:{digest(unquote(secret))}".encode())


def is_safe_redirect(uri: str) -> bool:
    try:
        parts = urlsplit(uri)
    except ValueError:
        return False
    if (
        len(uri) > _LONGEST_REDIRECT
        or "#" in uri
        or "@" in parts.netloc
        or _BROWSER_SCHEMES.fullmatch(parts.scheme)
    ):
        return False
    return parts.scheme != "http" or is_loopback(parts.hostname or "")


def _any_port(uri: AnyUrl) -> tuple[str | None, ...] | None:
    on_loopback = uri.scheme == "http" and is_safe_redirect(str(uri))
    return (uri.host, uri.path or "/", uri.query) if on_loopback else None
