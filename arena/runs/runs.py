"""The calls for a match, a tournament and a rating on the ladder."""

from collections.abc import Sequence
from typing import Any, cast

from jiumoku.arena.rating.field import Field
from jiumoku.arena.rating.precision import MOST_GAMES, Precision
from jiumoku.arena.rating.results import Clock, LadderRating, Results
from jiumoku.arena.rating.statistics import Sprt, paired_games
from jiumoku.arena.runs.openings import OpeningSource
from jiumoku.arena.runs.running import MAX_GAMES, Settings, play_run
from jiumoku.arena.runs.workers import Placement
from jiumoku.arena.support.games import make_game
from jiumoku.envs import Game
from jiumoku.envs.adapters.starts import Source
from jiumoku.envs.support.paths import FilePath

DEFAULT_GAMES = 100
_FEWEST_TO_RATE = 10  # five pairs, to bisect the ladder


def match(
    game: str | Game,
    player: object,
    opponent: object,
    *,
    sprt: tuple[float, float] | None = None,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    openings: FilePath | None = None,
    starts: Source | None = None,
    start_share: float | None = None,
    skip_bad: bool = False,
    encoding: str | None = None,
    names: Sequence[str] | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
    backend: str = "local",
    address: str | None = None,
    out: FilePath | None = None,
    progress: bool = False,
) -> Results:
    """Play two players against each other, in pairs of games with the seats swapped.

    Your Python code is started once before the run and asked for a game's first four actions, to
    see what it reads. Its source and your modules are played as they were then. The run stops if it
    later opens a file, such as a model, that has changed, so give it a copy that nothing writes to.
    A file that it first opens later in a game is checked only within each job, and not on resuming.
    Files that it writes, installed libraries, your cache folder and whatever compiled code opens
    are not followed. An object is known by a checksum of its code and data, so name it with
    `python:` if it holds something that varies.

    Of a Gomocup engine, only the program has a checksum. If it changes during the run, the first
    copy runs from a temporary folder, with links to the files beside it.

    Args:
        game: a spec such as "gomoku:size=9", or an empty board.
        player: a spec, an agent or a policy function. `score()` is from its point of view.
        opponent: likewise.
        sprt: `(elo0, elo1)`, to stop as soon as the games tell those two Elo leads apart.
        games: an even number, as each opening is played from both sides.
        seed: fixes the openings and the players' choices.
        openings: a file of them, used in order and again from the top. By default they are
            generated.
        starts: in their place, what an environment takes: "balanced", a file, boards or
            `Positions`.
        start_share: of the pairs, that begin from `starts`: by default all, and with 0.25 every
            fourth. The others' openings are generated.
        skip_bad: leave out the openings that cannot be read, with a warning for each.
        encoding: of the file of openings or starts, if it is not to be detected.
        names: one for each player. By default they are named by their specs.
        timeout: the seconds that a Python player may take over one action: by default 60, and for
            `from_chat` no limit.
        jobs: games at a time: by default one, or on Ray one for each CPU.
        backend: "local" or "ray".
        address: of a Ray cluster. By default a local one is started.
        out: a folder that keeps each game as it ends. The same call resumes from it.
        progress: whether to show a progress bar.
    """
    if sprt is not None and (not isinstance(sprt, tuple | list) or len(sprt) != 2):
        raise ValueError(f"sprt must be two Elo differences, such as (0, 10), not {sprt!r}")
    settings = Settings(games, seed, timeout, Placement(jobs, backend, address), out, progress)
    source = OpeningSource(openings, starts, start_share, skip_bad, encoding)
    return play_run(
        game, [player, opponent], settings, source, names, Sprt(*sprt) if sprt else None
    )


def tournament(
    game: str | Game,
    players: Sequence[object],
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    openings: FilePath | None = None,
    starts: Source | None = None,
    start_share: float | None = None,
    skip_bad: bool = False,
    encoding: str | None = None,
    names: Sequence[str] | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
    backend: str = "local",
    address: str | None = None,
    out: FilePath | None = None,
    progress: bool = False,
) -> Results:
    """A round robin, in which every pairing plays the same openings.

    The keywords are those of `match`.

    Args:
        game: a spec such as "gomoku:size=9", or an empty board.
        players: 2 to 100 specs, agents or policy functions.
        games: for each pairing, an even number.
    """
    settings = Settings(games, seed, timeout, Placement(jobs, backend, address), out, progress)
    source = OpeningSource(openings, starts, start_share, skip_bad, encoding)
    return play_run(game, players, settings, source, names)


def rate(
    game: str | Game,
    player: object,
    *,
    games: int | None = None,
    precision: float | None = None,
    seed: int = 0,
    timeout: float | None = None,
    jobs: int | None = None,
    backend: str = "local",
    address: str | None = None,
    out: FilePath | None = None,
    progress: bool = False,
) -> LadderRating:
    """Place a player on the ladder, by games against opponents of several kinds.

    The keywords are those of `match`.

    Args:
        game: a spec such as "gomoku:size=9", or an empty board.
        player: a spec, an agent or a policy function.
        games: in all, an even number of at least 10. By default there are 100.
        precision: play until the interval is within so many Elo either way, or `games` is reached.
            After about 40 games it says on standard error how many that will take, and how long.
            Without `games` it stops at 2,000, or from 200 on if the player is not
            `consistent` or is off the scale, since more games would not narrow that interval.
    """
    where: dict[str, Any] = {"jobs": jobs, "backend": backend, "address": address, "out": out}
    results = climb(
        game,
        player,
        games=games,
        precision=precision,
        seed=seed,
        timeout=timeout,
        progress=progress,
        **where,
    )
    return cast(LadderRating, results.ladder_rating())._with_games(results)


def climb(
    game: str | Game,
    player: object,
    *,
    games: int | None = None,
    precision: float | None = None,
    seed: int = 0,
    timeout: float | None = None,
    jobs: int | None = None,
    backend: str = "local",
    address: str | None = None,
    out: FilePath | None = None,
    progress: bool = False,
    clock: Clock = "wall",
    starts: Source | None = None,
) -> Results:
    """The games behind `rate`. They start as those that its opponents were rated by did.

    With `starts`, which must be some of `generate_openings`, every game begins from one of those.
    """
    games, wanted = rating_plan(games, precision)
    settings = Settings(games, seed, timeout, Placement(jobs, backend, address), out, progress)
    field = Field.for_game(make_game(game))
    players = [player, *(opponent.spec for opponent in field.opponents)]
    return play_run(
        game,
        players,
        settings,
        OpeningSource(starts=starts),
        field=field,
        clock=clock,
        precision=wanted,
    )


def rating_plan(games: int | None, precision: float | None) -> tuple[int, Precision | None]:
    """The most games that a rating may play, and what may stop it sooner."""
    wanted = None if precision is None else Precision(precision, gives_up=games is None)
    usual = MOST_GAMES if wanted else DEFAULT_GAMES
    return check_rating_games(usual if games is None else games), wanted


def check_rating_games(games: int) -> int:
    return paired_games("games", games, _FEWEST_TO_RATE, MAX_GAMES)
