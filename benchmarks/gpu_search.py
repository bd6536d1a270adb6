"""Default searches on the GPU, each against a much longer search and a plain timing loop.

    python benchmarks/gpu_search.py [--others] [--quick]

`--others` leaves out the copy's ten seeds, and `--quick` the longer searches.
"""

import os
import statistics
import sys
import time

from common import report, tune

from tuner import backends
from tuner.commands.sections import chosen_spec
from tuner.formats.membench import section_keys
from tuner.measure.loaded import pack
from tuner.options import Options
from tuner.workloads.kernel.builder import Builder, KernelBuild
from tuner.workloads.kernel.section import load_section
from tuner.workloads.kernel.workload import pose

SEEDS = 10


def shortfalls(longer):
    """How far each config is from the best, as the longer search measured both."""
    best = longer.winner().measurement.cost
    return {trial.config: trial.measurement.cost / best - 1 for trial in longer.ranked}


def copy_over_seeds():
    finished, exhaustive = tune("memcpy_stream", "--mb", 1760, "--sampler", "grid")
    report(
        f"memcpy_stream, all {len(exhaustive.ranked):,}", f"{finished.seconds:.1f} s, {exhaustive.best['GB/s']} GB/s"
    )
    truth, times, hits, near = shortfalls(exhaustive), [], 0, []
    for seed in range(SEEDS):
        finished, study = tune("memcpy_stream", "--mb", 1760, "--seed", seed)
        times.append(finished.seconds)
        hits += truth[study.winner().config] <= 0.005
        close = (trial.finished - finished.began for trial in study.record.trials if truth[trial.config] <= 0.01)
        near.append(next(close, float("inf")))
    report("memcpy_stream, defaults", f"median {statistics.median(times):.2f} s, most {max(times):.2f} s", "4 s")
    report("  seeds within 0.5% of the optimum", f"{hits} of {SEEDS}", "9 of 10")
    report("  first verified trial within 1% of it", f"median {statistics.median(near):.2f} s, most {max(near):.2f} s")
    return truth, statistics.median(near), statistics.median(times)


def plain_loop(study, mb):
    """The winner's GB/s by the host's clock over 200 launches in a row, with none of the tuner's timing."""
    header, config = study.record.header, study.winner().config
    section = load_section(header.section)
    problem = pose(section, chosen_spec(section, Options(mb=mb)), header.device)
    device, launch = backends.load(header.device.backend).open_device(0), problem.launch(config)
    kernel = device.load(
        Builder(header.device.arch).build(KernelBuild(problem.program, problem.variant(config)))
    ).kernels[0]
    addresses = {name: device.allocate(size) for name, size in launch.sizes.items()}
    noise = os.urandom(2**26)
    for name, size in launch.sizes.items():
        for offset in range(0, size, len(noise)):
            device.upload(addresses[name] + offset, noise[: size - offset])
    for count in (20, 200):
        began = time.perf_counter()
        for _ in range(count):
            device.launch(kernel, launch.timed.calls[0].shape, pack(launch.timed.calls[0], addresses))
        device.download(next(iter(addresses.values())), 4)
    rate = launch.work * count / (time.perf_counter() - began) / 1e9
    for address in addresses.values():
        device.free(address)
    return rate


def other_searches():
    cases = [*((name, 1760) for name in section_keys()), ("memcpy_stream", 64), ("memcpy_stream", 16384)]
    for section, mb in cases:
        finished, study = tune(section, "--mb", mb)
        rate, (kind, driver) = study.best["GB/s"], study.record.progress.yardstick
        figures = f"{finished.seconds:.2f} s, {len(study.record.trials)} trials, {rate:.0f} GB/s"
        report(f"{section} at {mb} MB", f"{figures}, {rate / driver:.3f}x the driver's {kind}")
        if mb == 1760:
            report("  against a plain timing loop", f"{rate / plain_loop(study, mb) - 1:+.2%}", "1%")
        if (section, mb) != ("memcpy_stream", 1760) and "--quick" not in sys.argv:
            effort = ("--trials", 3 * len(study.record.trials), "--seed", 1) if mb > 1760 else ("--sampler", "grid")
            longer = tune(section, "--mb", mb, *effort)[1]
            report(f"  short of the best of {len(longer.ranked):,}", f"{1 - rate / longer.best['GB/s']:.2%}", "1%")


if __name__ == "__main__":
    if "--others" not in sys.argv:  # versus_kernel_tuner.py includes this part.
        copy_over_seeds()
    other_searches()
