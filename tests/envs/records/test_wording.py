"""Results in words, in every format that has them."""

import re

import pytest

from tests.envs.records.samples import JIU, TCFC

# Each says that Black won.
BLACK_WON = {
    "as_recorded": """黑胜|黑方获胜|黑棋五连胜|黑勝|黒勝ち|黑胜白|黑方战胜白方|白负
        |白方败给黑方|白败|白负黑胜|黑胜白负|白方被黑方击败|胜方:黑方|负方:白|黑胜3.5目
        |白棋输了|白方负于黑方|白不敌黑|白方惜败|黑方完胜|白棋败北
        |黑方大胜|本局黑胜|黑方赢得比赛|黑方五子连珠获胜|Black wins the match|W loses
        |白方中盘负|Black wins|BlackWins|Black won by five in a row|Black beats White|White lost
        |White loses to Black|White was defeated by Black|Winner: Black|Won by Black|Loser: White
        |Black is the winner|White lost, Black won|B wins|Black|B+five""",
    "resignation": """白方认输,黑方胜|白认输|白方認輸|白棋投子认负|黑胜(白认输)|黑方因白方认输而获胜
        |White resigned|White resigns, Black wins|Black wins by resignation|Resignation by White
        |Black wins by White's resignation|Black wins, opponent resigned|B+Resign""",
    "timeout": """白方超时,黑方胜|白超时负|白方超时判负|白方因超时判负|黑超时胜|白方超时黑方胜
        |白方超时,对方胜|超时,黑胜|White lost on time|White ran out of time|White timed out
        |Black wins on time|White forfeits on time|Black wins (time)|Timeout, Black wins
        |Black win by time forfeit""",
    "foul": "白棋禁手,黑棋胜|白方犯规|白三三禁手负|White fouled|B+foul",
    "forfeit": "白方弃权|白方弃权,黑方胜|White forfeited|Black wins by forfeit|Forfeit by White",
    "illegal_action": "Black win by opponent illegal move",
}
DOUBTFUL = """黑未胜|黑方不胜|黑败白|黑大败白|黑胜白胜|黑负白负|黑胜率60%|黑胜?|胜|胜黑|白龙胜
    |黑方提和|不和|Black walkover
    |黑超时,和棋|黑和白|Black did not win|Black cannot win|Black defeated|Black by resignation
    |White (timeout)|Black wins, Black resigned|Black beats Black|Win, White resigned|Timeout
    |Black wins 0-1 1-0|White 0-1 Black|White offered a draw|withdrawn|0-0|0.5-1|Black or White"""
SWAP = {
    "黑": "白",
    "黒": "白",
    "白": "黑",
    "Black": "White",
    "White": "Black",
    "B+": "W+",
    "B w": "W w",
    "W l": "B l",
}
FORMS = {
    "a.sgf": "(;GM[4]RE[{}];B[hh])",
    "a.txt": "{{[C5][a][b][{}];B(H,8)}}",
    "b.txt": "h8 i9 {}",
    "c.txt": "1. h8 i9\n2. g7\n{}",
    "d.txt": '[Result "{}"]\n1. h8 *',
}


def phrases(text):
    return [phrase.strip() for phrase in text.split("|")]


def swapped(text):
    return re.sub("|".join(map(re.escape, SWAP)), lambda colour: SWAP[colour[0]], text)


@pytest.mark.sweep
@pytest.mark.parametrize("reason", BLACK_WON)
@pytest.mark.parametrize("name", FORMS)
def test_either_side_may_be_named_first(read, name, reason):
    for phrase in phrases(BLACK_WON[reason]):
        if phrase == "Black" and name in ("b.txt", "c.txt"):
            continue  # among moves, it is no result
        for winner, text in enumerate([phrase, swapped(phrase).replace(",", "\uff0c")]):
            assert read(name, FORMS[name].format(text))[0].result == (winner, reason), text


@pytest.mark.parametrize("reason", BLACK_WON)
def test_in_jiu_black_has_the_second_seat(read, reason):
    for text in phrases(BLACK_WON[reason]):
        assert read("a.jiu", JIU.replace("先手胜", text))[0].result == (1, reason), text
        if text != "Black":
            assert read("a.txt", TCFC + text, size=6)[0].result == (1, reason), text


@pytest.mark.parametrize(
    ("texts", "winner"),
    [
        ("先手胜|后手负|後手認輸|后手超时,先手胜|先胜|First player wins|Player 2 resigned|1:0", 0),
        ("后手胜|先手负|先手不敌后手|Second player won|First player lost|0-1 (timeout)", 1),
        ("和棋|平局|和|双方议和|Draw by agreement|Drawn|Tie|1/2-1/2|0.5:0.5|½-½", None),
    ],
    ids=range(3),
)
def test_seats_and_draws(read, texts, winner):
    for text in phrases(texts):
        assert read("a.sgf", f"(;RE[{text}])")[0].result.winner == winner, text
        assert read("a.jiu", JIU.replace("先手胜", text))[0].result.winner == winner, text


@pytest.mark.parametrize("text", phrases(DOUBTFUL), ids=range(len(phrases(DOUBTFUL))))
def test_a_doubtful_result_is_never_guessed(read, text):
    with pytest.warns(UserWarning, match="is ignored"):
        assert read("a.sgf", f"(;RE[{text}])")[0].result is None


def test_a_seat_may_be_followed_by_its_colour(read):
    assert read("a.sgf", "(;RE[先手胜(黑)])")[0].result.winner == 0
    with pytest.warns(UserWarning, match="is ignored"):
        assert read("a.sgf", "(;RE[先手胜(白)])")[0].result is None
