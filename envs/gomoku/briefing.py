"""Gomoku, as a language model is told it."""

from jiumoku.envs.gomoku.renju import FOULS
from jiumoku.envs.text.briefing import Briefing

_WINS = {
    "freestyle": "Five or more of one colour in an unbroken line win",
    "standard": "Exactly five of one colour in an unbroken line win, and six or more do not",
    "renju": "White wins with five or more in an unbroken line, and Black with exactly five",
}
_RENJU = (
    f" Unless the move also makes five, Black may not make {' or '.join(FOULS.values())}. An "
    "overline is six or more in a line. A four is one stone short of five, and a three is one "
    "allowed move short of a four that can be completed at either end."
)


class GomokuBriefing(Briefing):
    def rules(self) -> str:
        rule = self.game.options["rule"]
        return (
            f"{super().rules()} Black and White take turns to put a stone on an empty point. "
            f"{_WINS[rule]}. A line runs across, down or diagonally.{_RENJU * (rule == 'renju')} "
            "The game is drawn if the side to play has no legal move."
        )

    def notation(self) -> str:
        is_renju = self.game.options["rule"] == "renju"
        return (
            "X is Black, O is White and . is empty. The last stone is in brackets"
            f"{', and # is forbidden to Black' * is_renju}. A move is a column letter and a row "
            "number, where a1 is the bottom left."
        )
