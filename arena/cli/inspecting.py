"""The commands that look into a position, a game or a player: `analyse`, `review`, `examine`."""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from jiumoku import agents, arena
from jiumoku.agents.evaluating import AlphaBetaAgent
from jiumoku.agents.external.heuristic import HeuristicAgent
from jiumoku.agents.external.loading import blamed_on
from jiumoku.agents.specs import parse_spec
from jiumoku.arena.cli import arguments as shared
from jiumoku.arena.cli.arguments import input_files, keywords, output_file, show
from jiumoku.arena.inspect.analyse.findings import Findings, describe, read_position
from jiumoku.arena.inspect.analyse.picture import draw_findings
from jiumoku.arena.inspect.examine.run import DEFAULT_GAMES, DEFAULT_PUZZLES
from jiumoku.arena.inspect.review import words
from jiumoku.arena.inspect.review.run import DEFAULT_NODES
from jiumoku.envs.drawing.picture import encode_png
from jiumoku.envs.support.files import write_atomically
from jiumoku.envs.support.paths import as_path

_ANALYSIS_NODES = 200_000
_LIMITS = ("nodes", "depth", "seconds")


def add_analyse(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a record, as for replay, or a diagram of X, O and .")
    shared.add_record_flags(parser, "which game of several, from 1 (default: the only one)")
    add("--turns", type=int, metavar="T", help="the position after T turns (default: the last)")
    mover = "the mover in a diagram (default: in Gomoku, by the count of stones)"
    add("--to-play", type=str.lower, choices=("black", "white"), help=mover)
    agent = "such as alphabeta:weights=FILE or heuristic:target=MODULE:NAME (default: %(default)s)"
    add("--agent", metavar="SPEC", default="alphabeta", help=agent)
    nodes = f"a limit (default: {_ANALYSIS_NODES:,}, if there is no other)"
    add("--nodes", type=int, metavar="N", help=nodes)
    add("--depth", type=int, metavar="D", help="a limit, in turns (default: none)")
    seconds = "a limit; the first that is reached applies (default: none)"
    add("--seconds", type=float, metavar="S", help=seconds)
    add("--image", metavar="FILE", help="draw the analysis in a .png")
    shared.add_json(parser, "the analysis")
    parser.epilog = (
        "The JSON gives the position as `game`, `turns`, `diagram` and `to_play`, and the record's "
        "next turn as `played`, with any `ending`. The search gives `best`, `line`, `score`, "
        "`depth`, `nodes`, `heat`, `shapes` and `remarks`, and `evaluation` is the sum of `terms`. "
        "A term is {name, own, opposing, score}, a shape is {name, colour, points}, and `heat` "
        "maps points to values from 0 to 1. If `proved` is true, `ends_in` counts the turns to the "
        "end, and is negative for a loss. Otherwise it is null, and alphabeta's `score` is from "
        "-24,999 to 24,999."
    )


def analyse(arguments: Namespace) -> None:
    inputs = input_files(arguments.file, players=[arguments.agent])
    image = output_file("--image", arguments.image, inputs)
    if image and image.suffix.lower() != ".png":
        raise ValueError(f"--image must end in .png, not {arguments.image!r}")
    agent = _make_agent(arguments)
    position = read_position(
        arguments.file,
        arguments.game,
        arguments.number,
        arguments.turns,
        arguments.to_play,
        arguments.skip_bad,
        arguments.encoding,
    )
    with blamed_on("the heuristic") if isinstance(agent, HeuristicAgent) else nullcontext():
        findings = Findings(position, agent.analyse(position.game))
    if image:
        write_atomically(image, encode_png(draw_findings(findings)))
    show(arguments, findings, describe)


def _make_agent(arguments: Namespace) -> AlphaBetaAgent | HeuristicAgent:
    agent = agents.make(arguments.agent, seed=0)
    if not isinstance(agent, AlphaBetaAgent | HeuristicAgent):
        raise ValueError(f"only alphabeta and heuristic can analyse, not {arguments.agent!r}")
    limits = {name: value for name in _LIMITS if (value := getattr(arguments, name)) is not None}
    if not parse_spec(arguments.agent)[1].keys() & _LIMITS:
        agent.set_limits(**limits or {"nodes": _ANALYSIS_NODES})
    elif limits:
        raise ValueError(f"--agent has a limit already, so leave out --{next(iter(limits))}")
    return agent


def add_review(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="RUN_OR_FILE", help="the --out of a run, or a record file as for replay")
    number = "only the Nth game, from 1, with all its mistakes (default: every game)"
    shared.add_record_flags(parser, number)
    shared.add_number(parser, "--nodes", DEFAULT_NODES, "for a first look at each position")
    add("--jobs", type=int, metavar="J", help="games at a time (default: 1)")
    shared.add_report_flag(parser)
    shared.add_json(parser, "every mistake, and the counts,")


def review(arguments: Namespace) -> None:
    source = arguments.source = as_path(arguments.source)
    run_folder = source if source.is_dir() else None
    arguments.report = output_file("--report", arguments.report, input_files(source), run_folder)
    show(arguments, arena.review(**keywords(arguments)), words.describe)
    shared.announce_page(arguments)


def add_examine(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=shared.GAME_HELP)
    parser.add_argument("player", metavar="A", help=shared.PLAYER_HELP)
    shared.add_number(parser, "--puzzles", DEFAULT_PUZZLES, "for each skill")
    shared.add_number(parser, "--games", DEFAULT_GAMES, "against each trick; even")
    shared.add_number(parser, "--seed", 0, "of the puzzles and the players", "S")
    shared.add_timeout(parser)
    shared.add_report_flag(parser)
    shared.add_json(parser)


def examine(arguments: Namespace) -> None:
    inputs = input_files(players=[arguments.player])
    arguments.report = output_file("--report", arguments.report, inputs)
    show(arguments, arena.examine(**keywords(arguments)))
    shared.announce_page(arguments)
