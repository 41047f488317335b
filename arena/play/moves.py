"""What a person means by a point, clicked or typed.

In Jiu an action names the stone to jump, but people name where they land, and change their minds.
"""

import re
import unicodedata

from jiumoku.envs import Game, Jiu
from jiumoku.envs.core.board import EMPTY
from jiumoku.envs.jiu import notation
from jiumoku.envs.jiu.notation import Turn


def phase_of(game: Game) -> str:
    """Jiu's phase. All of Gomoku is "place"."""
    return game.phase if isinstance(game, Jiu) else "place"


def stop_action(game: Game) -> int:
    return game.size[0] * game.size[1]


def jumps(game: Jiu) -> dict[int, int]:
    """For the stone in hand, each landing point and the enemy stone jumped to reach it."""
    if game.phase not in ("move", "chain"):
        return {}
    stone, contents = _path_so_far(game)[-1], game.contents().ravel()
    points = (action for action in game.legal_actions() if action != stop_action(game))
    return {2 * point - stone: point for point in points if contents[point] != EMPTY}


def choose_point(game: Game, point: int) -> None:
    """Act on one point, as a click does."""
    if not isinstance(game, Jiu) or game.phase not in ("move", "chain"):
        game.push_point(point)
        return
    stone = _path_so_far(game)[-1]
    if game.phase == "move" and game.contents().flat[point] == game.to_play:
        game.pop()
        if point != stone:
            game.push_point(point)
    elif point == stone:
        stop_chain(game)
    elif game.action_mask()[point]:  # before the landing points, which a flying side flies to
        game.push(point)
    elif point in jumps(game):
        game.push(jumps(game)[point])
    elif game.phase == "move" and game.contents().flat[point] == EMPTY:
        raise ValueError(f"the stone on {game.point_name(stone)} cannot reach {game.point_name(point)}")
    else:
        game.push_point(point)  # for the rules' own reason


def stop_chain(game: Game) -> None:
    if not isinstance(game, Jiu):
        raise ValueError("there is no chain to stop")
    game.push_point(stop_action(game))


def play_text(game: Game, text: str) -> None:
    """Play a typed turn, or the next part of one. After an error `game` may be part way there."""
    if not isinstance(game, Jiu) or game.phase == "place":
        game.push_turn(text)
        return
    if game.phase == "remove":
        text = re.sub(r"(?i)^\s*FC", "", unicodedata.normalize("NFKC", text))
    turn = notation.read_turn(text, game.size)
    if turn == Turn(turn.path[:1]):
        choose_point(game, turn.path[0])
        return
    if _starts_afresh(game, turn):
        game.undo_unfinished_turn()
        game.push_point(turn.path[0])
    if game.phase == "remove":
        _remove(game, turn.path + turn.removed)
        return
    stone = _path_so_far(game)[-1]
    if turn.path[0] != stone:
        turn.path.insert(0, stone)
    _move(game, turn)
    _remove(game, turn.removed)


def _path_so_far(game: Jiu) -> list[int]:
    return next(game.turns_backwards()).path


def _starts_afresh(game: Jiu, turn: Turn) -> bool:
    """Whether the text is a turn from its start, as a hint is, rather than the rest of one."""
    if game.phase == "select":
        return True
    if game.phase == "move":
        return bool(game.contents().flat[turn.path[0]] == game.to_play)
    path = _path_so_far(game)
    return turn.path[: len(path)] == path


def _move(game: Jiu, turn: Turn) -> None:
    if len(turn.path) < 2:
        raise ValueError("a battle turn needs the stone's point and where it goes")
    end = turn.path[-1]
    if len(turn.path) > 2 or turn.jumped or game.phase == "chain":
        game.push_chain(turn)
    elif game.contents().flat[end] != EMPTY:
        raise ValueError(f"{game.point_name(end)} is occupied: a path names where the stone lands")
    elif game.action_mask()[end] or sorted(abs(game._offset(*turn.path))) != [0, 2]:
        choose_point(game, end)
    else:
        game.push_chain(turn)


def _remove(game: Jiu, points: list[int]) -> None:
    owed = game._field("owed")
    if len(points) > owed:
        raise ValueError(f"too many removals: {len(points)} named, but {owed} owed")
    for point in points:
        game.push_point(point)
