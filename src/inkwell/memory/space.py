"""A memory as one caller sees it: under a name, and beside the other spaces in that caller's reach."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, TypeVar, TypeVarTuple

from inkwell.domain.errors import InkwellError, Unavailable
from inkwell.domain.team_names import PERSONAL
from inkwell.index.database import IndexDamaged

if TYPE_CHECKING:
    from inkwell.memory.memory import Memory
    from inkwell.memory.reading import Reading

log = logging.getLogger(__name__)
T = TypeVar("T")
Ts = TypeVarTuple("Ts")

_MOST_TOGETHER = 100  # each snapshot takes a few frames of the stack, and some open files


class Circle(IntEnum):
    """Whoever reads a space through one team reads those of a wider circle too."""

    PERSON = 0
    TEAM = 1
    SHARED = 2


@dataclass(eq=False)
class Space:
    opener: Callable[[], "Memory"]  # called when it is first needed
    name: str = PERSONAL
    circle: Circle = Circle.TEAM
    others: Sequence["Space"] = field(default=(), repr=False)
    snapshot: "Reading | None" = field(default=None, repr=False)  # while `read_together` has one open
    gap: str = ""  # why a read may have missed entries, if one has
    is_written: bool = False  # by this call, which then waits for the whole index to read it too

    @cached_property
    def memory(self) -> "Memory":
        return self.opener()

    def read(self, question: Callable[["Reading", *Ts], T], *arguments: *Ts, urgent: bool = False) -> T:
        if self.snapshot:
            return question(self.snapshot, *arguments)
        return self.memory.read(question, *arguments, urgent=urgent, space=self)

    def ask_others(
        self, question: Callable[["Reading", *Ts], T], *arguments: *Ts, common: bool = False
    ) -> Iterator[tuple["Space", T]]:
        """Never under a write lock. With `common`, only those that every reader of this space may read.

        One that cannot be read is passed over: another team's trouble must not stop this one.
        """
        for other in self.others:
            if not common or other.circle > self.circle:
                try:
                    answer = other.read(question, *arguments)
                except InkwellError as error:
                    log.warning("Could not read the space %s: %s", other.name, error)
                else:
                    yield other, answer


def read_together(
    spaces: Iterable[Space],
    question: Callable[[list["Reading"], *Ts], T],
    *arguments: *Ts,
    urgent: bool = False,
) -> T:
    """Ask one snapshot of each. The first must open; another that does not, or is one too many, is left out."""
    first, *others = islice(spaces, _MOST_TOGETHER)
    if not others:
        return first.read(lambda reading: question([reading], *arguments), urgent=urgent)
    outcome = _nested([first, *others], [], lambda readings: question(readings, *arguments), urgent)
    if isinstance(outcome, _Failed) and isinstance(outcome.error, sqlite3.Error | IndexDamaged):
        # The error does not say whose index is damaged, so each is put to the question alone, and heals itself.
        for space in (first, *others):
            with suppress(InkwellError):
                space.read(lambda reading: question([reading], *arguments))
        outcome = _nested([first, *others], [], lambda readings: question(readings, *arguments), urgent)
    if not isinstance(outcome, _Failed):
        return outcome
    if isinstance(outcome.error, sqlite3.Error | IndexDamaged):
        raise Unavailable(
            "An index keeps failing. Run rebuild in each space, or narrow the search with space.",
            for_people="An index keeps failing. Search one space at a time, or ask the operator to rebuild it.",
        )
    raise outcome.error


@dataclass(frozen=True, slots=True)
class _Failed:
    """An error on its way out past the other memories, which would take it for their own."""

    error: Exception


def _nested(
    spaces: Sequence[Space], opened: list["Reading"], ask: Callable[[list["Reading"]], T], urgent: bool
) -> T | _Failed:
    def holding(reading: "Reading") -> T | _Failed:
        if opened:
            reading.schema_file.load()  # another team's broken schema.json must not fail the question
        reading.space.snapshot = reading
        try:
            return _nested(spaces[1:], [*opened, reading], ask, urgent)
        finally:
            reading.space.snapshot = None

    if not spaces:
        try:
            return ask(opened)
        except Exception as error:
            return _Failed(error)
    try:
        # Only the last is urgent, since an index may have to be built, which no urgent read should sit through.
        return spaces[0].read(holding, urgent=urgent and len(spaces) == 1)
    except InkwellError as error:
        if not opened:
            raise
        log.warning("Could not read the space %s: %s", spaces[0].name, error)
        return _nested(spaces[1:], opened, ask, urgent)
