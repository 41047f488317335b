"""The compiled cache, tried in fresh processes on a tiny search."""

import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest
from filelock import FileLock

from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.compiled import cache, progress
from jiumoku.envs.compiled.fingerprints import fingerprint
from jiumoku.envs.core.verbs import try_action
from jiumoku.envs.jiu import rules
from tests.support import run_python

RULE = """
from jiumoku.envs.compiled.kernels import kernel

STEP = {step}

@kernel
def rule(n):
    return n + STEP
"""
SEARCH = """
from jiumoku.envs.compiled.kernels import kernel
from rule import rule

@kernel
def descend(depth, total):
    if depth == 3:
        return total
    return descend(depth + 1, rule(total))

@kernel
def search():
    return descend(0, 0)
"""
HOLDER = """
import sys
from jiumoku.envs.compiled import cache

def build():
    print("holding", flush=True)
    sys.stdin.readline()
    return [b"theirs"]

cache.build_once("entry", build)
"""


class Trial:
    def __init__(self, folder):
        self.folder, self.kept = folder, folder / "cache" / "jiumoku"
        (folder / "search.py").write_text(SEARCH)
        self.set_step(1)

    def set_step(self, step):
        (self.folder / "rule.py").write_text(RULE.format(step=step))

    def start(self, code="import search; print(search.search())", stderr=-1, **variables):
        variables = {**os.environ, "NUMBA_CACHE_DIR": str(self.kept.parent), **variables}
        command = [sys.executable, "-B", "-c", code]
        return subprocess.Popen(
            command, cwd=self.folder, env=variables, stdin=-1, stdout=-1, stderr=stderr, text=True
        )

    def run(self, *code, **variables):
        """The result, and whether it was compiled."""
        return finish(self.start(*code, **variables))

    def entries(self):
        return [file for file in self.kept.iterdir() if file.suffix != ".lock"]


def finish(process):
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return int(output), progress.COMPILING in errors


@pytest.fixture
def trial(tmp_path):
    return Trial(tmp_path)


@pytest.fixture
def notices(trial, monkeypatch):
    """Points this process's cache at the trial's."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(trial.kept.parent))
    heard = []
    with progress.redirected(heard.append):
        yield heard


def refuse_writes(monkeypatch, allowed=None):
    """Permissions would not stop the superuser."""
    monkeypatch.setattr(os, "access", lambda path, _: bool(allowed and allowed in path.parents))


def never():
    raise AssertionError("it was compiled again")


@pytest.mark.process
def test_a_warm_run_compiles_nothing_and_an_edited_constant_reaches_its_callers(trial):
    assert [trial.run(), trial.run()] == [(3, True), (3, False)]
    trial.set_step(2)
    assert trial.run() == (6, True)


@pytest.mark.process
def test_a_cut_file_is_compiled_again_and_mended(trial):
    trial.run()
    (entry,) = trial.entries()
    whole = entry.read_bytes()
    entry.write_bytes(whole[: len(whole) // 2])
    assert trial.run() == (3, True)
    assert cache_has(trial, entry.name)


def cache_has(trial, name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUMBA_CACHE_DIR", str(trial.kept.parent))
        return cache.read(name) is not None


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data[:32],
        lambda data: bytes(len(data)),
        lambda data: data[:-1] + b"?",
    ],
    ids=["empty", "cut", "only its checksum", "zeros", "one byte"],
)
def test_a_damaged_file_is_never_loaded(trial, notices, damage):
    cache.build_once("entry", lambda: [b"first", b"second"])
    (trial.kept / "entry").write_bytes(damage((trial.kept / "entry").read_bytes()))
    assert cache.build_once("entry", lambda: [b"again"]) == [b"again"]
    assert cache.build_once("entry", never) == [b"again"]


def test_a_folder_in_a_files_place_costs_only_the_compiling(trial, notices):
    for name in ("entry", "entry.lock"):
        (trial.kept / name).mkdir(parents=True)
    assert cache.build_once("entry", lambda: [b"code"]) == [b"code"]
    assert progress.UNKEPT in notices


def test_a_read_only_cache_is_used_and_what_it_lacks_goes_elsewhere(trial, notices, monkeypatch):
    cache.build_once("warm", lambda: [b"code"])
    before = sorted(trial.kept.iterdir())
    monkeypatch.setenv("XDG_CACHE_HOME", str(trial.folder / "home"))
    refuse_writes(monkeypatch, allowed=trial.folder / "home")
    assert cache.build_once("warm", never) == [b"code"]
    cache.build_once("cold", lambda: [b"more"])
    assert cache.build_once("cold", never) == [b"more"]
    assert sorted(trial.kept.iterdir()) == before


def test_it_works_and_says_so_where_nothing_can_be_written(trial, notices, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(trial.folder / "home"))
    refuse_writes(monkeypatch)
    assert cache.build_once("entry", lambda: [b"code"]) == [b"code"]
    assert notices == [progress.COMPILING, progress.UNKEPT]


@pytest.mark.slow
def test_a_cache_on_a_read_only_mount_is_used(trial):
    mount = 'mount --bind -o ro "$0" "$0" && exec "$@"'
    prefix = ["unshare", "--mount", "--map-root-user", "sh", "-c", mount, str(trial.kept.parent)]
    trial.run()
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], check=False).returncode:
        pytest.skip("needs a mount namespace")
    variables = {**os.environ, "NUMBA_CACHE_DIR": str(trial.kept.parent)}
    code = "import search; print(search.search())"
    result = run_python("-c", code, prefix=prefix, cwd=trial.folder, env=variables)
    assert (result.stdout, result.stderr) == ("3\n", "")


@pytest.mark.process
def test_processors_and_bounds_checks_each_have_their_own_file(trial):
    settings = [
        {"NUMBA_BOUNDSCHECK": "0"},
        {"NUMBA_BOUNDSCHECK": "1"},
        {"NUMBA_BOUNDSCHECK": "0", "NUMBA_CPU_NAME": "generic"},
    ]
    at_once = [trial.start(**variables) for variables in settings]
    assert list(map(finish, at_once)) == [(3, True)] * 3
    assert len(trial.entries()) == 3
    assert trial.run(**settings[2]) == (3, False)


@pytest.mark.process
@pytest.mark.parametrize("count", [3, pytest.param(16, marks=pytest.mark.slow)])
def test_workers_that_start_together_compile_once(trial, count):
    code = """
import search
from jiumoku.envs.compiled import kernels, progress
print("ready", flush=True)
input()
with progress.redirected(lambda notice: print(notice)):
    kernels.compile_side_by_side(search.search, lambda: search.rule(1))
    assert search.search() == 3
"""
    workers = [trial.start(code) for _ in range(count)]
    assert [worker.stdout.readline() for worker in workers] == ["ready\n"] * count
    for worker in workers:
        print(file=worker.stdin, flush=True)
    compiled = sorted(worker.communicate()[0].count(progress.COMPILING) for worker in workers)
    assert [worker.returncode for worker in workers] == [0] * count
    assert compiled == [0] * (count - 1) + [2]


@pytest.mark.process
@pytest.mark.parametrize(("is_killed", "code"), [(False, b"theirs"), (True, b"ours")])
def test_a_waiter_takes_the_holders_code_or_if_it_is_killed_its_place(
    trial, monkeypatch, is_killed, code
):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(trial.kept.parent))
    monkeypatch.setattr(cache, "PATIENCE_SECONDS", 10**6)
    with trial.start(HOLDER) as holder:
        assert holder.stdout.readline() == "holding\n"

        def on_notice(notice):
            if notice == progress.WAITING:
                holder.kill() if is_killed else holder.stdin.close()

        with progress.redirected(on_notice):
            assert cache.build_once("entry", lambda: [b"ours"]) == [code]


def test_a_holder_that_hangs_is_not_waited_for_for_ever(trial, notices, monkeypatch):
    monkeypatch.setattr(cache, "PATIENCE_SECONDS", 0.1)
    with FileLock(trial.kept / "entry.lock"):
        assert cache.build_once("entry", lambda: [b"ours"]) == [b"ours"]
    assert notices[0] == progress.WAITING


@pytest.mark.process
def test_a_users_own_numba_is_left_alone(trial):
    code = """
import numba, numpy as np, search
first = search.search()
print(first + numba.njit(lambda n: int(np.ones(n).sum()))(4) + search.rule(9))
"""
    assert trial.run(code) == (17, True)


@pytest.mark.process
@pytest.mark.parametrize(
    "name", ["search", *(pytest.param(it, marks=pytest.mark.slow) for it in ("Gomoku", "Jiu"))]
)
def test_it_runs_with_numbas_jit_disabled(trial, name):
    code = f"""
import gymnasium, jiumoku.envs
env = gymnasium.make("jiumoku/{name}-v0", size=6, opponent="random", seat=0)
print(env.step(env.reset(seed=0)[1]["action_mask"].argmax())[0][:2].sum() + 1)
"""
    assert trial.run(*[code] * (name != "search"), NUMBA_DISABLE_JIT="1") == (3, True)


@pytest.mark.process
def test_a_library_says_it_once_and_a_terminal_gets_a_count(trial):
    code = "import search; search.search(); search.rule(1)"
    assert trial.start(code).communicate()[1] == f"jiumoku: {progress.COMPILING}\n"
    trial.set_step(2)
    ours, theirs = pty.openpty()
    shown = b""
    with trial.start(code, stderr=theirs, COLUMNS="80", TQDM_NCOLS="80", TQDM_NROWS="24"):
        os.close(theirs)
        with suppress(OSError):  # the terminal is closed
            while part := os.read(ours, 1000):
                shown += part
    os.close(ours)
    assert b"jiumoku: kernel" in shown


def test_an_edited_rule_renames_the_kernels_that_reach_it_through_a_verb(monkeypatch):
    def names():
        signatures = ((try_action.typeof_pyval(kind()._structs),) for kind in (Jiu, Gomoku))
        return [fingerprint(try_action, signature) for signature in signatures]

    jiu, gomoku = names()
    monkeypatch.setattr(rules, "FEWEST_STONES", 5)
    assert names()[0] != jiu
    assert names()[1] == gomoku
