"""A game between a person and an agent, apart from how it is shown."""

import itertools
import os
import random
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from jiumoku import agents
from jiumoku.arena.runs.folders import check_not_of_run
from jiumoku.envs import Game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.records import GameRecord, write_records
from jiumoku.envs.support.checks import one_of
from jiumoku.envs.support.paths import check_not_input

PERSON = "Person"
"""The person's name in a saved game."""
SEATS = ("0", "1", "black", "white", "random")


class OpponentError(Exception):
    """The opponent crashed or moved illegally. The game is as it was before its turn."""


class Session:
    """Turn taking, undo, hints and saving.

    `game` is replaced and never changed in place, so another thread can think about it, and an
    interrupt cannot leave it half changed.

    Args:
        seat: the person's.
        save_path: a file to keep up to date with every turn.
        inputs: files that no save may replace.
        fixed_actions: how many of the game's first actions undo must leave.
    """

    def __init__(
        self,
        game: Game,
        seat: int,
        opponent: agents.Agent,
        opponent_name: str,
        *,
        seed: int | None = None,
        save_path: Path | None = None,
        inputs: Sequence[Path] = (),
        fixed_actions: int = 0,
    ) -> None:
        self.game = self._start = game.copy()
        self._abandoned: Game | None = None
        self.seat = seat
        self.opponent_name = opponent_name
        self.failure: str | None = None
        """Why the opponent could not play this turn. It is not asked again until `retry`."""
        self._opponent = opponent
        self._opponent_needs_reset = False
        self._adviser = agents.make("alphabeta", seed=seed)
        self._seed = seed
        self._save_path, self._inputs = save_path, inputs
        self._invented_path: Path | None = None
        self._fixed_actions = fixed_actions

    @property
    def awaits_person(self) -> bool:
        return not self.game.outcome() and self.game.to_play == self.seat

    @property
    def awaits_opponent(self) -> bool:
        return not (self.game.outcome() or self.awaits_person or self.failure)

    def check_persons_turn(self) -> None:
        if self.game.outcome():
            raise ValueError("the game is over")
        if not self.awaits_person:
            raise ValueError("it is not your turn")

    def play(self, move: Callable[[Game], None]) -> None:
        """Make the person's move on a copy, which becomes the game unless `move` raises."""
        self.check_persons_turn()
        game = self.game.copy()
        move(game)
        self._abandoned = None
        self.advance(game)

    def advance(self, game: Game) -> None:
        """Go on from `game`, such as one that `reply_to` returned."""
        self.game, self.failure = game, None
        if self._save_path and not game.is_mid_turn():
            with suppress(OSError):  # `keep` tries again at the end, and reports
                self.save()

    def reply_to(self, game: Game) -> Game:
        """A copy of `game` after the opponent's turn. The session's game is not changed."""
        try:
            if self._opponent_needs_reset:
                self._opponent.reset(self._seed)
                self._opponent_needs_reset = False
            return _after_turn(game, self._opponent)
        except (Exception, SystemExit) as error:  # a user's function may do anything
            self._opponent_needs_reset = True
            raise OpponentError(f"{type(error).__name__}: {error}".removesuffix(": ")) from error

    def hint_for(self, game: Game) -> Game:
        """A copy of `game` after the turn that the search would finish."""
        return _after_turn(game, self._adviser)

    def retry(self) -> None:
        if not self.failure:
            raise ValueError("the opponent has not failed, so there is nothing to retry")
        self.failure = None

    def restart(self) -> None:
        """Begin again from the same position. Until the person moves, `undo` takes that back."""
        self._abandoned = self._abandoned or self.game
        self._opponent_needs_reset = True
        self.advance(self._start.copy())

    def undo(self) -> None:
        """Take back one action in mid-turn; else go back to the person's previous turn."""
        if abandoned := self._abandoned:
            self._abandoned = None
            self.advance(abandoned)
            return
        game = self.game.copy()
        one_action = game.is_mid_turn()
        for _ in range(len(game.history) - self._fixed_actions):
            game.pop()
            if one_action or (game.to_play == self.seat and not game.is_mid_turn()):
                self.advance(game)
                return
        raise ValueError("there is no move of yours to undo")

    def record(self) -> GameRecord:
        """Of the completed turns."""
        game = self.game.copy()
        game._undo_unfinished_turn()
        players = [PERSON if seat == self.seat else self.opponent_name for seat in (0, 1)]
        return GameRecord.from_game(game, players)

    def save(self, path: Path | None = None) -> Path:
        """Write the completed turns to `path`, or the session's file, or a new one here."""
        path = path or self._save_path or self._invented_path
        if path is None:
            path = self._invented_path = _unused_path(self.game, Path())
        check_not_input(path, self._inputs)
        check_not_of_run(path)
        write_records(path, self.record())
        return path

    def save_anew(self, path: Path | None = None) -> Path:
        """As `save`, but always to a file that does not exist yet."""
        if path and os.path.lexists(path):
            raise FileExistsError(f"{path} exists: choose another name")
        return self.save(path or _unused_path(self.game, Path()))

    def keep(self) -> Path:
        """Save when nobody is left to ask: if the usual place fails, any will do."""
        try:
            return self.save()
        except OSError as error:
            folder = Path(tempfile.mkdtemp(prefix="jiumoku-"))
            path = self.save(_unused_path(self.game, folder))
            raise OSError(f"{error}. The game is saved in {path} instead") from None

    def result(self) -> str:
        """How a finished game went for the person."""
        outcome = self.game.outcome()
        if outcome is None or outcome.winner is None:
            return "Nobody wins"
        return "You win" if outcome.winner == self.seat else "You lose"


def fill_layout(game: Game, seed: int | None) -> None:
    """Have one agent lay out both sides, so that neither starts with a better player's shapes."""
    if not game.traits.has_layout:
        raise ValueError(f"skipping the layout is for Jiu: {type(game).__name__} has none")
    agent = agents.make("greedy", seed=seed)
    while game.phase == "place" and not game.outcome():
        game.push(agent.act(game))


def choose_seat(choice: str | None, game: Game, players: tuple[str, str], seed: int | None) -> int:
    """With no choice: the person's seat in a game that was saved here, else the side to move."""
    if choice is None:
        return players.index(PERSON) if PERSON in players else game.to_play
    if one_of("seat", choice, SEATS) == "random":
        return random.Random(seed).randrange(2)
    return game.colours.index(choice) if choice in game.colours else int(choice)


def _after_turn(game: Game, agent: agents.Agent) -> Game:
    game = game.copy()
    while True:
        game.push(agent.act(game.copy()))  # an outside player may not leave the game as it was
        if game.outcome() or not game.is_mid_turn():
            return game


def _unused_path(game: Game, folder: Path) -> Path:
    """The first free name of gomoku-1.sgf, gomoku-2.sgf and so on, or of jiu-1.txt."""
    name, suffix = name_of(type(game)), game.traits.record_suffix
    paths = (folder / f"{name}-{number}{suffix}" for number in itertools.count(1))
    return next(path for path in paths if not os.path.lexists(path))
