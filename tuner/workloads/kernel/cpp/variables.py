"""A source's `__constant__` and `__device__` variables, of which no reset reaches those that no symbol describes."""

import dataclasses
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from tuner.workloads.kernel.cpp.declarations import (
    Declaration,
    declarations,
    directives,
    signatures,
    spaces,
    without_literals,
)
from tuner.workloads.kernel.cpp.program import Program
from tuner.workloads.kernel.cpp.source import Source, plain_name

_VARIABLE = re.compile(r"\b(?:__constant__|__device__|__managed__)\b")
_STATIC_LOCAL = re.compile(r"\bstatic\s+(?!const|inline|__shared__|__(?:device|host|forceinline)__[^;=]*\()[^;(=]*[;=]")
_COPIED_TO = re.compile(r"MemcpyToSymbol\w*\s*\(\s*(?:HIP_SYMBOL\s*\(\s*)?[\w:]*?(\w+)\s*[,)]")
_HIDDEN = '#ifndef TUNE_CUDA\n__attribute__((visibility("hidden")))\n#endif\n'
_STORE = (
    r"(?<![\w*&] )(?<!\w[*&])\b{0}\b(?:\s*(?:\[[^;=]*\]|\.\w+|->\w+))*"
    r"\s*(?:[-+*/|&^%]?=(?!=)|\+\+|--)|(?:\+\+|--)\s*\*?{0}\b"
)
_UNSEEN_STORE = r"\b(?:atomic\w*|asm|mem(?:cpy|set)|__st\w+|auto)\b|\)\s*(?:\[[^;=]*\])?\s*[-+*/|&^]?=(?!=)"
_NESTED = re.compile(r"\[[^\[\]]*\]|\{[^{}]*\}|\([^()]*\)|<[^<>]*>")


@dataclass(frozen=True)
class _Variable:
    file: str
    name: str
    at: int
    """Where its name is."""
    initializer: str
    declaration: Declaration


def is_stateful(source: Source) -> bool:
    """Whether one launch may leave something behind for the next."""
    writable = any(
        not re.search(r"\b(const|constexpr|__constant__)\b", each.declaration.head) for each in _variables(source)
    )
    return writable or any(_STATIC_LOCAL.search(without_literals(text)) for text in source.files.values())


def variable_names(source: Source) -> list[str]:
    return [each.name for each in _variables(source)]


def unset_variables(source: Source) -> dict[str, Declaration]:
    """Those that are declared with no value."""
    return {each.name: each.declaration for each in _variables(source) if not each.initializer}


def probes(program: Program) -> list[Program]:
    """Three changed programs for each variable that starts as zeros.

    The first lacks it, the second cannot be linked if it is used, and in the third it is constant.
    """
    candidates, programs = _candidates(program), []
    entries = {*map(plain_name, program.entries)}
    alone = _without_other_functions(program.source, entries) if candidates else {}
    for each in candidates:
        text, name = alone[each.file], each.name
        renamed, kind = f"{text[: each.at]}tune_{text[each.at :]}", f"decltype(tune_{name})"
        after = each.declaration.start + len(each.declaration.code) + len("tune_")
        missing = f"\n{_HIDDEN}__device__ {kind}& tune_missing();\n#define {name} tune_missing()\n"
        constant = f" static __device__ const {kind} {name} = {{}};"
        if "__constant__" in each.declaration.code or not _may_write(alone, name, entries):
            constant = f" static __device__ {kind} {name};"
        for added in ("", missing, constant):
            files = {**alone, each.file: renamed[:after] + added + renamed[after:]}
            programs.append(dataclasses.replace(program, source=dataclasses.replace(program.source, files=files)))
    return programs


def unfilled(program: Program, built: Sequence[bool]) -> str:
    """Names the variables that the kernel reads and that stay zero, if any, given which of its `probes` compile."""
    verdicts = zip(_candidates(program), built[::3], built[1::3], built[2::3], strict=True)
    found = [each for each, unnamed, unused, unwritten in verdicts if unwritten and not (unnamed or unused)]
    if not found:
        return ""
    lines = (program.source.files[each.file].count("\n", 0, each.at) + 1 for each in found)
    places = ", ".join(f"{each.name} ({each.file}, line {line})" for each, line in zip(found, lines, strict=True))
    return (
        f"{' or '.join(dict.fromkeys(program.entries))} reads {places}, which nothing fills, as tune runs no host "
        "code. Give the data under `symbols`, or launch the kernel that fills it first"
    )


def _candidates(program: Program) -> list[_Variable]:
    """Zeros in a declaration are meant, unless host code goes on to copy something there."""
    source, filled = program.source, {*map(plain_name, program.variables)}
    copied = {name for text in source.files.values() for name in _COPIED_TO.findall(text)}
    return [
        each
        for each in _variables(source)
        if each.name not in filled
        if not each.initializer or (each.name in copied and re.fullmatch(r"[\s={},0.f]*", each.initializer))
    ]


def _may_write(files: Mapping[str, str], name: str, entries: Collection[str]) -> bool:
    """False if every store in the code is plainly to something else: an argument of the kernel, or an array."""
    code = "\n".join(map(without_literals, files.values()))
    own = {p.name for text in files.values() for k in signatures(text) if k.name in entries for p in k.parameters}
    aliases = re.findall(r"[*&]\s*(?:const\s+|__restrict__\s+)*(\w+)\s*[=,;)]|(\w+)\s*\[\s*\d*\s*\]\s*[,)]", code)
    names = {name, *(pointer or array for pointer, array in aliases)} - own
    return bool(re.search(_UNSEEN_STORE, code)) or any(re.search(_STORE.format(each), code) for each in names)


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
            initializer = declaration.code[part.start() + declarator.start(2) : part.end()]
            yield _Variable(
                file, declarator[1], declaration.start + part.start() + declarator.start(), initializer, declaration
            )


def _without_other_functions(source: Source, entries: Collection[str]) -> dict[str, str]:
    """The files with the bodies blanked of the functions that the entries cannot reach."""
    functions = [(file, each) for file, text in source.files.items() for each in declarations(text)]
    macros = [line[0] for text in source.files.values() for line in directives(text)]
    waiting = {(file, each): _function_name(each) for file, each in functions}
    reached = {*entries, *re.findall(r"\w+", " ".join(macros))}
    while taken := [key for key, name in waiting.items() if not name or name in reached]:
        for key in taken:
            reached.update(re.findall(r"\w+", key[1].code))
            del waiting[key]
    files = dict(source.files)
    for file, function in waiting:
        start, end = function.start + function.code.index("{") + 1, function.start + len(function.code) - 1
        body = spaces(files[file][start:end])
        for line in directives(files[file][start:end]):
            body = body[: line.start()] + line[0] + body[line.end() :]
        files[file] = files[file][:start] + body + files[file][end:]
    return files


def _function_name(declaration: Declaration) -> str:
    """Empty for what may be used without being named: a type's members, an operator, or no function at all."""
    call = re.search(r"(?<!:)\b(\w+)\s*\(", declaration.head)
    plain = declaration.defines_function and call and not re.search(r"\boperator\b|\bconstexpr\b", declaration.head)
    return call[1] if call and plain else ""
