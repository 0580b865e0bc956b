"""Running another release than the installed one."""

import os
import subprocess
import sys
from pathlib import Path


def use_checkout(path):
    """Makes the processes started from now on run it. Returns its commit."""
    source = Path(path).resolve() / "src"
    if not (source / "inkwell").is_dir():
        sys.exit(f"{path} is not a checkout of Inkwell.")
    os.environ["PYTHONPATH"] = str(source)
    return subprocess.check_output(["git", "-C", source, "rev-parse", "--short=7", "HEAD"], text=True).strip()
