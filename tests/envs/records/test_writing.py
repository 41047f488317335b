import pickle

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.records import GameRecord, RecordError, read_records, write_records
from tests.envs.records.samples import GOMOKU_TURNS, JIU_TURNS, TCFC, played
from tests.envs.records.version_1 import VERSION_1
from tests.support import RULE_SETS, padded, random_play, snapshot

EXTENSIONS = {Gomoku: (".psq", ".sgf", ".txt"), Jiu: (".jiu", ".txt")}
FORMATS = [(kind, extension) for kind in EXTENSIONS for extension in EXTENSIONS[kind]]
MULTI_GAME_FORMATS = FORMATS[1:]
BOARDS = [*RULE_SETS.values(), (Gomoku, {"size": 22}), (Jiu, {"size": 18}), (Jiu, {})]


def finished(game, seed=0):
    for _ in random_play(game, seed):
        pass
    return game


def saved_and_read(path, games):
    write_records(path, games)
    return read_records(path)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("kind", "options"), BOARDS)
def test_whole_games_come_back(tmp_path, kind, options, seed):
    game = finished(kind(**options), seed)
    for extension in EXTENSIONS[kind]:
        (record,) = saved_and_read(tmp_path / f"game{extension}", game)
        assert snapshot(record.game()) == snapshot(game)
        assert (record.options, record.outcome) == (game.options, game.outcome())


@pytest.mark.parametrize(("kind", "extension"), MULTI_GAME_FORMATS)
def test_a_mixed_collection_comes_back(tmp_path, kind, extension):
    diagram = padded("XXO./OXO./.OXX/XO", 6, 8)
    games = [kind(8), kind(), kind(), kind.from_diagram(diagram, 1), kind.from_diagram(diagram, 0)]
    games += [finished(game.copy()) for game in games[-2:]]
    games += [played(Jiu(6), JIU_TURNS[:n]) for n in (1, 35, 36, 37) if kind is Jiu]
    games += [Gomoku.from_diagram(padded(".", 5), 1)] * (kind is Gomoku)
    records = [GameRecord.from_game(game) for game in games]
    assert saved_and_read(tmp_path / f"games{extension}", iter(games)) == records


NAMES = st.text() | st.sampled_from(
    [
        "-1",
        "8,8,0",
        "a]\\",
        "<script>",
        "=1+1",
        "%20",
        " x ",
        "\udc80",
        "#",
        "\uff21\u3001",
        "alphabeta:depth=2",
    ]
)


@pytest.mark.parametrize(("kind", "extension"), FORMATS)
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(players=st.tuples(NAMES, NAMES))
def test_any_names_come_back(tmp_path, kind, extension, players):
    record = GameRecord.from_game(played(kind(6), ["c3"]), players)
    assert saved_and_read(tmp_path / f"game{extension}", record) == [record]


@pytest.mark.parametrize("name", VERSION_1)
def test_version_1_files(read, tmp_path, name):
    record, text = VERSION_1[name]
    assert read(name, text) == [record]
    write_records(tmp_path / name, record)
    assert (tmp_path / name).read_text() == text


@pytest.mark.parametrize("name", ["a.psq", "a.txt", "b.txt", "b.jiu", "c.sgf"])
def test_a_later_version_is_refused(read, name):
    with pytest.raises(RecordError, match="version '2' needs a newer version of jiumoku"):
        read(name, VERSION_1[name][1].replace("record 1", "record 2"))


def test_a_tag_in_full_width_upper_case(read):
    (record,) = read("a.txt", "\uff03 JIUMOKU-RECORD 1 GOMOKU SIZE\uff1d9X9 RULE=RENJU\nA9")
    assert (record.options, record.actions) == ({"size": (9, 9), "rule": "renju"}, (0,))


def test_plain_games_are_written_plainly(tmp_path):
    path = tmp_path / "a.txt"
    write_records(path, played(Gomoku(), GOMOKU_TURNS))
    assert path.read_text() == "".join(GOMOKU_TURNS) + "\n"
    write_records(path, played(Jiu(6), JIU_TURNS))
    assert path.read_text().partition("\n")[2] == TCFC


def mid_turn():
    game = played(Jiu(6), JIU_TURNS)
    game.push(game.legal_actions()[0])
    return game


@pytest.mark.parametrize(
    ("name", "games", "message"),
    [
        ("a.psq", lambda: [Gomoku(), Gomoku()], "holds one game, not 2"),
        ("a.psq", lambda: Gomoku.from_diagram(padded("X", 5)), "cannot hold a set-up position"),
        ("a.txt", mid_turn, "mid-turn"),
        ("a.jiu", mid_turn, "mid-turn"),
        ("a.sgf", Jiu, "Jiu is saved as .jiu or .txt"),
        ("a.png", Gomoku, "Gomoku is saved as .psq or .sgf or .txt"),
        ("a.txt", lambda: [Gomoku(), Jiu()], "not both"),
        ("a.txt", list, "not 0"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(saved, name, games, message):
    path = saved(name, "old")
    with pytest.raises(RecordError, match=f"{name}: .*{message}"):
        write_records(path, games())
    assert path.read_text() == "old"


def test_a_record_is_a_small_immutable_value():
    game = mid_turn()
    record = GameRecord.from_game(game, ["Ada", "Bo"])
    assert snapshot(record.game()) == snapshot(game)
    game.pop()
    record.game().pop()
    record.options.clear()
    assert {record} == {pickle.loads(pickle.dumps(GameRecord.from_game(mid_turn(), ("Ada", "Bo"))))}
    assert len(pickle.dumps(record)) < 500
    with pytest.raises(AttributeError):
        record.players = ("", "")


def test_bad_arguments(tmp_path):
    with pytest.raises(ValueError, match="two names"):
        GameRecord.from_game(Gomoku(), "AB")
    with pytest.raises(TypeError, match="expected a Gomoku or Jiu game, not str"):
        write_records(tmp_path / "a.txt", "h8i9")
