"""Asking for a turn: the prompt, the reason that a reply is sent back, and the tries left."""

from dataclasses import dataclass

from jiumoku.envs.core.game import Game
from jiumoku.envs.core.outcomes import Outcome
from jiumoku.envs.support.checks import flag, whole_number
from jiumoku.envs.text.briefing import briefing_on

DEFAULT_RETRIES, MAX_RETRIES = 2, 100
# A listed turn takes at most 1,300 characters, and the rest of a prompt under 10,000.
MAX_PROMPT_LENGTH = 300_000

ASK = 'End your reply with "Move:" and your move.'


@dataclass(frozen=True, slots=True)
class Exchange:
    """A message to a language model, and its reply.

    Attributes:
        seat: the model's.
        turn: the one that was asked for, counted from 1.
        prompt: the position, or else why the reply before was sent back.
        reply: as it came, but for what is over the limit of 1,000,000 characters.
        move: the turn that was played, in notation. It is empty if the reply was sent back.
        refusal: why it was, if it was.
    """

    seat: int
    turn: int
    prompt: str
    reply: str
    move: str
    refusal: str


class Prompter:
    def __init__(self, retries: int, legal_moves: bool) -> None:
        self.retries = whole_number("retries", retries, 0, MAX_RETRIES)
        self._lists_moves = flag("legal_moves", legal_moves)

    def prompt(
        self, game: Game, listed: tuple[list[str], str] | None = None, refused: int = 0
    ) -> str:
        """For the side to play in a live game. `listed` is its `legal_turns`, if they are known."""
        briefing, colour = briefing_on(game), game.colour_name(game.to_play)
        lines = [f"You are {colour} ({game._symbols()[game.to_play]})."]
        if last := next(game._turns_backwards(), None):
            told = "Give the whole turn that began" if game.is_mid_turn() else "The last move was"
            lines.append(f"{told} {game._write_turn(last)}.")
        lines += briefing.unseen()
        if self._lists_moves:
            moves, notes = listed or briefing.legal_turns()
            separator = "; " if any("," in move for move in moves) else " "
            lines.append(f"Legal moves: {separator.join(moves)}. {notes}".strip())
        left = self.retries + 1 - refused
        tries = f"You have {left} tries at a legal move, or you lose."
        lines.append(f"{tries if left > 1 else 'An illegal move loses.'} {ASK}")
        return "\n\n".join([briefing.rules(), briefing.notation(), str(game), "\n".join(lines)])

    def send_back(self, reason: str, refused: int) -> str:
        """After so many illegal replies in this turn, with a try left."""
        left = self.retries + 1 - refused
        tries = "1 more try" if left == 1 else f"{left} more tries"
        return f"Your reply was not played: {reason}. You have {tries}. {ASK}"

    def forfeit(self, reason: str) -> str:
        replies = f"{self.retries + 1} illegal replies in one turn. The last"
        return f"{replies if self.retries else 'An illegal reply'} was not played: {reason}"


def ending(game: Game, outcome: Outcome) -> str:
    board = str(game).rpartition("\n")[0]
    return f"{board}\n\nThe game is over. {game.status(outcome)}."
