"""The options that every form of environment shares: starts, shaping, illegal actions and infos."""

import warnings
from collections.abc import Callable, Mapping
from functools import partial
from inspect import Parameter
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from jiumoku.envs.adapters.rewards import Shaping
from jiumoku.envs.adapters.starts import (
    PUZZLES,
    Source,
    Starts,
    check_start,
    draw_start,
    is_shipped,
    share_of,
)
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game, replay
from jiumoku.envs.core.kinds import keywords_of
from jiumoku.envs.core.outcomes import NOBODY, IllegalActionError, Outcome
from jiumoku.envs.core.verbs import plan_turn, play_random_turns, try_action
from jiumoku.envs.support.checks import as_integer, flag, one_of, real_number, whole_number

MAX_OPENING_TURNS = 1000
# A start that ends the game before the learner can act is drawn again, this many times at most.
MAX_STARTS = 1000
# PettingZoo's conformance tests and Minari's collector pass these to any environment's `reset`.
_OTHERS_OPTIONS = ("options", "minari_autoseed")


class EpisodeRules:
    """Takes an environment's keywords; those it does not know are the game's.

    Args:
        opening_turns: each episode starts after this many random turns, up to 1,000.
        starts: positions to begin from: boards, `Positions`, a file, "balanced" or "puzzles".
        start_share: the share of episodes that begin from `starts`; by default all.
        on_illegal: an illegal action is a "forfeit", or with "raise" an `IllegalActionError`.
        fixed_info: every info has the same keys, which hold only numbers.
        skip_layout: in Jiu, start after a random layout.
        shaping: in Jiu, the potential of a lead of one stone, which pays for captures at once.
        shaping_gamma: the learner's discount, for `shaping`.
    """

    starts: Starts | None = None
    fixed_info = False
    has_puzzles = False
    """The starts are tasks for the side to play, so a learner with no set seat takes that side."""

    def __init__(
        self,
        kind: type[Game],
        *,
        opening_turns: int = 0,
        starts: Source | None = None,
        start_share: float | None = None,
        on_illegal: str = "forfeit",
        fixed_info: bool = False,
        **options: Any,
    ) -> None:
        own = {name: options.pop(name, default) for name, default in _trait_defaults(kind).items()}
        skip_layout = flag("skip_layout", own.get("skip_layout", False))
        self.shaping = Shaping(
            real_number("shaping", own.get("shaping", 0), 0, 1),
            real_number("shaping_gamma", own.get("shaping_gamma", 1), 0, 1),
        )
        self.new_game = kind(**options)
        rows, columns = self.new_game.size
        self.random_turns = whole_number("opening_turns", opening_turns, 0, MAX_OPENING_TURNS)
        self.random_turns += rows * columns * skip_layout
        self.raises = one_of("on_illegal", on_illegal, ("forfeit", "raise")) == "raise"
        self._has_warned = False
        self.fixed_info = flag("fixed_info", fixed_info)
        self.start_share = share_of(starts, start_share)
        if starts is not None:
            if self.start_share == 1 and self.random_turns:
                raise ValueError(
                    f"{'skip_layout' if skip_layout else 'opening_turns'} is for the episodes that "
                    "do not begin from starts: leave it out, or give a start_share below 1"
                )
            self.starts = Starts(starts, self.new_game)
            self.has_puzzles = is_shipped(starts) and starts == PUZZLES

    def action_space(self) -> spaces.Discrete[np.int64]:
        return spaces.Discrete(self.new_game.action_count)

    def observation_space(self, with_mask: bool) -> spaces.Space[Any]:
        planes = spaces.Box(0, 1, self.new_game.observation_shape, np.int8)
        if not with_mask:
            return planes
        mask = spaces.Box(0, 1, (self.new_game.action_count,), np.int8)
        return spaces.Dict({"observation": planes, "action_mask": mask})

    def warm_ups(self) -> list[Callable[[], object]]:
        """What any step of a single game needs, for `compile_side_by_side`."""
        return [partial(try_action, self.new_game._structs, -1), self.new_game.action_mask]

    def given_start(self, options: dict[str, Any] | None, *also_known: str) -> Game | None:
        """The position in `reset`'s options, if there is one."""
        if not options:
            return None
        _check_reset_options(options, ("game", *also_known))
        game: Game | None = options.get("game")
        if game is not None:
            check_start("options['game']", game, self.new_game)
        return game

    def opening(self, given: Game | None, streams: Array) -> tuple[Game, bool]:
        """A new episode's own board, which random turns may have finished; and is it a puzzle?"""
        if given is not None:
            return given.copy(), False
        if self.starts and (drawn := draw_start(streams, 0, len(self.starts), self.start_share)):
            return self.starts.game(drawn - 1).copy(), self.has_puzzles
        return random_opening(self.new_game, self.random_turns, streams), False

    def take(self, game: Game, action: Any) -> Outcome | None:
        """Play an action, and return the ending, if any. A forfeit leaves the board as it was."""
        try:
            game.push(action)
        except IllegalActionError as error:
            if as_integer(action) is None:
                raise
            return self.forfeit(game.to_play, error)
        return game.outcome()

    def forfeit(self, seat: int, error: IllegalActionError) -> Outcome:
        """The outcome when `seat` takes an illegal action, unless the error is to be raised."""
        if self.raises:
            raise error
        if not self._has_warned:
            self._has_warned = True
            warnings.warn(
                f"seat {seat} forfeits: {error}. Choose among the actions in the action mask; "
                "further forfeits will not be reported",
                stacklevel=4,
            )
        return Outcome(1 - seat, "illegal_action")


def _trait_defaults(kind: type[Game]) -> dict[str, Any]:
    """Of the keywords that only some games' environments take."""
    layout = {"skip_layout": False} if kind.traits.has_layout else {}
    return layout | ({"shaping": 0.0, "shaping_gamma": 1.0} if kind.traits.has_captures else {})


def episode_keywords(kind: type[Game]) -> list[Parameter]:
    """All that `EpisodeRules` takes for a game."""
    defaults = _trait_defaults(kind)
    own = (Parameter(name, Parameter.KEYWORD_ONLY, default=defaults[name]) for name in defaults)
    return [*keywords_of(kind), *keywords_of(EpisodeRules), *own]


def _check_reset_options(options: object, known: tuple[str, ...]) -> None:
    if not isinstance(options, Mapping):
        raise TypeError(f"reset's options must be a dict such as {{'game': game}}, not {options!r}")
    if unknown := [key for key in options if key not in known + _OTHERS_OPTIONS]:
        warnings.warn(
            f"reset ignores the options {unknown}: it knows only {' and '.join(map(repr, known))}. "
            "Give the seed as reset(seed=...), and the environment's own options when making it",
            stacklevel=4,
        )


def step_limit(name: str, limit: object) -> int:
    """0 for no limit, which Gymnasium and PettingZoo write as None or -1."""
    return 0 if limit is None or as_integer(limit) == -1 else whole_number(name, limit, 1)


def random_opening(start: Game, turns: int, streams: Array) -> Game:
    """A copy of `start` after that many random turns, or fewer if they end the game."""
    game = start.copy()
    for _ in range(turns):
        replay(game, plan_turn(play_random_turns, game._structs, streams))
        if game.outcome():
            break
    return game


def no_start_error(random_turns: int) -> ValueError:
    remedy = "lower opening_turns" if random_turns else "choose another seat or position"
    return ValueError(
        f"the game ended before the first action in each of {MAX_STARTS:,} starts: {remedy}"
    )


def reset_needed(was_reset: bool) -> ResetNeeded:
    return ResetNeeded(
        f"call reset() {'after the game has ended' if was_reset else 'before step()'}"
    )


def ending_info(outcome: Outcome) -> dict[str, Any]:
    if outcome.reason == "illegal_action":
        return {"outcome": outcome, "illegal_action": True}
    return {"outcome": outcome}


def fixed_ending_info(outcome: Outcome | None) -> dict[str, Any]:
    """As numbers, and for a game that goes on too."""
    winner, reason = outcome or (None, "")
    return {
        "is_over": outcome is not None,
        "winner": NOBODY if winner is None else winner,
        "illegal_action": reason == "illegal_action",
    }
