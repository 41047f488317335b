"""One call gives a game its environments, its batch and its name in specs.

A game's classes, such as `GomokuEnv`, are added to this module, where specs and pickles name them.
"""

import inspect
import types
from types import NoneType
from typing import Any

import gymnasium
import numpy as np
import pettingzoo
from gymnasium.error import DependencyNotInstalled

from jiumoku.envs.adapters.aec import BoardAECEnv
from jiumoku.envs.adapters.batch.env import BoardVectorEnv
from jiumoku.envs.adapters.episodes import EpisodeRules, episode_keywords
from jiumoku.envs.adapters.opponents import NEW_CURRICULUM
from jiumoku.envs.adapters.parallel import BoardParallelEnv
from jiumoku.envs.adapters.single import BoardEnv
from jiumoku.envs.adapters.text import BoardTextEnv
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.kinds import Hand, add_kind, keywords_of, name_of, with_keywords
from jiumoku.envs.core.outcomes import Outcome
from jiumoku.envs.text.briefing import BRIEFINGS, Briefing

_LEFT_ALONE = (str, Outcome, Game, NoneType)


def register(
    kind: type[Game], hand: type[Hand] = Hand, briefing: type[Briefing] = Briefing
) -> None:
    """The ids are `jiumoku/NAME-v0` and `NAMEText-v0`; the spec is the name in lower case."""
    add_kind(kind, hand)
    BRIEFINGS[name_of(kind)] = briefing
    env_id = f"jiumoku/{kind.__name__}-v0"
    aec = _subclass(BoardAECEnv, kind)

    def make_parallel(**options: Any) -> BoardParallelEnv:
        """The parallel form, which takes the keywords of the AEC environment."""
        return BoardParallelEnv(aec(**options))

    parallel = with_keywords(make_parallel, keywords_of(aec))
    pettingzoo.register("aec", env_id, entry_point=_publish(aec, aec.__name__))
    pettingzoo.register("parallel", env_id, entry_point=_publish(parallel, f"make_{name_of(kind)}"))
    single, vector = _subclass(BoardEnv, kind), _subclass(BoardVectorEnv, kind)
    # The stock wrappers would hide `action_masks`; the environment checks the call order itself.
    gymnasium.register(
        env_id,
        entry_point=_publish(single, single.__name__),
        vector_entry_point=_publish(vector, vector.__name__),
        order_enforce=False,
        disable_env_checker=True,
    )
    text = _subclass(BoardTextEnv, kind)
    gymnasium.register(
        f"jiumoku/{kind.__name__}Text-v0",
        entry_point=_publish(text, text.__name__),
        order_enforce=False,
        disable_env_checker=True,
    )


def register_curriculum(kind: type[Game], **defaults: Any) -> None:
    """`jiumoku/NAMECurriculum-v0`. As `NAME-v1`, it would have Gymnasium warn against `NAME-v0`."""
    plain = gymnasium.spec(f"jiumoku/{kind.__name__}-v0")
    gymnasium.register(
        f"jiumoku/{kind.__name__}Curriculum-v0",
        entry_point=plain.entry_point,
        vector_entry_point=plain.vector_entry_point,
        order_enforce=plain.order_enforce,
        disable_env_checker=plain.disable_env_checker,
        kwargs={"opponent": NEW_CURRICULUM, **defaults},
    )


def _subclass(base: Any, kind: type[Game]) -> Any:
    """Its signature and its docstring name every keyword, the game's too."""
    others = (inspect.getdoc(part) or "" for part in (kind, EpisodeRules))
    members = {
        "_kind": kind,
        "__init__": with_keywords(base.__init__, episode_keywords(kind)),
        "__doc__": (inspect.getdoc(base) or "")
        + "".join(doc.partition("Args:")[2] for doc in others),
    }
    name = base.__name__.replace("Board", kind.__name__)
    return types.new_class(name, (base,), None, lambda namespace: namespace.update(members))


def _publish(maker: Any, name: str) -> str:
    """Returns its entry point."""
    maker.__module__, maker.__qualname__, globals()[name] = __name__, name, maker
    return f"{__name__}:{name}"


def register_conversions() -> None:
    """Teach Gymnasium's `ArrayConversion` wrappers, such as `NumpyToTorch`, what our infos hold.

    Left to themselves they turn a string into "<generator object ...>", and raise at a board or at
    an array of objects. Gymnasium's own vector environments make such arrays of our infos too, so
    the conversions are for those plain types.
    """
    try:
        from gymnasium.wrappers.array_conversion import array_conversion
    except (DependencyNotInstalled, ImportError):  # so nobody can use those wrappers
        return
    convert_numbers = array_conversion.dispatch(np.ndarray)

    def convert_array(array: Array, *args: Any, **kwargs: Any) -> Any:
        if array.dtype != object:
            return convert_numbers(array, *args, **kwargs)
        if set(map(type, array.flat)) <= set(_LEFT_ALONE):  # far quicker than one by one
            return array
        items = (array_conversion(item, *args, **kwargs) for item in array.flat)
        return np.fromiter(items, object, array.size).reshape(array.shape)

    array_conversion.register(np.ndarray, convert_array)
    for kind in _LEFT_ALONE:
        array_conversion.register(kind, lambda value, *args, **kwargs: value)
