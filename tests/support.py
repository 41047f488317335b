"""Helpers that several test modules share."""

import dataclasses
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from jiumoku.envs import Gomoku, Jiu
from tests.snort import Snort

ROOT = Path(__file__).resolve().parents[1]
OUTSIDE_DATA = ROOT.parent / "shared" / "data"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
SOURCES = [file for part in ("envs", "agents", "arena") for file in (ROOT / part).rglob("*.py")]


def slow(*values):
    """A case of a parametrised test that the plain `pytest` leaves out."""
    return pytest.param(*values, marks=pytest.mark.slow)


# Every rule set, on boards small enough for random play to reach every kind of ending.
RULE_SETS = {
    "freestyle": (Gomoku, {"size": 9}),
    "standard": (Gomoku, {"size": (6, 11), "rule": "standard"}),
    "renju": (Gomoku, {"size": (10, 8), "rule": "renju"}),
    "jiu-stronger": (Jiu, {"size": 6}),
    "jiu-both": (Jiu, {"size": (6, 8), "single_jump_ban": "both", "quiet_limit": 20}),
    "jiu-none": (Jiu, {"size": (8, 6), "single_jump_ban": "none", "quiet_result": "count"}),
    "jiu-dalian": (Jiu, {"size": (6, 8), "victory": "double_dalian", "quiet_limit": 10}),
    "jiu-formation": (
        Jiu,
        {"size": 6, "victory": "formation", "formations": "goldfish+lhasa", "line_captures": True},
    ),
    "jiu-traditional": (Jiu, {"size": 6, "victory": "traditional"}),
}
every_rule_set = pytest.mark.parametrize(("kind", "options"), RULE_SETS.values(), ids=RULE_SETS)
# The shared checks also take a game that has only its rules. All is compiled once more for it.
WITH_THIRD_GAME = {**RULE_SETS, "snort": slow(Snort, {"size": (6, 7)})}
every_game = pytest.mark.parametrize(
    ("kind", "options"), WITH_THIRD_GAME.values(), ids=WITH_THIRD_GAME
)
both_games = pytest.mark.parametrize("kind", [Gomoku, Jiu])


def env_id(kind):
    return f"jiumoku/{kind.__name__}-v0"


def outside_file(name):
    """A file of real games, which belongs to other people and is not part of the project."""
    if not OUTSIDE_DATA.is_dir():
        pytest.skip("the real games in ../shared/data are not here")
    return OUTSIDE_DATA / name


def outside_cases(name):
    return [json.loads(line) for line in outside_file(name).read_text().splitlines()]


def choose(mask, rng):
    legal = np.flatnonzero(mask)
    return int(legal[rng.integers(len(legal))])


def random_play(game, seed):
    """Yield the game before each action of a random game."""
    rng = np.random.default_rng(seed)
    while not game.outcome():
        yield game
        game.push(choose(game.action_mask(), rng))


def snapshot(game):
    """Everything that a user can see of a game."""
    views = (game.observation(0), game.observation(1), game.action_mask())
    return (game.to_play, game.outcome(), game.history, str(game), *(v.tobytes() for v in views))


def padded(diagram, rows, columns=None):
    """A diagram placed in the top left corner of a larger board."""
    lines = diagram.split("/")
    return "/".join(line.ljust(columns or rows, ".") for line in lines + [""] * (rows - len(lines)))


def plane(game, name, seat=None):
    return game.observation(seat)[game.planes.index(name)]


def play_out(game, players):
    while not game.outcome():
        game.push(players[game.to_play].act(game))
    return game


def untimed(results):
    return [dataclasses.replace(game, seconds=None) for game in results.games]


@contextmanager
def ctrl_c_after(seconds):
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def run_python(*arguments, prefix=(), **options):
    command = [*prefix, sys.executable, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert result.returncode == 0, result.stderr
    return result


def run_without_network(*arguments, **options):
    """Run Python where there is only loopback: Ray looks for other hosts when it starts."""
    prefix = [
        "unshare",
        "--net",
        "--map-root-user",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "-",
    ]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], check=False).returncode:
        pytest.skip("needs a network namespace")
    # At Ray's own low priority, its workers would starve beside the other tests.
    variables = {**os.environ, "RAY_USAGE_STATS_ENABLED": "0", "RAY_worker_niceness": "0"}
    return run_python(*arguments, prefix=prefix, env=variables, **options)
