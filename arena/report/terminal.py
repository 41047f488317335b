"""Results as text for a terminal."""

from collections import Counter

from jiumoku.arena.rating.field import FROM_STARTS
from jiumoku.arena.rating.results import LadderRating, Results, Score
from jiumoku.arena.report.conclusion import (
    SCALE,
    Forfeit,
    advice_lines,
    command,
    conclude_run,
    explain_forfeits,
    forfeits_in,
    forfeits_warning,
)
from jiumoku.arena.report.figures import (
    TOO_FEW,
    EloEstimate,
    by_forfeit,
    counted,
    duration,
    interval,
    lead,
    percent,
    signed,
    tally,
)
from jiumoku.arena.report.transcripts import replies_in
from jiumoku.arena.report.verdict import Cell, Verdict, meetings
from jiumoku.arena.support.games import game_spec
from jiumoku.arena.support.text import TO_ASCII, lined_up, printable
from jiumoku.envs import Game

_FORFEITS_SHOWN = 5


def describe(results: Results) -> str:
    forfeits = forfeits_in(results)
    counts = len(results.games), len(forfeits)
    lines = [first_line(results.game, results.seed, results.ladder_version, *counts), ""]
    if not results.games:
        return lines[0]
    if forfeits:
        lines += [*explain_forfeits(results, forfeits), ""]
    if replies := replies_in(results):
        lines += [*replies, ""]
    if rating := results.ladder_rating():
        lines += _climb(results, rating)
    else:
        figures = _match if len(results.names) == 2 else _tournament
        lines += [*figures(results), "", *conclude_run(results).lines()]
    if forfeits:
        lines += ["", *_commonest(forfeits)]
    # A name or an engine's words must not drive the terminal.
    return "\n".join(map(printable, lines))


def first_line(game: Game, seed: int, ladder_version: int, games: int, forfeits: int) -> str:
    played = forfeits_warning(forfeits, games) or counted(games, "game")
    return f"{game_spec(game)}, seed {seed}, {played}, ladder version {ladder_version}"


def _commonest(forfeits: list[Forfeit]) -> list[str]:
    counts = Counter(forfeit[1:] for forfeit in forfeits)
    firsts = {forfeit[1:]: forfeit for forfeit in reversed(forfeits)}
    shown = [(firsts[fault], count) for fault, count in counts.most_common(_FORFEITS_SHOWN)]
    others = len(forfeits) - sum(count for _, count in shown)
    return [
        "The forfeits:",
        *(
            f"  {count} x {one.player} ({one.reason}), first in game {one.game}: {one.detail}"
            for one, count in shown
        ),
        *([f"  and {others:,} more"] if others else []),
    ]


def _match(results: Results) -> list[str]:
    score = results.score()
    seats = zip(results.game.colours, score.by_seat, strict=True)
    rows = [[f"as {colour.capitalize()}", *map(str, counts)] for colour, counts in seats]
    rows.append(["in all", str(score.wins), str(score.draws), str(score.losses)])
    times = (score.seconds_per_turn, score.opponent_seconds_per_turn)
    low, high = percent(score.score_low), percent(score.score_high)
    figures = [
        f"Score           {percent(score.score)} ({low} to {high}){_with_forfeits(score)}",
        f"Elo             {elo_with_interval(score)}",
        f"Distinct games  {score.distinct_games}",
        f"Time a turn     {' against '.join(map(duration, times))}",
    ]
    lines = [
        f"{score.player} against {score.opponent}",
        *lined_up(["", "won", "drawn", "lost"], rows),
        "",
        *(line.translate(TO_ASCII) for line in figures),
    ]
    if sprt := results.sprt:
        verdict = sprt.verdict(score.sample)
        ratio = sprt.log_likelihood_ratio(score.sample)
        state = f"{verdict} accepted" if verdict else "undecided"
        lines.append(f"SPRT            {state} (LLR {ratio:.2f}, stops at +/-{sprt.BOUND:.2f})")
    return [*lines, "", "Intervals are 95%, over pairs of games."]


def _with_forfeits(score: Score) -> str:
    return f", with {words}" if (words := by_forfeit(score)) else ""


def _climb(results: Results, rating: LadderRating) -> list[str]:
    verdict = Verdict.on(results, rating)
    figures = [
        f"Elo             {elo_with_interval(rating)}",
        f"Nearest level   {rating.level} ({verdict.nearest.plays})",
        f"{'CPU time' if results.clock == 'cpu' else 'Time'} a turn".ljust(16)
        + duration(rating.seconds_per_turn),
    ]
    return [
        f"{rating.name} on the ladder",
        f"{verdict.headline}.",
        *verdict.sentences,
        *(f"- {remark}" for remark in rating.remarks),
        "",
        *_opponents(results, rating),
        "",
        *(line.translate(TO_ASCII) for line in figures),
        "",
        *verdict.terms(verdict.nearest),
        *SCALE,
        "The 95% interval is for the player's place among the levels near it, and leaves out",
        "the error in their own distance from level-0.",
        "",
        *verdict.limits,
        *advice_lines(
            [*verdict.advice, command("List the levels", "agents", game_spec(results.game))]
        ),
    ]


def _opponents(results: Results, rating: LadderRating) -> list[str]:
    def told(cell: Cell | None) -> str:
        if cell is None:
            return ""
        repeats = f", without {counted(cell.repeats, 'repeat')}" * bool(cell.repeats)
        return f"{cell.score:.0%} of {cell.games:2,}{repeats} (expected {cell.expected:3.0%})"

    if kinds := meetings(results, rating.elo):
        rows = [[kind.name, *map(told, kind.cells)] for kind, _ in kinds]
        table = lined_up(["against", *FROM_STARTS], rows)
        key = "Each entry is the player's score in so many games, and what its rating predicts."
        repeats = "A pair of games that repeats another move for move counts once."
        return [*(line.rstrip() for line in table), key, repeats]
    rows = [[score.opponent, tally(score), percent(score.score)] for score in results.scores()]
    return lined_up(["against", "W-D-L", "score"], rows)


def _tournament(results: Results) -> list[str]:
    header = ["", "Elo", "95% interval", "score", "W-D-L", "time a turn", "forfeits"]
    ratings = [
        [
            rating.name,
            signed(rating.elo),
            interval(rating),
            percent(rating.score),
            tally(rating),
            duration(rating.seconds_per_turn),
            f"{rating.forfeits:,}",
        ]
        for rating in results.ratings()
    ]
    pairings = [
        [
            f"{score.player} against {score.opponent}",
            tally(score),
            elo_with_interval(score),
            str(score.distinct_games),
        ]
        for score in results.scores()
    ]
    return [
        *lined_up(header, ratings),
        "",
        *lined_up(["", "W-D-L", "Elo", "distinct games"], pairings),
        "",
        f"The ratings assume that {results.prior}.",
    ]


def elo_with_interval(score: EloEstimate) -> str:
    if isinstance(score, LadderRating) and None in (score.elo_low, score.elo_high):
        side = "lower" if score.elo_low is None else "upper"
        return f"{interval(score)} (the games set no {side} limit)"
    limits = lead(score) if isinstance(score, Score) else interval(score)
    if score.elo is None:
        return limits if limits == TOO_FEW else f"{limits} (a clean sweep)"
    return f"{signed(score.elo)} ({limits})"
