"""Play in a notebook. It needs the `notebook` extra.

The page sends clicks, and polls while anything is being thought about. So all that Python sends is
an answer to the page, and no front end has to carry messages from a thread of ours.
"""

import json
import math
import threading
import traceback
from contextlib import ExitStack
from importlib import resources
from itertools import islice
from pathlib import Path
from typing import Any

from jiumoku.agents import Agent
from jiumoku.arena.play.controls import Controls, Thinker, before_last_turn, view_of
from jiumoku.arena.play.overlays import Overlay, overlay_of
from jiumoku.arena.play.session import Session
from jiumoku.arena.report.replays import describe_board
from jiumoku.envs import Game
from jiumoku.envs.records import GameRecord
from jiumoku.envs.support.checks import needs_extra
from jiumoku.envs.support.paths import FilePath, as_path

with needs_extra("notebook"):
    import anywidget
    import traitlets

_MOST_CHARACTERS = 4000  # of a text that the opponent has a say in


class BoardWidget(anywidget.AnyWidget):
    """The game is all here, so every view of it, and a reloaded page, shows the same."""

    _shown = traitlets.Dict().tag(sync=True)

    def __init__(self, session: Session, opponent: Agent, closing: ExitStack) -> None:
        self._session, self._closing = session, closing
        self._controls = Controls(session, session.save_anew)
        self._analyst = Thinker(
            lambda game: overlay_of(self._kind, opponent, game), self._controls.opponent
        )
        self._kind, self._overlay = "", Overlay("")
        self._analysed: object = None
        self._viewed: object = None
        self._lock = threading.Lock()  # a kernel may give each page's messages a thread
        game = session.game
        self._points = [game.point_name(point) for point in range(math.prod(game.size))]
        style = _assets("board.css", "widget.css")  # as `_css` it would apply to the whole notebook
        data = {"board": describe_board(game), "points": self._points, "style": style}
        script = _assets("board.js", "narration.js", "widget.js")
        self._esm = f"const data = {json.dumps(data)};\n{script}"
        super().__init__()
        self.on_msg(self._receive)
        self._update()

    @property
    def game(self) -> Game:
        """A copy of the board."""
        return self._session.game.copy()

    @property
    def record(self) -> GameRecord:
        """The completed turns, with the players' names."""
        return self._session.record()

    def save(self, path: FilePath | None = None) -> Path:
        """Write `record` to a new file, and return its path. One that exists is refused."""
        return self._session.save_anew(None if path is None else as_path(path))

    def close(self) -> None:
        """Remove every view, and stop an opponent that was given as a spec."""
        self._controls.close()
        self._closing.close()
        super().close()

    def __repr__(self) -> str:
        return str(self._session.game)  # for a reader that shows no widgets

    def _receive(self, _: object, message: object, buffers: object) -> None:
        with self._lock:
            self._obey(message)
            self._update()
        self.send("answered")

    def _obey(self, message: object) -> None:
        controls = self._controls
        match message:
            case {"point": _, "replies": seen} if seen != controls.replies:
                controls.message = "That click came before the opponent's turn, and was not played."
            case {"point": int(point)} if 0 <= point < len(self._points):
                controls.click(point)
            case {"button": str(button)}:
                controls.press(button)
            case {"overlay": "" | "policy" | "heat" as kind}:
                self._kind = kind

    def _update(self) -> None:
        controls = self._controls
        controls.update()
        self._update_overlay()
        is_busy = controls.is_thinking or self._analyst.question is not None
        if (state := (controls.state, self._kind, self._overlay, is_busy)) != self._viewed:
            caption, discs = self._overlay
            overlay = {"kind": self._kind, "caption": _fit(caption), "discs": discs}
            self._viewed = state
            self._shown = _describe(controls) | {"overlay": overlay, "isBusy": is_busy}

    def _update_overlay(self) -> None:
        game = self._session.game
        if (game, self._kind) != self._analysed:
            self._analysed, self._overlay = (game, self._kind), Overlay("")
            self._analyst.forget()
            if self._kind and self._session.awaits_person:
                self._analyst.ask(game)
                self._overlay = Overlay("Looking...")
        self._overlay = self._analyst.answer() or self._overlay


def _describe(controls: Controls) -> dict[str, Any]:
    """The view, as widget.js reads it."""
    session, game, view = controls.session, controls.session.game, view_of(controls)
    scene, guides, seat_of = view.scene, view.guides, game._symbols().index
    outcome, told = game.outcome(), _last_turns(game)
    return {
        "contents": _contents(game),
        "marks": {
            "path": list(scene.path),
            "captured": list(scene.captured),
            "victim": seat_of(scene.captured_symbol),
            "winningLine": list(scene.winning_line),
            "winningStones": list(scene.winning_stones),
        },
        "forbidden": list(scene.forbidden),
        "dots": list(guides.dots),
        "targets": list(guides.targets),
        "held": guides.held,
        "hint": {"path": list(guides.hint_path), "captured": list(guides.hint_targets)},
        "previews": list(view.previews),
        "seat": session.seat,
        "replies": controls.replies,
        "isThinking": session.awaits_opponent,
        "players": [(seat_of(symbol), _fit(name), is_on) for symbol, name, is_on in view.players],
        "detail": scene.detail,
        "tone": view.tone,
        "heading": view.heading,
        "advice": _fit(view.advice),
        "message": _fit(view.message),
        "trace": _fit(_trace(controls.fault)) if session.failure and controls.fault else "",
        "buttons": view.buttons | {"New game": True},
        "turns": [(seat_of(symbol), text) for symbol, text in view.turns],
        "told": told,
        "outcome": outcome and outcome._asdict(),
    }


def _last_turns(game: Game) -> list[dict[str, Any]]:
    """For narration.js. There are two in a battle, as a quick reply would hide the person's own."""
    if game.phase == "move":  # a stone that is only picked up has done nothing yet
        game = before_last_turn(game)
    turns = []
    for turn in islice(game._turns_backwards(), 2 if game.phase != "place" else 1):
        before = before_last_turn(game)
        in_layout = game.traits.has_layout and before.phase == "place"
        facts = {
            "owed": getattr(game, "removals_owed", 0),
            "number": before.turn_count + 1,
            "inLayout": in_layout,
            "endsLayout": in_layout and game.phase != "place",
        }
        turns.append(vars(turn) | facts | {"seat": before.to_play, "contents": _contents(game)})
        if in_layout:
            break
        game = before
    return turns[::-1]


def _trace(fault: BaseException) -> str:
    """Where in the user's own code it was raised."""
    steps = traceback.walk_tb(fault.__traceback__)
    own = [
        step for step in steps if not str(step[0].f_globals.get("__name__")).startswith("jiumoku.")
    ]
    return "".join(traceback.StackSummary.extract(own).format())


def _contents(game: Game) -> list[int]:
    return [(game._symbols().index(symbol) + 1) % 3 for symbol in "".join(game.diagram().split())]


def _fit(text: str) -> str:
    """A kernel cannot send what is not valid Unicode."""
    return text[:_MOST_CHARACTERS].encode(errors="replace").decode()


def _assets(*names: str) -> str:
    folder = resources.files("jiumoku.arena.report") / "assets"
    return "\n".join((folder / name).read_text("utf-8") for name in names)
