"""The schema: entry types and their rules, as data."""

import json
import re
from collections import Counter
from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    WithJsonSchema,
    computed_field,
    field_validator,
)

from inkwell.domain.errors import InvalidSchema
from inkwell.domain.links import DEFAULT_EDGE
from inkwell.domain.text import fold

_Name = Annotated[str, StringConstraints(pattern=r"^\w[\w -]{0,63}$"), WithJsonSchema({"type": "string"})]
_Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
PLAIN_TYPE = "fact"  # for an entry that is given none, if the schema has it
LABEL = re.compile(r"^\*\*(.{1,200}?)(?::\*\*|\*\*:)", re.MULTILINE)

# What the validator finds, in the words of JSON.
_PROBLEMS = {
    "tuple_type": 'it must be a list in square brackets, such as ["one", "two"]',
    "dict_type": "it must be an object in curly brackets",
    "model_type": "it must be an object in curly brackets",
    "string_type": "it must be text in double quotes",
    "string_too_short": "it must not be empty",
    "string_too_long": "it may have at most {max_length} characters",
    "string_pattern_mismatch": "a name has 1 to 64 letters, digits, spaces, - and _, and starts with a letter or digit",
    "bool_type": "it must be true or false",
    "bool_parsing": "it must be true or false",
    "int_type": "it must be a whole number",
    "int_parsing": "it must be a whole number",
    "int_from_float": "it must be a whole number",
    "greater_than_equal": "it must be {ge} or more",
    "literal_error": "it must be {expected}",
    "missing": "it is missing",
    "too_short": "it must not be empty",
    "too_long": "it may have at most {max_length} items",
    "value_error": "{error}",
}


class _Part(BaseModel):
    # Unknown keys are let through, so that a schema written for another release still opens.
    model_config = ConfigDict(
        frozen=True, extra="allow", defer_build=True, json_schema_serialization_defaults_required=True
    )


class TypeRule(_Part):
    required: tuple[_Label, ...] = ()
    body: tuple[_Label, ...] = ()
    membership: Literal["required", "optional", "none"] = "optional"
    membership_target: bool = False
    usage_boost: bool = True
    digest_on_recall: bool = False

    def missing_labels(self, present: Collection[str]) -> list[str]:
        written = {fold(label) for label in present}
        return [label for label in self.body if fold(label) not in written]

    def missing_keys(self, present: Collection[str]) -> list[str]:
        return [key for key in self.required if key.lower() not in present]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def template(self) -> str:
        return "\n".join(f"**{label}:** " for label in self.body)


class Limits(_Part):
    max_degree: int = Field(default=15, ge=1)


class Schema(_Part):
    version: Literal[1] = 1
    limits: Limits = Field(default_factory=Limits)
    edges: tuple[_Name, ...] = ("supports", "contradicts", DEFAULT_EDGE)
    types: dict[_Name, TypeRule] = Field(min_length=1, max_length=200)

    @field_validator("types")
    @classmethod
    def _types_can_be_used(cls, types: dict[str, TypeRule]) -> dict[str, TypeRule]:
        if len({name.lower() for name in types}) < len(types):
            raise ValueError("two type names differ only in case")
        return types

    def declared_name(self, entry_type: str) -> str | None:
        """The type as the schema spells it. Types match whatever their case."""
        if entry_type in self.types:
            return entry_type
        return next((name for name in self.types if name.lower() == entry_type.lower()), None)

    def rule(self, entry_type: str) -> TypeRule | None:
        name = self.declared_name(entry_type)
        return self.types[name] if name else None

    def is_hub(self, entry_type: str) -> bool:
        return bool((rule := self.rule(entry_type)) and rule.membership_target)

    def edge(self, written: str) -> str:
        return next((edge for edge in self.edges if edge.lower() == written), DEFAULT_EDGE)

    @property
    def labels(self) -> set[str]:
        return {fold(label) for rule in self.types.values() for label in rule.body}

    @property
    def hub_types(self) -> list[str]:
        return [name for name, rule in self.types.items() if rule.membership_target]


def parse_schema(text: str, *, strict: bool = False, source: str = "The schema") -> Schema:
    """Raises InvalidSchema. `strict`, for a schema about to be saved, also refuses likely slips."""
    try:
        schema = Schema.model_validate(json.loads(text))
    except json.JSONDecodeError as error:
        raise InvalidSchema(
            f"{source} is not valid JSON: {error.msg} at line {error.lineno}. Mend it."
        ) from None
    except RecursionError:
        raise InvalidSchema(f"{source} is nested too deeply to be a schema. Replace it.") from None
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(str(step) for step in first["loc"] if step != "[key]") or "the top level"
        problem = _PROBLEMS.get(first["type"], "it cannot have that value").format(**first.get("ctx", {}))
        raise InvalidSchema(f"{source} is wrong at {where}: {problem}. Mend it.") from None
    except ValueError:  # an integer of thousands of digits
        raise InvalidSchema(f"{source} holds a number that is too long to read. Mend it.") from None
    if strict:
        _refuse_slips(schema, source)
    return schema


def refuse_repeated_names(text: str) -> None:
    """JSON keeps the last of two in silence. Only for a text that is being saved: a stored one must still open."""

    def check(pairs: list[tuple[str, object]]) -> None:
        for name, count in Counter(name for name, _ in pairs).items():
            if count > 1:
                raise InvalidSchema(
                    f"The schema has {name[:64]!r} twice in one place, and only the last would count. "
                    "Remove or rename one."
                )

    parse_schema(text)
    json.loads(text, object_pairs_hook=check)


def _refuse_slips(schema: Schema, source: str) -> None:
    parts: dict[str, _Part] = {"the top level": schema, "limits": schema.limits}
    parts |= {f"types.{name}": rule for name, rule in schema.types.items()}
    for where, part in parts.items():
        for key in part.model_extra or ():
            if key not in ("description", "$schema"):
                known = ", ".join(type(part).model_fields)
                raise InvalidSchema(f"{source} has the unknown key {key!r} at {where}. Use one of: {known}.")
    if not schema.hub_types and any(rule.membership == "required" for rule in schema.types.values()):
        raise InvalidSchema(
            f"{source} requires membership, but nothing can be a member's hub. "
            'Give one type "membership_target": true.'
        )
