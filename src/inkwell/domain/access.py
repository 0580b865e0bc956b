"""What a credential comes down to in one memory. It alone picks the folder."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from inkwell.domain.errors import Forbidden, Unauthorized
from inkwell.domain.quota import Quota, Writer
from inkwell.domain.roles import WRITER, Role, at_least

LOCAL_TEAM = "local"  # the id of a single user's one memory


class CredentialEnded(Unauthorized):
    def __init__(self) -> None:
        super().__init__(
            "Your key, connection or login ended while this call waited, so nothing changed. "
            "Use a working one, or log in again."
        )


@dataclass(frozen=True, slots=True)
class Access:
    team_id: str  # never changes and is never reused, unlike the name
    team_name: str
    folder: Path
    author: str
    role: str
    quota: Quota = Quota()
    browsing: bool = False  # usage is to show what agents ask, so a person's looking around is not recorded
    # Looks the credential up again, and raises if it opens this memory no longer. None where it cannot end.
    role_now: Callable[[], str] | None = field(default=None, compare=False, repr=False)

    @property
    def can_write(self) -> bool:
        return at_least(self.role, WRITER)

    @property
    def writer(self) -> Writer:
        return Writer(self.author, self.quota, self.confirm)

    def confirm(self, needed: Role = WRITER) -> None:
        """For after a wait, in which the credential may have ended or lost its role. Blocks."""
        if self.role_now and not at_least(role := self.role_now(), needed):
            raise Forbidden(
                f"Your role became {role} while this call waited, so nothing changed. "
                f"Ask a team owner for the {needed} role."
            )
