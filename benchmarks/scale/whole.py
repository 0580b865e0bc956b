"""Work on a whole memory, once each."""

from tempfile import TemporaryDirectory

from benchmarks.clients import team_server
from benchmarks.scale.figures import Measured
from benchmarks.scale.memories import TEAM, Memory, run_command
from benchmarks.scoring import milliseconds
from benchmarks.speed import wait_for_model

_ROUTES = {
    "graph": "/api/graph?with_hubs=true&hops=2&max_nodes=6000&max_folded_links=30000",  # as the dashboard asks
    "agenda": "/api/agenda",
    "doctor": "/api/doctor",
}


def checks(memory: Memory) -> Measured:
    with team_server(memory.data, memory.model) as server:
        wait_for_model(server.client(memory.key), memory.model)
        server.wait_until_idle()
        for name, route in _ROUTES.items():
            yield f"{name} s", milliseconds(server.client(memory.key).get, route) / 1000
            yield f"peak MB after {name}", server.peak_megabytes()


def backup(memory: Memory) -> Measured:
    with TemporaryDirectory(dir=memory.data.parent) as folder:
        yield (
            "backup s",
            milliseconds(run_command, memory.data, "backup", "--team", TEAM, "--dest", folder) / 1000,
        )
