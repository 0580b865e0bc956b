"""Sharing, personal keys and leavers, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.service.test_console_in_a_browser import MARKUP, press
from tests.support.clients import Agent
from tests.support.personal_notes import write_in_space
from tests.support.servers import ADMIN_KEY
from tests.support.service import unique


def confirm(page, within, name):
    page.wait_for_load_state()  # for its scripts
    press(within, name)
    press(page.get_by_role("dialog"), name)


def click_twice(page, name):
    """The second click comes while the first is on its way."""
    page.wait_for_load_state()
    with page.expect_event("load"):
        page.get_by_role("button", name=name, exact=True).evaluate(
            "async (button) => { button.click(); await new Promise(setTimeout); button.click(); }"
        )


def test_a_reader_connects_an_agent_once_however_they_click_and_reload(service, open_page):
    team, _ = service.team()
    ana, ben = service.person(team, "reader"), service.person(team, "writer")
    page = open_page("/admin", person=ana)
    page.get_by_role("link", name="Connect an agent").click()
    page.get_by_label("Where you will use it").fill(MARKUP)
    click_twice(page, "Make my key")
    key = page.locator("#new-key").inner_text()
    assert [key in text for text in page.locator("details pre").all_text_contents()] == [True] * 6
    note = {"title": "Tabs", "content": "I use tabs.", "entry_type": "idea", "space": "personal"}
    agent = Agent(service.url, key)
    assert agent.call("recall", entry_id=agent.call("remember", **note)["id"])["author"] == ana.name

    page.wait_for_load_state()
    page.reload()
    expect(page.get_by_role("cell", name=MARKUP)).to_have_count(1)
    assert key not in page.content()
    expect(open_page("/admin/connect", person=ben).get_by_role("table")).to_have_count(0)

    stale = open_page("/admin/connect", person=ana)
    for tab in (page, stale):
        confirm(tab, tab.get_by_role("table"), "Revoke")
        expect(tab.get_by_role("status")).to_have_text("The key is revoked.")
    assert not service.works(key)

    service.admin.remove_member(team, ana.id)
    stale.get_by_label("Where you will use it").fill("too late")
    press(stale, "Make my key")
    expect(stale.get_by_role("alert")).to_contain_text(f"You are not in the team {team}")


def test_an_owner_shares_a_team_and_a_stale_tab_does_no_harm(service, open_page):
    (team, _), (other, other_key) = service.team(), service.team()
    owner = service.person(team, "owner")
    service.admin.set_role(other, owner.id, "writer")
    page, stale = (open_page(f"/admin/teams/{team}/sharing", person=owner) for _ in range(2))
    for tab in (page, stale):
        tab.get_by_label("Share with", exact=False).select_option(other)
        click_twice(tab, "Share")
        expect(tab.get_by_role("list", name="Readers").get_by_role("listitem")).to_have_count(1)
    assert service.instance.by_token(other_key).space(team)

    subscriber = open_page(f"/admin/teams/{other}/sharing", person=service.person(other, "reader"))
    expect(subscriber.get_by_role("list", name="Shared with this team")).to_have_text(team)
    expect(subscriber.get_by_role("main").get_by_role("button")).to_have_count(0)

    for tab in (page, stale):
        confirm(tab, tab.get_by_role("list", name="Readers"), "Stop sharing")
        expect(tab.get_by_text(f"No other team reads {team}.")).to_be_visible()
    assert [action for _, action, _ in service.actions(team=team, action="sharing.")] == [
        "sharing.started",
        "sharing.ended",
    ]


def test_an_operator_removes_someone_then_exports_and_erases_their_space(service, open_page):
    team, _ = service.team()
    ana = service.person(team, "owner")
    ana.post(f"/admin/teams/{team}/keys", name="deploys")
    folder = write_in_space(service.instance, ana.id, "Diary")
    page = open_page("/admin/people", ADMIN_KEY)
    page.get_by_role("link", name=ana.name, exact=True).click()
    page.get_by_label("Entries").fill("10")
    press(page, "Save quota")
    expect(page.get_by_text("1 of 10")).to_be_visible()

    page.get_by_role("link", name="People").click()
    confirm(page, page.get_by_role("row").filter(has=page.get_by_text(ana.name, exact=True)), "Remove")
    left = page.get_by_role("region", name=ana.name, exact=True)
    expect(left).to_contain_text(f"deploys in {team}")
    page.wait_for_load_state()  # a download would call off the loading of its scripts
    with page.expect_download() as download:
        press(left, "Download archive")
    assert download.value.suggested_filename.endswith(".tar.gz")

    stale = open_page("/admin/former-people", ADMIN_KEY)
    confirm(page, left, "Erase space")
    expect(page.get_by_role("status")).to_have_text("The space is erased.")
    assert not folder.exists()
    confirm(stale, stale.get_by_role("region", name=ana.name, exact=True), "Erase space")
    expect(stale.get_by_role("alert")).to_contain_text("erased already")
    page.goto(f"/admin/teams/{team}/members")
    expect(page.get_by_text("made by people who have left")).to_contain_text("deploys")


@pytest.mark.parametrize("path", ["connect", "people", "former-people", "teams/{}/keys", "teams/{}/sharing"])
def test_on_a_phone_every_button_is_on_the_screen(service, open_page, path):
    team = service.admin.create_team(unique("a-team-with-a-name-that-is-about-as-long-as-names-get"))["name"]
    operator = service.person(None, "operator")
    service.admin.set_role(team, operator.id, "owner")
    service.admin.create_key(team, "k" * 80, person=operator.id)
    service.admin.add_reader(team, service.team()[0])
    service.admin.remove_person(service.person(team, "writer", unique("x" * 70)).id)
    page = open_page(f"/admin/{path.format(team)}", person=operator)
    page.set_viewport_size({"width": 390, "height": 800})
    edges = page.locator("main button:visible").evaluate_all(
        "(buttons) => buttons.map((button) => button.getBoundingClientRect().right)"
    )
    assert max(*edges, page.evaluate("document.documentElement.scrollWidth")) <= 390
