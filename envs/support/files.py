"""Reading text files as people save them, and writing files whole or not at all."""

import codecs
import errno
import io
import os
import re
import secrets
import select
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from jiumoku.envs.support.paths import FilePath as FilePath
from jiumoku.envs.support.paths import as_path, check_not_of_run, kind_of, real_path

PIPE_SECONDS = 3
"""How long a named pipe may go without a program at its other end."""
_CHUNK_BYTES = 1 << 20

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
    data = read_bytes(path, max_bytes)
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


def read_bytes(path: FilePath, max_bytes: int) -> bytes:
    """All of a file, a pipe or a terminal. A ValueError starts with the path."""
    source, data = as_path(path), io.BytesIO()
    kind = kind_of(source)
    with open(source, "rb", opener=_open_at_once) as file:
        if kind in ("device", "disk") and not file.isatty():
            raise ValueError(f"{path}: this is a {kind}, not a file")
        if kind == "pipe" and os.name == "posix":
            waiting = select.poll()
            waiting.register(file, select.POLLIN)
            waiting.poll(1000 * PIPE_SECONDS)  # after this a read waits only if it has a writer
        size = os.fstat(file.fileno()).st_size
        # In pieces, as a read first allocates all that it is asked for, and a pipe has no size.
        while size <= max_bytes and (piece := file.read1(_CHUNK_BYTES)):
            data.write(piece)
            size = data.tell()
    if size > max_bytes:
        raise ValueError(f"{path}: the file is over the limit of {max_bytes:,} bytes")
    if kind == "pipe" and not data.tell():
        raise ValueError(f"{path}: this is a pipe, and nothing was written to it")
    return data.getvalue()


def _open_at_once(path: str, flags: int) -> int:
    """Opening a named pipe would otherwise wait, perhaps for ever, for its other end."""
    if os.name != "posix" or kind_of(Path(path)) == "file":
        return os.open(path, flags)
    descriptor = os.open(path, flags | os.O_NONBLOCK | os.O_NOCTTY)
    os.set_blocking(descriptor, True)
    return descriptor


def write_atomically(path: FilePath, data: bytes) -> None:
    """Write an output: as `replace_file`, but never over a run's journal, a pipe or a device."""
    target = as_path(path)
    check_not_of_run(target)
    kind = kind_of(target)
    if kind in ("disk", "socket"):
        raise ValueError(f"cannot write {path}: it is a {kind}")
    if kind not in ("pipe", "device"):
        replace_file(target, data)
        return
    try:
        with open(target, "wb", opener=_open_at_once) as stream:
            stream.write(data)
    except OSError as error:
        is_unread = kind == "pipe" and error.errno == errno.ENXIO
        cause = "this is a pipe, and nothing is reading it" if is_unread else error.strerror
        raise OSError(error.errno, cause, os.fspath(path)) from None


def replace_file(path: Path, data: bytes) -> None:
    """Replace a file in one step: after a crash it holds all the old bytes or all the new."""
    target = real_path(path)  # so that a link is followed, not replaced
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
