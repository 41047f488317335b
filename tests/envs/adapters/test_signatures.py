"""Signatures name every keyword, and those are the ones that work."""

import inspect

import pytest

from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.adapters import registration
from jiumoku.envs.adapters.episodes import episode_keywords
from jiumoku.envs.core.keywords import BatchKeywords, EpisodeKeywords, RuleKeywords
from jiumoku.envs.records import read_records

JIU_ONLY = {"skip_layout", "shaping", "shaping_gamma"}


def defaults_of(function):
    parameters = inspect.signature(function).parameters.values()
    assert all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters)
    return {one.name: one.default for one in parameters if one.default is not one.empty}


@pytest.mark.parametrize("kind", [Gomoku, Jiu])
@pytest.mark.parametrize("form", ["{}Env", "{}AECEnv", "{}VectorEnv", "make_{}"])
def test_an_environment_takes_the_keywords_that_it_shows(kind, form):
    name = kind.__name__.lower() if form.startswith("make") else kind.__name__
    make = getattr(registration, form.format(name))
    defaults = defaults_of(make)
    assert defaults.keys() >= {"starts", "fixed_info", "render_mode", *defaults_of(kind)}
    assert defaults.keys() & JIU_ONLY == (JIU_ONLY if kind is Jiu else set())
    make(**defaults | ({"opponent": None} if "opponent" in defaults else {})).close()
    with pytest.raises(TypeError, match="colour"):
        make(colour="red")


@pytest.mark.parametrize("make", [registration.JiuEnv, registration.JiuAECEnv])
def test_an_environment_describes_each_keyword(make):
    assert [name for name in defaults_of(make) if f"    {name}: " not in make.__doc__] == []


@pytest.mark.parametrize("kind", [Gomoku, Jiu])
def test_diagrams_and_records_name_a_games_options(kind):
    assert defaults_of(kind.from_diagram) == defaults_of(kind) | {"to_play": 0, "size": None}
    assert defaults_of(read_records).keys() > defaults_of(kind).keys()


def test_type_checkers_are_told_the_same_keywords():
    def of_both(names):
        return {*names(Gomoku), *names(Jiu)}

    assert RuleKeywords.__optional_keys__ == of_both(defaults_of) - {"size"}
    episodes = of_both(lambda kind: (one.name for one in episode_keywords(kind)))
    assert EpisodeKeywords.__optional_keys__ == episodes
    batches = of_both(lambda kind: defaults_of(getattr(registration, f"{kind.__name__}VectorEnv")))
    assert BatchKeywords.__optional_keys__ == batches - {"num_envs", "autoreset_mode"}
