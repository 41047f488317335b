"""`fixed_info=True`: one form of info throughout, which agrees with the default infos."""

import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, parallel_api_test

from jiumoku.envs import Gomoku, Jiu, sample_actions
from tests.support import both_games, env_id

pytestmark = pytest.mark.filterwarnings("ignore:seat . forfeits")
# Short games that end in wins, draws and, with a limit, truncations.
BOARDS = {Gomoku: {"size": 5}, Jiu: {"size": 6, "quiet_limit": 3, "quiet_result": "count"}}
BOARDS[Jiu]["skip_layout"] = True
EVERY_ENDING = {"live", "draw", 0, 1, "illegal_action"}
with_or_without_mask = pytest.mark.parametrize("with_mask", [False, True])


def form_of(value):
    if isinstance(value, dict):
        return tuple((key, form_of(part)) for key, part in value.items())
    assert np.asarray(value).dtype.kind in "bi"
    return type(value), np.asarray(value).dtype, np.shape(value)


def choose(masks, rng):
    """Now and then an illegal action."""
    return np.where(rng.random(masks.shape[:-1]) < 0.01, -1, sample_actions(masks, rng))


def ending_of(fixed, default):
    """Checks that the two infos agree."""
    winner, reason = outcome = default.get("outcome") or (None, None)
    expected = reason is not None, -1 if winner is None else winner, reason == "illegal_action"
    assert (fixed["is_over"], fixed["winner"], fixed["illegal_action"]) == expected, outcome
    for key in fixed.keys() & default.keys():
        assert np.array_equal(fixed[key], default[key])
    if reason in (None, "illegal_action"):
        return reason or "live"
    return "draw" if winner is None else winner


@pytest.mark.sweep
@both_games
@pytest.mark.parametrize("opponent", [None, "random"])
def test_a_single_environment(kind, opponent):
    options = BOARDS[kind] | {"opponent": opponent}
    envs = [gymnasium.make(env_id(kind), fixed_info=fixed, **options) for fixed in (True, False)]
    rng, pairs = np.random.default_rng(0), []
    for seed in range(100):
        pairs.append([env.reset(seed=seed)[1] for env in envs])
        while not pairs[-1][0]["is_over"]:
            action = choose(pairs[-1][0]["action_mask"], rng)
            pairs.append([env.step(action)[4] for env in envs])
    assert len({form_of(fixed) for fixed, _ in pairs}) == 1
    assert {ending_of(*pair) for pair in pairs} == EVERY_ENDING
    assert ("seat" in pairs[0][0]) == (opponent is not None)


@pytest.mark.sweep
@both_games
@with_or_without_mask
@pytest.mark.parametrize("api", ["aec", "parallel"])
def test_pettingzoos_forms(kind, with_mask, api):
    options = BOARDS[kind] | {"mask_in_observation": with_mask, "max_cycles": 13}
    envs = [pettingzoo.make(api, env_id(kind), fixed_info=on, **options) for on in (True, False)]
    rng, forms, endings = np.random.default_rng(0), set(), set()
    for seed in range(100):
        results = [env.reset(seed=seed) for env in envs]
        game, is_done = envs[0].unwrapped.game, False
        while True:
            fixed, default = (
                [env.infos for env in envs] if api == "aec" else [r[-1] for r in results]
            )
            is_done = (api == "aec" and any(envs[0].last()[2:4])) or not envs[0].agents
            assert list(fixed) == ["player_0", "player_1"]
            for seat, (agent, info) in enumerate(fixed.items()):
                forms.add(form_of(info))
                assert (info["to_play"], "action_mask" in info) == (game.to_play, not with_mask)
                if api == "parallel" and seat != game.to_play and not is_done:
                    holder = results[0][0][agent] if with_mask else info
                    assert np.flatnonzero(holder["action_mask"]).tolist() == [0]
                    assert not default[agent].pop("action_mask").any()
                endings.add(ending_of(info, default[agent]))
            if is_done:
                break
            action = choose(game.action_mask(), rng)
            action = action if api == "aec" else dict.fromkeys(fixed, action)
            results = [env.step(action) for env in envs]
    assert (len(forms), endings) == (1, EVERY_ENDING)


def row_of(info, game):
    keys = (key for key in info if not key.startswith(("_", "final_")))
    return {key: info[key][game] for key in keys if info[f"_{key}"][game]}


@pytest.mark.sweep
@both_games
@with_or_without_mask
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("opponent", [None, "random"])
def test_a_batch(kind, with_mask, mode, opponent):
    options = {"opponent": opponent, "mask_in_observation": with_mask, "autoreset_mode": mode}
    options |= BOARDS[kind] | {"max_episode_steps": 40}
    envs = [gymnasium.make_vec(env_id(kind), 8, fixed_info=on, **options) for on in (True, False)]
    rng, endings = np.random.default_rng(0), set()
    pairs = [[env.reset(seed=0)[1] for env in envs]]
    for _ in range(200):
        actions = choose(pairs[-1][0]["action_mask"], rng)
        steps = [env.step(actions) for env in envs]
        pairs.append([step[4] for step in steps])
        if mode is AutoresetMode.DISABLED and (ended := steps[0][2] | steps[0][3]).any():
            pairs.append([env.reset(options={"reset_mask": ended})[1] for env in envs])
    assert len({form_of(fixed) for fixed, _ in pairs}) == 1
    for fixed, default in pairs:  # only now, in case a later step overwrote them
        endings |= {ending_of(row_of(fixed, game), row_of(default, game)) for game in range(8)}
        ended = np.flatnonzero(default.get("_final_obs", False))
        assert np.array_equal(np.flatnonzero(fixed.get("_final_obs", False)), ended)
        for game in ended:
            endings.add(ending_of(*(row_of(info["final_info"], game) for info in (fixed, default))))
            last = default["final_obs"][game]
            planes = last["observation"] if with_mask else last
            assert np.array_equal(fixed["final_obs"][game], planes)
    assert endings == EVERY_ENDING


def test_a_finished_game_keeps_its_result_while_others_are_reset():
    options = {"autoreset_mode": "Disabled", "fixed_info": True, "seat": 0}
    envs = gymnasium.make_vec(env_id(Gomoku), 2, **options)
    envs.reset(seed=0)
    envs = pickle.loads(pickle.dumps(envs))
    with pytest.warns(UserWarning, match="in game 0, action -1 is illegal"):
        envs.step([-1, -1])
    info = envs.reset(options={"reset_mask": np.array([True, False])})[1]
    assert (info["is_over"].tolist(), info["winner"].tolist()) == ([False, True], [-1, 1])


@both_games
def test_the_curriculum_ids(kind):
    name = f"jiumoku/{kind.__name__}Curriculum-v0"
    for env in (
        gymnasium.make(name, fixed_info=True),
        gymnasium.make_vec(name, 2, fixed_info=True),
    ):
        first = env.reset(seed=0)[1]
        last = env.step(np.full(env.action_space.shape, -1))[4]
        assert form_of(first) == form_of(last)
        assert np.all(last["winner"] == 1 - last["seat"])


@both_games
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_libraries_own_checks(kind):
    options = {"size": 6, "fixed_info": True}
    check_env(gymnasium.make(env_id(kind), **options), skip_render_check=True)
    api_test(pettingzoo.make("aec", env_id(kind), **options), 200)
    parallel_api_test(pettingzoo.make("parallel", env_id(kind), **options), 200)
    with pytest.raises(ValueError, match="fixed_info must be True or False"):
        gymnasium.make(env_id(kind), fixed_info="no")
