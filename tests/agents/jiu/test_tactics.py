"""Positions with one right idea."""

import pytest

from jiumoku import agents
from jiumoku.envs import Jiu
from tests.reference.jiu import PlainJiu, squares_holding
from tests.support import padded, play_out, random_play

THEIR_DALIAN = "O.OO..../OOOO..../......../.......O/XX....../X.X...../X.X.X.X./.X.X...O"
ONE_STONE_FROM_FLYING = "X.XX..X./XXXX.X.X/....X.X./X.X...../......../OO..O.O./O....O.O/...O..O."


def play_turn(game, spec):
    agent, seat = agents.make(spec, seed=0), game.to_play
    game = game.copy()
    while game.to_play == seat:
        game.push(agent.act(game))
    return game


def most_captures(game):
    plain = PlainJiu(**game.options)
    plain.load(game.diagram(), game.to_play)
    own, enemies = plain.stones[game.to_play], len(plain.stones[1 - game.to_play])
    return max(
        min(enemies, len(jumped) + len(squares_holding(own - {move[0]} | {end}, end)))
        for move, (end, jumped) in plain.moves.items()
    )


@pytest.mark.sweep("both")
@pytest.mark.parametrize("ban", ["stronger", "both", "none"])
def test_tactical_captures_the_most_it_can(ban):
    seen = set()
    for seed in range(4):
        for game in random_play(Jiu(8, single_jump_ban=ban, quiet_limit=10), seed):
            if game.phase == "select":
                taken = sum(game.stone_counts()) - sum(play_turn(game, "tactical").stone_counts())
                assert taken == most_captures(game), game
                seen.add(taken)
    assert seen >= {0, 1, 2, 3}


@pytest.mark.parametrize("spec", ["tactical", "greedy", "alphabeta:nodes=500", "alphabeta:depth=2"])
def test_a_board_with_countless_chains_does_not_stall_it(spec):
    rows = [".O" * 9 if row % 2 == 0 else "O." * 9 for row in range(18)]
    rows[8] = rows[8][:8] + "X" + rows[8][9:]
    rows[17] = "X" * 18
    game = Jiu.from_diagram("/".join(rows), to_play=1)
    assert game.stone_counts()[0] - play_turn(game, spec).stone_counts()[0] >= 20


@pytest.mark.parametrize("spec", ["greedy", "alphabeta:nodes=2000,weights=fitted"])
def test_it_removes_a_stone_of_the_enemys_dalian(spec):
    game = Jiu.from_diagram(THEIR_DALIAN, 1)
    after = play_turn(game, spec)
    assert "".join(after.diagram().split()[:2]).count("O") == 6


def test_the_search_captures_rather_than_let_the_quiet_limit_draw():
    game = Jiu.from_diagram(padded("XX...O/X.X//XXX.XO/.....O/OO", 6), 1, quiet_limit=1)
    assert "FC" in play_turn(game, "alphabeta:depth=1").turns()[0]


_SEARCHES = ["alphabeta:nodes=3000", "alphabeta:depth=3"]
_CLASSICAL = [*(f"{spec},weights=fitted" for spec in _SEARCHES), f"{_SEARCHES[0]},weights=designed"]
searchers = pytest.mark.parametrize("spec", _SEARCHES + _CLASSICAL)
# The learned patterns put off these captures and blocks, so they are judged by their results.
classical_searchers = pytest.mark.parametrize("spec", _CLASSICAL)


def battle(picture, **options):
    """Black to play in the top of a full-size board. Packed stripes below keep both from flying."""
    return Jiu.from_diagram(padded(picture, 9, 14) + ("/" + "XO" * 7) * 5, 1, **options)


def captured(game, after):
    victim = 1 - game.to_play
    return game.stone_counts()[victim] - after.stone_counts()[victim]


def can_close_a_square(game):
    plain = PlainJiu(**game.options)
    plain.load(game.diagram(), game.to_play)
    return plain.can_close_square()


@searchers
def test_it_follows_a_long_chain_past_its_dead_ends(spec):
    game = battle("XO.O.O/O.O.O/...O.O/....O.O/.....O")
    assert captured(game, play_turn(game, spec)) == most_captures(game) >= 6


@pytest.mark.parametrize("spec", ["alphabeta:nodes=3000", "alphabeta", *_CLASSICAL])
def test_it_stops_a_chain_early_to_close_squares(spec):
    game = battle("..XX/XO.X/..O//..O/..O")  # a second jump would be taken, before the square
    assert play_turn(game, spec).turns()[0].startswith("B1,B3 TC-B2 FC-")


@classical_searchers
def test_it_runs_a_dalian_turn_after_turn(spec):
    game = battle("X.XX/XXXX//" + "/......O..O..O" * 2)
    for _ in range(4):
        game = play_turn(game, spec)
        assert game.turns()[-1].startswith(("A3,A2 FC", "A2,A3 FC"))
        # White idles with a stone that is not among the stripes.
        stone = next(point for point in game.legal_actions() if point < 9 * 14)
        game.push(stone)
        game.push(game.legal_actions()[-1])


@classical_searchers
def test_it_blocks_a_dalian(spec):
    game = battle("..X/.O.OO/.OOOO")
    assert play_turn(game, spec).turns() == ["A3,B3"]


@searchers
def test_it_removes_the_one_stone_that_spoils_two_gates(spec):
    game = battle("XX...OO.O/X.X...OO/.....O")
    assert can_close_a_square(Jiu.from_diagram(game.diagram(), 0))
    assert not can_close_a_square(play_turn(game, spec))


@searchers
def test_it_removes_the_plug_of_its_own_dalian(spec):
    game = battle("XOXX...XX/XXXX...X.X")
    assert play_turn(game, spec).turns()[0].endswith("FC-A2")


@searchers
def test_it_comes_back_by_flying(spec):
    game = Jiu.from_diagram(
        "O.O.O.O./.......O/.XX...../.XXX...O/..X...../.......O/O.O.O.O./.O.O.O.O", 1
    )
    assert game.stone_counts() == (15, 6)
    players = [agents.make("greedy", seed=0), agents.make(spec, seed=0)]
    assert play_out(game, players).outcome().winner == 1


@pytest.mark.parametrize("diagram", [THEIR_DALIAN, ONE_STONE_FROM_FLYING])
def test_the_patterns_win_where_a_hasty_capture_lets_the_other_fly(diagram):
    specs, wins = ("alphabeta:nodes=2000,weights=fitted", "alphabeta:nodes=2000"), 0
    for seed in range(5):
        players = [agents.make(spec, seed=seed) for spec in specs]
        wins += play_out(Jiu.from_diagram(diagram, 1), players).outcome().winner == 1
    assert wins >= 3


@classical_searchers
def test_it_breaks_the_gate_with_the_capture_that_lets_the_other_fly(spec):
    game = Jiu.from_diagram(ONE_STONE_FROM_FLYING, 1)
    assert game.stone_counts()[0] == 9
    after = play_turn(game, spec)
    assert captured(game, after) == 1
    assert not can_close_a_square(after)


@searchers
def test_it_makes_a_second_dalian_when_that_wins(spec):
    game = battle("X.XX..X.XX/XXXX..XXX/.........X", victory="double_dalian")
    assert play_turn(game, spec).outcome() == (1, "double_dalian")


@searchers
def test_it_walks_the_last_stones_into_a_formation(spec):
    picture = ".XXXX/.XX.X/X.XX/.XX//X..X"
    game = battle(picture, victory="formation", formations=["goldfish"])
    players = [agents.make("random", seed=0), agents.make(spec, seed=0)]
    assert play_out(game, players).outcome() == (1, "formation")
    assert len(game.turns()) <= 11


@pytest.mark.parametrize("weights", ["fitted", "designed"])
def test_it_fills_a_line_when_that_captures(weights):
    spec = f"alphabeta:nodes=3000,weights={weights}"
    game = battle("XXXXX.XXXXXXXX/.....X/.....O//..OO..OO", line_captures=True)
    assert captured(game, play_turn(game, spec)) == 2


@pytest.mark.parametrize("spec", ["alphabeta:nodes=1", "alphabeta:nodes=4", "greedy"])
def test_the_smallest_search_still_takes_what_is_offered(spec):
    game = battle("XO.O.O")
    assert captured(game, play_turn(game, spec)) == 3


@pytest.mark.parametrize(
    ("diagram", "victory"),
    [
        (".X...XX./......X./......../X.X...../XX.X..../XOOX..XX/.OO...XX/........", "capture"),
        (
            "OXOXO.OX.O/XXOX....O./OOOX..O..X/XOX..XXXXX/XX...XXXXO/"
            "XOOO.XX..X/OOOO...OXO/OOO.X.XXXO/XOXXXXXOOO/OXXX.XXOOO",
            "double_dalian",
        ),
    ],
)
def test_it_finds_the_rare_turn_that_does_not_lose_at_once(diagram, victory):
    for seed in range(3):
        game = Jiu.from_diagram(diagram, 0, victory=victory)
        agent = agents.make("alphabeta", seed=seed)
        while game.to_play == 0:
            game.push(agent.act(game))
        assert not play_turn(game, "greedy").outcome()


def test_a_small_search_takes_a_win_that_ranks_low():
    diagram = (
        "O.OXO..X..X.../XX.XXX...X...X/OXXXXXX..X.X../X.......OXXOXX/.OO...O..XX.OX/"
        "OXOXXXOX..O..O/X.XO..O...X.../XX.....O....O./OXX.X.XX.XX.XX/O.O..O..XXX.OX/"
        ".........O.O.X/....XO..O....O/X...XO.O.X.X../OX...X.OX..OXO"
    )
    game = Jiu.from_diagram(diagram, 1, victory="double_dalian")
    assert play_turn(game, "alphabeta:nodes=1000").outcome() == (1, "double_dalian")


def test_it_steps_out_of_a_standing_formation_and_back():
    diagram = (
        "OOXXOO...OX.XO/XOXX...XXXXO.X/OOXXXXXXXXXXOO/OOXXXXX.XXXXOO/OXX..O..XX.XXO/"
        "X.OX..XX.XX.XX/OOXO..OXXXX.../XXO.O..X.XXOXO/XX..XX..XXXO../X.O.XXXXXXXO.O/"
        ".OXXXX...XX..X/O..XX.....XXOO/.O.....O..OXOO/O.O...O.X.OOOO"
    )
    game = Jiu.from_diagram(diagram, 1, victory="formation")
    for spec in ("alphabeta:nodes=1000", "random", "alphabeta:nodes=1000"):
        game = play_turn(game, spec)
    assert game.outcome() == (1, "formation")


def test_a_huge_evaluation_is_no_forced_win(tmp_path):
    agents.Weights("jiu", {"stones": 10_000}).save(tmp_path / "huge.json")
    game = Jiu.from_diagram(padded("X.X.X.X.X.X.X/.X.X.X//X.X.X.X.X.X.X/////O.O.O.O.O", 14), 1)
    analysis = agents.make(f"alphabeta:depth=1,weights={tmp_path / 'huge.json'}").analyse(game)
    assert analysis.score > 24_000
    assert analysis.ends_in is None
