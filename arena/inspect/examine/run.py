"""`examine`: the puzzles of each skill, then the exploits."""

import zlib
from contextlib import closing

import numpy as np
from tqdm import tqdm

from jiumoku.agents.kits import Skill, kit_for
from jiumoku.agents.puzzles import find_puzzles, skills_for
from jiumoku.arena.inspect.examine.examinee import Attacks, Examinee
from jiumoku.arena.inspect.examine.findings import (
    REPEATED_LINE,
    Examination,
    SkillScore,
)
from jiumoku.arena.inspect.examine.page import page_of
from jiumoku.arena.rating.statistics import paired_games
from jiumoku.arena.runs.contained import check_timeout
from jiumoku.arena.runs.folders import check_not_of_run
from jiumoku.arena.runs.players import enter_one, files_of
from jiumoku.arena.support.games import make_game
from jiumoku.envs import Game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.support.checks import whole_number
from jiumoku.envs.support.paths import FilePath, check_not_input, writable_file

DEFAULT_PUZZLES, DEFAULT_GAMES = 40, 20
_MOST = 10_000


def examine(
    game: str | Game,
    player: object,
    *,
    puzzles: int = DEFAULT_PUZZLES,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    timeout: float | None = None,
    report: FilePath | None = None,
    progress: bool = False,
) -> Examination:
    """Find what a player can do, by puzzles of each skill, and which scripted trick beats it.

    `repeated_line` takes the twelve shortest wins by the tricks and by a searching level, replays
    each blindly four times, and scores the best on fresh games. A line that becomes illegal or runs
    out counts as your player's win. The score is 1 if no line won twice. A player with no
    randomness scores 0 as soon as anything beats it once.

    Args:
        game: a spec, such as "gomoku:size=9", or an empty board.
        player: a spec, an agent or a policy function.
        puzzles: for each skill. They depend on the seed, and not on the player.
        games: against each trick; even, as the player takes both seats.
        seed: of the puzzles and the players.
        timeout: the seconds that a Python player may take over one action: by default 60, and for
            `from_chat` no limit.
        report: an HTML file to write, which draws the puzzles that were failed.
        progress: show a progress bar.

    Returns:
        The findings. Every score in them is the player's.
    """
    puzzles = whole_number("puzzles", puzzles, 1, _MOST)
    games = paired_games("games", games, 2, _MOST)
    seed = whole_number("seed", seed, 0, 2**64 - 1)
    timeout = check_timeout(timeout)
    empty = make_game(game)
    entrant = enter_one(player, empty)
    if report is not None:
        report = writable_file(report)
        check_not_input(report, files_of([player]))
        check_not_of_run(report)
    kit, skills, tricks = kit_for(name_of(type(empty))), {}, {}
    examinee, applicable = Examinee(entrant, timeout, rng_for(seed, "player")), skills_for(empty)
    with closing(examinee):
        examinee.start(empty)
        parts = len(applicable) + len(kit.tricks) + 1
        with tqdm(total=parts, unit="part", disable=not progress) as bar:

            def begin(part: str) -> None:
                examinee.part = part
                bar.set_description(part)

            for skill in applicable:
                begin(skill.name)
                skills[skill.name] = score_skill(examinee, skill, empty, puzzles, seed)
                bar.update()
            attacks = Attacks(examinee, empty, rng_for(seed, "attacks"))
            for trick in kit.tricks:
                begin(trick.name)
                tricks[trick.name] = attacks.by_trick(trick, games)
                bar.update()
            begin(REPEATED_LINE)
            tricks[REPEATED_LINE], line = attacks.by_line(kit.rungs, games)
            bar.update()
    forfeits, transcripts = tuple(examinee.forfeits), dict(examinee.transcripts)
    found = Examination(empty, entrant.name, seed, skills, tricks, line, forfeits, transcripts)
    if report is not None:
        page_of(found).write(report)
    return found


def rng_for(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def score_skill(examinee: Examinee, skill: Skill, empty: Game, count: int, seed: int) -> SkillScore:
    puzzles = find_puzzles(skill, empty, rng_for(seed, skill.name))
    tests = zip(examinee.tests(count), puzzles, strict=False)
    results = [examinee.attempt(puzzle) for _, puzzle in tests]
    return SkillScore(skill.task, len(results), tuple(filter(None, results)), skill.meaning)
