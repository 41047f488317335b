"""The Gomocup commands."""

import time
from collections.abc import Callable, Iterable, Iterator

from jiumoku.arena.gomocup import stand_in
from jiumoku.arena.gomocup.board import Board, read_numbers
from jiumoku.arena.gomocup.clock import Clock
from jiumoku.arena.gomocup.messages import Request
from jiumoku.arena.gomocup.searcher import Searcher

# c-gomoku-cli allows 3 seconds for START.
START_SECONDS = 2.5

# The code is a set of bits, and renju implies Black's exact five.
_RULES = {0: "freestyle", 1: "standard", 4: "renju", 5: "renju"}
_OWN, _OPPOSING = 1, 2
_INFO_KEYS = ("timeout_turn", "timeout_match", "time_left", "max_node", "max_depth", "rule")


class Engine:
    """A command that is answered with ERROR leaves the board as it was."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        self._board: Board | None = None
        self._clock = Clock()
        self._game_number = self._rule = 0
        self._limits: dict[str, int | None] = {"max_node": None, "max_depth": None}
        # The lines since BOARD, until DONE.
        self._listed: list[str] | None = None
        self._commands: dict[str, Callable[[str], list[str]]] = {
            "ABOUT": self._about,
            "INFO": self._info,
            "START": self._start,
            "RECTSTART": self._rectstart,
            "RESTART": self._restart,
            "TAKEBACK": self._takeback,
            "BEGIN": self._begin,
            "TURN": self._turn,
            "BOARD": self._open_list,
            "DONE": self._close_list,
        }

    def converse(self, lines: Iterable[str]) -> Iterator[str]:
        """The replies to a manager's lines, until END."""
        for line in filter(None, map(str.strip, lines)):
            word = line.split()[0]
            command, argument = word.upper(), line.removeprefix(word).strip()
            if command == "END":
                return
            if command in self._commands:
                if self._listed is not None and command not in ("DONE", "INFO"):
                    self._listed = None
                    yield "ERROR BOARD must end with DONE"
                try:
                    yield from self._commands[command](argument)
                except ValueError as error:
                    # A manager reads no reply to INFO, and would take one for the next command's.
                    yield f"{'MESSAGE' if command == 'INFO' else 'ERROR'} {error}"
            elif self._listed is not None:
                self._listed.append(line)
            else:
                yield f"UNKNOWN command {word[:40]!a}"

    def _about(self, argument: str) -> list[str]:
        from importlib.metadata import version  # as slow to import as all the rest

        return [f'name="jiumoku", version="{version("jiumoku")}"']

    def _info(self, argument: str) -> list[str]:
        key, value = [*argument.lower().split(maxsplit=1), "", ""][:2]
        if key not in _INFO_KEYS:
            return []
        (number,) = read_numbers(value, f"a whole number for {key}")
        if key == "time_left":  # managers that tolerate an overrun report it as negative
            self._clock.report_left(number / 1000)
        elif key in self._limits:
            self._limits[key] = number if number > 0 else None
        elif number < 0:
            raise ValueError(f"{key} cannot be negative")
        elif key == "timeout_turn":
            self._clock.turn_limit = number / 1000
        elif key == "timeout_match":
            self._clock.match_limit = number / 1000
        else:
            self._rule = number
        return []

    def _start(self, argument: str) -> list[str]:
        (side,) = read_numbers(argument, "the board's size")
        return self._new_game(Board(side, side))

    def _rectstart(self, argument: str) -> list[str]:
        width, height = read_numbers(argument, "width,height")
        return self._new_game(Board(width, height))

    def _restart(self, argument: str) -> list[str]:
        return self._new_game(self._started_board().cleared())

    def _new_game(self, board: Board) -> list[str]:
        self._board = board
        self._game_number += 1
        self._clock.new_game()
        self._searcher.wait_until_loaded(time.perf_counter() + START_SECONDS)
        return ["OK"]

    def _takeback(self, argument: str) -> list[str]:
        self._started_board().remove(*read_numbers(argument, "x,y"))
        return ["OK"]

    def _begin(self, argument: str) -> list[str]:
        return self._move(self._started_board())

    def _turn(self, argument: str) -> list[str]:
        old = self._started_board()
        board = Board(old.width, old.height, old.stones.copy())
        board.add(*read_numbers(argument, "x,y"), is_own=False)
        return self._move(board)

    def _open_list(self, argument: str) -> list[str]:
        self._listed = []
        return []

    def _close_list(self, argument: str) -> list[str]:
        lines, self._listed = self._listed, None
        if lines is None:
            raise ValueError("DONE must follow BOARD")
        board = self._started_board().cleared()
        for line in lines:
            x, y, owner = read_numbers(line, "x,y,field")
            if owner not in (_OWN, _OPPOSING):
                raise ValueError(f"the field of {x},{y} must be 1 (own) or 2 (the opponent's)")
            board.add(x, y, is_own=owner == _OWN)
        return self._move(board)

    def _started_board(self) -> Board:
        if self._board is None:
            raise ValueError("START must come first")
        return self._board

    def _move(self, board: Board) -> list[str]:
        began = time.perf_counter()
        # The protocol leaves a complaint about INFO until a move is asked for.
        if self._rule not in _RULES:
            raise ValueError(f"rule {self._rule} is not supported: only 0, 1 and 4 are")
        if not board.count_empty():
            raise ValueError("the board is full")
        rule, nodes, depth = _RULES[self._rule], self._limits["max_node"], self._limits["max_depth"]
        allowance = self._clock.allowance(board.count_empty(), bool(nodes or depth))
        deadline, first_deadline, last_deadline = (began + seconds for seconds in allowance)
        to_play = 0 if board.plays_black() else 1
        request = Request(self._game_number, board.rows(), to_play, rule, deadline, nodes, depth)
        reply = self._searcher.think(request, first_deadline, last_deadline)
        if reply.action is None:
            (x, y), text = stand_in.choose(board, rule), f"stand-in move, as {reply.text}"
        else:
            (y, x), text = divmod(reply.action, board.width), reply.text
        board.add(x, y, is_own=True)
        self._board = board
        spent = time.perf_counter() - began
        self._clock.spend(spent)
        return [f"MESSAGE {text}, {1000 * spent:.0f} ms", f"{x},{y}"]
