"""The JSON log's line about a call."""

from inkwell.domain.access import LOCAL_TEAM
from inkwell.usage.call import Call
from inkwell.usage.traffic import current_request, log_event


def log_call(call: Call) -> None:
    """Leaves out the query, like all text."""
    team = {} if call.access.team_id == LOCAL_TEAM else {"team": call.access.team_name}
    if request := current_request.get():
        request.update(team)
    known = {
        "tool": call.tool,
        "entry_id": "" if call.personal_space else call.entry_id,
        "error": call.error,
    } | team
    log_event("call", call.seconds, **{name: value for name, value in known.items() if value})
