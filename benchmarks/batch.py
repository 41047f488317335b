"""The batched environments against OpenSpiel and Pgx, with random legal play.

Every step produces the observation and the mask, and samples an action from the mask.
Needs the "bench" extra.
"""

import argparse
import random
import statistics
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import gymnasium
import numpy as np

from jiumoku.envs import Jiu, sample_actions

BATCH = 1024
PEER = "OpenSpiel gomoku"
# Plays on for a moment, and returns the number of steps that it made.
Runner = Callable[[], int]


def ours(game: str, games: int = BATCH, opponent: str | None = None, **options: object) -> Runner:
    envs = gymnasium.make_vec(f"jiumoku/{game}-v0", games, opponent=opponent, **options)
    rng = np.random.default_rng(0)
    observations, info = envs.reset(seed=0)

    def run() -> int:
        nonlocal observations, info
        observations, _, _, _, info = envs.step(sample_actions(info["action_mask"], rng))
        return games

    return run


def copy_only(game: str) -> Runner:
    observations, info = gymnasium.make_vec(f"jiumoku/{game}-v0", BATCH, opponent=None).reset()

    def run() -> int:
        observations.copy(), info["action_mask"].copy()
        return BATCH

    return run


def open_spiel() -> Runner:
    """Its fastest route: one reused observation buffer, with the mask derived from it."""
    import pyspiel
    from open_spiel.python.observation import make_observation

    game, chance = pyspiel.load_game("gomoku"), random.Random(0).random
    observation = make_observation(game)
    black, white, _ = observation.tensor.reshape(3, -1)

    def run() -> int:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            observation.set_from(state, steps & 1)
            legal = (black == white).nonzero()[0]
            state.apply_action(legal[int(chance() * len(legal))])
            steps += 1
        return steps

    return run


def pgx_game(name: str) -> Runner:
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(name)
    step = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def advance(state: pgx.State, key: jax.Array) -> tuple[pgx.State, jax.Array]:
        key, for_actions, for_resets = jax.random.split(key, 3)
        actions = act_randomly(for_actions, state.legal_action_mask)
        return step(state, actions, jax.random.split(for_resets, BATCH)), key

    key = jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, BATCH))

    def run() -> int:
        nonlocal state, key
        state, key = advance(state, key)
        state.observation.block_until_ready()
        return BATCH

    return run


def median_rates(
    runners: dict[str, Runner], arguments: argparse.Namespace, clock: Callable[[], float]
) -> dict[str, float]:
    """Steps a second. The runners take turns, so that a busy spell hits them all alike."""
    rates: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(1 + arguments.rounds):  # the first round compiles, and is dropped
        for name, run in runners.items():
            run()
            steps, start, deadline = 0, clock(), time.perf_counter() + arguments.seconds
            while time.perf_counter() < deadline:
                steps += run()
            rates[name].append(steps / (clock() - start))
    return {name: statistics.median(rounds[1:]) for name, rounds in rates.items()}


def against_peers(arguments: argparse.Namespace) -> None:
    runners = {
        PEER: open_spiel(),
        "Pgx connect four": pgx_game("connect_four"),
        "Pgx hex": pgx_game("hex"),
        "Gomoku self-play": ours("Gomoku"),
        "Renju self-play": ours("Gomoku", rule="renju"),
        "Jiu self-play": ours("Jiu"),
        "Gomoku against `tactical`": ours("Gomoku", opponent="tactical"),
        "Gomoku against `greedy`": ours("Gomoku", opponent="greedy"),
        "Jiu against `tactical`": ours("Jiu", opponent="tactical"),
        "Gomoku, copying only": copy_only("Gomoku"),
        "Jiu, copying only": copy_only("Jiu"),
    }
    rates = median_rates(runners, arguments, time.process_time)
    print("| Environment | Steps a CPU-second | Times OpenSpiel |\n|---|--:|--:|")
    for name, rate in rates.items():
        print(f"| {name} | {rate:,.0f} | {rate / rates[PEER]:.1f} |")
    for game in ("Gomoku", "Jiu"):
        share = rates[f"{game} self-play"] / rates[f"{game}, copying only"]
        print(f"\n{game} self-play reaches {share:.0%} of the copy-only limit.")


def bytes_per_game(game: str, games: int, opponent: str | None = None) -> float:
    """The peak while making a batch and stepping it, the returned arrays included."""
    ours(game, 2, opponent)()  # loads the kernels and this thread's search table
    tracemalloc.start()
    run = ours(game, games, opponent)
    for _ in range(3):
        run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / games


def scaling(arguments: argparse.Namespace) -> None:
    print("\n| Self-play | Games | ns a step | Bytes a game |\n|---|--:|--:|--:|")
    # A large batch makes too few steps to leave Jiu's layout, so every size starts after it.
    for game, start in (("Gomoku", {}), ("Jiu", {"skip_layout": True})):
        runners = {f"{games:,}": ours(game, games, **start) for games in arguments.sizes}
        rates = median_rates(runners, arguments, time.process_time)
        for games, (name, rate) in zip(arguments.sizes, rates.items(), strict=True):
            print(f"| {game} | {name} | {1e9 / rate:.0f} | {bytes_per_game(game, games):,.0f} |")
    memory = bytes_per_game("Gomoku", BATCH, "alphabeta:nodes=100")
    print(f"\nAgainst `alphabeta`, Gomoku takes {memory:,.0f} bytes a game.")


def memory_fill(games: int, num_threads: int) -> Runner:
    """Only writing Jiu's observations: whether the machine's memory keeps up with two threads."""
    parts = np.array_split(np.ones((games, Jiu().observation().size), np.int8), num_threads)
    pool = ThreadPoolExecutor(num_threads)

    def run() -> int:
        list(pool.map(lambda part: part.fill(0), parts))
        return games

    return run


def threads(arguments: argparse.Namespace) -> None:
    games = arguments.sizes[-1]
    cases = {
        "Gomoku against `alphabeta:nodes=100`": partial(
            ours, "Gomoku", games // 16, "alphabeta:nodes=100"
        ),
        "Gomoku against `greedy`": partial(ours, "Gomoku", games, "greedy"),
        "Jiu against `tactical`": partial(ours, "Jiu", games, "tactical", skip_layout=True),
        "Renju self-play": partial(ours, "Gomoku", games, rule="renju", opening_turns=40),
        "Gomoku self-play": partial(ours, "Gomoku", games),
        "Jiu self-play": partial(ours, "Jiu", games, skip_layout=True),
        "Filling memory only": partial(memory_fill, games),
    }
    print(
        f"\n| {games:,} games (a sixteenth with the search) | Two threads, times one |\n|---|--:|"
    )
    for name, case in cases.items():
        runners = {f"{count}": case(num_threads=count) for count in (1, 2)}
        one, two = median_rates(runners, arguments, time.perf_counter).values()
        print(f"| {name} | {two / one:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each timing")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1024, 8192, 65536])
    parts = {"peers": against_peers, "scaling": scaling, "threads": threads}
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for name, part in parts.items():
        if arguments.only in (None, name):
            part(arguments)


if __name__ == "__main__":
    main()
