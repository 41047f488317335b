"""Games as the viewer needs them: what changed in each turn, so that it needs no rules."""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from jiumoku.arena.rating.games import FORFEITS, PlayedGame
from jiumoku.arena.rating.results import Results
from jiumoku.envs import Game
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.records.jiu_turns import FIRST_MOVE

# The browser unpacks only the block that holds the game on show, so opening a page stays quick.
GAMES_PER_BLOCK = 50


def play_through(empty: Game, played: PlayedGame) -> tuple[Game, Array]:
    """The game as it was left, and its position structs after 0, 1, 2... actions."""
    game = played.board(empty)
    # Reading these together is several times faster than asking the game after each action.
    return game, game._past_structs()


def opening_turns(played: PlayedGame, positions: Array) -> int:
    return int(positions["turns"][: played.opening_length + 1][-1] - positions["turns"][0])


def describe_board(empty: Game) -> dict[str, Any]:
    scene = empty.scene()
    return {
        "rows": scene.row_labels,
        "columns": scene.column_labels,
        "stars": scene.star_points,
        "diagonal": scene.centre_diagonal,
        "colours": empty.colours,
        "showsCounts": empty.traits.has_captures,
    }


def viewer_data(results: Results) -> dict[str, Any]:
    return {
        "board": describe_board(results.game),
        "names": results.names,
        "forfeits": FORFEITS,
        "games": [(game.players, game.winner, game.reason, game.detail) for game in results.games],
        "gamesPerBlock": GAMES_PER_BLOCK,
        "blocks": _pack(results.game, results.games),
    }


def _pack(empty: Game, games: Sequence[PlayedGame]) -> list[str]:
    """Blocks of replays, each as JSON that is deflated and then written in base 64."""
    blocks = []
    for first in range(0, len(games), GAMES_PER_BLOCK):
        replays = [_replay(empty, played) for played in games[first : first + GAMES_PER_BLOCK]]
        text = json.dumps(replays, separators=(",", ":"))
        blocks.append(base64.b64encode(zlib.compress(text.encode(), level=2)).decode())
    return blocks


def _replay(empty: Game, played: PlayedGame) -> dict[str, Any]:
    """A turn that a forfeit cut short counts as one, so that the last board is the one left."""
    game, positions = play_through(empty, played)
    is_shown = np.diff(positions["turns"], prepend=-1) > 0
    is_shown[-1] = True
    replay = {
        "movers": positions["to_play"][is_shown][:-1].tolist(),
        "opening": opening_turns(played, positions),
        "unfinished": game.is_mid_turn(),
        "firstLabel": _first_label(game, played),
    }
    return replay | _changes(positions["points"][is_shown], game.size) | _marks(game)


def _first_label(game: Game, played: PlayedGame) -> int:
    """The number that a record gives the battle's first move, where Black's are odd; or 0."""
    if not game.traits.has_layout or game.phase == "place":
        return 0
    return FIRST_MOVE + bool(played.start and game.colours[played.start[1]] == "white")


def _changes(bitboards: Array, size: tuple[int, int]) -> dict[str, Any]:
    """Each change is `3 * point + content`: 0 for empty, else 1 + the seat of the stone.

    `counts` says how many of them lead to each board, the first of which follows an empty one.
    """
    words = np.ascontiguousarray(bitboards[:, :2, : size[0], None], "<i4")
    planes = np.unpackbits(words.view(np.uint8), axis=-1, count=size[1], bitorder="little")
    contents = (planes[:, 0] + 2 * planes[:, 1]).reshape(len(planes), -1)
    steps, points = np.diff(contents, axis=0, prepend=np.uint8(0)).nonzero()
    return {
        "counts": np.bincount(steps, minlength=len(contents)).tolist(),
        "changes": (3 * points + contents[steps, points]).tolist(),
    }


def _marks(game: Game) -> dict[str, Any]:
    turns, scene = list(game._turns_backwards())[::-1], game.scene()
    # Only a placement is a whole turn with a path of one point.
    placements = sum(len(turn.path) == 1 for turn in turns[: len(turns) - game.is_mid_turn()])
    return {
        "turns": [game._write_turn(turn) for turn in turns],
        "paths": [turn.path for turn in turns],
        "captured": [turn.jumped + turn.removed for turn in turns],
        "jumps": [len(turn.jumped) for turn in turns],
        "layoutEnd": 0 if game.phase == "place" else placements,
        "winningStones": scene.winning_stones,
        "winningLine": scene.winning_line,
    }
