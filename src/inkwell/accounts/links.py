"""One-time links, by which people join and reset passwords without a mail server.

An invitation belongs to whoever opens it, not to a name. Otherwise one team's owner could claim a name and
wait for another team to invite it.
"""

from typing import Literal

from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session
from typing_extensions import TypedDict

from inkwell.accounts import inputs, passwords
from inkwell.accounts.audit_log import audit
from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.keys import personal_keys, revoke_key
from inkwell.accounts.models import Grant, Link, Login, Membership, Person
from inkwell.accounts.principals import RESERVED_NAMES, of_person
from inkwell.accounts.tokens import digest, fingerprint
from inkwell.domain.errors import Conflict, NotFound
from inkwell.domain.principal import Principal
from inkwell.domain.roles import OWNER, at_least
from inkwell.domain.times import iso, now


class LinkState(TypedDict):
    id: str
    purpose: Literal["invitation", "reset"]
    name: str
    team: str | None
    role: str | None
    created_at: str
    expires_at: str


def look_at_link(database: AdminDatabase, token: str) -> LinkState:
    with database.reading() as session:
        return link_state(find_link(session, digest(token)))


def who_spent(database: AdminDatabase, token: str) -> Principal | None:
    with database.reading() as session:
        person = session.scalar(select(Person).filter_by(spent_link_hash=digest(token)))
        return of_person(person) if person else None


def join_with_password(database: AdminDatabase, token: str, name: str, password: str) -> Principal:
    """Makes the invited person's account, or sets the password that the link resets. A refusal spends nothing."""
    look_at_link(database, token)
    password_hash = passwords.hash_new_password(password)
    with database.writing() as session:
        link = find_link(session, digest(token))
        if link.person_id:
            person = session.get_one(Person, link.person_id)
            if person.subject:
                person.issuer = person.subject = person.vouched_at = person.lapses_at = None
                audit(session, person.name, "person.unlinked", None, person.name)
            person.spent_link_hash = link.token_hash
            set_password(session, person, password_hash)
            audit(session, person.name, "password.reset", link.team, person.name)
            return of_person(person)
        name = inputs.plain_name(inputs.label(name))
        if name in RESERVED_NAMES or session.scalar(select(Person).where(Person.name == name)):
            raise Conflict("That name is taken. Choose another; if it is yours, log in to join with it.")
        person = Person(name=name, password_hash=password_hash)
        session.add(person)
        session.flush()
        return accept_invitation(session, link, person)


def join_with_account(database: AdminDatabase, token: str, who: Principal) -> Principal:
    with database.writing() as session:
        link = find_link(session, digest(token))
        person = session.get(Person, who.person_id) if who.person_id else None
        if link.person_id or not person:
            raise Conflict(
                "This link cannot be added to your present login. Open it again and set a password."
            )
        return accept_invitation(session, link, person)


def set_password(session: Session, person: Person, password_hash: str) -> None:
    """Ends all that the old password opened or issued, since it may have been stolen."""
    for key in personal_keys(session, person.id):
        if key.maker_id == person.id:
            revoke_key(session, key)
    person.password_hash = password_hash
    for table in (Login, Grant, Link):
        session.execute(delete(table).where(table.person_id == person.id))
    session.execute(delete(Link).where(Link.issuer_id == person.id))


def end_links_of_earlier_admin_keys(database: AdminDatabase, admin_key: str) -> None:
    with database.reading() as session:
        issuers = set(session.scalars(select(Link.admin_fingerprint))) - {None}
    if issuers and (earlier := issuers - {fingerprint(admin_key)}):
        with database.writing(urgent=True) as session:
            session.execute(delete(Link).where(Link.admin_fingerprint.in_(earlier)))


def roles_changed(session: Session, person: Person) -> Principal:
    """Ends the keys, grants and links that rested on what the person was before."""
    session.flush()
    session.expire(person, ["memberships"])
    who = of_person(person)
    for key in personal_keys(session, person.id):
        if key.team_id not in who.roles:  # for good, so that it does not wake when they rejoin
            revoke_key(session, key)
    # A reset link is as strong as the account, and its issuer may not have a say in the new role.
    stale = [Link.person_id == person.id]
    if not who.is_operator:
        owned = [team_id for team_id, role in who.roles.items() if role == OWNER]
        unbacked = or_(Link.person_id.is_not(None), Link.team_id.is_(None), Link.team_id.not_in(owned))
        stale.append((Link.issuer_id == person.id) & unbacked)
        session.execute(delete(Grant).where(Grant.person_id == person.id, Grant.team_id.not_in(who.roles)))
    session.execute(delete(Link).where(or_(*stale)))
    return who


def accept_invitation(session: Session, link: Link, person: Person) -> Principal:
    if link.team_id is None:
        person.is_operator, person.operator_by_group = True, False
    elif not (membership := session.get(Membership, (link.team_id, person.id))):
        session.add(Membership(team_id=link.team_id, person_id=person.id, role=link.role))
    elif at_least(link.role, membership.role):
        membership.role = membership.hand_role = link.role
    audit(session, person.name, "invitation.accepted", link.team, link.name, link.role)
    person.spent_link_hash = link.token_hash
    session.delete(link)
    return roles_changed(session, person)


def find_link(session: Session, token_hash: str) -> Link:
    link = session.scalar(select(Link).where(Link.token_hash == token_hash, Link.expires_at > now()))
    if link is None or _is_an_owners_reset(session, link):
        raise NotFound("This link has been used, has expired or was cancelled. Ask for a new one.")
    return link


def _is_an_owners_reset(session: Session, link: Link) -> bool:
    """Earlier releases let owners make one. It would open the member's own space."""
    return bool(link.person_id and link.issuer_id and not session.get_one(Person, link.issuer_id).is_operator)


def link_state(link: Link) -> LinkState:
    return {
        "id": link.id,
        "purpose": "reset" if link.person_id else "invitation",
        "name": link.name,
        "team": link.team.name if link.team else None,
        "role": link.role or None,
        "created_at": iso(link.created_at),
        "expires_at": iso(link.expires_at),
    }
