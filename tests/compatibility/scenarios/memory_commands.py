"""The commands on one memory, in a single user's folder."""

import json
import re

from tests.compatibility import seed
from tests.compatibility.callers import Commands
from tests.compatibility.seed import BLOG, FEED, NOBODY, OLD_RETRY, RETRY, SHOP, SQUASH

_GRAPH = [
    {"type": "entity", "name": "Gateway", "entityType": "service", "observations": ["Takes cards"]},
    {"type": "relation", "from": "Gateway", "to": "Bank", "relationType": "calls"},
]
_SOURCES = {
    "notes/Cache.md": "---\ntags: [ops]\ndate: 2021-05-01\n---\nEvicts hourly. See [[Queue]] and [[Missing]].\n",
    "notes/Queue.md": "---\ndate: 03/04/2021\n---\n# Queue\n\nOne worker. #ops\n",
    "notes/Empty.md": "",
    "notes/Token.md": f"Use {seed.CREDENTIAL}.\n",
    "memory.jsonl": "".join(json.dumps(record) + "\n" for record in _GRAPH),
    "mem0.json": json.dumps({"results": [{"id": "m1", "memory": "Prefers dark mode", "user_id": "tester"}]}),
}


def play(tape, launcher):
    seed.plant(tape.folder / "data")
    seed.plant(tape.folder / "broken", seed.BROKEN)
    seed.write(tape.folder, _SOURCES)
    inkwell = Commands(tape, launcher, "data")
    _reading(inkwell)
    _exporting(inkwell)
    _writing(inkwell)
    _importing(inkwell)
    inkwell("demo")
    inkwell("demo --data-path example")
    inkwell("backup --dest backups", varying=["bytes"])


def _reading(inkwell):
    inkwell("doctor --data-path broken")
    inkwell("doctor --data-path empty")
    inkwell("rebuild --embedding-model none")
    inkwell("search why does checkout hang --limit 2")
    inkwell(f"search retry --tag billing --tag retry --type decision --hub {SHOP} --include-superseded")
    inkwell(f"search retry --tags billing,retry --entry-type decision --part-of {SHOP} --as-of 2021-02-15")
    inkwell("search payments --known-at 2021-03-05")
    inkwell("search retry --as-of whenever")
    inkwell("--data-path empty search retry")
    inkwell("search retry --team unheard-of")
    inkwell(f"recall {RETRY} --hops 2 --history")
    inkwell(f"recall {RETRY} --as-of 2021-03-05 --known-at 2021-03-05")
    inkwell(f"recall {NOBODY}")
    inkwell("recall nonsense")


def _exporting(inkwell):
    inkwell("export")
    inkwell("export all.tar.gz --format archive")
    inkwell("export all.tar.gz")
    inkwell("export vault --format vault")
    inkwell("import all.tar.gz --data-path from-archive")
    inkwell("import vault --data-path from-vault")


def _writing(inkwell):
    made = inkwell(
        f"remember 'Gift cards' 'Sell them.' --type idea --tag a --tag b --hub {SHOP} --hub {BLOG}"
    )
    inkwell(
        f"remember 'Gift cards' --id {made['id']} --if-revision {made['revision']}", stdin="From input.\n"
    )
    inkwell(f"remember 'Gift cards' - --entry-id {made['id']} --if-revision stale", stdin="Too late.\n")
    inkwell(f"undo {made['id']} --revision {made['revision']}")
    inkwell(
        f"remember --title Vouchers --content 'Sell these.' --id {made['id']} --supersede --resource v.py"
    )
    inkwell(f"history {made['id']}")
    forced = inkwell(
        f"remember Wrap Paper. --entry-type idea --tags c,d --part-of {SHOP} --force --valid-at 2022-01-01"
    )
    inkwell(f"recall {forced['id']}")
    inkwell("remember")
    inkwell("remember one two three")
    inkwell("remember Untyped Text.")
    inkwell(f"forget {FEED}")
    inkwell("history")
    inkwell(f"undo {FEED}")
    inkwell(f"undo {SQUASH}")
    inkwell(f"forget {OLD_RETRY} --purge")
    inkwell(f"forget {NOBODY}")
    inkwell(f"history {NOBODY}")


def _importing(inkwell):
    inkwell("import notes --dry-run")
    inkwell("import notes --hub Shop --type pattern")
    # The id of an imported note differs from one memory to the next.
    for file in inkwell.data.glob("entries/*.md"):
        if title := re.search(r"^title: (Cache|Queue)$", file.read_text(), re.MULTILINE):
            inkwell.tape.placeholders.literals[file.stem] = f"<imported {title[1]}>"
    cache = inkwell("search evicts hourly --limit 1")["results"][0]["id"]
    inkwell(f"recall {cache}")
    inkwell(f"forget {cache}")
    seed.write(inkwell.tape.folder, {"notes/Queue.md": "# Queue\n\nTwo workers.\n"})
    inkwell("import notes")
    inkwell("import notes --revive")
    inkwell("import memory.jsonl")
    inkwell("import mem0.json")
    inkwell("import unheard-of")
    inkwell("import notes --hub Nowhere")
    inkwell("import notes --type ideas")
