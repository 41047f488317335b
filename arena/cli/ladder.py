"""`jiumoku agents`, `rate` and `calibrate`."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict

from jiumoku.agents.levels.ratings import Level, caveat, ladder, save_ladder
from jiumoku.agents.levels.rungs import LADDER_VERSION
from jiumoku.agents.specs import usages
from jiumoku.arena.cli import runs as run_commands
from jiumoku.arena.cli.arguments import GAME_HELP, PLAYER_HELP, add_worker_arguments
from jiumoku.arena.cli.outputs import output_file
from jiumoku.arena.matches import calibration, runs
from jiumoku.arena.report.figures import percent, signed
from jiumoku.arena.support.columns import lined_up
from jiumoku.arena.support.games import game_spec, make_game

# How far a later engine may move a level.
MOST_DRIFT = 50


def add_agents_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=GAME_HELP)
    parser.add_argument("--json", action="store_true", help="print the lists as JSON")


def add_rate_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=GAME_HELP)
    parser.add_argument("player", metavar="A", help=PLAYER_HELP)
    run_commands.add_play_arguments(parser, "in all")


def add_calibrate_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("game", metavar="GAME", help=GAME_HELP)
    games = "for each step; five times this for cheap levels, half for the top three"
    add("--games", type=int, metavar="N", help=f"{games} (default: {calibration.DEFAULT_GAMES})")
    add("--seed", type=int, default=0, metavar="S", help="of the games (default: 0)")
    add_worker_arguments(parser)
    add("--out", metavar="DIR", help="keep each step's match; run again to resume")
    add("--save", metavar="FILE", help="write the ratings here, in the form that is shipped")
    add("--json", action="store_true", help="print the figures as JSON")


def agents(arguments: argparse.Namespace) -> None:
    game = make_game(arguments.game)
    levels, note = ladder(game), caveat(game)
    if arguments.json:
        listed = {"specs": usages(), "levels": list(map(asdict, levels)), "caveat": note}
        print(json.dumps(_header(game_spec(game)) | listed, indent=2))
        return
    print("Specs", *(f"  {usage}" for usage in usages()), "", sep="\n")
    print(f"Ladder version {LADDER_VERSION}", *_table(levels), sep="\n")
    if note:
        print(f"\n{note}.")


def rate(arguments: argparse.Namespace) -> None:
    options = run_commands.play_options(arguments, [arguments.player])
    run_commands.show(runs.climb(arguments.game, arguments.player, **options), arguments)


def calibrate(arguments: argparse.Namespace) -> None:
    options = run_commands.play_options(arguments)
    arguments.save = output_file("--save", arguments.save, out=arguments.out)
    game = make_game(arguments.game)
    levels = calibration.calibrate(game, **options)
    shipped = {} if caveat(game) else {level.name: level.elo for level in ladder(game)}
    drifts = {it.name: it.elo - shipped[it.name] for it in levels if it.name in shipped}
    if arguments.json:
        figures = {"seed": arguments.seed, "levels": list(map(asdict, levels)), "drifts": drifts}
        print(json.dumps(_header(game_spec(game)) | figures, indent=2))
    else:
        print(f"{game_spec(game)}, seed {arguments.seed}, ladder version {LADDER_VERSION}\n")
        print(*_table(levels, drifts), sep="\n")
        if moved := [name for name, drift in drifts.items() if abs(drift) > MOST_DRIFT]:
            print(f"\nOver {MOST_DRIFT} Elo from the shipped rating: {', '.join(moved)}.")
            print("Both figures have errors, so compare the drift with the interval.")
    if arguments.save:
        save_ladder(arguments.save, game_spec(game), arguments.seed, levels)


def _header(spec: str) -> dict[str, object]:
    return {"game": spec, "ladder_version": LADDER_VERSION}


def _table(levels: Sequence[Level], drifts: dict[str, float] | None = None) -> list[str]:
    header = ["", "Elo", "95% interval", "against the one below", *["drift"] * bool(drifts)]
    rows = [
        [
            level.name,
            f"{level.elo:.0f}",
            "" if level.score is None else f"{level.elo_low:.0f} to {level.elo_high:.0f}",
            "" if level.score is None else f"{percent(level.score)} of {level.games:,}",
            *([signed(drifts[level.name]) if level.name in drifts else "new"] if drifts else []),
        ]
        for level in levels
    ]
    plays = ["", *(level.plays for level in levels)]
    return [
        f"{row}  {text}".rstrip() for row, text in zip(lined_up(header, rows), plays, strict=True)
    ]
