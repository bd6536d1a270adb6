"""A run stops where its check could not fail, and only there."""

import json
from pathlib import Path

import numpy as np
import pytest
from own_kernels.in_process import passing

import tuner
from tuner.workloads.kernel.cpp.source import read_source
from tuner.workloads.kernel.cpp.variables import is_stateful

X = np.random.default_rng(0).uniform(-1, 1, 2**15).astype(np.float32)


def kernel(body, x=X, before="", y=None, role="outputs", **more):
    code = f"""{before}
    __global__ void k(float* y, const float* x, int n) {{
        const int i = blockIdx.x * blockDim.x + threadIdx.x; {body}; }}"""
    y = X[::-1].copy() if y is None else y
    more = {"baseline": {"B": 32}, role: "y", **more}
    return tuner.Kernel(
        code, entry="k", arguments=[y, x, X.size], parameters={"B": [32, 64]}, grid="n // B", block="B", **more
    )


@pytest.mark.parametrize(
    ("subject", "cause"),
    [
        (kernel("y[i] = fminf(y[i], 1.5f)", role="inouts"), "a kernel that does nothing"),
        (kernel("y[i] += 1e-9f * x[i]", role="inouts"), "a kernel that does nothing"),
        (kernel("y[i] = x[i] > 1.5f"), "one value throughout, and stays so with other data in x"),
        (kernel("y[i] = fminf(x[i], -5)"), "one value throughout"),
        (kernel("y[i] = fminf(y[i], -5)", X[:1], role="inouts"), "stays so with other data in y"),
        (kernel("y[i] = i + 0 * x[i]"), "still passes with other data in x"),
        (kernel("if (i % 2) y[i] = x[i] > 1.5f", role="inouts"), "still passes with other data in x"),
        (kernel("y[i] = 2 * x[i] + i", np.zeros_like(X)), "every element of x is the same"),
        (kernel("y[i] = x[i] > 1.5f", baseline=None, expected={"y": 0 * X}), "one value throughout"),
    ],
)
def test_data_that_exercise_nothing_are_refused(subject, cause):
    with pytest.raises(tuner.InputError, match=cause):
        passing(subject)


@pytest.mark.parametrize(
    "subject",
    [
        kernel("y[i] = 3", X[:1]),
        kernel("y[i] = x[0]", X[:1]),
        kernel("y[i] = 3", X[:1], role="inouts"),
        kernel("y[i] = x[n - 1]"),
        kernel("y[i] = 2 * y[i] + (n < 0 ? x[i] : 0)", role="inouts"),
        kernel("if (!i) { *y = 0; for (int j = 0; j < n; ++j) *y = fmaxf(*y, x[j]); }", y=X[:1]),
    ],
    ids=["fill", "fill from a scalar", "fill in place", "broadcast", "optional input", "maximum"],
)
def test_a_right_kernel_with_a_plain_output_passes(subject):
    assert passing(subject) == [32, 64]


def test_a_check_kernel_that_cannot_fail_is_refused(arch):
    Path("k.hip").write_text(
        "__global__ void k(int* y, const int* x) { y[threadIdx.x] = x[threadIdx.x]; }\n"
        "__global__ void check(int* y, const int* x, uint32_t* verdict) { if (y[0] == LOOK) *verdict = 1; }\n"
    )
    section = """parameters.B = [64]\ncheck.kernel.entry = "check"
        [kernel]\nsource = "k.hip"\nentry = "k"\ngrid = 1\nblock = "B"\nflags = "-DLOOK=%s"
        arguments = [{name = "y", type = "int", length = 64, role = "out"}, {name = "x", type = "int", length = 64}]"""
    for look, cause in (("-1", "does nothing"), ("TUNE_POISON", "ignores its inputs")):
        Path("k.toml").write_text(section % look)
        with pytest.raises(tuner.InputError, match=cause):
            tuner.tune("k.toml", arch=arch)


@pytest.mark.parametrize(
    ("before", "use", "place"),
    [
        ("__constant__ float taps[7];", "taps[i % 7]", r"taps \(kernel.hip, line 1\)"),
        ("\nstatic __device__ float a[2] = {1, 2}, lut[2][4];", "lut[1][i % 4] * a[1]", r"reads lut \(.*line 2\), wh"),
        ("__device__ float c[4]; __device__ float at(float* p, int i) { return p[i & 3]; }", "at(c, i)", "reads c"),
        ("__constant__ float c[4] = {0}; int main() { cudaMemcpyToSymbol(c, 0, 16); }", "c[i & 3]", "reads c"),
        ("namespace p { struct P { float a; }; __device__ __constant__ P one; }", "p::one.a", "one"),
        (
            "__device__ float lut[4]; __global__ void setup() { lut[threadIdx.x] = 1; }\n"
            "__device__ float look(int i) { return lut[i % 4]; }",
            "look(i)",
            "lut",
        ),
    ],
)
def test_a_table_that_nothing_fills_is_named(arch, before, use, place):
    with pytest.raises(tuner.InputError, match=f"{place}.*nothing fills|{place}ich nothing"):
        tuner.tune(kernel(f"y[i] = x[i] + {use}", before=before), arch=arch)


@pytest.mark.parametrize(
    ("before", "use"),
    [
        ("__constant__ float taps[2] = {1, 2}, none[2]{}; __device__ float f(int);", "taps[i % 2] + none[0]"),
        ("__constant__ float taps[2]; __global__ void other(float* y) { *y = taps[0]; }", "0"),
        ("__constant__ float taps[2];", "\n#if 0\ntaps[0] +\n#endif\n0"),
        ("__constant__ float taps[2];", "(B == 7 ? taps[0] : 0)"),
        ("__device__ float s[64]; __device__ float put(float* p) { p[threadIdx.x] = 1; return 0; }", "put(s)"),
        ("__device__ float s[64]; __device__ float put(float& r) { r = 1; return 0; }", "put(s[threadIdx.x])"),
        ("__device__ unsigned calls;", "0 * atomicAdd(&calls, 1)"),
    ],
)
def test_a_table_that_is_filled_or_not_read_is_no_obstacle(arch, before, use):
    assert len(tuner.tune(kernel(f"y[i] = x[i] + {use}", before=before), arch=arch).ranked) == 2


def test_an_unfilled_table_is_named_beside_the_wrong_result_of_a_sound_check():
    subject = kernel("y[i] = x[i] * a", before="__constant__ float a;", baseline=None, expected={"y": 2 * X})
    with pytest.raises(tuner.TuneError, match=r"(?s)y differed.*k reads a \(kernel.hip, line 1\)"):
        tuner.tune(subject, arch="cpu")


def test_a_baseline_is_unverified_until_another_configuration_agrees():
    for values, verified in (([32], False), ([32, 64], True)):
        study = tuner.tune(kernel("y[i] = 2 * x[i]"), arch="cpu", set={"B": values})
        study.export("best.json")
        assert json.loads(Path("best.json").read_text())["verified"] is verified
        assert ("unverified" in study.render()) is not verified


@pytest.mark.parametrize(
    ("code", "stateful"),
    [
        ("__device__ unsigned next;", True),
        ("__device__ unsigned next = 0;", True),
        ("__device__ int f() { static int calls = 0; return ++calls; }", True),
        ("__constant__ int a[2] = {1, 2}; __device__ const int b = 1;", False),
        ("static __device__ int f(int a = 1) { static __shared__ int s[4]; static constexpr int c = 1; }", False),
    ],
)
def test_a_kernel_with_a_memory_is_recognised(code, stateful):
    assert is_stateful(read_source(Path("k.hip"), text=code)) is stateful
