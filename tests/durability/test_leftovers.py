"""What a killed process left is removed, and what a living one is working on is not."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from inkwell.backup.making import make_backup
from inkwell.settings import Settings
from inkwell.store.coordinator import Coordinator
from inkwell.store.scratch import remove_abandoned
from inkwell.teams.open_memories import OpenMemories
from inkwell.transfer.exporting import export_to

ROOT = Path(__file__).parents[2]
ID = "6f1d0c1e-52b7-4c39-9a55-0d8f6f0a1b22"


@contextmanager
def paused_process(script, *arguments):
    """It runs until it calls `pause`, goes on when its input is closed, and is killed at the end."""
    prelude = "import os, sys, pathlib\ndef pause(): print(flush=True); sys.stdin.read()\n"
    command = [sys.executable, "-c", prelude + script, *arguments]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            process.kill()


def test_opening_a_memory_removes_its_temporary_files_and_no_others(memory, open_memory):
    own = ["", "entries/", "entries/deep/er/", f"history/{ID}/"]
    kept = ["teams/red/entries/.inkwell-tmp-1", "entries/.note.md.swp", "entries/.git/.inkwell-tmp-1"]
    for path in [*kept, *(f"{folder}.inkwell-tmp-1" for folder in own)]:
        (memory.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (memory.folder / path).write_text("half a write")
    open_memory(memory.folder).ids()
    left = [path for path in memory.folder.rglob(".*") if path.suffix == ".swp" or "-tmp-" in path.name]
    assert set(left) == {memory.folder / path for path in kept}


def test_a_sweep_spares_the_write_that_another_process_is_making(memory, monkeypatch):
    script = """import tests.support.memory as m
replace = os.replace
os.replace = lambda *paths: (paths[1].suffix == ".md" and pause(), replace(*paths))
m.Memory(pathlib.Path(sys.argv[1])).add("Walrus")"""
    exclusive, waiting = Coordinator.exclusive, threading.Event()
    monkeypatch.setattr(Coordinator, "exclusive", lambda self: (waiting.set(), exclusive(self))[1])
    with paused_process(script, memory.folder) as writer:
        sweep = threading.Thread(target=memory.upkeep.sweep)
        sweep.start()
        assert waiting.wait(30) and list(memory.entries.glob(".inkwell-tmp-*"))
        writer.stdin.close()
        assert writer.wait() == 0
        sweep.join()
    assert memory.found("walrus")


def _export(memory, out):
    export_to(memory.base, out / f"{len(list(out.glob('*.tar.gz')))}.tar.gz", "archive")


def _back_up(memory, out):
    make_backup(Settings(data_path=memory.folder), out)


def _start_a_server(memory, out):
    memories = OpenMemories(Settings(data_path=out, embedding_model="none"))
    memories.start()
    memories.close()


@pytest.mark.parametrize(
    ("prefix", "again"),
    [(".inkwell-export-", _export), (".inkwell-backup-", _back_up), (".restore-", _start_a_server)],
)
def test_a_scratch_folder_goes_once_its_owner_is_dead(memory, tmp_path, prefix, again):
    script = """from inkwell.store.scratch import scratch_folder
with scratch_folder(pathlib.Path(sys.argv[1]), sys.argv[2]) as work: (work / "half").touch(); pause()"""
    (out := tmp_path / "out").mkdir()
    with paused_process(script, out, prefix):
        again(memory, out)
        assert len(list(out.glob(f"{prefix}*/*/half"))) == 1
    again(memory, out)
    assert not list(out.glob(f"{prefix}*"))


@pytest.mark.parametrize(
    ("name", "mode", "holds", "stays"),
    [
        (".inkwell-backup-a1_b2c3d", 0o700, "archive", False),  # as the first release left them
        (".inkwell-backup-prod", 0o700, "teams", True),
        (".inkwell-backup-prod", 0o755, "work", True),
        (".inkwell-backup-snapshot", 0o700, "work", True),
        (".inkwell-backup-20240101", 0o700, "teams", True),
        (".inkwell-backup-before_2", 0o755, "teams", True),
    ],
)
def test_an_old_folder_that_a_person_gave_a_like_name_stays(tmp_path, name, mode, holds, stays):
    (tmp_path / name).mkdir(mode)
    (tmp_path / name / holds).mkdir()
    for path in (tmp_path / name, tmp_path / name / holds):
        os.utime(path, (0, 0))
    remove_abandoned(tmp_path, ".inkwell-backup-")
    assert (tmp_path / name).exists() == stays
