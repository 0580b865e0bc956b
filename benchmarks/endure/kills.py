"""SIGKILL at a random moment of a write, an import or a rebuild; then a restart, and a look at what is there.

Victims are forked from this process, which has the code and the model loaded, so a kill costs no start-up.
"""

import json
import os
import random
import shutil
import signal
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

from benchmarks.endure import Failed
from benchmarks.endure.prose import prose
from inkwell.domain.principal import COMMAND_LINE
from inkwell.index.models import ModelLoader
from inkwell.operations import tools, transfer
from inkwell.operations.declaration import AnyOperation
from inkwell.operations.dispatcher import Dispatcher
from inkwell.settings import Settings
from inkwell.teams.single_user import SingleUser

_KILLS_A_FOLDER = 30  # each restart reads every entry, so a folder must not grow for ever
_NOTES = 12
_LASTING = {".write.lock", ".write.pending", ".usage.lock", ".usage.pending", ".gitignore", ".origin"}

Ask = Callable[..., dict]
Texts = dict[str, str | None]  # the current text by title; None once it is forgotten


@dataclass
class Site:
    """A data folder, and what it must hold."""

    folder: Path
    models: ModelLoader | None = None  # for `started`
    texts: Texts = field(default_factory=dict)
    ever: set[str] = field(default_factory=set)  # every text that was acknowledged, current or not

    def acknowledge(self, texts: Texts) -> None:
        self.texts |= texts
        self.ever |= set(filter(None, texts.values()))

    def lost_texts(self) -> set[str]:
        """A text that was replaced or forgotten must still be in entries/ or history/."""
        files = (self.folder / "data").rglob("*.md")
        return self.ever - {line for file in files for line in file.read_text().splitlines()}

    @contextmanager
    def started(self) -> Iterator[Ask]:
        with closing(SingleUser(Settings(data_path=self.folder / "data", embedding_model="none"))) as host:
            host.memories.models = self.models
            access, _ = host.enter(COMMAND_LINE, None)
            yield lambda operation, **arguments: Dispatcher(host).run(operation, access, arguments)

    def temporary_files(self) -> list[Path]:
        return [path for path in self.folder.rglob(".*") if path.name not in _LASTING]


# What a victim does next: the operation, its arguments, and the texts that it changes.
Plan = tuple[AnyOperation, dict, Texts]


def plan_write(site: Site, ask: Ask, chance: random.Random, tag: str = "own") -> Plan:
    own = ask(tools.list_, tags=[tag])["entries"]
    action, text = chance.choice(["create", "create", "update", "supersede", "forget"]), prose(chance, 30)
    if action == "create" or not own:
        title = prose(chance, 3)
        fields = {"title": title, "content": text, "entry_type": "idea", "tags": [tag], "force": True}
        return tools.remember, fields, {title: text}
    entry = chance.choice(own)
    if action == "forget":
        return tools.forget, {"entry_id": entry["id"]}, {entry["title"]: None}
    fields = {"entry_id": entry["id"], "title": entry["title"], "content": text}
    return tools.remember, fields | {"supersede": action == "supersede"}, {entry["title"]: text}


def _import(site: Site, ask: Ask, chance: random.Random) -> Plan:
    notes = site.folder / "notes"
    notes.mkdir(exist_ok=True)
    texts: Texts = {f"Note {number}": prose(chance, 30) for number in range(_NOTES)}
    for title, text in texts.items():
        (notes / f"{title}.md").write_text(text)
    return transfer.import_, {"source": notes}, texts


def _rebuild(site: Site, ask: Ask, chance: random.Random) -> Plan:
    if chance.random() < 0.5:
        shutil.rmtree(site.folder / "data" / "index", ignore_errors=True)
    return tools.rebuild, {}, {}


_WORK = {"writes": plan_write, "imports": _import, "rebuilds": _rebuild}


def run(model: str, kills: int) -> Iterator[dict]:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # its threads would not survive a fork
    models = ModelLoader(model)
    models.wait()
    tallies, faults = {kind: Counter() for kind in _WORK}, []
    for first in range(0, kills, _KILLS_A_FOLDER):
        with TemporaryDirectory() as folder:
            site = Site(Path(folder), models)
            for number in range(first, min(first + _KILLS_A_FOLDER, kills)):
                kind = list(_WORK)[number % len(_WORK)]
                found = _kill_and_restart(site, kind, random.Random(number), tallies[kind])
                faults += [f"Kill {number}, during {kind}: {fault}" for fault in found]
    columns = ("kills", "in mid-operation", "left temporary files", "acknowledged writes", "faults")
    for kind, tally in tallies.items():
        yield {"during": kind} | {column: tally[column] for column in columns}
    if faults:
        raise Failed("\n".join(faults[:20]))


def _kill_and_restart(site: Site, kind: str, chance: random.Random, tally: Counter) -> list[str]:
    under_way = None
    for line in _last_words(site, kind, chance):
        if line == "done":
            site.acknowledge(under_way)
            tally["acknowledged writes"] += len(under_way)
        under_way = None if line == "done" else line
    tally["kills"] += 1
    tally["in mid-operation"] += under_way is not None
    tally["left temporary files"] += bool(site.temporary_files())
    with site.started() as ask:
        faults = compare(site, ask, under_way or {})
        faults += [f"{path.relative_to(site.folder)} was left" for path in site.temporary_files()]
        if kind == "imports" and under_way:  # running it again must finish it, and make no twins
            ask(transfer.import_, source=site.folder / "notes")
            site.acknowledge(under_way)
            faults += compare(site, ask, {})
    tally["faults"] += len(faults)
    return faults


def compare(site: Site, ask: Ask, under_way: Texts) -> list[str]:
    """Of a write that was never acknowledged, the old text and the new are both right."""
    found, faults = {}, []
    for listed in ask(tools.list_, limit=500)["entries"]:
        if listed["title"] in found:
            faults.append(f"{listed['title']!r} has two current entries")
        found[listed["title"]] = ask(tools.recall, entry_id=listed["id"])["content"]
    for title in found.keys() | site.texts.keys():
        known = site.texts.get(title)
        if found.get(title) not in (known, under_way.get(title, known)):
            faults.append(f"{title!r} should read {known!r}, and reads {found.get(title)!r}")
    lost = site.lost_texts()
    faults += [f"{text!r} is in no file" for text in lost]
    site.texts, site.ever = found, site.ever - lost
    return faults


def _last_words(site: Site, kind: str, chance: random.Random) -> list:
    """What a victim said until it was killed: before each operation its texts, and after it "done"."""
    hearing, telling = os.pipe()
    if not (victim := os.fork()):
        os.close(hearing)
        _work_until_killed(site, kind, chance, telling)
    os.close(telling)
    with open(hearing, "rb") as pipe:
        try:
            # One whole operation shows how long the next will take on this machine, under its present load.
            said, began = [pipe.readline()], time.monotonic()
            said.append(pipe.readline())
            seconds = time.monotonic() - began
            said.append(pipe.readline())
            time.sleep(chance.uniform(0, seconds))
        finally:
            os.kill(victim, signal.SIGKILL)
            _, status = os.waitpid(victim, 0)
        said += pipe.readlines()
    if os.waitstatus_to_exitcode(status) != -signal.SIGKILL or b'"failed"\n' in said:
        raise Failed(f"A process failed during {kind} before it was killed. Its error is above.")
    return [json.loads(line) for line in said if line.endswith(b"\n")]


def _work_until_killed(site: Site, kind: str, chance: random.Random, pipe: int) -> NoReturn:
    def say(words: object) -> None:
        os.write(pipe, json.dumps(words).encode() + b"\n")

    try:
        with site.started() as ask:
            while True:
                operation, arguments, texts = _WORK[kind](site, ask, chance)
                say(texts)
                ask(operation, **arguments)
                say("done")
    except Exception:
        traceback.print_exc()
        say("failed")
    finally:
        os._exit(1)  # never back into the parent's code
