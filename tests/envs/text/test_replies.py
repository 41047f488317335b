"""A reply is read as a person would read it, or is sent back."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jiumoku.envs import IllegalActionError, Jiu
from jiumoku.envs.text.replies import MAX_REPLY_LENGTH, read_reply
from tests.envs.text import replies as samples
from tests.envs.text.replies import flying, gomoku, jiu
from tests.support import every_rule_set, random_play, snapshot


def read(game, reply):
    before = snapshot(game)
    try:
        return read_reply(game, reply).turns()[-1]
    except IllegalActionError as error:
        assert str(error).isascii()  # noqa: PT017
        return None
    finally:
        assert snapshot(game) == before


def misread(position, table, *also):
    found = ((reply, move, read(position(), reply)) for move in table for reply in table[move])
    return [(reply, played) for reply, move, played in found if played not in (move, *also)]


@pytest.mark.parametrize(
    ("position", "table"),
    [(gomoku, samples.GOMOKU_READ), (jiu, samples.JIU_READ), (flying, samples.FLYING_READ)],
)
def test_an_ordinary_reply_is_read(position, table):
    assert misread(position, table) == []


@pytest.mark.parametrize(
    ("position", "table"),
    [
        (gomoku, samples.GOMOKU_UNCLEAR),
        (jiu, samples.JIU_UNCLEAR),
        (flying, samples.FLYING_UNCLEAR),
        (gomoku, {None: samples.GOMOKU_NO_MOVE}),
        (jiu, {None: samples.JIU_NO_MOVE}),
    ],
)
def test_any_other_is_never_misread(position, table):
    assert misread(position, table, None) == []


@pytest.mark.parametrize(
    ("position", "cases"), [(gomoku, samples.GOMOKU_FURTHER), (jiu, samples.JIU_FURTHER)]
)
def test_further_replies(position, cases):
    for reply, move, is_read in cases:
        assert read(position(), reply) in (move, move if is_read else None), reply


@pytest.mark.parametrize(
    ("position", "texts", "move"),
    [
        (gomoku, [*samples.GOMOKU_READ["d4"], *samples.GOMOKU_NO_MOVE], "k3"),
        (jiu, [*samples.JIU_READ[samples.CHAIN], *samples.JIU_NO_MOVE], "E4,D4"),
    ],
)
def test_a_reply_that_ends_as_asked_is_read_whatever_came_before(position, texts, move):
    for text in texts:
        if not re.search(r"Move:|move=|Ｍｏｖｅ|<think>", text):  # noqa: RUF001
            assert read(position(), f"{text}\nMove: {move}") == move, text


@pytest.mark.sweep
@every_rule_set
def test_every_turn_can_be_written_as_one_reply(kind, options):
    before = None
    for game in random_play(kind(**options), seed=0):
        if before and not game.is_mid_turn():
            reply = f"Move: {game._write_turn(next(game._turns_backwards()))}"
            assert read_reply(before, reply).history == game.history
        if not game.is_mid_turn():
            before = game.copy()


def test_a_real_models_replies():
    assert {reply: read(gomoku(), reply) for reply in samples.REAL_MODEL} == samples.REAL_MODEL


def test_a_layout_turn_is_one_point():
    assert read(Jiu(6), "I place my stone on c3, as the rules ask.") == "C3"
    assert read(Jiu(6), "C3,D4") is None


@pytest.mark.parametrize(
    ("position", "reply", "reason"),
    [
        (gomoku, "", "it is empty"),
        (gomoku, "Pass.", "it names no move"),
        (gomoku, "Not d4", "does not clearly choose"),
        (gomoku, "I play d4. I play e5.", "does not settle on one move"),
        (gomoku, "<think>d4", "ends before its thinking does"),
        (gomoku, "a15", "a15 is occupied"),
        (gomoku, "p1", "p1 is off the board"),
        (gomoku, "d4".rjust(MAX_REPLY_LENGTH + 1), "longer than 1,000,000 characters"),
        (jiu, "A1,A3,A5", "leaves 1 to remove"),
        (jiu, "A1,A3,A5 FC-C1", "C1 is not one of White's stones"),
        (flying, "I jump from C3 to C5", "add TC-C4 to jump"),
    ],
    ids=lambda value: str(value)[-20:] if isinstance(value, str) else "",
)
def test_a_refusal_gives_the_reason(position, reply, reason):
    with pytest.raises(IllegalActionError, match=reason):
        read_reply(position(), reply)


def test_a_reply_may_think_up_to_the_limit():
    reply = f"<think>{'I play e5. ' * 90_000}</think>Move: d4".rjust(MAX_REPLY_LENGTH)
    assert read(gomoku(), reply) == "d4"


def test_a_turn_under_way_must_be_given_whole():
    game = jiu()
    game.push(0)
    game.push(1)
    assert read(game, samples.CHAIN) == samples.CHAIN
    assert read(game, samples.STEP) is None


PIECES = ["A1", "A3", "a5", "d4", "FC", "TC", "Move:", "I play", "<think>", "</think>", "over"]


@given(st.lists(st.sampled_from([*PIECES, *" ,.\n-(@?"]) | st.text(max_size=3)).map(" ".join))
def test_no_reply_raises_anything_else(reply):
    for game in (gomoku(), jiu()):
        assert read(game, reply) is None or any(character.isdigit() for character in reply)
