"""The learned patterns: kept up to date, alike under symmetry, and used only where they belong."""

import hashlib

import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents.jiu.engine import GENERATIONS, JiuEngine
from jiumoku.agents.jiu.evaluation import patterns
from jiumoku.agents.jiu.evaluation.knowledge import FIRST_PATTERNS, load_patterns, save_patterns
from jiumoku.agents.jiu.evaluation.nnue import Accumulator, network_lead
from jiumoku.agents.jiu.search.moves import list_moves
from jiumoku.agents.jiu.search.sequences import rerank
from jiumoku.agents.search.scores import MOVE_BITS
from jiumoku.envs import Jiu, symmetries
from jiumoku.envs.core.board import ROW_STEP
from tests.support import ROOT, play_out, random_play

KNOWLEDGE = JiuEngine(None, **GENERATIONS[-1])._knowledge(Jiu()._structs)[0]


def lead(game, accumulator=None):
    accumulator = Accumulator.zeros() if accumulator is None else accumulator
    return network_lead(accumulator[0], KNOWLEDGE["network"], game._structs[0])


def plain_windows(game):
    """Each point's window as text, with a blank for a point off the board or a hole."""
    board = np.array([list(row) for row in game.diagram().split()])
    if game.phase == "place":
        row, column = np.array(game.size) // 2
        board[[row - 1, row], [column - 1, column]] = " "
    board = np.pad(board, 1, constant_values=" ")
    for row, column in np.ndindex(game.size):
        yield row * ROW_STEP + column, "".join(board[row : row + 3, column : column + 3].ravel())


@pytest.mark.parametrize("size", [6, (6, 18), (18, 8)])
def test_an_accumulator_kept_up_to_date_is_the_same_as_a_fresh_one(size):
    kept, numbers, texts = Accumulator.zeros(), {}, {}
    games = [game.copy() for game in random_play(Jiu(size, quiet_limit=10), seed=0)]
    for game in games + games[::-37]:  # and back, by leaps
        fresh = Accumulator.zeros()
        assert lead(game, kept) == lead(game, fresh)
        assert (kept["sums"] == fresh["sums"]).all()
        for cell, text in plain_windows(game) if game.turn_count % 9 == 0 else ():
            number = kept["patterns"][0, cell, 0]
            assert (numbers.setdefault(text, number), texts.setdefault(number, text)) == (
                number,
                text,
            )
    assert len(numbers) > 150


def test_the_classes_are_as_many_as_declared():
    classes = patterns.classes()
    assert classes[: patterns.BATTLE_PATTERNS].max() + 1 == patterns.BATTLE_CLASSES
    assert classes.max() + 1 == patterns.CLASSES


def learned_ranks(game):
    accumulator, moves = Accumulator.zeros(), np.zeros(10_000, np.int64)
    moves = moves[: list_moves(game._structs[0], moves)]
    lead(game, accumulator)
    rerank(accumulator[0], KNOWLEDGE["sequences"], game._structs[0], moves)
    return sorted(moves >> MOVE_BITS), accumulator["sums"].tolist()


def test_turned_boards_have_the_same_traits_and_ranks():
    images, phases = [(symmetry, Jiu(8)) for symmetry in symmetries(Jiu(8))], set()
    for step, game in enumerate(random_play(Jiu(8), seed=1)):
        for symmetry, image in images if step else ():
            image.push(int(symmetry.action(game.history[-1])))
        if step % 5 == 0 and game.phase != "chain":
            assert all(learned_ranks(image) == learned_ranks(game) for _, image in images)
            phases |= {game.phase} if len(set(learned_ranks(game)[0])) > 1 else set()
    assert phases >= {"place", "select", "remove"}


def test_swapping_the_colours_leaves_the_movers_evaluation():
    for game in random_play(Jiu(8, quiet_limit=20), seed=2):
        if game.phase == "select":
            swapped = game.diagram().translate(str.maketrans("XO", "OX"))
            assert lead(Jiu.from_diagram(swapped, 1 - game.to_play)) == lead(game)


@pytest.mark.parametrize(
    ("spec", "options", "is_learned"),
    [
        ("alphabeta:nodes=9", {}, True),
        ("alphabeta:nodes=9,weights=fitted", {}, False),
        ("alphabeta:nodes=9,style=attack", {}, False),
        ("alphabeta:nodes=9", {"victory": "double_dalian"}, False),
        ("alphabeta:nodes=9", {"line_captures": True}, False),
    ],
)
def test_where_the_layout_is_judged_by_patterns(spec, options, is_learned):
    game = Jiu(**options)
    for point in ["G7", "H8", "G8", "F8", "F7", "H7"]:
        game.push_turn(point)
    terms = agents.make(spec).analyse(game).terms
    assert ("patterns" in [term.name for term in terms]) == is_learned
    assert (sum(term.score for term in terms) == lead(game)) == is_learned


@pytest.mark.slow
def test_it_beats_the_classical_engine_from_even_endgames():
    rng, wins = np.random.default_rng(0), 0
    for _ in range(15):
        points = rng.permutation([*"XO" * 18, *"." * 160]).reshape(14, 14)
        for seat in range(2):
            specs = ("alphabeta:nodes=200", "alphabeta:nodes=300,weights=fitted")
            players = [agents.make(spec, seed=0) for spec in specs][:: -1 if seat else 1]
            game = play_out(Jiu.from_diagram("/".join(map("".join, points))), players)
            wins += game.outcome().winner == seat
    assert wins >= 20


@pytest.mark.slow
def test_the_second_generation_beats_the_first():
    wins = 0
    for seed in range(16):
        specs = ("alphabeta:nodes=300", "alphabeta:nodes=400,generation=1")
        players, seat = [agents.make(spec, seed=seed) for spec in specs], seed % 2
        wins += play_out(Jiu(), players[:: -1 if seat else 1]).outcome().winner == seat
    assert wins >= 11


def test_the_generations_patterns_never_change():
    """Levels play by them. The first is also the fixture of its format's version 1."""
    names = {options[key] for options in GENERATIONS for key in ("patterns", "traditional")}
    files = [(ROOT / "agents" / "data" / name).read_bytes() for name in sorted(names)]
    digests = [hashlib.sha256(file).hexdigest()[:12] for file in files]
    assert digests == ["2325bfe17708", "f7b97ddd4066", "f5e0ca66f766"]


def test_a_file_is_read_back_unless_its_version_is_newer(tmp_path, monkeypatch):
    file, shipped = str(tmp_path / "mine.npz"), load_patterns(FIRST_PATTERNS)
    save_patterns(file, shipped)
    np.testing.assert_equal(load_patterns(file), shipped)
    with monkeypatch.context() as patch:
        patch.setattr("jiumoku.agents.jiu.evaluation.knowledge.VERSION", 2)
        save_patterns(file, shipped)
    with pytest.raises(ValueError, match="version"):
        load_patterns(file)
