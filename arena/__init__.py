"""Matches, tournaments, ratings and reports."""

from jiumoku.arena.report import write_csv, write_report
from jiumoku.arena.results import PlayedGame, Rating, Results, Score
from jiumoku.arena.runs import load, match, tournament

__all__ = [
    "PlayedGame",
    "Rating",
    "Results",
    "Score",
    "load",
    "match",
    "tournament",
    "write_csv",
    "write_report",
]
