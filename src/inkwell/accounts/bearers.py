"""What a bearer token stands for. Read from the database on every request, so a revocation is immediate."""

from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, bindparam, or_, select

from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.models import ApiKey, Membership, Person, Team
from inkwell.accounts.oauth_tokens import find_token
from inkwell.accounts.principals import behind
from inkwell.accounts.sign_on.lapse import Lapsed, has_lapsed
from inkwell.accounts.tokens import digest
from inkwell.domain.actor import Actor, ActorKind
from inkwell.domain.principal import Holder
from inkwell.domain.roles import lesser
from inkwell.domain.times import now

# Built once and run without the ORM: this is on the path of every call.
_WORKING_KEY = (
    select(
        ApiKey.id, ApiKey.name, ApiKey.role, ApiKey.last_used_at, ApiKey.person_id, *Team.__table__.columns
    )
    .join(Team)
    .where(ApiKey.key_hash == bindparam("key_hash"), ApiKey.revoked_at.is_(None))
    .where(or_(ApiKey.expires_at.is_(None), ApiKey.expires_at > bindparam("now")))
)
_MEMBERSHIPS = (
    select(
        Person.name,
        Person.max_entries,
        Person.max_bytes,
        Person.lapses_at,
        Membership.team_id,
        Membership.role,
    )
    .join(Membership)
    .where(Person.id == bindparam("person_id"))
)
_TEAM_FIELDS = Team.__table__.columns.keys()


@dataclass(frozen=True, slots=True)
class Bearer:
    credential_id: str  # of the key or the grant
    author: str
    role: str
    last_used_at: datetime | None
    team: Team
    holder: Holder | None = None
    kind: ActorKind = "key"

    @property
    def actor(self) -> Actor:
        return Actor(self.author, self.kind, self.credential_id)


def key_bearer(database: AdminDatabase, token: str) -> Bearer | None:
    with database.connect() as connection:
        row = connection.execute(_WORKING_KEY, {"key_hash": digest(token), "now": now()}).first()
        if row is None:
            return None
        key_id, name, role, last_used_at, person_id, *team = row
        bearer = Bearer(key_id, name, role, last_used_at, Team(**dict(zip(_TEAM_FIELDS, team, strict=True))))
        return _as_its_person(connection, bearer, person_id) if person_id else bearer


def _as_its_person(connection: Connection, key: Bearer, person_id: str) -> Bearer | None:
    rows = connection.execute(_MEMBERSHIPS, {"person_id": person_id}).all()
    roles = {row.team_id: row.role for row in rows}
    if key.team.id not in roles:
        return None
    person = rows[0]
    if person.lapses_at and person.lapses_at <= now():
        raise Lapsed
    holder = Holder(person_id, roles, max_entries=person.max_entries, max_bytes=person.max_bytes)
    role = lesser(key.role, roles[key.team.id])
    return replace(key, author=person.name, role=role, holder=holder.at_most(key.role))


def oauth_bearer(database: AdminDatabase, token: str, resource: str, admin_key: str) -> Bearer | None:
    with database.reading() as session:
        access = find_token(session, token, "access")
        if not access or access.grant.resource != resource:
            return None
        grant = access.grant
        giver = behind(session, grant, admin_key)
        if not giver or not (held := giver.role_in(grant.team_id)):
            return None
        if has_lapsed(session, grant):
            raise Lapsed
        ceiling = lesser(access.details["role"], grant.role)
        holder = giver.holder.at_most(ceiling) if giver.holder and grant.acts_as_giver else None
        return Bearer(
            grant.id,
            grant.author,
            lesser(ceiling, held),
            grant.last_used_at,
            grant.team,
            holder,
            "connection",
        )
