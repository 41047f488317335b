"""Gymnasium's `NumpyToTorch`, which converts infos and `reset`'s options too."""

import gymnasium
import pytest

from jiumoku.envs import Gomoku, Outcome
from tests.support import env_id, padded

torch = pytest.importorskip("torch", reason="needs PyTorch")
pytest.importorskip("array_api_compat", reason="needs array-api-compat")

OPTIONS = {"opponent": "random", "seat": 0}


def four_in_a_row():
    return {"game": Gomoku.from_diagram(padded("XXXX", 15))}


def test_a_single_environment():
    env = gymnasium.wrappers.NumpyToTorch(gymnasium.make(env_id(Gomoku), **OPTIONS))
    observation, info = env.reset(options=four_in_a_row())
    assert (observation[0].sum(), info["action_mask"].dtype) == (4, torch.int8)
    info = env.step(torch.tensor(4))[4]
    assert (info["outcome"], info["opponent_name"]) == (Outcome(0, "five"), "random")


@pytest.mark.parametrize("mode", gymnasium.vector.AutoresetMode)
@pytest.mark.parametrize("is_native", [True, False])
def test_a_vector_environment(mode, is_native):
    autoreset = {"autoreset_mode": mode}
    how = autoreset if is_native else {"vectorization_mode": "sync", "vector_kwargs": autoreset}
    inner = gymnasium.make_vec(env_id(Gomoku), 2, mask_in_observation=True, **OPTIONS, **how)
    envs = gymnasium.wrappers.vector.NumpyToTorch(inner)
    envs.reset(seed=0, options=four_in_a_row())
    _, rewards, _, _, info = envs.step(torch.tensor([4, 99]))
    final = info.get("final_info", info)
    assert (rewards.tolist(), final["outcome"].tolist()) == ([1, 0], [Outcome(0, "five"), None])
    assert (final["opponent_name"][0], final["seat"].dtype) == ("random", torch.int64)
    if mode is gymnasium.vector.AutoresetMode.SAME_STEP:
        assert torch.count_nonzero(info["final_obs"][0]["observation"][0]) == 5
