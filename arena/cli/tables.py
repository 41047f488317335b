"""Results as text for a terminal."""

from collections import Counter

from jiumoku.arena.rating.results import FORFEITS, LadderRating, Results, Score
from jiumoku.arena.report.figures import EloEstimate, duration, interval, percent, signed, tally
from jiumoku.arena.support.columns import TO_ASCII, lined_up
from jiumoku.arena.support.games import game_spec

_FORFEITS_SHOWN = 5


def describe(results: Results) -> str:
    facts = f"seed {results.seed}, {len(results.games):,} games"
    lines = [f"{game_spec(results.game)}, {facts}, ladder version {results.ladder_version}", ""]
    if not results.games:
        return lines[0]
    if rating := results.ladder_rating():
        lines += _climb(results, rating)
    elif len(results.names) == 2:
        lines += _match(results, results.score())
    else:
        lines += _tournament(results)
    forfeits = Counter(
        f"{results.names[game.players[1 - (game.winner or 0)]]} ({game.reason}): {game.detail}"
        for game in results.games
        if game.reason in FORFEITS
    )
    if forfeits:
        lines += ["", f"{forfeits.total()} games were forfeited, and count as losses:"]
        lines += [f"  {count} x {text}" for text, count in forfeits.most_common(_FORFEITS_SHOWN)]
    # A name or an engine's words must not drive the terminal.
    return "\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)


def _match(results: Results, score: Score) -> list[str]:
    seats = zip(results.game.colours, score.by_seat, strict=True)
    rows = [[f"as {colour.capitalize()}", *map(str, counts)] for colour, counts in seats]
    rows.append(["in all", str(score.wins), str(score.draws), str(score.losses)])
    times = (score.seconds_per_turn, score.opponent_seconds_per_turn)
    low, high = percent(score.score_low), percent(score.score_high)
    figures = [
        f"Score           {percent(score.score)} ({low} to {high})",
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
        verdict = {
            "H1": f"the lead is {sprt.elo1:+g} Elo rather than {sprt.elo0:+g}",
            "H0": f"the lead is {sprt.elo0:+g} Elo rather than {sprt.elo1:+g}",
            None: "undecided; play more games",
        }[sprt.verdict(score.sample)]
        ratio = sprt.log_likelihood_ratio(score.sample)
        lines.append(f"SPRT            {verdict} (LLR {ratio:.2f}, stops at +/-{sprt.BOUND:.2f})")
    return [*lines, "", "Intervals are 95%, over pairs of games."]


def _climb(results: Results, rating: LadderRating) -> list[str]:
    rows = [[score.opponent, tally(score), percent(score.score)] for score in results.scores()]
    figures = [
        f"Elo             {elo_with_interval(rating)}",
        f"Nearest level   {rating.level}",
        f"Time a turn     {duration(rating.seconds_per_turn)}",
    ]
    return [
        f"{rating.name} on the ladder",
        *lined_up(["against", "W-D-L", "score"], rows),
        "",
        *(line.translate(TO_ASCII) for line in figures),
        "",
        "level-0 is rated 0. The 95% interval is for the player's place among the levels that it",
        "met, and leaves out the error in their own distance from level-0.",
        *([f"{rating.caveat}."] if rating.caveat else []),
    ]


def _tournament(results: Results) -> list[str]:
    ratings = [
        [
            rating.name,
            signed(rating.elo),
            interval(rating),
            percent(rating.score),
            tally(rating),
            duration(rating.seconds_per_turn),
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
        *lined_up(["", "Elo", "95% interval", "score", "W-D-L", "time a turn"], ratings),
        "",
        *lined_up(["", "W-D-L", "Elo", "distinct games"], pairings),
        "",
        f"Prior: {results.prior}.",
    ]


def elo_with_interval(score: EloEstimate) -> str:
    is_swept = isinstance(score, LadderRating) and None in (score.elo_low, score.elo_high)
    if score.elo is None or is_swept:
        return f"{interval(score)} (a clean sweep)"
    return f"{signed(score.elo)} ({interval(score)})"
