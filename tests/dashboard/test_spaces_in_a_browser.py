"""Choosing a space, writing to one and moving between them, as people of one company."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.pages import follow, heading, press, toast, visit
from tests.spaces.company import Company


@pytest.fixture
def company(service):
    return Company(service)


def log_in(page, member):
    token = member.person.http.cookies["inkwell_login"]
    page.context.add_cookies([{"name": "inkwell_login", "value": token, "domain": "127.0.0.1", "path": "/"}])


@pytest.fixture
def open_as(open_page):
    def open_as(member, path, expecting=(), **options):
        page = open_page(None, "/login", expecting=expecting, **options)
        log_in(page, member)
        page.goto(path)
        return page

    return open_as


def switcher(page):
    return page.get_by_label("Space", exact=True)


def titles(page):
    return page.locator(".results .title")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_the_address_holds_the_space_and_search_covers_all(company, open_as):
    ana = company.ana
    rule = company.handbook_key.add("Builds use UTC")
    ana.add("Builds are slow", part_of=[shop := ana.hub("webshop")])
    ana.add("Builds bore me", f"See [the rule](kb://{rule}#contradicts).", part_of=[shop], space="personal")
    page = open_as(ana, "/entries", expecting=(404,))
    expect(titles(page)).to_have_text(["Builds are slow", "webshop"])
    switcher(page).select_option("personal")
    expect(titles(page)).to_have_text(["Builds bore me"])
    page.reload()
    expect(titles(page)).to_have_text(["Builds bore me"])
    page.go_back()
    expect(titles(page)).to_have_text(["Builds are slow", "webshop"])
    expect(switcher(page)).to_have_value(company.shop)

    page.get_by_role("searchbox").fill("bui")
    expect(page.locator(".results .space")).to_have_text(["Personal", company.handbook, company.shop])
    page.get_by_label("Search in").select_option("personal")
    expect(titles(page)).to_have_text(["Builds bore me"])
    titles(page).click()
    expect(page.locator(".facts")).to_contain_text("Only you")
    expect(page.locator(".relations .space")).to_contain_text([company.shop, company.handbook])
    expect(page.get_by_text("Disputed by")).to_be_visible()
    expect(page.get_by_role("link", name="Compare")).to_have_count(0)

    follow(page, "the rule")
    expect(page.locator(".facts")).to_contain_text(f"Shared from {company.handbook}")
    expect(page.locator("#space-bar")).to_contain_text("Read only")
    expect(button(page, "Delete")).to_have_count(0)
    follow(page, "Usage")
    expect(page.get_by_text("Usage is not shared")).to_be_visible()

    follow(page, "Entries")
    expect(titles(page)).to_have_text(["Builds use UTC"])
    company.service.api.delete(f"/teams/{company.handbook}/readers/{company.shop}").raise_for_status()
    follow(page, "Health")
    follow(page, f"Go to {company.shop}")
    expect(switcher(page).locator("option")).to_have_text([company.shop, "Personal"])


def test_a_draft_stays_with_its_space_and_its_person(company, open_as):
    page = open_as(company.ana, "/new")
    title = page.get_by_label("Title")
    title.fill("I dread Mondays")
    page.get_by_label("Store in").select_option("personal")
    expect(page.get_by_text("Who can read it: Only you")).to_be_visible()
    expect(title).to_have_value("I dread Mondays")
    switcher(page).select_option(company.shop)
    expect(title).to_have_value("")
    expect(page.get_by_label("Preview")).to_contain_text("Untitled")  # the next login would have it refused

    reader = company.member("reader")
    log_in(page, reader)
    switcher(page).select_option("personal")
    expect(page.locator(".whoami")).to_have_text(reader.person.name)
    expect(title).to_have_value("")
    switcher(page).select_option(company.shop)
    expect(page.get_by_text("You may only read")).to_be_visible()
    follow(page, "New entry")
    title.fill("My garden")
    page.get_by_label("Content").fill("It faces south.")
    press(page, "Create")
    expect(heading(page)).to_have_text("My garden")
    assert list(reader.found("garden").values()) == ["personal"]


def test_the_editor_offers_no_verdict_across_spaces(company, open_as):
    company.handbook_key.add("Deploys happen on Tuesdays", "Deploys to production happen on Tuesdays.")
    page = open_as(company.ana, "/new?space=personal")
    page.get_by_label("Title").fill("Deploys happen on Fridays")
    page.locator("label.chip", has_text="fact").click()
    page.get_by_label("Content").fill("Deploys to production happen on Fridays.")
    expect(page.get_by_role("heading", name="On the same subject, in another space")).to_be_visible()
    press(page, "Create")
    expect(page.locator(".toast")).to_contain_text(f"in {company.handbook} is on the same subject")
    expect(page.locator(".toast a")).to_have_text("Open it")


def test_a_move_says_who_will_read_and_asks_for_a_hub(company, open_as):
    ana = company.ana
    shop, diary = ana.hub("webshop"), ana.add("Diary", space="personal")
    garden = ana.hub("garden", space="personal")
    note = ana.add("Builds are slow", f"See [this](kb://{diary}).", part_of=[garden], space="personal")
    page, stale = (open_as(ana, f"/entries/{note}", expecting=(400, 404, 409, 422)) for _ in range(2))
    press(stale, "Move to…")
    press(page, "Move to…")
    dialog = page.get_by_role("dialog")
    for words in (f"Everyone in {company.shop}", "Only its present text moves", "links to “Diary”"):
        expect(dialog).to_contain_text(words)
    button(dialog, "Move").dblclick()
    dialog.get_by_label("Part of").select_option(label="webshop")
    button(dialog, "Move").dblclick()
    expect(page.locator(".toast")).to_contain_text("One of its links leads into a space")
    expect(switcher(page)).to_have_value(company.shop)
    expect(page.locator(".timeline strong")).to_have_text(["Moved here"])
    assert company.owner.ok("recall", entry_id=note)["part_of"] == [shop]

    press(stale.get_by_role("dialog"), "Move")
    expect(stale.locator(".toast")).to_have_text(f"It is already in {company.shop}.")
    visit(page, "/review?space=personal")
    expect(page.locator(".change").first).to_contain_text("Moved away")
    expect(button(page.locator(".change", has_text="Builds are slow"), "Undo")).to_have_count(0)
    follow(page, "Health")
    press(page.locator("[data-list=moved]"), "Erase")
    expect(button(page, "Bring back a copy")).to_have_count(0)
    press(page.get_by_role("dialog"), "Erase")
    expect(page.locator("[data-list=moved]")).to_have_count(0)
    assert company.owner.found("builds slow")[note] == company.shop


def test_stale_tabs_do_not_move_an_entry_back(company, open_as):
    note = company.ana.add("Builds are slow", valid_until="2999-01-01")
    editor = open_as(company.ana, f"/entries/{note}/edit", expecting=(404, 409))
    colleague = open_as(company.owner, f"/entries/{note}", expecting=(404,))
    deleter = open_as(company.ana, f"/entries/{note}", expecting=(404,))
    editor.get_by_label("Title").fill("Builds crawl")
    expect(heading(deleter)).to_have_text("Builds are slow")
    expect(heading(colleague)).to_have_text("Builds are slow")
    company.ana.ok("remember", entry_id=note, space="personal")

    press(editor, "Save")
    expect(editor.get_by_role("alert")).to_contain_text("was moved to Personal meanwhile")
    press(deleter, "Delete")
    expect(deleter.locator(".facts")).to_contain_text("Only you")
    press(colleague, "No end")
    expect(colleague.locator("article")).to_contain_text("Moved to another space on")
    assert company.ana.found("builds") == {note: "personal"}
    press(colleague, "Bring back a copy")
    expect(button(colleague, "Delete")).to_be_visible()

    visit(editor, f"/entries/{note}?space=personal")
    expect(editor.locator(".facts")).to_contain_text("Only you")


def test_a_team_named_personal_is_told_from_the_person(company, open_as):
    company.handbook_key.add("Use UTC")
    company.service.sql("UPDATE teams SET name = 'personal' WHERE name = :name", name=company.handbook)
    page = open_as(company.ana, "/entries?space=personal")
    expect(page.get_by_text("Nothing in this space yet")).to_be_visible()
    switcher(page).select_option(label="personal (team)")
    titles(page).click()
    expect(page.locator(".facts")).to_contain_text("Everyone in personal")


def test_a_key_with_nothing_shared_sees_no_spaces(team, open_page):
    page = open_page(team.key, f"/entries/{team.add('Builds are slow')}")
    expect(button(page, "Delete")).to_be_visible()
    expect(switcher(page)).to_be_hidden()
    expect(page.locator("main")).not_to_contain_text("Move to")
    expect(page.locator("main")).not_to_contain_text("Readers")


def test_someone_who_was_removed_is_not_told_that_the_entry_is_gone(service, team, open_page):
    entry_id, person = team.add("Depth"), service.person(team.name, "writer")
    page = open_page(None, "/login", expecting=[404])
    page.context.add_cookies(
        [{"name": "inkwell_login", "value": person.http.cookies["inkwell_login"], "url": service.url}]
    )
    page.goto(f"/entries/{entry_id}")
    editor = page.context.new_page()
    editor.goto(f"/entries/{entry_id}/edit")
    editor.get_by_label("Content").fill("Mine.")
    expect(heading(page)).to_have_text("Depth")
    service.admin.remove_member(team.name, person.id)
    press(page, "Delete")
    expect(toast(page)).to_contain_text("no longer in the team")
    assert "Mine." in page.evaluate("JSON.stringify(localStorage)")
    press(editor, "Save")
    expect(editor.get_by_role("alert")).to_contain_text("Copy your text")
    follow(page, "Entries")
    expect(page.get_by_role("link", name="See your teams")).to_be_visible()
