"""Writes `mctx.json`: what DeepMind's mctx finds on a small Gomoku tree, with no Gumbel noise.

It needs the `bench` extra. The board is too empty for a five to come within the search's reach.
"""

import json
from importlib.metadata import version
from pathlib import Path

import jax
import jax.numpy as jnp
import mctx
import numpy as np

from tests.agents.tree.evaluators import arbitrary

SIZE = 6
CASES = [
    {"actions": actions, "simulations": simulations, "considered": considered}
    for actions in ([14], [0, 21], [7, 8, 28])
    for simulations, considered in ((2, 16), (9, 4), (16, 16), (30, 5), (50, 16), (64, 8))
]


def judge(stones):
    """Stones are (1, 2, points), the mover's first."""
    legal = stones.sum(axis=1) == 0
    shapes = (jax.ShapeDtypeStruct(shape, jnp.float32) for shape in (legal.shape, (1,)))
    logits, values = jax.pure_callback(
        lambda *seen: [np.float32(it) for it in arbitrary(*map(np.asarray, seen))],
        list(shapes),
        stones,
        legal,
    )
    return jnp.where(legal, logits, jnp.finfo(jnp.float32).min), values


def step(parameters, key, action, stones):
    stones = stones.at[0, 0, action[0]].set(1)[:, ::-1]
    logits, values = judge(stones)
    ending = {"reward": jnp.zeros(1), "discount": -jnp.ones(1)}
    return mctx.RecurrentFnOutput(prior_logits=logits, value=values, **ending), stones


def figures(actions, simulations, considered):
    stones = jnp.zeros((1, 2, SIZE * SIZE), jnp.int8)
    for action in actions:
        stones = stones.at[0, 0, action].set(1)[:, ::-1]
    logits, values = judge(stones)
    found = mctx.gumbel_muzero_policy(
        None,
        jax.random.key(0),
        mctx.RootFnOutput(prior_logits=logits, value=values, embedding=stones),
        step,
        simulations,
        invalid_actions=stones.sum(axis=1),
        max_num_considered_actions=considered,
        gumbel_scale=0.0,
    )
    return {
        "action": int(found.action[0]),
        "value": round(float(found.search_tree.summary().value[0]), 5),
        "policy": [round(it, 5) for it in found.action_weights[0].tolist()],
    }


if __name__ == "__main__":
    cases = ",\n".join(json.dumps({**case, **figures(**case)}) for case in CASES)
    text = f'{{"mctx": "{version("mctx")}", "size": {SIZE}, "cases": [\n{cases}\n]}}\n'
    Path(__file__).with_name("mctx.json").write_text(text, "utf-8")
