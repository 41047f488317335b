"""One player's Elo from its games against a field, and whether one Elo explains them.

A hypothesis says how the player's strength varies around its Elo. It has an offset in each group
of games, such as those against one kind of opponent, and it may play a share of its games far
above or below itself. If the offsets are small and there is no such share, one Elo will do.
The levels were rated from openings, where neither colour has the advantage, so the Elo is chiefly
for play from there. `games` and `points` are by opponent and start.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from jiumoku.agents.levels.rungs import LADDER_VERSION
from jiumoku.arena.rating.field import FROM_STARTS, STARTS, STEP, Field
from jiumoku.arena.rating.statistics import RISK
from jiumoku.arena.support.text import listed
from jiumoku.envs.compiled.structs import Array

_CURVE_ERROR = 40  # Elo
_NORMAL = 100  # degrees of freedom, at which Student's t has no heavy tails
_LEAP = 1400  # Elo, that a trick gains or a hole loses
_LIKELY = 0.15  # of the likeliest Elo's likelihood, which a 95% interval reaches down to
# Against one Elo. A sound player's hundred games mostly give 0.2 to 0.6.
_ODDS_TO_FLAG, _ODDS_ON_VERSION_2 = 1, 1.3
_MOST_EVIDENCE = 12  # games with one opponent and start: hundreds would show a quirk in any player
_GAP = 0.2  # between a score and the expected one, for the opponent to be named
_DEVIANCE = 5  # of a result worth telling, unless none is as great
_MOST_TOLD = _MOST_NAMED = 3


class _Hypothesis(NamedTuple):
    grouping: str
    spread: int
    """The scale of the offsets, in Elo."""
    prior: float
    tails: float = 4
    """Their degrees of freedom, since an odd player is often odd in one group only."""
    leap: int = 0
    leap_shares: tuple[float, float] = (0, 0)
    """By start, of the games that it plays `leap` above itself."""
    colour: int = 0
    """If not 0, all games from the empty board are one group, with an offset of this scale."""


# Even sound players do a little better against one kind than another, and from the empty board
# they differ in what they make of the first move.
_COLOUR = 100
_ONE_ELO = tuple(_Hypothesis("kind", spread, 0.4, colour=_COLOUR) for spread in (30, 70))
# Their Elo is then a mean over this field, which more games find ever more closely.
_OVER_THE_FIELD = _Hypothesis("kind", 10, 1, tails=_NORMAL, colour=_COLOUR)
_UNEVEN = tuple(
    _Hypothesis(grouping, spread, prior * share)
    for grouping, prior in (("kind", 0.06), ("start", 0.025), ("both", 0.045), ("opponent", 0.03))
    for spread, share in ((180, 0.5), (400, 0.3), (900, 0.2))
)
# Nearly all of its offsets are tiny, and a few are huge.
_ONE_EXCEPTION = _Hypothesis("opponent", 25, 0.04, tails=1)
_UNEVEN += (_ONE_EXCEPTION,)
_TWO_FACED = tuple(
    _Hypothesis("kind", 70, 0.005, leap=leap, leap_shares=shares)
    for leap in (_LEAP, -_LEAP)
    for shares in ((0, 0.3), (0.3, 0.3), (0.12, 0.12))
)
# Games are chosen as if the player might be very odd, or no far opponent would ever be tried.
_VERY_UNEVEN = _Hypothesis("both", 300, 1, tails=1)
_SUSPECTED = (_Hypothesis("kind", 70, 4), *(each._replace(prior=1) for each in _TWO_FACED))


@dataclass(frozen=True)
class Placing:
    elo: float
    low: float | None
    high: float | None
    """None where the games set no limit, as after a clean sweep."""
    odds: float
    """How much likelier the results are if no one Elo explains them."""
    is_consistent: bool

    @property
    def margin(self) -> float:
        """The interval's longer side."""
        if self.low is None or self.high is None:
            return np.inf
        return max(self.elo - self.low, self.high - self.elo)


class Outlook(NamedTuple):
    """The arrays are by opponent and start: the nats that one more game would tell."""

    elo: float
    about_elo: Array
    """If one Elo explains its games."""
    about_group: Array
    """Of the player's strength against that opponent, or its kind. Each game there tells less."""
    about_leaps: Array
    """Of whether it has a trick or a hole, which only an upset shows."""


def place(field: Field, games: Array, points: Array, version: int = LADDER_VERSION) -> Placing:
    """On version 2 of the ladder both starts count alike, and the interval weighs every case."""
    one_elo = tuple(each._replace(colour=0) for each in _ONE_ELO) if version == 2 else _ONE_ELO
    hypotheses, sound = one_elo + _UNEVEN + _TWO_FACED, len(one_elo)
    share = 1 if version == 2 else _MOST_EVIDENCE / np.maximum(games, _MOST_EVIDENCE)
    fits = [_Fit(hypothesis, field, share * games, share * points) for hypothesis in hypotheses]
    priors, joint = (
        np.array([each.prior for each in hypotheses]),
        np.array([fit.logs for fit in fits]),
    )
    weights = special.logsumexp(joint, axis=1)
    against, towards = (
        special.logsumexp(weights[part]) - np.log(priors[part].sum())
        for part in (slice(sound, None), slice(sound))
    )
    odds = float(np.exp(min(against - towards, 100)))
    is_consistent = odds < (_ODDS_ON_VERSION_2 if version == 2 else _ODDS_TO_FLAG)
    if version == 2 or not is_consistent:
        belief = special.softmax(joint).sum(axis=0)
    else:
        belief = special.softmax(_Fit(_OVER_THE_FIELD, field, games, points).logs)
    swept = (points.sum() == 0, np.isclose(points.sum(), games.sum()))
    no_low, no_high = (belief[[0, -1]] > _LIKELY * belief.max()) | swept
    tail = RISK if no_low or no_high else RISK / 2
    low, elo, high = _quantiles(field.elos, belief, [tail, 0.5, 1 - tail])
    if not is_consistent:
        # The Elo is a mean of the groups, rather than its best face, and the interval holds all.
        uneven = special.softmax(joint[sound : sound + len(_UNEVEN)]).sum(axis=0)
        (elo,) = _quantiles(field.elos, uneven, [0.5])
        low, high = min(low, elo), max(high, elo)
        best = sound + weights[sound:].argmax()
        by_opponent = _VERY_UNEVEN._replace(grouping="opponent")
        fit = _Fit(by_opponent, field, games, points) if hypotheses[best].leap else fits[best]
        for group in fit.group_beliefs()[fit.played]:
            lower, upper = _quantiles(field.elos, group, [0.25, 0.75])
            low, high = min(low, lower), max(high, upper)
    return Placing(elo, None if no_low else low, None if no_high else high, odds, is_consistent)


def margin_if_sound(field: Field, games: Array, points: Array) -> float:
    belief = special.softmax(_Fit(_OVER_THE_FIELD, field, games, points).logs)
    return float(np.diff(_quantiles(field.elos, belief, [RISK / 2, 0.5, 1 - RISK / 2])).max())


def outlook(field: Field, games: Array, points: Array) -> Outlook:
    uneven = _Fit(_VERY_UNEVEN, field, games, points)
    elo = _quantiles(field.elos, special.softmax(uneven.logs), [0.5])[0]

    fits = [_Fit(hypothesis, field, games, points) for hypothesis in _SUSPECTED]
    weights = special.softmax([special.logsumexp(fit.logs) for fit in fits])
    forecasts = np.stack([fit.scores @ special.softmax(fit.logs) for fit in fits], axis=-1)
    # The second follows up an opponent against which the player has had a surprise.
    by_kind, by_opponent = (
        _information(fit.group_beliefs()[fit.groups], field.scores)
        for fit in (uneven, _Fit(_ONE_EXCEPTION, field, games, points))
    )
    about_elo = _information(special.softmax(fits[0].logs), field.scores)
    gains = about_elo, np.maximum(by_kind, by_opponent), _information(weights, forecasts)
    return Outlook(elo, *(field.weights * gain for gain in gains))


def groups_of(field: Field, grouping: str) -> Array:
    """By opponent and start, the number of its group."""
    opponents, starts = np.indices((len(field.opponents), len(STARTS)))
    kinds = field.kinds[opponents]
    both = kinds * len(STARTS) + starts
    numbers = {"kind": kinds, "start": starts, "both": both, "opponent": opponents}
    return np.asarray(numbers[grouping])


class _Fit:
    """`logs` is the log of each Elo's likelihood under one hypothesis, times that one's prior."""

    def __init__(self, hypothesis: _Hypothesis, field: Field, games: Array, points: Array) -> None:
        size, met = len(field.elos), games > 0
        games, points = field.weights * games, field.weights * points
        self.scores = field.scores
        if hypothesis.leap:
            shares = np.array(hypothesis.leap_shares)[:, None]
            leapt = self.scores.take(np.arange(size) + hypothesis.leap // STEP, -1, mode="clip")
            self.scores = self.scores + shares * (leapt - self.scores)
        scores, won, lost = self.scores[met], points[met, None], (games - points)[met, None]
        cells = won * np.log(scores) + lost * np.log1p(-scores)
        self.groups = groups_of(field, hypothesis.grouping)
        members = np.arange(self.groups.max() + 1)[:, None] == self.groups[met]
        self.played, self.logs = members.any(axis=1), np.full(size, np.log(hypothesis.prior))
        cells = _blurred(cells, _kernel(size, _CURVE_ERROR, _NORMAL))
        if hypothesis.colour:
            apart = np.nonzero(met)[1] == STARTS.index("empty")
            self.logs += _blurred(apart[None] @ cells, _kernel(size, hypothesis.colour, _NORMAL))[0]
            members &= ~apart
        self._own = members @ cells
        self._kernel = _kernel(size, hypothesis.spread, hypothesis.tails)
        self._spread = _blurred(self._own, self._kernel)
        self.logs += self._spread.sum(axis=0)

    def group_beliefs(self) -> Array:
        """For each group, how likely each strength in it is."""
        from_others = _blurred(self.logs - self._spread, self._kernel.T)
        return np.asarray(special.softmax(self._own + from_others, axis=1))


def _blurred(logs: Array, kernel: Array) -> Array:
    peaks = logs.max(axis=1, keepdims=True)
    return np.asarray(peaks + np.log(np.exp(np.maximum(logs - peaks, -300)) @ kernel.T))


@functools.lru_cache(maxsize=32)
def _kernel(size: int, spread: int, freedom: float) -> Array:
    """Row by row, Student's t around each of `Field.elos`."""
    offsets = STEP * np.subtract.outer(np.arange(size), np.arange(size)) / spread
    density = (1 + offsets**2 / freedom) ** (-(freedom + 1) / 2)
    return np.asarray(density / density.sum(axis=1, keepdims=True))


def _information(beliefs: Array, scores: Array) -> Array:
    """What a game tells of which case holds. The last axes are over the cases."""
    doubt = _entropy((beliefs * scores).sum(axis=-1))
    return np.asarray(doubt - (beliefs * _entropy(scores)).sum(axis=-1))


def _entropy(chances: Array) -> Array:
    return np.asarray(special.entr(chances) + special.entr(1 - chances))


def _quantiles(elos: Array, belief: Array, shares: list[float]) -> list[float]:
    return [float(elo) for elo in np.interp(shares, belief.cumsum() - belief / 2, elos)]


def surprises(field: Field, games: Array, points: Array, elo: float) -> list[str]:
    """Whom a player beats against expectation, and then whom it loses to, in words."""
    expected = games * field.scores_at(elo)
    found = {
        verb: sorted(_strays(field, games, points, expected, sign), key=lambda group: -group[0])
        for sign, verb in ((1, "better"), (-1, "worse"))
    }
    greatest = max((groups[0][0] for groups in found.values() if groups), default=0)
    sentences = []
    for verb, groups in found.items():
        for deviance, cells in groups[:_MOST_TOLD]:
            if deviance < min(_DEVIANCE, greatest):
                break
            opponents, starts = np.nonzero(cells)
            count, kind = games[cells].sum(), field.opponents[opponents[0]].kind
            sentences.append(
                f"It does {verb} than expected against {kind} {FROM_STARTS[starts[0]]}: it scored "
                f"{points[cells].sum() / count:.0%} in {count:,.0f} games against "
                f"{_some_of([field.opponents[n].spec for n in opponents])}, where its rating "
                f"predicts {expected[cells].sum() / count:.0%}."
            )
    return sentences


def _strays(
    field: Field, games: Array, points: Array, expected: Array, sign: int
) -> Iterator[tuple[float, Array]]:
    """For each kind and start, the deviance and the cells that stray in one direction."""
    groups, strays = groups_of(field, "both"), sign * (points - expected) > _GAP * games
    for group in np.unique(groups[strays]):
        cells = strays & (groups == group)
        count, seen, due = (
            (field.weights * table)[cells].sum() for table in (games, points, expected)
        )
        yield 2 * special.rel_entr([seen, count - seen], [due, count - due]).sum(), cells


def _some_of(specs: list[str]) -> str:
    if len(specs) > _MOST_NAMED:
        specs = [*specs[: _MOST_NAMED - 1], f"{len(specs) - _MOST_NAMED + 1} others"]
    return listed(specs)
