"""`resolve`: writes the caller's verdict on a pair, or on one entry, into their files. Or takes it back."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal, NotRequired

from inkwell.domain.entry import Entry
from inkwell.domain.errors import Conflict, InvalidArgument
from inkwell.domain.request import warned
from inkwell.domain.schema import Schema
from inkwell.domain.times import after, iso, now
from inkwell.index.catalog import Catalog
from inkwell.memory import verdicts
from inkwell.memory.chain_notes import parting
from inkwell.memory.replies import Titled
from inkwell.memory.requests import ResolveRequest
from inkwell.memory.writing import Target, Writing, require_current, require_revision
from inkwell.store.deeds import Deed, Verdict
from inkwell.store.durable import Step
from inkwell.store.history import History

Action = Literal["replaced", "merged", "kept_both", "confirmed", "undone"]
_ACTIONS: dict[Verdict, Action] = {
    "replaces": "replaced",
    "same": "merged",
    "both_hold": "kept_both",
    "still_holds": "confirmed",
}
RETIRING: tuple[Verdict, ...] = ("replaces", "same")
# A stamp further ahead is mistyped. Following it would date all later history of both entries as wrongly.
_CLOCK_SLIP = timedelta(days=1)


class Resolved(Titled):
    action: Action
    revision: str
    other_id: NotRequired[str]
    unchanged: NotRequired[bool]
    warnings: NotRequired[list[str]]


@dataclass(frozen=True, slots=True)
class Case:
    verdict: Verdict
    entry_id: str
    other_id: str = ""

    @classmethod
    def of(cls, deed: Deed) -> "Case | None":
        return cls(deed.verdict, deed.entry_id, deed.other_id) if deed.verdict and deed.entry_id else None

    @property
    def ids(self) -> list[str]:
        return [id_ for id_ in (self.entry_id, self.other_id) if id_]

    def deed(self, action: Literal["resolved", "unresolved"], by: str) -> Deed:
        return Deed(
            action=action, by=by, verdict=self.verdict, entry_id=self.entry_id, other_id=self.other_id
        )

    def stands(self, catalog: Catalog) -> bool:
        if self.verdict == "both_hold":
            return frozenset(self.ids) in catalog.both_hold([self.entry_id])
        if self.verdict == "still_holds":
            return bool((own := catalog.get(self.entry_id)) and own.entry.confirmed_at)
        other = catalog.get(self.other_id)
        return bool(
            other and (other.entry.superseded_by, other.entry.judged_as) == (self.entry_id, self.verdict)
        )

    def last_given(self, history: History) -> Deed | None:
        """Passing over those that were taken back. None if history has expired, or the verdict came by hand."""
        taken_back = 0
        for moment in history.moments(self.entry_id):
            if moment.deed and Case.of(moment.deed) == self:
                taken_back += 1 if moment.deed.action == "unresolved" else -1
                if taken_back < 0:
                    return moment.deed
        return None


def resolve(writing: Writing, request: ResolveRequest) -> Resolved:
    case = _case_of(request)
    may_be_gone = request.undo and case.verdict in RETIRING  # a winner that has been forgotten since
    target = writing.target(case.entry_id) if may_be_gone else writing.existing(case.entry_id)
    other = writing.existing(case.other_id) if case.other_id else None
    with writing.index.reading() as catalog:
        repeated = not request.undo and case.verdict != "still_holds" and case.stands(catalog)
        for one, revision in ((target, request.if_revision), (other, request.if_other_revision)):
            if one and request.undo:
                require_revision(one.stored, revision)
            elif one and not repeated:
                _require_open(catalog, one, revision)
    if request.undo:
        take_back(writing, case)
    elif target and not repeated:
        _give(writing, case, target, other)
    return _reply(writing, case, "undone" if request.undo else _ACTIONS[case.verdict], repeated=repeated)


def take_back(writing: Writing, case: Case) -> None:
    target, other = writing.target(case.entry_id), writing.target(case.other_id) if case.other_id else None
    with writing.index.reading() as catalog:
        if not case.stands(catalog):
            raise Conflict(
                f"No verdict {case.verdict} stands on {' and '.join(case.ids)}, in this order. "
                "It may have been taken back already. Recall with history=true to see what was done."
            )
    given = case.last_given(writing.history) or case.deed("resolved", "")
    deed = case.deed("unresolved", writing.author)
    if case.verdict in RETIRING:
        assert other
        steps = parting(writing, other, verdicts.without_gains(target.entry, given) if target else None)
    elif other:
        assert target
        steps = _marks(writing, target, other, holds=False)
    else:
        assert target
        earlier = replace(target.entry, confirmed_at=given.confirmed_at, confirmed_by=given.confirmed_by)
        steps = _rewrite(writing, target, earlier)
    _commit(writing, steps, deed, writing.history.next_moment(*case.ids), target, other)


def _case_of(request: ResolveRequest) -> Case:
    if request.verdict == "still_holds" and request.other_id:
        raise InvalidArgument("still_holds is about one entry. Leave other_id out.", argument="other_id")
    if request.verdict != "still_holds" and not request.other_id:
        raise InvalidArgument(
            f"{request.verdict} is about two entries. Pass the second as other_id.", argument="other_id"
        )
    if request.other_id == request.entry_id:
        raise InvalidArgument(
            "other_id is the same as entry_id. Pass two different entries.", argument="other_id"
        )
    return Case(request.verdict, request.entry_id, request.other_id or "")


def _require_open(catalog: Catalog, target: Target, if_revision: str) -> None:
    """Two last versions belong to two chains, so joining them can make no loop."""
    entry = target.entry
    if entry.judged_as in RETIRING and entry.superseded_by and not target.stored.current:
        head = catalog.head(entry.id)
        raise Conflict(
            f"Entry {entry.id} has been retired already, by the verdict {entry.judged_as} for {entry.superseded_by}. "
            f"To judge it anew, first call resolve with entry_id={entry.superseded_by}, verdict={entry.judged_as}, "
            f"other_id={entry.id} and undo=true.",
            current_id=head if catalog.summaries([head]) else None,
        )
    require_current(catalog, target.stored, if_revision)
    if catalog.is_tangled(entry.id):
        raise Conflict(
            f"The versions of {entry.id} fork or loop. Mend their files first; doctor names them.",
            for_people="Its versions fork or loop. Mend their files first; Health names them.",
        )


def _give(writing: Writing, case: Case, target: Target, other: Target | None) -> None:
    entry, deed = target.entry, case.deed("resolved", writing.author)
    if (
        case.verdict != "both_hold"
        and entry.has_expired(now())
        and not (other and other.entry.has_expired(now()))
    ):
        raise Conflict(
            f"Entry {entry.id} has expired. If it holds, first call remember with its entry_id "
            'and a later valid_until, or "".',
            for_people="That entry has expired. If it holds, give it a later end first.",
        )
    known = [one.entry.recorded_at for one in (target, other) if one]
    credible = [moment for moment in known if moment and moment < now() + _CLOCK_SLIP]
    at = max(writing.history.next_moment(*case.ids), after(*credible))
    if other is None:
        deed = deed.model_copy(
            update={"confirmed_at": entry.confirmed_at, "confirmed_by": entry.confirmed_by}
        )
        steps = _rewrite(writing, target, replace(entry, confirmed_at=at, confirmed_by=writing.author))
    elif case.verdict == "both_hold":
        steps = _marks(writing, target, other, holds=True)
    else:
        schema = writing.schema_file.load()
        _require_same_kind(schema, entry, other.entry)
        with writing.index.reading() as catalog:
            deed = verdicts.with_gains(
                deed, entry, other.entry, _new_hubs(catalog, schema, entry, other.entry)
            )
        # The gains go first: a crash in between leaves both entries current, and nothing lost.
        steps = _rewrite(writing, target, verdicts.gaining(entry, deed))
        steps += _rewrite(writing, other, verdicts.retired(other.entry, deed, at))
    _commit(writing, steps, deed, at, target, other)


def _require_same_kind(schema: Schema, kept: Entry, other: Entry) -> None:
    """Members follow a hub to its successor."""
    hubs = [entry.id for entry in (kept, other) if schema.is_hub(entry.type)]
    if len(hubs) == 1:
        raise InvalidArgument(
            f"Entry {hubs[0]} is a hub and the other is not, so neither can take the other's place. "
            "Supersede the outdated one, or pass both_hold.",
            for_people="One is a hub and the other is not, so neither can take the other's place.",
            argument="other_id",
        )


def _new_hubs(catalog: Catalog, schema: Schema, kept: Entry, other: Entry) -> list[str]:
    if (rule := schema.rule(kept.type)) and rule.membership == "none":
        return []
    own = {catalog.head(hub) for hub in kept.part_of}
    heads = [head for head in dict.fromkeys(map(catalog.head, other.part_of)) if head not in own]
    present = catalog.summaries(heads)
    return [head for head in heads if head in present]


def _marks(writing: Writing, one: Target, other: Target, *, holds: bool) -> list[Step]:
    return [
        step
        for own, second in ((one, other), (other, one))
        for step in _rewrite(writing, own, verdicts.beside(own.entry, second.entry.id, holds=holds))
    ]


def _rewrite(writing: Writing, target: Target, entry: Entry) -> list[Step]:
    return [writing.rewriting(target, entry)] if entry != target.entry else []


def _commit(writing: Writing, steps: list[Step], deed: Deed, at: datetime, *judged: Target | None) -> None:
    targets = [target for target in judged if target]
    records = [writing.history.recording(target.entry.id, deed, at=at) for target in targets]
    # Tidying up has to work in a memory that is full.
    writing.commit(steps + records, within_quota=False, also=targets)


def _reply(writing: Writing, case: Case, action: Action, *, repeated: bool) -> Resolved:
    with writing.index.reading() as catalog:
        found = catalog.get_many(case.ids)
    own = found.get(case.entry_id) or found[case.other_id]
    reply: Resolved = {
        "id": own.entry.id,
        "title": own.entry.title,
        "action": action,
        "revision": own.revision,
    }
    if case.other_id:
        reply["other_id"] = case.other_id
    if repeated:
        reply["unchanged"] = True
    return warned(
        reply, _warnings(action, own.entry, found[case.other_id].entry if case.other_id else own.entry)
    )


def _warnings(action: Action, entry: Entry, other: Entry) -> list[str]:
    if action == "confirmed" and entry.valid_until:
        return [f"It still ends at {iso(entry.valid_until)}. To change that, pass valid_until to remember."]
    if action == "replaced" and entry.valid_at and other.valid_at and entry.valid_at < other.valid_at:
        return [
            "The entry that you kept is the older of the two. If you meant the reverse, "
            "repeat this call with undo=true, then swap entry_id and other_id."
        ]
    return []
