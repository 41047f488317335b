"""Bytes to text: by the encoding that a file declares, or UTF-8, or as charset_normalizer says."""

import re
from contextlib import suppress
from itertools import islice

_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
_NARROW = ["gb18030", "cp1252"]
_WORD_BEYOND_ASCII = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][A-Za-z\x80-\xff]{0,200}.?")
_SAMPLE_WORDS, _SAMPLE_BYTES = 200, 1024


def decode(data: bytes, declared: str | None = None) -> str:
    """The text, without a byte-order mark. A ValueError if the bytes are not text."""
    stated = [declared, "utf_8"] if declared and _extends_ascii(declared) else ["utf_8"]
    # Editors convert a file to UTF-8 and leave its declaration behind. Read as declared, each of
    # its characters then falls apart into several.
    texts = sorted(_readings(data, stated), key=_beyond_ascii)
    texts = texts or sorted(_readings(data, _detected(data)), key=_unpaired_brackets)
    if not texts:
        raise ValueError("the file is not text in UTF-8, UTF-16, GBK or Windows-1252")
    return texts[0].removeprefix("\ufeff")


def _beyond_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def _unpaired_brackets(text: str) -> int:
    """A wrong reading can swallow the "]" after a name, and with it a move."""
    return abs(text.count("[") - text.count("]") + text.count("\\]"))


def _extends_ascii(encoding: str) -> bool:
    """Any other is not the file's, since the declaration itself was read as ASCII."""
    try:
        return b"<(;".decode(encoding) == "<(;"
    except (LookupError, UnicodeError):
        return False


def _readings(data: bytes, encodings: list[str]) -> list[str]:
    texts = []
    for encoding in encodings:
        with suppress(UnicodeError):
            texts.append(data.decode(encoding))
    return [text for text in texts if "\0" not in text]


def _detected(data: bytes) -> list[str]:
    """The likeliest first."""
    from charset_normalizer import from_bytes  # slow to import, and few files need it

    if b"\0" in data:
        sample, encodings = data, _WIDE
    else:
        # A record is nearly all ASCII, which tells the library nothing, and it errs on short input.
        found = islice(_WORD_BEYOND_ASCII.finditer(data), _SAMPLE_WORDS)
        words = b" ".join(word[0] for word in found) + b" "
        sample, encodings = words * (1 + _SAMPLE_BYTES // len(words)), _NARROW
    # With no threshold, as it takes a record's punctuation for noise.
    matches = from_bytes(sample, cp_isolation=encodings, threshold=float("inf"))
    return [match.encoding for match in matches]
