"""The split into quick and long tests."""

import subprocess
import sys

import pytest

from tests.support.tiers import LONG, TESTS


@pytest.mark.parametrize("pattern", LONG)
def test_each_long_file_is_still_there(pattern):
    assert list(TESTS.glob(pattern))


def test_a_long_test_is_left_out_only_when_nothing_asks_for_it():
    def collects(*arguments):
        only = ("-o", "testpaths=tests/search/test_download.py", "--collect-only", "-q")
        command = [sys.executable, "-m", "pytest", *only, *arguments]
        return "::test_" in subprocess.run(command, cwd=TESTS.parent, capture_output=True, text=True).stdout

    assert not collects()
    assert collects("--all")
