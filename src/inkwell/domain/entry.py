"""One version of one fact."""

from dataclasses import dataclass
from datetime import datetime

# Frontmatter keys that Inkwell gives no meaning, with their values as text.
Properties = dict[str, str | list[str]]
ALIAS_KEYS = ("alias", "aliases")


def aliases_in(properties: Properties) -> list[str]:
    values = [value for key, value in properties.items() if key.lower() in ALIAS_KEYS]
    return [alias for value in values for alias in ([value] if isinstance(value, str) else value)]


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    title: str
    content: str
    tags: tuple[str, ...] = ()
    type: str = ""  # empty for a hand-written note that declares none
    resource: str = ""
    part_of: tuple[str, ...] = ()
    asked_as: tuple[str, ...] = ()  # questions and symptoms that it answers
    author: str = ""
    valid_at: datetime | None = None
    recorded_at: datetime | None = None
    supersedes: str = ""
    superseded_by: str = ""
    # Left here when the successor is forgotten, so that time queries still know when this version ended.
    successor_valid_at: datetime | None = None
    successor_recorded_at: datetime | None = None
    # Ids, oldest first, where neighbouring versions are both forgotten and cannot name each other.
    version_chain: tuple[str, ...] = ()

    @property
    def known_since(self) -> datetime | None:
        return self.recorded_at or self.valid_at

    @property
    def size(self) -> int:
        return len(self.content.encode())
