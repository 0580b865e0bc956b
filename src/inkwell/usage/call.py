"""The record of one call, for usage, audit, metrics and the query log."""

from dataclasses import dataclass
from datetime import datetime

from inkwell.domain.access import Access


@dataclass(slots=True)
class Call:
    at: datetime
    access: Access
    tool: str
    seconds: float = 0
    error: str = ""  # the failure's code
    entry_id: str = ""
    query: str = ""  # with credentials redacted
    returned_ids: tuple[str, ...] = ()
    returned_from: tuple[Access, ...] = ()  # the space of each
    searched: tuple[Access, ...] = ()
    space: Access | None = None  # that it was about, where the caller's reach has several
    also_changed: tuple[tuple[Access, str], ...] = ()  # other spaces, each with its `change`
    detail: str = ""  # for the audit log
    low_confidence: bool = False
    change: str = ""  # as the audit log names it, such as "created" or "purged"
    made_up: bool = False  # by the example. It is counted in rows of its own, which can be taken out again

    @property
    def personal_space(self) -> Access | None:
        """If it touched one. Its ids and its query are then for that person alone."""
        return next((space for space in (self.space, *self.searched) if space and space.is_personal), None)
