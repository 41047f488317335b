import os

import pytest

from jiumoku import agents
from jiumoku.agents.specs import parse_spec
from tests.support import ROOT, run_python


def test_values_are_typed_and_quotes_keep_commas():
    spec = """ name: a=1, b = 0.5,c=1e6,d="x,y", e='7',f=C:\\engine.exe """
    options = {"a": 1, "b": 0.5, "c": 1_000_000, "d": "x,y", "e": "7", "f": "C:\\engine.exe"}
    assert parse_spec(spec) == ("name", options)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("", "unknown agent '': choose from random, tactical"),
        ("alpha-beta", "unknown agent 'alpha-beta'"),
        ("random:nodes=5", "random has no option 'nodes': it takes none"),
        ("alphabeta:node=5", "its options are nodes, depth, seconds"),
        ("alphabeta:500", "expected option=value at '500'"),
        ("alphabeta:nodes=", "expected option=value"),
        ("alphabeta:nodes=1,000", "expected option=value at '000'"),
        ("alphabeta:nodes=5,nodes=6", "given twice"),
        ("alphabeta:nodes=5,depth=2", "only one of"),
        ("alphabeta:generation=0", "generation must be a whole number from 1"),
        ("alphabeta:generation=1,weights=fitted", "has no generation"),
        ("alphabeta:nodes=0", "nodes must be a whole number from 1"),
        ("alphabeta:nodes=1e30", "nodes must be"),
        ("alphabeta:nodes=many", "not 'many'"),
        ("alphabeta:depth=65", "depth must be a whole number from 1 to 64"),
        ("alphabeta:seconds=nan", "seconds must be a number"),
        ("alphabeta:seconds=inf", "seconds must be a number"),
        ("greedy:epsilon=2", "epsilon must be a number from 0 to 1"),
        ("x" * 20_000, "at most"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_specs_are_named(spec, cause):
    with pytest.raises(ValueError, match=cause):
        agents.make(spec)


@pytest.mark.parametrize("seed", [-1, 1.5, "1"])
def test_bad_seeds_are_named(seed):
    with pytest.raises(ValueError, match="seed must be"):
        agents.make("random", seed=seed)


@pytest.mark.slow
def test_a_users_mypy_accepts_what_the_docs_do_with_a_made_agent(tmp_path):
    (tmp_path / "mine.py").write_text("""
from jiumoku import agents
from jiumoku.envs import Gomoku

search = agents.make("alphabeta:nodes=100")
search.set_limits(nodes=50, seconds=1)
line: list[list[int]] = search.analyse(Gomoku()).line
depth: int = search.last_search.depth if search.last_search else 0
player: agents.Agent = search
search.analyze(Gomoku())  # type: ignore[attr-defined]
text: str = search.analyse(Gomoku()).score  # type: ignore[assignment]
""")
    # Reading the other libraries would take a minute.
    flags = ["--strict", "--no-site-packages", "--follow-imports=silent", "--config-file="]
    variables = {**os.environ, "MYPYPATH": str(ROOT / ".typing"), "PYTHONPATH": ""}
    result = run_python("-m", "mypy", *flags, "mine.py", cwd=tmp_path, env=variables)
    assert result.stdout.startswith("Success")
