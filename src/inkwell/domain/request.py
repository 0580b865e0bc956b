"""How a caller's arguments become a request. Every entrance parses this way, so all accept and refuse alike."""

import difflib
import re
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from inkwell.domain.errors import InvalidArgument, LimitExceeded
from inkwell.domain.placeholders import are_ordinary_words, is_blank, is_placeholder
from inkwell.domain.secrets import redact
from inkwell.domain.text import excerpt
from inkwell.domain.wording import Worded, label

Arguments = Mapping[str, Any]
R = TypeVar("R", bound=Mapping[str, Any])

# Marks for a field's `Annotated`.
CLEARABLE = "clearable"  # "" is a value; for other fields it means that the argument was left out
PROSE = "prose"  # "" and "null" are both taken as written

_NEAR = 0.75


class OverLimit(ValueError):
    pass


def about(description: str) -> Any:
    """An argument's help, for tools/list, OpenAPI and `--help` alike."""
    return Field(description=description)


def shown(value: object) -> str:
    return repr(excerpt(redact(str(value)[:4096])))


def bare_name(name: str) -> str:
    """What `asOf`, `as-of` and `as_of` have in common."""
    return re.sub(r"[\W_]", "", name[:64].lower())


def left_out(name: str, placeholder: object) -> str:
    remedy = " To mean such a tag, put # before it." if name == "tags" else ""
    return Worded(
        f"{name} was {shown(placeholder)}, which counts as left out, so it had no effect.{remedy}",
        for_people=f"{label(name)} was not stored, since {shown(placeholder)} counts as no value.",
    )


def warned(reply: R, warnings: Sequence[str]) -> R:
    """Any reply can carry warnings about how its arguments were read."""
    return cast(R, {**reply, "warnings": [*warnings, *reply.get("warnings", ())]}) if warnings else reply


class Request(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    _warnings: tuple[str, ...] = ()

    @property
    def warnings(self) -> tuple[str, ...]:
        """Where an argument was not taken as it was sent."""
        return self._warnings

    @classmethod
    def parse(cls, arguments: Arguments) -> Self:
        """Raises InvalidArgument, without echoing a credential. A validator's context is the list of warnings."""
        for name in arguments:
            if name not in cls.model_fields:
                raise InvalidArgument(cls._unknown(name))
        model = cast(type[Self], cls.for_call(arguments))
        given, warnings = model._meant(arguments)
        try:
            request = model.model_validate(given, context=warnings)
            request._warnings = tuple(warnings)
            return request
        except ValidationError as error:
            first = error.errors()[0]
        name, cause = str(first["loc"][0]), first.get("ctx", {}).get("error")
        if first["type"] == "missing":
            raise InvalidArgument(
                f"{name} is required. Pass it and call again.",
                for_people=f"{label(name)} is empty.",
                argument=name,
            )
        if cause is None:
            kind = "true or false" if first["type"].startswith("bool") else "a whole number"
            kind = first.get("ctx", {}).get("expected", kind)  # the choices
            cause = f"must be {kind}, not {shown(first['input'])}."
        refusal = LimitExceeded if isinstance(cause, OverLimit) else InvalidArgument
        flaw = "is empty." if is_blank(first["input"]) else f"cannot be {shown(first['input'])}."
        plain = f"{label(name)} {cause if isinstance(cause, OverLimit) else flaw}"
        raise refusal(f"{name} {cause}", for_people=plain, argument=name)

    @classmethod
    def for_call(cls, arguments: Arguments) -> type["Request"]:
        """A subclass may stand in, where what is required depends on the arguments."""
        return cls

    @classmethod
    def required(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items() if field.is_required()]

    @classmethod
    def nearest(cls, name: str) -> str | None:
        """The argument that this name is probably a slip for."""
        known = {bare_name(field): field for field in cls.model_fields}
        nearest = [field for field in cls.model_fields if field.endswith(f"_{name[:64].lower()}")]
        nearest += map(known.__getitem__, difflib.get_close_matches(bare_name(name), known, 1, _NEAR))
        return nearest[0] if nearest else None

    @classmethod
    def _meant(cls, arguments: Arguments) -> tuple[dict[str, Any], list[str]]:
        """The arguments without those that stand for no value, and warnings."""
        fields = cls.model_fields
        # Nobody means "" by a switch, so this client fills in "" for all that is unset.
        fills_blanks = any(
            is_blank(value) and fields[name].annotation in (bool, bool | None)
            for name, value in arguments.items()
        )
        given, warnings = {}, []
        for name, value in arguments.items():
            field = fields[name]
            prose = PROSE in field.metadata
            if is_blank(value):
                if (prose or CLEARABLE in field.metadata) and (field.is_required() or not fills_blanks):
                    given[name] = value
            elif name == "tags" and are_ordinary_words(value):
                given[name] = value
            elif is_placeholder(value) and not (prose or field.is_required()):
                warnings.append(left_out(name, value))
            elif value is not None:
                given[name] = value
        return given, warnings

    @classmethod
    def _unknown(cls, name: str) -> str:
        if not cls.model_fields:
            return f"Unknown argument {shown(name)}. This call takes none."
        hint = f" Did you mean {nearest!r}?" if (nearest := cls.nearest(name)) else ""
        return f"Unknown argument {shown(name)}.{hint} Known: {', '.join(cls.model_fields)}."


class NoArguments(Request):
    pass
