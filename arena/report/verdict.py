"""What a rating on the ladder says of a player, and its scores beside those that it predicts."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self, cast

from jiumoku.agents.kits import kit_for
from jiumoku.agents.levels.rungs import LADDER_VERSION, Search
from jiumoku.arena.rating.field import Field
from jiumoku.arena.rating.games import tally_field
from jiumoku.arena.rating.precision import FEWEST_GAMES, MOST_GAMES, Forecast, Precision
from jiumoku.arena.rating.results import LadderRating, Results
from jiumoku.arena.report.conclusion import Advice, command, is_spec
from jiumoku.arena.report.figures import counted, interval, roughly
from jiumoku.arena.support.games import game_spec
from jiumoku.arena.support.text import TO_ASCII, printable
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.core.players import CompiledPlayer

_ADVISED = Precision(60)
_DEEP_SEARCH = 1000  # nodes
_BANDS = {
    "weak": "The weak levels overlook simple threats.",
    "middling": "The middling levels search, but only a little way ahead.",
    "strong": "The strong levels search thousands of positions a turn.",
}

_LIMITS = (
    "The rating is against jiumoku's own opponents only, and is unrelated to people's ratings.",
    "It cannot show a weakness that none of them finds.",
)
_LIMITS_OF_VERSION_1 = (
    "The rating is against jiumoku's own levels only, and is unrelated to people's ratings.",
    "A player with one trick that the levels miss, such as never defending, can rate far too high.",
)
# By a word of the levels' descriptions.
_TERMS = {
    "greedy": "Greedy makes the move that looks best, without looking ahead.",
    "seeing": (
        "Seeing N% of the points means that in each turn it notices each empty point only with "
        "that chance, and chooses among those, so it often overlooks a threat or a win."
    ),
    "tactical": "Tactical takes an immediate gain, but otherwise plays at random.",
    "node": "A node is one position that a search looks at.",
    "patterns": "Learned patterns judge a position by the shapes of its stones.",
}


def terms_in(descriptions: Iterable[str]) -> list[str]:
    """What the words for how some levels play mean."""
    text = " ".join(descriptions)
    return [meaning for word, meaning in _TERMS.items() if word in text]


class Step(NamedTuple):
    """A level, with the rating that it had in the run."""

    name: str
    elo: float
    plays: str
    band: str


@dataclass(frozen=True)
class Verdict:
    headline: str
    sentences: list[str]
    steps: list[Step]
    """Weakest first."""
    nearest: Step
    limits: tuple[str, ...]
    advice: list[Advice]

    def terms(self, *steps: Step) -> list[str]:
        return terms_in(step.plays for step in steps)

    @classmethod
    def on(cls, results: Results, rating: LadderRating) -> Self:
        steps = _steps(results)
        nearest = next(step for step in steps if step.name == rating.level)
        score = sum(game.points(0) for game in results.games) / len(results.games)
        headline, *sentences = _judge(rating, steps, nearest, score)
        if rating.forfeits:
            forfeits = counted(rating.forfeits, "game")
            sentences.append(f"It forfeited {forfeits}, so it may play better than it is rated.")
        if rating.caveat:
            sentences.append(f"{rating.caveat}.")
            if rating.consistent is False:
                sentences.append(
                    "The board or the rules, and not the player, may cause the surprises."
                )
        limits = _LIMITS_OF_VERSION_1 if rating.consistent is None else _LIMITS
        return cls(headline, sentences, steps, nearest, limits, _advice(results, rating))


def _advice(results: Results, rating: LadderRating) -> list[Advice]:
    game, spec = game_spec(results.game), results.specs[0]
    if not is_spec(spec):
        return []
    if rating.consistent is None:
        return [command("Rate it again, against opponents of other kinds", "rate", game, spec)]
    advice = [command("Search for its weaknesses", "examine", game, spec)]
    is_foreseeable = rating.games >= FEWEST_GAMES and None not in (rating.elo_low, rating.elo_high)
    if (
        results.ladder_version == LADDER_VERSION
        and is_foreseeable
        and not is_within(rating, _ADVISED)
    ):
        forecast = _ADVISED.forecast(cast(Field, results._field), results.games)
        if forecast and forecast.games <= MOST_GAMES:
            words = f"Narrow the interval, in about {forecast.games:,} games"
            advice.append(command(words, "rate", game, spec, "--precision", _ADVISED.margin))
    return advice


def is_within(rating: LadderRating, precision: Precision) -> bool:
    limits = rating.elo_low, rating.elo_high
    return all(each is not None and abs(each - rating.elo) <= precision.margin for each in limits)


def cost_of(name: str, precision: Precision, forecast: Forecast | None, most: int) -> str:
    """Of a rating that is under way, for a terminal."""
    aim = f"Rating {printable(name)} within {precision.margin:g} Elo"
    if forecast is None:
        return f"{aim} looks out of reach so far, and may take all of {most:,} games."
    limit = f", but it stops at {most:,}" * (forecast.games > most)
    return (
        f"{aim} will take about {forecast.games:,} games, and another "
        f"{roughly(forecast.seconds)} of thinking{limit}."
    )


def shortfall(results: Results, precision: Precision) -> str | None:
    """Why a rating that has ended is not as precise as was asked, for a terminal."""
    rating = cast(LadderRating, results.ladder_rating())
    if is_within(rating, precision):
        return None
    if not rating.consistent:
        cause = "No single rating fits it, which more games do not mend"
    elif None in (rating.elo_low, rating.elo_high):
        cause = "The games set only one limit"
    elif forecast := precision.forecast(cast(Field, results._field), results.games):
        cause = f"That would take about {forecast.games:,} games"
    else:
        cause = "The opponents' own ratings are not so precise"
    return printable(
        f"After {rating.games:,} games, {rating.name} is not rated within {precision.margin:g} "
        f"Elo: its interval is {interval(rating)}. {cause}.".translate(TO_ASCII)
    )


def _steps(results: Results) -> list[Step]:
    """A level keeps its moves for ever, so today's description suits a stored run's."""
    rungs = kit_for(name_of(type(results.game))).rungs
    known = {f"level-{number}": (str(rung), _band(rung)) for number, rung in enumerate(rungs)}
    unknown = ("a level of a later version", "strong")  # new levels go on top
    return [Step(name, elo, *known.get(name, unknown)) for name, elo in results.level_elos.items()]


def _band(rung: CompiledPlayer) -> str:
    if not isinstance(rung, Search):
        return "weak"
    return "strong" if rung.nodes >= _DEEP_SEARCH else "middling"


def _judge(rating: LadderRating, steps: list[Step], nearest: Step, score: float) -> list[str]:
    """A headline, then sentences. None claims more than the interval shows."""
    low, high, bottom, top = rating.elo_low, rating.elo_high, steps[0], steps[-1]
    place = _place(rating, steps)
    if rating.consistent is False:
        return ["No single rating fits this player", *_range(rating, steps)]
    if low is None:
        return ["Lost every game" if score == 0 else "Too weak to measure", place]
    if high is None:
        return ["Won every game" if score == 1 else "Too strong to measure", place]
    if high < bottom.elo:
        return ["Worse than random play", place]
    if low <= bottom.elo:
        return ["Not shown to be better than random play", place]
    if low > top.elo:
        return ["Stronger than every level", place]
    return [
        f"{nearest.band.capitalize()} on this ladder: about {nearest.name}",
        _BANDS[nearest.band],
        place,
    ]


def _range(rating: LadderRating, steps: list[Step]) -> list[str]:
    weakest, strongest = (
        end.name if limit is None else min(steps, key=lambda step: abs(step.elo - limit)).name
        for limit, end in ((rating.elo_low, steps[0]), (rating.elo_high, steps[-1]))
    )
    spread = (
        f"Depending on the opponent and the start, it plays like anything from {weakest} to "
        f"{strongest}."
    )
    return [spread] * (weakest != strongest) + [
        "Its Elo predicts little, so quote the whole interval."
    ]


def _place(rating: LadderRating, steps: list[Step]) -> str:
    low, high = rating.elo_low, rating.elo_high
    beaten = [step.name for step in steps if low is not None and step.elo < low]
    stronger = [step.name for step in steps if high is not None and step.elo > high]
    sides = [f"above {name}" for name in beaten[-1:]] + [f"below {name}" for name in stronger[:1]]
    ladder = f"a ladder of built-in opponents from {steps[0].name} to {steps[-1].name}"
    if not sides:
        return f"The games are too few to tell the player from any level, on {ladder}."
    return f"The games put the player {' and '.join(sides)}, on {ladder}."


class Cell(NamedTuple):
    games: int
    """Those that the rating counts, which leaves out a pair that repeats another."""
    score: float
    expected: float
    repeats: int


class Row(NamedTuple):
    name: str
    cells: list[Cell | None]
    """For each start, unless there was no such game."""
    place: int | None = None
    """In `Results.names`, if the row is one opponent's."""
    elo: float | None = None


def meetings(results: Results, elo: float) -> list[tuple[Row, list[Row]]]:
    """Each kind that was met, and its opponents, strongest first. Empty on ladder version 1."""
    field: Field | None = results._field
    if field is None:
        return []
    games, points = tally_field(field, results.games)
    played, _ = tally_field(field, results.games, repeats=True)
    expected = games * field.scores_at(elo)

    def cells(opponents: list[int]) -> list[Cell | None]:
        sums: list[Array] = [
            table[opponents].sum(axis=0) for table in (games, points, expected, played)
        ]
        return [
            Cell(round(count), seen / count, due / count, round(total - count)) if count else None
            for count, seen, due, total in zip(*sums, strict=True)
        ]

    kinds: dict[str, list[int]] = {}
    for number, opponent in enumerate(field.opponents):
        if games[number].any():
            kinds.setdefault(opponent.kind, []).append(number)
    return [
        (
            Row(kind, cells(met)),
            [
                Row(field.opponents[n].spec, cells([n]), n + 1, field.opponents[n].elo)
                for n in sorted(met, key=lambda n: -field.opponents[n].elo)
            ],
        )
        for kind, met in kinds.items()
    ]
