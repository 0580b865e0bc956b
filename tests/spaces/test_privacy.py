"""Every memory route and tool, called by a colleague, a subscriber and an outsider, on spaces not their own."""

import json
import logging
import uuid

import pytest

from tests.service.access_rules import MAY_WRITE, ROUTES, TOOLS
from tests.spaces.company import Company
from tests.support.clients import bearer
from tests.support.servers import ADMIN_KEY

SECRET, SHARED = "zq7walrus", "zq7penguin"
_MEMORY_ROUTES = [route for route in ROUTES if route.split()[1].startswith("/api/")]


class Names(dict):
    """Whichever entry a rule asks for, it gets this one."""

    def __missing__(self, name):
        return self["entry_id"]

    def fill(self, value):
        if isinstance(value, dict):
            return {name: self.fill(item) for name, item in value.items()}
        return value.format_map(self) if isinstance(value, str) else value


def furnish(caller, word, team_entry, **space):
    """Entries with the word in every field, tied to the team's entry in every way. Returns their ids."""
    hub = caller.hub(f"{word} project", **space)
    text = f"Walrus {word}. Noted. [Not so](kb://{team_entry}#contradicts)"
    fields = {
        "tags": [word],
        "asked_as": [word],
        "part_of": [hub],
        "pinned": True,
        "valid_until": "2999-01-01",
    }
    old = caller.add(f"Walrus {word}", text, **fields, **space)
    new = caller.ok("remember", entry_id=old, content=f"{text} Again.", supersede=True)["id"]
    gone = caller.ok("forget", entry_id=caller.add(f"Forgotten {word}", **space))["id"]
    (
        caller.found(word),
        caller.found(f"{word}unanswered", **space),
        caller.found(f"qqq{word}qqq"),
        caller.ok("recall", entry_id=new),
    )
    return [new, old, hub, gone]


class World(Company):
    def __init__(self, service):
        super().__init__(service)
        self.common = self.shop_key.add("Walrus for all", "Noted.")
        self.secret_ids = furnish(self.ana, SECRET, self.common, space="personal")
        self.shared_ids = furnish(self.handbook_key, SHARED, self.common)
        self.share(self.shop, self.handbook)
        self.subscriber, self.outsider = self.member("owner", self.handbook), self.member("owner", self.legal)
        self.owner.add("A space of my own", space="personal")
        service.instance.usage.flush()

    def files(self, folder):
        return {path: path.read_bytes() for path in folder.rglob("*.md")}


@pytest.fixture(scope="module")
def world(service):
    return World(service)


def ask(world, caller, team, name, entry_id, space):
    """The answer of a route or a tool, as text."""
    names = Names(entry_id=entry_id, team=team, new_name="Walrus")
    if name in TOOLS:
        return json.dumps(caller.call(name, **names.fill(TOOLS[name][1]), **space))
    rule, (method, path) = ROUTES[name], name.split()
    params = names.fill(rule.query) | space
    url = world.service.url + names.fill(rule.url or path)
    return caller.rest.request(method, url, params=params, json=names.fill(rule.json)).text


def writes(name):
    return TOOLS[name][0] if name in TOOLS else ROUTES[name].allowed == MAY_WRITE


@pytest.mark.parametrize("name", [*_MEMORY_ROUTES, *TOOLS])
def test_nothing_of_a_personal_space_reaches_anyone_else(world, name):
    before, (entry_id, *other_ids) = world.files(world.folder_of(world.ana)), world.secret_ids
    person = world.ana.person
    for caller, team in (
        (world.owner, world.shop),
        (world.shop_key, world.shop),
        (world.subscriber, world.handbook),
        (world.outsider, world.legal),
    ):
        for space in ({}, *({"space": one} for one in ("personal", world.shop, person.id, person.name))):
            answer = ask(world, caller, team, name, entry_id, space)
            assert SECRET not in answer and not any(id_ in answer for id_ in other_ids)
            if entry_id in answer:  # only as an echo, which an id that never existed gets too
                unknown = str(uuid.uuid4())
                assert answer == ask(world, caller, team, name, unknown, space).replace(unknown, entry_id)
    assert world.files(world.folder_of(world.ana)) == before


@pytest.mark.parametrize("name", [*_MEMORY_ROUTES, *TOOLS])
def test_a_subscriber_changes_nothing_and_an_outsider_sees_nothing(world, name):
    folder, entry_id = world.folder(world.handbook), world.shared_ids[0]
    before, named = world.files(folder), {"space": world.handbook}
    for space in ({}, named):
        assert SHARED not in ask(world, world.outsider, world.legal, name, entry_id, space)
        for caller in (world.owner, world.shop_key):
            answer = ask(world, caller, world.shop, name, entry_id, space)
            if space and name.endswith("/api/example"):  # which is only ever in the caller's team
                assert "Unknown argument 'space'" in answer
            elif space:
                assert ('"forbidden"' in answer) == (writes(name) or name == "GET /api/analytics"), answer
    assert world.files(folder) == before


@pytest.mark.parametrize("name", ["search", "recall", "list", "tags", "GET /api/graph", "GET /api/analytics"])
def test_the_same_calls_do_show_a_space_to_those_who_may_read_it(world, name):
    assert SECRET in ask(world, world.ana, world.shop, name, world.secret_ids[0], {"space": "personal"})
    reader = world.subscriber if "analytics" in name else world.owner
    team = world.handbook if "analytics" in name else world.shop
    assert SHARED in ask(world, reader, team, name, world.shared_ids[0], {"space": world.handbook})


def test_neither_briefing_nor_resources_nor_the_admin_key_show_a_personal_space(world):
    assert SECRET in world.ana.briefing(project=f"{SECRET} project")
    for caller in (world.owner, world.shop_key, world.subscriber, world.outsider):
        read = caller.post("resources/read", {"uri": f"kb://{world.secret_ids[0]}"}).text
        assert SECRET not in caller.briefing(project="project") + caller.post("resources/list").text + read
    operator = world.service.visitor(headers=bearer(ADMIN_KEY))
    for space in ("", "personal", world.ana.person.id):
        found = operator.get("/api/search", params={"q": "walrus", "team": world.shop, "space": space})
        assert SECRET not in found.text


def test_logs_audit_and_metrics_hold_nothing_of_a_personal_space(world, caplog):
    service = world.service
    with caplog.at_level(logging.DEBUG, "inkwell"):
        ids = furnish(world.ana, SECRET, world.common, space="personal")
        world.ana.ok("recall", entry_id=world.common)
    service.instance.usage.flush()
    logged = repr([vars(record) for record in caplog.records if record.name.startswith("inkwell")])
    queries = service.settings.query_log.read_text()
    assert world.common in logged and world.common in queries
    metrics = service.visitor(headers=bearer(ADMIN_KEY)).get("/metrics").text
    recorded = logged + queries + metrics + repr(service.sql("SELECT * FROM audit_events"))
    assert not [trace for trace in (SECRET, *ids) if trace in recorded]
    assert world.ana.person.id not in metrics


def test_what_a_team_asks_stays_out_of_the_usage_of_the_team_that_it_reads(world):
    world.shop_key.found("zq7unheardof", space=world.handbook)
    world.service.instance.usage.flush()
    assert "zq7unheardof" in world.shop_key.rest.get("/analytics").text
    assert "zq7unheardof" not in world.handbook_key.rest.get("/analytics").text
