"""Makes HIP and CUDA files fit a compiler that they were not written for. Every line keeps its number.

A *dialect* is a backend, for its own compiler, or else the toolchain `nvcc` or `hipcc`.
"""

import functools
import re
from collections.abc import Collection

from tuner.workloads.kernel.cpp.declarations import declarations, directives, spaces, without_literals
from tuner.workloads.kernel.cpp.pins import constants, redefined
from tuner.workloads.kernel.cpp.source import INCLUDE_LINE, Source

_LANGUAGE = """hip/hip_runtime.h hip/hip_runtime_api.h hip/hip_vector_types.h hip/device_functions.h hip_runtime.h
    hip/math_functions.h cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h device_functions.h
    vector_types.h vector_functions.h math_functions.h"""
_HOST_LIBRARY = """chrono ctime filesystem fstream functional iomanip iostream iterator map memory mutex numeric
    ostream random set sstream stdexcept string thread unordered_map vector getopt.h omp.h sys/time.h time.h unistd.h
    cuda_profiler_api.h helper_cuda.h helper_functions.h cublas_v2.h cublasLt.h cudnn.h cufft.h curand.h cusolverDn.h
    cusparse.h nccl.h nvml.h nvToolsExt.h nvtx3/nvToolsExt.h hipblas/hipblas.h hipblaslt/hipblaslt.h hipfft/hipfft.h
    hipsparse/hipsparse.h rccl/rccl.h rocblas/rocblas.h"""
_HOST_ALONE = "array atomic bitset complex deque exception list optional queue string_view tuple unordered_set variant"
_BASIC = "cinttypes cstddef cstdint cstdio cstdlib cstring inttypes.h stdbool.h stddef.h stdint.h stdio.h stdlib.h"

_EVERYWHERE = dict.fromkeys([*_LANGUAGE.split(), *_HOST_LIBRARY.split()], "")
_ON_GPUS = {
    **_EVERYWHERE,
    **dict.fromkeys(_HOST_ALONE.split(), ""),
    **dict.fromkeys([*_BASIC.split(), "string.h"], "cstdint"),
    **dict.fromkeys(["assert.h", "cassert"], "cassert"),
    "limits.h": "climits",
    "float.h": "cfloat",
    "math.h": "cmath",
    **dict.fromkeys(["algorithm", "limits", "type_traits", "utility"], "tune_std.h"),
}
_HIP_VECTORS = {"hip/hip_runtime.h": "hip_vectors.h", "hip/hip_vector_types.h": "hip_vectors.h"}
_HALF = ("cuda_fp16.h", "hip/hip_fp16.h")
_BFLOAT = ("cuda_bf16.h", "hip/hip_bf16.h")
_GROUPS = ("cooperative_groups.h", "hip/hip_cooperative_groups.h")
_PAIRS = (_HALF, _BFLOAT, _GROUPS)
_HIP_ON_CUDA = {**_HIP_VECTORS, **{hip: cuda for cuda, hip in _PAIRS}}
_TOOLCHAINS = ("nvcc", "hipcc")
_NARROW_ON_THE_HOST = {
    **dict.fromkeys(_HALF, "cpu_half.h"),
    **dict.fromkeys([*_BFLOAT, "hip/hip_bfloat16.h"], "cpu_bfloat16.h"),
    **dict.fromkeys(["cuda_fp8.h", "hip/hip_fp8.h"], "cpu_float8.h"),
}
_HEADERS = {
    "cpu": {**_EVERYWHERE, **_HIP_VECTORS, **_NARROW_ON_THE_HOST},
    "hip": {**_ON_GPUS, **dict.fromkeys([*_HALF, *_GROUPS, "hip/hip_bfloat16.h"], "")},
    "cuda": {**_ON_GPUS, **_HIP_ON_CUDA, **dict.fromkeys(["array", "bit", "tuple"], "tune_std.h")},
    "nvcc": {**{name: "" for name in _LANGUAGE.split() if "hip" in name}, **_HIP_ON_CUDA},
    "hipcc": {**{name: "hip/hip_runtime.h" for name in _LANGUAGE.split() if "hip" not in name}, **dict(_PAIRS)},
}
"""For each dialect, the header that stands in for another; empty where the prelude does, or only a host needs it."""
_THROUGH_CUBLAS = {"cuda_fp16.h": {"half", "__half", "half2"}, "cuda_bf16.h": {"__nv_bfloat16", "nv_bfloat16"}}
"""cuBLAS's headers include these, and a source that uses their types may count on that."""

_LIBRARY = re.compile(r"(cuda|cub|thrust|hipcub|rocprim|rocwmma)/|cooperative_groups")
_HOST_PROGRAM = re.compile(r"<<<|\bmain\s*\(|\bhipLaunchKernel|\b(?:hip|cuda)(?:Malloc|Error_t|Stream_t|Success)")
_HOST_NAME = re.compile(
    r"\b(?:(?:hip|cuda|(?:cu|hip)(?:blas|dnn|solver|sparse)|nccl|nvml)[A-Z]\w*_t|(?:cu|hip)fftHandle|curandGenerator_t"
    r"|(?:hip|cuda)(?:Error|DeviceProp)|FILE|timeval|timespec)\b"
    r"|\bstd\s*::\s*(?:vector|string|chrono|c(?:out|err)|\w*stream|\w*map|mt19937\w*|random_device|\w+_error|\w+_ptr)\b"
)
_DEVICE_WORDS = frozenset(["__global__", "__device__", "__constant__", "__shared__"])
_DEFINE = re.compile(r"\s*#\s*(define|undef)\s+(\w+)(?![\w(])")
_DYNAMIC_SHARED = re.compile(
    r"(?:extern\s+__shared__|__shared__\s+extern)\s+(?:(?:__align__|alignas)\s*\(.*?\)\s+)?"
    r"([^;()]+?)\s*\b(\w+)\s*\[\s*\]\s*;"
)


def adapt(source: Source, dialect: str, macros: Collection[str]) -> dict[str, str]:
    """Each file's text as this dialect compiles it, where `macros` take their values from outside."""
    files = source.files if dialect in _TOOLCHAINS else device_code(source)
    headers = stand_ins(source, dialect)
    files = {name: _redirect(text, headers, macros) for name, text in files.items()}
    for _, start, stop in constants(text := files[source.main], macros):  # A header's own are shielded.
        files[source.main] = text = text[:start] + spaces(text[start:stop]) + text[stop:]
    if dialect == "cpu":  # No macro can give an extern array a home.
        files = {name: _DYNAMIC_SHARED.sub(_dynamic_shared, text) for name, text in files.items()}
    return files


def is_device_word(source: Source, name: str) -> bool:
    """False for what only the host program has, like its variable for the block's size. A macro would break that."""
    texts = (text for text in device_code(source).values() if name in text)
    return any(re.search(rf"\b{name}\b", without_literals(text)) for text in texts)


@functools.lru_cache(16)
def device_code(source: Source) -> dict[str, str]:
    """The files, without the host program if they hold one."""
    if not any(_HOST_PROGRAM.search(without_literals(text)) for text in source.files.values()):
        return source.files
    markers = _device_markers(source)
    return {name: _without_host_code(text, markers) for name, text in source.files.items()}


def stand_ins(source: Source, dialect: str) -> dict[str, str]:
    if dialect in _TOOLCHAINS:
        wanted = () if is_written_for(source, dialect) else source.foreign
        return {name: other for name, other in _HEADERS[dialect].items() if name in wanted}
    headers = dict(_HEADERS[dialect])
    for header, words in _THROUGH_CUBLAS.items() if dialect != "hip" else ():
        if words & source.words:
            headers |= dict.fromkeys(["cublas_v2.h", "cublasLt.h"], headers.get(header, header))
    return {name: other for name, other in headers.items() if not source.holds(name)}


def is_written_for(source: Source, toolchain: str) -> bool:
    """Whether that vendor's compiler would take it as it is, to judge by its headers and its name."""
    named = {name for links in source.links.values() for name in links}
    hip = any(name.startswith("hip") for name in named)
    if toolchain == "hipcc":
        return hip
    return any(name.startswith("cu") for name in named) or (not hip and not source.main.endswith(".hip"))


def has_heavy_headers(source: Source) -> bool:
    """Whether it takes in a library, which is then most of a compile's time."""
    return bool(source.borrowed) or any(_LIBRARY.match(name) for name in source.foreign)


def _dynamic_shared(match: re.Match[str]) -> str:
    element = " ".join(match[1].split())
    return f"HIP_DYNAMIC_SHARED({element}, {match[2]})" + "\n" * match[0].count("\n")


def _redirect(text: str, headers: dict[str, str], macros: Collection[str]) -> str:
    """Swap headers for their stand-ins, and drop each #define that would silently override a parameter."""
    pieces, end = [], 0
    dropped = {"define": macros, "undef": redefined(text, macros)}
    for line in directives(text):
        include, define = INCLUDE_LINE.match(line[0]), _DEFINE.match(line[0])
        if include and (header := include[1] or include[2]) in headers:
            replacement = headers[header] and f"#include <{headers[header]}>"
        elif define and define[2] in dropped[define[1]]:
            replacement = ""
        else:
            continue
        # A comment that begins or ends on the line stays.
        start, stop = line.end() - len(line[0].lstrip()), line.start() + len(line[0].rstrip())
        pieces += [text[end:start], replacement, "\n" * text.count("\n", start, stop)]
        end = stop
    return "".join([*pieces, text[end:]])


def _device_markers(source: Source) -> set[str]:
    """The words that mark device code, with the macros that stand for them."""
    definitions = [re.findall(r"\w+", line[0]) for text in source.files.values() for line in directives(text)]
    markers = set(_DEVICE_WORDS)
    while more := {w[1] for w in definitions if w[:1] == ["define"] and markers.intersection(w[2:])} - markers:
        markers |= more
    return markers


def _without_host_code(text: str, markers: set[str]) -> str:
    """Blank the functions that device code cannot call, and the types and variables that need the host's libraries."""
    pieces, end = [], 0
    dropped: set[str] = set()
    for declaration in declarations(text):
        words = set(re.findall(r"\w+", declaration.code))
        needs_host = words & dropped or _HOST_NAME.search(declaration.code)
        on_host = declaration.defines_function and not re.search(r"\bconstexpr\b", declaration.head)
        if not words & markers and (needs_host or on_host):
            if not declaration.defines_function:
                dropped.update(re.findall(r"^\s*(?:struct|class|using)\s+(\w+)", declaration.head))
            code = declaration.code.lstrip()
            pieces += [text[end : declaration.start + len(declaration.code) - len(code)], spaces(code)]
            end = declaration.start + len(declaration.code)
    kept = "".join([*pieces, text[end:]])
    # An #if may open inside a blanked function and close outside it, so the directives come back.
    pieces, end = [], 0
    for line in directives(text):
        if not kept[line.start() : line.end()].strip():
            pieces += [kept[end : line.start()], line[0]]
            end = line.end()
    return "".join([*pieces, kept[end:]])
