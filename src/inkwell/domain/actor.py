"""Who did something, as the audit log records it. A name alone may be a person's, or that of several keys."""

from dataclasses import dataclass
from typing import Literal

ActorKind = Literal["person", "key", "connection", "system"]


@dataclass(frozen=True, slots=True)
class Actor:
    name: str
    kind: ActorKind | None = None
    credential_id: str | None = None  # of the key or the grant

    def columns(self) -> dict[str, str | None]:
        return {"actor": self.name, "actor_kind": self.kind, "actor_id": self.credential_id}
