"""A real knowledge base in a real folder, called with the tools' arguments."""

from contextlib import contextmanager

import pytest

from inkwell.domain.errors import InkwellError
from inkwell.domain.quota import Writer
from inkwell.index.models import ModelLoader
from inkwell.memory import requests
from inkwell.memory.memory import Memory as KnowledgeBase


class Memory:
    def __init__(self, folder, model="none", **options):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.entries = folder / "entries"
        models = model if isinstance(model, ModelLoader) else ModelLoader(str(model))
        models.wait()
        self.base = KnowledgeBase(folder, models, **options)

    def close(self):
        self.base.close()

    def remember(self, title, content=None, writer=None, **arguments):
        """An idea, unless told otherwise."""
        arguments = {"title": title, "content": content or f"{title}.", **arguments}
        if "entry_id" not in arguments:
            arguments.setdefault("entry_type", "idea")
        return self.base.remember(requests.RememberRequest.parse(arguments), writer or Writer())

    def add(self, title, content=None, **arguments):
        """The id of a new entry."""
        return self.remember(title, content, force=True, **arguments)["id"]

    def hub(self, title):
        content = f"**What it does:** {title}.\n**Stack:** Python."
        return self.add(title, content, entry_type="hub", resource=f"/srv/{title.lower()}")

    def supersede(self, entry_id, title, content=None, **arguments):
        return self.remember(title, content, entry_id=entry_id, supersede=True, **arguments)["id"]

    def recall(self, entry_id, **arguments):
        return self.base.recall(requests.RecallRequest.parse({"entry_id": entry_id, **arguments}))

    def search(self, query, **arguments):
        return self.base.search(requests.SearchRequest.parse({"query": query, **arguments}))

    def found(self, query, **arguments):
        return [hit["id"] for hit in self.search(query, **arguments)["results"]]

    def list(self, **arguments):
        return self.base.list_entries(requests.ListRequest.parse(arguments))

    def ids(self, **arguments):
        return {entry["id"] for entry in self.list(limit=500, **arguments)["entries"]}

    def forget(self, entry_id, **arguments):
        return self.base.forget(requests.ForgetRequest.parse({"entry_id": entry_id, **arguments}))

    def undo(self, entry_id, **arguments):
        return self.base.undo(requests.UndoRequest.parse({"entry_id": entry_id, **arguments}))

    def findings(self):
        """What doctor reports, as {kind: ids}."""
        return {
            kind: check["ids"] for kind, check in self.base.doctor({})["checks"].items() if check["count"]
        }

    def write_file(self, path, text, *, reconcile=True):
        """As a person would."""
        file = self.entries / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        if reconcile:
            self.base.reconcile()
        return file

    def files(self):
        """The bytes of everything under entries/ and history/."""
        paths = [*self.entries.rglob("*"), *(self.folder / "history").rglob("*")]
        return {
            path.relative_to(self.folder).as_posix(): path.read_bytes() for path in paths if path.is_file()
        }


@contextmanager
def refused(code, match=None):
    with pytest.raises(InkwellError, match=match) as caught:
        yield caught
    assert caught.value.code == code, caught.value.message
