"""Jiu's learned engine against the classical one, or against itself less a part, at equal CPU time.

The rival searches `--nodes` nodes a turn. In each stage the player gets as many as have so far cost
it the same CPU time, so other work on the machine favours neither. Both keep their tables.
"""

import argparse
import itertools
import os
import time
from collections.abc import Iterator

import numpy as np

from jiumoku import agents
from jiumoku.agents.jiu.engine import GENERATIONS
from jiumoku.agents.jiu.evaluation import knowledge as parts
from jiumoku.agents.jiu.evaluation.knowledge import FIRST_PATTERNS, load_patterns, teach
from jiumoku.agents.jiu.search.root import play_turns
from jiumoku.agents.jiu.search.state import SELECTIVE, JiuSearch
from jiumoku.agents.search.limits import MAX_DEPTH, Limits
from jiumoku.agents.weights import Weights
from jiumoku.arena.rating.statistics import Sprt, elo_of, mean_score, score_interval
from jiumoku.arena.runs.openings import generate_openings
from jiumoku.envs import Jiu
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.core.outcomes import NOBODY
from jiumoku.envs.core.verbs import TurnLog
from jiumoku.envs.jiu.position import PLACE

RIVALS = {
    "classical": 0,
    "first-patterns": parts.ALL_LEARNED,
    "no-layout-values": parts.ALL_LEARNED & ~parts.LAYOUT_VALUES,
    "no-battle-values": parts.ALL_LEARNED & ~parts.BATTLE_VALUES,
    "no-sequences": parts.ALL_LEARNED & ~(parts.LAYOUT_ORDER | parts.BATTLE_ORDER),
}
SHIPPED = {"capture": "patterns", "traditional": "traditional"}  # a generation's options
# An even endgame has equal sides, and the classical search finds neither three stones ahead.
FEWEST_STONES, EVEN_WITHIN = 6, 300
ONLY_GAME = np.zeros(1, np.int64)


class Player:
    def __init__(self, learned: int, patterns: str, pruning: int) -> None:
        self.knowledge = parts.arrange(Weights.shipped("jiu", "fitted"), "neutral")
        if learned:
            teach(self.knowledge, load_patterns(patterns), learned | parts.TRADITION, pruning)
        self.searches, self.logs = JiuSearch.zeros(), TurnLog.zeros()
        self.streams = new_streams(0)
        self.play(copy_structs(Jiu()._structs), 10, False)  # compiles
        # By stage: the layout, then the battle with 0, 1 or 2 sides flying.
        self.seconds, self.nodes = [1e-3] * 4, [1000] * 4

    def play(self, position: Array, nodes: int, keep_table: bool) -> tuple[float, int]:
        """Play a turn, and return its CPU seconds and nodes."""
        settings = self.knowledge, Limits(nodes, MAX_DEPTH, np.inf), SELECTIVE, 0.0, keep_table
        start = time.process_time()
        play_turns(position, self.streams, ONLY_GAME, self.logs, self.searches, *settings)
        return time.process_time() - start, int(self.searches["nodes"][0])

    def cost(self, stage: int) -> float:
        return self.seconds[stage] / self.nodes[stage]


def openings(size: int, victory: str, seed: int) -> Iterator[Jiu]:
    """The arena's."""
    for record in generate_openings(Jiu(size), seed):
        game = Jiu(size, victory=victory)
        for action in record.actions:
            game.push(action)
        yield game


def endgames(size: int, victory: str, seed: int) -> Iterator[Jiu]:
    """Up to twice the stones at which a side flies, scattered over a square of any size."""
    rng, search = np.random.default_rng(seed), agents.make("alphabeta:nodes=3000,weights=fitted")
    while True:
        stones = rng.integers(FEWEST_STONES, min(2 * size, size**2 // 4) + 1)
        side = rng.integers(int(np.sqrt(4 * stones - 1)) + 1, size + 1)
        square = rng.permutation([*"XO" * stones, *"." * (side**2 - 2 * stones)])
        board = np.full((size, size), ".")
        top, left = rng.integers(size - side + 1, size=2)
        board[top : top + side, left : left + side] = square.reshape(side, side)
        game = Jiu.from_diagram("/".join(map("".join, board)), to_play=0, victory=victory)
        search.reset(seed)
        if not game.outcome() and abs(search.analyse(game).score) <= EVEN_WITHIN:
            yield game


def play_game(start: Jiu, player: Player, rival: Player, seat: int, nodes: int) -> int:
    """The player's half points."""
    position = copy_structs(start._structs)
    phase, flies, mover = position["phase"], position["flies"][0], position["to_play"]
    for turn in itertools.count():
        if position["reason"][0]:
            break
        stage, side = 0 if phase[0] == PLACE else 1 + sum(flies.tolist()), rival
        if mover[0] == seat:
            side = player
        seconds, used = side.play(
            position, round(nodes * rival.cost(stage) / side.cost(stage)), turn > 2
        )
        side.seconds[stage] += seconds
        side.nodes[stage] += used
    winner = position["winner"][0]
    return 1 if winner == NOBODY else 2 * int(winner == seat)


def match(
    starts: Iterator[Jiu], player: Player, rival: Player, games: int, nodes: int, sprt: Sprt | None
) -> str:
    pairs, results = [0] * 5, [0] * 3
    for start in itertools.islice(starts, games // 2):
        pair = [play_game(start, player, rival, seat, nodes) for seat in range(2)]
        pairs[sum(pair)] += 1
        for result in pair:
            results[result] += 1
        if sprt and sprt.verdict(pairs):
            break
    score, (low, high) = mean_score(pairs), score_interval(pairs)
    elo = "a sweep" if elo_of(score) is None else f"{elo_of(score):+.0f} Elo"
    verdict = f", test: {sprt.verdict(pairs) or 'undecided'}" if sprt else ""
    return (
        f"won {results[2]}, drew {results[1]}, lost {results[0]}: {score:.1%} ({low:.1%} to "
        f"{high:.1%}), {elo}, in {sum(player.seconds):.1f} against {sum(rival.seconds):.1f} "
        f"CPU-seconds{verdict}"
    )


def main() -> None:
    starts = {kind.__name__: kind for kind in (openings, endgames)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("starts", nargs="+", choices=starts)
    parser.add_argument("--rival", choices=RIVALS, default="classical")
    parser.add_argument("--games", type=int, default=200, help="in each match")
    parser.add_argument("--nodes", type=int, default=2000)
    parser.add_argument("--size", type=int, default=14)
    parser.add_argument("--victory", choices=SHIPPED, default="capture")
    latest = len(GENERATIONS)
    parser.add_argument("--generation", type=int, choices=range(1, latest + 1), default=latest)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sprt", type=float, nargs=2, metavar=("ELO0", "ELO1"))
    parser.add_argument("--patterns", type=os.path.abspath, help="the player's, if not the shipped")
    arguments = parser.parse_args()
    sprt = arguments.sprt and Sprt(*arguments.sprt)
    options = GENERATIONS[arguments.generation - 1]
    own = arguments.patterns or options[SHIPPED[arguments.victory]], options["pruning"]
    theirs = (FIRST_PATTERNS, 1) if arguments.rival == "first-patterns" else own
    for name in arguments.starts:
        player, rival = Player(parts.ALL_LEARNED, *own), Player(RIVALS[arguments.rival], *theirs)
        games = starts[name](arguments.size, arguments.victory, arguments.seed)
        result = match(games, player, rival, arguments.games, arguments.nodes, sprt)
        print(f"{name}, against {arguments.rival}: {result}", flush=True)


if __name__ == "__main__":
    main()
