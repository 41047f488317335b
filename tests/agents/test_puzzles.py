"""The puzzles' verdicts, against the rules as the tests write them."""

from functools import partial
from itertools import islice

import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.agents.gomoku.spans import gaps
from jiumoku.agents.puzzles import find_puzzles, practice_puzzles, skills_for, take_turn
from jiumoku.envs import Gomoku
from jiumoku.envs.core.game import after
from jiumoku.envs.core.symmetry import symmetries
from tests.reference import proofs
from tests.reference.jiu import PlainJiu


def skill_of(empty, name):
    return next(skill for skill in skills_for(empty) if skill.name == name)


def puzzles_of(spec, name, count):
    empty = arena.make_game(spec)
    found = find_puzzles(skill_of(empty, name), empty, np.random.default_rng(0))
    puzzles = list(islice(found, count))
    assert len({puzzle.game.key() for puzzle in puzzles}) == count
    return puzzles


def accepts(puzzle, actions):
    return puzzle.attempt(lambda game: [game.push(action) for action in actions]) is None


@pytest.mark.parametrize("rule", ["freestyle", "standard", "renju"])
def test_just_the_moves_that_make_or_stop_five_are_accepted(rule):
    for name in ("win", "block"):
        for puzzle in puzzles_of(f"gomoku:size=8x10,rule={rule}", name, 4):
            game = puzzle.game
            right = proofs.five_points(proofs.plain_gomoku(game), game.to_play ^ (name == "block"))
            assert [action for action in game.legal_actions() if accepts(puzzle, [action])] == right


@pytest.mark.sweep("size=9")
@pytest.mark.parametrize("game", ["gomoku:size=9", "gomoku:size=11,rule=standard"])
def test_about_half_the_fours_must_be_blocked_by_a_side_with_an_open_three(game):
    def has_open_three(board):
        seat = board.to_play
        laters = (after(board, [point]) for point in gaps(board, seat, 3))
        return any(
            len(proofs.five_points(proofs.plain_gomoku(later), seat)) > 1 for later in laters
        )

    assert 13 <= sum(has_open_three(puzzle.game) for puzzle in puzzles_of(game, "block", 40)) <= 27


@pytest.mark.sweep("standard")
@pytest.mark.parametrize(("rule", "name"), [("standard", "open_three"), ("renju", "avoid_foul")])
def test_a_quiet_defence_is_accepted_just_if_it_leaves_no_win_in_two(rule, name):
    (puzzle,) = puzzles_of(f"gomoku:size=7,rule={rule}", name, 1)
    seat, verdicts = puzzle.game.to_play, set()
    for action in [*puzzle.answers()[0], *puzzle.game.legal_actions()[::9]]:
        plain = proofs.plain_gomoku(after(puzzle.game, [action]))
        if not proofs.five_points(plain, seat):
            is_lost = proofs.wins_gomoku_within(plain, 1 - seat, 3, {})
            assert accepts(puzzle, [action]) != is_lost
            verdicts.add(is_lost)
    assert verdicts == {False, True}


@pytest.mark.parametrize(("then", "is_solved"), [("g8", True), ("o1", False)])
def test_a_four_only_puts_off_the_answer_to_a_three(then, is_solved):
    game = Gomoku()
    for move in ["a1", "h8", "a2", "i8", "a3", "j8"]:
        game.push_turn(move)

    puzzle, moves = skill_of(game, "open_three").pose(game), iter(["a4", then])
    assert (puzzle.attempt(lambda game: game.push_turn(next(moves))) is None) == is_solved


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("gomoku:size=9", "forced_win"),
        ("gomoku:size=9,rule=renju", "use_foul"),
        ("jiu:size=6", "won_endgame"),
    ],
)
def test_a_proved_win_must_be_played_to_its_end(spec, name):
    def by_proof(game):
        game.push((line := agents.solve(game, 200_000).line).pop(0))
        while game.is_mid_turn():
            game.push(line.pop(0))

    puzzles, chance = puzzles_of(spec, name, 4), partial(take_turn, agents.make("random", seed=0))
    assert [puzzle.attempt(by_proof) for puzzle in puzzles] == [None] * 4
    misses = list(filter(None, (puzzle.attempt(chance) for puzzle in puzzles)))
    assert len(misses) >= 3
    for game, _, (answer,) in misses:
        later = after(game, answer)
        assert (later.outcome() or agents.solve(later)).winner == game.to_play


def every_turn(game):
    for action in game.legal_actions():
        later = after(game, [action])
        yield from every_turn(later) if later.is_mid_turn() else [later]


@pytest.mark.parametrize("name", ["capture", "square", "longest_chain", "stop_square"])
def test_jius_tasks_decide_the_game(name):
    (puzzle,) = puzzles_of("jiu:size=6", name, 1)
    game, verdicts = puzzle.game, set()
    for later in every_turn(game):
        plain = PlainJiu(**game.options)
        plain.load(game.diagram(), game.to_play)
        for action in later.history:
            plain.push(action)
        if name == "stop_square":
            is_right = not proofs.wins_jiu_within(plain, 1 - game.to_play, 1)
        else:
            is_right = proofs.wins_jiu_within(plain, game.to_play, 0)
        assert accepts(puzzle, later.history) == is_right
        verdicts.add(is_right)
    assert verdicts == {False, True}


@pytest.mark.sweep("renju", "jiu:size=6")
@pytest.mark.parametrize(
    "spec",
    ["gomoku", "gomoku:rule=standard", "gomoku:rule=renju", "gomoku:size=9", "jiu", "jiu:size=6"],
)
def test_every_shipped_win_is_proved_for_the_side_that_is_set_it(spec):
    empty = arena.make_game(spec)
    names = {skill.name for skill in skills_for(empty)} & {"forced_win", "use_foul", "won_endgame"}
    for name in names:
        puzzles = practice_puzzles(name, empty)
        for index in range(len(puzzles) // len(symmetries(empty))):
            game = puzzles.game(index)
            assert agents.solve(game, 3000).winner == game.to_play, game.diagram()
    assert names
