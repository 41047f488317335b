"""What the Gomoku formats share: playing a recorded move, and the names of the rules."""

from jiumoku.envs.core.outcomes import IllegalActionError
from jiumoku.envs.gomoku.game import Gomoku

# Words in the names that tournaments and programs give to each rule. The first found decides.
_RULE_WORDS = {
    "freestyle": ("free", "fastgame", "无禁"),
    "renju": ("renju", "rif", "连珠", "有禁"),
    "standard": ("standard", "exact"),
}


def rule_named(name: str) -> str | None:
    name = name.lower()
    return next(
        (rule for rule, words in _RULE_WORDS.items() if any(w in name for w in words)), None
    )


def action_at(size: tuple[int, int], row: int, column: int, written: str) -> int:
    """`written` is the point as the file has it."""
    rows, columns = size
    if not (0 <= row < rows and 0 <= column < columns):
        raise ValueError(f"{written} is off the board of {rows} rows and {columns} columns")
    return row * columns + column


def play(game: Gomoku, action: int) -> None:
    try:
        game.push(action)
    except IllegalActionError:
        # Slower, but its error is in players' notation.
        game.push_turn(game.point_name(action))
