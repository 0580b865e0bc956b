"""An entry's page in Chromium: stale tabs and lost replies, its history, and what is around it."""

import re
from uuid import uuid4

from playwright.sync_api import expect

from inkwell.domain.times import now
from tests.dashboard.pages import STALE, follow, heading, in_days, press, toast, visit
from tests.support.clients import bearer


def confirm(page, verb):
    press(page.get_by_role("dialog"), verb)


def write_file(team, title, content="Text.", **keys):
    entry_id = str(uuid4())
    lines = [
        f"{key}: {value}" for key, value in {"id": entry_id, "title": title, "type": "idea", **keys}.items()
    ]
    team.entries_folder.mkdir(parents=True, exist_ok=True)
    (team.entries_folder / f"{entry_id}.md").write_text("\n".join(["---", *lines, "---", content, ""]))
    return entry_id


def test_a_stale_bring_back_or_delete_changes_nothing(team, open_page):
    entry_id = team.add("Depth", "3 m.")
    team.add("Depth", "4 m.", entry_id=entry_id)
    team.agent.call("forget", entry_id=entry_id)
    page = open_page(team.key, f"/entries/{entry_id}", expecting=[409])
    expect(page.get_by_text("Deleted on")).to_be_visible()
    team.api.post(f"/entries/{entry_id}/undo", json={}).raise_for_status()
    press(page, "Bring back")
    expect(toast(page)).to_have_text("It is already back.")
    expect(page.locator(".prose")).to_have_text("4 m.")

    successor = team.add("Depth", "5 m.", entry_id=entry_id, supersede=True)
    press(page, "Delete")
    confirm(page, "Delete")
    expect(toast(page)).to_contain_text(STALE)
    expect(page.get_by_text("This version has been superseded")).to_be_visible()
    assert team.get("/forgotten")["count"] == 0

    visit(page, f"/entries/{successor}")
    team.agent.call("forget", entry_id=successor)
    press(page, "Delete")
    expect(toast(page)).to_have_text("It is already deleted.")
    visit(page, f"/entries/{successor}")
    press(page, "Make the version before current")
    expect(page.locator(".prose")).to_have_text("4 m.")
    assert [entry["id"] for entry in team.get("/entries")["entries"]] == [entry_id]


def test_a_change_whose_reply_was_lost_is_not_made_twice(team, open_page):
    first = team.add("Depth", "3 m.")
    second = team.add("Depth", "4 m.", entry_id=first, supersede=True)
    team.add("Depth", "5 m.", entry_id=second, valid_until=in_days(3))
    page = open_page(team.key, f"/entries/{second}", expecting=[404, 409, 502])

    def lose_the_reply(route):
        route.fetch()
        route.fulfill(status=502, body="Bad gateway")

    def twice(path, within, button, outcome, verb=None):
        page.route(re.compile(rf"/api/entries/{path}(\?|$)"), lose_the_reply, times=1)
        histories = []
        for told in ("did not answer", outcome):
            press(within, button)
            if verb:
                confirm(page, verb)
            expect(toast(page)).to_contain_text(told)
            histories.append(team.get(f"/entries/{first}/history"))
        assert histories[0] == histories[1]
        expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")

    def step(verb):
        found = page.locator(".timeline li", has=page.get_by_text(verb, exact=True)).last
        found.locator("summary").click()
        return found

    expect(heading(page)).to_have_text("Depth")
    twice(second, page, "No end", "already done")
    twice(f"{second}/resolve", page, "Still holds", "already done")
    twice(f"{second}/undo", step("New version"), "Restore this text", "already back", "Restore")
    twice(second, step("Written"), "Restore this text", "already back", "Restore")
    visit(page, f"/entries/{second}")
    twice(
        f"{second}/reinstate",
        page.locator("article"),
        "Make current again",
        "already current",
        "Make current",
    )
    assert team.recall(second)["content"] == "4 m."
    noise = team.add("Noise")
    visit(page, "/review")
    twice(noise, page.locator(".change", has_text="Noise"), "Undo", "already undone")


def test_the_timeline_tells_who_did_what_and_when(service, team, open_page):
    began = now()
    colleague = bearer(service.admin.create_key(team.name, "colleague", "writer")["api_key"])
    hub, cited = team.add("Aquarium", "A project.", entry_type="hub"), team.add("The pump")
    first = team.add("Depth", "3 m.", valid_at="2021-05-01")
    team.add("Depth", f"4 m, says kb://{cited}", entry_id=first, part_of=[hub], valid_at="2021-06-01")
    team.api.post(f"/entries/{first}/undo", json={}, headers=colleague).raise_for_status()
    team.api.delete(f"/entries/{first}", headers=colleague).raise_for_status()
    team.api.post(f"/entries/{first}/undo", json={}).raise_for_status()
    second = team.add("Depth", "5 m.", entry_id=first, supersede=True, valid_at="2024-01-01")
    page = open_page(team.key, f"/entries/{second}")
    steps = page.locator(".timeline .step")
    verbs = ["New version", "Brought back", "Deleted", "Restored", "Edited", "Written"]
    expect(steps.locator("strong")).to_have_text(verbs)
    expect(steps.filter(has_text="colleague").locator("strong")).to_have_text(["Deleted", "Restored"])
    expect(steps.filter(has_text=re.compile(f"{began.year}|{now().year}"))).to_have_count(len(verbs))
    expect(steps.first).to_contain_text("true since 1 Jan 2024")
    expect(steps.last).to_contain_text("true since 1 May 2021")

    steps.filter(has_text="Edited").click()
    diff = page.locator(".timeline li", has_text="Edited").locator(".diff")
    for change in ("→ The pump", "Part of: Aquarium", "True since: 1 May 20211 Jun 2021"):
        expect(diff).to_contain_text(change)

    visit(page, f"/entries/{second}?as_of=2024-08-01")
    expect(page.locator("article .notice p")).to_have_text("The version that held on 1 Aug 2024.")
    team.add("Depth", "5.5 m.", entry_id=second)
    visit(page, f"/entries/{second}?as_of=2024-08-01")
    expect(page.locator("article .notice p")).to_contain_text("Its text was corrected later")


def test_a_hub_has_its_current_name_its_members_apart_and_every_backlink(team, open_page):
    old = team.add("Aquarium", "A project.", entry_type="hub")
    member = team.add("The pump", part_of=[old])
    hub = team.add("Oceanarium", "A project.", entry_id=old, entry_type="hub", supersede=True)
    for number in range(103):
        write_file(team, f"Note {number}", f"See kb://{hub}")
    team.agent.call("rebuild")
    page = open_page(team.key, f"/entries/{member}", permissions=["clipboard-read", "clipboard-write"])
    follow(page.locator(".relations", has_text="Part of"), "Oceanarium")
    expect(page.locator(".relations h3")).to_have_text(["Members", "Linked from · 103"])
    backlinks = page.locator(".relations", has_text="Linked from").get_by_role("link")
    press(page, "Show more (3 left)")
    expect(backlinks.nth(100)).to_be_focused()
    assert sorted(backlinks.all_inner_texts()) == sorted(f"Note {number}" for number in range(103))

    for button, text in {"Copy link": page.url, "Copy kb:// link": f"kb://{hub}"}.items():
        press(page, button)
        expect(toast(page)).to_have_text(f"Copied {text}")
        assert page.evaluate("navigator.clipboard.readText()") == text


def test_a_lists_numbers_fit_in_its_margin(team, open_page):
    entry_id = team.add("Steps", "\n".join(f"{number}. Swim." for number in range(99, 102)))
    page = open_page(team.key, f"/entries/{entry_id}", viewport={"width": 390, "height": 800})
    spare = page.locator(".prose ol").evaluate(
        """(list) => {
          const pen = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { font: getComputedStyle(list).font });
          return parseFloat(getComputedStyle(list).paddingLeft) - pen.measureText("101. ").width;
        }"""
    )
    assert spare >= 0


def test_a_single_users_edit_is_not_credited_to_the_first_author(tmp_path, open_single_users_page):
    (tmp_path / "entries").mkdir()
    (tmp_path / "entries" / "depth.md").write_text("---\ntitle: Depth\ntype: fact\nauthor: Ann\n---\n3 m.\n")
    page = open_single_users_page("/entries")
    follow(page, "Depth")
    follow(page, "Edit")
    page.get_by_label("Content").fill("4 m.")
    press(page, "Save")
    steps = page.locator(".timeline .step")
    expect(steps.locator("strong")).to_have_text(["Edited", "Written"])
    expect(steps.filter(has_text="Ann").locator("strong")).to_have_text(["Written"])
