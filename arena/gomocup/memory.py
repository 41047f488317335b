"""What the engine needs of `max_memory`: bytes resident in all its processes, with a margin."""

MEGABYTE = 1 << 20

STAND_IN_NEEDS = 30 * MEGABYTE
SEARCH_NEEDS = 240 * MEGABYTE
COMPILER_NEEDS = 500 * MEGABYTE


def shortage(need: int, limit: float) -> str:
    """Why something cannot run, and the cure."""
    what = {
        STAND_IN_NEEDS: "the engine",
        SEARCH_NEEDS: "the search",
        COMPILER_NEEDS: "compiling (run pbrain-jiumoku --compile first)",
    }[need]
    return f"{what} needs {need // MEGABYTE} MB, and max_memory is {limit // MEGABYTE:.0f} MB"
