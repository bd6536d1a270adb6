"""Ordinary sources work unchanged on every backend."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest

import tuner
from tuner.workloads.kernel.cpp.declarations import Parameter, signatures
from tuner.workloads.kernel.cpp.portable import adapt
from tuner.workloads.kernel.cpp.source import read_source

SOURCES = Path(__file__).parent / "sources"
COMPILERS = ["cpu", "sm_90", pytest.param("gfx942", marks=pytest.mark.rocm)]
X, Y = np.random.default_rng(0).uniform(-1, 1, (2, 1024)).astype(np.float32)


def library_reference(**given):
    staged = (given["in"] * np.float16(given["scale"])).astype(np.float32)
    other = staged.reshape(-1, 2)[:, ::-1].ravel()
    return 2 * other + 1 + 4 * (np.sqrt(np.abs(2 * other + 1)) + 1) + 3 + other


PROGRAM = tuner.Kernel(
    SOURCES / "program.cu",
    arguments=[X.size, 2.5, X, Y],
    parameters={"BLOCK": [64, 128]},
    grid="n // BLOCK",
    block="BLOCK",
    inouts="y",
    reference=lambda a, x, y: a * x + y,
    flags=["-O3 --use_fast_math", "-std=c++11"],
)
LIBRARY = tuner.Kernel(
    SOURCES / "library.hip",
    entry="library<Real, STEP>",
    arguments=[Y, X.astype(np.float16), 0.5, X.size],
    parameters={"Real": ["float", "double"], "STEP": [2]},
    grid="n // 128",
    block=128,
    shared=4 * 128,
    outputs="out",
    reference=library_reference,
)


def small(code):
    return tuner.Kernel(code, arguments=[Y], parameters={"B": [32]}, grid=1, block="B", outputs="y")


@pytest.mark.parametrize("kernel", [PROGRAM, LIBRARY], ids=["program", "library"])
def test_gives_right_results(kernel, arch):
    study = tuner.tune(kernel, arch=arch)
    assert len(study.ranked) == 2, study.render_failures()


@pytest.mark.parametrize("target", COMPILERS[1:])
def test_compiles_for_gpus(target):
    assert [tuner.compile(kernel, target)[0].error for kernel in (PROGRAM, LIBRARY)] == ["", ""]


@pytest.mark.parametrize("target", COMPILERS)
def test_errors_name_the_users_file_and_line(target):
    Path("lib").mkdir()
    Path("lib/block.h").write_text("#include <cuda_runtime.h>\n\n__device__ float f() { return missing; }\n")
    code = "int main() {\n return 0;\n}\n#include <block.h>\n__global__ void k(float* y) { *y = absent; }\n"
    Path("k.cu").write_text(code)
    (variant,) = tuner.compile(dataclasses.replace(small("k.cu"), flags=["-Ilib"]), target)
    lines = [line.replace("(", ":").replace(")", "") for line in variant.error.splitlines() if "error" in line]
    assert lines[0].startswith("lib/block.h:3:")
    assert lines[1].startswith("k.cu:5:")
    assert "/tmp" not in variant.error


@pytest.mark.parametrize("target", COMPILERS)
def test_arguments_must_match_the_signature(target):
    (variant,) = tuner.compile(small("__global__ void k(double* y) { *y = 1; }"), target)
    assert variant.error.endswith("its parameter 1 cannot take y, a buffer of float32")


@pytest.mark.parametrize(
    ("before", "statement", "name"),
    [
        ("", 'asm("exit;");', "asm"),
        ("", "__builtin_amdgcn_s_sleep(1);", "__builtin_amdgcn_s_sleep"),
        ("#include <mma.h>", "", "mma.h"),
        ("#include <hip/hip_cooperative_groups.h>", "", "hip/hip_cooperative_groups.h"),
    ],
)
def test_cpu_refuses_by_name(before, statement, name):
    (variant,) = tuner.compile(small(f"{before}\n__global__ void k(float* y) {{ {statement} }}"), "cpu")
    assert f"the cpu backend cannot run {name}" in variant.error


def test_host_code_goes_and_lines_stay():
    source = read_source(SOURCES / "program.cu")
    (before,), (after,) = source.files.values(), adapt(source, "hip", {"BLOCK"}).values()
    assert [word for word in ("<<<", "Timer", "Clock", "iostream", "define BLOCK") if word in after] == []
    for kept in ("OFFSETS", "struct Pair", "constexpr int twice", "INLINE float axpy", "#ifdef VERBOSE", "#endif"):
        assert before[: before.index(kept)].count("\n") == after[: after.index(kept)].count("\n")


def test_a_file_of_device_code_is_left_alone():
    text = "inline float helper(float x) { return x; }\n__global__ void k(float* y) { *y = helper(1); }\n"
    assert adapt(read_source(Path("k.hip"), text=text), "cuda", ()) == {"k.hip": text}


def test_signatures():
    (found,) = signatures("""
        // __global__ void commented(int a) {}
        __global__ void declared(int a);
        namespace a { extern "C" { namespace b {} }
        template <class T, int N = 4> static __global__ void __launch_bounds__(N * (1 + 1))
        k(const Pair<T, 2> *__restrict__ in, unsigned long long n, float out[], T* const) { }
        }""")
    assert found.qualified_name == "a::k"
    assert found.template == (Parameter("T", "class"), Parameter("N", "int", default="4"))
    assert found.parameters == (
        Parameter("in", "Pair<T, 2>", pointer=True, const=True),
        Parameter("n", "unsigned long long"),
        Parameter("out", "float", pointer=True),
        Parameter("argument4", "T", pointer=True),
    )


@pytest.mark.parametrize("arch", COMPILERS)
@pytest.mark.parametrize(
    ("lines", "flags", "active"),
    [
        ("#include <cassert>", [], True),
        ("#include <cassert>", ["-DNDEBUG"], False),
        ("#define NDEBUG\n#include <assert.h>", [], False),
        ("#include <cassert>\n#undef NDEBUG\n#include <cassert>", ["-DNDEBUG"], True),
    ],
)
def test_assert_follows_ndebug(arch, lines, flags, active):
    def error(condition):
        code = f"{lines}\n__global__ void k(float* y) {{ assert({condition}); y[0] = B; }}"
        return tuner.compile(dataclasses.replace(small(code), flags=flags), arch)[0].error

    assert not error("y")
    assert bool(error("undeclared")) == active


def test_a_specialisation_is_no_kernel_of_its_own():
    text = "template <class T> __global__ void k(T* y) {}\ntemplate <> __global__ void k<__half>(__half* y) {}"
    assert [each.name for each in signatures(text)] == ["k"]
