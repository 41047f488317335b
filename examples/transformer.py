"""A small transformer learns 9 x 9 Gomoku from nothing, by `arena.train`."""

import argparse

import torch
from torch import nn

from jiumoku import arena

WIDTH, HEADS, LAYERS = 32, 2, 1


class Transformer(nn.Module):
    """Each point is a token. `shape` is (planes, rows, columns), and the planes include hints."""

    def __init__(self, shape: tuple[int, ...], actions: int) -> None:
        super().__init__()
        planes, rows, columns = shape
        self.embed = nn.Conv2d(planes, WIDTH, 3, padding=1)  # a token sees its neighbours
        self.places = nn.Parameter(torch.zeros(rows * columns, WIDTH))
        layer = nn.TransformerEncoderLayer(WIDTH, HEADS, 2 * WIDTH, dropout=0, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, LAYERS)
        self.policy = nn.Linear(WIDTH, 1)
        # The value, and the logits of any actions that are not points, such as Jiu's "stop".
        outputs = 1 + actions - rows * columns
        self.head = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, outputs))

    def forward(self, planes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        tokens = self.encoder(self.embed(planes).relu().flatten(2).mT + self.places)
        head = self.head(torch.cat([tokens.mean(1), tokens.amax(1)], 1))
        return torch.cat([self.policy(tokens)[..., 0], head[:, 1:]], 1), head[:, 0].tanh()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="gomoku:size=9")
    parser.add_argument("--positions", type=int, default=100_000)
    parser.add_argument("--games", type=int, default=200, help="in each rating, and at the end")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--out", default="transformer")
    given = parser.parse_args()

    options = {"simulations": 16, "rating_games": min(given.games, 60), "jobs": given.jobs}
    made = arena.train(
        given.game,
        given.out,
        positions=given.positions,
        model=Transformer,
        progress=True,
        **options,
    )
    print(f"{made['positions']:,} positions took {made['cpu_seconds'] / 60:.1f} CPU-minutes")
    player = f"onnx:path='{made['network']}',simulations=200,solver_nodes=0"
    results = arena.match(given.game, player, "greedy", games=given.games, jobs=given.jobs)
    print(f"With 200 simulations it scores {results.score().score:.1%} against greedy")
