"""The engine and its worker as processes. Waits are for events, never for a length of time."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from importlib.metadata import version

import psutil
import pytest

from jiumoku.arena.gomocup.main import main
from jiumoku.arena.gomocup.messages import Request
from jiumoku.arena.gomocup.searcher import WORKER, Searcher
from tests.support import run_python

ENGINE = [sys.executable, "-m", "jiumoku.arena.gomocup.main"]
REQUEST = Request(1, ["....."] * 5, 0, "freestyle", 0, None, None)
NEVER = time.perf_counter() + 86_400


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def scripted_worker(*replies, then="sys.stdin.read()"):
    """None among the replies waits for a request."""
    steps = [f"print(json.dumps({r!r}), flush=True)" if r else "input()" for r in replies]
    return closing(Searcher([sys.executable, "-c", "; ".join(["import json, sys", *steps, then])]))


def test_the_engine_imports_nothing_slow():
    code = "import sys, jiumoku.arena.gomocup.main; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "jiumoku.arena.gomocup.stand_in" in modules
    assert not {"numpy", "numba", "gymnasium", "jiumoku.envs"} & set(modules)


def test_a_conversation_through_pipes(capsys, wait_until):
    assert main(["--compile"]) == 0
    assert "compiled" in capsys.readouterr().out
    with subprocess.Popen(ENGINE, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as engine:

        def ask(text):
            engine.stdin.write(text + b"\r\n")
            engine.stdin.flush()
            return engine.stdout.readline().decode().strip()

        assert ask(b"\xef\xbb\xbfABOUT") == f'name="jiumoku", version="{version("jiumoku")}"'
        assert ask(b"\xff\x00" * 10_000).startswith("UNKNOWN")
        assert ask(b"INFO max_node 1000\r\nSTART 20") == "OK"
        assert ask(b"BOARD\n0,0,2\n1,0,2\n2,0,2\n3,0,2\nDONE").startswith("MESSAGE depth")
        assert engine.stdout.readline() == b"4,0\n"
        (worker,) = psutil.Process(engine.pid).children()
        assert ask(b"END") == ""
        assert engine.wait() == 0
    wait_until(lambda: has_ended(worker))


def test_a_compiler_is_not_waited_for():
    with scripted_worker(["compiling", "it is compiling"]) as searcher:
        searcher.wait_until_loaded(NEVER)
        assert searcher.think(REQUEST, 0, 0)[1:] == ("it is compiling", None)


def test_the_offer_is_played_when_the_search_is_late_and_its_move_is_not_kept():
    late = (["ready"], None, ["offer", "", 1])
    with scripted_worker(*late) as searcher:
        assert searcher.think(REQUEST, NEVER, 0).action == 1
        assert searcher.think(REQUEST, 0, 0)[1:] == ("the search is late", None)
    with scripted_worker(*late, ["move", "", 2], None, ["move", "", 3]) as searcher:
        assert searcher.think(REQUEST, NEVER, 0).action in (1, 2)
        assert searcher.think(REQUEST, NEVER, NEVER).action == 3


def test_a_worker_that_dies_is_reported_and_replaced():
    with scripted_worker("a library's banner", ["ready"], None, then="sys.exit(7)") as searcher:
        for _ in range(2):
            reply = searcher.think(REQUEST, NEVER, NEVER)
            assert reply[1:] == ("the search exited with status 7", None)


@pytest.mark.slow
def test_of_two_engines_that_their_manager_leaves_one_stays_to_compile(tmp_path):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    options["env"] = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    with subprocess.Popen(WORKER, **options) as first:
        assert "compiling" in first.stdout.readline() + first.stdout.readline()
        first.send_signal(signal.SIGSTOP)  # with the lock in its hands
        try:
            second = subprocess.run(
                WORKER, input="", env=options["env"], capture_output=True, text=True
            )
        finally:
            first.send_signal(signal.SIGCONT)
        assert "ready" not in second.stdout
        first.communicate()
    code = "from jiumoku.arena.gomocup.worker import warm_up; warm_up()"
    assert run_python("-c", code, env=options["env"]).stderr == ""
