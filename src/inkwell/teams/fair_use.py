"""A team's limits: its own where the operator set them, else the instance's defaults."""

import math
import threading
import time
from dataclasses import dataclass

from inkwell.accounts.models import Person, Team
from inkwell.accounts.windows import Windows
from inkwell.domain.errors import RateLimited
from inkwell.domain.principal import Holder
from inkwell.domain.quota import Quota
from inkwell.settings import Settings
from inkwell.teams.crew import Crew

LIMITS = ("max_entries", "max_bytes", "max_rate")
_DRAWS = 1000  # a worker draws this part of a team's rate at a time, so that few requests ask the supervisor


@dataclass(slots=True)
class _Drawn:
    rate: int
    left: int = 0
    until: float = 0


class FairUse:
    """Requests are counted by each server in its memory, which keeps a write off every request's path."""

    def __init__(self, settings: Settings, crew: Crew) -> None:
        self.defaults: dict[str, int] = {name: getattr(settings, f"team_{name}") for name in LIMITS}
        self.personal_defaults = {
            "max_entries": settings.person_max_entries,
            "max_bytes": settings.person_max_bytes,
        }
        self._minutes = crew.shared(Windows, 60)
        self._drawn: dict[str, _Drawn] = {}  # by team id
        self._lock = threading.Lock()

    def limit(self, team: Team, name: str) -> int:
        """0 is no limit."""
        own: int | None = getattr(team, name)
        return self.defaults[name] if own is None else own

    def quota(self, team: Team) -> Quota:
        return Quota(self.limit(team, "max_entries") or None, self.limit(team, "max_bytes") or None)

    def personal_quota(self, person: Person | Holder) -> Quota:
        entries = self.personal_defaults["max_entries"] if person.max_entries is None else person.max_entries
        size = self.personal_defaults["max_bytes"] if person.max_bytes is None else person.max_bytes
        return Quota(entries or None, size or None)

    def count_request(self, team: Team) -> None:
        rate = self.limit(team, "max_rate")
        if rate and (wait := self._take(team.id, rate)):
            raise RateLimited(
                f"This team is over its {rate:,} requests a minute. Try again in {wait} s, "
                "or ask the operator for a higher rate.",
                retry_after=wait,
            )

    def _take(self, team_id: str, rate: int) -> int:
        """0 if the minute had room; else the whole seconds until it ends."""
        with self._lock:
            drawn = self._drawn.get(team_id)
            if not drawn or drawn.rate != rate or (drawn.left and drawn.until <= time.monotonic()):
                drawn = self._drawn[team_id] = _Drawn(rate)
            if drawn.left:
                drawn.left -= 1
                return 0
        asked_at = time.monotonic()
        # A new rate starts a new minute.
        granted, seconds = self._minutes.take_up_to(f"{team_id} {rate}", rate, max(1, rate // _DRAWS))
        if not granted:
            return math.ceil(seconds)
        with self._lock:
            drawn.left, drawn.until = drawn.left + granted - 1, asked_at + seconds
        return 0
