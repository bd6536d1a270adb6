import shutil
import tomllib
from pathlib import Path

import pytest

import tuner

HERE = Path(__file__).parent
KERNEL_TUNER_STYLE = """
__global__ void vector_add(float *c, float *a, float *b, int n) {
    int i = blockIdx.x * block_size_x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}
"""


def draft(code, **options):
    Path("k.hip").write_text(code)
    return tomllib.loads(tuner.init("k.hip", **options).read_text())


@pytest.mark.parametrize(
    ("source", "sizes"),
    [
        (HERE / "sources" / "program.cu", {"n": 5000}),
        (HERE.parents[1] / "docs" / "examples" / "transpose.hip", {"width": 128, "height": 64, "BLOCK_X": 16}),
    ],
    ids=["program", "transpose"],
)
def test_the_draft_runs_as_it_stands(source, sizes):
    study = tuner.tune(tuner.init(shutil.copy(source, ".")), arch="cpu", trials=2, set=sizes)
    assert len(study.ranked) == 2, study.render_failures()
    assert "verified against a baseline" in study.render()


def test_roles_follow_from_use_and_undefined_macros_become_parameters():
    section = draft(KERNEL_TUNER_STYLE)
    assert [each.get("role") for each in section["kernel"]["arguments"]] == ["out", None, None, None]
    assert section["kernel"]["block"] == list(section["parameters"]) == ["block_size_x"]


def test_what_cannot_be_guessed_is_named(tune):
    Path("k.cu").write_text("template <int DEPTH> __global__ void k(Cell* cells) { extern __shared__ int s[]; }")
    assert "FILL IN" in tune("init", "k.cu").stderr
    assert "kernel.shared, kernel.arguments.cells.type, parameters.DEPTH" in tune("k.toml", status=2).stderr


@pytest.mark.parametrize(
    ("scalars", "value", "rising"),
    [
        ("float hi, float lo", "x[0] * hi + lo", ["lo", "hi"]),
        ("float maxVal, float scale, float min_val", "x[0]", ["min_val", "scale", "maxVal"]),
        ("float a, float b", "fminf(fmaxf(x[0], b), a)", ["b", "a"]),
        ("float a, float b", "x[0] > a ? a : x[0] < b ? b : x[0]", ["b", "a"]),
        ("float alpha, double beta, float epsilon", "x[0]", ["epsilon", "alpha", "beta"]),
        ("int qmax, int qmin, int shift", "x[0]", ["shift", "qmin", "qmax"]),
    ],
)
def test_scalars_differ_and_lie_among_the_data(scalars, value, rising):
    section = draft(f"__global__ void k(int n, {scalars}, float* x) {{ x[0] = {value}; }}")
    guessed = {each["name"]: each.get("value") for each in section["kernel"]["arguments"]}
    low, high = (1, 100) if "int" in scalars else (0, 1)
    values = [low, *map(guessed.get, rising), high]
    assert values == sorted(set(values))
    assert guessed.get("epsilon", 0) < 1e-4


def test_a_define_that_would_defeat_an_export_is_named(tune):
    kernel = "__global__ void k(float* x) { x[0] = ITEMS * UNROLL; }"
    Path("k.hip").write_text(f"#ifndef UNROLL\n#define UNROLL 2\n#endif\n#define ITEMS 1\n{kernel}")
    said = tune("init", "k.hip").stderr
    assert "k.hip:4 defines ITEMS itself" in said
    assert "UNROLL" not in said


def test_it_never_overwrites():
    Path("k.toml").write_text("mine")
    with pytest.raises(tuner.InputError, match="exists"):
        draft(KERNEL_TUNER_STYLE)
    assert Path("k.toml").read_text() == "mine"


def test_one_of_several_kernels_must_be_named():
    code = KERNEL_TUNER_STYLE + "__global__ void clear(float4* v) { v[threadIdx.x] = {}; }"
    with pytest.raises(tuner.InputError, match="has the kernels vector_add, clear"):
        draft(code)
    (argument,) = draft(code, entry="clear")["kernel"]["arguments"]
    assert argument == {"name": "v", "type": "float32", "length": ["N", 4], "role": "out"}


def test_a_file_with_no_kernel_is_refused():
    with pytest.raises(tuner.InputError, match="no __global__ function"):
        draft("int main() {}")
    assert not Path("k.toml").exists()


def test_each_axis_covers_the_size_that_bounds_it():
    section = draft("""
        __global__ void fill(int rows, int cols, float* out) {
            int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
            if (row < rows && col < cols) out[row * cols + col] = 1;
        }""")
    assert section["kernel"]["grid"] == ["ceil(cols / BLOCK_X)", "ceil(rows / BLOCK_Y)"]
    assert section["kernel"]["arguments"][2]["length"] == ["rows", "cols"]


def test_a_default_that_nothing_uses_is_no_parameter():
    defaults = "".join(f"#ifndef block_size_{axis}\n#define block_size_{axis} 1\n#endif\n" for axis in "xyz")
    assert list(draft(defaults + KERNEL_TUNER_STYLE)["parameters"]) == ["block_size_x"]
    assert not tuner.compile("k.toml", "cpu")[0].error
