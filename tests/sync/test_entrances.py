"""The command, the server's timer and the console."""

import json
import os
import re
import signal

from tests.support.clients import Agent
from tests.support.servers import eventually, server_process
from tests.support.service import live_service
from tests.sync.clones import git, inkwell


def test_the_command_syncs_and_stops_and_plain_git_stages_only_the_truth(host, there):
    folder = host.folder / "laptop"
    (folder / "entries").mkdir(parents=True)
    (folder / "entries/note.md").write_text("Note."), (folder / ".gitignore").write_text("*.swp")
    port = there.add("Port")
    there.sync()
    result = json.loads(inkwell(folder, "sync", "--remote", host.url, "--json").stdout)
    assert (result["pulled"], result["pushed"], result["conflicts"]) == (1, 1, 0)
    assert "0 pulled, 0 pushed" in inkwell(folder, "sync").stdout

    (folder / "admin.db-wal").touch(), (folder / "note.swp").touch()
    git(folder, "init", "--quiet"), git(folder, "add", "-A")
    assert set(git(folder, "ls-files").split()) == {".gitignore", "entries/note.md", f"entries/{port}.md"}
    assert inkwell(folder, "sync", "--stop").returncode == 0 and not (folder / ".sync").exists()
    refusal = inkwell(folder, "sync")
    assert refusal.returncode and "--remote" in refusal.stderr


def test_a_server_mirrors_a_team_on_a_timer_and_its_console_tells_how_that_went(host, there):
    with live_service(host.folder / "server", sync_minutes=0.002) as service:
        team, key = service.team()
        owner, agent, page = (
            service.person(team, "owner"),
            Agent(service.url, key),
            f"/admin/teams/{team}/sync",
        )
        assert "not mirrored" in owner.get(page).text
        assert service.api.post(f"/teams/{team}/sync").status_code == 409
        assert service.api.post(f"/teams/{team}/sync", json={"remote": str(host.url)}).status_code == 400
        assert (
            inkwell(service.settings.data_path, "sync", "--team", team, "--remote", host.url).returncode == 0
        )

        ours = agent.call("remember", title="Ours", content="From the server.")["id"]
        theirs = there.add("Theirs")
        eventually(lambda: there.sync() and ours in there.ids())
        eventually(lambda: ("git sync", "entry.pulled", theirs) in service.actions(team=team))
        assert agent.call("recall", entry_id=theirs)["title"] == "Theirs"

        host.change({"entries/<b>.md": "---\nbroken: [\n---\n"})
        eventually(lambda: "entries/&lt;b&gt;.md" in owner.get(page).text)
        assert owner.post(f"{page}/now").status_code == 303
        host.url.rename(host.folder / "away")
        eventually(lambda: "The last sync failed" in owner.get(page).text)
        assert service.api.get(f"/teams/{team}/sync").json()["last"]["result"]["held"] == 1


def test_the_timer_passes_to_the_next_leading_worker(host, there):
    folder = host.folder / "server"
    (folder / "entries").mkdir(parents=True)
    assert inkwell(folder, "sync", "--remote", host.url).returncode == 0
    with server_process(folder, workers=2, sync_minutes=0.005) as server:
        os.kill(int(re.search(r"Worker (\d+) leads", server.log)[1]), signal.SIGKILL)
        eventually(lambda: server.log.count(" leads") == 2)
        theirs = there.add("Theirs")
        there.sync()
        eventually(lambda: "title" in Agent(server.url).call("recall", entry_id=theirs))


def test_a_remote_that_hangs_keeps_neither_writers_waiting_nor_the_server_from_stopping(host):
    entered = host.folder / "entered"
    with live_service(host.folder / "server", sync_minutes=0.002) as service:
        team, key = service.team()
        inkwell(service.settings.data_path, "sync", "--team", team, "--remote", host.url)
        host.hook("pre-receive", f"touch {entered}; sleep 600")
        agent = Agent(service.url, key)
        agent.call("remember", title="One", content="One.")
        eventually(entered.exists)
        assert agent.call("remember", title="Two", content="Two.")["action"] == "created"
    assert not host.git("for-each-ref")
