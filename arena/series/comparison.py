"""What `compare` found, as data, a page, a picture and sentences."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any, NamedTuple

from jiumoku.agents.solving import solver_for
from jiumoku.arena.rating.results import Clock, LadderRating, as_json
from jiumoku.arena.report.conclusion import MORE_GAMES, Conclusion, command, is_spec
from jiumoku.arena.report.figures import UNKNOWN, counted, duration
from jiumoku.arena.report.plot import Across, Mark, Plot
from jiumoku.arena.report.series import Row, Series, cautions, in_words, is_above, scale_of
from jiumoku.arena.series.contenders import KINDS
from jiumoku.arena.series.meetings import (
    Meeting,
    champions,
    findings,
    meeting_as_json,
    notes_on,
    row_of,
)
from jiumoku.arena.support.games import game_spec
from jiumoku.arena.support.text import TO_ASCII, listed, printable, shortened
from jiumoku.envs import Game

_ROW_EMS, _NARROW = 52, set(f"{ascii_lowercase}{digits} .,:=/_-()") - set("mw")
_KEY = "Further left is quicker. Numbers, where there is room, are budgets or levels."
_TERMS = (
    "Alpha-beta looks ahead, and judges positions by designed rules or by learned patterns.",
    "The neural network plays its first choice, or guides a tree search.",
    "A node or a simulation is one position that a search looks at in a turn.",
)


class ComparedPlayer(NamedTuple):
    """One player of a `Comparison`."""

    kind: str
    """One of "designed", "patterns", "network" and "search". For a player of your own, its name,
    or what the specs on its line of the plot share."""
    budget: int
    """Its nodes, simulations, depth or level, or else 0."""
    rating: LadderRating
    """Whose name is the player's spec, unless you named it."""
    spec: str
    has_solver: bool | None
    """Whether it seeks forced wins with our solver; None for Python code or an engine."""
    clock: Clock
    """Of its rating's `seconds_per_turn`: "cpu" or "wall"."""
    run: str
    """The name of the folder, inside any `out`, that has its games."""

    @property
    def title(self) -> str:
        """Its kind and budget in words, or its name, shortened if need be."""
        if self.kind not in KINDS:
            return shortened(self.rating.name)
        budget = counted(self.budget, "simulation" if self.kind == "search" else "node")
        return f"{KINDS[self.kind]} ({budget})" if self.budget else KINDS[self.kind]

    @property
    def time(self) -> str:
        """For a turn, with its unit."""
        return duration(self.rating.seconds_per_turn) + " by the clock" * (self.clock == "wall")


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` found. Printing it gives the command's table and sentences.

    Attributes:
        game: an empty board of the size and rules played.
        network: its file, or None for the shipped one.
        seed: of each rating's games.
        players: each with its `kind`, `budget`, `rating`, `spec`, `has_solver`, `clock` and `run`.
        meetings: the matches between them, each with its `players`, `score`, `stronger` and `run`.
    """

    game: Game
    network: str | None
    seed: int
    players: tuple[ComparedPlayer, ...]
    meetings: tuple[Meeting, ...] = ()

    @property
    def has_solver(self) -> bool:
        """Whether the network's tree search asks the solver about each leaf."""
        return any(player.has_solver for player in self.players if player.kind == "search")

    def summary(self) -> dict[str, Any]:
        """The figures as plain data, which is what `--json` prints."""
        return {
            "game": game_spec(self.game),
            "network": self.network,
            "seed": self.seed,
            "verdict": _conclude(self).headline,
            "has_solver": self.has_solver,
            "players": [
                {"kind": kind, "budget": budget}
                | as_json(rating, spec=spec, has_solver=has_solver, clock=clock, run=run)
                for kind, budget, rating, spec, has_solver, clock, run in self.players
            ],
            "meetings": list(map(meeting_as_json, self.meetings)),
        }

    def __repr__(self) -> str:
        best = max(self.players, key=lambda player: player.rating.elo)
        figure = f"the highest rated is {best.title}, at {in_words(best.rating)}"
        return f"<Comparison of {len(self.players)} players: {figure}>".translate(TO_ASCII)

    def _repr_html_(self) -> str:
        return series_of(self).page().embed(str(self))

    def __str__(self) -> str:
        series = series_of(self)
        lines = [f"{game_spec(self.game)}, with {_network_of(self)}", ""]
        lines += [*series.table("Player", "Solver", "A turn"), "", *_notes(self), ""]
        lines += [*series.meetings_table(), "", *series.meeting_notes, ""] * bool(self.meetings)
        return "\n".join(map(printable, lines + series.conclusion.lines()))


def write_picture(path: Path, comparison: Comparison, series: Series) -> None:
    page, kinds = series.page(), {player.kind for player in comparison.players}
    key, built_in = [*map(_fitted, series.plot.key)], len(KINDS.keys() & kinds)
    page.values.update(solvers=_solvers(comparison), built_in=built_in, key=key)
    page.write(path, "comparison.svg")


def _fitted(name: str) -> str:
    """For a row of the picture, which cannot wrap. The widths are generous for any usual font."""
    for half in range(_ROW_EMS, 0, -1):
        text = shortened(name, half)
        if sum(0.65 if char in _NARROW else 1.25 for char in text) <= _ROW_EMS:
            break
    return text


def series_of(comparison: Comparison) -> Series:
    players = comparison.players
    kinds = list(dict.fromkeys(player.kind for player in players))
    # Colours alone could not tell so many apart.
    own = enumerate(kind for kind in kinds if kind not in KINDS)
    letters = {kind: ascii_uppercase[place % 26] * (place // 26 + 1) for place, kind in own}
    is_cpu = all(player.clock == "cpu" for player in players)
    heading, caption = ("CPU per turn", "CPU time") if is_cpu else ("Time per turn", "time")
    marks, rows = [], []
    for player in sorted(players, key=lambda player: (kinds.index(player.kind), player.budget)):
        kind, budget, rating, title = *player[:3], player.title
        label = f"{letters.get(kind, '')} {f'{budget:,}' if budget else ''}".strip()
        marks.append(Mark(title, rating.seconds_per_turn or 0, rating, kind, label))
        solver = {True: "yes", False: "no", None: UNKNOWN}[player.has_solver]
        cells = {
            "Player": title if kind in KINDS else printable(rating.name),
            "Solver": solver,
            heading: player.time,
        }
        rows.append(Row.of(cells, rating, player.run))
    across = Across.time_per_turn(mark.x for mark in marks)._replace(caption=f"{caption} per turn")
    key = tuple(KINDS.get(kind) or f"{letters[kind]}: {shortened(kind, 100)}" for kind in kinds)
    return Series(
        "Heuristic against learned",
        comparison.game,
        [_network_of(comparison), f"seed {comparison.seed}", f"version {version('jiumoku')}"],
        _conclude(comparison),
        Plot("Strength against thinking time", marks, across, key=key),
        "Players",
        rows,
        [_KEY, *_notes(comparison)],
        meetings=[row_of(each, [one.title for one in players]) for each in comparison.meetings],
        meeting_notes=notes_on(comparison.meetings),
    )


def _network_of(comparison: Comparison) -> str:
    if any(player.kind == "network" for player in comparison.players):
        return comparison.network or "the shipped network"
    return "no network, as none is shipped for this game"


def _solvers(comparison: Comparison) -> list[str]:
    sentences = []
    for kind in ("patterns", "search"):
        if side := [player for player in comparison.players if player.kind == kind]:
            having = [f"{player.budget:,}" for player in side if player.has_solver]
            has = "has the solver" if having else "has no solver"
            some = f" only at {listed(having)} nodes" if 0 < len(having) < len(side) else ""
            sentences.append(f"{KINDS[kind].capitalize()} {has}{some}.")
    return sentences


def _notes(comparison: Comparison) -> list[str]:
    players = comparison.players
    notes = [*_TERMS, "The solver finds forced wins.", *_solvers(comparison)]
    if (solver := solver_for(comparison.game._structs)) and solver.winning_actions:
        notes.append(
            "Even without it, tree searches take any win within the turn, and so does alpha-beta "
            "with learned patterns unless the solver is switched off."
        )
    by_clock = sum(player.clock == "wall" for player in players)
    if by_clock < len(players):
        notes.append(
            "CPU time depends on the machine. It counts a player's threads and child processes, "
            "and no waiting, as for a GPU or a server."
        )
    if by_clock:
        notes.append(
            f"CPU time was not measured for {counted(by_clock, 'player')}. A time by the clock "
            "depends on the machine, and on what else it was running."
        )
    return notes


def _conclude(comparison: Comparison) -> Conclusion:
    game, players = comparison.game, comparison.players
    ratings = [each.rating for each in players]
    leaders = champions([each.kind for each in players], ratings)
    best, rival = (players[place] for place in leaders[:2])
    met = {frozenset(each.players): each for each in comparison.meetings}

    def is_stronger(one: int, other: int) -> bool:
        if meeting := met.get(frozenset((one, other))):
            return meeting.stronger == one
        return is_above(ratings[one], ratings[other])

    winners = [
        players[one]
        for one in leaders
        if all(is_stronger(one, other) for other in leaders if other != one)
    ]
    headline = next(
        (f"The strongest here is {KINDS.get(each.kind, each.title)}" for each in winners),
        "No clear winner",
    )
    sentences = [
        f"The highest rated is {best.title}, at {in_words(best.rating)}.",
        f"The best of another kind is {rival.title}, at {in_words(rival.rating)}.",
        f"For a turn, the first takes {best.time}, and the second {rival.time}.",
    ]
    if meeting := met.get(frozenset(leaders[:2])):
        said = {
            leaders[0]: "confirm that the first is stronger",
            leaders[1]: "show that the second is stronger, though it is rated lower",
            None: "do not show which is stronger",
        }
        sentences.insert(2, f"Their own games {said[meeting.stronger]}.")
    elif is_above(best.rating, rival.rating):
        sentences.insert(2, "Their intervals are apart, so the lead is more than luck.")
    else:
        sentences.insert(2, "Their intervals overlap, so the lead may be luck.")
    equals = [
        each
        for place, each in enumerate(players)
        if not (is_stronger(leaders[0], place) or is_above(best.rating, each.rating))
    ]
    quickest = min(equals, key=lambda player: player.rating.seconds_per_turn or 0)
    if quickest not in (best, rival):
        sentences.append(
            f"The quickest that may be as strong as the first is {quickest.title}, at "
            f"{quickest.time}."
        )
    sentences += findings(comparison.meetings)
    sentences += cautions(game, ratings, "player")
    words = "For a closer test, play the first against the second"
    games = MORE_GAMES * best.rating.games
    closer = command(words, "match", game_spec(game), best.spec, rival.spec, "--games", games)
    advice = [closer] * (is_spec(best.spec) and is_spec(rival.spec))
    return Conclusion(headline, sentences, advice, scale_of(game))
