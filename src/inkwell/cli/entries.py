"""Commands on single entries, for people at a terminal."""

import sys
from collections.abc import Iterator
from typing import Any

import click

from inkwell.cli.options import memory_options
from inkwell.cli.running import flags, run
from inkwell.domain.errors import InvalidArgument
from inkwell.memory.finding import SearchResult
from inkwell.memory.forget import Forgotten
from inkwell.memory.recall import Recalled
from inkwell.memory.remember import Remembered
from inkwell.memory.replies import Changed
from inkwell.memory.timeline import ForgottenEntries, Text, Timeline
from inkwell.operations import curation, tools
from inkwell.store.encoding import Unreadable, decode_text


@click.command()
@click.argument("query", nargs=-1, required=True)
@flags(tools.search, without=["query"])
@memory_options
def search(query: tuple[str, ...], **options: Any) -> None:
    """Find entries by meaning and keyword."""
    run(tools.search, options | {"query": " ".join(query)}, _hits, with_model=True)


@click.command()
@flags(tools.recall, "entry_id")
@memory_options
def recall(**options: Any) -> None:
    """Print an entry and its links."""
    run(tools.recall, options, _entry)


@click.command()
@click.argument("words", metavar="TITLE [CONTENT]", nargs=-1)
@click.option("--title", help="In place of TITLE")
@click.option("--content", help="In place of CONTENT")
@flags(tools.remember, without=["title", "content"])
@memory_options
def remember(words: tuple[str, ...], title: str | None, content: str | None, **options: Any) -> None:
    """Store a fact. Without CONTENT, or with -, it is read from standard input."""
    rest = list(words)
    title = rest.pop(0) if title is None and rest else title
    content = rest.pop(0) if content is None and rest else content
    if rest or title is None:
        raise InvalidArgument("Give one title and one content, each in quotes.")
    if content in (None, "-"):
        content = _standard_input()
    run(tools.remember, options | {"title": title, "content": content}, _remembered, with_model=True)


@click.command()
@flags(tools.forget, "entry_id")
@memory_options
def forget(**options: Any) -> None:
    """Move an entry to history/, from where `undo` brings it back."""
    run(tools.forget, options, _forgotten)


@click.command()
@click.argument("entry_id", metavar="[ID]", required=False)
@memory_options
def history(entry_id: str | None, **options: Any) -> None:
    """Print an entry's versions and earlier texts, or without ID the forgotten entries."""
    if entry_id:
        run(curation.history, options | {"entry_id": entry_id}, _past)
    else:
        run(curation.forgotten, options, _forgotten_list)


@click.command()
@flags(curation.undo, "entry_id")
@memory_options
def undo(**options: Any) -> None:
    """Bring back a forgotten entry, or the text before its last edit."""
    run(curation.undo, options, _changed)


def _standard_input() -> str:
    if sys.stdin.isatty():
        click.echo("Type the content, then press Ctrl-D on an empty line.", err=True)
    try:
        return decode_text(sys.stdin.buffer.read())
    except Unreadable as problem:
        raise InvalidArgument(f"Standard input cannot be read. {problem.reason}") from None


def _hits(reply: SearchResult) -> Iterator[str]:
    for hit in reply["results"]:
        notes = [hit["type"], *hit["hubs"], *(["superseded"] if hit.get("superseded") else [])]
        yield f"{hit['title']}  ({', '.join(filter(None, notes)) or 'untyped'})"
        if hit.get("section"):
            yield f"  § {hit['section']}"
        yield from (f"  {line}".rstrip() for line in hit.get("text", hit["snippet"]).split("\n"))
        yield f"  {hit['id']}\n"
    if not reply["results"]:
        yield "Nothing found."
    elif reply["confidence"] == "low":
        yield "Low confidence: the answer may not be stored."
    if reply["unmatched"]:
        yield f"No entry holds: {', '.join(reply['unmatched'])}"
    if "degraded" in reply:
        yield f"Note: {reply['degraded']}"


def _entry(reply: Recalled) -> Iterator[str]:
    yield reply["title"]
    for key in ("id", "type", "tags", "part_of", "resource", "valid_at", "author", "revision", "current_id"):
        if value := reply.get(key):
            yield f"  {key}: {', '.join(value) if isinstance(value, list) else value}"
    for key, written in reply.get("properties", {}).items():
        yield f"  {key}: {', '.join(written) if isinstance(written, list) else written}"
    yield from (f"  asked as: {question}" for question in reply.get("asked_as", ()))
    yield f"\n{reply['content']}\n"
    relations = reply["relations"]
    for arrow, links in (("->", relations["out"]), ("<-", relations.get("in", []))):
        for link in links:
            yield f"{arrow * link['hops']} {link['title']}  ({link['type']}, {link['edge']})  {link['id']}"
    for entry_type, group in relations.get("in_digest", {}).items():
        yield f"<- {group['count']} {entry_type or 'untyped'}: {'; '.join(item['title'] for item in group['sample'])}"
    if "history" in reply:
        yield from _past(reply["history"])


def _past(reply: Timeline) -> Iterator[str]:
    yield "Versions, oldest first:"
    for version in reply["versions"]:
        state = (
            "current" if version["current"] else "forgotten" if "forgotten_at" in version else "superseded"
        )
        since = version.get("valid_at", "always")[:19]
        yield f"  {version['id']}  {state}  since {since}  {version['title']}{_by(version)}"
    for text in reply["earlier_texts"]:
        yield f"\nRevision {text['revision']} of {text['id']}{_by(text)}, replaced {text['replaced_at'][:19]}:"
        yield from (f"  {line}" for line in (text["title"], *text["content"].split("\n")))


def _by(text: Text) -> str:
    return f", by {text['author']}" if "author" in text else ""


def _forgotten_list(reply: ForgottenEntries) -> Iterator[str]:
    for entry in reply["entries"]:
        yield f"{entry['id']}  forgotten {entry['forgotten_at'][:19]}  {entry['title']}"
    if not reply["entries"]:
        yield "No entry has been forgotten."


def _changed(reply: Changed) -> Iterator[str]:
    yield f"{reply['action'].capitalize()}: {reply['title']}  {reply['id']}"


def _remembered(reply: Remembered) -> Iterator[str]:
    yield from _changed(reply)
    yield from (f"Warning: {warning}" for warning in reply["warnings"])
    yield from (f"Possible duplicate: {like['title']}  {like['id']}" for like in reply["possible_duplicates"])


def _forgotten(reply: Forgotten) -> Iterator[str]:
    if reply.get("purged"):
        yield f"Purged {reply['id']}. Not reached: {reply['not_reached']}"
        yield from (f"  other version: {entry_id}" for entry_id in reply["other_versions"])
    else:
        yield f"Forgot {reply['id']}. `inkwell undo {reply['id']}` brings it back."
    if "warning" in reply:
        yield f"Warning: {reply['warning']}"
