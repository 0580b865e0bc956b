"""Single-user mode, through the official client."""

import json
import signal
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client

from tests.support.clients import bearer, call, official_client
from tests.support.servers import INKWELL, environment, run_cli, server_process

KEY = "a-single-user-key"


@asynccontextmanager
async def connected(transport, mode, folder, **settings):
    if transport == "stdio":
        server = StdioServerParameters(
            command=INKWELL[0], args=[*INKWELL[1:], "--data-path", str(folder)], env=environment(**settings)
        )
        async with Client(stdio_client(server, errlog=sys.__stderr__), mode=mode) as client:
            yield client
        return
    with server_process(folder, "--transport", transport, api_key=KEY, **settings) as server:
        paths = [("GET", "/sse"), ("POST", "/messages/")] if transport == "sse" else [("POST", "/mcp")]
        for method, path in paths:
            for key in (None, "wrong"):
                assert httpx.request(method, server.url + path, headers=bearer(key)).status_code == 401
        if transport == "sse":
            connection = Client(sse_client(f"{server.url}/sse", headers=bearer(KEY)), mode=mode)
        else:
            connection = official_client(server.url, KEY, mode)
        async with connection as client:
            yield client
    assert server.process.returncode == 0


@pytest.mark.parametrize(
    ("transport", "mode"),
    [("stdio", "legacy"), ("stdio", "auto"), ("sse", "legacy"), ("streamable-http", "auto")],
)
async def test_all_nine_tools_work_and_queries_are_logged(transport, mode, tmp_path):
    log = tmp_path / "queries.jsonl"
    async with connected(transport, mode, tmp_path / "data", query_log=log) as client:
        assert "Search first" in client.instructions
        assert len((await client.list_tools()).tools) == 9
        saved = await call(
            client, "remember", title="Tabs", content="Use tabs.", tags="a", entry_type="preference"
        )
        found = await call(client, "search", query="tabs ghp_" + "aB3dE" * 8)
        assert (found["results"][0]["id"], "turned off" in found["degraded"]) == (saved["id"], True)
        assert (await call(client, "recall", entry_id=saved["id"]))["content"] == "Use tabs."
        assert (await call(client, "list"))["count"] == (await call(client, "tags"))["count"] == 1
        assert (await call(client, "rebuild"))["entries_indexed"] == 1
        assert (await call(client, "doctor"))["checks"]["missing_body_field"]["ids"] == [saved["id"]]
        assert (await call(client, "resolve", entry_id=saved["id"], verdict="still_holds"))[
            "action"
        ] == "confirmed"
        assert (await call(client, "forget", entry_id=saved["id"]))["success"]
        assert (await call(client, "recall", entry_id=saved["id"]))["code"] == "not_found"
        assert (await call(client, "remembr"))["code"] == "invalid_argument"
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert all(line.pop("ts") for line in lines)
    assert lines == [
        {"tool": "search", "query": "tabs [GitHub token]", "returned_ids": [saved["id"]]},
        {"tool": "recall", "entry_id": saved["id"], "found": True},
        {"tool": "recall", "entry_id": saved["id"], "found": False},
    ]


NOISY_AND_STUCK = """
import os, time
from inkwell.cli import main
from inkwell.index.models import ModelLoader
def never_loads(self):
    print("noise from a library", flush=True)
    os.write(1, b"noise from C\\n")
    time.sleep(600)
ModelLoader._load = never_loads
main()
"""


def test_stdio_answers_while_a_noisy_model_loads_and_ends_cleanly_on_sigterm(tmp_path):
    (tmp_path / "entries").mkdir()
    (tmp_path / "entries/a.md").write_text("walrus")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    settings = environment(data_path=tmp_path, embedding_model="slow/model")
    with subprocess.Popen(
        [sys.executable, "-c", NOISY_AND_STUCK], env=settings, text=True, **pipes
    ) as server:

        def request(method, **params):
            print(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
                file=server.stdin,
                flush=True,
            )
            return json.loads(server.stdout.readline())

        try:
            request(
                "initialize",
                protocolVersion="2025-06-18",
                capabilities={},
                clientInfo={"name": "t", "version": "1"},
            )
            found = request("tools/call", name="search", arguments={"query": "walrus"})["result"][
                "structuredContent"
            ]
            assert (found["count"], "loading" in found["degraded"]) == (1, True)
            half_a_pair = request("tools/call", name="search", arguments={"query": "\ud83d"})
            assert half_a_pair["result"]["structuredContent"]["count"] == 0
        finally:
            server.send_signal(signal.SIGTERM)
        assert (server.wait(30), server.stdout.read()) == (0, "")
        assert "noise from C" in server.stderr.read()


def test_calls_sent_just_before_the_end_of_input_are_answered(tmp_path):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    fact = {"name": "remember", "arguments": {"title": "a", "content": "b", "entry_type": "idea"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"id": 2, "method": "tools/call", "params": fact},
    ]
    done = run_cli(
        stdin="".join(json.dumps({"jsonrpc": "2.0", **sent}) + "\n" for sent in messages), data_path=tmp_path
    )
    assert json.loads(done.stdout.splitlines()[-1])["result"]["structuredContent"]["action"] == "created"


async def test_doctor_tells_a_stdio_client_how_far_it_is(memory):
    memory.add("Anything")
    told = []

    async def note(progress, total, message):
        told.append(message)

    async with connected("stdio", "legacy", memory.folder) as client:
        await client.call_tool("doctor", {}, progress_callback=note)
    assert told[0].endswith(" of 1")
