from contextlib import ExitStack

import pytest

from tests.operations.postgres import running_cluster
from tests.operations.proxies import Front, caddy, nginx, write_certificate
from tests.operations.sites import open_site
from tests.support.servers import free_port


@pytest.fixture(scope="session")
def postgres():
    with running_cluster() as cluster:
        yield cluster


@pytest.fixture
def site():
    """Opens instances, and closes them after the test."""
    with ExitStack() as stack:
        yield lambda folder, **settings: stack.enter_context(open_site(folder, **settings))


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificate")
    write_certificate(folder)
    return folder


@pytest.fixture(params=[caddy, nginx])
def front(request, certificate, tmp_path):
    """Each shipped proxy in turn."""
    return Front(request.param, tmp_path, certificate, free_port())
