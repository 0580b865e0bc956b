"""The address holds the view, and Back returns to the place in it."""

from playwright.sync_api import expect

from tests.dashboard.pages import follow, heading, press, visit
from tests.support.servers import ADMIN_KEY


def active_filters(page):
    return page.locator(".active-filters span")


def test_back_to_the_list_keeps_its_page_scroll_and_focus(demo, open_page):
    page = open_page(demo.key, "/entries")
    titles = page.locator("a.title")
    first = titles.first.inner_text()
    press(page, "Next")
    expect(titles.first).not_to_have_text(first)
    link = titles.nth(40)
    link.scroll_into_view_if_needed()
    name, scroll = link.inner_text(), page.evaluate("main.scrollTop")
    assert scroll > 0
    link.click()
    expect(heading(page)).to_have_text(name)
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(link).to_have_text(name)
        expect(link).to_be_focused()
        assert page.evaluate("main.scrollTop") == scroll
    press(page, "Previous")
    expect(titles.first).to_have_text(first)
    page.go_back()
    expect(link).to_have_text(name)


def test_filters_last_through_tags_and_tabs_and_show_on_a_phone(team, open_page):
    hub = team.add("Sea", entry_type="hub", valid_at="2020-01-01")
    for title, hubs, tags in (("Walrus", [hub], ["big"]), ("Krill", [hub], []), ("Camel", [], ["big"])):
        team.add(title, part_of=hubs, tags=tags, valid_at="2020-01-01")
    page = open_page(team.key, f"/entries?part_of={hub}&as_of=2021-01-01&entry_type=idea")
    follow(page, "big")
    expect(page.locator("a.title")).to_have_text(["Walrus"])
    follow(page, "Graph")
    expect(page.get_by_role("button", name="idea", pressed=True)).to_be_visible()
    follow(page, "Entries")
    page.set_viewport_size({"width": 390, "height": 740})
    expect(active_filters(page)).to_have_text(["idea", "Sea", "#big", "As of 1 Jan 2021"])
    expect(active_filters(page).last).to_be_in_viewport()
    press(page, "Sea")
    expect(page.locator("a.title")).to_have_text(["Camel", "Walrus"])
    expect(page.get_by_label("Hub")).to_have_value("")


def test_another_team_keeps_the_filters_that_mean_the_same_there(demo, team, open_page):
    page = open_page(ADMIN_KEY, f"/entries?team={demo.name}&as_of=2021-01-01&tags=library")
    page.get_by_label("Team").select_option(team.name)
    expect(active_filters(page)).to_have_text(["As of 1 Jan 2021"])


def test_an_earlier_day_names_the_entries_that_were_deleted_since(team, open_page):
    for title, since, tags in (
        ("Walrus", "2020", ["sea"]),
        ("Camel", "2020", []),
        ("Krill", "2023", ["sea"]),
    ):
        team.agent.call("forget", entry_id=team.add(title, valid_at=f"{since}-01-01", tags=tags))
    page = open_page(team.key, "/?as_of=2021-01-01")
    note = page.locator(".deleted-since")
    expect(note).to_contain_text("2 entries deleted since 1 Jan 2021")
    visit(page, "/entries?as_of=2021-01-01&tags=sea")
    note.locator("summary").click()
    expect(note.get_by_role("link")).to_have_text(["Walrus"])


def test_more_tags_than_a_reply_holds_can_be_picked_and_leave_a_title_its_room(team, open_page):
    for number in range(8):
        team.add(f"Walrus {number}", tags=[f"{number}-{each}-{'w' * 50}" for each in range(64)])
    wanted = f"7-9-{'w' * 50}"
    assert wanted not in {each["tag"] for each in team.get("/tags")["tags"]}
    page = open_page(team.key, "/entries", viewport={"width": 970, "height": 700})
    assert page.locator(".what").first.bounding_box()["width"] > 250
    field = page.get_by_label("Tag")
    field.fill("7-9-")
    expect(page.locator("datalist option")).to_have_text([f"{wanted} (1)"])
    field.fill(wanted)
    field.press("Enter")
    expect(page.locator("a.title")).to_have_text(["Walrus 7"])


def test_a_search_goes_on_past_its_first_hits(team, open_page):
    for number in range(27):
        team.add(f"Walrus {number}")
    page = open_page(team.key, "/entries?q=walrus")
    titles = page.locator("a.title")
    expect(titles).to_have_count(25)
    press(page, "Show more")
    expect(titles.nth(25)).to_be_focused()
    page.reload()
    expect(titles).to_have_count(27)
    expect(page.get_by_role("button", name="Show more")).to_have_count(0)
