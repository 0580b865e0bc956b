"""What needs no memory: every command's flags, misspelt calls, bad settings, and `connect`."""

import re

from tests.compatibility.callers import Commands

_MISSPELT = (
    "serch retry",
    "search",
    "search retry --limit many",
    "search retry --limt 1",
    "recall",
    "recall x --hops two",
    "forget",
    "undo",
    "import",
    "export --format zip",
    "add-team",
    "delete-team web",
    "keys list",
    "keys add ci --team web --role owner",
    "keys burn ci --team web",
    "members invite x --team web --role boss",
    "members set-role x boss --team web",
    "people set-operator x perhaps",
    "schema set unheard-of.json --team web",
    "backup",
    "backup --dest backups --keep 0",
    "restore",
    "connect notepad",
    "dashboard --port 70000",
    "up --port http",
    "--transport pigeon status",
)
_GROUPS = {
    "keys": "list add rotate revoke",
    "grants": "list revoke",
    "members": "list invite cancel set-role remove",
    "people": "list invite-operator cancel set-operator reset-password remove",
    "schema": "show set reset",
}
_COMMANDS = """up serve dashboard demo connect search recall remember forget history undo doctor rebuild import
export add-team list-teams suspend-team resume-team revoke-team delete-team quota audit status backup restore
copy-database"""


def play(tape, launcher):
    inkwell = Commands(tape, launcher, "data")
    grouped = [f"{group} {command}" for group, commands in _GROUPS.items() for command in commands.split()]
    for command in ("", *_COMMANDS.split(), *grouped):
        done = inkwell.quietly(f"{command} --help")
        spellings = re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)", done.stdout.partition("Options:")[2], re.M)
        flags = {flag: True for spelling in spellings for flag in spelling.split(", ")}
        tape.note(f"{command} --help", {"exit": done.returncode, "flags": flags})
    tape.note("--version", {"version": inkwell.quietly("--version").stdout.split()[-1]})
    for line in _MISSPELT:
        inkwell(line)
    inkwell("status", port="http")
    inkwell("up", admin_api_key="short", port=0)
    tape.note("serve --multi-tenant", {"exit": inkwell.quietly("serve --multi-tenant").returncode})
    _connecting(inkwell)


def _connecting(inkwell):
    for client in (
        "claude-code",
        "codex",
        "cursor",
        "vscode",
        "gemini",
        "claude-desktop",
        "claude-ai",
        "chatgpt",
    ):
        inkwell(f"connect {client} --url https://kb.example.com --key throwaway")
        inkwell(f"connect {client} --stdio")
    inkwell("connect Claude-Code --port 9000")
    inkwell("connect codex", url="https://kb.example.com/mcp/")
    inkwell("connect codex --url kb.example.com")
