"""Tunes an RMS norm of a few microseconds, and compares its figures with those of a CUDA graph loop made by CuPy."""

import statistics
import sys

import cupy
import numpy as np
from common import new_folder, report

import tuner

SIZES = [(8, 4096), (256, 1024), (1024, 4096)]
ROTATED, PLACES = 200 * 2**20, 5
PARAMETERS = {"BLOCK": [32, 64, 128, 256, 512, 1024], "WIDTH": [1, 2, 4], "UNROLL": [1, 2, 4]}
SOURCE = """
struct __align__(4 * WIDTH) Pack { float at[WIDTH]; };
extern "C" __global__ void rms_norm(float* y, const float* x, const float* weight, int columns) {
    __shared__ float parts[BLOCK / 32];
    const Pack *in = (const Pack*)(x + blockIdx.x * columns), *scales = (const Pack*)weight;
    Pack* out = (Pack*)(y + blockIdx.x * columns);
    constexpr int unroll = UNROLL;
    float sum = 0;
#pragma unroll unroll
    for (int i = threadIdx.x; i < columns / WIDTH; i += BLOCK) {
        const Pack v = in[i];
        for (int k = 0; k < WIDTH; ++k) sum += v.at[k] * v.at[k];
    }
    for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = sum;
    __syncthreads();
    sum = 0;
    for (int part = 0; part < BLOCK / 32; ++part) sum += parts[part];
    const float factor = rsqrtf(sum / columns + 1e-5f);
#pragma unroll unroll
    for (int i = threadIdx.x; i < columns / WIDTH; i += BLOCK) {
        Pack v = in[i];
        const Pack scale = scales[i];
        for (int k = 0; k < WIDTH; ++k) v.at[k] *= factor * scale.at[k];
        out[i] = v;
    }
}
"""


@cupy.memoize()
def compiled(config):
    defines = "".join(f"#define {name} {value}\n" for name, value in zip(PARAMETERS, config, strict=True))
    return cupy.RawKernel(defines + SOURCE, "rms_norm", options=("-std=c++17",))


def loop_us(config, sets):
    """A launch's time in a graph of 100 or more, which goes through these sets of buffers in turn."""
    (rows, columns), count = sets[0][0].shape, -(-100 // len(sets)) * len(sets)
    compiled(config).compile()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        for index in range(count):
            compiled(config)((rows,), (config[0],), (*sets[index % len(sets)], np.int32(columns)))
        graph, events = stream.end_capture(), [cupy.cuda.Event() for _ in range(8)]
        for event in events:
            graph.launch(stream)
            event.record(stream)
        stream.synchronize()
    return 1000 * statistics.median(map(cupy.cuda.get_elapsed_time, events[2:-1], events[3:])) / count


def compare(rows, columns, cache, seeds):
    rng = np.random.default_rng(0)
    x, weight = rng.uniform(-1, 1, (rows, columns)).astype("f4"), rng.uniform(0.5, 1, columns).astype("f4")
    kernel = tuner.Kernel(
        SOURCE,
        arguments=[x, x, weight, columns],
        parameters=PARAMETERS,
        grid=rows,
        block="BLOCK",
        cache=cache,
        expected={"y": x * weight / np.sqrt((x * x).mean(1, keepdims=True) + 1e-5)},
    )
    studies = [tuner.tune(kernel, seed=seed, study=new_folder() / "a.db") for seed in range(seeds)]
    copies = 1 if cache == "warm" else -(-ROTATED // (2 * x.nbytes))
    # Where the buffers lie in memory moves a loop's time by up to 2%, so it is the median over several places.
    places = [
        [cupy.tile(cupy.asarray(each)[None], (copies, *[1] * each.ndim)) for each in (x, x, weight)]
        for _ in range(PLACES)
    ]
    cupy.cuda.Device().synchronize()
    configs = [(b, w, u) for b in PARAMETERS["BLOCK"] for w in PARAMETERS["WIDTH"] for u in PARAMETERS["UNROLL"]]
    passes = [
        {config: loop_us(config, sets) for config in configs}
        for sets in ([*zip(*each, strict=True)] for each in places)
    ]
    loop = {config: statistics.median(each[config] for each in passes) for config in configs}
    winners = [study.winner() for study in studies]
    ours, theirs = [1000 * each.measurement.time_ms for each in winners], [loop[each.config] for each in winners]
    worst = max(zip(ours, theirs, strict=True), key=lambda pair: abs(pair[0] - pair[1]))
    name, best = f"{rows} x {columns}, {cache}", min(loop.values())
    figures = f"{statistics.median(ours):.2f} against {statistics.median(theirs):.2f} us"
    report(
        f"{name}: the winner's figure", f"{figures}; at worst {worst[0]:.2f} against {worst[1]:.2f}", "5% or 0.15 us"
    )
    near = f"{sum(each <= 1.015 * best for each in theirs)} of {seeds}; at worst {max(theirs) / best - 1:.1%} slower"
    report(f"{name}: winners within 1.5% of the loop's best", near, "9 of 10")
    errors = [1000 * each.measurement.time_ms / loop[each.config] - 1 for each in studies[0].ranked]
    report(f"{name}: every row of one search", f"{min(errors):+.1%} to {max(errors):+.1%}")


if __name__ == "__main__":
    for size in SIZES:
        for mode in ("warm", "cold"):
            compare(*size, mode, int(sys.argv[1]) if sys.argv[1:] else 10)
