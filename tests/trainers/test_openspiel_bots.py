"""OpenSpiel's searches and learners on our games, and its bots as our agents."""

import pickle

import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.envs import Gomoku, IllegalActionError, Jiu
from jiumoku.envs.core.game import after
from tests.support import (
    ROOT,
    padded,
    play_out,
    run_python,
    untimed,
)

pyspiel = pytest.importorskip("pyspiel", reason="needs the openspiel extra")

from open_spiel.python import policy, rl_environment  # noqa: E402
from open_spiel.python.algorithms import mcts, minimax, tabular_qlearner  # noqa: E402
from open_spiel.python.bots.policy import PolicyBot  # noqa: E402

from tests.trainers.test_openspiel import DOUBLE_JUMP, in_mid_turn, state_of  # noqa: E402


def cpp_mcts(game, player, seed, simulations=8):
    rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(game, rollouts, 1.4, simulations, 100, True, seed, False)


def python_mcts(game, player, seed, simulations=8):
    rng = np.random.RandomState(seed)
    rollouts = mcts.RandomRolloutEvaluator(1, rng)
    return mcts.MCTSBot(game, 1.4, simulations, rollouts, random_state=rng)


@pytest.mark.parametrize("search", [cpp_mcts, python_mcts, minimax.alpha_beta_search])
def test_the_searches_let_a_seat_act_several_times_running(search):
    state = state_of(Jiu.from_diagram(DOUBLE_JUMP, quiet_limit=1))
    game = state.get_game()
    while state.current_player() == 0:
        if search is minimax.alpha_beta_search:
            state.apply_action(search(game, state, lambda state: 0, maximum_depth=3)[1])
        else:
            state.apply_action(search(game, 0, 0, 500).step(state))
    assert (state.history(), state.returns()) == ([0, 1, 3], [1, -1])


@pytest.mark.slow
def test_q_learning_finds_a_win_that_takes_several_actions():
    start = state_of(Jiu.from_diagram(DOUBLE_JUMP, quiet_limit=1))
    env = rl_environment.Environment(start.get_game())
    learner = tabular_qlearner.QLearner(0, start.num_distinct_actions())

    def play(is_evaluation):
        env.set_state(start.clone())
        step = env.get_time_step()
        while not step.last():
            if step.current_player() == 0:
                step = env.step([learner.step(step, is_evaluation).action])
            else:
                step = env.step(env.get_state.legal_actions()[:1])
        learner.step(step, is_evaluation)
        return env.get_state.history() == [0, 1, 3] and step.rewards == [1, -1]

    np.random.seed(0)
    assert sum(play(True) for _ in range(20)) < 5
    for _ in range(600):
        play(False)
    assert all(play(True) for _ in range(20))


def test_the_cpp_search_still_plays_openspiels_own_games():
    game = pyspiel.load_game("tic_tac_toe")
    assert cpp_mcts(game, 0, 0, 500).step(game.new_initial_state().child(0).child(3).child(1)) == 2


@pytest.mark.process
def test_the_cpp_search_survives_a_transform_of_our_game_and_a_reload():
    """In another process, as the failure is a segfault."""
    script = """
import importlib, pyspiel, jiumoku.envs.openspiel as ours
importlib.reload(ours)
for text in "jiumoku_gomoku(size=5)", "misere(game=jiumoku_gomoku(size=5))", "tic_tac_toe":
    game, rollouts = pyspiel.load_game(text), pyspiel.RandomRolloutEvaluator(1, 0)
    state = game.new_initial_state()
    state.apply_action(pyspiel.MCTSBot(game, rollouts, 1.4, 8, 100, True, 0, False).step(state))
    print(state.move_number())
"""
    assert run_python("-c", script).stdout.split() == ["1"] * 3


def stateful(game, player, seed):
    """OpenSpiel's own check of a loop: it fails unless it has been told of every action."""
    return pyspiel.make_stateful_random_bot(game, player, seed)


class Forgetful(pyspiel.Bot):
    def __init__(self, game, player, seed):
        super().__init__()
        self.player, self.heard = player, None

    def step(self, state):
        return state.legal_actions()[0]


class Listener(Forgetful):
    """It has no `restart_at`."""

    def restart(self):
        self.heard = []

    def inform_action(self, state, player, action):
        assert (state.history(), state.current_player()) == (self.heard, player)
        self.heard.append(action)

    def step(self, state):
        assert (state.history(), state.current_player()) == (self.heard, self.player)
        self.heard.append(super().step(state))
        return self.heard[-1]


class Forced(Listener):
    def provides_force_action(self):
        return True

    def force_action(self, state, action):
        super().inform_action(state, self.player, action)

    def inform_action(self, state, player, action):
        assert player != self.player
        super().inform_action(state, player, action)


@pytest.mark.parametrize("make_bot", [stateful, Forgetful, Listener, Forced])
def test_a_bot_is_told_of_every_action_from_an_opening_and_after_an_undo(make_bot, capfd):
    agent = agents.from_openspiel(make_bot)
    agent.reset(seed=0)
    for opening in (in_mid_turn("remove"), after(Gomoku(6), [7, 8, 9]), Gomoku(6)):
        board = play_out(opening, [agent, agent])
        for _ in range(5):
            board.pop()
        assert play_out(board, [agent, agents.make("random", seed=0)]).outcome()
    assert capfd.readouterr().err == ""


def test_a_bot_that_cannot_be_told_of_a_set_up_position_is_refused():
    board = Gomoku.from_diagram(padded("XXO", 6))
    assert agents.from_openspiel(Forgetful).act(board) == 3
    assert play_out(board.copy(), [agents.from_openspiel(stateful)] * 2).outcome()
    with pytest.raises(ValueError, match="needs restart_at"):
        agents.from_openspiel(Listener).act(board)


@pytest.mark.parametrize("make_bot", [stateful, cpp_mcts, python_mcts])
def test_a_seed_fixes_the_moves_and_an_agent_that_has_played_can_be_pickled(make_bot):
    agent, games = agents.from_openspiel(make_bot), []
    for seed in (2**40, 2**40, 1):
        agent = pickle.loads(pickle.dumps(agent))
        agent.reset(seed=seed)
        games.append(play_out(Gomoku(5), [agent, agent]).history)
    assert games[0] == games[1] != games[2]


def test_a_policy_bot_plays_the_first_point_when_nothing_else_is_legal():
    def uniform(game, player, seed):
        return PolicyBot(player, np.random.RandomState(seed), policy.UniformRandomPolicy(game))

    board = Gomoku.from_diagram(".XOOX/OOXXO/XXOOX/OOXXO/XXOOX")
    assert agents.from_openspiel(uniform).act(board) == 0


def test_what_is_no_bot_or_no_action_is_named():
    with pytest.raises(TypeError, match=r"a function of \(game, player, seed\)"):
        agents.from_openspiel(pyspiel.make_uniform_random_bot(0, 0))
    with pytest.raises(ValueError, match=r"must return a pyspiel\.Bot, not None"):
        agents.from_openspiel(lambda game, player, seed: None).prepare(Gomoku())

    class Resigning(Forgetful):
        def step(self, state):
            return pyspiel.INVALID_ACTION

    with pytest.raises(IllegalActionError, match="action -1 is out of range"):
        agents.from_openspiel(Resigning).act(Gomoku())


@pytest.mark.process
def test_a_match_is_the_same_on_two_workers_and_after_resuming(tmp_path):
    players = "jiu:size=6,quiet_limit=10", agents.from_openspiel(stateful), "random"
    arena.match(*players, games=2, jobs=1, out=tmp_path)
    resumed = arena.match(*players, games=6, jobs=1, out=tmp_path)
    assert untimed(resumed) == untimed(arena.match(*players, games=6, jobs=2))
    assert [rating.forfeits for rating in resumed.ratings()] == [0, 0]
    assert any(rating.name.endswith(".stateful") for rating in resumed.ratings())


@pytest.mark.slow
def test_a_bot_that_keeps_state_is_examined():
    found = arena.examine("gomoku:size=9", agents.from_openspiel(stateful), puzzles=2, games=2)
    assert not found.forfeits


@pytest.mark.slow
def test_the_examples_run():
    pytest.importorskip("torch", reason="needs the train extra")
    script = ROOT / "examples" / "train_openspiel.py"
    output = run_python(script, "--episodes", 10, "--games", 2).stdout
    assert output.count("against random, with 0 forfeits") == 2
    agent = agents.make(f"python:target={script.with_name('openspiel_mcts.py')}:agent", seed=0)
    assert agent.act(Gomoku.from_diagram(padded("XXXX/OOO/.O", 5))) == 4
