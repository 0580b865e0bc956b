"""Progress, and the choice among very many hubs, in Chromium."""

from uuid import uuid4

from playwright.sync_api import expect

from inkwell.index.activity import Activities
from tests.dashboard.pages import follow, press, visit
from tests.support.servers import eventually


def test_a_long_job_shows_in_a_bar_or_in_place_of_the_spinner(team, open_page, monkeypatch):
    monkeypatch.setattr("inkwell.index.activity._EVERY_SECONDS", 0)
    team.add("Anything")
    with Activities(team.entries_folder.with_name("index")).running() as progress:
        progress("Embedding", 1200, 500_000)
        page = open_page(team.key, "/entries")
        bar = page.get_by_role("complementary", name="Work in progress")
        expect(bar).to_contain_text("Embedding1,200 of 500,000")
        held = []
        page.route("**/api/findings*", lambda route: held.append(route))
        follow(page, "Health")
        expect(page.locator("main").get_by_role("progressbar", name="Embedding")).to_be_visible()
        expect(bar).to_be_hidden()
        eventually(lambda: page.evaluate("null") or held)  # routes are handled only during a call to the page
        held[0].continue_()
        expect(bar).to_be_visible()
    expect(bar).to_be_hidden()


def test_a_part_of_the_index_is_not_shown_as_the_whole(
    held_checks, open_single_users_page, tmp_path, monkeypatch
):
    monkeypatch.setattr("inkwell.memory.indexer.LARGE", 2)
    (tmp_path / "entries").mkdir()
    for number in range(3):
        (tmp_path / f"entries/{number}.md").write_text(f"# Walrus {number}")
    page = open_single_users_page("/")
    bar = page.get_by_role("complementary", name="Unfinished index")
    for path in ("/", "/entries", "/entries?q=walrus"):
        visit(page, path)
        expect(page.locator("main .state")).to_contain_text("Nothing indexed here yet")
        expect(bar).to_be_visible()

    held_checks.set()
    eventually(lambda: "warnings" not in page.request.get("/api/entries").json())
    press(bar, "Look again")
    expect(page.locator(".results > li")).to_have_count(3)
    expect(bar).to_be_hidden()


def test_one_of_very_many_hubs_is_chosen_by_typing(team, open_page):
    ids = [str(uuid4()) for _ in range(510)]
    for number, id_ in enumerate(ids):
        text = f"---\nid: {id_}\ntitle: Project {number:03}\ntype: hub\n---\nNumber {number}."
        (team.entries_folder / f"{id_}.md").write_text(text)
    eventually(lambda: team.get("/doctor")["entries_scanned"] == 510)
    page = open_page(team.key, "/new")
    page.get_by_label("Title", exact=True).fill("A member")
    page.get_by_text("fact", exact=True).click()
    page.get_by_label("Content", exact=True).fill("Of the last one.")
    page.get_by_label("Add a hub").fill("project 509")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Remove Project 509")).to_be_visible()
    press(page, "Create")
    expect(page.locator(".timeline")).to_be_visible()

    visit(page, "/entries")
    expect(page.locator(".results .hubs").first).to_have_text("Project 509")
    page.get_by_label("Hub", exact=True).fill("Project 509")
    page.keyboard.press("Enter")
    expect(page.locator(".results > li")).to_have_count(1)
    assert ids[509] in page.url
