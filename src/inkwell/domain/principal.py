"""Who is asking, and what role that gives them in a team."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from inkwell.domain.actor import Actor
from inkwell.domain.roles import OPERATOR, WRITER, at_least, lesser


@dataclass(frozen=True, slots=True)
class Holder:
    """The person whom a credential acts as, in memories. It gives no say in the console."""

    id: str
    roles: Mapping[str, str]  # their memberships, by team id
    ceiling: str = WRITER  # the most that this credential may do anywhere
    max_entries: int | None = None
    max_bytes: int | None = None

    def at_most(self, role: str) -> "Holder":
        return replace(self, ceiling=lesser(self.ceiling, role))


@dataclass(frozen=True, slots=True)
class Principal:
    name: str
    is_operator: bool = False
    roles: Mapping[str, str] = field(default_factory=dict)  # by team id
    person_id: str | None = None
    key_id: str | None = None
    admin_fingerprint: str | None = None
    password_hash: str = field(default="", repr=False)
    login_hash: str = field(default="", repr=False)  # of the browser login that they came by
    holder: Holder | None = None

    @property
    def actor(self) -> Actor:
        return Actor(
            self.name, "key" if self.key_id else "person" if self.person_id else "system", self.key_id
        )

    def through(self, login_hash: str) -> "Principal":
        return replace(self, login_hash=login_hash)

    def role_in(self, team_id: str) -> str | None:
        return OPERATOR if self.is_operator else self.roles.get(team_id)

    def holds(self, team_id: str, needed: str) -> bool:
        role = self.role_in(team_id)
        return role is not None and at_least(role, needed)

    def backing(self) -> dict[str, str | None]:
        """The columns of a `Backed` row that stands on this principal's credential."""
        return {
            "person_id": self.person_id,
            "key_id": self.key_id,
            "admin_fingerprint": self.admin_fingerprint,
        }

    def backs(self, row: object) -> bool:
        return all(getattr(row, column) == value for column, value in self.backing().items())


# Whoever can run the command line on the data folder holds all of it anyway.
COMMAND_LINE = Principal("command line", is_operator=True)
