"""The views that show a memory, in Chromium."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.dashboard.pages import follow, heading, in_days, press, settled, visit
from tests.support.servers import ADMIN_KEY

MARKUP = '"><img src=x onerror=alert(1)><b class=pwned>'
PHONE = {"viewport": {"width": 360, "height": 740}}


def test_an_empty_memory_says_so_in_every_view(team, open_page):
    page = open_page(team.key, "/")
    expect(page.get_by_text("Nothing remembered yet")).to_be_visible()
    views = {"Usage": "No calls", "Entries": "Nothing remembered", "Health": "All is well"}
    for tab, text in {**views, "Review": "Nothing was changed"}.items():
        follow(page, tab)
        expect(page.get_by_text(text)).to_be_visible()


def test_the_list_pages_filters_searches_and_goes_back_in_time(demo, open_page):
    page = open_page(demo.key, "/entries")
    titles, total = page.locator("a.title"), demo.get("/entries")["total"]
    expect(titles).to_have_count(50)
    first = titles.first.inner_text()
    press(page, "Next")
    expect(titles.first).not_to_have_text(first)
    press(page, "Next")
    expect(titles).to_have_count(total - 100)
    page.get_by_label("Hub").select_option(label="Ferrymail")
    page.get_by_label("Type").select_option("decision")
    page.get_by_label("Tag").select_option("library")
    expect(titles).to_have_text(["Go client for Kafka: franz-go"])
    first_version = demo.get(f"/entries/{demo.id_of('Go client for Kafka: franz-go')}/history")["versions"][0]
    page.get_by_label("As of").fill(first_version["valid_at"][:10])
    expect(titles).to_have_text(["Go client for Kafka: sarama"])
    page.reload()
    expect(titles).to_have_text(["Go client for Kafka: sarama"])

    follow(page, "Entries")
    expect(titles).to_have_count(50)
    page.keyboard.press("/")
    page.keyboard.type("Gaple")
    expect(titles.first).to_have_text("Gapless invoice numbers")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("Gapless invoice numbers")
    follow(page.locator("aside"), "Month-end run aborts with deadlocks")
    page.locator(".prose a.kb").last.click()
    expect(heading(page)).to_have_text("Find which Postgres session blocks the others")
    page.go_back()
    expect(heading(page)).to_have_text("Month-end run aborts with deadlocks")


def test_usage_shows_what_agents_ask_and_not_what_people_browse(team, open_page):
    walrus, _ = team.add("Walrus"), team.add("Narwhal")
    team.recall(walrus)
    team.agent.call("search", query="zeppelin")
    page = open_page(team.key, "/entries?q=submarine")
    expect(page.get_by_text("Nothing found")).to_be_visible()
    follow(page, "Entries")
    follow(page, "Narwhal")
    expect(heading(page)).to_have_text("Narwhal")
    follow(page, "Usage")
    expect(page.locator(".what")).to_have_text(["zeppelin", "Walrus", "Narwhal"])
    expect(page.locator(".figures dt + dd")).to_have_text(["4", "1", "1", "2"])
    page.locator(".plot").press("ArrowLeft")
    expect(page.locator(".readout h2")).to_have_text(re.compile(r"\d{4}: \d calls"))
    follow(page, "Write it")
    expect(page.get_by_label("Title")).to_have_value("zeppelin")


def test_an_entry_full_of_html_stays_text_everywhere(team, open_page):
    text = f"{MARKUP}\n<script>alert(1)</script> [x](javascript:alert(1)) ![x](https://far.example/x.png)"
    hub = team.add(f"{MARKUP} hub", text, entry_type="hub", resource="javascript:alert(1)")
    old = team.add(f"{MARKUP} old", text, part_of=[hub], tags=[MARKUP])
    team.add(f"{MARKUP} new", f"{text} kb://{hub}", entry_id=old, supersede=True)
    for _ in range(2):
        twin = team.add(f"{MARKUP} twin", f"{text} kb://{old}", part_of=[hub])
    rival = team.add(f"{MARKUP} rival", f"{MARKUP} kb://{hub}#contradicts", valid_until=in_days(3))
    team.agent.call("forget", entry_id=team.add(MARKUP))
    team.agent.call("search", query=MARKUP, tags=["none"])
    (team.entries_folder / "<b class=pwned>.md").write_text(
        f"---\ntype: '{MARKUP}'\nauthor: '{MARKUP}'\n---\nx"
    )
    page = open_page(team.key, "/doctor")
    expect(page.locator(".side")).to_have_count(2)
    entries = [f"/entries/{each}" for each in (hub, old, twin, rival, f"{twin}/edit")]
    lists = ["/usage", "/entries", "/entries?q=pwned", "/review", f"/review?{urlencode({'author': MARKUP})}"]
    for path in ("", *lists, f"/?entry={twin}", "/?q=pwned", *entries):
        if path:
            visit(page, path)
        expect(page.locator("main :is(.what, .prose, .panel)").first).to_be_visible()
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("main :is(.pwned, img, script, [href^=javascript])")).to_have_count(0)


def test_every_view_fits_a_phone(demo, open_page):
    entry_id = demo.id_of("Webhook retries back off for 72 hours")
    page = open_page(demo.key, "/", **PHONE)
    settled(page)
    entry = f"/entries/{entry_id}"
    for path in ("/entries", entry, f"{entry}/edit", "/review", "/doctor", "/usage"):
        visit(page, path)
        expect(page.locator(".page")).to_be_visible()
        assert page.evaluate("[main.scrollWidth, document.body.scrollWidth]") == [360, 360], path


def test_a_failure_is_shown_and_can_be_retried(demo, open_page):
    page = open_page(demo.key, "/entries/00000000-0000-4000-8000-000000000000", expecting=[404, 502])
    expect(page.get_by_role("alert")).to_contain_text("There is no such entry")
    page.route("**/api/analytics*", lambda route: route.fulfill(status=502, body="Bad gateway"), times=1)
    follow(page, "Usage")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    press(page, "Try again")
    expect(heading(page)).to_have_text("Usage")


def test_a_reader_sees_no_editing_controls(service, demo, open_page):
    key = service.admin.create_key(demo.name, "onlooker", "reader")["api_key"]
    entry_id = demo.id_of("Webhook retries back off for 72 hours")
    page = open_page(key, "/new")
    expect(page.get_by_text("You may only read")).to_be_visible()
    editing = re.compile(
        "^(New entry|Edit|Supersede|Delete|Restore.*|Retarget|Bring back|Keep this one|Write it|Undo|Erase"
        "|Still holds|Both hold|.* replaces (older|newer)|Same fact.*|Extend…|No end|Make .*current.*)$"
    )
    views = {
        f"/entries/{entry_id}": ".diff",
        f"/entries/{demo.recall(entry_id)['supersedes']}": ".notice",
        "/review": ".side",
        "/doctor": ".side",
        "/usage": ".what",
        f"/?entry={entry_id}": ".prose",
    }
    for path, drawn in views.items():
        visit(page, path)
        expect(page.locator(drawn).first).to_be_visible()
        expect(page.locator("a, button").filter(has_text=editing)).to_have_count(0)


def test_the_switcher_changes_team_and_links_keep_it(demo, team, open_page):
    team.add("Only ours")
    page = open_page(ADMIN_KEY, f"/entries?team={demo.name}")
    expect(page.locator("a.title")).to_have_count(50)
    page.get_by_label("Team").select_option(team.name)
    follow(page, "Only ours")
    page.reload()
    expect(heading(page)).to_have_text("Only ours")


def test_the_switcher_and_the_address_name_the_team_that_is_shown(demo, team, open_page):
    page = open_page(ADMIN_KEY, f"/usage?team={demo.name}")
    page.get_by_label("Team").select_option(team.name)
    expect(page).to_have_title(f"Usage · {team.name} · Inkwell")
    page.go_back()
    expect(page).to_have_title(f"Usage · {demo.name} · Inkwell")
    expect(page.get_by_label("Team")).to_have_value(demo.name)
    page.goto("/usage")
    expect(page).to_have_url(f"/usage?team={page.get_by_label('Team').input_value()}")


def test_show_more_moves_the_focus_to_the_first_new_item(demo, open_page):
    page = open_page(demo.key, "/usage")
    most_recalled = page.locator("section", has_text="Most recalled")
    press(most_recalled, "Show more")
    expect(most_recalled.get_by_role("link").nth(8)).to_be_focused()


def test_an_entry_asked_for_before_its_time_leads_to_today(team, open_page):
    page = open_page(team.key, f"/entries/{team.add('Walrus')}?as_of=2001-01-01", expecting=[404])
    follow(page, "See it as it is now")
    expect(heading(page)).to_have_text("Walrus")


def test_a_single_user_logs_in_with_the_key_and_out_again(open_single_users_page):
    page = open_single_users_page("/doctor", api_key="my-key")
    page.get_by_label("Key").fill("my-key")
    # A view asks for these once it is drawn, and after the log-out they would be refused.
    with page.expect_response("**/api/agenda*"), page.expect_response("**/api/example*"):
        press(page, "Log in")
    expect(heading(page)).to_have_text("Health")
    press(page, "Log out")
    expect(heading(page)).to_have_text("Log in")
