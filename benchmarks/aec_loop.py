"""The standard PettingZoo loop with random legal play, against PettingZoo's own connect four.

Every step fetches the observation and the mask, and chooses an action from the mask.
"""

import argparse
import random
import statistics
import time

import pettingzoo

import jiumoku.envs  # noqa: F401

PEER = "connect_four_v3"
ENVIRONMENTS = {
    PEER: ("classic/connect_four_v3", {}),
    "Gomoku 15 x 15": ("jiumoku/Gomoku-v0", {}),
    "Renju 15 x 15": ("jiumoku/Gomoku-v0", {"rule": "renju"}),
    "Jiu 14 x 14": ("jiumoku/Jiu-v0", {}),
}


def steps_per_cpu_second(env: pettingzoo.AECEnv, seconds: float) -> float:
    rng, steps, start = random.Random(0), 0, time.process_time()
    while (elapsed := time.process_time() - start) < seconds:
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                legal = observation["action_mask"].nonzero()[0]
                env.step(legal[int(rng.random() * len(legal))])
                steps += 1
    return steps / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1.0, help="for each timing")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    envs = {name: pettingzoo.make("aec", id, **kw) for name, (id, kw) in ENVIRONMENTS.items()}
    rates: dict[str, list[float]] = {name: [] for name in envs}
    for _ in range(1 + arguments.rounds):  # the first round compiles, and is dropped
        for name, env in envs.items():
            rates[name].append(steps_per_cpu_second(env, arguments.seconds))
    medians = {name: statistics.median(rounds[1:]) for name, rounds in rates.items()}
    print(f"| Environment | Steps a CPU-second | Times {PEER} |\n|---|--:|--:|")
    for name, rate in medians.items():
        print(f"| {name} | {rate:,.0f} | {rate / medians[PEER]:.1f} |")


if __name__ == "__main__":
    main()
