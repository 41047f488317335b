"""What each game tells a language model, and how it takes a turn that is put in words."""

from jiumoku.envs.core.game import Game
from jiumoku.envs.core.kinds import name_of

POINT = r"(?<![a-z0-9])[a-z][0-9][a-z0-9]{0,80}+"
"""With whatever is stuck to it, which is for the game's notation to refuse."""
BRIEFINGS: dict[str, type["Briefing"]] = {}


class Briefing:
    """This one is for a game in which each turn places one stone. It acts on the board given."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def rules(self) -> str:
        """A paragraph, which is true of the game's options."""
        rows, columns = self.game.size
        return f"We are playing {type(self.game).__name__} on {rows} x {columns} points."

    def notation(self) -> str:
        """How the board is drawn, and how the next turn is written."""
        return "X is Black and O is White. A move is a point, named as on the board's edges."

    def unseen(self) -> list[str]:
        """Sentences on what the rules depend on and the board does not show."""
        return []

    def legal_turns(self) -> tuple[list[str], str]:
        """Whole turns in notation, and any sentences on those that are left out."""
        return list(map(self.game.point_name, self.game.legal_actions())), ""

    def pattern(self) -> str:
        """Of the words for one turn, in a reply that is in lower case and has no markup."""
        return POINT

    def play(self, words: str, reply: str) -> None:
        """Play the turn that a reply chooses. After a ValueError it may be part way there."""
        self.game._push_notation(words)


def briefing_on(game: Game) -> Briefing:
    if game.is_mid_turn() and not any(game._turns_backwards()):
        raise ValueError("a language model cannot finish a turn whose start is not known")
    return BRIEFINGS[name_of(type(game))](game)
