"""Checks that hold for every game."""

import copy
import pickle

import numpy as np
import pytest

from jiumoku.envs import Gomoku, IllegalActionError, Jiu
from jiumoku.envs.core.turns import Turn
from tests.support import both_games, every_game, random_play, snapshot


@pytest.mark.sweep("standard", "renju", "both", "dalian", "formation")
@every_game
def test_a_live_game_has_actions_and_a_finished_one_has_none(kind, options):
    for seed in range(20):
        game = kind(**options)
        for _ in random_play(game, seed):
            assert game.action_mask().any()
        assert not game.action_mask().any()
        with pytest.raises(IllegalActionError, match="the game is over"):
            game.push(0)


@pytest.mark.sweep("standard", "renju", "both", "dalian", "formation")
@every_game
def test_pop_retraces_the_game(kind, options):
    game = kind(**options)
    seen = [snapshot(game) for _ in random_play(game, seed=0)]
    for expected, action in zip(seen[::-1], game.history[::-1], strict=True):
        assert game.pop() == action
        assert snapshot(game) == expected
    with pytest.raises(IndexError, match="no action to undo"):
        game.pop()


@every_game
def test_every_masked_action_is_refused_with_a_reason(kind, options):
    for count, game in enumerate(random_play(kind(**options), seed=1)):
        if count % 3 == 0:
            before = snapshot(game)
            for action in np.flatnonzero(game.action_mask() == 0):
                with pytest.raises(IllegalActionError, match=rf"action {action} is illegal: \w"):
                    game.push(action)
            assert snapshot(game) == before


@pytest.mark.sweep("renju", "both", "formation")
@every_game
@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_copies_are_whole_and_independent(kind, options, clone):
    for game in random_play(kind(**options), seed=2):
        before, twin = snapshot(game), clone(game)
        assert snapshot(twin) == before
        twin.push(twin.legal_actions()[0])
        assert snapshot(game) == before


def test_a_pickle_keeps_the_position_it_started_from():
    game = Jiu.from_diagram("XO.O.X/....XX/X....O/OOO.../OOOXXX/.XX...", 1, quiet_limit=7)
    game.push(0)
    game.push(1)
    twin = pickle.loads(pickle.dumps(game))
    assert (snapshot(twin), twin.options) == (snapshot(game), game.options)


def test_a_version_1_pickle_opens():
    stored = (
        b"ccopyreg\n__newobj__\n(cjiumoku.envs.gomoku.game\nGomoku\ntR(dVversion\nI1\nsVoptions\n"
        b"(dVsize\n(I5\nI6\ntsVrule\nVrenju\nssVorigin\nNsVactions\n(lI7\naI0\nasb."
    )
    game = pickle.loads(stored)
    assert (game.options, game.turns()) == ({"size": (5, 6), "rule": "renju"}, ["b4", "a5"])
    with pytest.raises(ValueError, match="newer version"):
        pickle.loads(stored.replace(b"I1\n", b"I2\n"))


@every_game
def test_written_turns_replay_the_game(kind, options):
    game, again = kind(**options), kind(**options)
    list(random_play(game, seed=3))
    for turn in game.turns():
        again.push_turn(turn)
    assert snapshot(again) == snapshot(game)


@every_game
@pytest.mark.parametrize("change", [np.transpose, np.flipud, np.fliplr, np.rot90])
def test_the_rules_are_symmetric(kind, options, change):
    game = kind(**options)
    for _ in random_play(game, seed=4):
        # The layout's diagonal is not symmetric.
        if not kind.traits.has_layout or game.phase != "place":
            break
    board = np.array([list(row) for row in game.diagram().split()])
    rules = {name: value for name, value in options.items() if name != "size"}
    image = kind.from_diagram("/".join(map("".join, change(board))), game.to_play, **rules)
    source = [*change(np.arange(board.size).reshape(board.shape)).ravel(), board.size]
    for _ in random_play(image, seed=5):
        if image.history:
            game.push(source[image.history[-1]])
        assert sorted(source[action] for action in image.legal_actions()) == game.legal_actions()
        assert (change(game.observation()[0]) == image.observation()[0]).all()
    game.push(source[image.history[-1]])
    assert game.outcome() == image.outcome()


@both_games
@pytest.mark.parametrize("action", [-1, 10**6, 2**70, 1.0, "3", None, True, [3], np.float32(2)])
def test_actions_out_of_range_or_not_integers_are_refused(kind, action):
    game = kind()
    with pytest.raises(IllegalActionError, match=r"out of range|must be an integer"):
        game.push(action)
    assert snapshot(game) == snapshot(kind())


@pytest.mark.parametrize("action", [np.int8(7), np.uint64(7), np.array(7)])
def test_numpy_integers_are_actions(action):
    game = Gomoku()
    game.push(action)
    assert game.history == [7]


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        (Gomoku, {"size": 4}, "size must be a whole number from 5 to 22"),
        (Gomoku, {"size": (9, 23)}, "not 23"),
        (Gomoku, {"size": 9.0}, "whole number"),
        (Gomoku, {"size": "9"}, "whole number"),
        (Gomoku, {"size": (9, 9, 9)}, "rows, columns"),
        (Gomoku, {"rule": "gomoku"}, "rule must be one of 'freestyle', 'standard', 'renju'"),
        (Jiu, {"size": 13}, "must be even"),
        (Jiu, {"size": (6, 20)}, "from 6 to 18"),
        (Jiu, {"single_jump_ban": None}, "single_jump_ban must be one of"),
        (Jiu, {"quiet_limit": 0}, "quiet_limit must be"),
        (Jiu, {"quiet_result": "win"}, "quiet_result must be"),
    ],
)
def test_bad_options_are_named(kind, options, cause):
    with pytest.raises(ValueError, match=cause):
        kind(**options)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": " \n"}, "empty"),
        ({"text": None}, "must be a string"),
        ({"text": "....../...../......"}, "row 2 of the diagram has 5 points, but row 1 has 6"),
        ({"text": "....../..B..."}, "row 2 of the diagram has 'B'"),
        ({"text": "../.."}, "size must be"),
        ({"text": "." * 200_000}, "longer than"),
        ({"text": "....../" * 6, "to_play": 2}, "to_play must be"),
        ({"text": "....../" * 6, "size": 8}, "diagram's size is"),
    ],
)
@both_games
def test_bad_diagrams_are_named(kind, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        kind.from_diagram(**arguments)


def test_diagrams_as_people_type_them():
    clean = "X....\n.O...\n.....\n.....\n....X"
    typed = "\ufeff\r\n  x . . . .\r\n  . o . . .\r\n\r\n\t...../.....\n....X  \n"
    assert Gomoku.from_diagram(typed).diagram() == clean


@both_games
def test_arrays_are_fresh_and_seats_are_checked(kind):
    game = kind()
    game.action_mask().fill(0)
    game.observation().fill(1)
    assert snapshot(game) == snapshot(kind())
    assert game.action_mask().dtype == game.observation().dtype == np.int8
    with pytest.raises(ValueError, match="seat must be"):
        game.observation(2)


@pytest.mark.parametrize(
    ("game", "last", "name"),
    [
        (Gomoku(), 224, "o1"),
        (Gomoku((5, 7)), 34, "g1"),
        (Jiu(), 196, "stop"),
        (Jiu((6, 8)), 48, "stop"),
    ],
)
def test_only_actions_in_range_have_names(game, last, name):
    assert game.point_name(last) == game.point_name(np.int64(last)) == name
    assert len({game.point_name(action) for action in range(last + 1)}) == last + 1
    for action in (-1, last + 1, 10**30, 1.0, True, None):
        with pytest.raises(ValueError, match="point must be a whole number from 0 to"):
            game.point_name(action)


@both_games
@pytest.mark.parametrize("point", [-1, -99, 37, 10**30])
def test_no_method_takes_a_point_off_the_board(kind, point):
    game = kind(6)
    with pytest.raises(IllegalActionError, match="out of range"):
        game._push_point(point)
    with pytest.raises(ValueError, match="from 0 to 35"):
        game._write_turn(Turn([point]))
    assert game.history == []


@pytest.mark.parametrize("point", [-2, 36, 38])
def test_a_jump_stays_on_the_board(point):
    game = Jiu(6)
    for call in (lambda: game._offset(24, point), lambda: game._push_chain(Turn([24, point]))):
        with pytest.raises(ValueError, match="from 0 to 35"):
            call()


@pytest.mark.parametrize("seat", [-1, 2, 10**9, None])
def test_no_method_takes_a_third_seat(seat):
    for method in (Gomoku()._view, Gomoku().colour_name, Jiu()._view, Jiu().flies):
        with pytest.raises(ValueError, match="seat must be"):
            method(seat)


@both_games
def test_a_board_cannot_be_given_memory_or_sizes_that_kernels_would_trust(kind):
    small, large = kind(6), kind(18)
    assert not any(hasattr(small, name) for name in ("at_position", "structs"))
    for name in ("action_count", "observation_shape", "size"):
        with pytest.raises(AttributeError):
            setattr(small, name, getattr(large, name))
