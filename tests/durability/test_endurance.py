"""The long checks keep running, and can fail."""

import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.endure import Failed, worker_kills
from benchmarks.endure.soak import require_level

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the soak reads /proc")


def test_a_tiny_run_passes():
    sizes = ["--model", "none", "--kills", "6", "--seconds", "0", "--entries", "2"]
    command = [sys.executable, "-m", "benchmarks", "endure", "kills", "soak", *sizes]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert "| imports | 2 |" in done.stdout and "own MB" in done.stdout


def test_no_acknowledged_write_is_lost_with_a_worker_the_supervisor_or_the_whole_server():
    rows = list(worker_kills.run("none", kills=4, workers=2))
    assert [(row["kills"], row["faults"]) for row in rows] == [(1, 0)] * 4
    assert all(row["acknowledged writes"] for row in rows)


@pytest.mark.parametrize(
    ("sabotage", "fault"),
    [
        ("history.History.keeping = lambda *_: []", "is in no file"),
        ("landing.Landing.land = lambda *_: None", "should read"),
        ("kills._LASTING = ()", "was left"),
    ],
)
def test_the_kills_notice_a_fault(sabotage, fault):
    script = f"""from benchmarks.endure import kills
from inkwell.store import history
from inkwell.transfer import landing
{sabotage}
list(kills.run("none", 5))"""
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and fault in done.stderr


def test_the_soak_allows_caches_to_fill_but_no_steady_rise():
    require_level([200, 220, 230, 233, 231, 234, 232, 235, 231, 234])
    with pytest.raises(Failed, match="did not level off"):
        require_level([200 + 1.5 * period for period in range(10)])
