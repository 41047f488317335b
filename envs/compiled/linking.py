"""Gathers the text of a kernel and its callees, and has it translated on the free cores."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import llvmlite

from jiumoku.envs.compiled import machine_code

# Less text than this is translated before a process could have started.
_CHARACTERS_WORTH_A_PROCESS = 100_000


@dataclass(eq=False)
class Code:
    """One function as LLVM's text."""

    symbol: str = ""
    modules: list[str] = field(default_factory=list)
    callees: list["Code"] = field(default_factory=list)
    translation: Future[bytes] | None = None
    """Its object file, if it is compiled on its own rather than as part of its callers."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def start_translation(code: Code, processor: tuple[str, str]) -> None:
    modules = [module for part in _reached(code, past_separate=False) for module in part.modules]
    thread = ThreadPoolExecutor(1, "jiumoku_compiler")
    code.translation = thread.submit(_translate, code.symbol, modules, processor)
    thread.shutdown(wait=False)


def object_files(code: Code) -> list[bytes]:
    """Wait for the function's own, and for those of the separate functions that it reaches."""
    parts = _reached(code, past_separate=True)
    return [part.translation.result() for part in parts if part.translation]


def _reached(code: Code, past_separate: bool) -> Iterator[Code]:
    seen, pending = {code}, [code]
    while pending:
        yield (part := pending.pop())
        for callee in part.callees:
            if callee not in seen and (past_separate or not callee.translation):
                seen.add(callee)
                pending.append(callee)


def _translate(symbol: str, modules: list[str], processor: tuple[str, str]) -> bytes:
    """llvmlite lets in one thread at a time, so only another process can use another core."""
    if cores() > 1 and sys.executable and sum(map(len, modules)) > _CHARACTERS_WORTH_A_PROCESS:
        with suppress(OSError, subprocess.CalledProcessError):  # a real fault recurs below
            return subprocess.run(
                [sys.executable, "-P", "-S", machine_code.__file__],
                input=json.dumps([symbol, modules, processor]).encode(),
                env={**os.environ, "PYTHONPATH": str(Path(llvmlite.__file__).parents[1])},
                capture_output=True,
                check=True,
                start_new_session=True,  # out of Ctrl-C's way
            ).stdout
    return machine_code.translate(symbol, modules, processor)
