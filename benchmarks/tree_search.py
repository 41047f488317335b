"""Tree search: simulations a second beside other searches, and a network's share of the time.

Times are CPU times on one core, unless a row says otherwise. The peers need the `bench` extra.
"""

import argparse
import math
import os
import time
from collections.abc import Callable, Iterator

import numpy as np

from jiumoku import agents
from jiumoku.envs import Game, Gomoku, Jiu, Positions, sample_actions

Job = Callable[[], int]  # returns its simulations


def constant(observations: np.ndarray, masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros(masks.shape, np.float32), np.zeros(len(masks), np.float32)


def boards(blank: Game, count: int, actions: int) -> list[Game]:
    """After so many random actions."""
    rng, games = np.random.default_rng(0), []
    while len(games) < count:
        game = blank.copy()
        while len(game.history) < actions and not game.outcome():
            game.push(sample_actions(game.action_mask(), rng))
        games += [game] * (not game.outcome())
    return games


class Node:
    def __init__(self, seat: int, mask: np.ndarray, logits: np.ndarray) -> None:
        self.seat, self.actions = seat, np.flatnonzero(mask)
        odds = np.exp(logits[self.actions] - logits[self.actions].max())
        self.priors, self.children = odds / odds.sum(), {}
        self.visits, self.totals = np.zeros(len(odds)), np.zeros(len(odds))

    def choose(self) -> int:
        reach = 1.5 * math.sqrt(1 + self.visits.sum())
        means = self.totals / np.maximum(self.visits, 1)
        return int((means + reach * self.priors / (1 + self.visits)).argmax())


def plain_puct(games: list[Game], simulations: int) -> int:
    """As a user would write it on `push` and `pop`, with one evaluator call a simulation."""
    tops = [{} for _ in games]
    for _ in range(simulations + 1):
        leaves = []
        for game, children in zip(games, tops, strict=True):
            path, choice = [], 0
            while choice in children:
                node = children[choice]
                children, choice = node.children, node.choose()
                path.append((node, choice))
                game.push(node.actions[choice])
            seen = game.observation(), game.action_mask()
            leaves.append((path, children, choice, game.to_play, game.outcome(), *seen))
            for _ in path:
                game.pop()
        answers = constant(*(np.stack([leaf[part] for leaf in leaves]) for part in (-2, -1)))
        for leaf, logits, value in zip(leaves, *answers, strict=True):
            path, children, choice, seat, outcome, _, mask = leaf
            if outcome:
                value = {seat: 1, None: 0}.get(outcome.winner, -1)
            else:
                children[choice] = Node(seat, mask, logits)
            for node, taken in path:
                node.visits[taken] += 1
                node.totals[taken] += value if node.seat == seat else -value
    return len(games) * simulations


def mctx_job(games: list[Game], simulations: int) -> Job:
    """It has no Gomoku, so its game only fills the board: no five, and no observation."""
    import jax
    import jax.numpy as jnp
    import mctx

    def step(parameters: None, key: object, actions: object, empty: object) -> tuple:
        empty = empty.at[jnp.arange(len(games)), actions].set(False)
        zeros, logits = jnp.zeros(len(games)), jnp.where(empty, 0.0, -1e9)
        output = {"reward": zeros, "discount": zeros - 1, "prior_logits": logits, "value": zeros}
        return mctx.RecurrentFnOutput(**output), empty

    @jax.jit
    def search(empty: object) -> object:
        logits, values = jnp.zeros(empty.shape), jnp.zeros(len(games))
        root = mctx.RootFnOutput(prior_logits=logits, value=values, embedding=empty)
        key = jax.random.key(0)
        return mctx.gumbel_muzero_policy(None, key, root, step, simulations, ~empty).action_weights

    masks = jnp.array(Positions(games).action_masks() == 1)
    return lambda: len(search(masks).block_until_ready()) * simulations


def open_spiel_jobs(games: list[Game], simulations: int) -> Iterator[tuple[str, Job]]:
    import pyspiel
    from open_spiel.python.algorithms import mcts

    class Constant(mcts.Evaluator):
        def evaluate(self, state: object) -> list[float]:
            return [0.0, 0.0]

        def prior(self, state: object) -> list[tuple[int, float]]:
            actions = state.legal_actions()
            return [(action, 1 / len(actions)) for action in actions]

    game, states = pyspiel.load_game("gomoku", {"size": games[0].size[0]}), []
    for board in games:
        states.append(game.new_initial_state())
        for action in board.history:
            states[-1].apply_action(action)
    # Its C++ search takes no evaluator from Python, so it plays one random game for each value.
    rollout = pyspiel.RandomRolloutEvaluator(1, 0)
    bots = {
        "OpenSpiel, C++": pyspiel.MCTSBot(game, rollout, 1.5, simulations, 1000, False, 0, False),
        "OpenSpiel, Python": mcts.MCTSBot(game, 1.5, simulations, Constant(), solve=False),
    }
    for name, bot in bots.items():
        yield name, lambda bot=bot: sum(bot.mcts_search(it).explore_count for it in states)


def rates(jobs: dict[str, Job], rounds: int, clock: Callable[[], float]) -> dict[str, float]:
    """Each one's best, taking turns, after a round to warm up."""
    found = {name: [] for name in jobs}
    for _ in range(1 + rounds):
        for name, job in jobs.items():
            start = clock()
            found[name].append(job() / (clock() - start))
    return {name: max(speeds[1:]) for name, speeds in found.items()}


def ours(games: list[Game], simulations: int, method: str, threads: int = 1) -> Job:
    batch, options = Positions(games), {"method": method, "threads": threads, "seed": 0}

    def job() -> int:
        found = agents.tree_search(batch, constant, simulations, **options)
        return int((~found.proved).sum()) * simulations  # a proof ends a search early

    return job


STARTS = {
    "Gomoku 9 x 9": (Gomoku(9), 10),
    "Gomoku 15 x 15": (Gomoku(), 20),
    "Jiu, layout": (Jiu(), 60),
    "Jiu, battle": (Jiu(), 300),
}


def speed(arguments: argparse.Namespace) -> None:
    print("| Game | Search | Simulations a second | Ratio |\n|---|---|--:|--:|")
    simulations = arguments.simulations
    for name, (blank, actions) in STARTS.items():
        games = boards(blank, arguments.batch, actions)
        few = games[: max(1, len(games) // 4)]  # the slow ones gain nothing from more
        jobs = {"plain Python PUCT": lambda few=few: plain_puct(few, simulations)}
        jobs |= {method: ours(games, simulations, method) for method in ("puct", "gumbel")}
        if isinstance(blank, Gomoku) and not arguments.no_peers:
            jobs |= {"mctx": mctx_job(few, simulations), **dict(open_spiel_jobs(few, simulations))}
        found = rates(jobs, arguments.rounds, time.process_time)
        for search, rate in found.items():
            print(f"| {name} | {search} | {rate:,.0f} | {rate / found['plain Python PUCT']:.1f} |")


def threads(arguments: argparse.Namespace) -> None:
    games, cores = boards(Gomoku(), 4 * arguments.batch, 6), os.cpu_count()
    jobs = {count: ours(games, arguments.simulations, "gumbel", count) for count in (1, cores)}
    found = rates(jobs, arguments.rounds, time.perf_counter)
    print(
        f"On the clock, {cores} threads search {found[cores] / found[1]:.2f} times as fast as one"
    )


def network(arguments: argparse.Namespace) -> None:
    print("| Game | Positions | Search | Time in the network |\n|---|--:|---|--:|")
    for name, (blank, actions) in list(STARTS.items())[1:]:
        shipped, inside = agents.load_network(blank), []

        def timed(*seen: np.ndarray, shipped=shipped, inside=inside) -> tuple:
            start = time.process_time()
            answer = shipped(*seen)
            inside.append(time.process_time() - start)
            return answer

        for count in (1, max(2, arguments.batch // 16)):
            batch = Positions(boards(blank, count, actions))
            for method in ("puct", "gumbel"):
                agents.tree_search(batch, shipped, 1, method=method)
                inside.clear()
                start = time.process_time()
                agents.tree_search(batch, timed, arguments.simulations, method=method, seed=0)
                share = sum(inside) / (time.process_time() - start)
                print(f"| {name} | {count} | {method} | {share:.1%} |")


def main() -> None:
    tables = {"speed": speed, "threads": threads, "network": network}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=tables)
    parser.add_argument("--batch", type=int, default=256)
    parser.add_argument("--simulations", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-peers", action="store_true", help="leave out mctx and OpenSpiel")
    arguments = parser.parse_args()
    for name in arguments.tables:
        tables[name](arguments)


if __name__ == "__main__":
    main()
