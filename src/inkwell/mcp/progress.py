"""Passes a long call's progress on to a client that asked for it."""

import asyncio
import time
from typing import Any

from mcp.server.context import ServerRequestContext

from inkwell.index.activity import Progress, no_progress

_EVERY_SECONDS = 0.5


def notifier(asking: ServerRequestContext[Any, Any]) -> Progress:
    """Made on the event loop, and called from any thread."""
    if asking.request is not None:  # over HTTP a reply is one JSON object, with no room for notifications
        return no_progress
    loop, sent, due = asyncio.get_running_loop(), 0, 0.0

    def notify(stage: str, done: int, total: int) -> None:
        nonlocal sent, due
        if total and time.monotonic() >= due:
            # The protocol wants a number that only grows, and each stage starts again from 0.
            sent, due = sent + 1, time.monotonic() + _EVERY_SECONDS
            sending = asking.session.report_progress(sent, None, f"{stage}: {done:,} of {total:,}")
            asyncio.run_coroutine_threadsafe(sending, loop)

    return notify
