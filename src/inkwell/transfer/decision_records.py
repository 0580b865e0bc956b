"""What a numbered decision record says of itself: its number, and the record that replaced it."""

import re
from urllib.parse import unquote

from inkwell.transfer.linking import wikilink_parts

_RECORD_NAME = re.compile(r"(?:adr[-_ ]?)?(\d{1,5})[-_ ](?!\d\d-\d\d)", re.IGNORECASE)
# adr-tools long spelled it with a c. A bare number must end the clause: "by 2 newer ones" names no record.
_SUPERSEDED_BY = re.compile(
    r"^(?P<lead>[-* ]*(?:status\**:[*\"' ]*)?)super[sc]eded[ -]by[:* ]+"
    r"(?:\[\[(?P<wikilink>[^]\n]+)]]|\[[^]\n]*]\(<?(?P<url>[^)>\n]+)>?\)"
    r"|(?:adr[-_ ]?|(?=0|\d+(?![-.,]?\d| ?\w)))0*(?P<number>\d{1,5})\b)",
    re.MULTILINE | re.IGNORECASE,
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|%%.*?%%", re.DOTALL)


def record_name(stem: str) -> str:
    """`ADR-4` for `0004-cache`, and nothing for a file that is not numbered."""
    number = _RECORD_NAME.match(stem)
    return f"ADR-{int(number[1])}" if number else ""


def successor_of(record: str) -> str:
    """Only a statement of status counts, since a record that is taken for superseded drops out of search."""
    record = _COMMENT.sub("", record)
    for found in _SUPERSEDED_BY.finditer(record):
        above = record[record.rfind("\n", 0, max(0, found.start() - 1)) + 1 : found.start()].strip()
        if (
            found[0][0] == "s"
            and not found["lead"]
            and above
            and not re.match(r"#|---|===|\W*status", above, re.I)
        ):
            continue  # the middle of a wrapped sentence
        if found["wikilink"]:
            return wikilink_parts(found["wikilink"])[0]
        return unquote(found["url"].partition("#")[0]) if found["url"] else f"ADR-{found['number']}"
    return ""
