"""What language models were asked and replied: in a sentence, and as a section of a page."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from jiumoku.arena.rating.results import Results
from jiumoku.arena.report.figures import percent
from jiumoku.envs.text.dialogue import Exchange

# Of the prompts, and of the replies, on one page. A browser takes seconds over more.
_MAX_CHARACTERS = 4_000_000
_SHORTEST_CUT = 200
_NOTEBOOK_CHARACTERS, _NOTEBOOK_EXCHANGES = 200_000, 200  # a notebook keeps what it draws


class Transcript(NamedTuple):
    """Of one game or puzzle."""

    title: str
    exchanges: Sequence[Exchange]
    names: Sequence[str]
    """By seat."""
    link: str = ""


class Section(NamedTuple):
    """What `transcripts.html` reads."""

    sentences: list[str]
    transcripts: list[Transcript]

    def fitted(self, in_notebook: bool) -> tuple[list[Transcript], int, bool]:
        """Those to show, the most characters of one reply, and whether every prompt fits."""
        shown, room = self.transcripts, _MAX_CHARACTERS
        if in_notebook:
            totals = accumulate(len(transcript.exchanges) for transcript in shown)
            shown = shown[: max(1, sum(total <= _NOTEBOOK_EXCHANGES for total in totals))]
            room = _NOTEBOOK_CHARACTERS
        exchanges = [exchange for transcript in shown for exchange in transcript.exchanges]
        has_replies = sum(len(exchange.reply) for exchange in exchanges) <= room
        longest = room if has_replies else max(_SHORTEST_CUT, room // len(exchanges))
        return shown, longest, sum(len(exchange.prompt) for exchange in exchanges) <= room


def about_replies(name: str, replies: int, illegal: int) -> str:
    return (
        f"Illegal replies from {name}: {illegal:,} of {replies:,} ({percent(illegal / replies)})."
    )


def replies_in(results: Results) -> list[str]:
    """A sentence on each language model."""
    if not any(game.transcript for game in results.games):
        return []
    models = (rating for rating in results.ratings() if rating.replies)
    return [about_replies(each.name, each.replies, each.illegal_replies) for each in models]


def run_transcripts(results: Results, places: Sequence[int] | None) -> Section | None:
    """Of the games at those places, or of all."""
    transcripts = []
    for place in range(len(results.games)) if places is None else places:
        if (game := results.games[place]).transcript:
            names = [results.names[player] for player in game.players]
            title = f"Game {place + 1}: {' vs '.join(names)}"
            transcripts.append(Transcript(title, game.transcript, names, f"#game={place + 1}"))
    return Section(replies_in(results), transcripts) if transcripts else None
