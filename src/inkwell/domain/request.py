"""How a caller's arguments become a request. Every entrance parses this way, so all accept and refuse alike."""

import difflib
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from inkwell.domain.errors import InvalidArgument, LimitExceeded
from inkwell.domain.secrets import redact
from inkwell.domain.text import excerpt

Arguments = Mapping[str, Any]
# For these "" is a value (it clears); elsewhere it means the argument was left out.
_EMPTY_IS_A_VALUE = frozenset({"title", "content", "query", "resource", "part_of", "tags"})


class OverLimit(ValueError):
    pass


def about(description: str) -> Any:
    """An argument's help, for tools/list, OpenAPI and `--help` alike."""
    return Field(description=description)


def shown(value: object) -> str:
    return repr(excerpt(redact(str(value)[:4096])))


class Request(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def parse(cls, arguments: Arguments) -> Self:
        """Raises InvalidArgument, without echoing a credential."""
        for name in arguments:
            if name not in cls.model_fields:
                raise InvalidArgument(cls._unknown(name))
        given = {
            name: value
            for name, value in arguments.items()
            if value is not None and (value != "" or name in _EMPTY_IS_A_VALUE)
        }
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
        name, cause = str(first["loc"][0]), first.get("ctx", {}).get("error")
        if first["type"] == "missing":
            raise InvalidArgument(f"{name} is required. Pass it and call again.", argument=name)
        if cause is None:
            kind = "true or false" if first["type"].startswith("bool") else "a whole number"
            cause = f"must be {kind}, not {shown(first['input'])}."
        refusal = LimitExceeded if isinstance(cause, OverLimit) else InvalidArgument
        raise refusal(f"{name} {cause}", argument=name)

    @classmethod
    def required(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items() if field.is_required()]

    @classmethod
    def _unknown(cls, name: str) -> str:
        known = list(cls.model_fields)
        if not known:
            return f"Unknown argument {shown(name)}. This call takes none."
        spelled = name[:64].lower()
        nearest = [candidate for candidate in known if candidate.endswith(f"_{spelled}")]
        nearest += difflib.get_close_matches(spelled, known, n=1, cutoff=0)
        return f"Unknown argument {shown(name)}. Did you mean {nearest[0]!r}? Known: {', '.join(known)}."


class NoArguments(Request):
    pass
