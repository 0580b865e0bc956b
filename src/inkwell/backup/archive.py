"""The backup's format: a .tar.gz laid out like a data folder, with manifest.json as its last member."""

import hashlib
import io
import json
import os
import tarfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO

from pydantic import AwareDatetime, BaseModel, ValidationError

from inkwell.domain.errors import InvalidArgument, LimitExceeded, NotFound
from inkwell.domain.ids import parse_id
from inkwell.domain.team_names import PEOPLE_FOLDER, is_team_name
from inkwell.domain.text import excerpt
from inkwell.store.ledger import LEDGER
from inkwell.transfer.archive import SCHEMA
from inkwell.transfer.tar_stream import DAMAGE, Overgrown, TarStream, size_of

FORMAT = 1
MANIFEST = "manifest.json"
ADMIN_DB = "admin.db"
FILES = (SCHEMA, LEDGER)
FOLDERS = ("entries", "history")
PARTS = (*FOLDERS, *FILES)  # of one memory
_FREE_BYTES = 256 * 1024**2
_MOST_EXPANSION = 200
_CHUNK = 1024**2


class Manifest(BaseModel):
    format: int = FORMAT
    inkwell: str
    created_at: AwareDatetime
    single_user: bool = False  # whether the data folder is itself a memory
    teams: list[str] = []  # the folders under teams/
    people: list[str] = []  # the folders under people/
    sharing: list[tuple[str, str]] = []  # of a lone team, as admin.db cannot name the teams that it lacks
    bytes: int = 0
    files: dict[str, str] = {}  # path: SHA-256

    @property
    def prefixes(self) -> list[str]:
        """Where the archive has its memories."""
        teams = [f"teams/{folder}/" for folder in self.teams]
        return [""] * self.single_user + teams + [personal_prefix(person_id) for person_id in self.people]

    def entry_files(self, prefix: str) -> int:
        return sum(name.startswith(f"{prefix}entries/") and name[-3:].lower() == ".md" for name in self.files)


def personal_prefix(person_id: str) -> str:
    return f"{PEOPLE_FOLDER}/{person_id}/"


def is_person_id(name: str) -> bool:
    return parse_id(name) == name


class ArchiveWriter:
    def __init__(self, tar: tarfile.TarFile, manifest: Manifest) -> None:
        self._tar = tar
        self.manifest = manifest

    def add(self, name: str, source: IO[bytes], size: int, modified: float) -> None:
        """Takes `size` bytes from where `source` stands."""
        start = source.tell()
        self.manifest.files[name] = _pass_through(source, size, None)
        self.manifest.bytes += size
        source.seek(start)
        self._tar.addfile(_header(name, size, modified), source)
        vars(self._tar)["members"].clear()  # it would keep every header, which only a reader needs


@contextmanager
def writing_archive(file: IO[bytes], manifest: Manifest) -> Iterator[ArchiveWriter]:
    with tarfile.open(fileobj=file, mode="w:gz", compresslevel=6) as tar:
        yield ArchiveWriter(tar, manifest)
        # Not pydantic's JSON, which refuses file names that are not UTF-8.
        fields = manifest.model_dump() | {"created_at": manifest.created_at.isoformat()}
        text = json.dumps(fields, indent=1).encode()
        tar.addfile(_header(MANIFEST, len(text), time.time()), io.BytesIO(text))


def read_archive(path: Path, destination: Callable[[str], Path | None] = lambda _: None) -> Manifest:
    """Checks every byte against the manifest, and writes out the members for which `destination` gives a path."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise NotFound(
            f"Cannot read {path}: {error.strerror}. Name a file made by `inkwell backup`."
        ) from None
    try:
        with file:
            manifest, digests, size = _read_members(file, destination)
    except Overgrown as error:
        raise LimitExceeded(
            f"This backup was refused: {error}. Nothing was changed. "
            "If you trust it, unpack it with tar, which gives a data folder."
        ) from None
    except DAMAGE as error:
        raise _unusable(f"it is cut short, damaged or not a .tar.gz ({excerpt(str(error))})") from None
    if manifest is None:
        raise _unusable(f"it has no {MANIFEST}")
    for name in sorted(manifest.files.keys() | digests.keys()):
        if manifest.files.get(name) != digests.get(name):
            fault = "is missing" if name not in digests else "does not match the manifest"
            raise _unusable(f"{excerpt(name)!r} {fault}")
    plain_folders = all(map(is_team_name, manifest.teams)) and all(map(is_person_id, manifest.people))
    if size != manifest.bytes or not plain_folders:
        raise _unusable(f"its {MANIFEST} is not valid")
    return manifest


def _read_members(
    file: IO[bytes], destination: Callable[[str], Path | None]
) -> tuple[Manifest | None, dict[str, str], int]:
    manifest, digests, size = None, dict[str, str](), 0
    # A manifest is parsed whole. It has a line for each member, and hashes do not shrink when packed.
    manifest_bytes = _CHUNK + 4 * size_of(file)
    for member, source in TarStream(file, _FREE_BYTES + _MOST_EXPANSION * size_of(file)):
        name = member.name
        if source is None or name in digests or not _belongs(name):
            raise _unusable(f"it holds {excerpt(name)!r}, which no backup has")
        if name == MANIFEST:
            manifest = _parse_manifest(source.read(manifest_bytes))
            continue
        manifest_bytes += len(json.dumps(name)) + 80
        size += member.size
        with ExitStack() as stack:
            sink = None
            if target := destination(name):
                target.parent.mkdir(parents=True, exist_ok=True)
                stack.callback(_set_time, target, member.mtime)
                sink = stack.enter_context(target.open("xb"))
            digests[name] = _pass_through(source, member.size, sink)
    return manifest, digests, size


def _belongs(name: str) -> bool:
    parts = name.split("/")
    if "\0" in name or ".." in parts or list(PurePath(name).parts) != parts:
        return False
    if name in (MANIFEST, ADMIN_DB):
        return True
    is_folder_name = {"teams": is_team_name, PEOPLE_FOLDER: is_person_id}.get(parts[0])
    if len(parts) > 2 and is_folder_name and is_folder_name(parts[1]):
        parts = parts[2:]
    return parts[0] in (FILES if len(parts) == 1 else FOLDERS)


def _parse_manifest(text: bytes) -> Manifest:
    try:
        fields = json.loads(text)
        if fields["format"] > FORMAT:
            raise InvalidArgument("A newer Inkwell made this backup. Upgrade Inkwell, then restore it.")
        # pydantic would refuse a file name that is not UTF-8.
        files = {str(name): str(digest) for name, digest in fields.pop("files").items()}
        return Manifest.model_validate(fields).model_copy(update={"files": files})
    except (ValidationError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise _unusable(f"its {MANIFEST} is not valid") from None


def _pass_through(source: IO[bytes], size: int, sink: IO[bytes] | None) -> str:
    digest = hashlib.sha256()
    while size and (chunk := source.read(min(size, _CHUNK))):
        size -= len(chunk)
        digest.update(chunk)
        if sink:
            sink.write(chunk)
    return digest.hexdigest()


def _set_time(path: Path, modified: float) -> None:
    if 0 < modified < 2**33 and path.exists():
        os.utime(path, (modified, modified))


def _header(name: str, size: int, modified: float) -> tarfile.TarInfo:
    header = tarfile.TarInfo(name)
    header.size, header.mtime, header.mode = size, int(modified), 0o600 if name == ADMIN_DB else 0o644
    return header


def _unusable(fault: str) -> InvalidArgument:
    return InvalidArgument(
        f"This backup cannot be used: {fault}. Nothing was changed. Use another file made by `inkwell backup`."
    )
