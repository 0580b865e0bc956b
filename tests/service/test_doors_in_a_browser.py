"""Logging in, joining and consenting in Chromium, with Back, reloads and double clicks."""

from playwright.sync_api import expect

from tests.support.servers import ADMIN_KEY
from tests.support.service import PASSWORD

expect.set_options(timeout=30_000)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def log_in(page, name, password=PASSWORD):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    button(page, "Log in").click()


def expect_login_of(page, name):
    expect(page.get_by_title("Your account")).to_have_text(name)


def test_a_login_leads_to_the_memory_and_never_back_to_the_form(service, open_page):
    page = open_page("/login", ADMIN_KEY)
    if not service.admin.list_teams()["teams"]:
        expect(page).to_have_url("/admin")
    team, _ = service.team()
    button(page, "Log out").click()

    page.get_by_label("Team key or admin key").fill("mistyped")
    button(page, "Use the key").click()
    expect(page.get_by_role("alert")).to_contain_text("unknown")
    page.wait_for_load_state()
    page.get_by_label("Team key or admin key").fill(ADMIN_KEY)
    button(page, "Use the key").click()
    memory = page.get_by_role("link", name="Entries", exact=True)
    expect(memory).to_be_visible()
    for _ in ("the refused form", "the empty form"):
        page.go_back()
        expect(memory).to_be_visible()
    page.goto("/login?next=/admin/people")
    expect(page).to_have_url("/admin/people")

    person = service.person(team, "writer")
    page.goto("/logout")
    page.get_by_role("link", name="Switch account").click()
    log_in(page, person.name)
    expect_login_of(page, person.name)
    page.go_back()
    expect(memory).to_be_visible()


def test_a_form_from_the_browsers_cache_gives_way_to_a_login(service, open_page):
    page = open_page("/login")
    page.request.post("/login", form={"api_key": service.team()[1]})
    # Playwright turns that cache off, so the test sends the event that the browser would.
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(button(page, "Log out")).to_be_visible()
