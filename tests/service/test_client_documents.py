"""Clients whose id is the URL of a metadata document. The resolver and the transport are stand-ins: no socket opens."""

import gzip
import socket
from datetime import timedelta

import anyio
import httpx
import pytest

from inkwell.accounts import oauth_clients
from inkwell.domain.times import now
from inkwell.web.oauth import documents, fetching
from tests.support.clients import Agent
from tests.support.service import CALLBACK, Connector, http_client, live_service, query_of, unique

HOST, PUBLIC, PUBLIC_V6 = "apps.client.example", "93.184.216.34", "2606:2800:220:1::1"


class Internet:
    """One client's host, and what was asked of it."""

    def __init__(self):
        self.url = f"https://{HOST}/{unique('client')}.json"
        self.document = {"client_id": self.url, "client_name": "Chat", "redirect_uris": [CALLBACK]}
        self.addresses, self.headers = [PUBLIC], {}
        self.lookups, self.requests = [], []

    async def resolve(self, host):
        self.lookups.append(host)
        if not self.addresses:
            raise socket.gaierror
        return self.addresses

    def serve(self, request):
        self.requests.append(request)
        return self.answer(request)

    def answer(self, request):
        return httpx.Response(200, json=self.document, headers=self.headers)


@pytest.fixture(autouse=True)
def internet(monkeypatch, service):
    internet = Internet()
    monkeypatch.setattr(fetching, "resolve", internet.resolve)
    monkeypatch.setattr(fetching, "new_transport", lambda: httpx.MockTransport(internet.serve))
    service.sql("DELETE FROM attempts")
    return internet


@pytest.fixture
def client(service, internet):
    connector = Connector(service.url)
    connector.credentials = {"client_id": internet.url}
    return connector


@pytest.fixture(scope="module")
def team(service):
    return service.team()[0]


@pytest.fixture(scope="module")
def writer(service, team):
    return service.person(team, "writer")


@pytest.fixture
def later(monkeypatch):
    return lambda **delay: monkeypatch.setattr(documents, "now", lambda: now() + timedelta(**delay))


def refused(response, words):
    return response.status_code == 400 and words in response.text and "location" not in response.headers


def is_advertised(service):
    metadata = http_client(service.url).get("/.well-known/oauth-authorization-server").json()
    return metadata["client_id_metadata_document_supported"]


def test_such_a_client_connects_and_the_person_sees_its_host(service, team, writer, client, internet):
    assert is_advertised(service)
    assert f"<strong>{HOST}</strong>" in writer.get(client.authorize().headers["location"]).text
    tokens = client.refresh(client.connect(writer, team)).json()
    assert "remember" in Agent(service.url, tokens["access_token"]).tools()
    client.http.post("/revoke", data={"token": tokens["refresh_token"], **client.credentials})
    assert not service.works(tokens["access_token"])

    (request,) = internet.requests
    assert internet.lookups == [HOST] and str(request.url) == internet.url.replace(HOST, PUBLIC)
    assert request.headers["host"] == request.extensions["sni_hostname"] == HOST


def test_chatgpts_and_a_native_apps_kinds_of_document_work(team, writer, client, internet):
    internet.document |= {
        "token_endpoint_auth_method": "private_key_jwt",
        "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
        "jwks_uri": f"https://{HOST}/jwks.json",
        "redirect_uris": ["http://localhost/callback", "http://client.example/plain"],
    }
    uri = "http://localhost:4711/callback"
    assert (
        "Any app on this computer" in writer.get(client.authorize(redirect_uri=uri).headers["location"]).text
    )
    code = query_of(client.consent(writer, team, redirect_uri=uri))["code"]
    assert client.redeem(code, redirect_uri=uri).status_code == 200 and len(internet.requests) == 1
    for other in (CALLBACK, "http://client.example/plain"):
        assert refused(client.authorize(redirect_uri=other), "not registered")


@pytest.mark.parametrize(
    ("cache_control", "seconds"),
    [("", 3600), ("public, max-age=300", 300), ("no-store", 60), ("max-age=" + "9" * 30, 86_400)],
)
def test_a_document_is_reused_for_as_long_as_it_says_within_bounds(
    client, internet, later, cache_control, seconds
):
    internet.headers = {"Cache-Control": cache_control}
    for delay, fetches in [(0, 1), (seconds - 50, 1), (seconds, 2)]:
        later(seconds=delay)
        assert client.authorize().status_code == 302 and len(internet.requests) == fetches


def test_a_changed_or_lost_document_stops_new_consent_and_no_grant(team, writer, client, internet, later):
    tokens, old_link = client.connect(writer, team), client.authorize().headers["location"]
    later(hours=3)
    assert refused(writer.post(old_link, team=team, decision="allow"), "has lapsed")
    internet.addresses = []
    assert refused(client.authorize(), "INKWELL_ENABLE_CLIENT_DOCUMENTS=0")
    tokens = client.refresh(tokens).json()
    internet.addresses, internet.document["redirect_uris"] = [PUBLIC], ["https://client.example/new"]
    assert refused(client.authorize(), "not registered")
    assert client.refresh(tokens).status_code == 200


def test_only_authorize_fetches(writer, client, internet):
    assert client.redeem("a code").json()["error"] == "invalid_client"
    assert writer.get("/consent", params=client.credentials | {"code_challenge": "x" * 43}).status_code == 400
    assert not internet.lookups


def test_an_address_of_the_wrong_form_is_not_even_looked_up(client, internet):
    hosts = [
        "localhost",
        "127.0.0.1",
        "[::1]",
        "2130706433",
        "0x7f.0x1",
        "10.1",
        "clíent.example",
        "xn--a.example",
    ]
    hosts += [f"user@{HOST}", f"{HOST}:99999", f"{HOST}:0", f"{HOST}\\@other.example"]
    paths = ["", "/", "/?a", "/a#b", "/a/../b", "/%2E%2e/b", "/a b", "/a\n", "/a\0", "/" + "a" * 500]
    urls = [f"http://{HOST}/a", "file:///a", *(f"https://{host}/a" for host in hosts)]
    for url in urls + [f"https://{HOST}{path}" for path in paths]:
        assert refused(client.authorize(client_id=url), "must be https"), url
    assert not internet.lookups


def test_no_request_goes_to_an_address_that_is_not_public(client, internet):
    ipv4 = "127.0.0.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 192.0.0.100 224.0.0.1 240.0.0.1"
    ipv6 = "::1 :: fe80::1%eth0 fd00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1"
    for address in f"{ipv4} {ipv6} ::ffff:{PUBLIC}".split():
        internet.addresses = [PUBLIC, address]
        assert refused(client.authorize(), "not public"), address
    assert not internet.requests


def test_the_next_address_is_tried_when_one_cannot_be_reached(client, internet):
    def only_ipv4(request):
        if request.url.host == PUBLIC_V6:
            raise httpx.ConnectError("no route")
        return httpx.Response(200, json=internet.document)

    internet.answer, internet.addresses = only_ipv4, [PUBLIC_V6]
    assert refused(client.authorize(), "could not be reached")
    internet.addresses = [PUBLIC_V6, PUBLIC]
    assert client.authorize().status_code == 302


async def endless():
    while True:
        yield b" " * 1000


@pytest.mark.parametrize(
    ("status", "answer", "words"),
    [
        (302, {"headers": {"Location": f"https://{HOST}/moved.json"}}, "redirects are not followed"),
        (200, {"content": endless()}, "over 16 KiB"),
        (200, {"content": gzip.compress(b"{}"), "headers": {"Content-Encoding": "gzip"}}, "compressed"),
        (200, {"content": b"<html>\xff"}, "not a JSON object"),
        (200, {"content": b"[" * 10_000}, "not a JSON object"),
    ],
)
def test_a_bad_answer_is_refused(client, internet, caplog, status, answer, words):
    internet.answer = lambda request: httpx.Response(status, **answer)
    assert refused(client.authorize(), words) and len(internet.requests) == 1
    assert f"document at 'https://{internet.requests[0].headers['host']}/" in caplog.text


def test_an_answer_that_never_ends_is_given_up(client, internet, monkeypatch):
    async def stalling():
        yield b"{"
        await anyio.sleep_forever()

    monkeypatch.setattr(fetching, "_SECONDS", 0.05)
    internet.answer = lambda request: httpx.Response(200, content=stalling())
    assert refused(client.authorize(), "did not arrive")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"client_id": "https://other.example/client.json"}, "not its own address"),
        ({"redirect_uris": CALLBACK}, "redirect_uris is missing or not valid"),
        ({"redirect_uris": ["javascript:alert(1)"]}, "none of its redirect_uris"),
        ({"client_secret": "shared"}, "no secret"),
        ({"token_endpoint_auth_method": "private_key_jwt"}, "token_endpoint_auth_method"),
    ],
)
def test_a_bad_document_is_refused_and_not_kept(client, internet, change, words):
    sound, internet.document = internet.document, internet.document | change
    assert refused(client.authorize(), words)
    internet.document = sound
    assert client.authorize().status_code == 302


def test_one_address_causes_few_fetches_and_keeps_nobody_else_out(client, internet, monkeypatch):
    monkeypatch.setattr(oauth_clients, "_MOST_FETCHES_FOR_ONE_ADDRESS", 3)
    statuses = [client.authorize(client_id=f"{internet.url}?{number}").status_code for number in range(5)]
    assert statuses == [400, 400, 400, 429, 429] and len(internet.lookups) == 3
    client.http.headers["X-Forwarded-For"] = "203.0.113.9"
    assert client.authorize().status_code == 302


def test_a_server_without_the_internet_can_turn_it_off(tmp_path, internet):
    with live_service(tmp_path, enable_client_documents=False) as service:
        assert not is_advertised(service)
        assert refused(Connector(service.url).authorize(client_id=internet.url), "not found")
    assert not internet.lookups
