"""One sync: fetch, merge, commit and push; again, if someone else has pushed meanwhile."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Annotated, Protocol

from inkwell.domain.errors import InkwellError, InvalidArgument, SyncFailed
from inkwell.domain.quota import Writer
from inkwell.domain.request import Request, about
from inkwell.index.activity import Progress
from inkwell.memory.memory import Memory
from inkwell.store.failures import partly_done, storage_errors
from inkwell.store.git_notes import drop_purge_note, restore_note
from inkwell.sync import remote
from inkwell.sync.commits import offer
from inkwell.sync.git import GitFailed, without_credentials
from inkwell.sync.news import News
from inkwell.sync.planning import Remark
from inkwell.sync.repository import OFFERED, SEEN, Repository
from inkwell.sync.results import MOST_LISTED, Synced, record
from inkwell.sync.sides import HeldFile, Sides
from inkwell.sync.taking_in import Taken, compare_with_base, read_theirs, take_in
from inkwell.sync.truth import Files, history_id, is_entry, objection, texts_in

_MOST_TRIES = 5
_OVERTAKEN = re.compile(
    r"fetch first|non-fast-forward|cannot lock ref|failed to update ref|incorrect old value"
)
_FEW_DELETIONS = 10
_MOST_AUDITED = 1000  # entries of one pull


class SyncRequest(Request):
    remote: Annotated[str, about("The repository's address. It is needed once")] = ""
    branch: Annotated[str, about("With --remote: its branch, if not the default one")] = ""


@dataclass(slots=True)
class _Tally:
    pulled: set[str] = field(default_factory=set)
    pushed: int = 0
    conflicts: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    held: list[HeldFile] = field(default_factory=list)


class _Overtaken(SyncFailed):
    pass


class Audit(Protocol):
    def __call__(self, change: str, entry_id: str = "", detail: str = "") -> None: ...


def sync(
    memory: Memory,
    request: SyncRequest,
    writer: Writer,
    progress: Progress,
    audit: Audit,
    neighbours: Iterable[Path] = (),
) -> Synced:
    """`audit` hears of each change as it is made, since a later step may fail. `neighbours` are the other teams."""
    if not request.remote and (request.branch or not remote.has_remote(memory.folder)):
        raise InvalidArgument(
            "Name the repository with `inkwell sync --remote URL`. It is remembered.", argument="remote"
        )
    memory.upkeep.require_writable()
    memory.files.check_present()
    with storage_errors("sync"), remote.turn_to_sync(memory.folder):
        try:
            with storage_errors("sync"):
                repository = Repository(memory.folder)
                repository.clear_leftovers()
                if request.remote and remote.connect(
                    memory.folder, request.remote, request.branch, neighbours
                ):
                    audit("remote_set", detail=f"{without_credentials(repository.url)} {repository.branch}")
                result = _Sync(
                    memory, repository, writer, progress, audit, may_rejoin=bool(request.remote)
                ).run()
        except InkwellError as error:
            record(memory.folder, error)
            raise
        record(memory.folder, result)
    if result["pulled"] or result["pushed"]:
        audit("synced", detail="{pulled} pulled, {pushed} pushed, {conflicts} in conflict".format_map(result))
    return result


class _Sync:
    def __init__(
        self,
        memory: Memory,
        repository: Repository,
        writer: Writer,
        progress: Progress,
        audit: Audit,
        *,
        may_rejoin: bool,
    ) -> None:
        self._memory, self._repository, self._writer = memory, repository, writer
        self._progress, self._audit, self._may_rejoin = progress, audit, may_rejoin
        self._tally = _Tally()

    def run(self) -> Synced:
        for _ in range(_MOST_TRIES - 1):
            with suppress(_Overtaken):
                self._once()
                break
        else:
            self._once()
        tally, repository = self._tally, self._repository
        if tally.pulled or tally.pushed:
            with suppress(GitFailed):
                repository.run("gc", "--auto", "--quiet")
        return {
            "remote": without_credentials(repository.url),
            "branch": repository.branch,
            "pulled": len(tally.pulled),
            "pushed": tally.pushed,
            "conflicts": len(tally.conflicts),
            "held": len(tally.held),
            "conflict_details": tally.conflicts[:MOST_LISTED],
            "held_files": tally.held[:MOST_LISTED],
            "notes": tally.notes[:MOST_LISTED],
        }

    def _once(self) -> None:
        seen, tip = remote.catch_up(self._repository, may_rejoin=self._may_rejoin)
        restored = restore_note(self._memory.folder)  # and so meant to bring back what was deleted since
        sides = Sides(self._memory.folder, joins=not seen and not restored.exists())
        if tip:
            read_theirs(self._repository, sides, tip, self._writer.quota)
        taken = self._take_in(sides, seen, tip)
        if tip != seen:
            self._repository.mark(SEEN, tip)
        restored.unlink(missing_ok=True)
        outgoing = self._outgoing(sides, taken.files)
        if self._is_a_loss(sides, outgoing):
            self._repository.forget_base()
            return self._once()
        if outgoing:
            self._push(tip, sides, outgoing)
        self._tally.held = [sides.held[path] for path in sorted(sides.held)]
        for id_ in sides.purged_here:
            drop_purge_note(sides.folder, id_)
        return None

    def _take_in(self, sides: Sides, seen: str | None, tip: str | None) -> Taken:
        if not (tip and (sides.theirs or sides.joins)):  # so there is no need to open the index
            with self._memory.upkeep.frozen():
                sides.read_ours(self._repository.changed_here())
            compare_with_base(self._repository, sides, allow_secrets=self._memory.allow_secrets)
            return Taken(sides.ours)
        taken = take_in(
            self._memory,
            self._repository,
            sides,
            News(self._repository, seen, tip),
            self._writer,
            self._progress,
        )
        for id_ in islice(taken.pulled, _MOST_AUDITED):
            self._audit("pulled", id_)
        if taken.has_new_schema:
            self._audit("schema_pulled")
        self._tally.pulled.update(taken.pulled)
        self._tally.conflicts += taken.conflicts
        self._tally.notes += taken.notes
        return taken

    def _outgoing(self, sides: Sides, files: Files) -> Files:
        outgoing = {}
        for path, data in files.items():
            if data == sides.there(path) or path in sides.held or (data is None and sides.is_expiry(path)):
                continue
            # A merge's result has not been checked yet.
            if data is not None and data != sides.ours.get(path) and (reason := objection(path, data)):
                sides.hold(path, "here", reason)
            else:
                outgoing[path] = data
        return outgoing

    def _is_a_loss(self, sides: Sides, outgoing: Files) -> bool:
        """Whether most entries have vanished without a record, as they do when a folder is emptied by mistake."""
        gone = texts_in({path: sides.base.get(path) for path, data in outgoing.items() if data is None})
        if len(gone) <= _FEW_DELETIONS:
            return False
        explained = {
            *map(history_id, outgoing),
            *sides.purged_here,
            *(text.id for text in texts_in(outgoing)),
        }
        arrived = set(outgoing.values())  # a file with no id of its own may just have been moved
        vanished = sum(text.id not in explained and text.data not in arrived for text in gone)
        if vanished <= max(_FEW_DELETIONS, sum(map(is_entry, self._repository.base_names())) // 2):
            return False
        if not self._may_rejoin:
            raise SyncFailed(
                f"{vanished:,} entries, most of the memory, have been deleted from entries/ by hand, so nothing was "
                f"pushed. To get them back, {remote.REJOIN}. If they are meant to go, delete them at the remote too."
            )
        return True

    def _push(self, tip: str | None, sides: Sides, outgoing: Files) -> None:
        repository = self._repository
        offer(repository, tip, outgoing, sides.there, sides.purged_here)
        with partly_done("The remote's changes were pulled." * bool(self._tally.pulled)):
            try:
                repository.push()
            except GitFailed as failure:
                if _OVERTAKEN.search(failure.said):
                    raise _Overtaken(
                        "Others keep pushing first. Nothing is lost; run the sync again."
                    ) from None
                raise SyncFailed(
                    f"The push to {repository.branch} did not go through. This side's changes are safe, and the next "
                    f"sync takes them along. Check that git may push to that branch. git said: {failure.said}"
                ) from None
        remote.accept_offered(repository, tip, repository.marks()[OFFERED])
        before = {path: sides.there(path) for path in outgoing}
        self._tally.pushed = len({text.id for files in (before, outgoing) for text in texts_in(files)})
