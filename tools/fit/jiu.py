"""Jiu's features, and the classical and learned evaluators that read them."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from jiumoku.agents import Weights
from jiumoku.agents.jiu.evaluation.evaluator import make_plans
from jiumoku.agents.jiu.evaluation.knowledge import (
    MOTIFS,
    RANK_STEP,
    TRADITION,
    Knowledge,
    arrange,
    load_patterns,
    save_patterns,
)
from jiumoku.agents.jiu.evaluation.nnue import (
    CHANNELS,
    MAX_FEATURE_WEIGHT,
    SIDE_INPUTS,
    STAGE_NAMES,
    STONE,
    fill_inputs,
    stage_of,
    update_accumulator,
)
from jiumoku.agents.jiu.evaluation.patterns import BATTLE_CLASSES, classes, opposite_classes
from jiumoku.agents.jiu.explanation import measures
from jiumoku.agents.jiu.search.moves import MAX_MOVES, make_move, move_from
from jiumoku.agents.jiu.search.ordering import LIKELY, list_ranked_moves
from jiumoku.agents.jiu.search.sequences import entries_of, entry_classes
from jiumoku.agents.jiu.weights import DESIGNED, FLYING
from jiumoku.agents.search.scores import MOVE_BITS, MOVE_MASK
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.lanes import LANES, add, load, store
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.core.board import cell_at, cell_of
from jiumoku.envs.jiu.position import CHAIN, MAX_JIU_SIDE, PLACE, SELECT, Position
from jiumoku.envs.jiu.rules import stone_lead
from tools.fit.jiu_games import SCORE_SCALE, without_history
from tools.fit.self_play import Turns
from tools.fit.training import (
    Linear,
    Model,
    floats,
    longs,
    look_up,
    policy_loss,
    value_loss,
)

COUNTS = SIDE_INPUTS - CHANNELS
RANK_SCALE = 100  # the difference of ranks that stands for odds of e to 1
MOVES_A_TURN = 400  # room for a batch's moves, on average


class Moves(NamedTuple):
    """A row for each move that the search listed, wherever a best turn had a choice."""

    choices: Array  # which list it is in
    is_best: Array
    ranks: Array  # by each of some `Knowledge`s
    entries: Array  # its two in the sequence library


@kernel
def _list_moves(out, positions, actions, searches, knowledges):
    search, moves, row = searches[0], searches[0].moves[0:], 0
    for index, position in enumerate(positions):
        turn, place, search.accumulator.is_current = actions[index], 0, False
        make_plans(search.plans, position, knowledges[0])
        while place < len(turn) and turn[place] >= 0 and row + MAX_MOVES <= len(out.choices):
            best, count = cell_of(position, turn[place]), 0
            if position.phase == SELECT:
                place += 1
                best = move_from(best, cell_of(position, turn[place]))
            if position.phase != CHAIN:
                for column, known in enumerate(knowledges):
                    scratch, plans = search.ordering, search.plans
                    count = list_ranked_moves(scratch, position, known, plans, LIKELY, moves)
                    for at in range(count):
                        out.ranks[row + at, column] = moves[at] >> MOVE_BITS
                update_accumulator(search.accumulator, knowledges[0].network, position)
                for at in range(count):
                    out.choices[row + at] = index * len(turn) + place
                    out.is_best[row + at] = moves[at] & MOVE_MASK == best
                    first, second = entries_of(search.accumulator, position, moves[at])
                    out.entries[row + at, 0], out.entries[row + at, 1] = first, second
            row += count
            make_move(position, best)
            place += 1
    return row


def list_moves(turns: Turns, knowledges: Array) -> Moves:
    room = MAX_MOVES + MOVES_A_TURN * len(turns.targets)
    ranks, entries = np.zeros((room, len(knowledges)), np.float32), np.zeros((room, 2), np.int64)
    moves = Moves(np.zeros(room, np.int64), np.zeros(room, bool), ranks, entries)
    positions = copy_structs(turns.positions(Position.dtype))
    count = _list_moves(moves, positions, turns.actions, without_history(), knowledges)
    return Moves(*(column[:count] for column in moves))


class Classical(Model):
    """A logistic regression for the score, and a softmax regression for the battle's hints."""

    # The unit of all the others; the style, which is the paper's idea; and the flying weights,
    # since games are decided long before they apply.
    FIXED = ("stones", "neutral.triangles", *FLYING)

    def __init__(self) -> None:
        super().__init__()
        both = Position.zeros(2)
        both["rows"], both["columns"], both["phase"] = 6, 6, (PLACE, SELECT)
        self.layout, self.battle = (
            Linear({n: DESIGNED[n] for n in self._terms(position)}, pull, self.FIXED)
            for position, pull in ((both[:1], 0.002), (both[1:], 0.004))
        )
        names = [f"order_{kind}.{motif}" for kind in ("step", "remove") for motif in MOTIFS[kind]]
        self.hints = Linear({name: DESIGNED[name] for name in (*names, "order.capture")}, 0.0003)
        nothing = dict.fromkeys(DESIGNED, 0)
        units = (arrange(nothing | {name: 1}, "neutral").tobytes() for name in self.hints.names)
        self.units = np.frombuffer(bytearray().join(units), Knowledge.dtype)

    @staticmethod
    def _terms(positions: Array) -> dict[str, Array]:
        return {term.name: term.net for term in measures(positions, DESIGNED, "neutral")}

    def forward(self, turns: Turns) -> Tensor:
        """The scores."""
        positions, scores = turns.positions(Position.dtype), torch.zeros(len(turns.targets))
        in_layout = positions["phase"] == PLACE
        for part, chosen in ((self.layout, in_layout), (self.battle, ~in_layout)):
            if chosen.any():
                terms = self._terms(turns.pick(chosen).positions(Position.dtype))
                scores[torch.from_numpy(chosen)] = part.weights() @ floats([*terms.values()])
        return scores * floats(1 - positions["quiet"] / (2 * positions["quiet_limit"]))

    def losses(self, turns: Turns) -> tuple[Tensor, Tensor]:
        positions = turns.positions(Position.dtype)
        has_hints = (positions["phase"] == SELECT) & ~positions["flies"].any(axis=1)
        moves = list_moves(turns.pick(has_hints), self.units)
        ranks = floats(moves.ranks) @ self.hints.weights() / RANK_SCALE
        value = value_loss(self(turns) / SCORE_SCALE, turns.targets)
        return value, policy_loss(ranks, moves.choices, moves.is_best)

    def penalty(self) -> Tensor:
        return sum(part.penalty() for part in self.children())

    def parameter_groups(self) -> list[dict[str, Any]]:
        values = self.layout.changes, self.battle.changes
        return [{"params": values, "lr": 0.02}, {"params": [self.hints.changes], "lr": 0.05}]

    def save(self, path: Path) -> None:
        fitted = self.layout.rounded() | self.battle.rounded() | self.hints.rounded()
        Weights("jiu", fitted).save(path)


class Inputs(NamedTuple):
    """The network's, by position."""

    windows: Array  # the row of each one's class for the mover, or 0
    counts: Array  # the mover's, then the opponent's
    stages: Array
    leads: Array


@kernel
def _fill_inputs(out, positions, searches, knowledges):
    accumulator, network = searches[0].accumulator, knowledges[0].network
    for index, position in enumerate(positions):
        accumulator.is_current, first = False, BATTLE_CLASSES * (position.phase == PLACE)
        fill_inputs(accumulator, network, position)
        for row in range(position.rows):
            for column in range(position.columns):
                kind = network.classes[accumulator.patterns[cell_at(row, column), position.to_play]]
                out.windows[index, row * position.columns + column] = first + kind if kind else 0
        for side in range(2):
            for count in range(COUNTS):
                out.counts[index, side * COUNTS + count] = accumulator.inputs[
                    side, CHANNELS + count
                ]
        out.stages[index] = stage_of(position)
        out.leads[index] = STONE * stone_lead(position, position.to_play)


@kernel
def _accumulate(sums, table, windows, is_backward):
    for index in range(len(windows)):
        for row in windows[index]:
            if row:
                target = table[row] if is_backward else sums[index]
                store(target, add(load(table[row]), load(sums[index])))


class _Accumulate(torch.autograd.Function):
    """Each position's sum of its windows' rows. PyTorch's own ways take half of the training."""

    @staticmethod
    def forward(context: Any, table: Tensor, windows: Array) -> Tensor:
        sums = torch.zeros(len(windows), LANES)
        context.windows, context.shape = windows, table.shape
        _accumulate(sums.numpy(), table.detach().numpy(), windows, False)
        return sums

    @staticmethod
    def backward(context: Any, sums: Tensor) -> tuple[Tensor, None]:
        table = torch.zeros(context.shape)
        _accumulate(sums.contiguous().numpy(), table.numpy(), context.windows, True)
        return table, None


# The stored numbers that stand for 1 here.
SCORE_UNIT, FEATURE_UNIT = 1000, 2000


class _Layers(nn.Module):
    """One stage's. The counts are much alike, so it learns from uncorrelated mixtures of them."""

    RIDGE = 0.3

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(2 * SIDE_INPUTS, LANES), nn.Linear(LANES, LANES)
        self.last = nn.Linear(LANES, 1)
        self.register_buffer("centre", torch.zeros(2 * COUNTS))
        self.register_buffer("whitening", torch.eye(2 * COUNTS))

    def standardise(self, counts: Tensor) -> None:
        self.centre = counts.mean(0)
        spreads, axes = torch.linalg.eigh(counts.T.double().cov(correction=0))
        self.whitening = (axes / (spreads + self.RIDGE).sqrt() @ axes.T).float()

    def forward(self, sums: Tensor, counts: Tensor) -> Tensor:
        hidden = self.first(torch.cat([sums, (counts - self.centre) @ self.whitening], 1)).relu()
        return self.last(self.second(hidden).relu())[:, 0]

    def stored(self) -> dict[str, Tensor]:
        by_sum, by_count = self.first.weight.T.split([LANES, 2 * COUNTS])
        by_count = self.whitening @ by_count
        by_side = [part.unflatten(0, (2, -1)) for part in (by_sum / FEATURE_UNIT, by_count)]
        return {
            "first": torch.cat(by_side, dim=1),
            "first_bias": self.first.bias - self.centre @ by_count,
            "second": self.second.weight.T,
            "second_bias": self.second.bias,
            "last": SCORE_UNIT * self.last.weight[0],
            "last_bias": SCORE_UNIT * self.last.bias[0],
        }

    def restore(self, stored: dict[str, Tensor]) -> None:
        """The inverse of `stored`."""
        by_sum, by_count = (p.flatten(0, 1) for p in stored["first"].split([CHANNELS, COUNTS], 1))
        whitened = torch.linalg.solve(self.whitening, by_count)
        self.first.weight[:] = torch.cat([FEATURE_UNIT * by_sum, whitened]).T
        self.first.bias[:] = stored["first_bias"] + self.centre @ by_count
        self.second.weight[:], self.second.bias[:] = stored["second"].T, stored["second_bias"]
        self.last.weight[:] = stored["last"] / SCORE_UNIT
        self.last.bias[:] = stored["last_bias"] / SCORE_UNIT


class Learned(Model):
    """The network of `jiu.evaluation.nnue`, and the sequence library."""

    # An error counts less beyond this size, and in a position whose score is beyond the other.
    LARGE_ERROR, LARGE_SCORE = 0.6, 2.0
    FEWEST_TO_STANDARDISE, MOST_TO_STANDARDISE = 200, 100_000

    def __init__(self) -> None:
        super().__init__()
        self.knowledge = arrange(Weights.shipped("jiu", "fitted"), "neutral")
        self.knowledge["learned"] = TRADITION  # so that a builder's plan adds to the ranks
        self.knowledge["network"]["classes"], opposite = classes(), opposite_classes()
        self.opposite = np.concatenate([opposite[:BATTLE_CLASSES], BATTLE_CLASSES + opposite])
        self.features = nn.Parameter(0.002 * torch.randn(len(self.opposite), CHANNELS))
        self.features.data[[0, BATTLE_CLASSES]] = 0  # class 0 has no weights
        self.stages = nn.ModuleList(_Layers() for _ in STAGE_NAMES)
        self.sequences = nn.Parameter(torch.zeros(entry_classes().max() + 1))

    def _inputs(self, turns: Turns) -> Inputs:
        count = len(turns.targets)
        windows = np.zeros((count, MAX_JIU_SIDE**2), np.uint16)
        counts = np.zeros((count, 2 * COUNTS), np.float32)
        inputs = Inputs(windows, counts, np.zeros(count, np.int64), np.zeros(count, np.float32))
        _fill_inputs(inputs, turns.positions(Position.dtype), without_history(), self.knowledge)
        return inputs

    def standardise(self, turns: Turns) -> None:
        count = len(turns.targets)
        inputs = self._inputs(
            turns.pick(np.arange(0, count, 1 + count // self.MOST_TO_STANDARDISE))
        )
        for stage, layers in enumerate(self.stages):
            counts = inputs.counts[inputs.stages == stage]
            is_enough = len(counts) >= self.FEWEST_TO_STANDARDISE
            layers.standardise(floats(counts if is_enough else inputs.counts))

    @torch.no_grad()
    def start_from(self, path: Path) -> None:
        """Take the parameters of a saved file, after `standardise`."""
        stored = {name: floats(array) for name, array in load_patterns(str(path)).items()}
        self.features[:] = stored.pop("traits") / FEATURE_UNIT
        self.sequences[:] = stored.pop("sequences") * RANK_STEP / RANK_SCALE
        for stage, layers in enumerate(self.stages):
            layers.restore({name: tensor[stage] for name, tensor in stored.items()})

    def feature_weights(self) -> Tensor:
        return self.features.clamp(*(sign * MAX_FEATURE_WEIGHT / FEATURE_UNIT for sign in (-1, 1)))

    def forward(self, turns: Turns) -> Tensor:
        """The scores."""
        inputs, weights = self._inputs(turns), self.feature_weights()
        table = torch.cat([weights, look_up(weights, self.opposite)], 1)
        sums, scores = _Accumulate.apply(table, inputs.windows), floats(inputs.leads)
        for stage, layers in enumerate(self.stages):
            chosen = np.flatnonzero(inputs.stages == stage)
            to_come = layers(look_up(sums, chosen), floats(inputs.counts[chosen]))
            scores = scores.index_add(0, longs(chosen), SCORE_UNIT * to_come)
        return scores

    def losses(self, turns: Turns) -> tuple[Tensor, Tensor]:
        scores, targets = self(turns) / SCORE_UNIT, floats(turns.targets) / SCORE_UNIT
        errors = nn.functional.huber_loss(scores, targets, reduction="none", delta=self.LARGE_ERROR)
        value = (errors / (1 + scores.detach().abs() / self.LARGE_SCORE)).mean()
        moves = list_moves(turns, self.knowledge)
        learned = look_up(self.sequences, entry_classes()[moves.entries]).sum(1)
        ranks = floats(moves.ranks[:, 0]) / RANK_SCALE + learned
        return value, policy_loss(ranks, moves.choices, moves.is_best)

    def parameter_groups(self) -> list[dict[str, Any]]:
        """A large `eps` keeps the steps of a rare pattern small."""
        return [
            {"params": self.stages.parameters(), "lr": 3e-3, "eps": 1e-6},
            {"params": [self.features], "lr": 2e-4, "eps": 1e-4, "weight_decay": 3.5},
            {"params": [self.sequences], "lr": 0.05, "eps": 3e-4},
        ]

    @torch.no_grad()
    def save(self, path: Path) -> None:
        stages = [layers.stored() for layers in self.stages]
        tensors = {name: torch.stack([stage[name] for stage in stages]) for name in stages[0]}
        tensors["traits"] = (FEATURE_UNIT * self.feature_weights()).round().char()
        sequences = (self.sequences * RANK_SCALE / RANK_STEP).round()
        tensors["sequences"] = sequences.clamp(-127, 127).char()
        save_patterns(path, {name: tensor.numpy() for name, tensor in tensors.items()})
