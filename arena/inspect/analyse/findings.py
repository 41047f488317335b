"""A position from a file, and its analysis in players' terms: as figures and as text."""

import textwrap
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from string import ascii_lowercase
from typing import Any, NamedTuple

from jiumoku.agents.search.analysis import Analysis, Term
from jiumoku.agents.search.scores import DECIDED
from jiumoku.arena.support.games import game_spec, games_in, only_game, parse_game, positions
from jiumoku.arena.support.text import lined_up
from jiumoku.envs import Game
from jiumoku.envs.core.game import after
from jiumoku.envs.core.turns import Match
from jiumoku.envs.drawing.picture import HEAT_LEVELS
from jiumoku.envs.records import GameRecord
from jiumoku.envs.records.formats import diagram_in, read_source
from jiumoku.envs.records.reading import encoding_note
from jiumoku.envs.support.checks import whole_number

TOTAL = "total"

_WIDTH, _LABEL_WIDTH = 88, 11
_SHAPE_LETTERS = [letter for letter in ascii_lowercase if letter not in "ox"]


class ChosenPosition(NamedTuple):
    game: Game
    """Live, and at the start of a turn."""
    played: str | None = None
    """The turn that the record has next."""
    ending: str | None = None
    """How the game ended, if that is why this is the position before its last turn."""


def read_position(
    path: str,
    spec: str | None,
    number: int | None,
    turns: int | None,
    to_play: str | None,
    skip_bad: bool,
    encoding: str | None,
) -> ChosenPosition:
    """From a record or a diagram."""
    text = read_source(path, encoding)
    if diagram := diagram_in(text):
        if number is not None or turns is not None:
            raise ValueError(f"{path} is a diagram, so --number and --turns do not apply")
        if not spec:
            raise ValueError(f"{path} is a diagram: name its game with --game gomoku or --game jiu")
        kind, options = parse_game(spec)
        try:
            return ChosenPosition(_set_up(diagram, kind, options, to_play))
        except ValueError as error:
            raise ValueError(f"{path}: {error}{encoding_note(text)}") from None
    records = games_in(path, text, spec, number, skip_bad)
    if to_play:
        raise ValueError(f"{path} is a record, so --to-play does not apply: give --turns")
    return _after_turns(only_game(path, records), turns)


def _set_up(diagram: str, kind: type[Game], options: dict[str, Any], to_play: str | None) -> Game:
    if to_play:
        seat = kind.colours.index(to_play)
    else:
        seat = diagram.upper().count("X") - diagram.upper().count("O")
        if kind.traits.has_captures or seat not in (0, 1):
            kind.from_diagram(diagram, **options)  # a faulty diagram is the first thing to mend
            raise ValueError("the diagram does not show whose turn it is: give --to-play")
    game = kind.from_diagram(diagram, seat, **options)
    if game.outcome():
        raise ValueError(f"the game is over ({game.status()})")
    return game


def _after_turns(record: GameRecord, turns: int | None) -> ChosenPosition:
    game = record.game()
    played, ending = game.turns(), None
    turns = len(played) if turns is None else whole_number("--turns", turns, 0, len(played))
    if turns == len(played) and game.outcome():
        if not played:
            raise ValueError(f"the game is over before its first turn ({game.status()})")
        turns, ending = turns - 1, game.status()
    game = next(islice(positions(record), turns, None))
    return ChosenPosition(game, played[turns] if turns < len(played) else None, ending)


@dataclass(frozen=True)
class Findings:
    source: ChosenPosition
    analysis: Analysis

    @property
    def game(self) -> Game:
        return self.source.game

    @property
    def sides(self) -> tuple[str, str]:
        """The mover's colour and the other."""
        mover = self.game.to_play
        return self.game.colour_name(mover), self.game.colour_name(1 - mover)

    @cached_property
    def line(self) -> list[str]:
        return self.after(len(self.analysis.line)).turns()[len(self.game.turns()) :]

    @property
    def evaluation(self) -> float:
        return sum(term.score for term in self.analysis.terms)

    def after(self, turns: int) -> Game:
        """The position so far along the line."""
        return after(self.game, chain(*self.analysis.line[:turns]))

    @cached_property
    def is_proved(self) -> bool:
        """By the solver or the rules. The search is selective, so an end that it sees is not."""
        outcome = self.after(1).outcome()
        wins_at_once = outcome is not None and outcome.winner == self.game.to_play
        return self.analysis.proof is not None or (wins_at_once and self.analysis.ends_in == 1)

    @property
    def score(self) -> float:
        score = self.analysis.score
        is_exact = self.is_proved or not self.analysis.ends_in
        return score if is_exact else min(max(score, 1 - DECIDED), DECIDED - 1)

    def verdict(self) -> str:
        mover = self.sides[0]
        if not (end := self.analysis.ends_in):
            return f"{self.score:+g} for {mover} (an estimate)"
        length = "with this turn" if abs(end) == 1 else f"in {abs(end)} turns, counting both sides"
        if self.is_proved:
            return f"{mover} {'wins' if end > 0 else 'loses'} by force {length} (proved)"
        return f"{mover} seems to {'win' if end > 0 else 'lose'} {length} (an estimate)"

    def scale(self) -> str:
        has_captures = self.game.traits.has_captures
        unit = "100 is about one stone" if has_captures else "a few hundred is a large lead"
        if self.analysis.own_scale:
            return f"the heuristic's own, where more is better for {self.sides[0]}"
        return f"above 0 {self.sides[0]} is ahead, and {unit}"

    def effort(self) -> str:
        return f"depth {self.analysis.depth}, {self.analysis.nodes:,} nodes"

    def term_rows(self) -> list[tuple[str, str, str, str]]:
        """A table with a header and a total, of the terms that are present."""

        def row(term: Term) -> tuple[str, str, str, str]:
            # A dotted name is a weight's, and is shown as a weights file spells it.
            name = term.name if "." in term.name else term.name.replace("_", " ")
            return name, str(term.own), str(term.opposing), f"{term.score:+g}"

        rows = [row(term) for term in self.analysis.terms if any(term[1:])]
        return [("Term", *self.sides, "Score"), *rows, (TOTAL, "", "", f"{self.evaluation:+g}")]

    def shapes_by_name(self) -> dict[str, list[Match]]:
        """The largest first."""
        groups: dict[str, list[Match]] = {}
        for shape in sorted(self.analysis.shapes, key=lambda shape: -len(shape.points)):
            groups.setdefault(shape.name.replace("_", " "), []).append(shape)
        return groups

    def count_by_colour(self, shapes: list[Match]) -> str:
        seats = [shape.seat for shape in shapes]
        present = (seat for seat in (self.game.to_play, 1 - self.game.to_play) if seat in seats)
        return ", ".join(f"{self.game.colour_name(seat)} {seats.count(seat)}" for seat in present)

    def summary(self) -> dict[str, Any]:
        game, analysis = self.game, self.analysis
        hottest_first = sorted(analysis.heat.items(), key=lambda item: -item[1])
        return {
            "game": game_spec(game),
            "turns": game.turns(),
            "diagram": game.diagram(),
            "to_play": game.colours[game.to_play],
            "ending": self.source.ending,
            "played": self.source.played,
            "best": self.line[0],
            "line": self.line,
            "score": self.score,
            "ends_in": analysis.ends_in if self.is_proved else None,
            "proved": self.is_proved,
            "depth": analysis.depth,
            "nodes": analysis.nodes,
            "evaluation": self.evaluation,
            "remarks": [*analysis.remarks],
            "terms": [term._asdict() for term in analysis.terms],
            "heat": {game.point_name(point): round(heat, 3) for point, heat in hottest_first},
            "shapes": [
                {
                    "name": shape.name,
                    "colour": game.colours[shape.seat],
                    "points": [*map(game.point_name, shape.points)],
                }
                for shape in analysis.shapes
            ],
        }


def heat_levels(heat: dict[int, float]) -> dict[int, int]:
    """From 1 to HEAT_LEVELS above the coldest point, or a quiet board would glow all over."""
    coldest, hottest = min(heat.values(), default=0), max(heat.values(), default=0)
    if coldest == hottest:
        return dict.fromkeys(heat, HEAT_LEVELS)
    scale = HEAT_LEVELS / (hottest - coldest)
    levels = {point: round((value - coldest) * scale) for point, value in heat.items()}
    return {point: level for point, level in levels.items() if level}


def describe(findings: Findings) -> str:
    header, *rows = findings.term_rows()
    parts = [
        _heat_map(findings),
        _summary(findings),
        "\n".join(lined_up(header, rows)),
    ]
    if remarks := findings.analysis.remarks:
        parts.insert(2, "\n".join(textwrap.fill(remark, _WIDTH) for remark in remarks))
    if findings.source.ending:
        ending = findings.source.ending
        parts.insert(0, f"The game is over ({ending}). This is the position before its last turn.")
    if findings.analysis.shapes:
        parts.append(_shape_map(findings))
    return "\n\n".join(parts)


def _heat_map(findings: Findings) -> str:
    levels = heat_levels(findings.analysis.heat)
    marks = {point: str(level) for point, level in levels.items()}
    key = f"Digits show how promising a point looks, from 1 to {HEAT_LEVELS}."
    return f"{findings.game.scene().as_text(marks)}\n{key}"


def _summary(findings: Findings) -> str:
    # A turn that moves a stone has spaces of its own.
    if findings.game.phase != "place":
        line = findings.line
    else:
        line = textwrap.wrap(" ".join(findings.line), _WIDTH - _LABEL_WIDTH)
    turns = len(findings.game.turns())
    facts = {
        "Position": f"after turn {turns}" if turns else None,
        "Best turn": findings.line[0],
        "Played": findings.source.played,
        "Score": findings.verdict(),
        "Scale": findings.scale(),
        "Line": ("\n" + " " * _LABEL_WIDTH).join(line),
        "Searched": findings.effort(),
    }
    return "\n".join(f"{label:{_LABEL_WIDTH}}{fact}" for label, fact in facts.items() if fact)


def _shape_map(findings: Findings) -> str:
    marks: dict[int, str] = {}
    legend = []
    for index, (name, shapes) in enumerate(findings.shapes_by_name().items()):
        letter = _SHAPE_LETTERS[index % len(_SHAPE_LETTERS)]
        marks = {point: letter for shape in shapes for point in shape.points} | marks
        legend.append(f"  {letter}  {name}: {findings.count_by_colour(shapes)}")
    scene = replace(
        findings.game.scene(),
        status="Shapes",
        detail="a stone has the letter of the largest that it is in",
        path=(),
        captured=(),
    )
    return "\n".join([scene.as_text(marks), *legend])
