"""The default tolerance passes right kernels and fails wrong ones, whatever the data."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from own_kernels.in_process import measured, passing

import tuner

RIGHT = FORWARDS, BACKWARDS, FUSED = range(3)
WRONG = SKIPPED_TAIL, DROPPED_TERM, WRONG_INDEX = range(3, 6)
C_TYPES = {"float16": ("__half", "float"), "float32": ("float", "float"), "float64": ("double", "double")}
DOT = """
#include <hip/hip_fp16.h>
__global__ void dot(%(T)s* y, const %(T)s* a, const %(T)s* b, const bool* live,
                    int n, int terms, int update, double alpha, double mask, int way) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n - 4 * (way == 3)) return;
    %(S)s sum = 0;
    for (int step = way == 4; step < terms; ++step) {
        const int k = way == 1 ? terms - 1 - step : step;
        const %(S)s left = a[i * terms + k], right = b[way == 5 ? (k + 1) %% terms : k];
        sum = way == 2 ? fma(left, right, sum) : sum + left * right;
    }
    y[i] = (update ? %(S)s(y[i]) : 0) + %(S)s(alpha) * sum + (live[i] ? 0 : %(S)s(mask));
}"""
DRAWS = {
    "uniform": lambda rng, shape: rng.uniform(-1, 1, shape),
    "normal": lambda rng, shape: rng.normal(size=shape),
    "positive": lambda rng, shape: rng.uniform(0.5, 1, shape),
    "sparse": lambda rng, shape: rng.normal(size=shape) * (rng.random(shape) < (0.3 if len(shape) > 1 else 1)),
}


@st.composite
def dots(draw):
    dtype = draw(st.sampled_from(list(C_TYPES)))
    half, rng = dtype == "float16", np.random.default_rng(draw(st.integers(0, 2**16)))
    n, terms = draw(st.sampled_from([65, 1000, 5003])), draw(st.sampled_from([3, 8] if half else [3, 32, 300]))
    scale = draw(st.sampled_from([0.1, 1, 4] if half else [1e-9, 1e-3, 1, 1e3, 3e4]))
    make = DRAWS[draw(st.sampled_from(list(DRAWS)))]
    a, b = ((scale * make(rng, shape)).astype(dtype) for shape in ((n, terms), (terms,)))
    b[0], b[1] = scale, scale / 2  # The faults touch a term that counts.
    a[-1] = a[-2] = a[0] = scale
    live = rng.random(n) < draw(st.sampled_from([1, 0.4, 0.05]))
    live[:12] = live[-4:] = True
    mask = -3e4 if half else -draw(st.sampled_from([1e6, 1e9])) * max(1, scale**2)
    alpha = draw(st.sampled_from([None, 1] if half else [None, 1, 1e-2, 1e-4]))
    y = (scale**2 * rng.uniform(-1, 1, n)).astype(dtype)
    right = (alpha or 1) * (a.astype(np.longdouble) @ b.astype(np.longdouble)) + np.where(live, 0, mask)
    return tuner.Kernel(
        DOT % dict(zip("TS", C_TYPES[dtype], strict=True)),
        arguments=[y, a, b, live, n, terms, int(bool(alpha)), alpha or 1, mask, "WAY"],
        parameters={"WAY": [*RIGHT, *WRONG]},
        grid=-(-n // 64),
        block=64,
        cache="warm",
        inouts=["y"] if alpha else [],
        expected={"y": (right + (y if alpha else 0)).astype(float)},
    )


@settings(max_examples=200)
@given(dots())
def test_planted_faults_fail_and_right_kernels_pass(kernel):
    assert passing(kernel) == list(RIGHT)


def pointwise(body, x, right, ways=(0, 1), **more):
    code = f"""__global__ void k(float* y, const float* x, int way) {{
        const int i = blockIdx.x * 64 + threadIdx.x; const float v = x[i]; {body}; }}"""
    x = np.asarray(x, np.float32)
    return tuner.Kernel(
        code,
        arguments=[more.pop("y", np.zeros_like(x)), x, "WAY"],
        parameters={"WAY": ways},
        grid=x.size // 64,
        block=64,
        cache="warm",
        expected={"y": right},
        **more,
    )


X = np.random.default_rng(0).uniform(-1, 1, 4096).astype(np.float32).astype(float)
INDEX = np.arange(X.size)
GELU = 4 * X * (1 + np.tanh(0.7978845608 * (8 * X + 0.044715 * (8 * X) ** 3)))


@pytest.mark.parametrize(
    ("large", "right"),
    [
        ("-1e9f", -1e9),
        ("-100.f", -100),
        ("-3.4e38f", -3.4e38),
        ("-INFINITY", -np.inf),
        ("v - 1e4f", X - 1e4),
        ("-1e7f * i", -1e7 * INDEX),
        ("1e9f * v", 1e9 * X),
    ],
)
def test_large_values_do_not_loosen_the_tolerance_for_the_others(large, right):
    body = f"y[i] = i % 8 ? {large} : v * (way ? 0.1251f : 0.125f)"
    assert passing(pointwise(body, X, np.where(INDEX % 8, right, X / 8))) == [0]


def test_a_mask_does_not_loosen_the_tolerance_for_zeros():
    assert passing(pointwise("y[i] = v > 0 ? -1e9f : 0.01f * way", X, np.where(X > 0, -1e9, 0))) == [0]


@pytest.mark.parametrize(
    ("body", "right"),
    [
        ("y[i] = 4 * v * (1 + tanhf(0.7978845608f * (8 * v + 0.044715f * 512 * v * v * v)))", GELU),
        ("y[i] = i % 4 ? v : (v + 0.7f) * 3 - 3 * v - 2.1f", np.where(INDEX % 4, X, (X + 0.7) * 3 - 3 * X - 2.1)),
        ("y[i] = i % 64 ? (v + 0.7f) * 3 - 3 * v - 2.1f : v", np.where(INDEX % 64, (X + 0.7) * 3 - 3 * X - 2.1, X)),
        ("y[i] = logf(1 + expf(12 * v))", np.log1p(np.exp(12 * X))),
    ],
    ids=["saturating", "some zeros", "mostly zeros", "softplus"],
)
def test_results_that_cancel_to_nothing_pass(body, right):
    assert passing(pointwise(body, X, right, ways=[0])) == [0]


def test_an_update_in_many_small_parts_passes_and_one_with_a_part_missing_fails():
    y = X[::-1].astype(np.float32)
    kernel = pointwise("for (int k = way; k < 32; ++k) y[i] += 1e-4f * v", X, y + 32e-4 * X, y=y, inouts="y")
    assert passing(kernel) == [0]


def test_small_values_that_are_no_rounding_errors_are_checked():
    x = np.where(INDEX, 3 * X, 20).astype(np.float32).astype(float)
    assert passing(pointwise("y[i] = way && i >= 2048 ? 0 : expf(v - 20)", x, np.exp(x - 20))) == [0]


@pytest.mark.parametrize("cancelling", [8, 64])
def test_sums_that_cancel_pass_in_any_order_and_not_with_a_term_missing(cancelling):
    x = X.reshape(64, 64).copy()
    x[:cancelling] -= x[:cancelling].mean(1, keepdims=True)
    body = "float s = 0; for (int k = way == 2; k < 64; ++k) s += x[i / 64 * 64 + (way ? k : 63 - k)]; y[i] = s"
    right = x.astype(np.float32).sum(1, float).repeat(64)
    assert passing(pointwise(body, x.ravel(), right, ways=[0, 1, 2])) == [0, 1]


def test_a_small_change_is_judged_alike_in_place_and_into_another_buffer():
    assert passing(pointwise("y[i] = way ? v : v - 1e-5f * x[4095 - i]", X, X - 1e-5 * X[::-1])) == [0]
    body = "y[i] = 30 * (1 - 2 / (expf(y[i] / 15) + 1))"
    x = (4 * X).astype(np.float32)
    assert passing(pointwise(body, x[:64], 30 * np.tanh(x[:64] / 30.0), ways=[0], y=x[:64], inouts="y")) == [0]


def test_a_given_tolerance_is_taken_as_it_is():
    y = X[::-1].astype(np.float32)
    kernel = pointwise("y[i] += (way ? 0.0101f : 0.01f) * v", X, y + 0.01 * X, y=y, inouts="y", atol=1e-3)
    assert passing(kernel) == [0, 1]


@pytest.mark.parametrize(
    ("fault", "details"),
    [
        (
            "y[i] = i == 70 ? 0.5f : i == 200 ? 9 : v",
            "2 of 4,096 elements differ; the first is y[1, 6] = 0.5, not 70.0; "
            "the largest error is 191 at y[3, 8], against a tolerance of 0.03",
        ),
        ("if (i < 4000) y[i] = v", "96 of 4,096 elements differ; the first is y[62, 32] = nan, not 4000.0; y["),
    ],
)
def test_a_wrong_result_is_described(arch, fault, details):
    index = INDEX.reshape(64, 64)
    study = tuner.tune(pointwise(f"y[i] = v; if (way) {{ y[i] = NAN; {fault}; }}", index, index, atol=0.01), arch=arch)
    assert details in study.render_failures()


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "int64"])
def test_wrong_integers_are_described(dtype):
    x = (np.arange(67) - 30).astype(dtype)
    code = f"""__global__ void k({dtype}_t* y, const {dtype}_t* x, int way) {{
        const int i = threadIdx.x; y[i] = x[i] + (way && i == 33) + 5 * (way && i == 66); }}"""
    kernel = tuner.Kernel(code, arguments=[x, x, "W"], parameters={"W": [0, 1]}, grid=1, block=67, expected={"y": x})
    assert measured(kernel)[1,].reason.splitlines()[1] == (
        "2 of 67 elements differ; the first is y[33] = 4, not 3; "
        "the largest error is 5 at y[66], against a tolerance of 0"
    )
