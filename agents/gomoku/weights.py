"""The names and designed values of Gomoku's weights.

The unit is a two-hundredth of a logit: a score of 200 means odds of about e to 1.
"""

# An empty point has a term for the shape that a stone there would make on each of its lines, and
# one for each pair of shapes. Each term has four weights:
#   own, opposing: the point's worth to the side with the initiative, and to the other side;
#   attack, defence: what the point adds to a move's rank, if the mover's or if the opponent's.
_POINT_TERMS = {
    "closed_one": (0, 0, 0, 0),
    "open_one": (0, 0, 0, 0),
    "closed_two": (2, 2, 30, 20),
    "narrow_two": (6, 5, 80, 50),
    "open_two": (8, 6, 110, 70),
    "wide_two": (10, 8, 130, 80),
    "closed_three": (12, 9, 130, 80),
    "broken_three": (35, 20, 330, 220),
    "open_three": (45, 25, 420, 300),
    "broken_four": (35, 20, 200, 150),
    "closed_four": (35, 20, 200, 150),
    "open_four": (100, 60, 3500, 1500),
    "five": (300, 100, 0, 0),
    "double_four": (100, 60, 3100, 1200),
    "four_three": (150, 60, 1800, 700),
    "double_three": (70, 30, 700, 400),
    "four+closed_three": (60, 20, 200, 100),
    "four+two": (30, 10, 150, 80),
    "four+closed_two": (10, 0, 50, 20),
    "three+closed_three": (50, 15, 150, 80),
    "three+two": (25, 10, 100, 50),
    "three+closed_two": (5, 0, 30, 10),
    "closed_three+closed_three": (15, 5, 80, 40),
    "closed_three+two": (10, 5, 60, 30),
    "closed_three+closed_two": (0, 0, 20, 10),
    "two+two": (5, 3, 40, 20),
    "two+closed_two": (0, 0, 10, 0),
    "closed_two+closed_two": (0, 0, 0, 0),
    # A point that looks forbidden to Black in renju has this term alone.
    "foul": (-20, -20, 0, -100),
}
# Counted once, own and opposing, if any point has the threat.
_BOARD_TERMS = {
    "any_three": (60, 10),
    "any_double_three": (100, 20),
    "any_four": (30, 10),
    "any_linked_four": (30, 10),
    "any_four_three": (100, 40),
}
# Added to a move's rank by where it lies from the mover's last stone, and from the opponent's.
_FOLLOW_TERMS = {
    "in_line_1": (120, 120),
    "in_line_2": (100, 70),
    "in_line_3": (60, 30),
    "in_line_4": (30, 10),
    "knight": (60, 40),
}

POINT_TERMS = tuple(_POINT_TERMS)
BOARD_TERMS = tuple(_BOARD_TERMS)
FOLLOW_TERMS = tuple(_FOLLOW_TERMS)

# For the mover: when it has the initiative, when it has not, and when it can make five, an open
# four or a double four first.
_TURN_TERMS = {"tempo": 40, "threatened": 150, "winning": 3000}

DESIGNED = _TURN_TERMS | {
    f"{group}.{term}": value
    for terms, groups in (
        (_POINT_TERMS, ("own", "opposing", "attack", "defence")),
        (_BOARD_TERMS, ("own", "opposing")),
        (_FOLLOW_TERMS, ("after_own", "after_opposing")),
    )
    for term, values in terms.items()
    for group, value in zip(groups, values, strict=True)
    if not (term == "five" and group in ("attack", "defence"))  # a five always ranks first
}

# The groups of weights that tuning scales by default.
TUNED_PATTERNS = (
    # The paper's eight, with its "open N" and "closed N" split into threes and twos. "o*" is
    # the two groups that score a position, "own" and "opposing".
    "o*.five",
    "o*.open_four",
    "o*.double_three",
    "o*.four_three",
    "o*.double_four",
    "o*.closed_four|o*.broken_four",
    "o*.open_three|o*.broken_three",
    "o*.open_two|o*.narrow_two|o*.wide_two",
    "o*.closed_three",
    "o*.closed_two",
    # The rest of the score.
    "o*+*",
    "o*.any_*",
    "opposing.*",
    "tempo|threatened",
    # The order of moves.
    "attack.*|defence.*",
    "defence.*",
    "attack.*_four|defence.*_four",
    "after_*",
)
