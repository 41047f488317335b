"""A scene as a picture. Pillow does not smooth edges, so round marks are computed here."""

import functools
import io
import math
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from jiumoku.envs.drawing.scene import Scene

# In pixels. Both sides of a picture come out even, which video encoders need.
SPACING = 36
MARGIN = 50
CAPTION_HEIGHT = 48
_STONE_RADIUS = 16.5
_SPRITE = 44
_SUPERSAMPLING = 4

Colour = tuple[int, int, int]
_WOOD: Colour = (226, 186, 122)
_INK: Colour = (72, 50, 26)
_CAPTION: Colour = (44, 36, 30)
_RED: Colour = (214, 48, 42)
_BLUE: Colour = (24, 118, 226)
_GREEN: Colour = (0, 168, 84)
# A stone's shade where the light falls, and at its far edge.
_STONE_SHADES = {"X": (104, 10), "O": (255, 206)}


class Guides(NamedTuple):
    """Marks over a scene for a person who is choosing a move. Points are given as actions."""

    dots: Collection[int] = ()  # stones that can move, or where one can go
    targets: Collection[int] = ()  # stones that can be taken
    held: int | None = None  # a stone picked up, which leaves the scene's path as it is
    hint_path: Sequence[int] = ()
    hint_targets: Collection[int] = ()
    preview: tuple[int, str] | None = None  # a faint stone: its point and symbol


NO_GUIDES = Guides()


def draw(scene: Scene, guides: Guides = NO_GUIDES) -> Image.Image:
    """An RGB picture whose size depends only on the board's."""
    columns = len(scene.column_labels)
    picture = _board(
        scene.row_labels, scene.column_labels, scene.star_points, scene.centre_diagonal
    ).copy()

    def stamp(sprite: Image.Image, point: int) -> None:
        _stamp(picture, sprite, centre(point, columns))

    path_colour = _RED if scene.selected is None else _BLUE
    _draw_line(picture, scene.path, columns, path_colour, 3)
    for point in scene.path[:-1]:
        stamp(_disc(path_colour, 4), point)
    for point, symbol in enumerate("".join(scene.rows)):
        if symbol != ".":
            stamp(_stone(symbol), point)
    for point in scene.captured:
        stamp(_ghost(scene.captured_symbol), point)
    for point in (*scene.captured, *scene.forbidden):
        stamp(_cross(), point)
    _draw_line(picture, scene.winning_line, columns, _RED, 3)
    for point in scene.winning_stones:
        stamp(_ring(_RED, 2.5), point)
    if scene.selected is not None:
        stamp(_ring(_BLUE), scene.selected)
    elif scene.path:
        stamp(_disc(_RED, 5), scene.path[-1])

    if guides.preview:
        stamp(_ghost(guides.preview[1]), guides.preview[0])
    for point in guides.targets:
        stamp(_ring(_RED, 2.5), point)
    _draw_line(picture, guides.hint_path, columns, _GREEN, 4)
    for point in (*guides.hint_path, *guides.hint_targets):
        stamp(_ring(_GREEN), point)
    for point in guides.dots:
        stamp(_disc(_BLUE, 5), point)
    if guides.held is not None:
        stamp(_ring(_BLUE), guides.held)

    pen, top = ImageDraw.Draw(picture), picture.height - CAPTION_HEIGHT
    middle = picture.width // 2
    pen.text((middle, top + 15), scene.status, (250, 244, 232), font(15), anchor="mm")
    pen.text((middle, top + 34), scene.detail, (200, 184, 160), font(12), anchor="mm")
    return picture


def as_png(scene: Scene) -> bytes:
    return encode_png(draw(scene))


def encode_png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def point_at(x: float, y: float, size: tuple[int, int]) -> int | None:
    """The point nearest to a pixel of the picture, or None outside the grid."""
    row, column = round((y - MARGIN) / SPACING), round((x - MARGIN) / SPACING)
    return row * size[1] + column if 0 <= row < size[0] and 0 <= column < size[1] else None


def stone_icon(symbol: str) -> Image.Image:
    """A stone with a rim of wood, which shows on any background."""
    return Image.alpha_composite(_disc(_WOOD, _STONE_RADIUS + 2), _stone(symbol))


def centre(point: int, columns: int) -> tuple[int, int]:
    row, column = divmod(point, columns)
    return MARGIN + column * SPACING, MARGIN + row * SPACING


@functools.cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@functools.lru_cache(maxsize=8)
def _board(
    row_labels: tuple[str, ...],
    column_labels: tuple[str, ...],
    star_points: tuple[int, ...],
    diagonal: tuple[int, ...],
) -> Image.Image:
    columns = len(column_labels)
    right, bottom = centre(len(row_labels) * columns - 1, columns)
    width, height = right + MARGIN, bottom + MARGIN
    board = Image.new("RGB", (width, height + CAPTION_HEIGHT), _CAPTION)
    across = np.arange(width)
    grain = 2.2 * np.sin(across / 23) + 1.4 * np.sin(across / 5.3) + 0.9 * np.sin(across / 1.7)
    wood = np.broadcast_to(np.add.outer(grain, _WOOD), (height, width, 3))
    board.paste(Image.fromarray(wood.astype(np.uint8)))

    pen, gap = ImageDraw.Draw(board), 32
    for index, label in enumerate(row_labels):
        y = MARGIN + index * SPACING
        pen.line((MARGIN, y, right, y), _INK)
        for x in (MARGIN - gap, right + gap):
            pen.text((x, y), label, _INK, font(13), anchor="mm")
    for index, label in enumerate(column_labels):
        x = MARGIN + index * SPACING
        pen.line((x, MARGIN, x, bottom), _INK)
        for y in (MARGIN - gap, bottom + gap):
            pen.text((x, y), label, _INK, font(13), anchor="mm")
    pen.rectangle((MARGIN - 1, MARGIN - 1, right + 1, bottom + 1), outline=_INK)
    _draw_line(board, diagonal, columns, _INK, 2)
    for point in star_points:
        _stamp(board, _disc(_INK, 3.5), centre(point, columns))
    return board


def _stamp(picture: Image.Image, sprite: Image.Image, pixel: tuple[int, int]) -> None:
    picture.paste(sprite, (pixel[0] - _SPRITE // 2, pixel[1] - _SPRITE // 2), sprite)


def _draw_line(
    picture: Image.Image, points: Sequence[int], columns: int, colour: Colour, width: int
) -> None:
    for start, end in pairwise(points):
        ends = np.array([centre(start, columns), centre(end, columns)])
        corner = ends.min(axis=0) - width
        size = (ends.max(axis=0) + width - corner) * _SUPERSAMPLING
        mask = Image.new("L", tuple(size.tolist()))
        line = (ends - corner + 0.5) * _SUPERSAMPLING
        ImageDraw.Draw(mask).line(line.ravel().tolist(), 255, width * _SUPERSAMPLING)
        picture.paste(colour, tuple(corner.tolist()), mask.reduce(_SUPERSAMPLING))


def _distances(right: float = 0, down: float = 0) -> np.ndarray:
    """Each pixel's distance from a sprite's centre, or from a spot beside it."""
    y, x = np.ogrid[:_SPRITE, :_SPRITE]
    return np.asarray(np.hypot(x - _SPRITE // 2 - right, y - _SPRITE // 2 - down))


def _sprite(colour: Colour | np.ndarray, opacity: np.ndarray) -> Image.Image:
    pixels = np.empty((_SPRITE, _SPRITE, 4), np.uint8)
    pixels[..., :3], pixels[..., 3] = colour, 255 * np.clip(opacity, 0, 1)
    return Image.fromarray(pixels)


@functools.cache
def _disc(colour: Colour, radius: float) -> Image.Image:
    return _sprite(colour, radius + 0.5 - _distances())


@functools.cache
def _ring(colour: Colour, width: float = 4) -> Image.Image:
    return _sprite(colour, (width + 1) / 2 - np.abs(_distances() - _STONE_RADIUS))


@functools.cache
def _stone(symbol: str) -> Image.Image:
    lit, dark = _STONE_SHADES[symbol]
    falloff = np.clip(_distances(-6, -7) / (1.5 * _STONE_RADIUS), 0, 1)
    shade = lit + (dark - lit) * (falloff**0.6 if symbol == "X" else falloff**2)
    shadow = _sprite((40, 24, 8), 0.5 * (_distances(1.2, 1.8) < _STONE_RADIUS))
    stone = _sprite(shade[..., None], _STONE_RADIUS + 0.5 - _distances())
    return Image.alpha_composite(shadow.filter(ImageFilter.GaussianBlur(1.2)), stone)


@functools.cache
def _ghost(symbol: str) -> Image.Image:
    shade, opacity = (20, 0.4) if symbol == "X" else (255, 0.65)
    return _sprite((shade,) * 3, opacity * np.clip(13.5 - _distances(), 0, 1))


@functools.cache
def _cross() -> Image.Image:
    y, x = np.abs(np.mgrid[:_SPRITE, :_SPRITE] - _SPRITE // 2)
    return _sprite(_RED, np.minimum(2 - np.abs(x - y) / math.sqrt(2), 9.5 - _distances()))
