import itertools
import json
import re

import pytest

from inkwell.mcp.surrogates import without_lone_surrogates
from tests.support.clients import Agent
from tests.support.servers import server_thread

PUBLIC = {"public_url": "https://kb.example.test"}
OPEN = {"host": "0.0.0.0"}  # the setting alone: the test's socket stays on loopback


@pytest.mark.parametrize(
    ("settings", "cases"),
    [
        (
            {},
            [
                ("localhost:9", None, 200),
                ("[::1]:9", "http://localhost:6274", 200),
                ("192.0.2.7", "http://192.0.2.7", 200),
                ("some-host:9", None, 421),
                ("localhost.evil.test", None, 421),
                ("evil.test@localhost", None, 421),
                ("localhost", "http://evil.test", 403),
                ("localhost", "null", 403),
            ],
        ),
        (
            PUBLIC,
            [
                ("kb.example.test", "https://kb.example.test", 200),
                ("KB.example.test:443", None, 200),
                ("127.0.0.1:9", None, 200),
                ("192.0.2.7", None, 421),
                ("kb.example.test", "http://kb.example.test", 403),
                ("kb.example.test", "https://kb.example.test.evil.test", 403),
            ],
        ),
        (OPEN, [("some-host:9", None, 200), ("some-host:9", "http://some-host:9", 421)]),
        (OPEN | PUBLIC, [("some-host:9", None, 421)]),
    ],
    ids=["default", "public url", "beyond loopback", "both"],
)
def test_host_and_origin_follow_the_settings_and_a_refusal_names_the_setting(tmp_path, settings, cases):
    with server_thread(tmp_path, **settings) as server:
        agent = Agent(server.url)
        for host, origin, status in cases:
            for path in ("/mcp", "/mcp/"):
                response = agent.post(
                    "tools/list", path=path, headers={"Host": host} | ({"Origin": origin} if origin else {})
                )
                assert (host, origin, response.status_code) == (host, origin, status)
                assert status == 200 or "INKWELL_PUBLIC_URL" in response.json()["error"]


def test_only_lone_surrogates_are_replaced():
    for parts in itertools.product([r"\ud83d", r"\uDE00", r"\\", "ud83d", r"\u00e9"], repeat=4):
        sent = f'"{"".join(parts)}"'.encode()
        expected = re.sub("[\ud800-\udfff]", "\ufffd", json.loads(sent))
        assert json.loads(without_lone_surrogates(sent)) == expected


def test_a_strangers_message_is_refused_before_it_is_mended(tmp_path, monkeypatch):
    mended, key = [], "plum-kettle-orbit-7"
    monkeypatch.setattr("inkwell.mcp.http.without_lone_surrogates", lambda body: mended.append(body) or body)
    with server_thread(tmp_path, api_key=key) as server:
        assert (Agent(server.url).post("ping", {}).status_code, len(mended)) == (401, 0)
        assert (Agent(server.url, key).post("ping", {}).status_code, len(mended)) == (200, 1)


def test_a_huge_body_or_half_a_surrogate_pair_gets_a_clear_answer(tmp_path):
    with server_thread(tmp_path) as server:
        agent = Agent(server.url)
        assert agent.post("tools/call", {"name": "x" * 5_000_000}).status_code == 413
        arguments = {"title": "a\ud83d 😀 \\ud83d", "content": "b\0", "entry_type": "idea"}
        assert agent.call("remember", **arguments)["title"] == "a\ufffd 😀 \\ud83d"
