"""Proving who one is, and the browser logins that remember it."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import delete, or_, select, update

from inkwell.accounts import inputs, passwords
from inkwell.accounts.audit_log import audit
from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.key_guesses import is_guessable
from inkwell.accounts.links import set_password
from inkwell.accounts.models import ApiKey, Login, Person
from inkwell.accounts.principals import behind, of_admin_key, of_key, of_person
from inkwell.accounts.sign_on.lapse import Lapsed, has_lapsed
from inkwell.accounts.throttle import Bucket, Throttle
from inkwell.accounts.tokens import digest, new_token, same
from inkwell.domain.errors import Conflict, InvalidArgument, StorageError, Unauthorized
from inkwell.domain.principal import Principal
from inkwell.domain.times import now
from inkwell.settings import Settings

_MOST_LOGINS = 300  # each leaves a row, and an event in the audit log


class Logins:
    how_to_enter = "Log in at /login, or send a team key as `Authorization: Bearer KEY`."

    def __init__(self, database: AdminDatabase, settings: Settings) -> None:
        self._database = database
        self._throttle = Throttle(database)
        self._admin_key = settings.admin_api_key
        self._takes_passwords = settings.enable_passwords
        self._is_guessable = is_guessable(settings.admin_api_key)
        self._idle = timedelta(hours=settings.login_idle_hours)
        self.on_failure: list[Callable[[], None]] = []  # told of each wrong password or key
        self._lifetime = timedelta(hours=settings.login_max_hours)

    def by_password(self, name: str, password: str, address: str) -> Principal:
        if not self._takes_passwords:
            raise passwords.PasswordsOff
        name = inputs.plain_name(name)
        attempt = self._throttle.count(
            Bucket("failed logins", 10, address, name), Bucket("failed logins", 50, address)
        )
        with self._database.reading() as session:
            person = session.scalar(select(Person).where(Person.name == name))
            who = of_person(person) if person else None
        if not passwords.is_right(password, person.password_hash if person else None) or not who:
            raise self._failure("The name or the password is wrong. An operator can reset a password.")
        self._throttle.forgive(attempt)
        return who

    def by_key(self, key: str, address: str) -> Principal:
        """A team key or the admin key, typed into the login form."""
        return self._by_key(key, Bucket("wrong keys", 20, address))

    def by_bearer(self, key: str, address: str) -> Principal:
        """A script with a stale key is only held back where it might guess the admin key."""
        return self._by_key(key, Bucket("wrong bearer keys", 100, address) if self._is_guessable else None)

    def _by_key(self, key: str, bucket: Bucket | None) -> Principal:
        """A key that is too long to guess gets in even from a throttled address."""
        with self._database.reading() as session:
            found = session.scalar(select(ApiKey).where(ApiKey.key_hash == digest(key)))
            if found and found.works:
                if found.has_lapsed:
                    raise Lapsed
                return of_key(found)
        is_admin_key = same(key, self._admin_key)
        if bucket and not found and (self._is_guessable or not is_admin_key):
            attempt = self._throttle.count(bucket)
            if is_admin_key:
                self._throttle.forgive(attempt)
        if not is_admin_key:
            raise self._failure("That key is unknown, expired or revoked. Ask a team owner for a new one.")
        return of_admin_key(self._admin_key)

    def confirm_password(self, who: Principal, current: str, address: str) -> None:
        if not who.person_id:
            raise Conflict("You are logged in with a key, which has no password. Rotate the key instead.")
        if not who.password_hash:
            raise Conflict("You sign in through the identity provider, and have no password here.")
        try:
            self.by_password(who.name, current, address)
        except Unauthorized:
            raise InvalidArgument(
                "The current password is wrong, so nothing changed. Type it again."
            ) from None

    def change_password(self, who: Principal, current: str, new: str, address: str) -> Principal:
        self.confirm_password(who, current, address)
        password_hash = passwords.hash_new_password(new)
        with self._database.writing() as session:
            person = session.get(Person, who.person_id)
            if not person or person.password_hash != who.password_hash:
                raise Conflict("The account has just been changed or removed. Log in again.")
            set_password(session, person, password_hash)
            audit(session, who.actor, "password.changed", None, who.name)
            return of_person(person)

    def start(self, who: Principal, address: str) -> str:
        """Returns the token for the browser's cookie."""
        self._throttle.count(Bucket("logins", _MOST_LOGINS, address, who.person_id or who.key_id or ""))
        token = new_token()
        with self._database.writing() as session:
            ended = or_(Login.last_seen_at < now() - self._idle, Login.created_at < now() - self._lifetime)
            session.execute(delete(Login).where(ended))
            # Looked up again: a reset or a revocation may have come while the credential was being checked.
            login = Login(token_hash=digest(token), **who.backing())
            current = behind(session, login, self._admin_key)
            if not current or current.password_hash != who.password_hash:
                raise Unauthorized("That password or key has just stopped working. Log in again.")
            session.add(login)
            session.execute(update(Person).where(Person.id == who.person_id).values(last_login_at=now()))
            team = session.get_one(ApiKey, who.key_id).team if who.key_id else None
            audit(session, who.actor, "login.started", team, detail=f"from {address}")
        return token

    def resume(self, token: str) -> Principal | None:
        with self._database.reading() as session:
            login = session.get(Login, digest(token))
            if (
                not login
                or now() - login.last_seen_at > self._idle
                or now() - login.created_at > self._lifetime
            ):
                return None
            who = None if has_lapsed(session, login) else behind(session, login, self._admin_key)
        if who and who.password_hash and not self._takes_passwords:  # it began while they were on
            return None
        if who and now() - login.last_seen_at > min(timedelta(minutes=1), self._idle / 10):
            with suppress(StorageError), self._database.writing() as session:  # reads go on without it
                session.execute(
                    update(Login).where(Login.token_hash == login.token_hash).values(last_seen_at=now())
                )
        return who.through(login.token_hash) if who else None

    def end(self, token: str) -> None:
        with self._database.writing() as session:
            session.execute(delete(Login).where(Login.token_hash == digest(token)))

    def _failure(self, message: str) -> Unauthorized:
        for listener in self.on_failure:
            listener()
        return Unauthorized(message)
