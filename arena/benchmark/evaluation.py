"""A player's rating from a task's starts, and its skills.

It plays in this process, where a model may be on a GPU: sending it to another would take longer
than its games do.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from jiumoku.agents import Agent
from jiumoku.agents.external.pbrain import GomocupEngine
from jiumoku.agents.external.processes import FAULTS, UnfitPlayerError
from jiumoku.agents.puzzles import skills_for
from jiumoku.agents.specs import resolve
from jiumoku.agents.tree.agent import TreeAgent
from jiumoku.agents.tree.mcts import MctsAgent
from jiumoku.arena.benchmark.tasks import Task
from jiumoku.arena.inspect.examine.examinee import Examinee
from jiumoku.arena.inspect.examine.run import rng_for, score_skill
from jiumoku.arena.rating.results import LadderRating
from jiumoku.arena.runs.contained import dismiss, prepare
from jiumoku.arena.runs.identities import Identity
from jiumoku.arena.runs.players import MAX_NAME_LENGTH, Entrant
from jiumoku.arena.runs.runs import climb
from jiumoku.envs import Game, IllegalActionError
from jiumoku.envs.core.players import ArrayPlayer, name_of_agent


class _Borrowed:
    """The caller's agent. It is not closed, and its errors are raised rather than scored."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def reset(self, seed: int | None = None) -> None:
        with _raising():
            self._agent.reset(seed=seed)

    def prepare(self, game: Game) -> None:
        with _raising():
            prepare(self._agent, game.copy())

    def act(self, game: Game) -> int:
        with _raising():
            return self._agent.act(game if isinstance(self._agent, ArrayPlayer) else game.copy())


@contextmanager
def _raising() -> Iterator[None]:
    try:
        yield
    except IllegalActionError:
        raise
    except FAULTS as error:
        raise UnfitPlayerError(f"the player raised {type(error).__name__}: {error}") from error


@dataclass(frozen=True)
class Candidate(Entrant):
    agent: Any = None

    def summon(self, timeout: float | None) -> Agent:
        return _Borrowed(self.agent)

    def search(self) -> tuple[bool, int | None]:
        """Whether it is one of our searches, and a tree search's simulations for an action."""
        agent = getattr(self.agent, "_searcher", None) or self.agent
        if isinstance(agent, TreeAgent):
            return True, agent._options.simulations
        if isinstance(agent, MctsAgent):
            return True, agent._simulations
        return hasattr(agent, "last_search") or isinstance(agent, GomocupEngine), None


@contextmanager
def entered(player: object) -> Iterator[Candidate]:
    agent = resolve(player)
    name = name_of_agent(agent)[: MAX_NAME_LENGTH // 10]
    try:
        yield Candidate(name, "python", Identity(name), agent=agent)
    finally:
        if isinstance(player, str):
            dismiss(agent)


def rate(task: Task, candidate: Candidate, games: int, seed: list[int]) -> LadderRating:
    rng = np.random.default_rng(seed)
    starts = [task.starts[index] for index in rng.permutation(len(task.starts))[: games // 2]]
    results = climb(task.game, candidate, games=games, seed=int(rng.integers(2**63)), starts=starts)
    return cast(LadderRating, results.ladder_rating())


def try_skills(task: Task, candidate: Candidate, seed: int) -> dict[str, tuple[int, int]]:
    """As `examine` finds them with this seed."""
    empty, rng = task.empty(), rng_for(seed, "player")
    with closing(Examinee(candidate, None, rng)) as examinee:
        scores = {
            skill.name: score_skill(examinee, skill, empty, task.puzzles, seed)
            for skill in skills_for(empty)
        }
    return {name: (score.solved, score.tried) for name, score in scores.items()}
