"""The official MCP conformance suite's server scenarios, against a single user's server that asks for no key."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.clients import INKWELL, HttpClient, environment
from benchmarks.endure import Failed
from tests.support.servers import server_process

_ROOT = Path(__file__).parents[1]
_SUITE = _ROOT / "node_modules/@modelcontextprotocol/conformance/dist/index.js"
_OLDEST_NODE = 22

# Every scenario must pass unless it is named below, so a new release of the suite cannot go unheeded.
_NEED_A_CAPABILITY = {
    "logging-set-level": "logging",
    "completion-complete": "completions",
    "resources-subscribe": "subscribe",
    "resources-unsubscribe": "subscribe",
}
_NEED_A_SESSION = {"server-sse-multiple-streams", "server-sse-polling"}
# These ask by name for a tool, prompt or resource of the suite's own example server.
_NEED_A_FIXTURE = {
    *(
        f"tools-call-{kind}"
        for kind in ("simple-text", "image", "audio", "embedded-resource", "mixed-content")
    ),
    *(f"tools-call-{kind}" for kind in ("with-logging", "with-progress", "sampling", "elicitation")),
    *(f"prompts-get-{kind}" for kind in ("simple", "with-args", "embedded-resource", "with-image")),
    *(f"resources-{kind}" for kind in ("read-text", "read-binary", "templates-read")),
    *("json-schema-2020-12", "elicitation-sep1034-defaults", "elicitation-sep1330-enums"),
}


def run() -> list[dict]:
    """A row for each scenario that applies. Raises Failed if one fails, or if the suite cannot run."""
    with TemporaryDirectory() as scratch:
        node, data = _node(Path(scratch, "node")), Path(scratch, "data")
        path = {"PATH": os.pathsep.join([str(node.parent), os.environ.get("PATH", "")])}
        _output(_ROOT / "scripts/setup-node", env=os.environ | path)
        scenarios = re.findall(r"^\s*- (\S+)", _output(node, _SUITE, "list", "--server"), re.MULTILINE)
        _output(*INKWELL, "demo", "--data-path", data, env=environment("none"))  # or the lists would be empty
        with server_process(data) as server:
            offered = _capabilities(server.url)
            left_out = _NEED_A_FIXTURE | _NEED_A_SESSION
            left_out |= {name for name, needed in _NEED_A_CAPABILITY.items() if needed not in offered}
            rows = [
                _play(node, server.url, name, Path(scratch, name))
                for name in scenarios
                if name not in left_out
            ]
    if not rows:
        raise Failed("The suite listed no scenario that applies.")
    return rows


def _play(node: Path, url: str, scenario: str, results: Path) -> dict:
    command = [node, _SUITE, "server", "--url", f"{url}/mcp", "--scenario", scenario, "--output-dir", results]
    report = _output(*command, env={})  # no proxy variable may lead it off loopback
    checks = [check for file in results.rglob("checks.json") for check in json.loads(file.read_text())]
    statuses = Counter(check["status"] for check in checks)
    if statuses["FAILURE"] or statuses["WARNING"] or not statuses["SUCCESS"]:
        raise Failed(f"The scenario {scenario} did not pass:\n{report}")
    return {"scenario": scenario, "checks": len(checks) - statuses["INFO"], "passed": statuses["SUCCESS"]}


def _capabilities(url: str) -> set[str]:
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "check", "version": "1"},
    }
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    offered = HttpClient(int(url.rpartition(":")[2]), "none").post("/mcp", request)["result"]["capabilities"]
    return {*offered, *(name for name, is_on in offered.get("resources", {}).items() if is_on)}


def _node(prefix: Path) -> Path:
    """The one on the PATH if it is new enough, else one that micromamba installs under `prefix`."""
    if (node := shutil.which("node")) and int(
        _output(node, "--version")[1:].partition(".")[0]
    ) >= _OLDEST_NODE:
        return Path(node)
    if not shutil.which("micromamba"):
        raise Failed(
            f"The suite needs Node {_OLDEST_NODE} or later. Put that on the PATH, or micromamba to fetch it."
        )
    _output(
        "micromamba",
        "create",
        "--yes",
        "--quiet",
        "--prefix",
        prefix,
        "--channel",
        "conda-forge",
        "nodejs=24",
    )
    return prefix / "bin/node"


def _output(*command: str | Path, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)
    if done.returncode:
        raise Failed(f"`{' '.join(map(str, command))}` failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout
