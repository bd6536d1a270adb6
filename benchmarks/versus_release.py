"""Times searches in turn with this code and with another checkout's: `versus_release.py FOLDER [RUNS] [CASE...]`."""

import os
import statistics
import sys

from common import report, tune

CASES = {
    "copy": "memcpy_stream --mb 1760",
    "grid": "memcpy_stream --mb 1760 --space membench --sampler grid",
    "read": "memread_stream --mb 1760",
    "write": "memwrite_stream --mb 1760",
    "small": "memcpy_stream --mb 64",
    "gemm": "gemm_f32",
}

other, runs, *cases = [*sys.argv[1:], *["5"] * (len(sys.argv) == 2)]
path = os.environ.get("PYTHONPATH", "")
for case in cases or CASES:
    found = {"this": [], other: []}
    for seed in range(int(runs)):
        for name in list(found)[:: (-1) ** seed]:
            os.environ["PYTHONPATH"] = path if name == "this" else f"{other}:{path}"
            found[name].append(tune(*CASES[case].split(), "--seed", seed))
    for name, results in found.items():
        seconds = [finished.seconds for finished, _ in results]
        figures = [study.best[study.record.header.metric.value] for _, study in results]
        winner = statistics.mode(study.winner().config for _, study in results)
        trials = statistics.median(len(study.record.trials) for _, study in results)
        took = f"{statistics.median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f}), {trials:.0f} trials"
        report(f"{CASES[case]}, {name}", f"{took}, {statistics.median(figures):.5g}, mostly {winner}")
