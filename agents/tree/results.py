"""From the roots of finished searches to their actions, policies and values."""

from typing import NamedTuple

import numpy as np

from jiumoku.agents.tree.nodes import PROVED
from jiumoku.agents.tree.options import Options
from jiumoku.envs.compiled.structs import Array

_SHUNNED = 3  # logits below the prior's favourite
_LEAST_SHARE = 1e-4  # above zero, as a lost action's bonus is minus infinity


class SearchResult(NamedTuple):
    """What `tree_search` found, with a row for each position.

    Attributes:
        actions: (positions,): the action to play, or -1 if the game is over.
        policies: (positions, actions): the training target. A row sums to 1, or to 0 if the game
            is over.
        values: (positions,): for the seat that acts, from -1 to 1.
        proved: (positions,): whether the value is exact.
    """

    actions: Array
    policies: Array
    values: Array
    proved: Array


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def conclude(
    roots: Array,
    trees: Array,
    branches: Array,
    options: Options,
    rng: np.random.Generator,
    least_range: float,
) -> SearchResult:
    values = roots["value"] * (1 - 2 * roots["seat"]) + 0  # so that no zero has a sign
    proved, wins = roots["state"] == PROVED, trees["winning_action"]
    actions, policies = wins.astype(np.int64), np.zeros(branches.shape, np.float32)
    policies[wins >= 0, wins[wins >= 0]] = 1
    solved = proved & (roots["edge_count"] > 0) & (wins < 0)
    if solved.any():
        actions[solved], policies[solved] = _by_proof(branches[solved], values[solved])
    if not proved.all():
        rest = branches if not proved.any() else branches[~proved]
        if options.is_gumbel:
            found = _by_gumbel(rest, values[~proved], least_range)
        else:
            found = _by_visits(rest, options.temperature, rng)
        actions[~proved], policies[~proved] = found
    return SearchResult(actions, policies, values, proved)


def _by_proof(branches: Array, values: Array) -> tuple[Array, Array]:
    """The quickest wins, any draw, or the slowest losses."""
    keeps_value = (branches["distance"] >= 0) & (branches["value"] == values[:, None])
    merits = np.where(keeps_value, -values[:, None] * branches["distance"], -np.inf)
    logits = np.where(merits == merits.max(axis=1, keepdims=True), branches["logit"], -np.inf)
    return (logits + branches["noise"]).argmax(axis=1), softmax(logits)


def _by_gumbel(branches: Array, values: Array, least_range: float) -> tuple[Array, Array]:
    improved = branches["logit"] + branches["bonus"]
    is_open = np.isfinite(improved) & (branches["distance"] < 0)
    sweeps = np.where(is_open, branches["sweeps"], -1)
    # A proved draw needs no sweeps to stay in the running.
    is_finalist = (sweeps == sweeps.max(axis=1, keepdims=True)) | (branches["distance"] >= 0)
    scores = np.where(is_finalist, improved + branches["noise"], -np.inf)
    if least_range:  # bonuses stretch any range of values, however small, to the same few logits
        is_tried = (branches["visits"] > 0) & np.isfinite(improved)
        ranges = np.ptp(np.where(is_tried, branches["value"], values[:, None]), axis=1)
        shares = np.clip(ranges / least_range, _LEAST_SHARE, 1)
        improved = branches["logit"] + shares[:, None] * branches["bonus"]
    return scores.argmax(axis=1), softmax(improved)


def _by_visits(
    branches: Array, temperature: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    is_playable = np.isfinite(branches["logit"] + branches["bonus"])
    is_proved = branches["distance"] >= 0
    visits = (branches["visits"] * ~is_proved).astype(np.float32)
    # A proved draw gets no visits, so it is weighed by value against the action that has most.
    is_draw = is_playable & is_proved
    favourite = np.take_along_axis(branches["value"], visits.argmax(axis=1)[:, None], 1)[:, 0]
    settles = is_draw.any(axis=1) & (favourite <= 0)
    by_prior = settles | ~visits.any(axis=1)  # or all that were tried are lost
    allowed = np.where(settles[:, None], is_draw, is_playable)[by_prior]
    visits[by_prior] = softmax(np.where(allowed, branches["logit"][by_prior], -np.inf))
    policies = visits / visits.sum(axis=1, keepdims=True)
    if temperature:
        with np.errstate(divide="ignore"):
            scores = np.log(policies) + temperature * rng.gumbel(size=policies.shape)
    else:
        scores = np.where(visits == visits.max(axis=1, keepdims=True), branches["value"], -np.inf)
        # An action that the prior shuns will hardly save a game, and may well lose it at once.
        hopes = np.where(is_playable, branches["logit"], -np.inf).max(axis=1)
        is_hopeless = by_prior & ~settles & (hopes < branches["logit"].max(axis=1) - _SHUNNED)
        scores[is_hopeless] = branches["distance"][is_hopeless]
    return scores.argmax(axis=1), policies
