"""Turns the process that `serve` or `up` started into the supervisor of its workers."""

import os
import pickle
import socket
import sys
from typing import NoReturn

from inkwell.cli.workers.plan import Plan
from inkwell.domain.errors import ConfigurationError
from inkwell.settings import Settings
from inkwell.teams.host import Host

_OR_ONE = "or leave out --workers and INKWELL_WORKERS."


def check_workers(settings: Settings, *, with_teams: bool) -> None:
    """Refuse what would work on one worker and fail on the next."""
    if settings.workers == 1:
        return
    if sys.platform == "win32":
        raise ConfigurationError(
            f"Several workers need Linux or macOS. Run Inkwell in a container, {_OR_ONE}"
        )
    if with_teams:
        return
    if settings.transport != "streamable-http":
        raise ConfigurationError(
            f"Several workers cannot serve the {settings.transport} transport, whose sessions live in one "
            f"process. Set --transport streamable-http, {_OR_ONE}"
        )
    if settings.dashboard_on_own_port:
        raise ConfigurationError(
            "Several workers serve one address, so the dashboard cannot have its own. Set "
            f"INKWELL_DASHBOARD_PORT={settings.port} and unset INKWELL_DASHBOARD_HOST, {_OR_ONE}"
        )


def become_supervisor(host: Host, listener: socket.socket) -> NoReturn:
    """Making `host` has checked the settings and migrated the database, once for all workers.

    A fresh interpreter takes over this process id and the port, without the libraries that all this loaded.
    """
    host.close()
    settings = host.settings
    listener.set_inheritable(True)
    plan = Plan(listener.fileno(), settings.workers, settings.log_format == "json", pickle.dumps(settings))
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    # -P keeps the working folder off the import path. The arguments stay for `ps` and the image's health check.
    command = [sys.executable, "-P", "-m", "inkwell.cli.workers.supervisor", *sys.argv[1:]]
    os.execve(sys.executable, command, os.environ | plan.as_variables())
