"""Working Health, Review and the unanswered searches down to nothing, in Chromium."""

from playwright.sync_api import expect

from inkwell.memory.doctor import KINDS
from tests.dashboard.conftest import new_team
from tests.dashboard.pages import follow, heading, press, toast, visit

# Put together here, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


def rows(page, kind):
    return page.locator(f"[data-list={kind}] > li")


def work_down(page, kind, button):
    """Presses the first row's button, until no row is left."""
    expect(rows(page, kind).first).to_be_visible()
    while rows(page, kind).count():
        row = rows(page, kind).first.element_handle()
        rows(page, kind).first.get_by_role("button", name=button, exact=True).first.click()
        page.wait_for_function("(row) => !row.isConnected", arg=row)
        expect(page.locator(".toast.bad")).to_have_count(0)


def edit(page, kind, change):
    follow(rows(page, kind).first, "Edit")
    change(page)
    press(page, "Save")
    expect(page.locator(".timeline")).to_be_visible()
    visit(page, "/doctor")


def erase(page, row):
    press(row, "Erase")
    press(page.get_by_role("dialog"), "Erase")
    expect(toast(page)).to_contain_text("Erased.")


def test_the_demos_health_and_review_are_worked_down_to_nothing(service, open_page):
    team = new_team(service, demo=True)
    page = open_page(team.key, "/doctor")
    work_down(page, "link_to_superseded", "Retarget")
    work_down(page, "dangling_link", "Bring back")
    press(page.locator(".side", has_text="2 backlinks"), "Keep this one")
    expect(toast(page)).to_contain_text("Links to the other now lead to it.")
    expect(rows(page, "possible_duplicate")).to_have_count(0)
    labels = (
        rows(page, "missing_body_field").locator("p").inner_text().partition("start with ")[2].split(", ")
    )

    def add_the_labels(page):
        content = page.get_by_label("Content")
        content.fill("\n".join([content.input_value(), *(f"{label} Now said." for label in labels)]))

    edit(page, "missing_body_field", add_the_labels)
    work_down(page, "cleanup_candidate", "Still holds")
    follow(rows(page, "disputed").first, "Compare")
    expect(heading(page)).to_have_text("Review")
    work_down(page, "pairs", "Both hold")
    work_down(page, "expiring", "No end")
    expect(page.locator("[data-tab=review]")).to_have_text("Review")
    follow(page, "Health")
    expect(page.get_by_text("All is well")).to_be_visible()
    assert not [kind for kind, check in team.agent.call("doctor")["checks"].items() if check["count"]]


def test_what_hand_edits_leave_has_its_remedy(team, open_page):
    project = "**What it does:** {}\n**Stack:** {}"
    plain = team.add("Plain")
    hub = team.add("Aquarium", project.format("Shows fish.", "Glass."), entry_type="hub")
    nowhere = "00000000-0000-4000-8000-00000000000"
    notes = {
        "broken": ("title: [unclosed", ""),
        "merged": ("type: fact", "<<<<<<< HEAD\nNine.\n=======\nTen.\n>>>>>>> theirs"),
        "leak": ("type: fact", TOKEN),
        "old-leak": ("type: fact", f"Once {TOKEN}"),
        "widow": (f"type: fact\nsuperseded_by: {nowhere}1", "Spiders spin."),
        "lost": (f"type: fact\npart_of: [{nowhere}2]", "Maps help."),
        "misfiled": (f"type: fact\npart_of: [{plain}]", "Drawers jam."),
        "nested": (f"type: hub\nresource: a/b\npart_of: [{hub}]", project.format("Sells tea.", "Kettles.")),
        "tagged": ("type: fact\ntags: [idea, sea]", "Waves roll."),
        "sourced": ("type: fact\nresource: no place", "Springs rise."),
        "odd": ("type: whim", "Seven is prime."),
        "alone": ("type: decision", "**Context:** Rain.\n**Chosen:** Boots."),
    }
    files = {name: f"---\n{keys}\n---\n{body}\n" for name, (keys, body) in notes.items()}
    files["copy"] = (team.entries_folder / f"{plain}.md").read_text()
    for name, text in files.items():
        (team.entries_folder / f"{name}.md").write_text(text)
    team.agent.call("rebuild")
    team.agent.call("forget", entry_id=team.id_of("old-leak"))
    page = open_page(team.key, "/doctor")
    known = page.evaluate(
        "import('/static/dashboard/views/finding_kinds.js').then((it) => Object.keys(it.KINDS))"
    )
    assert known == list(KINDS)
    expect(heading(page)).to_have_text("Health")

    for title in ("old-leak", "leak"):
        erase(page, rows(page, "possible_secret").filter(has=page.get_by_text(title, exact=True)))
        expect(page.get_by_text(title, exact=True)).to_have_count(0)
    assert not [path for path in team.entries_folder.parent.rglob("*.md") if TOKEN in path.read_text()]
    for kind in ("part_of_dangling", "part_of_target_not_membership", "part_of_on_none_type"):
        work_down(page, kind, "Take it out")
    work_down(page, "tag_type_collision", "Drop the tag")
    assert team.recall(team.id_of("tagged"))["tags"] == ["sea"]
    work_down(page, "broken_version_chain", "Make current again")
    edit(page, "merge_conflict", lambda page: page.get_by_label("Content").fill("Ten."))
    for kind in ("malformed_resource", "missing_required_field"):
        edit(page, kind, lambda page: page.get_by_label("Resource").fill("docs/pump.md"))
    edit(page, "type_outside_schema", lambda page: page.locator(".chip", has_text="fact").click())
    edit(page, "missing_part_of", lambda page: page.get_by_label("Add a hub").select_option(label="Aquarium"))

    # No entry stands for these files, so the page says which to mend.
    for kind, name in {"unreadable_file": "broken.md", "duplicate_id": "copy.md"}.items():
        expect(rows(page, kind)).to_contain_text(f"entries/{name}")
        (team.entries_folder / name).unlink()
    team.agent.call("rebuild")
    press(page, "Check again")
    expect(page.get_by_text("All is well")).to_be_visible()


def test_of_two_namesakes_the_kept_one_is_named_and_gets_the_links(team, open_page):
    older = team.add("Depth", "The pool is 3 m deep.", valid_at="2024-03-01")
    newer = team.add("Depth", f"[It is 3 m](kb://{older}#contradicts).")
    citing = team.add("Diving", f"See kb://{older}")
    page = open_page(team.key, "/review")
    press(page, "Same fact: keep newer")
    expect(toast(page)).to_contain_text("Kept “Depth” (")
    visit(page, f"/entries/{older}")
    expect(page.get_by_text("This was merged into")).to_be_visible()
    visit(page, f"/entries/{newer}")
    expect(
        page.locator(".relations", has_text="Linked from").locator(f"[data-entry='{citing}']")
    ).to_be_visible()


def test_an_unanswered_search_goes_once_it_is_written_or_dismissed(team, open_page):
    for query in ("zeppelin", "Submarine"):
        team.agent.call("search", query=query)
    page = open_page(team.key, "/usage")
    expect(rows(page, "misses")).to_have_count(2)
    team.add("Zeppelin")
    press(rows(page, "misses").filter(has_text="submarine"), "Dismiss")
    expect(page.get_by_text("Each has been written down or dismissed.")).to_be_visible()
    expect(page.locator(".figures dt:text-is('Unanswered') + dd")).to_have_text("2")
    team.agent.call("search", query="submarine", tags=["none"])
    visit(page, "/usage")
    expect(rows(page, "misses").locator(".what")).to_have_text(["submarine"])


def test_each_period_has_its_own_figure_of_unanswered_searches(demo, open_page):
    page = open_page(demo.key, "/usage")
    figures = []
    for period in ("7 days", "30 days"):
        follow(page, period)
        expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")
        figures.append(int(page.locator(".figures dt:text-is('Unanswered') + dd").inner_text()))
    assert 0 < figures[0] < figures[1]
