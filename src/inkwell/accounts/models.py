"""The tables of admin.db. A change here needs a migration; a test compares the two."""

from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar
from uuid import uuid4

from sqlalchemy import JSON, BigInteger, DateTime, Dialect, ForeignKey, Index, Integer, MetaData, Text, false
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship
from sqlalchemy.types import TypeDecorator

from inkwell.domain.actor import ActorKind
from inkwell.domain.errors import Conflict
from inkwell.domain.times import now


class Instant(TypeDecorator[datetime]):
    """Aware and in UTC on every engine; SQLite keeps no zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


Id = Annotated[str, mapped_column(primary_key=True, default=lambda: str(uuid4()))]
Part = Annotated[str, mapped_column(primary_key=True)]
Serial = Annotated[int, mapped_column(BigInteger().with_variant(Integer, "sqlite"), primary_key=True)]
Created = Annotated[datetime, mapped_column(default=now)]


def _belongs_to(table: str, **options: Any) -> Mapped[Any]:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), index=True, **options)


class Base(DeclarativeBase):
    type_annotation_map: ClassVar = {str: Text, int: BigInteger, datetime: Instant, dict[str, Any]: JSON}
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )


class Team(Base):
    __tablename__ = "teams"

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    folder: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[Created]
    suspended_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]
    # Null follows the instance's default; 0 is no limit.
    max_entries: Mapped[int | None]
    max_bytes: Mapped[int | None]
    max_rate: Mapped[int | None]
    shared_with_all: Mapped[bool] = mapped_column(default=False, server_default=false())

    @property
    def status(self) -> str:
        return "revoked" if self.revoked_at else "suspended" if self.suspended_at else "active"

    def refuse_if_revoked(self, credentials: str) -> None:
        if self.revoked_at:
            raise Conflict(
                f"Team {self.name} is revoked. An operator must resume it before it can have {credentials}."
            )


class TeamReader(Base):
    """Lets every credential of the team `reader_id` read the memory of `team_id`."""

    __tablename__ = "team_readers"

    team_id: Mapped[str] = _belongs_to("teams", primary_key=True)
    reader_id: Mapped[str] = _belongs_to("teams", primary_key=True)
    created_at: Mapped[Created]


class ApiKey(Base):
    __tablename__ = "api_keys"

    id: Mapped[Id]
    team_id: Mapped[str] = _belongs_to("teams")
    name: Mapped[str]
    role: Mapped[str]
    key_hash: Mapped[str] = mapped_column(unique=True)
    hint: Mapped[str]
    created_at: Mapped[Created]
    expires_at: Mapped[datetime | None]
    rotated_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]
    last_used_at: Mapped[datetime | None]
    # No foreign keys: the key of someone who was removed stays listed, and must never pass for the team's own.
    person_id: Mapped[str | None] = mapped_column(index=True)  # whom it acts as
    maker_id: Mapped[str | None]  # the person who was shown it

    team: Mapped[Team] = relationship(lazy="joined", innerjoin=True)
    person: Mapped["Person | None"] = relationship(
        primaryjoin="foreign(ApiKey.person_id) == Person.id", viewonly=True
    )

    @property
    def works(self) -> bool:
        if self.person_id and not (self.person and self.team_id in self.person.roles):
            return False
        return not self.revoked_at and not (self.expires_at and self.expires_at <= now())

    @property
    def has_lapsed(self) -> bool:
        """Apart from `works`, since a sign-in ends it."""
        return bool(self.person_id and self.person and self.person.has_lapsed)

    @property
    def status(self) -> str:
        if self.works:
            return "retiring" if self.rotated_at else "active"
        return "revoked" if self.revoked_at else "expired"


class Person(Base):
    __tablename__ = "people"
    __table_args__ = (Index(None, "issuer", "subject", unique=True),)

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]  # empty for someone who has none
    is_operator: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]
    last_login_at: Mapped[datetime | None]
    # Of their own space. Null follows the instance's default; 0 is no limit.
    max_entries: Mapped[int | None]
    max_bytes: Mapped[int | None]
    # Who they are at the identity provider, if they are tied to one. Then they have no password.
    issuer: Mapped[str | None]
    subject: Mapped[str | None]
    vouched_at: Mapped[datetime | None]  # their last sign-in through it; null if that was refused
    lapses_at: Mapped[datetime | None]
    operator_by_group: Mapped[bool] = mapped_column(default=False, server_default=false())
    spent_link_hash: Mapped[str | None]  # of the last link that they used, to know its form if it comes again

    memberships: Mapped[list["Membership"]] = relationship(viewonly=True)

    @property
    def has_lapsed(self) -> bool:
        return bool(self.lapses_at and self.lapses_at <= now())

    @property
    def roles(self) -> dict[str, str]:
        return {membership.team_id: membership.role for membership in self.memberships}


class FormerPerson(Base):
    """Someone who was removed, for as long as their space waits to be exported or erased."""

    __tablename__ = "former_people"

    id: Mapped[Part]
    name: Mapped[str]
    removed_at: Mapped[Created]


class Membership(Base):
    __tablename__ = "memberships"

    team_id: Mapped[str] = _belongs_to("teams", primary_key=True)
    person_id: Mapped[str] = _belongs_to("people", primary_key=True)
    role: Mapped[str]
    created_at: Mapped[Created]
    # As of the last sign-in through the provider, when `role` became the greater of the two.
    group_role: Mapped[str | None]
    hand_role: Mapped[str | None]

    team: Mapped[Team] = relationship()
    person: Mapped[Person] = relationship()


class Link(Base):
    """A one-time link: a password reset if it names a person, else an invitation."""

    __tablename__ = "links"

    id: Mapped[Id]
    token_hash: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    role: Mapped[str]
    team_id: Mapped[str | None] = _belongs_to("teams")
    person_id: Mapped[str | None] = _belongs_to("people")
    issuer_id: Mapped[str | None] = _belongs_to("people")
    admin_fingerprint: Mapped[str | None]  # if the admin key issued it
    created_at: Mapped[Created]
    expires_at: Mapped[datetime]

    team: Mapped[Team | None] = relationship(lazy="joined")


class Backed:
    """Stands on exactly one credential, and counts only while that one does."""

    person_id: Mapped[str | None] = _belongs_to("people")
    key_id: Mapped[str | None] = _belongs_to("api_keys")
    admin_fingerprint: Mapped[str | None]


class Login(Backed, Base):
    __tablename__ = "logins"

    token_hash: Mapped[Part]
    created_at: Mapped[Created]
    last_seen_at: Mapped[Created]


class PendingSignIn(Base):
    """A browser that was sent to the identity provider."""

    __tablename__ = "pending_sign_ins"

    state_hash: Mapped[Part]
    browser_hash: Mapped[str]
    target: Mapped[str]
    link_hash: Mapped[str | None]
    login_hash: Mapped[str | None]
    expires_at: Mapped[datetime] = mapped_column(index=True)


class Attempt(Base):
    """One try at something throttled."""

    __tablename__ = "attempts"

    id: Mapped[Serial]
    bucket: Mapped[str] = mapped_column(index=True)
    expires_at: Mapped[datetime] = mapped_column(index=True)


class OAuthClient(Base):
    __tablename__ = "oauth_clients"

    id: Mapped[Id]
    name: Mapped[str]
    secret_hash: Mapped[str | None]
    registration: Mapped[dict[str, Any]]
    created_at: Mapped[Created]
    approved_at: Mapped[datetime | None]


class Grant(Backed, Base):
    """Someone's consent that an OAuth client may use one team."""

    __tablename__ = "oauth_grants"

    id: Mapped[Id]
    client_id: Mapped[str] = _belongs_to("oauth_clients")
    team_id: Mapped[str] = _belongs_to("teams")
    role: Mapped[str]
    granted_by: Mapped[str]
    resource: Mapped[str]
    created_at: Mapped[Created]
    expires_at: Mapped[datetime]
    last_used_at: Mapped[datetime | None]
    # In their own space and their other teams. A consent that is older than spaces was for the one team.
    acts_as_giver: Mapped[bool] = mapped_column(default=True, server_default=false())

    client: Mapped[OAuthClient] = relationship(lazy="joined", innerjoin=True)
    team: Mapped[Team] = relationship(lazy="joined", innerjoin=True)

    @property
    def author(self) -> str:
        return f"{self.granted_by} via {self.client.name}"


class OAuthToken(Base):
    """An authorization code, access token or refresh token. A spent one is kept to notice its reuse."""

    __tablename__ = "oauth_tokens"

    token_hash: Mapped[Part]
    grant_id: Mapped[str] = _belongs_to("oauth_grants")
    kind: Mapped[str]
    details: Mapped[dict[str, Any]]
    expires_at: Mapped[datetime] = mapped_column(index=True)
    spent_at: Mapped[datetime | None]

    grant: Mapped[Grant] = relationship(lazy="joined", innerjoin=True)


# No foreign keys below: the audit log outlives a team, and single-user mode has no team row.


class AuditEvent(Base):
    __tablename__ = "audit_events"
    __table_args__ = (Index(None, "team_id", "at"), Index(None, "team_name", "at"))

    id: Mapped[Serial]
    at: Mapped[Created] = mapped_column(index=True)
    team_id: Mapped[str | None]
    team_name: Mapped[str]
    actor: Mapped[str]
    actor_kind: Mapped[ActorKind | None] = mapped_column(Text)  # null in rows that are older than the column
    actor_id: Mapped[str | None]  # of the key or the grant
    action: Mapped[str]
    target: Mapped[str]
    detail: Mapped[str]


class CallCount(Base):
    __tablename__ = "usage_calls"

    team_id: Mapped[Part]
    hour: Mapped[datetime] = mapped_column(primary_key=True)
    tool: Mapped[Part]
    calls: Mapped[int]
    errors: Mapped[int]
    seconds: Mapped[float]
    last_at: Mapped[datetime]


class EntryUse(Base):
    __tablename__ = "usage_entries"

    team_id: Mapped[Part]
    entry_id: Mapped[Part]
    recalls: Mapped[int]
    hits: Mapped[int]
    last_at: Mapped[datetime]


class MissedSearch(Base):
    __tablename__ = "usage_misses"

    team_id: Mapped[Part]
    query: Mapped[Part]  # with its day: see usage/misses.py
    empty: Mapped[int]
    low_confidence: Mapped[int]
    last_at: Mapped[datetime]


class Change(Base):
    """Files that a replica was about to write. Only PostgreSQL gets these rows."""

    __tablename__ = "changes"

    team_id: Mapped[Part]
    number: Mapped[int] = mapped_column(primary_key=True)
    token: Mapped[str]  # random, as a database that was rolled back hands out its numbers again
    paths: Mapped[str]  # a JSON list, or null for any file
    erases: Mapped[bool]
