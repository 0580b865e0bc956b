import pytest

from tests.compatibility.launcher import warm_launcher
from tests.support.servers import environment


@pytest.fixture(scope="session")
def launcher():
    with warm_launcher(environment()) as warm:
        yield warm
