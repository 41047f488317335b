"""Writes `rliable.json`: what rliable itself makes of some scores. It needs that package."""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
from rliable import library, metrics

REPS = 10_000

rng = np.random.default_rng(0)
np.random.seed(0)
# Tasks of unlike means, or a bootstrap that mixed them would give the same. Rounded, for ties.
ours, theirs = (
    rng.normal(np.array([0.9, 0.6, 0.4, 0.2]) - behind, 0.1, (runs, 4)).round(2)
    for behind, runs in ((0, 5), (0.06, 7))
)
figures = {"rliable": version("rliable"), "ours": ours.tolist(), "theirs": theirs.tolist()}
for name, measure, scores in (
    ("iqm", metrics.aggregate_iqm, ours),
    ("improvement", metrics.probability_of_improvement, (ours, theirs)),
):
    point, interval = library.get_interval_estimates(
        {"": scores}, lambda *given, of=measure: np.array([of(*given)]), reps=REPS
    )
    figures[name] = [*point[""].tolist(), *interval[""].ravel().tolist()]
Path(__file__).with_name("rliable.json").write_text(json.dumps(figures) + "\n")
