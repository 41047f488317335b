import operator
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pettingzoo
import pytest

from jiumoku.envs import IllegalActionError, Jiu, Outcome
from jiumoku.envs.core.board import NO_CELL, cell_at
from jiumoku.envs.jiu.movement import removals_earned
from jiumoku.envs.jiu.victories import can_close_square
from jiumoku.envs.records import RecordError, read_records, write_records
from tests.reference.jiu import FORMATIONS, PlainJiu, follow, marked, orientations
from tests.support import padded, plane, snapshot

BANS = ["stronger", "both", "none"]
FAR_OFF = "O.O.O.O."


def black_to_play(picture, rows=8, columns=None, **options):
    return Jiu.from_diagram(padded(picture, rows, columns), to_play=1, **options)


def near_banner(**options):
    """The banner wants a step from F4 to E4, which closes a square too."""
    picture = f"XX.X./XXXX./.XX../XX.XX/....X/...X//{FAR_OFF}"
    return black_to_play(picture, **{"victory": "formation"} | options)


def near_two_dalian(white=f"{FAR_OFF}/.O", **options):
    """Black's second dalian wants a step from D5 to D4."""
    picture = f"X.XX/XXXX//X.X.X/XXXX//{white}"
    return black_to_play(picture, 12, 8, **{"victory": "double_dalian"} | options)


WINS = pytest.mark.parametrize(
    ("start", "turn", "reason"),
    [(near_banner, "F4,E4", "formation"), (near_two_dalian, "D5,D4 FC-G1", "double_dalian")],
)


def plain_twin(game):
    plain = PlainJiu(**game.options)
    plain.load(game.diagram(), game.to_play)
    return plain


def random_game(board, seat, **options):
    return Jiu.from_diagram("/".join(map("".join, board)), seat, **options)


def plant(board, pattern, rng):
    """Put a pattern anywhere, in any orientation, and return its stones."""
    rows = orientations(pattern)[rng.integers(len(orientations(pattern)))]
    top, left = rng.integers(np.subtract(board.shape, (len(rows), len(rows[0]))) + 1)
    board[top : top + len(rows), left : left + len(rows[0])] = list(map(list, rows))
    return sorted(marked(rows, "X", top, left))


def test_a_formation_wins_at_once_before_any_removal():
    game = near_banner()
    with pytest.raises(IllegalActionError, match="the banner wins at once, with no removal"):
        game.push_turn("F4,E4 FC-H1")
    before = snapshot(game)
    game.push_turn("F4,E4")
    assert (game.outcome(), game.stone_counts()) == (Outcome(1, "formation"), (4, 15))
    assert (game.to_play, game.phase, game.turns()) == (0, "select", ["F4,E4"])
    assert not plane(game, "removals_owed").any()
    assert "Black wins: formation, the banner" in str(game)
    assert len(game.scene().winning_stones) == 15
    game.pop()
    game.pop()
    assert snapshot(game) == before


@pytest.mark.parametrize(
    "options", [{"victory": "capture"}, {"formations": "goldfish"}, {"victory": "double_dalian"}]
)
def test_only_a_chosen_formation_wins(options):
    game = near_banner(**options)
    game.push_turn("F4,E4 FC-H1")
    assert game.outcome().reason == "too_few_stones"


def test_a_formation_needs_the_moved_stone_and_empty_gaps():
    for picture, turn in [
        ("XX.X./XXXX./.XX../XX.XX/...XX/.....X", "F6,F7"),
        ("XX.X./XXXX./.XX.X/XX.XX/...XX", "C5,C6"),
        ("XX.XO/XXXX./.XX../XX.XX/....X/...X", "F4,E4 FC-A5"),
    ]:
        rows = padded(picture, 7, 8)
        game = Jiu.from_diagram(f"{rows}/{FAR_OFF}", 1, victory="formation")
        game.push_turn(turn)
        assert game.outcome() is None


def test_a_chain_builds_a_formation_only_where_it_stops():
    picture = f"XX.X./XXXX./.XX../XX.XX/.XO.X/...O//{FAR_OFF}"
    for turn, outcome in [("E2,E4 TC-E3", Outcome(1, "formation")), ("E2,E4,G4 TC-E3,F4", None)]:
        game = black_to_play(picture, victory="formation", single_jump_ban="none")
        game.push_turn(turn)
        assert game.outcome() == outcome


@pytest.mark.parametrize(("formations", "is_drawn"), [("banner", True), ("banner+lhasa", False)])
def test_it_is_a_draw_when_both_sides_are_too_small(formations, is_drawn):
    picture = padded("XXXXXXXX/XXXXXX//OX///O.O.O", 8)
    game = Jiu.from_diagram(picture, 0, victory="formation", formations=formations)
    assert (game.outcome(), game.stone_counts()) == (None, (4, 15))
    game.push_turn("D1,D3 TC-D2")
    assert game.outcome() == (Outcome(None, "no_formation_possible") if is_drawn else None)


def test_too_few_stones_loses_even_where_no_formation_is_possible():
    assert black_to_play("XXXX/OOO", victory="formation").outcome() == (1, "too_few_stones")


def test_two_dalian_win_after_the_removals_and_before_the_quiet_limit():
    game = near_two_dalian()
    game.push(28)
    game.push(27)
    assert (game.outcome(), game.phase) == (None, "remove")
    game.push(48)
    assert (game.outcome(), game.to_play) == (Outcome(1, "double_dalian"), 0)
    assert len(set(game.scene().winning_stones)) == 14

    picture = f"X.XX/XXXX//X.XX/XXXX...X//{FAR_OFF}"
    game = black_to_play(picture, victory="double_dalian", quiet_limit=1)
    assert game.outcome() is None
    game.push_turn("E8,D8")
    assert game.outcome() == Outcome(1, "double_dalian")


@pytest.mark.parametrize(
    ("black", "wins"),
    [
        ("X.XXX.XX/XXXXXXXX", True),
        ("X.XX.X/XXXXXX", False),  # they share a square
        ("XXXX/X.XX/XX.X/XXXX", True),
        ("X.XX/XXXX", False),
        ("XOXX/XXXX//X.XX/XXXX", False),
    ],
)
def test_the_two_dalian_share_no_stone(black, wins):
    diagram = f"{padded(black, 7, 8)}/{FAR_OFF}"
    assert bool(Jiu.from_diagram(diagram, 0, victory="double_dalian").outcome()) == wins


@pytest.mark.parametrize(
    ("white", "flies", "can_close"),
    [
        ("OO/O.O", False, True),  # by a step
        ("OO/O", False, False),  # no stone comes from outside the square
        ("OO/O", True, True),  # by flying
        ("OO/OO", False, False),  # it must be opened first
        ("OO/O.XO", False, True),  # by a jump
        ("OO/O.X./...X/...O", False, True),  # by a chain
        ("OO/O.XX/...X/...O", False, False),
        ("OO/OOX./.X.X/..X.", False, True),  # by a chain that comes back
        ("OO/OOX./.X.X", False, False),
    ],
)
def test_any_move_that_closes_a_square_holds_off_two_dalian(white, flies, can_close):
    spare = "O.O.O.O." if flies else "O.O.O.O./.O.O.O.O/O.O.O.O."
    diagram = f"{padded(white, 6, 8)}/{padded(f'X.XXX.XX/XXXXXXXX//{spare}', 6, 8)}"
    game = Jiu.from_diagram(diagram, 0, victory="double_dalian")
    assert game.outcome() == (None if can_close else Outcome(1, "double_dalian"))


@pytest.mark.sweep("both")
@pytest.mark.parametrize("ban", BANS)
def test_closing_moves_match_the_plain_rules(ban):
    rng, answers = np.random.default_rng(0), Counter()
    for _ in range(1200):
        board = rng.choice(list("XO."), (6, 6), p=[0.3, 0.1, 0.6])
        # White stones where Black jumps from the even points, for long chains and loops.
        is_edge = np.indices(board.shape).sum(axis=0) % 2 == 1
        board[is_edge & (rng.random(board.shape) < rng.random() * 0.6)] = "O"
        game = random_game(board, 1, single_jump_ban=ban)
        if not game.outcome():
            before, plain = bytes(game._state), plain_twin(game)
            for by_flight in (False, game.flies(1)):
                expected = plain.can_close_square(by_flight)
                assert can_close_square(game._structs[0], by_flight) == expected, game
            assert bytes(game._state) == before
            answers[expected] += 1
    assert min(answers[True], answers[False]) > 50


@pytest.mark.parametrize(
    ("black", "can_close"),
    [
        ("XX/X.OX", False),
        ("XX/X.OXO./...O.O/....O.", True),  # round a loop first
        ("XX/X/.O/..OX", True),  # two jumps
        ("XX/X.OX/.O.O/..O.", True),  # the long way round
    ],
)
def test_a_banned_single_jump_closes_nothing(black, can_close):
    picture = f"{padded(black, 5, 8)}/X.X.X.X./.X.X.X.X//OOO"
    game = black_to_play(picture, 10, 8)
    assert can_close_square(game._structs[0], False) == can_close
    assert plain_twin(game).can_close_square() == can_close


def test_a_board_of_countless_chains_is_judged():
    board = np.where(np.indices((18, 18)).sum(axis=0) % 2, "X", ".")
    board[0, 0] = board[1, 1] = board[3, 3] = board[5, 5] = "O"
    board[16:, :8] = [list("X.XXX.XX"), list("XXXXXXXX")]
    assert random_game(board, 0, victory="double_dalian").outcome() == (1, "double_dalian")


def owed_after(picture, actions, rows=6, columns=8, **options):
    """Black's removals, with five White stones in the far corner."""
    diagram = padded(picture, rows, columns)[:-5] + "OOOOO"
    game = Jiu.from_diagram(diagram, 1, single_jump_ban="none", **options)
    for action in actions:
        game.push(action)
    return plane(game, "removals_owed").sum()


@pytest.mark.parametrize(
    ("picture", "actions", "owed"),
    [
        ("XXXXXXX./.......X", [15, 7], 2),
        ("X/X/X/X/X/.X", [41, 40], 2),
        ("X.XXXXXX/.O/.X", [17, 9], 2),  # by a jump
        ("XXXXX.../.....X", [13, 5], 0),  # as long as a column, but not a whole row
        ("XXXXXXX./.X", [6, 7], 0),  # along the row
        ("XXXXXXXX/.X", [9, 10], 0),  # the moved stone is not in it
    ],
)
def test_a_full_row_or_column_removes_two(picture, actions, owed):
    assert owed_after(picture, actions, line_captures=True) == owed
    assert owed_after(picture, actions) == 0


def test_a_line_adds_to_the_squares():
    picture, flight = "XXXXX./....XX//X", [18, 5]
    assert owed_after(picture, flight, 8, 6) == 1
    assert owed_after(picture, flight, 8, 6, line_captures=True) == 3


def test_a_row_and_a_column_earn_two_each():
    """The 2020 book's figure, with its four squares."""
    game = black_to_play("...X/...X/..XXX/XXX.XXXX/..XXX/OOOXOOO/...X/OOOXOOO", line_captures=True)
    assert removals_earned(game._structs[0], cell_at(3, 3), NO_CELL) == 8


@pytest.mark.parametrize("size", [(6, 6), (6, 18)], ids=str)
def test_no_legal_move_fills_a_row_and_a_column(size):
    """Which is why the games stored when a move was paid for one line at most need no migration."""
    rng, lines = np.random.default_rng(0), Counter()
    for _ in range(100):
        board, (row, column) = rng.choice(list("XO."), size, p=[0.1, 0.3, 0.6]), rng.integers(size)
        board[row] = board[:, column] = "X"
        board[row - 1, column], board[row, column] = rng.choice(list("XO")), "."
        plain = plain_twin(random_game(board, 1, single_jump_ban="none"))
        for move, (end, _) in plain.moves.items():
            own = plain.stones[1] - {move[0]} | {end}
            lengths = (sum(point[axis] == end[axis] for point in own) for axis in (1, 0))
            lines[sum(map(operator.eq, lengths, size))] += 1
    assert lines.keys() == {0, 1}


def test_line_captures_in_notation_stop_when_no_enemy_stone_is_left():
    game = black_to_play("X.XXXXXX/.O/..O.O.OX/O", line_captures=True, single_jump_ban="none")
    with pytest.raises(IllegalActionError, match="earns 1 removal, but FC lists 0"):
        game.push_turn("C8,C6,C4,C2,A2 TC-C7,C5,C3,B2")
    game.push_turn("C8,C6,C4,C2,A2 TC-C7,C5,C3,B2 FC-D1")
    assert game.stone_counts() == (0, 8)


@pytest.mark.sweep("goldfish", "lhasa")
@pytest.mark.parametrize("name", FORMATIONS)
def test_building_each_formation_matches_the_plain_rules(name):
    rng, wins = np.random.default_rng(0), 0
    for trial in range(40):
        board = rng.choice(list("XO."), (8, 8), p=[0.15, 0.35, 0.5])
        stones = plant(board, FORMATIONS[name][trial % len(FORMATIONS[name])], rng)
        end = stones[rng.integers(len(stones))]
        start = tuple(np.add(end, [(0, 1), (1, 0), (0, -1), (-1, 0)][trial % 4]) % 8)
        board[start], board[end] = "X", "."
        game = random_game(board, 1, victory="formation", formations=["auspicious", "lhasa"])
        plain = plain_twin(game)
        if (start, end) in plain.moves and not plain.outcome:
            for action in (start[0] * 8 + start[1], end[0] * 8 + end[1]):
                game.push(action)
                plain.push(action)
            wins += game.outcome() == (1, "formation")
        follow(game, plain, rng, limit=4)
    assert wins >= 5


@pytest.mark.sweep("stronger")
@pytest.mark.parametrize("ban", BANS)
def test_planted_dalian_and_lines_match_the_plain_rules(ban):
    rng, seen = np.random.default_rng(0), Counter()
    for _ in range(100):
        board = rng.choice(list("XO."), (6, 8), p=rng.dirichlet([3, 3, 3]))
        board[rng.integers(6)] = board[:, rng.integers(8)] = "X"
        for pattern in rng.choice(["X.XX/XXXX", "XX../XX.X/..XX"], 2):
            plant(board, pattern, rng)
        game = random_game(
            board, 1, victory="double_dalian", line_captures=True, single_jump_ban=ban
        )
        follow(game, plain_twin(game), rng, limit=20)
        seen[game.outcome() and game.outcome().reason] += 1
        seen["long"] += any(turn.partition("FC")[2].count(",") > 1 for turn in game.turns())
    assert min(seen[None], seen["double_dalian"], seen["long"]) >= 3


@pytest.mark.sweep("6-")
@pytest.mark.parametrize("victory", ["double_dalian", "formation"])
@pytest.mark.parametrize("size", [6, (8, 6)])
def test_random_games_match_the_plain_rules(victory, size):
    rng = np.random.default_rng(0)
    for _ in range(4):
        game = Jiu(size, victory=victory, line_captures=True, quiet_limit=25)
        follow(game, PlainJiu(**game.options), rng)
        assert game.outcome()


@WINS
def test_a_win_in_every_environment(start, turn, reason):
    game = start()
    won = game.copy()
    won.push_turn(turn)
    options, outcome, reset = game.options, Outcome(1, reason), {"game": game}
    assert snapshot(pickle.loads(pickle.dumps(won))) == snapshot(won)

    aec = pettingzoo.make("aec", "jiumoku/Jiu-v0", **options)
    single = gymnasium.make("jiumoku/Jiu-v0", opponent="random", seat=1, **options)
    batch = gymnasium.make_vec("jiumoku/Jiu-v0", 2, opponent=None, **options)
    for env in (aec, single, batch):
        env.reset(seed=0, options=reset)
    for action in won.history:
        aec.step(action)
        _, reward, terminated, _, info = single.step(action)
        _, rewards, terminations, _, infos = batch.step(np.array([action, action]))
    assert aec.rewards == {"player_0": -1, "player_1": 1}
    assert (reward, terminated, info["outcome"]) == (1, True, outcome)
    assert (rewards.tolist(), terminations.all(), infos["outcome"][1]) == ([1, 1], True, outcome)
    with pytest.raises(ValueError, match="made with victory='capture'"):
        gymnasium.make("jiumoku/Jiu-v0", size=game.size).reset(options=reset)


@WINS
@pytest.mark.parametrize("name", ["game.txt", "game.jiu"])
def test_a_record_keeps_the_rules_and_the_win(tmp_path, name, start, turn, reason):
    game = start(line_captures=True)
    game.push_turn(turn)
    write_records(tmp_path / name, game)
    (record,) = read_records(tmp_path / name, victory=reason)
    assert (record.options, record.outcome) == (game.options, Outcome(1, reason))
    with pytest.raises(RecordError, match=f"the file says victory='{reason}'"):
        read_records(tmp_path / name, victory="capture")


def test_a_jiu_file_tells_a_flight_from_the_jump_that_would_win(tmp_path):
    picture = f"XX.X./XXXX./.XX../XX.XX/.XO.X//{FAR_OFF}"
    for turn in ["E2,E4 TC-E3", "E2,E4 FC-E3"]:
        game = black_to_play(picture, 16, victory="formation", formations="banner")
        game.push_turn(turn)
        write_records(tmp_path / "game.jiu", game)
        (record,) = read_records(tmp_path / "game.jiu")
        assert (record.game().turns(), bool(record.outcome)) == ([turn], "TC" in turn)


@pytest.mark.parametrize(
    "given", ["knot+banner", " banner + knot+knot", ["knot", "banner"], {"banner", "knot"}]
)
def test_formations_are_a_text_or_a_collection(given):
    game = Jiu(victory="formation", formations=given)
    assert game.options["formations"] == ("banner", "knot")
    assert Jiu(**game.options).options == game.options


def test_the_default_formations_are_the_eight():
    assert {*Jiu(victory="formation").options["formations"]} == {*FORMATIONS} - {"lhasa"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"victory": "dalian"}, "victory must be one of 'capture', 'double_dalian', 'formation'"),
        ({"victory": "capture", "formations": "knot"}, "formations needs victory='formation'"),
        ({"formations": "knot+flag"}, "a formation must be one of 'goldfish', .* not 'flag'"),
        ({"formations": ["square"]}, "not 'square'"),
        ({"formations": [["knot"]]}, "a formation must be one of"),
        ({"formations": ""}, "a formation must be one of"),
        ({"formations": []}, "one or more names"),
        ({"formations": 8}, "one or more names"),
        ({"formations": "knot+wheel", "size": 6}, "a side has 17 stones, and the knot takes 20"),
        ({"line_captures": "yes"}, "line_captures must be True or False"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        Jiu(**{"victory": "formation"} | options)
