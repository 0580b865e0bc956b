"""An instance without a server. It has no watcher, so it sees only what its coordinator tells it."""

import json
import sqlite3
from contextlib import closing, contextmanager

from click.testing import CliRunner

from inkwell.accounts.tokens import digest
from inkwell.cli import main
from inkwell.cli.opening import open_instance
from inkwell.settings import Settings
from tests.support.operations import Admin, Tools


def idea(title, **arguments):
    return {"title": title, "content": f"{title}.", "entry_type": "idea", "force": True, **arguments}


def command(*arguments, **settings):
    """The JSON that `inkwell ARGUMENTS --json` prints, be it a failure's. It runs in this process, to save time."""
    variables = {f"INKWELL_{name.upper()}": str(value) for name, value in settings.items()}
    done = CliRunner().invoke(
        main, [*map(str, arguments), "--json"], env={"INKWELL_EMBEDDING_MODEL": "none", **variables}
    )
    assert done.exception is None or isinstance(done.exception, SystemExit), done.exception
    reply = json.loads(done.stdout)
    assert bool(done.exit_code) == ("error" in reply)
    return reply


def files_under(folder):
    """The bytes of the files that are the truth: no index, lock or database."""
    paths = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in paths.items()
        if {"entries", "history", "schema.json", "imported.jsonl"} & {*name.parts}
    }


def earlier_release(data, *teams):
    """A folder as the release before team ids left it. Each team is a name and a folder; its key is NAME-key."""
    data.mkdir()
    with closing(sqlite3.connect(data / "admin.db")) as db, db:
        db.execute("CREATE TABLE teams (name, folder, key_hash, created_at, revoked_at)")
        for name, folder in teams:
            (data / "teams" / folder / "entries").mkdir(parents=True)
            (data / "teams" / folder / "entries/note.md").write_text(f"# Kept by {name}")
            row = (name, folder, digest(f"{name}-key"), "2025-03-01T10:00:00+00:00", None)
            db.execute("INSERT INTO teams VALUES (?, ?, ?, ?, ?)", row)
    return data


class Site:
    def __init__(self, instance):
        self.instance = instance
        self.folder = instance.settings.data_path
        self.admin = Admin(instance)

    def add_team(self, name, *titles):
        """Its key."""
        key = self.admin.create_team(name)["api_key"]
        for title in titles:
            self.memory(key).remember(idea(title))
        return key

    def works(self, key):
        return self.instance.by_token(key) is not None

    def memory(self, key):
        return Tools(self.instance, self.instance.by_token(key))

    def titles(self, key):
        return [entry["title"] for entry in self.memory(key).list({"limit": 500})["entries"]]


@contextmanager
def open_site(folder, **settings):
    with open_instance(Settings(data_path=folder, embedding_model="none", **settings)) as instance:
        yield Site(instance)
