from collections import Counter

import gymnasium
import pytest

from jiumoku import agents
from jiumoku.envs import Gomoku
from tests.support import env_id


def first_point(observation, mask):
    return mask.argmax()


def test_the_last_players_share_the_leagues_weight():
    league = agents.League(size=2)
    envs = gymnasium.make_vec(env_id(Gomoku), 1000, size=5, opponent={league: 1, "tactical": 1})
    assert set(envs.reset(seed=0)[1]["opponent_name"]) == {"random", "tactical"}
    for player in ("greedy", first_point, "level-3"):
        league.add(player)
    info = envs.reset(seed=0)[1]
    met = Counter(info["opponent_name"])
    assert met == pytest.approx({"tactical": 500, "first_point": 250, "level-3": 250}, rel=0.15)
    assert ((info["opponent"] == 1) == (info["opponent_name"] == "tactical")).all()
    assert [player.name for player in league.players] == ["first_point", "level-3"]


def test_a_player_joins_while_games_go_on_and_really_plays():
    league = agents.League(size=1)
    options = {"opponent": league, "seat": 1, "max_episode_steps": 2, "autoreset_mode": "SameStep"}
    envs = gymnasium.make_vec(env_id(Gomoku), 4, **options)
    envs.reset(seed=0)
    league.add(first_point)
    for name in ("random", "first_point"):
        planes, *_, info = envs.step(envs.action_masks().argmax(axis=1))
        assert set(info["opponent_name"]) == {name}
    assert planes[:, 1, 0, 0].all()
    assert gymnasium.make(env_id(Gomoku), opponent=league, seat=1).reset()[0][1, 0, 0]


def test_bad_input():
    with pytest.raises(ValueError, match="size must be"):
        agents.League(0)
    with pytest.raises(TypeError, match="a player must be"):
        agents.League().add(3)


@pytest.mark.parametrize("player", ["learned:network=imitation", "alphabeta:weights={}"])
def test_a_player_for_another_game_is_refused_and_training_goes_on(player, tmp_path):
    agents.Weights("jiu").save(file := tmp_path / "jiu.json")
    league = agents.League()
    env = gymnasium.make(env_id(Gomoku), size=5, opponent=league)
    with pytest.raises(ValueError, match=r"trained for|jiu"):
        league.add(player.format(file))
    assert env.reset()[1]["opponent_name"] == "random"
