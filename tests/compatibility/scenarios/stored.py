"""What the stored data folder reads as, value for value."""

from tests.compatibility import stored_data
from tests.compatibility.callers import Commands


def play(tape, launcher):
    stored_data.copy_to(tape.folder / "data")
    tape.placeholders.fixed |= stored_data.fixed_values()
    inkwell = Commands(tape, launcher, "data", **stored_data.FOR_EVER)
    for command in ("list-teams", "people list", "audit"):
        inkwell(command)
    for team in ("shop", "ops"):
        for command in ("keys list", "members list", "grants list", "doctor", "history"):
            inkwell(f"{command} --team {team}")
    inkwell("schema show --team ops")
    for entry in stored_data.FACTS["entries"]:
        inkwell(f"recall {entry['id']} --history --team {entry['team']}")
    inkwell("search retry --include-superseded --team shop")
