"""A real bare repository, the memories that sync with it, and a person with plain git."""

import shutil
import subprocess

from inkwell.domain.quota import Writer
from inkwell.index.activity import no_progress
from inkwell.sync.syncing import SyncRequest, sync
from tests.support.memory import Memory
from tests.support.servers import INKWELL


def git(folder, *arguments):
    identity = ["-c", "user.name=Reviewer", "-c", "user.email=reviewer@example.com"]
    done = subprocess.run(["git", *identity, *arguments], cwd=folder, capture_output=True, check=True)
    return done.stdout.decode().strip()


def inkwell(folder, *arguments):
    command = [*INKWELL, *arguments, "--data-path", folder, "--embedding-model=none"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Clone(Memory):
    def sync(self, remote="", writer=None, **arguments):
        request = SyncRequest(remote=str(remote), **arguments)
        return sync(self.base, request, writer or Writer(), no_progress, lambda *_, **__: None)

    def counts(self):
        result = self.sync()
        return result["pulled"], result["pushed"], result["conflicts"]

    def edit(self, entry_id, **fields):
        return self.call("remember", entry_id=entry_id, **fields)

    def current_texts(self):
        return sorted(self.recall(id_)["content"] for id_ in self.ids())

    def everything(self):
        return b"\n".join(self.files().values()).decode()


class Host:
    def __init__(self, folder):
        self.folder, self.url = folder, folder / "remote.git"
        git(folder, "init", "--quiet", "--bare", "--initial-branch=trunk", str(self.url))

    def git(self, *arguments):
        return git(self.url, *arguments)

    def paths(self):
        return self.git("ls-tree", "-r", "--name-only", "trunk").split()

    def checkout(self):
        folder = self.folder / "checkout"
        if folder.exists():
            git(folder, "pull", "--quiet", "--ff-only")
        else:
            git(self.folder, "clone", "--quiet", str(self.url), str(folder))
        return folder

    def change(self, files):
        """As a merged pull request does. None deletes."""
        folder = self.checkout()
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).unlink() if text is None else (folder / path).write_text(text)
        self.push()

    def put(self, files):
        """Commits bytes under any name, as another system could."""
        folder = self.checkout()
        for path, data in files.items():
            (blob := self.folder / "blob").write_bytes(data)
            name = git(folder, "hash-object", "-w", "--no-filters", str(blob))
            git(folder, "update-index", "--add", "--replace", "--cacheinfo", f"100644,{name},{path}")
        git(folder, "commit", "-qm", "By hand"), git(folder, "push", "-q", "origin", "HEAD")
        shutil.rmtree(folder)

    def push(self):
        folder = self.folder / "checkout"
        git(folder, "add", "-A")
        git(folder, "commit", "--quiet", "-m", "Edit by hand")
        git(folder, "push", "--quiet", "origin", "HEAD")

    def hook(self, name, script):
        path = self.url / "hooks" / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path


def settle(*clones):
    """Each gets all that the others have. Returns the count of conflicts."""
    conflicts = sum(clone.sync()["conflicts"] for clone in (*clones, *clones, *clones[:-1]))
    assert all(clone.files() == clones[0].files() for clone in clones)
    return conflicts
