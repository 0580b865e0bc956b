"""What every administrative operation starts from: its caller's role, a transaction, and checked fields."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator
from sqlalchemy.orm import Session

from inkwell.accounts import inputs
from inkwell.accounts.audit_log import audit
from inkwell.accounts.models import Person, Team
from inkwell.accounts.principals import find_team
from inkwell.accounts.standing import as_of_now
from inkwell.domain.errors import Forbidden, InvalidArgument
from inkwell.domain.principal import Principal
from inkwell.domain.request import Arguments, Request, about
from inkwell.domain.roles import AGENT_ROLES, MEMBER_ROLES, READER
from inkwell.operations.declaration import AnyOperation
from inkwell.teams.host import Host
from inkwell.teams.instance import Instance


def checked(check: Callable[[object, str], object]) -> BeforeValidator:
    """`check` gets the value and the field's name, and raises InvalidArgument."""
    return BeforeValidator(lambda value, info: check(value, info.field_name))


Label = Annotated[str, BeforeValidator(inputs.label)]
AgentRole = Annotated[
    Literal["reader", "writer"], BeforeValidator(lambda role: inputs.role(role, AGENT_ROLES))
]
MemberRole = Annotated[
    Literal["reader", "writer", "owner"], BeforeValidator(lambda role: inputs.role(role, MEMBER_ROLES))
]


class AdminRequest(Request):
    @classmethod
    def parse(cls, arguments: Arguments) -> Self:
        """Here null and "" are values: they reset a limit, and are no name."""
        for name in cls.required():
            if name not in arguments:
                raise InvalidArgument(f"The field {name} is missing. Add it.")
        return cls.model_validate(arguments)


class OnTeam(AdminRequest):
    """The operation's role is needed in this team."""

    team: Annotated[str, about("The team's name")]


@dataclass(frozen=True, slots=True)
class AdminCall:
    instance: Instance
    who: Principal
    session: Session  # a change commits with its audit row
    commit: Callable[[], None]  # ends `session`; no connection may be held while waiting for a memory
    named_team: Team | None

    @property
    def team(self) -> Team:
        assert self.named_team, "only for a request that is OnTeam"
        return self.named_team

    def person(self) -> Person:
        """The caller's own account. A key has none, not even one that acts as a person."""
        person = self.session.get(Person, self.who.person_id) if self.who.person_id else None
        if person is None:
            raise Forbidden("You are logged in with a key. Log in with your own account to do this.")
        return person

    def audit(self, action: str, target: str, detail: str = "") -> None:
        audit(self.session, self.who.actor, action, self.named_team, target, detail)


@contextmanager
def admitted(
    host: Host, operation: AnyOperation, who: Principal, arguments: Arguments
) -> Iterator[AdminCall]:
    """Without a team to hold a role in, all but a reader's operations are the operators'."""
    assert isinstance(host, Instance)
    if operation.role != READER and not (issubclass(operation.request, OnTeam) or arguments.get("team")):
        _require_operator(who)  # before it queues for the writers' turn
    with ExitStack() as transaction:
        reads = operation.method == "GET"
        opening = host.database.reading() if reads else host.database.writing(urgent=True)
        session, team = transaction.enter_context(opening), None
        if not reads:  # in the writers' turn, so no revocation comes between this and the change
            who = as_of_now(session, who, host.settings.admin_api_key)
        if issubclass(operation.request, OnTeam) or (arguments.get("team") and not who.is_operator):
            team = find_team(session, who, str(arguments.get("team", "")), operation.role)
        elif operation.role != READER:
            _require_operator(who)
        yield AdminCall(host, who, session, transaction.close, team)


def _require_operator(who: Principal) -> None:
    if not who.is_operator:
        raise Forbidden("Only an operator of this Inkwell may do that. Ask one.")
