"""What a process serves: one person's memory, or many teams'. Entrances know no more of it than this."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Protocol

from inkwell.domain.access import Access
from inkwell.domain.errors import Unavailable
from inkwell.domain.principal import Principal
from inkwell.index.sqlite import require_capable_sqlite
from inkwell.memory.worker import Worker
from inkwell.settings import Settings
from inkwell.store.reserve import reserve_of
from inkwell.teams.crew import Crew
from inkwell.teams.open_memories import OpenMemories
from inkwell.usage.call import Call
from inkwell.usage.call_log import log_call
from inkwell.usage.recorder import UsageRecorder

_FLUSH, _FLUSH_SECONDS = "flush usage", 10


class LoginStore(Protocol):
    """Checks credentials, raising Unauthorized, and keeps browser logins by their tokens."""

    how_to_enter: str

    def by_key(self, key: str, address: str) -> Principal: ...
    def by_bearer(self, key: str, address: str) -> Principal: ...
    def by_password(self, name: str, password: str, address: str) -> Principal: ...
    def start(self, who: Principal, address: str) -> str: ...
    def resume(self, token: str) -> Principal | None: ...
    def end(self, token: str) -> None: ...


class Host(ABC):
    logins: LoginStore
    anyone: Principal | None = None  # who every visitor is, where no key is asked for

    def __init__(self, settings: Settings, usage: UsageRecorder, crew: Crew | None) -> None:
        require_capable_sqlite()
        self.settings = settings
        self.crew = crew or Crew()
        self.memories = OpenMemories(settings, self.crew)
        self.usage = usage
        self.crew.answers[_FLUSH] = usage.flush_own
        usage.flush_others = partial(self.crew.ask_others, _FLUSH, seconds=_FLUSH_SECONDS)
        self._reserve = reserve_of(settings.data_path)
        self.observers: list[Callable[[Call], None]] = [usage.record, log_call]
        self.callers: list[Worker] = []  # stopped first, since closing the memories waits for calls

    @abstractmethod
    def by_token(self, token: str, address: str = "") -> Access | None:
        """What an agent's bearer token opens. Never cached, so a revocation holds at once."""

    @abstractmethod
    def enter(self, who: Principal, team: str | None) -> tuple[Access, list[str]]:
        """Access to that team, or to the principal's first; and the names of all that they may open."""

    @abstractmethod
    def active_memories(self) -> list[Access]:
        """For work in the background. Personal spaces are not among them."""

    def ping(self) -> None:
        """Raises Unavailable unless it can serve."""
        try:
            os.scandir(self.settings.data_path).close()
        except OSError as error:
            raise Unavailable(
                f"The data folder cannot be read: {error.strerror}. Check its volume."
            ) from None

    def start(self) -> None:
        """What a server needs and a one-off command does not."""
        if self.crew.is_first:
            self._reserve.fill()
        self.memories.start()

    def close(self) -> None:
        for caller in self.callers:
            caller.close()
        self.memories.close()
        self.usage.close()
