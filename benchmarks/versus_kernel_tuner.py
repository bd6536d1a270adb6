"""tune beside Kernel Tuner, on the same kernel and space. Needs an NVIDIA GPU and the [bench] extra.

    python benchmarks/versus_kernel_tuner.py [STRATEGY ...]

Without strategies it tries three of Kernel Tuner's, and then the best one again with verification.
"""

import json
import math
import pickle
import statistics
import sys
from pathlib import Path

from common import new_folder, report, timed, tune
from gpu_search import copy_over_seeds

from tuner.commands.sections import chosen_spec
from tuner.executors.local.devices import LocalMachine
from tuner.files import INCLUDE, KERNELS
from tuner.options import Options
from tuner.workloads.kernel.section import load_section
from tuner.workloads.kernel.workload import pose

STRATEGIES = "genetic_algorithm", "hybrid_vndx", "bayes_opt"
SEEDS = 3
PATIENCE, VERIFIED_PATIENCE = 12, 40


def task_for(space, truth=None):
    """Our problem in plain values. GS follows from the other parameters, so Kernel Tuner tunes its position."""
    section = load_section("memcpy_stream")
    with LocalMachine(Options()) as machine:
        problem = pose(section, chosen_spec(section, Options(mb=1760, space=space)), machine.candidates[0])
    launches, goal, most = {}, set(), 0
    for point, config in zip(problem.space.points.tolist(), problem.space.configs(problem.space.points), strict=True):
        launch, key = problem.launch(config), (*config[:-1], point[-1])
        (call,) = launch.timed.calls
        launches[key] = call.shape.grid[0], dict(problem.variant(config)), call.arguments[2:]
        most = max(most, launch.sizes["src"])
        if truth and truth[config] <= 0.01:
            goal.add(key)
    kernel = (KERNELS / "memcpy_stream.hip").read_text()
    return {
        "names": [*problem.space.names[:-1], "GS_POSITION"],
        "launches": launches,
        "goal": goal,
        "kernel": kernel.replace("__global__ void __launch_bounds__(BS)", "__device__ __forceinline__ void"),
        "include": [str(path) for path in (INCLUDE, KERNELS / "prelude", KERNELS / "prelude" / "rtc")],
        "buffer_words": most // 4,
        "words": 1760 * 2**18,
    }


def kernel_tuner(task, strategy, seed=0, verify=False, seconds=math.inf):
    """The whole process's seconds, those until it met its goal, and its evaluations."""
    path = new_folder() / "task.pickle"
    path.write_bytes(pickle.dumps({**task, "strategy": strategy, "seed": seed, "verify": verify, "seconds": seconds}))
    finished = timed(sys.executable, Path(__file__).resolve().with_name("kernel_tuner_copy.py"), path)
    outcome = json.loads(finished.output.splitlines()[-1])
    return finished.seconds, (outcome["reached"] or math.inf) - finished.began, outcome["evaluations"]


def sweep():
    ours, study = tune("memcpy_stream", "--mb", 1760, "--space", "membench", "--sampler", "grid")
    theirs, _, count = kernel_tuner(task_for("membench"), "brute_force")
    report(f"membench's space: tune, {len(study.ranked)} verified", f"{ours.seconds:.2f} s")
    report(f"  Kernel Tuner, {count} unverified", f"{theirs:.2f} s: {theirs / ours.seconds:.1f}x", "5x")


def search(strategies):
    truth, ours, whole = copy_over_seeds()
    task, results = task_for(None, truth), []
    for strategy in strategies or STRATEGIES:
        times = [kernel_tuner(task, strategy, seed, seconds=PATIENCE)[1] for seed in range(SEEDS)]
        results.append((statistics.median(times), min(times), times.index(min(times)), strategy))
        shown = (f"{seconds:.1f}" if seconds < math.inf else f">{PATIENCE}" for seconds in times)
        report(f"Kernel Tuner's {strategy}, unverified, to within 1%", f"{', '.join(shown)} s")
    median, _, luckiest, best = min(results)
    theirs = min(median, PATIENCE)
    report("  its best median over ours", f"{theirs / ours:.1f}x; {theirs / whole:.1f}x over our whole run", "2x")
    if strategies:
        return
    seconds, reached, count = kernel_tuner(task, best, luckiest, verify=True, seconds=VERIFIED_PATIENCE)
    outcome = f"{reached:.1f} s" if reached < math.inf else f"not reached after {count} evaluations in {seconds:.0f} s"
    report(f"Kernel Tuner's {best}, verified, to within 1%", outcome)


if __name__ == "__main__":
    sweep()
    search(sys.argv[1:])
