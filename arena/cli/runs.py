"""The commands that play and rate agents, and show the results."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from dataclasses import asdict

from jiumoku import arena
from jiumoku.agents.levels.ratings import caveat, ladder, save_ladder
from jiumoku.agents.levels.rungs import LADDER_VERSION
from jiumoku.agents.specs import builders, loaded_spec, usages
from jiumoku.arena.cli import arguments as shared
from jiumoku.arena.cli.arguments import GAME_HELP, PLAYER_HELP, keywords, output_file, show
from jiumoku.arena.rating.field import Field
from jiumoku.arena.rating.precision import MOST_GAMES
from jiumoku.arena.report.figures import signed
from jiumoku.arena.report.terminal import describe
from jiumoku.arena.runs.folders import MATCH, TUNING
from jiumoku.arena.runs.openings import OpeningSource
from jiumoku.arena.runs.runs import DEFAULT_GAMES, climb
from jiumoku.arena.series import calibration
from jiumoku.arena.series.calibration import describe_calibration, level_table
from jiumoku.arena.series.comparing import NODES, SIMULATIONS
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.arena.support.text import lined_up
from jiumoku.envs.adapters.starts import SHIPPED
from jiumoku.envs.support.paths import as_folder, as_path, kind_of


def add_match(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("game", metavar="GAME", help=GAME_HELP)
    add("player", metavar="A", help=PLAYER_HELP)
    add("opponent", metavar="B", help="its opponent")
    sprt = "stop once the games tell a lead of ELO1 from one of ELO0 (default: play them all)"
    add("--sprt", nargs=2, type=float, metavar=("ELO0", "ELO1"), help=sprt)
    _add_pairing_flags(parser)


def match(arguments: Namespace) -> None:
    _check_paths(arguments, [arguments.player, arguments.opponent])
    _show_results(arguments, arena.match(**keywords(arguments, "report")))


def add_tournament(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=GAME_HELP)
    parser.add_argument("players", metavar="PLAYER", nargs="+", help=PLAYER_HELP)
    _add_pairing_flags(parser)


def tournament(arguments: Namespace) -> None:
    _check_paths(arguments, arguments.players)
    _show_results(arguments, arena.tournament(**keywords(arguments, "report")))


def add_rate(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=GAME_HELP)
    parser.add_argument(
        "player",
        metavar="A",
        help=f"{PLAYER_HELP}. Or a folder of checkpoints, as ./learned if it has an agent's name",
    )
    text = "a function from the path of any kind of checkpoint to an agent, a policy or a spec"
    parser.add_argument("--load", metavar="MODULE:NAME", help=text)
    _add_rating_flags(parser, "in all, or for each checkpoint")


def rate(arguments: Namespace) -> None:
    if arguments.load is not None and kind_of(as_path(arguments.player)) == "file":
        arguments.player = loaded_spec(arguments.load, arguments.player)
        arguments.load = None
    if arguments.load is not None or _means_folder(arguments.player):
        _check_paths(arguments)
        options = keywords(arguments, "player")
        show(arguments, arena.rate_checkpoints(folder=arguments.player, **options))
        shared.announce_page(arguments, "plot")
    else:
        _check_paths(arguments, [arguments.player])
        _show_results(arguments, climb(**keywords(arguments, "report")))


def _means_folder(player: str) -> bool:
    """An agent's name comes first, so that `learned` is not the folder `./learned`."""
    name, kind = player.partition(":")[0].strip(), kind_of(as_path(player or "."))
    if not name or name in builders():
        return False
    return kind == "folder" or (kind is None and "/" in name)


def add_compare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("game", metavar="GAME", help=GAME_HELP)
    add("--network", metavar="FILE", help="your own (default: the shipped one)")
    for flag, default, whose in (
        ("--nodes", NODES, "the alpha-beta searches"),
        ("--simulations", SIMULATIONS, "the network's tree search"),
    ):
        text = f"the budgets of {whose} (default: {' '.join(map(str, default))})"
        add(flag, nargs="+", type=int, default=default, metavar="N", help=text)
    add("--players", nargs="+", action="extend", metavar="SPEC", help=f"others, each {PLAYER_HELP}")
    add("--names", nargs="+", metavar="NAME", help="for those, in order (default: the specs)")
    for flag, whose, usual in (
        ("--alphabeta-solver", "alpha-beta with learned patterns", "in Jiu's long turns"),
        ("--network-solver", "the network's tree search", "as its file says"),
    ):
        add(flag, action=BooleanOptionalAction, help=f"the solver for {whose} (default: {usual})")
    _add_rating_flags(parser, "for each player, and at most for a meeting of two")


def compare(arguments: Namespace) -> None:
    _check_paths(arguments)
    show(arguments, arena.compare(**keywords(arguments)))
    shared.announce_page(arguments, "plot")


def add_calibrate(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("game", metavar="GAME", help=GAME_HELP)
    games = "for each step; five times this for cheap levels, half for the costliest"
    shared.add_number(parser, "--games", calibration.DEFAULT_GAMES, games)
    shared.add_number(parser, "--seed", 0, "of the games", "S")
    shared.add_worker_flags(parser)
    add("--out", metavar="DIR", help="keep each step's match; run again to resume")
    add("--save", metavar="FILE", help="write the ratings here, in the form that is shipped")
    shared.add_json(parser)


def calibrate(arguments: Namespace) -> None:
    out = None if arguments.out is None else as_folder(arguments.out)
    save = output_file("--save", arguments.save, out=out)
    calibration.check_games(arguments.games)  # before a board, which may have to compile
    game = make_game(arguments.game)
    levels = calibration.calibrate(game, out=out, **keywords(arguments, "game", "out", "save"))
    show(arguments, calibration.Calibration(game, arguments.seed, levels), describe_calibration)
    if save:
        save_ladder(save, game_spec(game), arguments.seed, levels)


def add_report(parser: ArgumentParser) -> None:
    text = "the --out of a run or a calibration, finished or not"
    parser.add_argument("folder", metavar="DIR", help=text)
    shared.add_report_flag(parser)
    shared.add_json(parser)


def report(arguments: Namespace) -> None:
    folder = as_folder(arguments.folder)
    arguments.report = output_file("--report", arguments.report, out=folder)
    if TUNING.is_in(folder) and not MATCH.is_in(folder):
        raise ValueError(
            f"{folder} holds a tuning, which has no report: "
            "the same `jiumoku tune` command prints its results again"
        )
    if found := calibration.load_calibration(folder):
        show(arguments, found, describe_calibration)
        if arguments.report:
            calibration.write_calibration_report(arguments.report, found)
        shared.announce_page(arguments)
    else:
        _show_results(arguments, arena.load(folder))


def add_agents(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=GAME_HELP)
    shared.add_json(parser, "the lists")


def agents(arguments: Namespace) -> None:
    game = make_game(arguments.game)
    levels, note, field = ladder(game), caveat(game), Field.for_game(game)
    others, draws = field.others, field.draws_remark
    if arguments.json:
        listed = {"specs": usages(), "levels": list(map(asdict, levels)), "caveat": note}
        opponents = [{"spec": each.spec, "kind": each.kind, "elo": each.elo} for each in others]
        header = {"game": game_spec(game), "ladder_version": LADDER_VERSION}
        show(arguments, header | listed | {"opponents": opponents, "draws": draws})
        return
    print("Specs", *(f"  {usage}" for usage in usages()), "", sep="\n")
    print(f"Ladder version {LADDER_VERSION}", *level_table(levels), sep="\n")
    if draws:
        print(f"\n{draws}")
    rows = [[each.spec, each.kind, signed(each.elo).lstrip("+")] for each in others]
    print("", *lined_up(["Other opponents of `rate`", "kind", "Elo"], rows), sep="\n")
    print("Each of these has the Elo of a level that would score half against it from openings.")
    if note:
        print(f"\n{note}.")


def _add_pairing_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--openings", metavar="FILE", help="one a line (default: generated)")
    add("--starts", metavar="SET", help=f"in their place, {' or '.join(SHIPPED)}, or a file")
    add("--start-share", type=float, metavar="P", help="of pairs that use --starts (default: 1)")
    shared.add_reading_flags(parser, "the openings")
    add("--names", nargs="+", metavar="NAME", help="for the players, in order (default: the specs)")
    shared.add_number(parser, "--games", DEFAULT_GAMES, "for each pairing; even")
    _add_run_flags(parser)


def _add_rating_flags(parser: ArgumentParser, games_are: str) -> None:
    text = f"{games_are}; even (default: {DEFAULT_GAMES}, or up to {MOST_GAMES} with --precision)"
    parser.add_argument("--games", type=int, metavar="N", help=text)
    text = "play until each interval is within so many Elo either way (default: no such aim)"
    parser.add_argument("--precision", type=float, metavar="ELO", help=text)
    _add_run_flags(parser)


def _add_run_flags(parser: ArgumentParser) -> None:
    shared.add_number(parser, "--seed", 0, "of the openings and the players", "S")
    shared.add_timeout(parser)
    shared.add_worker_flags(parser)
    text = "keep the games, a report and CSV; run again to resume"
    parser.add_argument("--out", metavar="DIR", help=text)
    shared.add_report_flag(parser)
    shared.add_json(parser)


def _check_paths(arguments: Namespace, players: Sequence[str] = ()) -> None:
    """Settle --out and --report in `arguments`: before the games, not after hours of them."""
    if arguments.out is not None:
        arguments.out = as_folder(arguments.out)
    openings, starts = (getattr(arguments, name, None) for name in ("openings", "starts"))
    inputs = shared.input_files(*OpeningSource(openings, starts).files(), players=players)
    arguments.report = output_file("--report", arguments.report, inputs, arguments.out)


def _show_results(arguments: Namespace, results: arena.Results) -> None:
    show(arguments, results, describe)
    if arguments.report:
        arena.write_report(arguments.report, results)
    shared.announce_page(arguments)
