"""Has a checkout write a data folder, a backup and an export, into `fixtures/<commit>/`.

    .venv/bin/python -m tests.compatibility.write_fixtures ../released

Run it with the clock set years back; `stored_data` says why. A committed set stands for data that users
hold, so it is never written again: a release with a new format adds its own. All names, keys and
passwords are made up.
"""

import json
import os
import shutil
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from tests.compatibility import seed
from tests.compatibility.checkout import use_checkout
from tests.support.clients import Agent, bearer
from tests.support.servers import ADMIN_KEY, cli_json, server_process
from tests.support.service import PASSWORD, Connector, Visitor, http_client

_PERSON = "test-owner"
_NOTES = {
    "Cache.md": "---\ntags: [ops]\ndate: 2021-05-01\n---\nThe cache evicts hourly, before the [[Queue]] runs.\n",
    "Queue.md": "# Queue\n\nOne worker drains the queue.\n",
}
_BY_HAND = {"notes/Office wifi.md": "# Office wifi\n\nThe router is behind the café's printer.\n"}


def _accounts(url, admin):
    keys = []

    def keep(reply, team, name, role, works):
        keys.append({"team": team, "name": name, "role": role, "works": works, "api_key": reply["api_key"]})

    def post(path, **fields):
        return admin.post(path, json=fields).raise_for_status().json()

    for team in ("shop", "ops"):
        keep(post("/teams", name=team), team, "default", "writer", True)
    keep(
        post("/teams/shop/keys", name="ci", role="reader", expires="2099-01-01"), "shop", "ci", "reader", True
    )
    keep(post("/teams/shop/keys", name="rotated"), "shop", "rotated", "writer", False)
    keep(post("/teams/shop/keys/rotated/rotate"), "shop", "rotated", "writer", True)
    keep(post("/teams/shop/keys", name="revoked"), "shop", "revoked", "writer", False)
    post("/teams/shop/keys/revoked/revoke")
    admin.patch("/teams/ops/quota", json={"max_entries": 100}).raise_for_status()
    admin.put("/teams/ops/schema", json={"schema": seed.SCHEMA}).raise_for_status()

    person = Visitor(url)
    person.join(post("/teams/shop/invitations", name=_PERSON, role="owner")["url"].partition("#")[2], _PERSON)
    admin.put(f"/teams/ops/members/{_PERSON}", json={"role": "reader"}).raise_for_status()
    connector = Connector(url)
    tokens = connector.connect(person, "shop")
    return {
        "keys": keys,
        "person": _PERSON,
        "password": PASSWORD,
        "grant": admin.get("/teams/shop/grants").json()["grants"][0]["id"],
        "oauth": connector.credentials | {"refresh_token": tokens["refresh_token"]},
    }


def _entries(agents):
    """What was sent, for the tests to expect back."""
    written = {}

    def remember(team, title, entry_type, content, **more):
        reply = agents[team].call("remember", title=title, entry_type=entry_type, content=content, **more)
        earlier = [written[reply["id"]]["content"]] if reply["action"] == "updated" else []
        sent = {"title": title, "content": content, "earlier_texts": earlier}
        written[reply["id"]] = {"team": team, "id": reply["id"], **sent}
        return reply["id"]

    shop = remember(
        "shop", "Shop", "hub", "**What it does:** Sells books.\n**Stack:** Python.", resource="/srv/shop"
    )
    chain = [
        remember(
            "shop",
            "Payments retry",
            "decision",
            f"**Context:** The gateway drops calls.\n**Chosen:** {choice}",
            part_of=[shop],
            tags=["billing"],
            valid_at=f"2021-0{month}-01",
            supersede=month > 1,
        )
        for month, choice in enumerate(["Retry once.", "Retry three times.", "Retry with backoff."], 1)
    ]
    for fix in ("Restart it.", "Give each worker a pool – 数据库."):
        cause = f"**Root cause:** The [retries](kb://{chain[-1]}#caused:supports) drain the pool."
        text = f"**Symptom:** Checkout hangs.\n{cause}\n**Fix:** {fix}"
        remember("shop", "Checkout timeout", "diagnostic", text, part_of=[shop])
    idea = remember("shop", "Gift cards", "idea", "**Candidate:** Sell gift cards.\n**Status:** Dropped.")
    agents["shop"].call("forget", entry_id=idea)
    mail = remember("ops", "Mail", "service", "Sends all mail.", resource="/srv/mail")
    remember("ops", "Bounces", "incident", "**Impact:** Lost mail.\n**Cause:** A full disk.", part_of=[mail])
    agents["shop"].call("recall", entry_id=chain[-1])
    agents["shop"].call("search", query="zeppelin")
    forgotten = written.pop(idea)
    return {"entries": list(written.values()), "chain": chain, "forgotten": forgotten}


def main(checkout):
    target = Path(__file__).with_name("fixtures") / use_checkout(checkout)
    target.mkdir(parents=True)
    facts = {"written_at": datetime.now(UTC).isoformat(timespec="seconds")}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        data = Path("data")
        seed.plant(data / "teams/shop", _BY_HAND)
        with server_process(data, multi_tenant=True) as server:
            facts |= _accounts(server.url, http_client(f"{server.url}/admin/api", headers=bearer(ADMIN_KEY)))
            agents = {key["team"]: Agent(server.url, key["api_key"]) for key in facts["keys"][:2]}
            facts |= _entries(agents) | {"public_url": server.url}
        seed.write(Path("notes"), _NOTES)
        shop = ("--team", "shop", "--data-path", data)
        cli_json("import", "notes", "--hub", "Shop", "--type", "pattern", *shop)
        for word in ("evicts", "drains", "router"):
            hit = cli_json("search", word, *shop)["results"][0]
            entry = cli_json("recall", hit["id"], *shop)
            read = {name: entry[name] for name in ("id", "title", "content")}
            facts["entries"].append({"team": "shop", **read, "earlier_texts": []})
        for path in data.rglob("*.md"):  # the file system may keep another clock than the processes
            os.utime(path, (datetime.fromisoformat(facts["written_at"]).timestamp(),) * 2)
        cli_json("export", target / "export.tar.gz", *shop)
        shutil.copy(cli_json("backup", "--dest", "backups", data_path=data)["path"], target / "backup.tar.gz")
        shutil.copytree(data, target / "data", ignore=shutil.ignore_patterns("index", ".*"))
        shutil.copytree("notes", target / "notes")
    (target / "facts.json").write_text(json.dumps(facts, indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
