"""What a power cut, an editor or a full disk does to the journal of a match and of a tuning."""

import json
import os
import subprocess
import sys

import pytest

from jiumoku import arena
from tests.support import untimed

MATCH = ("gomoku:size=9", "greedy", "tactical")
TUNING = {"method": "evolution", "nodes": 10, "candidates": 10, "games": 4, "check_games": 4}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")


@pytest.fixture
def journal(tmp_path):
    arena.match(*MATCH, games=6, out=tmp_path / "run")
    return tmp_path / "run" / "games.jsonl"


def limited(limit, value, *arguments):
    """The command, under a resource limit."""
    code = f"""if True:
        import resource, sys
        from jiumoku.arena.cli.main import main
        resource.setrlimit(resource.{limit}, ({value}, {value}))
        sys.exit(main())
    """
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.sweep("-1", "-4096")
@pytest.mark.parametrize("nuls", [1, 2, 3, 4096, 4097])
@pytest.mark.parametrize("torn", [b"", b'{"number":6,"pla'])
def test_a_tail_of_nul_bytes_costs_no_game(journal, nuls, torn):
    whole, games = journal.read_bytes(), arena.load(journal.parent).games
    journal.write_bytes(whole + torn + bytes(nuls))
    assert arena.load(journal.parent).games == games
    assert arena.match(*MATCH, games=8, out=journal.parent).games[:6] == games
    assert journal.read_bytes().startswith(whole)
    assert journal.read_bytes().count(b"\n") == len(arena.load(journal.parent).games) == 8


@pytest.mark.parametrize("data", [b"", b"\0", b"{\0\0\0", bytes(4096)], ids=len)
def test_a_journal_with_no_whole_game_is_filled_again(journal, data):
    games = untimed(arena.load(journal.parent))
    journal.write_bytes(data)
    assert untimed(arena.match(*MATCH, games=6, out=journal.parent)) == games


@pytest.mark.parametrize("lost", [0, 2])
def test_the_games_on_both_sides_of_a_hole_are_kept(journal, lost):
    before, lines = arena.load(journal.parent), journal.read_bytes().splitlines(keepends=True)
    lines[lost] = lines[lost][: 10 * lost] + bytes(100)
    journal.write_bytes(damaged := b"".join(lines))
    with pytest.warns(UserWarning, match=f"damaged at line {lost + 1}"):
        after = arena.match(*MATCH, games=6, out=journal.parent)
    assert untimed(after) == untimed(before)
    assert len(set(after.games) & set(before.games)) >= 5
    assert journal.with_name("games.jsonl.damaged-1").read_bytes() == damaged


def test_games_joined_on_one_line_are_not_dropped_in_silence(journal):
    journal.write_bytes(joined := journal.read_bytes().replace(b"\n", b""))
    with pytest.warns(UserWarning, match="damaged at line 1"):
        arena.match(*MATCH, games=6, out=journal.parent)
    assert journal.with_name("games.jsonl.damaged-1").read_bytes() == joined


def test_a_tuning_keeps_its_trials_after_a_power_cut(tmp_path, monkeypatch):
    pytest.importorskip("cma", reason="needs the tune extra")
    first, trials = arena.tune("gomoku:size=9", out=tmp_path, **TUNING), tmp_path / "trials.jsonl"
    trials.write_bytes(trials.read_bytes() + bytes(4096))
    monkeypatch.delattr("jiumoku.arena.training.tuning.trials.TrialHost.play")
    assert arena.tune("gomoku:size=9", out=tmp_path, **TUNING) == first


def test_a_run_begun_by_another_version_resumes_with_players_that_keep_their_moves(journal):
    header = journal.with_name("run.json")
    header.write_text(json.dumps(json.loads(header.read_text()) | {"package_version": "0.0.1"}))
    arena.match(*MATCH, games=8, out=journal.parent)
    results = arena.load(journal.parent)
    assert (len(results.games), results.package_version) == (8, "0.0.1")


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes")
@pytest.mark.parametrize("name", ["run.json", "games.jsonl"])
def test_a_pipe_in_place_of_a_runs_file_is_named(journal, name):
    journal.with_name(name).unlink()
    os.mkfifo(journal.with_name(name))
    with pytest.raises(ValueError, match=f"{name} must be a file, not a pipe"):
        arena.load(journal.parent)
    with pytest.raises(ValueError, match=f"{name} must be a file, not a pipe"):
        arena.match(*MATCH, out=journal.parent)


@pytest.mark.process
@on_linux
def test_a_failed_append_is_one_message_and_the_run_resumes(journal):
    room = journal.stat().st_size + 700
    result = limited("RLIMIT_FSIZE", room, "match", *MATCH, "--games", 40, "--out", journal.parent)
    kept = journal.read_bytes()
    (message,) = result.stderr.splitlines()
    assert (result.returncode, kept[-2:]) == (2, b"}\n")
    assert f"{journal}: File too large" in message
    assert f"{len(kept.splitlines())} results kept, and the same command resumes it" in message
    assert len(arena.match(*MATCH, games=40, out=journal.parent).games) == 40
    assert journal.read_bytes().startswith(kept)


@pytest.mark.process
@on_linux
def test_a_report_needs_less_than_4_gb_of_address_space(journal):
    result = limited("RLIMIT_AS", 4_000_000 << 10, "report", journal.parent, "--json")
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["games"] == 6
