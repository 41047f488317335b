"""`@kernel` and its two variants, the one way this project compiles a function.

Numba infers a kernel's types and writes it out as LLVM's text. A kernel that Python calls is then
optimised together with all that it calls, and its machine code is kept on disk.

Kernels release the GIL, check no bounds, cannot allocate, and return only numbers and tuples.
"""

import gc
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload

from jiumoku.envs.compiled import cache, linking, machine_code, progress
from jiumoku.envs.compiled.fingerprints import fingerprint
from jiumoku.envs.compiled.interrupts import poll, run_until
from jiumoku.envs.compiled.numba_internals import TARGET, Dispatcher, Signature, processor
from jiumoku.envs.compiled.structs import Struct

Function = TypeVar("Function", bound=Callable[..., Any])

_ENTRY = "jiumoku_entry"
_THREAD_NAME = "jiumoku_compiler"
_this_thread = threading.local()


def kernel(function: Function) -> Function:
    """Compile `function` at its first use. LLVM decides whether its callers inline it."""
    return cast(Function, _Kernel(function, is_inlined=False))


def inline_kernel(function: Function) -> Function:
    """A kernel that is always inlined: for the small, hot ones that LLVM would leave as calls."""
    return cast(Function, _Kernel(function, is_inlined=True))


def separate_kernel(function: Function) -> Function:
    """A kernel that is never inlined: for large ones, beside whose work a call costs nothing.

    It is optimised once for all its callers, on another core while Numba goes on to them.
    """
    return cast(Function, _SeparateKernel(function, is_inlined=False))


def generic_kernel(function: Function) -> Function:
    """Stands, in kernels, for the one that `implement` gave for its first argument's struct."""
    by_struct: dict[Any, Callable[..., Any]] = {}

    def choose(struct: Any, *args: Any) -> Callable[..., Any]:
        chosen = by_struct[struct]
        return lambda struct, *args: chosen(struct, *args)

    vars(function)["by_struct"] = by_struct
    overload(function, jit_options={"forceinline": True}, strict=False, target=TARGET)(choose)
    return function


def implement(generic: Callable[..., Any], struct: type[Struct], own: Callable[..., Any]) -> None:
    vars(generic)["by_struct"][numba.from_dtype(struct.dtype)] = own


def compile_side_by_side(*rehearsals: Callable[[], object]) -> None:
    """Call functions that use kernels and change nothing. Those that must compile do so together.

    While one waits for its machine code, Numba works on the next.
    """
    cold = [(rehearsal, name) for rehearsal in rehearsals if (name := _first_missing(rehearsal))]
    if not cold:
        return
    cancelled, (work, names) = threading.Event(), zip(*cold, strict=True)
    is_nested = threading.current_thread().name.startswith(_THREAD_NAME)  # it has its turn already
    turn = nullcontext() if is_nested else cache.turn_at_all(list(names))
    with turn, ThreadPoolExecutor(len(cold), _THREAD_NAME) as threads:
        try:
            list(threads.map(partial(run_until, cancelled), work))
        finally:
            cancelled.set()  # after an error or Ctrl-C, the others stop at their next kernel


class _NotCachedError(Exception):
    pass


def _first_missing(rehearsal: Callable[[], object]) -> str | None:
    """The cache's name for the first kernel that it would have to compile."""
    was_trial, _this_thread.is_trial = _is_trial(), True
    try:
        rehearsal()
    except _NotCachedError as error:
        if was_trial:
            raise
        return str(error)
    finally:
        _this_thread.is_trial = was_trial
    return None


def _is_trial() -> bool:
    return getattr(_this_thread, "is_trial", False)


class _Kernel(Dispatcher):
    def load(self, signature: Signature) -> tuple[int, object]:
        name = fingerprint(self, signature)
        objects = cache.read(name)
        if objects is None:
            if _is_trial():
                raise _NotCachedError(name)
            objects = cache.build_once(name, partial(self._build, signature))
        return machine_code.load(_ENTRY, objects, processor())

    def was_lowered(self, code: linking.Code) -> None:
        progress.count_kernel(f"{self.__module__}.{self.__name__}")
        poll()

    def _build(self, signature: Signature) -> list[bytes]:
        with _collector_paused:
            code = self.lower_entry(signature, _ENTRY)
        linking.start_translation(code, processor())
        return linking.object_files(code)


class _SeparateKernel(_Kernel):
    def was_lowered(self, code: linking.Code) -> None:
        linking.start_translation(code, processor())
        super().was_lowered(code)


class _CollectorPause:
    """Numba makes millions of objects, and most of them stay. It lasts until no thread needs it."""

    def __init__(self) -> None:
        self._lock, self._threads, self._was_enabled = threading.Lock(), 0, False

    def __enter__(self) -> None:
        with self._lock:
            if not self._threads:
                self._was_enabled = gc.isenabled()
                gc.disable()
            self._threads += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._threads -= 1
            if self._was_enabled and not self._threads:
                gc.enable()


_collector_paused = _CollectorPause()
