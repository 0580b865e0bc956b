"""Warnings that steer an agent toward short, linked entries. None of them stops a write."""

import re
from collections.abc import Iterable

from inkwell.domain.entry import Entry
from inkwell.domain.links import DEFAULT_EDGE, blank_code, find_links
from inkwell.domain.schema import Schema
from inkwell.domain.wording import Worded, plain
from inkwell.index.catalog import Catalog
from inkwell.memory.elsewhere import Foreigners
from inkwell.memory.likeness import Alike, Likeness
from inkwell.memory.rivals import Rivals, to_judge
from inkwell.memory.rules import Breach

_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]+\S", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n\s*\n")
_MOST_LINK_WARNINGS = 5


class Advice(Rivals):
    size: int
    warnings: list[str]
    suggested_links: list[Alike]
    possible_duplicates: list[Alike]


def advise(
    catalog: Catalog,
    schema: Schema,
    entry: Entry,
    gaps: Iterable[Breach],
    like: Likeness,
    foreigners: Foreigners,
) -> Advice:
    schema_warnings = dict.fromkeys(gap.advice for gap in gaps)
    return {
        "size": entry.size,
        "warnings": [
            *_atomicity_warnings(entry),
            *schema_warnings,
            *_link_warnings(catalog, schema, entry, foreigners),
        ],
        "suggested_links": like.related,
        "possible_duplicates": like.possible_duplicates,
        **to_judge(like.rivals),
    }


def _atomicity_warnings(entry: Entry) -> list[str]:
    prose = blank_code(entry.content).strip()
    paragraphs = len(_BLANK_LINES.split(prose))
    warnings = []
    if _HEADING.search(prose):
        warnings.append(
            "The content has a Markdown heading, which suggests several facts. Give each its own entry."
        )
    if paragraphs > 3:
        warnings.append(
            f"The content has {paragraphs} paragraphs; over 3 suggests several facts. Split and link."
        )
    if entry.size > 1024:
        warnings.append(f"The content is {entry.size} bytes, over 1 KB. Split it into linked entries.")
    elif entry.size > 512:
        warnings.append(
            f"The content is {entry.size} bytes, over 512 B. Keep only what cannot be rediscovered."
        )
    return list(map(plain, warnings))


def _link_warnings(catalog: Catalog, schema: Schema, entry: Entry, foreigners: Foreigners) -> list[str]:
    links = find_links(entry.content)
    targets = catalog.summaries(link.target for link in links) if links else {}
    warnings: list[str] = []
    for link in links:
        if (foreign := foreigners.get(link.target)) and not foreign.is_common:
            warnings.append(
                Worded(
                    f"The link to {link.target} leads into the space {foreign.space}, "
                    "where other readers may not follow.",
                    for_people="One of its links leads into a space that not all its readers can open.",
                )
            )
        elif link.target not in targets and not foreign:
            warnings.append(
                Worded(
                    f"The link to {link.target} leads to no entry. Check the id with search.",
                    for_people="One of its links leads to no entry.",
                )
            )
        if link.edge != DEFAULT_EDGE and schema.edge(link.edge).lower() != link.edge:
            warnings.append(
                Worded(
                    f"The edge {link.edge!r} counts as {DEFAULT_EDGE}. Use one of: {', '.join(schema.edges)}.",
                    for_people=f"A link of the kind {link.edge!r} counts as {DEFAULT_EDGE}. "
                    f"The kinds are: {', '.join(schema.edges)}.",
                )
            )
    return list(dict.fromkeys(warnings))[:_MOST_LINK_WARNINGS]
