"""A run's folder: `run.json` says what is played, and `games.jsonl` gains a line for each game."""

import dataclasses
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from jiumoku.arena.rating.field import MOST_ELO, Field
from jiumoku.arena.rating.games import FORFEITS, PlayedGame
from jiumoku.arena.rating.results import Clock
from jiumoku.arena.rating.statistics import Sprt
from jiumoku.arena.runs.folders import MATCH, from_fields
from jiumoku.arena.runs.identities import Identity, migrate
from jiumoku.arena.runs.journal import Journal
from jiumoku.arena.support.games import make_game
from jiumoku.envs.core.outcomes import REASONS
from jiumoku.envs.support.checks import one_of, real_number, whole_number
from jiumoku.envs.support.files import FilePath

_ADVICE = "Choose another folder; `jiumoku report` shows the results in this one"


@dataclasses.dataclass(frozen=True)
class Run:
    """Everything that decides a run's games, apart from how many are played."""

    package_version: str = dataclasses.field(compare=False)
    """Of the jiumoku that began it."""
    game: str
    names: list[str] = dataclasses.field(compare=False)
    specs: list[str] = dataclasses.field(compare=False)
    """As they were given. It is `resolved` that says who plays."""
    resolved: list[Identity] = dataclasses.field(compare=False)
    checksums: list[str | None] = dataclasses.field(compare=False)
    """Of each player's first file."""
    seed: Annotated[int, Meta(ge=0)]
    timeout: float
    openings: str | None
    """A checksum of the openings that it was given, with any shipped set's name and share."""
    sprt: Annotated[list[float], Meta(min_length=2, max_length=2)] | None
    ladder_version: Annotated[int, Meta(ge=1)] = 1
    ladder: list[list[int | float]] | None = None
    """If the run rates its first player: the Elo and 95% margin of each level, which follow it."""
    field: dict[str, Any] | None = None
    """From version 2 of the ladder, the `Field` of all the players after the first."""
    clock: Clock = dataclasses.field(default="wall", compare=False)
    """A run keeps the one that it began with."""


def read_run(folder: FilePath) -> Run:
    return MATCH.read_header(folder, _parse_run)


def _parse_run(fields: dict[str, Any]) -> Run:
    run = from_fields(Run, {"resolved": []} | fields)
    game = make_game(run.game)
    if run.sprt is not None:
        Sprt(*run.sprt)
    if run.field is not None:
        _check_field(Field.from_stored(run.field), run)
    elif run.ladder is not None:
        _check_ladder(run.ladder, len(run.names) - 1)
    if "resolved" not in fields:
        players = zip(run.specs, run.checksums, strict=False)
        resolved = [migrate(*player, game, run.package_version) for player in players]
        run = dataclasses.replace(run, resolved=resolved)
    if not len(run.names) == len(run.specs) == len(run.resolved):
        raise ValueError("each player needs a name, a spec, a resolved spec and a checksum")
    return run


def resume(
    folder: Path, stored: Run, run: Run, played: Iterable[PlayedGame], adds_games: bool
) -> Run:
    """The run to go on with in a claimed folder, if its players are those that the folder has."""
    _check_players(folder, stored, run)
    run = dataclasses.replace(run, package_version=stored.package_version, clock=stored.clock)
    for place in sorted({player for game in played for player in game.players}):
        then, today = stored.resolved[place].release, run.resolved[place].release
        if then != today:
            cause = (
                f"{stored.names[place]!r} played its games in {folder} under jiumoku "
                f"{then or stored.package_version}, and may choose other moves in this version"
            )
            if adds_games:
                raise ValueError(f"{cause}. {_ADVICE}")
            warnings.warn(f"{cause}. The results are those that are stored", stacklevel=4)
            break
    if adds_games:
        MATCH.write_header(folder, run)
    return run


def against_stored_field(run: Run, stored: Run) -> Run:
    """A rating's run, with the opponents that an earlier version of the ladder had."""
    lists = {
        name: getattr(run, name)[:1] + getattr(stored, name)[1:]
        for name in ("names", "specs", "resolved", "checksums")
    }
    return dataclasses.replace(run, ladder=stored.ladder, field=stored.field, **lists)


def _check_players(folder: Path, stored: Run, run: Run) -> None:
    def refusal(difference: str) -> ValueError:
        return ValueError(f"{folder} holds a different run, {difference}. {_ADVICE}")

    if len(stored.specs) != len(run.specs):
        raise refusal(f"with {len(stored.specs)} players in place of {len(run.specs)}")
    for place, (old, new) in enumerate(zip(stored.names, run.names, strict=True)):
        if difference := run.resolved[place].difference_from(stored.resolved[place]):
            raise refusal(f"in which {old!r} is another player: {difference}")
        # A name that is only the spec changes with the spelling of a path.
        is_spec = old.startswith(stored.specs[place]) and new.startswith(run.specs[place])
        if old != new and not is_spec:
            raise refusal(f"with {old!r} in place of {new!r} among its names")


def _check_field(field: Field, run: Run) -> None:
    if [opponent.spec for opponent in field.opponents] != run.specs[1:]:
        raise ValueError("the field must be of the players after the first")
    if type(make_game(field.rated_on)) is not type(make_game(run.game)):
        raise ValueError("the field is of another game")
    _check_ladder(run.ladder or [], len(field.levels))


def _check_ladder(ladder: list[list[float]], levels: int) -> None:
    if len(ladder) != levels or not levels:
        raise ValueError(f"the ladder must have a rating for each of the {levels} levels")
    least_margin = 0.0
    for elo, margin in ladder:
        real_number("a level's Elo", elo, -MOST_ELO, MOST_ELO)
        least_margin = real_number("a level's margin", margin, least_margin, MOST_ELO)


def read_journal(folder: Path, run: Run) -> Journal[PlayedGame]:
    empty = make_game(run.game)

    def check(game: PlayedGame, above: dict[int, PlayedGame]) -> None:
        _check_game(game, len(run.names))
        game.board(empty)
        if run.field and 0 not in game.players:
            raise ValueError("player 0, who is being rated, is not in this game")
        if (partner := above.get(game.number ^ 1)) and partner.players != game.players[::-1]:
            raise ValueError(
                f"games {game.number & ~1} and {game.number | 1} are not a pair "
                '(going by their "number", which counts from 0)'
            )

    return Journal(MATCH, folder, run, PlayedGame, check)


def _check_game(game: PlayedGame, player_count: int) -> None:
    for seat in (0, 1):
        whole_number("a player", game.players[seat], 0, player_count - 1)
        whole_number("turns", game.turns[seat], 0)
        real_number("seconds", game.seconds[seat], 0, 1e12)
    if game.players[0] == game.players[1]:
        raise ValueError("a game needs two players")
    whole_number("number", game.number, 0)
    whole_number("opening_length", game.opening_length, 0)
    whole_number("winner", game.winner or 0, 0, 1)
    for exchange in game.transcript:
        whole_number("a transcript's seat", exchange.seat, 0, 1)
        whole_number("a transcript's turn", exchange.turn, 1)
    one_of("reason", game.reason, dict.fromkeys(REASONS[1:] + FORFEITS))
