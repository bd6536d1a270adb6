"""Several shapes in one study, on a GPU with empty caches.

    python benchmarks/shapes_gpu.py triton MATMUL.csv     twelve shapes of the Triton matmul, timed from the call
    python benchmarks/shapes_gpu.py gemm [SEEDS]          gemm_f32 at eight sizes, beside a search of each

The matmul's winners are held against each shape's ten best in the recording, which are then measured in the same study.
The eight separate searches share one compile cache, as a user's would.
"""

import collections
import csv
import os
import statistics
import sys
import time
from pathlib import Path

from common import TUNE, new_folder, report, timed, tune

import tuner

SIZES = 512, 768, 1024, 1536, 2048, 4096, 6144, 8192
RIVALS = 10


class Stages(tuner.Monitor):
    def __init__(self):
        self.began, self.seconds = time.perf_counter(), {}

    def progress(self, snapshot):
        self.seconds.setdefault(snapshot.stage if snapshot.tried else "setting up", time.perf_counter() - self.began)

    def __str__(self):
        return ", ".join(f"{stage} from {seconds:.1f}" for stage, seconds in self.seconds.items())


def counts(study):
    configs = [trial.config for record in study.records for trial in record.trials]
    return f"{len(configs)} trials of {len(set(configs))} configurations"


def percents(shares):
    return f"{statistics.mean(shares):.2%} ({' '.join(f'{share:.1%}' for share in shares)})"


def triton(recording):
    folder = new_folder()
    os.environ.update({name: str(folder / name) for name in ("XDG_CACHE_HOME", "TRITON_CACHE_DIR", "CUDA_CACHE_PATH")})
    import torch
    from triton_kernels import MATMUL_RULE, MATMUL_SPACE, matmul, matmul_arguments, matmul_grid

    recorded = collections.defaultdict(dict)
    with Path(recording).open() as file:
        for row in filter(lambda row: row["time_ms"], csv.DictReader(file)):
            recorded[int(row["M"])][tuple(int(row[name]) for name in MATMUL_SPACE)] = float(row["time_ms"])
    kernel = tuner.autotune(parameters=MATMUL_SPACE, constraints=MATMUL_RULE, key=["m"])(matmul)
    shapes = [matmul_arguments(m) for m in sorted(recorded)]
    torch.cuda.synchronize()
    study = tuner.tune(kernel[matmul_grid], shapes=shapes, monitor=(stages := Stages()))
    seconds = time.perf_counter() - stages.began
    print(study, study.render_failures()[:1500], sep="")
    report(f"Twelve shapes, {counts(study)}: seconds from the call", f"{seconds:.1f} ({stages})", "30")
    for a, b, c, *sizes in shapes:
        kernel[matmul_grid](a, b, c, *sizes)
        torch.testing.assert_close(c.float(), a.float() @ b.float(), rtol=2e-2, atol=1)
    times, winners = [recorded[m] for m in sorted(recorded)], study.winner()
    by_record = [1 - min(own.values()) / own[each.config] for own, each in zip(times, winners, strict=True)]
    report("  short of the recording's optimum, by its times", percents(by_record))
    rivals = [sorted(own, key=own.get)[:RIVALS] for own in times]
    after = study.measurer({each.header.identity: own for each, own in zip(study.records, rivals, strict=True)})
    ours = [record.trials[each.number] for record, each in zip(after.records, winners, strict=True)]
    short = [1 - best.measurement.cost / own.measurement.cost for best, own in zip(after.winner(), ours, strict=True)]
    report("  short of the best with the recording's leaders measured too", percents(short), "1%")


def gemm(seeds="3"):
    folder, seconds, rates = new_folder(), 0, []
    for size in SIZES:
        took = timed(*TUNE, "gemm_f32", "--set", f"N={size}", "--study", f"{size}.db", folder=folder).seconds
        alone = tuner.open_study(folder / f"{size}.db")
        seconds += took
        rates.append(alone.best["TFLOP/s"])
        report(f"gemm_f32 at N = {size} alone, {len(alone.record.trials)} trials", f"{took:.1f} s, {rates[-1]} TFLOP/s")
    report("  the eight apart", f"{seconds:.1f} s")
    for seed in range(int(seeds)):
        finished, study = tune("gemm_f32", "--set", f"N={','.join(map(str, SIZES))}", "--seed", seed)
        took = finished.seconds
        report(f"Together, {counts(study)}", f"{took:.1f} s: {seconds / took:.1f}x as fast", "4x")
        short = [1 - row["TFLOP/s"] / rate for row, rate in zip(study.best, rates, strict=True)]
        report("  short of the winners apart", percents(short), "1%")


if __name__ == "__main__":
    {"triton": triton, "gemm": gemm}[sys.argv[1]](*sys.argv[2:])
