"""Stored vectors: never mixed between models, reused by content, and not left behind."""

from unittest.mock import Mock

import numpy as np
import pytest
from model2vec import StaticModel

from benchmarks.labelled import Fact, lay_out
from inkwell.index.models import ModelLoader
from inkwell.index.search import matrix, tables
from inkwell.index.search.claims import Claims


def count_vectors(memory):
    return memory.catalog(
        lambda catalog: catalog.db.execute("SELECT count(*) FROM search_vectors").fetchone()[0]
    )


@pytest.mark.parametrize("columns", [slice(None, None, -1), slice(64)], ids=["equal width", "other width"])
def test_another_model_fills_in_its_own_vectors_and_the_first_finds_its_own_again(
    open_memory, tmp_path, static_model, static_loader, columns
):
    original = StaticModel.from_pretrained(static_model)
    StaticModel(original.embedding[:, columns], original.tokenizer).save_pretrained(tmp_path / "other")
    first = open_memory(tmp_path / "base", static_loader)
    car = first.add("Company car", "Petrol gets reimbursed monthly.")
    first.add("Invoices are immutable", "Issue a credit note instead.")
    before = first.search("vehicle fuel")
    first.close()

    second = open_memory(tmp_path / "base", tmp_path / "other")
    assert second.upkeep.pending_vectors() == 2
    assert second.found("vehicle fuel") == []
    second.upkeep.complete_vectors()
    assert second.found("vehicle fuel")[0] == car
    second.close()

    again = open_memory(tmp_path / "base", static_loader)
    assert again.upkeep.pending_vectors() == 0
    assert again.search("vehicle fuel") == before


def test_a_memory_changes_model_with_no_gap_in_search(open_memory, tmp_path, static_loader, default_model):
    lay_out([Fact(f"k{n}", f"Invoice {n}", "Paid.", "idea", []) for n in range(60)], tmp_path)
    before = open_memory(tmp_path, static_loader)
    car = before.add("Company car", "Petrol gets reimbursed monthly.")
    before.upkeep.complete_vectors()
    before.close()

    memory = open_memory(tmp_path, default_model)
    steps = 0
    while memory.upkeep.embed_pending(10):
        steps += 1
        reply = memory.search("vehicle fuel")
        assert reply["results"][0]["id"] == car and "degraded" not in reply
    assert steps > 5 and memory.upkeep.pending_vectors() == 0
    assert memory.found("бензин для служебной машины")[0] == car


def test_a_reply_says_when_many_entries_await_their_vectors(hybrid):
    lay_out([Fact(f"k{n}", f"Invoice {n}", "Paid.", "idea", []) for n in range(60)], hybrid.folder)
    hybrid.upkeep.reconcile()
    assert hybrid.search("invoice")["degraded"].startswith("60 of 60 entries")
    hybrid.upkeep.complete_vectors()
    assert "degraded" not in hybrid.search("invoice")


def test_a_text_is_embedded_once_for_the_write_and_never_for_a_rebuild(open_memory, tmp_path, static_model):
    loader = ModelLoader(str(static_model))
    embedder, embedded = loader.wait(), []
    real = embedder.embed
    embedder.embed = lambda passages: embedded.extend(passages) or real(passages)
    memory = open_memory(tmp_path, loader)
    memory.add(
        "Company car",
        "Petrol gets reimbursed monthly.",
        tags=["Travel", "cars"],
        part_of=[memory.hub("Fleet")],
    )
    memory.rebuild()
    assert len(embedded) == 2


def test_one_process_finds_by_meaning_what_another_stored(open_memory, tmp_path, static_loader):
    reader, writer = open_memory(tmp_path, static_loader), open_memory(tmp_path, static_loader)
    assert reader.found("vehicle fuel") == []
    car = writer.add("Company car", "Petrol gets reimbursed monthly.")
    assert reader.found("vehicle fuel") == [car]
    writer.forget(car)
    assert reader.found("vehicle fuel") == []


def test_vectors_of_earlier_texts_do_not_pile_up(hybrid, monkeypatch):
    monkeypatch.setattr(tables, "_VECTORS_PER_SWEEP", 10)
    entry = hybrid.add("Counter", "0")
    for number in range(35):
        hybrid.remember("Counter", f"Now at {number}.", entry_id=entry)
    assert count_vectors(hybrid) <= 10
    assert hybrid.upkeep.pending_vectors() == 0


def test_search_is_right_after_the_matrix_sheds_what_is_gone(hybrid):
    car = hybrid.add("Company car", "Petrol gets reimbursed monthly.")
    lay_out([Fact(f"k{n}", f"Invoice {n}", "Paid.", "idea", []) for n in range(1100)], hybrid.folder)
    hybrid.rebuild()
    for file in hybrid.entries.iterdir():
        if file.stem != car:
            file.unlink()
    hybrid.rebuild()
    assert hybrid.found("vehicle fuel") == [car]


def test_purge_leaves_no_term_and_no_vector(hybrid):
    hybrid.add("Stays", "Harmless.")
    entry = hybrid.add("Goes", "xylophonq")
    hybrid.remember("Goes", "xylophonq again", entry_id=entry)
    hybrid.forget(entry, purge=True)
    assert count_vectors(hybrid) == 1
    assert not any(b"xylophonq" in file.read_bytes() for file in (hybrid.folder / "index").iterdir())
    assert hybrid.found("xylophonz") == []


def test_threads_split_a_backlog_but_none_is_told_that_it_is_done():
    claims, backlog = Claims(), np.array([7, 8, 9])
    with claims.some(backlog, 2, ()) as first, claims.some(backlog, 2, ()) as second:
        assert (first, second) == ([0, 1], [2])
        with claims.some(backlog, 2, ()) as third, claims.some(backlog, 2, {8}) as urgent:
            assert (third, urgent) == ([0, 1], [1])
    with claims.some(backlog, 3, ()) as afterwards:
        assert afterwards == [0, 1, 2]


def test_vectors_whose_loading_failed_halfway_are_loaded_again(
    open_memory, tmp_path, static_loader, monkeypatch
):
    lay_out([Fact(f"k{n}", f"Invoice {n}", "Paid.", "idea", []) for n in range(3)], tmp_path)
    reader, writer = open_memory(tmp_path, static_loader), open_memory(tmp_path, static_loader)
    assert reader.upkeep.pending_vectors() == 3
    writer.upkeep.complete_vectors()
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(matrix, "_BATCH", 1)
        patch.setattr(matrix, "inverse_lengths", Mock(side_effect=[1.0, MemoryError]))
        reader.search("invoice")
    assert reader.upkeep.pending_vectors() == 0
    assert reader.search("invoice") == writer.search("invoice")
