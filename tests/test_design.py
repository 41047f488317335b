"""Imports run one way, and every public name is documented."""

import ast
import re

import pytest

from tests.support import PAGES, ROOT, SOURCES


def parsed(file):
    return ast.walk(ast.parse(file.read_text("utf-8")))


def imports(file):
    """Every dotted name that a file imports, lazily too."""
    for node in parsed(file):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def exported(file):
    for node in parsed(file):
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            yield from ast.literal_eval(node.value)


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("envs", ("jiumoku.agents", "jiumoku.arena")),
        ("agents", ("jiumoku.arena",)),
        ("envs/gomoku", ("jiumoku.envs.jiu", "gymnasium", "pettingzoo")),
        ("envs/jiu", ("jiumoku.envs.gomoku", "gymnasium", "pettingzoo")),
        ("agents/gomoku", ("jiumoku.envs.jiu", "jiumoku.agents.jiu")),
        ("agents/jiu", ("jiumoku.envs.gomoku", "jiumoku.agents.gomoku")),
    ],
)
def test_imports_run_one_way(folder, barred):
    found = [(file.name, name) for file in (ROOT / folder).rglob("*.py") for name in imports(file)]
    assert found
    assert [(file, name) for file, name in found if name.startswith(barred)] == []


def test_every_public_name_is_in_the_docs():
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    code = re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL)
    public = {name for file in SOURCES for name in exported(file)}
    assert "sample_actions" in public
    assert public - set(re.findall(r"\w+", " ".join(code))) == set()
