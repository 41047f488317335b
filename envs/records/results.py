"""Results that the rules did not give: how files state them, and the names of their reasons."""

import re

from jiumoku.envs.core.game import Game
from jiumoku.envs.core.outcomes import Outcome
from jiumoku.envs.records.text import plain

AS_RECORDED = "as_recorded"  # the file does not say why
FOUL, ILLEGAL_ACTION, TIMEOUT = "foul", "illegal_action", "timeout"
RESIGNATION, FORFEIT = "resignation", "forfeit"

SCORE = r"1\s*[-:]\s*0|0\s*[-:]\s*1|(?:1/2|½|0\.5)\s*[-:]\s*(?:1/2|½|0\.5)"

_REASON = re.compile("[a-z_]{1,40}")
_UNKNOWN = re.compile(r"|\?|\*|void|unknown")
_DRAW = re.compile(r"0|d|draw|jigo|(?:1/2|½|0\.5)(?:[-:].*)?|.{0,2}[和平][棋局]?")
_WIN = re.compile(
    r"(?P<black>b(?:lack)?(?=\+|$|win|won)|黑(?=.*[胜勝]))|(?P<white>w(?:hite)?(?=\+|$|win|won)|白(?=.*[胜勝]))"
    r"|(?P<first>1[-:]0$|先手[胜勝]|后手[负負])|(?P<second>0[-:]1$|[后後]手[胜勝]|先手[负負])"
)
# SGF's letters, as in B+R or B+Resign.
_SGF_REASONS = {"r": RESIGNATION, "t": TIMEOUT, "f": FORFEIT}
_SGF_LETTERS = {reason: letter.upper() for letter, reason in _SGF_REASONS.items()}
_SGF_LETTERS |= dict.fromkeys((FOUL, ILLEGAL_ACTION, "crash"), "F")


def check_result(result: object) -> Outcome:
    match result:
        case (0 | 1 | None as winner, str(reason)) if _REASON.fullmatch(reason):
            return Outcome(None if winner is None else int(winner), reason)
    raise ValueError(
        "a result is the winning seat or None, and a reason in lower-case letters and _, "
        f"such as Outcome(0, 'resignation'), not {result!r:.100}"
    )


def read_result(text: str, kind: type[Game]) -> Outcome | None:
    """From "B+R", "0-1", "Draw", "先手胜" and the like. None for "Void", "?" or no text."""
    words = "".join(plain(text).lower().split())
    if _UNKNOWN.fullmatch(words):
        return None
    if _DRAW.fullmatch(words):
        return Outcome(None, AS_RECORDED)
    if not (win := _WIN.match(words)):
        raise ValueError("it names no winner and no draw")
    seats = {"first": 0, "second": 1} | {colour: seat for seat, colour in enumerate(kind.colours)}
    reason = _SGF_REASONS.get(words.partition("+")[2][:1], AS_RECORDED)
    return Outcome(seats[str(win.lastgroup)], reason)


def write_result(result: Outcome, kind: type[Game]) -> str:
    """As SGF has it. A reason for which it has no letter is left out."""
    if result.winner is None:
        return "0"
    return f"{kind.colours[result.winner][0].upper()}+{_SGF_LETTERS.get(result.reason, '')}"
