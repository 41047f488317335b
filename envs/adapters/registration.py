"""One call gives a game its environments, its batch and its name in specs.

A game's classes, such as `GomokuEnv`, are added to this module, where specs and pickles name them.
"""

import types
from typing import Any

import gymnasium
import pettingzoo

from jiumoku.envs.adapters.aec import BoardAECEnv
from jiumoku.envs.adapters.batch.env import BoardVectorEnv
from jiumoku.envs.adapters.opponents import NEW_CURRICULUM
from jiumoku.envs.adapters.parallel import BoardParallelEnv
from jiumoku.envs.adapters.single import BoardEnv
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.hands import HANDS, Hand
from jiumoku.envs.core.kinds import add_kind, name_of


def register(kind: type[Game], hand: type[Hand] = Hand) -> None:
    """The ids are `jiumoku/NAME-v0`, and the spec is the class's name in lower case."""
    add_kind(kind)
    HANDS[name_of(kind)] = hand
    env_id = f"jiumoku/{kind.__name__}-v0"
    aec = _subclass(BoardAECEnv, kind)

    def make_parallel(**options: Any) -> BoardParallelEnv:
        return BoardParallelEnv(aec(**options))

    pettingzoo.register("aec", env_id, entry_point=_publish(aec, aec.__name__))
    pettingzoo.register(
        "parallel", env_id, entry_point=_publish(make_parallel, f"make_{name_of(kind)}")
    )
    single, vector = _subclass(BoardEnv, kind), _subclass(BoardVectorEnv, kind)
    # The stock wrappers would hide `action_masks`; the environment checks the call order itself.
    gymnasium.register(
        env_id,
        entry_point=_publish(single, single.__name__),
        vector_entry_point=_publish(vector, vector.__name__),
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


def _subclass(base: type, kind: type[Game]) -> Any:
    name = base.__name__.replace("Board", kind.__name__)
    return types.new_class(name, (base,), None, lambda members: members.update(_kind=kind))


def _publish(maker: Any, name: str) -> str:
    """Returns its entry point."""
    maker.__module__, maker.__qualname__, globals()[name] = __name__, name, maker
    return f"{__name__}:{name}"
