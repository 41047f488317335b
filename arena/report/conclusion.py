"""What a page opens with and its command prints: a verdict in words, and what to do next."""

import os
import shlex
import subprocess
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from jiumoku.agents.kits import KITS
from jiumoku.agents.specs import builders
from jiumoku.arena.rating.games import FORFEITS
from jiumoku.arena.rating.results import Results, Score
from jiumoku.arena.rating.statistics import Sprt, score_of
from jiumoku.arena.report.figures import by_forfeit, counted, percent
from jiumoku.arena.support.games import game_spec
from jiumoku.arena.support.text import TO_ASCII, listed, printable
from jiumoku.envs.core.kinds import name_of

SCALE = (
    "Elo measures differences, and level-0, which plays at random, is set at 0.",
    f"A lead of 200 predicts a score of {score_of(200):.0%}, and 400 predicts {score_of(400):.0%}.",
)
_SCALE = (
    "A score is a share of the points, and Elo measures differences in strength.",
    SCALE[1],
)
_FEWEST_ADVISED, MOST_ADVISED = 40, 100_000
MORE_GAMES = 4  # four times the games halve an interval
_PLAYERS_NAMED = 5


class Advice(NamedTuple):
    words: str
    code: str
    """Python or a command, which runs as it stands."""


def command(words: str, *arguments: object) -> Advice:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return Advice(words, join(["jiumoku", *map(str, arguments)]))


def is_spec(player: str) -> bool:
    """Otherwise it is the name of a Python object, which no command can be given."""
    return player.partition(":")[0].strip() in builders()


class Conclusion(NamedTuple):
    headline: str
    sentences: list[str]
    advice: list[Advice]
    scale: Sequence[str] = ()
    """What the sentences' figures mean."""

    def lines(self) -> list[str]:
        """For a terminal."""
        lines = [f"{self.headline}.", *self.sentences, *[""] * bool(self.scale), *self.scale]
        return [printable(line.translate(TO_ASCII)) for line in lines] + advice_lines(self.advice)


def advice_lines(advice: list[Advice]) -> list[str]:
    lines = (line for words, code in advice for line in ("", f"{words}:", *code.split("\n")))
    return list(map(printable, lines))


def conclude_run(results: Results) -> Conclusion:
    """Of a match or a tournament that has some games. It claims only what the intervals show."""
    return _of_match(results) if len(results.names) == 2 else _of_tournament(results)


def _of_match(results: Results) -> Conclusion:
    first = results.score()
    score = first if first.score >= 0.5 else results.score(1, 0)
    leader, other, is_shown = score.player, score.opponent, score.score_low > 0.5
    sentences = [
        f"{leader} won {score.wins:,}, drew {score.draws:,} and lost {score.losses:,} of "
        f"{counted(score.games, 'game')}, a score of {percent(score.score)}."
    ]
    if is_shown:
        headline = f"{leader} is stronger than {other}"
        sentences.append("That is more than luck explains, at 95% confidence.")
    elif score.score == 1:
        headline = f"{leader} won every game, but too few to show that it is stronger"
    else:
        headline = "Neither player is shown to be stronger"
    if not is_shown:
        sentences.append("Luck could give such a result between equal players.")
    if is_shown and by_forfeit(score):
        headline = f"{leader} beat {other}, with forfeits counted"
    advice = _next_step(results, score, is_shown)
    if results.sprt:
        sentences.append(_sequential_test(results.sprt, first))
        if verdict := results.sprt.verdict(first.sample):
            outcome = "passed" if verdict == "H1" else "failed"
            # The test chose when to stop, so it is the judge, and the interval is not.
            headline, advice = f"{first.player} {outcome} the sequential test", []
            del sentences[1]
    return Conclusion(headline, [*sentences, *_repeats([score])], advice, _SCALE)


def _sequential_test(sprt: Sprt, score: Score) -> str:
    low, high = (f"{elo:+g} Elo" for elo in (sprt.elo0, sprt.elo1))
    return {
        "H1": f"The test finds that {score.player}'s lead is {high} rather than {low}.",
        "H0": f"The test finds that {score.player}'s lead is {low} rather than {high}.",
        None: f"The sequential test cannot yet tell a lead of {high} from one of {low}.",
    }[sprt.verdict(score.sample)]


def _of_tournament(results: Results) -> Conclusion:
    leader, *others = (rating.name for rating in results.ratings())
    met = {frozenset((score.player, score.opponent)) for score in results.scores()}
    scores = [results.score(leader, other) for other in others if {leader, other} in met]
    close = [score for score in scores if score.score_low <= 0.5 <= score.score_high]
    findings = {
        "It beat {} by more than luck explains.": [s for s in scores if s.score_low > 0.5],
        "It lost to {} by more than luck explains.": [s for s in scores if s.score_high < 0.5],
        "Its games against {} do not show which is stronger.": close,
    }
    sentences = [
        sentence.format(listed(score.opponent for score in group))
        for sentence, group in findings.items()
        if group
    ]
    is_shown = sum(score.score_low > 0.5 for score in scores) == len(results.names) - 1
    if not is_shown:
        headline = f"{leader} is rated highest, but is not shown to be the strongest"
    elif any(map(by_forfeit, scores)):
        headline = f"{leader} beat every other player, with forfeits counted"
    else:
        headline = f"{leader} is the strongest"
    advice = _next_step(results, (close or scores)[0], is_settled=not close)
    return Conclusion(headline, [*sentences, *_repeats(results.scores())], advice, _SCALE)


def _repeats(scores: list[Score]) -> list[str]:
    repeats = sum(score.games - score.distinct_games for score in scores)
    sentence = f"{counted(repeats, 'game')} repeated an earlier one move for move."
    return [f"{sentence} A repeated pair of games is no new evidence."] * bool(repeats)


def _next_step(results: Results, score: Score, is_settled: bool) -> list[Advice]:
    specs = [results.specs[results.names.index(name)] for name in (score.player, score.opponent)]
    game, games = game_spec(results.game), max(_FEWEST_ADVISED, MORE_GAMES * score.games)
    if is_settled and is_spec(specs[0]) and name_of(type(results.game)) in KITS:
        return [command(f"Place {score.player} among the built-in levels", "rate", game, specs[0])]
    if not is_settled and all(map(is_spec, specs)) and games <= MOST_ADVISED:
        words = "For a surer answer, play more games, from generated openings"
        return [command(words, "match", game, *specs, "--games", games)]
    return []


class Forfeit(NamedTuple):
    game: int
    """Counted from 1."""
    player: str
    reason: str
    detail: str


def forfeits_in(results: Results) -> list[Forfeit]:
    return [
        Forfeit(number, results.names[game.players[1 - game.winner]], game.reason, game.detail)
        for number, game in enumerate(results.games, start=1)
        if game.reason in FORFEITS and game.winner is not None
    ]


def forfeits_warning(forfeits: int, games: int) -> str:
    """Empty if there were none."""
    return f"{forfeits:,} of {counted(games, 'game')} ended in a forfeit" if forfeits else ""


def explain_forfeits(results: Results, forfeits: list[Forfeit]) -> list[str]:
    """Sentences: who forfeited and how, and what is left of a match without those games."""
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for forfeit in forfeits:
        reasons[forfeit.player][forfeit.reason.replace("_", " ")] += 1
    players = sorted(reasons, key=lambda player: -reasons[player].total())
    sentences = [f"{name} forfeited {_games(reasons[name])}." for name in players[:_PLAYERS_NAMED]]
    if others := players[_PLAYERS_NAMED:]:
        sentences.append(f"{counted(len(others), 'other player')} forfeited too.")
    sentences.append("A forfeit counts as a loss, so the figures measure faults as well as skill.")
    if len(results.names) == 2:
        sentences.append(_played_out(results))
    return sentences


def _games(reasons: Counter[str]) -> str:
    counts = [f"{reason}: {count:,}" for reason, count in reasons.most_common()]
    return f"{counted(reasons.total(), 'game')} ({', '.join(counts if counts[1:] else reasons)})"


def _played_out(results: Results) -> str:
    points = [game.points(0) for game in results.games if game.reason not in FORFEITS]
    if not points:
        return "No game was played to its end."
    return (
        f"In the {counted(len(points), 'game')} played to the end, "
        f"{results.names[0]} scored {percent(sum(points) / len(points))}."
    )
