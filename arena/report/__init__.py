"""A run's results as one HTML page, and as CSV files."""

from jiumoku.arena.report.page import write_report as write_report
from jiumoku.arena.report.tables import CSV_FILES as CSV_FILES
from jiumoku.arena.report.tables import write_csv as write_csv
