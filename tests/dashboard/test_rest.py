"""The REST routes, over HTTP."""

from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from inkwell.accounts.tokens import new_token
from tests.dashboard.conftest import new_team
from tests.support.service import http_client

BROWSING = {"X-Inkwell-Browsing": "1"}
UNKNOWN = "00000000-0000-4000-8000-000000000000"


def test_an_entry_written_over_rest_is_the_one_that_mcp_recalls(team):
    fields = {"title": "Walrus", "content": "It has tusks.", "entry_type": "idea", "tags": ["Sea", "ice"]}
    saved = team.api.post("/entries", json=fields).json()
    assert saved["action"] == "created"
    assert team.get(f"/entries/{saved['id']}") == team.recall(saved["id"])
    assert team.get("/search", q="tusks") == team.agent.call("search", query="tusks")
    assert team.get("/entries", tags=["sea", "ice"])["total"] == 1
    assert team.get("/entries", tags="sea,land")["total"] == 0
    assert team.api.delete(f"/entries/{saved['id']}").json()["success"]
    assert team.recall(saved["id"])["code"] == "not_found"


def test_a_draft_is_stored_once_however_often_it_is_sent(team):
    draft = {"title": "Walrus", "content": "Tusks.", "entry_type": "idea", "force": True, "draft_id": "7"}
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda _: team.api.post("/drafts", json=draft), range(3)))
    entry_id = team.id_of("Walrus")
    assert sorted(reply.status_code for reply in replies) == [200, 409, 409]
    assert {reply.json().get("current_id") or reply.json()["id"] for reply in replies} == {entry_id}
    team.agent.call("forget", entry_id=entry_id)
    assert team.api.post("/drafts", json=draft).status_code == 409
    assert team.get("/entries")["total"] == 0


def test_a_draft_changes_no_other_entry_and_has_an_id_of_its_own_in_each_space(service, team):
    theirs = team.add("Walrus", "Their words.")
    draft = {"title": "Walrus", "content": "Tusks.", "entry_type": "idea", "draft_id": "7"}
    for more in ({}, {"entry_id": theirs}):
        team.api.post("/drafts", json=draft | more)
        assert team.recall(theirs)["content"] == "Their words."
    draft |= {"draft_id": "8", "force": True}
    here, there = (one.api.post("/drafts", json=draft).json()["id"] for one in (team, new_team(service)))
    assert here != there


def test_a_program_that_also_accepts_html_gets_its_failures_as_json(service, team):
    missing = team.api.get(f"/entries/{UNKNOWN}", headers={"Accept": "text/html,application/xhtml+xml,*/*"})
    assert missing.json()["code"] == "not_found"
    with http_client(service.url, headers={"Accept": "application/json, text/html"}) as keyless:
        assert keyless.post("/token", data={"grant_type": "refresh_token"}).json()["error"]


@pytest.mark.parametrize(
    ("fields", "for_agents", "for_people"),
    [
        ({"entry_type": "diagnostic"}, "in part_of", "under “Part of”"),
        ({"valid_at": "2999-01-01"}, "valid_at lies in the future", "“True since” cannot be in the future"),
        ({"content": "AKIA" + "Q3EGRZ7XK2MNPL4D"}, "force does not override", "“Content” holds a credential"),
        ({"title": "long " * 200}, "title ", "“Title” "),
    ],
)
def test_a_refusal_is_worded_for_people_only_where_they_browse(service, team, fields, for_agents, for_people):
    body = {"title": "Walrus", "content": "Tusks.", "entry_type": "idea", **fields}
    agents = team.api.post("/entries", json=body, headers=BROWSING).json()
    with http_client(service.url) as browser:
        browser.post("/login", data={"api_key": team.key})
        token = browser.get("/api/session").json()["csrf_token"]
        peoples = browser.post("/api/entries", json=body, headers={**BROWSING, "X-CSRF-Token": token}).json()
    assert for_agents in agents["error"]
    assert "for_people" not in agents
    assert for_people in peoples["for_people"]
    assert "_" not in peoples["for_people"]


def test_a_patch_keeps_what_it_does_not_name(team):
    entry_id = team.add("Walrus", "It has tusks.", tags=["sea"], resource="/srv/zoo")
    team.api.patch(f"/entries/{entry_id}", json={"title": "The walrus"}).raise_for_status()
    entry = team.recall(entry_id)
    assert (entry["title"], entry["content"]) == ("The walrus", "It has tusks.")
    assert (entry["tags"], entry["resource"]) == (["sea"], "/srv/zoo")
    reply = team.api.patch(f"/entries/{entry_id}", json={"content": "No more.", "supersede": True}).json()
    assert (reply["action"], reply["title"], reply["previous_id"]) == ("superseded", "The walrus", entry_id)


def test_patches_of_different_fields_at_once_all_hold(team):
    entry_id = team.add("Start")
    with ThreadPoolExecutor(3) as pool:
        for lap in map(str, range(5)):
            changes = [{"title": lap}, {"content": lap}, {"tags": [lap]}]
            list(pool.map(lambda change: team.api.patch(f"/entries/{entry_id}", json=change), changes))
            entry = team.recall(entry_id)
            assert (entry["title"], entry["content"], entry["tags"]) == (lap, lap, [lap])


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code"),
    [
        ("PATCH", "/entries/ID", {"title": "New", "if_revision": "stale"}, 409, "conflict"),
        ("PATCH", "/entries/ID", {"title": ""}, 400, "invalid_argument"),
        ("PATCH", "/entries/ID", {"titel": "New"}, 400, "invalid_argument"),
        ("PATCH", "/entries/ID", {"entry_id": UNKNOWN}, 400, "invalid_argument"),
        ("PATCH", "/entries/ID", {"content": new_token()}, 400, "secret_detected"),
        ("PATCH", "/entries/ID", ["title"], 400, "invalid_argument"),
        ("PATCH", f"/entries/{UNKNOWN}", {"title": "New"}, 404, "not_found"),
        ("POST", f"/entries/{UNKNOWN}/retarget", {}, 404, "not_found"),
        ("POST", "/preview", {"title": {"a": 1}}, 400, "invalid_argument"),
        ("GET", "/entries/not-an-id", None, 400, "invalid_argument"),
        ("GET", "/entries?limit=many", None, 400, "invalid_argument"),
        ("GET", "/entries?limit=1&limit=2", None, 400, "invalid_argument"),
        ("GET", "/search", None, 400, "invalid_argument"),
        ("GET", "/graph?max_nodes=-1", None, 400, "invalid_argument"),
        ("GET", f"/graph?around={UNKNOWN}", None, 404, "not_found"),
        ("PUT", "/entries/ID", {}, 405, "method_not_allowed"),
    ],
)  # fmt: skip
def test_a_bad_request_is_refused_and_changes_nothing(demo, method, path, body, status, code):
    entry_id = demo.id_of("Tallyhouse")
    before = demo.get(f"/entries/{entry_id}")
    response = demo.api.request(method, path.replace("ID", entry_id), json=body)
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert demo.get(f"/entries/{entry_id}") == before


def test_retargeting_changes_only_links_to_old_versions(team):
    old, other = team.add("Old"), team.add("Other")
    new = team.add("New", f"It replaces kb://{old}.", entry_id=old, supersede=True)
    text = "[a](kb://{0}#uses:supports), kb://{0}, `kb://{1}`, kb://{2} and kb://{3}"
    linker = team.add("Linker", text.format(old, old, other, UNKNOWN))
    assert team.api.post(f"/entries/{linker}/retarget").json()["retargeted"] == 1
    assert team.recall(linker)["content"] == text.format(new, old, other, UNKNOWN)
    assert team.api.post(f"/entries/{new}/retarget").json()["retargeted"] == 0


def test_a_preview_advises_and_writes_nothing(team):
    twin = team.add("Runbook for node-01", "Drain it, then restart the kubelet.")
    draft = {"title": "Runbook for node-02", "content": "# Drain it", "entry_type": "idea"}
    preview = team.api.post("/preview", json=draft).json()
    assert preview["html"] == "<h1>Drain it</h1>\n"
    assert [each["id"] for each in preview["possible_duplicates"]] == [twin]
    assert team.get("/entries")["total"] == 1
    assert preview["warnings"] == team.api.post("/entries", json=draft).json()["warnings"] != []


def test_the_graph_gives_memberships_neighbourhoods_and_folded_hubs(team):
    red, blue = (team.add(name, entry_type="hub") for name in ("Red", "Blue"))
    far, bystander = (team.add(name, part_of=[blue]) for name in ("Far", "Bystander"))
    near = team.add("Near", f"kb://{far}", part_of=[blue])
    start = team.add("Start", f"kb://{near}#uses", part_of=[red])

    def shown(**query):
        return {node["id"]: node.get("folded") for node in team.get("/graph", **query)["nodes"]}

    membership = {"source_id": start, "target_id": red, "type": "part_of", "edge": "part_of"}
    assert membership in team.get("/graph")["edges"]
    assert set(shown(around=start)) == {start, red, near}
    assert set(shown(around=start, hops=2)) == {start, red, near, far}
    assert bystander in shown(max_nodes=6)
    assert shown(max_nodes=5) == {red: 1, blue: 3}
    assert shown(max_nodes=5, expand=red) == {red: None, start: None, blue: 3}
    lifted = {"source_id": red, "target_id": blue, "type": "uses", "edge": "related_to"}
    assert team.get("/graph", max_nodes=5)["edges"] == [lifted]


def test_analytics_follow_a_fact_across_versions(team):
    old, unread = team.add("Walrus"), team.add("Narwhal")
    team.recall(old)
    new = team.add("Walrus again", entry_id=old, supersede=True)
    team.recall(new)
    team.get("/search", q="zeppelin")
    usage = team.get("/analytics", days=3)
    assert [(entry["id"], entry["recalls"]) for entry in usage["most_recalled"]] == [(new, 2)]
    assert [entry["id"] for entry in usage["never_recalled"]] == [unread]
    assert [(miss["query"], miss["empty"]) for miss in usage["misses"]] == [("zeppelin", 1)]
    assert (len(usage["calls"]), usage["total_calls"]) == (3, 6)


def test_a_key_cannot_keep_its_reads_out_of_the_record(team):
    team.api.get("/search?q=zeppelin", headers={"X-Inkwell-Browsing": "1"})
    assert team.get("/analytics")["total_misses"] == 1


def test_every_documented_route_answers_as_documented(service):
    team = new_team(service, demo=True)
    entry_id = team.id_of("Webhook retries back off for 72 hours")
    ids = {"reinstate": team.recall(team.id_of("Go client for Kafka: franz-go"))["supersedes"]}
    bodies = {
        "remember": {"title": "New", "content": "Text.", "entry_type": "idea"},
        "store_draft": {"title": "Draft", "content": "Typed.", "entry_type": "idea", "draft_id": "1"},
        "resolve": {"verdict": "still_holds"},
        "dismiss": {"query": "zeppelin"},
    }
    operations = [
        (method, path, operation)
        for path, methods in team.get("/openapi.json")["paths"].items()
        for method, operation in methods.items()
    ]
    served = {
        (method.lower(), route.path)
        for route in service.app.routes
        if route.path.startswith("/api/") and route.path != "/api/openapi.json"
        for method in route.methods - {"HEAD"}
    }
    assert {(method, path) for method, path, _ in operations} == served
    for method, path, operation in sorted(operations, key=lambda each: each[0] == "delete"):
        required = [each["name"] for each in operation["parameters"] if each.get("required")]
        response = team.api.request(
            method,
            path.removeprefix("/api").format(id=ids.get(operation["operationId"], entry_id)),
            params={name: "retry" for name in required if name != "id"},
            json=bodies.get(operation["operationId"]),
        )
        assert response.status_code == 200, response.text
        jsonschema.validate(
            response.json(), operation["responses"]["200"]["content"]["application/json"]["schema"]
        )
