"""Keys: roles, expiry, rotation and revocation."""

from datetime import timedelta

import pytest

from inkwell.domain.times import now, parse_iso
from tests.support.clients import Agent
from tests.support.memory import refused

LONG_AGO = "2001-01-01 00:00:00"


def test_entries_carry_the_name_of_the_key_that_wrote_them(service):
    team, _ = service.team()
    agent = Agent(
        service.url, service.api.post(f"/teams/{team}/keys", json={"name": "ci: bot #2"}).json()["api_key"]
    )
    saved = agent.call("remember", title="Tabs", content="No tabs.", entry_type="idea")
    assert agent.call("recall", entry_id=saved["id"])["author"] == "ci: bot #2"


def test_a_key_records_its_last_use(service):
    team, key = service.team()
    assert service.admin.list_keys(team)["keys"][0]["last_used_at"] is None
    before = now()
    assert service.works(key)
    service.instance.usage.flush()
    assert parse_iso(service.admin.list_keys(team)["keys"][0]["last_used_at"]) >= before


def test_a_revoked_key_fails_at_once_and_takes_its_logins_along(service):
    team, key = service.team()
    other = service.admin.create_key(team, "other")["api_key"]
    login, other_login = service.visitor(key), service.visitor(other)
    assert service.works(key) and login.is_logged_in
    assert service.api.post(f"/teams/{team}/keys/default/revoke").json()["status"] == "revoked"
    assert not service.works(key) and not login.is_logged_in
    assert login.log_in(api_key=key).status_code == 401
    assert service.works(other) and other_login.is_logged_in


def test_an_expired_key_fails_and_so_does_its_login(service):
    team, _ = service.team()
    key = service.admin.create_key(team, "brief", expires="1h")
    assert timedelta(minutes=55) < parse_iso(key["expires_at"]) - now() <= timedelta(hours=1)
    login = service.visitor(key["api_key"])
    assert service.works(key["api_key"])
    service.sql("UPDATE api_keys SET expires_at = :at WHERE id = :id", at=LONG_AGO, id=key["id"])
    assert not service.works(key["api_key"]) and not login.is_logged_in
    assert [key["status"] for key in service.admin.list_keys(team)["keys"]] == ["active", "expired"]


def test_rotation_overlaps_and_hands_on_the_name_role_and_lifetime(service):
    team, _ = service.team()
    old = service.admin.create_key(team, "bot", "reader", "30d")
    new = service.api.post(f"/teams/{team}/keys/bot/rotate", json={"overlap": "2h"}).json()
    assert (new["name"], new["role"], new["previous"]["status"]) == ("bot", "reader", "retiring")
    assert parse_iso(new["expires_at"]) - now() > timedelta(days=29)
    assert timedelta(hours=1) < parse_iso(new["previous"]["expires_at"]) - now() <= timedelta(hours=2)
    assert service.works(old["api_key"]) and service.works(new["api_key"])
    with refused("conflict", "Give the id"):
        service.admin.revoke_key(team, "bot")
    with refused("conflict", "retiring"):
        service.admin.rotate_key(team, old["id"])


def test_rotation_without_overlap_ends_the_old_key_at_once(service):
    team, old = service.team()
    new = service.admin.rotate_key(team, "default", 0)
    assert not service.works(old) and service.works(new["api_key"])


def test_an_overlap_never_lengthens_a_key(service):
    team, _ = service.team()
    old = service.admin.create_key(team, "bot", expires="1h")
    assert service.admin.rotate_key(team, "bot", "7d")["previous"]["expires_at"] == old["expires_at"]


def test_a_key_of_another_team_is_not_found_by_its_id(service):
    (team, _), (other, _) = service.team(), service.team()
    theirs = service.admin.create_key(other, "theirs")
    owner = service.person(team, "owner")
    for action in ("revoke", "rotate"):
        assert owner.post(f"/admin/teams/{team}/keys/{theirs['id']}/{action}").status_code == 404
    assert service.works(theirs["api_key"])


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"name": " "}, "invalid_argument"),
        ({"name": {"a": 1}}, "invalid_argument"),
        ({"name": "n" * 81}, "limit_exceeded"),
        ({"name": "DEFAULT"}, "conflict"),
        ({"name": "Admin  Key"}, "conflict"),
        ({"name": "ink_" + "aB3dE5gH7j" * 5}, "secret_detected"),
        ({"name": "a", "role": "owner"}, "invalid_argument"),
        ({"name": "a", "expires": "2001-01-01"}, "invalid_argument"),
        ({"name": "a", "expires": "soon"}, "invalid_argument"),
        ({"name": "a", "expires": 0}, "invalid_argument"),
        ({"name": "a", "team": "other"}, "invalid_argument"),
    ],
)
def test_a_bad_key_request_makes_no_key(service, fields, code):
    team, _ = service.team()
    assert service.api.post(f"/teams/{team}/keys", json=fields).json()["code"] == code
    assert service.admin.list_keys(team)["count"] == 1


def test_a_key_that_lasts_to_the_end_of_time_can_be_rotated(service):
    team, _ = service.team()
    service.admin.create_key(team, "forever", expires="9999-12-31")
    assert service.works(service.admin.rotate_key(team, "forever")["api_key"])
