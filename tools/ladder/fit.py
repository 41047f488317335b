"""Fit a board's field, and any ratings that its levels lack, to the survey's tallies.

    python tools/ladder/fit.py gomoku-9x9

The default games' levels keep the ratings that `jiumoku calibrate` gave them.
"""

import argparse
import json
from dataclasses import asdict

import numpy as np
from entries import BOARDS, others
from scipy import optimize, special
from survey import SEED
from tallies import Tally, read_tallies

from jiumoku.agents.kits import kit_for
from jiumoku.agents.levels.ratings import SHIPPED, Level, ladder, save_ladder
from jiumoku.arena.rating import field as fields
from jiumoku.arena.rating.field import LEVELS, STARTS, Field, Opponent, expected_score
from jiumoku.arena.rating.ratings import joint_ratings
from jiumoku.arena.rating.statistics import ELO_PER_LOGIT
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.support.files import write_atomically

MANY_DRAWS = 0.25
MOST_WEIGHT = 2.5  # a player may draw less than the levels do
SELF_GAMES = 60  # a level scores half against itself: this many games' worth of that
# The priors, towards the plain Elo curve: on the gap between the two steps, and their log widths.
GAP, WIDTH = 500, 0.4


def rate_levels(rungs, tallies):
    pairs = np.zeros((len(rungs), len(rungs), 5))
    for (spec, level, start), tally in tallies.items():
        if spec.startswith("level-") and start == "opening":
            below = int(spec.removeprefix("level-"))
            pairs[level, below], pairs[below, level] = tally.pairs, tally.pairs[::-1]
    elos, margins = joint_ratings(pairs, anchor=0)
    # A level measured below the one beneath it shares that one's rating.
    elos = optimize.isotonic_regression(elos, weights=pairs.sum(axis=(1, 2))).x
    elos, margins = np.rint(elos - elos[0]), np.rint(np.maximum.accumulate(margins))
    levels = [Level("level-0", str(rungs[0]), 0, 0, 0, None, 0)]
    for number, rung in enumerate(rungs[1:], 1):
        step = tallies[f"level-{number - 1}", number, "opening"]
        elo, margin = int(elos[number]), int(margins[number])
        limits, score = (elo - margin, elo + margin), round(step.score, 4)
        levels.append(Level(f"level-{number}", str(rung), elo, *limits, score, 2 * step.count))
    return levels


def results_against(spec, start, levels, tallies):
    """Rows of a level's Elo, its games against `spec`, and its score."""
    names = [level.name for level in levels]
    rows = [(levels[names.index(spec)].elo, SELF_GAMES, 0.5)] if spec in names else []
    for (opponent, level, begun), tally in tallies.items():
        if (opponent, begun) == (spec, start):
            rows.append((levels[level].elo, 2 * tally.count, tally.score))
        elif (names[level], begun) == (spec, start) and opponent in names:
            rows.append((levels[names.index(opponent)].elo, 2 * tally.count, 1 - tally.score))
    return np.array(rows, float)


def fit_curve(rows):
    elos, games, scores = rows.T
    guess = np.average(elos, weights=games * (0.02 + scores * (1 - scores)))

    def curve(x):
        share, middle, gap, first, second = x
        middle, widths = guess + GAP * middle, ELO_PER_LOGIT * np.exp(WIDTH * np.r_[first, second])
        gap *= GAP / 2
        return np.array([special.expit(share), middle - gap, widths[0], middle + gap, widths[1]])

    def loss(x):
        expected = expected_score(curve(x), elos)
        misfit = games @ special.rel_entr([scores, 1 - scores], [expected, 1 - expected]).sum(0)
        return misfit + x**2 @ [1, 0.1, 1, 1, 1] / 2

    fits = [optimize.minimize(loss, [0, 0, gap, 0, 0], method="L-BFGS-B") for gap in (0.3, 3)]
    share, *rest = curve(min(fits, key=lambda fit: fit.fun).x)
    return [round(float(share), 3), *map(round, rest)]


def seconds_of(spec, tallies):
    spent = [(it.opponent_seconds, it) for key, it in tallies.items() if key[0] == spec]
    spent += [(it.level_seconds, it) for key, it in tallies.items() if f"level-{key[1]}" == spec]
    return float(f"{sum(s for s, _ in spent) / sum(2 * it.count for _, it in spent):.2g}")


def weight_of(spec, tallies):
    """The variance of a win or a loss, over that of the results that there were."""
    met = [it for key, it in tallies.items() if spec in (key[0], f"level-{key[1]}")]
    without_draws = sum(2 * it.count * it.score * (1 - it.score) for it in met)
    seen = without_draws - sum(it.draws for it in met) / 4
    return round(min(MOST_WEIGHT, (without_draws + 1) / (seen + 1)), 1)


def drawn_from(levels, tallies):
    """The lowest level above which most steps, and the next one, have many draws."""
    steps = [tallies.get((it.name, n + 1, "opening"), Tally()) for n, it in enumerate(levels[:-1])]
    many = [it.count >= 4 and it.draws >= MANY_DRAWS * 2 * it.count for it in steps]
    return next((n for n, is_many in enumerate(many) if is_many and np.mean(many[n:]) > 0.5), None)


def fit(name):
    game, tallies = make_game(BOARDS[name]), read_tallies(name)
    if name == name_of(type(game)):
        levels = ladder(name)
    else:
        levels = rate_levels(kit_for(name_of(type(game))).rungs, tallies)
        save_ladder(SHIPPED / f"ladder-{name}.json", game_spec(game), SEED, levels)
    known, opponents = {level.name: level.elo for level in levels}, []
    for spec, kind in (dict.fromkeys(known, LEVELS) | others(game)).items():
        curves = [fit_curve(results_against(spec, start, levels, tallies)) for start in STARTS]
        elos = np.arange(-5000, 15_000)
        crossing = int(elos[abs(expected_score(np.array(curves[0]), elos) - 0.5).argmin()])
        measures = seconds_of(spec, tallies), weight_of(spec, tallies)
        opponents.append(Opponent(spec, kind, known.get(spec, crossing), *measures, curves))
    field = Field(game_spec(game), drawn_from(levels, tallies), opponents)
    stored = {"format": fields.FORMAT, "version": fields.VERSION, "field": asdict(field)}
    text = json.dumps(stored).replace('{"spec"', '\n{"spec"').replace(" \n", "\n")
    write_atomically(SHIPPED / f"field-{name}.json", f"{text}\n".encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boards", nargs="+", choices=BOARDS)
    for board in parser.parse_args().boards:
        fit(board)
