"""A scenario's replies by call: collecting them, and keeping them in a file."""

import json
from pathlib import Path

from tests.compatibility import seed
from tests.compatibility.placeholders import NUMBERED, Placeholders

RECORDING = Path(__file__).with_name("recording")
_WIDTH = 200
_NAME_CHARS = 150


class Tape:
    def __init__(self, scenario, folder):
        self.scenario, self.folder = scenario, folder
        self.replies = {}
        self.placeholders = Placeholders(folder)
        self.placeholders.fixed |= seed.FIXED

    def note(self, call, reply):
        name = NUMBERED.sub(r"<\1>", self.placeholders(call)).replace("<hint><token>", "<token>")
        for entry_id, word in seed.NAMES.items():
            name = name.replace(entry_id, word)
        name = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in name)
        name = first = f"{self.scenario}: {' '.join(name.split())[:_NAME_CHARS].strip()}"
        repeat = 1
        while name in self.replies:
            repeat += 1
            name = f"{first} ({repeat})"
        self.replies[name] = self.placeholders(reply)

    def name_server(self, url):
        self.placeholders.literals[url] = "<url>"


def load(scenario):
    return json.loads((RECORDING / f"{scenario}.json").read_text("utf-8"))


def save(tape):
    text = _laid_out(tape.replies, "", _WIDTH) + "\n"
    (RECORDING / f"{tape.scenario}.json").write_text(text, "utf-8")


def _laid_out(value, indent, taken):
    """JSON in which whatever fits on a line stays on one."""
    flat = json.dumps(value, ensure_ascii=False)
    if not value or not isinstance(value, dict | list) or taken + len(flat) <= _WIDTH:
        return flat
    inner = indent + " "
    if isinstance(value, dict):
        heads = [(f"{inner}{json.dumps(name, ensure_ascii=False)}: ", item) for name, item in value.items()]
    else:
        heads = [(inner, item) for item in value]
    lines = ",\n".join(head + _laid_out(item, inner, len(head)) for head, item in heads)
    return f"{flat[0]}\n{lines}\n{indent}{flat[-1]}"
