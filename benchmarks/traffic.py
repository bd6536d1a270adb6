"""Nsight Compute's count of the bytes that each bandwidth section's winner moves, against the section's own.

    python benchmarks/traffic.py [MB]

It needs an NVIDIA GPU and `ncu`. It tunes, or resumes, under ./studies. "Read" and "written" are bytes of device
memory, which is what GB/s speaks of. "Sectors" are the 32-byte sectors that the loads and stores touch in L1. They
exceed the bytes where a warp uses part of a sector, as it does in the swizzled copy, whose pattern is for 64 lanes.
"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tuner import api, backends
from tuner.commands.sections import posing
from tuner.measure.messages import RequestKind

READ, WRITTEN = "dram__bytes_read.sum", "dram__bytes_write.sum"
SECTORS = [f"l1tex__t_bytes_pipe_lsu_mem_global_op_{kind}.sum" for kind in ("ld", "st")]
TOLERANCE_PCT = 3


def launch(mb, winners):
    """Launch each winner as it is timed. This is the process that is profiled."""
    info = backends.find_devices(None)[0]
    device = backends.load(info.backend).open_device(info.index)
    for name, config in winners.items():
        workload, config = posing(name, api.Options(mb=mb))(info), tuple(config)
        setup = workload.setup({key: build(info.arch) for key, build in workload.setup_builds().items()})
        prepared = workload.prepare(config, workload.build(workload.variant(config))(info.arch))
        setup.open(device, info).measure(RequestKind.PROBE, config, prepared.payload)


def profile(mb, winners):
    """Each kernel's metrics, from its last launch."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "ncu.csv")
        options = ["--clock-control=none", "--cache-control=none", "--csv", "--print-units=base", f"--log-file={log}"]
        wanted = [f"--metrics={','.join([READ, WRITTEN, *SECTORS])}", f"--kernel-name=regex:^({'|'.join(winners)})$"]
        done = subprocess.run(["ncu", *options, *wanted, sys.executable, __file__, str(mb), json.dumps(winners)])
        if done.returncode:
            sys.exit(log.read_text())
        rows = csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"'))
        return {
            (row["Kernel Name"].partition("(")[0], row["Metric Name"]): float(row["Metric Value"].replace(",", ""))
            for row in rows
        }


def main(mb):
    winners = {name: study.winner() for name, study in api.tune_all(mb=mb).studies.items()}
    seen = profile(mb, {name: trial.config for name, trial in winners.items()})
    rows = []
    for name, trial in winners.items():
        counted, read, written = trial.measurement.work, seen[name, READ], seen[name, WRITTEN]
        sectors = sum(seen[name, metric] for metric in SECTORS)
        sizes = {"counted": counted, "sectors": sectors, "read": read, "written": written}
        rows.append(
            {
                "section": name,
                **{f"{label}_MB": round(size / 2**20, 1) for label, size in sizes.items()},
                "difference_pct": round(100 * ((read + written) / counted - 1), 2),
            }
        )
    print(api.render(rows), end="")
    worst = max(abs(row["difference_pct"]) for row in rows)
    print(f"Largest difference: {worst}% (target: {TOLERANCE_PCT}%)")


if __name__ == "__main__":
    if len(sys.argv) > 2:
        launch(float(sys.argv[1]), json.loads(sys.argv[2]))
    else:
        main(float(sys.argv[1]) if len(sys.argv) > 1 else 1760)
