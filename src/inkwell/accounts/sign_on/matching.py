"""Finds or makes the person whom a provider has vouched for.

Only the issuer and the subject identify someone. A name or an address never opens an account that was in use.
"""

from itertools import count

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from inkwell.accounts import inputs
from inkwell.accounts.audit_log import audit
from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.keys import personal_keys, revoke_key
from inkwell.accounts.links import accept_invitation, find_link, set_password
from inkwell.accounts.models import Link, Login, Person
from inkwell.accounts.principals import PROVIDER_NAME, RESERVED_NAMES, of_person
from inkwell.accounts.sign_on.groups import apply_groups
from inkwell.accounts.sign_on.identity import Identity, refusal
from inkwell.accounts.sign_on.lapse import lapse_time
from inkwell.accounts.sign_on.pending import Errand
from inkwell.domain.errors import Conflict, Forbidden
from inkwell.domain.group_rules import group_rules
from inkwell.domain.principal import Principal
from inkwell.domain.times import now
from inkwell.settings import Settings

_LONGEST_STEM = 74  # leaves room for a number


def sign_in(database: AdminDatabase, settings: Settings, identity: Identity, errand: Errand) -> Principal:
    if reason := refusal(identity, settings):
        _turn_away(database, identity, reason)
        raise Forbidden(f"The account {_stem(identity)} {reason}. Use another account, or ask the operator.")
    with database.writing() as session:
        link = find_link(session, errand.link_hash) if errand.link_hash else None
        if errand.login_hash:
            person = _tie_logged_in(session, identity, errand.login_hash)
        elif link and link.person_id:
            person = _tie_by_reset(session, identity, link)
        else:
            person = _tied_to(session, identity) or _claim(session, identity) or _make(session, identity)
            if link:
                accept_invitation(session, link, person)
        person.vouched_at = now()
        person.lapses_at = lapse_time(person.vouched_at, settings.oidc_lapse_days)
        apply_groups(session, person, identity.groups, group_rules(settings.oidc_groups))
        return of_person(person)


def _turn_away(database: AdminDatabase, identity: Identity, reason: str) -> None:
    """Someone who may no longer sign in lapses now. A stranger leaves no row."""
    with database.writing() as session:
        if person := _tied_to(session, identity):
            person.vouched_at, person.lapses_at = None, now()
            audit(session, PROVIDER_NAME, "login.refused", None, person.name, reason)


def _tied_to(session: Session, identity: Identity) -> Person | None:
    return session.scalar(select(Person).filter_by(issuer=identity.issuer, subject=identity.subject))


def _claim(session: Session, identity: Identity) -> Person | None:
    """The account that an operator made ahead under this address, if nobody has ever opened it."""
    unopened = select(Person).filter_by(password_hash="", subject=None, last_login_at=None)
    person = session.scalar(unopened.filter_by(name=identity.verified_email))
    if person:
        _tie(session, person, identity, "by its verified address")
    return person


def _make(session: Session, identity: Identity) -> Person:
    stem = _stem(identity)
    names = (stem if number == 1 else f"{stem} ({number})" for number in count(1))
    name = next(name for name in names if not _is_taken(session, name))
    person = Person(name=name, password_hash="", issuer=identity.issuer, subject=identity.subject)
    session.add(person)
    session.flush()
    audit(session, PROVIDER_NAME, "person.added", None, name, f"subject {inputs.shown(identity.subject)}")
    return person


def _tie_logged_in(session: Session, identity: Identity, login_hash: str) -> Person:
    login = session.get(Login, login_hash)
    if not (login and login.person_id):
        raise Conflict("Your login ended while you were at the identity provider. Log in and link again.")
    person = session.get_one(Person, login.person_id)
    _tie(session, person, identity, "with its password")
    return person


def _tie_by_reset(session: Session, identity: Identity, link: Link) -> Person:
    person = session.get_one(Person, link.person_id)
    _tie(session, person, identity, "by a reset link")
    person.spent_link_hash = link.token_hash
    set_password(session, person, "")
    # Or someone could hand over an account to which they have kept a key.
    for key in personal_keys(session, person.id):
        revoke_key(session, key)
    return person


def _tie(session: Session, person: Person, identity: Identity, how: str) -> None:
    """From now on the provider is the only way in, so that its rules and its leavers count here."""
    other = _tied_to(session, identity)
    if other and other is not person:
        raise Conflict(
            f"That account at the identity provider already signs in here as {other.name}. "
            f"Ask an operator to remove {other.name} if it was made by mistake, then try again."
        )
    person.issuer, person.subject, person.password_hash = identity.issuer, identity.subject, ""
    for table in (Login, Link):
        session.execute(delete(table).where(table.person_id == person.id))
    detail = f"{how}, to subject {inputs.shown(identity.subject)}"
    audit(session, person.name, "person.linked", None, person.name, detail)


def _stem(identity: Identity) -> str:
    return inputs.plain_name(inputs.shown(identity.name))[:_LONGEST_STEM].strip() or "someone"


def _is_taken(session: Session, name: str) -> bool:
    return name in RESERVED_NAMES or session.scalar(select(Person.id).filter_by(name=name)) is not None
