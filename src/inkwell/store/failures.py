"""Turns the operating system's errors into ones that say what to do."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from inkwell.domain.errors import InkwellError, StorageError

_UNCHANGED = "Nothing was changed."
_REMEDIES = {
    errno.ENOSPC: "Free some disk space",
    errno.EDQUOT: "Free some disk space or raise the disk quota",
    errno.EROFS: "Mount the data folder read-write",
    errno.EACCES: "Give the server's user access to the data folder",
    errno.EPERM: "Give the server's user access to the data folder",
}


def storage_error(action: str, error: OSError, outcome: str = _UNCHANGED) -> StorageError:
    # The path stays out: a tenant has no business with the server's layout.
    remedy = _REMEDIES.get(error.errno or 0, "Check the data folder and its disk")
    return StorageError(f"Could not {action}: {error.strerror or error}. {outcome} {remedy}, then try again.")


@contextmanager
def storage_errors(action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise storage_error(action, error) from error


@contextmanager
def partly_done(outcome: str) -> Iterator[None]:
    """Around a later part of a change, whose failure leaves the earlier parts standing. "" if there were none."""
    try:
        yield
    except InkwellError as error:
        if not outcome:
            raise
        message = f"{outcome} {error.message.replace(f' {_UNCHANGED}', '')}"
        plain = message if isinstance(error, StorageError) else f"{outcome} Try again to finish."
        raise type(error)(message, for_people=plain, **error.details) from error
