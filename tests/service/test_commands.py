"""The administrative commands, on the folder of a running server, and `inkwell up`."""

import json
import re
import shlex

import pytest
from click.testing import CliRunner

from inkwell.cli import main
from inkwell.domain.clients import CLIENTS, setup_for
from inkwell.teams.sweeper import sweep
from tests.support.clients import Agent, add_team
from tests.support.servers import ADMIN_KEY, eventually, run_cli, server_process
from tests.support.service import Connector, unique


@pytest.fixture
def inkwell(service):
    """Runs a command line in this process, and returns what it printed."""

    def run(line, *, stdin=None, exits=0):
        variables = {
            "INKWELL_DATA_PATH": str(service.settings.data_path),
            "INKWELL_DATABASE_URL": service.settings.database_url,
            "INKWELL_EMBEDDING_MODEL": "none",
        }
        result = CliRunner().invoke(main, shlex.split(line), stdin, variables, catch_exceptions=False)
        assert result.exit_code == exits, result.output
        return json.loads(result.stdout) if "--json" in line else result.output

    return run


def last_word(text):
    return text.split()[-1]


def test_a_running_server_follows_the_team_commands_at_once(service, inkwell):
    team = inkwell("add-team acme --json")
    assert team["name"] == "acme" and service.works(team["api_key"])
    assert inkwell("add-team acme --json", exits=1)["code"] == "conflict"
    assert "suspended" in inkwell("suspend-team acme") and service.mcp(team["api_key"]).status_code == 403
    assert "active" in inkwell("resume-team acme") and service.works(team["api_key"])
    assert "max_bytes: 5 MiB\nmax_rate: 60,000 (default)" in inkwell("quota acme --max-bytes 5MiB")
    inkwell("revoke-team acme")
    assert not service.works(team["api_key"])
    assert re.search(r"^acme +revoked +0 +0 B", inkwell("list-teams"), re.MULTILINE)
    assert "no team named 'nobody'" in inkwell("revoke-team nobody", exits=1)


def test_a_team_deleted_under_a_running_server_leaves_nothing_to_its_successor(service, inkwell):
    team, key = service.team()
    Agent(service.url, key).call("remember", title="Old", content="Old.", entry_type="idea")
    team_id = service.admin.show_team(team)["id"]
    assert team_id in service.instance.memories.team_ids()
    assert "--confirm" in inkwell(f"delete-team {team}", exits=2)
    inkwell(f"delete-team {team} --confirm {team}")
    sweep(service.instance.database, service.instance.memories)
    assert team_id not in service.instance.memories.team_ids()
    successor = Agent(service.url, last_word(inkwell(f"add-team {team}")))
    assert not service.works(key) and successor.call("list")["total"] == 0


def test_keys_are_added_rotated_and_revoked(service, inkwell):
    team, _ = service.team()
    old = last_word(inkwell(f"keys add bot --team {team} --role reader --expires 90d"))
    assert "remember" not in Agent(service.url, old).tools()
    new = last_word(inkwell(f"keys rotate bot --team {team} --overlap 0"))
    assert service.works(new) and not service.works(old)
    inkwell(f"keys revoke bot --team {team}")
    assert not service.works(new)
    assert re.findall(r"bot +reader +(\w+)", inkwell(f"keys list --team {team}")) == ["revoked", "expired"]


def test_people_are_invited_changed_and_removed(service, inkwell):
    team, name = service.team()[0], unique("ada")
    link = last_word(inkwell(f"members invite {name} --team {team} --public-url https://kb.example.test"))
    assert link.startswith("https://kb.example.test/join#") and name in inkwell(f"members list --team {team}")
    ada = service.visitor()
    ada.join(link, name)
    inkwell(f"members set-role {name} owner --team {team}")
    inkwell(f"people set-operator {name} true")
    assert re.search(rf"{name} +yes .* {team} \(owner\)", inkwell("people list"))
    assert "/join#" in inkwell(f"people reset-password {name}")
    inkwell(f"members remove {name} --team {team}")
    inkwell(f"people remove {name}")
    assert not ada.is_logged_in
    for invite, cancel in [
        (f"members invite bo --team {team}", f"members cancel --team {team}"),
        ("people invite-operator bo", "people cancel"),
    ]:
        link = inkwell(f"{invite} --json")
        inkwell(f"{cancel} {link['id']}")
        assert service.visitor().join(link["url"], "bo").status_code == 404


def test_grants_are_listed_and_revoked_without_knowing_the_admin_key(service, inkwell):
    team, _ = service.team()
    token = Connector(service.url).connect(service.visitor(ADMIN_KEY), team)["access_token"]
    grant = re.search(r"^(\S+) +Chat +admin key", inkwell(f"grants list --team {team}"), re.MULTILINE)[1]
    inkwell(f"grants revoke {grant} --team {team}")
    assert not service.works(token)


def test_the_schema_is_replaced_and_the_audit_log_shows_it(service, inkwell):
    team, _ = service.team()
    assert "not valid JSON" in inkwell(f"schema set - --team {team}", stdin="{", exits=1)
    inkwell(f"schema set - --team {team}", stdin='{"types": {"recipe": {}}}'.encode("utf-16"))
    assert list(json.loads(inkwell(f"schema show --team {team}"))["types"]) == ["recipe"]
    inkwell(f"schema reset --team {team}")
    assert re.findall(r"schema\.\w+", inkwell(f"audit --team {team}")) == ["schema.reset", "schema.saved"]
    assert '"command line","schema.saved"' in inkwell(f"audit --team {team} --action saved --csv")
    assert "turned off" in inkwell("status")


def test_up_makes_keys_on_its_first_run_and_keeps_them(tmp_path):
    with server_process(tmp_path, "up") as server:
        eventually(lambda: "claude mcp add" in server.log)
        admin_key, team_key = (
            re.search(rf"{kind} key +(ink_\S+)", server.log)[1] for kind in ("Admin", "Team")
        )
        assert setup_for("claude-code", f"{server.url}/mcp", team_key).text in server.log
        assert Agent(server.url, team_key).call("remember", title="Up", content="Up.", entry_type="idea")[
            "id"
        ]
        in_use = run_cli("up", data_path=tmp_path / "other", port=server.url.rpartition(":")[2])
        assert "another --port" in in_use.stderr and not (tmp_path / "other").exists()
    assert (tmp_path / ".admin-key").stat().st_mode & 0o077 == 0
    with server_process(tmp_path, "up") as server:
        assert Agent(server.url, team_key).call("list")["total"] == 1
        assert add_team(server.url, "second", admin_key)
        assert "claude mcp add" in server.log and admin_key not in server.log and "Team key" not in server.log


@pytest.mark.parametrize("client", CLIENTS)
def test_a_set_up_text_parses_and_carries_the_address_and_the_key(client):
    url, key = "http://[::1]:8192/mcp", "it's $HOME"
    text = setup_for(client, url, key).text
    words = json.dumps(json.loads(text)) if text.startswith("{") else "|".join(shlex.split(text))
    assert url in words and key in words
    assert not re.search("Bearer|KEY|AUTH", setup_for(client, url).text)
