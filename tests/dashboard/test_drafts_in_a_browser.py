"""The editor in Chromium, when replies get lost, entries move on and people slip."""

import re

from playwright.sync_api import expect

from tests.dashboard.pages import follow, heading, in_days, press, toast, visit

_SAVES = re.compile(r"/api/(entries|drafts)(\?|$)")


def text_of(page):
    return page.locator(".entry .prose")


def test_a_save_that_hangs_or_loses_its_reply_is_stored_once(team, open_page):
    page = open_page(team.key, "/new?title=Depth", expecting=[409, 502])
    page.locator(".chip", has_text="idea").click()

    def lose_the_reply(route):
        route.fetch()
        route.fulfill(status=502)

    def save_twice(content, verb, outcome):
        page.get_by_label("Content").fill(content)
        page.route(_SAVES, lose_the_reply, times=1)
        press(page, verb)
        press(page, "Try again")
        expect(toast(page)).to_contain_text(outcome)  # it may be gone by the time the entry has loaded
        expect(text_of(page)).to_have_text(content)

    save_twice("3 m.", "Create", "Created.")
    follow(page, "Edit")
    save_twice("4 m.", "Save", "Saved.")
    follow(page, "Supersede")
    save_twice("5 m.", "Supersede", "Superseded.")
    (entry,) = team.get("/entries")["entries"]
    history = team.get(f"/entries/{entry['id']}/history")
    assert (len(history["versions"]), len(history["earlier_texts"])) == (2, 1)

    follow(page, "Edit")
    page.get_by_label("Content").fill("6 m.")
    held = []
    page.route(_SAVES, lambda route: held.append(route), times=1)
    press(page, "Save")
    expect(page.get_by_text("Saving…")).to_be_visible()
    press(page, "Stop waiting")
    press(page, "Try again")
    expect(text_of(page)).to_have_text("6 m.")
    held[0].abort()


def test_true_since_can_be_today_and_can_be_cleared(team, open_page):
    first = team.add("Depth", "3 m.")
    page = open_page(team.key, f"/entries/{first}/edit?supersede=true")
    page.get_by_label("Content").fill("4 m.")
    page.get_by_label("True since").fill(in_days(0))
    press(page, "Supersede")
    expect(text_of(page)).to_have_text("4 m.")

    backdated = team.add("Width", "9 m.", valid_at="2021-03-04")
    visit(page, f"/entries/{backdated}/edit")
    page.get_by_label("True since").fill("")
    press(page, "Save")
    expect(text_of(page)).to_have_text("9 m.")
    entry = team.recall(backdated)
    assert entry["valid_at"][:10] == entry["recorded_at"][:10]


def test_a_draft_goes_only_when_its_author_says_so(team, open_page):
    first = team.add("Depth", "3 m.")
    page = open_page(team.key, f"/entries/{first}/edit")
    content = page.get_by_label("Content")
    content.fill("Mine.")
    follow(page, "Cancel")
    press(page.get_by_role("dialog"), "Cancel")
    expect(content).to_have_value("Mine.")

    second = team.add("Depth", "4 m.", entry_id=first, supersede=True)
    page.goto(f"/entries/{second}/edit")
    expect(content).to_have_value("4 m.")
    press(page, "Continue it")
    expect(content).to_have_value("Mine.")
    follow(page, "Cancel")
    press(page.get_by_role("dialog"), "Discard")
    expect(text_of(page)).to_be_visible()
    assert "Mine." not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_slip_stores_nothing_and_is_explained_in_plain_words(team, open_page):
    team.add("Zoo", entry_type="hub")
    page = open_page(team.key, "/new", expecting=[400, 413, 422])
    content, hubs = page.get_by_label("Content"), page.get_by_label("Add a hub")

    def choose(entry_type):
        page.locator(".chip", has_text=entry_type).click()

    page.get_by_label("Title").fill("Depth")
    page.get_by_label("Title").press("Enter")
    expect(content).to_be_focused()
    choose("decision")
    press(page, "Create")
    expect(page.locator("textarea:invalid, select:invalid")).to_have_count(2)
    hubs.select_option(label="Zoo")
    choose("hub")
    choose("decision")
    expect(page.get_by_role("button", name="Remove Zoo")).to_be_visible()
    assert team.get("/entries")["total"] == 1

    content.fill("3 m.")
    page.get_by_label("Asked as").fill("\n".join(f"Question {number}?" for number in range(9)))
    press(page, "Create")
    expect(page.get_by_role("alert")).to_contain_text("5")
    expect(page.get_by_role("main")).not_to_contain_text(re.compile(r"asked_as|part_of|max_"))
    page.get_by_label("Asked as").fill("")
    press(page, "Create")
    expect(heading(page)).to_have_text("Depth")
