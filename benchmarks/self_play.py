"""How many workers one learner can serve, from what a round of self-play costs each of them.

On a CPU the learner has one thread. With --device, its times are by the clock.
"""

import argparse
import time
from collections import Counter
from contextlib import contextmanager

import numpy as np

from jiumoku.agents.learned.network import inputs_from
from jiumoku.arena import make_game
from jiumoku.arena.runs.workers import _decode, _encode
from jiumoku.arena.training.self_play.devices import choose_device, threads_limited
from jiumoku.arena.training.self_play.examples import ReplayBuffer
from jiumoku.arena.training.self_play.learner import Learner
from jiumoku.arena.training.self_play.plan import new_plan
from jiumoku.arena.training.self_play.playing import Actor, Crew, Round
from jiumoku.arena.training.self_play.schedule import STEPS_A_ROUND
from jiumoku.arena.training.self_play.store import Progress
from jiumoku.arena.training.self_play.trainer import batch_on

PARTS = "playing", "sending", "drawing", "learning"


def measure(spec: str, device: str, rounds: int) -> dict[str, float]:
    """Seconds for each position."""
    game, rng, seconds = make_game(spec), np.random.default_rng(0), Counter[str]()
    plan, (size, uses) = new_plan(game, None, {}), batch_on(device)
    learner, actor, replay = Learner(plan, device), Actor(Crew(plan, "cpu")), ReplayBuffer(game)
    clock = time.process_time if device == "cpu" else time.perf_counter

    @contextmanager
    def timed(part: str):
        start = clock()
        yield
        seconds[part] += clock() - start

    actor.start()
    actor.deal(0, [0])
    positions = STEPS_A_ROUND * Crew(plan, "cpu").boards
    for number in range(1 + rounds):
        if number == 1:  # the first compiles
            seconds.clear()
        with timed("sending"):
            message = _encode(Round(learner.network(), STEPS_A_ROUND, np.inf))
        with timed("playing"):
            reply = _encode(actor.play(_decode(message)))
        with timed("sending"):
            replay.add(_decode(reply).rows)
        with timed("drawing"):
            batches = [
                replay.draw(size, replay.added, rng) for _ in range(positions * uses // size)
            ]
        with timed("hints"):  # which a step works out on the CPU
            for batch in batches:
                inputs_from(game, batch.observations)
        with timed("learning"):
            for batch in batches:
                learner.step("self_play", batch, game, 1, Progress())
            learner.take_losses()
    seconds["drawing"] += seconds["hints"]
    seconds["learning"] -= seconds["hints"]
    return {part: seconds[part] / rounds / positions for part in PARTS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=["gomoku:size=9", "gomoku", "jiu"])
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--device", default="cpu")
    given = parser.parse_args()
    print(f"| µs a position | {' | '.join(PARTS)} | Workers | If learning were free |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for spec in given.games:
        with threads_limited(1):
            costs = measure(spec, choose_device(given.device), given.rounds)
        playing, sending, drawing, learning = costs.values()
        served = playing / (sending + drawing + learning), playing / (sending + drawing)
        cells = [f"{1e6 * cost:,.0f}" for cost in costs.values()] + [f"{n:.1f}" for n in served]
        print(f"| `{spec}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
