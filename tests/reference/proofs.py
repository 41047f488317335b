"""Checking a claimed win by the plain rules, with nothing of the solver's reasoning."""

from copy import copy
from functools import cache
from itertools import product

from tests.reference.gomoku import DIRECTIONS, PlainGomoku


def plain_gomoku(game):
    return PlainGomoku(game.diagram(), game.to_play, game.options["rule"])


def after(plain, action):
    """A copy of a plain game of either kind, one action later."""
    twin = copy(plain)
    if isinstance(plain, PlainGomoku):
        twin.board = dict(plain.board)
    else:
        twin.stones = [set(stones) for stones in plain.stones]
    twin.push(action)
    return twin


def empty_points(plain):
    return [r * plain.columns + c for (r, c), content in plain.board.items() if content == "."]


def is_legal(plain, action):
    point = divmod(action, plain.columns)
    has_fouls = plain.rule == "renju" and plain.to_play == 0
    return plain.board[point] == "." and not (has_fouls and plain.judge(point) == "forbidden")


def five_points(plain, seat):
    trial, points = copy(plain), []
    for action in empty_points(plain):
        trial.to_play, trial.winner = seat, None
        trial.push(action)
        trial.board[divmod(action, plain.columns)] = "."
        points += [action] * (trial.winner == seat)
    return points


def moves_that_matter(plain):
    """The legal moves. Facing a four, one stands for all that do not block it."""
    threats = five_points(plain, 1 - plain.to_play)
    others = (a for a in empty_points(plain) if a not in threats and is_legal(plain, a))
    yield from (action for action in threats if is_legal(plain, action))
    for action in others:
        yield action
        if threats:
            return


def holds_in_gomoku(game, winner, suggest):
    """Whether `suggest(game)`, which is not trusted, gives a move that beats every defence."""
    known = set()

    def holds(plain):
        if five_points(plain, plain.to_play):
            return plain.to_play == winner
        if plain.to_play != winner:
            moves = list(moves_that_matter(plain))
        else:
            moves = [action for action in suggest(game) if is_legal(plain, action)]
        return bool(moves) and all(holds_after(plain, action) for action in moves)

    def holds_after(plain, action):
        plain = after(plain, action)
        if (stones := "".join(plain.board.values())) not in known:
            game.push(action)
            if holds(plain):
                known.add(stones)
            game.pop()
        return stones in known

    return holds(plain_gomoku(game))


def wins_gomoku_within(plain, winner, turns, known):
    """By brute force, for boards with few empty points."""
    key = "".join(plain.board.values()), turns
    if turns > 0 and key not in known:
        if five_points(plain, plain.to_play):
            known[key] = plain.to_play == winner
        else:
            moves = list(moves_that_matter(plain)) if turns > 1 else []
            results = (wins_gomoku_within(after(plain, a), winner, turns - 1, known) for a in moves)
            known[key] = bool(moves) and (any if plain.to_play == winner else all)(results)
    return known.get(key, False)


def wins_jiu_within(plain, winner, turns):
    """By brute force, from any action of a battle turn."""
    if plain.outcome or turns == 0:
        return bool(plain.outcome) and plain.outcome[0] == winner
    children = (after(plain, action) for action in plain.legal_actions())
    results = (
        wins_jiu_within(child, winner, turns - (child.to_play != plain.to_play))
        for child in children
    )
    return (any if plain.to_play == winner else all)(results)


@cache
def _spans(rows, columns):
    """Every five points in a line, as a slice of the board read row by row."""
    starts = product(range(rows), range(columns), DIRECTIONS)
    return [
        slice(
            r * columns + c, (r + 4 * down) * columns + c + 4 * across + 1, down * columns + across
        )
        for r, c, (down, across) in starts
        if r + 4 * down < rows and 0 <= c + 4 * across < columns
    ]


def gaps(plain, seat, stones):
    """The empty points of the spans that hold so many of a seat's stones, and no others."""
    board, own, found = "".join(plain.board.values()), "XO"[seat], set()
    for span in _spans(len(board) // plain.columns, plain.columns):
        if board[span].count(own) == stones and board[span].count(".") == 5 - stones:
            found |= {point for point in range(len(board))[span] if board[point] == "."}
    return sorted(found)


def _fives(plain, seat):
    trial = copy(plain)
    trial.to_play = seat
    return [action for action in gaps(plain, seat, 4) if after(trial, action).winner == seat]


def wins_by_fours(plain, most_positions):
    """Whether a depth-first search of the mover's fours finds a win among so many positions."""
    seat, seen = plain.to_play, set()

    def wins(plain):
        if _fives(plain, seat):
            return True
        if (stones := "".join(plain.board.values())) in seen or len(seen) >= most_positions:
            return False
        seen.add(stones)
        fours = (after(plain, a) for a in gaps(plain, seat, 3) if is_legal(plain, a))
        return any(is_lost(four) for four in fours)

    def is_lost(plain):
        if _fives(plain, 1 - seat) or not (threats := _fives(plain, seat)):
            return False
        if is_legal(plain, threats[0]):
            return wins(after(plain, threats[0]))
        return any(is_legal(plain, action) for action in empty_points(plain))

    return wins(plain)
