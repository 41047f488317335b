"""An examination's page."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from jiumoku.arena.inspect.examine.findings import Examination, Failure, Line
from jiumoku.arena.report.figures import counted
from jiumoku.arena.report.page import Page
from jiumoku.arena.report.replays import describe_board
from jiumoku.arena.report.transcripts import Section, Transcript
from jiumoku.envs import Game
from jiumoku.envs.core.board import EMPTY
from jiumoku.envs.core.game import after
from jiumoku.envs.core.turns import Turn

_FAILURES_SHOWN, _ANSWERS_SHOWN = 3, 4


def page_of(found: Examination) -> Page:
    failures = {
        name: [_failure(failure) for failure in _spread(skill.failures)]
        for name, skill in found.skills.items()
        if skill.failures
    }
    values = {
        "conclusion": found.conclusion,
        "found": found,
        "failures": failures,
        "line": found.line and _line(found.line),
        "data": {"board": describe_board(found.game)},
        "transcripts": Section(found._about_replies(), list(_transcripts(found))),
    }
    title, sections = f"What {found.player} can do", ["conclusion", "examination"]
    sections += ["transcripts"] * bool(found.transcripts)
    facts = [f"seed {found.seed}", f"version {version('jiumoku')}"]
    warning = counted(len(found.forfeits), "forfeit") if found.forfeits else ""
    return Page(title, found.game, facts, sections, values, warning)


def _transcripts(found: Examination) -> Iterator[Transcript]:
    for part, transcripts in found.transcripts.items():
        title = f"{part}, puzzle" if part in found.skills else f"Against {part}, game"
        for number, exchanges in enumerate(transcripts, start=1):
            yield Transcript(f"{title} {number}", exchanges, [found.player] * 2)


def _spread(failures: tuple[Failure, ...]) -> tuple[Failure, ...]:
    """Neighbours may come from one game, and look alike."""
    return failures[:: max(len(failures) // _FAILURES_SHOWN, 1)][:_FAILURES_SHOWN]


def _drawing(game: Game, played: list[Turn], answers: list[Turn]) -> dict[str, Any]:
    return {
        "contents": [
            0 if seat == EMPTY else 1 + seat for seat in game._contents().ravel().tolist()
        ],
        "forbidden": list(game.scene().forbidden),
        "winningLine": list(game.scene().winning_line),
        "played": [{"path": turn.path, "removed": turn.removed} for turn in played],
        "answers": [{"path": turn.path, "removed": turn.removed} for turn in answers],
    }


def _failure(failure: Failure) -> dict[str, Any]:
    game, actions, lines = failure.miss
    played, answers = (
        [next(after(game, line)._turns_backwards()) for line in some if line]
        for some in ([actions], lines[:_ANSWERS_SHOWN])
    )
    drawing = _drawing(game, played, answers)
    # A foul that the right turn relies on is only shown once the other side is to play.
    drawing["forbidden"] = drawing["forbidden"] or list(after(game, lines[0]).scene().forbidden)
    return {
        "mover": game.colour_name(game.to_play),
        "played": "".join(map(game._write_turn, played)),
        "answers": [game._write_turn(turn) for turn in answers],
        "forfeit": failure.forfeit,
        "drawing": drawing,
    }


def _line(line: Line) -> dict[str, Any]:
    return {
        "colour": line.game.colour_name(line.seat),
        "turns": line.game.turns(),
        "status": line.game.status(),
        "drawing": _drawing(line.game, [], []),
    }
