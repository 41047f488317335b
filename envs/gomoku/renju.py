"""Renju's forbidden points: Black may not make an overline, two fours or two threes.

The shapes are found for many points at once, as bits. The same kernels serve a whole patch of the
board, and the four windows around one point, side by side in an integer.
"""

from jiumoku.envs.compiled.intrinsics import count_bits, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, separate_kernel
from jiumoku.envs.core.board import EMPTY, ROW_STEP, flip_cell_if, lift, place
from jiumoku.envs.core.patches import (
    Patch,
    ahead,
    flip_patch,
    has_points,
    locate,
    parts_of,
    patch_at,
    take_first,
)
from jiumoku.envs.gomoku.position import (
    BLACK,
    CENTRE,
    LANE_BITS,
    LANES,
    REACH,
    WINDOW_MASK,
    Position,
    step_along,
    windows,
)

# What a black stone on a point would do. Everything above MAKES_FIVE is forbidden. FALSE_THREES is
# allowed for now, but a move anywhere on the board could make them real.
ORDINARY, FALSE_THREES, MAKES_FIVE, OVERLINE, DOUBLE_FOUR, DOUBLE_THREE = range(6)
FOULS = {OVERLINE: "an overline", DOUBLE_FOUR: "a double four", DOUBLE_THREE: "a double three"}

_CENTRES = CENTRE * LANES
_STEPS = (1, ROW_STEP - 1, ROW_STEP, ROW_STEP + 1)

# The points beside which so many stones lie in a row: all there, or with a gap in place of one.
Run = tuple[Patch, Patch]


@inline_kernel
def _lengthen(run: Run, own: Patch, gaps: Patch, step: int) -> Run:
    whole, broken = run
    return ahead(whole & own, step), ahead(broken & own | whole & gaps, step)


@inline_kernel
def _runs(own: Patch, gaps: Patch, ends: Patch, step: int) -> tuple[Run, ...]:
    """Those of no stones to four, on one side of each point, whose last point is one of `ends`."""
    none = ends, ends ^ ends
    one = _lengthen(none, own, gaps, step)
    two = _lengthen(one, own, gaps, step)
    three = _lengthen(two, own, gaps, step)
    return none, one, two, three, _lengthen(three, own, gaps, step)


@inline_kernel
def _spans(
    own: Patch, gaps: Patch, firsts: Patch, lasts: Patch, step: int, length: int
) -> tuple[Patch, Patch, Patch]:
    """Where a stone would fill a span from one of `firsts` to one of `lasts`.

    Returns the points that fill one whole; but for a gap; and two but for a gap each.
    """
    before, after = _runs(own, gaps, firsts, -step), _runs(own, gaps, lasts, step)
    whole = broken = twice = apart = own ^ own
    for behind in range(length):
        back, front = before[behind], after[length - 1 - behind]
        whole |= back[0] & front[0]
        found = back[0] & front[1] | back[1] & front[0]
        twice |= found & apart
        apart = broken  # neighbouring spans are one open four, which counts once
        broken |= found
    return whole, broken, twice


@inline_kernel
def _fives_and_fours(own: Patch, empty: Patch, step: int) -> tuple[Patch, Patch, Patch, Patch]:
    """Where a stone makes, on one line: five or more, exactly five, a four, and two fours."""
    anywhere = own | ~own
    fives, fours, two_fours = _spans(own, empty, ~ahead(own, -step), ~ahead(own, step), step, 5)
    return _spans(own, empty, anywhere, anywhere, step, 5)[0], fives, fours, two_fours


@inline_kernel
def _open_fours(own: Patch, empty: Patch, gaps: Patch, step: int) -> tuple[Patch, Patch]:
    """Where a stone makes an open four, and a three that a stone on one of `gaps` would open."""
    firsts = ahead(empty & ~ahead(own, -step), -step)
    lasts = ahead(empty & ~ahead(own, step), step)
    open_fours, threes, _ = _spans(own, gaps, firsts, lasts, step, 4)
    return open_fours, threes


@separate_kernel
def judge(position: Position, cell: int) -> int:
    """What a black stone on an empty point would do. The position is left as it was."""
    own, empty = windows(position, BLACK, cell), windows(position, EMPTY, cell)
    long_runs, fives, fours, two_fours = _fives_and_fours(own, empty, 1)
    if long_runs & _CENTRES:
        return MAKES_FIVE if fives & _CENTRES else OVERLINE
    if two_fours & _CENTRES or count_bits(fours & _CENTRES) >= 2:
        return DOUBLE_FOUR
    empty &= ~_CENTRES
    extensions = empty & _open_fours(own | _CENTRES, empty, empty, 1)[0]
    # Adding a full window carries out of each lane that holds any.
    if count_bits((extensions + WINDOW_MASK * LANES) & ((WINDOW_MASK + 1) * LANES)) < 2:
        return ORDINARY

    # A three is real only if an ordinary move can turn it into an open four.
    real_threes = 0
    place(position, BLACK, cell)
    while extensions:
        direction, offset = divmod(trailing_zeros(extensions), LANE_BITS)
        extensions &= extensions - 1
        if judge(position, cell + (offset - REACH) * step_along(direction)) < MAKES_FIVE:
            real_threes += 1
            extensions &= ~(WINDOW_MASK << (LANE_BITS * direction))
    lift(position, BLACK, cell)
    return DOUBLE_THREE if real_threes >= 2 else FALSE_THREES


@inline_kernel
def is_forbidden(position: Position, cell: int) -> bool:
    return judge(position, cell) > MAKES_FIVE


@inline_kernel
def _count_threes(own: Patch, empty: Patch, gaps: Patch) -> tuple[Patch, Patch]:
    """Where a stone makes threes on at least two lines, and on at least three."""
    # Written out, here and below, so that every step is a constant.
    a, b = _open_fours(own, empty, gaps, _STEPS[0])[1], _open_fours(own, empty, gaps, _STEPS[1])[1]
    c, d = _open_fours(own, empty, gaps, _STEPS[2])[1], _open_fours(own, empty, gaps, _STEPS[3])[1]
    return a & b | c & d | (a | b) & (c | d), a & b & (c | d) | (a | b) & c & d


@inline_kernel
def _sort_points(own: Patch, empty: Patch, share: Patch) -> tuple[Patch, Patch]:
    """A patch's forbidden points, and those with two threes that only `judge` can settle."""
    a, b = _fives_and_fours(own, empty, _STEPS[0]), _fives_and_fours(own, empty, _STEPS[1])
    c, d = _fives_and_fours(own, empty, _STEPS[2]), _fives_and_fours(own, empty, _STEPS[3])
    long_runs, fives = a[0] | b[0] | c[0] | d[0], a[1] | b[1] | c[1] | d[1]
    fours = a[2] | b[2] | c[2] | d[2]
    two_fours = (
        a[3] | b[3] | c[3] | d[3] | a[2] & b[2] | c[2] & d[2] | (a[2] | b[2]) & (c[2] | d[2])
    )
    points = empty & share & ~fives
    fouls = points & (long_runs | two_fours)
    two_threes, three_threes = _count_threes(own, empty, empty)
    doubtful = points & two_threes & ~fouls
    if has_points(doubtful):
        # A three's gap has that three itself. With no more than one other, it is an ordinary move.
        ordinary = points & ~(long_runs | fours | three_threes)
        fouls |= doubtful & _count_threes(own, empty, ordinary)[0]
    return fouls, doubtful & ~fouls


@separate_kernel
def mask_forbidden(position: Position) -> None:
    """Take Black's forbidden points out of the legal actions."""
    first, end = parts_of(position)
    for part in range(first, end):
        corner, share = locate(part)
        own, empty = (
            patch_at(position.points[BLACK], corner),
            patch_at(position.points[EMPTY], corner),
        )
        fouls, doubtful = _sort_points(own, empty, share)
        flip_patch(position.legal, corner, fouls)
        while has_points(doubtful):
            offset, doubtful = take_first(doubtful)
            flip_cell_if(position.legal, corner + offset, is_forbidden(position, corner + offset))
