"""`jiumoku play`: a person against an agent."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from jiumoku import agents
from jiumoku.arena.cli.arguments import add_reading_flags, input_files, output_file
from jiumoku.arena.play.session import SEATS, Session, choose_seat, fill_layout
from jiumoku.arena.play.terminal import play_in_terminal
from jiumoku.arena.runs.contained import check_start, dismiss
from jiumoku.arena.support.games import games_in, make_game
from jiumoku.envs import Game
from jiumoku.envs.records import GameRecord, RecordError, write_records
from jiumoku.envs.records.formats import read_source
from jiumoku.envs.support.paths import as_path, is_same, writable_file

FrontEnd = Callable[[Session], None]


def add_play(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("game", metavar="GAME", help="such as gomoku, gomoku:rule=renju or jiu:size=8")
    add("--opponent", metavar="SPEC", default="alphabeta", help="any agent (default: alphabeta)")
    add(
        "--seat",
        type=str.lower,
        choices=SEATS,
        help="yours; seat 0 places first (default: the side to move, or yours in a saved game)",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--terminal", action="store_true", help="play by typing")
    where.add_argument("--window", action="store_true", help="play by mouse (default if possible)")
    add("--load", metavar="FILE", help="go on from the last game in a record")
    add_reading_flags(parser, "the games in --load")
    add("--save", metavar="FILE", help="keep the game in this file, after every turn")
    add("--seed", metavar="S", type=int, help="fixes every random choice (default: none)")
    add("--skip-layout", action="store_true", help="Jiu: fill the board, and start at the battle")


def play(arguments: argparse.Namespace) -> None:
    front_end, seed = _front_end(arguments), arguments.seed
    paths = arguments.load, arguments.save
    load, save = (None if path is None else as_path(path) for path in paths)
    inputs = input_files(players=[arguments.opponent])
    output_file("--save", save, inputs)
    replaces = bool(load and save and is_same(load, save))  # a game goes on in its own file
    record = _first_record(arguments, load, replaces)
    game = record.game()
    if save:
        _check_save_path(save, game)
    if load and not replaces:
        inputs.append(load)
    if arguments.skip_layout:
        fill_layout(game, seed)
    with ExitStack() as stack:
        opponent = agents.make(arguments.opponent, seed=seed)
        stack.callback(dismiss, opponent)
        check_start(arguments.opponent, opponent, game)
        session = Session(
            game,
            choose_seat(arguments.seat, game, record.players, seed),
            opponent,
            arguments.opponent,
            seed=seed,
            save_path=save,
            inputs=inputs,
            fixed_actions=len(game.history) if arguments.skip_layout else 0,
        )
        _play_and_save(session, front_end, must_save=save is not None)


def _first_record(arguments: argparse.Namespace, load: Path | None, replaces: bool) -> GameRecord:
    """An empty board, or the last game in the file `load`, which --save may replace."""
    if load is None:
        return GameRecord.from_game(make_game(arguments.game))
    if arguments.skip_bad and replaces:
        raise ValueError(f"--save would replace {load}, and lose any games that --skip-bad skips")
    text = read_source(load, arguments.encoding)
    records = list(games_in(load, text, arguments.game, None, arguments.skip_bad).values())
    if len(records) > 1:
        if replaces:
            raise ValueError(f"{load} holds {len(records):,} games, which --save would replace")
        print(f"{load} holds {len(records):,} games. This is the last.")
    return records[-1]


def _check_save_path(path: Path, game: Game) -> None:
    """Refuse now a path that would fail after an hour's play. The file is not touched."""
    writable_file(path)
    try:
        # A trial, so that only the writers need know what each format can hold.
        with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder:
            trial = Path(folder, path.name)
            write_records(trial, game)
    except RecordError as error:
        raise ValueError(f"cannot save to {path}{str(error).removeprefix(str(trial))}") from None
    except OSError as error:
        raise ValueError(f"cannot save to {path}: {error.strerror}") from None


def _play_and_save(session: Session, front_end: FrontEnd, must_save: bool) -> None:
    first, left_by_choice = session.game, False
    try:
        front_end(session)
        left_by_choice = session.failure is None
    except KeyboardInterrupt:
        print()
    finally:
        if must_save or not (left_by_choice or session.game is first):
            print(f"Saved in {session.keep()}")


def _front_end(arguments: argparse.Namespace) -> FrontEnd:
    if arguments.terminal or not (arguments.window or sys.stdin.isatty()):
        return play_in_terminal
    try:
        from jiumoku.arena.play.window import has_screen, play_in_window
    except ImportError:
        if arguments.window:
            raise
        return play_in_terminal
    if has_screen() or (arguments.window and "SDL_VIDEODRIVER" in os.environ):
        return play_in_window
    if arguments.window:
        raise OSError("there is no screen for a window: use --terminal")
    return play_in_terminal
