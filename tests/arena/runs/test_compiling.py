"""Compiling ahead of use."""

import os

import pytest

from jiumoku import arena
from tests.support import ROOT, run_python

# Whatever users do next, by public names.
USES = """
import gymnasium, numpy as np, pettingzoo
from jiumoku import agents, arena, envs
from jiumoku.arena.cli.main import main
from jiumoku.envs import records

rng = np.random.default_rng(0)
for name, rules in (("Gomoku", {"rule": "renju"}), ("Jiu", {"victory": "double_dalian"})):
    env_id, spec = f"jiumoku/{name}-v0", f"{name.lower()}:size=8"
    players = ["random", "tactical", "greedy", "alphabeta:nodes=99", "mcts:simulations=5"]
    players += [f"level-{number}" for number in range(13)]
    players.append(agents.from_heuristic(np.sum, depth=1))
    for opponent in (None, players):
        batch = gymnasium.make_vec(env_id, 40, size=8, opponent=opponent, **rules)
        info = batch.reset(seed=0)[1]
        for _ in range(100):
            info = batch.step(envs.sample_actions(info["action_mask"], rng))[4]
    env = pettingzoo.make("aec", env_id, opening_turns=2, render_mode="rgb_array")
    env.reset(seed=0)
    env.step(agents.make("learned").act(env.unwrapped.game))
    env.render()
    gymnasium.make(env_id, starts="balanced", opponent={"level-2": 3, "greedy": 1}).reset()
    arena.dataset(spec, 20, f"{name}-data", nodes=99)
    agents.score_actions(arena.Dataset(f"{name}-data").positions([0, 5]), weights="designed")
    arena.match(spec, "greedy", "level-2", games=2, out=name)
    file = f"{name}/games{'.txt' if name == 'Jiu' else '.sgf'}"
    records.to_arrays(records.read_records(file))
    for place in (["--turns", "4"], []):
        assert main(["analyse", file, "--number=1", *place, "--nodes=99", "--image=a.png"]) == 0
"""


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_after_the_command_nothing_is_left_to_compile(tmp_path):
    variables = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    command = "from jiumoku.arena.cli.main import main; main(['compile'])"
    assert str(tmp_path / "cache") in run_python("-c", command, env=variables).stdout
    compiled = {file.name for file in tmp_path.glob("cache/*/*") if file.suffix != ".lock"}
    assert len(compiled) > 20
    run_python("-c", USES, cwd=tmp_path, env=variables)
    run_python(ROOT / "examples" / "quickstart.py", env=variables)
    assert {
        file.name for file in tmp_path.glob("cache/*/*") if file.suffix != ".lock"
    } - compiled == set()


def test_an_unknown_game_is_refused_before_any_work():
    with pytest.raises(ValueError, match="chess"):
        arena.compile_kernels("gomoku", "chess")


def test_it_says_when_nothing_can_be_kept(monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(OSError, match="set NUMBA_CACHE_DIR"):
        arena.compile_kernels("gomoku")
