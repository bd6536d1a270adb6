"""Kernels that are shorter than the cost of timing them, on a stand-in GPU whose events take 2 µs."""

import dataclasses
from types import SimpleNamespace

import numpy as np
import pytest
from standin import model_ms
from standin.fixtures import machine  # noqa: F401

import tuner
from tuner.files import MB
from tuner.measure.batches import Batches

X = np.random.default_rng(0).uniform(-1, 1, 256).astype(np.float32)
AXPY = tuner.Kernel(
    "__global__ void k(float* y, const float* x) { int i = blockIdx.x * blockDim.x + threadIdx.x; y[i] += x[i]; }",
    arguments=[X[::-1].copy(), X],
    parameters={"B": [64, 256]},
    grid="256 // B",
    block="B",
    inouts="y",
    reference=lambda x, y: x + y,
)


@pytest.mark.rocm
@pytest.mark.parametrize("cache", ["warm", "cold"])
def test_a_figure_has_none_of_the_timings_own_cost(machine, cache):  # noqa: F811
    machine.set(scale=0.04, event_ms=0.002)
    study = tuner.tune(dataclasses.replace(AXPY, cache=cache), arch="gfx942")
    found = {row["B"]: row["time_ms"] for row in study.rows()}
    assert found == {block: pytest.approx(0.04 * model_ms(block, 256 // block), rel=1e-3) for block in (64, 256)}


def batch(role, size, cold):
    """The addresses of a batch's launches and of its restores, and its count."""
    log = []
    device = SimpleNamespace(
        allocate=lambda _: 2**40, capture=lambda steps: steps, replay=lambda steps: [s() for s in steps], discard=id
    )
    harness = SimpleNamespace(
        device=device, info=SimpleNamespace(last_cache=50 * MB), run=lambda *_, **__: log.append("restore")
    )
    buffers = SimpleNamespace(addresses={"y": 0}, having=lambda *roles: ["y"] * (role in roles), restore=id)
    with Batches(harness, buffers).span(lambda at: lambda: log.append(at["y"]), {"y": size}, 20, cold) as span:
        log.clear()
        span.run()
    return log, span.launches


def test_cold_launches_rotate_through_more_than_the_cache_holds_and_end_on_the_checked_buffers():
    places, count = batch("out", 100 * MB, cold=True)
    assert (count, len(places), len(set(places)), places[-1]) == (20, 21, 5, 0)
    assert all(len(set(places[start : start + 5])) == 5 for start in range(16))


def test_no_launch_in_place_sees_anothers_result():
    places, count = batch("inout", 100 * MB, cold=True)
    assert len(set(places)) == len(places) == count + 1
    assert batch("inout", MB, cold=False) == (["restore", 0] * 20, 20)
