"""A whole program's draft follows its host code, and tunes as it is written."""

import re
import tomllib
from pathlib import Path

import pytest

import tuner

SCALE = """
__global__ void k(float* y, const float* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = 2 * x[i];
}
"""
UNGUARDED = "__global__ void k(float* a) { int i = blockIdx.x * blockDim.x + threadIdx.x; a[i] += i; }\n"
PAIR = "float *x, *y; cudaMalloc(&x, {0} * sizeof(float)); cudaMalloc((void**)&y, {0} * sizeof(*y));"


def draft(code, **options):
    Path("k.cu").write_text(code)
    section = tomllib.loads(tuner.init("k.cu", **{"arch": "cpu", **options}).read_text())
    return section, {each["name"]: each for each in section["kernel"]["arguments"]}


def assert_tunes(trials=3, **sizes):
    study = tuner.tune("k.toml", arch="cpu", trials=trials, set=sizes)
    assert len(study.ranked) == trials, study.render_failures()
    assert "verified against a baseline" in study.render()
    return study


@pytest.mark.parametrize(
    ("host", "grid", "length"),
    [
        ("int threads = 128, n = 32 * threads; ALLOCATE(n); k<<<n / threads, threads>>>(a);", "n // BLOCK", ["n"]),
        ("int threads = 128; ALLOCATE(32 * threads); k<<<32, threads>>>(a);", "4096 // BLOCK", [4096]),
        ("ALLOCATE(128 * 128); k<<<128, 128>>>(a);", "16384 // BLOCK", [16384]),
        ("int n = 128 * 32; ALLOCATE(n); k<<<n / 128, 128>>>(a);", "n // BLOCK", ["n"]),
        ("k<<<32, 128>>>(elsewhere());", "4096 // BLOCK", [4096]),
    ],
    ids=["size", "product", "equal", "number", "unallocated"],
)
def test_the_work_does_not_follow_the_block(host, grid, length):
    host = host.replace("ALLOCATE(", "cudaMalloc(&a, sizeof(float) * ")
    section, found = draft(f"{UNGUARDED}int main() {{ float* a; {host} }}")
    assert (section["kernel"]["grid"], found["a"]["length"]) == ([grid], length)
    assert section["constraints"] == [grid.replace("//", "%") + " == 0"]
    assert_tunes()


@pytest.mark.parametrize(
    ("before", "size"),
    [
        ("int n = 3000; if (argc > 1) n = atoi(argv[1]);", 3000),
        ("int n = argc > 1 ? atoi(argv[1]) : 3000;", 3000),
        ("int n = 0; if (argc > 1) n = atoi(argv[1]); else n = 3000;", 3000),
        ("int n; n = 3000; { int n = 7; n = 8; }", 3000),
        ("for (int n = 5; n < 9; ++n) {} int other = 1, n = 3000;", 3000),
        ("for (int n = 3000; n < 9000; n *= 2)", 3000),
        ("int n; for (n = 3000; n < 9000; n = 2 * n)", 3000),
        ("int n = atoi(argv[1]);", 2**20),
        ("int n = 0; std::cin >> n;", 2**20),
    ],
)
def test_a_size_has_the_programs_own_number(before, size):
    launch = f"{{ {PAIR.format('n')} k<<<(n + 255) / 256, 256>>>(y, x, n); }}"
    section, found = draft(f"{SCALE}int main(int argc, char** argv) {{ {before} {launch} }}")
    assert (section["sizes"], found["y"]["length"], found["n"]["value"]) == ({"n": size}, ["n"], "n")
    assert ("n is set only when the program runs" in Path("k.toml").read_text()) == (size != 3000)


@pytest.mark.parametrize(
    ("launch", "grid"),
    [
        ("int sides[2] = {128, 1}; k<<<(n + sides[0] - 1) / sides[0], sides[0]>>>", "(n + BLOCK - 1) // BLOCK"),
        ("int warps = 4; k<<<n / 32 / warps, 32 * warps>>>", "n // 32 // (BLOCK // 32)"),
        ("int lanes = n < 256 ? n : 256; k<<<n / lanes, lanes>>>", "n // (n if n < BLOCK else BLOCK)"),
        ("int best = 0; cudaOccupancyMaxPotentialBlockSize(0, &best, k); k<<<n / best, best>>>", "n // BLOCK"),
        ("auto chosen = &k; dim3 grid; grid.x = n / 64; chosen<<<grid, 64>>>", "n // BLOCK"),
        ("int blocks = plan(n); k<<<blocks, 64>>>", "ceil(n / BLOCK)"),
    ],
    ids=["array", "warps", "cap", "occupancy", "pointer", "unreadable"],
)
def test_the_grid_follows_the_block_however_it_is_written(launch, grid):
    helper = "void reserve(float** p, int count) { cudaMalloc(p, count * sizeof(float)); }\n"
    main = f"int n = 4096; float *x[2], *y; reserve(&x[i], n + 1); reserve(&y, n); {launch}(y, x[0], n);"
    section, found = draft(f"{SCALE}{helper}int main() {{ {main} }}")
    assert (section["kernel"]["grid"], section["sizes"], found["x"]["length"]) == ([grid], {"n": 4096}, ["n + 1"])
    assert ("the grid, in blocks, is a guess" in Path("k.toml").read_text()) == ("plan" in launch)
    assert_tunes()


def test_sizes_and_buffers_are_followed_through_callers():
    section, found = draft("""
        #include <cublasLt.h>
        #include <cublas_v2.h>
        #define WORDS 50
        static cublasLtHandle_t handle;
        typedef __nv_bfloat16 real;
        __global__ void k(real* out, const int* in, const real* table, int count, int width) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < count * width) out[i] = table[in[i / width] * width + i % width];
        }
        int blocks_for(int items, int each) { return (items + each - 1) / each; }
        template <class T> T* on_device(size_t count) { T* p; CHECK(cudaMalloc(&p, count * sizeof(T))); return p; }
        int* draw(int count, int limit) {
            int* drawn = new int[count];
            for (int i = 0; i < count; ++i) drawn[i] = rand() % limit;
            return drawn;
        }
        void look_up(real* a, const int* b, const real* c, int n, int d, int threads) {
            k<<<blocks_for(n * d, threads), threads>>>(a, b, c, n, d);
        }
        int main() {
            const int rows = 100, cols = 24, choices[] = {64, 128};
            std::vector<real> values(WORDS * cols);
            thrust::device_vector<real> vectors(values.size());
            real* result = on_device<real>(rows * cols);
            int *chosen = draw(rows, WORDS), *d_chosen;
            cudaMalloc(&d_chosen, 4 * rows);
            cudaMemcpy(d_chosen, chosen, 4 * rows, cudaMemcpyHostToDevice);
            timed(10, look_up, result, d_chosen, thrust::raw_pointer_cast(vectors.data()), rows, cols, choices[0]);
        }""")
    assert [found[name]["length"] for name in ("out", "in", "table")] == [["rows", "cols"], ["rows"], ["words", "cols"]]
    assert (found["in"]["range"], section["sizes"]) == ([0, "words"], {"rows": 100, "cols": 24, "words": 50})
    assert re.findall(r"Note: ([^.]*)", Path("k.toml").read_text()) == ["the program does not use BLOCK"]
    assert_tunes(words=60)
    assert tuner.compile("k.toml", "sm_90", compiler="nvrtc")[0].error == ""


def test_constants_that_the_kernel_counts_on_are_tuned():
    source = """const int SIDE = 16;
        static constexpr unsigned STEP = 4;
        __global__ void k(float* y, const float* x) {
            __shared__ float tile[SIDE][SIDE];
            const int width = gridDim.x * SIDE, at = blockIdx.y * SIDE * width + blockIdx.x * SIDE + threadIdx.x;
            for (int j = threadIdx.y; j < SIDE; j += STEP) tile[j][threadIdx.x] = x[at + j * width];
            for (int j = threadIdx.y; j < SIDE; j += STEP) y[at + j * width] = tile[j][threadIdx.x];
        }
        int main() { const int nx = 64, ny = 32; dim3 grid, block(SIDE, STEP, 1);
            grid.x = nx / SIDE; grid.y = ny / SIDE;"""
    section, found = draft(f"{source} {PAIR.format('nx * ny')} k<<<grid, block>>>(y, x); }}")
    assert (section["parameters"], found["y"]["length"]) == ({"SIDE": [8, 16, 32], "STEP": [2, 4, 8]}, ["ny", "nx"])
    with pytest.raises(tuner.InputError, match=r"k\.cu:(1 defines SIDE|2 defines STEP) itself"):
        assert_tunes(2, SIDE=[8], STEP=[2, 8]).export("best.h")
    Path("k.cu").write_text(re.sub(r".*(SIDE|STEP) = .*", r"#ifndef \1\n\g<0>\n#endif", Path("k.cu").read_text()))
    assert_tunes(2, SIDE=[8], STEP=[2, 8]).export("best.h")
    assert "#define SIDE 8" in Path("best.h").read_text()


def test_a_headers_constant_is_no_parameter():
    Path("tile.h").write_text("const int TILE = 2;\n")
    main = f"int main() {{ int n = 2048; {PAIR.format('n')} k<<<n / 64, 64>>>(y, x, n); }}"
    assert list(draft('#include "tile.h"' + SCALE.replace("2 *", "TILE *") + main)[0]["parameters"]) == ["BLOCK"]


def test_a_grid_that_the_kernel_strides_over_is_tuned():
    section, _ = draft(f"""
        __global__ void __launch_bounds__(128) k(float* y, const float* x, int n) {{
            const int step = blockDim.x * gridDim.x;
            for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) y[i] = x[i];
        }}
        int main() {{ int n = 5000; {PAIR.format("n")} k<<<40, 128>>>(y, x, n); }}""")
    assert section["parameters"] == {"BLOCK": [32, 64, 128], "GRID": [40, 256, 1024, 4096, 16384]}
    assert_tunes(GRID=[40, 256])


def test_a_templates_arguments_follow_the_launch():
    section, found = draft("""
        template <int THREADS, int COUNT, int RADIUS, class T> __global__ void k(T* y, const T* x) {
            for (int i = threadIdx.x; i < COUNT; i += THREADS)
                y[blockIdx.x * COUNT + i] = x[blockIdx.x * COUNT + i + 2 * RADIUS];
        }
        template <class R> void run(R* y, R* x, int n) { const int threads = 64, per_block = 2 * threads;
            k<threads, per_block, 3><<<n / per_block, threads>>>(y, x, n); }
        int main() { int n = 4096; double *x, *y; cudaMalloc(&x, 8 * (n + 6)); cudaMalloc(&y, 8 * n);
            run(y, x, n); }""")
    assert (section["kernel"]["entry"], found["x"]["length"]) == ("k<THREADS, 2 * THREADS, 3, double>", ["n + 6"])
    assert_tunes()


def test_the_build_settles_a_macro_with_several_definitions():
    sizes = "#ifdef LARGE\n#define COUNT 4096\n#else\n#define COUNT 512\n#endif\n"
    main = f"int main() {{ {PAIR.format('COUNT')} k<<<COUNT / 64, 64>>>(y, x, COUNT); }}"
    assert draft(sizes + SCALE + main, flags="-DLARGE")[0]["sizes"] == {"count": 4096}


@pytest.mark.parametrize(
    ("statement", "wanted"),
    [
        ("y[i] = logf(x[i])", {"x": {"range": [0.1, 1]}, "y": {"role": "out"}}),
        ("float sum = x[i] * x[i]; y[i] = sqrtf(sum + 1) * sqrtf(2.f)", {"x": {}, "y": {"role": "out"}}),
        ("if (i > 0 && i < n - 1) y[i] = x[i - 1] + x[i + 1]", {"x": {}, "y": {"role": "inout"}}),
    ],
    ids=["logarithm", "squares", "stencil"],
)
def test_data_and_roles_suit_the_kernel(statement, wanted):
    main = f"int main() {{ int n = 2048; {PAIR.format('n')} k<<<n / 64, 64>>>(y, x, n); }}"
    _, found = draft(SCALE.replace("if (i < n) y[i] = 2 * x[i]", statement) + main)
    assert {name: {key: found[name][key] for key in found[name].keys() & {"role", "range"}} for name in "xy"} == wanted
    assert_tunes(2)


def test_structs_are_read_from_the_host():
    _, found = draft("""
        struct Point { float x, y, z; };
        struct Job { Point* points; int count; float gain; };
        __global__ void k(Job job) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < job.count) job.points[i].y += job.gain * job.points[i].x;
        }
        int main() { Job job; job.count = 900; job.gain = 1.5f; cudaMalloc(&job.points, job.count * sizeof(Point));
            k<<<(job.count + 63) / 64, 64>>>(job); }""")
    points, count, gain = found["job"]["fields"]
    assert (points["type"], points["length"], count["value"], gain["value"]) == ("float32", ["count", 3], "count", 1.5)
    assert_tunes(2)


def test_each_line_that_needs_an_edit_is_named(tune):
    Path("k.cu").write_text("""
        __global__ void k(float* sums, const float* x, const int* row_start, int n, int mode) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            sums[blockIdx.x] = x[row_start[i + 1]] + mode;
        }
        int main(int argc, char** argv) { int n = 4096, blocks = n / 256; float* sums; int* starts;
            cudaMalloc(&sums, blocks * sizeof(float)); cudaMalloc(&starts, (n + 1) * sizeof(int));
            k<<<blocks, 256>>>(sums, load(), starts, n, atoi(argv[1])); }""")
    said = tune("init", "k.cu", "--arch", "cpu").stderr
    lines = Path("k.toml").read_text().splitlines()
    for name, note in {
        "sums": "sums changes with BLOCK",
        "x": "the length of x is a guess",
        "row_start": "row_start seems to hold indices",
        "mode": "the value of mode is a guess",
    }.items():
        (number,) = (at for at, line in enumerate(lines, 1) if f'name = "{name}"' in line)
        assert f"k.toml:{number}: {note}" in said


@pytest.mark.parametrize(("width", "count"), [("256", "n"), ("blockDim.x", "threads")], ids=["number", "size"])
def test_a_block_that_the_kernel_or_the_problem_fixes_is_not_tuned(tune, width, count):
    main = f"int n = 1024, threads = 256; {PAIR.format('n')} k<<<n / threads, threads>>>(y, x, {count});"
    Path("k.cu").write_text(f"{SCALE.replace('blockDim.x', width)}int main() {{ {main} }}")
    assert "nothing was found to tune" in tune("init", "k.cu", "--arch", "cpu").stderr


@pytest.mark.parametrize(
    ("count", "sizes"),
    [
        ("n * n", {"n": 1024}),
        ("n * m * 3", {"n": 1024, "m": 1024}),
        ("(1 << n)", {"n": 16}),
        ("(64 - n) * (1 << 20)", {"n": 32}),
    ],
)
def test_sizes_that_the_program_leaves_open_give_modest_buffers(count, sizes):
    main = f"int n = atoi(argv[1]), m = atoi(argv[2]); {PAIR.format(count)} k<<<{count} / 64, 64>>>(y, x, {count});"
    section, _ = draft(f"{SCALE}int main(int argc, char** argv) {{ {main} }}")
    assert (section["sizes"], section["kernel"]["grid"][0].endswith("// BLOCK")) == (sizes, True)


def test_host_code_that_calls_itself_ends():
    helpers = "".join(f"int f{at}(int n) {{ return f{at + 1}(n) + f{at + 1}(n + 1); }}\n" for at in range(30))
    run = "void run(float* a, int n) { run(a, n); k<<<f0(n), 64>>>(a); }"
    assert draft(f"{UNGUARDED}int f30(int n) {{ return f0(n); }}\n{helpers}{run}")[0]["kernel"]["block"] == ["BLOCK"]
