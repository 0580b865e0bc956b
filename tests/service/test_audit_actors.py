"""The audit log tells apart those who share a name: people, keys, and teams that were made again."""

from contextlib import ExitStack

import pytest
from alembic import command
from alembic.config import Config
from playwright.sync_api import expect
from sqlalchemy import create_engine, text

from inkwell.accounts.passwords import hash_new_password
from inkwell.bundled import bundled
from inkwell.domain.actor import Actor
from inkwell.domain.times import now
from inkwell.usage.batch import UsageBatch
from tests.operations.postgres import running_cluster
from tests.support.clients import Agent
from tests.support.servers import ADMIN_KEY
from tests.support.service import PASSWORD, Connector, live_service, unique


def test_namesakes_are_told_apart(service, open_page):
    (team, _), name = service.team(), unique("ada")
    service.admin.create_key(team, "of-the-earlier-team")
    service.admin.delete_team(team, confirm=team)
    service.admin.create_team(team)
    owner = service.person(team, "owner", name)
    owner.post(f"/admin/teams/{team}/members/invite", name="someone", role="reader")
    keys = []
    for _ in range(2):
        keys.append(service.admin.create_key(team, name))
        Agent(service.url, keys[-1]["api_key"]).call("rebuild")
        service.admin.revoke_key(team, keys[-1]["id"])

    page = open_page(f"/admin/teams/{team}/audit", person=owner)
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.get_by_role("cell", name="key.revoked").first).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("cell", name=f"{name} person")).to_have_count(1)
    assert "earlier" not in page.content() and "deleted" not in page.get_by_role("main").inner_text()
    page.get_by_role("link", name=f"key {name} {keys[0]['hint']}").click()
    expect(page.get_by_role("cell", name="memory.rebuilt")).to_have_count(1)

    page = open_page(f"/admin/audit?team={team.upper()}", ADMIN_KEY)
    expect(page.get_by_role("cell", name="team.created")).to_have_count(1)
    assert "of-the-earlier-team" not in page.content()
    page.get_by_role("link", name="Show its events").click()
    expect(page.get_by_role("row").filter(has_text="of-the-earlier-team")).to_contain_text("deleted")


def test_an_event_names_its_connection_but_no_key_of_another_team(service):
    (team, _), (other, _) = service.team(), service.team()
    owner = service.person(team, "owner")
    Agent(service.url, Connector(service.url).connect(owner, team)["access_token"]).call("rebuild")
    (event,) = service.admin.list_events(team=team, action="memory.")["events"]
    (grant,) = service.admin.list_grants(team)["grants"]
    assert (event["actor_kind"], event["actor_id"]) == ("connection", grant["id"])

    service.admin.add_reader(team, other)
    service.admin.set_role(other, owner.id, "writer")
    theirs = service.admin.create_key(other, "theirs", person=owner.name)
    Agent(service.url, theirs["api_key"]).call(
        "remember", title="A", content="B.", entry_type="idea", space=team
    )
    (event,) = service.admin.list_events(team=team, action="entry.")["events"]
    assert theirs["hint"] in event["actor_key"]
    shown = owner.get(f"/admin/teams/{team}/audit").text
    assert theirs["id"] in shown and theirs["hint"] not in shown


def test_events_that_an_earlier_release_spooled_are_stored_beside_new_ones(service):
    team, _ = service.team()
    event = {"at": now(), "team_id": "x", "team_name": team + "x", "action": "a", "target": "", "detail": ""}
    events = [event | Actor("new", "key", "an-id").columns(), event | {"actor": "old"}]
    service.instance.usage.store().add(UsageBatch(audit=events))
    stored = service.admin.list_events(team=team + "x")["events"]
    assert {(event["actor"], event["actor_kind"]) for event in stored} == {("new", "key"), ("old", None)}


@pytest.mark.parametrize("engine", ["SQLite", "PostgreSQL"])
def test_the_events_and_people_of_an_earlier_release_come_through(engine, tmp_path):
    with ExitStack() as stack:
        url = stack.enter_context(running_cluster()).new_database() if engine == "PostgreSQL" else ""
        earlier = create_engine(
            url.replace("postgresql:", "postgresql+psycopg:") or f"sqlite:///{tmp_path}/admin.db"
        )
        with earlier.begin() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(bundled("migrations")))
            command.upgrade(config, "0007")
            connection.execute(
                text(
                    "INSERT INTO audit_events (at, team_id, team_name, actor, action, target, detail) "
                    "VALUES (CURRENT_TIMESTAMP, 'an-id', 'acme', 'ada', 'key.created', 'ci', '')"
                )
            )
            connection.execute(
                text(
                    "INSERT INTO people (id, name, password_hash, is_operator, created_at) "
                    "VALUES ('ada', 'ada', :hash, true, CURRENT_TIMESTAMP)"
                ),
                {"hash": hash_new_password(PASSWORD)},
            )
        earlier.dispose()
        service = stack.enter_context(live_service(tmp_path, database_url=url))
        (event,) = service.admin.list_events(team="Acme")["events"]
        assert (event["actor"], event["actor_kind"], event["team_deleted"]) == ("ada", None, True)
        service.admin.create_team("acme")
        assert service.admin.list_events(team="acme")["earlier_teams"][0]["id"] == "an-id"
        ada = service.visitor()
        ada.log_in(name="ada", password=PASSWORD)
        assert "key.created" in ada.get("/admin/audit?team=an-id").text
