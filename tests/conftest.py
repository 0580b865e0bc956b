import os
import threading
from contextlib import ExitStack, closing

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from playwright.sync_api import expect, sync_playwright

from inkwell.index.models import ModelLoader
from inkwell.memory.indexer import Indexer
from tests.support.memory import Memory
from tests.support.models import DEFAULT_MODEL, ONNX_MODEL, write_static_model
from tests.support.programs import require, unavailable
from tests.support.tiers import is_long

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
expect.set_options(timeout=30_000)

# A developer's own settings must not reach a test.
for name in [name for name in os.environ if name.startswith("INKWELL_") and "_TEST_" not in name]:
    del os.environ[name]


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="Run the long tests too, as CI does.")


def _is_quick_run(config):
    """Whoever names tests gets them, long or not."""
    return not (config.getoption("--all") or config.option.keyword or config.option.file_or_dir)


def pytest_collection_modifyitems(config, items):
    if _is_quick_run(config):
        config.hook.pytest_deselected(items=list(filter(is_long, items)))
        items[:] = [test for test in items if not is_long(test)]


def pytest_terminal_summary(terminalreporter, config):
    if _is_quick_run(config):
        terminalreporter.line("The long tests were left out. `scripts/test --all` runs them too.")


@pytest.fixture
def open_memory():
    """Opens bases, and closes them after the test."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(closing(Memory(*arguments, **options)))


@pytest.fixture
def memory(open_memory, tmp_path):
    """An empty base with no model."""
    return open_memory(tmp_path / "base")


@pytest.fixture
def held_checks(monkeypatch):
    """No large memory's check begins until this event is set."""
    go_on, complete = threading.Event(), Indexer.complete

    def held(self, job):
        while not go_on.wait(0.01):
            job._require_open()
        return complete(self, job)

    monkeypatch.setattr(Indexer, "complete", held)
    return go_on


@pytest.fixture(scope="session")
def static_model(tmp_path_factory):
    """The folder of a Model2Vec model, made once for all workers."""
    root = tmp_path_factory.getbasetemp()
    folder = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "static-model"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            write_static_model(folder)
    return folder


@pytest.fixture(scope="session")
def default_model():
    """The loaded default model's ModelLoader. The first run downloads it."""
    return _loaded(DEFAULT_MODEL)


@pytest.fixture(scope="session")
def onnx_model():
    """The same for MiniLM, which comes as an ONNX file and knows only English."""
    return _loaded(ONNX_MODEL)


def _loaded(name):
    loader = ModelLoader(name)
    if loader.wait() is None:
        unavailable(f"{name} is not available: {loader.status}")
    return loader


@pytest.fixture(scope="module")
def browser():
    """Chromium under Playwright. A module that uses it cannot also hold async tests."""
    path = require("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield chromium
        chromium.close()
