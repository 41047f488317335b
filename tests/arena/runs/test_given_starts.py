import json
from itertools import islice

import pytest

from jiumoku import arena
from jiumoku.arena.cli.main import main
from jiumoku.arena.runs.openings import generate_openings
from jiumoku.arena.runs.runs import climb
from jiumoku.envs import Gomoku, Jiu, Positions, symmetries
from jiumoku.envs.records import read_openings
from tests.envs.adapters.test_starts import FIVE, after, boards_of
from tests.support import ROOT, untimed

PLAYERS = "greedy", "tactical"


def opened(results):
    """The board that each pair began from."""
    boards = [played.board(results.game) for played in results.games[::2]]
    for board, played in zip(boards, results.games[::2], strict=True):
        while len(board.history) > played.opening_length:
            board.pop()
    return boards


def shape(board):
    return min(turn.observation(board.observation()).tobytes() for turn in symmetries(board))


def test_the_whole_balanced_set_is_played_before_any_of_it_comes_again_turned():
    shipped = read_openings(ROOT / "envs/data/balanced/gomoku-15x15-freestyle.txt", Gomoku())
    count = len(shipped)
    with pytest.warns(UserWarning, match=f"repeat the {count} openings of the balanced set"):
        boards = opened(arena.match("gomoku", *PLAYERS, starts="balanced", games=2 * count + 2))
    assert sorted(map(shape, boards[:count])) == sorted(shape(it.game()) for it in shipped)
    assert shape(boards[0]) == shape(boards[count])
    assert boards[0].key() != boards[count].key()
    other = arena.tournament("gomoku", PLAYERS, starts="balanced", games=6, seed=1)
    assert list(map(shape, opened(other))) != list(map(shape, boards[:3]))


def test_a_balanced_run_resumes_and_is_not_mixed_with_another(tmp_path, capsys):
    command = ["match", "gomoku", *PLAYERS, "--out", str(tmp_path)]
    for games in ("2", "6"):
        assert main([*command, "--starts", "balanced", "--games", games]) == 0
    at_once = arena.match("gomoku", *PLAYERS, starts="balanced", games=6)
    assert untimed(arena.load(tmp_path)) == untimed(at_once)
    assert json.loads((tmp_path / "run.json").read_text())["openings"].startswith("balanced:")
    assert main(command) == 2
    assert "different run, with openings 'balanced:" in capsys.readouterr().err


def test_boards_positions_and_files_are_played_in_order(tmp_path):
    boards = [after("h8", "i9"), after("c3")]
    (file := tmp_path / "starts.txt").write_text("h8 i9\nc3\n")
    for n, starts in enumerate((boards, Positions(boards), file)):
        arena.match("gomoku", *PLAYERS, starts=starts, games=4, out=tmp_path / str(n))
        found = opened(arena.load(tmp_path / str(n)))
        assert [board.key() for board in found] == [board.key() for board in boards]


def test_a_share_of_pairs_use_the_starts_and_the_others_are_the_seeds_own(tmp_path, capsys):
    (file := tmp_path / "starts.txt").write_text("h8\nc3\n")
    command = ["match", "gomoku", *PLAYERS, f"--starts={file}", f"--out={tmp_path / 'run'}"]
    assert main([*command, "--start-share=0.4", "--games=10"]) == 0
    mixed = [board.turns() for board in opened(arena.load(tmp_path / "run"))]
    own = [board.turns() for board in opened(arena.match("gomoku", *PLAYERS, games=6))]
    assert mixed == [["h8"], own[0], ["c3"], *own[1:]]
    assert main([*command, "--start-share=0.5", "--games=4"]) == 2
    assert "different run, with openings" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("gomoku", {"starts": "balanced", "openings": "x"}, "either openings or starts"),
        ("gomoku", {"start_share": 0.5}, "give those too"),
        ("gomoku", {"starts": "balanced", "start_share": 2}, "start_share must be a number"),
        ("gomoku", {"starts": [FIVE]}, "already over"),
        ("gomoku:size=9", {"starts": [Gomoku()]}, "but the game was made with size"),
        ("gomoku:size=11", {"starts": "balanced"}, "no set for gomoku-11x11-freestyle"),
        ("jiu", {"starts": Positions([Jiu()])}, r"starts\[0\] has no history"),
    ],
)
def test_bad_starts_are_refused_before_a_folder_is_made(game, options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        arena.match(game, *PLAYERS, out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_a_match_cannot_begin_in_mid_turn():
    board = next(board for board in boards_of(Jiu, {"size": 6}) if board.is_mid_turn())
    with pytest.raises(ValueError, match="in the middle of a turn"):
        arena.match("jiu:size=6", *PLAYERS, starts=board)


def test_the_report_may_not_replace_the_starts(tmp_path):
    (file := tmp_path / "starts.txt").write_text("h8\n")
    assert main(["match", "gomoku", *PLAYERS, f"--starts={file}", f"--report={file}"]) == 2
    assert file.read_text() == "h8\n"


def test_a_rating_from_given_starts_has_no_other():
    starts = list(islice(generate_openings(Gomoku(size=9), 7), 15))
    results = climb("gomoku:size=9", "level-5", games=30, starts=starts)
    begun = [game.actions[: game.opening_length] for game in results.games[::2]]
    assert begun == [start.actions for start in starts]
