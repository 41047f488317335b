"""Game records: reading and writing them, openings, and arrays for imitation learning."""

from jiumoku.envs.records.arrays import to_arrays
from jiumoku.envs.records.formats import read_openings, read_records, write_records
from jiumoku.envs.records.reading import RecordError
from jiumoku.envs.records.record import GameRecord

__all__ = [
    "GameRecord",
    "RecordError",
    "read_openings",
    "read_records",
    "to_arrays",
    "write_records",
]
