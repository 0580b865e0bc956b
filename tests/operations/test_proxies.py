"""The real Caddy and nginx, with the shipped configuration and a local certificate, on loopback."""

import json
import os
import ssl
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.operations.sites import idea
from tests.support.clients import bearer, call
from tests.support.programs import require
from tests.support.servers import ADMIN_KEY, accepts_connections, eventually, free_port, server_thread
from tests.support.service import live_service

DEPLOY = Path(__file__).parents[2] / "deploy"
DOMAIN = "kb.example.com"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificate")
    options = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={DOMAIN}"
    files = f"-addext subjectAltName=DNS:{DOMAIN} -keyout privkey.pem -out fullchain.pem"
    subprocess.run(
        [require("openssl"), *options.split(), *files.split()], cwd=folder, check=True, capture_output=True
    )
    return folder


def shipped(name, replacements):
    text = (DEPLOY / name).read_text()
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, new)
    return text


def caddy(folder, certificate, port, upstream):
    # It must ask no certificate authority, touch no trust store and listen nowhere else.
    confined = "admin off\nauto_https off\nskip_install_trust\nocsp_stapling off\ndefault_bind 127.0.0.1"
    (folder / "Caddyfile").write_text(shipped("Caddyfile", {"admin off": confined}))
    variables = {
        "INKWELL_DOMAIN": f"{DOMAIN}:{port}",
        "INKWELL_UPSTREAM": upstream,
        "INKWELL_TLS": f"tls {certificate}/fullchain.pem {certificate}/privkey.pem",
    }
    return [require("caddy"), "run", "--config", folder / "Caddyfile"], variables


def nginx(folder, certificate, port, upstream):
    ours = {
        "listen 80;": f"listen 127.0.0.1:{free_port()};",
        "listen 443 ": f"listen 127.0.0.1:{port} ",
        "127.0.0.1:8192": upstream,
        f"/etc/letsencrypt/live/{DOMAIN}": str(certificate),
        "/var/log/nginx": str(folder),
    }
    scratch = "".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    main = (
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {scratch}\n"
    )
    (folder / "nginx.conf").write_text(main + shipped("nginx.conf", ours) + "}")
    return [require("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"], {}


@dataclass
class Front:
    """Clients call the public name; the connection goes to loopback without a look-up."""

    configure: object
    folder: Path
    certificate: Path
    port: int

    @property
    def url(self):
        return f"https://{DOMAIN}:{self.port}"

    @contextmanager
    def before(self, server):
        arguments, variables = self.configure(
            self.folder, self.certificate, self.port, server.url.split("/")[2]
        )
        home = {"HOME": str(self.folder), "PATH": os.defpath}
        with (self.folder / "log").open("w") as log:
            process = subprocess.Popen(arguments, env=home | variables, stdout=log, stderr=log)
        try:
            eventually(lambda: process.poll() is not None or accepts_connections(self.port))
            assert process.poll() is None, (self.folder / "log").read_text()
            yield
        finally:
            process.kill()
            process.wait()

    def client(self, library=httpx, **options):
        trust = ssl.create_default_context(cafile=self.certificate / "fullchain.pem")

        class ToLoopback(library.AsyncHTTPTransport):
            async def handle_async_request(self, request):
                url, extensions = request.url.copy_with(host="127.0.0.1"), {"sni_hostname": DOMAIN}
                direct = library.Request(request.method, url, headers=request.headers, stream=request.stream)
                direct.extensions = request.extensions | extensions
                return await super().handle_async_request(direct)

        # From a second loopback address, to tell the client from the proxy.
        transport = ToLoopback(verify=trust, local_address="127.0.0.2")
        return library.AsyncClient(base_url=self.url, transport=transport, timeout=60, **options)


@pytest.fixture(params=[caddy, nginx])
def front(request, certificate, tmp_path):
    return Front(request.param, tmp_path, certificate, free_port())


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
