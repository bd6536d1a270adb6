"""Works out the outputs that every configuration must produce."""

import functools
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuner.backends.base import DeviceError
from tuner.errors import InputError
from tuner.measure.arrays import converted, to_numpy, to_torch
from tuner.measure.buffers import Buffers, DeviceBuffer
from tuner.measure.dtypes import POISON, is_float, is_number
from tuner.measure.loaded import Loaded
from tuner.measure.plan import PYTHON_CHECKS, CheckKind, Plan
from tuner.records import Status


def expected_outputs(plan: Plan, buffers: Buffers, helper: Loaded | None) -> dict[str, NDArray[Any]]:
    """Each output's right content, flat and in its buffer's type."""
    outputs = buffers.having("out", "inout")
    found: Mapping[str, Any]
    if plan.reference and helper:
        try:
            helper.fill_variables(plan.reference, buffers.addresses)
            helper.enqueuer(plan.reference, buffers.addresses)()
            helper.read_variables(plan.reference, buffers.addresses)
            found = {name: buffer.download() for name, buffer in outputs.items()}
        except DeviceError as error:
            if error.status is Status.RETRY:
                raise
            raise InputError(f"{plan.check} does not run: {error}") from None
        for name in buffers.having("out"):
            _refuse_unwritten(plan, name, found[name])
    elif plan.check in PYTHON_CHECKS:
        found = _run_python(plan, buffers, list(outputs))
    else:
        found = {name: each.buffer.expected for name, each in outputs.items() if each.buffer.expected is not None}
    expected = {}
    for name, buffer in outputs.items():
        if name not in found:
            raise InputError(f"{name} is an output, but is not among what {plan.check} gave")
        array = to_numpy(f"{name}, as {plan.check} gave it,", found[name]).ravel()
        if array.size != buffer.count or not is_number(array.dtype):
            raise InputError(f"{name} has {buffer.count} numbers, but {plan.check} gave {array.size} of {array.dtype}")
        if np.isnan(array).any():
            raise InputError(
                f"{plan.check} gave NaN in {name}, and NaN never passes. A kernel that reads past the end of an input "
                "gets NaN, so check its bounds against the grid and the lengths, and that the data suit its arithmetic"
            )
        expected[name] = converted(array, buffer.dtype)
    return expected


def _refuse_unwritten(plan: Plan, name: str, array: NDArray[Any]) -> None:
    """Otherwise a kernel that does nothing would agree with a reference that does nothing."""
    poisoned = array.ravel() == np.full(2, POISON, np.uint32).view(array.dtype)[0]
    if is_float(array.dtype):
        poisoned = np.isnan(array)
    elif array.dtype.itemsize < 4:  # Small integers can equal the poison by right.
        poisoned = np.array(array.tobytes() == np.full(array.size, POISON, np.uint32).tobytes()[: array.nbytes])
    if poisoned.any():
        raise InputError(
            f"{plan.check} left NaN or unwritten elements in {name}. Check that the kernel handles these sizes, "
            "that the grid covers them, and that no input is too short, since a read past its end gives NaN. "
            f'Only if the kernel is meant to skip part of {name} is role = "inout" right; otherwise it hides the fault'
        )


def _run_python(plan: Plan, buffers: Buffers, outputs: list[str]) -> Mapping[str, Any]:
    assert plan.numpy_reference
    text, name = plan.numpy_reference
    module: dict[str, Any] = {"__name__": "reference", "__file__": plan.numpy_file}
    sys.path.append(str(Path(plan.numpy_file).parent))  # Last, so that no neighbour hides a library.
    sys.dont_write_bytecode = True  # A cached module would hide an edit made within the same second.
    try:
        exec(compile(text, plan.numpy_file, "exec"), module)
    except (Exception, SystemExit) as error:
        raise InputError(_failure(error, plan.check)) from None
    if not callable(module.get(name)):
        raise InputError(f"{plan.numpy_file} has no function {name}")
    if plan.check is CheckKind.TORCH and not importlib.util.find_spec("torch"):
        raise InputError(f"{plan.check} needs PyTorch, which is not installed")

    def fetch(buffer: DeviceBuffer) -> Any:
        return to_torch(buffer.download()) if plan.check is CheckKind.TORCH else buffer.download()

    arrays = {key: functools.partial(fetch, buffer) for key, buffer in buffers.by_name.items()}
    return call_reference(module[name], plan.scalars, arrays, outputs, plan.check)


def call_reference(
    function: Callable[..., Any],
    scalars: Mapping[str, Any],
    arrays: Mapping[str, Callable[[], Any]],
    outputs: Sequence[str],
    kind: str = CheckKind.NUMPY,
) -> Mapping[str, Any]:
    """Call a user's function with the scalars and the arrays that it names. Only those arrays are fetched."""
    try:
        wanted = inspect.signature(function).parameters
        everything = any(each.kind is each.VAR_KEYWORD for each in wanted.values())
        given = {key: value for key, value in scalars.items() if everything or key in wanted}
        given |= {key: fetch() for key, fetch in arrays.items() if everything or key in wanted}
        result = function(**given)
    except Exception as error:
        known = f"; it may take {', '.join(dict.fromkeys([*arrays, *scalars]))}" if "required" in str(error) else ""
        raise InputError(_failure(error, kind) + known) from error
    if result is None:
        return {name: given[name] for name in outputs if name in given}
    if isinstance(result, Mapping):
        return result
    return dict(zip(outputs, result if isinstance(result, tuple) else [result], strict=False))


def _failure(error: BaseException, kind: str) -> str:
    """Names the last line that ran in the reference's own folder, and not a library's. A SyntaxError names its own."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if Path(frame.filename).parent == Path(frames[0].filename).parent]
    where = f" at {own[-1].filename}, line {own[-1].lineno}" if own else ""
    return f"the {kind.removeprefix('a ')} failed{where}: {type(error).__name__}: {error}"
