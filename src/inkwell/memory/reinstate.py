"""`reinstate`: makes the version before a mistaken one current again."""

from typing import NotRequired

from inkwell.domain.errors import Conflict
from inkwell.index.catalog import Catalog
from inkwell.memory.chain_notes import parting
from inkwell.memory.forget import move_to_history
from inkwell.memory.replies import Changed
from inkwell.memory.requests import ReinstateRequest
from inkwell.memory.resolve import RETIRING, Case, take_back
from inkwell.memory.writing import Target, Writing, require_revision
from inkwell.store.deeds import Deed
from inkwell.store.failures import partly_done


class Reinstated(Changed):
    forgotten_id: NotRequired[str]


def reinstate(writing: Writing, request: ReinstateRequest) -> Reinstated:
    target = writing.existing(request.entry_id)
    with writing.index.reading() as catalog:
        successor = _successor(catalog, target, request.in_place_of)
    mistaken = None
    if case := retiring_verdict(target):  # its winner is an entry in its own right, and stays
        take_back(writing, case)
    else:
        with writing.index.reading() as catalog:
            _require_next_to_last(catalog, target.entry.id, successor)
            present = catalog.summaries([successor])
        if mistaken := writing.target(successor) if present else None:
            require_revision(mistaken.stored, request.if_other_revision)
            move_to_history(writing, mistaken)
        with partly_done("The later version is forgotten, but this one is not current yet." * bool(mistaken)):
            target = writing.existing(request.entry_id)
            deed = Deed(action="reinstated", by=writing.author, other_id=successor)
            steps = [*parting(writing, target), writing.history.recording(target.entry.id, deed)]
            writing.commit(steps, within_quota=False, also=[target])
    reply: Reinstated = {
        "id": target.entry.id,
        "title": target.entry.title,
        "action": "reinstated",
        "revision": writing.revision(target.entry.id),
    }
    return reply | {"forgotten_id": successor} if mistaken else reply


def retiring_verdict(target: Target) -> Case | None:
    entry = target.entry
    verdict = next((verdict for verdict in RETIRING if verdict == entry.judged_as), None)
    retired = entry.superseded_by and not target.stored.current
    return Case(verdict, entry.superseded_by, entry.id) if verdict and retired else None


def _successor(catalog: Catalog, target: Target, expected: str | None) -> str:
    entry_id = target.entry.id
    if target.stored.current:
        remedy = (
            " It has expired: give it a later valid_until." if target.entry.has_expired(catalog.now) else ""
        )
        raise Conflict(f"Entry {entry_id} is the last version already.{remedy}", current_id=entry_id)
    if catalog.is_tangled(entry_id):
        raise Conflict(
            f"The versions of {entry_id} fork or loop. Mend their files first; doctor names them.",
            for_people="Its versions fork or loop. Mend their files first; Health names them.",
        )
    pairs = catalog.successions([entry_id])
    successor = next(id_ for id_ in catalog.chain(entry_id) if (entry_id, id_) in pairs)
    if expected and expected != successor:
        raise Conflict(f"The version after {entry_id} is now {successor}. Look at that one first.")
    return successor


def _require_next_to_last(catalog: Catalog, entry_id: str, successor: str) -> None:
    """One call forgets at most the one version that the caller can be sure to have meant."""
    chain = catalog.chain(entry_id)
    pairs, later = catalog.successions(chain), {successor}
    for id_ in chain:
        later |= {newer for older, newer in pairs if older == id_ and id_ in later}
    present = catalog.summaries(later)
    if in_the_way := [id_ for id_ in chain if id_ in present and id_ != successor]:
        raise Conflict(
            f"Entry {entry_id} is not the version before the current one: {len(in_the_way)} more came after "
            f"{successor}, the last of them {in_the_way[-1]}. Forget those first, "
            "or supersede the current one with this text.",
            current_id=chain[-1] if chain[-1] in present else None,
        )
