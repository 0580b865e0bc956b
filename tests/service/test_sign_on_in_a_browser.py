"""Single sign-on in Chromium, with the provider on another site than Inkwell."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.identity_provider import running_provider
from tests.support.servers import ADMIN_KEY
from tests.support.service import PASSWORD, Connector, live_service


@pytest.fixture(scope="module")
def service_settings(provider):
    return {**provider.settings, "oidc_name": "Acme ID", "oidc_groups": "devs=payments:writer"}


@pytest.fixture(scope="module", autouse=True)
def team(service):
    service.admin.create_team("payments")


@pytest.fixture
def page(browser, service):
    """A breach of the content security policy fails the test."""
    problems = []
    with browser.new_context(base_url=service.url) as context:
        page = context.new_page()
        page.on(
            "console", lambda message: "Content Security" in message.text and problems.append(message.text)
        )
        yield page
    assert not problems


def start(page):
    page.get_by_role("link", name="Sign in with").click()


def at_the_provider(page, account):
    page.get_by_label("Account", exact=True).fill(account)
    page.get_by_role("button", name="Continue").click()


def expect_login_of(page, name):
    expect(page.get_by_title("Your account")).to_have_text(name)


def expect_refusal(page, words):
    expect(page.get_by_role("alert")).to_contain_text(words)
    page.goto("/admin")
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()


def test_a_newcomer_signs_in_and_lands_in_their_groups_team(page, provider):
    account = provider.account(groups=["devs"])
    page.goto("/admin/teams/payments")
    start(page)
    at_the_provider(page, account)
    expect_login_of(page, f"{account}@example.com")
    expect(page.get_by_text("Your role: writer")).to_be_visible()


def test_an_agent_connects_with_one_company_login(page, service, provider):
    back = f"{service.url.replace('127.0.0.1', 'localhost')}/healthz"  # a page of another site
    client = Connector(service.url, redirect_uris=[back])
    page.goto(str(client.authorize(redirect_uri=back).request.url))
    start(page)
    at_the_provider(page, provider.account(groups=["devs"]))
    page.get_by_role("button", name="Allow").click()
    page.wait_for_url(f"{back}?*")
    answer = dict(parse_qsl(urlsplit(page.url).query))
    assert answer["state"] == "a b&c"
    assert service.works(client.redeem(answer["code"], redirect_uri=back).json()["access_token"])


def test_a_wrong_state_is_refused(page, service, provider):
    departure = page.request.get("/login/sso", max_redirects=0).headers["location"]
    page.goto(re.sub(r"state=[^&]+", "state=another", departure))
    at_the_provider(page, provider.account())
    expect_refusal(page, "This sign-in is no longer open")


@pytest.mark.parametrize(
    ("quirks", "words"),
    [
        ({"claims": {"nonce": "another"}}, "its nonce is not that of this sign-in"),
        ({"claims": {"aud": "another"}}, "its audience is another client"),
        ({"claims": {"iss": "https://another.example"}}, "it names another issuer"),
        ({"signer": "spare"}, "its signature matches none"),
    ],
    ids=["nonce", "audience", "issuer", "signature"],
)
def test_a_wrong_token_is_refused(page, service, provider, quirks, words):
    people = service.admin.list_people()["count"]
    page.goto("/login")
    start(page)
    with provider.misbehaving(**quirks):
        at_the_provider(page, provider.account())
        expect_refusal(page, words)
    assert service.admin.list_people()["count"] == people


def test_someone_with_a_password_links_their_account(page, service, provider):
    name = service.person("payments", "owner").name
    page.goto("/admin/account")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.get_by_label("Your password here").fill(PASSWORD)
    page.get_by_role("button", name="Link to Acme ID").click()
    at_the_provider(page, provider.account())
    expect(page.get_by_text("You sign in with Acme ID")).to_be_visible()
    expect_login_of(page, name)
    expect(page.get_by_label("Current password")).to_have_count(0)


def test_an_invitation_leads_through_the_provider(page, service, provider):
    page.goto(service.admin.invite_member("payments", "a guest", "reader")["url"])
    page.get_by_role("button", name="Sign in with Acme ID").click()
    at_the_provider(page, provider.account())
    expect(page.get_by_role("link", name="payments")).to_be_visible()


def test_with_the_provider_down_and_passwords_off_the_admin_key_gets_in(page, tmp_path):
    with running_provider() as stopped:
        settings = stopped.settings
    with live_service(tmp_path, **settings, enable_passwords=False) as service:
        page.goto(f"{service.url}/admin/people")
        expect(page.get_by_label("Password")).to_have_count(0)
        start(page)
        expect(page.get_by_role("alert")).to_contain_text("cannot be reached: the connection was refused")
        page.get_by_role("link", name="Back to the login").click()
        page.get_by_label("Team key or admin key").fill(ADMIN_KEY)
        page.get_by_role("button", name="Use the key").click()
        expect(page.get_by_role("heading", name="People")).to_be_visible()
