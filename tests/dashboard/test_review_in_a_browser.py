"""Settling pairs, moving ends and taking changes back, in Chromium."""

from playwright.sync_api import expect

from tests.dashboard.conftest import new_team
from tests.dashboard.pages import STALE, follow, heading, in_days, press, toast, visit
from tests.support.clients import Agent
from tests.support.servers import eventually


def dispute(team, older_title="Walruses eat clams", newer_title="Squid is on the menu"):
    older = team.add(older_title, f"{older_title}.", valid_at="2024-03-01")
    return older, team.add(newer_title, f"[{newer_title}](kb://{older}#contradicts).")


def colleague(service, team):
    return Agent(service.url, service.admin.create_key(team.name, "colleague", "writer")["api_key"])


def current(team):
    return {entry["id"] for entry in team.get("/entries")["entries"]}


def test_each_verdict_settles_the_pair_and_can_be_undone(team, open_page):
    older, newer = dispute(team)
    page = open_page(team.key, "/entries?q=walruses")
    expect(page.locator(".results li").first).to_contain_text("Disputed by “Squid is on the menu”")
    expect(page.locator(".results .byline").first).to_contain_text("1 Mar 2024")
    follow(page, "Walruses eat clams")
    follow(page, "Compare")
    expect(page.locator(".side > .entry-link")).to_have_text(["Walruses eat clams", "Squid is on the menu"])
    outcomes = {
        "Newer replaces older": ("replaces", {newer}),
        "Older replaces newer": ("replaces", {older}),
        "Same fact: keep older": ("same", {older}),
        "Same fact: keep newer": ("same", {newer}),
        "Both hold": ("both_hold", {older, newer}),
    }
    for button, outcome in outcomes.items():
        expect(page.locator("[data-tab=review]")).to_have_accessible_name("Review, 1 waiting")
        press(page, button)
        expect(page.get_by_text("No entry is disputed")).to_be_visible()
        expect(page.locator("[data-tab=review]")).to_have_text("Review")
        assert (team.get("/changes")["changes"][0]["verdict"], current(team)) == outcome
        press(toast(page), "Undo")
        expect(page.locator(".side")).to_have_count(2)
        assert current(team) == {older, newer}


def test_the_editor_shows_the_fact_that_a_draft_overtakes_and_leads_to_the_verdict(service, open_page):
    team = new_team(service, demo=True)
    old, new = "Testers get a build after every merge", "Field testers get nightly beta builds"
    page = open_page(team.key, "/new")
    page.get_by_label("Title").fill(new)
    page.locator(".chip", has_text="fact").click()
    page.get_by_label("Add a hub").select_option(label="Mosslight")
    page.get_by_label("Content").fill(
        "A beta build goes to the testers each night, not at each merge to main."
    )
    expect(page.locator(".rival").first).to_contain_text("Each merge to main now sends a beta build")
    press(page, "Create")
    press(page, "Create anyway")
    follow(toast(page), "Compare")
    expect(page.locator(".case").first.locator(".side > .entry-link")).to_have_text([old, new])

    hit = page.locator(".results li").first
    visit(page, "/entries?q=testers build after every merge")
    expect(hit).to_contain_text(f"Newer: “{new}”")
    follow(page, "Health")
    follow(page.locator("[data-list=unjudged_pair] > li", has_text=new), "Compare")
    press(page.locator(".case").first, "Newer replaces older")
    expect(toast(page)).to_contain_text(f"“{new}” replaces “{old}”.")
    visit(page, "/entries?q=testers get a build after every merge")
    expect(hit).to_contain_text(f"Replaces “{old}”")


def test_a_stale_tab_and_a_double_click_do_no_harm(team, open_page):
    dispute(team)
    dispute(team, "The pool opens at nine", "Visitors came at dawn")
    page = open_page(team.key, "/review", expecting=[409])
    first = page.locator(".case").first
    expect(first).to_be_visible()
    shown = team.get("/agenda")["pairs"][0]["older"]
    team.add(shown["title"], "Corrected since.", entry_id=shown["id"])
    press(first, "Newer replaces older")
    expect(toast(page)).to_contain_text(STALE)
    expect(first).to_contain_text("Corrected since.")
    assert len(current(team)) == 4

    # The second click of a slow double click meets the next pair's button.
    first.get_by_role("button", name="Both hold").hover()
    for click_count in (1, 2):
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        expect(page.locator(".case")).to_have_count(1)
    expect(first.get_by_role("button", name="Both hold").and_(page.locator(":hover"))).to_be_enabled()
    visit(page, "/review")
    assert team.get("/agenda")["pairs_total"] == 1

    team.add("Depth", "Deep.", entry_id=(old := team.add("Depth", "Shallow.")), supersede=True)
    visit(page, "/review")
    team.add("Depth", "Very deep.", entry_id=(new := team.recall(old)["current_id"]))
    press(page.locator(".change", has_text="New version"), "Undo")
    expect(toast(page)).to_contain_text(STALE)
    assert team.recall(new)["content"] == "Very deep."


def test_recent_changes_name_who_did_what_and_each_can_be_undone(service, team, open_page):
    other = colleague(service, team)
    edited, replaced, deleted, vouched = (team.add(title, "It is 3 m.") for title in ("A", "B", "C", "D"))
    other.call("remember", entry_id=edited, content="It is 4 m.")
    other.call("remember", entry_id=replaced, title="B", content="It is 5 m.", supersede=True)
    other.call("forget", entry_id=deleted)
    other.call("resolve", entry_id=vouched, verdict="still_holds")
    other.call("remember", title="E", content="Noise.", entry_type="idea", force=True)
    page = open_page(team.key, "/review")
    page.get_by_label("Author").select_option("colleague")
    verbs = ["Written", "Still holds", "Deleted", "New version", "Edited"]
    expect(page.locator(".change > strong")).to_have_text(verbs)
    expect(page.locator(".change :is(del, ins)")).to_have_text(["3", "5", "3", "4"])
    for left, verb in enumerate(reversed(verbs)):
        press(page.locator(".change", has_text=verb), "Undo")
        expect(page.locator(".change > button")).to_have_count(len(verbs) - left - 1)
    assert current(team) == {edited, replaced, deleted, vouched}
    assert team.recall(edited)["content"] == "It is 3 m."
    assert "confirmed_at" not in team.recall(vouched)

    visit(page, f"/entries/{deleted}")
    steps = page.locator(".timeline .step")
    expect(steps.locator("strong")).to_have_text(["Brought back", "Deleted", "Written"])
    expect(steps.filter(has_text="colleague").locator("strong")).to_have_text(["Deleted"])


def test_an_end_is_set_in_the_editor_and_moved_in_review(team, open_page):
    entry_id = team.add("The pool is closed")
    page = open_page(team.key, f"/entries/{entry_id}/edit")
    page.get_by_label("Valid until").fill(in_days(3))
    page.get_by_label("Pinned").check()
    press(page, "Save")
    expect(page.locator("article .badge")).to_have_text("pinned")
    follow(page, "Review, 1 waiting")
    expect(heading(page)).to_have_text("Review")  # the entry has that button too
    press(page, "Extend…")
    page.get_by_role("dialog").get_by_label("Valid until").fill(end := in_days(40))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing expires")).to_be_visible()
    assert team.recall(entry_id)["valid_until"].startswith(end)
    page.keyboard.press("Control+z")
    expect(page.get_by_role("button", name="Extend…")).to_be_visible()
    follow(page, "Health")
    expect(heading(page)).to_contain_text("Health")  # Review has that button too
    press(page, "No end")
    eventually(lambda: "valid_until" not in team.recall(entry_id))
    expect(page.get_by_text("About to expire")).to_have_count(0)
    assert team.recall(entry_id)["pinned"]

    ended = team.add("The lift is broken", valid_at="2024-01-01", valid_until="2024-02-01")
    visit(page, f"/entries/{ended}")
    expect(page.get_by_text("Expired on 1 Feb 2024")).to_be_visible()
    press(page, "No end")
    press(page, "Still holds")
    expect(page.locator("dt", has_text="Confirmed")).to_be_visible()
    assert current(team) == {entry_id, ended}


def test_an_old_version_is_made_current_again_and_then_erased_with_all_others(team, open_page):
    first = team.add("Depth", "Secret 3 m.")
    second = team.add("Depth", "Secret 4 m.", entry_id=first, supersede=True)
    team.add("Depth", "Secret 40 m.", entry_id=second, supersede=True)
    page = open_page(team.key, f"/entries/{second}")
    press(page.locator("article"), "Make current again")
    press(page.get_by_role("dialog"), "Make current")
    expect(page.locator(".timeline .step").first).to_contain_text("Made current again")
    assert current(team) == {second}

    follow(page, "Edit")
    page.get_by_label("Content").fill("Secret draft.")
    page.go_back()
    expect(heading(page)).to_have_text("Depth")
    press(page, "Delete")
    page.get_by_label("All 3 versions").check()
    page.get_by_label("Erase its text").check()
    press(page.get_by_role("dialog"), "Delete")
    expect(toast(page)).to_contain_text("Erased.")
    files = team.entries_folder.parent.rglob("*.md")
    assert not [path for path in files if "Secret" in path.read_text()]
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_a_deleted_entry_is_erased_only_while_it_is_still_deleted(team, open_page):
    back, gone = team.add("Wanted after all"), team.add("Secret")
    for entry_id in (back, gone):
        team.agent.call("forget", entry_id=entry_id)
    page = open_page(team.key, "/doctor", expecting=[409])
    rows = page.locator("[data-list=deleted] > li")
    expect(rows).to_have_count(2)
    team.api.post(f"/entries/{back}/undo", json={}).raise_for_status()
    for title, outcome in {"Wanted after all": STALE, "Secret": "Erased."}.items():
        press(rows.filter(has_text=title), "Erase")
        press(page.get_by_role("dialog"), "Erase")
        expect(toast(page)).to_contain_text(outcome)
        expect(rows.filter(has_text=title)).to_have_count(0)
    assert (current(team), team.get("/forgotten")["count"]) == ({back}, 0)
