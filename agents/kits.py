"""What each game brings to the built-in players. `agents/__init__.py` registers the kits."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from jiumoku.agents.search.engines import Engine
from jiumoku.agents.search.heuristic import Candidates
from jiumoku.agents.search.proofs import Solver
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.players import CompiledPlayer, Lesson

# Plays one whole turn on the board that it is given.
PlayTurn: TypeAlias = Callable[[Game], object]


class Miss(NamedTuple):
    """Where an attempt went wrong. Each turn is a list of actions."""

    game: Game
    played: list[int]
    answers: list[list[int]]
    """Some of the right turns."""


class Puzzle(ABC):
    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def answers(self) -> list[list[int]]:
        """At least one right first turn."""

    @abstractmethod
    def attempt(self, play_turn: PlayTurn) -> Miss | None:
        """Let a player take the side to play, on a copy. None if it succeeds."""


# From an empty board, a few related positions, such as those of one game.
Source: TypeAlias = Callable[[Game, np.random.Generator], Iterable[Game]]
# The puzzle that a live position holds, if any.
Pose: TypeAlias = Callable[[Game], Puzzle | None]


class Skill(NamedTuple):
    """Puzzles of one kind, each of which can judge an attempt at it."""

    name: str
    task: str
    """To follow "It can"."""
    source: Source
    pose: Pose
    patience: int
    """After so many draws in a row from the source with no puzzle, a board has no more."""
    most_from_a_draw: int = 1
    applies_to: Callable[[Game], bool] = lambda empty: True
    meaning: str = ""
    """Of the task's words, for someone who does not know the game."""


class Trick(NamedTuple):
    """A scripted player's way of placing stones."""

    name: str
    does: str
    """To follow "That trick"."""
    liking: Callable[[Game], Array | None]
    """A number for each point, of which the highest is best; or None if it has no view."""
    is_tactical: bool = False
    """When it has no view, and once stones move, it plays as `tactical` rather than at random."""


class Hints(NamedTuple):
    """Planes that a trained network gets after the observation's. Its file depends on them."""

    planes: int
    write: Callable[[Array, Array], None]
    """From a batch of int8 observations, into the zeros that follow a float32 copy of them."""


@dataclass(frozen=True, kw_only=True)
class Kit:
    play_tactical: Callable[[Array, Array, Array, Array], None]
    """As `CompiledPlayer._play_turns`."""
    engine: Callable[..., Engine]
    """Takes weights or None, and any of the `engine_options`."""
    engine_options: Collection[str]
    generations: Sequence[Mapping[str, object]] = ({},)
    """The engine's options for `alphabeta:generation=N`, from 1, among them its files' names.
    Each keeps its moves for ever, and the last is the default."""
    designed_weights: Mapping[str, int]
    tuned_patterns: Sequence[str]
    """The groups of weights that tuning scales by default."""
    rungs: Sequence[CompiledPlayer]
    """The ladder's levels, weakest first."""
    rated_boards: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    """The options of each game, beside the default one, that has ratings, by its files' suffix."""
    solver: Solver | None = None
    candidates: Candidates = field(default_factory=Candidates)
    """For users' heuristics."""
    hints: Hints | None = None
    smaller_sides: Sequence[int] = ()
    """Of the square boards on which self-play begins, smallest first."""
    ending: Callable[[Game, Array, np.random.Generator], Game] | None = None
    """From the board before a turn and the points that it emptied, one that is nearly over."""
    stones_to_half_a_win: float = 0
    """The lead that `score_actions` takes for that, if its search counts in stones."""
    skills: Sequence[Skill] = ()
    tricks: Sequence[Trick] = ()
    syllabus: Callable[[int], Sequence[Lesson]] | None = None
    """A mixed curriculum's lessons at a level, each with an opponent that no other has."""
    other_specs: Sequence[str] = ()
    """Of players that have kernels of their own, for compiling ahead."""
    other_boards: Callable[[], Iterable[Game]] = tuple
    """Likewise, those whose analysis has kernels of its own."""
    even_within: Mapping[int, int] = field(default_factory=dict)
    """An opening is kept if each of these searches, by its nodes, scores it this near to even."""
    share_of_precision: float = 1
    """How much a narrow interval counts, against exposing a trick, when a rating picks a game."""


KITS: dict[str, Kit] = {}


def kit_for(game: str) -> Kit:
    if game not in KITS:
        raise ValueError(f"{game} has no evaluator or ladder: random and mcts can play it")
    return KITS[game]
