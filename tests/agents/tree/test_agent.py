"""Networks with search as players."""

import copy
import pickle
from dataclasses import fields, replace

import gymnasium
import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.agents.tree.nodes import OPEN
from jiumoku.agents.tree.options import Options
from jiumoku.envs import Gomoku, Jiu, Positions, sample_actions
from tests.agents.tree.evaluators import Watched, arbitrary, constant
from tests.support import both_games, env_id, every_game, play_out, run_without_network, untimed

both_methods = pytest.mark.parametrize("method", ["gumbel", "puct"])


def check_tree(agent):
    """Whatever was kept, each node's links, visits and edges must still agree."""
    memory = agent._forest._memory
    nodes = memory.nodes[0, : memory.trees["size"][0]]
    parents = nodes["parent"][1:]
    assert (np.bincount(parents, minlength=len(nodes)) == nodes["children"]).all()
    below = np.bincount(parents, nodes["visits"][1:], len(nodes))
    assert (nodes["visits"] == 1 + below)[nodes["state"] == OPEN].all()
    assert not nodes["virtual_visits"].any()
    is_solved = memory.trees["winning_action"][0] >= 0  # so that the root has given up its edges
    for index, node in list(enumerate(nodes[:20]))[int(is_solved) :]:
        edges = memory.edges[node["first_edge"] :][: node["edge_count"]]
        children = nodes[1:][parents == index]
        assert node["last_child"] == max([0, *1 + np.flatnonzero(parents == index)])
        assert len({*children["edge"] % 512}) == len(children)
        assert len({*children["edge"] % 512, *edges[edges >= 0] % 512}) == len(edges)
    return nodes[0]["visits"]


@pytest.mark.sweep("renju", "both", "formation")
@every_game
@both_methods
def test_it_plays_whole_games_and_keeps_its_subtree(kind, options, method):
    game = kind(**options)
    agent = agents.from_network(arbitrary, 24, method=method, noise=0.25)
    agent.reset(seed=0)
    visits = []
    while not game.outcome() and len(game.history) < 150:
        game.push(agent.act(game))
        visits += [check_tree(agent)] if agent._forest else []
    assert max(visits) > 1 + 24


def test_a_kept_subtree_is_not_evaluated_again_and_is_dropped_for_another_game():
    watched, game = Watched(arbitrary), Gomoku(6)
    agent = agents.from_network(watched, 50)
    game.push(agent.act(game))
    agent.act(game)
    assert watched.rows == 1 + 2 * 50
    other = Gomoku.from_diagram(game.diagram(), 1, rule="standard")
    agent.act(other)
    assert watched.rows == 2 + 3 * 50
    agent.reset()
    agent.act(other)
    assert watched.rows == 3 + 4 * 50


def test_it_goes_on_after_its_evaluator_fails():
    def flaky(observations, masks):
        return arbitrary(observations, masks) if next(failures, 1) else None

    failures, agent = iter([1, 1, 0]), agents.from_network(flaky, 50)
    with pytest.raises(ValueError, match="must return"):
        agent.act(Gomoku(6))
    assert agent.act(Gomoku(6)) == agents.from_network(arbitrary, 50).act(Gomoku(6))


@both_methods
def test_search_alone_beats_random_play(method):
    for seed in range(4):
        players = [
            agents.from_network(constant, 300, method=method),
            agents.make("random", seed=seed),
        ]
        assert play_out(Gomoku(7), players[:: 1 - 2 * (seed % 2)]).outcome().winner == seed % 2


@both_methods
def test_it_varies_only_if_it_samples(method):
    def first_actions(**options):
        agent = agents.from_network(arbitrary, 16, method=method, **options)
        return [agent.reset(seed=seed) or agent.act(Gomoku(6)) for seed in range(8)]

    assert len(set(first_actions())) == 1
    assert len(set(first_actions(sample=True))) > 2
    assert first_actions(sample=True) == first_actions(sample=True)


@both_games
def test_as_a_batchs_opponent_it_asks_once_for_all_the_games(kind):
    watched, rng = Watched(arbitrary), np.random.default_rng(0)
    opponent = agents.from_network(watched, 5, leaves=1)
    options = {"size": 6, "seat": 0, "opening_turns": 4, "on_illegal": "raise"}
    envs = gymnasium.make_vec(env_id(kind), 32, opponent=opponent, **options)
    info = envs.reset(seed=0)[1]
    assert info["opponent_name"][0] == "Watched:simulations=5"
    for step in range(60):
        info = envs.step(sample_actions(info["action_mask"], rng))[4]
        if step == 0:
            assert [len(masks) for _, masks in watched.calls] == [32] * 6


@pytest.mark.slow
def test_in_the_arena_it_is_named_for_its_evaluator_and_plays_alike_in_workers():
    player = agents.from_network(arbitrary, 8)
    alone, shared = (arena.match("jiu:size=6", player, "random", games=2, jobs=n) for n in (1, 2))
    assert alone.score().player.endswith("evaluators.arbitrary")
    assert alone.score().forfeits == 0
    assert untimed(alone) == untimed(shared)


@both_games
def test_the_shipped_network_is_an_evaluator(kind):
    game, plain = kind(), agents.make("learned")
    evaluate = pickle.loads(pickle.dumps(agents.load_network(game)))
    alone = agents.from_network(evaluate, 0)
    by_spec, by_hand = agents.make("learned:simulations=6"), agents.from_network(evaluate, 6)
    by_spec.reset(0)
    by_hand.reset(0)
    for _ in range(4):
        logits, values = evaluate(*Positions([game])._view())
        assert (logits.shape, values.shape) == ((1, len(game.action_mask())), (1,))
        assert alone.act(game) == plain.act(game)
        action = by_hand.act(game)
        assert by_spec.act(game) == action
        game.push(action)


def test_the_shipped_values_are_for_the_seat_that_acts():
    rows = ["." * 15] * 15
    rows[7], rows[0] = ".....XXX.......", "O......O......O"
    batch = Positions([Gomoku.from_diagram("/".join(rows), seat) for seat in (0, 1)])
    black, white = agents.load_network(Gomoku())(*batch._view())[1]
    assert black > 0.5 > 0 > white


def test_a_network_refuses_another_game():
    renju = Gomoku(rule="renju")
    with pytest.raises(ValueError, match="trained for size"):
        agents.load_network(Jiu(10))
    with pytest.raises(ValueError, match="trained for rule"):
        agents.tree_search(renju, agents.load_network(Gomoku()))
    with pytest.raises(ValueError, match="trained for rule"):
        agents.make("learned:network=distilled,simulations=2").act(renju)
    with pytest.raises(ValueError, match="trained for rule"):
        agents.from_network(agents.load_network(Gomoku()), 0).act(renju)
    with pytest.raises(TypeError, match="unexpected keyword argument 'leafs'"):
        agents.from_network(constant, leafs=2)
    with pytest.raises(ValueError, match="no search to give options to"):
        agents.from_network(constant, 0, leaves=2)
    with pytest.raises(ValueError, match="method needs simulations"):
        agents.make("learned:method=puct")


@pytest.mark.slow
def test_it_plays_on_ray():
    pytest.importorskip("ray", reason="needs the ray extra")
    code = """if True:
        from jiumoku import agents, arena, envs
        own = agents.from_network(agents.load_network(envs.Gomoku()), 3, method="gumbel")
        for backend in ("local", "ray"):
            run = arena.match("gomoku", own, "learned:simulations=2", games=2, backend=backend)
            print([(game.reason, game.actions) for game in run.games])
    """
    local, on_ray = run_without_network("-c", code).stdout.splitlines()
    assert (on_ray, local.count("five")) == (local, 2)


OPEN_THREES = (
    "........./........./...X...../...X...../....XX.../........./O.......O/........./O.......O"
)


@both_methods
def test_the_solver_proves_a_root_without_the_evaluator(method):
    game, watched = Gomoku.from_diagram(OPEN_THREES), Watched(constant)
    assert not agents.tree_search(game, constant, 8, method=method, seed=0).proved[0]
    found = agents.tree_search(game, watched, 8, method=method, solver_nodes=100)
    assert (found.proved[0], found.values[0], found.policies[0, found.actions[0]]) == (True, 1, 1)
    assert not watched.calls
    game.push(found.actions[0])
    assert agents.solve(game).winner == 0


@both_methods
def test_with_the_solver_trees_stay_whole_and_their_proofs_are_kept_to(method):
    agent = agents.from_network(arbitrary, 60, method=method, solver_nodes=50, leaves=4)
    for seed in range(3):
        game, winners = Gomoku(8), set()
        agent.reset(seed)
        for action in np.random.default_rng(seed).choice(64, 12, replace=False):
            game.push(action)
        while not game.outcome():
            action = agent.act(game)
            check_tree(agent)
            if agent.last_search.proved[0] and agent.last_search.values[0] == 1:
                again = copy.copy(agent)  # as after an undo
                again._forest = copy.deepcopy(agent._forest)
                again.act(game)
                assert (again.last_search.proved[0], again.last_search.values[0]) == (True, 1)
            if agent.last_search.proved[0] and agent.last_search.values[0]:
                winners.add(game.to_play ^ int(agent.last_search.values[0] < 0))
            game.push(action)
        assert winners == {game.outcome().winner}


def test_a_trained_network_has_the_solver_in_gomoku_unless_it_is_told_otherwise():
    game = Gomoku.from_diagram(OPEN_THREES)
    for option, is_proved in (("", True), (",solver_nodes=0", False)):
        agent = agents.make(f"learned:simulations=2{option}")
        agent.act(game)
        assert agent._searcher.last_search.proved[0] == is_proved
    with pytest.raises(ValueError, match="solver_nodes needs simulations"):
        agents.make("learned:solver_nodes=5")
    with pytest.raises(ValueError, match="solver_nodes must be"):
        agents.make("learned:simulations=2,solver_nodes=-1")


@pytest.mark.parametrize("option", fields(Options)[2:], ids=lambda option: option.name)
def test_an_option_that_is_given_replaces_the_players_own_and_no_other(option):
    evaluate = agents.load_network(Gomoku(9))
    usual = agents.from_network(evaluate, sample=True)._options
    for value in (option.default, {"noise": 0.5, "symmetries": True}.get(option.name, 3)):
        found = agents.from_network(evaluate, sample=True, **{option.name: value})._options
        assert found == replace(usual, **{option.name: value})


def opening(spec, seed):
    game, agent = Gomoku(), agents.make(spec)
    agent.reset(seed)
    for _ in range(6):
        game.push(agent.act(game))
    return tuple(game.history)


def test_a_trained_networks_search_varies_with_its_seed_alone():
    openings = [opening("learned:simulations=4", seed) for seed in (0, 0, 1, 2, 3)]
    assert openings[0] == openings[1]
    assert len(set(openings)) > 2


def test_symmetries_serve_a_subclass_with_a_constructor_of_its_own():
    class Small(Gomoku):
        def __init__(self):
            super().__init__(9)

    assert agents.make("learned:simulations=2").act(Small()) in range(81)


def test_the_search_that_the_ladder_rated_has_neither_solver_nor_symmetries():
    options = agents.make("learned:network=imitation,simulations=12")._searcher._options
    assert (options.solver_nodes, options.symmetries) == (0, False)


def test_a_four_is_still_blocked_in_a_game_that_the_solver_proves_lost():
    game = Gomoku.from_diagram("OXXXX...." + OPEN_THREES[9:], 1)

    def blocker(observations, masks):
        return 20 * (np.arange(81) == 5) * masks, np.zeros(len(masks))

    agent = agents.from_network(blocker, 4, solver_nodes=2000)
    assert agent.act(game) == 5
    assert not agent.last_search.proved[0]
    assert agent.last_search.policies[0, 5] == 0
