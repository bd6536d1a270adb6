"""Writes a draft as TOML."""

import collections
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tuner.measure.dtypes import TYPES
from tuner.workloads.kernel.draft.arithmetic import product
from tuner.workloads.kernel.draft.coverage import uncovered_sizes
from tuner.workloads.kernel.draft.draft import Draft
from tuner.workloads.kernel.draft.entries import Table
from tuner.workloads.kernel.schema import BLANK

_DYNAMIC_SHARED = {"HIP_DYNAMIC_SHARED", "extern"}
_READ = "# The launch and the lengths follow the source, unless a note says otherwise. The data are random."
_GUESSED = (
    "# Note: no launch of this kernel could be read, so the launch, the sizes, the lengths and the values are guesses."
)
_GRID = "the grid, in blocks, is a guess, since the program's own could not be worked out"
_WIDENED = "the program's grid is fixed, so this one is a guess that follows the size, with a thread for each element"
_BLOCK = "the block is a guess, since the program's own could not be worked out"
_UNCOVERED = (
    "the grid does not follow {0}, so a larger {0} could leave data untouched, and other values are refused. Delete "
    "this line once the grid follows {0}, or if the kernel covers any {0} by itself"
)
_UNUSED = "the program does not use {0}. To apply an export, edit the launch {1} to have this file's grid and block"
_UNCHECKED = (
    "the kernel was not seen to write any buffer, so nothing is verified. Give each output "
    'role = "out" or "inout", and uncomment this line'
)
_TYPE = "a type of the template is a guess, since the source does not show it"
_OPEN = "{} is set only when the program runs; give it your own number"
_NOTHING = (
    "nothing was found to tune, since the kernel or the problem fixes the block's size. Put a macro in the source in "
    "place of a number, and list its values here and in the baseline"
)


def section_text(draft: Draft, build: Table, notes: Sequence[str]) -> str:
    """`build` has the source's path, and how to compile it."""
    call, launch, offered = draft.call, draft.call.geometry, draft.call.knobs
    grid, tables = draft.sizes.grid, [*_flat([*draft.arguments, *draft.symbols])]
    shared = launch.shared or (BLANK if _DYNAMIC_SHARED & call.reached.keys() else "0")
    pinned = draft.source.pinned(offered.values)
    formulas = [str(each.get(key, "")) for each in tables for key in ("value", "length", "range")]
    lengths = [product(*map(str, each["length"])) for each in tables if isinstance(each.get("length"), list)]
    sizes = draft.sizes.numbers([*grid, *launch.block, shared, *formulas], lengths)
    made_up = {name for name in sizes if call.arguments and not call.host.sizes[name]}
    constraints = [*dict.fromkeys(launch.constraints(sizes))]
    fixed = {name: sizes[name] for name in uncovered_sizes(draft, tables)}
    is_read, is_checked = bool(launch.grid or call.arguments), any("role" in each for each in tables)
    grid_note = _WIDENED * launch.is_grid_widened or _GRID * (is_read and not launch.grid)
    unused = [name for name in offered.values if call.launched and name not in draft.source.words]
    lines = [
        *(f"# Note: {note}" for note in notes),
        _READ if is_read else _GUESSED,
        *_constraints(constraints, fixed),
        "\n[kernel]",
        *(f"{key} = {_toml(value)}" for key, value in build.items() if value),
        f"entry = {_toml(BLANK)}  # Like {call.entry}"
        if BLANK in call.entry
        else f"entry = {_toml(call.entry)}{_noted(_TYPE * call.guesses_type)}",
        f"grid = {_toml(grid)}{_noted(grid_note) or '  # In blocks.'}",
        f"block = {_toml(launch.block)}{_noted(_BLOCK * (is_read and launch.is_block_guessed))}",
        *[f"shared = {_toml(shared)}  # Bytes of dynamic shared memory a block."] * (shared != "0"),
        '# A buffer with role = "out" must be written in full. Any other that is written needs "inout".',
        *_listing("arguments", draft.arguments),
        *(_listing("symbols", draft.symbols) if draft.symbols else ()),
        "\n[sizes]",
        *(f"{name} = {value}" + _noted(_OPEN.format(name) * (name in made_up)) for name, value in sizes.items()),
        "\n[parameters]",
        *(
            f"# Note: {place} defines {name} itself, which would override an exported header or flags.\n"
            f"# Note: before you tune, put that line between #ifndef {name} and #endif."
            for name, place in pinned.items()
        ),
        *[f"# Note: {_UNUSED.format(' or '.join(unused), call.launched)}."] * bool(unused),
        *(f"{name} = {_toml(listed)}" for name, listed in offered.values.items()),
        *[f"NAME = {_toml([BLANK])}{_noted(_NOTHING)}"] * (not offered.values),
        "\n[check]",
        "# Every configuration must agree with this one. A reference is a stronger check:",
        '# numpy = "reference.py:FUNCTION"',
        f"{'# ' * (not is_checked)}baseline = {_toml(offered.defaults)}{_noted(_UNCHECKED * (not is_checked))}",
        "\n# To rank by GB/s or TFLOP/s and not by time, give the bytes or the flops of one launch.",
        f'# [work]\n# bytes = "{_bytes(tables)}"  # Each buffer once, or twice if it is "inout".',
    ]
    return "\n".join(lines) + "\n"


def _constraints(plain: Sequence[str], fixed: Mapping[str, int]) -> list[str]:
    """Those that fix a size have names, which a refusal shows."""
    if not fixed:
        return [f"constraints = {_toml(plain)}"] * bool(plain)
    return [
        "\n[constraints]",
        *(f"{_toml(each)} = {_toml(each)}" for each in plain),
        *(
            f'{_toml(f"grid_does_not_follow_{name}")} = "{name} == {number}"{_noted(_UNCOVERED.format(name))}'
            for name, number in fixed.items()
        ),
    ]


def _bytes(tables: Sequence[Table]) -> str:
    moved = collections.Counter[str]()
    for each in tables:
        if isinstance(each.get("length"), list) and each["type"] in TYPES:
            moved[product(*map(str, each["length"]))] += TYPES[each["type"]].size * (1 + (each.get("role") == "inout"))
    return " + ".join(product(length, str(size)) for length, size in moved.items()) or "0"


def _flat(tables: Sequence[Table]) -> Iterator[Table]:
    for table in tables:
        yield from (table, *_flat(table.get("fields", ())))


def _noted(note: str) -> str:
    """For the end of the line that it is about."""
    return f"  # Note: {' '.join(note.split())}." if note else ""


def _listing(key: str, tables: Sequence[Table]) -> list[str]:
    def lines(table: Table, indent: str) -> list[str]:
        if "fields" in table:
            inner = [line for field in table["fields"] for line in lines(field, f"{indent}    ")]
            return [f'{indent}{{ name = "{table["name"]}", fields = [', *inner, f"{indent}] }},"]
        note = _noted(table.get("note", ""))
        return [f"{indent}{_toml({key: item for key, item in table.items() if key != 'note'})},{note}"]

    return [f"{key} = [", *(line for table in tables for line in lines(table, "    ")), "]"]


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml(item)}' for key, item in value.items())} }}"
    return json.dumps(value, ensure_ascii=False)
