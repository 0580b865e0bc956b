"""What `connect` prints is tried against a server."""

import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

from inkwell.cli import main
from inkwell.domain.clients import CLIENTS
from tests.support.clients import Agent, call


@pytest.fixture
def connect(tmp_path):
    return lambda *arguments, **env: CliRunner().invoke(
        main, ["connect", *arguments, "--data-path", str(tmp_path / "my data")], env=env
    )


@pytest.mark.parametrize("client", CLIENTS)
def test_every_client_is_given_the_address_and_the_key(connect, client):
    done = connect(client, INKWELL_PUBLIC_URL="https://kb.example.com", INKWELL_KEY="ink_abc")
    assert "https://kb.example.com/mcp" in done.stdout and "ink_abc" in done.stdout
    assert "ink_abc" not in done.stderr and done.stderr.strip()


@pytest.mark.parametrize("transport", [[], ["--stdio"]])
@pytest.mark.parametrize(
    ("client", "for_the_user"),
    [
        ("claude-code", "add --scope user "),
        ("gemini", "add -s user "),
        ("cursor", "~/.cursor/mcp.json"),
        ("vscode", "Open User Configuration"),
    ],
)
def test_a_client_that_can_be_set_up_for_one_project_is_set_up_for_all(
    connect, client, for_the_user, transport
):
    assert for_the_user in connect(client, *transport).output


def test_the_manuals_add_it_to_claude_code_for_all_projects():
    root = Path(__file__).parents[2]
    pages = [root / "README.md", *root.glob("docs/*.md"), *root.glob("plugins/**/*.md")]
    lines = [line for page in pages for line in re.findall(r"claude mcp add .*", page.read_text())]
    assert lines and all("--scope user" in line for line in lines)


def test_chatgpt_is_told_to_turn_on_developer_mode(connect):
    assert "Developer mode" in connect("chatgpt", "--url", "https://kb.example.com").stderr


@pytest.mark.parametrize("ending", ["", "/", "/mcp/"])
def test_the_printed_configuration_reaches_the_team(connect, shop, ending):
    server = json.loads(connect("cursor", "--url", shop.url + ending, "--key", shop.key).stdout)[
        "mcpServers"
    ]["inkwell"]
    answer = Agent(shop.url).post("resources/list", path=server["url"], headers=server["headers"])
    assert shop.hub in answer.text


def test_a_stand_in_appears_only_where_a_key_is_needed(connect, tmp_path):
    assert (
        connect("claude-code").stdout
        == "claude mcp add --scope user --transport http inkwell http://127.0.0.1:8192/mcp\n"
    )
    assert "Bearer YOUR_KEY" in connect("claude-code", "--url", "https://kb.example.com").stdout
    (tmp_path / "my data/teams").mkdir(parents=True)
    assert "Bearer YOUR_KEY" in connect("claude-code").stdout
    assert "holds teams" in connect("claude-code", "--stdio").stderr


async def test_the_stdio_configuration_starts_a_server(connect, tmp_path):
    server = json.loads(connect("claude-desktop", "--stdio").stdout)["mcpServers"]["inkwell"]
    assert shlex.split(connect("codex", "--stdio").stdout)[5:] == [server["command"], *server["args"]]
    async with Client(StdioServerParameters(**server, env={"INKWELL_EMBEDDING_MODEL": "none"})) as client:
        saved = await call(client, "remember", title="A", content="B", entry_type="idea")
    assert (tmp_path / f"my data/entries/{saved['id']}.md").exists()


def test_hosted_clients_need_https_and_get_no_key(connect):
    assert (
        connect("chatgpt", "--url", "https://kb.example.com", "--key", "k").stdout
        == "https://kb.example.com/mcp\n"
    )
    for arguments in (["claude-ai"], ["chatgpt", "--stdio"], ["cursor", "--url", "kb.example.com"]):
        done = connect(*arguments)
        assert done.exit_code == 1 and "--url" in done.stderr
