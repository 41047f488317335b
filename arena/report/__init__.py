"""A run's results as one HTML page, and as CSV files."""

from jiumoku.arena.report.page import write_report
from jiumoku.arena.report.tables import CSV_FILES, write_csv

__all__ = ["CSV_FILES", "write_csv", "write_report"]
