"""Bulk work and reads yield to each other, and neither can hold the other up for good."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from inkwell.index import pace
from inkwell.index.models.aside import Aside


def naps_of_a_long_job(monkeypatch, shared):
    clock, naps = [time.monotonic() + 1], []

    class Time:
        def monotonic():
            return clock[0]

        def sleep(seconds):
            naps.append(seconds)
            clock[0] += seconds

    monkeypatch.setattr(pace, "time", Time)
    for _ in shared.bulk(range(1000)):
        clock[0] += 0.001
    monkeypatch.undo()
    return sum(naps)


def test_bulk_work_pauses_for_a_read_but_keeps_half_the_time(monkeypatch):
    shared = pace.Pace()
    assert naps_of_a_long_job(monkeypatch, shared) == 0
    with shared.urgent():
        assert 0.9 < naps_of_a_long_job(monkeypatch, shared) < 1.1


def test_a_read_that_never_ends_does_not_block_the_next():
    shared = pace.Pace()

    def read():
        with shared.urgent():
            return "answered"

    with ThreadPoolExecutor(1) as other, shared.urgent():
        assert other.submit(read).result(30) == "answered"


def test_work_set_aside_never_queues_behind_other_work(default_model):
    aside, started, release = Aside(), threading.Event(), threading.Event()
    slow = aside.begin(
        default_model.embedder, lambda: started.set() or (release.wait(30) and threading.current_thread())
    )
    assert started.wait(30)
    assert aside.begin(default_model.embedder, threading.current_thread)() is threading.current_thread()
    release.set()
    assert slow().name.startswith("inkwell-aside")
