"""The search against exhaustive minimax, a plain PUCT, and figures from mctx."""

import json
from pathlib import Path

import numpy as np
import pytest

from jiumoku import agents
from jiumoku.envs import Gomoku, Jiu, Positions
from tests.agents.tree.evaluators import Watched, arbitrary, constant
from tests.snort import Snort
from tests.support import padded, random_play, slow

MCTX = json.loads(Path(__file__).with_name("mctx.json").read_text("utf-8"))
both_methods = pytest.mark.parametrize("method", ["gumbel", "puct"])


class TooLargeError(Exception):
    pass


def action_values(game, budget):
    """For the mover, by plain minimax on `push` and `pop`."""
    seat, values = game.to_play, {}
    for action in game.legal_actions():
        if next(budget, None) is None:
            raise TooLargeError
        game.push(action)
        if outcome := game.outcome():
            values[action] = {seat: 1, None: 0}.get(outcome.winner, -1)
        else:
            best = max(action_values(game, budget).values())
            values[action] = best if game.to_play == seat else -best
        game.pop()
    return values


def endings(play, seeds):
    """The last positions of some games, as far back as minimax is quick."""
    for seed in range(seeds):
        for game in [it.copy() for it in play(seed)][::-1]:
            try:
                yield game, action_values(game.copy(), iter(range(800)))
            except TooLargeError:
                break


def jiu_skirmish(seed):
    """A few stones close together. The first turn without a capture ends the game."""
    stones, area = [(4, 12), (5, 18), (7, 36)][seed % 3]
    points = np.random.default_rng(seed).permutation([*("XO" * stones).ljust(area, ".")])
    diagram = padded("/".join(map("".join, points.reshape(-1, 6))), 6)
    rules = {"quiet_limit": 1, "quiet_result": "count", "single_jump_ban": "none"}
    game, agent = Jiu.from_diagram(diagram, seed % 2, **rules), agents.make("tactical", seed=seed)
    while not game.outcome():
        yield game
        game.push(agent.act(game))


ENDINGS = {
    "gomoku": (lambda seed: random_play(Gomoku(5), seed), 25),
    "renju": (lambda seed: random_play(Gomoku(6, "renju"), seed), 15),
    "jiu": (jiu_skirmish, 100),
    "snort": (lambda seed: random_play(Snort(5), seed), 8),
}


@pytest.fixture(scope="module", params=["gomoku", slow("renju"), "jiu", slow("snort")])
def solved(request):
    return request.param, *zip(*endings(*ENDINGS[request.param]), strict=True)


@pytest.mark.sweep
@both_methods
@pytest.mark.parametrize("evaluate", [constant, arbitrary])
def test_it_agrees_with_minimax(solved, method, evaluate):
    name, games, answers = solved
    found = agents.tree_search(games, evaluate, 20_000, method=method, seed=0)
    best = [max(values.values()) for values in answers]
    assert len(set(best)) > 1
    assert sum(len(set(values.values())) > 1 for values in answers) >= 3
    if name == "jiu":
        assert {game.phase for game in games} == {"select", "move", "chain", "remove"}
    assert found.proved.all()
    assert found.values.tolist() == best
    for values, value, action, policy in zip(answers, best, *found[:2], strict=True):
        assert {values[it] for it in (action, *np.flatnonzero(policy))} == {value}


@pytest.mark.parametrize("case", MCTX["cases"], ids=lambda it: str([*it.values()][:3]))
def test_gumbel_search_agrees_with_mctx(case):
    game = Gomoku(MCTX["size"])
    for action in case["actions"]:
        game.push(action)
    options = {"considered": case["considered"], "noise": 0, "leaves": 1}
    found = agents.tree_search(game, arbitrary, case["simulations"], **options)
    assert found.actions[0] == case["action"]
    assert found.values[0] == pytest.approx(case["value"], abs=1e-4)
    assert found.policies[0] == pytest.approx(case["policy"], abs=1e-4)


class PlainNode:
    def __init__(self, game):
        logits, values = arbitrary(game.observation()[None], game.action_mask()[None])
        odds = np.exp(logits[0]) * game.action_mask()
        self.priors, self.total, self.visits, self.children = odds / odds.sum(), values[0], 1, {}

    def score(self, action):
        reach = 1.5 * self.visits**0.5 * self.priors[action]
        if child := self.children.get(action):
            return -child.total / child.visits + reach / (1 + child.visits)
        return self.total / self.visits - 0.2 * self.priors[[*self.children]].sum() ** 0.5 + reach

    def simulate(self, game):
        action = max(game.legal_actions(), key=self.score)
        game.push(action)
        if action in self.children:
            value = -self.children[action].simulate(game)
        else:
            self.children[action] = PlainNode(game)
            value = -self.children[action].total
        game.pop()
        self.total, self.visits = self.total + value, self.visits + 1
        return value


def test_puct_agrees_with_a_plain_one():
    game = Gomoku(6)
    game.push(14)
    root = PlainNode(game)
    for _ in range(60):
        root.simulate(game)
    found = agents.tree_search(game, arbitrary, 60, method="puct", noise=0, leaves=1)
    visits = {it: round(60 * found.policies[0, it]) for it in np.flatnonzero(found.policies[0])}
    assert visits == {action: child.visits for action, child in root.children.items()}
    assert found.values[0] == pytest.approx(root.total / root.visits, abs=1e-5)


def stone_lead(observations, masks):
    own, opposing = observations[:, :2].sum(axis=(2, 3)).T
    return np.zeros(masks.shape), np.tanh((own - opposing) / 4)


@both_methods
@pytest.mark.parametrize("seat", [0, 1])
def test_values_follow_the_seat_through_a_turn_of_several_actions(method, seat):
    diagram = padded("OX.X/....X/O.O/O.O/....../XX.XXX", 6)
    diagram = diagram.translate(str.maketrans("OX", "XO")) if seat else diagram
    game = Jiu.from_diagram(diagram, seat, single_jump_ban="none")
    agent = agents.from_network(stone_lead, 300, method=method)
    while game.to_play == seat:
        game.push(agent.act(game))
    assert game.turns() == ["A1,A3,A5,C5 TC-A2,A4,B5"]


@both_methods
@pytest.mark.parametrize("simulations", [1, 2, 50])
def test_a_win_is_taken_without_asking_the_evaluator(method, simulations):
    watched, game = Watched(constant), Gomoku.from_diagram(padded("OOO/./.OXXXX", 15))
    found = agents.tree_search(game, watched, simulations, method=method, seed=0)
    assert (found.actions[0], found.values[0], found.policies[0, 36], watched.rows) == (36, 1, 1, 0)


@both_methods
def test_a_lone_block_is_found_by_ruling_out_the_rest(method):
    game = Gomoku.from_diagram(padded("OOO/./././././.OXXXX", 9), 1)
    found = agents.tree_search([game] * 8, constant, 100, method=method, seed=0)
    assert found.actions.tolist() == [60] * 8
    assert found.policies[:, 60].tolist() == [1] * 8


@both_methods
def test_no_finished_or_proved_position_is_evaluated(method):
    games = [it.copy() for it in random_play(Gomoku(6), seed=1)][-12:]
    watched = Watched(arbitrary)
    agents.tree_search(Positions(games), watched, 30, method=method, seed=0)
    assert watched.rows > 50
    for observations, _ in watched.calls:
        for own, opposing, _, plays_black in observations:
            black, white = (own, opposing) if plays_black.all() else (opposing, own)
            rows = np.array([*".XO"])[black + 2 * white]
            game = Gomoku.from_diagram("/".join(map("".join, rows)), int(not plays_black.all()))
            replies = Positions([game] * len(game.legal_actions()))
            replies.push(game.legal_actions())
            assert (replies.winners == -1).all()


@both_methods
def test_a_value_falls_as_the_actions_are_refuted(method):
    def hopeful(observations, masks):
        return np.zeros(masks.shape), np.full(len(masks), 0.5)

    game = Gomoku.from_diagram(padded("O.O.O/././.XXXX", 9), 1)
    found = [agents.tree_search(game, hopeful, n, method=method, noise=0) for n in (37, 74)]
    assert [it.values[0] for it in found] == pytest.approx([-0.25, -1], abs=1e-4)
    assert [it.proved[0] for it in found] == [False, True]
