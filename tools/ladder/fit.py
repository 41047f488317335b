"""Fit a board's field to the survey's tallies, and write the board's shipped file.

    python tools/ladder/fit.py gomoku-9x9

The levels keep their shipped ratings, and those that have none yet get theirs from the tallies.
"""

import argparse
import json
import re
from dataclasses import asdict
from itertools import pairwise

import numpy as np
from entries import BOARDS, is_met_from_empty, others, searches
from scipy import optimize, special
from tallies import Tally, meetings_of, read_tallies

from jiumoku.agents.kits import kit_for
from jiumoku.agents.levels.ratings import Level, read_levels, shipped_file
from jiumoku.arena.rating.field import LEVELS, STARTS, Field, Opponent, expected_score
from jiumoku.arena.rating.statistics import ELO_PER_LOGIT
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.support.files import write_atomically

HEADER = {"format": "jiumoku-field", "version": 2}
MANY_DRAWS = 0.25
MOST_WEIGHT = 2.5  # a player may draw less than the levels do
SELF_GAMES = 60  # a level scores half against itself: this many games' worth of that
FEWEST_FROM_EMPTY = 20  # games, or the colour's advantage there is unknown
# The priors, towards the plain Elo curve: on the gap between the two steps, and their log widths.
GAP, WIDTH = 500, 0.4


def joint_elos(known, unknown, tallies):
    """The Bradley-Terry ratings, from openings, of `unknown` beside `known`, and their margins."""
    specs, fixed = [*known, *unknown], np.array([*known.values()]) / ELO_PER_LOGIT
    games, points = np.zeros((2, len(specs), len(specs)))
    for place, spec in enumerate(specs):
        for rival, start, tally in meetings_of(spec, tallies):
            if start == "opening" and rival in specs:
                games[specs.index(rival), place] = 2 * tally.count
                points[specs.index(rival), place] = 2 * tally.count * tally.score
    drawn = (games > 0) / 4  # which keeps a clean sweep's rating finite

    def leads(free):
        return np.subtract.outer(*[np.r_[fixed, free]] * 2)

    def loss(free):
        return -np.sum((points + drawn / 2) * special.log_expit(leads(free)))

    free = optimize.minimize(loss, np.full(len(unknown), fixed[-1])).x
    chances = special.expit(leads(free))
    information = ((games + drawn) * chances * (1 - chances)).sum(axis=1)[len(known) :]
    margins = 1.96 / np.sqrt(information)
    return [dict(zip(unknown, ELO_PER_LOGIT * each, strict=True)) for each in (free, margins)]


def all_levels(game, rated, tallies):
    """Those that are `rated`, and the rest. One that did worse than the last shares its rating."""
    rungs, levels = kit_for(name_of(type(game))).rungs, list(rated)
    names = [f"level-{number}" for number in range(len(levels), len(rungs))]
    known = {level.name: level.elo for level in levels}
    elos, margins = joint_elos(known, names + searches(game), tallies)
    for name, rung in zip(names, rungs[len(levels) :], strict=True):
        below = levels[-1]
        step, elo = tallies[below.name, name, "opening"], max(round(elos[name]), below.elo)
        margin = round(np.hypot(margins[name], below.elo_high - below.elo))
        figures = elo, elo - margin, elo + margin, round(step.score, 4), 2 * step.count
        levels.append(Level(name, str(rung), *figures))
    return levels, elos | {level.name: level.elo for level in levels}


def results_against(spec, start, elos, tallies):
    """Rows of a rival's Elo, its games against `spec`, and its score."""
    return [
        (elos[rival], 2 * tally.count, tally.score)
        for rival, begun, tally in meetings_of(spec, tallies)
        if begun == start and rival in elos
    ]


def curves_of(game, spec, elos, tallies):
    itself = [(elos[spec], SELF_GAMES, 0.5)] if spec in elos else []
    from_openings, from_empty = (results_against(spec, start, elos, tallies) for start in STARTS)
    is_known = sum(games for _, games, _ in from_empty) >= FEWEST_FROM_EMPTY
    is_met = is_known and is_met_from_empty(game, spec)
    return fit_curve(itself + from_openings), fit_curve(itself + from_empty) if is_met else None


def fit_curve(rows):
    elos, games, scores = np.array(rows, float).T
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
    met = [tally for *_, tally in meetings_of(spec, tallies)]
    spent = sum(tally.opponent_seconds for tally in met)
    return float(f"{spent / sum(2 * tally.count for tally in met):.2g}")


def weight_of(spec, tallies):
    """The variance of a win or a loss, over that of the results that there were."""
    met = [tally for *_, tally in meetings_of(spec, tallies)]
    without_draws = sum(2 * tally.count * tally.score * (1 - tally.score) for tally in met)
    seen = without_draws - sum(tally.draws for tally in met) / 4
    return round(min(MOST_WEIGHT, (without_draws + 1) / (seen + 1)), 1)


def drawn_from(levels, tallies):
    """The lowest level above which most steps, and the next one, have many draws."""
    steps = [
        tallies.get((*pair, "opening"), Tally()) for pair in pairwise(each.name for each in levels)
    ]
    many = [tally.count >= 4 and tally.draws >= MANY_DRAWS * 2 * tally.count for tally in steps]
    return next((n for n, is_many in enumerate(many) if is_many and np.mean(many[n:]) > 0.5), None)


def fit(name):
    game, tallies, file = make_game(BOARDS[name]), read_tallies(name), shipped_file(name)
    rated = read_levels(file) if file.exists() else [Level("level-0", "random", 0, 0, 0, None, 0)]
    levels, measured = all_levels(game, rated, tallies)
    known, opponents = {level.name: level.elo for level in levels}, []
    for spec, kind in (dict.fromkeys(known, LEVELS) | others(game)).items():
        curves = curves_of(game, spec, measured, tallies)
        elos = np.arange(-5000, 15_000)
        crossing = int(elos[abs(expected_score(np.array(curves[0]), elos) - 0.5).argmin()])
        measures = seconds_of(spec, tallies), weight_of(spec, tallies)
        opponents.append(Opponent(spec, kind, known.get(spec, crossing), *measures, curves))
    field = Field(game_spec(game), drawn_from(levels, tallies), opponents)
    stored = HEADER | {"levels": list(map(asdict, levels)), "field": field.as_stored()}
    text = re.sub(r' ?(\{"name"|\{"spec"|"field":)', r"\n\1", json.dumps(stored))  # a line each
    write_atomically(file, f"{text}\n".encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("board", choices=BOARDS)
    fit(parser.parse_args().board)
