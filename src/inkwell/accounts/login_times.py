"""When each of a single user's logins started and was last seen, by the digest of its token."""

import time

_MOST_LOGINS = 100


class LoginTimes:
    def __init__(self) -> None:
        self._logins: dict[str, list[float]] = {}

    def start(self, login: str) -> None:
        self._logins[login] = [time.time(), time.time()]
        for oldest in list(self._logins)[:-_MOST_LOGINS]:
            self.end(oldest)

    def resume(self, login: str, max_hours: float, idle_hours: float) -> bool:
        times, now = self._logins.get(login), time.time()
        if times is None or now - times[0] > max_hours * 3600 or now - times[1] > idle_hours * 3600:
            return False
        times[1] = now
        return True

    def has_ended(self, login: str) -> bool:
        return login not in self._logins

    def end(self, login: str) -> None:
        self._logins.pop(login, None)
