"""The compiled cache, tried in fresh processes on a tiny package inside our namespace."""

import os

import pytest

from tests.support import run_python

RULE = """
from jiumoku.envs.compiled.kernels import kernel

@kernel
def rule(n):
    return n + {step}
"""
SEARCH = """
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.trial.rule import rule

@kernel
def descend(depth, total):
    if depth == 3:
        return total
    return descend(depth + 1, rule(total))

@kernel
def search():
    return descend(0, 0)
"""
NO_WRITABLE_FOLDER = """
import tempfile
def refuse(*args, **kwargs):
    raise PermissionError
tempfile.TemporaryFile = refuse
"""


@pytest.fixture
def trial(tmp_path):
    package = tmp_path / "jiumoku" / "trial"
    package.mkdir(parents=True)
    (package / "search.py").write_text(SEARCH)

    def run(step, prelude="", **variables):
        (package / "rule.py").write_text(RULE.format(step=step))
        code = f"{prelude}\nimport jiumoku.envs\njiumoku.__path__ = [{str(package.parent)!r}]\n"
        code += "from jiumoku.trial.search import search\nprint(search())"
        result = run_python("-B", "-c", code, env={**os.environ, **variables})
        return int(result.stdout), "compiling" in result.stderr

    return run


def test_a_warm_run_loads_a_recursive_kernel_and_an_edited_rule_is_noticed(trial):
    assert trial(step=1) == (3, True)
    assert trial(step=1) == (3, False)
    assert trial(step=2) == (6, True)


def test_bounds_checking_does_not_reuse_unchecked_code(trial):
    assert trial(step=1, NUMBA_BOUNDSCHECK="0") == (3, True)
    assert trial(step=1, NUMBA_BOUNDSCHECK="1") == (3, True)


def test_it_works_where_nothing_can_be_written(trial):
    assert [trial(step=1, prelude=NO_WRITABLE_FOLDER) for _ in range(2)] == [(3, True)] * 2
