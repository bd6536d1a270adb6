"""A draft says what it did not read from the source, and refuses the sizes that its launch would not cover."""

import tomllib
from pathlib import Path

import pytest

import tuner

INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
ADD = f"{INDEX} if (i < n) y[i] += x[i];"


@pytest.fixture
def draft(tune):
    def drafted(body, launch, before=""):
        Path("k.cu").write_text(
            f"""{before}
            __global__ void k(float* y, float* x, int n, float gain) {{ {body} }}
            int main() {{ int n = 256; float *x, *y, gain = 1.5f; cudaMalloc(&x, 4 * n); cudaMalloc(&y, 4 * n);
                {launch}(y, x, n, gain); }}"""
        )
        said = tune("init", "k.cu", "--arch", "cpu").stderr
        return tomllib.loads(Path("k.toml").read_text()), said

    return drafted


def test_a_fixed_grid_with_a_thread_for_each_element_follows_the_size(draft):
    section, said = draft(ADD, "int groups = 2; k<<<groups, 128>>>")
    assert (section["kernel"]["grid"], section["sizes"]) == (["ceil(n / BLOCK)"], {"n": 256})
    assert "the program's grid is fixed" in said
    assert '# bytes = "n * 12"' in Path("k.toml").read_text()
    Path("add.py").write_text("def add(y, x):\n    return y + x\n")
    Path("k.toml").write_text(Path("k.toml").read_text().replace("baseline = {", 'numpy = "add.py:add"\n# {'))
    study = tuner.tune("k.toml", arch="cpu", trials=2, set={"n": 5000})
    assert len(study.ranked) == 2, study.render_failures()


@pytest.mark.parametrize(
    "body",
    [
        f"{INDEX} y[2 * i] = x[i]; y[2 * i + 1] = x[i];",
        f"{INDEX} for (int j = 2 * i; j < 2 * i + 2 && j < n; ++j) y[j] = x[j];",
        f"{INDEX} if (2 * i < n) for (int j = 0; j < n; ++j) y[2 * i] += x[j];",
    ],
    ids=["unguarded", "pairs", "also looped over"],
)
def test_a_size_that_the_grid_does_not_follow_keeps_its_value(draft, body):
    _, said = draft(body, "k<<<2, 64>>>")
    assert "the grid does not follow n" in said
    assert len(tuner.tune("k.toml", arch="cpu", trials=2).ranked) == 2
    with pytest.raises(tuner.InputError, match="grid_does_not_follow_n"):
        tuner.tune("k.toml", arch="cpu", set={"n": 512})


def test_a_size_that_a_loop_covers_is_free(draft):
    section, _ = draft("for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i];", "k<<<1, 64>>>")
    assert "constraints" not in section


def test_a_draft_with_no_check_says_why(draft):
    section, said = draft(f"{INDEX} assert(x[i] < 2);", "k<<<n / 64, 64>>>", "#include <cassert>")
    assert section["check"] == {}
    assert 'nothing is verified. Give each output role = "out"' in said


def test_each_variable_of_a_declaration_is_a_symbol_and_a_guess(draft):
    before = "__constant__ float low, taps[2], given = 2, high;"
    section, said = draft(f"{INDEX} y[i] = low + high * x[i] + given * taps[1];", "k<<<n / 64, 64>>>", before)
    assert [each["name"] for each in section["kernel"]["symbols"]] == ["low", "taps", "high"]
    for guess in ("value of low is a guess", "value of high is a guess", "data of taps are a guess"):
        assert guess in said


def test_a_replaced_factor_is_a_guess(draft):
    _, said = draft(f"{INDEX} y[i] = gain * x[i];", "gain = 1; k<<<n / 64, 64>>>")
    assert "the value of gain is a guess, since the program's own would hide a term" in said


def test_a_launch_out_of_a_table_is_a_guess_with_the_kernels_axes(draft):
    body = f"{INDEX} y[i + n * (blockIdx.y * blockDim.y + threadIdx.y)] = x[i];"
    section, said = draft(body, "k<<<grids[a][b], blocks[a][b]>>>", "dim3 grids[2][2], blocks[2][2]; int a, b;")
    assert (len(section["kernel"]["grid"]), section["kernel"]["block"]) == (2, ["BLOCK_X", "BLOCK_Y"])
    assert "the grid, in blocks, is a guess" in said
    assert "the block is a guess" in said


def test_the_block_has_the_name_of_the_programs_macro(draft):
    section, said = draft(ADD, "k<<<(n + LANES - 1) / LANES, LANES>>>", "#ifndef LANES\n#define LANES 128\n#endif")
    assert said == "Wrote k.toml. Run: tune k.toml\n"
    assert section["check"] == {"baseline": {"LANES": 128}}
    tuner.tune("k.toml", arch="cpu", set={"LANES": [64]}).export("best.h")
    assert "#define LANES 64" in Path("best.h").read_text()


def test_a_warps_size_is_not_the_name_of_the_block(draft):
    section, _ = draft(f"{INDEX} y[i] = x[i / WARP_SIZE];", "k<<<n / WARP_SIZE, WARP_SIZE>>>", "#define WARP_SIZE 32")
    assert "WARP_SIZE" not in section["parameters"]


def test_the_launch_that_must_use_a_new_name_is_named(draft):
    _, said = draft(ADD, "int threads = 64;\nk<<<n / threads, threads>>>", "/* Two\nlines. */")
    assert "the program does not use BLOCK. To apply an export, edit the launch at k.cu:6 " in said


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        (f"{INDEX} y[i] += x[i + 1];", "reads past the end of an input"),
        (f"{INDEX} if (i < 9) y[i] = x[i];", "handles these sizes.*otherwise it hides the fault"),
    ],
    ids=["read", "unwritten"],
)
def test_a_faulty_baseline_is_explained(draft, body, advice):
    draft(body, "k<<<n / 64, 64>>>")
    with pytest.raises(tuner.InputError, match=advice):
        tuner.tune("k.toml", arch="cpu", trials=1)
