"""A memory with a pack answers as the exact scan of the same index does."""

import os
import random
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from itertools import product

import numpy as np
import pytest
from model2vec import StaticModel

from benchmarks.labelled import Fact, Sets, id_of, lay_out
from inkwell.domain.quota import Writer
from inkwell.index.bulk import jobs, packing
from inkwell.index.database import IndexDamaged, remove_index
from inkwell.index.models import ModelLoader
from inkwell.index.models.vectors import dots
from inkwell.index.packs import shelf
from inkwell.index.scope import Scope
from inkwell.index.search import tables
from inkwell.index.search.large import likeness, shortlist, snapshot
from inkwell.memory.bulk import has_bulk_work
from inkwell.operations import curation
from tests.support.memory import Memory
from tests.support.servers import eventually

QUERIES = [question.query for question in Sets().questions("team")][::8]
QUERIES += ["postgers", "zeppelin", "what happened in March 2025", "the", "?"]


def facts():
    """The team set among mixtures of its own entries, in two projects and in none."""
    chance, team = random.Random(0), Sets().facts("team")
    hubs = [Fact(name, name, "A project.", "hub", []) for name in ("north", "south")]

    def mixture(number):
        words = " ".join(fact.content for fact in chance.sample(team, 3)).split()
        title, content = (" ".join(chance.sample(words, count)) for count in (4, 25))
        tags, part_of = chance.sample(["red", "green", "größe"], 2), chance.choice([[], ["north"], ["south"]])
        return Fact(
            f"m{number}", title, content.replace("kb:", ""), chance.choice(["idea", "fact"]), tags, part_of
        )

    everything = [*team, *hubs, *map(mixture, range(500))]
    return [
        replace(one, valid_at=one.valid_at or f"2025-{chance.randint(1, 12):02}-15") for one in everything
    ]


def change(memory, first):
    """Some writes of each kind."""
    ana, (edited, replaced, gone, ended, vouched) = Writer("Ana"), (id_of(f"m{first + n}") for n in range(5))
    memory.remember("Walrus diet", f"Clams, {first} a day.", ana, entry_id=edited, pinned=True)
    memory.supersede(replaced, f"Narwhal tusks {first}", valid_at="2026-01-01", tags=["red"])
    memory.forget(gone)
    memory.run(curation.amend, {"entry_id": ended, "valid_until": "2025-12-31"})
    memory.resolve(vouched, "still_holds")
    memory.add(f"Zeppelins dock at mast {first}", tags=[f"new{first}"], part_of=[id_of("north")])


def pack_names(memory):
    return {path.name for path in (memory.folder / "index").glob("*-pack-*")}


def is_packed(memory):
    return memory.base.read(lambda reading: reading.index.shelf.seen_by(reading.catalog.db) is not None)


@pytest.fixture(scope="module", params=["none", "static"])
def both(request, tmp_path_factory, static_loader):
    """Two processes' views of one folder. Some changes are in the pack, and some in its tail."""
    folder, model = tmp_path_factory.mktemp("packs"), static_loader if request.param == "static" else "none"
    lay_out(facts(), folder)
    with closing(Memory(folder, model)) as exact, closing(Memory(folder, model, exact_up_to=100)) as packed:
        change(exact, 0)
        exact.upkeep.complete_vectors()
        packed.upkeep.complete_vectors()
        packed.search("warm")
        change(packed, 10)
        change(exact, 20)
        exact.upkeep.complete_vectors()
        assert is_packed(packed) and not is_packed(exact)
        yield exact, packed


def random_scope(chance):
    def day():
        return chance.choice([datetime(2025, chance.randint(1, 12), 15, tzinfo=UTC), datetime.now(UTC)])

    choices = {
        "tags": chance.choice([("red",), ("red", "größe"), ("new10",), ("absent",)]),
        "type": chance.choice(["Idea", "hub", "absent"]),
        "hubs": (id_of(chance.choice(["north", "south"])),),
        "pinned": chance.choice([True, False]),
        "author": "ana",
        "not_types": ("fact", "Hub"),
        "not_ids": (id_of("m99"), id_of("m10")),
        **dict.fromkeys(["include_superseded", "in_no_hub"], True),
        **{name: day() for name in ("as_of", "known_at", "since", "until", "changed_since")},
    }
    assert choices.keys() == set(Scope.__slots__) - {"foreign_chains"}, "a new filter needs its mask"
    return Scope(**{name: choices[name] for name in chance.sample(sorted(choices), chance.randint(0, 3))})


def test_every_filter_finds_the_same_entries(both):
    def ask(catalog):
        return catalog.count(scope), catalog.latest(scope, 9), catalog.page(scope, limit=9)

    chance, counts = random.Random(1), set()
    for _ in range(300):
        scope = random_scope(chance)
        exact, packed = (memory.catalog(ask) for memory in both)
        assert packed == exact, scope
        counts.add(exact[0])
    assert len(counts) > 50
    assert both[0].tags() == both[1].tags()


@pytest.mark.parametrize("sort", ["title", "changed", "valid_at"])
def test_a_list_turns_the_same_pages(both, sort):
    for filters in ({"limit": 170}, {"tags": ["red"], "part_of": ["north"], "limit": 20}):
        cursor, pages = "", 0
        while cursor is not None:
            exact, packed = (memory.list(sort=sort, cursor=cursor, **filters) for memory in both)
            assert packed == exact
            cursor, pages = exact["next_cursor"], pages + 1
        assert pages > 3


def essence(reply):
    """Scores differ a little, as a pack's averages are those of its own time."""
    leading = [(hit["id"], hit.get("replaces"), hit.get("newer")) for hit in reply["results"][:1]]
    return leading, reply["confidence"], reply["unmatched"], reply.get("degraded")


@pytest.fixture(params=["whole", "in part"])
def scanned(request, monkeypatch):
    """So few entries are all compared, unless the limits shrink with them."""
    if request.param == "in part":
        for module, name, value in [
            (shortlist, "_CANDIDATES", 40),
            (shortlist, "_COMPARED", 200),
            (likeness, "_COMPARED", 200),
            (likeness, "_SMALL_CIRCLE", 10),
            (snapshot, "_FEW", 10),
        ]:
            monkeypatch.setattr(module, name, value)
    return {"whole": 0.97, "in part": 0.88}[request.param]


def test_search_gives_the_same_answers(both, scanned):
    filters = [{}, {"tags": ["red"]}, {"part_of": ["south"], "since": "2025-11-01"}, {"as_of": "2025-06-01"}]
    replies = [[memory.search(query, **only) for memory in both] for query, only in product(QUERIES, filters)]
    agreed = Counter(essence(exact) == essence(packed) for exact, packed in replies)
    assert agreed[True] >= scanned * len(replies), agreed
    assert all(exact["unmatched"] == packed["unmatched"] for exact, packed in replies)
    hits = both[1].search("the release of a database", limit=100, tags=["red"], part_of=["south"])["results"]
    assert len(hits) > 20 and all("red" in hit["tags"] and hit["hubs"] == ["south"] for hit in hits)


def test_a_memory_that_awaits_its_pack_mends_and_inflects_words_all_the_same(
    open_memory, tmp_path, monkeypatch
):
    def answers(memory):
        return [(memory.found(query), memory.search(query)["unmatched"]) for query in QUERIES]

    lay_out(Sets().facts("team"), tmp_path)
    wanted = answers(exact := open_memory(tmp_path))
    assert exact.found("postgers") and exact.found("postgers") == exact.found("postgres")
    monkeypatch.setattr("inkwell.index.search.index.MOST_UNPACKED", 20)
    monkeypatch.delattr("inkwell.index.search.vocabulary.WordList.catch_up")
    assert answers(open_memory(tmp_path, exact_up_to=20)) == wanted


def test_an_old_version_leads_to_its_successor_in_the_pack_and_in_the_tail(both):
    by_key = {fact.key: fact for fact in facts()}
    for number in (1, 11, 21):
        old = by_key[f"m{number}"]
        hits = both[1].search(f"{old.title} {old.content}")["results"]
        assert (f"Narwhal tusks {number - 1}", old.title) in [
            (hit["title"], hit.get("replaces")) for hit in hits
        ]
        assert id_of(f"m{number + 1}") not in both[1].found(by_key[f"m{number + 1}"].content, limit=100)


def test_a_draft_meets_the_same_entries(both, scanned):
    def met(memory, fact):
        draft = {"title": f"{fact.title} again", "content": fact.content[:-9], "entry_type": "idea"}
        reply = memory.run(curation.preview, draft | {"part_of": list(map(id_of, fact.part_of))})
        return [
            [other["id"] for other in reply[kind][:1]] for kind in ("possible_duplicates", "same_subject")
        ]

    pairs = [[met(memory, fact) for memory in both] for fact in facts()[5::15]]
    assert sum(exact == packed for exact, packed in pairs) >= scanned * len(pairs)
    assert sum(all(exact) for exact, _ in pairs) > len(pairs) / 2


@pytest.fixture(scope="module")
def template(tmp_path_factory, static_loader):
    folder = tmp_path_factory.mktemp("template")
    lay_out([Fact(f"k{n}", f"Invoice {n}", "Paid.", "idea", []) for n in range(60)], folder)
    with closing(Memory(folder, static_loader, exact_up_to=20)) as memory:
        memory.add("Company car", "Petrol gets reimbursed monthly. Xylophonq.", tags=["xylophonq"])
        memory.upkeep.complete_vectors()
    return folder


@pytest.fixture
def large(open_memory, template, tmp_path, static_loader):
    shutil.copytree(template, tmp_path / "large")
    memory = open_memory(tmp_path / "large", static_loader, exact_up_to=20)
    assert is_packed(memory)
    return memory


def finds_the_car(memory):
    reply = memory.search("vehicle fuel")
    return reply["results"][0]["title"] == "Company car" and "degraded" not in reply


@pytest.mark.parametrize("harm", ["cut short", "overwritten", "deleted"])
def test_a_damaged_pack_is_passed_over_and_written_anew(large, open_memory, static_loader, harm):
    before = pack_names(large)
    assert finds_the_car(large)
    for path in (large.folder / "index" / name for name in before):
        if harm == "overwritten":
            with path.open("r+b") as file:
                file.write(os.urandom(path.stat().st_size))
        else:
            os.truncate(path, 100) if harm == "cut short" else path.unlink()
    restarted = open_memory(large.folder, static_loader, exact_up_to=20)
    assert finds_the_car(large) and finds_the_car(restarted)
    restarted.upkeep.complete_vectors()
    assert pack_names(large).isdisjoint(before) and is_packed(large) and finds_the_car(large)


def test_a_purge_leaves_nothing_in_a_pack_even_one_that_is_being_written(large):
    database = large.base.read(lambda reading: reading.index.database)
    under_way = packing.pack(
        database, large.base.read(lambda it: it.index.search._models.embedder.identity), None
    )
    next(under_way)
    with ThreadPoolExecutor() as aside:  # a purge waits for earlier snapshots to end
        purge = aside.submit(large.forget, large.found("xylophonq")[0], purge=True)
        eventually(lambda: not pack_names(large))
        list(under_way)
        purge.result()
    assert not any(b"xylophonq" in file.read_bytes() for file in (large.folder / "index").iterdir())
    assert is_packed(large) and large.search("xylophonz")["unmatched"] == ["xylophonz"]
    assert large.tags()["tags"] == []
    large.upkeep.complete_vectors()
    assert len(pack_names(large)) == 2


def test_removals_count_even_when_their_record_has_run_out(large, open_memory, static_loader, monkeypatch):
    monkeypatch.setattr(tables, "_CHANGES_KEPT", 1)
    other = open_memory(large.folder, static_loader)
    for number in range(3):
        other.forget(id_of(f"k{number}"))
    assert large.list()["total"] == 58 and id_of("k0") not in large.found("invoice 0")


def test_a_long_tail_is_packed(large, monkeypatch):
    before = pack_names(large)
    large.add("One more")
    large.upkeep.complete_vectors()
    assert pack_names(large) == before
    count = shelf._SHORTEST_TAIL + 1
    lay_out([Fact(f"t{n}", f"Receipt {n}", "Filed.", "idea", []) for n in range(count)], large.folder)
    large.upkeep.reconcile()
    assert "keyword only" in large.search("receipt")["degraded"]
    stages = []
    large.upkeep.complete_vectors(lambda stage, done, total: stages.append(stage))
    assert pack_names(large).isdisjoint(before) and len(pack_names(large)) == 2
    assert finds_the_car(large) and large.upkeep.pending_vectors() == 0
    assert {"Embedding", "Packing"} & set(stages)


def test_the_former_model_serves_until_the_new_one_is_packed(large, open_memory, static_model, tmp_path):
    original = StaticModel.from_pretrained(static_model)
    StaticModel(original.embedding[:, :64], original.tokenizer).save_pretrained(tmp_path / "other")
    memory = open_memory(large.folder, ModelLoader(str(tmp_path / "other")), exact_up_to=20)
    memory.upkeep.embed_pending(1)
    assert memory.upkeep.pending_vectors() == 61 and finds_the_car(memory)
    memory.forget(id_of("k0"))  # which only the former model's pack has a vector for
    memory.upkeep.complete_vectors()
    assert memory.upkeep.pending_vectors() == 0 and finds_the_car(memory) and finds_the_car(large)
    assert not has_bulk_work(memory.base._live)


def test_rebuild_replaces_a_pack_that_is_whole_but_wrong(large):
    database = large.base.read(lambda reading: reading.index.database)
    with database.write() as db:
        db.execute("UPDATE entries SET pinned = 1")
    list(packing.pack(database, "", None))
    with database.write() as db:
        db.execute("UPDATE entries SET pinned = 0")
    assert large.catalog(lambda catalog: catalog.count(Scope(pinned=True))) == 61
    large.rebuild()
    assert large.catalog(lambda catalog: catalog.count(Scope(pinned=True))) == 0
    assert is_packed(large) and finds_the_car(large)


def test_both_halves_of_a_pack_are_of_one_moment(large, monkeypatch):
    def after_a_write(twin, rows):
        large.forget(large.found("company car")[0])
        added.append(large.add("Walrus diet", tags=["late"]))
        return filter_arrays(twin, rows)

    filter_arrays, added = packing.filter_arrays, []
    monkeypatch.setattr(packing, "filter_arrays", after_a_write)
    before = pack_names(large)
    list(packing.pack(large.base.read(lambda reading: reading.index.database), "", None))
    assert pack_names(large).isdisjoint(before) and is_packed(large)
    assert [entry["id"] for entry in large.list(tags=["late"])["entries"]] == added


def test_no_pack_is_written_from_an_index_that_was_removed(large):
    database = large.base.read(lambda reading: reading.index.database)
    remove_index(database.path)
    with pytest.raises(IndexDamaged):
        list(packing.pack(database, "", None))
    assert not pack_names(large)


def test_a_job_that_gives_way_to_another_leaves_no_half_written_pack(large, monkeypatch):
    index = large.base.read(lambda reading: reading.index)
    index.discard_packs()
    monkeypatch.setattr(jobs, "_TURN_SECONDS", 0)
    job = jobs.Job("first", index.database.path, None, 20, "", "")
    while not (abandoned := pack_names(large)):
        assert jobs.advance(job)
    jobs.advance(job := job._replace(name="second"))
    assert pack_names(large).isdisjoint(abandoned)
    while jobs.advance(job):
        pass


@pytest.mark.parametrize("count", [0, 1, 5])
def test_the_native_products_are_exact_and_keep_the_interpreters_books(count):
    probe, *others = np.random.default_rng(0).integers(-127, 128, (count + 1, 70), np.int8)
    others = np.array(others, np.int8).reshape(count, 70)
    before = [sys.getrefcount(one) for one in (None, probe, others)]
    for _ in range(1000):
        assert dots(probe, others).tolist() == (others.astype(int) @ probe).tolist()
    assert [sys.getrefcount(one) for one in (None, probe, others)] == pytest.approx(before, abs=500)
