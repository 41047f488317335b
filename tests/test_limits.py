"""Too many games are refused before any work, such as compiling or replaying, is done."""

import pytest

from jiumoku import arena
from jiumoku.arena.cli.main import main
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.records import RecordError, formats, read_records, reading, write_records


@pytest.fixture
def forbid_boards(monkeypatch):
    def forbid():
        for kind in (Gomoku, Jiu):
            for method in ("__init__", "copy"):
                monkeypatch.setattr(kind, method, lambda *_, **__: pytest.fail("a board was made"))

    return forbid


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("match jiu level-2 learned --games 1000001", "1,000,000"),
        ("tournament jiu random greedy learned --games 400000", "333,333"),
        ("rate jiu level-2 --games 1000001", "1,000,000"),
        ("calibrate jiu --games 1000001", "200,000"),
        ("tune jiu --check-games 1000001", "100,000"),
    ],
)
def test_a_command(line, limit, forbid_boards, capsys):
    forbid_boards()
    assert main(line.split()) == 2
    assert f"to {limit}, not" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("kind", "name"), [(Gomoku, "a.txt"), (Gomoku, "a.sgf"), (Jiu, "a.txt"), (Jiu, "a.jiu")]
)
def test_a_file_of_records(kind, name, forbid_boards, tmp_path, monkeypatch):
    game = kind()
    game.push(game.legal_actions()[0])
    write_records(tmp_path / name, [game] * 3)
    monkeypatch.setattr(reading, "MAX_GAMES", 3)
    assert len(read_records(tmp_path / name)) == 3
    monkeypatch.setattr(reading, "MAX_GAMES", 2)
    forbid_boards()
    with pytest.raises(RecordError, match="at most 2 games"):
        read_records(tmp_path / name)


def test_a_list_to_write(tmp_path, monkeypatch):
    monkeypatch.delattr(formats, "as_records")
    with pytest.raises(RecordError, match="not 1,000,001"):
        write_records(tmp_path / "a.txt", [Gomoku()] * 1_000_001)


def test_a_run_that_outgrows_its_records_still_gives_its_results(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_FILE_BYTES", 100)
    with pytest.warns(UserWarning, match=r"games\.sgf.*over the limit"):
        results = arena.match("gomoku:size=9", "greedy", "random", games=2, out=tmp_path)
    assert len(results.games) == len((tmp_path / "games.csv").read_text().splitlines()) - 1 == 2
