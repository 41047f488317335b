"""Gomoku's features, and the classical and learned evaluators that read them."""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from jiumoku.agents import Weights
from jiumoku.agents.gomoku.evaluation.evaluator import evaluate, has_initiative, start_evaluation
from jiumoku.agents.gomoku.evaluation.frames import line_from, pattern_at
from jiumoku.agents.gomoku.evaluation.knowledge import (
    BOARD_THREATS,
    FOLLOW_TERM_COUNTS,
    SAME_CELL,
    Knowledge,
    knowledge_for,
)
from jiumoku.agents.gomoku.evaluation.nnue import (
    ARM,
    BLACK_STONE,
    CHANNELS,
    FORMAT,
    NOTHING,
    RANK_SHIFT,
    ROLES,
    STRETCH_MASK,
    STRETCHES,
    THREAT_BITS,
    VERSION,
    WHITE_STONE,
    read_patterns,
    stretches,
)
from jiumoku.agents.gomoku.evaluation.patterns import (
    FIVE,
    pattern_kinds,
    shape_table,
)
from jiumoku.agents.gomoku.explanation import TERMS
from jiumoku.agents.gomoku.search.fours import win_by_fours
from jiumoku.agents.gomoku.search.ordering import CELL_BITS, CELL_MASK, clear_history, list_moves
from jiumoku.agents.gomoku.search.pruning import Settings
from jiumoku.agents.gomoku.search.root import SCORE_SCALE
from jiumoku.agents.gomoku.search.state import FAR, GomokuSearch
from jiumoku.agents.gomoku.search.threats import turns_to_win
from jiumoku.agents.gomoku.weights import FOLLOW_TERMS, POINT_TERMS
from jiumoku.agents.search.limits import MAX_NODES, begin
from jiumoku.envs import Gomoku
from jiumoku.envs.compiled.intrinsics import copy_struct
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.lanes import LANES
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import CELLS, ROW_STEP
from jiumoku.envs.gomoku.position import BLACK, RULES
from jiumoku.envs.support.archives import pack_archive
from jiumoku.envs.support.files import write_atomically
from tools.fit.gomoku_games import DEFLATION, POINTS, SIZE, UNITS_PER_LOGIT
from tools.fit.gomoku_points import Gather, Points, Pool, Weigh
from tools.fit.self_play import Turns
from tools.fit.training import (
    Linear,
    Model,
    floats,
    longs,
    look_up,
    policy_loss,
    sum_by,
    value_loss,
)

POSITION = Gomoku(SIZE)._structs.dtype
CELL_OF = POINTS @ [ROW_STEP, 1]
UNLISTED = np.iinfo(np.int16).min
# By stretch, whether it holds a stone.
HAS_STONES = np.isin(stretches().points, (BLACK_STONE, WHITE_STONE)).any(axis=1)


class Features(NamedTuple):
    """Of positions, and of their empty points near a stone. Pairs hold the mover's side first."""

    is_quiet: Array  # the others, which fours decide, have no row below
    scores: Array  # the classical ones
    mover_leads: Array
    has_fouls: Array  # [position, side]
    threats: Array  # [position, side]: those that it has anywhere
    owners: Array  # by point, its position
    actions: Array
    patterns: Array  # [point, side]
    stretches: Array  # [point, direction]; in renju, plus STRETCHES
    ranks: Array  # the classical one, or UNLISTED if the search does not list the move


@kernel
def _describe(out, positions, recent, searches, knowledge, numbers, cells, ranks):
    search, count, point = searches[0], 0, 0
    evaluator, frame = search.evaluator, search.evaluator.frames[0]
    begin(search, MAX_NODES, np.inf, False)
    clear_history(search)
    for index, position in enumerate(positions):
        known, seat = knowledge[position.rule], position.to_play
        copy_struct(evaluator.position, position)
        start_evaluation(evaluator, known)
        if turns_to_win(evaluator, known, frame, seat) or frame.present[1 - seat] & FIVE:
            continue
        if win_by_fours(search, known, 0, seat, search.settings.leaf_fours, FAR):
            continue
        out.is_quiet[index], out.scores[count] = True, evaluate(frame, known, seat)
        out.mover_leads[count] = has_initiative(frame, seat)
        for side in range(2):
            out.has_fouls[count, side] = known.row[seat ^ side]
            out.threats[count, side] = frame.present[seat ^ side]
            search.path[side] = cells[recent[index, side]]
        ranks[:] = UNLISTED
        for move in search.moves[0, : list_moves(search, known, 0, seat)[0]]:
            ranks[move & CELL_MASK] = move >> CELL_BITS
        for action, cell in enumerate(cells):
            is_near = ranks[cell] != UNLISTED
            for direction in range(4):
                number = numbers[line_from(evaluator, cell, direction, ARM) & STRETCH_MASK]
                out.stretches[point, direction] = number + STRETCHES * int(known.row[BLACK])
                is_near |= HAS_STONES[number]
            for side in range(2):
                out.patterns[point, side] = pattern_at(frame, seat ^ side, cell)
            out.owners[point], out.actions[point], out.ranks[point] = count, action, ranks[cell]
            point += is_near
        count += 1
    return count, point


@functools.cache
def _scratch() -> tuple[Array, Array]:
    """A search, and the classical knowledge by rule."""
    searches, knowledge = GomokuSearch.zeros(), Knowledge.zeros(len(RULES))
    searches["settings"] = Settings(killer_bonus=0, counter_bonus=0).as_struct()
    for rule in range(len(RULES)):
        knowledge[rule] = knowledge_for(Weights.shipped("gomoku", "fitted"), rule)[0]
    return searches, knowledge


def describe(turns: Turns) -> tuple[Turns, Features]:
    """Those of the turns whose positions a search would evaluate, and their features."""
    count, most = len(turns.targets), len(turns.targets) * SIZE**2
    out = Features(
        is_quiet=np.zeros(count, bool),
        scores=np.empty(count, np.int32),
        mover_leads=np.empty(count, bool),
        has_fouls=np.empty((count, 2), np.int32),
        threats=np.empty((count, 2), np.int32),
        owners=np.empty(most, np.uint32),
        actions=np.empty(most, np.int16),
        patterns=np.empty((most, 2), np.uint16),
        stretches=np.empty((most, 4), np.uint16),
        ranks=np.empty(most, np.int16),
    )
    tables = *_scratch(), stretches().numbers, CELL_OF, np.empty(CELLS, np.int16)
    count, points = _describe(out, turns.positions(POSITION), turns.recent, *tables)
    columns = [column[:count] for column in out[1:5]] + [column[:points] for column in out[5:]]
    return turns.pick(out.is_quiet), Features(out.is_quiet, *columns)


class _Evaluator(Model):
    """`forward` gives the logits of the mover's chance, and of the points as moves."""

    def losses(self, turns: Turns) -> tuple[Tensor, Tensor]:
        turns, features = describe(turns)
        values, ranks = self(turns, features)
        listed = np.flatnonzero(features.ranks != UNLISTED)
        owners = features.owners[listed]
        is_best = features.actions[listed] == turns.actions[owners, 0]
        policy = policy_loss(look_up(ranks, listed), owners, is_best)
        return value_loss(values, turns.targets), policy


class Classical(_Evaluator):
    """A logistic regression for the score, and a softmax regression for the ranks."""

    TEMPO = 100  # which stray moves inflate most
    # A board has hundreds of these, so even a weight of 1 is too coarse.
    FIXED = ("own.closed_one", "own.open_one", "opposing.closed_one", "opposing.open_one")

    def __init__(self) -> None:
        super().__init__()
        self.designed = Weights("gomoku")
        values = [f"{side}.{term}" for side in ("own", "opposing") for term in TERMS]
        ranks = [f"{side}.{term}" for side in ("attack", "defence") for term in POINT_TERMS]
        ranks += [f"after_{side}.{term}" for side in ("own", "opposing") for term in FOLLOW_TERMS]
        values += ["tempo", "threatened"]
        pull = 1 / UNITS_PER_LOGIT**2
        self.value = Linear({name: self.designed[name] for name in values}, 50 * pull, self.FIXED)
        self.policy = Linear({name: self.designed.get(name, 0) for name in ranks}, pull)
        # The kinds of pattern, then the same for a side with fouls.
        plain, fouled = pattern_kinds(False), pattern_kinds(True)
        self.kind_of = np.array(
            [plain.of_pattern, len(plain.terms) + fouled.of_pattern.astype(int)]
        )
        self.terms = floats(np.vstack([plain.terms, fouled.terms]))
        self.follow_terms = floats(FOLLOW_TERM_COUNTS)

    def forward(self, turns: Turns, features: Features) -> tuple[Tensor, Tensor]:
        owners, actions = features.owners, features.actions
        kinds = self.kind_of[features.has_fouls[owners], features.patterns]
        at_points = sum_by(longs(owners), look_up(self.terms, kinds), len(turns.targets))
        anywhere = floats(features.threats[:, :, None] & BOARD_THREATS != 0)
        mover, other = torch.cat([at_points, anywhere], 2).unbind(1)
        leads = floats(features.mover_leads)[:, None]
        counts = torch.where(
            leads > 0, torch.cat([mover, -other], 1), torch.cat([-other, mover], 1)
        )
        scores = torch.cat([counts, leads, 1 - leads], 1) @ self.value.weights()

        offsets = SAME_CELL + CELL_OF[actions, None] - CELL_OF[turns.recent[owners]]
        rows = [*kinds.T, *offsets.T]
        tables = [self.terms] * 2 + [self.follow_terms] * 2
        weights = self.policy.weights().split([table.shape[1] for table in tables])
        parts = zip(tables, weights, rows, strict=True)
        ranks = sum(look_up(table @ weight, row) for table, weight, row in parts)
        return scores / UNITS_PER_LOGIT, ranks / UNITS_PER_LOGIT

    def penalty(self) -> Tensor:
        return self.value.penalty() + self.policy.penalty()

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [{"params": self.parameters(), "lr": 0.1}]

    def save(self, path: Path) -> None:
        fitted = self.value.rounded(DEFLATION) | self.policy.rounded() | {"tempo": self.TEMPO}
        Weights("gomoku", {name: fitted[name] for name in fitted if name in self.designed}).save(
            path
        )


def _shapes(points: Array, stone: int) -> Array:
    digits = np.delete(2 * (points == stone) + (points == NOTHING), ARM, axis=1)
    return shape_table(True)[digits @ 3 ** np.arange(1, 2 * ARM + 1)].astype(int)


def _factors() -> Array:
    """By role and stretch, the virtual features that it shares, so that rare ones learn too."""
    points = np.tile(stretches().points, (len(ROLES), 1))
    role = np.repeat(np.arange(len(ROLES)), STRETCHES)
    own, opposing = _shapes(points, BLACK_STONE), _shapes(points, WHITE_STONE)
    arms = [arm @ 4 ** np.arange(ARM) for arm in (points[:, ARM - 1 :: -1], points[:, ARM + 1 :])]
    kinds = [[own], [opposing], [own + 16 * opposing], [own + 16 * opposing + 256 * role], arms]
    for reach in range(1, ARM + 1):
        near = np.sort([arm % 4**reach for arm in arms], axis=0)
        kinds.append([near[0] + 256 * near[1]])
    columns, first = [], 0
    for keys in kinds:
        distinct, numbers = np.unique(np.concatenate(keys), return_inverse=True)
        columns += np.split(first + numbers, len(keys))
        first += len(distinct)
    return np.column_stack(columns)


class Learned(_Evaluator):
    """The network of `gomoku.evaluation.nnue`."""

    policy_weight = 0.2
    POOL_SCALE = 0.1
    # The search keeps features as 16-bit numbers, in 64ths, and adds up 32 points' at a time.
    FEATURE_UNIT, LARGEST = 64, 3.9
    POLICY_UNIT = (UNITS_PER_LOGIT << RANK_SHIFT) / FEATURE_UNIT

    def __init__(self) -> None:
        super().__init__()
        self.factors = _factors()
        spreads = np.where(np.arange(self.factors.max() + 1) <= self.factors[:, 1].max(), 0.2, 0.01)
        # A teacher's features, if the fit began from one. Weight decay then draws towards them.
        self.register_buffer("inherited", torch.zeros(len(self.factors), CHANNELS))
        self.factor_weights = nn.Parameter(  # those of the classical shapes start the largest
            floats(spreads)[:, None] * torch.randn(len(spreads), CHANNELS)
        )
        self.from_pooled = nn.Linear(LANES, LANES)
        self.from_situation = nn.Linear(2 * THREAT_BITS + 1 + len(ROLES), LANES, bias=False)
        self.value_head, self.policy_head = nn.Linear(LANES, 1), nn.Linear(LANES, LANES)
        self.skips = nn.Parameter(torch.ones(2))  # from the classical score, and ranks
        # A point far from all stones has no features, so the size of the board does not matter.
        self.ceiling = floats(self.LARGEST * HAS_STONES)[:, None]

    @torch.no_grad()
    def start_from(self, path: Path) -> None:
        """Take the parameters of a saved file."""
        stored = {name: floats(array) for name, array in read_patterns(path).items()}
        self.inherited[:] = stored["features"].flatten(0, 1) / self.FEATURE_UNIT
        self.factor_weights[:] = self.from_pooled.bias[:] = 0
        self.from_pooled.weight[:] = stored["from_totals"].T * self.FEATURE_UNIT / self.POOL_SCALE
        threats, score = stored["from_threats"].flatten(0, 1), SCORE_SCALE * stored["from_score"]
        self.from_situation.weight[:] = torch.vstack([threats, score, stored["from_role"]]).T
        self.value_head.weight[0] = stored["worth"] / SCORE_SCALE
        self.value_head.bias[0] = stored["score_bias"] / SCORE_SCALE
        self.policy_head.weight[:] = stored["to_tastes"].T / self.POLICY_UNIT
        self.policy_head.bias[:] = stored["tastes"] / self.POLICY_UNIT
        self.skips[0], self.skips[1] = stored["score_trust"], stored["rank_trust"] / 2**RANK_SHIFT

    def feature_weights(self) -> Tensor:
        """By role and stretch, as that side sees it: its own stones are the black ones."""
        rows = Gather.apply(self.factor_weights, self.factors)
        rows = (self.inherited + rows).unflatten(0, (len(ROLES), -1))
        return rows - (rows - self.ceiling).relu()

    def forward(self, turns: Turns, features: Features) -> tuple[Tensor, Tensor]:
        rows, is_renju = self.feature_weights(), features.has_fouls.max(axis=1, initial=0)
        white = rows[::2].index_select(1, longs(stretches().recoloured))
        table = torch.cat([rows[:2], white], dim=2).flatten(0, 1)
        points = Points(features.owners, features.stretches)
        seats = longs(turns.positions(POSITION)["to_play"])

        def mover_first(lanes: Tensor) -> Tensor:
            return torch.where(seats[:, None] == 1, lanes.roll(CHANNELS, 1), lanes)

        pooled = mover_first(Pool.apply(table, points, len(seats)))
        flags = (longs(features.threats)[:, :, None] >> torch.arange(THREAT_BITS) & 1).flatten(1)
        role = nn.functional.one_hot(longs(is_renju) * (1 + seats), len(ROLES))
        classical = floats(features.scores)[:, None] / SCORE_SCALE
        situation = self.from_situation(torch.cat([flags, classical, role], 1))
        hidden = (self.from_pooled(self.POOL_SCALE * pooled) + situation).relu()
        values = self.skips[0] * classical + self.value_head(hidden)

        ranks = Weigh.apply(table, points, mover_first(self.policy_head(hidden)))
        return values[:, 0], ranks + self.skips[1] / UNITS_PER_LOGIT * floats(features.ranks)

    def parameter_groups(self) -> list[dict[str, Any]]:
        heads = [each for each in self.parameters() if each is not self.factor_weights]
        decay = 0.5 if self.inherited.any() else 0.02
        return [
            {"params": [self.factor_weights], "lr": 0.01, "weight_decay": decay},
            {"params": heads, "lr": 0.01},
        ]

    @torch.no_grad()
    def save(self, path: Path) -> None:
        """In the search's units, as `fill_network` reads them."""
        threats, score, role = self.from_situation.weight.T.split([2 * THREAT_BITS, 1, len(ROLES)])
        tensors = {
            "features": (self.FEATURE_UNIT * self.feature_weights()).round().short(),
            "from_totals": self.from_pooled.weight.T * self.POOL_SCALE / self.FEATURE_UNIT,
            "from_threats": threats.reshape(2, THREAT_BITS, LANES),
            "from_score": score[0] / SCORE_SCALE,
            "from_role": role + self.from_pooled.bias,
            "worth": SCORE_SCALE * self.value_head.weight[0],
            "score_bias": SCORE_SCALE * self.value_head.bias[0],
            "score_trust": self.skips[0],
            "to_tastes": self.POLICY_UNIT * self.policy_head.weight.T,
            "tastes": self.POLICY_UNIT * self.policy_head.bias,
            "rank_trust": (self.skips[1] * (1 << RANK_SHIFT)).round().long(),
        }
        arrays = {name: tensor.detach().numpy() for name, tensor in tensors.items()}
        header = {"format": FORMAT, "version": VERSION}
        write_atomically(path, pack_archive(header, arrays, compressed=True))
