"""Varied games, and positions drawn from them and labelled. A *lot* of games is one task."""

import functools
import hashlib
import math

import numpy as np

from jiumoku import agents
from jiumoku.agents.evaluating import AlphaBetaAgent, GreedyAgent
from jiumoku.agents.simple import RandomAgent, TacticalAgent
from jiumoku.arena.runs.workers import Host
from jiumoku.arena.support.games import make_game
from jiumoku.arena.training.dataset.shards import Manifest, Rows
from jiumoku.envs import Game, Positions, symmetries
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import replay
from jiumoku.envs.core.outcomes import NOBODY
from jiumoku.envs.core.players import CompiledPlayer
from jiumoku.envs.core.positions import positions_over
from jiumoku.envs.core.verbs import plan_turn

GAMES_A_LOT = 8

_EVEN_GAMES = 0.6  # the share in which one player takes both seats
_EMPTY_STARTS = 0.2
_MOST_OPENING_STONES = 10
_OPENING_SPREADS = (1.5, 3.0, 10.0)  # in points from the centre
_SLIPS = (0.0, 0.02, 0.08)  # a game's share of random turns
_DRAWN_WHOLE = 100  # plies: a longer game gives only some, by the square root of its length


@functools.cache
def _players() -> dict[CompiledPlayer, float]:
    """Each with its share of the seats."""
    return {
        RandomAgent(): 0.03,
        TacticalAgent(): 0.07,
        GreedyAgent(epsilon=0.1): 0.15,
        AlphaBetaAgent(nodes=100, generation=1): 0.35,
        AlphaBetaAgent(nodes=500, generation=1): 0.4,
    }


class Labeller(Host):
    """A worker's host. A lot's rows depend only on the manifest and the lot's number."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest, self._empty = manifest, make_game(manifest.game)

    def play(self, lot: int) -> tuple[int, Rows]:
        rng = np.random.default_rng([lot, self._manifest.seed])
        games = [_play_game(self._empty, rng) for _ in range(GAMES_A_LOT)]
        picks = [(number, ply) for number, game in enumerate(games) for ply in _draw(game, rng)]
        rng.shuffle(picks)  # so that a data set which ends within the lot is still varied
        numbers, plies = np.array([(0, 0)] * (lot == 0) + picks, np.int64).T  # the empty board
        lengths = np.array([len(game.history) for game in games])
        starts = (np.cumsum(lengths) - lengths)[numbers]
        before_moves = bytearray().join(game._past_structs()[:-1].tobytes() for game in games)
        structs = np.frombuffer(before_moves, self._empty.struct.dtype)
        positions = positions_over(self._empty, structs)[starts + plies]

        observations, masks = positions._view()
        scores = agents.score_actions(positions, self._manifest.nodes, threads=1)
        winners = Positions(games).winners[numbers]
        results = np.where(winners == positions.to_play, 1, -1) * (winners != NOBODY)
        return lot, Rows(
            observations=observations,
            masks=masks,
            scores=scores,
            actions=np.nanargmax(scores, axis=1).astype(np.int64),
            results=results.astype(np.int8),
            keys=positions.keys(),
            symmetric_keys=_symmetric_keys(games[0], observations),
            games=lot * GAMES_A_LOT + numbers,
            plies=plies,
            starts=starts,
            moves=np.concatenate([game.history for game in games]).astype(np.int16),
        )


def _play_game(empty: Game, rng: np.random.Generator) -> Game:
    pool, careless = list(_players()), RandomAgent()
    first, second = rng.choice(len(pool), 2, p=list(_players().values()))
    seats = pool[first], pool[first if rng.random() < _EVEN_GAMES else second]
    slips, streams = rng.choice(_SLIPS), new_streams(int(rng.integers(2**63)))
    game = empty.copy() if rng.random() < _EMPTY_STARTS else scatter(empty, rng)
    while not game.outcome():
        player = careless if rng.random() < slips else seats[game.to_play]
        replay(game, plan_turn(player._play_turns, game._structs, streams))
    return game


def scatter(empty: Game, rng: np.random.Generator) -> Game:
    """A few random stones, close to the centre or far and wide."""
    game, (rows, columns) = empty.copy(), empty.size
    down, across = np.divmod(np.arange(empty.action_count), columns)
    distances = np.hypot(down - (rows - 1) / 2, across - (columns - 1) / 2)
    nearness = np.exp(-((distances / rng.choice(_OPENING_SPREADS)) ** 2) / 2)
    for _ in range(rng.integers(_MOST_OPENING_STONES) + 1):
        if not game.outcome():
            chances = nearness * game.action_mask()
            game.push(rng.choice(len(chances), p=chances / chances.sum()))
    return game


def _draw(game: Game, rng: np.random.Generator) -> Array:
    """Its plies, or some of them: a long game must not crowd out the rest."""
    plies = len(game.history)
    return rng.choice(plies, min(plies, math.isqrt(_DRAWN_WHOLE * plies)), replace=False)


def _symmetric_keys(finished: Game, observations: Array) -> Array:
    """The least hash of an observation's images.

    A finished game has every symmetry. One that Jiu's layout lacks moves the centre's plane, so it
    gives an image that no real position shares.
    """
    hashes = []
    for symmetry in symmetries(finished):
        images = np.packbits(symmetry.observation(observations).reshape(len(observations), -1), 1)
        digests = (hashlib.blake2b(image, digest_size=8).digest() for image in images)
        hashes.append(np.frombuffer(b"".join(digests), "<u8"))
    least: Array = np.min(hashes, axis=0)
    return least
