"""A call as workers get it: its code, its arguments, and a copy of the memory behind every array in either."""

import contextlib
import ctypes
import io
import mmap
import os
import pickle
import re
import sys
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tuner.errors import InputError, NoRoom
from tuner.files import MB
from tuner.workloads.function.arrays import Array, count, is_array, is_tensor, leaves, require_plain, type_of
from tuner.workloads.function.overlaps import byte_bounds
from tuner.workloads.function.shipping import CodePickler

ALIGNMENT = 512
"""An address keeps its remainder by this."""
GPU = "the GPU"
"""Stands for the caller's GPU in a pickle, since a worker may have another."""
_COPIES, _WORKER_BYTES = 4, 4096 * MB
_WHOLE_STORAGE = 256 * MB
"""A kernel may reach beyond its view. Of a larger storage, only what the view spans is copied."""


@dataclass
class Block:
    """Memory that one array has, or that several share."""

    address: int
    size: int
    on_gpu: bool
    of_tensors: bool = False
    pinned: bool = False
    start: int = 0
    """In the parcel."""


@dataclass(frozen=True)
class ArrayView:
    name: str
    block: int
    extent: tuple[int, int]
    """The bytes of the block that are its storage."""
    offset: int
    """From there to its first element, in bytes."""
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: Any
    requires_grad: bool = False
    is_parameter: bool = False


@dataclass(frozen=True)
class Manifest:
    blocks: list[Block]
    views: list[ArrayView]
    code: bytes
    arguments: bytes


class Parcel:
    """A file in memory, which ends with its holder. It holds the blocks, then the manifest, then that one's length."""

    def __init__(self, content: bytes = b"") -> None:
        self.file = os.fdopen(os.memfd_create("tune"), "r+b")
        self.close = weakref.finalize(self, self.file.close)
        self.file.write(content)
        self.file.flush()

    @property
    def path(self) -> Path:
        return Path(f"/proc/{os.getpid()}/fd/{self.file.fileno()}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (self.path.read_bytes(),)


def unpack(path: Path) -> tuple[Manifest, np.ndarray[Any, Any]]:
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    return pickle.loads(content[-8 - int.from_bytes(content[-8:]) : -8]), np.frombuffer(content, np.uint8)


class _Packer(CodePickler):
    def __init__(self, file: io.BytesIO, by_value: bool, arrays: dict[int, Array]) -> None:
        super().__init__(file, by_value)
        self._arrays, self._places = arrays, {key: place for place, key in enumerate(arrays)}

    def persistent_id(self, value: Any) -> object:
        if is_array(value):
            self._arrays.setdefault(id(value), value)
            return self._places.setdefault(id(value), len(self._places))
        if "torch" in sys.modules and isinstance(value, sys.modules["torch"].device) and value.type == "cuda":
            return GPU
        if hasattr(type(value), "__dlpack__") and not isinstance(value, np.ndarray):
            kind = f"{type(value).__module__}.{type(value).__name__}"
            raise InputError(f"a {kind} is not supported; pass a PyTorch tensor or a NumPy array, as from_dlpack makes")
        return None


def pack(code: object, arguments: object, named: Mapping[str, Any], gpu: int | None) -> Parcel:
    """`gpu` is the one that a worker must share with the caller, if any."""
    names: dict[int, str] = {}
    for name, value in (leaf for each in named.items() for leaf in leaves(*each)):
        names.setdefault(id(value), name)
    arrays: dict[int, Array] = {}
    pickles = (
        _pickled(code, arrays, "the function, or something that it uses,"),
        _pickled(arguments, arrays, "an argument"),
    )
    labels = [names.get(key) or f"array {place}" for place, key in enumerate(arrays)]
    extents = [*map(_extent, labels, arrays.values())]
    blocks, homes = _blocks([*arrays.values()], extents)
    views = [
        _view(name, array, home, blocks[home], extent)
        for name, array, home, extent in zip(labels, arrays.values(), homes, extents, strict=True)
    ]
    _require_room(size := sum(block.size for block in blocks), gpu)
    parcel = Parcel()
    parcel.file.truncate(size + 1)
    content = np.frombuffer(mmap.mmap(parcel.file.fileno(), 0), np.uint8)
    for view, array in {
        (view.block, view.extent): (view, a) for view, a in zip(views, arrays.values(), strict=True)
    }.values():
        block = blocks[view.block]
        _copy_out(array, block.address + view.extent[0], content[block.start :][slice(*view.extent)])
    trailer = pickle.dumps(Manifest(blocks, views, *pickles))
    parcel.file.seek(size)
    parcel.file.write(trailer + len(trailer).to_bytes(8))
    parcel.file.flush()
    return parcel


def _require_room(size: int, gpu: int | None) -> None:
    """Running out of the host's memory could end the caller."""
    free = re.search(r"MemAvailable: *(\d+)", Path("/proc/meminfo").read_text())
    fits = not free or 1024 * int(free[1]) > size * (_COPIES if gpu is None else 1.5)
    if gpu is not None:
        cuda = sys.modules["torch"].cuda
        if cuda.mem_get_info(gpu)[0] < 2 * _COPIES * size + _WORKER_BYTES:
            cuda.empty_cache()
        fits = fits and cuda.mem_get_info(gpu)[0] > 2 * size
    if not fits:
        raise NoRoom


def _pickled(value: object, arrays: dict[int, Array], what: str) -> bytes:
    def attempt(by_value: bool) -> bytes:
        _Packer(file := io.BytesIO(), by_value, found := dict(arrays)).dump(value)
        arrays.update(found)
        return file.getvalue()

    with contextlib.suppress(Exception):  # What cannot be pickled, such as a loaded library, may yet be imported.
        return attempt(by_value=True)
    try:
        return attempt(by_value=False)
    except (pickle.PicklingError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        raise InputError(
            f"{what} cannot be sent to a worker: {error}. Make that inside the function, or in a module that it imports"
        ) from None


def _extent(name: str, array: Array) -> tuple[int, int]:
    """The addresses to copy."""
    if not is_tensor(array):
        low, high = byte_bounds(array)
        return low, high if array.size else low
    require_plain(name, array)
    storage = array.untyped_storage()
    if not count(array):
        return array.data_ptr(), array.data_ptr()
    if storage.nbytes() <= _WHOLE_STORAGE:
        return storage.data_ptr(), storage.data_ptr() + storage.nbytes()
    return byte_bounds(array)


def _blocks(arrays: list[Array], extents: list[tuple[int, int]]) -> tuple[list[Block], list[int]]:
    """Arrays that overlap share a block. Returns each one's too."""
    blocks, homes = list[Block](), [0] * len(arrays)
    on_gpu = [is_tensor(array) and array.is_cuda for array in arrays]
    for place in sorted(range(len(arrays)), key=lambda place: (on_gpu[place], extents[place])):
        (low, high), last = extents[place], blocks[-1] if blocks else Block(0, 0, False)
        if last.on_gpu != on_gpu[place] or low >= last.address + last.size:
            blocks.append(last := Block(low, 0, on_gpu[place], start=last.start + last.size))
        last.size, homes[place] = max(last.size, high - last.address), len(blocks) - 1
        if is_tensor(arrays[place]):
            last.of_tensors, last.pinned = True, last.pinned or (any(on_gpu) and arrays[place].is_pinned())
    return blocks, homes


def _view(name: str, array: Array, home: int, block: Block, extent: tuple[int, int]) -> ArrayView:
    place = name, home, (extent[0] - block.address, extent[1] - block.address)
    if not is_tensor(array):
        return ArrayView(*place, array.ctypes.data - extent[0], array.shape, array.strides, array.dtype)
    is_parameter = isinstance(array, sys.modules["torch"].nn.Parameter)
    layout = array.data_ptr() - extent[0], tuple(array.shape), array.stride()
    return ArrayView(*place, *layout, type_of(array), array.requires_grad, is_parameter)


def _copy_out(array: Array, address: int, target: np.ndarray[Any, Any]) -> None:
    if not (is_tensor(array) and array.is_cuda):
        ctypes.memmove(target.ctypes.data, address, target.size)
    elif target.size:
        torch, storage = sys.modules["torch"], array.untyped_storage()
        whole = torch.empty(0, dtype=torch.uint8, device=array.device).set_(storage)
        torch.from_numpy(target).copy_(whole[address - storage.data_ptr() :][: target.size])
