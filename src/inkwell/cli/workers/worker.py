"""One worker's process: the whole app, as a server without workers runs it."""

import logging
import os
import pickle
import signal
import sys

from inkwell.cli.runtime import tune_process
from inkwell.domain.errors import InkwellError

log = logging.getLogger("inkwell.worker")

_MODEL_SECONDS = 10


def _serve(door: int, line: int, notes: int) -> None:
    from inkwell.app import create_app
    from inkwell.cli.logs import configure_logging
    from inkwell.cli.workers.handed_server import HandedServer
    from inkwell.cli.workers.linked_crew import LinkedCrew

    try:
        crew = LinkedCrew(line)
        settings = pickle.loads(crew.assignment.settings)
        configure_logging(as_json=settings.log_format == "json", worker=os.getpid())
        app = create_app(settings, crew)
    except InkwellError as error:
        log.error("A worker could not start. %s", error.message)
        sys.exit(1)
    if (
        crew.is_replacement
    ):  # it gets all new connections, and would search by keyword where the others do better
        app.state.host.memories.models.wait(_MODEL_SECONDS)
    HandedServer(app, door, notes).run()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the supervisor
    tune_process()
    _serve(*map(int, sys.argv[1:]))
