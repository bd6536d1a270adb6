"""Writes a draft as TOML."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from tuner.workloads.kernel.draft.arithmetic import product
from tuner.workloads.kernel.draft.draft import Draft
from tuner.workloads.kernel.draft.entries import Table
from tuner.workloads.kernel.schema import BLANK

_DYNAMIC_SHARED = {"HIP_DYNAMIC_SHARED", "extern"}
_READ = "# The launch and the lengths follow the source, unless a note says otherwise. The data are random."
_GUESSED = "# Note: no launch of this kernel could be read, so the grid, the sizes and the lengths are guesses."
_GRID = "the grid, in blocks, is a guess, since the program's own could not be worked out"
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
    lines = [
        *(f"# Note: {note}" for note in notes),
        _READ if launch.grid or call.arguments else _GUESSED,
        *[f"constraints = {_toml(constraints)}"] * bool(constraints),
        "\n[kernel]",
        *(f"{key} = {_toml(value)}" for key, value in build.items() if value),
        f"entry = {_toml(BLANK)}  # Like {call.entry}"
        if BLANK in call.entry
        else f"entry = {_toml(call.entry)}{_noted(_TYPE * call.guesses_type)}",
        f"grid = {_toml(grid)}{_noted(_GRID * bool(call.arguments and not launch.grid)) or '  # In blocks.'}",
        f"block = {_toml(launch.block)}",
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
        *(f"{name} = {_toml(listed)}" for name, listed in offered.values.items()),
        *[f"NAME = {_toml([BLANK])}{_noted(_NOTHING)}"] * (not offered.values),
        "\n[check]",
        "# Every configuration must agree with this one. A reference is a stronger check:",
        '# numpy = "reference.py:FUNCTION"',
        f"{'' if 'role' in _toml(draft.arguments + draft.symbols) else '# '}baseline = {_toml(offered.defaults)}",
        "\n# To rank by GB/s or TFLOP/s and not by time, give the bytes or the flops of one launch.",
        f'# [work]\n# bytes = "8 * {" * ".join(draft.sizes.sides)}"',
    ]
    return "\n".join(lines) + "\n"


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
