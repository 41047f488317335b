import numpy as np
import pytest

from jiumoku.envs import sample_actions


@pytest.mark.parametrize("width", [1, 25, 63, 64, 65, 197, 484])
@pytest.mark.parametrize("density", [0.02, 0.3, 0.9])
def test_only_legal_actions_are_drawn_and_zero_for_an_empty_row(width, density):
    rng = np.random.default_rng(0)
    masks = (rng.random((500, width)) < density).astype(np.int8)
    actions, live = sample_actions(masks, rng), masks.any(axis=1)
    assert masks[np.arange(500), actions][live].all()
    assert not actions[~live].any()


@pytest.mark.parametrize("legal", [[0, 63, 64, 130, 196], range(0, 197, 2)])
def test_the_draw_is_uniform(legal):
    masks = np.zeros((2000 * len(legal), 197), np.int8)
    masks[:, legal] = 1
    counts = np.bincount(sample_actions(masks, np.random.default_rng(0)))[legal]
    assert np.abs(counts - 2000).max() < 180  # four standard deviations


def test_any_type_shape_and_layout_of_mask():
    masks = np.random.default_rng(0).random((6, 4, 30)) < 0.3
    expected = sample_actions(masks, np.random.default_rng(1))
    assert expected.shape == (6, 4)
    for same in (masks.astype(np.float32), np.asfortranarray(masks), (masks * 256).tolist()):
        assert (sample_actions(same, np.random.default_rng(1)) == expected).all()
    assert sample_actions([0, 0, 1], np.random.default_rng(0)) == 2


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="masks must be"):
        sample_actions({"action_mask": [1]}, np.random.default_rng(0))
    with pytest.raises(TypeError, match="rng must be"):
        sample_actions([[1]], 0)
