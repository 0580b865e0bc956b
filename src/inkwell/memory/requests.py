"""The arguments of the operations on entries."""

import json
import re
from datetime import datetime, time, timedelta
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, ValidationInfo

from inkwell.domain import limits, text
from inkwell.domain.ids import parse_id
from inkwell.domain.request import CLEARABLE, PROSE, OverLimit, Request, about, shown
from inkwell.domain.secrets import refuse_secrets
from inkwell.domain.times import iso, names_its_zone, now, parse_iso

_EASTERNMOST_ZONE = timedelta(hours=14)
_CLOCK_DRIFT = timedelta(minutes=1)

_QUOTED_LIST = re.compile(r"""\[\s*+(?:["'].*)?\]""", re.DOTALL)  # unlike `[WARN] disk full [sda]`


def _within(count: int, limit: int, unit: str, remedy: str) -> None:
    if count > limit:
        raise OverLimit(f"has {count:,} {unit}, and the limit is {limit:,}. {remedy}")


def _string(value: object) -> str:
    # Some clients send a title such as 2024 as a number.
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("must be text.")
    return str(value)


def _strings(value: object) -> list[str]:
    """A list, or a list that arrives as JSON text or as `a, b`."""
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.lstrip().startswith("[") else text.split_list(value)
        except (ValueError, RecursionError):
            value = text.split_list(str(value).strip("[] "))
    if not isinstance(value, list | tuple) or any(isinstance(item, dict | list) for item in value):
        raise ValueError('must be a list of strings, such as ["a", "b"].')
    return [_string(item) for item in value if item is not None]


def _line(limit: int, *, required: bool = False) -> BeforeValidator:
    def parse(value: object) -> str:
        line = text.one_line(_string(value))
        _within(len(line), limit, "characters", "Shorten it.")
        if required and not line:
            raise ValueError("is empty. Give it some text.")
        return line

    return BeforeValidator(parse)


def _content(value: object) -> str:
    content = text.body(_string(value))
    _within(len(content.encode()), limits.CONTENT_BYTES, "bytes", "Split it into linked entries.")
    if not content:
        raise ValueError("is empty. Write the fact to keep.")
    return content


def _tags(value: object) -> tuple[str, ...]:
    tags = text.normal_tags(_strings(value))
    _within(len(tags), limits.TAGS, "tags", "Keep the few that matter.")
    for tag in tags:
        _within(len(tag), limits.TAG_CHARS, "characters in one tag", "Shorten it.")
    return tags


def _tags_as_sent(value: object) -> list[str]:
    _tags(value)
    return _strings(value)


def _questions(value: object) -> tuple[str, ...]:
    # A question may well hold commas, so only lines part those that arrive as one text.
    if isinstance(value, str) and not _QUOTED_LIST.fullmatch(value.strip()):
        value = value.split("\n")
    questions = tuple(dict.fromkeys(filter(None, map(text.one_line, _strings(value)))))
    _within(len(questions), limits.QUESTIONS, "questions", "Keep those that differ most from its text.")
    for question in questions:
        _within(len(question), limits.QUESTION_CHARS, "characters in one question", "Shorten it.")
    return questions


def _id(value: object) -> str:
    entry_id = parse_id(_string(value))
    if entry_id is None:
        raise ValueError(f"must be an entry's id (a UUID), not {shown(value)}. Find it with search or list.")
    return entry_id


def _ids(value: object) -> tuple[str, ...]:
    ids = tuple(dict.fromkeys(_id(item) for item in _strings(value) if item.strip()))
    _within(len(ids), limits.HUBS, "hubs", "Keep the few that matter.")
    return ids


def _instant(value: object, info: ValidationInfo, bare_date: time) -> datetime:
    """UTC unless it names a zone. Where the server's zone differs, the caller may have meant that one."""
    in_utc, local = _readings(value, bare_date)
    return in_utc if in_utc == local else _taken_as(in_utc, info, "names no zone")


def _past_instant(value: object, info: ValidationInfo) -> datetime:
    """What lies ahead in UTC, but may have passed by the caller's clock, becomes a time that has passed."""
    (in_utc, local), moment = _readings(value, time.min), now()
    leeway = _CLOCK_DRIFT + (timedelta() if names_its_zone(str(value)) else _EASTERNMOST_ZONE)
    if timedelta() < in_utc - moment <= leeway:
        return _taken_as(min(local, moment), info, "lies ahead of the time in UTC")
    return _instant(value, info, time.min)


def _readings(value: object, bare_date: time) -> tuple[datetime, datetime]:
    """If it names no zone: in UTC, and in the server's."""
    try:
        in_utc = parse_iso(str(value), bare_date=bare_date)
    except ValueError:
        raise ValueError(
            f"must be an ISO date or timestamp, such as 2026-03-14 or 2026-03-14T09:30:00Z, not {shown(value)}."
        ) from None
    try:
        return in_utc, parse_iso(str(value), bare_date=bare_date, zone=None)
    except ValueError:  # at the calendar's very ends
        return in_utc, in_utc


def _taken_as(instant: datetime, info: ValidationInfo, because: str) -> datetime:
    if info.context is not None:
        info.context.append(
            f"{info.field_name} {because}, and was taken as {iso(instant)}. "
            "To be exact, pass a time with its zone, such as 2026-03-14T09:30:00+09:00."
        )
    return instant


def _clamp(low: int, high: int) -> AfterValidator:
    return AfterValidator(lambda number: max(low, min(high, number)))


Id = Annotated[str, BeforeValidator(_id)]
Ids = Annotated[tuple[str, ...], BeforeValidator(_ids)]
Tags = Annotated[tuple[str, ...], BeforeValidator(_tags)]
Word = Annotated[str, _line(200)]
DayEnd = Annotated[datetime, BeforeValidator(lambda value, info: _instant(value, info, time.max))]
_Past = Annotated[datetime, BeforeValidator(_past_instant)]

IfRevision = Annotated[Word, about("Write only if the entry is still at this revision")]
Title = Annotated[str, _line(limits.TITLE_CHARS, required=True), PROSE, about("States the fact")]
Content = Annotated[
    str,
    BeforeValidator(_content),
    PROSE,
    about("Markdown; start lines with the type's labels, as **Label:**"),
]
# As sent: lower-casing would hide a credential from the check, yet leave most of it readable.
_TagsAsSent = Annotated[tuple[str, ...], BeforeValidator(_tags_as_sent)]
_Questions = Annotated[tuple[str, ...], BeforeValidator(_questions)]
_Resource = Annotated[str, _line(limits.RESOURCE_CHARS)]


class AmendRequest(Request):
    """What is left out keeps its stored value."""

    title: Title = ""
    content: Content = ""
    tags: Annotated[_TagsAsSent | None, CLEARABLE, about("Topics")] = None
    asked_as: Annotated[
        _Questions | None,
        CLEARABLE,
        about("Up to 5 questions or symptoms that it answers, in other words than its own"),
    ] = None
    entry_type: Word = ""
    entry_id: Annotated[Id | None, about("The entry to update or supersede")] = None
    force: Annotated[bool, about("Create even if a like entry exists")] = False
    resource: Annotated[_Resource | None, CLEARABLE, about("URI or path that it is about")] = None
    supersede: Annotated[bool, about("The fact has changed: write a new version and keep the old")] = False
    part_of: Annotated[Ids | None, CLEARABLE, about("Ids of its project hubs")] = None
    valid_at: Annotated[_Past | None, about("ISO date or time it became true; default now")] = None
    if_revision: IfRevision = ""

    def refuse_secrets(self) -> None:
        refuse_secrets(title=self.title, content=self.content, resource=self.resource or "")
        refuse_secrets(tags="\n".join(self.tags or ()), asked_as="\n".join(self.asked_as or ()))


class RememberRequest(AmendRequest):
    title: Title
    content: Content


class TimedRequest(Request):
    as_of: Annotated[DayEnd | None, about("ISO date or time: what was true then")] = None
    known_at: Annotated[DayEnd | None, about("ISO date or time: what had been recorded by then")] = None


class RecallRequest(TimedRequest):
    entry_id: Id
    section: Annotated[str, _line(500), about("Only the part under this heading")] = ""
    relations_limit: Annotated[int, _clamp(1, 100), about("Each way, up to 100")] = 20
    hops: Annotated[int, _clamp(1, 2), about("1 or 2")] = 1
    history: Annotated[bool, about("Add its versions and earlier texts")] = False


class FilteredRequest(TimedRequest):
    tags: Annotated[Tags, about("All must match")] = ()
    include_superseded: Annotated[bool, about("Also replaced versions")] = False
    entry_type: Word = ""
    part_of: Annotated[Ids, about("Hub ids; all must match")] = ()


class SearchRequest(FilteredRequest):
    query: Annotated[str, _line(limits.QUERY_CHARS, required=True), PROSE]
    limit: Annotated[int, _clamp(1, 100), about("Up to 100")] = 10


class ListRequest(FilteredRequest):
    limit: Annotated[int, _clamp(1, 500), about("Up to 500")] = 50
    cursor: Annotated[str, _line(8000), about("next_cursor of the last page")] = ""


class GraphRequest(FilteredRequest):
    around: Annotated[Id | None, about("Only this entry and its neighbours")] = None
    hops: Annotated[int, about("1 or 2")] = 1
    max_nodes: Annotated[int, about("Above this, fold members into their hubs; 0 is no limit")] = 0
    expand: Annotated[Ids, about("Hubs whose members stay in a collapsed graph")] = ()


class EntryRequest(Request):
    entry_id: Id


class ForgetRequest(EntryRequest):
    purge: Annotated[bool, about("Erase its text for good, history included")] = False


class RetargetRequest(EntryRequest):
    if_revision: IfRevision = ""


class UndoRequest(EntryRequest):
    revision: Annotated[Word, about("The earlier text to bring back; by default the latest")] = ""
    if_revision: IfRevision = ""
