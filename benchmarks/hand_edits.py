"""How soon a file that is saved by hand is searchable with many teams open, and what watching them costs."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.clients import HttpClient, team_server
from benchmarks.labelled import Sets, lay_out

_IDLE_SECONDS = 20
_PATIENCE_SECONDS = 25


def measure(sets: Sets, model: str, teams: int) -> Iterator[dict]:
    with TemporaryDirectory() as data, team_server(Path(data), model) as server:
        made = [server.add_team(f"team-{number}") for number in range(teams)]
        for folder, _ in made:
            lay_out(sets.facts("team"), folder)
        for _, key in made:
            server.client(key).call("rebuild")
        folder, client = made[-1][0], server.client(made[-1][1])
        (folder / "entries" / "first.md").write_text("# First\nSaved by hand.")
        saved = _seconds_until_listed(client, "First")

        shutil.copytree(folder / "entries", folder / "new")
        (folder / "new" / "second.md").write_text("# Second\nCame with the folder.")
        (folder / "entries").rename(folder / "old")
        (folder / "new").rename(folder / "entries")
        swapped = _seconds_until_listed(client, "Second")

        time.sleep(2)
        busy = server.cpu_seconds()
        time.sleep(_IDLE_SECONDS)
        yield {
            "teams": teams,
            "file saved just after opening, s": saved,
            "entries/ replaced, s": swapped,
            "idle, % of a core": 100 * (server.cpu_seconds() - busy) / _IDLE_SECONDS,
        }


def _seconds_until_listed(client: HttpClient, title: str) -> float:
    began = time.monotonic()
    while title not in (entry["title"] for entry in client.call("list", limit=500)["entries"]):
        if time.monotonic() - began > _PATIENCE_SECONDS:
            return float("inf")
        time.sleep(0.05)
    return time.monotonic() - began
