"""What `tune init` reads from sources as people write them."""

import tomllib
from pathlib import Path

import pytest
import toolchains

import tuner
from tuner.workloads.kernel.cpp.declarations import signatures
from tuner.workloads.kernel.cpp.source import read_source
from tuner.workloads.kernel.draft.outline import Outline
from tuner.workloads.kernel.draft.roles import Roles

PLAIN = """__global__ void k(float* y, const float* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = 2 * x[i];
}
"""
HELPERS = """
#define LOAD(p, i) __ldg(p + i)
#define PUT(p, i, v) p[i] = v
template <class T> __device__ void store(T* target, T value) { *target = value; }
__device__ float peek(float* from) { return from[0]; }
#define AT(p, i) (p[(i) * 2])
#define FIRST(p) AT(p, 0)
#define WIDE(v) (reinterpret_cast<float4*>(&(v))[0])
#define X(i) x[i]
__device__ float& cell_of(float* p, int i) { return p[i]; }
__device__ void bump(float& cell) { cell += 1; }
"""
ARCHS = ["cpu", "sm_90", pytest.param("gfx942", marks=pytest.mark.rocm)]


def draft(code, name="k.cu", **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(code)
    return tomllib.loads(tuner.init(name, **options).read_text())


def arguments(section):
    return {each.pop("name"): each for each in section["kernel"]["arguments"]}


@pytest.mark.parametrize(
    ("statement", "role"),
    [
        ("float* row = x + blockIdx.x * blockDim.x; y[i] = row[i]", "in"),
        ("y[i] = LOAD(x, i)", "in"),
        ("y[i] = peek(x + i) * peek(&x[i])", "in"),
        ("x += n; y[i] = *x * x[1] * *(x + 2)", "in"),
        ("y[i] = reinterpret_cast<float4*>(x)[i].x + ((float2*)x)[i].y", "in"),
        ("if (x != nullptr && i < n) y[i] = x ? x[i] : 0", "in"),
        ("auto* v = reinterpret_cast<const float4*>(x + i); y[i] = v->x", "in"),
        ("float v = x[i]; v = 2; y[i] = i & x[0] > 1", "in"),
        ("x[i] = y[i]", "out"),
        ("if (i < n) *x = 1; else *(x + i) = 2", "out"),
        ("float* row = &x[i * n]; row[0] = 1", "out"),
        ("PUT(x, i, y[i])", "out"),
        ("store<float>(x + i, 1); store(&x[i], 2.f); __stcs(x, 3.f)", "out"),
        ("reinterpret_cast<float4*>(x)[i] = {}; *(float2*)&x[i] = {}", "out"),
        ("float* p; p = i ? x : y; *p = 1", "out"),
        ("x[i] += 1", "inout"),
        ("x[i] = x[i + 1]", "inout"),
        ("atomicAdd(&x[i], 1.f)", "inout"),
        ("bump(x[i])", "inout"),
        ("float& cell = x[i]; cell *= 2", "inout"),
        ("mystery(x)", "inout"),
        ("AT(y, i) += AT(x, i)", "in"),
        ("AT(y, int(x[i])) = X(i)", "in"),
        ("AT(x, i) = 1; FIRST(x) = 2", "out"),
        ("WIDE(x[i]) = WIDE(y[i])", "out"),
        ("X(i) = 1", "out"),
        ("AT(x, i) += AT(y, i)", "inout"),
        ("atomicAdd(&AT(x, i), 1.f)", "inout"),
        ("cell_of(x, i) = 1", "inout"),
    ],
)
def test_a_pointers_role_follows_its_uses(statement, role):
    source = read_source(Path("k.cu"), text=f"{HELPERS}__global__ void k(float* x, float* y, int n) {{ {statement}; }}")
    assert Roles(Outline(source)).role("x", source.kernels[0].declaration.code) == role


@pytest.mark.parametrize("arch", ARCHS)
def test_the_compiler_gives_the_types(arch):
    code = """
        #include <cuda_fp16.h>
        #include <cstdint>
        #if 1 + 1 == 2
        typedef half real;
        #else
        typedef float real;
        #endif
        enum class Mode : short { plain };
        struct Gain { float low, high; };
        struct View { const real* data; int64_t length; Gain gain;
                      __device__ int f() { return 1; } static const int k = 1; };
        __constant__ double taps[3][2];
        __device__ int calls;
        __global__ void k(real* __restrict__ y, const float4* v, View view, uint2 shape, Mode mode, unsigned long n,
                          const float* bias = nullptr) { y[threadIdx.x] = view.data[0]; *y = taps[1][1]; calls = 1; }"""
    section = draft(code, arch=arch)
    found = arguments(section)
    assert [found[name].get("type") for name in found] == ["float16", "float32", None, "uint2", "int16", "uint64", None]
    assert (found["v"]["length"], found["bias"]) == (["n", 4], {"value": "null"})
    fields = found["view"]["fields"]
    assert [(each["name"], each.get("type")) for each in fields] == [
        ("data", "float16"),
        ("length", "int64"),
        ("gain", None),
    ]
    assert [each["name"] for each in fields[2]["fields"]] == ["low", "high"]
    assert section["kernel"]["symbols"] == [{"name": "taps", "type": "float64", "length": 6}]
    assert tuner.compile("k.toml", arch)[0].error == ""


@pytest.mark.parametrize(
    "call",
    [
        "k<<<grid, threads, bytes, stream>>>(d_y, d_x, rows, cols, 0.5f)",
        "hipLaunchKernelGGL(k, grid, dim3(threads), bytes, stream, d_y, d_x, rows, cols, 0.5f)",
    ],
    ids=["chevrons", "macro"],
)
def test_a_launch_gives_the_grid_the_sizes_and_the_lengths(call):
    section = draft(
        f"""
        #define ITEMS 2
        struct Pack {{ static constexpr int size = 4; }};
        __global__ void k(float* y, const float* x, int rows, int cols, float scale) {{
            extern __shared__ float staged[];
            const int c = (blockIdx.x * blockDim.x + threadIdx.x) * Pack::size;
            staged[threadIdx.x] = scale;
            for (int j = c; j < c + Pack::size && j < cols; ++j) y[blockIdx.y * cols + j] = x[j] * staged[threadIdx.x];
        }}
        int main() {{
            const int rows = 12, cols = 1 << 10, threads = 128;
            float *d_x, *d_y;
            cudaMalloc(&d_x, cols * sizeof(float));
            cudaMalloc((void**)&d_y, sizeof(float) * rows * cols);
            dim3 grid(ceil_div(cols, threads * Pack::size), static_cast<unsigned>(rows));
            size_t bytes = threads <= 32 ? 256 : threads * sizeof(float);
            {call};
        }}""",
        arch="cpu",
    )
    kernel, found = section["kernel"], arguments(section)
    assert (kernel["grid"], kernel["block"]) == (["ceil(cols / (BLOCK * 4))", "rows"], ["BLOCK"])
    assert kernel["shared"] == "256 if BLOCK <= 32 else BLOCK * 4"
    assert (found["y"]["length"], found["x"]["length"], found["scale"]["value"]) == (["rows", "cols"], ["cols"], 0.5)
    assert (section["sizes"], section["check"]) == ({"cols": 1024, "rows": 12}, {"baseline": {"BLOCK": 128}})
    study = tuner.tune("k.toml", arch="cpu", trials=3)
    assert len(study.ranked) == 3, study.render_failures()


def test_a_launch_in_a_macro_gives_the_template_arguments():
    section = draft("""
        namespace act { template <class T> __device__ T relu(const T& x) { return x > 0 ? x : 0; }
        template <class T, T (*F)(const T&), bool first, int VEC> __global__ void k(T* y, const T* x, int d) {
            const int token = blockIdx.x;
            for (int i = threadIdx.x; i < d; i += blockDim.x) y[token * d + i] = F(x[token * d + i]);
        } }
        #define LAUNCH(F, FIRST) int d = x.size(-1); long tokens = x.numel() / d; dim3 block(std::min(d, 1024)); \\
            act::k<scalar_t, F<scalar_t>, FIRST, 4><<<dim3(tokens), block>>>(y.data(), x.data(), d);
        void run(Tensor y, Tensor x) { LAUNCH(act::relu, true); }""")
    kernel = section["kernel"]
    assert kernel["entry"] == "act::k<float, act::relu<float>, true, VEC>"
    assert (kernel["grid"], kernel["block"]) == (["tokens"], ["min(d, BLOCK)"])
    assert arguments(section)["y"]["length"] == ["tokens", "d"]


def test_a_block_for_each_row_needs_no_launch():
    section = draft("""__global__ void k(float* y, const float* x, int cols, long row_stride) {
        const int row = blockIdx.x;
        for (int i = threadIdx.x; i < cols; i += blockDim.x) y[row * cols + i] = x[row * row_stride + i]; }""")
    found = arguments(section)
    assert (section["kernel"]["grid"], found["y"]["length"], found["row_stride"]["value"]) == (
        ["rows"],
        ["rows", "cols"],
        "cols",
    )


@pytest.mark.parametrize("arch", ARCHS)
def test_only_real_parameters_are_offered(arch):
    defaults = {
        "FP_NAN": 0,
        "filter_height": 17,
        "WARP_SIZE": 32,
        "USE_PAD": 1,
        "FAST": "true",
        "lanes": 1,
        "UNUSED": 3,
        "STAGES": 4,
    }
    code = "".join(f"#ifndef {name}\n#define {name} {value}\n#endif\n" for name, value in defaults.items())
    section = draft(
        f"""{code}
        __device__ int tile_index(int i) {{ return i * STAGES; }}
        template <bool PREFETCH> __global__ void k(float* y) {{
        #if lanes == 1
            const int tile_rows = 1;
        #elif lanes == 4
            const int tile_rows = 2;
        #endif
            y[tile_index(threadIdx.x)] = filter_height * WARP_SIZE * tile_rows * unroll_k
                + USE_PAD + FAST + PREFETCH;
        }}""",
        arch=arch,
    )
    switches = dict.fromkeys(["USE_PAD", "FAST", "PREFETCH"], [0, 1])  # noqa: RUF024
    others = {"lanes": [1, 4], "STAGES": [2, 4, 8], "unroll_k": [1, 2, 4], "BLOCK": [64, 128, 256, 512, 1024]}
    assert section["parameters"] == switches | others


@pytest.mark.parametrize(
    "before",
    [
        "#if 0\n__global__ void k(double* old) {}\n__global__ void other() {}\n#endif\n",
        "int main() {\n#ifdef A\nif (1) {\n#else\nif (0) {\n#endif\n}\n}\n",
        "#define ALIGN(n) __attribute__((aligned(n)))\nstruct ALIGN(16) V { float a; };\n"
        "__device__ V v;\nint main() {}\n",
    ],
    ids=["dead", "braces", "struct"],
)
def test_what_the_preprocessor_would_settle_does_not_mislead(before):
    assert list(arguments(draft(before + PLAIN, arch="cpu"))) == ["y", "x", "n"]
    assert tuner.compile("k.toml", "cpu")[0].error == ""


def test_macros_may_stand_before_a_kernels_name():
    (found,) = signatures("__global__ void BOUNDS(256, 2) k(float* y) { }")
    assert (found.name, len(found.parameters)) == ("k", 1)


def test_a_kernel_that_a_macro_writes_is_found_by_name():
    code = "#define MAKE(name, T) __global__ void name(T* y, const T* x) { *y = *x; }\nMAKE(copy, double)\n"
    assert [each["type"] for each in arguments(draft(code, entry="copy")).values()] == ["float64"] * 2


def test_the_projects_headers_are_found():
    toolchains.nvcc()
    for name, text in {
        ".git/HEAD": "",
        "include/lib/real.h": '#include "deep.h"',
        "src/core/deep.h": "typedef double real;",
    }.items():
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text(text)
    section = draft("#include <lib/real.h>\n" + PLAIN.replace("float", "real"), "src/gpu/k.cu")
    assert section["kernel"]["include"] == ["../../include", "../core"]
    assert arguments(section)["y"]["type"] == "float64"


def test_a_source_that_does_not_compile_is_read_as_text(tune):
    Path("k.cu").write_text("#include <absent.h>\n" + PLAIN.replace("2 *", "tile_size *"))
    assert "absent.h" in tune("init", "k.cu", "--arch", "cpu").stderr
    assert list(tomllib.loads(Path("k.toml").read_text())["parameters"]) == ["tile_size", "BLOCK"]


def test_the_entry_may_give_the_template_arguments():
    code = "template <class T, int UNROLL> __global__ void k(T* y) { y[threadIdx.x] = UNROLL; }"
    section = draft(code, entry="k<double, 8>")
    assert (section["kernel"]["entry"], section["parameters"]["UNROLL"]) == ("k<double, UNROLL>", [4, 8, 16])


def test_a_template_that_enables_a_function_hides_nothing():
    enabled = "template <class T, std::enable_if_t<std::is_integral<T>::value && (1 > 0), int> = 0>\n"
    code = f"#include <iostream>\n#include <type_traits>\n{enabled}__device__ T f(T a) {{ return a; }}\n"
    code += f"void say() {{ std::cout << 1; }}\n{enabled}__global__ void k(T* y) {{ *y = f(1); }}\nint main() {{}}"
    assert draft(code, entry="k<int>", arch="cpu")["kernel"]["entry"] == "k<int>"
    assert tuner.compile("k.toml", "cpu")[0].error == ""


@pytest.mark.parametrize("last", ["template __global__ void k<half2>(half2*, bool);", ""], ids=["given", "tried"])
def test_a_templates_type_is_one_that_compiles(last):
    code = "#include <cuda_fp16.h>\n// For half2.\ntypedef half2 pair;\n"
    section = draft(f"{code}template <class T> __global__ void k(T* y, bool b) {{ *y = __hmul2(*y, *y); }}\n{last}")
    assert (section["kernel"]["entry"], arguments(section)["b"]) == ("k<half2>", {"type": "uint8", "value": 1})
    assert "does not compile" not in Path("k.toml").read_text()


def test_division_is_as_in_c_and_traits_follow_the_block():
    section = draft(
        """
        template <int N> struct Traits { static constexpr int threads = N; };
        struct Twice { __device__ float operator()(float v) const { return 2 * v; } };
        struct Base { int n; };
        struct Problem : public Base { float* y; void* unused; };
        template <class K, class F> __global__ void k(Problem p, float step, F f) {
            const int i = blockIdx.x * K::threads + threadIdx.x;
            if (i < p.n) p.y[i] = f(p.y[i]) * step;
        }
        float width = 1600;
        void run(Problem p) { float step = 0.5f * width / p.n;
            k<Traits<128>, Twice><<<(p.n + 127) / 128, 128>>>(p, step, {});
        }
        """,
        arch="cpu",
    )
    kernel, found = section["kernel"], arguments(section)
    assert (kernel["entry"], kernel["grid"]) == ("k<Traits<BLOCK>, Twice>", ["(n + (BLOCK - 1)) // BLOCK"])
    assert (found["step"]["value"], found["p"]["fields"][2]["value"]) == ("0.5 * width / n", "null")
    study = tuner.tune("k.toml", arch="cpu", trials=2, set={"n": 1000})
    assert len(study.ranked) == 2, study.render_failures()


def test_unknown_traits_are_left_open_and_the_struct_is_still_read():
    code = "struct P { using index = unsigned; index n; float* y; };\n"
    section = draft(code + "template <class K> __global__ void k(P p) { p.y[threadIdx.x] = K::value * p.n; }")
    assert section["kernel"]["entry"] == "FILL IN"
    assert [each["type"] for each in arguments(section)["p"]["fields"]] == ["uint32", "float32"]


def test_a_macro_may_mark_a_kernel_or_paste_its_name():
    marked = draft('#define KERNEL extern "C" __global__\n' + PLAIN.replace("__global__", "KERNEL"))
    assert arguments(marked)["y"]["role"] == "out"
    pasted = draft("#define MAKE(T) __global__ void set_##T(T* y) { *y = 1; }\nMAKE(int)", "b.cu", entry="set_int")
    assert arguments(pasted)["argument1"]["type"] == "int32"


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize("by_toolchain", [False, True])
def test_an_overload_is_named_by_its_parameters(arch, by_toolchain, monkeypatch):
    section = draft(PLAIN + PLAIN.replace("float", "double"), arch="cpu")
    assert section["kernel"]["entry"] == "k(float*, const float*, int)"
    paths = {"sm_90": toolchains.nvcc, "gfx942": lambda: toolchains.hipcc(monkeypatch), "cpu": lambda: "auto"}
    compiler = paths[arch]() if by_toolchain else "rtc"
    assert tuner.compile("k.toml", arch, compiler=compiler)[0].error == ""
    Path("k.toml").write_text(Path("k.toml").read_text().replace("(float*, const float*, int)", ""))
    assert 'like entry = "k(float*, const float*, int)"' in tuner.compile("k.toml", arch, compiler=compiler)[0].error
