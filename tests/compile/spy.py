"""Runs in a compiler process, and tells how hiprtc was called for each build."""

import dataclasses
import io
from typing import Any

from elftools.elf.elffile import ELFFile

from tuner import backends
from tuner.backends.base import CompileError


@dataclasses.dataclass
class Outcome:
    with_header: list[bool] = dataclasses.field(default_factory=list)
    """For each call, whether it had a precompiled header."""
    code: Any = None
    plain_code: Any = None


def code(binary):
    """The instructions of all its functions, its constants, and the note that has its resources."""
    elf = ELFFile(io.BytesIO(binary.image))
    return [elf.get_section_by_name(name).data() for name in (".text", ".rodata", ".note")]


def spied(builds, arch, compare=False, spoil=False):
    compiler, outcomes = backends.compiler_for(arch), []
    real = compiler.compile

    def compile(unit):
        with_header = "-include-pch" in unit.options
        outcomes[-1].with_header.append(with_header)
        plain = dataclasses.replace(unit, options=unit.options[:-2]) if with_header else unit
        if compare:
            outcomes[-1].plain_code = code(real(plain))
        return real(dataclasses.replace(unit, options=[*unit.options, "-fno-rtti"]) if spoil and with_header else unit)

    compiler.compile = compile
    for build in builds:
        outcomes.append(outcome := Outcome())
        try:
            outcome.code = code(build(arch))
        except CompileError as error:
            outcome.code = error
    return outcomes
