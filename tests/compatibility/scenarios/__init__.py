"""The calls that are recorded and replayed. Each scenario takes a tape and a launcher.

Ask for an order that ids decide (doctor, the graph, tied scores) only while the seed's are the only ones.
"""

import tempfile
import traceback
from datetime import UTC, datetime
from pathlib import Path

from tests.compatibility.scenarios import (
    admin_api,
    admin_commands,
    memory_commands,
    rest,
    single_user,
    stored,
    tools,
    usage,
)
from tests.compatibility.tape import Tape

SCENARIOS = {
    "tools": tools.over_http,
    "stdio": tools.over_stdio,
    "rest": rest.with_teams,
    "single-open": single_user.without_a_key,
    "single-key": single_user.with_a_key,
    "admin-api": admin_api.play,
    "cli-memory": memory_commands.play,
    "cli-admin": admin_commands.play,
    "cli-usage": usage.play,
    "stored": stored.play,
}


def play(scenario, folder, launcher):
    """The tape, and the traceback if a reply kept the scenario from going on."""
    while True:
        tape, failure = Tape(scenario, Path(tempfile.mkdtemp(dir=folder))), ""
        try:
            SCENARIOS[scenario](tape, launcher)
        except Exception:
            failure = traceback.format_exc()
        if datetime.now(UTC).date() == tape.placeholders.started.date():  # midnight splits a day's figures
            return tape, failure
