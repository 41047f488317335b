"""What clicks and buttons do, and what is shown, for the window and the notebook alike."""

import dataclasses
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from jiumoku.arena.play.session import OpponentError, Session
from jiumoku.envs import Game
from jiumoku.envs.core.kinds import hand_on
from jiumoku.envs.drawing.scene import Guides, Scene

T = TypeVar("T")

# In seconds. An instant reply would wipe the marks of the person's captures before they are seen.
BATTLE_PAUSE = 0.3


class Thinker(Generic[T]):
    """Thinks about one position at a time, as an agent cannot be asked twice at once.

    Each question gets a thread that ends with it, as nothing closes a notebook's old boards. It is
    a daemon, unlike an executor's, so that a long search cannot delay the exit.
    """

    def __init__(self, think: Callable[[Game], T], shares: "Thinker[Game] | None" = None) -> None:
        """It takes turns with the one whose agent it `shares`."""
        self.question: Game | None = None
        self._answer = Future[T]()
        self._think = think
        self._lock: threading.Lock = shares._lock if shares else threading.Lock()

    def ask(self, game: Game) -> None:
        self.forget()
        self.question, self._answer = game, Future()
        threading.Thread(target=self._work, args=(game, self._answer), daemon=True).start()

    def answer(self) -> T | None:
        """The answer, or what thinking raised, once; None while it is not ready."""
        if self.question is None or not self._answer.done():
            return None
        self.question = None
        return self._answer.result()

    def forget(self) -> None:
        self.question = None
        self._answer.cancel()

    def _work(self, game: Game, answer: Future[T]) -> None:
        with self._lock:
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(self._think(game))
                except BaseException as error:  # raised again by `answer`
                    answer.set_exception(error)


class Controls:
    def __init__(self, session: Session, save: Callable[[], Path]) -> None:
        self.session = session
        self.message = ""
        """The answer to the last click or button."""
        self.hint: Game | None = None
        """The game after the suggested turn, for as long as the person follows it."""
        self.replies = 0
        """How many the opponent has made."""
        self.fault: BaseException | None = None
        """What the opponent raised when it last failed."""
        self.opponent = Thinker(session.reply_to)
        self._save = save
        self._adviser = Thinker(session.hint_for)
        self._reply_not_before = 0.0

    @property
    def state(self) -> object:
        """All that a view depends on."""
        return self.session.game, self.session.failure, self.message, self.hint

    @property
    def is_thinking(self) -> bool:
        """Also between two turns of the opponent's, as when it ends Jiu's layout."""
        return self.session.awaits_opponent or self._adviser.question is not None

    def click(self, point: int) -> None:
        with self._responding():
            self.session.play(lambda game: hand_on(game).choose_point(point))

    def press(self, button: str) -> None:
        session = self.session
        with self._responding():
            match button:
                case "Undo":
                    session.undo()
                    self.hint = None
                case "New game":
                    session.restart()
                    self.message, self.hint = "Undo brings the last game back.", None
                case "Hint":
                    session.check_persons_turn()
                    self._adviser.ask(session.game)
                    self.message = "Looking for a hint..."
                case "Save":
                    self.message = f"Saved in {self._save()}"
                case "Stop":
                    session.play(lambda game: hand_on(game).stop())
                case "Retry":
                    session.retry()

    def update(self) -> None:
        """Start the thinking that is due, and take any that is done. It never waits."""
        session = self.session
        for thinker in (self.opponent, self._adviser):
            if thinker.question is not session.game:
                thinker.forget()
        if hint := self._adviser.answer():
            self.hint, self.message = hint, f"Hint: {hint.turns()[-1]}"
        if not session.awaits_opponent:
            return
        if self.opponent.question is None:
            self.opponent.ask(session.game)
            in_battle = session.game.phase != "place"
            self._reply_not_before = time.monotonic() + BATTLE_PAUSE * in_battle
        elif time.monotonic() >= self._reply_not_before:
            self._take_reply()

    def close(self) -> None:
        self.opponent.forget()
        self._adviser.forget()

    def _take_reply(self) -> None:
        try:
            if reply := self.opponent.answer():
                self.session.advance(reply)
                self.replies += 1
                if not self.message.startswith("Saved"):
                    self.message = ""
        except OpponentError as error:
            self.session.failure, self.fault = str(error), error.__cause__

    @contextmanager
    def _responding(self) -> Iterator[None]:
        self.message = ""
        try:
            yield
        except (ValueError, OSError) as error:
            self.message = f"Sorry, {error}."
        history = self.session.game.history
        if self.hint and not (
            self.session.game.is_mid_turn() and self.hint.history[: len(history)] == history
        ):
            self.hint = None


class View(NamedTuple):
    scene: Scene
    guides: Guides
    previews: dict[int, str]  # where the pointer shows a faint stone, and its symbol
    players: list[tuple[str, str, bool]]  # symbol, name, and whether it is to play
    tone: str  # "turn", "urgent", "won" or "quiet"
    heading: str
    advice: str
    message: str
    turns: list[tuple[str, str]]  # symbol and numbered text, the latest last
    buttons: dict[str, bool]  # whether each is enabled


def view_of(controls: Controls) -> View:
    session, game = controls.session, controls.session.game
    scene, symbols, phase = _scene(game), game._symbols(), game.phase
    hand = hand_on(game)
    guides = hand.guides() if session.awaits_person else Guides()
    if controls.hint:
        hint = controls.hint.scene()
        done = len(game.scene().path) - 1 if game.is_mid_turn() else 0
        guides = guides._replace(
            hint_path=() if phase == "remove" else hint.path[done:],
            hint_targets=[point for point in hint.captured if scene.symbol_at(point) != "."],
        )
    landings = guides.dots if phase in ("move", "chain") else ()
    if session.awaits_person and phase == "place":
        landings = game.legal_actions()
    buttons = {"Undo": True, "Hint": session.awaits_person, "Save": True}
    if session.failure:
        buttons["Retry"] = True
    elif hand.stop_action is not None:
        buttons["Stop"] = bool(game.action_mask()[hand.stop_action])
    names = {1 - session.seat: session.opponent_name, session.seat: "You"}
    to_play = None if game.outcome() else game.to_play
    return View(
        scene,
        guides,
        dict.fromkeys(landings, symbols[session.seat]),
        [(symbols[seat], name, seat == to_play) for seat, name in names.items()],
        *_prompt(session),
        controls.message,
        _latest_turns(game),
        buttons,
    )


def _scene(game: Game) -> Scene:
    if game.phase != "move":
        return game.scene()
    # Picking a stone up moves nothing, so the opponent's turn can stay on the board.
    before = game.copy()
    before.pop()
    return dataclasses.replace(before.scene(), status=game.status())


def _prompt(session: Session) -> tuple[str, str, str]:
    """The tone, the heading and the advice."""
    game = session.game
    if outcome := game.outcome():
        tone = "won" if outcome.winner == session.seat else "quiet"
        return tone, session.result(), f"{game.status()}."
    if session.failure:
        return "urgent", "The opponent failed", session.failure
    if session.awaits_opponent:
        return "quiet", "Thinking...", f"{game.status()}."
    advice = hand_on(game).advice()
    return "urgent" if advice.is_urgent else "turn", advice.heading, advice.detail


def _latest_turns(game: Game, count: int = 40) -> list[tuple[str, str]]:
    turns, earlier, latest = game.turns(), game.copy(), []
    earlier._undo_unfinished_turn()
    for number in range(len(turns), max(len(turns) - count, 0), -1):
        earlier = before_last_turn(earlier)
        latest.append((game._symbols()[earlier.to_play], f"{number}.  {turns[number - 1]}"))
    return latest[::-1]


def before_last_turn(game: Game) -> Game:
    """Which may be unfinished."""
    earlier = game.copy()
    earlier.pop()
    earlier._undo_unfinished_turn()
    return earlier
