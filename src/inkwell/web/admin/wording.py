"""Puts what was written for agents and scripts into the words of the console's forms."""

import re
from difflib import unified_diff

_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# Each starts at the head of a message or ends at its tail, so what was typed is quoted unchanged.
_REWORDINGS = (
    (r"^max_entries ", "Entries "),
    (r"^max_rate ", "Requests a minute "),
    (r"^max_bytes .*", "Disk must be a number, such as 500 or 1.5, with its unit chosen beside it."),
    (r"^part_of names (.*), and no hub has that id or title\.", r"No hub has the title \1."),
    (r"^part_of names (.*), and (\d+) hubs have that title\. Pass", r"\2 hubs have the title \1. Type"),
    (r" For a new project, remember one with entry_type=.*", ""),
    (r"(This memory has no hub yet): remember one .*", r"\1."),
    (r"so leave part_of out\.$", "so leave that field empty."),
    (r"^No hub has the id .*", "No hub has that id. Type a hub's title."),
    (r"Use fewer; `inkwell list` .*", "Use fewer."),
    (r" Pass one of:", " Use one of:"),
    (r"^part_of ", "“Only this hub” "),
    (r"^tags ", "“Only these tags” "),
    (r"^entry_type ", "“Only this type” "),
)


def for_people(message: str) -> str:
    for pattern, words in _REWORDINGS:
        message = re.sub(pattern, words, message, count=1)
    return message


def around_entry(reason: str) -> tuple[str, str, str]:
    """A sync's remark as the words before the id of the other entry, that id if any, and the words after."""
    found = re.search(_ID, reason)
    return (reason[: found.start()], found[0], reason[found.end() :]) if found else (reason, "", "")


def difference(saved: str, typed: str) -> list[str]:
    """Lines that start with -, + or a space, and … between the parts."""
    lines = list(unified_diff(saved.splitlines(), typed.splitlines(), lineterm="", n=2))[3:]
    return ["…" if line.startswith("@@") else line for line in lines]
