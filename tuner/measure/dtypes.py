"""The types that a buffer's elements and a kernel's scalars can have."""

import struct
from typing import NamedTuple


class ElementType(NamedTuple):
    code: str
    """As `struct` has it."""
    spellings: tuple[str, ...]
    """In C, in lower case and without a final `_t`."""
    rtol: float | None = None
    """A float's default tolerance."""
    in_harness: str = ""
    """A float's name there."""

    @property
    def size(self) -> int:
        return struct.calcsize(self.code)

    @property
    def is_float(self) -> bool:
        return self.rtol is not None


TYPES = {
    "int8": ElementType("b", ("char", "signed char")),
    "int16": ElementType("h", ("short", "short int")),
    "int32": ElementType("i", ("int", "signed", "signed int")),
    "int64": ElementType("q", ("long", "long int", "long long", "long long int", "ptrdiff")),
    "uint8": ElementType("B", ("bool", "uchar", "unsigned char")),
    "uint16": ElementType("H", ("ushort", "unsigned short")),
    "uint32": ElementType("I", ("uint", "unsigned", "unsigned int")),
    "uint64": ElementType("Q", ("size", *(f"unsigned {n}{s}" for n in ("long", "long long") for s in ("", " int")))),
    "float16": ElementType("e", ("half", "__half", "_float16"), 1e-2, "Half"),
    "float32": ElementType("f", ("float",), 1e-4, "float"),
    "float64": ElementType("d", ("double",), 1e-10, "double"),
}
"""By NumPy's names."""
_NAMES = {spelling: name for name, each in TYPES.items() for spelling in (name, *each.spellings)}


def type_name(spelling: str) -> str | None:
    """NumPy's name for a type that is spelt as in NumPy or in C."""
    return _NAMES.get(" ".join(spelling.lower().split()).removesuffix("_t"))
