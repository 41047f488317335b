"""What first use costs: each job is timed from an empty cache, and then again."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

QUICKSTART = Path(__file__).parents[1] / "examples" / "quickstart.py"
FIRST_STEP = """
import gymnasium, jiumoku.envs
env = gymnasium.make("jiumoku/{}-v0")
env.step(env.reset(seed=0)[1]["action_mask"].argmax())
"""


def cost(command: list[str], copies: int, cache: str) -> tuple[float, float]:
    """Seconds on the clock and of the CPU."""
    variables = {**os.environ, "NUMBA_CACHE_DIR": cache}
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    quiet = subprocess.DEVNULL
    processes = [
        subprocess.Popen(command, env=variables, cwd=cache, stdout=quiet, stderr=quiet)
        for _ in range(copies)
    ]
    if any([process.wait() for process in processes]):  # noqa: C419
        raise SystemExit(f"{command} failed")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return time.perf_counter() - start, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="one that has another version")
    parser.add_argument("--quickstart", type=Path, default=QUICKSTART)
    parser.add_argument("--workers", type=int, default=16)
    parser.add_argument("--only", default="", help="jobs whose name holds this")
    arguments = parser.parse_args()
    gomoku, jiu = (["-c", FIRST_STEP.format(name)] for name in ("Gomoku", "Jiu"))
    jobs = {
        "quickstart": ([str(arguments.quickstart.resolve())], 1),
        "first step of Gomoku": (gomoku, 1),
        "first step of Jiu": (jiu, 1),
        f"{arguments.workers} workers on Jiu": (jiu, arguments.workers),
    }
    print("| Job | Cold, s | Warm, s | CPU spent compiling, s |\n|---|--:|--:|--:|")
    for name, (command, copies) in jobs.items():
        if arguments.only in name:
            with tempfile.TemporaryDirectory() as cache:
                cold, warm = (cost([arguments.python, *command], copies, cache) for _ in range(2))
            print(f"| {name} | {cold[0]:.1f} | {warm[0]:.1f} | {cold[1] - warm[1]:.1f} |")


if __name__ == "__main__":
    main()
