"""Seeded batches show what they showed in release 939f1b0, which made these checksums."""

import zlib

import gymnasium
import numpy as np
import pytest

from jiumoku.envs import sample_actions

# Boards up to 16 a side take one patch and larger ones four; 14 and 15 have writers of their own.
CASES = [
    ("Gomoku", {"size": 15, "opponent": "greedy"}, 0x218ADBFF),
    ("Gomoku", {"size": 14, "opponent": "greedy:weights=fitted", "rule": "standard"}, 0x34C5956F),
    (
        "Gomoku",
        {"size": 16, "opponent": "greedy", "rule": "renju", "opening_turns": 70},
        0x64A04FAE,
    ),
    ("Gomoku", {"size": 22, "opponent": "greedy", "rule": "renju", "opening_turns": 9}, 0x0F4C582F),
    ("Gomoku", {"size": (7, 19), "opponent": "level-7", "rule": "standard"}, 0x8331A862),
    ("Gomoku", {"size": 8, "opponent": "level-2", "rule": "renju"}, 0xBF46ACA8),
    ("Gomoku", {"size": 19, "opponent": "tactical", "opening_turns": 90}, 0x1E8EF664),
    ("Jiu", {"size": 14, "opponent": "greedy", "skip_layout": True}, 0xD8C4859D),
    ("Jiu", {"size": 18, "opponent": "level-2", "skip_layout": True}, 0x82FAAD37),
    ("Jiu", {"size": 6, "opponent": "greedy", "single_jump_ban": "both"}, 0x75CEBF98),
]


def checksum_of(game, options):
    envs = gymnasium.make_vec(f"jiumoku/{game}-v0", 16, **options)
    rng, info, checksum = np.random.default_rng(0), envs.reset(seed=0)[1], 0
    for _ in range(100):
        observations, rewards, _, _, info = envs.step(sample_actions(info["action_mask"], rng))
        for shown in (observations, rewards, info["action_mask"]):
            checksum = zlib.crc32(shown, checksum)
    return checksum


@pytest.mark.parametrize(("game", "options", "checksum"), CASES)
def test_a_seeded_batch_plays_the_released_games(game, options, checksum):
    assert checksum_of(game, options) == checksum
