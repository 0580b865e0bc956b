"""`rebuild` works in place: it cures what is wrong, leaves the rest alone, and lets writes through."""

import sqlite3
from contextlib import closing

import pytest

from inkwell.index.catalog import Catalog
from inkwell.memory import comparing, folder_job, indexer

CURED_IN_PLACE = [
    "UPDATE entries SET content = 'wrong', other_fields = '{' WHERE title = 'Tusks'",
    "UPDATE entries SET current = 1, valid_to = 5",
    "UPDATE files SET bytes = 1",
    "UPDATE totals SET entries = 99",
    "UPDATE hubs SET title = 'Wrong'",
    "UPDATE search_terms SET terms = 'wrong '",
    "UPDATE search_documents SET heading = 'wrong'",
    *(
        f"DELETE FROM {table}"
        for table in [
            "files",
            "entries",
            "entry_tags",
            "memberships",
            "links",
            "successions",
            "versions",
            "hubs",
            "search_topics",
        ]
    ),
]
CURED_BY_A_NEW_INDEX = [
    "INSERT INTO entry_tags SELECT 'stray', row FROM entries",
    "INSERT INTO successions SELECT id, 'stray', row FROM entries",
    "INSERT INTO search_terms (rowid, terms) VALUES (99, 'stray ')",
    "DELETE FROM search_terms_data WHERE id > 10",
    "UPDATE search_terms_data SET block = CAST(replace(block, 'ivori', 'ivorx') AS BLOB) WHERE id > 10",
]


@pytest.fixture
def filled(memory):
    hub = memory.hub("Zoo")
    old = memory.add("Walrus", "It eats clams.", tags=["sea"], part_of=[hub])
    memory.add(
        "Tusks", f"Ivory. See kb://{memory.supersede(old, 'Walrus', 'It eats mussels.')}", tags=["bone"]
    )
    return memory


def answers(memory):
    searches = [memory.search(query) for query in ("walrus", "ivory", "zoo", "wrong stray")]
    recalled = [memory.recall(id_) for id_ in sorted(memory.ids(include_superseded=True))]
    return searches, recalled, memory.tags(), memory.list(tags=["sea"]), memory.catalog(Catalog.size)


@pytest.mark.parametrize("damage", CURED_IN_PLACE + CURED_BY_A_NEW_INDEX)
def test_it_cures(filled, open_memory, damage):
    before, file = answers(filled), filled.folder / "index/inkwell.db"
    filled.close()
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        assert db.execute(damage).rowcount
        db.execute("CREATE TABLE mark (of_this_file)")
    memory = open_memory(filled.folder)
    memory.rebuild()
    assert answers(memory) == before
    if damage in CURED_IN_PLACE and damage != "DELETE FROM entries":
        assert memory.catalog(lambda catalog: catalog.db.execute("SELECT * FROM mark").fetchall()) == []


@pytest.mark.parametrize("large", [False, True])
def test_writes_go_on_meanwhile_and_no_sound_entry_is_renewed(filled, open_memory, monkeypatch, large):
    monkeypatch.setattr(indexer, "LARGE", 2 if large else 100)
    monkeypatch.setattr(folder_job, "_FILES_A_CALL_HERE", 2)
    monkeypatch.setattr(folder_job, "_FILES_A_CALL_APART", 2)
    other, rows, written = open_memory(filled.folder), filled.catalog(Catalog.last_row), {}

    def write(stage, done, total):
        if (stage, done) not in written and len(written) < 6:
            written[stage, done] = other.add(f"Seal {len(written)}")
            assert filled.found("ivory")

    filled.upkeep.rebuild(write)
    assert (comparing.COMPARING, 2) in written and set(written.values()) < filled.ids()
    assert filled.catalog(Catalog.last_row) == rows + len(written)
