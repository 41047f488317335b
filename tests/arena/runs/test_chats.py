"""Language models in the arena, played by scripts."""

import json
import random
import re
import threading

import gymnasium
import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.arena.report.terminal import describe
from jiumoku.arena.runs import contained
from jiumoku.envs import IllegalActionError
from tests.envs.text import replies
from tests.support import untimed

GOMOKU = "gomoku:size=6"


def listed(messages):
    moves = re.search(r"Legal moves: (.*?)\.", messages[0]["content"])[1]
    return moves.split("; " if "," in moves else " ")


def stutterer(messages):
    """Needs two tries at each turn."""
    return f"Move: {random.choice(listed(messages))}" if messages[1:] else "<b>Hmm</b>"


def test_a_turn_is_one_conversation_with_the_environments_prompt():
    asked, answers = [], iter(["A1,A3,A5", None, replies.CHAIN])

    def reply(messages):
        asked.append([*messages])
        messages.clear()
        return next(answers)

    agent, game = agents.from_chat(reply), replies.jiu()
    while game.to_play == 1:
        game.push(agent.act(game))
    assert game.turns() == [replies.CHAIN]
    assert [message["role"] for message in asked[-1]] == ["user", "assistant"] * 2 + ["user"]
    env = gymnasium.make("jiumoku/JiuText-v0", size=6, opponent=None)
    assert asked[0][0]["content"] == env.reset(options={"game": replies.jiu()})[0]
    assert "it is empty. You have 1 more try" in asked[-1][-1]["content"]
    assert [exchange.move for exchange in agent.transcript] == ["", "", replies.CHAIN]
    with pytest.raises(IllegalActionError, match="An illegal reply"):
        agents.from_chat(lambda messages: "Pass", retries=0).act(game)


@pytest.mark.parametrize("game", [GOMOKU, "jiu:size=6,quiet_limit=2"])
def test_a_run_keeps_the_transcripts_and_counts_the_illegal_replies(game, tmp_path):
    agent = agents.from_chat(stutterer, name="model")
    results = arena.match(game, agent, "random", games=2, out=tmp_path)
    turns = sum(played.turns[played.players.index(0)] for played in results.games)
    summary = json.loads(json.dumps(results.summary()))
    assert (summary["replies"], summary["illegal_replies"]) == (2 * turns, turns)
    assert (summary["forfeits"], results.score(1, 0).replies) == (0, 0)
    assert f"Illegal replies from model: {turns} of {2 * turns} (50.0%)." in describe(results)
    assert arena.load(tmp_path).games == results.games
    for played in results.games:
        moves = played.board(results.game).turns()
        assert all(moves[each.turn - 1] == each.move for each in played.transcript[1::2])
    page = (tmp_path / "report.html").read_text("utf-8")
    assert (page.count("&lt;b&gt;Hmm&lt;/b&gt;"), page.count("<b>Hmm")) == (turns, 0)


def fail(messages):
    raise TimeoutError("the server is down")


@pytest.mark.parametrize(
    ("reply", "reason", "detail"),
    [
        (
            lambda messages: "z9",
            "illegal_action",
            "3 illegal replies in one turn. .* off the board",
        ),
        (fail, "crash", "TimeoutError: the server is down"),
        (lambda messages: messages, "crash", "must return a string, not list"),
    ],
)
def test_a_fault_is_a_forfeit_of_its_own_kind(reply, reason, detail):
    for played in arena.match(GOMOKU, agents.from_chat(reply), "random", games=2).games:
        assert (played.reason, played.points(0)) == (reason, 0)
        assert re.search(detail, played.detail)


KEY = "hf_" + "Qx" * 17


def refused(messages):
    raise OSError(f"429 for https://me:hunter2@api.example/v1?key=pin4\nBearer tok3n and {KEY}")


REFUSED = agents.from_chat(refused)


@pytest.mark.parametrize(
    "player",
    [REFUSED, pytest.param(f"python:target={__file__}:REFUSED", marks=pytest.mark.process)],
)
def test_no_file_of_a_run_has_the_key_that_an_error_quotes(player, tmp_path):
    results = arena.match(GOMOKU, player, "random", games=2, out=tmp_path)
    assert "429 for https://***@api.example/v1?***" in results.games[0].detail
    for file in tmp_path.iterdir():
        assert not re.search(f"hunter2|pin4|tok3n|{KEY}", file.read_text("utf-8")), file.name


def test_only_a_timeout_that_is_given_applies(monkeypatch):
    monkeypatch.setattr(contained, "DEFAULT_TIMEOUT", 1e-9)
    assert not arena.match(GOMOKU, agents.from_chat(stutterer), "random", games=2).score().forfeits
    released = threading.Event()
    hanging = agents.from_chat(lambda messages: released.wait())
    results = arena.match(GOMOKU, hanging, "random", games=2, timeout=0.01)
    released.set()
    assert [played.reason for played in results.games] == ["timeout"] * 2


class Client:
    """Like a real one, it cannot be pickled, and it changes as it is used."""

    def __init__(self, model):
        self.model, self.calls, self.lock = model, 0, threading.Lock()
        self._original_object_hash = hash(self)

    def __call__(self, messages):
        self.calls += 1
        return stutterer(messages)


def test_a_client_is_not_copied_and_resumes_only_as_itself(tmp_path):
    def play(client, games):
        return arena.match(GOMOKU, agents.from_chat(client), "random", games=games, out=tmp_path)

    client, generators = Client("small"), (random.getstate(), np.random.get_state()[1].tolist())
    play(client, 2)
    resumed = play(client, 4)
    assert client.calls == resumed.score().replies
    assert (random.getstate(), np.random.get_state()[1].tolist()) == generators
    assert play(fresh := Client("small"), 4).games == resumed.games
    assert fresh.calls == 0
    assert untimed(arena.match(GOMOKU, agents.from_chat(fresh), "random", games=4)) == untimed(
        resumed
    )
    client.model = "large"
    with pytest.raises(ValueError, match="code or data has changed"):
        play(client, 6)
    with pytest.raises(ValueError, match="python:target=MODULE:NAME"):
        arena.match(GOMOKU, agents.from_chat(client), "random", jobs=2)


def test_one_model_may_take_both_seats():
    agent = agents.from_chat(stutterer)
    for played in arena.match(GOMOKU, agent, agent, games=2).games:
        assert [each.seat for each in played.transcript[:4]] == [1, 1, 0, 0]
        assert len(played.transcript) == 2 * sum(played.turns)


AGENT = agents.from_chat(stutterer, retries=1)


@pytest.mark.process
def test_workers_and_specs_play_the_same_games(tmp_path):
    expected = untimed(arena.match(GOMOKU, AGENT, "random", games=4))
    arena.match(GOMOKU, AGENT, "random", games=2, out=tmp_path)
    assert untimed(arena.match(GOMOKU, AGENT, "random", games=4, jobs=2, out=tmp_path)) == expected
    spec = f"python:target={__file__}:AGENT"
    assert untimed(arena.match(GOMOKU, spec, "random", games=4)) == expected


@pytest.mark.slow
def test_it_is_rated_and_examined(tmp_path):
    rating = arena.rate("gomoku:size=9", AGENT, games=10)
    assert rating.replies == 2 * rating.illegal_replies > 0
    found = arena.examine("gomoku:size=9", AGENT, puzzles=2, games=2, report=tmp_path / "page.html")
    assert found.summary()["replies"] == 2 * found.summary()["illegal_replies"] > 0
    assert [len(exchanges) for exchanges in found.transcripts["block"]] == [2, 2]
    assert "(50.0%)" in str(found)
    exec(found.advice[-1], made := {})
    assert "We are playing Gomoku on 9 x 9" in made["env"].reset(seed=0)[0]
    page = (tmp_path / "page.html").read_text("utf-8")
    assert page.count("&lt;b&gt;Hmm") == found.illegal_replies
