"""Writes `comparison-0.2.zip`. Run it from the repository's root with release 0.2.0."""

import json
import shutil
import tempfile
from pathlib import Path

from jiumoku import arena

GAME, OPTIONS = "gomoku:size=9", {"nodes": [10], "simulations": [2], "games": 10}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        summary = arena.compare(GAME, out=folder, **OPTIONS).summary()
        for file in Path(folder).rglob("*.*"):
            if file.name not in ("run.json", "games.jsonl"):
                file.unlink()
        Path(folder, "expected.json").write_text(json.dumps(summary["players"]))
        shutil.make_archive(str(Path(__file__).with_name("comparison-0.2")), "zip", folder)
