"""The rows of someone who leaves: first the account goes, later what was kept for their space."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from inkwell.accounts.audit_log import audit
from inkwell.accounts.keys import personal_keys, revoke_key
from inkwell.accounts.models import AuditEvent, FormerPerson, Person
from inkwell.accounts.team_return import remove_usage
from inkwell.domain.actor import Actor

_ERASED = "space.erased"


def remove_account(session: Session, actor: Actor, person: Person) -> None:
    """Their memberships, logins, grants and links go with the row."""
    for key in personal_keys(session, person.id):
        revoke_key(session, key)
    for membership in person.memberships:
        audit(session, actor, "member.removed", membership.team, person.name)
    audit(session, actor, "person.removed", None, person.name)
    session.add(FormerPerson(id=person.id, name=person.name))
    session.delete(person)


def erase_rows(session: Session, actor: Actor, person_id: str, name: str) -> None:
    remove_usage(session, person_id)
    session.execute(delete(FormerPerson).where(FormerPerson.id == person_id))
    audit(session, actor, _ERASED, None, name, person_id)


def erased_spaces(session: Session) -> set[str]:
    """The ids, as far back as the audit log goes."""
    return set(session.scalars(select(AuditEvent.detail).where(AuditEvent.action == _ERASED)))


def holders_names(session: Session) -> dict[str, str]:
    """Of everyone who may have a space, present or former, by id."""
    everyone = select(Person.id, Person.name).union(select(FormerPerson.id, FormerPerson.name))
    return dict(session.execute(everyone).all())
