"""Play by typing. It needs nothing but lines of input, so a pipe will do."""

import sys
import textwrap
from pathlib import Path

from jiumoku.arena.play import moves
from jiumoku.arena.play.session import OpponentError, Session
from jiumoku.envs import Game, Jiu

_WIDTH = 80
_COMMANDS = """\
  moves        list the legal moves
  undo         take back your last turn, or in mid-turn your last action
  hint         ask the search for a move
  save [FILE]  save the game
  board        show the board again
  retry        ask again an opponent that failed
  help         show this
  quit         leave"""
_GOMOKU_HELP = """\
Type a point: its column letter and row number, such as c3.
X is Black and O is White. (X) is the last move and # a forbidden point."""
_JIU_HELP = """\
A point is its row letter and column number. In the layout, type one. In the battle:
  C3,C4        a step or a flight
  C3,C5,E5     jumps, by the points landed on
  C3,C5 TC-C4  a single jump, where C3,C5 alone would be a flight
  C3,C4 FC-A1  a move and its removals; leave FC out to be asked for them
  C3           a turn one point at a time; "stop" ends a chain
X is Black and O is White. (X) moved last, [X] is in hand and * was just taken."""
_PROMPTS = {
    "place": "Your move",
    "select": "Your move",
    "move": "Move it to",
    "chain": "Jump on to",
    "remove": "Remove",
}


def play_in_terminal(session: Session) -> None:
    """Return when the person quits or the input ends."""
    colour = session.game.colour_name(session.seat)
    symbol = session.game.symbols()[session.seat]
    print(f'You are {colour} ({symbol}) against {session.opponent_name}. Type "help" for help.')
    shown = None
    while True:
        while session.awaits_opponent:
            _let_opponent_play(session)
        if session.game is not shown:
            shown = session.game
            print(f"\n{shown}")
            if shown.outcome():
                print(f"{session.result()}. You can undo, save or quit.")
        line = _read_line(session)
        if line is None or line.lower() in ("quit", "exit", "q"):
            return
        try:
            _obey(session, line)
        except (ValueError, OSError) as error:
            print(f"Sorry, {error}.")


def _let_opponent_play(session: Session) -> None:
    try:
        session.advance(session.reply_to(session.game))
    except OpponentError as error:
        session.failure = str(error)
        print(f"{session.opponent_name} failed ({error}). You can retry, undo, save or quit.")
    else:
        print(f"{session.opponent_name} plays {session.game.turns()[-1]}")


def _read_line(session: Session) -> str | None:
    prompt = _PROMPTS[moves.phase_of(session.game)] if session.awaits_person else ""
    try:
        line = input(f"{prompt}> ").strip("\ufeff \t\r")
    except EOFError:
        print()
        return None
    if not sys.stdin.isatty():
        print(line)  # as a terminal would have, so that the output reads as a dialogue
    return line


def _obey(session: Session, line: str) -> None:
    word, _, rest = line.partition(" ")
    match word.lower(), rest.strip():
        case "", _:
            pass
        case "help" | "?", _:
            print(_JIU_HELP if isinstance(session.game, Jiu) else _GOMOKU_HELP)
            print(f"Commands:\n{_COMMANDS}")
        case "board", "":
            print(session.game)
        case "moves" | "legal", "":
            session.check_persons_turn()
            for text in _legal_moves(session.game):
                print(textwrap.fill(text, _WIDTH, subsequent_indent="    "))
        case "undo", "":
            session.undo()
        case "hint", "":
            session.check_persons_turn()
            print(f"Hint: {session.hint_for(session.game).turns()[-1]}")
        case "save", name:
            path = Path(name.strip("\"'")) if name else None
            print(f"Saved in {session.save(path and _with_home(path))}")
        case "retry", "":
            session.retry()
        case "stop", "":
            session.play(moves.stop_chain)
        case _ if word.isalpha() and len(word) > 2:
            raise ValueError(f'{line!r} is neither a move nor a command: type "help"')
        case _:
            session.play(lambda game: moves.play_text(game, line))


def _with_home(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:  # "~game.sgf" names no user's home
        return path


def _legal_moves(game: Game) -> list[str]:
    if not isinstance(game, Jiu) or game.phase in ("place", "remove"):
        return [" ".join(map(game.point_name, game.legal_actions()))]
    if game.phase != "select":
        return [_destinations(game)]
    lines, trial = [], game.copy()
    for stone in game.legal_actions():
        trial.push(stone)
        lines.append(f"{game.point_name(stone)} to {_destinations(trial)}")
        trial.pop()
    return lines


def _destinations(game: Jiu) -> str:
    jumps, legal = moves.jumps(game), game.legal_actions()
    if game.phase == "chain":
        others = ["stop"] if moves.stop_action(game) in legal else []
    elif game.structs["flies"][0][game.to_play]:
        others = ["any empty point"]
    else:
        others = [game.point_name(point) for point in legal if point not in jumps.values()]
    captures = [f"{game.point_name(end)} (over {game.point_name(over)})" for end, over in jumps.items()]
    return ", ".join(captures + others)
