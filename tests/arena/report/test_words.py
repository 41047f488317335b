"""Forfeits and verdicts, on the page and in the terminal."""

import re
import shlex
from dataclasses import replace

import pytest

from jiumoku import arena
from jiumoku.agents.levels.ratings import ladder
from jiumoku.arena.cli.main import main
from jiumoku.arena.rating.games import meeting_of
from jiumoku.arena.rating.statistics import Sprt
from jiumoku.arena.report.terminal import describe
from jiumoku.arena.report.verdict import Verdict, meetings
from jiumoku.arena.series.calibration import Calibration, describe_calibration
from jiumoku.envs import Gomoku, Jiu
from tests.arena.report.samples import forfeited, rated, rated_racer, round_robin, with_winners


def forfeited_by(results, player, indices):
    games = list(results.games)
    for index in indices:
        games[index] = forfeited(games[index], 2, games[index].players.index(player), detail="oh")
    return replace(results, games=tuple(games))


def match():
    results = with_winners(round_robin(Gomoku(7), ("new", "old"), pairs=5), [1] * 10)
    return forfeited_by(results, 1, range(1, 10))


def tournament():
    return forfeited_by(round_robin(Gomoku(7), ("a", "b", "c")), 2, [2, 5])


def rating():
    return forfeited_by(rated({4: [0, 0, 0, 5]}), 0, [2])


@pytest.mark.parametrize(
    ("sample", "headline", "who", "first"),
    [
        (match, "9 of 10 games ended in a forfeit", "old forfeited 9 games (crash).", 2),
        (tournament, "2 of 6 games ended in a forfeit", "c forfeited 2 games (crash).", 3),
        (rating, "1 of 4 games ended in a forfeit", "mine forfeited 1 game (crash).", 3),
    ],
)
def test_forfeits_are_in_the_headline(open_report, sample, headline, who, first):
    results = sample()
    lines, page = describe(results).splitlines(), open_report(results)
    assert headline in lines[0]
    assert lines[2] == who
    assert lines[-1].endswith(f"first in game {first}: oh")
    assert headline in page.inner_text("h1")
    assert headline in page.title()
    assert who in page.inner_text("header")
    page.click("#forfeits a")
    page.wait_for_selector(f"#ending:has-text('Game {first}:')")
    assert "forfeits (crash)" in page.inner_text("#ending")


def test_a_score_made_of_forfeits_says_so(open_report):
    text, page = describe(match()), open_report(match())
    (score,) = [line for line in text.splitlines() if line.startswith("Score ")]
    assert "90.0%" in score
    assert score.endswith("with 9 won by forfeit")
    assert "9 won by forfeit" in page.inner_text("#match")
    for words in (text, page.inner_text("header")):
        assert "In the 1 game played to the end, new scored 0.0%." in words


def test_a_run_without_forfeits_has_no_warning(open_report):
    results = round_robin(Gomoku(7), ("a", "b"))
    assert "forfeit" not in describe(results) + open_report(results).inner_text("header")


def won(winners, names=("a", "b"), **changes):
    pairs = len(winners) // (len(names) * (len(names) - 1))
    return replace(with_winners(round_robin(Gomoku(7), names, pairs), winners), **changes)


@pytest.mark.parametrize(
    ("sample", "headline"),
    [
        (lambda: won([0] * 4), "a won every game, but too few to show that it is stronger"),
        (lambda: won([1] * 4), "b won every game, but too few to show that it is stronger"),
        (lambda: won([0, 0, 0, 1]), "Neither player is shown to be stronger"),
        (lambda: won([1] * 10), "b is stronger than a"),
        (lambda: forfeited_by(won([0] * 10), 1, [0]), "a beat b, with forfeits counted"),
        (lambda: won([0] * 40, sprt=Sprt(0, 100)), "a passed the sequential test"),
        (lambda: won([1] * 40, sprt=Sprt(0, 100)), "a failed the sequential test"),
        (lambda: won([0] * 20 + [1] * 10, tuple("abc")), "a is the strongest"),
        (
            lambda: won([0, 0, 0, 0, 1, 2], tuple("abc")),
            "a is rated highest, but is not shown to be the strongest",
        ),
    ],
)
def test_a_run_has_a_verdict_and_a_scale_and_no_bound_that_belies_it(open_report, sample, headline):
    results = sample()
    page, text = open_report(results), describe(results)
    assert page.inner_text("#verdict .figure") == headline
    assert f"{headline}." in text.splitlines()
    assert "A lead of 200 predicts a score of 76%" in page.inner_text("#verdict")
    leads = " ".join(page.locator("#match, #cross-table, #pairings").all_inner_texts())
    pairings = " ".join(line for line in text.splitlines() if " against " in line or "Elo " in line)
    assert not re.search(r"at least [-\u2212]|at most \+|unbounded", leads + pairings)


@pytest.mark.parametrize(
    ("players", "games", "advised"),
    [
        (["greedy: epsilon=0.5", "random"], 4, "match"),
        (["random", "level-9"], 12, "rate"),
        (["random", "tactical", "level-9"], 2, "match"),
    ],
)
def test_the_advice_runs_when_pasted(open_report, players, games, advised):
    results = arena.tournament("gomoku:size=9", players, games=games)
    command = open_report(results).inner_text("pre.advice")
    assert describe(results).endswith(f"\n{command}")
    program, *arguments = shlex.split(command)
    assert (program, arguments[0], main(arguments)) == ("jiumoku", advised, 0)


def test_no_command_is_advised_for_a_python_object():
    assert "jiumoku" not in describe(won([0] * 4, specs=("__main__.Mine", "random")))


def test_a_calibration_names_the_levels_that_are_out_of_order(open_report):
    levels = ladder("gomoku")[:4]
    assert "Every level outscored" in describe_calibration(Calibration(Gomoku(), 0, levels))
    levels[2] = replace(levels[2], score=0.45, games=2)
    page = open_report(Calibration(Gomoku(), 0, levels))
    assert page.inner_text("#verdict .figure") == "level-2 did not outscore the level below"
    _, *arguments = shlex.split(page.inner_text("pre.advice"))
    assert (arguments[2:4], main(arguments)) == (["level-2", "level-1"], 0)


def test_repeated_games_are_not_counted_as_evidence(open_report):
    results = rated_racer()
    first, second = results.games[:2]
    results = replace(results, games=(first, second) * 4)
    ((kind, _),) = meetings(results, results.ladder_rating().elo)
    cell = kind.cells[meeting_of(first)[1]]
    assert (cell.games, cell.repeats) == (2, 6)
    assert "% of  2, without 6 repeats" in describe(results)
    assert re.search(r"% of 2,.* \(6 repeats left", open_report(results).inner_text("#opponents"))

    match = won([0] * 2)
    text = describe(replace(match, games=match.games * 10))
    assert "18 games repeated an earlier one" in text
    assert "too few to show" in text


def even(level, games=40):
    return {level: [0, level + 1] * (games // 2)}


@pytest.mark.parametrize(
    ("winners", "headline", "place"),
    [
        (even(9), "Weak on this ladder: about level-9", "above level-8 and below level-10"),
        (even(13), "Middling on this ladder: about level-13", "above level-12 and below level-14"),
        (even(20), "Strong on this ladder: about level-20", "player above level-19, on"),
        (even(9, 2), "Weak on this ladder: about level-9", "above level-6 and below level-12"),
        (even(0), "Not shown to be better than random play", "player below level-1, on"),
        ({0: [1] * 19 + [0]}, "Worse than random play", "player below level-0, on"),
        ({20: [0] * 19 + [21]}, "Stronger than every level", "player above level-20, on"),
        ({10: [0, 0]}, "Won every game", "player above level-8, on"),
        ({10: [11, 11]}, "Lost every game", "player below level-11, on"),
    ],
)
def test_the_verdict_claims_only_what_the_interval_shows(winners, headline, place):
    results = rated(winners)
    assert describe(results).splitlines()[3] == f"{headline}."
    assert place in describe(results)


def test_the_page_gives_the_verdict_its_limits_and_the_whole_ladder(open_report):
    results = rated({9: [0, 0, 0, 10, 10, 10, 0, None]})
    page = open_report(results)
    for words in (describe(results), page.inner_text("main")):
        for phrase in ("about level-9", "own levels only", "one trick", "score of 76%"):
            assert phrase in words
    names = [level.name for level in ladder("gomoku")]
    listed = page.locator("#scale tbody th").all_inner_texts()
    assert listed[::-1] == [*names[:10], "mine", *names[10:]]
    assert all(level.plays in page.inner_text("#scale") for level in ladder("gomoku"))


def test_a_player_that_no_elo_fits_is_told_so_with_the_scores_behind_it(open_report):
    results = rated_racer()
    page, rating = open_report(results), results.ladder_rating()
    for words in (describe(results), page.inner_text("#verdict")):
        for phrase in ("No single rating fits", "quote the whole interval", *rating.remarks):
            assert phrase in words
    elsewhere = Verdict.on(results, replace(rating, caveat="Only a guide"))
    assert "not the player" in elsewhere.sentences[-1]
    assert "not the player" not in describe(results)
    kinds = " ".join(page.locator("#opponents .kind").all_inner_texts())
    assert sum(map(int, re.findall(r"(?:% of |\()(\d+)", kinds))) == rating.games
    page.click("#opponents a:text-is('tactical')")
    assert "tactical" in page.inner_text("#pairing option:checked")


@pytest.mark.parametrize(("kind", "counts"), [(Gomoku, [12, 4, 5]), (Jiu, [19, 6, 5])])
def test_the_bands_are_those_of_the_manual(kind, counts):
    results = rated(even(1, 2), kind=kind)
    bands = [step.band for step in Verdict.on(results, results.ladder_rating()).steps]
    assert bands == ["weak"] * counts[0] + ["middling"] * counts[1] + ["strong"] * counts[2]
