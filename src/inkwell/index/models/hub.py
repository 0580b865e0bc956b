"""Downloading a model into the hub's cache, in a way that survives short sessions.

An agent's window may close long before the weights have arrived. The hub's client would start from nothing
each time, and leave its partial file behind.
"""

import hashlib
import io
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock
from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers, disable_progress_bars  # type: ignore[attr-defined]

from inkwell.index.models.files import ModelFiles, UnusableModel, cache_of, choose, hub_address

Progress = Callable[[int, int], None]  # bytes that are here, and all

_WORTH_RESUMING = 1 << 20  # bytes
_ABANDONED_SECONDS = 3600
_SHA256_LENGTH = 64


def download(name: str, progress: Progress) -> ModelFiles:
    repository, revision = hub_address(name)
    blobs = cache_of(repository) / "blobs"
    disable_progress_bars()
    constants.DOWNLOAD_CHUNK_SIZE = _WORTH_RESUMING  # what is lost when a session ends

    def fetch(file: str) -> Path | None:
        url = hf_hub_url(repository, file, revision=revision)
        try:
            about = get_hf_file_metadata(url)
        except Exception as error:  # the client's, or those of the HTTP library under it
            if isinstance(error, HfHubHTTPError) and error.response.status_code == 404:
                return None
            raise UnusableModel("it is not cached, and the hub is out of reach or refuses it") from error
        if about.etag and about.etag.isalnum() and about.size and about.size > _WORTH_RESUMING:
            headers = build_hf_headers()
            if urlsplit(about.location).netloc != urlsplit(url).netloc:
                headers.pop("authorization", None)  # a signed address on another host
            _fetch_blob(about.location, headers, blobs / about.etag, about.size, progress)
        return Path(hf_hub_download(repository, file, revision=revision))  # finds the blob, and links to it

    for partial in blobs.glob("*.incomplete"):
        if time.time() - partial.stat().st_mtime > _ABANDONED_SECONDS:
            partial.unlink(missing_ok=True)
    return choose(fetch)


def _fetch_blob(url: str, headers: dict[str, str], blob: Path, size: int, progress: Progress) -> None:
    blob.parent.mkdir(parents=True, exist_ok=True)
    partial = blob.with_suffix(".partial")
    with FileLock(blob.parent.with_name("download.lock")):  # other windows wait for the one that is at it
        if blob.exists():
            return
        if partial.exists() and partial.stat().st_size > size:
            partial.unlink()
        with _Reporting(partial, lambda done: progress(done, size)) as file:
            http_get(url, file, resume_size=file.tell(), headers=headers, expected_size=size)
        if len(blob.name) == _SHA256_LENGTH and _sha256(partial) != blob.name:
            partial.unlink()
            raise UnusableModel("its download was damaged; the next start tries again")
        partial.replace(blob)


class _Reporting(io.BufferedWriter):
    def __init__(self, path: Path, report: Callable[[int], None]) -> None:
        super().__init__(io.FileIO(path, "a"))
        self._report = report

    def write(self, data: Any) -> int:
        written = super().write(data)
        self._report(self.tell())
        return written


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
