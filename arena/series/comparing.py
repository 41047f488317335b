"""`compare`: heuristic and learned players at several budgets, by strength against time."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from jiumoku.agents.learned.evaluator import load_network
from jiumoku.arena.rating.results import Clock
from jiumoku.arena.rating.statistics import games_within
from jiumoku.arena.runs.contained import check_timeout
from jiumoku.arena.runs.folders import MATCH
from jiumoku.arena.runs.identities import OBJECT
from jiumoku.arena.runs.players import files_of
from jiumoku.arena.runs.runs import climb, match, rating_plan
from jiumoku.arena.runs.store import read_run
from jiumoku.arena.series.comparison import ComparedPlayer, Comparison, series_of, write_picture
from jiumoku.arena.series.contenders import Contender, Lineup, budgets
from jiumoku.arena.series.meetings import (
    Host,
    plan_meetings,
)
from jiumoku.arena.series.rater import Rater
from jiumoku.arena.support.games import make_game
from jiumoku.envs import Game
from jiumoku.envs.support.paths import FilePath, as_path

TABLE_FILE, PICTURE_FILE = "comparison.csv", "comparison.svg"
NODES, SIMULATIONS = (30, 300, 3000), (8, 32, 128)
# Windows counts CPU time in steps of 16 ms, and forgets the processes that have ended.
_CLOCK: Clock = "wall" if os.name == "nt" else "cpu"


def compare(
    game: str | Game,
    *,
    network: FilePath | None = None,
    nodes: Iterable[int] = NODES,
    simulations: Iterable[int] = SIMULATIONS,
    players: Sequence[object] = (),
    names: Sequence[str] | None = None,
    alphabeta_solver: bool | None = None,
    network_solver: bool | None = None,
    games: int | None = None,
    precision: float | None = None,
    seed: int = 0,
    timeout: float | None = None,
    jobs: int | None = None,
    backend: str = "local",
    address: str | None = None,
    out: FilePath | None = None,
    report: FilePath | None = None,
    progress: bool = False,
) -> Comparison:
    """Rate alpha-beta, a network and any other players, and plot strength against thinking time.

    The players then meet: the best of the five leading kinds all play each other, and each player
    plays the next in rating. Only a match establishes which of two is the stronger.

    The time is CPU time, with that of a player's threads and child processes, and without any
    waiting, as for a GPU or a server. Our players, with one job, are charged for every thread of
    this process. The time is by the clock on Windows, in the runs that release 0.2.0 began, and in
    a game in which the player's process dies. The arguments not listed here are those of `rate`.

    Args:
        network: an .npz or .onnx file, in place of the shipped one. If none is shipped for the
            game and there are `players`, the network is left out, unless it is to have the solver.
        nodes: up to 20 budgets for alpha-beta, with the designed evaluator and with the patterns.
        simulations: up to 20 budgets for the network's tree search. It is also rated alone.
        players: up to 100 more specs, agents or policy functions. A line joins the levels, and the
            specs that differ only in their `nodes`, `simulations` or `depth`.
        names: one for each of those, which are then not joined. By default, their specs.
        alphabeta_solver: whether alpha-beta with the patterns has the solver. By default it has in
            Jiu's long turns. With the designed evaluator it never has.
        network_solver: whether the tree search asks the solver about each leaf, which only
            Gomoku's can. By default the network's file says.
        games: for each player's rating, and at most for a meeting, which is shorter the further
            apart its players are rated.
        precision: of each rating, as in `rate`. A meeting then has at most the games that give an
            even match that precision.
        out: a folder that gets the page, its plot as a picture, a CSV file and a run's folder for
            each player and meeting. The same call resumes from it.
        report: another place to write the page.
    """
    nodes, simulations = budgets("nodes", nodes), budgets("simulations", simulations)
    most, wanted = rating_plan(games, precision)
    timeout = check_timeout(timeout)
    shared: dict[str, Any] = {"seed": seed, "timeout": timeout, "jobs": jobs}
    shared |= {"backend": backend, "address": address}
    climb_one = partial(climb, games=games, precision=precision, clock=_CLOCK, **shared)
    rater = Rater(climb_one, TABLE_FILE, out, report, progress)
    empty, file = make_game(game), None if network is None else os.fspath(as_path(network))
    lineup = Lineup(empty)
    lineup.add_alphabeta(nodes, alphabeta_solver)
    if _has_network(empty, file, is_needed=bool(file or network_solver or not players)):
        lineup.add_network(file, simulations, network_solver)
    lineup.add_own(players, names, timeout)
    rater.protect(
        files_of(each.entrant for each in lineup.contenders if each.entrant.kind != OBJECT)
    )
    if rater.out:
        lineup.keep_generation(rater.out)
        _check_one_release(rater.out, lineup.contenders)
    rated = []
    for each in rater.each([(each.name, each) for each in lineup.contenders]):
        rating, clock = rater.rate(empty, each.entrant, each.run)
        rating, spec = replace(rating, name=each.name), each.entrant.spec
        rated.append(
            ComparedPlayer(each.kind, each.budget, rating, spec, each.has_solver, clock, each.run)
        )
    most = min(most, games_within(wanted.margin)) if wanted else most
    plan = plan_meetings(lineup.contenders, [each.rating for each in rated], most)
    if wanted:
        print(f"The players' meetings will take {sum(plan.values()):,} games.", file=sys.stderr)
    host, met = Host(partial(match, progress=progress, **shared), empty, seed, rater.out, most), []
    for pair in rater.each(
        [(" against ".join(rated[n].title for n in pair), pair) for pair in plan]
    ):
        sides = [lineup.contenders[place] for place in pair]
        met.append(host.meet(pair, sides, rated[pair[1]].rating, plan[pair]))
    comparison = Comparison(empty, file, seed, tuple(rated), tuple(met))
    rater.write(series := series_of(comparison), comparison.summary()["players"])
    if rater.out:
        write_picture(rater.out / PICTURE_FILE, comparison, series)
    return comparison


def _has_network(empty: Game, file: str | None, is_needed: bool) -> bool:
    try:
        load_network(empty, file)  # which refuses another board's
    except ValueError:
        if is_needed:
            raise
        return False
    return True


def _check_one_release(out: Path, contenders: list[Contender]) -> None:
    """A line of the plot may not join one version's player to another's."""
    releases = defaultdict(set)
    for kind, _, _, entrant, run, _ in contenders:
        identity = read_run(out / run).resolved[0] if MATCH.is_in(out / run) else entrant.identity
        releases[kind].add(identity.release)
        if len(versions := sorted(filter(None, releases[kind]))) > 1:
            raise ValueError(
                f"{out} would compare the searches of jiumoku {' and '.join(versions)} as one "
                "player: choose another folder"
            )
