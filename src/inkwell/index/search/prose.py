"""An entry's Markdown as the words that a reader sees."""

import re
from collections.abc import Container

from inkwell.domain.links import LINK
from inkwell.domain.schema import LABEL
from inkwell.domain.text import fold

_MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]{0,500})\]\([^()\s]{1,2000}\)")
_ENTRY_LINK = re.compile(r"\[[^\[\]\n]{0,500}\]\(kb://[^()\s]{1,2000}\)|\[\[[^\[\]\n]{1,500}\]\]")
_BOLD = re.compile(r"\*\*(?<![\w/]\*\*)([^\s*][^*\n]{0,300})\*\*")
_LINE_MARK = re.compile(r"\n {0,3}(?:#{1,6} |> |```.*|~~~.*)")


def plain(content: str) -> str:
    """For showing, on one line: no link targets, and no bold, heading, quote or code marks."""
    text = _LINE_MARK.sub("\n", "\n" + without_targets(content))
    return " ".join(text.replace("`", "").split())


def without_targets(content: str) -> str:
    """Links as their labels, and bold text without its marks."""
    if "](" in content:
        content = _MARKDOWN_LINK.sub(r"\1", content)
    if "://" in content:
        content = LINK.sub("", content)
    return _BOLD.sub(r"\1", content) if "**" in content else content


def searchable(content: str, labels: Container[str]) -> str:
    """For matching. The schema's `labels` go, as every entry of a type has the same ones."""
    if "**" in content:
        content = LABEL.sub(lambda label: "" if fold(label[1]) in labels else label[0], content)
    return without_targets(content)


def without_entry_links(content: str) -> str:
    """What an entry says itself: a link's label is mostly the other entry's title."""
    return _ENTRY_LINK.sub("", content) if "[" in content else content
