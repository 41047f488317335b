"""Minimax on `push` and `pop`, with no pruning and no table."""

import numpy as np


def neighbours(game):
    """The legal points beside a stone."""
    stones = np.argwhere(game.observation()[:2].any(axis=0))
    points = {action: divmod(action, game.size[1]) for action in game.legal_actions()}
    return [action for action, point in points.items() if abs(stones - point).max(1).min() == 1]


def negamax(game, score, depth, seat, candidates=None):
    """For `seat`: (1, depth left) for a win, its negative for a loss, or else (0, the score)."""
    sign = 1 if game.to_play == seat else -1
    if outcome := game.outcome():
        return {seat: (1, depth), None: (0, 0)}.get(outcome.winner, (-1, -depth))
    if depth == 0:
        own, opposing = game.observation()[:2]
        return 0, sign * score(own - opposing)
    values, turn = [], game.turn_count
    for action in candidates(game) if candidates else game.legal_actions():
        game.push(action)
        values.append(negamax(game, score, depth - (game.turn_count - turn), seat, candidates))
        game.pop()
    return max(values) if sign > 0 else min(values)
