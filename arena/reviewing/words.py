"""A review in sentences, for the terminal and the page alike."""

from jiumoku.arena.rating.results import FORFEITS
from jiumoku.arena.report.figures import counted
from jiumoku.arena.reviewing.findings import Review
from jiumoku.arena.reviewing.inquest import ReviewedGame
from jiumoku.arena.reviewing.mistakes import KINDS, Mistake
from jiumoku.arena.reviewing.sources import UNFINISHED

_PLAYERS_NAMED = 5


def spaced(name: str) -> str:
    return name.replace("_", " ")


def ending(game: ReviewedGame) -> str:
    if game.reason == UNFINISHED:
        return UNFINISHED
    if game.winner is None:
        return f"draw ({spaced(game.reason)})"
    by_forfeit = " by forfeit" * (game.reason in FORFEITS)
    return f"{game.winner.capitalize()} wins{by_forfeit} ({spaced(game.reason)})"


def charge(mistake: Mistake) -> str:
    return f"{mistake.colour.capitalize()} {KINDS[mistake.kind]} ({spaced(mistake.evidence)})."


def why_no_turn(game: ReviewedGame) -> str:
    """For a game that no turn threw away."""
    if game.reason == UNFINISHED:
        return "No turn is known to have decided it."
    if game.winner is None:
        return "No missed win was found."
    if game.reason in FORFEITS:
        return "The forfeit decided it."
    return "No single turn was found to have lost it."


def headlines(review: Review) -> list[str]:
    """How the players who threw away the most games mostly did so."""
    thrown: dict[str, dict[str, int]] = {}
    for count in review.counts():
        if count.games_thrown_away:
            thrown.setdefault(count.player, {})[count.kind] = count.games_thrown_away
    sentences = []
    for player in sorted(thrown, key=lambda it: -sum(thrown[it].values()))[:_PLAYERS_NAMED]:
        kind, times = max(thrown[player].items(), key=lambda it: it[1])
        total = sum(thrown[player].values())
        share = f"{times:,} of them " if times < total else "all " * (total > 1)
        games = counted(total, "game")
        sentences.append(f"{player} threw away {games}, {share}when it {KINDS[kind]}.")
    return sentences
