"""OAuth clients. Anyone may register one, so only those that somebody has approved are kept for good."""

from typing import Any

from sqlalchemy import delete, select

from inkwell.accounts import inputs
from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.models import OAuthClient
from inkwell.accounts.throttle import Bucket, Throttle
from inkwell.accounts.tokens import digest
from inkwell.domain.secrets import redact
from inkwell.domain.text import excerpt, one_line

_MOST_UNAPPROVED = 2000
_MOST_FROM_ONE_ADDRESS = 100
_MOST_FETCHES_FOR_ONE_ADDRESS = 30


class OAuthClients:
    def __init__(self, database: AdminDatabase) -> None:
        self._database = database

    def count_registration(self, address: str) -> None:
        Throttle(self._database).count(Bucket("client registrations", _MOST_FROM_ONE_ADDRESS, address))

    def count_fetch(self, address: str) -> None:
        Throttle(self._database).count(Bucket("client look-ups", _MOST_FETCHES_FOR_ONE_ADDRESS, address))

    def register(self, client_id: str, name: str, secret: str | None, registration: dict[str, Any]) -> None:
        """A client that is known already keeps its approval and its grants."""
        unapproved = select(OAuthClient.id).where(OAuthClient.approved_at.is_(None))
        oldest = unapproved.order_by(OAuthClient.created_at.desc()).offset(_MOST_UNAPPROVED - 1)
        with self._database.writing() as session:
            session.execute(delete(OAuthClient).where(OAuthClient.id.in_(oldest)))
            session.merge(
                OAuthClient(
                    id=client_id,
                    name=excerpt(redact(inputs.shown(name))) or "unnamed client",
                    secret_hash=digest(secret) if secret else None,
                    registration=registration,
                )
            )

    def find(self, client_id: str) -> OAuthClient | None:
        with self._database.reading() as session:
            return session.get(OAuthClient, one_line(client_id))
