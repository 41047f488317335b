"""`@kernel`, the one way this project compiles a function.

It is Numba's `njit` with a cache that is safe to trust:

- Numba watches only the file that defines a function, so a search would keep a rule that has since
  changed. Our cache key covers every project module that the kernel's module imports.
- Numba compiles a copy for each integer literal, and a cached recursive kernel called with one
  crashes on loading. We compile one copy, for int64.
- Numba numbers a function's cache files and symbols in the order of use, so two processes that
  compile it for different games can mix them up. Our names include the argument types.

Kernels release the GIL, check no bounds and cannot allocate arrays, which spares them all
reference counting.
"""

import functools
import hashlib
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from numba.core import event, types
from numba.core.registry import CPUDispatcher

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "boundscheck": None,  # left to NUMBA_BOUNDSCHECK
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
_PROJECT_IMPORT = re.compile(r"^from (jiumoku[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile `function` at its first call, and keep the result on disk."""
    return cast(Function, _Kernel(function, dict(_OPTIONS)))


def inline_kernel(function: Function) -> Function:
    """A kernel that is always inlined: for the small, hot ones that LLVM would leave as calls."""
    return cast(Function, _Kernel(function, {**_OPTIONS, "forceinline": True}))


def spliced_kernel(function: Function) -> Function:
    """A kernel that is compiled only as part of its callers: for glue above much other code.

    Numba optimises a kernel together with all that it calls, so each layer there costs seconds.
    """
    return cast(Function, _Kernel(function, {**_OPTIONS, "inline": "always"}))


class _Kernel(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options)
        # Read now: the files may be edited or upgraded before the first call.
        self._sources_digest = _sources_digest(function.__module__)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(_widen(arg) for arg in args), kws)

    def compile(self, sig: Any) -> Any:
        if sig not in self.overloads:
            key = f"{self._sources_digest} {os.environ.get('NUMBA_BOUNDSCHECK')} {sig}"
            self.py_func.__qualname__ = f"v{_digest(key)}.{self.py_func.__name__}"
            with suppress(RuntimeError):  # no folder is writable: compile in every process
                self.enable_caching()
        return super().compile(sig)


def _widen(argument: types.Type) -> types.Type:
    argument = types.unliteral(argument)
    if isinstance(argument, types.Integer) and argument != types.uint64:
        return types.int64
    return argument


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@functools.cache
def _read_module(module: str) -> tuple[str, list[str]]:
    """A module's source, and the names it imports from the project (not all are modules)."""
    source = Path(str(sys.modules[module].__file__)).read_text(encoding="utf-8")
    imported = []
    for parent, names in _PROJECT_IMPORT.findall(source):
        imported += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return source, imported


@functools.cache
def _sources_digest(module: str) -> str:
    sources: dict[str, str] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        if name not in sources and getattr(sys.modules.get(name), "__file__", None):
            sources[name], imported = _read_module(name)
            pending += imported
    return _digest("".join(sources[name] for name in sorted(sources)))


class _FirstRunNotice(event.Listener):
    """Explains the pause when a kernel is not in the cache."""

    said = False

    def on_start(self, event: event.Event) -> None:
        if not self.said and isinstance(event.data["dispatcher"], _Kernel):
            self.said = True
            print("jiumoku: compiling for first use; later runs start at once", file=sys.stderr)

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())
