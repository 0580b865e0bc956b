"""How an entry measures up to the schema. `remember` and `doctor` judge by the same rules."""

from collections.abc import Collection, Container, Iterator, Mapping
from dataclasses import dataclass

from inkwell.domain.entry import Entry
from inkwell.domain.schema import LABEL, Schema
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
    keys = {*other_keys, *(key for key in KEYS if getattr(entry, key))}
    yield from type_breaches(schema, entry.type, keys, LABEL.findall(entry.content), bool(entry.part_of))
    for hub in entry.part_of:
        yield from hub_breaches(schema, entry.type, hub, hub_types[hub], hub in foreign_hubs)


def type_breaches(
    schema: Schema, entry_type: str, keys: Collection[str], labels: Collection[str], has_hubs: bool
) -> Iterator[Breach]:
    """For an entry with these keys in its frontmatter, and these labels in its content."""
    rule = schema.rule(entry_type)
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
            for key in rule.missing_keys({"content", *keys}):
                yield Breach(
                    "missing_required_field",
                    Worded(
                        f"The type {entry_type} expects `{key}`; add it.",
                        for_people=f"An entry of this type should have {label(key)}.",
                    ),
                )
        if missing := rule.missing_labels(labels):
            lines = ", ".join(f"**{each}:**" for each in missing)
            yield Breach(
                "missing_body_field",
                Worded(
                    f"The type {entry_type} expects lines that start with {lines}",
                    for_people=f"An entry of this type should have lines that start with {lines}.",
                ),
            )
        if rule.membership == "required" and not has_hubs:
            yield Breach(
                "missing_part_of",
                Worded(
                    f"An entry of type {entry_type} belongs to a project. "
                    f"Pass the id or title of its {_hub_names(schema)} in part_of.",
                    for_people="An entry of this type belongs to a project. Pick its hub under “Part of”.",
                ),
            )


def hub_breaches(
    schema: Schema, entry_type: str, hub: str, hub_type: str | None, is_foreign: bool
) -> Iterator[Breach]:
    if (rule := schema.rule(entry_type)) and rule.membership == "none":
        advice = Worded(
            f"An entry of type {entry_type} belongs to no project. Leave part_of empty.",
            for_people="An entry of this type belongs to no project. "
            "Remove its hubs under “Part of”, or choose another type.",
        )
        yield Breach("part_of_on_none_type", advice, hub)
    if is_foreign:
        return
    if hub_type is None:
        advice = Worded(
            f"part_of names {hub}, and no entry has that id. Pass the id of a {_hub_names(schema)}.",
            for_people="One of its hubs no longer exists. Remove it under “Part of”.",
        )
        yield Breach("part_of_dangling", advice, hub)
    elif not schema.is_hub(hub_type):
        advice = Worded(
            f"part_of names {hub}, which is not a {_hub_names(schema)}. Link to it from the content instead.",
            for_people="An entry under “Part of” is not a hub. Remove it, and link to it instead.",
        )
        yield Breach("part_of_target_not_membership", advice, hub)


def _hub_names(schema: Schema) -> str:
    return " or ".join(schema.hub_types) or "membership target"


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
