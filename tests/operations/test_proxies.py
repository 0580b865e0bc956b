"""Agents and OAuth discovery, through the real Caddy and nginx."""

import json

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.operations.sites import idea
from tests.support.clients import bearer, call
from tests.support.servers import ADMIN_KEY, server_thread
from tests.support.service import live_service


async def test_mcp_login_and_oauth_discovery_pass_through(front, tmp_path):
    settings = {"public_url": front.url, "trusted_proxies": "127.0.0.1"}
    with live_service(tmp_path / "data", **settings) as service, front.before(service):
        _, key = service.team()
        for mode in ("legacy", "auto"):
            async with (
                front.client(httpx2, headers=bearer(key)) as http,
                Client(streamable_http_client(f"{front.url}/mcp", http_client=http), mode=mode) as agent,
            ):
                saved = await call(agent, "remember", **idea(mode, content="word " * 50_000))
                assert (await call(agent, "search", query=mode))["results"][0]["id"] == saved["id"]

        async with front.client() as http:
            challenge = (await http.post("/mcp", json={})).headers["www-authenticate"]
            resource = (
                await http.get(challenge.partition('resource_metadata="')[2].partition('"')[0])
            ).json()
            issuer = (await http.get("/.well-known/oauth-authorization-server")).json()
            assert (
                resource["resource"] == f"{front.url}/mcp"
                and issuer["token_endpoint"] == f"{front.url}/token"
            )

            claims = {"Origin": front.url, "X-Forwarded-For": "203.0.113.9"}
            login = await http.post("/login", data={"api_key": ADMIN_KEY}, headers=claims)
            assert (
                login.headers["set-cookie"].startswith("__Host-") and "Secure" in login.headers["set-cookie"]
            )
            console = await http.get(login.headers["location"])
            assert console.status_code == 200 and "max-age" in console.headers["strict-transport-security"]
        assert service.admin.list_events()["events"][0]["detail"] == "from 127.0.0.2"


async def test_a_single_users_sse_passes_through_unbuffered(front, tmp_path):
    settings = {"transport": "sse", "public_url": front.url, "api_key": "mine"}
    hello = {
        "protocolVersion": "2024-11-05",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    with server_thread(tmp_path / "data", **settings) as server, front.before(server):
        async with front.client(headers=bearer("mine")) as http, http.stream("GET", "/sse") as stream:
            events = (line[6:] async for line in stream.aiter_lines() if line.startswith("data: "))
            endpoint = await anext(events)
            await http.post(
                endpoint, json={"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
            )
            assert json.loads(await anext(events))["result"]["serverInfo"]["name"] == "inkwell"
            await http.post(endpoint, json={"jsonrpc": "2.0", "method": "notifications/initialized"})
            remember = {"name": "remember", "arguments": idea("Streamed")}
            await http.post(
                endpoint, json={"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": remember}
            )
            assert json.loads(await anext(events))["result"]["structuredContent"]["action"] == "created"
