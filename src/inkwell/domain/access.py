"""What a credential comes down to. It alone picks the folder."""

from dataclasses import dataclass
from pathlib import Path

from inkwell.domain.quota import Quota

LOCAL_TEAM = "local"  # the id of single-user mode's one workspace


@dataclass(frozen=True, slots=True)
class Access:
    team_id: str  # never changes and is never reused, unlike the name
    team_name: str
    folder: Path
    author: str
    can_write: bool
    quota: Quota = Quota()
