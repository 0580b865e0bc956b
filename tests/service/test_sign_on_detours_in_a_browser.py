"""Single sign-on in Chromium, off the straight path: from an invitation, to another account, and from a stale tab."""

import pytest
from playwright.sync_api import expect

from tests.service.test_sign_on_in_a_browser import at_the_provider, expect_login_of, start


@pytest.fixture(scope="module")
def service_settings(provider):
    return provider.settings


def test_a_request_outlasts_failures_a_login_and_a_change_of_account(service, provider, open_page):
    (team, _), first, second = service.team(), provider.account(), provider.account()
    page = open_page(service.admin.invite_member(team, "a guest", "reader")["url"])
    page.get_by_role("button", name="Sign in with").click()
    with provider.misbehaving(claims={"nonce": "another"}):
        at_the_provider(page, first)
        page.get_by_role("link", name="Back to your link").click()
    expect(page.get_by_role("link", name="Log in to join with it")).to_be_visible()
    page.wait_for_load_state()  # a script keeps the link's token for the way back
    page.context.clear_cookies()  # the provider's, so that it asks again
    page.get_by_role("link", name="Log in to join with it").click()
    start(page)
    with page.expect_request("**/login/sso/callback?*") as callback:
        at_the_provider(page, first)
    expect(page.get_by_role("button", name=f"Join as {first}")).to_be_visible()
    page.wait_for_load_state()

    page.get_by_role("link", name="Log in to join with it").click()
    with page.expect_request(lambda request: "prompt=login" in request.url):
        start(page)
    at_the_provider(page, second)
    page.get_by_role("button", name=f"Join as {second}").click()
    expect(page.get_by_role("link", name=team)).to_be_visible()

    page.goto(callback.value.url)
    expect(page.get_by_role("alert")).to_contain_text("no longer open")
    expect(page.get_by_role("link", name=f"Go on as {second}")).to_be_visible()
    page.reload()
    expect(page.get_by_role("link", name="Entries", exact=True)).to_be_visible()
    expect_login_of(page, f"{second}@example.com")
