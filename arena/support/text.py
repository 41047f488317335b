"""Text for people to read: columns, lists and names."""

from collections.abc import Iterable, Sequence

# The page's typography is not in every terminal's encoding.
TO_ASCII = str.maketrans({"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{MICRO SIGN}": "u"})


def lined_up(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column is names, on the left; the others are figures, on the right."""
    rows = [[name, *(cell.translate(TO_ASCII) for cell in cells)] for name, *cells in rows]
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
        for row in (header, *rows)
    ]


def printable(text: str) -> str:
    """A name may hold anything, such as a terminal's control codes."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shortened(name: str, half: int = 36) -> str:
    """Printable, and without its middle if it is long: a path differs from others at its ends."""
    name = printable(name)
    return name if len(name) <= 2 * half + 3 else f"{name[:half]}...{name[-half:]}"


def listed(items: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
