"""A package that only arrives with another one can leave with that one's next release."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
OWN = {"inkwell", "tests", "benchmarks"}


def distributions(requirements):
    return {re.sub(r"[_.]", "-", re.match(r"[\w.-]+", line)[0]).lower() for line in requirements}


def third_party_imports(folder):
    modules = set()
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    return {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - OWN


@pytest.mark.parametrize(("folder", "extra"), [("src", None), ("tests", "dev")])
def test_every_import_is_a_declared_dependency(folder, extra):
    declared = distributions(PROJECT["dependencies"] + PROJECT["optional-dependencies"].get(extra, []))
    providers, imported = packages_distributions(), third_party_imports(folder)
    assert "mcp" in imported
    assert {name for name in imported if declared.isdisjoint(distributions(providers.get(name, ())))} == set()
