"""How an entry measures up to the schema. `remember` and `doctor` judge by the same rules."""

from collections.abc import Collection, Container, Iterator, Mapping
from dataclasses import dataclass

from inkwell.domain.entry import Entry
from inkwell.domain.schema import Schema
from inkwell.domain.secrets import redact
from inkwell.domain.text import excerpt
from inkwell.domain.wording import Worded, label
from inkwell.index.catalog import Catalog
from inkwell.store.decode import KEYS

MEMBERSHIP_KINDS = (
    "missing_part_of",
    "part_of_dangling",
    "part_of_target_not_membership",
    "part_of_on_none_type",
)


@dataclass(frozen=True, slots=True)
class Breach:
    kind: str
    advice: str
    hub: str = ""


def unknown_type(name: str) -> str:
    return f"The schema has no type {excerpt(redact(name))!r}."


def breaches(
    schema: Schema,
    entry: Entry,
    other_keys: Collection[str],
    hub_types: Mapping[str, str | None],
    foreign_hubs: Container[str] = (),
) -> Iterator[Breach]:
    """`hub_types` has the type of each hub's current version, or None where there is no such entry."""
    rule = schema.rule(entry.type)
    hub_names = " or ".join(schema.hub_types) or "membership target"
    if rule is None:
        yield Breach(
            "type_outside_schema",
            Worded(
                f"The type is not one of: {', '.join(schema.types)}.",
                for_people="The schema does not have this type.",
            ),
        )
    else:
        if rule.required:
            present = {"content", *other_keys, *(key for key in KEYS if getattr(entry, key))}
            for key in rule.missing_keys(present):
                yield Breach(
                    "missing_required_field",
                    Worded(
                        f"The type {entry.type} expects `{key}`; add it.",
                        for_people=f"An entry of this type should have {label(key)}.",
                    ),
                )
        if labels := rule.missing_labels(entry.content):
            lines = ", ".join(f"**{each}:**" for each in labels)
            yield Breach(
                "missing_body_field",
                Worded(
                    f"The type {entry.type} expects lines that start with {lines}",
                    for_people=f"An entry of this type should have lines that start with {lines}.",
                ),
            )
        if rule.membership == "required" and not entry.part_of:
            yield Breach(
                "missing_part_of",
                Worded(
                    f"An entry of type {entry.type} belongs to a project. "
                    f"Pass the id or title of its {hub_names} in part_of.",
                    for_people="An entry of this type belongs to a project. Pick its hub under “Part of”.",
                ),
            )
    for hub in entry.part_of:
        hub_type = hub_types[hub]
        if rule and rule.membership == "none":
            advice = Worded(
                f"An entry of type {entry.type} belongs to no project. Leave part_of empty.",
                for_people="An entry of this type belongs to no project. "
                "Remove its hubs under “Part of”, or choose another type.",
            )
            yield Breach("part_of_on_none_type", advice, hub)
        if hub in foreign_hubs:
            continue
        if hub_type is None:
            advice = Worded(
                f"part_of names {hub}, and no entry has that id. Pass the id of a {hub_names}.",
                for_people="One of its hubs no longer exists. Remove it under “Part of”.",
            )
            yield Breach("part_of_dangling", advice, hub)
        elif not schema.is_hub(hub_type):
            advice = Worded(
                f"part_of names {hub}, which is not a {hub_names}. Link to it from the content instead.",
                for_people="An entry under “Part of” is not a hub. Remove it, and link to it instead.",
            )
            yield Breach("part_of_target_not_membership", advice, hub)


def breaches_in(
    catalog: Catalog,
    schema: Schema,
    entry: Entry,
    other_keys: tuple[str, ...],
    foreign_hubs: Container[str] = (),
) -> list[Breach]:
    heads = {hub: catalog.head(hub) for hub in entry.part_of}
    hubs = catalog.summaries(heads.values())
    types = {hub: hubs[head].type if head in hubs else None for hub, head in heads.items()}
    return list(breaches(schema, entry, other_keys, types, foreign_hubs))
