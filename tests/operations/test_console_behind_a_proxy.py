"""The console in Chromium, over TLS through the real Caddy and nginx."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.operations.proxies import DOMAIN
from tests.support.programs import require
from tests.support.servers import ADMIN_KEY
from tests.support.service import Connector, live_service


@pytest.fixture(scope="module")
def chromium():
    """Finds the public name on loopback, and no other name at all. Under localhost, cookies have laxer rules."""
    confined = [f"--host-resolver-rules=MAP {DOMAIN} 127.0.0.1, MAP * ~NOTFOUND", "--no-proxy-server"]
    path = require("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *confined])
        yield browser
        browser.close()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_an_operator_logs_in_sends_forms_consents_and_logs_out(chromium, front, tmp_path):
    with (
        live_service(tmp_path / "data", public_url=front.url, trusted_proxies="127.0.0.1") as service,
        front.before(service),
        chromium.new_context(base_url=front.url, ignore_https_errors=True) as profile,
    ):
        page, problems = profile.new_page(), []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.goto("/admin")
        page.get_by_label("Team key or admin key").fill(ADMIN_KEY)
        press(page, "Use the key")
        page.get_by_label("New team").fill("payments")
        (cookie,) = profile.cookies()
        assert (cookie["name"], cookie["secure"], cookie["httpOnly"]) == ("__Host-inkwell_login", True, True)
        press(page, "Create team")
        expect(page.locator("details pre").first).to_contain_text(f"{front.url}/mcp")

        callback = f"{front.url}/static/theme.js"
        connector = Connector(service.url, redirect_uris=[callback])
        page.goto(connector.authorize(redirect_uri=callback).request.url.raw_path.decode())
        assert not problems
        press(page, "Allow")
        page.wait_for_url(f"{callback}?*")
        answer = dict(parse_qsl(urlsplit(page.url).query))
        assert (
            answer["iss"] == front.url and connector.redeem(answer["code"], redirect_uri=callback).is_success
        )

        page.goto("/admin")
        page.get_by_label("New team").fill("forged")
        page.locator("main [name=csrf_token]").evaluate("field => field.value = 'stale'")
        press(page, "Create team")
        expect(page.get_by_role("alert")).to_contain_text("earlier login")
        assert service.sql("SELECT name FROM teams") == [("payments",)]

        page.goto("/admin")
        press(page, "Log out")
        page.wait_for_url(f"{front.url}/login")
        assert not profile.cookies()
