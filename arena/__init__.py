"""Matches, tournaments, ratings and reports."""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jiumoku.arena.benchmark.report import BenchmarkResults as BenchmarkResults
    from jiumoku.arena.benchmark.report import compare_methods as compare_methods
    from jiumoku.arena.benchmark.run import Benchmark as Benchmark
    from jiumoku.arena.benchmark.store import BenchmarkRecord as BenchmarkRecord
    from jiumoku.arena.inspect.examine.findings import Examination as Examination
    from jiumoku.arena.inspect.examine.run import examine as examine
    from jiumoku.arena.inspect.review.findings import Review as Review
    from jiumoku.arena.inspect.review.run import review as review
    from jiumoku.arena.play.notebook import play_in_notebook as play_in_notebook
    from jiumoku.arena.rating.games import PlayedGame as PlayedGame
    from jiumoku.arena.rating.results import LadderRating as LadderRating
    from jiumoku.arena.rating.results import Rating as Rating
    from jiumoku.arena.rating.results import Results as Results
    from jiumoku.arena.rating.results import Score as Score
    from jiumoku.arena.report.page import write_report as write_report
    from jiumoku.arena.report.tables import write_csv as write_csv
    from jiumoku.arena.runs.compiling import compile_kernels as compile_kernels
    from jiumoku.arena.runs.running import load as load
    from jiumoku.arena.runs.runs import match as match
    from jiumoku.arena.runs.runs import rate as rate
    from jiumoku.arena.runs.runs import tournament as tournament
    from jiumoku.arena.series.checkpoints import LearningCurve as LearningCurve
    from jiumoku.arena.series.checkpoints import rate_checkpoints as rate_checkpoints
    from jiumoku.arena.series.comparing import compare as compare
    from jiumoku.arena.series.comparison import Comparison as Comparison
    from jiumoku.arena.support.games import make_game as make_game
    from jiumoku.arena.training.dataset.shards import Dataset as Dataset
    from jiumoku.arena.training.dataset.writing import dataset as dataset
    from jiumoku.arena.training.self_play.run import train as train
    from jiumoku.arena.training.tuning.run import Tuning as Tuning
    from jiumoku.arena.training.tuning.run import tune as tune
    from jiumoku.envs import __version__ as __version__
else:
    # Those imports are made at first use: pbrain-jiumoku must answer before Numba could load.
    _HOMES = {
        alias.asname: node.module
        for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if alias.asname
    }
    __all__ = sorted(_HOMES.keys() - {"__version__"})

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__():
        return sorted({*globals(), *_HOMES})
