"""The admin API, with the monitoring and OAuth metadata routes, on a server that `inkwell up` starts."""

import json
import re

from tests.compatibility import seed
from tests.compatibility.callers import Web
from tests.compatibility.servers import announcement
from tests.support.clients import bearer
from tests.support.servers import free_port
from tests.support.service import Connector, Visitor

API = "/admin/api"
TEAM = f"{API}/teams/shop"


def play(tape, launcher):
    data = tape.folder / "data"
    with launcher.running(["up", "--data-path", data, "--port", free_port(), "--json"]) as up:
        started = announcement(up)
        url = started["url"]
        tape.name_server(url)
        tape.note("up --json", started)
        api = Web(tape, url, started["admin_key"])
        seed.plant(data / "teams/shop")

        key = _teams(api, url)
        _schema(api)
        _keys(api, url)
        _people(api, url)
        _audit(api)
        api(f"GET {API}/instance")
        for who, token in (("no key", None), ("wrong key", "ink_wrong"), ("team key", key)):
            for path in (f"{API}/teams", "/metrics"):
                Web(tape, url, token, f"[{who}]")(f"GET {path}")
        _closing(api, Web(tape, url, key, "[team key]"))
        _open_routes(Web(tape, url))
        metrics = api.http.get("/metrics", headers=bearer(started["admin_key"])).text
        tape.note("GET /metrics", dict(re.findall(r"^# TYPE (inkwell_(?!process_)\w+) (\w+)", metrics, re.M)))
    tape.note("SIGTERM", {"exit": up.returncode})


def _teams(api, url):
    key = api(f"POST {API}/teams", name="shop")["api_key"]
    api(f"POST {API}/teams?name=blog")
    for fields in (
        {"name": "shop"},
        {"name": "Not Valid"},
        {"name": 7.5},
        {"name": "x", "colour": "red"},
        {},
    ):
        api(f"POST {API}/teams", **fields)
    api(f"POST {API}/teams", "{not json")
    api(f"PUT {API}/teams")
    api(f"GET {API}/unheard-of")
    api(f"GET {API}/teams/unheard-of")
    api(f"GET {TEAM}/export")
    api(f"GET {API}/teams/unheard-of/export")
    _settle(api)
    Web(api.tape, url, key, "[team key]")(f"PATCH /api/entries/{seed.FEED}", tags=["news"])
    _settle(api)
    api(f"GET {TEAM}")
    api(f"GET {API}/teams")
    api(f"PATCH {TEAM}/quota", max_entries=100, max_bytes="5MB", max_rate=0)
    api(f"PATCH {TEAM}/quota", max_entries=None, max_bytes="default")
    for fields in ({}, {"max_entries": -1}, {"max_bytes": "much"}, {"max_keys": 1}):
        api(f"PATCH {TEAM}/quota", **fields)
    return key


def _settle(api):
    """Reading the audit log writes out the batch of use and events, which a timer would do at any moment."""
    api(f"GET {API}/audit?limit=1")


def _schema(api):
    api(f"GET {TEAM}/schema")
    for schema in (
        seed.SCHEMA,
        json.dumps(seed.SCHEMA),
        "{",
        {"version": 2},
        {"version": 1, "types": {"a": 1}},
    ):
        api(f"PUT {TEAM}/schema", schema=schema)
    api(f"PUT {TEAM}/schema")
    api(f"GET {TEAM}/schema")
    api(f"DELETE {TEAM}/schema")


def _keys(api, url):
    made = api(f"POST {TEAM}/keys", name="ci", role="reader", expires="90d")
    api(f"POST {TEAM}/keys", name="Night job", expires="2099-01-31")
    for fields in (
        {"name": "CI"},
        {"name": "admin key"},
        {"name": ""},
        {"name": "x", "role": "owner"},
        {"name": "x", "expires": "soon"},
        {"name": "x", "expires": "2020-01-01"},
    ):
        api(f"POST {TEAM}/keys", **fields)
    successor = api(f"POST {TEAM}/keys/ci/rotate")
    api(f"POST {TEAM}/keys/ci/revoke")
    api(f"POST {TEAM}/keys/{made['id']}/rotate")
    api(f"POST {TEAM}/keys/{successor['id']}/rotate", overlap="a while")
    api(f"POST {TEAM}/keys/{successor['id']}/rotate", overlap="0")
    for who, key in (("retiring key", made), ("expired key", successor)):
        Web(api.tape, url, key["api_key"], f"[{who}]")("GET /api/session")
    _settle(api)
    api(f"POST {TEAM}/keys/{made['id']}/revoke")
    api(f"POST {TEAM}/keys/unheard-of/revoke")
    api(f"POST {API}/teams/blog/keys/{made['id']}/rotate")
    api(f"GET {TEAM}/keys")


def _people(api, url):
    invitation = api(f"POST {TEAM}/invitations", name="test-owner", role="owner")
    spare = api(f"POST {TEAM}/invitations", name="test-writer")
    api(f"POST {TEAM}/invitations", name="x", role="boss")
    operator = api(f"POST {API}/invitations", name="test-operator")
    api(f"POST {API}/invitations")
    person = Visitor(url)
    person.join(invitation["url"].partition("#")[2], "test-owner")
    member = api(f"GET {TEAM}/members")["members"][0]
    api(f"PUT {API}/teams/blog/members/{member['id']}", role="reader")
    api(f"PUT {TEAM}/members/test-owner", role="boss")
    api(f"PUT {TEAM}/members/unheard-of", role="reader")
    api(f"GET {API}/people")
    Web(api.tape, url, who="[person]", http=person.http)("GET /api/session?team=shop")
    Web(api.tape, url, who="[person]", http=person.http)(f"GET {API}/teams")

    Connector(url).connect(person, "shop", "reader")
    grant = api(f"GET {TEAM}/grants")["grants"][0]
    api(f"PUT {TEAM}/members/test-owner", role="writer")
    for request in (
        f"POST {TEAM}/grants/{grant['id']}/revoke",
        f"DELETE {TEAM}/invitations/{spare['id']}",
        f"DELETE {API}/invitations/{operator['id']}",
        f"DELETE {API}/teams/blog/members/test-owner",
    ):
        api(request)
        api(request)
    for value in (True, "perhaps", False):
        api(f"PATCH {API}/people/test-owner", is_operator=value)
    api(f"POST {API}/people/test-owner/reset")
    api(f"DELETE {API}/people/test-owner")
    api(f"DELETE {API}/people/test-owner")
    api(f"POST {API}/people/test-owner/reset")


def _audit(api):
    api(f"GET {API}/audit")
    page = api(f"GET {API}/audit?team=shop&action=KEY.&limit=2")
    api(f"GET {API}/audit?team=shop&action=KEY.&limit=2&cursor={page['next_cursor']}")
    for query in (
        "actor=test-own&target=chat&since=2020-01-01&until=2999-01-01",
        "until=2020-01-01",
        "team=unheard-of",
        "limit=many",
        "since=yesterday",
        "cursor=nonsense",
        "who=me",
    ):
        api(f"GET {API}/audit?{query}")
    api(f"GET {API}/audit.csv?team=blog")
    api(f"GET {API}/audit.csv?limit=1")
    api(f"GET {API}/audit.csv?limit=many")


def _closing(api, team):
    for action in ("suspend", "suspend", "resume", "revoke", "suspend"):
        api(f"POST {TEAM}/{action}")
        team("GET /api/forgotten")
    api(f"POST {TEAM}/keys", name="late")
    api(f"POST {TEAM}/resume")
    api(f"DELETE {TEAM}")
    api(f"DELETE {TEAM}", confirm="blog")
    api(f"DELETE {TEAM}?confirm=shop")
    api(f"GET {TEAM}")
    api(f"GET {API}/audit?team=shop&action=team.")


def _open_routes(web):
    for path in ("oauth-protected-resource/mcp", "oauth-protected-resource", "oauth-authorization-server"):
        web(f"GET /.well-known/{path}")
    web("GET /healthz")
    web("GET /readyz")
