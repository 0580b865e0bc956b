"""SIGKILL for a server with workers, or a part of it, while clients write; then a look through every worker."""

import os
import random
import re
import secrets
import signal
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.clients import INKWELL, HttpClient, environment
from benchmarks.endure import Failed
from benchmarks.endure.kills import Ask, Site, Texts, compare, plan_write
from inkwell.operations import tools

_VICTIMS = ("the leading worker", "another worker", "the supervisor", "the whole server")
_KILLS_A_FOLDER = 12
_PATIENCE_SECONDS = 120


class _Server:
    def __init__(self, folder: Path, model: str, workers: int) -> None:
        self.workers = workers
        self._log = folder / "server.log"
        self._command = [*INKWELL, "up", "--data-path", str(folder / "data"), "--workers", str(workers)]
        self._variables = environment(model) | {"INKWELL_ADMIN_API_KEY": secrets.token_hex(24)}
        self._port, self._key = 0, ""

    def start(self) -> None:
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [*self._command, "--port", str(self._port)],
                env=self._variables,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._wait_for_workers()
        self._port = int(self._logged(r"127\.0\.0\.1:(\d+)/mcp")[0])
        self._key = self._key or self._logged(r"Team key +(\S+)")[0]

    def connect(self) -> Ask:
        client = HttpClient(self._port, self._key)
        return lambda operation, **arguments: client.call(operation.name, **arguments)

    def kill_and_recover(self, victim: str) -> None:
        pids, leader = self._living(), int(self._logged(r"Worker (\d+) leads")[-1])
        if victim.endswith("worker"):
            pid = leader if victim == "the leading worker" else min(pids - {leader})
            os.kill(pid, signal.SIGKILL)
            _wait_until(lambda: pid not in self._living(), "the supervisor notices a dead worker")
            self._wait_for_workers()
            return
        (os.kill if victim == "the supervisor" else os.killpg)(self._process.pid, signal.SIGKILL)
        self._process.wait()
        _wait_until(lambda: not any(map(is_running, pids)), "the workers end with their supervisor")
        self.start()

    def close(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _wait_for_workers(self) -> None:
        def is_whole() -> bool:
            if self._process.poll() is not None:
                raise Failed(f"The server ended. Its log ends: {self._log.read_text()[-2000:]}")
            living, leaders = self._living(), self._logged(r"Worker (\d+) leads")
            return len(living) == self.workers and bool(leaders) and int(leaders[-1]) in living

        _wait_until(is_whole, "all workers are ready and one leads")

    def _living(self) -> set[int]:
        ready, ended = (self._logged(rf"Worker (\d+) {state}") for state in ("is ready", "ended"))
        return set(map(int, Counter(ready) - Counter(ended)))

    def _logged(self, pattern: str) -> list[str]:
        return re.findall(pattern, self._log.read_text())


class _Writer:
    """It has entries of its own, so what each must read follows from its own acknowledgements."""

    def __init__(self, site: Site, ask: Ask, tag: str, chance: random.Random) -> None:
        self._site, self._ask, self._tag, self._chance = site, ask, tag, chance
        self.acknowledged: list[Texts] = []
        self.under_way: Texts = {}

    def write(self, stop: threading.Event) -> None:
        with suppress(OSError, HTTPException):  # its worker is gone
            while not stop.is_set():
                operation, arguments, self.under_way = plan_write(
                    self._site, self._ask, self._chance, self._tag
                )
                self._ask(operation, **arguments)
                self.acknowledged.append(self.under_way)
                self.under_way = {}
                if self._chance.random() < 0.05:
                    self._ask(tools.rebuild)


def run(model: str, kills: int, workers: int) -> Iterator[dict]:
    tallies, faults = {victim: Counter() for victim in _VICTIMS}, []
    for first in range(0, kills, _KILLS_A_FOLDER):
        with TemporaryDirectory() as folder, closing(_Server(Path(folder), model, workers)) as server:
            server.start()
            site = Site(Path(folder))
            for number in range(first, min(first + _KILLS_A_FOLDER, kills)):
                victim = _VICTIMS[number % len(_VICTIMS)]
                found = _kill_and_compare(server, site, victim, random.Random(number), tallies[victim])
                faults += [f"Kill {number}, of {victim}: {fault}" for fault in found]
    columns = ("kills", "writes cut short", "acknowledged writes", "faults")
    for victim, tally in tallies.items():
        yield {"killed": victim} | {column: tally[column] for column in columns}
    if faults:
        raise Failed("\n".join(faults[:20]))


def _kill_and_compare(
    server: _Server, site: Site, victim: str, chance: random.Random, tally: Counter
) -> list[str]:
    under_way: Texts = {}
    for writer in _write_through_a_kill(server, site, victim, chance):
        for texts in writer.acknowledged:
            site.acknowledge(texts)
        under_way |= writer.under_way
        tally["acknowledged writes"] += len(writer.acknowledged)
    tally["kills"] += 1
    tally["writes cut short"] += len(under_way)
    # Connections that stay open go to different workers.
    connections = [server.connect() for _ in range(server.workers)]
    faults = []
    for ask in connections:
        ask(tools.doctor)  # a write that was cut short must not turn up halfway through the comparison
        faults += compare(site, ask, under_way)
    tally["faults"] += len(faults)
    return faults


def _write_through_a_kill(server: _Server, site: Site, victim: str, chance: random.Random) -> list[_Writer]:
    stop = threading.Event()
    writers = [
        _Writer(site, server.connect(), f"writer-{number}", random.Random(chance.random()))
        for number in range(2 * server.workers)
    ]
    with ThreadPoolExecutor(len(writers)) as pool:
        jobs = [pool.submit(writer.write, stop) for writer in writers]
        try:
            _wait_until(
                lambda: all(writer.acknowledged for writer in writers) or any(job.done() for job in jobs),
                "every client has written",
            )
            time.sleep(chance.uniform(0, 0.1))
            threading.Timer(
                0.3, stop.set
            ).start()  # the clients of other workers write on beside the dead one
            server.kill_and_recover(victim)
        finally:
            stop.set()
    for job in jobs:
        job.result()
    return writers


def is_running(pid: int) -> bool:
    """An orphan that has ended stays listed until process 1 collects it, which in a container may be never."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def _wait_until(check: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not check():
        if time.monotonic() > deadline:
            raise Failed(f"Waited in vain until {what}.")
        time.sleep(0.02)
