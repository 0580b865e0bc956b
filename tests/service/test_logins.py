"""Browser logins: cookies, expiry, throttling and proxies."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from inkwell.accounts import logins
from inkwell.accounts.throttle import Bucket, Throttle
from inkwell.accounts.tokens import digest
from inkwell.domain.errors import RateLimited
from inkwell.domain.times import now
from tests.support.clients import bearer
from tests.support.memory import refused
from tests.support.servers import ADMIN_KEY
from tests.support.service import PASSWORD, live_service


def coming_from(service, address):
    return service.visitor(headers={"X-Forwarded-For": address})


def age(service, visitor, column, **span):
    at = f"{now() - timedelta(**span):%Y-%m-%d %H:%M:%S}"
    token_hash = digest(visitor.http.cookies["inkwell_login"])
    service.sql(f"UPDATE logins SET {column} = :at WHERE token_hash = :hash", at=at, hash=token_hash)


def test_a_password_logs_in_and_neither_it_nor_the_cookie_is_stored(service):
    name = service.person(service.team()[0], "reader", "Ada Ö").name
    visitor = service.visitor()
    response = visitor.log_in(name=f" {name.upper()} ", password=PASSWORD)
    assert response.headers["location"] == "/" and visitor.is_logged_in
    cookie = response.headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=lax" in cookie and "secure" not in cookie
    stored = service.stored()
    assert "$argon2id$" in stored
    assert PASSWORD not in stored and visitor.http.cookies["inkwell_login"] not in stored


def test_a_login_under_way_does_not_outlive_a_password_reset(service):
    name = service.person(service.team()[0], "reader").name
    checked = service.instance.logins.by_password(name, PASSWORD, "192.0.2.3")
    service.visitor().join(service.admin.reset_password(name)["url"], password="a wholly new phrase")
    with refused("unauthorized"):
        service.instance.logins.start(checked, "192.0.2.3")


def test_a_wrong_password_and_an_unknown_name_look_the_same(service):
    name = service.person(service.team()[0], "reader").name
    visitor = coming_from(service, "192.0.2.1")
    wrong, unknown = (visitor.log_in(name=each, password="not it") for each in (name, "nobody"))
    assert wrong.status_code == unknown.status_code == 401
    assert wrong.text.replace(name, "nobody") == unknown.text and "not it" not in wrong.text


def test_logging_out_or_in_again_ends_the_cookie_on_the_server(service):
    visitor = service.visitor(ADMIN_KEY)
    first = service.visitor(cookies=dict(visitor.http.cookies))
    assert first.is_logged_in
    visitor.log_in(api_key=ADMIN_KEY)
    second = service.visitor(cookies=dict(visitor.http.cookies))
    assert second.is_logged_in and not first.is_logged_in
    visitor.post("/logout")
    assert not second.is_logged_in


def test_a_login_ends_when_idle_and_use_keeps_it_until_its_absolute_end(service):
    idle, busy = service.visitor(ADMIN_KEY), service.visitor(ADMIN_KEY)
    age(service, idle, "last_seen_at", hours=13)
    age(service, busy, "last_seen_at", hours=11)
    assert not idle.is_logged_in and busy.is_logged_in
    (seen,) = service.sql(
        "SELECT last_seen_at FROM logins WHERE token_hash = :hash",
        hash=digest(busy.http.cookies["inkwell_login"]),
    )
    assert str(seen[0]) > f"{now() - timedelta(hours=1):%Y-%m-%d %H:%M:%S}"
    age(service, busy, "created_at", days=8)
    assert not busy.is_logged_in


def test_a_login_holds_on_another_process_until_the_admin_key_changes(tmp_path):
    with live_service(tmp_path) as first:
        cookies = dict(first.visitor(ADMIN_KEY).http.cookies)
        token = first.visitor(cookies=cookies).csrf_token
    with live_service(tmp_path) as second:
        made = second.visitor(cookies=cookies).http.post(
            "/admin/teams", data={"name": "a", "csrf_token": token}
        )
        assert made.status_code == 200
    with live_service(tmp_path, admin_api_key="another-admin-key-0123456789") as third:
        assert not third.visitor(cookies=cookies).is_logged_in


def test_another_logins_csrf_token_and_another_sites_form_are_refused(service):
    mine, theirs = service.visitor(ADMIN_KEY), service.visitor(ADMIN_KEY)
    assert mine.post("/admin/teams", name="forged", csrf_token=theirs.csrf_token).status_code == 403
    elsewhere = service.visitor(headers={"Origin": "https://elsewhere.example"})
    assert elsewhere.log_in(api_key=ADMIN_KEY).status_code == 403


@pytest.mark.parametrize(
    "target",
    [
        "//elsewhere.example",
        "/\\elsewhere.example",
        "https://elsewhere.example",
        "/\t/elsewhere.example",
        "javascript:1",
    ],
)
def test_a_login_leads_to_no_other_site(service, target):
    assert service.visitor().log_in(api_key=ADMIN_KEY, next=target).headers["location"] == "/"


def test_a_login_returns_to_the_page_that_asked_for_it(service):
    visitor = service.visitor()
    assert (
        visitor.get("/admin/audit?actor=a").headers["location"] == "/login?next=%2Fadmin%2Faudit%3Factor%3Da"
    )
    assert (
        visitor.log_in(api_key=ADMIN_KEY, next="/admin/audit?actor=a").headers["location"]
        == "/admin/audit?actor=a"
    )


def test_failures_stop_one_address_and_lock_nobody_out_elsewhere(service):
    team, key = service.team()
    name, colleague = service.person(team, "reader").name, service.person(team, "reader").name
    guesser = coming_from(service, "2001:db8::1")
    with ThreadPoolExecutor(4) as pool:
        guesses = list(pool.map(lambda _: guesser.log_in(name=name, password="guess"), range(13)))
    assert sorted(guess.status_code for guess in guesses) == [401] * 10 + [429] * 3
    neighbour = coming_from(service, "2001:db8::2").log_in(name=name, password=PASSWORD)
    assert neighbour.status_code == 429 and 0 < int(neighbour.headers["Retry-After"]) <= 900
    assert coming_from(service, "198.51.100.7").log_in(name=name, password=PASSWORD).status_code == 303
    assert guesser.log_in(name=colleague, password=PASSWORD).status_code == 303
    assert guesser.log_in(api_key=key).status_code == 303
    service.sql("UPDATE attempts SET expires_at = '2001-01-01 00:00:00'")
    assert guesser.log_in(name=name, password=PASSWORD).status_code == 303


def test_one_key_cannot_fill_the_audit_log_with_logins(service, monkeypatch):
    monkeypatch.setattr(logins, "_MOST_LOGINS", 2)
    visitor, key, other_key = service.visitor(), service.team()[1], service.team()[1]
    assert [visitor.log_in(api_key=key).status_code for _ in range(3)] == [303, 303, 429]
    assert visitor.log_in(api_key=other_key).status_code == 303


def test_a_forgiven_attempt_does_not_count(service):
    throttle, bucket = Throttle(service.instance.database), Bucket("tries", 1, "192.0.2.9")
    throttle.forgive(throttle.count(bucket))
    throttle.count(bucket)
    with pytest.raises(RateLimited):
        throttle.count(bucket)


def test_a_short_admin_key_cannot_be_guessed_at_length_and_forwarded_headers_do_not_help(tmp_path):
    short = "sixteen-chars-ok"
    with live_service(tmp_path, admin_api_key=short) as service:
        failures = []
        service.instance.logins.on_failure.append(lambda: failures.append(1))

        def try_key(key, number):
            return service.api.get("/teams", headers={**bearer(key), "X-Forwarded-For": f"192.0.2.{number}"})

        assert try_key(short, 0).status_code == 200
        assert {try_key(f"guess-{number}", number).status_code for number in range(100)} == {401}
        assert try_key(short, 99).status_code == 429 and len(failures) == 100


def test_wrong_keys_do_not_shut_out_a_long_admin_key(service):
    visitor = coming_from(service, "192.0.2.77")
    assert [visitor.log_in(api_key="wrong").status_code for _ in range(21)][-2:] == [401, 429]
    assert visitor.log_in(api_key=ADMIN_KEY).status_code == 303


def test_only_the_address_that_a_trusted_proxy_saw_counts(service):
    coming_from(service, "203.0.113.1, 203.0.113.2").log_in(api_key=ADMIN_KEY)
    assert service.admin.list_events(action="login", limit=1)["events"][0]["detail"] == "from 203.0.113.2"


def test_behind_tls_the_cookie_is_secure_and_bound_to_the_host(tmp_path):
    with live_service(tmp_path, public_url="https://kb.example.test") as service:
        cookie = (
            service.visitor(headers={"Host": "kb.example.test"})
            .log_in(api_key=ADMIN_KEY)
            .headers["set-cookie"]
        )
        assert cookie.startswith("__Host-inkwell_login=") and "Secure" in cookie
        assert service.visitor(ADMIN_KEY).is_logged_in  # directly, over loopback


def test_pages_allow_no_inline_code_and_are_never_cached(service):
    headers = service.visitor(ADMIN_KEY).get("/admin").headers
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"] and headers["cache-control"] == "no-store"
