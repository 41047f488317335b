"""A kernel's name in the cache, which changes with anything that its machine code depends on.

It follows the globals that the kernel's bytecode names, through every kernel that it calls. So an
edited rule or constant reaches each search built on it, and an edit elsewhere recompiles nothing.
"""

import functools
import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import llvmlite.binding
import numba
import numpy as np

from jiumoku.envs.compiled.numba_internals import Dispatcher, Signature, checks_bounds, processor

# Read now: the files may be edited or upgraded before the first call.
_COMPILER = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
_VERSIONS = (numba.__version__, llvmlite.__version__, np.__version__)


def fingerprint(kernel: Dispatcher, signature: Signature) -> str:
    arguments = str(signature)
    platform = llvmlite.binding.get_process_triple(), sysconfig.get_config_var("SOABI")
    setting = (_VERSIONS, platform, processor(), checks_bounds(), arguments)
    digest = hashlib.sha256(b"".join([repr(setting).encode(), *_COMPILER]))
    for fact in _facts(kernel, arguments, {}):
        digest.update(fact if isinstance(fact, bytes) else repr(fact).encode())
    return f"{kernel.__name__.strip('_')}-{digest.hexdigest()[:24]}"


def _facts(value: Any, arguments: str, seen: dict[Dispatcher, int]) -> Iterator[object]:
    """All that matters about a value that a kernel uses."""
    if isinstance(value, Dispatcher):
        is_new = value not in seen
        yield seen.setdefault(value, len(seen))
        if is_new:
            yield type(value).__name__, value.targetoptions, value.py_func.__defaults__
            yield from _facts(value.py_func.__code__, arguments, seen)
            for used in _globals_used(value.py_func):
                yield from _facts(used, arguments, seen)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_argcount
        yield from _facts(value.co_consts, arguments, seen)
    elif isinstance(value, tuple):
        yield type(value).__name__, len(value)
        for item in value:
            yield from _facts(item, arguments, seen)
    elif isinstance(value, np.ndarray):
        yield from ((value.dtype, value.shape, value.strides), value.tobytes())
    elif hasattr(value, "by_struct"):  # only the kernels for these arguments: others may be added
        chosen = (it for struct, it in value.by_struct.items() if repr(struct) in arguments)
        yield from _facts(tuple(chosen), arguments, seen)
    elif isinstance(value, type):
        yield value.__module__, value.__qualname__, getattr(value, "_fields", None)
    elif callable(value):  # an intrinsic, whose code is written by its module
        yield value.__name__, _source_digest(value.__module__)
    else:
        yield value


def _globals_used(function: Any) -> Iterator[object]:
    names = function.__code__.co_names
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    for value in (function.__globals__[name] for name in names if name in function.__globals__):
        if not isinstance(value, ModuleType):
            yield value
        elif value.__name__.partition(".")[0] not in ("numpy", "math"):
            yield from (vars(value)[name] for name in names if name in vars(value))


@functools.cache
def _source_digest(module: str) -> str:
    return hashlib.sha256(inspect.getsource(sys.modules[module]).encode()).hexdigest()
