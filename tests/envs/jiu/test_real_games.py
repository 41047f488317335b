from collections import Counter

import pettingzoo
import pytest

from jiumoku.envs import IllegalActionError, Jiu
from jiumoku.envs.core.game import after
from jiumoku.envs.records import RecordError, read_records
from tests.envs.jiu.test_optional_rules import plain_twin
from tests.reference import proofs
from tests.support import outside_cases, outside_file, plane


def aba_turns(name):
    layout, _, _, *battle = outside_file(f"jiu/{name}.txt").read_text().splitlines()
    return layout.split()[1:] + [line.split(": ")[1] for line in battle]


def test_the_aba_game_replays_through_the_environment():
    turns, game = aba_turns("aba-2019"), Jiu()
    for turn in turns:
        game.push_turn(turn)
    assert game.turns() == turns

    env = pettingzoo.make("aec", "jiumoku/Jiu-v0", on_illegal="raise")
    env.reset()
    for action in game.history:
        assert env.last()[0]["action_mask"][action]
        env.step(action)
    black, white = env.observe("player_1")["observation"][:2].sum(axis=(1, 2))
    assert (black, white) == (77, 63)


def test_the_misprint_is_caught():
    turns, game = aba_turns("aba-2019-misprinted"), Jiu()
    sixteenth = 196 + 13
    for turn in turns[:sixteenth]:
        game.push_turn(turn)
    with pytest.raises(IllegalActionError, match="D440"):
        game.push_turn(turns[sixteenth])


def test_white_resigned_to_two_dalian():
    diagram = outside_file("jiu/aba-2019-resignation.txt").read_text()
    game = Jiu.from_diagram(diagram, to_play=0, victory="double_dalian")
    assert game.outcome() == (1, "double_dalian")
    shapes = Counter((shape.name, shape.seat) for shape in game.shapes())
    assert shapes["flat_dalian", 1] + shapes["diagonal_dalian", 1] == 2
    assert shapes["single_gate", 0] == shapes["double_gate", 0] == 0


@pytest.mark.filterwarnings("ignore:.*the layout is irregular")
def test_two_dalian_first_decide_the_amdo_game_after_turn_13():
    path = outside_file("jiu/amdo-2020.jiu")
    (record,) = read_records(path)
    game = Jiu.from_diagram(*record.start, victory="double_dalian")
    for turn in record.game().turns()[: 13 - 2]:  # turns 1 and 2 take off the centre stones
        game.push_turn(turn)
    assert game.outcome() == (1, "double_dalian")
    with pytest.raises(RecordError, match=r"turn 14: the game is over \(Black wins: double dalian"):
        read_records(path, victory="double_dalian")


def demonstration(tmp_path, last_turn=b"", **options):
    """The 2020 book's game from turn 26 on, with anything added to its last turn."""
    first, sequel = (
        outside_file(f"jiu/amdo-2020{end}.jiu").read_bytes() for end in ("", "-sequel")
    )
    path = tmp_path / "whole.jiu"
    path.write_bytes(first[: first.index(b"26,clrall")] + sequel.rstrip(b";\r\n") + last_turn)
    with pytest.warns(UserWarning, match="the layout is irregular|turn 26: Black moves on White's"):
        (record,) = read_records(path, **options)
    return record


def test_turn_74_of_the_sequel_wins_by_tradition_once_it_has_its_removal(tmp_path):
    built = demonstration(tmp_path, victory="formation")
    game = Jiu.from_diagram(*built.start, victory="traditional")
    plain = plain_twin(game)
    for action in built.actions:
        game.push(action)
        plain.push(action)
    assert (game.outcome(), game.removals_owed) == (None, 1)  # which the record leaves out
    endings = Counter()
    for action in game.legal_actions():
        endings[outcome := after(game, [action]).outcome()] += 1
        assert outcome == proofs.after(plain, action).outcome
    assert endings == {(1, "formation"): 47, None: 3}  # three removals open a gate for White
    whole = demonstration(tmp_path, b",a1", victory="traditional").game()
    assert whole.status() == "Black wins: formation, the banner"
    assert (len(whole.turns()), whole.stone_counts()) == (74 - 25, (49, 80))


def test_turn_74_of_the_sequel_builds_the_banner(tmp_path):
    record = demonstration(tmp_path, victory="formation")
    game = record.game()
    assert (game.outcome(), game.stone_counts()) == ((1, "formation"), (50, 80))
    assert len(game.turns()) == 74 - 25
    assert "the banner" in str(game)


def add_up_moves(game, totals, so_far=0):
    for action in game.legal_actions():
        enemy = 1 - game.to_play
        before = game.stone_counts()[enemy]
        game.push(action)
        jumped = so_far + before - game.stone_counts()[enemy]
        if game.phase in ("move", "chain"):
            add_up_moves(game, totals, jumped)
        else:
            totals["jump_chains" if jumped else "steps_and_flights"] += 1
            totals["stones_jumped"] += jumped
            totals["removals_owed"] += int(plane(game, "removals_owed").sum())
        game.pop()


@pytest.mark.slow
def test_move_counts():
    cases = outside_cases("jiu/move-counts.jsonl")
    assert len(cases) == 302
    for case in cases:
        ban = case["single_jump_ban"]
        game = Jiu.from_diagram(case["diagram"], case["to_play"], single_jump_ban=ban)
        totals = Counter()
        add_up_moves(game, totals)
        for name in ("steps_and_flights", "jump_chains", "stones_jumped", "removals_owed"):
            assert totals[name] == case[name], (name, case)
