"""What an import did, and what it left and why."""

from collections import Counter
from dataclasses import dataclass, field

from inkwell.domain.secrets import redact
from inkwell.domain.text import one_line
from inkwell.memory.replies import Reply
from inkwell.store.decode import printable_path

_COUNTS = ("created", "updated", "unchanged", "links", "earlier_texts")


@dataclass(slots=True)
class Report:
    format: str = ""
    counts: Counter[str] = field(default_factory=Counter)
    left: list[dict[str, str]] = field(default_factory=list)
    warnings: list[dict[str, str]] = field(default_factory=list)

    def leave(self, where: str, code: str, reason: str) -> None:
        """`where` is a path or a line of the source; `code` is public."""
        self.left.append(_remark(where, code, reason))

    def warn(self, where: str, code: str, reason: str) -> None:
        """For a note that comes in, less some detail."""
        self.warnings.append(_remark(where, code, reason))

    def reply(self) -> Reply:
        counts = {name: self.counts[name] for name in _COUNTS}
        return {"format": self.format, **counts, "left": self.left, "warnings": self.warnings}


def _remark(where: str, code: str, reason: str) -> dict[str, str]:
    return {
        "source": one_line(redact(printable_path(where))),
        "code": code,
        "reason": one_line(redact(reason)),
    }
