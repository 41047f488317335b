"""Gomoku's skills. Spans only suggest moves: the rules judge each one."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from jiumoku.agents.evaluating import GreedyAgent
from jiumoku.agents.gomoku.scripted import race
from jiumoku.agents.gomoku.spans import DIRECTIONS, FIVE, gaps
from jiumoku.agents.kits import Miss, PlayTurn, Pose, Puzzle, Skill, Source
from jiumoku.agents.puzzles import OneTurn, PlayOut, has_won
from jiumoku.agents.solving import solve
from jiumoku.envs.core.game import Game, after
from jiumoku.envs.core.outcomes import IllegalActionError
from jiumoku.envs.gomoku.position import BLACK, WHITE

_WIN_NODES, _SAFETY_NODES = 1000, 5000
_LONGEST_WIN = 11  # turns of both sides
_PATIENCE = 300
_PLANTINGS = 10
_TEMPTING_DRAWS = 0.4  # which yield a puzzle more often than the others


def _legal(game: Game, points: list[int]) -> list[int]:
    mask = game.action_mask()
    return [point for point in points if mask[point]]


def _with_turn(game: Game, seat: int) -> Game:
    """As if the other seat had passed."""
    return game if game.to_play == seat else game.from_diagram(game.diagram(), seat, **game.options)


def _fives(game: Game, seat: int) -> list[int]:
    """The points on which a seat would win."""
    if not (points := gaps(game, seat, FIVE - 1)):
        return []
    board = _with_turn(game, seat)
    return [point for point in _legal(board, points) if has_won(after(board, [point]), seat)]


def _unstoppable_fours(game: Game, seat: int) -> dict[int, list[int]]:
    """Where neither side has a four: each move that wins in two, with the fives that it offers.

    Where there is only one of those, Black is forbidden to block it.
    """
    if not (points := gaps(game, seat, FIVE - 2)):
        return {}
    board, found = _with_turn(game, seat), {}
    for point in _legal(board, points):
        later = after(board, [point])
        fives = [] if later.outcome() else _fives(later, seat)
        if len(fives) > 1 or fives != _legal(later, fives):
            found[point] = fives
    return found


def _has_fours(game: Game) -> bool:
    return bool(_fives(game, BLACK) or _fives(game, WHITE))


class _Defence(Puzzle):
    """Solved by leaving the opponent no win in two moves. Fours may come first, and are blocked."""

    def answers(self) -> list[list[int]]:
        return _quiet_defences(self.game)

    def attempt(self, play_turn: PlayTurn) -> Miss | None:
        game, seat, tries = self.game.copy(), self.game.to_play, []
        while not game.outcome():
            before = game.copy()
            play_turn(game)
            tries.append((before, game.history[-1:]))
            if game.outcome():
                break
            if not _fives(game, 1 - seat) and (blocks := _legal(game, _fives(game, seat))):
                game.push(blocks[0])
            elif _fives(game, 1 - seat) or (
                not _fives(game, seat) and _unstoppable_fours(game, 1 - seat)
            ):
                misses = (Miss(at, turn, _quiet_defences(at)) for at, turn in reversed(tries))
                return next(miss for miss in misses if miss.answers)
            else:
                break
        return None


def _quiet_defences(game: Game) -> list[list[int]]:
    """Those in the opponent's own spans."""
    other = 1 - game.to_play
    laters = {point: after(game, [point]) for point in _legal(game, gaps(game, other, FIVE - 2))}
    return [
        [point]
        for point, later in laters.items()
        if later.outcome() or not (_has_fours(later) or _unstoppable_fours(later, other))
    ]


def _pose_win(game: Game) -> Puzzle | None:
    fives = _fives(game, game.to_play)
    return OneTurn(game, [[point] for point in fives]) if fives else None


def _has_reached(key: int, game: Game, seat: int) -> bool:
    return game.key() == key


def _pose_block(game: Game) -> Puzzle | None:
    threats = _fives(game, 1 - game.to_play)
    if len(threats) != 1 or not _legal(game, threats) or _fives(game, game.to_play):
        return None
    liking = race(game)[game.legal_actions()]
    if race(game)[threats[0]] == liking.max():  # a player that never defends might go there too
        return None
    blocked = after(game, threats)
    proof = None if blocked.outcome() else solve(blocked, _SAFETY_NODES)
    is_futile = proof is not None and proof.winner != game.to_play
    return None if is_futile else OneTurn(game, [threats], partial(_has_reached, blocked.key()))


def _pose_defence(game: Game) -> Puzzle | None:
    """Not where either side has a proved win: the threat would then be beside the point."""
    is_fair = _quiet_defences(game) and solve(game, _SAFETY_NODES) is None
    return _Defence(game) if is_fair else None


def _pose_open_three(game: Game) -> Puzzle | None:
    threats = {} if _has_fours(game) else _unstoppable_fours(game, 1 - game.to_play)
    for fives in threats.values():
        apart = np.ptp(np.divmod(fives, game.size[1]), axis=1)
        if set(apart.tolist()) - {0} == {FIVE}:  # the two ends of an open four
            return _pose_defence(game)
    return None


def _pose_play_out(game: Game) -> Puzzle | None:
    proof = solve(game, _WIN_NODES)
    is_won = proof is not None and proof.winner == game.to_play and proof.turns <= _LONGEST_WIN
    return PlayOut(game, proof) if proof and is_won else None


def _pose_forced_win(game: Game) -> Puzzle | None:
    is_quick = _has_fours(game) or _unstoppable_fours(game, game.to_play)
    return None if is_quick else _pose_play_out(game)


def _pose_foul(game: Game) -> Puzzle | None:
    """White's only wins in two are fours that Black may not block."""
    wins = {} if _has_fours(game) else _unstoppable_fours(game, WHITE)
    if {len(fives) for fives in wins.values()} != {1}:
        return None
    return _pose_play_out(game) if game.to_play == WHITE else _pose_defence(game)


def _positions_of_a_game(empty: Game, rng: np.random.Generator) -> Iterator[Game]:
    """Careless players from a random start, so that the fight may be anywhere on the board."""
    game, positions = empty.copy(), []
    player = GreedyAgent(epsilon=rng.uniform(0.05, 0.5))
    player.reset(seed=int(rng.integers(2**63)))
    for _ in range(rng.integers(2, 7)):
        game.push(rng.choice(game.legal_actions()))
    while not game.outcome():
        positions.append(game.copy())
        game.push(player.act(game))
    return (positions[index] for index in rng.permutation(len(positions)))


def _positions_to_block(empty: Game, rng: np.random.Generator) -> Iterator[Game]:
    """About half have a four that answers an open three, whose owner is tempted to play on."""
    positions = _positions_of_a_game(empty, rng)
    return _fours_against_threes(positions, rng) if rng.random() < _TEMPTING_DRAWS else positions


def _fours_against_threes(positions: Iterator[Game], rng: np.random.Generator) -> Iterator[Game]:
    for game in positions:
        fours = _legal(game, gaps(game, game.to_play, FIVE - 2))
        if fours and not _has_fours(game) and _unstoppable_fours(game, 1 - game.to_play):
            yield after(game, [int(rng.choice(fours))])


def _planted_fouls(to_play: int, empty: Game, rng: np.random.Generator) -> Iterator[Game]:
    """Two black lines and a white one that cross at an empty point. Games seldom give these."""
    for _ in range(_PLANTINGS):
        crossing, stones = rng.integers(empty.size), dict[int, int]()
        *black_lines, white_line = rng.permutation(DIRECTIONS)[:3]
        length = rng.choice([2, 2, 3])
        lines = [(BLACK, line, length, length) for line in black_lines]
        for seat, line, count, reach in [*lines, (WHITE, white_line, 3, FIVE - 1)]:
            steps = rng.choice([step for step in range(-reach, reach + 1) if step], count, False)
            for place in crossing + steps[:, None] * line:
                if ((place >= 0) & (place < empty.size)).all():
                    stones[int(place @ (empty.size[1], 1))] = seat
        if game := _played_in_turn(empty, stones, to_play, rng):
            yield game


def _played_in_turn(
    empty: Game, stones: dict[int, int], to_play: int, rng: np.random.Generator
) -> Game | None:
    """A game with these stones, and stray ones to even the sides. None if that breaks a rule."""
    owed = [[point for point in stones if stones[point] == seat] for seat in (BLACK, WHITE)]
    strays = [point for point in rng.permutation(empty.action_count) if point not in stones]
    game, turns = empty.copy(), 2 * (max(map(len, owed)) + rng.integers(4)) + to_play
    try:
        for turn in range(turns):
            game.push((owed[turn % 2] or strays).pop())
    except IllegalActionError:
        return None
    return game


def _of_games(
    name: str, task: str, pose: Pose, meaning: str, source: Source = _positions_of_a_game
) -> Skill:
    return Skill(name, task, source, pose, _PATIENCE, meaning=meaning)


def _of_fouls(name: str, task: str, seat: int) -> Skill:
    source, meaning = partial(_planted_fouls, seat), "renju forbids some points to Black"
    return Skill(name, task, source, _pose_foul, _PATIENCE, applies_to=_is_renju, meaning=meaning)


def _is_renju(empty: Game) -> bool:
    return bool(empty.options["rule"] == "renju")


SKILLS = (
    _of_games("win", "complete five", _pose_win, "five stones in a row win"),
    _of_games("block", "block a four", _pose_block, "one stone short of five", _positions_to_block),
    _of_games("open_three", "answer an open three", _pose_open_three, "left alone, it wins in two"),
    _of_games("forced_win", "play out a forced win", _pose_forced_win, "no defence can stop it"),
    _of_fouls("avoid_foul", "escape, as Black, a four that it may not block", BLACK),
    _of_fouls("use_foul", "win, as White, by a four that Black may not block", WHITE),
)
