"""Puts placeholders for what differs from run to run, and leaves all else as it is."""

import re
import sys
from datetime import UTC, date, datetime, timedelta

# Equal values get equal numbers, so the comparison can check how replies relate.
NUMBERED = re.compile(r"<(id|revision|token|hint|time)-(\d+)>")

_TOKEN = re.compile(r"ink_[\w-]{43}")
_RANDOM_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}")
_REVISION = re.compile(r"\b[0-9a-f]{16}\b")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?![\d.]*Z)")  # with Z, a message's example
_NOW = re.compile(r"(?<=it is now )[\dT:-]{19}")
_MINUTE = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d(?= UTC)")
_STAMP = re.compile(r"\d{8}T\d{6}(?:\.\d+)?")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_RUN = re.compile(r"(.)\1{49,}")
# Elsewhere a bare date is a message's example, which the calendar will pass.
_DATED_FIELDS = ("day", "last_modified", "path", "content-disposition")
# Scenarios write out no date that is nearer than this, so a nearer one comes from the clock.
_NEAR = timedelta(days=400)


class Placeholders:
    def __init__(self, folder):
        self.started = datetime.now(UTC)
        self.fixed = set()  # values that look fresh, but are the same in every run
        self.literals = {str(folder): "<folder>", sys.executable: "<python>"}
        self._numbers = {}

    def __call__(self, value, field=""):
        if isinstance(value, dict):
            return {self._text(name, ""): self(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self(item, field) for item in value]
        if field.lower() in ("retry_after", "retry-after") and 0 < int(value) <= 60:
            return f"<seconds as {type(value).__name__}>"
        return self._text(value, field) if isinstance(value, str) else value

    def _text(self, text, field):
        if field in ("version", "inkwell") and re.fullmatch(r"\d+\.\d+\.\d+\S*", text):
            return "<version>"
        if field == "csrf_token" and re.fullmatch(r"\w{32,}", text):
            return self._numbered("token", text)
        if field == "hint" and re.fullmatch(r"ink_[\w-]{4}", text):
            return self._numbered("hint", text)
        for literal, name in self.literals.items():
            text = text.replace(literal, name)
        text = _RUN.sub(lambda run: f"<{len(run[0])} times {run[1]}>", text)
        text = _TOKEN.sub(lambda found: self._token(found[0]), text)
        text = _RANDOM_ID.sub(lambda found: self._numbered("id", found[0]), text)
        text = _REVISION.sub(lambda found: self._numbered("revision", found[0]), text)
        text = _TIME.sub(lambda found: self._time(found[0], field), text)
        text = _NOW.sub(lambda found: self._clock(found[0], "<time>"), text)
        text = _MINUTE.sub(lambda found: self._clock(found[0], "<minute>"), text)
        text = _STAMP.sub(lambda found: self._clock(found[0], "<stamp>"), text)
        if field in _DATED_FIELDS:
            text = _DAY.sub(lambda found: self._day(found[0]), text)
        return re.sub(r"\b(again in) \d+ seconds?", r"\1 <seconds>", text)

    def _numbered(self, kind, value):
        if value in self.fixed:
            return value
        numbers = self._numbers.setdefault(kind, {})
        return f"<{kind}-{numbers.setdefault(value, len(numbers) + 1)}>"

    def _token(self, token):
        # Spelt with its hint, so that a key's hint is seen to be its start.
        return self._numbered("hint", token[:8]) + self._numbered("token", token)

    def _time(self, text, field):
        # Use is noted in batches, so these relate to nothing.
        name = "<time>" if field.startswith("last_") else None
        return self._clock(text, name)

    def _clock(self, text, name):
        try:
            ahead = datetime.fromisoformat(text).replace(tzinfo=UTC) - self.started
        except ValueError:
            return text
        if abs(ahead) > _NEAR:
            return text
        hours = round(ahead / timedelta(hours=1))
        return (f"<{hours:+} hours>" if hours else "") + (name or self._numbered("time", text))

    def _day(self, text):
        ahead = date.fromisoformat(text) - self.started.date()
        return text if abs(ahead) > _NEAR else f"<today{ahead.days:+}>"
