"""Bounds how often one address may try something. Counted in the database, so every replica agrees.

No bucket is keyed by a name alone: failures at one address never keep anyone out at another.
"""

import math
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from inkwell.accounts.addresses import network_of
from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.models import Attempt
from inkwell.accounts.tokens import digest
from inkwell.domain.errors import RateLimited
from inkwell.domain.times import now

_WINDOW = timedelta(minutes=15)
_DRIFT = timedelta(seconds=5)  # between the clocks of replicas


@dataclass(frozen=True, slots=True)
class Bucket:
    what: str  # as a refusal names it
    most: int
    address: str
    subject: str = ""

    @property
    def key(self) -> str:
        # Hashed, since people type passwords into name fields.
        return digest(f"{self.what}\n{network_of(self.address)}\n{self.subject}")


class Throttle:
    def __init__(self, database: AdminDatabase) -> None:
        self._database = database

    def count(self, *buckets: Bucket) -> list[int]:
        """Count a try before it is judged, so that parallel ones cannot pass the limit together."""
        too_late = Attempt.expires_at > now() + _WINDOW + _DRIFT
        with self._database.reading() as session:  # a flood is refused without taking the writers' turn
            clock_went_back = session.scalar(select(Attempt.id).where(too_late).limit(1)) is not None
            if not clock_went_back:
                _refuse_if_full(session, buckets)
        if clock_went_back:
            with self._database.writing() as session:
                session.execute(update(Attempt).where(too_late).values(expires_at=now() + _WINDOW))
        with self._database.writing() as session:
            _refuse_if_full(session, buckets)
            session.execute(delete(Attempt).where(Attempt.expires_at <= now()))
            attempts = [Attempt(bucket=bucket.key, expires_at=now() + _WINDOW) for bucket in buckets]
            session.add_all(attempts)
            session.flush()
            return [attempt.id for attempt in attempts]

    def forgive(self, attempt_ids: list[int]) -> None:
        with self._database.writing() as session:
            session.execute(delete(Attempt).where(Attempt.id.in_(attempt_ids)))


def _refuse_if_full(session: Session, buckets: tuple[Bucket, ...]) -> None:
    for bucket in buckets:
        count, first_expiry = session.execute(
            select(func.count(), func.min(Attempt.expires_at)).where(
                Attempt.bucket == bucket.key, Attempt.expires_at > now()
            )
        ).one()
        if count >= bucket.most:
            wait = max(1, math.ceil(min(first_expiry - now(), _WINDOW).total_seconds()))
            raise RateLimited(
                f"Too many {bucket.what} from your address. Try again in {math.ceil(wait / 60)} min.",
                retry_after=wait,
            )
