"""What a credential comes down to in one memory. It alone picks the folder."""

from dataclasses import dataclass
from pathlib import Path

from inkwell.domain.quota import Quota, Writer
from inkwell.domain.roles import WRITER, at_least

LOCAL_TEAM = "local"  # the id of a single user's one memory


@dataclass(frozen=True, slots=True)
class Access:
    team_id: str  # never changes and is never reused, unlike the name
    team_name: str
    folder: Path
    author: str
    role: str
    quota: Quota = Quota()
    browsing: bool = False  # usage is to show what agents ask, so a person's looking around is not recorded

    @property
    def can_write(self) -> bool:
        return at_least(self.role, WRITER)

    @property
    def writer(self) -> Writer:
        return Writer(self.author, self.quota)
