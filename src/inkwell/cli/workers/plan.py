"""What the supervisor is told at its start, and what it tells each worker."""

import base64
import os
import pickle
from typing import NamedTuple

_VARIABLE = "_INKWELL_SUPERVISOR_PLAN"  # not an argument, which other users could read

# What a worker notes for the supervisor, one byte each.
READY, TAKEN, CLOSED, LEAVING = b"r", b"t", b"c", b"l"
# Longer than a worker gives its requests and then its calls, and shorter than the service managers wait.
STOP_SECONDS = 35


class Plan(NamedTuple):
    listener: int  # its descriptor
    workers: int
    logs_json: bool
    settings: bytes  # pickled, so that the supervisor need not import what reads them

    def as_variables(self) -> dict[str, str]:
        return {_VARIABLE: base64.b64encode(pickle.dumps(tuple(self))).decode()}

    @classmethod
    def from_variables(cls) -> "Plan":
        return cls(*pickle.loads(base64.b64decode(os.environ.pop(_VARIABLE))))


class Assignment(NamedTuple):
    settings: bytes
    is_first: bool
    is_replacement: bool
