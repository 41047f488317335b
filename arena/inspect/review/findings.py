"""What a review finds: each mistake and what is proved about it, each game, and the counts."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from jiumoku.arena.rating.games import PlayedGame
from jiumoku.arena.report.figures import counted
from jiumoku.envs import Game
from jiumoku.envs.core.turns import Turn

KINDS = {
    "missed_win": "missed a win in one turn",
    "missed_forced_win": "missed a forced win",
    "missed_block": "let the opponent win at once",
    "allowed_forced_win": "allowed a forced win",
    "losing_turn": "ended the game and lost it",
    "missed_capture": "missed a capture",
    "allowed_capture": "allowed a capture",
    "weak_placement": "placed a stone badly",
    "weak_move": "played a weak move",
    "delayed_win": "put off a win",
    "hastened_loss": "let the opponent win at once, when it could have held out longer",
}
EVIDENCE = {
    "proved": "the better move is proved to give a better result than the one played",
    "partly_proved": "one of the two moves has a proved result; the other has only an estimate",
    "opinion": "the engine prefers another move",
}
_PROVED = {"win": "is proved to win", "draw": "draws", "loss": "is proved to lose"}

LOSING = -0.5  # a side at this value or below is losing


@dataclass(frozen=True)
class Mistake:
    """Games and turns count from 1. Results and values are for the player who moved."""

    game: int
    turn: int
    player: str
    colour: str
    kind: str
    played: str
    better: str
    played_result: str | None
    better_result: str | None
    """With best play after each move: "win", "draw" or "loss" if that is proved, else None."""
    played_value: float
    better_value: float
    """From -1 to 1: the proved result, or else the engine's estimate."""
    better_turn: Turn
    """As points, for drawing."""

    @property
    def evidence(self) -> str:
        """One of `EVIDENCE`."""
        if self.played_result == self.better_result:
            return "opinion"
        return "proved" if self.played_result and self.better_result else "partly_proved"

    @property
    def cost(self) -> float:
        return round(self.better_value - self.played_value, 2)

    @property
    def explanation(self) -> str:
        """All that is known of the two moves, and no more."""
        if self.kind == "delayed_win":
            return f"{self.better} wins at once. {self.played} still wins, but later."
        if self.kind == "hastened_loss":
            return f"{self.played} loses at once. {self.better} still loses, but later."
        played = self._claim(self.played, self.played_result, self.played_value)
        better = self._claim(f"{self.better} instead", self.better_result, self.better_value)
        if self.evidence != "partly_proved":
            return f"{played}. {better}."
        if self.better_result:
            return f"{played}, and is not proved to be worse. {better}."
        return f"{played}. {better}, but is not proved to be better."

    def as_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in asdict(self).items() if name != "better_turn"}
        return fields | {"proved": self.evidence == "proved", "evidence": self.evidence}

    def _claim(self, move: str, result: str | None, value: float) -> str:
        if result:
            return f"{move} {_PROVED[result]}"
        leader = "Black" if (value > 0) == (self.colour == "black") else "White"
        lead = f"{abs(value):.2f} for {leader}" if value else "0, an even game"
        return f"{move} is estimated at {lead}"


@dataclass(frozen=True)
class ReviewedGame:
    number: int
    players: dict[str, str]
    """The names, by colour."""
    winner: str | None
    """A colour."""
    reason: str
    values: tuple[float, ...]
    """For Black, after 0, 1, 2... turns. They are 1 or -1 only where that is proved."""
    mistakes: tuple[Mistake, ...]
    thrown_away: Mistake | None
    losing_from: int | None = None
    """The turn from which `values` has the loser losing to the end, if it does."""
    given_turns: int = 0


class Count(NamedTuple):
    """One player's mistakes of one kind, by their evidence."""

    player: str
    kind: str
    proved: int
    partly_proved: int
    opinion: int
    games_thrown_away: int


@dataclass(frozen=True, repr=False)
class Review:
    """The mistakes and turning points that `review` found.

    Attributes:
        games: each with its `number`, `players` by colour, `winner` and `reason`; Black's `values`
            from -1 to 1 after 0, 1, 2... turns; its `mistakes`, the one by which it was
            `thrown_away`, and the turn `losing_from` which the loser stays behind.
        nodes: of the first look at each position.
        names: of the players.
        command: the arguments of `jiumoku` that name these games, if a folder or file holds them.
    """

    games: tuple[ReviewedGame, ...]
    nodes: int
    names: tuple[str, ...]
    command: tuple[str, ...] = ()
    _played: tuple[tuple[Game, PlayedGame], ...] = field(default=(), compare=False)

    @property
    def mistakes(self) -> list[Mistake]:
        """In order, each with its `colour` and the moves `played` and `better`.

        `played_value` and `better_value` are for the mover, from -1 to 1, and `played_result` and
        `better_result` are "win", "draw" or "loss" where that is proved.
        """
        return [mistake for game in self.games for mistake in game.mistakes]

    def counts(self) -> list[Count]:
        """For each player and kind: the mistakes by their evidence, and the games thrown away."""
        made = Counter((each.player, each.kind, each.evidence) for each in self.mistakes)
        decisive = filter(None, (game.thrown_away for game in self.games))
        thrown = Counter((mistake.player, mistake.kind) for mistake in decisive)
        return [
            Count._make((player, kind, *numbers, thrown[player, kind]))
            for player in self.names
            for kind in KINDS
            if any(numbers := [made[player, kind, evidence] for evidence in EVIDENCE])
        ]

    def summary(self) -> dict[str, Any]:
        """The findings as plain data, which is what `--json` prints."""
        return {
            "nodes": self.nodes,
            "mistakes": [mistake.as_json() for mistake in self.mistakes],
            "counts": [count._asdict() for count in self.counts()],
            "games": [
                {
                    "game": game.number,
                    "players": game.players,
                    "winner": game.winner,
                    "reason": game.reason,
                    "thrown_away": game.thrown_away and game.thrown_away.turn,
                    "losing_from": game.losing_from,
                    "values": list(game.values),
                }
                for game in self.games
            ],
        }

    def __repr__(self) -> str:
        games, thrown = self.games, sum(bool(game.thrown_away) for game in self.games)
        figures = f"{counted(len(self.mistakes), 'mistake')}, {counted(thrown, 'game')} thrown away"
        return f"<Review of {counted(len(games), 'game')}: {figures}>"

    def _repr_html_(self) -> str | None:
        from jiumoku.arena.inspect.review.page import draw_review  # which imports this module

        return draw_review(self) if self._played else None
