"""The log's lines about requests and calls. Only the JSON log has them."""

import logging
from contextvars import ContextVar

log = logging.getLogger(__name__)

# What every line of the request in progress carries. Changed in place, since threads get a copy of the variable.
current_request: ContextVar[dict[str, str] | None] = ContextVar("current_request", default=None)


def log_event(event: str, seconds: float, **fields: object) -> None:
    log.debug(event, extra={"fields": fields | {"duration_ms": round(seconds * 1000, 2)}})
