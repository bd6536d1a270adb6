"""Measures every configuration of the sections in spaces/, as CSV files for search_quality.py and `tune replay`.

    python benchmarks/record_spaces.py FOLDER

A row's time is scaled to the section's least work, since a launch of the heat stencil takes one to eight steps.
"""

import csv
import sys
from pathlib import Path

from common import report, tune


def record(section, folder):
    finished, study = tune(section, "--sampler", "grid")
    work = min(trial.measurement.work for trial in study.ranked)
    times = {trial.config: f"{trial.measurement.cost * work:.4g}" for trial in study.ranked}
    with (folder / f"{section.stem}.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*study.record.header.parameters, "time_ms"])
        writer.writerows(
            [*config, times.get(config)] for config in sorted(trial.config for trial in study.record.trials)
        )
    report(section.stem, f"{len(times):,} of {len(study.record.trials):,} passed, in {finished.seconds:.0f} s")


if __name__ == "__main__":
    for section in sorted(Path(__file__).resolve().with_name("spaces").glob("*.toml")):
        record(section, Path(sys.argv[1]))
