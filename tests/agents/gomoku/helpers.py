"""Positions worth searching, and plain facts about them found by trial with the rules."""

from jiumoku import agents
from jiumoku.envs import Gomoku, Outcome

RULES = ["freestyle", "standard", "renju"]


def lively_positions(size, rule, seeds):
    """The live positions of careless games, which are full of threats."""
    for seed in seeds:
        game, player = Gomoku(size, rule), agents.make("greedy:epsilon=0.25", seed=seed)
        while not game.outcome():
            yield game.copy()
            game.push(player.act(game))


def with_mover(game, seat):
    return Gomoku.from_diagram(game.diagram(), seat, rule=game.options["rule"])


def five_points(game, seat):
    trial, points = with_mover(game, seat), set()
    for action in trial.legal_actions():
        trial.push(action)
        if trial.outcome() == Outcome(seat, "five"):
            points.add(action)
        trial.pop()
    return points
