"""The REST routes, on a server with teams."""

from tests.compatibility import seed
from tests.compatibility.callers import Web
from tests.compatibility.openapi import meaning
from tests.compatibility.seed import BLOG, DEPLOY, FEED, NOBODY, OLD_RETRY, POOL, RETRY, SHOP, SQUASH, TIMEOUT
from tests.compatibility.servers import serving
from tests.support.clients import add_team, bearer
from tests.support.servers import ADMIN_KEY
from tests.support.service import Visitor, http_client

DRAFT = {
    "title": "Gift cards",
    "content": "**Candidate:** Sell gift cards.\n**Status:** Open.",
    "entry_type": "idea",
}


def with_teams(tape, launcher):
    data = tape.folder / "data"
    memories = {"main": seed.SOUND, "more": seed.SOUND, "other": seed.BROKEN}
    for team, files in memories.items():
        seed.plant(data / "teams" / team, files)
    with serving(launcher, data, multi_tenant=True) as url:
        tape.name_server(url)
        keys = {team: add_team(url, team, ADMIN_KEY) for team in memories}
        api, more, other = (
            Web(tape, url, key, "" if team == "main" else f"[{team}]") for team, key in keys.items()
        )
        every_route(api)
        document = api.http.get("/api/openapi.json", headers=bearer(keys["main"])).json()
        tape.note(
            "GET /api/openapi.json", {"openapi": document["openapi"][:3], "operations": meaning(document)}
        )
        _reading(more)
        _refusals(more)
        _writing(more)
        other("GET /api/findings")
        other(f"GET /api/entries/{seed.FLAWED}/rendered")
        _callers(tape, url, keys)


def every_route(api):
    api("GET /api/session")
    api("GET /api/doctor")
    api("GET /api/findings")
    api("GET /api/entries?limit=3")
    api(f"GET /api/entries/{RETRY}")
    api(f"GET /api/entries/{TIMEOUT}/rendered")
    api("GET /api/search?q=retry+backoff&tags=billing")
    api("GET /api/search?q=zeppelin")
    api("GET /api/titles?q=pay")
    api("GET /api/tags")
    api("GET /api/hubs")
    api(f"GET /api/graph?around={TIMEOUT}")
    api("GET /api/schema")
    api("POST /api/preview", **DRAFT)
    made = api("POST /api/entries", **DRAFT)["id"]
    api(f"PATCH /api/entries/{made}", tags=["shop"])
    api(f"GET /api/entries/{made}/history")
    api(f"POST /api/entries/{made}/undo")
    api(f"POST /api/entries/{DEPLOY}/retarget")
    api(f"DELETE /api/entries/{made}")
    api("GET /api/forgotten")
    api(f"GET /api/entries/{made}")
    api("GET /api/analytics?days=2")
    api("GET /api/search")
    api("PUT /api/entries")
    api("GET /api/unheard-of")


def _reading(api):
    page = api("GET /api/entries?tags=billing&limit=2")
    api(f"GET /api/entries?tags=billing&limit=2&cursor={page['next_cursor']}")
    api("GET /api/entries?tags=billing,retry&include_superseded=true")
    api("GET /api/entries?tags=billing&tags=database")
    api(f"GET /api/entries?part_of={SHOP}&entry_type=decision&as_of=2021-02-15")
    api("HEAD /api/entries")
    api(f"GET /api/entries/{RETRY}?hops=2&history=1")
    api(f"GET /api/entries/{RETRY}?known_at=2021-03-05")
    api(f"GET /api/entries/{SHOP}?relations_limit=1")
    for entry_id in (POOL, DEPLOY, OLD_RETRY, FEED):
        api(f"GET /api/entries/{entry_id}/rendered")
    api(f"GET /api/entries/{OLD_RETRY}/history")
    api("GET /api/search?query=payments&include_superseded=1&limit=5")
    api("GET /api/titles?q=retry+pay&include_superseded=true")
    api(f"GET /api/titles?q=o&part_of={BLOG}&limit=1")
    for query in (
        "",
        "?max_nodes=3",
        f"?max_nodes=5&expand={BLOG}",
        f"?around={OLD_RETRY}&hops=2",
        "?tags=retry&include_superseded=true",
        "?tags=billing&as_of=2021-02-15",
    ):
        api(f"GET /api/graph{query}")
    api("GET /api/analytics")
    api("GET /api/analytics?days=0")


def _refusals(api):
    for request in (
        "GET /api/entries?limt=1",
        "GET /api/entries?limit=1&limit=2",
        "GET /api/entries/nonsense",
        f"GET /api/entries/{RETRY}?entry_id={SHOP}",
        f"GET /api/entries/{NOBODY}/rendered",
        f"GET /api/entries/{NOBODY}/history",
        f"DELETE /api/entries/{NOBODY}",
        f"POST /api/entries/{NOBODY}/undo",
        f"POST /api/entries/{SQUASH}/undo",
        f"POST /api/entries/{NOBODY}/retarget",
        f"POST /api/entries/{OLD_RETRY}/retarget",
        f"POST /api/entries/{RETRY}",
        "GET /api/titles",
        "GET /api/hubs?limit=1",
        "GET /api/graph?max_nodes=-1",
        f"GET /api/graph?around={NOBODY}",
        "GET /api/analytics?days=all",
        "GET /api/preview",
        "POST /api/entries",
    ):
        api(request)
    for body in ("{not json", "[1]", "x" * (4 * 1024 * 1024 + 1)):
        api("POST /api/entries", body)
    api.tape.placeholders.literals[seed.CREDENTIAL] = "<credential>"
    for route in ("entries", "preview"):
        api(f"POST /api/{route}", title="Token", content=seed.CREDENTIAL, entry_type="idea")
        api(f"POST /api/{route}", title="No hub", content="Text.", entry_type="decision")
        api(f"POST /api/{route}", title="t" * 501, content="Text.", entry_type="idea")
        restated = "**Scope:** Every repository.\n**Preference:** Squash."
        api(f"POST /api/{route}", title="On merge, squash", content=restated, entry_type="preference")
    api(f"PATCH /api/entries/{NOBODY}", title="Nobody")
    api(f"PATCH /api/entries/{OLD_RETRY}", title="Too late")
    api(f"PATCH /api/entries/{RETRY}", if_revision="stale", title="Too late")
    api(f"PATCH /api/entries/{RETRY}", titel="Misspelt")


def _writing(api):
    api("POST /api/preview")
    api("POST /api/preview", entry_id=RETRY, content=f"# Pool\n\nCheckout hangs: kb://{POOL}, kb://{NOBODY}")
    first = api(f"GET /api/entries/{FEED}")["revision"]
    second = api(f"PATCH /api/entries/{FEED}", title="Offer an RSS feed", if_revision=first)["revision"]
    api(f"PATCH /api/entries/{FEED}", part_of=[], resource="feed.xml")
    api(f"POST /api/entries/{FEED}/undo", if_revision=second)
    api(f"POST /api/entries/{FEED}/undo", revision="unheard-of")
    api(f"POST /api/entries/{FEED}/undo", revision=first)
    api(f"GET /api/entries/{FEED}/history")
    api(f"POST /api/entries/{SQUASH}/retarget")
    api(f"POST /api/entries/{DEPLOY}/retarget")
    api(f"GET /api/entries/{DEPLOY}")
    hub = api(f"PATCH /api/entries/{BLOG}", supersede=True, title="Journal", valid_at="2022-01-01")["id"]
    api("GET /api/hubs")
    api(f"GET /api/entries?part_of={hub}")
    api(f"DELETE /api/entries/{RETRY}")
    api(f"GET /api/entries/{OLD_RETRY}/history")
    api(f"POST /api/entries/{RETRY}/undo")
    api(f"DELETE /api/entries/{OLD_RETRY}?purge=true")
    api(f"DELETE /api/entries/{SQUASH}", purge=True)
    api("GET /api/forgotten")


def _callers(tape, url, keys):
    teams = http_client(f"{url}/admin/api/teams", headers=bearer(ADMIN_KEY))
    for who, key in (("no key", None), ("wrong key", "ink_wrong")):
        for path in ("tags", "session", "openapi.json"):
            Web(tape, url, key, f"[{who}]")(f"GET /api/{path}")

    reader_key = teams.post("/main/keys", json={"name": "reviewer", "role": "reader"}).json()["api_key"]
    reader = Web(tape, url, reader_key, "[reader]")
    reader("GET /api/session")
    reader("GET /api/tags?team=other")
    reader("POST /api/entries", **DRAFT)
    reader("POST /api/preview", **DRAFT)
    reader(f"PATCH /api/entries/{FEED}", title="No")
    for request in (
        f"DELETE /api/entries/{FEED}",
        *(f"POST /api/entries/{FEED}/{verb}" for verb in ("undo", "retarget")),
    ):
        reader(request)

    admin = Web(tape, url, ADMIN_KEY, "[admin key]")
    for query in ("", "?team=other", "?team=unheard-of"):
        admin(f"GET /api/session{query}")
    admin(f"PATCH /api/entries/{POOL}?team=more", tags="pool")
    admin(f"GET /api/entries/{POOL}?team=more")

    browser = Visitor(url)
    browser.log_in(api_key=keys["main"])
    with_a_login(tape, url, browser.http)
    from_other_sites(tape, url, keys["main"])

    writer = Web(tape, url, keys["other"], "[limited]")
    teams.patch("/other/quota", json={"max_bytes": 1})
    writer("POST /api/entries", **DRAFT)
    teams.patch("/other/quota", json={"max_rate": 1})
    writer("GET /api/forgotten")
    writer("GET /api/forgotten")
    teams.post("/more/suspend")
    Web(tape, url, keys["more"], "[suspended]")("GET /api/tags")


def with_a_login(tape, url, http):
    login = Web(tape, url, who="[login]", http=http)
    token = login("GET /api/session")["csrf_token"]
    login(f"PATCH /api/entries/{FEED}", tags=["news"])
    Web(tape, url, None, "[login, token]", {"X-CSRF-Token": token}, http)(
        f"PATCH /api/entries/{FEED}", tags=["news"]
    )
    Web(tape, url, None, "[browsing]", {"X-Inkwell-Browsing": "1"}, http)("GET /api/search?q=uncounted")
    login("GET /api/analytics?days=1")


def from_other_sites(tape, url, key):
    Web(tape, url, key, "[other Origin]", {"Origin": "https://other.example"})("POST /api/entries", **DRAFT)
    Web(tape, url, key, "[other site]", {"Sec-Fetch-Site": "cross-site"})("GET /api/tags")
    Web(tape, url, key, "[other Host]", {"Host": "other.example"})("GET /api/tags")
