"""Loading the first usable model of a list, in the background."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from weakref import WeakValueDictionary

from inkwell.domain.text import excerpt
from inkwell.index.models.aside import Aside
from inkwell.index.models.embedder import Embedder
from inkwell.index.models.files import ModelFiles, local_files

log = logging.getLogger(__name__)
download_log = log.getChild("download")  # which even a quiet command shows

_LOADING = "the embedding model is still loading"
_MEGABYTE = 1_000_000


class ModelLoader:
    """One a process, shared by all its memories."""

    def __init__(self, names: str, *, bulk: bool = False) -> None:
        """`bulk` is for a process that does nothing but embed, and may take every core for it."""
        self._bulk = bulk
        if bulk:
            os.environ["TOKENIZERS_PARALLELISM"] = "true"
        listed = [name.strip() for name in names.split(",")]
        self._names = [name for name in listed if name and name.lower() != "none"]
        self._embedder: Embedder | None = None
        self._status = _LOADING if self._names else "embeddings are turned off (--embedding-model none)"
        self._started = threading.Lock()
        self._settled = threading.Event()
        self._logged_tenth: tuple[int, int] | None = None
        self._former: WeakValueDictionary[str, Embedder] = WeakValueDictionary()
        self._loading_former = threading.Lock()
        self.aside = Aside()

    @property
    def embedder(self) -> Embedder | None:
        return self._embedder

    @property
    def status(self) -> str:
        """The model's name, or the reason that there is none."""
        return self._embedder.name if self._embedder else self._status

    def start(self) -> None:
        if self._started.acquire(blocking=False):
            threading.Thread(target=self._load, name="inkwell-model", daemon=True).start()

    def wait(self, timeout: float | None = None) -> Embedder | None:
        self.start()
        self._settled.wait(timeout)
        return self._embedder

    def former(self, name: str, identity: str) -> Embedder | None:
        """The model that made a memory's vectors, if it is still at hand. It stays loaded while it is held."""
        with self._loading_former, _logging_failure(name):
            embedder = self._former.get(identity)
            if not embedder and (files := local_files(name)) and files.identity() == identity:
                embedder = self._former[identity] = _open(name, files, self._bulk)
            return embedder
        return None

    def _load(self) -> None:
        """The best model at hand serves at once. If a better one can be downloaded, it takes over."""
        try:
            absent = []
            for name in self._names:
                with _logging_failure(name):
                    if files := local_files(name):
                        self._use(_open(name, files, self._bulk))
                        break
                    absent.append(name)
            for name in absent:
                with _logging_failure(name):
                    self._use(_open(name, self._download(name), self._bulk))
                    break
            if not self._names:
                log.info("Keyword search only: %s", self._status)
            elif not self._embedder:
                self._status = "no embedding model could be loaded; the server's log says why"
                log.warning("Keyword search only: %s", self._status)
        finally:
            self._settled.set()

    def _download(self, name: str) -> ModelFiles:
        from inkwell.index.models.hub import download  # late, as a cached model needs no client

        try:
            return download(name, partial(self._show_progress, name))
        finally:
            self._status = _LOADING

    def _show_progress(self, name: str, done: int, total: int) -> None:
        amount = f"{done // _MEGABYTE} of {total // _MEGABYTE} MB"
        self._status = f"the embedding model is being downloaded: {amount}"
        if (tenth := (total, done * 10 // total)) != self._logged_tenth and total >= 20 * _MEGABYTE:
            self._logged_tenth = tenth
            download_log.info("Downloading %s: %s", name, amount)

    def _use(self, embedder: Embedder) -> None:
        log.info("Searching by meaning with %s", embedder.name)
        self._embedder = self._former[embedder.identity] = embedder
        self._settled.set()


@contextmanager
def _logging_failure(name: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:  # tokenizers panics at some files, and a panic is no Exception
        log.warning("Could not load the model %s: %s", name, excerpt(str(error), 200))


def _open(name: str, files: ModelFiles, bulk: bool) -> Embedder:
    if files.is_static:
        from inkwell.index.models.static import StaticEmbedder

        return StaticEmbedder(name, files)
    from inkwell.index.models.encoder import Encoder

    return Encoder(name, files, bulk=bulk)
