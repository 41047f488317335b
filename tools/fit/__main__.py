"""Fit a game's classical weights or its learned patterns to the search's own games.

Each round plays by the last round's result, trains on the games of the latest rounds, and writes
`weights-ROUND.json` or `patterns-ROUND.npz` in the folder. The same command resumes a stopped run,
and a larger --rounds extends a finished one. Jiu's spec may give rules, and a size in place of the
usual mixture. Gomoku's fit always plays freestyle and renju on 15 x 15.

A model learns the search's moves and its later scores, and the losses on held-out games are
printed. Without a --teacher, the classical engine plays the first round.
"""

import argparse

from jiumoku.envs.support.checks import real_number, whole_number
from jiumoku.envs.support.paths import as_path, existing_file
from tools.fit.rounds import RECIPES, Run, recipe_for

OPTIONS = "rounds", "positions", "nodes", "epochs"  # whose defaults are the recipe's


def _usual(name: str) -> str:
    return ", ".join(f"{' '.join(key)} {getattr(RECIPES[key], name):,}" for key in RECIPES)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tools.fit", description=__doc__)
    parser.add_argument("game", help="gomoku, jiu, or a spec such as jiu:victory=traditional")
    parser.add_argument("kind", choices=("weights", "patterns"))
    parser.add_argument("folder", help="for the games, the models and the results")
    parser.add_argument("--rounds", type=int, help=f"of playing and training ({_usual('rounds')})")
    parser.add_argument("--positions", type=int, help=f"in each round ({_usual('positions')})")
    parser.add_argument("--nodes", type=int, help=f"to label a position ({_usual('nodes')})")
    parser.add_argument("--epochs", type=int, help=f"passes in each round ({_usual('epochs')})")
    parser.add_argument("--proof-nodes", type=int, default=0, help="for the solver, at each turn")
    parser.add_argument("--teacher", help="a file of this kind, by which the first round plays")
    parser.add_argument(
        "--fine-tune",
        type=float,
        metavar="SHARE",
        help="begin from the teacher's patterns, and learn at this share of the usual rates",
    )
    parser.add_argument("--jobs", type=int, default=1, help="processes that play")
    parser.add_argument("--seed", type=int, default=0)
    given = vars(parser.parse_args(argv))
    try:
        recipe = recipe_for(given["game"], given["kind"])
        for name in OPTIONS:
            if given[name] is None:
                given[name] = getattr(recipe, name)
        for name in (*OPTIONS, "jobs", "proof_nodes", "seed"):
            whole_number(name, given[name], 0 if name in ("proof_nodes", "seed") else 1, 10**9)
        given["folder"] = as_path(given["folder"]).absolute()
        if given["teacher"] is not None:
            given["teacher"] = existing_file("teacher", given["teacher"])
        if given["fine_tune"] is not None:
            real_number("--fine-tune", given["fine_tune"], 0.001, 1)
            if given["teacher"] is None or not hasattr(recipe.model, "start_from"):
                raise ValueError("--fine-tune is for patterns, and needs a --teacher")
        rounds, jobs = given.pop("rounds"), given.pop("jobs")
        print(f"The result is {Run(**given).fit(rounds, jobs)}")
    except (OSError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: error: {error}\n")


if __name__ == "__main__":
    main()
