"""A review in sentences, for the terminal and the page alike."""

from collections.abc import Iterator

from jiumoku.arena.inspect.review.findings import (
    EVIDENCE,
    KINDS,
    LOSING,
    Mistake,
    Review,
    ReviewedGame,
)
from jiumoku.arena.inspect.review.judging import MOST_NODES
from jiumoku.arena.rating.games import FORFEITS, UNFINISHED
from jiumoku.arena.report.conclusion import Conclusion, command
from jiumoku.arena.report.figures import counted
from jiumoku.arena.support.text import lined_up, printable

_PLAYERS_NAMED = 5
_CLOSER_LOOK = 5  # times the nodes

_SCALE = (
    "A lead runs from 0, an even game, to 1, a proved win. Short of 1 it is the engine's estimate.",
    f"A side that is {-LOSING} or more behind is losing.",
    "A lost game is thrown away by the mistake after which the loser is losing to the end.",
    "A drawn game is thrown away by the last proved win that was missed.",
)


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


def story(game: ReviewedGame) -> str:
    """The caption of a game's graph."""
    if not (mistake := game.thrown_away):
        return why_no_turn(game)
    colour = mistake.colour.capitalize()
    if game.losing_from is None:
        return f"Turn {mistake.turn} gave up the last proved win, which was {colour}'s."
    return f"From turn {mistake.turn} on, the curve stays in the band where {colour} is losing."


def why_no_turn(game: ReviewedGame) -> str:
    """For a game that no turn threw away."""
    if game.losing_from is not None:
        return _decline(game, game.losing_from)
    if game.winner is not None:
        return "The loser was not losing on the board when the game ended."
    if game.reason == UNFINISHED:
        return "No turn is known to have decided it."
    return "No missed win was found."


def _decline(game: ReviewedGame, start: int) -> str:
    loser = "white" if game.values[-1] > 0 else "black"
    if start > game.given_turns:
        how = f"slipped behind with no clear mistake, and was losing from turn {start} on"
    else:
        how = f"was losing from the {'given opening' if game.given_turns else 'first position'} on"
    sentence = f"No single turn lost it: {loser.capitalize()} {how}."
    costly = [mistake for mistake in game.mistakes if mistake.colour == loser and mistake.cost]
    if worst := max(costly, key=lambda mistake: mistake.cost, default=None):
        sentence += f" Its costliest mistake was at turn {worst.turn}."
    return sentence


def conclusion(review: Review) -> Conclusion:
    """How many games were thrown away, and how the players who threw away most mostly did so."""
    thrown: dict[str, dict[str, int]] = {}
    for count in review.counts():
        if count.games_thrown_away:
            thrown.setdefault(count.player, {})[count.kind] = count.games_thrown_away
    sentences = []
    for player in sorted(thrown, key=lambda name: -sum(thrown[name].values()))[:_PLAYERS_NAMED]:
        kind, times = max(thrown[player].items(), key=lambda item: item[1])
        total = sum(thrown[player].values())
        share = f"{times:,} of them " if times < total else "all " * (total > 1)
        games = counted(total, "game")
        sentences.append(f"{player} threw away {games}, {share}when it {KINDS[kind]}.")
    decided = [game for game in review.games if game.thrown_away]
    headline = (
        f"{len(decided):,} of {counted(len(review.games), 'game')} turned on a single mistake"
        if decided
        else "No game turned on a single mistake"
    )
    if not review.command or review.nodes * _CLOSER_LOOK > MOST_NODES:
        return Conclusion(headline, sentences, [], _SCALE)
    number = (decided or review.games)[0].number
    flags = ("--number", number, "--nodes", review.nodes * _CLOSER_LOOK)
    advice = command(
        f"Look closer at game {number}, and list its mistakes", *review.command, *flags
    )
    return Conclusion(headline, sentences, [advice], _SCALE)


def describe(found: Review) -> str:
    lines = [line for game in found.games for line in _game_lines(game, len(found.games) == 1)]
    counts = found.counts()
    for player in dict.fromkeys(count.player for count in counts):
        rows = [
            [f"  {spaced(kind)}", *(f"{number:,}" for number in numbers)]
            for name, kind, *numbers in counts
            if name == player
        ]
        header = [printable(player), *map(spaced, EVIDENCE), "games thrown away"]
        lines += ["", *lined_up(header, rows)]
    meanings = [f"{spaced(name).capitalize()}: {text}." for name, text in EVIDENCE.items()]
    lines += ["", *(meanings if counts else ["No mistake was found."])]
    return "\n".join(map(printable, [*lines, "", *conclusion(found).lines()]))


def _game_lines(game: ReviewedGame, lists_all: bool) -> Iterator[str]:
    players = " vs ".join(f"{name} ({colour})" for colour, name in game.players.items())
    yield printable(f"Game {game.number}, {players}: {ending(game)}")
    for mistake in game.mistakes:
        is_decisive = mistake == game.thrown_away
        if is_decisive or lists_all:
            turn = "Thrown away at turn" if is_decisive else "Turn"
            yield f"  {turn} {mistake.turn}: {charge(mistake)}"
            yield f"    {mistake.explanation}"
    if not game.thrown_away:
        yield f"  {why_no_turn(game)}"
