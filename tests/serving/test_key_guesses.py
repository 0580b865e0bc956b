"""Guesses at a single user's key."""

import itertools

import pytest

from inkwell.accounts.key_guesses import MOST_GUESSES
from tests.support.clients import bearer
from tests.support.servers import server_thread
from tests.support.service import http_client

SHORT, LONG = "plum-kettle-orbit-7", "plum-kettle-orbit-7-walrus-ferry-nine"
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
ENTRANCES = (
    lambda http, key: http.post("/mcp", json=PING, headers=bearer(key)),
    lambda http, key: http.get("/api/tags", headers=bearer(key)),
    lambda http, key: http.get("/metrics", headers=bearer(key)),
    lambda http, key: http.post("/login", data={"api_key": key}),
)


def statuses(http, key):
    return [entrance(http, key).status_code for entrance in ENTRANCES]


@pytest.mark.parametrize(("key", "beside_the_guesser"), [(SHORT, [429] * 4), (LONG, [200, 200, 200, 303])])
def test_guesses_are_counted_over_every_entrance_and_by_address(tmp_path, key, beside_the_guesser):
    settings = {"api_key": key, "trusted_proxies": "127.0.0.1", "enable_dashboard": True}
    with server_thread(tmp_path, **settings) as server:
        guesser, browser = http_client(server.url), http_client(server.url)
        for _ in range(MOST_GUESSES // 2):
            assert statuses(guesser, "an outdated key") == [401] * 4
        assert browser.post("/login", data={"api_key": key}).status_code == 303

        for number, entrance in zip(range(MOST_GUESSES - 1), itertools.cycle(ENTRANCES)):
            assert entrance(guesser, f"guess {number}").status_code == 401
        for entrance in ENTRANCES:
            refusal = entrance(guesser, "one more")
            assert refusal.status_code == 429
            assert 0 < int(refusal.headers["Retry-After"]) <= 900
        assert statuses(guesser, key) == beside_the_guesser
        assert browser.get("/api/tags").status_code == 200
        elsewhere = http_client(server.url, headers={"X-Forwarded-For": "192.0.2.7"})
        assert statuses(elsewhere, key) == [200, 200, 200, 303]
