"""Masked PPO in one file, from nothing to the benchmark's table. Copy it to try your own method.

It needs PyTorch. Run it again to make the seeds that are missing.
"""

import argparse
import math

import torch
from torch import nn

from jiumoku import agents, arena

GAMES_AT_ONCE, STEPS, EPOCHS, BATCH_SIZE = 64, 16, 2, 256
RATE, CLIP, ENTROPY = 3e-3, 0.2, 0.01
# A threat is answered at once or never, so a short horizon loses little and cuts the noise.
GAMMA, GAE_LAMBDA = 0.9, 0.8
WIDTH = 32


class Network(nn.Module):
    """One logit a point. The value, and Jiu's "stop", are read from the whole board."""

    def __init__(self, game):
        super().__init__()
        self.game = game
        _, planes, rows, columns = agents.with_hints(game, game.observation()[None]).shape
        self.trunk = nn.Sequential(
            *(nn.Conv2d(planes, WIDTH, 3, padding=1), nn.ReLU()),
            *(nn.Conv2d(WIDTH, WIDTH, 3, padding=1), nn.ReLU()),
        )
        self.points = nn.Conv2d(WIDTH, 1, 1)
        self.whole = nn.Linear(WIDTH, 1 + game.action_count - rows * columns)

    def read(self, observations, masks):
        """The game's planes with its hints, such as where a stone makes four, and the masks."""
        planes = torch.from_numpy(agents.with_hints(self.game, observations)).float()
        return planes, torch.from_numpy(masks != 0)

    def forward(self, planes, masks):
        features = self.trunk(planes.contiguous(memory_format=torch.channels_last))
        whole = self.whole(nn.functional.adaptive_max_pool2d(features, 1).flatten(1))
        logits = torch.cat([self.points(features).flatten(1), whole[:, 1:]], 1)
        return logits.masked_fill(~masks, -1e9).log_softmax(1), whole[:, 0]

    @torch.no_grad()
    def act_greedily(self, observation, mask):
        return int(self(*self.read(observation[None], mask[None]))[0].argmax())


@torch.no_grad()
def roll_out(network, envs, seen):
    """What to learn from, and what the network sees next."""
    steps = []
    for _ in range(STEPS):
        log_policy, values = network(*seen)
        actions = torch.multinomial(log_policy.exp(), 1)
        observations, rewards, terminated, truncated, info = envs.step(actions[:, 0].numpy())
        rewards, goes_on = torch.tensor(rewards).float(), torch.tensor(~(terminated | truncated))
        rewards += GAMMA * values * torch.tensor(truncated)  # such a game is not over
        steps.append((*seen, actions, log_policy.gather(1, actions), values, rewards, goes_on))
        seen = network.read(observations, info["action_mask"])
    *taken, values, rewards, goes_on = map(torch.stack, zip(*steps, strict=True))
    advantages, ahead = torch.empty_like(values), network(*seen)[1]
    for step in reversed(range(STEPS)):
        advantages[step] = rewards[step] + GAMMA * goes_on[step] * ahead - values[step]
        ahead = values[step] + GAE_LAMBDA * advantages[step]
    return [each.flatten(0, 1) for each in (*taken, advantages, values + advantages)], seen


def learn(network, optimiser, rollout):
    for _ in range(EPOCHS):
        for batch in torch.randperm(GAMES_AT_ONCE * STEPS).split(BATCH_SIZE):
            planes, masks, actions, old, advantages, returns = (each[batch] for each in rollout)
            log_policy, values = network(planes, masks)
            ratios = (log_policy.gather(1, actions) - old).exp()[:, 0]
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            gain = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
            entropy = -(log_policy.exp() * log_policy).sum(1)
            optimiser.zero_grad()
            (0.5 * (values - returns).square() - gain - ENTROPY * entropy).mean().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimiser.step()


def train(run):
    run.resume_at(0)  # it keeps no checkpoint, so a run that was killed begins again
    torch.manual_seed(run.seed)
    network = Network(run.game)
    optimiser = torch.optim.Adam(network.parameters(), RATE)
    # A game of Jiu has hundreds of actions, so each stone is paid for as it is taken.
    shaping = {"shaping": 2 / math.prod(run.game.size)} if run.task.startswith("jiu") else {}
    envs = run.make_vec(GAMES_AT_ONCE, autoreset_mode="SameStep", **shaping)
    observations, info = envs.reset()
    seen = network.read(observations, info["action_mask"])
    while not run.is_done:
        optimiser.param_groups[0]["lr"] = RATE * (1 - run.steps / run.budget)
        rollout, seen = roll_out(network, envs, seen)
        learn(network, optimiser, rollout)
        if run.is_due:
            score = run.record(network.act_greedily).score
            print(f"{run.task}, seed {run.seed}, {run.steps:,} steps: {score:.2f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=["gomoku-9"], help="(default: gomoku-9)")
    parser.add_argument("--seeds", type=int, default=5, help="how many (default: 5)")
    parser.add_argument("--budget", type=int, help="steps in place of the task's, for a trial")
    parser.add_argument("--out", default="results", help="(default: results)")
    given = parser.parse_args()
    torch.set_num_threads(1)  # so small a network gains nothing from more
    for task in given.tasks:
        for seed in range(given.seeds):
            run = arena.Benchmark(task, "masked-ppo", seed, out=given.out, budget=given.budget)
            if not run.is_done:
                train(run)
    print(f"\n{arena.compare_methods(given.out)}")
