"""The MCP tools, prompts and resources."""

import json

from tests.compatibility import seed
from tests.compatibility.callers import McpOverHttp, McpOverStdio, stdio_server
from tests.compatibility.seed import (
    BLOG,
    CREDENTIAL,
    CROWDED,
    DEPLOY,
    FEED,
    NOBODY,
    OLD_RETRY,
    POOL,
    RETRY,
    SHOP,
    SQUASH,
    TIMEOUT,
)
from tests.compatibility.servers import serving
from tests.support.clients import add_team, bearer
from tests.support.servers import ADMIN_KEY
from tests.support.service import http_client

IDEA = {
    "title": "Gift cards",
    "content": "**Candidate:** Sell gift cards.\n**Status:** Open.",
    "entry_type": "idea",
}


def over_http(tape, launcher):
    data = tape.folder / "data"
    memories = {"main": seed.SOUND, "broken": seed.BROKEN, "crowd": seed.CROWD, "own": {}}
    for team, files in memories.items():
        seed.plant(data / "teams" / team, files)
    seed.write(data / "teams/own", {"schema.json": json.dumps(seed.SCHEMA)})
    with serving(launcher, data, multi_tenant=True) as url:
        tape.name_server(url)
        admin = http_client(f"{url}/admin/api/teams", headers=bearer(ADMIN_KEY))
        call, broken, crowd, own = (
            McpOverHttp(tape, url, add_team(url, team, ADMIN_KEY), "" if team == "main" else f"[{team}]")
            for team in memories
        )
        reader_key = admin.post("/main/keys", json={"name": "reviewer", "role": "reader"}).json()["api_key"]

        call.initialize()
        call.request("tools/list")
        call("doctor")
        _finding(call)
        _recalling(call)
        _prompts_and_resources(call)
        _as_a_reader(McpOverHttp(tape, url, reader_key, "[reader]"))
        _refusals(call)
        _writing(call)
        _forgetting(call)
        _among_broken_files(broken)
        _past_the_limits(crowd)
        _with_a_schema(own)

        admin.patch("/own/quota", json={"max_entries": 1})
        own("remember", title="Search", content="Finds.", entry_type="service", resource="/srv/search")
        seed.write(data / "teams/own", {"schema.json": '{"version": 1, "types": 7}'})
        own("remember", **IDEA)
        admin.patch("/own/quota", json={"max_rate": 1})
        own.request("ping")
        own("tags")
        admin.post("/crowd/suspend")
        crowd("tags")
        for who, key in (("no key", None), ("wrong key", "ink_wrong"), ("admin key", ADMIN_KEY)):
            McpOverHttp(tape, url, key, f"[{who}]")("tags")
        for header, value in (("Origin", "https://other.example"), ("Host", "other.example")):
            McpOverHttp(tape, url, reader_key, f"[other {header}]", {header: value})("tags")


def over_stdio(tape, launcher):
    with stdio_server(seed.plant(tape.folder / "data")) as process:
        call = McpOverStdio(tape, process)
        call.initialize()
        call.request("tools/list")
        call.request("prompts/get", name="briefing", arguments={"project": "Shop"})
        call.request("resources/read", uri=f"kb://{SQUASH}")
        call("doctor")
        call("search", query="retry backoff")
        call("list", limit=2)
        call("tags")
        made = call("remember", **IDEA | {"title": "Half \ud83d a pair"})
        call("recall", entry_id=made["id"])
        call("forget", entry_id=made["id"])
        call("recall", entry_id=made["id"])
        call("rebuild")
        call("search")
        call.request("no/such/method")
        process.stdin.close()
        tape.note("end of input", {"exit": process.wait()})


def _finding(call):
    for query in (
        "retry",
        "why does checkout hang under load",
        "CAFE",
        "数据库",
        "chekout",
        "zeppelin",
        '"a" OR (*',
    ):
        call("search", query=query)
    call("search", query="retry", limit=0)
    call("search", query="retry", include_superseded=True)
    call("search", query="retry", tags="Billing, retry")
    call("search", query="retry", entry_type="Procedure")
    call("search", query="pool", part_of=[SHOP, BLOG])
    call("search", query="payments", as_of="2021-02-15")
    call("search", query="payments", known_at="2021-03-05T00:00:00Z")
    call("search", query="wifi", tags=None, as_of="", limit="3")
    call("list")
    page = call("list", limit=4)
    call("list", limit=4, cursor=page["next_cursor"])
    call("list", tags='["retry"]', include_superseded=True)
    call("list", entry_type="hub")
    call("list", entry_type="unheard-of")
    call("list", part_of=f"kb://{BLOG}")
    call("list", as_of="2021-01-15")
    call("list", tags=["retry"], as_of="2021-03-05", known_at="2021-03-05")
    call("tags")


def _recalling(call):
    for entry_id in (RETRY, OLD_RETRY, SHOP, DEPLOY, f"KB://{SQUASH}#related"):
        call("recall", entry_id=entry_id)
    call("recall", entry_id=RETRY, hops=2)
    call("recall", entry_id=POOL, hops=9)
    call("recall", entry_id=SHOP, relations_limit=1)
    call("recall", entry_id=OLD_RETRY, history=True)
    call("recall", entry_id=RETRY, as_of="2021-02-15")
    call("recall", entry_id=OLD_RETRY, as_of="2021-03-05")
    call("recall", entry_id=RETRY, known_at="2021-03-05")
    call("recall", entry_id=RETRY, as_of="2020-01-01")
    call("recall", entry_id=call("search", query="router")["results"][0]["id"])


def _prompts_and_resources(call):
    call.request("prompts/list")
    for arguments in (
        {"project": "shop"},
        {"folder": "/srv/blog/content"},
        {"remote": "git@git.example:acme/shop.git"},
        {},
        {"projct": "Shop"},
    ):
        call.request("prompts/get", name="briefing", arguments=arguments)
    call.request("prompts/get", name="onboard")
    call.request("prompts/get", name="unheard-of")
    call.request("resources/list")
    call.request("resources/templates/list")
    for uri in (f"kb://{RETRY}", f"kb://{OLD_RETRY}", f"kb://{NOBODY}", "kb://nonsense"):
        call.request("resources/read", uri=uri)


def _as_a_reader(call):
    call.initialize()
    call.request("tools/list")
    call("search", query="squash")
    call("remember", **IDEA)
    call("forget", entry_id=SQUASH)
    call("rebuild")


def _refusals(call):
    call("serch", query="retry")
    call("search")
    call("search", query=" ")
    call("search", query="q" * 2001)
    call("search", qurey="retry")
    call("search", query=["retry"])
    call("search", query="retry", limit="many")
    call("search", query="retry", include_superseded="perhaps")
    call("search", query="retry", as_of="last week")
    call("search", query="retry", tags={"a": 1})
    call("list", cursor="nonsense")
    call("list", part_of=["Shop"])
    call("tags", limit=1)
    call("doctor", fix=True)
    call("recall", id=RETRY)
    call("recall", entry_id="../admin.db")
    call("recall", entry_id=NOBODY)
    call("forget", entry_id=NOBODY)
    call("forget", entry_id=NOBODY, purge=True)
    call("remember", content="No title.")
    call("remember", title="No type", content="Text.")
    for change in (
        {"title": "t" * 501},
        {"content": ""},
        {"content": "c" * (256 * 1024 + 1)},
        {"tags": [f"t{number}" for number in range(65)]},
        {"tags": ["t" * 101]},
        {"resource": "r" * 2001},
        {"entry_type": "ideas"},
        {"entry_type": "decision"},
        {"entry_type": "preference", "part_of": [SHOP]},
        {"part_of": [NOBODY]},
        {"part_of": [SQUASH]},
        {"valid_at": "2999-01-01"},
        {"entry_id": NOBODY},
        {"entry_id": OLD_RETRY},
        {"entry_id": FEED, "if_revision": "stale"},
        {"entry_id": FEED, "supersede": True, "valid_at": "2020-01-01"},
    ):
        call("remember", **change | {name: value for name, value in IDEA.items() if name not in change})
    call.tape.placeholders.literals[CREDENTIAL] = "<credential>"
    call("remember", **IDEA | {"content": f"Use {CREDENTIAL}."}, force=True)
    call("remember", tags=[CREDENTIAL], **IDEA)


def _writing(call):
    fact = {
        "title": "Invoices are numbered by year",
        "content": "**Context:** Auditors want no gaps.\n**Chosen:** Number invoices within each year.",
        "entry_type": "decision",
        "part_of": [SHOP],
    }
    made = call(
        "remember", **fact, tags=["Billing", " tax "], resource="src/invoices.py", valid_at="2022-05-01"
    )
    call("recall", entry_id=made["id"])
    call("remember", **fact | {"title": "By year invoices are numbered"})
    near = fact | {
        "title": "Invoices are numbered by month",
        "content": fact["content"].replace("year", "month"),
    }
    call("remember", supersede=True, **near)
    twin = call("remember", **near)
    call("forget", entry_id=twin["id"], purge=True)
    edited = call("remember", **fact | {"title": "INVOICES are numbered  by year", "content": "No gaps."})
    call("remember", if_revision=made["revision"], entry_id=made["id"], **fact)
    call("remember", if_revision=edited["revision"], entry_id=made["id"], tags=[], resource="", **fact)
    new = call(
        "remember", supersede=True, valid_at="2022-06-01T12:00:00+02:00", **fact | {"content": "By quarter."}
    )
    call("recall", entry_id=new["id"], history=True)
    call("recall", entry_id=made["id"])
    call("recall", entry_id=new["id"], as_of="2022-05-15")
    call("remember", entry_id=made["id"], supersede=True, **fact)
    call("remember", force=True, **fact)
    wordy = f"# Heading\n\nSee kb://{NOBODY} and kb://{OLD_RETRY}.\n\nTwo.\n\nThree.\n\n{'w' * 600}"
    call("remember", title=2024, content=wordy, entry_type="Integration", part_of=SHOP)
    call(
        "remember",
        title="Checkout\x07 pool",
        content="Checkout hangs when the pool is dry.",
        entry_type="idea",
    )
    call(
        "remember",
        entry_id=SQUASH,
        title="Squash on merge",
        content="**Preference:** Rebase.\n**Scope:** All.",
    )
    call("recall", entry_id=SQUASH, history=True)
    call("search", query="quarter")
    call("tags")


def _forgetting(call):
    call("forget", entry_id=TIMEOUT)
    call("recall", entry_id=TIMEOUT)
    call("forget", entry_id=TIMEOUT)
    call("forget", entry_id=TIMEOUT, purge=True)
    call("forget", entry_id=BLOG)
    call("forget", entry_id=RETRY, purge=True)
    call("recall", entry_id=OLD_RETRY, history=True)
    call("list", tags="retry", include_superseded=True)
    call("rebuild")


def _among_broken_files(call):
    call("doctor")
    call("rebuild")
    call("recall", entry_id=seed.FLAWED)
    call("forget", entry_id=SQUASH)
    seed.write(call.tape.folder / "data/teams/broken/entries", {f"{FEED}.md": "---\ntitle: [\n---\nText.\n"})
    call("rebuild")  # or the answer would depend on whether the watcher has seen it
    call("recall", entry_id=FEED)
    call("remember", entry_id=FEED, **IDEA)


def _past_the_limits(call):
    call("doctor")
    call("list", limit=500)
    call("search", query="crowd", limit=100)
    call("recall", entry_id=CROWDED, relations_limit=2)
    call("recall", entry_id=CROWDED, relations_limit=100)
    call("recall", entry_id=RETRY)  # another team's


def _with_a_schema(call):
    tools = call.quietly("tools/list")["result"]["tools"]
    types = {tool["name"]: tool["inputSchema"].get("properties", {}).get("entry_type") for tool in tools}
    call.tape.note("[own] entry_type in tools/list", types)
    call("search", query="anything")
    call("list")
    call("remember", **IDEA)
    service = call("remember", title="Mail", content="Sends mail.", entry_type="service")
    call(
        "remember",
        title="Bounces",
        content="**Impact:** Lost.",
        entry_type="incident",
        part_of=[service["id"]],
    )
    call("recall", entry_id=service["id"])
