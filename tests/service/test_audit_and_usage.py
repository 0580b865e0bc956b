"""What is recorded of calls and changes, and for how long."""

import csv
import io
import subprocess
import sys
from contextlib import closing
from datetime import timedelta

import pytest

from inkwell.domain.access import Access
from inkwell.domain.quota import Quota
from inkwell.domain.times import now
from inkwell.settings import Settings
from inkwell.usage.batch import UsageBatch
from inkwell.usage.call import Call
from inkwell.usage.recorder import UsageRecorder
from tests.support.clients import Agent
from tests.support.servers import cli_json, environment, eventually


def a_call(folder, tool="search", at=None, **fields):
    access = Access("local", "local", folder, "me", "writer", Quota())
    return Call(at or now(), access, tool, 0.5, **{"error": "", **fields})


def test_the_audit_log_says_who_changed_what_and_holds_no_key_or_text(service):
    team, key = service.team()
    agent = Agent(service.url, key)
    entry = agent.call("remember", title="Zanzibar", content="Quokka.", entry_type="idea")["id"]
    agent.call("remember", entry_id=entry, title="Zanzibar", content="Quokka, corrected.")
    agent.call("recall", entry_id=entry)
    agent.call("remember", title="Refused", content="No such type.", entry_type="nonsense")
    agent.call("forget", entry_id=entry, purge=True)
    agent.call("rebuild")
    service.api.post(f"/teams/{team}/keys/default/revoke")
    assert service.actions(team=team) == [
        ("command line", "team.created", team),
        ("command line", "key.created", "default"),
        ("default", "entry.created", entry),
        ("default", "entry.updated", entry),
        ("default", "entry.purged", entry),
        ("default", "memory.rebuilt", ""),
        ("admin key", "key.revoked", "default"),
    ]
    stored = service.stored()
    assert not any(secret in stored for secret in (key, "Zanzibar", "Quokka"))


def test_the_audit_log_is_filtered_and_paged(service):
    team, _ = service.team()
    for name in ("100%", "1000", "other"):
        service.admin.create_key(team, name)

    def targets(**filters):
        page = service.api.get("/audit", params={"team": team, **filters}).json()
        return [event["target"] for event in page["events"]], page["next_cursor"]

    assert targets(target="0%") == (["100%"], None)
    assert targets(action="TEAM.", actor="line", since=f"{now() - timedelta(1):%F}", until=f"{now():%F}")[
        0
    ] == [team]
    assert targets(since=f"{now() + timedelta(1):%F}")[0] == targets(actor="nobody")[0] == []
    first, cursor = targets(limit=3)
    assert first == ["other", "1000", "100%"] and targets(limit=3, cursor=cursor) == (["default", team], None)
    assert service.api.get("/audit?since=yesterday").status_code == 400


def test_formulas_stay_text_in_the_csv(service):
    team, _ = service.team()
    names = ['=HYPERLINK("http://x","y")', "+1+1", "-2", "@SUM(A1)", 'plain, "quoted"']
    for name in names:
        service.admin.create_key(team, name)
    response = service.api.get("/audit.csv", params={"team": team, "limit": 5})
    rows = list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    assert [row["target"] for row in reversed(rows)] == [*(f"'{name}" for name in names[:4]), names[4]]


def test_usage_counts_calls_reads_and_misses(tmp_path):
    with closing(UsageRecorder(Settings(data_path=tmp_path))) as usage:
        for _ in range(2):  # the second round adds to stored rows
            usage.record(a_call(tmp_path, query="found", returned_ids=("a", "b")))
            usage.record(a_call(tmp_path, query="Lost  Thing"))
            usage.record(a_call(tmp_path, "recall", entry_id="a"))
            usage.flush()
        usage.record(a_call(tmp_path, query="lost thing", returned_ids=("c",), low_confidence=True))
        usage.record(a_call(tmp_path, "recall", entry_id="z", error="not_found"))
        report = usage.report("local")
        assert {
            tool: sum(day.calls for day in report.calls if day.tool == tool) for tool in ("search", "recall")
        } == {"search": 5, "recall": 3}
        assert (sum(day.errors for day in report.calls), sum(day.seconds for day in report.calls)) == (1, 4.0)
        assert [(miss["query"], miss["empty"], miss["low_confidence"]) for miss in report.misses] == [
            ("lost thing", 2, 1)
        ]
        assert {entry: (reads.recalls, reads.hits) for entry, reads in report.reads.items()} == {
            "a": (2, 2),
            "b": (0, 2),
        }
        assert set(usage.last_read("local")) == {"a", "b"} and not usage.last_read("another")


def test_only_the_latest_misses_are_kept(tmp_path):
    with closing(UsageRecorder(Settings(data_path=tmp_path))) as usage:
        for number in range(1100):
            usage.record(a_call(tmp_path, at=now() - timedelta(seconds=number), query=f"q{number}"))
        assert {miss["query"] for miss in usage.report("local").misses} == {
            f"q{number}" for number in range(1000)
        }
        assert usage.report("local").total_misses == 1100


def test_a_period_counts_its_own_misses_and_those_of_an_earlier_release(tmp_path):
    with closing(UsageRecorder(Settings(data_path=tmp_path))) as usage:
        undated = UsageBatch()
        undated.misses.add(("local", "walrus"), now() - timedelta(days=40), empty=5)
        usage.store().add(undated)
        for days in (0, 0, 10):
            usage.record(a_call(tmp_path, at=now() - timedelta(days=days), query="Walrus"))
        assert [usage.report("local", days).misses[0]["empty"] for days in (7, 30, 90)] == [2, 3, 8]
        assert [usage.store().dismiss(team, "WALRUS") for team in ("another", "local", "local")] == [0, 8, 0]
        assert [usage.report("local", days).total_misses for days in (7, 30, 90)] == [2, 3, 8]
        assert usage.report("local", 90).misses == []


def test_old_usage_and_audit_rows_expire_but_a_last_read_stays(tmp_path):
    settings = Settings(data_path=tmp_path, audit_retention_days=30, usage_retention_days=10)
    with closing(UsageRecorder(settings)) as usage:
        for days in (5, 20, 40):
            at = now() - timedelta(days=days)
            usage.record(a_call(tmp_path, "remember", at, entry_id=f"e{days}", change="created"))
            usage.record(a_call(tmp_path, "recall", at, entry_id=f"e{days}"))
        assert sum(day.calls for day in usage.report("local", 100).calls) == 2
        assert len(usage.last_read("local")) == 3
        with usage.store().database.connect() as connection:
            assert connection.exec_driver_sql("SELECT target FROM audit_events").scalars().all() == [
                "e5",
                "e20",
            ]


@pytest.mark.parametrize("blocked", ["admin.db", ".usage.pending"])
def test_usage_that_cannot_be_written_waits_and_raises_nothing(tmp_path, caplog, blocked):
    (tmp_path / blocked).mkdir()
    with closing(UsageRecorder(Settings(data_path=tmp_path))) as usage:
        for _ in range(2):
            usage.record(a_call(tmp_path, "recall", entry_id="a"))
            usage.flush()
        usage.last_read("local")
        assert [record.name for record in caplog.records].count("inkwell.usage.recorder") == 1
        (tmp_path / blocked).rmdir()
        assert usage.report("local").reads["a"].recalls == 2


def test_usage_is_written_unasked(service, monkeypatch):
    monkeypatch.setattr("inkwell.usage.recorder._FLUSH_SECONDS", 0.05)
    service.instance.usage.flush()
    team, key = service.team()
    Agent(service.url, key).call("tags")
    query = "SELECT calls FROM usage_calls JOIN teams ON teams.id = team_id WHERE name = :team"
    assert eventually(lambda: service.sql(query, team=team)) == [(1,)]


def test_a_single_users_calls_load_no_database_code_and_are_counted_once(tmp_path):
    script = (
        "import sys; from inkwell.settings import Settings; from inkwell.teams.single_user import SingleUser;"
        "from inkwell.operations import dispatcher, tools; user = SingleUser(Settings());"
        "dispatcher.Dispatcher(user).run(tools.search, user.access, {'query': '部署'}); user.close();"
        "sys.exit('sqlalchemy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], env=environment(data_path=tmp_path), check=True)
    with (tmp_path / ".usage.pending").open("a") as spool:
        spool.write('\n{"calls": [[["torn by a cra')
    with closing(UsageRecorder(Settings(data_path=tmp_path))) as usage:
        usage.record(a_call(tmp_path, query="部署"))
        usage.flush()
        for _ in range(2):
            assert [(miss["query"], miss["empty"]) for miss in usage.report("local").misses] == [("部署", 2)]


def test_a_backup_holds_the_usage_that_was_still_spooled(tmp_path):
    (tmp_path / "data" / "entries").mkdir(parents=True)
    with closing(UsageRecorder(Settings(data_path=tmp_path / "data"))) as usage:
        usage.record(a_call(tmp_path, "recall", entry_id="a"))
    archive = cli_json("backup", "--dest", tmp_path / "backups", data_path=tmp_path / "data")["path"]
    cli_json("restore", archive, data_path=tmp_path / "restored")
    with closing(UsageRecorder(Settings(data_path=tmp_path / "restored"))) as usage:
        assert set(usage.last_read("local")) == {"a"}


def test_a_full_spool_moves_into_the_database(tmp_path):
    with closing(UsageRecorder(Settings(data_path=tmp_path))) as usage:
        for entries in (10_000, 1):
            assert not (tmp_path / "admin.db").exists()
            usage.record(a_call(tmp_path, query="q", returned_ids=tuple(f"{n:0100}" for n in range(entries))))
            usage.flush()
        assert not (tmp_path / ".usage.pending").exists()
        assert len(usage.last_read("local")) == 10_000
