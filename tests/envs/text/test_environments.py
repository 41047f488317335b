"""The text environments, and what their prompts say."""

import copy
import re

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from jiumoku.envs import Gomoku, IllegalActionError, Jiu, Outcome
from jiumoku.envs.jiu.briefing import MAX_LISTED
from jiumoku.envs.text.briefing import briefing_on
from jiumoku.envs.trl import ToolEnv
from tests.envs.text import replies
from tests.support import both_games, env_id, every_game, every_rule_set, random_play, snapshot


def make(kind=Gomoku, **options):
    return gymnasium.make(f"jiumoku/{kind.__name__}Text-v0", **{"opponent": "random"} | options)


@both_games
def test_gymnasiums_own_check(kind):
    check_env(make(kind, size=6))


@pytest.mark.sweep
@every_game
def test_listed_moves_play_the_game_that_the_plain_environment_plays(kind, options):
    if kind is Jiu:
        options = options | {"shaping": 0.01, "quiet_limit": 5}
    env, plain = make(kind, **options), gymnasium.make(env_id(kind), opponent="random", **options)
    (prompt, info), _ = env.reset(seed=1), plain.reset(seed=1)
    rng = np.random.default_rng(0)
    while "outcome" not in info:
        assert prompt in env.observation_space
        assert str(env.game) in prompt
        move, turns = str(rng.choice(info["legal_moves"])), len(env.game.turns())
        assert move in prompt
        prompt, reward, _, _, info = env.step(f"I play **{move}**.")
        assert env.game.turns()[turns] == move
        rewards = []
        while (known := len(plain.game.history)) < len(env.game.history):
            rewards.append(plain.step(env.game.history[known])[1])
        assert reward == pytest.approx(sum(rewards))
    assert snapshot(env.game) == snapshot(plain.game)
    assert info["illegal_replies"] == 0
    assert env.game.status() in prompt


def test_an_illegal_reply_gets_the_reason_and_further_tries_and_then_forfeits():
    env = make(Jiu, size=6)
    first, _ = env.reset(options={"game": replies.jiu()}, seed=0)
    while env.game.history:  # it drew the other seat
        first, _ = env.reset(options={"game": replies.jiu()})
    before = snapshot(env.game)
    for left, warning in [("2 more tries", "You have 2 tries"), ("1 more try", "An illegal move")]:
        prompt, reward, terminated, _, info = env.step("A1,A3,A5 FC-C1")
        assert info["refusal"] == "C1 is not one of White's stones"
        assert prompt.startswith(f"Your reply was not played: {info['refusal']}. You have {left}.")
        assert first.partition("You have 3 tries")[0] + warning in prompt
        assert (reward, terminated, snapshot(env.game)) == (0, False, before)
    assert copy.deepcopy(env).step(replies.CHAIN)[4].keys().isdisjoint(["refusal", "outcome"])
    prompt, reward, terminated, _, info = env.step("久棋 \ud800 🙂")
    assert (reward, terminated, snapshot(env.game)) == (-1, True, before)
    assert (info["outcome"], info["illegal_replies"]) == (Outcome(0, "illegal_action"), 3)
    assert prompt.startswith("3 illegal replies in one turn.")


def test_each_turn_has_its_own_tries():
    env = make(retries=1, seat=0)
    _, info = env.reset(seed=0)
    for _ in range(3):
        assert not env.step("?")[2]
        *_, info = env.step(info["legal_moves"][0])
    assert (info["illegal_replies"], env.game.turn_count) == (3, 6)
    assert env.reset()[1]["illegal_replies"] == 0


def test_options_and_bad_input():
    env = make(retries=0, legal_moves=False, on_illegal="raise", fixed_info=True, seat=0)
    prompt, info = env.reset(seed=0)
    assert "Legal moves" not in prompt
    with pytest.raises(IllegalActionError, match="it names no move"):
        env.step("Pass")
    with pytest.raises(IllegalActionError, match="must be a string, not int"):
        env.step(112)
    later = env.step("h8")[4]
    assert later.keys() == info.keys()
    assert all(np.asarray(value).dtype.kind in "bi" for value in later.values())
    assert "久" * 1_000_000 in env.action_space
    assert "a" * 1_000_001 not in env.action_space
    with pytest.raises(ValueError, match="retries"):
        make(retries=-1)


def test_in_self_play_each_prompt_is_for_the_side_to_play():
    env = make(opponent=None)
    assert "You are Black (X)" in env.reset(seed=0)[0]
    assert "You are White (O).\nThe last move was h8." in env.step("h8")[0]


def test_a_prompt_counts_the_turns_since_the_last_capture():
    diagram, rules = "XO..OX/....../....../X....O/X....O/X....O", {"single_jump_ban": "none"}
    start = Jiu.from_diagram(diagram, to_play=1, **rules)
    env = make(Jiu, size=6, opponent=None, starts=[start], **rules)
    prompts = [env.reset(seed=0)[0]]
    prompts += [env.step(turn)[0] for turn in ("D1,D2", "D6,D5", "A1,A3 TC-A2")]
    counts = [re.findall(r"without a capture so far: (\d+)", prompt) for prompt in prompts]
    assert counts == [[], ["1"], ["2"], []]


def test_a_vector_of_them():
    envs = gymnasium.make_vec("jiumoku/GomokuText-v0", 2, opponent="random", seat=0)
    envs.reset(seed=0)
    prompts, *_, infos = envs.step(("h8", "no"))
    assert [prompt.startswith("Your reply") for prompt in prompts] == [False, True]
    assert infos["illegal_replies"].tolist() == [0, 1]
    with pytest.raises(ValueError, match="shared_memory=False"):
        gymnasium.make_vec("jiumoku/GomokuText-v0", 2, "async", opponent="random")


@pytest.mark.parametrize(
    ("game", "said", "unsaid"),
    [
        (Gomoku((6, 9)), "6 x 9 points|Five or more", "overline|Exactly"),
        (Gomoku(rule="standard"), "Exactly five", "overline"),
        (
            Gomoku(rule="renju"),
            "Black with exactly five|a double four or a double three",
            "Five or",
        ),
        (Jiu(), "G7 and H8|14 stones or fewer|cannot fly while|reach 100|drawn", "formation|whole"),
        (Jiu((6, 8), single_jump_ban="none", quiet_limit=7), "8 stones|reach 7", "one jump"),
        (
            Jiu(single_jump_ban="both", quiet_result="count"),
            "neither may stop|more stones",
            "cannot",
        ),
        (
            Jiu(line_captures=True, victory="double_dalian"),
            "2 more for|two dalian|X.XX/XXXX",
            "gate",
        ),
        (Jiu(victory="formation", formations="knot"), "at once|knot XX.XX/", "lotus|gate"),
        (Jiu(victory="traditional"), "no gate|cut down to flying|lotus|lhasa", "at once"),
    ],
)
def test_the_rules_are_those_in_force(game, said, unsaid):
    rules = briefing_on(game).rules()
    assert [words for words in said.split("|") if words not in rules] == []
    assert not re.search(unsaid, rules)


def paths_from(game):
    """Every way to move a stone, by trying each action in turn."""
    for action in game.legal_actions():
        game.push(action)
        if game.phase in ("move", "chain"):
            yield from paths_from(game)
        else:
            yield game._write_turn(next(game._turns_backwards()))
        game.pop()


@pytest.mark.sweep
@every_rule_set
def test_a_short_list_has_every_legal_move(kind, options):
    for game in random_play(kind(**options), seed=0):
        if game.is_mid_turn() or game.turn_count % 17:
            continue
        moves, notes = briefing_on(game).legal_turns()
        for move in moves[::5]:
            game.copy().push_turn(move)
        if game.phase == "place":
            assert len(moves) == len(game.legal_actions())
        elif "fly" not in notes:
            paths = [move.partition(" FC")[0] for move in moves]
            assert sorted(paths) == sorted(paths_from(game))


def test_flights_are_summed_up_but_for_those_that_capture():
    rows = ["XX" + "." * 12, "X" + "." * 13, *["." * 14] * 9, "X....XO.......", "." * 14, "O" * 14]
    moves, notes = briefing_on(Jiu.from_diagram("/".join(rows), to_play=1)).legal_turns()
    assert {*moves[:3]} == {"L1,B2 FC-L7", "L6,B2 FC-L7", "L6,L8 TC-L7"}
    assert "L1,L2" in moves
    assert "L1,F6" not in moves
    assert "may also fly to any empty point" in notes


@pytest.mark.slow
def test_endless_chains_leave_a_move_for_every_stone():
    rows = ["XO" + ".O" * 6, "O." * 7, *[".O" * 7, "O." * 7] * 4, *["." * 14] * 2, *["X" * 14] * 2]
    game = Jiu.from_diagram("/".join(rows), to_play=1)
    moves, notes = briefing_on(game).legal_turns()
    assert len(moves) == MAX_LISTED
    assert "too many to list" in notes
    assert {move.split(",")[0] for move in moves} == {*map(game.point_name, game.legal_actions())}
    assert moves[0].count(",") > 10
    for move in moves:
        game.copy().push_turn(move)


def test_trls_environment_pays_for_a_win_and_not_for_giving_up():
    start = Gomoku.from_diagram("XXXX./OOO../...../...../....O")
    env = ToolEnv(size=5, opponent="random", seat=0, starts=[start])
    first = env.reset(prompt=[])
    assert "We are playing Gomoku" in first
    assert first.endswith("Call the tool `play` with your move.")
    refusal = env.play("a5")
    assert "a5 is occupied" in refusal
    assert not re.search("We are playing|End your reply", refusal)
    assert env.get_reward() == -1
    assert "Black wins" in env.play("**e5**")
    assert (env.play("a1"), env.get_reward()) == ("The game is over.", 1)


@pytest.mark.parametrize("options", [{}, {"max_episode_steps": 1}])
def test_an_unfinished_game_pays_what_a_lost_one_does(options):
    shaped = {"size": 6, "opponent": "random", "seat": 1, "starts": [replies.jiu()], "shaping": 0.5}
    stopped, lost = ToolEnv("jiumoku/JiuText-v0", **shaped | options), make(Jiu, **shaped)
    stopped.reset(seed=0)
    stopped.play(replies.CHAIN)
    lost.reset(seed=0)
    rewards = [lost.step(reply)[1] for reply in (replies.CHAIN, "?", "?", "?")]
    assert rewards[0] > 0
    assert stopped.get_reward() == pytest.approx(sum(rewards))


@pytest.mark.parametrize(("said", "gap"), [("", ""), ("Play to win", "\n\n")])
def test_the_rules_do_not_run_on_from_a_data_sets_own_prompt(said, gap):
    first = ToolEnv(opponent="random").reset(prompt=[{"role": "user", "content": said}])
    assert first.startswith(f"{gap}We are playing")


def test_the_rollouts_that_grpo_compares_begin_alike():
    envs = [ToolEnv(opponent="random", opening_turns=4) for _ in range(2)]
    first, second = ([env.reset(), env.reset(), env.reset(seed=0)] for env in envs)
    assert first == second
    assert first[1] != first[0] == first[2]
    envs[0].reset(seed=7)  # an evaluation in a smaller batch
    assert envs[0].reset() == envs[1].reset()
    with pytest.raises(ValueError, match="no text environment"):
        ToolEnv("jiumoku/Gomoku-v0", opponent="random")
