"""Which entries a question is about, and that as a condition on the catalog's `entries`.

packs/filters.py asks the same of a pack.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from inkwell.domain.text import fold
from inkwell.domain.versions import ALWAYS, NEVER, micros
from inkwell.index.catalog_tables import ANY_OF, as_json
from inkwell.index.numbers import Ints, Mask

Condition = tuple[str, list[str | int]]


@dataclass(frozen=True, slots=True)
class Scope:
    """By default, the entries that hold now."""

    tags: tuple[str, ...] = ()
    type: str = ""
    hubs: tuple[str, ...] = ()
    include_superseded: bool = False  # and expired
    as_of: datetime | None = None
    known_at: datetime | None = None
    since: datetime | None = None
    until: datetime | None = None
    changed_since: datetime | None = None
    author: str = ""
    pinned: bool | None = None
    in_no_hub: bool = False
    not_types: tuple[str, ...] = ()
    not_ids: tuple[str, ...] = ()
    foreign_chains: tuple[tuple[str, ...], ...] = ()  # the versions of those hubs that another memory holds

    @property
    def is_of_the_present(self) -> bool:
        return not (self.as_of or self.known_at or self.include_superseded)

    def condition(self, now: int, chain_of: Callable[[str], list[str]], *, of_few: bool = False) -> Condition:
        """`of_few` is for a query that finds its rows by other means, and should only test each of them."""
        unindexed = "+" * of_few
        parts = [("1", []), *self._standing(now), *self._dates(unindexed)]
        if self.type:
            parts.append((f"{unindexed}type = ?", [self.type.lower()]))
        if self.author:
            # Who restored a text, or gave a verdict, has changed the entry without being its author.
            columns = "author_key, changed_by_key" if self.changed_since else "author_key"
            parts.append((f"? IN ({columns})", [fold(self.author)]))
        parts += [] if self.pinned is None else [("pinned" if self.pinned else "NOT pinned", [])]
        parts += [("type != ?", [name.lower()]) for name in self.not_types]
        parts += [("id != ?", [id_]) for id_ in self.not_ids]
        parts += [("part_of = ''", [])] if self.in_no_hub else []
        listed = (
            "EXISTS (SELECT 1 FROM {} AND row = entries.row)" if of_few else "row IN (SELECT row FROM {})"
        )
        parts += [(listed.format("entry_tags WHERE tag = ?"), [tag]) for tag in self.tags]
        in_hub = listed.format(f"memberships WHERE hub IN {ANY_OF}")
        parts += [(in_hub, [as_json(ids)]) for ids in self.hub_ids(chain_of)]
        return " AND ".join(part for part, _ in parts), [value for _, values in parts for value in values]

    def hub_ids(self, chain_of: Callable[[str], list[str]]) -> list[list[str]]:
        """For each hub, the ids by which an entry may be part of it."""
        return [
            [*chain_of(hub), *(id_ for chain in self.foreign_chains if hub in chain for id_ in chain)]
            for hub in self.hubs
        ]

    def _standing(self, now: int) -> list[Condition]:
        if not (self.as_of or self.known_at):
            return [] if self.include_superseded else [("current AND +expires >= ?", [now])]
        moment: list[str | int] = [micros(self.as_of, NEVER - 1), micros(self.known_at, NEVER - 1)]
        parts: list[Condition] = [("+valid_from <= ? AND known_from <= ?", moment)]
        if not self.include_superseded:
            parts.append(("NOT (valid_to <= ? AND known_to <= ?)", moment))
            parts.append(("+expires >= ?", [micros(self.as_of, min(now, micros(self.known_at)))]))
        return parts

    def _dates(self, unindexed: str) -> list[Condition]:
        parts: list[Condition] = []
        if self.since or self.until:  # which leaves out what has no date
            period: list[str | int] = [micros(self.since, ALWAYS + 1), micros(self.until, NEVER)]
            parts.append((f"{unindexed}valid_from BETWEEN ? AND ?", period))
        if self.changed_since:
            parts.append((f"{unindexed}changed >= ?", [micros(self.changed_since)]))
        return parts


@dataclass(frozen=True, slots=True)
class Selection:
    """The entries in a scope. With a pack, `rows` and `without` are only about its tail."""

    rows: Ints | None = None  # None stands for the last version of every chain
    without: Ints | None = None
    packed: Mask | None = None  # likewise


CURRENT = Scope()
EVERYTHING = Scope(include_superseded=True)
