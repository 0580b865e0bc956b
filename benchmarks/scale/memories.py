"""The memories that are measured: the team set, hidden among copies of the haystack."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from benchmarks.clients import INKWELL, StdioClient, environment, inkwell_on_stdio
from benchmarks.labelled import Fact, Sets, copy_of, file_of, lay_out, write_entry
from benchmarks.speed import dated, wait_for_model

TEAM = "large"
AUTHORS = ("ada", "ben", "cleo", "dev", "eli", "fay", "gus")
_LAID_OUT = "team.json"  # written last


@dataclass(frozen=True)
class Memory:
    """A team's folder, so that one index serves both a server of teams and a single user's."""

    sets: Sets
    size: int  # without the team set
    model: str
    data: Path
    folder: Path
    key: str

    @property
    def queries(self) -> list[str]:
        return [question.query for question in self.sets.questions("team")]

    @contextmanager
    def served(self, **variables: str) -> Iterator[StdioClient]:
        """By a server that has nothing left to do."""
        with inkwell_on_stdio(self.folder, self.model, **variables) as server:
            wait_for_model(server, self.model)
            server.wait_until_idle()
            yield server


def prepare(sets: Sets, sizes: list[int], model: str, root: Path) -> list[Memory]:
    """All sizes at once: a later link to a file would change its ctime, and so look like an edit to an index."""
    memories: list[Memory] = []
    for size in sorted(set(sizes)):
        if not (root / str(size) / _LAID_OUT).exists():
            kept = [int(found.parent.name) for found in root.glob(f"*/{_LAID_OUT}")]
            shared = max((other for other in kept if other < size), default=0)
            _make(sets, size, root / str(size), _open(sets, shared, model, root) if shared else None)
        memories.append(_open(sets, size, model, root))
    os.sync()  # or the kernel would write these files during the timings
    return memories


def add_team(data: Path, name: str) -> tuple[Path, str]:
    """Its folder and key."""
    team = json.loads(run_command(data, "add-team", name, "--json"))
    return data / "teams" / team["folder"], team["api_key"]


def run_command(data: Path, *arguments: str, model: str = "none") -> str:
    command = [*INKWELL, *arguments, "--data-path", str(data)]
    done = subprocess.run(command, env=environment(model), capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"inkwell {arguments[0]} failed: {done.stdout[-500:]}{done.stderr[-1500:]}")
    return done.stdout


def fill(sets: Sets, size: int, folder: Path, smaller: Memory | None = None) -> None:
    """What a `smaller` memory has of the haystack is linked, not written."""
    lay_out(sets.facts("team"), folder)
    originals = sets.facts("haystack")
    lay_out_copy = partial(_lay_out_copy, originals, size, str(folder), smaller)
    copies = range(-(-size // len(originals)))
    with ProcessPoolExecutor(min(len(copies), os.cpu_count() or 1), get_context("spawn")) as processes:
        list(processes.map(lay_out_copy, copies, chunksize=4))


def _open(sets: Sets, size: int, model: str, root: Path) -> Memory:
    data = root / str(size)
    team = json.loads((data / _LAID_OUT).read_text())
    return Memory(sets, size, model, data, data / "teams" / team["folder"], team["key"])


def _make(sets: Sets, size: int, data: Path, smaller: Memory | None) -> None:
    shutil.rmtree(data, ignore_errors=True)  # what an interrupted run left
    folder, key = add_team(data, TEAM)
    fill(sets, size, folder, smaller)
    (data / _LAID_OUT).write_text(json.dumps({"folder": folder.name, "key": key}))


def _lay_out_copy(originals: list[Fact], size: int, folder: str, smaller: Memory | None, copy: int) -> None:
    first = copy * len(originals)
    for number, fact in enumerate(dated(copy_of(originals, copy), copy)[: size - first], first):
        if smaller and number < smaller.size:
            os.link(file_of(fact, smaller.folder), file_of(fact, folder))
        else:
            written = datetime.fromisoformat(f"{fact.valid_at}T12:00Z").timestamp()
            write_entry(replace(fact, author=AUTHORS[number % len(AUTHORS)]), folder, written)
