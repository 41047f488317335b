import pytest

from jiumoku import agents
from jiumoku.envs import Gomoku, Jiu
from tests.snort import Snort
from tests.support import padded, random_play, slow


def turn_ends(game, seat):
    """Yield the game at each place where the seat's run of actions can end."""
    for action in game.legal_actions():
        game.push(action)
        if game.outcome() or game.to_play != seat:
            yield game
        else:
            yield from turn_ends(game, seat)
        game.pop()


def can_win(game, seat):
    if game.outcome():
        return game.outcome().winner == seat
    return any(
        end.outcome() and end.outcome().winner == seat for end in turn_ends(game.copy(), seat)
    )


def after_its_turn(game, seed):
    game, seat, agent = game.copy(), game.to_play, agents.make("mcts:simulations=3", seed=seed)
    while not game.outcome() and game.to_play == seat:
        game.push(agent.act(game))
    return game


@pytest.mark.parametrize("size", [15, 22])
@pytest.mark.parametrize("to_play", [0, 1], ids=["makes", "blocks"])
@pytest.mark.parametrize("spec", ["mcts", "mcts:simulations=1"])
def test_it_makes_and_blocks_five(size, to_play, spec):
    game = Gomoku.from_diagram(padded("/" * (size - 1) + "OXXXX", size), to_play)
    assert {agents.make(spec, seed=seed).act(game) for seed in range(5)} == {size * (size - 1) + 5}


def test_it_wins_rather_than_blocks():
    game = Gomoku.from_diagram(padded("OOOO/XXXX", 15))
    assert {agents.make("mcts", seed=seed).act(game) for seed in range(5)} == {19}


@pytest.mark.parametrize(
    ("kind", "options"),
    [(Gomoku, {"size": 6, "rule": "renju"}), (Jiu, {"size": 6}), slow(Snort, {"size": 5})],
)
def test_it_takes_every_win_and_stops_every_loss_that_one_turn_can(kind, options):
    wins = rescues = 0
    for seed in range(12):
        ending = [game.copy() for game in random_play(kind(**options), seed)][-5:]
        for game in ending:
            seat, played = game.to_play, after_its_turn(game, seed)
            if can_win(game, seat):
                wins += 1
                assert played.outcome().winner == seat
                continue
            losses = {can_win(end, 1 - seat) for end in turn_ends(game.copy(), seat)}
            rescues += losses == {False, True}
            assert can_win(played, 1 - seat) == all(losses)
    assert min(wins, rescues) >= 3


def test_countless_chains_do_not_hold_it_up():
    rows = [".O" * 9 if row % 2 == 0 else "O." * 9 for row in range(17)] + ["X" * 18]
    rows[8] = rows[8][:8] + "X" + rows[8][9:]
    game = Jiu.from_diagram("/".join(rows), to_play=1)
    assert after_its_turn(game, 0).turn_count == 1
