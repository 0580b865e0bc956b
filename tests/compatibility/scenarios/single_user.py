"""A single user's servers: `inkwell dashboard` with no key, and MCP with the dashboard behind a key."""

from tests.compatibility import seed
from tests.compatibility.callers import McpOverHttp, Web
from tests.compatibility.scenarios.rest import every_route, from_other_sites, with_a_login
from tests.compatibility.servers import announcement, serving
from tests.support.servers import free_port
from tests.support.service import http_client

KEY = "throwaway-key-0123456789-abcdefghij"


def without_a_key(tape, launcher):
    data = seed.plant(tape.folder / "data")
    with launcher.running(
        ["dashboard", "--data-path", data, "--host", "127.0.0.1", "--port", 0, "--json"]
    ) as process:
        started = announcement(process)
        url = started["url"]
        tape.name_server(url)
        tape.note("dashboard --json", started)
        every_route(Web(tape, url))
        from_other_sites(tape, url, None)
        tape.note("GET /api/openapi.json", {"status": http_client(url).get("/api/openapi.json").status_code})
    tape.note("SIGTERM", {"exit": process.returncode})


def with_a_key(tape, launcher):
    data, port = seed.plant(tape.folder / "data"), free_port()
    with serving(launcher, data, api_key=KEY, enable_dashboard=1, port=port, dashboard_port=port) as url:
        tape.name_server(url)
        every_route(Web(tape, url, KEY))
        for who, key in (("no key", None), ("wrong key", "wrong")):
            for path in ("/api/tags", "/api/session", "/api/openapi.json", "/metrics", "/healthz", "/readyz"):
                Web(tape, url, key, f"[{who}]")(f"GET {path}")
            McpOverHttp(tape, url, key, f"[{who}]")("tags")
        McpOverHttp(tape, url, KEY)("tags")
        browser = http_client(url)
        browser.post("/login", data={"api_key": KEY})
        with_a_login(tape, url, browser)
        Web(tape, url, KEY)("GET /admin/api/teams")
