"""A source's `__constant__` and `__device__` variables, which no argument describes and no reset reaches."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tuner.workloads.kernel.cpp.declarations import Declaration, declarations, directives, spaces, without_literals
from tuner.workloads.kernel.cpp.program import Program
from tuner.workloads.kernel.cpp.source import Source, plain_name

_VARIABLE = re.compile(r"\b(?:__constant__|__device__|__managed__)\b")
_STATIC_LOCAL = re.compile(r"\bstatic\s+(?!const|inline|__shared__|__(?:device|host|forceinline)__[^;=]*\()[^;(=]*[;=]")
_NESTED = re.compile(r"\[[^\[\]]*\]|\{[^{}]*\}|\([^()]*\)|<[^<>]*>")


@dataclass(frozen=True)
class _Variable:
    file: str
    name: str
    at: int
    """Where its name is."""
    end: int
    """Where its initializer would begin; 0 if it has one."""
    declaration: Declaration


def is_stateful(source: Source) -> bool:
    """Whether one launch may leave something behind for the next."""
    writable = any(
        not re.search(r"\b(const|constexpr|__constant__)\b", each.declaration.head) for each in _variables(source)
    )
    return writable or any(_STATIC_LOCAL.search(without_literals(text)) for text in source.files.values())


def probes(program: Program) -> list[Program]:
    """Two changed programs for each variable with no initializer: one that lacks it, and one where it is constant."""
    candidates, programs = [each for each in _variables(program.source) if each.end], []
    alone = _without_other_functions(program.source, plain_name(program.entries[0])) if candidates else {}
    for each in candidates:
        text, start = alone[each.file], each.declaration.start
        renamed = f"{text[: each.at]}tune_{text[each.at :]}"
        constant = f"{text[: each.end]} = {{}}{text[each.end :]}"
        if "__constant__" not in each.declaration.code:
            # A second, constant variable takes its name, since the declaration may declare others too.
            after = start + len(each.declaration.code) + len("tune_")
            twin = f" static __device__ const decltype(tune_{each.name}) {each.name} = {{}};"
            constant = renamed[:after] + twin + renamed[after:]
        for changed in (renamed, constant):
            source = dataclasses.replace(program.source, files={**alone, each.file: changed})
            programs.append(dataclasses.replace(program, source=source))
    return programs


def unfilled(program: Program, built: Sequence[bool]) -> str:
    """Names the variables that the kernel reads and that stay zero, if any, given which of its `probes` compile."""
    candidates = [each for each in _variables(program.source) if each.end] if built else []
    found = [each for each, gone, fixed in zip(candidates, built[::2], built[1::2], strict=True) if fixed and not gone]
    if not found:
        return ""
    lines = (program.source.files[each.file].count("\n", 0, each.at) + 1 for each in found)
    places = ", ".join(f"{each.name} ({each.file}, line {line})" for each, line in zip(found, lines, strict=True))
    return (
        f"{program.entries[0]} reads {places}, which nothing fills, as tune runs no host code and no other kernel. "
        "Give the values in the declaration (`= {}` if zeros are meant), or pass them as a buffer"
    )


def _variables(source: Source) -> Iterator[_Variable]:
    for file, text in source.files.items():
        for declaration in declarations(text) if _VARIABLE.search(text) else ():
            if _VARIABLE.search(declaration.head) and not declaration.defines_function:
                yield from _declared(file, declaration)


def _declared(file: str, declaration: Declaration) -> Iterator[_Variable]:
    if "(" in re.sub(r"\[[^\]]*\]|=.*", "", declaration.head, flags=re.DOTALL):  # A function's prototype.
        return
    code = declaration.code
    while (flat := _NESTED.sub(lambda inner: ("=" if inner[0][0] == "{" else " ") * len(inner[0]), code)) != code:
        code = flat
    for part in re.finditer(r"[^,;]+", code):
        # A type that is defined in the same breath ends in a brace, and is followed by a name.
        declarator = re.search(r"(\w+)(?:\s+__attribute__)?\s*(=[^\w]*$|=\s[^=]*$|=[^=\s].*$|$)", part[0], re.DOTALL)
        if declarator:
            end = 0 if declarator[2] else declaration.start + part.end()
            yield _Variable(
                file, declarator[1], declaration.start + part.start() + declarator.start(), end, declaration
            )


def _without_other_functions(source: Source, entry: str) -> dict[str, str]:
    """The files with the bodies blanked of the functions that the entry cannot reach."""
    functions = [(file, each) for file, text in source.files.items() for each in declarations(text)]
    macros = [line[0] for text in source.files.values() for line in directives(text)]
    named = {(file, each): _function_name(each) for file, each in functions}
    reached = {entry, *re.findall(r"\w+", " ".join(macros))}
    waiting = dict(named)
    while taken := [key for key, name in waiting.items() if not name or name in reached]:
        for key in taken:
            reached.update(re.findall(r"\w+", key[1].code))
            del waiting[key]
    files = dict(source.files)
    for file, function in waiting:
        start, end = function.start + function.code.index("{") + 1, function.start + len(function.code) - 1
        kept = {line.start(): line[0] for line in directives(files[file][start:end])}
        body = spaces(files[file][start:end])
        for at, line in kept.items():
            body = body[:at] + line + body[at + len(line) :]
        files[file] = files[file][:start] + body + files[file][end:]
    return files


def _function_name(declaration: Declaration) -> str:
    """Empty for what may be used without being named: a type's members, an operator, or no function at all."""
    call = re.search(r"(?<!:)\b(\w+)\s*\(", declaration.head)
    plain = declaration.defines_function and call and not re.search(r"\boperator\b|\bconstexpr\b", declaration.head)
    return call[1] if call and plain else ""
