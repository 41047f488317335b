"""Compiling ahead of use: each part of a game is given a little work."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, cast

import gymnasium
import numpy as np
from tqdm import tqdm

from jiumoku import agents
from jiumoku.agents.evaluating import AlphaBetaAgent
from jiumoku.agents.kits import KITS
from jiumoku.agents.learned.compiled import compile_inference
from jiumoku.agents.levels.agent import LevelAgent
from jiumoku.agents.tree.forest import Forest
from jiumoku.agents.tree.options import Options
from jiumoku.arena.runs.workers import Host, Placement, play_all, start_workers
from jiumoku.arena.support.games import make_game
from jiumoku.envs import Game, Positions, sample_actions
from jiumoku.envs.adapters.batch.env import BoardVectorEnv
from jiumoku.envs.compiled import cache
from jiumoku.envs.compiled.kernels import compile_side_by_side
from jiumoku.envs.compiled.linking import cores
from jiumoku.envs.compiled.progress import UNKEPT, redirected
from jiumoku.envs.core.kinds import KINDS, name_of
from jiumoku.envs.core.players import CompiledPlayer

Part = Callable[[type[Game]], None]


def compile_kernels(*games: str | Game, progress: bool = False) -> Path:
    """Compile all that the games can need, on every core, and return the cache's folder.

    What the cache holds already is not compiled again. Its files are named by their source, the
    processor and the versions of Python, Numba and NumPy. Damaged files are compiled again, and old
    ones are never removed. Processes that start together compile each kernel once. If the one that
    is compiling dies, or hangs for two minutes, another takes over.

    Args:
        *games: specs or boards, each of which stands for all its sizes and rules. With none,
            every game is compiled.
        progress: whether to show a progress bar.
    """
    named = [type(game if isinstance(game, Game) else make_game(game)) for game in games]
    kinds = dict.fromkeys(named or KINDS.values())
    tasks = [(part, kind) for part in _PARTS for kind in kinds]
    tried, folder = cache.folders()
    if folder is None:
        raise OSError(f"{tried[0]} cannot be written: set NUMBA_CACHE_DIR to a folder that can")
    with start_workers(Placement(jobs=cores()), len(tasks), _Compiler) as workers:
        results = play_all(workers, iter(tasks))
        if not all(tqdm(results, "Compiling", len(tasks), unit="part", disable=not progress)):
            raise OSError(f"the compiled code could not be written to {folder}")
    return folder


class _Compiler(Host):
    def play(self, task: tuple[Part, type[Game]]) -> bool:
        """Whether all that it compiled was kept."""
        part, kind = task
        notices: set[str] = set()
        with redirected(notices.add):
            part(kind)
        return UNKEPT not in notices


def _search(kind: type[Game]) -> None:
    if kit := KITS.get(name_of(kind)):
        for board in (kind(), *kit.other_boards()):
            AlphaBetaAgent(nodes=50).analyse(board)


def _solver(kind: type[Game]) -> None:
    if name_of(kind) in KITS:
        agents.solve(kind(), nodes=50)


def _teacher(kind: type[Game]) -> None:
    if name_of(kind) in KITS:
        agents.score_actions(kind(), nodes=50)


def _other_players(kind: type[Game]) -> None:
    players: list[agents.Agent] = [agents.make("random"), agents.make("mcts")]
    players.append(agents.from_heuristic(np.sum))
    if kit := KITS.get(name_of(kind)):
        players += map(agents.make, ("tactical", "greedy", *kit.other_specs))
        players += [LevelAgent(level) for level in range(len(kit.rungs))]
    compiled = (player for player in players if isinstance(player, CompiledPlayer))
    compile_side_by_side(*(partial(player.compile_for, kind()) for player in compiled))


def _tree_search(kind: type[Game]) -> None:
    batch = Positions([kind()])
    Forest(batch[:0], Options(1, "gumbel", solver_nodes=1)).compile()
    inference = partial(compile_inference, batch._blank)
    compile_side_by_side(batch._view, batch.keys, partial(batch[:0].push, []), inference)


def _environments(kind: type[Game]) -> None:
    kind()._compile_own_kernels()
    env_id, rng = f"jiumoku/{kind.__name__}-v0", np.random.default_rng(0)
    policy = agents.from_policy(lambda _, masks: sample_actions(masks, rng), batched=True)
    options: dict[str, Any] = {"opponent": policy, "seat": 1, "opening_turns": 2}
    options |= {"starts": kind(), "start_share": 0.5}
    if kind.traits.has_captures:
        options["shaping"] = 1
    with closing(gymnasium.make(env_id, **options)) as env:
        env.step(env.reset(seed=0)[1]["action_mask"].argmax())
    with closing(gymnasium.make_vec(env_id, 2, **options)) as batch:
        batch.reset(seed=0)
        batch.step(sample_actions(cast(BoardVectorEnv, batch).action_masks(), rng))


# The slowest first.
_PARTS = (_search, _teacher, _solver, _tree_search, _environments, _other_players)
