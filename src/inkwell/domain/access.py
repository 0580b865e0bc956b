"""What a credential comes down to in each memory that it opens. It alone picks the folders."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from inkwell.domain.actor import Actor, ActorKind
from inkwell.domain.errors import Forbidden, NotFound, Unauthorized
from inkwell.domain.quota import Quota, Writer
from inkwell.domain.request import shown
from inkwell.domain.roles import WRITER, Role, at_least
from inkwell.domain.team_names import PERSONAL

LOCAL_TEAM = "local"  # the id of a single user's one memory


class CredentialEnded(Unauthorized):
    def __init__(self) -> None:
        super().__init__(
            "Your key, connection or login ended while this call waited, so nothing changed. "
            "Use a working one, or log in again."
        )


@dataclass(frozen=True, slots=True)
class Access:
    team_id: str  # or the person's, for their own space; unlike a name, it never changes and is never reused
    team_name: str
    folder: Path
    author: str
    role: str
    quota: Quota = Quota()
    browsing: bool = False  # usage is to show what agents ask, so a person's looking around is not recorded
    # Looks the credential up again, and raises if it opens this memory no longer. None where it cannot end.
    role_now: Callable[[], str] | None = field(default=None, compare=False, repr=False)
    is_personal: bool = False
    # The other spaces in reach of a credential whose team this is: the person's own first, then shared teams.
    others: tuple["Access", ...] = ()
    # What stands behind `author`, on the credential's own team.
    actor_kind: ActorKind | None = None
    credential_id: str | None = None

    @property
    def actor(self) -> Actor:
        return Actor(self.author, self.actor_kind, self.credential_id)

    @property
    def reach(self) -> tuple["Access", ...]:
        return (self, *self.others)

    def name_of(self, space: "Access") -> str:
        """What this credential calls one of the spaces in its reach."""
        if space.is_personal or space.team_id == LOCAL_TEAM:
            return PERSONAL
        # A team may be older than the rule on that name.
        clashes = space.team_name == PERSONAL and any(other.is_personal for other in self.others)
        return f"team:{PERSONAL}" if clashes else space.team_name

    def space(self, name: str) -> "Access":
        """One out of reach looks as if it did not exist."""
        by_name = {self.name_of(space): space for space in self.reach}
        if found := by_name.get(name.lower()):
            return found
        why = " Only a person's own key, connection or login has one." if name.lower() == PERSONAL else ""
        raise NotFound(
            f"No space named {shown(name)} is in your reach.{why} Pass one of: {', '.join(by_name)}.",
            argument="space",
            spaces=list(by_name),
        )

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
