"""Logging in, joining and consenting in Chromium, with Back, reloads and double clicks."""

from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from tests.support.servers import ADMIN_KEY, server_thread
from tests.support.service import PASSWORD, Connector, http_client, unique


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def click_twice(page, name):
    """The second click comes after the server has acted, and before the browser has its answer."""
    held, spot = [], button(page, name).bounding_box()
    page.wait_for_load_state()
    page.route(
        "**/*", lambda route: held.append(route) if route.request.method == "POST" else route.fallback()
    )
    with page.expect_request(lambda request: request.method == "POST"):
        page.mouse.click(spot["x"] + 9, spot["y"] + 9)
    page.request.get("/healthz")  # lets Playwright call the route's handler
    answer = held[0].fetch(max_redirects=0)
    page.mouse.click(spot["x"] + 9, spot["y"] + 9)
    page.request.get("/healthz")
    assert len(held) == 1
    held[0].fulfill(response=answer)
    page.unroute("**/*")


def choose_password(page, password):
    page.get_by_label("New password").fill(password)
    page.get_by_label("The same again").fill(password)


def log_in(page, name, password=PASSWORD):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    click_twice(page, "Log in")


def expect_login_of(page, name):
    expect(page.get_by_title("Your account")).to_have_text(name)


def test_a_login_leads_to_the_memory_and_never_back_to_the_form(service, open_page):
    page = open_page("/login", ADMIN_KEY)
    if not service.admin.list_teams()["teams"]:
        expect(page).to_have_url("/admin")
    team, _ = service.team()
    button(page, "Log out").click()

    page.get_by_label("Team key or admin key").fill("mistyped")
    button(page, "Use the key").click()
    expect(page.get_by_role("alert")).to_contain_text("unknown")
    page.wait_for_load_state()
    page.get_by_label("Team key or admin key").fill(ADMIN_KEY)
    button(page, "Use the key").click()
    memory = page.get_by_role("link", name="Entries", exact=True)
    expect(memory).to_be_visible()
    for _ in ("the refused form", "the empty form"):
        page.go_back()
        expect(memory).to_be_visible()
    page.goto("/login?next=/admin/people")
    expect(page).to_have_url("/admin/people")

    person = service.person(team, "writer")
    page.goto("/logout")
    page.get_by_role("link", name="Switch account").click()
    log_in(page, person.name)
    expect_login_of(page, person.name)
    page.go_back()
    expect(memory).to_be_visible()


def test_a_form_from_the_browsers_cache_gives_way_to_a_login(service, open_page):
    page = open_page("/login")
    page.request.post("/login", form={"api_key": service.team()[1]})
    # Playwright turns that cache off, so the test sends the event that the browser would.
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(button(page, "Log out")).to_be_visible()


def test_a_link_outlasts_a_reload_and_its_form_acts_once(service, open_page):
    (team, _), name = service.team(), unique("grace")
    invitation = service.admin.invite_member(team, name, "writer")["url"]
    page = open_page(invitation)
    expect(page.get_by_role("heading")).to_have_text(f"Join {team}")
    page.wait_for_load_state()
    page.reload()
    choose_password(page, PASSWORD)
    click_twice(page, "Make my account")
    expect_login_of(page, name)
    page.go_back()
    expect(page.get_by_role("link", name=team)).to_be_visible()

    # As when the answer was lost. The spent link opens nothing without the password.
    again, stranger = service.visitor(), service.visitor()
    assert again.join(invitation, name).status_code == 303 and again.is_logged_in
    assert stranger.join(invitation, name, "a guess at the password").status_code == 404
    assert stranger.join(invitation, service.person(team, "reader").name).status_code == 404

    page.goto(service.admin.reset_password(name)["url"])
    choose_password(page, "another plum kettle")
    click_twice(page, "Set the password")
    expect(page.get_by_role("link", name=team)).to_be_visible()
    page.reload()
    expect_login_of(page, name)
    actions = [action for actor, action, _ in service.actions(actor=name) if action != "login.started"]
    assert actions == ["invitation.accepted", "password.reset"]


def test_an_invitation_and_a_consent_go_on_after_a_login(service, open_page):
    (team, _), (other, key) = service.team(), service.team()
    person = service.person(other, "writer")
    page = open_page(service.admin.invite_member(team, "someone", "writer")["url"])
    page.get_by_role("link", name="Log in to join with it").click()
    log_in(page, person.name)
    button(page, f"Join as {person.name}").click()
    expect(page.get_by_role("link", name=team)).to_be_visible()

    back = f"{service.url}/healthz"
    client = Connector(service.url, redirect_uris=[back])
    page = open_page(str(client.authorize(redirect_uri=back).request.url), key)
    stale = page.context.new_page()
    stale.goto(page.url)
    page.get_by_role("link", name="Switch account").click()
    log_in(page, person.name)
    page.get_by_label("Team").select_option(team)
    click_twice(page, "Allow")
    page.wait_for_url(f"{back}?*")
    assert client.redeem(dict(parse_qsl(urlsplit(page.url).query))["code"], redirect_uri=back).is_success
    assert service.admin.list_grants(team)["count"] == 1

    button(stale, "Allow").click()
    expect(stale.get_by_role("alert")).to_contain_text("earlier login")
    stale.get_by_role("link", name="Go to the page").click()
    expect(stale.get_by_role("main")).to_contain_text(f"logged in as {person.name}")


def test_a_failure_is_a_page_with_a_way_on_and_json_for_programs(service, open_page):
    team, _ = service.team()
    owner = service.person(team, "owner")
    page = open_page("/admin", person=owner)
    for path, status, words in [
        ("/admin/teams", 405, "did nothing"),
        ("/authorize?client_id=unknown&response_type=code&code_challenge=x", 400, "does not know the client"),
        ("/mcp", 401, "for agents"),
        ("/api/entries?limit=many", 400, "limit"),
        ("/static/nothing.js", 404, "no page"),
        (f"/admin/teams/{team}/schema/save", 405, "did nothing"),
    ]:
        assert page.goto(path).status == status
        expect(page.get_by_role("alert")).to_contain_text(words)
        expect(button(page, "Log out")).to_be_visible()
        for accept in ("*/*", "text/html, image/gif, image/jpeg, */*; q=0.2"):
            reply = owner.get(path, headers={"Accept": accept})
            assert reply.status_code == status and reply.json()["error"]
    page.get_by_role("link", name="Go to the page").click()
    expect(page).to_have_url(f"/admin/teams/{team}/schema")

    for leave, words in [
        (lambda: service.admin.suspend_team(team), "suspended"),
        (lambda: service.admin.remove_member(team, owner.id), "no team"),
    ]:
        leave()
        page.goto("/")
        expect(page.get_by_role("alert")).to_contain_text(words)
        expect(page.get_by_role("link", name="Go to the memory")).to_have_count(0)
        expect_login_of(page, owner.name)
    button(page, "Log out").click()
    expect(page.get_by_role("heading")).to_have_text("Log in")


def test_a_single_users_refusals_and_crashes_are_pages_too(browser, tmp_path):
    def crash(request):
        raise RuntimeError("a private detail")

    with server_thread(tmp_path, enable_dashboard=True) as server, browser.new_context() as context:
        server.app.router.add_route("/crash", crash)
        page = context.new_page()
        for path, status in [("/nothing", 404), ("/crash", 500)]:
            response = page.goto(server.url + path)
            assert response.status == status and "content-security-policy" in response.headers
            expect(page.get_by_role("link", name="Go to the memory")).to_be_visible()
            assert "private" not in page.content()
        for headers, status in [({"Host": "other.example"}, 421), ({"Origin": "https://other.example"}, 403)]:
            with http_client(server.url, headers=headers) as http:
                shown = http.post("/login", headers={"Accept": "text/html"})
                assert (shown.status_code, "<h1>" in shown.text) == (status, True)
                assert http.post("/login").json()["code"].endswith("_not_allowed")
