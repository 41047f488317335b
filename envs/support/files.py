"""Reading text files as people save them, and writing files whole or not at all."""

import codecs
import os
import re
import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]

# UTF-32 comes first, as its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)
_ACCENTED_LETTER = re.compile(rb"[A-Za-z][\x80-\xff]|[\x80-\xff][a-z]{2}")
_CHINESE_CHARACTER = re.compile(rb"[\x81-\xfe]{2}")


def read_text(
    path: FilePath, max_bytes: int, declared: Callable[[bytes], str | None] | None = None
) -> str:
    """The text of a UTF-8, UTF-16, GBK or Windows-1252 file, with every line ending in "\\n".

    `declared` finds the encoding that the file itself names. It is asked only about a file that
    is not Unicode, because editors convert files and leave their declarations behind.

    Raises:
        ValueError: the file is over `max_bytes` or is not text. The message starts with the path.
    """
    with Path(path).open("rb") as file:
        # A pipe has no size, so the read is limited too.
        too_large = os.fstat(file.fileno()).st_size > max_bytes
        data = b"" if too_large else file.read(max_bytes + 1)
    if too_large or len(data) > max_bytes:
        raise ValueError(f"{path}: the file is over the limit of {max_bytes:,} bytes")
    for encoding in _likely_encodings(data, declared):
        with suppress(UnicodeError, LookupError):
            text = data.decode(encoding)
            if "\0" not in text:
                # Old Windows programs end a file with Ctrl-Z.
                return re.sub(r"\r+\n?", "\n", text).removesuffix("\x1a")
    raise ValueError(f"{path}: the file is not text in UTF-8, UTF-16 or GBK")


def _likely_encodings(data: bytes, declared: Callable[[bytes], str | None] | None) -> list[str]:
    for marks, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(marks):
            return [encoding]
    if b"\0" in data:  # the high byte of each ASCII character in UTF-16
        return ["utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"]
    if data.isascii():
        return ["ascii"]
    # GBK would take an accented letter and the byte after it for one character.
    is_western = _ACCENTED_LETTER.search(data) and not _CHINESE_CHARACTER.search(data)
    guesses = ["cp1252"] if is_western else ["gb18030", "cp1252"]
    named = declared and declared(data)
    return ["utf-8", named, *guesses] if named else ["utf-8", *guesses]


def write_atomically(path: FilePath, data: bytes) -> None:
    """Replace a file in one step: after a crash it holds all the old bytes or all the new."""
    target = Path(path).resolve()  # so that a link is followed, not replaced
    draft = target.parent / f".{secrets.token_hex(8)}.tmp"
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        # The draft's name would mean nothing to the caller.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
