"""Turns a note's wikilinks, relative links and relations into kb:// links."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote

from inkwell.domain import limits
from inkwell.domain.entry import Entry
from inkwell.domain.ids import parse_id
from inkwell.domain.links import DEFAULT_TYPE, blank_code
from inkwell.domain.schema import Schema
from inkwell.domain.secrets import redact
from inkwell.domain.text import body, excerpt, fold, one_line
from inkwell.transfer.notes import Note, Relation
from inkwell.transfer.report import Report

WIKILINK = re.compile(r"!?\[\[(?P<inner>(?:[^][\n]|\[[^][\n]*]){1,600})]]")
_DESTINATION = r"<[^<>\n]{1,600}> ?|(?:[^()\n\"<]|\([^()\n]{0,200}\)){1,600}"
_LINKS = re.compile(
    rf"(?<!\\){WIKILINK.pattern}(?!\(\S+\))"
    rf"|(?<![\\!])\[(?P<label>(?:[^][\n]|\[[^][\n]*]){{0,600}})]\((?P<url>{_DESTINATION})(?:\"[^\"\n]*\")?\)"
    r"|\[(?P<name>[^][\n^]{1,200})]:[ \t]+(?P<defined><[^<>\n]+>|\S+\.md\b\S*)"
)
_ELSEWHERE = re.compile(r"(?!memory:)[a-z][a-z0-9+.-]*:|//|#", re.IGNORECASE)
_MARKDOWN_SUFFIX = re.compile(r"\.(?:md|markdown)$")
_ATTACHMENT = re.compile(r"\.(?!md$|markdown$)[a-z][a-z0-9]{0,5}$", re.IGNORECASE)

# What stands before a link and gives it a type.
_INLINE_FIELD = re.compile(r"(?:^[-*+> \t]*|[\[(])\**(\w[\w -]*?)\**::(?:[ ,]|\[\[[^]]*]])*$")
_RECORD_VERB = re.compile(
    r"[-* ]*(?:status\**:\** *)?((?:super[sc]ede|amend|clarifie)(?:s|e?d by))[:* ]+", re.IGNORECASE
)
_BULLET_WORDS = re.compile(r"\s*[-*+] +\"?(\w+(?:[ -]\w+){0,3})\"?:? +")
_RELATIONS_HEADING = re.compile(r"^#+ +Relations\b", re.MULTILINE | re.IGNORECASE)


def wikilink_parts(inner: str) -> tuple[str, str]:
    """The note that `Folder/Note#Heading|Alias` names, and the text to show. In a table the bar is `\\|`."""
    target, _, alias = inner.replace("\\|", "|").partition("|")
    name, *headings = (part.strip() for part in target.split("#"))
    shown = [name.rpartition("/")[2].removesuffix(".md"), *(part for part in headings if part[:1] != "^")]
    return name, alias.strip() or " > ".join(filter(None, shown))


class Names:
    """Finds the note that a link means: by path, else by the end of its path, else by title or alias."""

    def __init__(self, notes: Sequence[Note]) -> None:
        self._by_key = {note.key: note for note in notes}
        self._by_path: dict[str, Note] = {}
        self._by_tail: dict[str, list[Note]] = defaultdict(list)
        self._by_name: dict[str, list[Note]] = defaultdict(list)
        for note in notes:
            self._by_path.setdefault(_path(note.key), note)
            parts = _path(note.key).split("/")
            for start in range(len(parts)):
                self._by_tail["/".join(parts[start:])].append(note)
            for name in {_slug(name) for name in (note.entry.title, parts[-1], *note.names)} - {""}:
                self._by_name[name].append(note)

    def find(self, name: str, origin: Note) -> Note | None:
        name = name.removeprefix("memory://")
        if not origin.is_markdown and name in self._by_key:
            return self._by_key[name]
        folder = posixpath.dirname(origin.key)
        path = _path(name.replace("\\", "/"))
        beside = self._by_path.get(posixpath.normpath(posixpath.join(fold(folder), path)))
        found = beside or self._by_path.get(path.lstrip("/"))
        if found or name.startswith("../"):
            return found
        candidates = self._by_tail.get(path) or self._by_name.get(_slug(path), [])
        return min(candidates, key=lambda note: _distance(origin, note), default=None)


def _path(name: str) -> str:
    return _MARKDOWN_SUFFIX.sub("", fold(name))


def _slug(name: str) -> str:
    return re.sub(r"^adr-?0*(?=\d+$)", "adr-", re.sub(r"[\s_-]+", "-", fold(name)))


def _distance(origin: Note, note: Note) -> tuple[int, int, str]:
    shared = posixpath.commonprefix([origin.key, note.key]).count("/")
    return -shared, note.key.count("/"), note.key


class Linker:
    """For one note. Every note among `names` has its id by now."""

    def __init__(self, note: Note, names: Names, schema: Schema, report: Report) -> None:
        self._note = note
        self._names = names
        self._schema = schema
        self._report = report
        self._prose = blank_code(note.entry.content)
        heading = _RELATIONS_HEADING.search(self._prose)
        self._relations_start = 0 if "\npermalink:" in note.original else heading and heading.start()
        self._beside = [(relation, self._find(relation.target)) for relation in note.relations]
        self._in_text: set[str] = set()

    def entry(self) -> Entry:
        entry = self._note.entry
        content = _LINKS.sub(self._converted, entry.content) if self._note.is_markdown else entry.content
        lines = [
            self._line(relation, target)
            for relation, target in self._beside
            if self._url(target, relation) not in self._in_text and (target or not self._note.is_markdown)
        ]
        listed = "\n".join(dict.fromkeys(lines))
        return replace(
            entry,
            content=body(f"{content}\n\n{listed}"),
            part_of=tuple(self._ids("part_of")[: limits.HUBS]),
            supersedes=next(iter(self._ids("supersedes")), ""),
            superseded_by=next(iter(self._ids("superseded_by")), ""),
        )

    def _converted(self, link: re.Match[str]) -> str:
        if self._prose[link.start()] == " ":
            return link[0]
        if link["inner"]:
            name, label = wikilink_parts(link["inner"])
            label = _escaped(label)
        else:
            url, label = (link["url"] or link["defined"]).strip("<> "), link["label"]
            name = "" if _ELSEWHERE.match(url) else unquote(url.partition("#")[0])
        target = self._find(name) if name else None
        if target is None:
            return link[0]
        written_type = self._type_before(link.start())
        stated = [relation for relation, other in self._beside if other is target]
        relation = Relation(written_type, name) if written_type or not stated else stated[0]
        address = self._url(target, relation)
        self._in_text.add(address)
        return f"[{link['name']}]: {address}" if link["defined"] else f"[{label}]({address})"

    def _type_before(self, position: int) -> str:
        window = max(0, position - 400)
        before = self._prose[window:position].rpartition("\n")[2]
        if typed := ("::" in before and _INLINE_FIELD.search(before)) or _RECORD_VERB.fullmatch(before):
            return typed[1]
        # `- see [[Other]]` is prose, unless it stands where Basic Memory keeps its relations.
        bullet = _BULLET_WORDS.fullmatch(before)
        among_relations = self._relations_start is not None and position >= self._relations_start
        return bullet[1] if bullet and (among_relations or re.fullmatch(r"\w+_\w+", bullet[1])) else ""

    def _line(self, relation: Relation, target: Note | None) -> str:
        label = _escaped(target.entry.title if target else one_line(relation.target))
        shown = f"[{label}]({self._url(target, relation)})" if target else label
        return f"- {one_line(relation.type) or DEFAULT_TYPE}: {shown}"

    def _url(self, target: Note | None, relation: Relation) -> str:
        link_type = re.sub(r"[^\w-]+", "_", relation.type.lower())[:64].strip("_-") or DEFAULT_TYPE
        edge = relation.edge or link_type
        fragment = f"#{link_type}" + (f":{edge}" if self._schema.edge(edge).lower() == edge else "")
        return f"kb://{target.entry.id}{fragment.removesuffix(f'#{DEFAULT_TYPE}')}" if target else ""

    def _ids(self, key: str) -> list[str]:
        ids = []
        for name in self._note.references.get(key, ()):
            if entry_id := parse_id(name):
                ids.append(entry_id)
            elif (target := self._find(name)) and target is not self._note:
                ids.append(target.entry.id)
        return list(dict.fromkeys(ids))

    def _find(self, name: str) -> Note | None:
        target = self._names.find(name, self._note)
        if target is None and not (_ATTACHMENT.search(name) or name.endswith("/")):
            reason = f"No imported note is called {excerpt(redact(name), 200)!r}, so that link was not made."
            self._report.warn(self._note.where, "unresolved_link", reason)
        return target


def _escaped(label: str) -> str:
    return re.sub(r"(?<!\\)([][])", r"\\\1", label)
