"""How large a memory is, and may be."""

from collections.abc import Callable
from dataclasses import dataclass

from inkwell.domain.errors import QuotaExceeded


@dataclass(frozen=True, slots=True)
class Size:
    """Every version under entries/ counts; history/ does not."""

    entries: int = 0
    bytes: int = 0

    def __add__(self, other: "Size") -> "Size":
        return Size(self.entries + other.entries, self.bytes + other.bytes)


@dataclass(frozen=True, slots=True)
class Quota:
    """None means no limit."""

    max_entries: int | None = None
    max_bytes: int | None = None

    def admit(self, used: Size, growth: Size) -> None:
        """A write that adds nothing always passes, so a memory over its quota can still be trimmed."""
        for unit, limit, have, more in (
            ("entries", self.max_entries, used.entries, growth.entries),
            ("bytes", self.max_bytes, used.bytes, growth.bytes),
        ):
            if limit is not None and more > 0 and have + more > limit:
                raise QuotaExceeded(
                    f"This memory holds {have:,} of its {limit:,} {unit}, and the write needs {more:,} more. "
                    "Forget entries that are no longer needed, or ask the operator for a larger quota.",
                    for_people=f"This memory is full: it holds {have:,} of its {limit:,} {unit}. "
                    "Delete entries that are no longer needed, or ask the operator for a larger quota.",
                    unit=unit,
                    limit=limit,
                    used=have,
                )


@dataclass(frozen=True, slots=True)
class Writer:
    """Who writes, and within what quota."""

    author: str = ""
    quota: Quota = Quota()
    confirm: Callable[[], None] = lambda: None  # raises if they have lost the right to write
