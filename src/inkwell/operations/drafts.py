"""Storing a new entry in a way that is safe to repeat, for a caller whose reply may get lost."""

from inkwell.domain.roles import WRITER
from inkwell.memory.remember import Remembered
from inkwell.memory.requests import NewDraftRequest
from inkwell.operations import tools
from inkwell.operations.declaration import operation
from inkwell.operations.dispatcher import MemoryCall


@operation(WRITER, "POST /api/drafts", counts_as="remember")
def store_draft(call: MemoryCall, request: NewDraftRequest) -> Remembered:
    """Create an entry once, however often it is sent."""
    return tools.store(call, request)
