"""Imports run one way, and every public name is documented."""

import ast
import functools
import importlib
import inspect
import re
import sys
from itertools import pairwise

import pytest

from tests.support import PAGES, ROOT, SOURCES


@functools.cache
def parsed(file):
    return ast.parse(file.read_text("utf-8"))


@functools.cache
def imports(file):
    """Every dotted name that a file imports, lazily too."""
    names = []
    for node in ast.walk(parsed(file)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return names


def exported(file):
    """The names in a written `__all__`, or those imported as themselves."""
    for node in ast.walk(parsed(file)):
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            yield from ast.literal_eval(node.value) if isinstance(node.value, ast.List) else ()
        elif isinstance(node, ast.ImportFrom):
            yield from (alias.name for alias in node.names if alias.asname == alias.name)


# From the bottom up. A room may import those of earlier floors, and none of its own floor.
FLOORS = """
envs.support
envs.compiled envs.drawing
envs.core
envs.text
envs.gomoku envs.jiu
envs.records
envs.adapters
envs
envs.network
envs.sb3 envs.rllib envs.openspiel envs.trl
agents.search
agents.kits
agents.weights agents.solving agents.simple agents.policies
agents.evaluating agents.tree agents.external
agents.levels agents.learned agents.puzzles agents.scripted
agents.gomoku agents.jiu agents.specs
agents.coaching.progress
agents.levels.curriculum
agents.coaching
agents
arena.support
arena.rating
arena.report
arena.runs
arena.series
arena.inspect
arena.benchmark
arena.training arena.play arena.gomocup arena.sb3
arena
arena.cli
"""
FLOOR_OF = {room: n for n, floor in enumerate(FLOORS.split("\n")) for room in floor.split()}
PUBLIC = ["envs", "envs.records", "envs.network", "envs.sb3", "envs.rllib"]
PUBLIC += ["envs.trl", "agents", "arena", "arena.sb3"]


def room_of(parts):
    """The innermost that has a floor."""
    rooms = (".".join(parts[:length]) for length in (3, 2))
    return next((room for room in rooms if room in FLOOR_OF), parts[0])


def test_imports_run_downwards():
    arrows = set()
    for file in SOURCES:
        parts = file.relative_to(ROOT).with_suffix("").parts
        assert room_of(parts) != parts[0] or parts[1] == "__init__", f"give {file} a floor"
        ours = (name.split(".")[1:] for name in imports(file) if name.startswith("jiumoku."))
        arrows |= {(room_of(parts), room_of(name)) for name in ours}
    assert ("envs.jiu", "envs.core") in arrows
    assert {(a, b) for a, b in arrows if a != b and FLOOR_OF[a] <= FLOOR_OF[b]} == set()


@pytest.mark.parametrize("room", ["core", "gomoku", "jiu"])
def test_the_rules_know_nothing_of_the_environments_libraries(room):
    found = {name for file in (ROOT / "envs" / room).rglob("*.py") for name in imports(file)}
    assert {name.split(".")[0] for name in found} & {"numpy", "gymnasium", "pettingzoo"} == {
        "numpy"
    }


def test_only_one_file_uses_numbas_private_classes():
    # Intrinsics are a public extension point, which Numba documents with these two modules.
    documented = ("numba.core.cgutils", "numba.core.types", "numba.extending.")
    users = {
        file.name
        for file in SOURCES
        for name in imports(file)
        if name.startswith("numba.") and not name.startswith(documented)
    }
    assert users == {"numba_internals.py"}


def test_shared_code_does_not_ask_which_game_it_has():
    asking = {
        file.relative_to(ROOT).parts[1]
        for file in SOURCES
        if re.search(r"isinstance\([^()]*\b(Gomoku|Jiu)\b", file.read_text("utf-8"))
    }
    assert asking <= {"records", "external"}  # other people's formats are each for one game


@pytest.mark.parametrize("module", PUBLIC)
def test_every_public_name_is_in_the_reference(module):
    """Sphinx lists a module's `__all__`, but passes over a name that has no docstring."""
    assert any(f".. automodule:: jiumoku.{module}\n" in page.read_text("utf-8") for page in PAGES)
    path = ROOT.joinpath(*module.split("."))
    public = set(exported(path / "__init__.py" if path.is_dir() else path.with_suffix(".py")))
    documented = {
        node.name
        for file in SOURCES
        for node in parsed(file).body
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node)
    }
    assert public
    assert public - documented <= {"__version__"}


def members(kind):
    """Those that a class's own source defines, each with whether it is documented there."""
    definition = ast.parse(inspect.getsource(kind)).body[0]
    for node, following in pairwise([*definition.body, None]):
        if isinstance(node, ast.FunctionDef):
            yield node.name, bool(ast.get_docstring(node))
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.target if isinstance(node, ast.AnnAssign) else node.targets[0]
            for name in re.findall(r"\w+", ast.unparse(target)):
                yield name, isinstance(following, ast.Expr)
    for node in ast.walk(definition):
        is_set = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if is_set and ast.unparse(node.value) == "self":
            yield node.attr, False
    attributes = (inspect.getdoc(kind) or "").partition("Attributes:")[2]
    for name in re.findall(r"(?:^    |`)(\w+)[:`]", attributes, re.MULTILINE):
        yield name, True


@pytest.mark.parametrize("module", PUBLIC)
def test_a_public_class_shows_only_documented_members(module):
    """An override may leave its docstring to the base, which may be another library's."""
    if module in ("envs", "envs.records", "agents", "arena"):
        module = importlib.import_module(f"jiumoku.{module}")
    else:
        module = pytest.importorskip(f"jiumoku.{module}", exc_type=ImportError)  # needs an extra
    public = [getattr(module, name) for name in module.__all__]
    assert [value for value in public if callable(value) and not value.__doc__] == []
    undocumented = set()
    for kind in filter(inspect.isclass, public):
        ours = [base for base in kind.__mro__ if base.__module__.startswith("jiumoku.")]
        found = [member for base in ours for member in members(base)]
        known = {name for name, is_documented in found if is_documented}
        for base in set(kind.__mro__) - set(ours):
            is_library = base.__module__.partition(".")[0] not in sys.stdlib_module_names
            known |= {*dir(base), *dict(members(base) if is_library else ())}
        names = {name for name, _ in found if not name.startswith("_")}
        undocumented |= {f"{kind.__name__}.{name}" for name in names - known}
    assert not undocumented, " ".join(sorted(undocumented))
