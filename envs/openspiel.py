"""Importing this registers `jiumoku_gomoku` and `jiumoku_jiu` with OpenSpiel.

Their parameters are the keywords of `Gomoku` and `Jiu`. OpenSpiel gives each parameter one type, so
`rows` and `columns`, unless they are 0, replace that side of `size`, and `formations` is a text
such as "banner+knot", or "" for the default. Actions and seats are ours, and so are the observation
tensors, (planes, rows, columns) from the observer's side. An information state is the history, as
a string. OpenSpiel serialises a state with a pickle inside, so read only those that you trust.

It needs the `openspiel` extra.
"""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from jiumoku.envs.core.game import Game
from jiumoku.envs.core.kinds import keywords_of, name_of, spelt
from jiumoku.envs.gomoku.game import Gomoku
from jiumoku.envs.jiu.game import Jiu
from jiumoku.envs.support.checks import needs_extra

with needs_extra("openspiel"):
    import pyspiel

_PREFIX = "jiumoku_"
_RETURNS = {None: (0.0, 0.0), 0: (1.0, -1.0), 1: (-1.0, 1.0)}


def _as_parameter(value: Any) -> Any:
    return spelt(value) if isinstance(value, tuple) else "" if value is None else value


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """Each subclass is registered for its `kind` of board."""

    _kind: ClassVar[type[Game]]
    _type: ClassVar[Any]

    def __init_subclass__(cls, kind: type[Game]) -> None:
        defaults = {each.name: _as_parameter(each.default) for each in keywords_of(kind)}
        cls._kind = kind
        cls._type = pyspiel.GameType(
            short_name=f"{_PREFIX}{name_of(kind)}",
            long_name=f"jiumoku {kind.__name__}",
            dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
            chance_mode=pyspiel.GameType.ChanceMode.DETERMINISTIC,
            information=pyspiel.GameType.Information.PERFECT_INFORMATION,
            utility=pyspiel.GameType.Utility.ZERO_SUM,
            reward_model=pyspiel.GameType.RewardModel.TERMINAL,
            max_num_players=2,
            min_num_players=2,
            provides_information_state_string=True,
            provides_information_state_tensor=False,
            provides_observation_string=True,
            provides_observation_tensor=True,
            parameter_specification=defaults | {"rows": 0, "columns": 0},
        )
        pyspiel.register_game(cls._type, cls)

    def __init__(self, parameters: dict[str, Any]) -> None:
        defaults = self._type.parameter_specification
        options = {name: value for name, value in parameters.items() if value != defaults[name]}
        size = parameters["size"]
        options["size"] = options.pop("rows", size), options.pop("columns", size)
        self._empty = self._kind(**options)
        info = pyspiel.GameInfo(
            num_distinct_actions=self._empty.action_count,
            max_chance_outcomes=0,
            num_players=2,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=self._empty._max_actions(),
        )
        super().__init__(self._type, info, parameters)

    def new_initial_state(self) -> "SpielState":
        return SpielState(self, self._empty.copy())

    def action_to_string(self, player: int, action: int) -> str:
        return self._empty.point_name(action)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        if isinstance(iig_obs_type, dict):  # C++ leaves out the type when there is none
            iig_obs_type, params = None, iig_obs_type
        if params:
            raise ValueError(f"an observer takes no parameters, not {params!r}")
        return _Observer(self._empty.observation_shape, iig_obs_type)

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own pickle loses the attributes, and would not import this module.
        return load_game, (str(self),)


class GomokuGame(SpielGame, kind=Gomoku):
    """`jiumoku_gomoku`."""


class JiuGame(SpielGame, kind=Jiu):
    """`jiumoku_jiu`."""


class SpielState(pyspiel.State):  # type: ignore[misc]
    """`board` is the `Gomoku` or `Jiu` inside, to be read but not played on."""

    def __init__(self, game: SpielGame, board: Game) -> None:
        super().__init__(game)
        self.board = board

    def current_player(self) -> int:
        return pyspiel.PlayerId.TERMINAL if self.board.outcome() else self.board.to_play

    def is_terminal(self) -> bool:
        return self.board.outcome() is not None

    def returns(self) -> list[float]:
        outcome = self.board.outcome()
        return list(_RETURNS[outcome.winner if outcome else None])

    def _legal_actions(self, player: int) -> list[int]:
        return self.board.legal_actions()

    def _apply_action(self, action: int) -> None:
        self.board.push(action)

    def _action_to_string(self, player: int, action: int) -> str:
        return self.board.point_name(action)

    def __str__(self) -> str:
        """Solvers index their tables by this, so it has all of a position and none of its past."""
        scene, key = self.board.scene(), f"key {self.board.key():016x}"
        return replace(scene, path=(), captured=(), detail=key).as_text()

    def __copy__(self) -> Self:
        twin: Self = self.clone()
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        return state_at, (self.get_game(), self.board)


class _Observer:
    """Everything is public, and only a string can recall a game's past."""

    def __init__(self, shape: tuple[int, int, int], iig_obs_type: Any) -> None:
        self._is_public = iig_obs_type is None or iig_obs_type.public_info
        self._recalls = iig_obs_type is not None and iig_obs_type.perfect_recall
        has_planes = self._is_public and not self._recalls
        self.dict = {"observation": np.zeros(shape, np.float32)} if has_planes else {}
        self.tensor = self.dict["observation"].ravel() if has_planes else None

    def set_from(self, state: SpielState, player: int) -> None:
        for planes in self.dict.values():
            planes[:] = state.board.observation(player)

    def string_from(self, state: SpielState, player: int) -> str:
        if not self._is_public:
            return ""
        if not self._recalls:
            return str(state)
        start = f"{first_position(state.board).key():016x}: " if state.board._origin else ""
        return f"{start}{state.history_str()}"


def load_game(text: str) -> SpielGame:
    """From a game string. Users' pickles name this function and `state_at`."""
    game: SpielGame = pyspiel.load_game(text)
    return game


def game_for(board: Game) -> SpielGame:
    """The one with a board's size and rules."""
    rows, columns = board.size
    given = {name: _as_parameter(value) for name, value in board.options.items() if name != "size"}
    given |= {"size": rows} if rows == columns else {"rows": rows, "columns": columns}
    game: SpielGame = pyspiel.load_game(f"{_PREFIX}{name_of(type(board))}", given)
    return game


def state_at(game: SpielGame, board: Game) -> SpielState:
    """With the board's position and history, which may have begun at a set-up position."""
    state = SpielState(game, first_position(board))
    for action in board.history:
        state.apply_action(action)
    return state


def first_position(board: Game) -> Game:
    start = board.copy()
    for _ in board.history:
        start.pop()
    return start


def _guard_mcts_step() -> None:
    """OpenSpiel's C++ `MCTSBot.step` gives up the GIL, so it segfaults as it clones a Python state.

    A game can neither override that clone nor refuse the call, so the method itself is wrapped.
    For our games, the base class's binding runs the same search and keeps the GIL.
    """
    own_step = pyspiel.MCTSBot.step  # not a global, which reloading this module would rebind

    def step(bot: Any, state: Any) -> Any:
        # By name, as a transform such as misere(game=...) hides our state inside its own.
        is_ours = isinstance(state, pyspiel.State) and _PREFIX in str(state.get_game())
        return (pyspiel.Bot.step if is_ours else own_step)(bot, state)

    pyspiel.MCTSBot.step = step


_guard_mcts_step()
