"""The commands that make stronger players: `tune`, `dataset` and `train`."""

import inspect
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import msgspec

from jiumoku import arena
from jiumoku.agents.coaching.teacher import DEFAULT_NODES
from jiumoku.arena.benchmark.tasks import task_for
from jiumoku.arena.cli import arguments as shared
from jiumoku.arena.cli.arguments import GAME_HELP, keywords, show
from jiumoku.arena.rating.games import Tally
from jiumoku.arena.report.figures import percent, tally
from jiumoku.arena.report.terminal import elo_with_interval
from jiumoku.arena.support.games import parse_game
from jiumoku.arena.support.text import lined_up
from jiumoku.arena.training.self_play.curve import conclude, costs
from jiumoku.arena.training.self_play.run import RATING_GAMES
from jiumoku.arena.training.self_play.store import Progress
from jiumoku.arena.training.tuning.run import METHODS, Tuning
from jiumoku.arena.training.tuning.trials import Fit
from jiumoku.envs.core.kinds import name_of


def add_tune(parser: ArgumentParser) -> None:
    add, parameters = parser.add_argument, inspect.signature(arena.tune).parameters
    add("game", metavar="GAME", help=GAME_HELP)
    add("--method", choices=METHODS, help="fit a network, or run CMA-ES (default: %(default)s)")
    add("--start", metavar="WEIGHTS", help="a shipped set's name or a file (default: %(default)s)")
    add("--opponent", metavar="WEIGHTS", help="what the candidates play (default: the start)")
    add(
        "--scale",
        nargs="+",
        metavar="PATTERN",
        help="tune one factor for each, such as 'own.*' or '*.five|*.open_four' "
        "(default: some twenty groups)",
    )
    for name, text in (
        ("nodes", "a turn, for both sides"),
        ("candidates", "sets of weights to try"),
        ("games", "for each candidate; even"),
        ("check_games", "for the answer, on fresh openings; even"),
        ("seed", "of the candidates, the openings and the players"),
    ):
        shared.add_number(parser, f"--{name.replace('_', '-')}", parameters[name].default, text)
    shared.add_worker_flags(parser)
    add("--out", metavar="DIR", help="for the answer; run again to resume (default: GAME-METHOD)")
    shared.add_json(parser)
    parser.set_defaults(method=parameters["method"].default, start=parameters["start"].default)


def tune(arguments: Namespace) -> None:
    if arguments.out is None:
        kind, _ = parse_game(arguments.game)
        arguments.out = f"{name_of(kind)}-{arguments.method}"
    show(arguments, arena.tune(**keywords(arguments)), _describe_tuning)


def _describe_tuning(tuning: Tuning) -> str:
    factors = [[pattern, f"{factor:.2f}"] for pattern, factor in tuning.factors.items()]
    checks = {"the start": tuning.against_start}
    if tuning.against_opponent is not tuning.against_start:
        checks["the opponent"] = tuning.against_opponent
    results = [
        [
            f"against {rival}",
            tally(Tally(check.wins, check.draws, check.losses)),
            percent(check.score),
            elo_with_interval(check),
        ]
        for rival, check in checks.items()
    ]
    verdict = (
        f"The answer is better than the start, and is in {tuning.path}"
        if tuning.is_better
        else f"The answer is NOT shown to be better than the start. It is kept in {tuning.path}"
    )
    paragraphs = [
        [
            f"{tuning.game}, {tuning.method}, seed {tuning.seed}",
            f"{tuning.candidates:,} candidates, {tuning.games:,} games each, "
            f"{tuning.nodes:,} nodes a turn",
        ],
        lined_up(["Weights", "factor"], factors),
        *([_describe_fit(tuning.fit)] if tuning.fit else []),
        lined_up(["On fresh openings", "W-D-L", "score", "Elo (95% interval)"], results),
        [verdict],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs)


def _describe_fit(fit: Fit) -> list[str]:
    errors = [
        ["the network, held out", f"{fit.held_out_error:.4f}"],
        ["guessing the mean", f"{fit.error_of_mean:.4f}"],
        ["the games' noise alone", f"{fit.noise_floor:.4f}"],
    ]
    return lined_up(["Error in a candidate's score", "RMS"], errors)


def add_dataset(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("game", metavar="GAME", help=GAME_HELP)
    add("--positions", type=int, required=True, metavar="N", help="how many the folder is to hold")
    add("--out", required=True, metavar="DIR", help="for the shards; run again to resume or extend")
    shared.add_number(parser, "--nodes", DEFAULT_NODES, "of search for each position")
    shared.add_number(parser, "--seed", 0, "of the games", "S")
    shared.add_worker_flags(parser, default_jobs="one a CPU")
    shared.add_json(parser)


def dataset(arguments: Namespace) -> None:
    sentence = "{out} holds {positions:,} positions of {game}, of which {added:,} are new"
    show(arguments, arena.dataset(**keywords(arguments)), sentence.format_map)


def add_train(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("game", metavar="GAME", help=GAME_HELP)
    add("--out", required=True, metavar="DIR", help="for the network; run again to resume")
    budget = parser.add_mutually_exclusive_group().add_argument
    minutes = "of training in all; raise it to go on (default: a budget in positions)"
    budget("--minutes", type=float, metavar="M", help=minutes)
    positions = (
        "of self-play, in place of minutes; the same seed and jobs give the same network "
        "(default: the task's with --benchmark)"
    )
    budget("--positions", type=int, metavar="N", help=positions)
    records = "make it a run of this game's task in the benchmark, and keep its records here"
    add("--benchmark", metavar="DIR", help=records)
    add("--method", metavar="NAME", help="its name in the benchmark (default: train)")
    model = "make(shape, actions), which returns your PyTorch model; give it again to resume"
    add("--model", metavar="MODULE:NAME", help=model)
    add("--network", metavar="FILE", help="an earlier one to start from, of any board size")
    add("--data", metavar="DIR", help="a data set to learn from first")
    share = "the most of the budget that goes to it alone (default: 0.5)"
    add("--data-share", type=float, metavar="S", help=share)
    add("--channels", type=int, metavar="N", help="the network's width (default: 32)")
    add("--blocks", type=int, metavar="N", help="its depth (default: 3, or 4 over 100 points)")
    add("--simulations", type=int, metavar="N", help="of a full search in self-play (default: 48)")
    add("--no-grow", dest="grow", action="store_false", help="do not begin on smaller boards")
    add("--seed", type=int, metavar="S", help="of the first weights and the games (default: 0)")
    shared.add_number(parser, "--rating-games", RATING_GAMES, "in each rating, or 0 for none")
    add("--device", help="cpu, cuda, cuda:N or mps (default: the first CUDA card that works)")
    shared.add_worker_flags(parser, default_jobs="one a CPU")
    shared.add_json(parser)
    parser.epilog = (
        "The JSON has the last rating, every rating as the `curve`, the `device`, the `budget`'s "
        "unit, and the `minutes`, `cpu_seconds`, `positions`, `simulations`, `games`, `steps`, "
        "`teacher_steps` and `teacher_positions` so far."
    )


def train(arguments: Namespace) -> None:
    given = keywords(arguments)
    if "benchmark" in given:
        method, seed = given.pop("method", "train"), given.pop("seed", 0)
        where = {"out": given["benchmark"], "budget": given.pop("positions", None)}
        run = arena.Benchmark(task_for(given["game"]), method, seed, **where)
        given.update(game=run.game, benchmark=run)
        made = arena.train(**given) | {"task": run.task, "score": run.records[-1].score}
    elif "method" in given:
        raise ValueError("--method names a run of the benchmark, and needs --benchmark")
    else:
        made = arena.train(**given)
    show(arguments, made, _describe_training)


def _describe_training(made: dict[str, Any]) -> str:
    fields = made | {"seconds": 60 * made["minutes"], "unit": made["budget"]}
    progress = msgspec.convert(fields, Progress)
    lines = [f"Training took {', '.join(costs(progress))}."]
    for size, count in made["smaller_boards"].items():
        lines.append(f"{count:,} of the positions were on {size}.")
    if made["teacher_steps"]:
        lines.append("{teacher_steps:,} of its {steps:,} steps were on the data set.")
    if "score" in made:
        lines.append("Its score on {task} is {score:.2f}, which `jiumoku benchmark` compares.")
    conclusion = conclude(made["game"], Path(made["network"]), progress)
    lines.append("The learning curve is in {report}")
    return "\n".join([*(line.format(**made) for line in lines), "", *conclusion.lines()])
