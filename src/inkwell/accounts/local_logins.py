"""A single user's logins. They live in the server's memory, so a restart, which a new key needs, ends them all."""

from inkwell.accounts.guess_tally import GuessTally
from inkwell.accounts.key_guesses import KeyGuesses
from inkwell.accounts.login_times import LoginTimes
from inkwell.accounts.tokens import digest, new_token
from inkwell.domain.errors import Unauthorized
from inkwell.domain.principal import Principal
from inkwell.settings import Settings

SINGLE_USER = Principal("")


class LocalLogins:
    how_to_enter = "Send INKWELL_API_KEY as `Authorization: Bearer KEY`, or log in at /login."

    def __init__(self, settings: Settings, times: LoginTimes, tally: GuessTally) -> None:
        self._settings = settings
        self.guesses = KeyGuesses(tally)
        self._times = times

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
        self._times.start(digest(token))
        return token

    def resume(self, token: str) -> Principal | None:
        login, settings = digest(token), self._settings
        is_open = self._times.resume(login, settings.login_max_hours, settings.login_idle_hours)
        return SINGLE_USER.through(login) if is_open else None

    def has_ended(self, who: Principal) -> bool:
        return self._times.has_ended(who.login_hash) if who.login_hash else False

    def end(self, token: str) -> None:
        self._times.end(digest(token))
