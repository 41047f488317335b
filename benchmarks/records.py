"""CPU time to read 1,000 and 10,000 games in each format. The ratio should be about ten."""

import argparse
import random
import tempfile
import time
from pathlib import Path

from jiumoku.envs import Game, Gomoku, Jiu
from jiumoku.envs.records import GameRecord, read_records, write_records

DISTINCT_GAMES = 50
# The format's name, its extension, the empty board, and the turns a game.
FORMATS = [
    ("SGF", ".sgf", Gomoku(), 60),
    ("Move lists", ".txt", Gomoku(), 60),
    ("TC/FC", ".txt", Jiu(), 250),
    (".jiu", ".jiu", Jiu(), 250),
]


def random_record(board: Game, turns: int, rng: random.Random) -> GameRecord:
    game = board.copy()
    while turns and not game.outcome():
        mover = game.to_play
        game.push(rng.choice(game.legal_actions()))
        turns -= game.to_play != mover
    return GameRecord.from_game(game)


def seconds_to_read(path: Path, text: bytes) -> float:
    path.write_bytes(text)
    start = time.process_time()
    read_records(path)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000, help="in the smaller file")
    wanted = max(1, parser.parse_args().games)
    distinct = min(wanted, DISTINCT_GAMES)
    few = wanted - wanted % distinct
    rng = random.Random(0)
    print(f"| Format | Turns a game | {few:,} games | {10 * few:,} games | Ratio |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, extension, board, turns in FORMATS:
            path = Path(folder, f"games{extension}")
            write_records(path, [random_record(board, turns, rng) for _ in range(distinct)])
            text = path.read_bytes() * (few // distinct)
            read_records(path)  # loads the kernels
            short, long = (seconds_to_read(path, text * copies) for copies in (1, 10))
            print(f"| {name} | {turns} | {short:.2f} s | {long:.2f} s | {long / short:.1f} |")


if __name__ == "__main__":
    main()
