"""Has the leading worker open what the other workers have open, so that it watches and embeds for them."""

from collections.abc import Callable, Mapping
from pathlib import Path

from inkwell.memory.worker import Worker
from inkwell.teams.crew import Crew

OPEN_FOLDERS = "open folders"
_EVERY_SECONDS = 0.5
_PATIENCE_SECONDS = 2


class Adopter(Worker):
    def __init__(self, crew: Crew, adopt: Callable[[Mapping[str, Path]], None]) -> None:
        self._crew = crew
        self._adopt = adopt
        super().__init__("adopter", self._run)

    def _run(self) -> None:
        while not self._stop.wait(_EVERY_SECONDS):
            if self._crew.leads:
                answers = self._crew.ask_others(OPEN_FOLDERS, seconds=_PATIENCE_SECONDS)
                self._adopt({team_id: folder for folders in answers for team_id, folder in folders.items()})
