"""Both games inside OpenSpiel."""

import copy
import gc
import inspect
import pickle

import numpy as np
import pytest

from jiumoku.envs import Gomoku, IllegalActionError, Jiu
from jiumoku.envs.core.game import after
from tests.support import (
    both_games,
    choose,
    every_rule_set,
    random_play,
    run_python,
    snapshot,
)

pyspiel = pytest.importorskip("pyspiel", reason="needs the openspiel extra")

from open_spiel.python.observation import make_observation  # noqa: E402

from jiumoku.envs.openspiel import game_for, state_at  # noqa: E402

# White wins at once only by jumping twice, which is three actions.
DOUBLE_JUMP = "OX.X../....../....../X....O/X....O/X....O"


def state_of(board):
    return state_at(game_for(board), board)


def in_mid_turn(phase):
    return next(game for game in random_play(Jiu((6, 8)), 0) if game.phase == phase)


def seen(state):
    views = [state.observation_tensor(seat) for seat in (0, 1)]
    past = [(step.player, step.action) for step in state.full_history()]
    strings = str(state), state.information_state_string(0), str(state.get_game())
    return snapshot(state.board), views, past, state.move_number(), strings


@pytest.mark.slow
@every_rule_set
def test_openspiels_own_checks_pass(kind, options):
    pyspiel.random_sim_test(game_for(kind(**options)), 2, serialize=True, verbose=False)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["jiumoku_gomoku", "jiumoku_jiu"])
def test_openspiels_own_checks_pass_on_the_full_boards(name):
    game = pyspiel.load_game(name)
    pyspiel.random_sim_test(game, 1, True, False, observer=game.make_observer({}))


@pytest.mark.sweep
@pytest.mark.parametrize("size", [5, 6, 9, 15, 19])
def test_openspiels_own_gomoku_agrees_on_freestyle(size):
    ours, theirs = (pyspiel.load_game(n, {"size": size}) for n in ("jiumoku_gomoku", "gomoku"))
    rng, results = np.random.default_rng(size), set()
    for _ in range(500 // size):
        state, referee = ours.new_initial_state(), theirs.new_initial_state()
        while not referee.is_terminal():
            assert state.legal_actions() == referee.legal_actions()
            assert state.current_player() == referee.current_player()
            action = choose(referee.legal_actions_mask(), rng)
            state.apply_action(action)
            referee.apply_action(action)
        assert (state.is_terminal(), state.returns()) == (True, referee.returns())
        results.add(referee.returns()[0])
    assert results >= ({-1, 0, 1} if size < 9 else {-1, 1})


def test_six_in_a_row_wins_for_that_referee_as_in_freestyle_alone():
    names = "gomoku", "jiumoku_gomoku", "jiumoku_gomoku(rule=standard)"
    states = [pyspiel.load_game(name).new_initial_state() for name in names]
    for state in states:
        for action in (0, 30, 1, 32, 2, 34, 4, 36, 5, 38, 3):
            state.apply_action(action)
    assert [state.returns() for state in states] == [[1, -1], [1, -1], [0, 0]]


@both_games
def test_every_option_is_a_parameter(kind):
    game = pyspiel.load_game(f"jiumoku_{kind.__name__.lower()}")
    assert set(game.get_parameters()) == {*inspect.signature(kind).parameters, "rows", "columns"}
    assert game.new_initial_state().board.options == kind().options
    assert game == game_for(kind())


@every_rule_set
def test_a_state_shows_what_the_board_does(kind, options):
    board = kind(**options)
    game = pyspiel.load_game(str(game_for(board)))
    state = game.new_initial_state()
    assert state.board.options == board.options
    assert game.observation_tensor_shape() == list(board.observation_shape)
    for _ in random_play(board, 1):
        for action in board.history[state.move_number() :]:
            assert state.string_to_action(board.point_name(action)) == action
            state.apply_action(action)
        assert state.current_player() == board.to_play
        for seat in (0, 1):
            assert state.observation_tensor(seat) == board.observation(seat).ravel().tolist()
    state.apply_action(board.history[-1])
    assert state.returns() == {0: [1, -1], 1: [-1, 1], None: [0, 0]}[board.outcome().winner]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gomoku(size=4)", "size must be a whole number from 5 to 22, not 4"),
        ("gomoku(rows=-1)", "not -1"),
        ("gomoku(rule=caro)", "rule must be one of"),
        ("gomoku(rule=)", "rule must be one of"),
        ("gomoku(size=8x10)", "Wrong type for parameter size"),
        ("gomoku(victory=capture)", "Unknown parameter 'victory'.*columns, rows, rule, size"),
        ("jiu(columns=7)", "size must be even"),
        ("jiu(quiet_limit=0)", "quiet_limit must be"),
        ("jiu(formations=knot)", "formations needs victory="),
    ],
)
def test_a_bad_parameter_is_named(text, cause):
    with pytest.raises((ValueError, pyspiel.SpielError), match=cause):
        pyspiel.load_game(f"jiumoku_{text}")


@pytest.mark.parametrize(("action", "cause"), [(0, "a9 is occupied"), (81, "out of range")])
def test_an_illegal_action_is_refused_and_changes_nothing(action, cause):
    state = pyspiel.load_game("jiumoku_gomoku", {"size": 9}).new_initial_state().child(0)
    before = seen(state)
    with pytest.raises(IllegalActionError, match=cause):
        state.apply_action(action)
    assert seen(state) == before


def test_a_states_string_is_its_position_and_an_information_state_its_past():
    one, other = (state_of(after(Gomoku(9), moves)) for moves in ([0, 1, 2], [2, 1, 0]))
    assert str(one) == str(other) == other.observation_string(0)
    assert (one.information_state_string(0), other.information_state_string(1)) == (
        "0, 1, 2",
        "2, 1, 0",
    )
    set_up = state_of(Gomoku.from_diagram(one.board.diagram()))
    assert set_up.information_state_string() != state_of(Gomoku(9)).information_state_string()
    board = Jiu.from_diagram("X....O/X....O/X....O/X....O/....../......")
    start = str(state_of(board))
    for turn in ("D6,E6", "D1,E1", "E6,D6", "E1,D1"):
        board.push_turn(turn)
    assert str(state_of(board)) != start  # only the count of quiet turns differs


def test_nothing_is_private():
    state = state_of(after(Gomoku(9), [0]))
    private = pyspiel.IIGObservationType(public_info=False, perfect_recall=False)
    observer = make_observation(state.get_game(), private)
    assert (observer.tensor, observer.string_from(state, 0)) == (None, "")
    with pytest.raises(ValueError, match="takes no parameters"):
        make_observation(state.get_game(), params={"planes": 2})


@pytest.mark.parametrize("quiet_limit", [3, 10])
def test_players_who_stall_come_near_the_longest_game_and_never_pass_it(quiet_limit):
    """Each takes one stone where the game would otherwise end, and none before."""

    def turns(board):
        for action in board.legal_actions():
            child = after(board, [action])
            yield from turns(child) if child.is_mid_turn() else [child]

    def promise(board):
        return board.outcome() is None, sum(board.stone_counts()), min(board.stone_counts())

    board = next(b for b in random_play(Jiu(6, quiet_limit=quiet_limit), 3) if b.phase != "place")
    while not board.outcome():
        board = max(turns(board), key=promise)
    assert 0.6 < len(board.history) / game_for(board).max_game_length() <= 1
    assert game_for(Jiu(18, quiet_limit=1_000_000)).max_game_length() > 10**8


COPIES = {
    "clone": lambda state: state.clone(),
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda state: pickle.loads(pickle.dumps(state)),
    "state": lambda state: state.get_game().deserialize_state(state.serialize()),
    "game and state": lambda state: pyspiel.deserialize_game_and_state(
        pyspiel.serialize_game_and_state(state.get_game(), state)
    )[1],
}


@pytest.mark.parametrize("duplicate", COPIES.values(), ids=COPIES)
def test_a_copy_in_the_middle_of_a_turn_is_whole_and_independent(duplicate):
    set_up = after(Jiu.from_diagram(DOUBLE_JUMP, victory="traditional"), [0])
    for board in (*map(in_mid_turn, ("move", "chain", "remove")), set_up):
        state = state_of(board)
        twin, before = duplicate(state), seen(state)
        assert seen(twin) == before
        twin.apply_action(action := twin.legal_actions()[0])
        assert seen(state) == before
        assert seen(twin) == seen(state.child(action))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, COPIES["pickle"]])
def test_a_copied_game_outlives_the_original(duplicate):
    text = "jiumoku_jiu(size=6,columns=8,victory=formation,formations=goldfish+lhasa)"
    state = duplicate(pyspiel.load_game(text)).new_initial_state()
    gc.collect(0)
    assert state.get_game() == pyspiel.load_game(text)
    assert state.clone().board.size == (6, 8)


@pytest.mark.process
def test_a_pickle_registers_the_games_in_a_new_process_which_then_leaves_cleanly():
    state = state_of(in_mid_turn("chain"))
    script = f"import pickle; state = pickle.loads({pickle.dumps(state)!r}); print(state.clone())"
    assert run_python("-c", script).stdout == f"{state}\n"
