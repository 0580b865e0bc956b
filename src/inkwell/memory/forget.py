"""`forget` moves a version to history/; `purge` erases it. Neither revives or orphans another version."""

from collections.abc import Container
from contextlib import suppress
from typing import NotRequired

from typing_extensions import TypedDict

from inkwell.domain.errors import Conflict, InvalidArgument
from inkwell.index.scope import CURRENT
from inkwell.memory.chain_notes import Departure
from inkwell.memory.past import all_versions
from inkwell.memory.replies import cut_to_fit
from inkwell.memory.requests import ForgetRequest
from inkwell.memory.writing import Target, Writing, not_found, require_readable, require_revision
from inkwell.store.decode import decode, printable_path
from inkwell.store.deeds import Action, Deed
from inkwell.store.durable import Step, temporary_files
from inkwell.store.encode import encode
from inkwell.store.encoding import Unreadable
from inkwell.store.failures import partly_done, storage_error, storage_errors
from inkwell.store.git_notes import note_purge
from inkwell.store.ledger import purging

_SOME_GONE = "Some of its versions are gone, and the rest are not yet."


class Forgotten(TypedDict):
    success: bool
    id: str
    warning: NotRequired[str]
    incoming: NotRequired[list[str]]
    removed_files: NotRequired[list[str]]
    versions: NotRequired[list[str]]
    purged: NotRequired[bool]
    other_versions: NotRequired[list[str]]
    not_reached: NotRequired[str]
    truncated: NotRequired[bool]


def forget(writing: Writing, request: ForgetRequest) -> Forgotten:
    entry_id = request.entry_id
    target = writing.target(entry_id)
    if target is None and not (
        (request.purge or request.all_versions) and (writing.history.root / entry_id).exists()
    ):
        if request.purge:  # its file may have been deleted by hand
            _erase_traces(writing, entry_id)
        raise not_found(entry_id)
    if target:
        require_revision(target.stored, request.if_revision)
    if request.purge:
        writing.live.indexer.refresh(writing.index, None)  # a copy made by hand a moment ago must go too
    with writing.index.reading() as catalog, storage_errors("read the entry's history"):
        versions = all_versions(catalog, writing.history, entry_id)
        present = catalog.summaries(versions)
        others = [
            id_
            for id_ in versions
            if id_ != entry_id and (id_ in present or (writing.history.root / id_).exists())
        ]
        # The named one goes last, so that a call that was cut short can be repeated.
        leaving = [*others, entry_id] if request.all_versions else [entry_id]
        names = catalog.chain(entry_id) if catalog.head(entry_id) in leaving else leaving
        pointing = [source for source, _ in catalog.links_to(names, CURRENT)] + catalog.members(
            names, CURRENT
        )
        for id_ in leaving if request.purge else ():
            require_readable(catalog, id_)
    files = _files_of(writing, entry_id)

    reply: Forgotten = {"success": True, "id": entry_id}
    if incoming := list(dict.fromkeys(source.id for source in pointing if source.id not in leaving)):
        reply["warning"] = f"{len(incoming)} other entries link to it or are part of it. Update them."
        reply["incoming"] = incoming
    if len(files) > 1:
        reply["removed_files"] = sorted(map(printable_path, files))
    if request.all_versions:
        reply["versions"] = [id_ for id_ in leaving if request.purge or id_ in present]
    if request.purge:
        reply |= {"purged": True, "other_versions": [] if request.all_versions else others}
        reply["not_reached"] = (
            "What" if request.all_versions else "The entry's other versions (see other_versions), what"
        ) + " other entries quote of it, backups, exports, logs, and version control such as git's history."
        purge(writing, leaving, present.keys())
    else:
        for done, id_ in enumerate(id_ for id_ in leaving if id_ in present):
            with partly_done(_SOME_GONE * bool(done)):
                move_to_history(writing, writing.existing(id_))
    if cut_to_fit(reply, [value for value in reply.values() if isinstance(value, list)]):
        reply["truncated"] = True
    return reply


def _files_of(writing: Writing, entry_id: str) -> dict[str, bytes]:
    """Every file with the id goes, the served one last: a copy left behind would take its place."""
    with writing.index.reading() as catalog:
        paths = [record.path for record in reversed(catalog.files_of(entry_id))]
    return {path: data for path in paths if (data := writing.read(path)) is not None}


def _removals(writing: Writing, files: dict[str, bytes]) -> list[Step]:
    return [Step(writing.files.root / path, data, None) for path, data in files.items()]


def move_to_history(writing: Writing, target: Target, action: Action = "forgotten") -> None:
    entry_id = target.entry.id
    departure, files, texts = Departure(writing, target), _files_of(writing, entry_id), []
    for path, data in files.items():
        # In history/ the path is lost, so an id or title that came from it is written down.
        with suppress(Unreadable, InvalidArgument):
            entry = departure.archived(decode(data, path).entry)
            if decode(data, "").entry != entry:
                data = encode(entry, data, path)
        texts.append(data)
    kept = writing.history.keeping(entry_id, *texts)
    steps = departure.notes() + kept + writing.history.noting_origin(entry_id, target.stored.path)
    record = writing.history.recording(entry_id, Deed(action=action, by=writing.author), kept)
    writing.commit([*steps, *_removals(writing, files), record], within_quota=False)


def purge(writing: Writing, ids: list[str], present: Container[str]) -> None:
    for id_ in ids:
        if id_ in present and (target := writing.target(id_)):
            _spare_other_notes(target, _files_of(writing, id_))
    folder = writing.files.root.parent
    for done, id_ in enumerate(ids):
        # The folders in history/ go last: while they are there, a purge that was cut short can be repeated.
        steps = writing.history.marking_purge(id_, ids[:done]) + writing.history.disowning(id_)
        with partly_done(_SOME_GONE * bool(done)):
            note_purge(folder, id_)
            if id_ in present and (target := writing.target(id_)):
                steps += Departure(writing, target).notes() + _removals(writing, _files_of(writing, id_))
            writing.commit(steps + purging(folder, id_), within_quota=False, erases=True)
    writing.index.erase_removed_text()
    try:
        for leftover in temporary_files(folder):
            leftover.unlink(missing_ok=True)
        for id_ in ids:
            writing.history.erase(id_)
    except OSError as error:
        outcome = "The entry is gone, but copies may be left."
        raise storage_error("finish the purge", error, outcome) from error


def _erase_traces(writing: Writing, entry_id: str) -> None:
    """Clear the ledger of imports and every index of an entry that has no file."""
    note_purge(writing.files.root.parent, entry_id)
    writing.commit(purging(writing.files.root.parent, entry_id), within_quota=False, erases=True)
    with writing.index.reading() as catalog:
        traces = catalog.may_have_traces(entry_id)
    if traces:  # erasing rewrites the whole index, which a mistyped id must not cost
        writing.index.erase_removed_text()


def _spare_other_notes(target: Target, files: dict[str, bytes]) -> None:
    """A file that was copied as a template, id and all, is not this entry."""
    for path, data in files.items():
        with suppress(Unreadable):
            other = decode(data, path).entry
            if other.title != target.entry.title and other.content != target.entry.content:
                raise Conflict(
                    f"{printable_path(path)} has this id too, but another title and text. Nothing was purged. "
                    "Give that file an id of its own, or delete it, then purge again.",
                    for_people=f"{printable_path(path)} has this id too, so nothing was erased. "
                    "Give that file an id of its own, or delete it.",
                )
