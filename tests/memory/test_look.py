"""The look for like entries happens outside the write lock, and misses no twin for that."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock, Timeout

from inkwell.index.models import ModelLoader
from inkwell.memory import remember
from inkwell.operations import curation
from inkwell.store.coordinator import LOCK_FILE
from tests.support.memory import refused

TEXT = "The ferry to the island leaves at nine on weekdays."


def test_no_write_embeds_while_it_holds_the_lock(open_memory, tmp_path, static_model, monkeypatch):
    models = ModelLoader(str(static_model))
    memory, kind = open_memory(tmp_path, models), type(models.wait())
    held, embed = [], kind.embed

    def noting(*arguments):
        try:
            with FileLock(tmp_path / LOCK_FILE, blocking=False):
                held.append(False)
        except Timeout:
            held.append(True)
        return embed(*arguments)

    first = memory.add("Timetable")
    monkeypatch.setattr(kind, "embed", noting)
    linker = memory.remember("Ferry", f"{TEXT} kb://{first}")["id"]
    memory.remember("Ferry", f"It leaves at ten. kb://{first}")
    memory.supersede(first, "Timetable", "Printed each spring.")
    assert memory.run(curation.retarget, {"entry_id": linker})["retargeted"] == 1
    memory.undo(linker)
    memory.forget(linker)
    assert set(held) == {False}


@pytest.fixture
def overtaken_by(memory, monkeypatch):
    """Another write lands between the next call's look and its lock."""

    def arrange(write):
        look = remember._look

        def look_then_write(*arguments):
            monkeypatch.setattr(remember, "_look", look)
            seen = look(*arguments)
            with ThreadPoolExecutor(1) as other:
                other.submit(write).result()
            return seen

        monkeypatch.setattr(remember, "_look", look_then_write)

    return arrange


def test_a_twin_that_lands_after_the_look_is_still_found(memory, overtaken_by):
    overtaken_by(lambda: memory.add("Ferry at nine", TEXT))
    with refused("duplicate"):
        memory.remember("Ferry at nine", TEXT, entry_type="snippet")


def test_a_namesake_that_lands_after_the_look_is_updated(memory, overtaken_by):
    overtaken_by(lambda: memory.add("Ferry", TEXT))
    assert memory.remember("Ferry", "It leaves at ten.")["action"] == "updated"
