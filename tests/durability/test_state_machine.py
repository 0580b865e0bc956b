"""Any sequence of operations leaves the base saying what a simple model says."""

import shutil
import tempfile
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, initialize, invariant, multiple, rule

from inkwell.index.catalog import Catalog
from tests.support.memory import Memory, refused

START = datetime(2020, 1, 1, tzinfo=UTC)
days = st.integers(0, 6)


@dataclass
class Version:
    id: str
    word: str
    valid: datetime
    recorded: datetime
    chain: list = field(repr=False)
    present: bool = True
    earlier: list = field(default_factory=list)

    @property
    def current(self):
        return self.present and self.chain[-1] is self

    def holds(self, as_of, known_at):
        begun = [
            version
            for version in self.chain
            if version.valid <= (as_of or version.valid)
            and version.recorded <= (known_at or version.recorded)
        ]
        return self.present and bool(begun) and begun[-1] is self


class MemoryMachine(RuleBasedStateMachine):
    versions = Bundle("versions")

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.memory = Memory(self.folder)
        self.all = []
        self.words = (f"w{number}x" for number in count())

    def teardown(self):
        self.memory.close()
        shutil.rmtree(self.folder)

    def note(self, entry_id, word, valid, chain):
        recorded = datetime.fromisoformat(self.memory.recall(entry_id)["recorded_at"])
        version = Version(entry_id, word, valid, recorded, chain)
        chain.append(version)
        self.all.append(version)
        return version

    def refusal(self, version):
        return refused("conflict" if version.present else "not_found")

    @rule(target=versions, day=days)
    def remember(self, day):
        word, valid = next(self.words), START + timedelta(day)
        return self.note(self.memory.add("Fact", word, valid_at=valid.isoformat()), word, valid, [])

    @rule(target=versions, version=versions, later=st.integers(0, 2))
    def supersede(self, version, later):
        word, valid = next(self.words), version.valid + timedelta(later)
        if version.current:
            entry_id = self.memory.supersede(version.id, "Fact", word, valid_at=valid.isoformat())
            return self.note(entry_id, word, valid, version.chain)
        with self.refusal(version):
            self.memory.supersede(version.id, "Fact", word)
        return version.chain[-1]

    @initialize(target=versions)
    def start_with_a_long_chain(self):
        chain = self.remember(0).chain
        for _ in range(4):
            self.supersede(chain[-1], 1)
        return multiple(*chain)

    @rule(version=versions)
    def update(self, version):
        word = next(self.words)
        if version.current:
            self.memory.remember("Fact", word, entry_id=version.id)
            version.earlier.append(version.word)
            version.word = word
        else:
            with self.refusal(version):
                self.memory.remember("Fact", word, entry_id=version.id)

    @rule(version=versions)
    def forget(self, version):
        if version.present:
            self.memory.forget(version.id)
            version.earlier.append(version.word)
            version.present = False
        else:
            with refused("not_found"):
                self.memory.forget(version.id)

    @rule(version=versions)
    def undo(self, version):
        others = [word for word in version.earlier if word != version.word]
        if not version.present:
            self.memory.undo(version.id)
            version.present = True
        elif version.current and others:
            self.memory.undo(version.id)
            version.earlier.append(version.word)
            version.word = others[-1]
        else:
            with refused("not_found" if version.current else "conflict"):
                self.memory.undo(version.id)

    @rule(version=versions, while_closed=st.booleans())
    def edit_by_hand(self, version, while_closed):
        if version.present:
            file, word = self.memory.entries / f"{version.id}.md", next(self.words)
            file.write_text(file.read_text().replace(version.word, word))
            version.word = word
            if while_closed:
                self.memory.close()
                self.memory = Memory(self.folder)
            else:
                self.memory.upkeep.reconcile([file.name])

    @rule(rebuild=st.booleans())
    def lose_the_index(self, rebuild):
        if rebuild:
            self.memory.rebuild()
        else:
            shutil.rmtree(self.folder / "index", ignore_errors=True)

    @rule(day=st.none() | days, known=st.none() | versions)
    def ask_about_the_past(self, day, known):
        as_of, known_at = None if day is None else START + timedelta(day), known and known.recorded
        times = {"as_of": as_of and as_of.isoformat(), "known_at": known_at and known_at.isoformat()}
        expected = {version.id for version in self.all if version.holds(as_of, known_at)}
        assert self.memory.ids(**times) == set(self.memory.found("fact", limit=100, **times)) == expected
        for version in self.all:
            if version.id in expected and (as_of or known_at):
                assert self.memory.recall(version.chain[0].id, **times)["id"] == version.id

    @invariant()
    def the_base_agrees_with_the_model(self):
        assert self.memory.ids() == {version.id for version in self.all if version.current}
        assert self.memory.catalog(Catalog.size).entries == sum(version.present for version in self.all)
        for version in self.all:
            if version.present:
                entry = self.memory.recall(version.id)
                head = version.chain[-1]
                assert entry["content"] == version.word
                assert entry.get("current_id", version.id) == (head.id if head.present else None)
                assert (version.id in self.memory.found(version.word)) == version.current


TestMemoryMachine = MemoryMachine.TestCase
TestMemoryMachine.settings = settings(max_examples=30, stateful_step_count=20)
