from collections import Counter

import pettingzoo
import pytest

from jiumoku.envs import IllegalActionError, Jiu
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
