"""AlphaZero with Gumbel search: a network learns a small board from nothing but its own games."""

import argparse
import time
from collections import deque

import numpy as np
import torch

from jiumoku import agents, arena
from jiumoku.envs import Positions, symmetries
from jiumoku.envs.network import ConvNetwork

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", nargs="?", default="gomoku:size=7")
parser.add_argument("--minutes", type=float, default=4)
parser.add_argument("--simulations", type=int, default=16, help="for each action of self-play")
parser.add_argument("--boards", type=int, default=64, help="that are played at once")
parser.add_argument("--games", type=int, default=100, help="in each match at the end")
parser.add_argument("--out", default="alphazero.npz")
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()

LEARNING_RATE, BATCH_SIZE, MEMORY = 3e-3, 64, 20_000
USES_OF_AN_EXAMPLE = 6

rng = np.random.default_rng(arguments.seed)
torch.manual_seed(arguments.seed)
empty = arena.make_game(arguments.game)
shape, action_count = empty.observation().shape, len(empty.action_mask())
network = ConvNetwork(shape, action_count, channels=32, layers=1, blocks=2)
optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.05)


@torch.no_grad()
def evaluate(observations: np.ndarray, masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    logits, values = network(torch.from_numpy(observations))
    return logits.numpy(), values.clamp(-1, 1).numpy()


boards = Positions([empty] * arguments.boards)
unfinished: list[list[tuple]] = [[] for _ in range(len(boards))]
examples: deque[tuple] = deque(maxlen=MEMORY)


def play() -> int:
    """Take an action on every board. Returns how many examples the finished games gave."""
    found = agents.tree_search(boards, evaluate, arguments.simulations, seed=rng)
    seen = boards.observations(), boards.action_masks(), found.policies, found.values
    for steps, *step in zip(unfinished, boards.to_play, *seen, strict=True):
        steps.append(step)
    boards.push(found.actions)

    count, finished = 0, np.flatnonzero(boards.is_over)
    for board, winner in zip(finished, boards.winners[finished], strict=True):
        for seat, observation, mask, policy, value in unfinished[board]:
            # By seat, not by parity: in Jiu one seat takes several actions in a row.
            result = 0 if winner == -1 else 1 if winner == seat else -1
            examples.append((observation, mask, policy, 0.75 * result + 0.25 * value))
        count, unfinished[board] = count + len(unfinished[board]), []
    boards[finished] = empty
    return count


def learn(rate: float) -> float:
    """One step towards the search's policies and the games' results. Returns the loss."""
    chosen = [examples[index] for index in rng.integers(len(examples), size=BATCH_SIZE)]
    observations, masks, policies, targets = map(np.array, zip(*chosen, strict=True))
    turn = symmetries(empty)[rng.integers(len(symmetries(empty)))]
    logits, values = network(torch.from_numpy(turn.observation(observations)))
    logits = logits.masked_fill(torch.from_numpy(turn.mask(masks)) == 0, -1e9)
    loss = torch.nn.functional.cross_entropy(logits, torch.from_numpy(turn.mask(policies)))
    loss += (values[:, 0] - torch.from_numpy(targets)).square().mean()
    optimiser.param_groups[0]["lr"] = rate
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return loss.item()


while not (total := play()):
    pass  # the clock starts once there is a game to learn from, and any compiling is over
start, owed, losses = time.monotonic(), total * USES_OF_AN_EXAMPLE / BATCH_SIZE, []
while (progress := (time.monotonic() - start) / (60 * arguments.minutes)) < 1:
    new = play()
    total, owed = total + new, owed + new * USES_OF_AN_EXAMPLE / BATCH_SIZE
    while owed >= 1:
        losses.append(learn(LEARNING_RATE * min(1, 2 * (1 - progress))))
        owed -= 1
    if len(losses) >= 1000:
        print(f"{progress:4.0%}: {total:,} positions, loss {np.mean(losses):.2f}", flush=True)
        losses.clear()

agents.save_network(arguments.out, empty, network)
print(f"Learned from {total:,} positions. Play it as learned:path={arguments.out}")
for simulations in (0, 100):
    player = f"learned:path='{arguments.out}',simulations={simulations}"
    for opponent in ("tactical", "greedy"):
        score = arena.match(empty, player, opponent, games=arguments.games).score().score
        print(f"With {simulations} simulations it scores {score:.1%} against {opponent}")
