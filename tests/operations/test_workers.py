"""A server with two workers, as real processes."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from collections import Counter
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from uuid import uuid4

import httpx
import pytest

from benchmarks.endure.worker_kills import is_running
from inkwell import __version__
from inkwell.accounts.key_guesses import MOST_GUESSES
from inkwell.accounts.models import Team
from inkwell.domain.errors import RateLimited
from inkwell.settings import Settings
from inkwell.teams.crew import Crew
from inkwell.teams.fair_use import FairUse
from tests.operations.sites import idea
from tests.operations.test_monitoring import scrape
from tests.support.clients import Agent, add_team, bearer
from tests.support.servers import (
    ADMIN_KEY,
    INKWELL,
    accepts_connections,
    environment,
    eventually,
    free_port,
    run_cli,
    server_process,
)
from tests.support.service import Connector, Visitor, http_client, query_of, unique

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the processes are looked up in /proc")

TWO = {"workers": 2, "log_format": "json"}


def logged(server, what):
    return [int(pid) for pid in re.findall(rf"Worker (\d+) {what}", server.log)]


def worker_of(server, http):
    """Which one has this client's connection."""
    request_id = uuid4().hex
    http.get("/nowhere", headers={"X-Request-ID": request_id})
    return int(
        eventually(lambda: re.search(rf'"worker": (\d+), "request_id": "{request_id}"', server.log))[1]
    )


def on_each(server, key=None):
    """An agent on the leading worker, and one on the other. Each keeps its connection."""
    found, spare = {}, []
    while len(found) < 2:
        agent = Agent(server.url, key)
        agent.http = http_client(
            server.url, headers=agent.http.headers, limits=httpx.Limits(keepalive_expiry=70)
        )
        spare.append(agent)
        found.setdefault(worker_of(server, agent.http), agent)
        assert len(spare) < 50
    return found.pop(logged(server, "leads")[-1]), *found.values()


def browser_on(http):
    browser = Visitor(http.base_url)
    browser.http, browser.get = http, http.get
    return browser


def admin(agent, method, path, **options):
    response = agent.http.request(method, f"/admin/api{path}", headers=bearer(ADMIN_KEY), **options)
    return response.raise_for_status().json()


def figures(agent):
    return scrape(agent.http)


def finds(agent, word):
    return bool(agent.call("search", query=word)["results"])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("workers")


@pytest.fixture(scope="module")
def server(data, static_model):
    with server_process(
        data, multi_tenant=True, embedding_model=static_model, max_open_bases=2, **TWO
    ) as server:
        yield server
        assert "Traceback" not in server.log and '"exception"' not in server.log


@pytest.fixture
def team(server):
    """Its name, and its agents on the leading worker and on the other."""
    name = unique("team")
    return name, *on_each(server, add_team(server.url, name, ADMIN_KEY))


def test_kept_connections_spread_evenly_between_short_ones(server):
    kept = []
    for _ in range(12):
        with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port)) as short:
            short.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
            assert b"200 OK" in short.makefile("rb").read()
        kept.append(http_client(server.url))
        kept[-1].get("/healthz")
    shares = Counter(worker_of(server, http) for http in kept)
    assert len(shares) == 2 and min(shares.values()) >= 4


def test_the_supervisor_holds_the_port_and_little_else(server, tmp_path):
    in_use = run_cli("up", "--workers", 2, data_path=tmp_path, port=httpx.URL(server.url).port)
    assert "another --port" in in_use.stderr
    assert not re.search("numpy|pydantic|sqlalchemy", Path(f"/proc/{server.process.pid}/maps").read_text())


def test_writes_and_changed_rights_hold_at_the_next_call_on_the_other_worker(team):
    name, writer, reader = team
    for number in range(4):
        entry_id = writer.call("remember", **idea(f"Runbook for host{number}"))["id"]
        assert reader.call("search", query=f"host{number}")["results"][0]["id"] == entry_id
        reader.call("forget", entry_id=entry_id)
        assert writer.call("recall", entry_id=entry_id)["code"] == "not_found"
        writer, reader = reader, writer
    writer.call("remember", **idea("The only one"))
    admin(writer, "PATCH", f"/teams/{name}/quota", json={"max_entries": 1})
    assert reader.call("remember", **idea("One more"))["code"] == "quota_exceeded"
    admin(writer, "PUT", f"/teams/{name}/schema", json={"schema": {"types": {"recipe": {}}}})
    assert reader.call("remember", **idea("One more"))["code"] == "schema_violation"
    for change, status in (("suspend", 403), ("resume", 200), ("revoke", 401)):
        admin(writer, "POST", f"/teams/{name}/{change}")
        assert reader.post("tools/list").status_code == status


def test_a_login_and_the_steps_of_oauth_may_each_reach_another_worker(server):
    name = unique("team")
    key, client = add_team(server.url, name, ADMIN_KEY), Connector(server.url)
    first, second = on_each(server)
    second.http.cookies = first.http.post("/login", data={"api_key": key}).cookies
    browser, client.http = browser_on(second.http), first.http
    tokens = client.redeem(query_of(client.consent(browser, name))["code"]).json()
    assert second.post("ping", headers=bearer(tokens["access_token"])).status_code == 200
    browser.post("/logout")
    assert first.http.get("/api/tags").status_code == 401


def test_a_teams_rate_is_one_for_both(team):
    name, *agents = team
    admin(agents[0], "PATCH", f"/teams/{name}/quota", json={"max_rate": 5})
    assert [agent.post("ping").status_code for agent in agents * 4] == [200] * 5 + [429] * 3


def test_a_high_rate_is_drawn_in_parts_and_never_exceeded():
    crew, team = Crew(), Team(id="red", max_rate=5000)
    crew.shared = cache(crew.shared)
    workers, admitted = [FairUse(Settings(), crew) for _ in range(3)], 0
    with pytest.raises(RateLimited):
        for worker in islice(cycle(workers), 6000):
            worker.count_request(team)
            admitted += 1
    assert 5000 - 3 * 5 <= admitted <= 5000


def test_the_audit_log_usage_and_metrics_have_the_other_workers_latest_call(team):
    name, *agents = team
    before = figures(agents[0]).get(("inkwell_calls_total", "remember"), 0)
    for count, (writer, reader) in enumerate((agents, agents[::-1]), 1):
        entry_id = writer.call("remember", **idea(f"Fact {count}"))["id"]
        assert admin(reader, "GET", "/audit", params={"team": name})["events"][0]["target"] == entry_id
        found = figures(reader)
        assert found["inkwell_calls_total", "remember"] == before + count
        assert found["inkwell_call_duration_seconds_bucket", "+Inf", "remember"] == before + count
        assert (found["inkwell_workers",], found["inkwell_build_info", __version__]) == (2, 1)
    agents[0].call("search", query="zyzzyva")
    assert "zyzzyva" in agents[1].http.get("/api/analytics").text


def test_a_team_that_only_the_other_worker_opened_is_watched_and_embedded(server, team, data):
    name, leader, other = team
    other.call("list")
    for _ in range(3):  # more than the leader keeps open for itself
        key = add_team(server.url, unique("team"), ADMIN_KEY)
        leader.http.get("/api/tags", headers=bearer(key)).raise_for_status()
    for number in range(30):
        (data / "teams" / name / "entries" / f"{number}.md").write_text(f"# Walrus {number}\n\nBy hand.")
    eventually(lambda: other.call("list")["total"] == 30)
    eventually(lambda: "degraded" not in other.call("search", query="walrus"))

    admin(leader, "DELETE", f"/teams/{name}", params={"confirm": name})
    for pid in logged(server, "is ready"):
        assert (
            f"teams/{name}/" not in (maps := Path(f"/proc/{pid}/maps").read_text()) and ".deleted" not in maps
        )


def test_a_worker_watches_its_own_temporary_index(team, data):
    name, _, other = team
    (data / "teams" / name / "index").touch()  # so that not even root can make the index there
    assert other.call("list")["total"] == 0
    (data / "teams" / name / "entries" / "by-hand.md").write_text("# Narwhal")
    eventually(lambda: other.call("list")["total"])


def test_when_the_leader_is_killed_another_leads_and_no_count_goes_back(server, team, data):
    name, leader, other = team
    for agent in (leader, other):
        agent.call("list")
    before, heir = figures(other), worker_of(server, other.http)
    os.kill(logged(server, "leads")[-1], signal.SIGKILL)
    eventually(lambda: logged(server, "leads")[-1] == heir)
    assert http_client(server.url).get("/readyz").status_code == 200
    (data / "teams" / name / "entries" / "by-hand.md").write_text("# Narwhal")
    eventually(lambda: other.call("list")["total"])
    eventually(lambda: len(logged(server, "is ready")) == 3)
    for agent in on_each(server):
        after = figures(agent)
        assert all(after[series] >= count for series, count in before.items() if series[0].endswith("_total"))
        assert (after["inkwell_workers",], after["inkwell_workers_replaced_total",]) == (2, 1)


def test_a_single_users_logins_and_guesses_are_shared_and_a_stop_lets_a_write_finish(tmp_path):
    port = free_port()
    settings = {"api_key": "plum-kettle-orbit-7", "enable_dashboard": True, "dashboard_port": port}
    with server_process(tmp_path, port=port, trusted_proxies="127.0.0.1", **TWO, **settings) as server:
        first, second = (agent.http for agent in on_each(server))
        second.cookies = first.post("/login", data={"api_key": settings["api_key"]}).cookies
        assert [http.get("/api/tags").status_code for http in (first, second)] == [200, 200]
        browser_on(second).post("/logout")
        assert first.get("/api/tags").status_code == 401

        statuses = [
            http.get(
                "/api/tags", headers={"X-Forwarded-For": "192.0.2.7", **bearer(f"guess-{number}")}
            ).status_code
            for number, http in enumerate([first, second] * (MOST_GUESSES // 2 + 1))
        ]
        assert statuses == [401] * MOST_GUESSES + [429] * 2

        call = {"name": "remember", "arguments": idea("Last words")}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
        with socket.create_connection(("127.0.0.1", port)) as client, client.makefile("rb") as reply:
            client.sendall(
                f"POST /mcp HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {settings['api_key']}\r\n"
                f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
                "Expect: 100-continue\r\n\r\n".encode()
            )
            assert b"100 Continue" in reply.readline()
            for pid in (server.process.pid, *logged(server, "is ready")):  # as Ctrl+C does
                os.kill(pid, signal.SIGINT)
            eventually(lambda: not accepts_connections(port))
            client.sendall(body.encode())
            assert b'"created"' in reply.read()
        assert server.process.wait(40) == 0
        assert not any(map(is_running, logged(server, "is ready"))) and not logged(server, "ended")


def test_workers_beside_a_second_replica_on_postgresql(postgres, tmp_path):
    url = postgres.new_database()
    with server_process(tmp_path / "data", multi_tenant=True, database_url=url, **TWO) as server:
        writer, reader = on_each(server, add_team(server.url, "red", ADMIN_KEY))
        for number in range(4):
            writer.call("remember", **idea(f"Runbook for host{number}"))
            assert finds(reader, f"host{number}")
            writer, reader = reader, writer
        elsewhere = {"data_path": tmp_path / "data", "database_url": url, "index_path": tmp_path / "index"}
        assert (
            run_cli("remember", "Narwhal", "Text", "--type", "idea", "--team", "red", **elsewhere).returncode
            == 0
        )
        assert finds(reader, "narwhal") and finds(writer, "narwhal")


def test_a_crash_loop_slows_down_while_the_other_worker_serves(tmp_path):
    (tmp_path / "logs").mkdir()
    with server_process(tmp_path / "data", query_log=tmp_path / "logs" / "queries", **TWO) as server:
        (tmp_path / "logs").rename(tmp_path / "away")
        (tmp_path / "logs").touch()  # so that no new worker can start
        os.kill(logged(server, "leads")[-1], signal.SIGKILL)
        eventually(lambda: len(logged(server, "ended")) >= 2, 90)
        pauses = [float(pause) for pause in re.findall(r"Another starts in ([\d.]+) s", server.log)]
        assert pauses[0] < pauses[1] and "Cannot write the query log" in server.log
        assert Agent(server.url).call("list")["total"] == 0


def test_a_worker_that_ends_before_it_was_ever_ready_ends_the_server(tmp_path):
    variables = environment(data_path=tmp_path, transport="streamable-http", port=0, workers=2)
    with subprocess.Popen(INKWELL, env=variables, stderr=subprocess.PIPE, text=True) as supervisor:
        try:
            children = Path(f"/proc/{supervisor.pid}/task/{supervisor.pid}/children")
            pids = eventually(lambda: len(found := children.read_text().split()) == 2 and found, 90)
            os.kill(int(pids[0]), signal.SIGKILL)
            assert supervisor.wait(60) == 1 and "cannot start" in supervisor.stderr.read()
        finally:
            supervisor.kill()
    assert not is_running(int(pids[1]))


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"transport": "stdio"}, "--transport streamable-http"),
        ({"transport": "sse"}, "--transport streamable-http"),
        ({"transport": "streamable-http", "enable_dashboard": True}, "INKWELL_DASHBOARD_PORT=8192"),
        ({"workers": 0}, "INKWELL_WORKERS is not valid"),
    ],
)
def test_what_cannot_work_is_refused_with_its_remedy(tmp_path, settings, remedy):
    done = run_cli("serve", data_path=tmp_path / "data", **{"workers": 2} | settings)
    assert done.returncode == 1 and remedy in done.stderr and not (tmp_path / "data").exists()
