"""Which tests are left to `scripts/test --all`, besides all that use a browser."""

from pathlib import Path

TESTS = Path(__file__).parents[1]
_BY_REASON = {
    "They kill processes, fail disks and databases, or try each order of steps": (
        "durability/test_endurance.py",
        "durability/test_failures.py",
        "durability/test_large_memories.py",
        "durability/test_processes.py",
        "durability/test_state_machine.py",
        "durability/test_unwritable_disks.py",
        "durability/test_verdict_orders.py",
        "service/test_lost_database.py",
    ),
    "They start many servers, or install the package": (
        "compatibility/test_recording.py",
        "dashboard/test_single_user.py",
        "files/test_watcher.py",
        "operations/test_packaging.py",
        "operations/test_proxies.py",
        "operations/test_replicas.py",
        "operations/test_workers.py",
        "plugin/test_hooks_over_stdio.py",
        "service/test_audit_actors.py",
        "serving/test_installed.py",
        "serving/test_transports.py",
        "*/test_commands.py",
    ),
    "They run git hundreds of times": (
        "sync/test_convergence.py",
        "sync/test_entrances.py",
        "sync/test_failures.py",
        "sync/test_joining.py",
        "sync/test_odd_files.py",
        "sync/test_privacy.py",
    ),
    "They load encoders or embed whole sets": (
        "search/test_benchmarks.py",
        "search/test_conflicts.py",
        "search/test_download.py",
        "search/test_encoders.py",
        "search/test_packs.py",
        "service/test_changing_facts.py",
        "*/test_quality.py",
    ),
}
LONG = [pattern for patterns in _BY_REASON.values() for pattern in patterns]


def is_long(test):
    return bool({"browser", "chromium"} & set(test.fixturenames)) or any(map(test.path.match, LONG))
