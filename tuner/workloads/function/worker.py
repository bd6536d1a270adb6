"""The process that runs a function on one device. It is forked from a server that has imported the libraries."""

import contextlib
import dataclasses
import functools
import gc
import importlib
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuner.backends.base import DeviceError
from tuner.child import Send
from tuner.errors import Inconclusive, InputError, NoRoom, TuneError
from tuner.measure.benchmark import Benchmark
from tuner.measure.contention import Lookout
from tuner.measure.dtypes import TYPES
from tuner.measure.harness import Harness
from tuner.measure.messages import FLAT, GAPS, Against, RequestKind, Survey, Unbuilt
from tuner.measure.worker import work
from tuner.records import Config, DeviceInfo, Measurement, Status
from tuner.workloads.function import compiling
from tuner.workloads.function.compiling import Interceptor, Uncompiled, explain
from tuner.workloads.function.definition import Target
from tuner.workloads.function.memory import Memory
from tuner.workloads.function.origin import is_triton
from tuner.workloads.function.parcel import unpack
from tuner.workloads.function.pulse import PULSE
from tuner.workloads.function.reference import Unmatched
from tuner.workloads.function.runner import Code, FunctionRunner
from tuner.workloads.function.settings import WORKER, TorchSettings, synchronize
from tuner.workloads.function.stage import Stage, is_under

_UNSTEADY = "That was against an earlier run of itself. If results are meant to vary, give `ignore` or `verify=False`."
_TF32 = TYPES["float16"].rtol or 0
"""The two have the same number of digits."""
_KERNELS: dict[str, Target] = {}
_interceptor = functools.cache(Interceptor)


@dataclass(frozen=True)
class FunctionSetup:
    parcel: Path
    libraries: Sequence[str]
    settings: TorchSettings | None
    footprint: int
    code: str
    """Equal for shapes that run the same code."""
    harness = None

    def open(self, device: Harness | None, info: DeviceInfo) -> "FunctionMeasurer":
        try:
            return FunctionMeasurer(self, device, info)
        except TuneError:
            raise
        except Exception as error:
            if _is_out_of_memory(error):
                raise NoRoom from None
            raise TuneError(f"a worker cannot load the function and its arguments: {_traced(error)}") from None


class FunctionMeasurer:
    def __init__(self, setup: FunctionSetup, harness: Harness | None, info: DeviceInfo) -> None:
        WORKER.set()
        self._interceptor = _interceptor() if "triton" in setup.libraries else None
        manifest, content = unpack(setup.parcel)
        move = bool(harness) and not any(block.on_gpu for block in manifest.blocks)
        pristine = Memory(manifest, f"cuda:{info.index}", move)
        pristine.fill(content)
        stage = Stage(pristine, manifest.arguments)
        code: Code = stage.memory.load(manifest.code)
        if code.target.is_kernel:  # Otherwise each shape would load every config from Triton's cache.
            code = dataclasses.replace(code, target=_KERNELS.setdefault(setup.code, code.target))
        for name, array in pristine.arrays.items():
            if is_under(name, code.checking.reset_to_zero):
                array[...] = 0
        stage.introduce(code.target.positional, code.checking.ignore)
        if setup.settings:
            setup.settings.apply()
        if self._interceptor and harness:  # The caller's own, for kernels that need one, cannot be read.
            with contextlib.suppress(AttributeError):
                sys.modules["triton"].set_allocator(_allocate)
        self._runner = FunctionRunner(code, manifest.code, stage, harness)
        self._runner.coarsest = _TF32 if harness and setup.settings and setup.settings.allows_tf32 else 0
        self._benchmark = Benchmark(self._runner)
        self._resources: dict[Config, dict[str, int]] = {}

    def close(self) -> None:
        del self._runner, self._benchmark
        gc.collect()

    def measure(self, kind: RequestKind, config: Config, payload: Any) -> Measurement | Unbuilt:
        baseline = payload.baseline if isinstance(payload, Against) else None
        try:
            for each in filter(None, [config, baseline]):
                self._try_out(each, asking=each is config and kind in (RequestKind.SEARCH, RequestKind.COMPARE))
            if kind is not RequestKind.COMPARE:
                found = self._benchmark.measure(kind, config, (config, baseline))
                return dataclasses.replace(found, resources=self._resources.get(config, {}))
            if not baseline:
                return Measurement(Status.OK)
            found = self._benchmark.measure(RequestKind.BURN, config, (config, baseline))
            if baseline == config and found.status is Status.WRONG:
                return dataclasses.replace(found, reason=f"{found.reason}\n{_UNSTEADY}")
            if baseline == config and (standard := self._runner.standard):
                return dataclasses.replace(found, derived={GAPS: standard.gaps, FLAT: len(standard.flat_inputs)})
            return found
        except Uncompiled as request:
            _require_sound_gpu()
            return Unbuilt(request.build)
        except Unmatched as error:
            return Measurement(Status.WRONG, reason=str(error))
        except Inconclusive as error:
            if kind is not RequestKind.COMPARE:
                raise
            return Measurement(Status.WRONG, reason=str(error))
        except (Exception, SystemExit) as error:
            if isinstance(error, InputError):
                raise
            if _is_out_of_memory(error) and config in self._runner.host_ms:  # It has run, so the checks are to blame.
                raise NoRoom from None
            _require_sound_gpu()
            return _failure(error)

    def _try_out(self, config: Config, asking: bool) -> None:
        if config in self._runner.host_ms:
            return
        with self._interceptor.asking(config) if self._interceptor and asking else contextlib.nullcontext():
            self._runner.try_out(config)
        for kernel in self._interceptor.take(config) if self._interceptor else ():
            with contextlib.suppress(AttributeError):
                used = {"registers": kernel.n_regs, "lds": kernel.metadata.shared, "scratch": 4 * kernel.n_spills}
                known = self._resources.get(config, used)
                self._resources[config] = {name: max(used[name], known[name]) for name in used}
        if self._interceptor and self._interceptor.has_seen_tf32:
            self._runner.coarsest = _TF32


def _allocate(size: int, alignment: int, stream: int | None) -> object:
    return sys.modules["torch"].empty(size, dtype=sys.modules["torch"].int8, device="cuda")


def _require_sound_gpu() -> None:
    try:
        synchronize()
    except Exception as error:
        raise DeviceError(str(error).partition("\n")[0]) from None


def _is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError" or "out of memory" in str(error)


def _failure(error: BaseException) -> Measurement:
    if _is_out_of_memory(error) or is_triton(error, "OutOfResources"):
        return Measurement(Status.RESOURCE, reason=str(error))
    if is_triton(error, "CompilationError", "PTXASError"):
        return Measurement(Status.COMPILE, reason=explain(error))
    return Measurement(Status.FAULT, reason=_traced(error))


def _traced(error: BaseException) -> str:
    """Its cause, and then where it was raised in code that is not this package's."""
    while is_triton(error, "InterpreterError") and error.__cause__:
        error = error.__cause__
    package = str(Path(__file__).parents[2])
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(package)]
    places = [f'  File "{frame.filename}", line {frame.lineno}, in {frame.name}' for frame in frames[-4:]]
    return "\n".join([f"{type(error).__name__}: {error}".strip(), *places])


def preload(libraries: Sequence[str]) -> None:
    if "triton" in libraries:
        importlib.import_module("triton")
        (hashing := threading.Thread(target=compiling.hash_triton)).start()
    try:
        if "torch" in libraries:
            importlib.import_module("torch")
    finally:
        if "triton" in libraries:
            hashing.join()


def serve(messages: Iterator[Any], send: Send) -> None:
    info: DeviceInfo = next(message for message in messages if not isinstance(message, Survey))
    harness, PULSE.send = None, send
    if info.is_gpu:
        try:
            harness = importlib.import_module("tuner.workloads.function.gpu").TorchHarness(info)
        except Exception as error:
            kind = NoRoom if _is_out_of_memory(error) else TuneError
            raise kind(f"PyTorch cannot use GPU {info.index} in a worker: {error}") from None
    setups = next(messages)
    work(messages, send, harness, info, harness and Lookout(harness), setups)
