"""The console in Chromium."""

from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from tests.support.clients import Agent
from tests.support.servers import ADMIN_KEY
from tests.support.service import PASSWORD, Connector

MARKUP = '"><img src=x onerror=alert(1)><b id=pwned>'


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def test_an_operator_logs_in_makes_a_team_and_a_key_and_revokes_it(service, open_page):
    page = open_page("/admin", ADMIN_KEY)
    page.get_by_label("New team").fill("Payments EU")
    press(page, "Create team")
    expect(page.get_by_role("alert")).to_contain_text("lower-case letters")
    expect(page.get_by_label("New team")).to_have_value("Payments EU")
    page.get_by_label("New team").fill("payments")
    press(page, "Create team")
    page.get_by_role("link", name="Done").click()

    page.get_by_label("New key's name").fill("reviewer")
    press(page, "Create key")
    page.wait_for_selector("#new-key")
    page.wait_for_load_state()
    press(page, "Copy key")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    key = page.evaluate("navigator.clipboard.readText()")
    expect(page.locator("summary")).to_have_text(
        ["Claude Code", "Codex", "Cursor", "VS Code", "Gemini CLI", "Claude Desktop"]
    )
    assert all(key in text for text in page.locator("details pre").all_text_contents())
    assert Agent(service.url, key).call("remember", title="Hi", content="Hi.", entry_type="idea")["id"]

    page.get_by_role("link", name="Done").click()
    page.wait_for_url("**/keys")
    assert key not in page.content()
    row = page.get_by_role("row").filter(has_text="reviewer")
    press(row, "Revoke")
    press(page.get_by_role("dialog"), "Go back")
    assert service.works(key)
    press(row, "Revoke")
    press(page.get_by_role("dialog"), "Revoke")
    expect(page.get_by_role("status")).to_have_text("The key is revoked.")
    assert not service.works(key)

    press(page, "Log out")
    page.wait_for_url("**/login")
    page.goto("/admin")
    expect(page.get_by_role("heading")).to_have_text("Log in")


def test_an_invited_owner_joins_rotates_a_key_and_keeps_a_refused_schema_draft(service, open_page):
    team, old_key = service.team()
    page = open_page(service.admin.invite_member(team, "grace", "owner")["url"])
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    assert "#" not in page.url
    press(page, "Make my account")
    page.get_by_role("link", name=team).click()
    page.get_by_role("link", name="Keys").click()
    press(page, "Rotate")
    page.get_by_label("The old key stops working").select_option("at once")
    press(page, "Rotate key")
    assert service.works(page.locator("#new-key").inner_text()) and not service.works(old_key)

    page.get_by_role("link", name="Schema").click()
    draft = '{"types": {"</textarea>": {}}'
    page.get_by_label("Schema").fill(draft)
    press(page, "Save schema")
    expect(page.get_by_role("alert")).to_contain_text("not valid JSON")
    expect(page.get_by_label("Schema")).to_have_value(draft)


def test_consent_leads_through_the_login_and_back_to_the_client(service, open_page):
    team, key = service.team()
    # Another origin than the console's, which a form may not reach under the usual policy.
    callback = service.url.replace("127.0.0.1", "localhost") + "/static/theme.js"
    connector = Connector(service.url, redirect_uris=[callback])
    page = open_page(str(connector.authorize(redirect_uri=callback).request.url), key)
    expect(page.get_by_label("Team")).to_have_value(team)
    page.get_by_label("Reader").check()
    press(page, "Allow")
    page.wait_for_url(f"{callback}?*")
    code = dict(parse_qsl(urlsplit(page.url).query))["code"]
    assert connector.redeem(code, redirect_uri=callback).json()["scope"] == "read"


def test_someone_in_several_teams_must_choose_one_to_allow_but_not_to_deny(service, open_page):
    service.team(), service.team()
    callback = f"{service.url}/static/theme.js"
    request = Connector(service.url, redirect_uris=[callback]).authorize(redirect_uri=callback).request
    page = open_page(str(request.url), ADMIN_KEY)
    expect(page.locator("select:invalid")).to_have_value("")
    press(page, "Deny")
    page.wait_for_url(f"{callback}?error=access_denied*")


def test_names_that_hold_markup_stay_text_on_every_page(service, open_page):
    team, _ = service.team()
    key = service.admin.create_key(team, MARKUP)["api_key"]
    service.admin.invite_member(team, MARKUP)
    connector = Connector(service.url, client_name=MARKUP)
    connector.connect(service.person(team, "writer", MARKUP), team)
    operator, holder = open_page("/admin", ADMIN_KEY), open_page("/admin", key)
    for page, path in [
        *((operator, f"/admin/teams/{team}/{tab}") for tab in ("keys", "members", "grants", "audit")),
        (operator, "/admin/people"),
        (operator, f"/admin/audit?actor={MARKUP}"),
        (operator, f"/admin/teams/{MARKUP}"),
        (operator, connector.authorize().headers["location"]),
        (holder, "/admin/account"),
    ]:
        page.goto(path)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("#pwned, main img").count() == 0
