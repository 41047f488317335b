import json
import os
import re
import shlex
from itertools import product
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from jiumoku import arena
from jiumoku.agents.kits import kit_for
from jiumoku.agents.puzzles import practice_puzzles, skills_for
from jiumoku.arena.inspect.examine.findings import (
    REPEATED_LINE,
    Examination,
    SkillScore,
    TrickScore,
)
from jiumoku.arena.rating.games import Tally
from jiumoku.envs import symmetries
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.records import read_openings
from tests.support import ROOT, env_id, run_python

SHIPPED = sorted((ROOT / "envs" / "data" / "puzzles").glob("*.txt"))


def test_a_racer_is_told_that_it_does_not_block(command):
    line = "examine gomoku:size=9 scripted:trick=racer --puzzles 5 --games 4"
    found = json.loads(command(f"{line} --json"))
    assert found["skills"]["win"] == {"solved": 5, "tried": 5}
    assert found["skills"]["block"] == {"solved": 0, "tried": 5}
    assert found["exploits"]["wary_racer"] == 0
    assert "fails to block a four" in found["advice"][0]
    assert found["advice"][1].startswith("It also fails to answer an open three")
    assert 'starts="puzzles"' in found["advice"][-1]
    assert found["verdict"] == "This player often fails to block a four"
    text = command(line)
    assert all(words in text for words in (found["verdict"], *found["advice"], "0 of 5"))
    assert re.search(r"It won +It drew +It lost\n(.+\n)*wary_racer +0 +0 +4\n", text)


def every_advice(empty):
    """For each mixture of weaknesses, with each trick as the worst."""
    names = [trick.name for trick in kit_for(name_of(type(empty))).tricks]
    for failures, worst, line in product((0, 1), (None, *names), (None, REPEATED_LINE)):
        skills = {"skill": SkillScore("do it", 1, (None,) * failures)}
        tallies = {
            name: Tally(0, 0, 1) if name in (worst, line) else Tally(1, 0, 0)
            for name in (*names, REPEATED_LINE)
        }
        tricks = {name: TrickScore("wins", (tally, tally)) for name, tally in tallies.items()}
        yield Examination(empty, "mine", 0, skills, tricks, None, ()).advice[-1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [
        "gomoku:size=9",
        "gomoku:size=7x8,rule=standard",
        "jiu:size=6,quiet_result=count",
        *(
            pytest.param(game, marks=pytest.mark.slow)
            for game in (
                "gomoku:rule=renju",
                "gomoku:size=5,rule=renju",
                "jiu",
                "jiu:size=6x8,victory=formation,formations=goldfish+lhasa,line_captures=true",
            )
        ),
    ],
)
def test_all_advice_runs_and_makes_the_examined_game(game, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    empty = arena.make_game(game)
    codes = list(every_advice(empty))
    assert len(set(codes)) == len(codes) >= 16
    for code in codes:
        exec(code, names := {})
        env = names["env"]
        for seed in range(8):
            env.step(env.reset(seed=seed)[1]["action_mask"].argmax())
        assert env.unwrapped.game.options == empty.options


@pytest.mark.process
def test_advice_needs_no_other_import(tmp_path):
    *_, code = every_advice(arena.make_game("gomoku:size=7"))
    assert run_python("-c", f"{code}\nprint(env.reset()[0].shape)", cwd=tmp_path).stdout == (
        "(4, 7, 7)\n"
    )


def test_a_board_with_no_shipped_puzzles_has_its_own_as_starts(monkeypatch):
    monkeypatch.setattr("jiumoku.agents.puzzles._FOR_PRACTICE", 6)
    empty = arena.make_game("gomoku:size=7x8,rule=standard")
    batch = gymnasium.make_vec("jiumoku/Gomoku-v0", 100, starts="puzzles", **empty.options)
    batch.reset(seed=0)
    keys = [practice_puzzles(skill.name, empty).keys() for skill in skills_for(empty)]
    drawn = np.array([np.isin(batch.positions().keys(), some) for some in keys])
    assert drawn.any(axis=0).all()
    assert drawn.any(axis=1).all()


@pytest.mark.process
def test_a_line_is_found_that_beats_a_player_with_no_variety():
    def first_free(observation, mask):
        return int(mask.argmax())

    found = arena.examine("gomoku:size=7", first_free, puzzles=1, games=4)
    assert (found.exploits["repeated_line"], found.tricks["repeated_line"].games) == (0, 4)
    assert found.line.game.outcome().winner == found.line.seat
    assert found.forfeits == ()


@pytest.mark.parametrize(
    ("game", "skills"),
    [
        ("gomoku:size=7x9,rule=renju", ["win", "block"]),
        ("jiu:size=6x8,single_jump_ban=both,quiet_limit=9", ["capture", "square", "longest_chain"]),
    ],
)
def test_tactical_has_the_skills_that_it_is_made_of(game, skills):
    found = arena.examine(game, "tactical", puzzles=3, games=2)
    assert {skill.tried for skill in found.skills.values()} == {3}
    assert [found.skills[name].solved for name in skills] == [3] * len(skills)


@pytest.mark.slow
def test_the_wall_is_found():
    found = arena.examine("jiu", "level-11", puzzles=1, games=8)
    as_white, as_black = found.tricks["wall"].by_seat
    assert as_white.losses == 0 < as_black.losses


def cheat(observation, mask):
    return int(mask.argmin())


def die(observation, mask):
    os._exit(3)


@pytest.mark.process
@pytest.mark.usefixtures("no_child_is_left_behind")
@pytest.mark.parametrize(
    ("player", "tried"), [(cheat, 3), pytest.param(die, 2, marks=pytest.mark.slow)]
)
def test_a_faulty_player_forfeits_and_one_that_crashes_is_not_asked_for_long(player, tried):
    found = arena.examine("gomoku:size=7", player, puzzles=3, games=2)
    assert (found.skills["win"].solved, found.skills["win"].tried) == (0, tried)
    assert found.exploits["racer"] == 0
    assert found.advice[0].startswith(f"It forfeited {len(found.forfeits)} times")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gomoku random --puzzles 0", "puzzles must be"),
        ("gomoku random --games 3", "games must be"),
        ("gomoku random --report none/page.html", "none"),
        ("gomoku nobody", "unknown agent"),
        ("jiu scripted:trick=racer", "cannot start"),
    ],
)
def test_bad_input(command, arguments, message):
    assert message in command(f"examine {arguments}", status=2)


@pytest.mark.sweep("9x9", "6x6")
@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.stem)
def test_the_shipped_puzzles_are_starts_with_every_side_up(file):
    empty = arena.make_game(shlex.split(file.read_text().splitlines()[1])[3])
    views = [opening.game().observation() for opening in read_openings(file, empty)]
    images = {turn.observation(view).tobytes() for view in views for turn in symmetries(empty)}
    make = gymnasium.make_vec
    batch = make(env_id(type(empty)), 4000, opponent=None, starts="puzzles", **empty.options)
    drawn = {planes.tobytes() for planes in batch.reset(seed=0)[0]}
    assert len(views) >= 240
    assert drawn <= images
    assert len(drawn) > min(len(images), 4000) / 2


@pytest.mark.parametrize(("name", "options"), [("Gomoku", {}), ("Jiu", {"quiet_limit": 7})])
def test_a_learner_never_gets_a_puzzle_that_its_opponent_has_just_won(name, options):
    options = {"starts": "puzzles", "opponent": "tactical", **options}
    _, info = gymnasium.make_vec(f"jiumoku/{name}-v0", 200, **options).reset(seed=0)
    assert np.all(info["action_mask"].any(axis=1))


@pytest.mark.process
def test_the_tool_writes_puzzles_for_another_board(tmp_path):
    file = Path(tmp_path, "puzzles.txt")
    run_python(ROOT / "tools" / "make_puzzles.py", "jiu:size=6", file, "--count", 2)
    assert len(read_openings(file, arena.make_game("jiu:size=6,quiet_result=count"))) == 10
