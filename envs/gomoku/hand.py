"""How a person plays Gomoku."""

from jiumoku.envs.core.hands import Hand


class GomokuHand(Hand):
    help = """\
Type a point: its column letter and row number, such as c3.
X is Black and O is White. (X) is the last move and # a forbidden point."""
