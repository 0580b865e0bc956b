"""A single user's logins. They live in this process, so a restart, which a new key needs, ends them all."""

import time

from inkwell.accounts.key_guesses import KeyGuesses
from inkwell.accounts.tokens import digest, new_token
from inkwell.domain.errors import Unauthorized
from inkwell.domain.principal import Principal
from inkwell.settings import Settings

SINGLE_USER = Principal("")
_MOST_LOGINS = 100


class LocalLogins:
    how_to_enter = "Send INKWELL_API_KEY as `Authorization: Bearer KEY`, or log in at /login."

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.guesses = KeyGuesses()
        self._logins: dict[str, list[float]] = {}  # when each started, and was last seen

    def by_key(self, key: str, address: str) -> Principal:
        if not self.guesses.is_right(key, address, self._settings.api_key):
            raise Unauthorized("That is not this server's key. Use the value of INKWELL_API_KEY.")
        return SINGLE_USER

    def by_bearer(self, key: str, address: str) -> Principal:
        if not self.guesses.is_right(key, address, self._settings.api_key):
            raise Unauthorized(self.how_to_enter)
        return SINGLE_USER

    def by_password(self, name: str, password: str, address: str) -> Principal:
        raise Unauthorized(self.how_to_enter)

    def start(self, who: Principal, address: str) -> str:
        token = new_token()
        self._logins[digest(token)] = [time.time(), time.time()]
        for oldest in list(self._logins)[:-_MOST_LOGINS]:
            self._logins.pop(oldest, None)
        return token

    def resume(self, token: str) -> Principal | None:
        times = self._logins.get(digest(token))
        if times is None or time.time() - times[0] > self._settings.login_max_hours * 3600:
            return None
        if time.time() - times[1] > self._settings.login_idle_hours * 3600:
            return None
        times[1] = time.time()
        return SINGLE_USER.through(digest(token))

    def has_ended(self, who: Principal) -> bool:
        return bool(who.login_hash) and who.login_hash not in self._logins

    def end(self, token: str) -> None:
        self._logins.pop(digest(token), None)
