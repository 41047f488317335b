"""Finding a skill's puzzles at any size and rule, and the kinds of puzzle that any game can set."""

import functools
import re
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from jiumoku.agents.evaluating import AlphaBetaAgent
from jiumoku.agents.kits import Miss, PlayTurn, Puzzle, Skill, kit_for
from jiumoku.agents.search.proofs import Proof
from jiumoku.agents.solving import play_first_turn, solve
from jiumoku.envs.adapters.starts import PUZZLES, shipped_file, turned
from jiumoku.envs.compiled.structs import copy_structs
from jiumoku.envs.core.game import Game, replay
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.core.players import Agent
from jiumoku.envs.core.positions import Positions
from jiumoku.envs.core.symmetry import symmetries
from jiumoku.envs.records.formats import parse_records, read_source
from jiumoku.envs.records.record import GameRecord

MOST_TURNS_TO_WIN = 20
_FOR_PRACTICE = 60  # of each skill, on a board that has no shipped set
_DEFENDER_NODES, _PROOF_NODES = 2000, 3000


def skills_for(empty: Game) -> list[Skill]:
    """The simplest first."""
    return [skill for skill in kit_for(name_of(type(empty))).skills if skill.applies_to(empty)]


def find_puzzles(skill: Skill, empty: Game, rng: np.random.Generator) -> Iterator[Puzzle]:
    """Distinct ones, for as long as the board has more to give."""
    seen, dry_draws = set[int](), 0
    while dry_draws < skill.patience:
        found = 0
        for game in skill.source(empty, rng):
            if game.outcome() or (key := game.key()) in seen:
                continue
            seen.add(key)
            if puzzle := skill.pose(game):
                yield puzzle
                if (found := found + 1) == skill.most_from_a_draw:
                    break
        dry_draws = 0 if found else dry_draws + 1


def practice_puzzles(skill: str, empty: Game) -> Positions:
    """In every rotation and reflection, and drawn apart from those of any examination."""
    return _practice_puzzles(skill, GameRecord.from_game(empty))


def all_puzzles(empty: Game) -> Positions:
    """The practice puzzles of every skill."""
    parts = [practice_puzzles(skill.name, empty) for skill in skills_for(empty)]
    return Positions([empty, *(part.game(n) for part in parts for n in range(len(part)))])[1:]


@functools.lru_cache(maxsize=64)
def _practice_puzzles(name: str, rules: GameRecord) -> Positions:
    empty = rules.game()
    try:
        file = shipped_file(PUZZLES, empty)
    except ValueError:
        skill = next(skill for skill in skills_for(empty) if skill.name == name)
        found = islice(find_puzzles(skill, empty, np.random.default_rng(0)), _FOR_PRACTICE)
        puzzles = [GameRecord.from_game(puzzle.game) for puzzle in found]
    else:
        parts = re.split(r"^# (\w+)\n", read_source(file), flags=re.MULTILINE)
        text = parts[parts.index(name) + 1]
        puzzles = list(parse_records(file, text, empty.options, empty).values())
    images = [turned(puzzle, image).game() for image in symmetries(empty) for puzzle in puzzles]
    return Positions([empty, *images])[1:]  # there may be none


def take_turn(agent: Agent, game: Game) -> None:
    game.push(agent.act(game))
    while game.is_mid_turn():
        game.push(agent.act(game))


def has_won(game: Game, seat: int) -> bool:
    outcome = game.outcome()
    return outcome is not None and outcome.winner == seat


def _actions_since(before: Game, game: Game) -> list[int]:
    return game.history[len(before.history) :]


class OneTurn(Puzzle):
    """Solved by any turn after which `is_solved(game, seat)` holds for the seat that played."""

    def __init__(
        self, game: Game, answers: list[list[int]], is_solved: Callable[[Game, int], bool] = has_won
    ) -> None:
        super().__init__(game)
        self._answers, self._is_solved = answers, is_solved

    def answers(self) -> list[list[int]]:
        return self._answers

    def attempt(self, play_turn: PlayTurn) -> Miss | None:
        game = self.game.copy()
        play_turn(game)
        if self._is_solved(game, self.game.to_play):
            return None
        return Miss(self.game, _actions_since(self.game, game), self._answers)


class PlayOut(Puzzle):
    """A proved win, which is solved by winning in any way.

    The defender follows the solver's longest defence, or searches when the solver sees no win.
    """

    def __init__(self, game: Game, proof: Proof) -> None:
        super().__init__(game)
        self._line = proof.line

    def answers(self) -> list[list[int]]:
        return [_first_turn(self.game, self._line)]

    def attempt(self, play_turn: PlayTurn) -> Miss | None:
        game, seat, line, miss = self.game.copy(), self.game.to_play, self._line, None
        defender = AlphaBetaAgent(nodes=_DEFENDER_NODES, weights="fitted")  # whose moves are fixed
        defender.reset(seed=0)
        for _ in range(MOST_TURNS_TO_WIN):
            before = game.copy()
            play_turn(game)
            if line:  # so the miss is the last turn that began with a proved win
                miss = Miss(before, _actions_since(before, game), [_first_turn(before, line)])
            if not game.outcome():
                line = _defend(game, defender)
            if game.outcome():
                break
        return None if has_won(game, seat) else miss


def _defend(game: Game, defender: Agent) -> list[int]:
    """Play a turn, and return the line by which the other side still wins, if one is known."""
    seat, proof = game.to_play, solve(game, _PROOF_NODES)
    if proof is None:
        take_turn(defender, game)
        return []
    turn = _first_turn(game, proof.line)
    replay(game, turn)
    return [] if proof.winner == seat else proof.line[len(turn) :]


def _first_turn(game: Game, line: list[int]) -> list[int]:
    return play_first_turn(copy_structs(game._structs), line)
