"""An entry's links, both ways and up to two hops. A link to any version counts for the one in view."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NotRequired

from typing_extensions import TypedDict

from inkwell.domain.links import Link
from inkwell.index.catalog import Summary
from inkwell.index.hubs import MembersOfAType, members_by_type
from inkwell.index.scope import Scope
from inkwell.memory.elsewhere import found_elsewhere
from inkwell.memory.reading import Reading
from inkwell.memory.replies import Named, Titled, type_name

_DIGEST_SAMPLE = 5


class Relation(Named):
    """`type` is the link's."""

    edge: str
    hops: int
    via: NotRequired[list[str]]
    current_id: NotRequired[str]
    current_title: NotRequired[str]
    space: NotRequired[str]  # where that is another


class DigestGroup(TypedDict):
    count: int
    sample: list[Titled]


# A hub has `in_digest`, by type, in place of `in`.
_Incoming = TypedDict("_Incoming", {"in": list[Relation], "in_digest": dict[str, DigestGroup]}, total=False)


class RelationsOf(_Incoming):
    out: list[Relation]
    out_total: int
    in_total: int


@dataclass(frozen=True, slots=True)
class _Edge:
    link: Link
    named: Summary  # the entry at the other end, as the link has it
    in_view: Summary  # its version in the scope
    space: str = ""


class Relations:
    """The first hop may lead into another space, or come from one. The second stays in this one."""

    def __init__(self, reading: Reading, scope: Scope) -> None:
        self._reading = reading
        self._catalog = catalog = reading.catalog
        self._schema = reading.schema
        self._scope = scope
        self._in_view = cache(lambda entry_id: catalog.version_in(entry_id, scope))

    def of(self, entry: Summary, hops: int, limit: int) -> tuple[RelationsOf, bool]:
        """The relations, and whether they were cut."""
        out = self.links(entry, "out", hops)
        relations: RelationsOf = {"out": out[:limit], "out_total": len(out), "in_total": 0}
        if (rule := self._schema.rule(entry.type)) and rule.digest_on_recall:
            digest = self._digest(entry, min(limit, _DIGEST_SAMPLE))
            relations |= {"in_digest": digest, "in_total": sum(group["count"] for group in digest.values())}
            return relations, len(out) > limit
        incoming = self.links(entry, "in", hops)
        relations |= {"in": incoming[:limit], "in_total": len(incoming)}
        return relations, max(len(out), len(incoming)) > limit

    def links(self, entry: Summary, direction: str, hops: int = 1) -> list[Relation]:
        edges = self._edges(entry, direction)
        items = list({(e.named.id, e.link.type, e.link.edge): self._item(e, 1) for e in edges}.values())
        return items + self._second_hop(entry, edges, direction) if hops == 2 else items

    def members(self, hub: Summary, sample: int) -> Iterator[tuple[str, str, MembersOfAType]]:
        """For each space and each type that has any: their names, and the members."""
        own, names = self._reading.space, self._names(hub)
        found = [(own, members_by_type(self._catalog, names, self._scope, sample))]
        found += own.ask_others(_members_of, names, self._scope, sample)
        for space, by_type in found:
            for name, members in by_type.items():
                yield space.name, type_name(self._schema, name), members

    def _edges(self, entry: Summary, direction: str) -> list[_Edge]:
        if direction == "out":
            return [*self._outgoing(entry), *self._leading_out(entry)]
        return [*self._incoming(entry), *self._leading_in(entry)]

    def _outgoing(self, entry: Summary) -> Iterator[_Edge]:
        links = self._catalog.links_from(entry.row)
        targets = self._catalog.summaries(link.target for link in links)
        for link in links:
            in_view = self._in_view(link.target)
            if named := targets.get(link.target) or in_view:
                yield _Edge(link, named, in_view or named)

    def _incoming(self, entry: Summary) -> Iterator[_Edge]:
        for source, link in self._catalog.links_to(self._names(entry), self._scope):
            if source.id != entry.id:
                yield _Edge(link, source, source)

    def _leading_out(self, entry: Summary) -> Iterator[_Edge]:
        links = self._catalog.links_from(entry.row) if self._reading.space.others else []
        here = self._catalog.summaries(link.target for link in links)
        foreigners = found_elsewhere(
            self._reading, (link.target for link in links if link.target not in here)
        )
        for link in links:
            if foreign := foreigners.get(link.target):
                yield _Edge(link, foreign.named, foreign.head, foreign.space)

    def _leading_in(self, entry: Summary) -> Iterator[_Edge]:
        for space, links in self._reading.space.ask_others(_links_to, self._names(entry), self._scope):
            yield from (_Edge(link, source, source, space.name) for source, link in links)

    def _names(self, entry: Summary) -> list[str]:
        in_view = self._in_view(entry.id)
        return self._catalog.chain(entry.id) if in_view and in_view.id == entry.id else [entry.id]

    def _second_hop(self, entry: Summary, first: list[_Edge], direction: str) -> list[Relation]:
        seen = {entry.id, *(edge.in_view.id for edge in first)}
        items: dict[str, Relation] = {}
        for middle in {edge.in_view.id: edge.in_view for edge in first if not edge.space}.values():
            for edge in self._outgoing(middle) if direction == "out" else self._incoming(middle):
                if edge.in_view.id not in seen:
                    via = items.setdefault(edge.in_view.id, self._item(edge, 2)).setdefault("via", [])
                    if middle.id not in via:
                        via.append(middle.id)
        return list(items.values())

    def _item(self, edge: _Edge, hops: int) -> Relation:
        item: Relation = {
            "type": edge.link.type,
            "id": edge.named.id,
            "edge": self._schema.edge(edge.link.edge),
            "hops": hops,
            "title": edge.named.title,
        }
        if edge.in_view.id != edge.named.id:
            item |= {"current_id": edge.in_view.id, "current_title": edge.in_view.title}
        if edge.space:
            item["space"] = edge.space
        return item

    def _digest(self, entry: Summary, sample: int) -> dict[str, DigestGroup]:
        names = set(self._names(entry))
        digest: dict[str, DigestGroup] = defaultdict(lambda: {"count": 0, "sample": []})

        def add(name: str, count: int, first: list[Summary]) -> None:
            group = digest[name]
            group["count"] += count
            for source in first:
                if len(group["sample"]) < sample and all(one["id"] != source.id for one in group["sample"]):
                    group["sample"].append({"id": source.id, "title": source.title})

        for source in {edge.named.id: edge.named for edge in self._edges(entry, "in")}.values():
            is_counted_as_member = not names.isdisjoint(source.part_of)
            add(type_name(self._schema, source.type), 0 if is_counted_as_member else 1, [source])
        for _, name, members in self.members(entry, sample):
            add(name, *members)
        return dict(sorted(digest.items()))


def _links_to(reading: Reading, ids: list[str], scope: Scope) -> list[tuple[Summary, Link]]:
    return reading.catalog.links_to(_not_its_own(reading, ids), scope)


def _members_of(reading: Reading, ids: list[str], scope: Scope, sample: int) -> dict[str, MembersOfAType]:
    return members_by_type(reading.catalog, sorted(_not_its_own(reading, ids)), scope, sample)


def _not_its_own(reading: Reading, ids: list[str]) -> set[str]:
    """Two spaces that imported one archive have the same ids, and each means its own."""
    return set(ids) - reading.catalog.summaries(ids).keys()
