"""The one way to run an operation: on its team's threads, with its role checked and the call recorded."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar, cast
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread

from inkwell.domain.access import Access
from inkwell.domain.errors import Forbidden, InkwellError, InvalidArgument, NotFound
from inkwell.domain.principal import Principal
from inkwell.domain.request import Arguments, warned
from inkwell.domain.roles import READER, WRITER, Role, at_least
from inkwell.domain.times import now
from inkwell.index.activity import Progress, no_progress
from inkwell.memory.hub_names import with_hub_ids
from inkwell.memory.memory import Memory
from inkwell.memory.requests import FilteredRequest, InSpace
from inkwell.memory.space import Space
from inkwell.memory.tag_filter import with_tags_in_use
from inkwell.operations.declaration import AnyOperation, Operation
from inkwell.operations.reach import Reach, space_name
from inkwell.teams.host import Host
from inkwell.usage.call import Call
from inkwell.usage.recorder import UsageRecorder

H = TypeVar("H", bound=Host, covariant=True)
R = TypeVar("R")

_SECONDS_FOR_A_MISSING_ENTRY = 5  # short, as it takes up one of the threads that searches need

Caller = Access | Principal  # for an operation on a memory; for an administrative one


@dataclass(frozen=True, slots=True)
class MemoryCall:
    """What the handler of an operation on a memory works with. It adds what it did to `record`."""

    space: Space
    access: Access  # in that space
    usage: UsageRecorder
    record: Call
    progress: Progress = no_progress
    reach: Reach | None = None

    @property
    def memory(self) -> Memory:
        return self.space.memory

    def read_at_length(self, question: Callable[..., R], *arguments: object) -> R:
        """For a question whose last argument is what it reports its progress to."""
        with self.memory.activities.running(self.progress) as progress:
            return self.space.read(lambda reading: question(reading, *arguments, progress))

    def in_space(self, space: Space) -> "MemoryCall":
        return replace(self, space=space, access=self.reach.access(space)) if self.reach else self

    def require(self, role: Role) -> None:
        if not at_least(self.access.role, role):
            raise Forbidden(
                f"You may only read the space {self.space.name}, and {self.record.tool} writes. "
                "Store your own entry with a link to that one, or ask a writer of that space.",
                reason="read_only",
            )

    def run(self, operation: Operation[Any, Any, R], arguments: Arguments) -> R:
        """In the space that the arguments name, or else in the one that has their entry."""
        try:
            return self._run(operation, arguments)
        except (NotFound, InvalidArgument) as refusal:
            unfinished = [space for space in (self.space, *self.space.others) if space.gap]
            if not (unfinished and _misses_an_entry(refusal)):
                raise
        for space in unfinished:  # the entry may be there, and not yet indexed
            space.memory.upkeep.wait_until_whole(_SECONDS_FOR_A_MISSING_ENTRY)
            space.gap = ""
        return self._run(operation, arguments)

    def _run(self, operation: Operation[Any, Any, R], arguments: Arguments) -> R:
        call, name = self, space_name(arguments) if issubclass(operation.request, InSpace) else ""
        if self.reach and name:
            call = self.in_space(self.reach.named(name))
        # On a part of the index, a write would pick the wrong hub or space, or overlook a twin.
        call.space.is_written = operation.role != READER
        if issubclass(operation.request, FilteredRequest):
            arguments = with_tags_in_use(call.space, arguments)
        arguments = with_hub_ids(call.space, operation.request, arguments)
        if self.reach and not name:
            entry_id = arguments.get("entry_id") or arguments.get("around")
            call = self.in_space(self.reach.holder_of(entry_id, self.space))
            if operation.role != READER:
                call.space.is_written = True
                self.reach.require_no_private_twin(entry_id)
        self.record.space = call.access
        call.require(operation.role)
        request = operation.request.parse(arguments)
        result = operation.handler(call, request)
        warnings = list(request.warnings)
        if operation.role == READER and isinstance(result, dict) and "degraded" not in result:
            gaps = [call.space.gap, *(f"in {one.name}, {one.gap}" for one in call.space.others if one.gap)]
            warnings += [f"This may be incomplete: {gap}." for gap in gaps if gap]
        return cast(R, warned(result, warnings)) if isinstance(result, dict) else result


def _misses_an_entry(refusal: InkwellError) -> bool:
    details = refusal.details
    return isinstance(refusal, NotFound) or "candidates" in details or details.get("argument") == "part_of"


class Dispatcher(Generic[H]):
    def __init__(self, host: H) -> None:
        self.host = host
        self._lanes: WeakValueDictionary[Hashable, CapacityLimiter] = WeakValueDictionary()

    async def call(
        self,
        operation: Operation[Any, Any, R],
        caller: Caller,
        arguments: Arguments,
        progress: Progress = no_progress,
    ) -> R:
        """Never on the default threads, which check keys. So what queues on one team's lock starves nobody."""
        if isinstance(caller, Access):
            lane = self.lane(*_waits_for(operation, caller, arguments), operation.lane or operation.role)
        else:
            # Only an operator gets a lane for each team: the others could name any number of them.
            team = caller.is_operator and str(arguments.get("team"))
            lane = self.lane(operation.name, caller.key_id, caller.person_id, team)
        return await to_thread.run_sync(self.run, operation, caller, arguments, progress, limiter=lane)

    def lane(self, *name: Hashable, threads: int = 4) -> CapacityLimiter:
        # A limiter serves one event loop, and a single user's dashboard may have its own.
        key = (threading.get_ident(), *name)
        return self._lanes.get(key) or self._lanes.setdefault(key, CapacityLimiter(threads))

    def run(
        self,
        operation: Operation[Any, Any, R],
        caller: Caller,
        arguments: Arguments,
        progress: Progress = no_progress,
    ) -> R:
        """Blocks. Raises InkwellError."""
        if isinstance(caller, Access):
            with self._in_memory(operation, caller, progress) as call:
                return call.run(operation, arguments)
        # Imported here, so that a single user's server starts without SQLAlchemy.
        from inkwell.operations.admin.call import admitted

        with admitted(self.host, operation, caller, arguments) as admin_call:
            return operation.handler(admin_call, operation.request.parse(arguments))

    @contextmanager
    def _in_memory(self, operation: AnyOperation, access: Access, progress: Progress) -> Iterator[MemoryCall]:
        started, record = time.perf_counter(), Call(now(), access, operation.counts_as)
        try:
            if not any(at_least(space.role, operation.role) for space in access.reach):
                raise Forbidden(
                    f"This key or login may only read, and {record.tool} writes. Ask the team for a writer's.",
                    reason="read_only",
                )
            if operation.role != READER:
                # It may have queued for this thread. Its role in the space is asked for under the lock.
                access.confirm(READER if access.others else WRITER)
            with ExitStack() as leases:
                reach = Reach(access, self.host.memories, leases)
                yield MemoryCall(reach.home, access, self.host.usage, record, progress, reach)
        except Exception as failure:
            record.error = failure.code if isinstance(failure, InkwellError) else InkwellError.code
            raise
        finally:
            record.at, record.seconds = now(), time.perf_counter() - started
            if record.tool and not (access.browsing and operation.role == READER):
                for observer in self.host.observers:
                    observer(record)


def _waits_for(operation: AnyOperation, caller: Access, arguments: Arguments) -> list[str]:
    """The spaces whose locks a call may wait for. One that waits for another's must not fill its team's lane."""
    name = str(arguments.get("space")).strip().lower()
    may_be_anywhere = operation.role != READER and bool(arguments.get("entry_id"))
    return [caller.team_id] + [
        space.team_id
        for space in caller.others
        if caller.name_of(space) == name or (may_be_anywhere and space.can_write)
    ]
