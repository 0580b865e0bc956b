"""Storing a new entry in a way that is safe to repeat, for a caller whose reply may get lost."""

from inkwell.domain.errors import InvalidArgument
from inkwell.domain.roles import WRITER
from inkwell.memory.remember import Remembered
from inkwell.memory.requests import NewDraftRequest
from inkwell.operations import tools
from inkwell.operations.declaration import operation
from inkwell.operations.dispatcher import MemoryCall


@operation(WRITER, "POST /api/drafts", counts_as="remember")
def store_draft(call: MemoryCall, request: NewDraftRequest) -> Remembered:
    """Create an entry once, however often it is sent."""
    if request.entry_id:
        raise InvalidArgument("A draft is a new entry. Leave entry_id out.", argument="entry_id")
    # Forced, or it would overwrite an entry of its title. No two spaces may give a draft the same id.
    settled = {"force": True, "draft_id": f"{call.access.team_id} {request.draft_id}"}
    return tools.store(call, request.model_copy(update=settled))
