"""Files as version 1 of the tag writes them. They must always read, so never edit them."""

from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.records import GameRecord
from tests.envs.records.samples import played
from tests.support import padded

GOMOKU = GameRecord.from_game(played(Gomoku((5, 6), "renju"), ["a5", "f1"]), ("Ada", "Bo"))
PUZZLE = GameRecord.from_game(
    played(Jiu.from_diagram(padded("XXXX/OOOO", 6), 0), ["B1,C1"]), ("Ada L", "")
)
GOMOKU_TAG = "jiumoku-record 1 gomoku size=5x6 rule=renju black=Ada white=Bo"
JIU_TAG = (
    "jiumoku-record 1 jiu size=6x6 single_jump_ban=stronger quiet_limit=100 quiet_result=draw "
    "white=Ada%20L start=XXXX../OOOO../....../....../....../...... to_play=0"
)
VERSION_1 = {
    "a.psq": (GOMOKU, f"Piskvorky 6x5, 11:11, 0\n1,1,0\n6,5,0\nAda\nBo\n-1\n# {GOMOKU_TAG}\n"),
    "a.sgf": (GOMOKU, "(;FF[4]CA[UTF-8]GM[4]PB[Ada]PW[Bo]RU[4]SZ[6:5];B[aa];W[fe])\n"),
    "a.txt": (GOMOKU, f"# {GOMOKU_TAG}\na5f1\n"),
    "b.txt": (PUZZLE, f"# {JIU_TAG}\nlayout:\nW4: B1,C1\n"),
    "b.jiu": (PUZZLE, f"[JIU6],[Ada%20L],{'[],' * 6}[{JIU_TAG}];\n0,;\n4,b0-c0;\n5,clrall;\n"),
    "c.sgf": (
        GameRecord.from_game(Gomoku(), ("\t", "")),
        "(;FF[4]CA[UTF-8]GM[4]\n"
        "JIUMOKU[jiumoku-record 1 gomoku size=15x15 rule=freestyle black=%09]PB[ ]RU[0]\nSZ[15])\n",
    ),
    "c.txt": (GameRecord.from_game(Gomoku()), "(no moves)\n"),
}
