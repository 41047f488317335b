"""Jiu's named shapes, and the tables of their orientations that `matching` reads.

In a pattern "X" is a stone and "/" starts a row. A *gap* is a "." that must be empty: every one in
a formation, and in the other shapes those where a stone would close a square. A *form* is one
pattern in one orientation. Kernels take a set of shapes as a word with a bit for each.
"""

from collections.abc import Collection, Iterable
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.support.checks import one_of


class Shape(NamedTuple):
    name: str
    chinese: str
    kind: str  # "layout", "battle", "flying" or "formation"
    patterns: tuple[str, ...]


SHAPES = (
    Shape("triangle", "三角", "layout", ("XX/X.",)),
    Shape("square", "方阵", "layout", ("XX/XX",)),
    Shape("mountain", "山字", "layout", (".X./XXX",)),
    Shape("cross", "十字", "layout", (".X./XXX/.X.",)),
    Shape("ring", "回字", "layout", ("XXX/X.X/XXX",)),
    # A triangle, or two round one point, with the stone that closes them in one step.
    Shape("single_gate", "单棋门", "battle", ("XX./X.X",)),
    Shape("double_gate", "双棋门", "battle", (".X./X.X/XXX",)),
    Shape("flat_dalian", "褡裢", "battle", ("X.XX/XXXX",)),
    Shape("diagonal_dalian", "褡裢", "battle", ("XX../XX.X/..XX",)),
    Shape("flying_cross", "十字飞子", "flying", ("XX./XXX/.X.",)),
    Shape(
        "flying_nine",
        "九子飞子",
        "flying",
        ("XX.X./.XXXX/..X.X", "XX.X./.XXXX/.X.X.", ".XX./XX.X/.XXX/..X.", "XX./.XX/XX./.XX/.X."),
    ),
    Shape("goldfish", "金鱼", "formation", (".XXXX/.XX.X/X.XX./XXXX.",)),
    Shape("banner", "胜利幢", "formation", ("XX.X./XXXX./.XX../XX.XX/...XX",)),
    Shape("conch", "海螺", "formation", ("..X../XX.XX/XX.XX/.X.X./XX.XX/..X..",)),
    Shape("vase", "宝瓶", "formation", (".X.XX/.XXXX/.X.X./XXXXX/XX...",)),
    Shape("parasol", "宝伞", "formation", ("XX.XX/XXXX./.XX../XX.X./X....",)),
    Shape("lotus", "妙莲", "formation", (".XXX./XX.XX/X.X.X/XX.XX/.XXX.",)),
    Shape("knot", "吉祥结", "formation", ("XX.XX/XXXXX/.X.X./XXXXX/XX.XX",)),
    Shape("wheel", "法轮", "formation", (".XXXX./XX..XX/X.XX.X/X.XX.X/XX..XX/.XXXX.",)),
    Shape("lhasa", "拉萨", "formation", ("XXXX/X.XX/XX.X/XXXX", "XXXX/X.XX/XXX./XXXX")),
)
NAMES = tuple(shape.name for shape in SHAPES)
FORMATIONS = tuple(shape.name for shape in SHAPES if shape.kind == "formation")
AUSPICIOUS = tuple(name for name in FORMATIONS if name != "lhasa")


def shape_set(names: Iterable[str]) -> int:
    """The word that stands for these shapes in kernels."""
    return sum({1 << NAMES.index(name) for name in names})


def stones_in(name: str) -> int:
    return SHAPES[NAMES.index(name)].patterns[0].count("X")


DALIAN = shape_set(["flat_dalian", "diagonal_dalian"])

# What a form asks of each point in its box.
ANYTHING, STONE, GAP = range(3)
# A *window* is a corner of the board in one word: a byte a row, and bit `c` for column `c`.
WINDOW_ROWS = 6
WINDOW_STEP = 8


def _grid(pattern: str, kind: str) -> Array:
    stones = np.array([[mark == "X" for mark in row] for row in pattern.split("/")])
    grid = np.where(stones, STONE, GAP if kind == "formation" else ANYTHING)
    for row, column in product(*(range(side - 1) for side in stones.shape)):
        square = np.s_[row : row + 2, column : column + 2]
        if stones[square].sum() == 3:
            grid[square] = np.where(stones[square], STONE, GAP)
    return grid


def _forms(shape: Shape) -> list[Array]:
    """The distinct rotations and reflections of a shape's patterns."""
    grids = [_grid(pattern, shape.kind) for pattern in shape.patterns]
    images = [np.rot90(side, turns) for g in grids for side in (g, g.T) for turns in range(4)]
    return list({(image.shape, image.tobytes()): image for image in images}.values())


def _offsets(grid: Array, content: int) -> list[int]:
    return [int(row * WINDOW_STEP + column) for row, column in np.argwhere(grid == content)]


_FORMS_BY_SHAPE = [_forms(shape) for shape in SHAPES]
_FORMS = [grid for forms in _FORMS_BY_SHAPE for grid in forms]

# Shape `s` has the forms from FIRST_FORM[s] up to FIRST_FORM[s + 1]. The rest are by form.
FIRST_FORM = np.cumsum([0, *map(len, _FORMS_BY_SHAPE)])
FORM_SHAPE = np.repeat(np.arange(len(SHAPES)), np.diff(FIRST_FORM))
FORM_ROWS, FORM_COLUMNS = (np.array([grid.shape[axis] for grid in _FORMS]) for axis in range(2))
FORM_STONES, FORM_GAPS = (
    np.array([sum(1 << offset for offset in _offsets(grid, content)) for grid in _FORMS])
    for content in (STONE, GAP)
)


_GROUPS = {name: (name,) for name in FORMATIONS} | {"auspicious": AUSPICIOUS}
# For each victory that takes any.
DEFAULT_FORMATIONS = {"formation": AUSPICIOUS, "traditional": FORMATIONS}


def chosen_formations(value: Any, size: tuple[int, int]) -> tuple[str, ...]:
    """Names, or one text of them joined by "+", each once and in a fixed order."""
    given = [name.strip() for name in value.split("+")] if isinstance(value, str) else value
    if not isinstance(given, Collection) or len(given) == 0:
        raise ValueError(f"formations must be one or more names, as in banner+knot, not {value!r}")
    named = {name for word in given for name in _GROUPS[one_of("a formation", word, _GROUPS)]}
    chosen = tuple(name for name in FORMATIONS if name in named)
    # Every formation fits in 6 x 6, the smallest board, but its stones may be too many.
    smallest, stones = min(chosen, key=stones_in), size[0] * size[1] // 2 - 1
    if stones < stones_in(smallest):
        raise ValueError(
            f"no chosen formation can be built on {size[0]} x {size[1]}: a side has {stones} "
            f"stones, and the {smallest} takes {stones_in(smallest)}"
        )
    return chosen
