"""Writing and curating, in Chromium."""

from playwright.sync_api import expect

from tests.dashboard.pages import follow, heading, press
from tests.support.servers import eventually


def test_an_entry_made_in_the_browser_is_found_over_mcp(team, open_page):
    hub = team.add("Zoo", entry_type="hub")
    linked = team.add("Feeding [times]")
    related = team.add("The walrus pool filter clogs", "Clams clog the walrus pool filter every week.")
    page = open_page(team.key, "/new")
    content = page.get_by_label("Content")
    page.get_by_label("Title").fill("Cloudy water in the walrus pool")
    page.locator(".chip", has_text="diagnostic").click()
    expect(content).to_have_value("**Symptom:** \n**Root cause:** \n**Fix:** ")
    page.get_by_label("Add a hub").select_option(label="Zoo")
    content.fill("**Symptom:** Murk from clams.\n**Fix:** Keep to ")
    content.press_sequentially("[[feed")
    expect(page.get_by_role("option", name="Feeding")).to_be_visible()
    content.press("Enter")
    expect(page.locator(".prose a.kb")).to_have_text("Feeding [times]")
    expect(page.locator(".notice.warn")).to_contain_text("Root cause")
    press(page, "Link to The walrus pool filter clogs")
    page.get_by_label("Tags").fill("Water, pool")
    page.get_by_label("Asked as").fill("Why can't visitors see the animal?\n\n<b>green</b>, soupy tank")
    page.keyboard.press("Control+Enter")
    expect(heading(page)).to_have_text("Cloudy water in the walrus pool")

    entry = team.recall(team.agent.call("search", query="murk")["results"][0]["id"])
    assert entry["asked_as"] == ["Why can't visitors see the animal?", "<b>green</b>, soupy tank"]
    expect(page.get_by_text("<b>green</b>, soupy tank")).to_be_visible()
    assert (entry["type"], entry["part_of"], entry["tags"]) == ("diagnostic", [hub], ["pool", "water"])
    assert [link["id"] for link in entry["relations"]["out"]] == [linked, related]


def test_a_new_entry_never_overwrites_its_namesake(team, open_page):
    first = team.add("Walrus", "It has tusks.")
    page = open_page(team.key, "/new?title=Walrus")
    page.locator(".chip", has_text="idea").click()
    page.get_by_label("Content").fill("It eats clams.")
    press(page, "Create")
    press(page, "Create anyway")
    expect(heading(page)).to_have_text("Walrus")
    assert (team.recall(first)["content"], team.get("/entries")["total"]) == ("It has tusks.", 2)


def test_edit_supersede_restore_delete_and_undo(team, open_page):
    entry_id = team.add("Pool depth", "It is 3 metres deep.", tags=["a,b"])
    before = team.recall(entry_id)
    page = open_page(team.key, f"/entries/{entry_id}")
    text = page.locator(".entry .prose")

    def change(link, content, button):
        follow(page, link)
        page.get_by_label("Content").fill(content)
        press(page, button)
        expect(text).to_have_text(content)

    def restore_the_first_text():
        first = page.locator(".timeline li").last
        first.locator("summary").click()
        press(first, "Restore this text")
        press(page, "Restore")
        expect(text).to_have_text("It is 3 metres deep.")

    change("Edit", "It is 4 metres deep.", "Save")
    expect(page.locator(".diff :is(del, ins)")).to_have_text(["3", "4"])
    assert all(team.recall(entry_id)[kept] == before[kept] for kept in ("valid_at", "tags"))
    restore_the_first_text()
    change("Supersede", "It was filled in.", "Supersede")
    assert team.recall(entry_id)["current_id"] in page.url
    restore_the_first_text()
    assert len(team.get(f"/entries/{entry_id}/history")["versions"]) == 3

    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_text("Nothing remembered yet")).to_be_visible()
    press(page, "Undo")
    follow(page, "Pool depth")
    press(page, "Delete")
    page.get_by_label("Erase its text").check()
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_text("Erased.")).to_be_visible()
    assert team.get("/forgotten")["count"] == 0


def test_a_conflict_keeps_the_draft_and_overwrites_only_when_told(team, open_page):
    entry_id = team.add("Pool depth", "Original.")
    page = open_page(team.key, f"/entries/{entry_id}/edit", expecting=[409])
    page.get_by_label("Content").fill("Mine.")
    theirs = team.add("Pool depth", "Theirs.", entry_id=entry_id, supersede=True)
    page.reload()
    press(page, "Save")
    expect(page.locator(".diff :is(del, ins)")).to_have_text(["Theirs.", "Mine."])
    assert team.recall(theirs)["content"] == "Theirs."
    press(page, "Save as a new entry")
    press(page.get_by_role("dialog"), "Cancel")
    expect(page.get_by_role("button", name="Save mine over theirs")).to_be_visible()
    press(page, "Save")
    press(page, "Save mine over theirs")
    expect(page.locator(".entry .prose")).to_have_text("Mine.")
    assert team.recall(theirs)["content"] == "Mine."


def test_an_expired_login_keeps_the_draft(team, open_page):
    entry_id = team.add("Pool depth", "Original.")
    page = open_page(team.key, f"/entries/{entry_id}/edit", expecting=[401, 403])
    page.get_by_label("Content").fill("Mine.")
    page.context.clear_cookies()
    press(page, "Save")
    expect(page.get_by_role("link", name="Log in again")).to_be_visible()
    page.context.request.post("/login", form={"api_key": team.key})
    press(page, "Save")
    expect(page.locator(".entry .prose")).to_have_text("Mine.")
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0
    press(page, "Log out")
    expect(heading(page)).to_have_text("Log in")


def test_a_draft_is_never_saved_under_someone_elses_login(service, team, open_page):
    entry_id = team.add("Pool depth", "Original.")
    page = open_page(team.key, f"/entries/{entry_id}/edit", expecting=[403])
    page.get_by_label("Content").fill("Mine.")
    other = service.admin.create_key(team.name, "colleague", "writer")["api_key"]
    page.context.request.post("/login", form={"api_key": other})
    press(page, "Save")
    expect(page.get_by_role("link", name="Log in again")).to_be_visible()
    assert team.recall(entry_id)["content"] == "Original."
    page.reload()
    expect(page.get_by_label("Content")).to_have_value("Original.")


def test_each_tab_keeps_its_own_draft_until_a_log_out_on_any_page(team, open_page):
    first = open_page(team.key, "/new")
    second = first.context.new_page()
    second.goto("/new")
    first.get_by_label("Title").fill("First")
    second.get_by_label("Title").fill("Second")
    second.close()
    first.reload()
    expect(first.get_by_label("Title")).to_have_value("First")
    press(first, "Continue it")
    expect(first.get_by_label("Title")).to_have_value("Second")
    expect(first.get_by_text("another unsaved draft, “First”")).to_be_visible()
    press(first, "Discard it")
    expect(first.get_by_label("Title")).to_have_value("")
    press(first, "Continue it")
    expect(first.get_by_label("Title")).to_have_value("First")
    first.goto("/new?title=Zeppelin")
    first.get_by_label("Content").fill("It floats.")
    first.goto("/new")
    press(first.locator(".notice", has_text="“Zeppelin”"), "Continue it")
    expect(first.get_by_label("Content")).to_have_value("It floats.")
    first.goto("/logout")
    press(first.get_by_role("main"), "Log out")
    press(first, "Discard and log out")
    expect(heading(first)).to_have_text("Log in")
    assert "inkwell-draft" not in first.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_draft_outlives_its_deleted_entry(team, open_page):
    entry_id = team.add("Pool depth", "Original.")
    page = open_page(team.key, f"/entries/{entry_id}/edit?supersede=true", expecting=[404])
    page.get_by_label("Content").fill("Mine.")
    team.agent.call("forget", entry_id=entry_id)
    page.reload()
    press(page, "Supersede")
    press(page, "Save as a new entry")
    expect(page.locator(".entry .prose")).to_have_text("Mine.")


def test_the_form_takes_no_text_that_a_save_under_way_would_drop(team, open_page):
    page = open_page(team.key, f"/entries/{team.add('Pool depth')}/edit", expecting=[502])
    content, held = page.get_by_label("Content"), []
    page.route("**/api/entries?*", lambda route: held.append(route))
    content.fill("Mine.")
    page.keyboard.press("Control+Enter")
    expect(content).not_to_be_focused()
    page.keyboard.type(" More.")
    expect(content).to_have_value("Mine.")
    eventually(lambda: page.evaluate("null") or held)  # routes are handled only during a call to the page
    held[0].fulfill(status=502)
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    expect(content).to_be_focused()


def test_an_arrow_key_opens_the_hub_picker_and_adds_no_hub(team, open_page):
    team.add("Aquarium", entry_type="hub")
    page = open_page(team.key, "/new")
    page.get_by_label("Add a hub").press("ArrowDown")
    expect(page.locator("select:open")).to_have_count(1)
    expect(page.locator("button.chip")).to_have_count(0)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Remove Aquarium")).to_be_visible()


def test_a_diff_always_spells_both_texts(demo, open_page):
    page = open_page(demo.key, "/usage")
    pairs = page.evaluate("""async () => {
        const { diff } = await import("/static/dashboard/diff.js");
        let seed = 1;
        const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
        const text = (length) => Array.from({ length }, () => ["a", "b", " ", " ", "\\n", "部"][below(6)]).join("");
        return [...Array(300).fill(20), 9000].map((most) => {
            const texts = [text(most - below(20)), text(most - below(20))];
            const without = (kind) => diff(...texts).filter((run) => run.kind !== kind).map((run) => run.text).join("");
            return [texts, [without("ins"), without("del")]];
        });
    }""")
    assert [texts for texts, _ in pairs] == [rebuilt for _, rebuilt in pairs]
