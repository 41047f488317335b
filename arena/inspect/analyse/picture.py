"""An analysis as a picture: two boards, with the terms and a legend below."""

import textwrap
from dataclasses import replace
from itertools import cycle

from PIL import Image, ImageDraw

from jiumoku.arena.inspect.analyse.findings import TOTAL, Findings, heat_levels
from jiumoku.envs.drawing.marks import Colour
from jiumoku.envs.drawing.picture import (
    HEAT_LEVELS,
    board_pixels,
    draw,
    draw_heat_disc,
    font,
    mark_heat,
    mark_line,
    mark_shape,
)
from jiumoku.envs.drawing.scene import Guides

_PAPER, _INK, _FAINT = (250, 246, 238), (44, 36, 30), (190, 178, 160)
_GAP, _PADDING, _ROW = 12, 24, 21
# A small board is narrower than the text below it.
_MIN_COLUMN_WIDTH = 440
_NUMBER_WIDTH, _LETTER_WIDTH = 64, 8
_SHAPE_COLOURS: tuple[Colour, ...] = (
    (226, 30, 50),
    (20, 110, 240),
    (0, 160, 80),
    (250, 130, 0),
    (170, 60, 220),
    (0, 185, 200),
    (245, 100, 180),
    (150, 160, 0),
    (150, 90, 40),
    (110, 130, 150),
)


def draw_findings(findings: Findings) -> Image.Image:
    if findings.game.traits.has_captures:
        boards = [_turn_board(findings), _shape_board(findings)]
    else:
        boards = [_line_board(findings), _heat_board(findings)]
    width, top = max(boards[0].width, _MIN_COLUMN_WIDTH), boards[0].height + _PADDING
    letters = 2 * (width - _PADDING) // _LETTER_WIDTH
    remarks = [line for text in findings.analysis.remarks for line in textwrap.wrap(text, letters)]
    top += _ROW * (len(remarks) + 1) if remarks else 0
    # Terms that would outrun the legend go on below it, under a header of their own.
    terms, legend_rows = findings.term_rows(), len(findings.shapes_by_name()) + 3
    moved = (len(terms) - legend_rows - 1) // 2
    kept = len(terms) - moved if moved > 2 else len(terms)
    right = [terms[0], *terms[kept:]] if kept < len(terms) else []
    height = top + max(kept, legend_rows + len(right)) * _ROW
    sheet = Image.new("RGB", (2 * width + _GAP, height), _PAPER)
    for index, board in enumerate(boards):
        sheet.paste(board, (index * (width + _GAP) + (width - board.width) // 2, 0))
    for index, line in enumerate(remarks):
        y = boards[0].height + _PADDING + index * _ROW
        ImageDraw.Draw(sheet).text((_PADDING, y), line, _INK, font(14), anchor="lm")
    _write_terms(sheet, terms[:kept], 0, top, width)
    _write_legend(sheet, findings, width + _GAP + _PADDING, top)
    _write_terms(sheet, right, width + _GAP, top + legend_rows * _ROW, width)
    return sheet


def _line_board(findings: Findings) -> Image.Image:
    game, line = findings.game, findings.analysis.line
    status = f"Best line, from {findings.line[0]}"
    board = draw(replace(game.scene(), status=status, detail=findings.verdict()))
    stones = [(turn[0], game._symbols()[(game.to_play + n) % 2]) for n, turn in enumerate(line)]
    mark_line(board, game.size[1], stones)
    return board


def _heat_board(findings: Findings) -> Image.Image:
    scene = findings.game.scene()
    scene = replace(scene, detail=f"{scene.detail}; {findings.effort()}")
    board = draw(scene, Guides(hint_path=findings.analysis.line[0]))
    mark_heat(board, findings.game.size[1], heat_levels(findings.analysis.heat))
    return board


def _turn_board(findings: Findings) -> Image.Image:
    best, status = findings.after(1).scene(), f"Best turn: {findings.line[0]}"
    scene = findings.game.scene()
    if not _fits(status, 15, findings):
        stone = findings.game.point_name(best.path[0])
        status = f"Best turn: from {stone}, taking {len(best.captured)}"
    scene = replace(scene, status=status, detail=findings.verdict(), path=(), captured=())
    board = draw(scene, Guides(hint_path=best.path, targets=best.captured))
    mark_heat(board, findings.game.size[1], heat_levels(findings.analysis.heat))
    return board


def _shape_board(findings: Findings) -> Image.Image:
    scene = findings.game.scene()
    status = "Shapes" if findings.analysis.shapes else "Neither side has a shape"
    detail = f"{scene.status} ({scene.detail}); {findings.effort()}"
    if not _fits(detail, 12, findings):
        detail = f"{scene.status}; {findings.effort()}"
    board = draw(replace(scene, status=status, detail=detail, path=(), captured=()))
    coloured = list(zip(findings.shapes_by_name().values(), cycle(_SHAPE_COLOURS)))
    for shapes, colour in reversed(coloured):  # the largest on top
        for shape in shapes:
            mark_shape(board, findings.game.size[1], shape.points, colour)
    return board


def _fits(caption: str, font_size: int, findings: Findings) -> bool:
    return font(font_size).getlength(caption) <= board_pixels(findings.game.size)[0] - _GAP


def _write_terms(
    sheet: Image.Image, rows: list[tuple[str, str, str, str]], left: int, top: int, width: int
) -> None:
    pen, left, right = ImageDraw.Draw(sheet), left + _PADDING, left + width - _PADDING
    for index, (name, *numbers) in enumerate(rows):
        y = top + index * _ROW
        pen.text((left, y), name, _INK, font(14), anchor="lm")
        for column, number in enumerate(reversed(numbers)):
            pen.text((right - column * _NUMBER_WIDTH, y), number, _INK, font(14), anchor="rm")
        if index == 1 or name == TOTAL:
            pen.line((left, y - _ROW // 2, right, y - _ROW // 2), _FAINT)


def _write_legend(sheet: Image.Image, findings: Findings, left: int, top: int) -> None:
    pen = ImageDraw.Draw(sheet)
    for index, level in enumerate(range(1, HEAT_LEVELS + 1, 2)):
        draw_heat_disc(sheet, (left + 8 + 24 * index, top), level)
    pen.text((left + 128, top), "from less to more promising", _INK, font(14), anchor="lm")
    pen.text((left, top + _ROW), f"Scores: {findings.scale()}", _INK, font(12), anchor="lm")
    coloured = zip(findings.shapes_by_name().items(), cycle(_SHAPE_COLOURS))
    for index, ((name, shapes), colour) in enumerate(coloured, start=3):
        y = top + index * _ROW - _ROW // 2
        pen.rounded_rectangle((left, y - 6, left + 24, y + 6), 4, colour)
        label = f"{name}: {findings.count_by_colour(shapes)}"
        pen.text((left + 34, y), label, _INK, font(14), anchor="lm")
