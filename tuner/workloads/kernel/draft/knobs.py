"""Tells a kernel's tuning parameters from the constants of its problem, and guesses values for them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from tuner.records import Value
from tuner.workloads.kernel.cpp.pins import constant
from tuner.workloads.kernel.draft.outline import Outline, tokens_of
from tuner.workloads.kernel.schema import BLANK

BLOCK_NAME = r"(block_?(size|dim)?|bs|(n(um)?_?)?threads(_?per_?block)?|tpb)"
SIZE_NAME = (
    r"[mnk]\w?|n_\w+|num\w*|.*(size|len|length|count|width|height|depth|rows|cols|columns|elem\w*|dim|tokens)|[whdbtc]"
)
STRIDE = re.compile(r"(?i)\w*(stride|pitch)\w*|ld[a-z]")
_KNOB = re.compile(rf"(?i){BLOCK_NAME}(_?[xyz])?|\w*(tile(?!s)|unroll|items|vec|per_?thread)\w*|b[mnk]|t[mn]")
_SURE_KNOB = re.compile(rf"(?i)(\w+_)?{BLOCK_NAME}(_?[xyz])?|(tile|unroll|items)\w*|b[mnk]")
_PROBLEM = re.compile(
    rf"(?i){SIZE_NAME}|r|\w*(radius|debug|verbose|print|warp_?size|wave_?size|version)\w*|\w*max\w*|\w+_h"
)
_SWITCH = re.compile(r"(?i)\w*(use|enable|disable|with)_\w+|\w+_only|(?<![a-z])use[A-Z]\w*")
_SPEED_SWITCH = re.compile(
    r"(?i)\w*(use|unroll|prefetch|vector|temporal|smem|shared|pad|async|cache|buffer|swizzle)\w*"
)


@dataclass
class Knobs:
    """A draft's parameters."""

    defaults: dict[str, Value] = field(default_factory=dict)
    values: dict[str, list[Value]] = field(default_factory=dict)

    def add(self, name: str, default: Value, values: Sequence[Value] = ()) -> None:
        self.defaults[name], self.values[name] = default, list(dict.fromkeys(values or around(default)))


def is_count(name: str) -> bool:
    return bool(re.fullmatch(SIZE_NAME, name, re.IGNORECASE)) and not STRIDE.fullmatch(name)


def is_block(name: str) -> bool:
    return bool(re.search("block|thread|blk|group_?size|local_?w|^(t?b|wg)_?size", name, re.IGNORECASE))


def counts_blocks(name: str) -> bool:
    return bool(re.search("(?i)block|grid|occupancy|wave", name))


def is_per_block(name: str) -> bool:
    return bool(re.search("(?i)per_?block|tile", name))


def is_problem_size(name: str) -> bool:
    return is_count(name) and not (is_block(name) or _KNOB.fullmatch(name))


def is_constant(outline: Outline, name: str) -> bool:
    """Whether it is a number that a parameter of its name would override."""
    return _own_number(outline, name).isdigit()


def is_tunable(name: str) -> bool:
    return bool(_KNOB.fullmatch(name) or not _PROBLEM.fullmatch(name))


def is_speed_switch(name: str) -> bool:
    """Any other switch probably changes what the kernel computes."""
    return bool(_SPEED_SWITCH.fullmatch(name))


def guess(name: str) -> Value:
    guesses = {"unroll|items|vec|per_?thread": 2, "tile": 16, "blocks": 1024, f"^{BLOCK_NAME}$": 256}
    fitting = (value for pattern, value in guesses.items() if re.search(pattern, name, re.IGNORECASE))
    return next(fitting, 0 if _SWITCH.fullmatch(name) else BLANK)


def around(default: Value) -> list[Value]:
    if not isinstance(default, int):
        return [default]
    return [0, 1] if not default else [1, 2, 4] if default == 1 else [default // 2, default, 2 * default]


def macro_knobs(outline: Outline, file: str, reached: Collection[str], undefined: Collection[str]) -> Knobs:
    """The macros and constants that a kernel in this file leaves open."""
    knobs = Knobs()
    for name in reached:
        macros = [each for each in outline.macros.get(name, ()) if each.parameters is None]
        # A constant that cannot be overridden may belong to the problem, unless it is named like a tile or a block.
        is_open = macros and macros[0].is_default and (macros[0].file == file or _KNOB.fullmatch(name))
        offered = (is_open and is_tunable(name)) or (len(macros) < 2 and _SURE_KNOB.fullmatch(name))
        if offered and (number := _own_number(outline, name)):
            default = int(number) if number.isdigit() else int(number == "true")
            is_switch = default < 2 and (not number.isdigit() or _is_switch(outline, name))
            knobs.add(name, default, [0, 1] if is_switch else _compared(outline, name))
        elif name in undefined:
            knobs.add(name, guess(name))
        elif not (macros or name in outline.declarations) and _SWITCH.fullmatch(name) and _compared(outline, name):
            knobs.add(name, 0, [0, 1])
    return knobs


def _own_number(outline: Outline, name: str) -> str:
    """That of its first #define, or of a constant whose name the source declares nowhere else."""
    bodies = [each.body for each in outline.macros.get(name, ()) if each.parameters is None]
    in_main = (each for each in outline.declarations.get(name, ()) if outline.files[each] == outline.source.main)
    found = [*filter(None, map(constant, in_main))]
    declared = re.compile(rf"\b(?:int|unsigned|long|uint|auto|\w+_t)\s+{name}\b|[.>:]{name}\b")
    if found and sum(len(declared.findall(text)) for text in outline.source.files.values()) == 1:
        bodies.append(found[0][1])
    number = re.fullmatch(r"\(?(\d+|true|false)[uU]?\)?", bodies[0]) if bodies else None
    return number[1] if number else ""


def undeclared_knobs(outline: Outline, reached: Collection[str]) -> list[str]:
    """Without a compiler to name the undefined ones: those named like a knob that nothing declares or calls."""
    code = " ".join({each.code: None for found in outline.declarations.values() for each in found})
    code = re.sub(r"\*\s+", "+ ", code)
    declared = {*re.findall(r"(?:\w[\s*&]+|[.>:]\s*)(\w+)\s*(?=[=\[;,()<])|\b(\w+)\s*(?:\(|=(?!=))", code)}
    taken = {*map("".join, declared), *outline.macros, *outline.declarations, "blockDim"}
    return [name for name in reached if _KNOB.fullmatch(name) and name not in taken]


def _compared(outline: Outline, name: str) -> list[Value]:
    """The numbers that #if lines compare it with, itself or under another name."""
    names = [name, *(macro for macro, found in outline.macros.items() if found[0].body == name)]
    tests = (test for each in names for test in outline.tests.get(each, ()))
    numbers = {int(value) for test in tests for each in names for value in re.findall(rf"\b{each}\s*==\s*(\d+)", test)}
    return [*sorted(numbers)] if len(numbers) > 1 or numbers <= {0, 1} else []


def _is_switch(outline: Outline, name: str) -> bool:
    if _SWITCH.fullmatch(name):
        return True
    tested = (tokens_of(f"({test})") for test in outline.tests.get(name, ()))
    uses = [(tokens[at - 1], tokens[at + 1]) for tokens in tested for at in tokens.places[name]]
    return name in outline.conditions or any(a in ("(", "!", "&&", "||") and b in (")", "&&", "||") for a, b in uses)
