from collections import Counter

import numpy as np
import pytest

from jiumoku.envs import IllegalActionError, Jiu, Outcome
from tests.reference.jiu import PlainJiu, follow
from tests.support import padded, plane

BANS = ["stronger", "both", "none"]


def battle(picture, black=9, white=9, **options):
    """Black to move on 8 x 8, with spare stones out of the way to bring each side to a count."""
    rows = padded(picture, 8).split("/")
    for symbol, total, row in (("X", black, 5), ("O", white, 7)):
        spare = total - picture.count(symbol)
        assert 0 <= spare <= 8
        rows[row] = (symbol * spare).ljust(8, ".")
    return Jiu.from_diagram("/".join(rows), to_play=1, **options)


@pytest.mark.sweep
@pytest.mark.parametrize("ban", BANS)
@pytest.mark.parametrize("size", [6, (6, 10), (8, 6)])
def test_random_games_match_the_plain_rules(ban, size):
    rng = np.random.default_rng(0)
    for result in ["draw", "count"] * 4:
        game = Jiu(size, single_jump_ban=ban, quiet_limit=25, quiet_result=result)
        follow(game, PlainJiu(**game.options), rng)
        assert game.outcome()


@pytest.mark.sweep("14")
@pytest.mark.parametrize("size", [14, 18])
def test_a_large_game_matches_the_plain_rules(size):
    game = Jiu(size, quiet_limit=10)
    follow(game, PlainJiu(**game.options), np.random.default_rng(0), limit=5000)
    assert game.outcome()


@pytest.mark.sweep("both")
@pytest.mark.parametrize("ban", BANS)
def test_random_positions_match_the_plain_rules(ban):
    rng, endings = np.random.default_rng(1), Counter()
    for _ in range(300):
        board = rng.choice(list("XO."), (6, 6), p=rng.dirichlet([1.5, 1.5, 1]))
        diagram, seat = "\n".join(map("".join, board)), int(rng.integers(2))
        game = Jiu.from_diagram(diagram, seat, single_jump_ban=ban, quiet_limit=4)
        plain = PlainJiu(**game.options)
        plain.load(diagram, seat)
        follow(game, plain, rng, limit=30)
        endings[game.outcome() and game.outcome().reason] += 1
    assert set(endings) == {None, "too_few_stones", "no_legal_move", "quiet_limit"}


@pytest.mark.parametrize(("size", "centre"), [(14, [90, 105]), ((6, 10), [24, 35])])
def test_the_layout(size, centre):
    game = Jiu(size)
    assert (game.to_play, game.legal_actions()) == (0, centre)
    game.push(centre[1])
    assert (game.to_play, game.legal_actions()) == (1, centre[:1])
    while game.phase == "place":
        game.push(game.legal_actions()[0])
    half = game.size[0] * game.size[1] // 2
    assert (game.to_play, game.stone_counts()) == (1, (half - 1, half - 1))
    assert [n for n, x in enumerate(game.diagram().replace("\n", "")) if x == "."] == centre


def test_a_chain_may_stop_and_stops_by_itself_at_its_end():
    game = battle("XO.O")
    game.push(0)
    assert game.legal_actions() == [1, 8]
    game.push(1)
    assert (game.to_play, game.legal_actions()) == (1, [3, 64])
    game.push(3)
    assert (game.to_play, game.stone_counts()) == (0, (7, 9))


def test_a_chain_may_return_to_its_start():
    game = battle("XO/O.O/.O")
    game.push_turn("A1,A3,C3,C1,A1 TC-A2,B3,C2,B1")
    assert game.diagram().split()[:3] == ["X.......", "........", "........"]


def test_only_squares_at_the_final_point_count():
    game = battle("XO.X/..XX")
    game.push_turn("A1,A3 TC-A2 FC-H1")
    assert game.stone_counts() == (7, 9)
    game = battle("..../.XXO/.X.OX/..O")
    game.push_turn("C5,C3,E3 TC-C4,D3")
    assert game.stone_counts() == (7, 9)


def test_closing_a_square_again_captures_again_even_from_a_square():
    game = battle("XX....OO/X.X...OO")
    for turn in ["B3,B2 FC-A8", "H1,G1", "B2,B3", "G1,H1", "B3,B2 FC-A7"]:
        game.push_turn(turn)
    assert game.stone_counts() == (7, 9)


def test_removals_stop_when_no_enemy_stone_is_left():
    game = Jiu.from_diagram("XO.O.X/....O./....../....OX/.....X/....XX", 1, single_jump_ban="none")
    game.push_turn("A1,A3,A5,C5,E5 TC-A2,A4,B5,D5")
    assert game.outcome() == Outcome(1, "too_few_stones")


def test_flying_is_judged_at_the_start_of_the_turn():
    assert plane(battle("X/O", black=8), "own_flies").all()
    game = battle("XO.O")
    assert not plane(game, "own_flies").any()
    game.push(0)
    game.push(1)
    assert not plane(game, "opponent_flies").any()
    game.push(64)
    assert plane(game, "own_flies").all()
    game.push_turn("H1,D8")


def test_a_flying_side_chooses_between_a_jump_and_a_flight_to_the_same_point():
    for turn, white in [("A1,A3 TC-A2", 8), ("A1,A3", 9)]:
        game = battle("XO", black=8)
        game.push_turn(turn)
        assert game.stone_counts() == (white, 8)


@pytest.mark.parametrize(
    ("black", "white", "banned_under"),
    [(9, 9, []), (9, 8, ["stronger", "both"]), (8, 9, ["both"]), (8, 8, ["both"])],
)
@pytest.mark.parametrize("ban", BANS)
def test_single_jump_bans(black, white, banned_under, ban):
    lone, double = (battle(p, black, white, single_jump_ban=ban) for p in ("XO", "XO.O"))
    lone.push(0)
    assert (1 not in lone.legal_actions()) == (ban in banned_under)
    double.push(0)
    double.push(1)
    assert double.legal_actions() == ([3] if ban in banned_under else [3, 64])


def test_a_stone_whose_only_move_is_a_banned_jump_cannot_be_selected():
    with pytest.raises(IllegalActionError, match="A1 has no legal move"):
        battle("XO/O/O", white=8).push(0)


def test_a_side_with_no_legal_move_loses():
    game = Jiu.from_diagram("XXXXXX/XOOOOO/OOOOOO/O...../....../......", to_play=1)
    assert game.outcome() == Outcome(0, "no_legal_move")


@pytest.mark.parametrize(
    ("result", "white", "winner"), [("draw", 8, None), ("count", 8, 1), ("count", 9, None)]
)
def test_the_quiet_limit(result, white, winner):
    game = battle("X......O", white=white, quiet_limit=2, quiet_result=result)
    game.push_turn("A1,A2")
    assert (game.outcome(), plane(game, "quiet").mean()) == (None, 0.5)
    game.push_turn("A8,A7")
    assert (game.outcome(), game.to_play) == (Outcome(winner, "quiet_limit"), 1)


def test_a_capture_restarts_the_quiet_count():
    game = battle("X.O", quiet_limit=3)
    for turn in ["F1,E1", "A3,A2", "A1,A3 TC-A2"]:
        game.push_turn(turn)
    assert (game.outcome(), plane(game, "quiet").any()) == (None, False)


def test_planes_through_a_turn():
    def shown(game, seat=None):
        totals = game.observation(seat).sum(axis=(1, 2)).tolist()
        return {name: n for name, n in zip(game.planes, totals, strict=True) if n}

    assert shown(Jiu(8)) == {"board": 64, "to_play": 64, "layout": 64, "centre": 2}
    game = battle("XO.X/..XX")
    always = {"own": 9, "board": 64, "plays_black": 64, "to_play": 64}
    assert shown(game) == {**always, "opponent": 9}
    game.push(0)
    assert shown(game) == {**always, "opponent": 9, "selected": 1}
    game.push(1)
    under_way = {"selected": 1, "jumped": 1, "jumping": 64, "removing": 64, "removals_owed": 1}
    assert shown(game) == {**always, "opponent": 8, **under_way}
    assert shown(game, 0) == {"own": 8, "opponent": 9, "board": 64, **under_way}
    assert plane(game, "selected")[0, 2] == plane(game, "jumped")[0, 1] == 1
