"""Sources to import, and ways to look at the result."""

from inkwell.domain.quota import Writer
from inkwell.transfer.importing import ImportRequest, import_source

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def write_folder(folder, files):
    for path, text in files.items():
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def run_import(memory, source, writer=None, **options):
    return import_source(memory.base, ImportRequest(source=source, **options), writer or Writer())


def entries(memory):
    """Every version, recalled, by title."""
    listed = memory.list(limit=500, include_superseded=True)["entries"]
    assert len({entry["title"] for entry in listed}) == len(listed), "titles are not unique"
    return {entry["title"]: memory.recall(entry["id"]) for entry in listed}


def links(entry):
    return [(link["type"], link["title"]) for link in entry["relations"]["out"]]


def counts(report):
    return report["created"], report["updated"], report["unchanged"]


def codes(remarks):
    return {remark["source"]: remark["code"] for remark in remarks}


def tree(folder):
    return {
        path.relative_to(folder).as_posix(): (path.read_bytes(), int(path.stat().st_mtime))
        for path in folder.rglob("*")
        if path.is_file()
    }
