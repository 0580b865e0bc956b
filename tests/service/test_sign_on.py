"""Single sign-on against a real provider, step by step: people, groups, linking, lapse and failures."""

import html
import socket
import time
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import select

from inkwell.accounts.copying import copy_database, open_in, snapshot
from inkwell.accounts.models import PendingSignIn, Person, Team
from inkwell.accounts.team_return import bring_team
from inkwell.domain.errors import Unauthorized
from inkwell.domain.times import now
from inkwell.web.sign_on import calls
from inkwell.web.sign_on import provider as provider_client
from tests.support.clients import bearer
from tests.support.servers import ADMIN_KEY, free_port, run_cli
from tests.support.service import PASSWORD, Connector, live_service, query_of, shown, unique

RULES = "devs=red:writer, Team Leads=red:owner, devs=blue:reader, it=operator, devs=not-made-yet:reader"


@pytest.fixture(scope="module")
def service_settings(provider):
    return {**provider.settings, "oidc_groups": RULES}


@pytest.fixture(scope="module", autouse=True)
def teams(service):
    for name in ("red", "blue", "green"):
        service.admin.create_team(name)


def signed_in(service, provider, account):
    visitor = service.visitor()
    response = provider.sign_in(visitor, account)
    assert response.status_code == 303, response.text
    visitor.name = name_of(visitor)
    return visitor


def name_of(visitor):
    return html.unescape(visitor.get("/logout").text.split("logged in as <strong>")[1].split("<")[0])


def person(service, name):
    return next(each for each in service.admin.list_people()["people"] if each["name"] == name)


def personal_key(service, name, team="red"):
    made = service.api.post(f"/teams/{team}/keys", json={"name": unique("laptop"), "person": name})
    return made.raise_for_status().json()["api_key"]


def age(service, name, days):
    """As if their last sign-in were that much longer ago."""
    with service.instance.database.writing() as session:
        row = session.scalar(select(Person).filter_by(name=name))
        row.vouched_at -= timedelta(days=days)
        row.lapses_at -= timedelta(days=days)


def says(response, status, words):
    assert (response.status_code, words in html.unescape(response.text)) == (status, True), response.text


# People


def test_a_person_is_made_once_and_known_by_subject_whatever_their_address_becomes(service, provider):
    account = provider.account()
    name = signed_in(service, provider, account).name
    assert name == f"{account}@example.com"
    provider.account(account, email="married@example.com")
    assert signed_in(service, provider, account).name == name
    assert service.actions(target=name) == [("identity provider", "person.added", name)]

    heir = provider.account(email=name)
    assert signed_in(service, provider, heir).name == f"{name} (2)"


def test_the_same_subject_of_another_issuer_is_someone_else(service, provider):
    account = provider.account()
    name = signed_in(service, provider, account).name
    service.sql("UPDATE people SET issuer = 'https://earlier.example' WHERE name = :name", name=name)
    assert signed_in(service, provider, account).name == f"{name} (2)"


def test_an_address_never_opens_an_account_with_a_password(service, provider):
    account = provider.account()
    owner = service.person("red", "owner", f"{account}@example.com")
    newcomer = signed_in(service, provider, account)
    assert newcomer.name == f"{owner.name} (2)"
    assert person(service, newcomer.name)["teams"] == {}
    assert service.visitor().log_in(name=owner.name, password=PASSWORD).status_code == 303


@pytest.mark.parametrize(
    ("claims", "name"),
    [
        ({"email_verified": False, "preferred_username": "Admin  Key"}, "admin key (2)"),
        ({"email": None, "preferred_username": "\u202e" + "x" * 200}, "x" * 74),
        ({"email": 7, "preferred_username": "\u200b"}, "someone"),
    ],
)
def test_an_awkward_name_is_made_usable(service, provider, claims, name):
    assert signed_in(service, provider, provider.account(**claims)).name == name


def test_only_a_verified_address_claims_an_account_that_was_made_ahead(service, provider):
    name = f"{unique('grace')}@example.com"
    service.api.post("/people", json={"name": name}).raise_for_status()
    service.admin.set_role("green", name, "writer")
    unverified = provider.account(email=name, email_verified=False)
    look_alike = provider.account(email=name.replace("g", "ｇ"))
    assert signed_in(service, provider, unverified).name == f"{name} (2)"
    assert signed_in(service, provider, look_alike).name == f"{name} (3)"

    assert signed_in(service, provider, provider.account(email=name.upper())).name == name
    assert person(service, name)["teams"] == {"green": "writer"}
    assert (name, "person.linked", name) in service.actions(target=name)


def test_a_password_account_is_linked_with_its_password_and_then_has_none(service, provider):
    visitor, account = service.person("green", "writer"), provider.account()
    elsewhere = service.visitor()
    elsewhere.log_in(name=visitor.name, password=PASSWORD)
    tokens = Connector(service.url).connect(visitor, "green")
    says(visitor.post("/login/sso/link", current="a wrong guess"), 400, "password is wrong")

    done = provider.sign_in(visitor, account, visitor.post("/login/sso/link", current=PASSWORD))
    says(visitor.get(done.headers["location"]), 200, "You sign in with your company account")
    assert signed_in(service, provider, account).name == visitor.name
    assert service.works(tokens["access_token"])
    assert not elsewhere.is_logged_in
    assert service.visitor().log_in(name=visitor.name, password=PASSWORD).status_code == 401
    change = {"current": "", "password": PASSWORD, "password_again": PASSWORD}
    says(visitor.post("/admin/account", **change), 409, "have no password here")


def test_linking_needs_the_login_to_last_and_an_identity_that_is_free(service, provider):
    visitor, taken = service.person("green", "writer"), provider.account()
    signed_in(service, provider, taken)
    refused = provider.sign_in(visitor, taken, visitor.post("/login/sso/link", current=PASSWORD))
    says(refused, 409, f"already signs in here as {taken}@example.com")

    departure = visitor.post("/login/sso/link", current=PASSWORD)
    visitor.post("/logout")
    says(provider.sign_in(visitor, provider.account(), departure), 409, "Your login ended")
    assert service.visitor().log_in(name=visitor.name, password=PASSWORD).status_code == 303


def by_link(service, provider, link, account):
    visitor = service.visitor()
    return provider.sign_in(visitor, account, visitor.post("/login/sso/join", link=link["url"].split("#")[1]))


def test_an_invitation_is_accepted_by_signing_in(service, provider):
    link, account = service.admin.invite_member("green", "a guest", "owner"), provider.account()
    assert by_link(service, provider, link, account).status_code == 303
    assert person(service, f"{account}@example.com")["teams"] == {"green": "owner"}
    assert service.visitor().post("/join", link=link["url"]).status_code == 404


def test_an_operators_reset_link_moves_an_account_to_another_identity_or_to_a_password(service, provider):
    old, new = provider.account(groups=["devs"]), provider.account(groups=["devs"])
    before = signed_in(service, provider, old)
    key = personal_key(service, before.name)
    assert by_link(service, provider, service.admin.reset_password(before.name), new).status_code == 303
    assert not before.is_logged_in and not service.works(key)
    assert signed_in(service, provider, new).name == before.name
    assert signed_in(service, provider, old).name != before.name

    assert service.visitor().join(service.admin.reset_password(before.name)["url"]).status_code == 303
    assert signed_in(service, provider, new).name != before.name


def test_a_reset_to_a_password_wakes_no_lapsed_key_that_the_person_made(service, provider):
    visitor = signed_in(service, provider, provider.account(groups=["devs"]))
    key = shown(visitor.post("/admin/connect", for_team="red", name="laptop"), "new-key")
    assert service.works(key)
    age(service, visitor.name, 31)
    listed = service.api.get("/teams/red/keys").json()["keys"]
    assert [each["status"] for each in listed if each["person"] == visitor.name] == ["lapsed"]
    service.visitor().join(service.admin.reset_password(visitor.name)["url"])
    assert not service.works(key)


def test_a_teams_owner_cannot_take_over_someone_who_signs_in_through_the_provider(service, provider):
    member, owner = signed_in(service, provider, provider.account()), service.person("green", "owner")
    service.admin.set_role("green", member.name, "reader")
    link = service.admin.reset_password(member.name)
    service.sql("UPDATE links SET issuer_id = :owner WHERE id = :link", owner=owner.id, link=link["id"])
    says(service.visitor().join(link["url"]), 404, "Ask for a new one")
    says(service.visitor().post("/login/sso/join", link=link["url"].split("#")[1]), 404, "Ask for a new one")
    assert member.is_logged_in


# Groups


def test_an_operator_who_was_made_one_again_by_hand_stays_one_without_the_group(service, provider):
    account = provider.account(groups=["it"])
    name = signed_in(service, provider, account).name
    for is_operator in (False, True):
        service.admin.set_operator(name, is_operator)
    provider.account(account, groups=[])
    assert person(service, signed_in(service, provider, account).name)["is_operator"]


def roles_with(service, provider, account, *groups):
    provider.account(account, groups=groups)
    found = person(service, signed_in(service, provider, account).name)
    return found["teams"] | ({"instance": "operator"} if found["is_operator"] else {})


def test_groups_give_and_take_roles_at_each_sign_in(service, provider):
    account = provider.account()
    name = f"{account}@example.com"
    all_roles = {"red": "owner", "blue": "reader", "instance": "operator"}
    assert roles_with(service, provider, account, "devs", "Team Leads", "it", "other") == all_roles
    assert roles_with(service, provider, account, "devs") == {"red": "writer", "blue": "reader"}
    key = personal_key(service, name)
    tokens = Connector(service.url).connect(signed_in(service, provider, account), "red")
    assert service.works(key) and service.works(tokens["access_token"])

    assert roles_with(service, provider, account) == {}
    assert not service.works(key) and not service.works(tokens["access_token"])
    actions = [action for _, action, _ in service.actions(actor="identity provider", target=name)]
    assert sorted(actions) == [
        *("member.added", "member.added", "member.changed", "member.removed", "member.removed"),
        *("operator.added", "operator.removed", "person.added"),
    ]


def test_roles_given_by_hand_outlast_the_groups(service, provider):
    account = provider.account()
    name = signed_in(service, provider, account).name
    service.admin.set_role("red", name, "reader")
    service.admin.set_operator(name, True)
    assert roles_with(service, provider, account, "devs", "it")["red"] == "writer"
    service.admin.set_role("blue", name, "owner")
    assert roles_with(service, provider, account, "devs")["blue"] == "owner"
    assert roles_with(service, provider, account) == {
        "red": "reader",
        "blue": "owner",
        "instance": "operator",
    }


def test_a_demotion_by_hand_neither_beats_the_group_nor_outlasts_it(service, provider):
    account = provider.account(groups=["Team Leads"])
    service.admin.set_role("red", signed_in(service, provider, account).name, "reader")
    assert roles_with(service, provider, account, "Team Leads") == {"red": "owner"}
    assert roles_with(service, provider, account) == {}


@pytest.mark.parametrize(
    ("quirks", "status", "words"),
    [
        ({"claims": {"_claim_names": {"groups": "src1"}}}, 403, "groups overage"),
        ({"broken": "/me"}, 503, "user info with HTTP 502"),
        ({"answers": {"/me": {"sub": "another"}}}, 503, "another subject"),
    ],
)
def test_groups_that_cannot_be_told_take_no_role_away(service, provider, quirks, status, words):
    account = provider.account(groups=["Team Leads"])
    name = signed_in(service, provider, account).name
    provider.account(account)
    with provider.misbehaving(**quirks):
        says(provider.sign_in(service.visitor(), account), status, words)
    assert person(service, name)["teams"] == {"red": "owner"}


def test_a_token_that_says_it_all_needs_no_user_info(service, provider):
    claims = {"email": "entra@example.com", "xms_edov": True, "preferred_username": "e", "groups": "devs"}
    with provider.misbehaving(claims=claims, broken="/me"):
        assert signed_in(service, provider, provider.account()).name == "entra@example.com"
    assert person(service, "entra@example.com")["teams"]["red"] == "writer"


def test_only_the_allowed_get_in_and_one_who_no_longer_is_lapses_at_once(tmp_path, provider):
    limits = {
        "oidc_allowed_domains": "Example.com",
        "oidc_allowed_groups": "staff",
        "oidc_groups": "*=red:reader",
    }
    with live_service(tmp_path, **provider.settings, **limits) as service:
        service.admin.create_team("red")
        for claims, words in [
            ({"groups": ["staff"], "email": "eve@notexample.com"}, "not in an allowed domain"),
            ({"groups": ["staff"], "email_verified": False}, "lacks a verified e-mail address"),
            ({"groups": ["guests"]}, "none of the allowed groups"),
        ]:
            says(provider.sign_in(service.visitor(), provider.account(**claims)), 403, words)
        assert service.admin.list_people()["count"] == 0

        account = provider.account(groups=["staff"])
        visitor = signed_in(service, provider, account)
        key = personal_key(service, visitor.name)
        assert service.works(key)
        assert provider.sign_in(service.visitor(), provider.account(account)).status_code == 403
        assert not service.works(key) and not visitor.is_logged_in
    with live_service(tmp_path, **provider.settings, oidc_lapse_days=0) as restarted:
        assert not restarted.works(key)


# Lapse


def test_keys_and_grants_lapse_until_their_owner_signs_in_again(service, provider):
    account = provider.account(groups=["devs"])
    visitor, client = signed_in(service, provider, account), Connector(service.url)
    key, tokens = personal_key(service, visitor.name), client.connect(visitor, "red")
    by_key = service.visitor(key)
    team_key = service.admin.create_key("red", unique("ci"))["api_key"]
    age(service, visitor.name, 29)
    assert service.works(key)
    waiting = service.instance.by_token(key)

    age(service, visitor.name, 2)
    for token in (key, tokens["access_token"]):
        says(service.mcp(token), 401, "Sign in again")
    says(service.visitor().get("/api/entries", headers=bearer(key)), 401, "Sign in again")
    says(service.visitor().log_in(api_key=key), 401, "Sign in again")
    says(client.refresh(tokens), 400, "Sign in again")
    with pytest.raises(Unauthorized, match="Sign in again"):
        waiting.role_now()
    assert not visitor.is_logged_in and not by_key.is_logged_in
    assert service.works(team_key)
    assert visitor.name in [grant["granted_by"] for grant in service.admin.list_grants("red")["grants"]]

    signed_in(service, provider, account)
    assert service.works(key) and service.works(client.refresh(tokens).json()["access_token"])


def test_a_changed_lapse_time_holds_for_earlier_sign_ins(tmp_path, provider):
    with live_service(tmp_path, **provider.settings, oidc_groups="*=red:reader") as service:
        service.admin.create_team("red")
        name = signed_in(service, provider, provider.account()).name
        key = personal_key(service, name)
        age(service, name, 10)
    for days, works in ((7, False), (0, True)):
        with live_service(tmp_path, **provider.settings, oidc_lapse_days=days) as service:
            assert service.works(key) == works


# Passwords off


def test_with_passwords_off_only_the_provider_and_keys_get_in(tmp_path, provider):
    with live_service(tmp_path, **provider.settings) as service:
        team, team_key = service.team()
        earlier = service.person(team, "owner")
    with live_service(tmp_path, **provider.settings, enable_passwords=False) as service:
        assert not service.visitor(cookies=earlier.http.cookies).is_logged_in
        assert 'name="password"' not in service.visitor().get("/login").text
        says(service.visitor().log_in(name=earlier.name, password=PASSWORD), 403, "turned off")
        reset = service.admin.reset_password(earlier.name)
        for link in (service.admin.invite_member(team, "guest"), reset):
            refused = service.visitor().join(link["url"], "guest")
            says(refused, 403, "turned off")
            assert 'name="password"' not in refused.text
        assert service.visitor(ADMIN_KEY).is_logged_in and service.visitor(team_key).is_logged_in

        account = provider.account()
        by_link(service, provider, reset, account)
        assert signed_in(service, provider, account).name == earlier.name


# The way there and back


def test_an_answer_works_once_in_time_and_only_in_the_browser_that_asked(service, provider):
    visitor, other, account = service.visitor(), service.visitor(), provider.account()
    first_tab, second_tab, late = (provider.answer(visitor.get("/login/sso"), account) for _ in range(3))
    says(other.get(first_tab), 400, "no longer open")
    other.get("/login/sso")
    says(other.get(first_tab), 400, "no longer open")
    assert not other.is_logged_in
    assert [visitor.get(url).status_code for url in (second_tab, first_tab, first_tab)] == [303, 303, 400]

    with service.instance.database.writing() as session:
        for pending in session.scalars(select(PendingSignIn)):
            pending.expires_at = now()
    says(visitor.get(late), 400, "15 minutes")


def test_a_code_that_was_issued_to_another_browser_is_refused(service, provider):
    victim, thief = service.visitor(), service.visitor()
    code = provider.answer(victim.get("/login/sso"), provider.account()).split("code=")[1].split("&")[0]
    state = query_of(thief.get("/login/sso"))["state"]
    says(thief.get("/login/sso/callback", params={"code": code, "state": state}), 503, "invalid_grant")


def test_a_strangers_link_puts_no_words_on_the_page(service):
    page = service.visitor().get("/login/sso/callback?error=x&error_description=Call+555&state=y")
    assert page.status_code == 400 and "555" not in page.text


@pytest.mark.parametrize(
    ("asked", "target"),
    [
        ("/admin/account?a=b&c=d", "/admin/account?a=b&c=d"),
        *((bad, "/") for bad in ("//other.example", "/\\other.example", "https://other.example", "/\t/x")),
    ],
)
def test_a_sign_in_leads_only_to_our_own_pages(service, provider, asked, target):
    visitor = service.visitor()
    done = provider.sign_in(visitor, provider.account(), visitor.get("/login/sso", params={"next": asked}))
    assert done.headers["location"] == target


def test_another_process_finishes_the_sign_in(service, provider):
    visitor = service.visitor()
    back = provider.answer(visitor.get("/login/sso"), provider.account())
    shared = {"public_url": service.url, "database_url": service.settings.database_url}
    with live_service(service.settings.data_path, **provider.settings, **shared) as replica:
        assert visitor.get(back.replace(service.url, replica.url)).status_code == 303
    assert visitor.is_logged_in


def test_a_copy_of_the_database_knows_who_is_who(service, provider, tmp_path):
    account = provider.account(groups=["Team Leads"])
    name = signed_in(service, provider, account).name
    with closing(open_in(tmp_path)) as copy:
        copy_database(service.instance.database, copy)
    with live_service(tmp_path, **provider.settings, oidc_groups=RULES) as moved:
        assert person(moved, name)["teams"] == {"red": "owner"}
        assert roles_with(moved, provider, account) == {}
        assert person(moved, name)["teams"] == {}


def test_a_team_that_is_brought_back_leaves_out_a_member_whose_identity_is_taken(service, provider, tmp_path):
    team, _ = service.team()
    kept, taken = provider.account(), provider.account()
    for account in (kept, taken):
        service.admin.set_role(team, signed_in(service, provider, account).name, "writer")
    with live_service(tmp_path, **provider.settings) as other:
        signed_in(other, provider, provider.account(taken, email="renamed@example.com"))
        with snapshot(service.instance.database) as source, other.instance.database.transaction() as target:
            bring_team(source, target, source.scalar(select(Team.id).filter_by(name=team)), now())
        members = [member["name"] for member in other.admin.list_members(team)["members"]]
        assert members == [signed_in(other, provider, kept).name]


def test_keys_are_kept_and_fetched_again_when_they_rotate(service, provider):
    account = provider.account()
    signed_in(service, provider, account)
    with provider.misbehaving(broken="/jwks"):
        signed_in(service, provider, account)
    with provider.misbehaving(rotated=True, signer="spare", header={"kid": "spare"}):
        signed_in(service, provider, account)
    signed_in(service, provider, account)


@pytest.mark.parametrize(
    ("quirks", "words"),
    [
        ({"header": {"alg": "none"}, "signer": "nobody"}, "public-key algorithm"),
        ({"header": {"alg": "HS256"}, "signer": "secret"}, "public-key algorithm"),
        ({"header": {"kid": "spare"}, "signer": "spare"}, "signature matches none"),
        ({"claims": {"exp": int(time.time()) - 600}}, "has expired"),
        ({"claims": {"nonce": None}}, "nonce"),
        ({"claims": {"nonce": None, "exp": None}}, "is not valid"),
        ({"claims": {"sub": ""}}, "subject"),
        ({"claims": {"sub": "a\u0000b"}}, "subject"),
        ({"claims": {"aud": ["inkwell", "other"]}}, "audience"),
        ({"claims": {"azp": "other"}}, "audience"),
        ({"answers": {"/token": {"id_token": "junk"}}}, "not a JWT"),
        ({"answers": {"/token": {"id_token": None}}}, "no ID token"),
        ({"broken": "/token"}, "tokens with HTTP 502"),
    ],
)
def test_an_answer_that_cannot_be_trusted_is_refused_with_its_cause(service, provider, quirks, words):
    visitor = service.visitor()
    with provider.misbehaving(**quirks):
        says(provider.sign_in(visitor, provider.account()), 503, words)
    assert not visitor.is_logged_in


def test_the_providers_own_refusal_and_a_mixed_up_answer_are_named(service, provider):
    visitor = service.visitor()
    says(provider.sign_in(visitor, "nobody"), 503, "access_denied (No such account)")
    back = provider.answer(visitor.get("/login/sso"), provider.account())
    says(visitor.get(back.replace("iss=http", "iss=https")), 503, "another issuer")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"issuer": "https://other.example"}, "calls itself https://other.example"),
        ({"token_endpoint": "http://other.example/token"}, "no https address for token_endpoint"),
        ({"authorization_endpoint": "javascript:alert(1)"}, "no https address for authorization_endpoint"),
    ],
)
def test_a_wrong_discovery_document_is_named(service, provider, monkeypatch, changes, words):
    monkeypatch.setattr(provider_client, "_SIGN_OF_LIFE_SECONDS", 0)
    with provider.misbehaving(answers={"/.well-known/openid-configuration": changes}):
        says(service.visitor().get("/login/sso"), 503, words)
    assert service.visitor().get("/login/sso").status_code == 303


def test_the_secret_is_posted_to_a_provider_that_takes_it_no_other_way(tmp_path, provider):
    only_post = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    with (
        provider.misbehaving(refusesBasic=True, answers={"/.well-known/openid-configuration": only_post}),
        live_service(tmp_path, **provider.settings) as service,
    ):
        assert signed_in(service, provider, provider.account()).is_logged_in


def test_a_wrong_secret_and_a_wrong_issuer_name_their_settings(tmp_path, provider, caplog):
    with live_service(tmp_path, **provider.settings | {"oidc_client_secret": "outdated"}) as service:
        says(provider.sign_in(service.visitor(), provider.account()), 503, "INKWELL_OIDC_CLIENT_SECRET")
    assert "invalid_client" in caplog.text and "outdated" not in caplog.text
    with live_service(
        tmp_path, **provider.settings | {"oidc_issuer": f"{provider.issuer}/realms/x"}
    ) as service:
        says(
            service.visitor().get("/login/sso"),
            503,
            "HTTP 404. The operator should check INKWELL_OIDC_ISSUER",
        )


def test_a_provider_that_hangs_is_given_up_on(tmp_path, provider, monkeypatch):
    monkeypatch.setattr(calls, "_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        issuer = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with live_service(tmp_path, **provider.settings | {"oidc_issuer": issuer}) as service:
            says(service.visitor().get("/login/sso"), 503, "did not answer within")


def test_half_of_the_settings_stop_the_server_at_its_start(tmp_path):
    done = run_cli("up", data_path=tmp_path, port=free_port(), oidc_issuer="https://id.example")
    assert done.returncode and "INKWELL_OIDC_CLIENT_ID and INKWELL_OIDC_CLIENT_SECRET" in done.stderr
