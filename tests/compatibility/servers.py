"""Servers on loopback, forked by a launcher."""

import json
from contextlib import contextmanager, suppress

from tests.support.servers import ADMIN_KEY, accepts_connections, eventually, free_port


@contextmanager
def serving(launcher, data, port=None, **settings):
    """Yields the address. With `multi_tenant=True` the admin key is ADMIN_KEY."""
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    if settings.get("multi_tenant"):
        settings |= {"public_url": url, "admin_api_key": ADMIN_KEY}
    with launcher.running([], data_path=data, transport="streamable-http", port=port, **settings) as server:
        eventually(lambda: server.has_ended() or accepts_connections(port))
        assert not server.has_ended(), server.stderr
        yield url


def announcement(server):
    """The JSON that a command prints before it goes on to serve."""

    def printed():
        assert not server.has_ended(), server.stderr
        with suppress(ValueError):
            return json.loads(server.stdout)

    return eventually(printed)
