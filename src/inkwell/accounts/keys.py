"""A team's keys, its own and its members' personal ones: finding, issuing and ending them."""

from collections.abc import Sequence
from datetime import datetime
from itertools import count

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session, selectinload
from typing_extensions import TypedDict

from inkwell.accounts import inputs
from inkwell.accounts.audit_log import audit
from inkwell.accounts.models import ApiKey, Grant, Login, Person, Team
from inkwell.accounts.principals import RESERVED_NAMES
from inkwell.accounts.tokens import digest, new_token
from inkwell.domain.errors import Conflict, Forbidden, LimitExceeded, NotFound
from inkwell.domain.principal import Principal
from inkwell.domain.times import iso, iso_or_none, now

ACTS_AS = "acts as "
_MOST_KEYS = 1000
_MOST_PERSONAL_KEYS = 20  # for one person in one team, and apart from the team's own
_WITH_PEOPLE = selectinload(ApiKey.person).selectinload(Person.memberships)


class KeyState(TypedDict):
    id: str
    name: str
    role: str
    hint: str
    status: str
    created_at: str
    expires_at: str | None
    revoked_at: str | None
    last_used_at: str | None
    personal: bool
    person: str | None  # whom it acts as, while they have an account


class TeamKey(KeyState):
    team: str


class IssuedKey(TeamKey):
    api_key: str


def keys_of(session: Session, team: Team) -> Sequence[ApiKey]:
    return _keys(session, ApiKey.team_id == team.id)


def personal_keys(session: Session, person_id: str) -> Sequence[ApiKey]:
    return _keys(session, ApiKey.person_id == person_id)


def keys_shown_to(session: Session, person_id: str) -> list[TeamKey]:
    """The working keys that the person made or rotated, and that do not end with their account."""
    made = _keys(session, ApiKey.maker_id == person_id)
    return [team_key(key) for key in made if key.works and key.person_id != person_id]


def find_key(session: Session, team: Team, wanted: str) -> ApiKey:
    """By its id, or by the name of a working one. The team's own go before personal ones."""
    keys = keys_of(session, team)
    named = _named(keys, wanted)
    found = [key for key in keys if key.id == wanted] or [key for key in named if not key.person_id] or named
    if not found:
        raise NotFound(
            f"Team {team.name} has no key with that id, and no working one of that name. List its keys."
        )
    if len(found) > 1:
        ids = ", ".join(f"{key.id} ({key.status})" for key in found)
        why = "" if len({key.person_id for key in found}) > 1 else " while a rotation overlaps"
        raise Conflict(f"Several keys share that name{why}. Give the id: {ids}.")
    return found[0]


def issue_key(
    session: Session,
    who: Principal,
    team: Team,
    name: str,
    role: str,
    expires_at: datetime | None,
    person: Person | None = None,
) -> IssuedKey:
    team.refuse_if_revoked("keys")
    if inputs.plain_name(name) in RESERVED_NAMES:
        raise Conflict(f"The audit log uses the name {name!r} for operators. Choose another.")
    if _named(_beside(session, team, person), name):
        if person:
            raise Conflict(
                f"{person.name} already has a key named {name!r} for {team.name}. "
                "Choose another name, or revoke that key first."
            )
        raise Conflict(f"The team already has a key named {name!r}. Choose another name, or rotate that key.")
    audit(session, who.actor, "key.created", team, name, key_detail(person, role))
    return insert_key(session, who, team, name, role, expires_at, person)


def spare_name(session: Session, team: Team, person: Person) -> str:
    """For a personal key that was given none."""
    keys = _beside(session, team, person)
    names = (person.name if number == 1 else f"{person.name[:70]} {number}" for number in count(1))
    return next(name for name in names if not _named(keys, name))


def require_say_over(who: Principal, person_id: str) -> None:
    """A personal key opens the person's own space, which is closed to their team's owners."""
    if who.person_id != person_id and (who.login_hash or not who.is_operator):
        raise Forbidden(
            "A personal key opens that person's own space, so here only they can make or rotate one. "
            "They do so under Connect an agent."
        )


def key_detail(person: Person | None, *facts: str) -> str:
    """For the audit log, where it tells apart the keys that several people gave one name."""
    return ", ".join([*facts, f"{ACTS_AS}{person.name}"] if person else facts)


def insert_key(
    session: Session,
    who: Principal,
    team: Team,
    name: str,
    role: str,
    expires_at: datetime | None,
    person: Person | None = None,
) -> IssuedKey:
    if person:
        require_say_over(who, person.id)
    working = sum(key.works for key in _beside(session, team, person))
    if person and working >= _MOST_PERSONAL_KEYS:
        raise LimitExceeded(
            f"A person may have {_MOST_PERSONAL_KEYS} working keys in a team. Revoke some first."
        )
    if working >= _MOST_KEYS:
        raise LimitExceeded(f"A team may have {_MOST_KEYS:,} working keys. Revoke some first.")
    token = new_token()
    key = ApiKey(
        team=team, name=name, role=role, key_hash=digest(token), hint=token[:8], expires_at=expires_at
    )
    key.person_id, key.maker_id = person.id if person else None, who.person_id
    session.add(key)
    session.flush()
    return {**team_key(key), "api_key": token}


def revoke_key(session: Session, key: ApiKey) -> None:
    key.revoked_at = key.revoked_at or now()
    for table in (Login, Grant):
        session.execute(delete(table).where(table.key_id == key.id))


def key_state(key: ApiKey) -> KeyState:
    return {
        "id": key.id,
        "name": key.name,
        "role": key.role,
        "hint": key.hint,
        "status": "lapsed" if key.works and key.has_lapsed else key.status,
        "created_at": iso(key.created_at),
        "expires_at": iso_or_none(key.expires_at),
        "revoked_at": iso_or_none(key.revoked_at),
        "last_used_at": iso_or_none(key.last_used_at),
        "personal": bool(key.person_id),
        "person": key.person.name if key.person_id and key.person else None,
    }


def team_key(key: ApiKey) -> TeamKey:
    return {**key_state(key), "team": key.team.name}


def _keys(session: Session, *conditions: ColumnElement[bool]) -> Sequence[ApiKey]:
    query = select(ApiKey).where(*conditions).options(_WITH_PEOPLE)
    return session.scalars(query.order_by(ApiKey.created_at.desc())).all()


def _beside(session: Session, team: Team, person: Person | None) -> Sequence[ApiKey]:
    """The keys that share their names and their cap with a new one."""
    return _keys(session, ApiKey.team_id == team.id, ApiKey.person_id == (person.id if person else None))


def _named(keys: Sequence[ApiKey], name: str) -> list[ApiKey]:
    wanted = inputs.plain_name(name)
    return [key for key in keys if key.works and inputs.plain_name(key.name) == wanted]
