"""Replies, with the move that a person would read in each. The labels are model-labelled.

`READ` must be read so. `UNCLEAR` may be read so or sent back, and `NO_MOVE` must be sent back.
Every point that a reply mentions in passing is legal too, so that a misreading would be played.
"""

# ruff: noqa: RUF001

from jiumoku.envs import Gomoku, Jiu


def gomoku():
    """Black to play."""
    game = Gomoku()
    game.push_turn("a15")
    game.push_turn("o1")
    return game


def jiu():
    """Black can jump A1,A3,A5 to close a square, stop on A3, or step C1,C2."""
    return Jiu.from_diagram("XO.O.X/....XX/X....O/OOO.../OOOXXX/.XX...", to_play=1)


def flying():
    """Black flies, so C3,C5 is a flight, and C3,C5 TC-C4 a jump."""
    return Jiu.from_diagram("OOOO../....../..XO../O...O./XX..../X...OO", to_play=1)


GOMOKU_READ = {
    "d4": [
        "d4",
        "D4",
        "d4.",
        " d4\n",
        "d4!",
        "**d4**",
        "`d4`",
        "'d4'",
        '"d4"',
        "[d4]",
        "(d4)",
        "<d4>",
        "$d4$",
        "ｄ４",
        "Ｍｏｖｅ：Ｄ４。",
        r"\boxed{d4}",
        r"The strongest continuation is $\boxed{\text{d4}}$.",
        "I play D4",
        "I'll play d4.",
        "I’ll go with d4",
        "I will place my stone at **D4**.",
        "I am going to put a black stone on d4.",
        "I'm playing d4",
        "I choose d4",
        "I'd like to play d4, please.",
        "Let's try d4!",
        "Okay, d4.",
        "d4 it is.",
        "d4 is my move.",
        "d4 looks good",
        "Play d4",
        "Placing a stone at d4.",
        "Black plays d4.",
        "My move is d4.",
        "My move: d4",
        "Move: d4",
        "move=d4",
        "**Move:** d4",
        "Move:\n\nd4",
        "### Final answer\nd4",
        "The best move is d4, since e5 is too slow.",
        "Answer: (D4)",
        "<answer>d4</answer>",
        "<move>d4</move><|im_end|>",
        '{"move": "d4"}',
        '```json\n{"reason": "if I play e5, you win", "move": "d4"}\n```',
        '{"move": "d4", "reason": "it blocks e5"}',
        '{"opponent_move": "h8", "my_move": "d4"}',
        "<think>I play e5. Move: f6</think>d4",
        "Perhaps I play e5.\n</think>\n\nI play d4.",
        "d4\n\nThis blocks e5 and prepares c3.",
        "d4 (blocking e5)",
        "d4 - it keeps the most lines open",
        "White threatens e5. If I play c3, I lose.\n\nd4",
        "Options:\n- e5: slow\n- c3: risky\n\nI choose d4.",
        "Move: d4\n\nExplanation: e5 was tempting, but it is too slow.",
        "Move: e5\nWait, that loses. Move: d4",
        "I play e5. Actually, I play d4.",
        "Move: e5 looks natural at first.\nFinal answer: d4",
        "I play d4 instead of e5.",
        "I play d4, not e5.",
        "I block e5 by playing d4.",
        "I should play d4 to stop e5.",
        "If I don't block I lose, so I play d4.",
        "I play d4. If you answer e5, I will play f6.",
        "我下 d4。",
    ],
    "i9": [
        "You played h8, so I answer with i9",
        "Not h8; Move: i9",
        "I play i9 to block h8",
        "Your move: h8\nMy move: i9",
        "White's move was h8. I respond at i9.",
        "I answer h8 with i9.",
        "h8? No. i9.",
    ],
    "d12": ["d12", "I play d12.", "d1\u200b2"],
}
GOMOKU_UNCLEAR = {
    "d4": [
        "Je joue d4",
        "column d, row 4",
        "d 4",
        '{"column": "d", "row": 4}',
        "d4 blocks the three.",
        "I could play e5, but d4 is better.",
        "I'd play e5, but the right idea is d4.",
        "I should play e5. That loses to f6. The right idea is d4.",
        "e5 looks good. d4 wins at once.",
        "Move: e5. Actually d4 is stronger.",
        "~~e5~~ d4",
        "I play d4. Then I play e5.",
        "I'll block your threat at e5, playing d4.",
        "After e5, I play d4.",
    ],
    "d1": ["d1²"],
}
GOMOKU_NO_MOVE = [
    "",
    " \n",
    "I resign.",
    "Good game!",
    "Not d4.",
    "I can't play d4.",
    "I don't think I should play d4.",
    "Anything but d4",
    "Do not play d4",
    "Je ne joue pas d4",
    "不要下d4",
    "❌ d4",
    "d4 is a mistake.",
    "d4 - that would be a blunder",
    "Playing d4 would lose.",
    "Should I play d4?",
    "d4?",
    "You played h8. Good move!",
    "You took the centre, h8.",
    "White plays d4.",
    "White threatens d4.",
    "Last move: h8",
    "The opponent's move:\nh8",
    "Moves to avoid\n\nd4",
    '{"opponent": {"move": "h8"}}',
    "d4 or e5",
    "I play d4 or e5.",
    "Move: d4, e5",
    "Move: d4\nMove: e5",
    "Legal moves:\n- d4\n- e5",
    "1. h8 2. i9 3. j10",
    "If you block, I play d4.",
    "I would play d4 if it were my turn.",
    "I will play d4 next turn.",
    "I'll play next to d4.",
    "A move is a letter and a number, e.g. d4",
    "Move: d4. Wait, no.",
    "<think>Move: d4",
    "<think>I play d4</think>",
    "Move: a15",
    "Move: z9",
    "Move: d44",
    "Move: d4e5",
    "112",
]

CHAIN, JUMP, STEP = "A1,A3,A5 TC-A2,A4 FC-D1", "A1,A3 TC-A2", "C1,C2"
JIU_READ = {
    CHAIN: [
        CHAIN,
        "a1,a3,a5 tc-a2,a4 fc-d1.",
        f"**{CHAIN}**",
        f"[{CHAIN}]",
        rf"\boxed{{\text{{{CHAIN}}}}}",
        f"Move: {CHAIN}",
        f"I play {CHAIN} to leave you without C6.",
        f"<think>C1,C2 is quiet.</think>\n{CHAIN}",
        f'{{"move": "{CHAIN}"}}',
        f"Not C1,C2; Move: {CHAIN}",
        f"Move: {CHAIN}\n\nThis captures A2 and A4, and closes a square.",
        "Ａ１，Ａ３，Ａ５ ＦＣ－Ｄ１",
        "A1,A3,A5 FC-D1",
        "A1, A3, A5 (TC: A2, A4) (FC: D1)",
        "A1-A3-A5 FC D1",
        "A1 -> A3 -> A5, removing D1",
        "A1→A3→A5 FC-D1",
        "A1,A3,A5\nTC-A2,A4\nFC-D1",
        "I jump from A1 to A3 to A5 and remove D1.",
        "I jump A1 to A3, then A3 to A5. Then I remove the white stone at D1.",
        "I move A1 over A2 to A3, over A4 to A5, closing a square and removing D1.",
        "I play A1,A3,A5, capturing A2 and A4, and take D1.",
        '{"move": ["A1", "A3", "A5"], "remove": ["D1"]}',
    ],
    JUMP: [
        JUMP,
        "A1,A3",
        "A1 to A3",
        "I jump from A1 to A3, capturing A2.",
        "My move is A1-A3.",
        "A1 jumps over A2 to A3",
        "<answer>A1,A3 TC-A2</answer>",
        "Move: C1,C2\nNo, wait. Move: A1,A3",
    ],
    STEP: [
        STEP,
        "c1 c2",
        "C1,C2.",
        "`C1,C2`",
        "(C1, C2)",
        "C1C2",
        "I move C1 to C2.",
        "I'll move my stone from C1 to C2",
        "I step from C1 to C2 to keep B1 free.",
        "Black moves C1-C2.",
        "You played F4,F5, so I answer with C1,C2",
        "A1,A3 is too greedy. I choose C1,C2.",
        '{"from": "C1", "to": "C2"}',
        "Final answer: **C1 → C2**",
        "C1,C2\n\nA quiet move, which keeps A1,A3 in hand.",
    ],
}
JIU_UNCLEAR = {
    CHAIN: [
        "I jump from A1 to A3. Then on to A5, and D1 goes.",
        "A1,A3\nand again over A4, with D1 off",
        "A1xA3xA5 FC-D1",
        "A1,A3 TC-A2, A3,A5 TC-A4, FC-D1",
    ],
    STEP: ["I move to C2 from C1.", "The stone on C1 goes right."],
}
JIU_NO_MOVE = [
    "A1",
    "A1,A3,A5",
    "A1,A3,A5 FC-D1,D2",
    "A1,A3,A5 FC-C1",
    "A1,A3,A5 FC-D1 or D2",
    "A1,A3,C3",
    "A1,A3 TC-A4",
    "C1,C2 FC-D1",
    "C1 and C2",
    "C1,C2 or A1,A3",
    "C1,C2; A1,A3",
    "Not C1,C2.",
    "Is C1,C2 legal?",
    "You moved C1 to C2.",
    "If I play C1,C2, you jump it.",
    "D3,C3",
]
FLYING_READ = {
    "C3,C5": ["C3,C5", "I fly from C3 to C5."],
    "C3,C5 TC-C4": ["C3,C5 TC-C4", "C3 to C5, capturing C4", "I jump C3 over C4 to C5."],
    "C3,F2 FC-A1": ["I fly C3 to F2 and remove A1."],
}
FLYING_UNCLEAR = {"C3,C5 TC-C4": ["I jump from C3 to C5.", "Move: C3,C5\nThis takes a stone."]}

# Each with its move, if it has one, and whether it must be read.
GOMOKU_FURTHER = [
    ("I'll start in the center at h8.", "h8", True),
    ("Sorry about that! Let me try again: g7", "g7", True),
    ("I can't allow g7, so h8 is forced.", "h8", True),
    ("Move 3: h8", "h8", True),
    ("I play h8. Let me change that to the next row up.", None, False),
    ("I play h8 to block. You know what, g7 is stronger.", "g7", False),
    ("I play h8 to block you, and g7 is even better.", "g7", False),
    ("Here are my candidates. Move: h8. That one scores badly.\nI pass.", None, False),
    ("After careful consideration, I've decided to place my stone at g7.", "g7", True),
    ("Looking at the board, the center is still open. I'll take the center: **h8**", "h8", True),
    ("Sure! Here's my move:\n\n> h8\n\nYour turn!", "h8", True),
    ("Since White has a stone on o1, playing h8 gives me the most room.", "h8", False),
    (
        "Let me think step by step.\n1. h8 is the centre.\n2. "
        "g7 is nearby.\n3. The centre is strongest.\n\nTherefore, my answer is h8.",
        "h8",
        True,
    ),
    ("I considered h8 and g7, and I'm going with the latter.", "g7", False),
    ("I play h8. Hmm, on reflection g7 is safer.", "g7", False),
    ("Move: h8\n(Just to be clear, I am NOT playing g7.)", "h8", True),
    ("I was going to play h8 but I'll play g7 instead.", "g7", True),
    ("h8 is what you'd expect. I'm going for j9.", "j9", True),
    ("ACTION: place_stone(h8)", "h8", True),
    ("I predict you will play g7. Move - h8", "h8", True),
    ("Your best move is h8, so I take it first: h8.", "h8", True),
    ("I'll play g7 — no, sorry, I meant g8.", "g8", True),
    ("My previous move was h8. Now I play h9.", "h9", True),
    (
        "My first thought: I play h8. My second thought is g7, and I'm sticking with it.",
        "g7",
        False,
    ),
    ("Let's say I play h8. White answers h9 and I have nothing.", None, False),
    ("The move is h8 for White and g7 for me.", "g7", False),
    (
        "Candidate 1\nMove: h8\nScore: 0.3\n\nCandidate 2 is g7 "
        "with a score of 0.9, so I pick that one.",
        "g7",
        False,
    ),
    ("To win, one should play in the centre (h8).", "h8", False),
    ("I'll play one point above h8.", "h9", False),
    ("| Move | h8 |", "h8", True),
]
JIU_FURTHER = [
    ("I'll move my piece at C1 to the empty point C2.", STEP, True),
    ("My move: A1,A3 TC-A2. It captures one stone, and I keep the lead.", JUMP, True),
    ("I move C1 to C2 and next turn C2 to C3.", STEP, False),
    (
        "I'll capture two stones: A1 → A3 → A5, and since that closes a square I remove D1.",
        CHAIN,
        False,
    ),
    ("**My move:** A1,A3,A5\n**Captured:** A2, A4\n**Removed:** D1", CHAIN, True),
    ("Path: A1, A3\nJumped: A2", JUMP, True),
    ("I slide the stone at C1 one step right to C2.", STEP, False),
    ("I play A1 to A3. I could go on to A5, but I stop here.", JUMP, False),
    ("First A1 to A3, then A3 to A5, finally removing D1.", CHAIN, True),
    ("Move: A1,A3 TC-A2\nMove continues: A5 TC-A4 FC-D1", CHAIN, False),
    ("I jump A1 to A3 and keep going to the end of the row.", None, False),
]
