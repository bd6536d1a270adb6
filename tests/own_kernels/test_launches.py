"""Faults that one launch in one order would hide."""

from pathlib import Path

import numpy as np
import pytest
from own_kernels.in_process import measured, passing

import tuner
from tuner.records import Status

X = np.random.default_rng(0).uniform(-1, 1, 128).astype(np.float32)


def kernel(body, right=X, ways=(0, 1), before="", **more):
    code = f"{before}\n__global__ void k(float* y, float* x) {{ const int i = threadIdx.x; {body}; }}"
    return tuner.Kernel(
        code, arguments=[X, X], parameters={"WAY": ways}, grid=1, block=128, expected={"y": right}, **more
    )


@pytest.mark.parametrize("works", ["calls < 1", "calls < 3", "calls % 2 == 0"])
def test_a_kernel_that_stops_working_is_not_ranked(arch, works):
    body = f"if (!WAY || {works}) y[i] = x[i]; __syncthreads(); if (!i) ++calls"
    study = tuner.tune(kernel(body, before="__device__ int calls = 0;"), arch=arch)
    assert [trial.config for trial in study.ranked] == [(0,)]


@pytest.mark.parametrize("stray", ["x[136] = 7", "x[-1] = 7", "x[128] += 1", "x[16000] = x[0]"])
def test_a_write_beside_an_input_fails(arch, stray):
    study = tuner.tune(kernel(f"y[i] = x[i]; if (WAY && !i) {stray}"), arch=arch)
    assert [(each.cause, each.trials[0].config) for each in study.failures()] == [("it wrote beside an input", (1,))]
    assert "the write was just outside x" in study.render_failures()


@pytest.mark.parametrize("source", ["i / 2", "127 - i / 2", "i < 32 ? i : i - 32", "i < 96 ? i + 32 : i"])
@pytest.mark.parametrize("instead", ["", "__syncwarp()"])
def test_the_host_finds_a_missing_barrier(source, instead):
    body = f"__shared__ float s[128]; s[i] = x[i]; if (WAY) {{ {instead}; }} else __syncthreads(); y[i] = s[{source}]"
    places = {
        "i / 2": lambda i: i // 2,
        "127 - i / 2": lambda i: 127 - i // 2,
        "i < 32 ? i : i - 32": lambda i: np.where(i < 32, i, i - 32),
        "i < 96 ? i + 32 : i": lambda i: np.where(i < 96, i + 32, i),
    }
    assert passing(kernel(body, X[places[source](np.arange(128))])) == [0]


def test_the_host_has_no_more_shared_memory_than_it_claims():
    body = """__shared__ float s[8192 + WAY]; extern __shared__ float d[];
        s[i] = d[i] = x[i]; __syncthreads(); y[i] = (s[i] + d[i]) / 2"""
    other = "__global__ void other(float* y) { __shared__ float t[9000]; t[threadIdx.x] = *y; *y = t[7]; }"
    study = tuner.tune(kernel(body, before=other, shared=32768, entry="k"), arch="cpu")
    assert {trial.config: trial.measurement.status for trial in study.record.trials} == {
        (0,): Status.OK,
        (1,): Status.RESOURCE,
    }


def test_a_block_that_is_not_whole_warps_runs_in_both_orders():
    code = """__global__ void k(float* y, const float* x) {
        const int i = threadIdx.x; const float next = __shfl_xor(x[i], 1); __syncthreads(); y[i] = next; }"""
    subject = tuner.Kernel(
        code,
        arguments=[X[:70], X[:70]],
        parameters={"B": [70]},
        grid=1,
        block="B",
        expected={"y": X[np.arange(70) ^ 1]},
    )
    assert measured(subject)[70,].status is Status.OK


def test_an_array_that_is_named_again_is_one_buffer():
    code = "__global__ void k(float* y, const float* x) { int i = threadIdx.x; if (CLEAR) y[i] = 0; y[i] = 2 * x[i]; }"
    data = np.random.default_rng(0).random(64, np.float32)
    keys = {"parameters": {"CLEAR": [0, 1]}, "grid": 1, "block": 64, "inouts": "y", "expected": {"y": 2 * data}}
    study = tuner.tune(tuner.Kernel(code, arguments=[data, "y"], **keys), arch="cpu")
    assert [each.config for each in study.ranked] == [(0,)]


def test_a_template_argument_of_another_name_is_exported_as_one():
    code = "template <int THREADS> __global__ void k(float* y) { y[threadIdx.x] = THREADS; }"
    keys = {"arguments": [np.zeros(8, np.float32)], "parameters": {"BLOCK": [8]}, "grid": 1, "block": 8, "outputs": "y"}
    tuner.tune(tuner.Kernel(code, entry="k<BLOCK>", **keys), arch="cpu").export("best.flags")
    assert "-DTUNED_BLOCK=8" in Path("best.flags").read_text()
