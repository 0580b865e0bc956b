"""Messages name arguments and tools, for agents. One that the dashboard can meet also says it for people."""

from typing import Self

# Where the dashboard's label is not the argument's name in plain words.
_LABELS = {
    "valid_at": "True since",
    "entry_type": "Type",
    "entry_id": "Entry",
    "around": "Entry",
    "query": "Search",
}


class Worded(str):
    """The agents' message, which every entrance sends as the string that it is."""

    for_people: str

    def __new__(cls, message: str, *, for_people: str = "") -> Self:
        worded = super().__new__(cls, message)
        worded.for_people = for_people
        return worded


def plain(message: str) -> str:
    """A message that suits people as it is."""
    return Worded(message, for_people=message)


def for_people(message: str) -> str:
    """Empty if it has no such wording."""
    return message.for_people if isinstance(message, Worded) else ""


def label(argument: str) -> str:
    return f"“{_LABELS.get(argument) or argument.replace('_', ' ').capitalize()}”"
