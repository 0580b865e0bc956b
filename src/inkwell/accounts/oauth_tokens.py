"""The tokens of an OAuth grant: a code, then pairs of access and refresh tokens. All are stored hashed."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from inkwell.accounts.audit_log import audit
from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.models import Grant, OAuthToken
from inkwell.accounts.principals import behind
from inkwell.accounts.sign_on.lapse import Lapsed, has_lapsed
from inkwell.accounts.tokens import digest, new_token
from inkwell.domain.actor import Actor
from inkwell.domain.roles import lesser
from inkwell.domain.times import now

LIFETIMES = {"code": timedelta(minutes=5), "access": timedelta(hours=1), "refresh": timedelta(days=90)}
# Clients refresh once for each parallel call or open window, and some repeat a refresh minutes later.
_REFRESH_GRACE = timedelta(minutes=15)
# Each repeat gets a pair of its own, since only digests are kept. Most of those are never used.
_MOST_UNSPENT = 1000
# Spent tokens are kept until they expire. A client that refreshes hourly needs a tenth of this.
_MOST_TOKENS = 25_000


@dataclass(frozen=True, slots=True)
class TokenPair:
    access: str
    refresh: str
    role: str


class OAuthTokens:
    def __init__(self, database: AdminDatabase, admin_key: str) -> None:
        self._database = database
        self._admin_key = admin_key

    def find(self, token: str, kind: str) -> OAuthToken | None:
        """Finds a spent one too, so that `exchange` can notice its reuse."""
        with self._database.reading() as session:
            return find_token(session, token, kind)

    def exchange(self, token: str, kind: str, role: str) -> TokenPair | None:
        """Spends a code or a refresh token. `role` can only narrow the new access token."""
        with self._database.writing() as session:
            spent = find_token(session, token, kind)
            if spent is None:
                return None
            grant = spent.grant
            if spent.spent_at and not (kind == "refresh" and now() - spent.spent_at <= _REFRESH_GRACE):
                # Either this caller or the earlier one is a thief, and nothing tells which.
                _end(session, grant, f"a {'refresh token' if kind == 'refresh' else kind} was used twice")
                return None
            held = held_role(session, grant, self._admin_key)
            if not held:
                return None
            if has_lapsed(session, grant):
                raise Lapsed
            spent.spent_at = spent.spent_at or now()  # a repeat does not prolong the grace
            _sweep(session, grant)
            if (
                session.scalar(select(func.count()).where(OAuthToken.grant_id == grant.id)) or 0
            ) >= _MOST_TOKENS:
                _end(session, grant, "the client refreshed too often")
                return None
            grant.expires_at = now() + LIFETIMES["refresh"]
            role = lesser(role, held)
            access = issue_token(session, grant, "access", {"role": role})
            return TokenPair(access, issue_token(session, grant, "refresh", {}), role)

    def give_up(self, token: str) -> None:
        """A client that revokes either of its tokens ends the whole grant."""
        with self._database.writing() as session:
            if found := session.get(OAuthToken, digest(token)):
                _end(session, found.grant, "the client disconnected")


def held_role(session: Session, grant: Grant, admin_key: str) -> str | None:
    """A grant never gives more than its giver has now."""
    giver = behind(session, grant, admin_key)
    role = giver.role_in(grant.team_id) if giver else None
    return role and lesser(role, grant.role)


def issue_token(session: Session, grant: Grant, kind: str, details: dict[str, Any]) -> str:
    token, expires_at = new_token(), now() + LIFETIMES[kind]
    session.add(
        OAuthToken(token_hash=digest(token), grant=grant, kind=kind, details=details, expires_at=expires_at)
    )
    return token


def find_token(session: Session, token: str, kind: str) -> OAuthToken | None:
    found = session.get(OAuthToken, digest(token))
    return found if found and found.kind == kind and found.expires_at > now() else None


def _sweep(session: Session, grant: Grant) -> None:
    """Leaves room for one more pair. A spent token never makes way: a thief could flush out the evidence."""
    session.execute(delete(OAuthToken).where(OAuthToken.expires_at <= now()))
    for kind in ("access", "refresh"):
        unspent = select(OAuthToken.token_hash).filter_by(grant_id=grant.id, kind=kind, spent_at=None)
        oldest = unspent.order_by(OAuthToken.expires_at.desc()).offset(_MOST_UNSPENT - 1)
        session.execute(delete(OAuthToken).where(OAuthToken.token_hash.in_(oldest)))


def _end(session: Session, grant: Grant, reason: str) -> None:
    audit(
        session,
        Actor(grant.author, "connection", grant.id),
        "grant.revoked",
        grant.team,
        grant.client.name,
        reason,
    )
    session.delete(grant)
