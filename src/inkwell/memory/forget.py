"""`forget` moves a version to history/; `purge` erases it. Neither revives or orphans another version."""

from contextlib import suppress
from typing import NotRequired

from typing_extensions import TypedDict

from inkwell.domain.errors import Conflict, InvalidArgument
from inkwell.index.catalog import CURRENT
from inkwell.memory.chain_notes import Departure
from inkwell.memory.replies import cut_to_fit
from inkwell.memory.requests import ForgetRequest
from inkwell.memory.writing import Target, Writing, not_found, require_readable
from inkwell.store.decode import decode, printable_path
from inkwell.store.durable import Step, temporary_files
from inkwell.store.encode import encode
from inkwell.store.encoding import Unreadable
from inkwell.store.failures import storage_error
from inkwell.store.ledger import purging


class Forgotten(TypedDict):
    success: bool
    id: str
    warning: NotRequired[str]
    incoming: NotRequired[list[str]]
    removed_files: NotRequired[list[str]]
    purged: NotRequired[bool]
    other_versions: NotRequired[list[str]]
    not_reached: NotRequired[str]
    truncated: NotRequired[bool]


def forget(writing: Writing, request: ForgetRequest) -> Forgotten:
    entry_id = request.entry_id
    target = writing.target(entry_id)
    if target is None and not (request.purge and (writing.history.root / entry_id).exists()):
        if request.purge:  # its file may have been deleted by hand
            _erase_traces(writing, entry_id, [])
        raise not_found(entry_id)
    if request.purge:
        writing.live.indexer.refresh(writing.index, None)  # a copy made by hand a moment ago must go too
        target = writing.target(entry_id)
    with writing.index.reading() as catalog:
        chain = catalog.chain(entry_id)
        present = catalog.summaries(chain)
        names = chain if target and target.stored.current else [entry_id]
        pointing = [source for source, _ in catalog.links_to(names, CURRENT)]
        pointing += catalog.members(names, CURRENT)
        # Every file with the id goes, the served one last: a copy left behind would take its place.
        paths = [record.path for record in reversed(catalog.files_of(entry_id))]
        if request.purge:
            require_readable(catalog, entry_id)
    files = {path: data for path in paths if (data := writing.read(path)) is not None}

    reply: Forgotten = {"success": True, "id": entry_id}
    if incoming := list(dict.fromkeys(source.id for source in pointing if source.id != entry_id)):
        reply["warning"] = f"{len(incoming)} other entries link to it or are part of it. Update them."
        reply["incoming"] = incoming
    if len(files) > 1:
        reply["removed_files"] = sorted(map(printable_path, files))
    if request.purge:
        others = [id_ for id_ in chain if id_ != entry_id and (id_ in present or writing.history.newest(id_))]
        reply |= {"purged": True, "other_versions": others}
        reply["not_reached"] = (
            "The entry's other versions (see other_versions), what other entries quote of it, "
            "backups, exports, version control and logs."
        )
        _purge(writing, entry_id, target, files)
    elif target:
        _move_to_history(writing, target, files)
    if cut_to_fit(reply, [value for value in reply.values() if isinstance(value, list)]):
        reply["truncated"] = True
    return reply


def _removals(writing: Writing, files: dict[str, bytes]) -> list[Step]:
    return [Step(writing.files.root / path, data, None) for path, data in files.items()]


def _move_to_history(writing: Writing, target: Target, files: dict[str, bytes]) -> None:
    departure, texts = Departure(writing, target), []
    for path, data in files.items():
        # In history/ the path is lost, so an id or title that came from it is written down.
        with suppress(Unreadable, InvalidArgument):
            entry = departure.archived(decode(data, path).entry)
            if decode(data, "").entry != entry:
                data = encode(entry, data, path)
        texts.append(data)
    steps = departure.notes() + writing.history.keeping(target.entry.id, *texts)
    steps += writing.history.noting_origin(target.entry.id, target.stored.path)
    writing.commit(steps + _removals(writing, files), within_quota=False)


def _purge(writing: Writing, entry_id: str, target: Target | None, files: dict[str, bytes]) -> None:
    # The folder in history/ goes last: while it is there, a purge that was cut short can be repeated.
    marker = writing.history.root / entry_id / ".purging"
    steps = [] if marker.exists() else [Step(marker, None, b"")]
    if target:
        _spare_other_notes(target, files)
        steps += Departure(writing, target).notes() + _removals(writing, files)
    _erase_traces(writing, entry_id, steps)
    try:
        for leftover in temporary_files(writing.files.root.parent):
            leftover.unlink(missing_ok=True)
        writing.history.erase(entry_id)
    except OSError as error:
        outcome = "The entry is gone, but copies may be left."
        raise storage_error("finish the purge", error, outcome) from error


def _erase_traces(writing: Writing, entry_id: str, steps: list[Step]) -> None:
    """Take the steps, and clear the ledger of imports and every index of the entry."""
    writing.commit(steps + purging(writing.files.root.parent, entry_id), within_quota=False, erases=True)
    with writing.index.reading() as catalog:
        traces = catalog.may_have_traces(entry_id)
    if steps or traces:  # erasing rewrites the whole index, which a mistyped id must not cost
        writing.index.erase_removed_text()


def _spare_other_notes(target: Target, files: dict[str, bytes]) -> None:
    """A file that was copied as a template, id and all, is not this entry."""
    for path, data in files.items():
        with suppress(Unreadable):
            other = decode(data, path).entry
            if other.title != target.entry.title and other.content != target.entry.content:
                raise Conflict(
                    f"{printable_path(path)} has this id too, but another title and text. Nothing was purged. "
                    "Give that file an id of its own, or delete it, then purge again."
                )
