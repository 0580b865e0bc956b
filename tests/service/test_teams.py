"""A team's life, its limits and its schema, through the admin API."""

import io
import json
import re
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from inkwell.web.admin.api import OPERATIONS
from tests.support.clients import Agent
from tests.support.service import Connector, unique


def note(agent, title="Deploys freeze on Fridays", content="No deploys after noon."):
    return agent.call("remember", title=title, content=content, entry_type="idea", force=True)


def test_a_new_team_comes_with_a_key_that_is_shown_once_and_stored_hashed(service):
    made = service.api.post("/teams", json={"name": "acme"})
    team = made.json()
    assert made.status_code == 201
    assert (team["name"], team["folder"], team["revoked_at"]) == ("acme", "acme", None) and team["created_at"]
    assert re.fullmatch(r"ink_[\w-]{43}", team["api_key"]) and service.works(team["api_key"])
    assert team["api_key"] not in service.api.get("/teams").text + service.api.get("/teams/acme/keys").text
    assert team["api_key"] not in service.stored()


@pytest.mark.parametrize(
    "name", ["", "Acme", "../up", "a/b", ".x", "-x", "a" * 65, "x\n", "é", None, 7, ["a"]]
)
def test_a_bad_team_name_is_refused_with_the_rule(service, name):
    before = sorted(service.settings.data_path.glob("teams/*"))
    response = service.api.post("/teams", json={"name": name})
    assert response.status_code == 400 and "lower-case letters" in response.json()["error"]
    assert sorted(service.settings.data_path.glob("teams/*")) == before


@pytest.mark.parametrize(
    ("body", "says"),
    [
        (b"", "name is missing"),
        (b"[]", "JSON object"),
        (b"{", "not valid JSON"),
        (b'{"nme": "a"}', "It takes: name"),
    ],
)
def test_a_bad_body_is_refused_with_the_remedy(service, body, says):
    response = service.api.post("/teams", content=body)
    assert response.status_code == 400 and says in response.json()["error"]


def test_of_racing_creations_one_wins(service):
    name = unique("race")
    with ThreadPoolExecutor(6) as pool:
        responses = list(pool.map(lambda _: service.api.post("/teams", json={"name": name}), range(6)))
    assert sorted(response.status_code for response in responses) == [201, *[409] * 5]


def test_the_list_shows_entries_disk_calls_and_last_activity(service):
    team, key = service.team()
    assert service.api.get(f"/teams/{team}").json()["last_activity_at"] is None
    agent = Agent(service.url, key)
    note(agent)
    agent.call("search", query="deploys")
    row = next(row for row in service.api.get("/teams").json()["teams"] if row["name"] == team)
    (file,) = (service.settings.data_path / "teams" / team / "entries").iterdir()
    assert (row["entries"], row["bytes"], row["calls_30d"]) == (1, file.stat().st_size, 2)
    assert row["last_activity_at"]


def test_suspension_shuts_everyone_out_and_is_reversible(service):
    team, key = service.team()
    owner = service.person(team, "owner")
    token = Connector(service.url).connect(owner, team)["access_token"]
    service.api.post(f"/teams/{team}/suspend")
    for refusal in (service.mcp(key), service.mcp(token), owner.get(f"/admin/teams/{team}/schema")):
        assert refusal.status_code == 403 and "suspended" in refusal.text
    service.api.post(f"/teams/{team}/resume")
    assert service.works(key) and service.works(token)


def test_revoking_a_team_ends_its_credentials_for_good_and_keeps_its_entries(service):
    team, key = service.team()
    note(Agent(service.url, key))
    login, owner = service.visitor(key), service.person(team, "owner")
    token = Connector(service.url).connect(owner, team)["access_token"]
    invitation = service.admin.invite_member(team, "late")["url"]
    assert service.api.post(f"/teams/{team}/revoke").json()["revoked_at"]
    assert not service.works(key)
    assert owner.post(f"/admin/teams/{team}/keys", name="again").status_code == 409
    service.api.post(f"/teams/{team}/resume")
    assert not (service.works(key) or service.works(token) or login.is_logged_in)
    assert service.visitor().join(invitation, "late").status_code == 404
    assert Agent(service.url, service.admin.create_key(team, "default")["api_key"]).call("list")["total"] == 1


def test_deletion_needs_the_name_and_a_successor_inherits_nothing(service):
    (team, key), (_, neighbour_key) = service.team(), service.team()
    agent, neighbour = Agent(service.url, key), Agent(service.url, neighbour_key)
    note(agent), note(neighbour)
    agent.call("search", query="an unanswered xylophone")
    owner = service.person(team, "owner")
    for confirmation in ("", "?confirm=yes"):
        assert service.api.delete(f"/teams/{team}{confirmation}").status_code == 400
    assert service.works(key)

    assert service.api.delete(f"/teams/{team}?confirm={team}").json()["deleted"]
    assert not any(
        path.name == team or path.name[0] == "." for path in service.settings.data_path.glob("teams/*")
    )
    assert not service.sql("SELECT 1 FROM usage_misses WHERE query LIKE '%xylophone'")
    assert ("admin key", "team.deleted", team) in service.actions(team=team)
    successor = Agent(service.url, service.admin.create_team(team)["api_key"])
    assert successor.call("search", query="deploys")["count"] == 0
    assert not service.works(key) and owner.get(f"/admin/teams/{team}").status_code == 404
    assert "entry.created" not in service.person(team, "owner").get(f"/admin/teams/{team}/audit").text
    (earlier,) = service.api.get("/audit", params={"team": team}).json()["earlier_teams"]
    assert ("admin key", "team.deleted", team) in service.actions(team=earlier["id"])
    assert neighbour.call("list")["total"] == 1


def test_a_team_adopts_the_folder_of_its_name(service):
    entries = service.settings.data_path / "teams" / "found" / "entries"
    entries.mkdir(parents=True)
    (entries / "kept.md").write_text("# Kept\n")
    assert Agent(service.url, service.admin.create_team("found")["api_key"]).call("list")["total"] == 1


@pytest.mark.parametrize(
    ("limit", "figure"), [({"max_entries": 1}, "1 of its 1 entries"), ({"max_bytes": "0.4 kB"}, "400 bytes")]
)
def test_over_a_quota_writes_are_refused_with_the_figure_while_reads_and_forget_go_on(service, limit, figure):
    team, key = service.team()
    agent = Agent(service.url, key)
    service.api.patch(f"/teams/{team}/quota", json=limit).raise_for_status()
    first = note(agent)
    refusal = note(agent, "Second")
    assert refusal["code"] == "quota_exceeded" and figure in refusal["error"]
    assert agent.call("search", query="deploys")["count"] == 1
    assert agent.call("forget", entry_id=first["id"])["success"]
    assert note(agent, "Second")["action"] == "created"


def test_over_the_rate_is_429_for_that_team_alone(service):
    (team, key), (_, other_key) = service.team(), service.team()
    second_key = service.admin.create_key(team, "second")["api_key"]
    service.api.patch(f"/teams/{team}/quota", json={"max_rate": 3})
    responses = [service.mcp(each) for each in (key, second_key, key, second_key)]
    assert [response.status_code for response in responses] == [200, 200, 200, 429]
    assert 1 <= int(responses[-1].headers["Retry-After"]) <= 60
    assert service.works(other_key)
    service.api.patch(f"/teams/{team}/quota", json={"max_rate": 0})
    assert service.works(key)


def test_a_limit_is_kept_unless_given_and_null_means_the_default(service):
    team, _ = service.team()
    service.api.patch(
        f"/teams/{team}/quota", json={"max_entries": "10,000", "max_bytes": "1.5GiB", "max_rate": 9}
    )
    reply = service.api.patch(f"/teams/{team}/quota", json={"max_rate": None}).json()
    assert reply["own_quota"] == {"max_entries": 10_000, "max_bytes": 3 * 2**29, "max_rate": None}
    assert reply["quota"]["max_rate"] == service.settings.team_max_rate


@pytest.mark.parametrize("value", [-1, 1.5, "1,5", "lots", True, 10**30, [], "²"])
def test_a_bad_limit_changes_nothing(service, value):
    team, _ = service.team()
    response = service.api.patch(f"/teams/{team}/quota", json={"max_entries": 5, "max_bytes": value})
    assert response.status_code == 400 and "max_bytes" in response.json()["error"]
    assert service.admin.show_team(team)["own_quota"]["max_entries"] is None


def test_a_schema_is_checked_before_it_is_saved_and_applies_to_its_team_alone(service):
    (team, key), (_, other_key) = service.team(), service.team()

    def types(key):
        return Agent(service.url, key).tools()["remember"]["inputSchema"]["properties"]["entry_type"]["enum"]

    standard = types(key)
    for bad in ("{", {"types": {}}, {"types": {"recipe": {"bdy": []}}}, 5):
        assert service.api.put(f"/teams/{team}/schema", json={"schema": bad}).status_code == 400
    assert types(key) == standard
    saved = service.api.put(f"/teams/{team}/schema", json={"schema": {"types": {"recipe": {}}}}).json()
    assert saved["custom"] and json.loads(saved["text"]) == {"types": {"recipe": {}}}
    assert (types(key), types(other_key)) == (["recipe"], standard)
    assert not service.api.delete(f"/teams/{team}/schema").json()["custom"]
    assert types(key) == standard


def test_an_export_holds_the_teams_own_files_and_is_audited(service):
    (team, key), (_, other_key) = service.team(), service.team()
    ours = note(Agent(service.url, key))["id"]
    note(Agent(service.url, other_key))
    response = service.api.get(f"/teams/{team}/export")
    with tarfile.open(fileobj=io.BytesIO(response.content)) as archive:
        assert [name.rpartition("/")[2] for name in archive.getnames() if name.endswith(".md")] == [
            f"{ours}.md"
        ]
    assert response.headers["content-disposition"].startswith(f'attachment; filename="{team}-')
    assert service.actions(team=team)[-1] == ("admin key", "memory.exported", team)


def test_an_export_takes_filters_from_the_api_and_the_console(service):
    team, key = service.team()
    agent, owner = Agent(service.url, key), service.person(team, "owner")
    hub = agent.call("remember", title="Shop, EU", content="Sells.", entry_type="hub", resource="/srv/shop")[
        "id"
    ]
    both, one = (
        agent.call("remember", title=title, content=title, entry_type="fact", force=True, **more)["id"]
        for title, more in (("Both", {"tags": ["a", "b"], "part_of": [hub]}), ("One", {"tags": ["b"]}))
    )

    def ids_in(response):
        with tarfile.open(fileobj=io.BytesIO(response.raise_for_status().content)) as archive:
            return {Path(name).stem for name in archive.getnames() if name.endswith(".md")}

    api, form = f"/teams/{team}/export", f"/admin/teams/{team}/export"
    assert ids_in(service.api.get(f"{api}?tags=a&tags=b")) == {hub, both}
    assert ids_in(owner.post(form, part_of="Shop, EU", tags="", entry_type="")) == {hub, both}
    assert ids_in(owner.post(form, part_of="", tags=" ", entry_type="")) == {hub, both, one}
    for query, status in {
        "tags=": 400,
        "tags=c": 404,
        "part_of=Nowhere": 400,
        "entry_type=memo": 400,
    }.items():
        assert service.api.get(f"{api}?{query}").status_code == status
    assert "No current entry matches" in owner.post(form, entry_type="idea").text


def test_the_instance_reports_its_version_model_and_index(service):
    state = service.api.get("/instance").json()
    assert state["version"] and state["index"]["open_bases"] == len(service.instance.memories.all())
    assert state["model"] == {"loaded": False, "status": service.instance.memories.models.status}


def test_the_api_reference_lists_exactly_the_routes():
    reference = (Path(__file__).parents[2] / "docs" / "admin-api.md").read_text()
    documented = re.findall(r"^\| `(\w+) /admin/api(\S+)`", reference, re.MULTILINE)
    assert sorted(documented) == sorted((each.method, each.path) for each in OPERATIONS.values() if each.path)
