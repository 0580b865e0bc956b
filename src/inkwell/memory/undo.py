"""`undo`: takes back an entry's last verdict, or brings an earlier text back. What that replaces is kept in turn."""

from collections.abc import Iterable
from dataclasses import replace

from inkwell.domain.entry import Entry
from inkwell.domain.errors import Conflict, NotFound
from inkwell.domain.versions import derive_chains, noted_successions, successions
from inkwell.memory.chain_notes import with_chain_of
from inkwell.memory.past import PastText, past_texts, still_stands
from inkwell.memory.reinstate import retiring_verdict
from inkwell.memory.replies import Changed
from inkwell.memory.requests import UndoRequest
from inkwell.memory.resolve import Case, take_back
from inkwell.memory.verdicts import with_verdicts_of
from inkwell.memory.writing import Target, Writing, not_found, require_current, require_revision
from inkwell.store.decode import decode, revision_of
from inkwell.store.deeds import Deed
from inkwell.store.durable import Step
from inkwell.store.encode import encode


def undo(writing: Writing, request: UndoRequest) -> Changed:
    entry_id = request.entry_id
    target = writing.target(entry_id)
    if target and not request.revision and (case := _last_verdict(writing, target)):
        require_revision(target.stored, request.if_revision)
        take_back(writing, case)
        revision = writing.revision(entry_id)
        return {"id": entry_id, "title": target.entry.title, "action": "undone", "revision": revision}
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
    entry = _in_place_of(latest if target else _rejoined(writing, latest), text.entry)
    path = target.stored.path if target else _free_path(writing, entry_id)
    data = text.data if decode(text.data, path).entry == entry else encode(entry, text.data, path)
    kept = writing.history.keeping(entry_id, target.data) if target else []
    deed = Deed(action="restored" if target else "brought_back", by=writing.author)
    own = Step(writing.files.root / path, target.data if target else None, data)
    steps = [*kept, own, writing.history.recording(entry_id, deed, kept)]
    writing.commit(steps)
    return {"id": entry_id, "title": entry.title, "action": "restored", "revision": revision_of(data)}


def _last_verdict(writing: Writing, target: Target) -> Case | None:
    """The one that retired it, or one that is the last thing done to it."""
    if case := retiring_verdict(target):
        return case
    last = next(writing.history.moments(target.entry.id), None)
    case = Case.of(last.deed) if last and last.deed and last.deed.action == "resolved" else None
    with writing.index.reading() as catalog:
        return case if case and target.stored.current and case.stands(catalog) else None


def _in_place_of(latest: Entry, earlier: Entry) -> Entry:
    return with_verdicts_of(latest, with_chain_of(latest, earlier))


def _choose(texts: Iterable[PastText], target: Target | None, request: UndoRequest) -> PastText:
    for text in texts:
        same_as_now = target and _in_place_of(target.entry, text.entry) == target.entry
        if text.revision == request.revision if request.revision else not same_as_now:
            return text
    raise NotFound(
        f"Entry {request.entry_id} has no earlier text{' with that revision' if request.revision else ''}. "
        "Its history lists what there is. To go back to the version before it, reinstate that one."
    )


def _free_path(writing: Writing, entry_id: str) -> str:
    for path in (writing.history.origin(entry_id), f"{entry_id}.md", f"{entry_id}-restored.md"):
        if writing.files.is_free(path):
            return path
    raise Conflict(
        f"Other files are named after {entry_id}. Move them out of entries/ and try again.",
        for_people="Other files in the entries folder are named after this entry. Move them out first.",
    )


def _rejoined(writing: Writing, entry: Entry) -> Entry:
    """The forgotten entry, less the notes on its chain that other files make needless. Refuses a fork."""
    entry = _without_outdated_notes(writing, entry)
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
            for_people="Another version has taken its place. Supersede that one with this text instead.",
            current_id=rival,
        )
    bare = _bare(entry)
    entry = bare if own <= others.union(successions(bare)) else entry
    if entry.superseded_by in entries:
        return replace(entry, successor_valid_at=None, successor_recorded_at=None)
    return entry


def _without_outdated_notes(writing: Writing, entry: Entry) -> Entry:
    """Its chain may have been cut while it was away."""
    noted = set(noted_successions(entry))
    with writing.index.reading() as catalog:
        standing = {pair for pair in noted if still_stands(catalog, writing.history, pair)}
    if standing == noted:
        return entry
    joined = (
        chain
        for chain in derive_chains(standing | set(successions(_bare(entry))), {})
        if entry.id in chain.ends
    )
    own = {pair for chain in joined for pair in standing if pair[0] in chain.ends}
    return replace(_bare(entry), version_links=tuple(sorted(f"{older}>{newer}" for older, newer in own)))


def _bare(entry: Entry) -> Entry:
    return replace(entry, version_chain=(), version_links=())
