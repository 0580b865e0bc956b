"""The processes that make up one server, as one of them sees the rest."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Crew:
    """This one is alone. With `--workers`, a subclass reaches the others through their supervisor."""

    is_alone = True
    is_first = True  # it does what a server does once, at its start
    is_replacement = False  # for a worker that ended
    leads = True  # it watches, embeds, prunes and syncs. This can turn true later, and never turns false

    def __init__(self) -> None:
        self.answers: dict[str, Callable[..., object]] = {}  # to the others' questions, by topic

    def shared(self, kind: Callable[..., T], *arguments: Hashable) -> T:
        """The server's one `kind(*arguments)`. Only call its methods, which may block and raise Unavailable.

        The supervisor holds it, so its module must import nothing large.
        """
        return kind(*arguments)

    def ask_others(self, topic: str, *arguments: object, seconds: float) -> list[Any]:
        """The answers that come within that time. Never raises."""
        return []
