"""Stones, marks and lines, and where on a picture they go.

Pillow does not smooth edges, so the round ones are computed here.
"""

import functools
import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

# In pixels. Both sides of a picture come out even, which video encoders need.
SPACING = 36
MARGIN = 50
_STONE_RADIUS = 16.5
_SPRITE = 44
_SUPERSAMPLING = 4

Colour = tuple[int, int, int]
WOOD: Colour = (226, 186, 122)
RED: Colour = (214, 48, 42)
# A stone's shade where the light falls, and at its far edge.
_STONE_SHADES = {"X": (104, 10), "O": (255, 206)}


def centre(point: int, columns: int) -> tuple[int, int]:
    row, column = divmod(point, columns)
    return MARGIN + column * SPACING, MARGIN + row * SPACING


def stamp(picture: Image.Image, sprite: Image.Image, pixel: tuple[int, int]) -> None:
    picture.paste(sprite, (pixel[0] - _SPRITE // 2, pixel[1] - _SPRITE // 2), sprite)


def draw_line(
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
def disc(colour: Colour, radius: float) -> Image.Image:
    return _sprite(colour, radius + 0.5 - _distances())


@functools.cache
def ring(colour: Colour, width: float = 4) -> Image.Image:
    return _sprite(colour, (width + 1) / 2 - np.abs(_distances() - _STONE_RADIUS))


@functools.cache
def stone(symbol: str) -> Image.Image:
    lit, dark = _STONE_SHADES[symbol]
    falloff = np.clip(_distances(-6, -7) / (1.5 * _STONE_RADIUS), 0, 1)
    shade = lit + (dark - lit) * (falloff**0.6 if symbol == "X" else falloff**2)
    shadow = _sprite((40, 24, 8), 0.5 * (_distances(1.2, 1.8) < _STONE_RADIUS))
    stone = _sprite(shade[..., None], _STONE_RADIUS + 0.5 - _distances())
    return Image.alpha_composite(shadow.filter(ImageFilter.GaussianBlur(1.2)), stone)


@functools.cache
def ghost(symbol: str) -> Image.Image:
    shade, opacity = (20, 0.4) if symbol == "X" else (255, 0.65)
    return _sprite((shade,) * 3, opacity * np.clip(13.5 - _distances(), 0, 1))


@functools.cache
def cross() -> Image.Image:
    y, x = np.abs(np.mgrid[:_SPRITE, :_SPRITE] - _SPRITE // 2)
    return _sprite(RED, np.minimum(2 - np.abs(x - y) / math.sqrt(2), 9.5 - _distances()))


def stone_icon(symbol: str) -> Image.Image:
    """A stone with a rim of wood, which shows on any background."""
    return Image.alpha_composite(disc(WOOD, _STONE_RADIUS + 2), stone(symbol))
