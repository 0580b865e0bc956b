"""The promises of docs/compatibility.md, checked from outside: by commands, HTTP and stdio alone.

`test_recording` replays `scenarios/` and compares the replies with `recording/`, which `record` makes.
`test_stored_data` opens `fixtures/`, which `write_fixtures` made with an earlier release.
A reply that changes on purpose gets a row in `differences`.
"""
