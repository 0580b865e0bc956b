"""What waits for someone's judgement: disputed and unjudged pairs, and entries that are about to end."""

from datetime import timedelta
from typing import Literal

from typing_extensions import TypedDict

from inkwell.domain.markdown import render_markdown
from inkwell.domain.versions import micros
from inkwell.index.activity import Progress, no_progress
from inkwell.index.catalog import Catalog, Summary
from inkwell.memory.changes import ShownText, mentioned, shown_text
from inkwell.memory.notices import open_disputes
from inkwell.memory.reading import Reading
from inkwell.memory.replies import Named
from inkwell.memory.subjects import unjudged_pairs
from inkwell.memory.surroundings import Located, hubs_in_view
from inkwell.memory.titles import names_of

_NOTICE = timedelta(days=14)
_MOST_SHOWN = 50

Kind = Literal["disputed", "unjudged"]


class Side(ShownText):
    html: str


class Pair(TypedDict):
    kind: Kind
    older: Side
    newer: Side


class Agenda(TypedDict):
    pairs: list[Pair]  # the disputed ones first
    pairs_total: int
    expiring: list[ShownText]  # the soonest first
    expiring_total: int
    names: dict[str, Named]
    hubs: dict[str, Located]  # by the id in `part_of`


def open_pairs(reading: Reading, progress: Progress) -> list[tuple[Kind, Summary, Summary]]:
    disputed, unjudged = open_disputes(reading.catalog), unjudged_pairs(reading, progress)
    kinds: dict[Kind, list[tuple[Summary, Summary]]] = {"disputed": disputed, "unjudged": unjudged}
    return [(kind, *pair) for kind, pairs in kinds.items() for pair in pairs]


def expiring(catalog: Catalog) -> list[Summary]:
    return catalog.ending(micros(catalog.now), micros(catalog.now + _NOTICE))


def agenda(reading: Reading, progress: Progress = no_progress) -> Agenda:
    catalog, schema = reading.catalog, reading.schema
    pairs, ending = open_pairs(reading, progress), expiring(catalog)
    shown = [*ending[:_MOST_SHOWN], *(entry for _, *pair in pairs[:_MOST_SHOWN] for entry in pair)]
    stored = catalog.get_many(entry.id for entry in shown)
    texts = {id_: shown_text(schema, one.entry, one.revision) for id_, one in stored.items()}
    names = names_of(reading, mentioned(list(texts.values())))

    def side(entry: Summary) -> Side:
        return {**texts[entry.id], "html": render_markdown(texts[entry.id]["content"], names)}

    return {
        "pairs": [
            {"kind": kind, "older": side(older), "newer": side(newer)}
            for kind, older, newer in pairs[:_MOST_SHOWN]
        ],
        "pairs_total": len(pairs),
        "expiring": [texts[entry.id] for entry in ending[:_MOST_SHOWN]],
        "expiring_total": len(ending),
        "names": names,
        "hubs": hubs_in_view(reading, (hub for text in texts.values() for hub in text["part_of"])),
    }
