"""A team whose work queues on its write lock holds up nobody else, whichever entrance the work came by."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from inkwell.domain.principal import COMMAND_LINE
from inkwell.operations.dispatcher import Dispatcher
from tests.support.clients import Agent, bearer
from tests.support.servers import ADMIN_KEY, eventually
from tests.support.service import http_client

CROWD = 45  # more than the threads that keys are checked on
SCHEMA = '{"types": {"idea": {}}}'


def note(number):
    return {"title": f"Note {number}", "content": "Text.", "entry_type": "idea", "force": True}


def writer_by(entrance, service, team, key):
    rest, agent = http_client(service.url, headers=bearer(key)), Agent(service.url, key)
    console = service.visitor(ADMIN_KEY)
    form = {"csrf_token": console.csrf_token, "schema": SCHEMA}
    return {
        "mcp": lambda number: "id" in agent.call("remember", **note(number)),
        "rest": lambda number: rest.post("/api/entries", json=note(number)).is_success,
        "admin api": lambda _: service.api.put(f"/teams/{team}/schema", json={"schema": SCHEMA}).is_success,
        "console": lambda _: (
            console.http.post(f"/admin/teams/{team}/schema/save", data=form).status_code == 303
        ),
    }[entrance]


@pytest.fixture
def arrived(monkeypatch):
    """Grows with each call that reaches its lane."""
    calls, lane = [], Dispatcher.lane

    def noting(*arguments, **options):
        calls.append(1)
        return lane(*arguments, **options)

    monkeypatch.setattr(Dispatcher, "lane", noting)
    return calls


@pytest.mark.parametrize("entrance", ["mcp", "rest", "admin api", "console"])
def test_writes_queued_on_one_teams_lock_delay_no_other_call(service, arrived, entrance):
    (busy, busy_key), (_, other_key) = service.team(), service.team()
    spare_key = service.admin.create_key(busy, "spare")["api_key"]
    write, access = (
        writer_by(entrance, service, busy, busy_key),
        service.instance.access_as(COMMAND_LINE, busy),
    )
    assert Agent(service.url, busy_key).call("list")["total"] == 0  # builds the index, which takes the lock

    def everyone_else():
        other = Agent(service.url, other_key)
        entry_id = other.call("remember", **note(0))["id"]
        assert [hit["id"] for hit in other.call("search", query="note")["results"]] == [entry_id]
        assert http_client(service.url, headers=bearer(other_key)).get("/api/entries").json()["total"] == 1
        assert Agent(service.url, busy_key).call("search", query="note")["count"] == 0
        assert service.api.post(f"/teams/{busy}/keys/spare/revoke").is_success
        assert not service.works(spare_key)
        assert service.visitor(ADMIN_KEY).get(f"/admin/teams/{busy}/keys").is_success

    with (
        ThreadPoolExecutor(CROWD + 1) as pool,
        service.instance.memories.lease(access.team_id, access.folder) as memory,
    ):
        with memory.upkeep.frozen():
            writes = [pool.submit(write, number) for number in range(CROWD)]
            eventually(lambda: len(arrived) > CROWD)
            pool.submit(everyone_else).result(30)
            assert not any(each.done() for each in writes)
        assert all(each.result(60) for each in writes)


def test_checks_that_wait_for_the_lock_delay_no_search(service, arrived):
    team, key = service.team()
    rest, access = (
        http_client(service.url, headers=bearer(key)),
        service.instance.access_as(COMMAND_LINE, team),
    )
    assert rest.get("/api/entries").is_success
    with (
        ThreadPoolExecutor(9) as pool,
        service.instance.memories.lease(access.team_id, access.folder) as memory,
    ):
        with memory.upkeep.frozen():
            (access.folder / "entries" / "by-hand.md").write_text("# Saved by hand")
            checks = [pool.submit(rest.get, path) for path in ["/api/findings", "/api/doctor"] * 4]
            eventually(lambda: len(arrived) > len(checks))
            assert pool.submit(Agent(service.url, key).call, "search", query="note").result(10)["count"] == 0
        assert all(each.result(60).is_success for each in checks)


def test_keys_of_one_name_in_two_teams_share_no_lane(service, arrived):
    (busy, busy_key), (other, other_key) = service.team(), service.team()
    one, another = service.visitor(busy_key), service.visitor(other_key)
    access, before = service.instance.access_as(COMMAND_LINE, busy), len(arrived)
    with (
        ThreadPoolExecutor(7) as pool,
        service.instance.memories.lease(access.team_id, access.folder) as memory,
    ):
        with memory.upkeep.frozen():  # and its index is still to be built
            pages = [pool.submit(one.get, f"/admin/teams/{busy}") for _ in range(6)]
            eventually(lambda: len(arrived) >= before + len(pages))
            assert pool.submit(another.get, f"/admin/teams/{other}").result(10).is_success
        assert all(each.result(60).is_success for each in pages)
