"""What a run's forfeits mean for its figures, in the words of both the page and the terminal."""

from collections import Counter, defaultdict
from typing import NamedTuple

from jiumoku.arena.rating.results import FORFEITS, Results
from jiumoku.arena.report.figures import counted, percent

_PLAYERS_NAMED = 5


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


def headline(forfeits: int, games: int) -> str:
    return f"{forfeits:,} of {counted(games, 'game')} ended in a forfeit"


def explanation(results: Results, forfeits: list[Forfeit]) -> list[str]:
    """Sentences: who forfeited and how, and what is left of a match without those games."""
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for forfeit in forfeits:
        reasons[forfeit.player][forfeit.reason.replace("_", " ")] += 1
    players = sorted(reasons, key=lambda player: -reasons[player].total())
    sentences = [f"{it} forfeited {_games(reasons[it])}." for it in players[:_PLAYERS_NAMED]]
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
