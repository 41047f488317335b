"""Gomoku and Tibetan Jiu chess. Import `jiumoku.envs`, `jiumoku.agents` or `jiumoku.arena`."""

__version__: str


def __getattr__(name: str) -> str:
    if name != "__version__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib.metadata import version  # too slow for every start of pbrain-jiumoku

    return version(__name__)
