"""Checks on users' arguments. Kernels check nothing, so everything is checked here first."""

import numbers
import operator
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

Size: TypeAlias = int | Sequence[int]


def as_integer(value: Any) -> int | None:
    """`value` as a plain int, or None if it is no integer. True and False are not."""
    if isinstance(value, bool):
        return None
    try:
        return operator.index(value)
    except TypeError:
        return None


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    number = as_integer(value)
    if number is None or number < low or (high is not None and number > high):
        span = f"of {low} or more" if high is None else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be a whole number {span}, not {value!r}")
    return number


def real_number(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        number = np.nan
    else:
        number = float(value)
    if not low <= number <= high:
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
    return number


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def check_format(stored: Any, name: str, version: int, refusal: str) -> None:
    """Parsed JSON must name this format and version. `refusal` starts the message for another."""
    if not isinstance(stored, dict) or stored.get("format") != name:
        raise ValueError(f'{refusal} lacks "format": "{name}"')
    if as_integer(found := stored.get("version")) != version:
        raise ValueError(f"only version {version} of the format can be read, not {found!r:.99}")


def existing_file(name: str, value: Any) -> Path:
    path = Path(str(value)).expanduser()
    if not path.is_file():
        raise ValueError(f"{name} must be a file, and there is none at {str(value)!r}")
    return path.absolute()


def writable_file(value: Any) -> Path:
    path = Path(value)
    if path.is_dir() or not path.parent.is_dir():
        cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise ValueError(f"cannot write {value}: {cause}")
    return path


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def board_size(size: Any, low: int, high: int) -> tuple[int, int]:
    """(rows, columns) from one side length or a pair."""
    sides = size if isinstance(size, tuple | list) else (size, size)
    if len(sides) != 2:
        raise ValueError(f"size must be one number or (rows, columns), not {size!r}")
    return whole_number("size", sides[0], low, high), whole_number("size", sides[1], low, high)
