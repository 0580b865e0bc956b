import uuid

import pytest

from inkwell.memory.replies import compact
from tests.support.memory import refused


@pytest.mark.parametrize(
    ("sent", "tags"), [('["db"]', ["db"]), ("db, ops", ["db", "ops"]), (None, []), ("[db]", ["db"])]
)
def test_tags_are_accepted_as_clients_send_them(memory, sent, tags):
    assert memory.recall(memory.add("Fact", tags=sent))["tags"] == tags


def test_ids_are_accepted_in_any_usual_spelling(memory):
    hub = memory.hub("Orchard")
    saved = memory.remember("Fact", part_of=f"kb://{hub}#hub", entry_id="", entry_type="idea", force="false")
    for spelling in (saved["id"].upper(), f"kb://{saved['id']}#idea:supports", f" {saved['id']} "):
        assert memory.recall(spelling)["part_of"] == [hub]


def test_half_a_surrogate_pair_or_a_nul_is_cleaned(memory):
    entry = memory.recall(memory.add("a\ud83db", "c\0d\r\ne", tags=["\udc00"]))
    assert (entry["title"], entry["content"], entry["tags"]) == ("a\ufffdb", "c\ufffdd\ne", ["\ufffd"])
    assert memory.search("\ud83d\0")["count"] == 0


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ({"content": "x" * (256 * 1024 + 1)}, "limit_exceeded", "262,144"),
        ({"title": "x" * 501}, "limit_exceeded", "500"),
        ({"tags": [str(number) for number in range(65)]}, "limit_exceeded", "64"),
        ({"part_of": [str(uuid.UUID(int=number)) for number in range(65)]}, "limit_exceeded", "64"),
        ({"title": "  "}, "invalid_argument", "title is empty"),
        ({"content": " \n"}, "invalid_argument", "content is empty"),
        ({"title": None}, "invalid_argument", "title is required"),
        ({"title": ["a"]}, "invalid_argument", "must be text"),
        ({"tags": {"a": 1}}, "invalid_argument", "list of strings"),
        ({"entry_id": "../../etc/passwd"}, "invalid_argument", "UUID"),
        ({"entry_type": None}, "invalid_argument", "entry_type is required"),
        ({"force": "perhaps"}, "invalid_argument", "true or false"),
        ({"valid_at": "yesterday"}, "invalid_argument", "ISO date"),
        ({"valid_at": "2999-01-01"}, "invalid_argument", "future"),
        ({"if_revision": "abc"}, "invalid_argument", "entry_id"),
        ({"type": "idea"}, "invalid_argument", "Did you mean 'entry_type'"),
        ({"superseed": True}, "invalid_argument", "Did you mean 'supersede'"),
    ],
    ids=range(17),
)
def test_bad_input_names_its_cause_and_changes_nothing(memory, arguments, code, message):
    with refused(code, message):
        memory.remember(**{"title": "Fact", "content": "text", **arguments})
    assert memory.files() == {}


def test_a_query_or_cursor_that_cannot_be_used_is_refused(memory):
    with refused("limit_exceeded", "2,000"):
        memory.search("x" * 2001)
    with refused("schema_violation", "decision"):
        memory.search("x", entry_type="recipe")
    for cursor in ("nonsense", "WzEsMl0", "é"):
        with refused("invalid_argument", "next_cursor"):
            memory.list(cursor=cursor)


def test_limits_are_clamped(memory):
    memory.add("One")
    memory.add("Two")
    assert [memory.list(limit=limit)["count"] for limit in (-5, "1", 10**30)] == [1, 1, 2]


def test_large_replies_are_cut_and_say_so_and_paging_misses_nothing(memory):
    hub = memory.hub("Orchard")
    for number in range(150):
        tags = [f"{number}-{tag}-{'t' * 60}" for tag in range(6)]
        head = f"title: {'walrus ' * 60}{number}\ntags: {tags}\ntype: t{number}\npart_of: {hub}"
        memory.write_file(f"{number}.md", f"---\n{head}\n---\nkb://{hub}", reconcile=False)
    memory.upkeep.reconcile()
    for reply, flag in (
        (memory.search("walrus", limit=100), "truncated"),
        (memory.list(limit=500), "truncated"),
        (memory.tags(), "truncated"),
        (memory.recall(hub), "relations_truncated"),
    ):
        assert len(compact(reply)) <= 30_000
        assert reply[flag] is True
    seen, cursor = [], ""
    while cursor is not None:
        page = memory.list(limit=500, cursor=cursor)
        seen += [entry["id"] for entry in page["entries"]]
        cursor = page["next_cursor"]
    assert len(seen) == len(set(seen)) == page["total"] == 151
