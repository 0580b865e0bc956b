"""How each agent client is pointed at an Inkwell: for all of a user's projects, not only the current one."""

import json
import re
import shlex
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from inkwell.domain.errors import InvalidArgument

# These run on their makers' servers and take no key: a person logs in through OAuth.
HOSTED_CLIENTS = {"claude-ai": "claude.ai", "chatgpt": "ChatGPT"}
_HOSTED_STEPS = {
    "claude-ai": "Add a custom connector with this address, choose OAuth if asked, and log in to Inkwell "
    "when it opens.",
    "chatgpt": "On the web, turn on Developer mode under Settings > Security and login. Then open Plugins, select the "
    "plus button, enter this address, choose OAuth, and log in to Inkwell when it opens.",
}
_TERMINAL = "Run this in a terminal."
KEY_STAND_IN = "YOUR_KEY"


@dataclass(frozen=True, slots=True)
class Setup:
    client: str  # as typed on the command line
    title: str
    where: str  # what to do with the text
    text: str


def setups(url: str, key: str = "") -> list[Setup]:
    """`url` ends in /mcp. Without a key, for a server that asks for none."""
    header = ["--header", f"Authorization: Bearer {key}"] if key else []
    remote = {"url": url, **({"headers": {"Authorization": f"Bearer {key}"}} if key else {})}
    return [
        Setup(
            "claude-code",
            "Claude Code",
            _TERMINAL,
            _shell("claude mcp add --scope user --transport http inkwell", url, *header),
        ),
        _codex(url, key),
        Setup(
            "cursor",
            "Cursor",
            "Add this to ~/.cursor/mcp.json.",
            _json({"mcpServers": {"inkwell": remote}}),
        ),
        Setup(
            "vscode",
            "VS Code",
            'Run "MCP: Open User Configuration" from the Command Palette, and add this to the mcp.json that opens.',
            _json({"servers": {"inkwell": {"type": "http", **remote}}}),
        ),
        Setup(
            "gemini",
            "Gemini CLI",
            _TERMINAL,
            _shell("gemini mcp add -s user -t http", *header, "inkwell", url),
        ),
        _claude_desktop(url, key),
    ]


def setup_for(client: str, url: str, key: str = "") -> Setup:
    return {setup.client: setup for setup in setups(url, key)}[client]


def stdio_setup(client: str, folder: Path) -> Setup:
    """For a client that starts Inkwell itself."""
    # By its full path, since a client started from a desktop has another PATH than this process.
    # -P keeps the project that the client runs in off the import path.
    command = [sys.executable, "-P", "-m", "inkwell", "--data-path", str(folder)]
    server = {"command": command[0], "args": command[1:]}
    texts = {
        "claude-code": _shell("claude mcp add --scope user inkwell --", *command),
        "codex": _shell("codex mcp add inkwell --", *command),
        "cursor": _json({"mcpServers": {"inkwell": server}}),
        "vscode": _json({"servers": {"inkwell": {"type": "stdio", **server}}}),
        "gemini": _shell("gemini mcp add -s user inkwell", command[0], "--", *command[1:]),
        "claude-desktop": _json({"mcpServers": {"inkwell": server}}),
    }
    setup = setup_for(client, "")
    return replace(setup, where=setup.where.partition(". ")[0].rstrip(".") + ".", text=texts[client])


def hosted_setup(client: str, url: str) -> Setup:
    title = HOSTED_CLIENTS[client]
    if not url.startswith("https://"):
        raise InvalidArgument(f"{title} reaches only a public HTTPS address. Pass yours with --url.")
    return Setup(client, title, _HOSTED_STEPS[client], url)


def _codex(url: str, key: str) -> Setup:
    command = _shell("codex mcp add inkwell --url", url)
    if not key:
        return Setup("codex", "Codex", _TERMINAL, command)
    return Setup(
        "codex",
        "Codex",
        "Run this in a terminal, and put the first line in your shell's profile too.",
        f"export INKWELL_KEY={shlex.quote(key)}\n{command} --bearer-token-env-var INKWELL_KEY",
    )


def _claude_desktop(url: str, key: str) -> Setup:
    """Its configuration file takes only stdio servers, so a bridge carries the calls."""
    arguments = ["-y", "mcp-remote", url]
    parts = urlsplit(url)
    if parts.scheme == "http" and parts.hostname not in ("localhost", "127.0.0.1"):
        arguments.append("--allow-http")
    server: dict[str, object] = {"command": "npx", "args": arguments}
    if key:
        # Through a variable, since some platforms split an argument at its space.
        arguments += ["--header", "Authorization:${AUTH}"]
        server["env"] = {"AUTH": f"Bearer {key}"}
    return Setup(
        "claude-desktop",
        "Claude Desktop",
        "Add this to claude_desktop_config.json. It needs Node.js.",
        _json({"mcpServers": {"inkwell": server}}),
    )


def _shell(command: str, *arguments: str) -> str:
    # Double quotes where they are safe: Windows' command prompt knows no others.
    quoted = [
        f'"{word}"' if re.fullmatch(r"[\w:.=/+-]*( [\w:.=/+-]+)+", word) else shlex.quote(word)
        for word in arguments
    ]
    return " ".join([command, *quoted])


def _json(value: object) -> str:
    return json.dumps(value, indent=2)


CLIENTS = tuple(setup.client for setup in setups(""))
