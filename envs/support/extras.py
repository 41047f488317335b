"""A clear error for a library that an optional part needs."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports that come with one of this package's extras."""
    try:
        yield
    except ImportError as error:
        # By name, which adds to the installed package from any folder, however it was installed.
        raise ImportError(
            f'{error}. This needs jiumoku\'s "{extra}" extra: pip install "jiumoku[{extra}]"'
        ) from error
