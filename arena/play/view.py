"""What the window shows at one moment: the board's marks, the words and the buttons."""

import dataclasses
from typing import NamedTuple

from jiumoku.arena.play import moves
from jiumoku.arena.play.controls import Controls
from jiumoku.arena.play.session import Session
from jiumoku.envs import Game, Jiu
from jiumoku.envs.drawing.picture import Guides
from jiumoku.envs.drawing.scene import Scene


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
    scene, symbols, phase = _scene(game), game.symbols(), moves.phase_of(game)
    guides = _guides(game) if session.awaits_person else Guides()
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
    elif isinstance(game, Jiu):
        buttons["Stop"] = bool(game.action_mask()[moves.stop_action(game)])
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
    if moves.phase_of(game) != "move":
        return game.scene()
    # Picking a stone up moves nothing, so the opponent's turn can stay on the board.
    before = game.copy()
    before.pop()
    return dataclasses.replace(before.scene(), status=game.status())


def _guides(game: Game) -> Guides:
    if not isinstance(game, Jiu):
        return Guides()  # any empty point will do, but for those that the scene crosses out
    legal = [action for action in game.legal_actions() if action != moves.stop_action(game)]
    if game.phase == "place":
        return Guides(dots=legal if len(game.history) < 2 else ())
    if game.phase == "select":
        return Guides(dots=legal)
    if game.phase == "remove":
        return Guides(targets=legal)
    jumps = moves.jumps(game)
    return Guides(
        dots={*legal, *jumps} - {*jumps.values()},
        targets=list(jumps.values()),
        held=game.scene().selected,
    )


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
    match moves.phase_of(game):
        case "place":
            return "turn", "Your move", "Click a point to place a stone."
        case "select":
            return "turn", "Your move", "Click a stone that has a blue dot."
        case "move" if game.structs["flies"][0][session.seat]:
            return "turn", "Your move", "Click any empty point to fly, or a ringed stone to jump."
        case "move":
            return "turn", "Your move", "Click a blue dot, or another of your stones."
        case "chain" if game.action_mask()[moves.stop_action(game)]:
            return "turn", "Jump again?", "Click a blue dot, or your stone to stop here."
        case "chain":
            return "turn", "Jump again", "A single jump is banned here. Click a blue dot."
    owed = game._field("owed")
    heading = f"Remove {owed} stone{'s' * (owed != 1)}"
    deed = "closed a square" + " or filled a line" * game.options["line_captures"]
    return "urgent", heading, f"You {deed}. Click an enemy stone to take it."


def _latest_turns(game: Game, count: int = 40) -> list[tuple[str, str]]:
    turns, earlier, latest = game.turns(), game.copy(), []
    earlier.undo_unfinished_turn()
    for number in range(len(turns), max(len(turns) - count, 0), -1):
        earlier.pop()
        earlier.undo_unfinished_turn()
        latest.append((game.symbols()[earlier.to_play], f"{number}.  {turns[number - 1]}"))
    return latest[::-1]
