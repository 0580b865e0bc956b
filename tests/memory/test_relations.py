import uuid

import pytest

from inkwell.domain.links import Link, find_links
from inkwell.operations import curation

A = str(uuid.UUID(int=0xABC))


@pytest.mark.parametrize(
    ("content", "links"),
    [
        (f"[x](kb://{A})", [Link(A)]),
        (f"see kb://{A.upper()}#caused-by.", [Link(A, "caused-by")]),
        (f"<kb://{A}#fix:supports> and kb://{A}#fix:supports", [Link(A, "fix", "supports")]),
        (f"- item\n\n    kb://{A}", [Link(A)]),
        (f"a ` tick\n\nkb://{A} and ` another", [Link(A)]),
        (f"`kb://{A}` and ``a ` kb://{A}``", []),
        (f"```\nkb://{A}\n```\n~~~~\n~~~\nkb://{A}", []),
        (f"text\n\n    kb://{A}", []),
        (f"kb://{A}0", []),
    ],
)
def test_links_count_bare_or_labelled_but_not_in_code(content, links):
    assert list(find_links(content)) == links


def test_links_show_both_ways_and_a_second_hop_keeps_its_direction(memory):
    c = memory.add("C")
    b = memory.add("B", f"kb://{c}#cause:contradicts")
    other = memory.add("B2", f"kb://{c}#cause:nonsense")
    a = memory.add("A", f"[b](kb://{b}) kb://{other} kb://{A}")
    assert memory.recall(b)["relations"] == {
        "out": [{"type": "cause", "id": c, "edge": "contradicts", "hops": 1, "title": "C"}],
        "out_total": 1,
        "in": [{"type": "related", "id": a, "edge": "related_to", "hops": 1, "title": "A"}],
        "in_total": 1,
    }
    assert memory.recall(other)["relations"]["out"][0]["edge"] == "related_to"
    far = memory.recall(a, hops=2)["relations"]["out"][2]
    assert (far["id"], far["hops"], far["via"]) == (c, 2, [b, other])
    back = memory.recall(c, hops=2, relations_limit=2)
    assert (back["relations"]["in_total"], len(back["relations"]["in"]), back["relations_truncated"]) == (
        3,
        2,
        True,
    )


def test_a_hub_digests_members_and_backlinks_each_once(memory):
    hub = memory.hub("Orchard")
    memory.add("Both", f"kb://{hub}", part_of=[hub])
    memory.add("Backlink", f"kb://{hub}")
    memory.supersede(memory.add("Old", entry_type="decision", part_of=[hub]), "Member")
    relations = memory.recall(hub)["relations"]
    assert "in" not in relations
    samples = {
        name: [item["title"] for item in group["sample"]] for name, group in relations["in_digest"].items()
    }
    assert samples == {"decision": ["Member"], "idea": ["Backlink", "Both"]}
    assert (relations["in_digest"]["idea"]["count"], relations["in_total"]) == (2, 3)


def test_links_and_members_follow_a_superseded_entry(memory):
    old_hub = memory.hub("Orchard")
    member = memory.add("Member", part_of=[old_hub])
    linking = memory.add("Linking", f"kb://{member}")
    new_hub = memory.supersede(old_hub, "Greenhouse")
    new_member = memory.supersede(member, "Member, revised")
    assert memory.ids(part_of=[new_hub]) == memory.ids(part_of=[old_hub]) == {new_member}
    assert memory.recall(new_hub)["relations"]["in_digest"]["idea"]["count"] == 1
    assert memory.search("greenhouse", entry_type="idea")["results"][0]["hubs"] == ["Greenhouse"]
    assert [link["id"] for link in memory.recall(new_member)["relations"]["in"]] == [linking]
    assert memory.recall(linking)["relations"]["out"][0]["current_id"] == new_member
    assert memory.remember("member, revised", "again", part_of=[new_hub])["id"] == new_member
    edges = memory.run(curation.graph)["edges"]
    assert {tuple(edge.values()) for edge in edges} == {
        (new_member, new_hub, "part_of", "part_of"),
        (linking, new_member, "related", "related_to"),
    }


def test_every_tag_and_hub_must_match_and_tags_count_current_entries(memory):
    one, two = memory.hub("One"), memory.hub("Two")
    both = memory.add("walrus a", tags=["x", "y"], part_of=[one, two])
    memory.supersede(memory.add("walrus b", tags=["x", "old"], part_of=[one]), "walrus c", tags=["x"])
    assert memory.ids(tags=["X", "y"]) == memory.ids(part_of=[one, two]) == {both}
    assert memory.found("walrus", tags="y") == [both]
    assert memory.ids(entry_type="undeclared") == set()
    assert memory.tags() == {"count": 2, "tags": [{"tag": "x", "count": 2}, {"tag": "y", "count": 1}]}


def test_forget_warns_of_what_points_at_the_entry(memory):
    hub = memory.hub("Orchard")
    pointing = {memory.add("Member", part_of=[hub]), memory.add("Linking", f"kb://{hub}")}
    reply = memory.forget(hub)
    assert (reply["success"], set(reply["incoming"])) == (True, pointing)
    assert "warning" not in memory.forget(pointing.pop())
