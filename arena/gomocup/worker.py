"""The child process that searches. Its input is requests and its output replies."""

import gc
import json
import os
import queue
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

from jiumoku.agents.evaluating import AlphaBetaAgent
from jiumoku.agents.search.limits import MAX_DEPTH, MAX_NODES, MAX_SECONDS
from jiumoku.agents.search.scores import turns_to_end
from jiumoku.arena.gomocup.searcher import (
    COMPILING,
    FAILURE,
    MOVE,
    OFFER,
    READY,
    REFUSAL,
    Reply,
    Request,
)
from jiumoku.envs import Gomoku
from jiumoku.envs.compiled import progress
from jiumoku.envs.gomoku.position import RULES

# Managers may end the engine after each game. A compiler that ended with it might never get through
# the largest kernel, so it may stay this long.
_SECONDS_TO_FINISH_COMPILING = 180
_OFFER_NODES = 500
_SHORTEST_SEARCH = 0.001


class MoveFinder:
    def __init__(self) -> None:
        self._agent = AlphaBetaAgent(keep_table=True)
        self._game_number: int | None = None

    def answer(self, request: Request) -> Iterator[Reply]:
        game = Gomoku.from_diagram("/".join(request.rows), request.to_play, rule=request.rule)
        if game.outcome():
            yield Reply(REFUSAL, "the game is over")
            return
        nodes = request.nodes and min(request.nodes, MAX_NODES)
        depth = request.depth and min(request.depth, MAX_DEPTH)
        if request.game_number != self._game_number:
            self._game_number = request.game_number
            self._agent.reset(seed=0 if nodes or depth else None)  # such limits ask for repeats
        # If the system stalls the real search, this one's move is played.
        self._agent.set_limits(nodes=min(nodes or _OFFER_NODES, _OFFER_NODES), depth=depth)
        offer = self._search(game, OFFER)
        seconds = min(request.deadline - time.perf_counter(), MAX_SECONDS)
        if seconds < _SHORTEST_SEARCH or (nodes and nodes <= _OFFER_NODES):
            yield offer._replace(kind=MOVE)
            return
        yield offer
        seconds = max(_SHORTEST_SEARCH, min(request.deadline - time.perf_counter(), seconds))
        self._agent.set_limits(nodes=nodes, depth=depth, seconds=seconds)
        yield self._search(game, MOVE)

    def _search(self, game: Gomoku, kind: str) -> Reply:
        action, report = self._agent.act(game), self._agent.last_search
        assert report is not None
        text = f"depth {report.depth}, score {report.score}, nodes {report.nodes}"
        if end := turns_to_end(report.score):
            text += f", {'win' if end > 0 else 'loss'} in {abs(end)}"
        return Reply(kind, text, action)


def warm_up() -> None:
    """Load or compile all that a move can need, by making some."""
    for rule in RULES:
        game, agent = Gomoku(rule=rule), AlphaBetaAgent(nodes=_OFFER_NODES, keep_table=True)
        game.push(agent.act(game))
        game = Gomoku.from_diagram("XO.../.XO../...../...../.....", rule=rule)
        game.push(agent.act(game))


def _say(reply: Reply) -> None:
    with suppress(OSError):  # the engine has gone
        os.write(sys.stdout.fileno(), f"\n{json.dumps(reply)}\n".encode())


def _listen(
    requests: "queue.SimpleQueue[Request]", is_alone: threading.Event, is_loaded: threading.Event
) -> None:
    try:
        for line in sys.stdin:
            requests.put(Request(*json.loads(line)))
    finally:
        is_alone.set()
        is_loaded.wait(_SECONDS_TO_FINISH_COMPILING)
        os._exit(0)  # even in mid-search


def _serve() -> None:
    requests = queue.SimpleQueue[Request]()
    is_alone, is_loaded = threading.Event(), threading.Event()
    threading.Thread(target=_listen, args=(requests, is_alone, is_loaded), daemon=True).start()

    def explain_delay(notice: str) -> None:
        if notice == progress.WAITING and is_alone.is_set():
            os._exit(0)  # the other process will finish the work
        _say(Reply(COMPILING, "the search is compiling (see pbrain-jiumoku --compile)"))

    with progress.redirected(explain_delay):
        warm_up()
    finder = MoveFinder()
    gc.freeze()  # a full collection of Numba's objects would outlast a turn's reserve
    is_loaded.set()
    _say(Reply(READY))
    while True:
        for reply in finder.answer(requests.get()):
            _say(reply)


if __name__ == "__main__":
    try:
        _serve()
    except Exception as error:
        _say(Reply(FAILURE, f"the search failed with {error!r}"))
    os._exit(0)  # Python's own exit would wait for the thread that is reading
