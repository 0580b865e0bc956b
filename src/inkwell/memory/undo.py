"""`undo`: brings an earlier text back from history/. The text that it replaces is kept in turn."""

from collections.abc import Iterable
from dataclasses import replace

from inkwell.domain.entry import Entry
from inkwell.domain.errors import Conflict, NotFound
from inkwell.domain.versions import derive_chains, successions
from inkwell.memory.chain_notes import with_chain_of
from inkwell.memory.replies import Changed
from inkwell.memory.requests import UndoRequest
from inkwell.memory.timeline import PastText, past_texts
from inkwell.memory.writing import Target, Writing, not_found, require_current
from inkwell.store.decode import decode, revision_of
from inkwell.store.durable import Step
from inkwell.store.encode import encode


def undo(writing: Writing, request: UndoRequest) -> Changed:
    entry_id = request.entry_id
    target = writing.target(entry_id)
    if target:
        with writing.index.reading() as catalog:
            require_current(catalog, target.stored, request.if_revision)
        latest = target.entry
    elif forgotten := next(past_texts(writing.history, entry_id), None):
        latest = forgotten.entry
    else:
        raise not_found(entry_id)
    text = _choose(past_texts(writing.history, entry_id), target, request)

    # An old text knows nothing of versions made since, so the entry keeps its latest place in the chain.
    entry = with_chain_of(latest if target else _rejoined(writing, latest), text.entry)
    path = target.stored.path if target else _free_path(writing, entry_id)
    data = text.data if decode(text.data, path).entry == entry else encode(entry, text.data, path)
    if target:
        steps = [
            *writing.history.keeping(entry_id, target.data),
            Step(writing.files.root / path, target.data, data),
        ]
    else:
        steps = [writing.creating(path, data)]
    writing.commit(steps)
    return {"id": entry_id, "title": entry.title, "action": "restored", "revision": revision_of(data)}


def _choose(texts: Iterable[PastText], target: Target | None, request: UndoRequest) -> PastText:
    for text in texts:
        same_as_now = target and with_chain_of(target.entry, text.entry) == target.entry
        if text.revision == request.revision if request.revision else not same_as_now:
            return text
    raise NotFound(
        f"Entry {request.entry_id} has no earlier text{' with that revision' if request.revision else ''}. "
        "Its history lists what there is. To go back to a superseded version, supersede this one with its text."
    )


def _free_path(writing: Writing, entry_id: str) -> str:
    for path in (writing.history.origin(entry_id), f"{entry_id}.md", f"{entry_id}-restored.md"):
        if writing.files.is_free(path):
            return path
    raise Conflict(f"Other files are named after {entry_id}. Move them out of entries/ and try again.")


def _rejoined(writing: Writing, entry: Entry) -> Entry:
    """The forgotten entry, less the notes on its chain that other files make needless. Refuses a fork."""
    own = set(successions(entry))
    with writing.index.reading() as catalog:
        related = {id_ for name in {entry.id}.union(*own) for id_ in catalog.chain(name)}
        others = catalog.successions(related)
        entries = catalog.entries_of(others | own) | {entry.id: entry}
        rival = catalog.head(entry.supersedes or entry.superseded_by or entry.id)
    tangled_before = any(chain.tangled for chain in derive_chains(others, entries))
    if not tangled_before and any(chain.tangled for chain in derive_chains(others | own, entries)):
        raise Conflict(
            f"Bringing {entry.id} back would fork its chain, which now leads to {rival}. "
            "Supersede that version with the old text instead.",
            current_id=rival,
        )
    bare = replace(entry, version_chain=())
    entry = bare if own <= others.union(successions(bare)) else entry
    if entry.superseded_by in entries:
        return replace(entry, successor_valid_at=None, successor_recorded_at=None)
    return entry
