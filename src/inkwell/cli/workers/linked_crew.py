"""A worker's way to the others, through the supervisor."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from inkwell.cli.workers.line import Line
from inkwell.cli.workers.plan import Assignment
from inkwell.domain.errors import Unavailable
from inkwell.teams.crew import Crew

T = TypeVar("T")


class LinkedCrew(Crew):
    is_alone = False
    leads = False

    def __init__(self, descriptor: int) -> None:
        """Raises Unavailable if the supervisor is gone."""
        super().__init__()
        self.answers["lead"] = self._lead
        self._line = Line(descriptor, lambda topic, *arguments: self.answers[topic](*arguments))
        self.assignment: Assignment = self._line.ask("assignment").result()
        self.is_first, self.is_replacement = self.assignment.is_first, self.assignment.is_replacement

    def shared(self, kind: Callable[..., T], *arguments: Hashable) -> T:
        return cast(T, _HeldBySupervisor(self._line, kind, arguments))

    def ask_others(self, topic: str, *arguments: object, seconds: float) -> list[Any]:
        try:
            return list(self._line.ask("others", seconds, topic, *arguments).result())
        except Unavailable:
            return []

    def _lead(self) -> None:
        self.leads = True


class _HeldBySupervisor:
    def __init__(self, line: Line, *which: object) -> None:
        self._line = line
        self._which = which

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return lambda *arguments: self._line.ask("shared", *self._which, method, *arguments).result()
