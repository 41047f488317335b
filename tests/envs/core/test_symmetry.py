import numpy as np
import pytest

from jiumoku.envs import Gomoku, Jiu, symmetries
from tests.support import every_game, random_play


def assert_mirrored(game, image, symmetry, seed):
    for _ in random_play(game, seed):
        if game.history:
            image.push(symmetry.action(game.history[-1]))
        assert np.array_equal(symmetry.observation(game.observation()), image.observation())
        assert np.array_equal(symmetry.mask(game.action_mask()), image.action_mask())
    image.push(symmetry.action(game.history[-1]))
    assert image.outcome() == game.outcome()


@every_game
def test_the_image_of_a_game_is_a_game(kind, options):
    for seed, symmetry in enumerate(symmetries(kind(**options))):
        assert_mirrored(kind(**options), kind(**options), symmetry, seed)


def test_all_eight_hold_in_jius_battle():
    diagram = "XO.O.X/....XX/X....O/OOO.../OOOXXX/.XX..."
    found = symmetries(Jiu.from_diagram(diagram))
    assert len(found) == 8
    for seed, symmetry in enumerate(found):
        board = symmetry.mask([*diagram.replace("/", ""), "stop"])[:-1].reshape(6, 6)
        image = Jiu.from_diagram("/".join(map("".join, board)))
        assert_mirrored(Jiu.from_diagram(diagram), image, symmetry, seed)


def test_which_symmetries_a_board_has():
    def names(game):
        return [symmetry.name for symmetry in symmetries(game)]

    assert len(set(names(Gomoku()))) == 8
    assert names(Gomoku((5, 7))) == ["identity", "rotate_180", "flip_rows", "flip_columns"]
    assert names(Jiu()) == ["identity", "rotate_180", "transpose", "antitranspose"]
    assert names(Jiu((6, 8))) == ["identity", "rotate_180"]


def test_batches_and_inverses():
    planes, actions = np.random.default_rng(0).random((2, 3, 4, 5, 5)), np.arange(25).reshape(5, 5)
    for symmetry in symmetries(Gomoku(5)):
        back = symmetry.inverse()
        assert np.array_equal(
            symmetry.observation(planes)[1, 2], symmetry.observation(planes[1, 2])
        )
        assert np.array_equal(back.observation(symmetry.observation(planes)), planes)
        assert np.array_equal(back.action(symmetry.action(actions)), actions)


def test_arrays_of_another_board_are_refused():
    symmetry = symmetries(Gomoku(5))[1]
    for call, wrong in [
        (symmetry.observation, Gomoku(6).observation()),
        (symmetry.mask, Gomoku(6).action_mask()),
        (symmetry.action, -1),
    ]:
        with pytest.raises(ValueError, match="must"):
            call(wrong)
