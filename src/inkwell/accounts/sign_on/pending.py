"""Sign-ins that are away at the provider. They are kept in the database, so any replica can finish one."""

import hmac
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import delete

from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.models import PendingSignIn
from inkwell.accounts.tokens import digest, same
from inkwell.domain.errors import InvalidArgument
from inkwell.domain.times import now

LIFETIME = timedelta(minutes=15)


@dataclass(frozen=True, slots=True)
class Errand:
    """What a sign-in is for."""

    target: str = ""  # the page to go on to
    link_hash: str | None = None  # of a one-time link to spend
    login_hash: str | None = None  # of the login whose account is to be tied to the provider


@dataclass(frozen=True, slots=True)
class Trip:
    """One browser's way to the provider and back. Its secrets follow from the cookie, and are stored nowhere."""

    browser: str = field(repr=False)
    state: str

    @property
    def nonce(self) -> str:
        return self._derived("nonce")

    @property
    def code_verifier(self) -> str:
        return self._derived("code verifier")

    def _derived(self, purpose: str) -> str:
        return hmac.new(self.browser.encode(), f"{purpose}\n{self.state}".encode(), "sha256").hexdigest()


def depart(database: AdminDatabase, trip: Trip, errand: Errand) -> None:
    with database.writing() as session:
        session.execute(delete(PendingSignIn).where(PendingSignIn.expires_at <= now()))
        session.add(
            PendingSignIn(
                state_hash=digest(trip.state),
                browser_hash=digest(trip.browser),
                target=errand.target,
                link_hash=errand.link_hash,
                login_hash=errand.login_hash,
                expires_at=now() + LIFETIME,
            )
        )


def arrive(database: AdminDatabase, trip: Trip) -> Errand:
    """Works once, and only in the browser that departed."""
    with database.reading() as session:  # a stranger's guess takes no writer's turn
        pending = session.get(PendingSignIn, digest(trip.state))
    if pending and pending.expires_at > now() and same(digest(trip.browser), pending.browser_hash):
        with database.transaction() as connection:
            spend = delete(PendingSignIn).where(PendingSignIn.state_hash == pending.state_hash)
            if connection.execute(spend).rowcount:
                return Errand(pending.target, pending.link_hash, pending.login_hash)
    raise InvalidArgument(
        "This sign-in is no longer open. It was finished already, took over 15 minutes, "
        "or was started in another browser or with cookies blocked."
    )
