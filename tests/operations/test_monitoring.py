"""Health, metrics and the JSON log."""

import json
import logging
import sys
from contextlib import ExitStack

import pytest
from prometheus_client.parser import text_string_to_metric_families

from inkwell.accounts.key_guesses import MOST_GUESSES
from inkwell.cli.logs import _JsonLines, _TextLines
from inkwell.domain.errors import Unavailable
from inkwell.settings import load_settings
from tests.operations.sites import idea
from tests.support.clients import Agent, add_team, bearer
from tests.support.memory import refused
from tests.support.servers import ADMIN_KEY, eventually, server_process, server_thread
from tests.support.service import http_client, live_service

REQUEST_ID = "0123456789abcdef0123456789abcdef"
METRICS_KEY = "only-for-prometheus"


def scrape(url, key=ADMIN_KEY):
    """`url` may be a client, to ask over its connection."""
    http = http_client(url) if isinstance(url, str) else url
    text = http.get("/metrics", headers=bearer(key)).raise_for_status().text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return {(sample.name, *dict(sorted(sample.labels.items())).values()): sample.value for sample in samples}


def test_metrics_count_calls_errors_bases_and_failed_logins(tmp_path):
    with live_service(tmp_path) as service:
        team, key = service.team()
        agent = Agent(service.url, key)
        agent.call("search", query="anything")
        agent.call("search", query="else")
        agent.call("recall", entry_id="6f1d0c1e-52b7-4c39-9a55-0d8f6f0a1b22")
        agent.call("no-such-tool")
        service.visitor().log_in(name="nobody", password="wrong")
        service.mcp("a-wrong-key")
        figures = scrape(service.url)
    assert figures["inkwell_calls_total", "search"] == 2
    assert figures["inkwell_call_duration_seconds_bucket", "+Inf", "search"] == 2
    assert figures["inkwell_call_errors_total", "not_found", "recall"] == 1
    assert figures["inkwell_open_bases",] == figures["inkwell_failed_logins_total",] == 1
    assert figures["inkwell_http_responses_total", "401"] == 2
    assert figures["inkwell_model_loaded",] == 0
    assert all(
        name.startswith("inkwell_") and not {team, "no-such-tool"} & {*rest} for name, *rest in figures
    )


def test_pending_vectors_are_counted_until_they_are_made(tmp_path, static_model, monkeypatch):
    (tmp_path / "entries").mkdir()
    for number in range(3):
        (tmp_path / "entries" / f"{number}.md").write_text(f"# Note {number}")
    monkeypatch.setattr("inkwell.memory.caretaker._BATCH", 0)
    with server_thread(tmp_path, embedding_model=str(static_model), api_key="mine") as server:
        eventually(lambda: scrape(server.url, "mine")["inkwell_model_loaded",])
        eventually(lambda: scrape(server.url, "mine")["inkwell_pending_vectors",] == 3)
        monkeypatch.undo()
        eventually(lambda: scrape(server.url, "mine")["inkwell_pending_vectors",] == 0)


def test_long_jobs_are_summed_by_stage_while_they_run(tmp_path, monkeypatch):
    monkeypatch.setattr("inkwell.index.activity._EVERY_SECONDS", 0)
    with live_service(tmp_path) as service, ExitStack() as jobs:
        for done in (1, 2):
            access = service.instance.by_token(service.team()[1])
            with service.instance.memories.lease(access.team_id, access.folder) as memory:
                memory.upkeep.reconcile()
                jobs.enter_context(memory.activities.running())("Counting", done, 10)
        figures = scrape(service.url)
        assert (figures["inkwell_job_items_done", "Counting"], figures["inkwell_job_items", "Counting"]) == (
            3,
            20,
        )
        jobs.close()
        assert ("inkwell_job_items", "Counting") not in scrape(service.url)


@pytest.mark.parametrize("setting", ["api_key", "admin_api_key", None])
def test_a_single_users_probes_are_open_and_the_metrics_need_a_key(setting, tmp_path):
    with server_thread(
        tmp_path / "data", transport="sse", **({setting: "mine"} if setting else {})
    ) as server:
        http = http_client(server.url, headers={"Host": "pod-7.internal"})
        assert [http.get(path).json() for path in ("/healthz", "/readyz")] == [
            {"status": "ok"},
            {"status": "ready"},
        ]
        statuses = [http.get("/metrics", headers=bearer(key)).status_code for key in (None, "other", "mine")]
        assert statuses == [401, 401, 200 if setting else 401]


@pytest.mark.parametrize("mode", [{"multi_tenant": True}, {"api_key": "mine", "enable_dashboard": True}])
def test_the_metrics_key_opens_nothing_else_and_cannot_be_guessed_at_will(mode, tmp_path):
    with server_thread(tmp_path, metrics_key=METRICS_KEY, admin_api_key=ADMIN_KEY, **mode) as server:
        http = http_client(server.url, headers=bearer(METRICS_KEY))
        assert scrape(server.url, METRICS_KEY)
        elsewhere = [http.get("/api/entries"), http.post("/mcp", json={})]
        elsewhere += [http.get("/admin/api/teams")] if "multi_tenant" in mode else []
        assert {response.status_code for response in elsewhere} == {401}
        assert (
            "set-cookie" not in http_client(server.url).post("/login", data={"api_key": METRICS_KEY}).headers
        )
        guesses = [http.get("/metrics", headers=bearer(f"guess-{n}")) for n in range(MOST_GUESSES + 1)]
        assert (guesses[0].status_code, guesses[-1].status_code) == (401, 429)
        assert http.get("/metrics").status_code == 429
        assert scrape(server.url, ADMIN_KEY)


def test_the_metrics_key_works_without_the_admin_database(tmp_path):
    with live_service(tmp_path, metrics_key=METRICS_KEY) as service:
        (tmp_path / "admin.db").unlink()
        assert scrape(service.url, METRICS_KEY)


@pytest.mark.parametrize("key", ["short", ADMIN_KEY])
def test_a_metrics_key_that_is_weak_or_opens_more_is_refused(key):
    with refused("configuration_error", "16 characters.*differ from the other keys"):
        load_settings(metrics_key=key, admin_api_key=ADMIN_KEY)


def test_a_server_without_its_data_folder_is_alive_but_not_ready(tmp_path):
    with live_service(tmp_path / "data") as service:
        http = http_client(service.url)
        (tmp_path / "data").rename(tmp_path / "away")
        assert (http.get("/healthz").status_code, http.get("/readyz").status_code) == (200, 503)
        (tmp_path / "away").rename(tmp_path / "data")
        assert http.get("/readyz").status_code == 200


def test_the_json_log_has_request_ids_and_teams_but_no_key_or_text(tmp_path):
    with server_process(tmp_path, multi_tenant=True, log_format="json") as server:
        key = add_team(server.url, "red", ADMIN_KEY)
        agent = Agent(server.url, key)
        call = {"name": "remember", "arguments": idea("Walrus")}
        assert (
            agent.post("tools/call", call, headers={"X-Request-ID": REQUEST_ID}).headers["x-request-id"]
            == REQUEST_ID
        )
        agent.call("search", query="walrus")
        agent.call("recall", entry_id="walrus")
        agent.call("walrus")
        agent.post("tools/call", {"name": 7, "arguments": "walrus"})
        agent.post("walrus", {"walrus": key})
        agent.http.post("/mcp", json={"walrus": key})
        agent.http.post(
            "/mcp",
            json={"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"reason": ["walrus"]}},
        )
        agent.http.get("/walrus", headers={"X-Request-ID": key})
        agent.http.get("/api/entries/walrus?q=walrus")
        agent.http.get("/healthz")
        server.process.terminate()
        server.process.wait(40)
        log = server.log
    lines = [json.loads(line) for line in log.splitlines()]
    *_, call, request = (line for line in lines if line.get("request_id") == REQUEST_ID)
    assert (call["message"], call["team"], call["tool"]) == ("call", "red", "remember")
    assert (request["team"], request["route"], request["status"]) == ("red", "/mcp", 200)
    assert [line for line in lines if line["message"] == "request"][-1]["route"] == "/api/entries/{id}"
    assert "walrus" not in log.lower() and key not in log and ADMIN_KEY not in log


@pytest.mark.parametrize("lines", [_JsonLines, _TextLines])
def test_a_crash_is_logged_with_its_place_but_not_its_words(lines):
    words = "walrus"
    try:
        raise ValueError(words) from KeyError(words)
    except ValueError:
        record = logging.LogRecord("inkwell", logging.ERROR, "", 0, "The tool failed", None, sys.exc_info())
    line = lines().format(record)
    assert "ValueError" in line and "test_monitoring.py" in line and words not in line


@pytest.mark.parametrize("lines", [_JsonLines, _TextLines])
@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (ValueError("walrus"), "ValueError"),
        (PermissionError(13, "Permission denied", "entries/walrus.md"), "Permission denied"),
        (Unavailable("Try again."), "Try again."),
    ],
)
def test_a_warning_names_an_error_without_quoting_what_it_was_about(lines, error, shown):
    record = logging.LogRecord("inkwell", logging.WARNING, "", 0, "Upkeep failed: %s", (error,), None)
    line = lines().format(record)
    assert f"Upkeep failed: {shown}" in line and "walrus" not in line
