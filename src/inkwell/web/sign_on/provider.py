"""The client's side of OpenID Connect's code flow."""

import base64
import hashlib
import math
import time
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from anyio import to_thread

from inkwell.accounts.sign_on.identity import is_complete
from inkwell.accounts.sign_on.pending import Trip
from inkwell.domain.text import excerpt
from inkwell.settings import Settings, is_private_in_transit
from inkwell.web.sign_on.calls import ProviderFailed, ask, in_words
from inkwell.web.sign_on.id_token import UnknownSigner, verified_claims

CALLBACK_PATH = "/login/sso/callback"
_KEPT_SECONDS = 3600
# A browser that is sent to a dead provider gets no page of ours, so it leaves only on recent news.
_SIGN_OF_LIFE_SECONDS = 5
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")


class IdentityProvider:
    """Holds only copies of what the provider publishes. Its methods raise ProviderFailed."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._redirect_uri = settings.public_url + CALLBACK_PATH
        self._kept: dict[str, tuple[float, dict[str, Any]]] = {}

    async def authorization_url(self, trip: Trip, another_account: bool = False) -> str:
        endpoint = (await self._discovery(_SIGN_OF_LIFE_SECONDS))["authorization_endpoint"]
        challenge = base64.urlsafe_b64encode(hashlib.sha256(trip.code_verifier.encode()).digest())
        query = {
            "response_type": "code",
            "client_id": self._settings.oidc_client_id,
            "redirect_uri": self._redirect_uri,
            "scope": self._settings.oidc_scopes,
            "state": trip.state,
            "nonce": trip.nonce,
            "code_challenge": challenge.decode().rstrip("="),
            "code_challenge_method": "S256",
        }
        if self._settings.oidc_is_google:  # or someone in their private account could never choose another
            query["prompt"] = "select_account"
        elif another_account:  # the provider would sign the same one in, unasked
            query["prompt"] = "login"
        return f"{endpoint}{'&' if '?' in endpoint else '?'}{urlencode(query)}"

    async def claims(self, trip: Trip, answer: dict[str, str]) -> dict[str, Any]:
        """`answer` is the query that the browser came back with."""
        if "error" in answer:
            raise ProviderFailed(f"The identity provider did not sign you in: {in_words(answer)}")
        discovery = await self._discovery(_KEPT_SECONDS)
        if answer.get("iss", discovery["issuer"]) not in self._issuers(discovery):  # RFC 9207
            raise ProviderFailed("The answer names another issuer than INKWELL_OIDC_ISSUER. Start again.")
        tokens = await self._redeem(discovery, trip, answer.get("code", ""))
        try:
            claims = await self._verify(discovery, trip, tokens["id_token"], _KEPT_SECONDS)
        except UnknownSigner:
            claims = await self._verify(discovery, trip, tokens["id_token"], 0)
        if is_complete(claims, self._settings) or not discovery.get("userinfo_endpoint"):
            return claims
        return await self._with_userinfo(discovery, claims, tokens.get("access_token"))

    async def _redeem(self, discovery: dict[str, Any], trip: Trip, code: str) -> dict[str, Any]:
        client_id, secret = self._settings.oidc_client_id, self._settings.oidc_client_secret
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "redirect_uri": self._redirect_uri,
            "code_verifier": trip.code_verifier,
        }
        methods, auth = discovery.get("token_endpoint_auth_methods_supported"), ""
        if isinstance(methods, list) and "client_secret_basic" not in methods:
            form |= {"client_id": client_id, "client_secret": secret}
        else:
            pair = f"{quote(client_id, safe='')}:{quote(secret, safe='')}"
            auth = f"Basic {base64.b64encode(pair.encode()).decode()}"
        tokens = await ask(discovery["token_endpoint"], "tokens", form=form, auth=auth)
        if not isinstance(tokens.get("id_token"), str):
            raise ProviderFailed(
                "The identity provider sent no ID token. The operator should let this client use the openid scope."
            )
        return tokens

    async def _verify(self, discovery: dict[str, Any], trip: Trip, token: str, age: float) -> dict[str, Any]:
        keys = await self._published(discovery["jwks_uri"], "signing keys", age)
        issuers, client_id = self._issuers(discovery), self._settings.oidc_client_id
        return await to_thread.run_sync(partial(verified_claims, token, keys, issuers, client_id, trip.nonce))

    async def _with_userinfo(
        self, discovery: dict[str, Any], claims: dict[str, Any], access_token: object
    ) -> dict[str, Any]:
        if not (isinstance(access_token, str) and access_token.isascii() and access_token.isprintable()):
            raise ProviderFailed("The identity provider sent no usable access token. Tell the operator.")
        more = await ask(discovery["userinfo_endpoint"], "user info", auth=f"Bearer {access_token}")
        if more.get("sub") != claims["sub"]:
            raise ProviderFailed("The identity provider's user info is of another subject than its ID token.")
        if "email" in claims and more.get("email") != claims["email"]:
            more.pop("email_verified", None)  # it speaks of the other address
        return more | claims

    async def _discovery(self, age: float) -> dict[str, Any]:
        issuer = self._settings.oidc_issuer
        found = await self._published(f"{issuer}/.well-known/openid-configuration", "discovery document", age)
        if str(found.get("issuer")).rstrip("/") != issuer:
            raise ProviderFailed(
                f"The identity provider calls itself {excerpt(str(found.get('issuer')), 200)}, and not {issuer}. "
                "The operator should check INKWELL_OIDC_ISSUER."
            )
        for name in (*_ENDPOINTS, *filter(found.get, ["userinfo_endpoint"])):
            if not (isinstance(found.get(name), str) and is_private_in_transit(found[name])):
                raise ProviderFailed(
                    f"The identity provider's discovery document has no https address for {name}. "
                    "The operator should check the provider's own address settings."
                )
        return found

    async def _published(self, url: str, what: str, age: float) -> dict[str, Any]:
        """From a copy, if there is one that is younger than `age` seconds."""
        fetched_at, document = self._kept.get(url, (-math.inf, {}))
        if time.monotonic() - fetched_at >= age:
            document = await ask(url, what)
            self._kept[url] = time.monotonic(), document
        return document

    def _issuers(self, discovery: dict[str, Any]) -> list[str]:
        # Google's tokens may name it without the scheme.
        return [discovery["issuer"], *(["accounts.google.com"] if self._settings.oidc_is_google else [])]
