"""Setting up a game in a notebook. The widget's libraries load only when one is asked for."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from jiumoku.agents.specs import resolve
from jiumoku.arena.play.session import Session, choose_seat, fill_layout
from jiumoku.arena.runs.contained import check_start, dismiss
from jiumoku.arena.support.games import make_game
from jiumoku.envs import Game
from jiumoku.envs.core.game import as_game
from jiumoku.envs.core.players import name_of_agent
from jiumoku.envs.records import GameRecord
from jiumoku.envs.records.record import NO_PLAYERS
from jiumoku.envs.support.checks import flag, whole_number

if TYPE_CHECKING:
    from jiumoku.arena.play.widget import BoardWidget


def play_in_notebook(
    game: str | Game | GameRecord,
    opponent: object = "alphabeta",
    *,
    seat: int | str | None = None,
    seed: int | None = None,
    skip_layout: bool = False,
) -> "BoardWidget":
    """A board to play on by mouse or keyboard, as a cell's last value. Needs the `notebook` extra.

    Beside the board you can ask to see, for your own position, a network's policy or a search's
    heat. The network is the opponent's if it has one (`learned`, `onnx`, `sb3`, `from_network`),
    and otherwise the shipped one. The search is the opponent's if that is `alphabeta` or a
    heuristic, and otherwise plain `alphabeta`, which also gives the hints.

    Args:
        game: a spec such as "jiu:size=8", or a board or record to go on from, between turns.
        opponent: a spec, an agent or a policy function. It is not copied, and thinks in a thread of
            this process. If it raises or plays illegally, the game pauses and shows why.
        seat: yours: 0, 1, "black", "white" or "random". By default it is the side to move, or
            yours in a saved game.
        seed: for the opponent, the hints, the layout and a random seat.
        skip_layout: in Jiu, fill the board and start at the battle.

    Returns:
        An anywidget. Its `game` is a copy of the board, and its `record` a `GameRecord` of the
        completed turns. `save(path=None)` writes that to a new file, by default the first free name
        such as gomoku-1.sgf, and returns the path. `close()` removes the widget.
    """
    from jiumoku.arena.play.widget import BoardWidget

    board, players = _first_position(game)
    seed = None if seed is None else whole_number("seed", seed, 0)
    if flag("skip_layout", skip_layout):
        fill_layout(board, seed)
    seat = choose_seat(None if seat is None else str(seat).lower(), board, players, seed)
    agent = resolve(opponent)
    name = opponent if isinstance(opponent, str) else name_of_agent(agent)
    with ExitStack() as closing:
        if isinstance(opponent, str):  # an agent that was given stays its owner's
            closing.callback(dismiss, agent)
        agent.reset(seed=seed)
        check_start(name, agent, board)
        fixed_actions = len(board.history) if skip_layout else 0
        session = Session(board, seat, agent, name, seed=seed, fixed_actions=fixed_actions)
        return BoardWidget(session, agent, closing.pop_all())


def _first_position(game: str | Game | GameRecord) -> tuple[Game, tuple[str, str]]:
    """A board of our own, and who has played on it."""
    if isinstance(game, str):
        return make_game(game), NO_PLAYERS
    board = game.game() if isinstance(game, GameRecord) else as_game(game, ", a spec or a record")
    if board.is_mid_turn():
        raise ValueError("the game is in mid-turn: finish the turn with push, or undo it with pop")
    return board.copy(), game.players if isinstance(game, GameRecord) else NO_PLAYERS
