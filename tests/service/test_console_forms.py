"""The console's forms when they are sent twice, late, or from a small screen."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.service.test_console_in_a_browser import press
from tests.support.servers import ADMIN_KEY
from tests.support.service import PASSWORD, Connector, http_client, live_service, shown, unique


def agree(page, name):
    press(page.get_by_role("dialog"), name)


def schema(*types):
    return json.dumps({"types": {name: {} for name in types}}, indent=2)


def test_without_scripts_a_form_whose_first_answer_is_lost_acts_once_and_shows_its_result(service, browser):
    def sent_twice(route):
        """As at a double click, the browser sees neither the first answer nor its cookie."""
        request = route.request
        if request.method == "POST":
            with http_client(service.url) as http:
                assert not http.post(
                    request.url, content=request.post_data, headers=request.all_headers()
                ).is_error
        route.continue_()

    operator, team = service.person(None, "operator"), unique("twice")
    forgetful = service.person(service.team()[0], "reader")
    with browser.new_context(base_url=service.url, java_script_enabled=False) as context:
        login = operator.http.cookies["inkwell_login"]
        context.add_cookies([{"name": "inkwell_login", "value": login, "url": service.url}])
        page = context.new_page()
        page.route("**/admin/**", sent_twice)
        page.goto("/admin")
        page.get_by_label("New team").fill(team)
        press(page, "Create team")
        assert service.works(page.locator("#new-key").inner_text())
        page.get_by_role("link", name="Done").click()
        press(page, "Rotate")
        press(page, "Cancel")
        press(page, "Rotate")
        press(page, "Rotate key")
        assert service.works(page.locator("#new-key").inner_text())

        page.get_by_role("link", name="Members").click()
        page.get_by_label("Invite someone").fill("grace")
        press(page, "Make invitation")
        link = page.locator("#new-link").inner_text()
        page.reload()
        expect(page.locator("#new-link")).to_have_text(link)
        page.get_by_role("link", name="Done").click()
        press(page, "Cancel invitation")
        expect(page.get_by_role("status")).to_have_text("It is cancelled.")

        page.goto("/admin/people")
        press(page.get_by_role("row").filter(has_text=forgetful.name), "Reset password")
        link = page.locator("#new-link").inner_text()
        page.reload()
        expect(page.locator("#new-link")).to_have_text(link)

        page.goto("/admin/account")
        page.get_by_label("Current password").fill(PASSWORD)
        page.get_by_label("New password").fill(PASSWORD + "!")
        page.get_by_label("The same again").fill(PASSWORD + "!")
        press(page, "Change password")
        expect(page.get_by_role("status")).to_contain_text("The password is changed")
    done = [
        action for actor, action, _ in service.actions() if actor == operator.name and "login" not in action
    ]
    assert done == [
        *("team.created", "key.created", "key.rotated"),
        *("invitation.created", "invitation.cancelled", "password.reset_offered", "password.changed"),
    ]


def test_two_servers_share_one_answer_which_is_sealed_and_only_for_that_login(service):
    team, _ = service.team()
    owner, path = service.person(team, "owner"), f"/admin/teams/{team}/keys"
    form_id = re.search(r'name="form_id" value="(.+?)"', owner.get(path).text)[1]
    form = {"csrf_token": owner.csrf_token, "form_id": form_id, "name": "ci"}
    settings = service.settings
    with (
        live_service(settings.data_path, database_url=settings.database_url) as other,
        ThreadPoolExecutor() as pool,
    ):
        urls = [service.url + path, other.url + path] * 2
        (key,) = set(pool.map(lambda url: shown(owner.http.post(url, data=form), "new-key"), urls))
    receipts = list((settings.data_path / ".forms").iterdir())
    assert service.works(key) and key not in service.stored() + "".join(file.read_text() for file in receipts)
    assert service.visitor().http.post(path, data=form).headers["location"].startswith("/login")
    assert service.person(team, "owner").http.post(path, data=form).status_code == 403

    for file in receipts:
        os.utime(file, (0, file.stat().st_mtime - 4000))
    assert shown(owner.http.post(path, data=form | {"name": "other"}), "new-key") != key
    assert sum(bool(file.read_text()) for file in (settings.data_path / ".forms").iterdir()) == 1
    assert "nothing was repeated" in owner.http.post(path, data=form, follow_redirects=True).text
    assert service.admin.list_keys(team)["count"] == 3


def test_a_schema_edit_outlasts_a_login_and_overwrites_no_colleagues(service, open_page):
    team, _ = service.team()
    owner, path = service.person(team, "owner"), f"/admin/teams/{team}/schema"
    page = open_page(path, person=owner)
    box, alert = page.get_by_label("Schema", exact=True), page.get_by_role("alert")

    def log_in():
        page.get_by_label("Name").fill(owner.name)
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        press(page, "Log in")
        page.get_by_role("button", name="Log out").wait_for()

    box.fill(schema("mine"))
    page.get_by_role("link", name="Keys").click()
    service.admin.save_schema(team, schema=schema("theirs"))
    page.get_by_role("link", name="Schema").click()
    expect(box).to_have_value(schema("mine"))
    other_tab = page.context.new_page()
    other_tab.goto(path)
    expect(other_tab.get_by_label("Schema", exact=True)).to_have_value(schema("mine"))
    other_tab.close()
    page.context.clear_cookies()
    press(page, "Save schema")
    log_in()
    expect(box).to_have_value(schema("mine"))
    for text, refusal in [
        ('{"types": {"a": {}, "a": {}}}', "has 'a' twice"),
        ('{"types": {"a": {"body": "Why"}}}', "types.a.body: it must be a list"),
        (schema("mine"), "Someone has changed the schema"),
    ]:
        box.fill(text)
        press(page, "Save schema")
        expect(alert).to_contain_text(refusal)
        expect(box).to_have_value(text)
    expect(page.locator("del")).to_contain_text("theirs")
    expect(page.locator("ins")).to_contain_text("mine")
    assert "theirs" in service.admin.show_schema(team)["text"]
    press(page, "Save schema")
    expect(page.get_by_role("status")).to_contain_text("is saved")

    service.admin.save_schema(team, schema=schema("later"))
    page.wait_for_load_state()  # for its scripts
    press(page, "Use the standard schema")
    agree(page, "Use the standard schema")
    expect(alert).to_contain_text("Someone has changed the schema")
    page.wait_for_load_state()
    box.fill("private")
    press(page, "Log out")
    agree(page, "Discard and log out")
    page.wait_for_url("**/login")
    stored = '{"types": {"a": {}, "a": {}}}'
    (service.settings.data_path / "teams" / team / "schema.json").write_text(stored)
    log_in()
    page.goto(path)
    expect(box).to_have_value(stored)
    assert page.request.get(f"/api/schema?team={team}").ok


def test_a_page_that_is_out_of_date_changes_nothing_and_says_why(service, open_page):
    team, _ = service.team()
    owner, leaver = service.person(team, "owner"), service.person(team, "writer")
    page = open_page(f"/admin/teams/{team}/members", ADMIN_KEY)
    alert, status = page.get_by_role("alert"), page.get_by_role("status")
    service.admin.remove_member(team, leaver.id)
    press(page.get_by_role("row").filter(has_text=leaver.name), "Save")
    expect(alert).to_contain_text("no longer a member")
    page.get_by_label("Or add an existing account").fill(owner.name)
    press(page, "Add")
    expect(alert).to_contain_text(f"{owner.name} already has the owner role")
    assert [member["role"] for member in service.admin.list_members(team)["members"]] == ["owner"]
    service.admin.set_role(team, owner.id, "reader")
    press(page, "Save")
    expect(alert).to_contain_text("already has the reader role")

    page.get_by_role("link", name="Overview").click()
    disk = page.get_by_label("Disk", exact=True)
    disk.fill("lots")
    service.admin.set_quota(team, max_entries=7)
    press(page, "Save quota")
    expect(alert).to_contain_text("Disk must be a number")
    disk.fill("500")
    page.get_by_label("Unit of disk").select_option("MB")
    press(page, "Save quota")
    expect(alert).to_contain_text("It is now: 7 entries, the default for disk")
    press(page, "Save quota")
    expect(status).to_have_text("The quota is saved.")
    expect(disk).to_have_value("500")
    quota = service.admin.show_team(team)["own_quota"]
    assert quota["max_bytes"] == 500_000_000
    change = {"max_rate": 9, "expected": quota}
    changes = (change, change, change | {"max_rate": 8})
    assert [service.api.patch(f"/teams/{team}/quota", json=one).status_code for one in changes] == [
        200,
        200,
        409,
    ]

    page.wait_for_load_state()  # for its scripts
    press(page, "Suspend")
    agree(page, "Suspend")
    expect(status).to_have_text("The team is suspended.")
    page.wait_for_load_state()  # a script takes the notice out of the address
    service.admin.revoke_team(team)
    press(page, "Resume")
    expect(alert).to_contain_text("revoked meanwhile")
    press(page, "Resume")
    expect(status).to_have_text("The team is active again.")
    page.evaluate("history.go(-2)")  # a page from the cache reloads, which would call off a second Back
    expect(page.get_by_role("button", name="Suspend")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("suspended")


def test_a_page_asks_before_harm_even_while_its_other_scripts_are_on_their_way(service, open_page):
    team, _ = service.team()
    page = open_page("/admin", ADMIN_KEY)
    page.route("**/static/drafts.js", lambda route: None)  # never answered
    page.goto(f"/admin/teams/{team}", wait_until="commit")
    page.locator("dialog#confirm").wait_for(state="attached")
    press(page, "Suspend")
    expect(page.get_by_role("dialog")).to_be_visible()
    assert page.evaluate("document.readyState") != "complete"


def test_on_small_screens_actions_are_in_reach_and_dialogs_hold_the_focus(service, open_page):
    team, _ = service.team()
    owner, base = service.person(team, "owner", "w" * 60), f"/admin/teams/{team}"
    service.admin.create_key(team, "k" * 60)
    service.admin.invite_member(team, "i" * 60)
    Connector(service.url, client_name="c" * 60).connect(owner, team)
    page = open_page("/admin", person=service.person(None, "operator"))
    for path in ("/admin", "/admin/people", base, f"{base}/keys", f"{base}/members", f"{base}/grants"):
        page.goto(path)
        for width in (390, 768):
            page.set_viewport_size({"width": width, "height": 800})
            edges = "all => all.map((one) => one.getBoundingClientRect().right)"
            assert max(page.locator("main :is(a, button, td)").evaluate_all(edges)) <= width, path

    page = open_page(f"{base}/keys", person=owner)
    for name in ("Inkwell", "Dashboard"):
        expect(page.get_by_role("link", name=name)).to_have_attribute("href", re.compile(rf"/\?team={team}$"))
    row = page.get_by_role("row").filter(has_text="default")
    press(row, "Rotate")
    expect(page.locator("dialog:modal")).to_contain_text("Rotate default")
    agree(page, "Cancel")
    expect(row.get_by_role("button", name="Rotate")).to_be_focused()
    page.get_by_label("New key's name").fill("double")
    page.get_by_role("button", name="Create key").dblclick()
    key = page.locator("#new-key").inner_text()
    page.wait_for_load_state()
    page.reload()
    expect(page.get_by_role("row").filter(has_text="double")).to_have_count(1)
    assert service.works(key)

    page.get_by_role("link", name="Members").click()
    page.wait_for_url("**/members")
    page.get_by_label("Role of").select_option("reader")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("Change your own role")
