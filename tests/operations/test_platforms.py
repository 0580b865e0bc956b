"""Platforms that ONNX Runtime has no wheel for. docs/install.md says how to resolve the pins for each."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64"}
LINUX = {"sys_platform": "linux", "platform_machine": "x86_64"}
ONNX = {"onnx", "onnxruntime"}


def pins(name):
    return (ROOT / "requirements" / f"{name}.txt").read_text().splitlines()


def installed(lines, platform):
    return {
        need.name for need in map(Requirement, lines) if not need.marker or need.marker.evaluate(platform)
    }


def test_an_intel_mac_is_spared_onnx_and_linux_gets_it():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    for lines in (declared, pins("runtime"), pins("postgres")):
        assert installed(lines, LINUX) >= ONNX
        assert installed(lines, INTEL_MAC).isdisjoint(ONNX)


def test_the_pins_without_onnx_lack_nothing_else():
    assert set(pins("without-onnx")) < set(pins("postgres"))
    assert installed(pins("without-onnx"), LINUX) >= installed(pins("postgres"), INTEL_MAC)
    assert installed(pins("without-onnx"), LINUX).isdisjoint(ONNX)


@pytest.mark.parametrize(
    ("system", "libc", "macos", "chosen"),
    [
        ("linux", ("glibc", "2.36"), "", "runtime"),
        ("linux", ("glibc", "2.17"), "", "without-onnx"),
        ("linux", ("", ""), "", "without-onnx"),  # musl, as Python 3.11 reports it
        ("linux", ("musl", "1.2.5"), "", "without-onnx"),
        ("darwin", ("", ""), "14.0", "runtime"),
        ("darwin", ("", ""), "13.6.1", "without-onnx"),
    ],
)
def test_the_setup_script_picks_the_pins_that_the_platform_has_wheels_for(
    tmp_path, system, libc, macos, chosen
):
    for folder in ("scripts", "requirements"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    programs = tmp_path / ".venv" / "bin"
    programs.mkdir(parents=True)
    (programs / "python").symlink_to(sys.executable)
    (programs / "pip").symlink_to(shutil.which("echo"))
    (tmp_path / "sitecustomize.py").write_text(
        f"import platform, sys\nsys.platform = {system!r}\nplatform.libc_ver = lambda: {libc}\n"
        f"platform.mac_ver = lambda: ({macos!r},)\nplatform.machine = lambda: 'arm64'\n"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    ran = subprocess.run(
        [tmp_path / "scripts/setup", "runtime"], env=environment, capture_output=True, text=True
    )
    assert f"--requirement requirements/{chosen}.txt" in ran.stderr
