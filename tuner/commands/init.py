"""Writes a first section file from a kernel's signature."""

import json
import os
import re
from pathlib import Path
from typing import Any

from tuner.errors import InputError, TuneError, choose
from tuner.measure.dtypes import type_name
from tuner.records import Value
from tuner.space.values import parse_value
from tuner.workloads.kernel.cpp.declarations import Parameter, Signature, declarations, directives
from tuner.workloads.kernel.cpp.mentions import uses
from tuner.workloads.kernel.cpp.source import Source, plain_name, read_source
from tuner.workloads.kernel.scalars import guess_scalars
from tuner.workloads.kernel.schema import BLANK

_BLOCK_NAME = r"(block_?(size|dim)?|bs|threads(_per_block)?|n(um)?_?threads|tpb)"
_KNOB_NAME = rf"{_BLOCK_NAME}(_?[xyz])?|(tile|unroll|items)\w*"
_AXES = "xyz"
_SIDES = (2**20, 1024, 128)
"""The size along each axis of a problem with one, two or three of them."""
_BLOCKS: tuple[list[list[Value]], ...] = (
    [[64, 128, 256, 512, 1024]],
    [[16, 32, 64], [4, 8, 16]],
    [[8, 16, 32], [4, 8], [2, 4]],
)
_INDEX = r"\s*\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_SIZE_NAME = r"[mnk]\w?|n(um)?_\w+|.*(size|len|length|count|width|height|depth|rows|cols|columns|elem\w*)|[whd]"


def init(source: str | Path, target: str | Path | None = None, *, entry: str | None = None) -> Path:
    """Write a section file for a kernel, by default beside it, and return its path. It never overwrites."""
    path = Path(source).expanduser()
    code = read_source(path)
    target = path.with_suffix(".toml") if target is None else Path(target).expanduser()
    if target.suffix.lower() != ".toml":
        raise InputError(f"a section file's name ends in .toml, and {target} does not")
    if entry is None:
        signature = code.only_kernel("name one with --entry")
    else:
        kernels = {kernel.name: kernel for kernel in code.kernels}
        signature = kernels[choose(plain_name(entry), kernels, "kernel")]
    text = _Draft(code, signature).text(os.path.relpath(path, target.parent))
    try:
        with target.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{target} exists, and is left as it is; name another file with --output") from None
    except OSError as error:
        raise TuneError(f"cannot write {target}: {error.strerror}") from None
    return target


class _Draft:
    """Guesses a launch with one thread an element. Verification shows where that is wrong."""

    def __init__(self, source: Source, signature: Signature) -> None:
        self._signature = signature
        self._body = body = signature.declaration.code
        used = re.findall(r"(?:[bB]lock|[tT]hread)Idx\s*[._]\s*([xyz])", body)
        self._rank = 1 + _AXES.index(max(used, default="x"))
        self._types = {each.name: each.default or "float" for each in signature.template if _is_type(each)}
        self._defaults = _knobs(source, signature, body)
        self._values = {name: _around(value) for name, value in self._defaults.items()}
        self._block = [self._block_side(axis, body) for axis in range(self._rank)]
        wired = {*self._block, *(each.name for each in signature.template)}
        for name in [name for name in self._values if name not in wired and not uses(source, name, is_word=False)]:
            del self._defaults[name], self._values[name]
        integers = [each.name for each in signature.parameters if not each.pointer and "int" in self._type(each)]
        counts = [name for name in integers if re.fullmatch(_SIZE_NAME, name, re.IGNORECASE)] or integers
        self._sizes = [name for name in counts if name not in self._defaults] or ["N"]
        self._sides = self._bounds(max(self._rank, min(2, len(self._sizes))))
        self._written = {
            each.name: bool(re.search(rf"atomic\w*\s*\(\s*&?\s*{each.name}\b", body) or _reads(each.name, body))
            for each in signature.parameters
            if each.pointer and not each.const and _may_write(each.name, body)
        }
        scalars = [each for each in signature.parameters if not each.pointer and each.name not in self._sizes]
        self._scalars = guess_scalars({each.name: self._type(each) for each in scalars}, body)
        self._scalars |= {each.name: 1 for each in scalars if each.type == "bool"}
        self._pinned = source.pinned(self._values)
        self._dynamic_shared = bool(re.search(r"extern\s+__shared__|HIP_DYNAMIC_SHARED", body))

    def text(self, source: str) -> str:
        template = [self._types.get(each.name, each.name) for each in self._signature.template]
        entry = self._signature.qualified_name + (f"<{', '.join(template)}>" if template else "")
        grid = [f"ceil({self._sides[axis]} / {self._reach(axis)})" for axis in range(self._rank)]
        shared = [f"shared = {_toml(BLANK)}  # Bytes of dynamic shared memory a block."] * self._dynamic_shared
        blocks = " * ".join(self._block)
        lines = [
            "# The launch, the sizes, the lengths and the values are guesses: one thread an element. Check them.",
            *([f"constraints = [{_toml(f'{blocks} <= 1024')}]"] if self._rank > 1 else []),
            "\n[kernel]",
            f"source = {_toml(source)}",
            f"entry = {_toml(entry)}",
            f"grid = {_toml(grid)}  # In blocks.",
            f"block = {_toml(self._block)}",
            *shared,
            '# A buffer with role = "out" must be written in full. Any other that is written needs "inout".',
            "arguments = [",
            *(f"    {self._argument(each)}" for each in self._signature.parameters),
            "]\n\n[sizes]",
            *(f"{name} = {_SIDES[len(self._sides) - 1]}" for name in self._sizes),
            "\n[parameters]",
            *(
                f"# Note: {place} defines {name} itself, which would override an exported header or flags.\n"
                f"# Note: before you tune, put that line between #ifndef {name} and #endif."
                for name, place in self._pinned.items()
            ),
            *(f"{name} = {_toml(values)}" for name, values in self._values.items()),
            "\n[check]",
            "# Every configuration must agree with this one. A reference is a stronger check:",
            '# numpy = "reference.py:FUNCTION"',
            f"{'' if self._written else '# '}baseline = {_toml(self._defaults)}",
            "\n# To rank by GB/s or TFLOP/s and not by time, give the bytes or the flops of one launch.",
            f'# [work]\n# bytes = "8 * {" * ".join(self._sides)}"',
        ]
        return "\n".join(lines) + "\n"

    def _block_side(self, axis: int, body: str) -> str:
        """The source's own name for a block's size along an axis, or else a new parameter."""
        letter, values = _AXES[axis], _BLOCKS[self._rank - 1][axis]
        pattern = rf"{_BLOCK_NAME}_?{letter}{'?' if self._rank == 1 else ''}"
        stepped = re.search(rf"blockIdx\.{letter}\s*\*\s*(\w+)\s*\+\s*threadIdx\.{letter}", body)
        own = [name for name in self._defaults if re.fullmatch(pattern, name, re.IGNORECASE)]
        own += [stepped[1]] if stepped and stepped[1] in self._defaults else []
        name = own[0] if own else "BLOCK" if self._rank == 1 else f"BLOCK_{letter.upper()}"
        if not isinstance(self._defaults.get(name), int):
            self._defaults[name], self._values[name] = values[len(values) // 2], values
        elif self._rank == 1:
            self._values[name] = sorted({*values, self._defaults[name]})
        return name

    def _bounds(self, count: int) -> list[str]:
        """The size along each axis: the one that the kernel compares that axis's index with, or else the next."""
        sides: list[str] = []
        for letter in _AXES[:count]:
            index = re.search(rf"(\w+)\s*=[^=;,]*blockIdx\.{letter}", self._body)
            bounds = re.findall(rf"\b{index[1]}\s*(?:<|>=)\s*(\w+)", self._body) if index else []
            unused = [name for name in self._sizes if name not in sides]
            sides.append(next(name for name in [*bounds, *unused, *self._sizes] if name in self._sizes))
        return sides

    def _reach(self, axis: int) -> str:
        """How many elements a block covers along an axis: what the kernel multiplies the block's index by."""
        letter, block = _AXES[axis], self._block[axis]
        product = re.search(rf"blockIdx\.{letter}((?:\s*\*\s*\(?[\w.]+)+)", self._body)
        factors = [name for name in re.findall(r"\w+", product[1] if product else "") if name in self._defaults]
        whole_tile = product and "blockDim" not in product[1] and "tile" in product[1].lower() and factors
        if block not in factors and not whole_tile:
            factors.append(block)
        return factors[0] if len(factors) == 1 else f"({' * '.join(factors)})"

    def _type(self, parameter: Parameter) -> str:
        spelling = self._types.get(parameter.type, parameter.type)
        lanes = re.fullmatch(r"(\w+?)[234]", spelling) if parameter.pointer else None
        return type_name(spelling) or (lanes and type_name(lanes[1])) or BLANK

    def _argument(self, parameter: Parameter) -> str:
        name, kind = parameter.name, self._type(parameter)
        table: dict[str, Any] = {"name": name, "type": kind}
        if not parameter.pointer:
            table["value"] = self._scalars.get(name, name)
        else:
            lanes = [] if kind == BLANK or type_name(parameter.type) else re.findall(r"[a-z]([234])$", parameter.type)
            table["length"] = [*reversed(self._sides), *map(int, lanes)]
            if name in self._written:
                table["role"] = "inout" if self._written[name] else "out"
        return f"{_toml(table)}," + (f"  # The kernel takes {' '.join(parameter.type.split())}." * (kind == BLANK))


def _is_type(parameter: Parameter) -> bool:
    return parameter.type in ("class", "typename")


def _knobs(source: Source, signature: Signature, body: str) -> dict[str, Value]:
    """What the kernel leaves open, each with its default: template arguments, and macros that it uses."""
    lines = [line[0] for text in source.files.values() for line in directives(text)]
    words = dict.fromkeys(re.findall(r"(?<![\w.])[A-Za-z]\w*", body))
    knobs: dict[str, Value] = {}
    guarded = False
    for line in lines:
        define = re.fullmatch(r"\s*#\s*define\s+(\w+)(?<!_H)\s+\(?(\d+)\)?\s*", line)
        guarded = (guarded and bool(define)) or bool(re.match(r"\s*#\s*(ifndef|if\s*!\s*defined)", line))
        # A constant that cannot be overridden may belong to the problem, unless it is named like a tile or a block.
        if define and (guarded or re.fullmatch(_KNOB_NAME, define[1], re.IGNORECASE)):
            knobs.setdefault(define[1], int(define[2]))
    elsewhere = {word for line in lines if "define" in line for word in re.findall(r"\w+", line)}
    code = re.sub(r"\*\s+", "+ ", " ".join(each.code for text in source.files.values() for each in declarations(text)))
    for word in words:
        undefined = re.fullmatch(_KNOB_NAME, word, re.IGNORECASE) and word not in elsewhere and word != "blockDim"
        if undefined and not re.search(rf"\w[\s*&]+{word}\s*[=\[;,(]|,\s*{word}\s*=", code):
            knobs[word] = _guess(word)
    for parameter in signature.template:
        if not _is_type(parameter):
            default = parameter.default or ("0" if parameter.type == "bool" else "")
            knobs[parameter.name] = (
                parse_value(default) if re.fullmatch(r"\d+|true|false", default) else _guess(parameter.name)
            )
    return knobs


def _guess(name: str) -> Value:
    return 2 if re.search("unroll|items|vec", name, re.IGNORECASE) else 16 if "tile" in name.lower() else BLANK


def _around(default: Value) -> list[Value]:
    if not isinstance(default, int):
        return [default]
    return [0, 1] if not default else [1, 2, 4] if default == 1 else [default // 2, default, 2 * default]


def _may_write(name: str, body: str) -> bool:
    """Whether a pointer is assigned through, or used in some way other than to index it."""
    uses = re.findall(rf"(?<![\w.]){name}\b({_INDEX})?[.\w]*\s*([-+*/|&^]?=(?!=)|\+\+|--)?", body.partition("{")[2])
    return any(assigned or not index for index, assigned in uses) or bool(re.search(rf"&\s*{name}\b", body))


def _reads(name: str, body: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){name}{_INDEX}(?![.\w]*\s*=[^=])", body.partition("{")[2]))


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml(item)}' for key, item in value.items())} }}"
    return json.dumps(value, ensure_ascii=False)
