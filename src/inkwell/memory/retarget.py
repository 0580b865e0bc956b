"""Points each link to an old version at the current one. Labels, link types and code stay as they are."""

import re

from inkwell.domain.links import LINK, replace_outside_code
from inkwell.memory.remember import Remembered, remember
from inkwell.memory.requests import AmendRequest, RetargetRequest
from inkwell.memory.writing import Writing


class Retargeted(Remembered):
    retargeted: int


def retarget(writing: Writing, request: RetargetRequest) -> Retargeted:
    entry = writing.existing(request.entry_id).entry
    moved = set()
    with writing.index.reading() as catalog:

        def current(link: re.Match[str]) -> str:
            old = link[1].lower()
            head = catalog.head(old)
            # A version may well cite the one that it replaced.
            if head in (old, entry.id) or not catalog.summaries([head]):
                return link[0]
            moved.add(old)
            return link[0].replace(link[1], head)

        content = replace_outside_code(LINK, entry.content, current)
    change = AmendRequest.model_construct(entry_id=entry.id, content=content, if_revision=request.if_revision)
    return {**remember(writing, change), "retargeted": len(moved)}
