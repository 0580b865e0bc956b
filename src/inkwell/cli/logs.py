"""Logging. It goes to standard error, which leaves standard output to results and to MCP."""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime
from typing import Any

from inkwell.domain.errors import InkwellError
from inkwell.domain.secrets import redact
from inkwell.usage import traffic

_DOWNLOAD_LOG = "inkwell.index.models.loader.download"  # by name, as the supervisor must not import NumPy


def configure_logging(*, quiet: bool = False, as_json: bool = False, worker: int | None = None) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_JsonLines(worker) if as_json else _TextLines())
    handler.addFilter(_shorten_libraries)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("inkwell").setLevel(logging.WARNING if quiet else logging.INFO)
    logging.getLogger(_DOWNLOAD_LOG).setLevel(logging.INFO)
    traffic.log.setLevel(logging.DEBUG if as_json else logging.NOTSET)


def _shorten_libraries(record: logging.LogRecord) -> bool:
    """Below its first line, a library's complaint about a request quotes the request."""
    if not record.name.startswith(("inkwell", "uvicorn")):
        record.msg, record.args = _message(record).partition("\n")[0], None
    return True


def _message(record: logging.LogRecord) -> str:
    if record.args and isinstance(record.args, tuple):
        record.args = tuple(_cause(item) if isinstance(item, Exception) else item for item in record.args)
    return redact(record.getMessage())


def _cause(error: Exception) -> str:
    """An exception's own words may quote an entry, a query or a file's name."""
    if isinstance(error, InkwellError):
        return error.message
    return (
        getattr(error, "strerror", None) or getattr(error, "sqlite_errorname", None) or type(error).__name__
    )


def _crash(record: logging.LogRecord) -> dict[str, Any]:
    """The exception's type and place, without its words."""
    if not record.exc_info or not (error := record.exc_info[1]):
        return {}
    while isinstance(error, BaseExceptionGroup):  # whose own frames are those of a task group
        error = error.exceptions[0]
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return {"exception": type(error).__name__, "stack": stack}


class _TextLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        lines = [f"{self.formatTime(record)} {record.levelname} {_message(record)}"]
        if crash := _crash(record):
            lines += [f"Traceback of {crash['exception']}, innermost last:", *crash["stack"]]
        return "\n  ".join(lines)


class _JsonLines(logging.Formatter):
    def __init__(self, worker: int | None = None) -> None:
        super().__init__()
        self._origin = {"worker": worker} if worker else {}

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "ts": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": "info" if record.name == traffic.log.name else record.levelname.lower(),
            "message": _message(record),
            **self._origin,
            **(traffic.current_request.get() or {}),
            **getattr(record, "fields", {}),
            **_crash(record),
        }
        return json.dumps(line)
