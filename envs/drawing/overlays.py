"""An analyst's marks on a drawn board. Points are given as actions."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

from PIL import Image, ImageDraw

from jiumoku.envs.drawing.marks import Colour, centre, disc, draw_line, stamp, stone
from jiumoku.envs.drawing.picture import font

HEAT_LEVELS = 9

_COOL, _HOT = (150, 205, 255), (112, 0, 170)
_OUTLINE: Colour = (30, 26, 24)
_WHITE: Colour = (255, 255, 255)


def mark_heat(picture: Image.Image, columns: int, levels: Mapping[int, int]) -> None:
    """Discs that grow and darken from level 1 to HEAT_LEVELS."""
    for point, level in levels.items():
        draw_heat_disc(picture, centre(point, columns), level)


def draw_heat_disc(picture: Image.Image, pixel: tuple[int, int], level: int) -> None:
    share = (level - 1) / (HEAT_LEVELS - 1)
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(_COOL, _HOT, strict=True))
    stamp(picture, disc(_WHITE, 4 + level), pixel)  # a rim, which shows on a black stone
    stamp(picture, disc((red, green, blue), 3 + level), pixel)


def mark_line(picture: Image.Image, columns: int, stones: Sequence[tuple[int, str]]) -> None:
    """Stones to come, each a point and a symbol, numbered from 1."""
    pen = ImageDraw.Draw(picture)
    for number, (point, symbol) in enumerate(stones, start=1):
        pixel = centre(point, columns)
        stamp(picture, stone(symbol), pixel)
        pen.text(pixel, str(number), _WHITE if symbol == "X" else _OUTLINE, font(16), anchor="mm")


def mark_shape(picture: Image.Image, columns: int, points: Collection[int], colour: Colour) -> None:
    """Dots on the stones, joined as one piece."""
    for link in _links(points, columns):
        draw_line(picture, link, columns, colour, 5)
    for point in points:
        stamp(picture, disc(colour, 6.5), centre(point, columns))


def _links(points: Collection[int], columns: int) -> list[tuple[int, int]]:
    """Every pair of neighbours, and the shortest further links that leave no stone apart."""

    def squared_length(link: tuple[int, int]) -> int:
        (row, column), (other_row, other_column) = (divmod(point, columns) for point in link)
        return (row - other_row) ** 2 + (column - other_column) ** 2

    links, pieces = [], {point: {point} for point in points}
    for first, second in sorted(combinations(points, 2), key=squared_length):
        if squared_length((first, second)) == 1 or second not in pieces[first]:
            links.append((first, second))
            joined = pieces[first] | pieces[second]
            pieces.update(dict.fromkeys(joined, joined))
    return links
