"""One caller's way to one memory. MCP, REST and the command line all come through here."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from inkwell.domain.access import Access
from inkwell.domain.errors import Forbidden, InkwellError
from inkwell.domain.quota import Writer
from inkwell.domain.schema import Schema
from inkwell.domain.secrets import redact
from inkwell.domain.times import now
from inkwell.memory.briefing import BriefingRequest, briefing
from inkwell.memory.graph_views import GraphRequest
from inkwell.memory.memory import Memory
from inkwell.memory.reconcile import Progress, no_progress
from inkwell.memory.replies import Reply
from inkwell.memory.requests import (
    ForgetRequest,
    HistoryRequest,
    ListRequest,
    NoArguments,
    RecallRequest,
    RememberRequest,
    SearchRequest,
    UndoRequest,
)
from inkwell.teams.open_memories import OpenMemories
from inkwell.usage.call import Activity, Call
from inkwell.usage.traffic import log_call

Arguments = Mapping[str, Any]


@dataclass(slots=True)
class Operation:
    """A call in progress, and what will be recorded of it."""

    memory: Memory
    entry_id: str = ""
    query: str = ""
    returned_ids: tuple[str, ...] = ()
    low_confidence: bool = False
    change: str = ""


class Workspace:
    """Every method takes the caller's raw arguments, may block, and raises only InkwellError."""

    def __init__(
        self,
        access: Access,
        memories: OpenMemories,
        activity: Activity,
        observers: Sequence[Callable[[Call], None]] = (),
    ) -> None:
        self.access = access
        self.activity = activity
        self.writer = Writer(access.author, access.quota)
        self._memories = memories
        self._observers = observers
        self._records_reads = True

    def remember(self, arguments: Arguments) -> Reply:
        with self.operation("remember", writes=True) as call:
            reply = call.memory.remember(RememberRequest.parse(arguments), self.writer)
            call.entry_id, call.change = reply["id"], reply["action"]
            return reply

    def recall(self, arguments: Arguments) -> Reply:
        with self.operation("recall") as call:
            request = RecallRequest.parse(arguments)
            call.entry_id = request.entry_id
            return call.memory.recall(request)

    def search(self, arguments: Arguments) -> Reply:
        with self.operation("search") as call:
            request = SearchRequest.parse(arguments)
            reply = call.memory.search(request)
            call.query = redact(request.query)
            call.returned_ids = tuple(hit["id"] for hit in reply["results"])
            call.low_confidence = reply["confidence"] == "low"
            return reply

    def list(self, arguments: Arguments) -> Reply:
        with self.operation("list") as call:
            return call.memory.list_entries(ListRequest.parse(arguments))

    def tags(self, arguments: Arguments) -> Reply:
        with self.operation("tags") as call:
            NoArguments.parse(arguments)
            return call.memory.tags()

    def forget(self, arguments: Arguments) -> Reply:
        with self.operation("forget", writes=True) as call:
            request = ForgetRequest.parse(arguments)
            call.entry_id, call.change = request.entry_id, "purged" if request.purge else "forgotten"
            return call.memory.forget(request)

    def rebuild(self, arguments: Arguments, progress: Progress = no_progress) -> Reply:
        with self.operation("rebuild", writes=True) as call:
            NoArguments.parse(arguments)
            call.change = "rebuilt"
            return call.memory.rebuild(progress)

    def doctor(self, arguments: Arguments) -> Reply:
        with self.operation("doctor") as call:
            NoArguments.parse(arguments)
            return call.memory.doctor(self.activity.last_read(self.access.team_id))

    def history(self, arguments: Arguments) -> Reply:
        with self.operation("history") as call:
            return call.memory.timeline(HistoryRequest.parse(arguments))

    def forgotten(self, arguments: Arguments) -> Reply:
        with self.operation("history") as call:
            NoArguments.parse(arguments)
            entries = call.memory.forgotten()
            return {"count": len(entries), "entries": entries}

    def undo(self, arguments: Arguments) -> Reply:
        with self.operation("undo", writes=True) as call:
            request = UndoRequest.parse(arguments)
            call.entry_id, call.change = request.entry_id, "restored"
            return call.memory.undo(request, self.writer)

    def graph(self, arguments: Arguments) -> Reply:
        with self.operation("graph") as call:
            return call.memory.graph(GraphRequest.parse(arguments))

    def browsing(self) -> "Workspace":
        """For a person who looks around. Usage is to show what agents ask, so only writes are recorded."""
        quiet = copy(self)
        quiet._records_reads = False
        return quiet

    def briefing(self, arguments: Arguments) -> str:
        with self.operation("briefing") as call:
            request = BriefingRequest.parse(arguments)
            return call.memory.read(lambda catalog: briefing(catalog, call.memory.schema, request))

    def schema(self) -> Schema:
        with self.memory() as memory:
            return memory.schema

    def memory(self) -> AbstractContextManager[Memory]:
        """For reads that are not worth recording. Writes go through `operation`, which checks the role."""
        return self._memories.lease(self.access.team_id, self.access.folder)

    @contextmanager
    def operation(self, tool: str, *, writes: bool = False) -> Iterator[Operation]:
        started, done, error = time.perf_counter(), None, ""
        try:
            if writes and not self.access.can_write:
                raise Forbidden(
                    f"This key or login may only read, and {tool} writes. Ask the team for a writer's."
                )
            with self.memory() as memory:
                done = Operation(memory)
                yield done
        except Exception as failure:
            error = failure.code if isinstance(failure, InkwellError) else InkwellError.code
            raise
        finally:
            call = Call(now(), self.access, tool, time.perf_counter() - started, error)
            if done:
                call = replace(
                    call,
                    entry_id=done.entry_id,
                    query=done.query,
                    returned_ids=done.returned_ids,
                    low_confidence=done.low_confidence,
                    change="" if error else done.change,
                )
            if writes or self._records_reads:
                for observer in (self.activity.record, log_call, *self._observers):
                    observer(call)
