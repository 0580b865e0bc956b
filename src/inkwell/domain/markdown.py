"""An entry's Markdown as HTML that runs nothing and fetches nothing."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from inkwell.domain.links import LINK

Names = Mapping[str, Mapping[str, Any]]
_OUTSIDE = re.compile(r"https?://|mailto:", re.IGNORECASE)

# A short text can stand for a huge page: tables fill in missing cells, and links repeat a reference or a title.
_MOST_BLOCK_TOKENS = 40_000
_MOST_INLINE_STEPS = 60_000
_MOST_LINK_CHARS = 2_000_000


class _TooCostly(Exception):
    pass


def render_markdown(content: str, names: Names) -> str:
    """`names` has the title of each linked entry that exists. What costs too much to render stays plain."""
    try:
        return _render(content, names)
    except _TooCostly:
        return f"<pre>{html.escape(content)}</pre>"


def _render(content: str, names: Names) -> str:
    parser = _parser()
    state = StateCore(content, parser, {"steps": 0})
    state.tokens = _Blocks()
    parser.core.process(state)
    link_chars = 0
    for token in state.tokens:
        if token.children:
            token.children = list(_inline(token.children, names))
            link_chars += sum(len(str(value)) for child in token.children for value in child.attrs.values())
            if link_chars > _MOST_LINK_CHARS:
                raise _TooCostly
        # A table's alignment comes as a style attribute, which the page's policy refuses.
        if style := token.attrs.pop("style", None):
            token.attrSet("class", str(style).replace("text-align:", "align-"))
    return str(parser.renderer.render(state.tokens, parser.options, {}))


class _Blocks(list[Token]):
    def append(self, token: Token) -> None:
        if len(self) >= _MOST_BLOCK_TOKENS:
            raise _TooCostly
        super().append(token)


def _count_step(state: StateInline, silent: bool) -> bool:
    """A rule that matches nothing, and is tried before the others."""
    state.env["steps"] += 1
    if state.env["steps"] > _MOST_INLINE_STEPS:
        raise _TooCostly
    return False


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_OUTSIDE.match(url) or LINK.match(url))


@cache
def _parser() -> MarkdownIt:
    # Templates put each label on a line of its own, so a line break is kept.
    parser = _Parser("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("text", "count_step", _count_step)
    return parser


def _inline(tokens: Sequence[Token], names: Names) -> Iterator[Token]:
    in_link = False
    for token in tokens:
        if token.type == "link_open":
            in_link = True
            yield _opening(str(token.attrs["href"]), names)
        elif token.type == "image":
            label = f"Image: {token.content or str(token.attrs['src'])[:200]}"
            yield from [_text(label)] if in_link else _link(str(token.attrs["src"]), label, names)
        elif token.type == "text" and not in_link:
            yield from _with_bare_links(token.content, names)
        else:
            in_link = in_link and token.type != "link_close"
            yield token


def _with_bare_links(text: str, names: Names) -> Iterator[Token]:
    done = 0
    for link in LINK.finditer(text):
        yield _text(text[done : link.start()])
        yield from _link(link[0], names.get(link[1].lower(), {}).get("title", link[0]), names)
        done = link.end()
    yield _text(text[done:])


def _link(url: str, label: str, names: Names) -> list[Token]:
    return [_opening(url, names), _text(label), Token("link_close", "a", -1)]


def _opening(url: str, names: Names) -> Token:
    if _OUTSIDE.match(url):
        return Token("link_open", "a", 1, {"href": url, "rel": "noopener noreferrer", "target": "_blank"})
    link = LINK.match(url)
    if not link:  # `[label]()`, which the parser lets through unasked
        return Token("link_open", "a", 1)
    target = names.get(link[1].lower())
    attributes: dict[str, str | int | float] = {
        "href": f"/entries/{target['id'] if target else link[1].lower()}",
        "class": "kb" if target else "kb dangling",
        "title": target["title"] if target else "No entry has this id",
    }
    return Token("link_open", "a", 1, attributes)


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)
