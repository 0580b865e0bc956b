"""Writes what the remote has changed into the folder, by the ordinary write path."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from inkwell.domain import limits
from inkwell.domain.errors import QuotaExceeded
from inkwell.domain.quota import Quota, Writer
from inkwell.index.activity import Progress
from inkwell.memory.memory import Memory
from inkwell.memory.writing import Writing, growth_of
from inkwell.store.decode import TOO_LARGE
from inkwell.store.durable import Step
from inkwell.store.ledger import purging
from inkwell.sync.news import News
from inkwell.sync.planning import Plan, Remark
from inkwell.sync.repository import Repository
from inkwell.sync.sides import Sides
from inkwell.sync.truth import SCHEMA, Files, history_id, is_entry, is_synced, objection, texts_in

_AT_A_TIME = 500  # new files under one hold of the write lock
_SYNCED_ONE_BY_ONE = 100


@dataclass(frozen=True, slots=True)
class Taken:
    files: Files  # what each path that either side changed holds now
    pulled: Collection[str] = ()  # the ids of the entries that changed here
    conflicts: Sequence[Remark] = ()
    notes: Sequence[Remark] = ()
    has_new_schema: bool = False


def read_theirs(repository: Repository, sides: Sides, tip: str, quota: Quota) -> None:
    blobs = {path: blob for path, blob in repository.changed_there(tip).items() if is_synced(path)}
    sizes = repository.sizes([blob.name for blob in blobs.values() if blob and blob.is_ordinary])
    for path, blob in blobs.items():
        if blob and not blob.is_ordinary:
            sides.hold(path, "remote", "It is a symlink or a submodule. Put the file itself there.")
        elif blob and sizes[blob.name] > limits.FILE_BYTES:
            sides.hold(path, "remote", TOO_LARGE)
    names = {path: blob.name if blob else None for path, blob in blobs.items() if path not in sides.held}
    # history/ counts toward no quota, but all of it has to fit in memory here.
    if quota.max_bytes and sum(sizes[name] for name in names.values() if name) > 4 * quota.max_bytes:
        raise QuotaExceeded(
            "The remote's changes are several times this memory's quota, so nothing was pulled or pushed. "
            "Check that it is the right repository, or raise the quota."
        )
    sides.theirs = repository.contents(names)


def compare_with_base(repository: Repository, sides: Sides, *, allow_secrets: bool) -> None:
    sides.leave_out_the_ignored(repository)
    paths = sides.ours.keys() | sides.theirs.keys()
    names = repository.base_names(paths) if paths else {}
    sides.settle(repository.contents({path: names.get(path) for path in paths}), allow_secrets=allow_secrets)


def take_in(
    memory: Memory, repository: Repository, sides: Sides, news: News, writer: Writer, progress: Progress
) -> Taken:
    sides.purged_there = news.purged_ids()
    early = (
        _add_in_bulk(memory, repository, sides, writer, progress) if len(sides.theirs) > _AT_A_TIME else []
    )
    memory.upkeep.reconcile()  # the merge asks the index for chains, which hands may have changed
    taken = memory.write(_merge, memory, repository, sides, news, writer=writer)
    repository.agree_on(
        {
            path: repository.blob_name(data) if data is not None else None
            for path, data in sides.theirs.items()
        }
    )
    if SCHEMA in sides.theirs:
        memory.upkeep.reconcile(())  # its labels decide what is searched
    return replace(taken, pulled=[*early, *taken.pulled])


def _add_in_bulk(
    memory: Memory, repository: Repository, sides: Sides, writer: Writer, progress: Progress
) -> list[str]:
    """Files that are new here need no merge, so a first pull lets other writers in between its batches."""
    known = repository.base_names()
    sides.read_ours(path for path in sides.theirs if is_entry(path) and path not in known)
    free, sides.ours = {path for path, data in sides.ours.items() if data is None}, {}
    new = {
        path: data
        for path, data in sides.theirs.items()
        if data is not None and path in free
        if not objection(path, data, allow_secrets=memory.allow_secrets)
    }
    texts = texts_in(new)
    present = memory.read(lambda reading: reading.catalog.summaries(text.id for text in texts))
    texts = [text for text in texts if text.id not in present]
    steps = [Step(memory.folder / text.path, None, text.data) for text in texts]
    writer.quota.admit(memory.read(lambda reading: reading.catalog.size()), growth_of(steps))
    for start in range(0, len(steps), _AT_A_TIME):
        progress("Pulling", start, len(steps))
        memory.write(
            partial(Writing.commit, in_order=False), steps[start : start + _AT_A_TIME], writer=writer
        )
    repository.agree_on({text.path: repository.blob_name(text.data) for text in texts})
    for text in texts:
        del sides.theirs[text.path]
    return [text.id for text in texts]


def _merge(writing: Writing, memory: Memory, repository: Repository, sides: Sides, news: News) -> Taken:
    """All under the lock, so that no write comes between the look at this side and the merge's result."""
    # A file that git ignores may stand where the remote has one.
    sides.read_ours({*repository.changed_here(), *sides.theirs})
    compare_with_base(repository, sides, allow_secrets=memory.allow_secrets)
    with writing.index.reading() as catalog:
        plan = Plan(sides, catalog, news)
        before = {path: old for path, new in plan.files.items() if (old := sides.here(path)) != new}
        with_new_history = catalog.summaries(filter(None, map(history_id, before)))
    steps = [
        Step(memory.folder / path, before[path], plan.files[path])
        for path in sorted(before, key=lambda path: _turn(path, before[path], plan.files[path]))
    ]
    also = [target for id_ in with_new_history if (target := writing.target(id_))]
    writing.commit(steps, in_order=len(steps) <= _SYNCED_ONE_BY_ONE, erases=bool(plan.erased), also=also)
    for id_ in plan.erased:
        writing.commit(purging(memory.folder, id_), within_quota=False, erases=True)
        if not writing.history.last_moment(id_):
            writing.history.erase(id_)
    if plan.erased:
        writing.index.erase_removed_text()
    changed = [*texts_in(before), *texts_in({path: plan.files[path] for path in before})]
    return Taken(
        plan.files, sorted({text.id for text in changed}), plan.conflicts, plan.notes, SCHEMA in before
    )


def _turn(path: str, old: bytes | None, new: bytes | None) -> tuple[int, str]:
    """A text is in its new place before it leaves the old one, so every prefix of the steps loses nothing."""
    if history_id(path):
        return (4 if new is None else 0), path
    return (1 if old is None else 3 if new is None else 2), path
