"""The commands on teams, people and backups."""

import json

from tests.compatibility import seed, stored_data
from tests.compatibility.callers import Commands

_LINKS = "--public-url https://kb.example.com"


def play(tape, launcher):
    # People and grants are made in a browser, so this starts from the folder that has some.
    stored_data.copy_to(tape.folder / "data")
    tape.placeholders.fixed |= stored_data.fixed_values()
    seed.plant(tape.folder / "data/teams/web")
    seed.write(tape.folder, {"schema.json": json.dumps(seed.SCHEMA), "junk.tar.gz": "No archive."})
    inkwell = Commands(tape, launcher, "data", **stored_data.FOR_EVER)
    _teams(inkwell)
    _keys(inkwell)
    _people(inkwell)
    _oversight(inkwell)
    _backups(inkwell)
    for command in ("revoke-team web", "delete-team web --confirm shop", "delete-team web --confirm web"):
        inkwell(command)


def _teams(inkwell):
    inkwell("add-team web")
    inkwell("add-team web")
    inkwell("add-team 'Not Valid'")
    inkwell("search retry")
    inkwell("dashboard")
    inkwell("remember Wrap Paper. --type idea --team web")
    inkwell("suspend-team web")
    inkwell("list-teams")
    inkwell("resume-team web")
    inkwell("suspend-team unheard-of")
    inkwell("quota web --max-entries 20 --max-bytes 2GiB --max-rate 0")
    inkwell("quota web --max-entries default")
    inkwell("quota web")
    inkwell("quota web --max-rate fast")
    inkwell("schema set schema.json --team web")
    inkwell("schema set - --team web", stdin="{")
    inkwell("schema show --team web")
    inkwell("schema reset --team web")


def _keys(inkwell):
    made = inkwell("keys add ci --team web --role reader --expires 2w")
    inkwell("keys add ci --team web")
    inkwell("keys add late --team web --expires soon")
    inkwell("keys rotate ci --team web --overlap 12h")
    inkwell("keys rotate default --team web")
    inkwell(f"keys revoke {made['id']} --team web")
    inkwell("keys revoke unheard-of --team web")
    inkwell("keys list --team web")
    grant = stored_data.FACTS["grant"]
    inkwell(f"grants revoke {grant} --team shop")
    inkwell(f"grants revoke {grant} --team shop")
    inkwell("grants list --team shop")


def _people(inkwell):
    person = stored_data.FACTS["person"]
    inkwell("members invite test-reader --team web")
    invitation = inkwell(f"members invite test-reader --team web --role reader {_LINKS}")
    inkwell(f"members set-role {person} owner --team web")
    inkwell("members list --team web")
    inkwell(f"members cancel {invitation['id']} --team web")
    inkwell(f"members remove {person} --team web")
    inkwell(f"members remove {person} --team web")
    invitation = inkwell("people invite-operator test-operator", public_url="https://kb.example.com")
    inkwell(f"people set-operator {person} true")
    inkwell("people list")
    inkwell(f"people cancel {invitation['id']}")
    inkwell(f"people reset-password {person} {_LINKS}")
    inkwell(f"people remove {person}")
    inkwell(f"people remove {person}")


def _oversight(inkwell):
    page = inkwell("audit --team web --limit 3")
    inkwell(f"audit --team web --cursor {page['next_cursor']}")
    inkwell("audit --actor command --action key. --target ci --since 2020-01-01 --until 2999-01-01 --csv")
    inkwell("audit --limit many")
    inkwell("status")


def _backups(inkwell):
    inkwell("backup --dest one --team web", varying=["bytes"])
    archive = inkwell("backup --dest all --keep 1", varying=["bytes"])["path"]
    inkwell("backup --dest one --team unheard-of")
    inkwell(f"restore {archive} --check")
    inkwell(f"restore {archive}")
    inkwell(f"restore {archive} --team web --replace")
    inkwell(f"restore {archive} --data-path restored")
    inkwell("restore junk.tar.gz")
    inkwell("restore unheard-of.tar.gz")
    inkwell("copy-database")
    inkwell("copy-database --to sqlite:///copy.db")
    inkwell("copy-database --to sqlite:///copy.db --data-path nowhere")
