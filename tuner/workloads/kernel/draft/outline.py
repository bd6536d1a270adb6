"""A source's functions, types, constants and macros by name, and which of them a kernel can reach."""

import bisect
import collections
import functools
import re
from dataclasses import dataclass

from tuner.workloads.kernel.cpp.branches import liveness, parts
from tuner.workloads.kernel.cpp.declarations import (
    Declaration,
    declarations,
    directives,
    without_literals,
    without_template,
)
from tuner.workloads.kernel.cpp.source import Source
from tuner.workloads.kernel.draft.tokens import Tokens, Words, is_name, split, text_of, tokenize

_ACCESS = ("public", "protected", "private")
_DEFINE = re.compile(r"(\w+)(?:\(([^)]*)\))?(.*)", re.DOTALL)
_CONDITION = re.compile(r"\bif\s*(?:constexpr\s*)?\(\s*!?\s*(\w+)\s*\)|[(=]\s*(\w+)\s*\?")
_NUMBER = re.compile(r"\b(\w+)\s*=\s*([1-9]\d*)\s*[;,]")
_ON_DEVICE = re.compile(r"__device__|constexpr|\b[A-Z_]{4,}\b")
"""A macro may stand for the first."""
_NAMED = re.compile(r"\b(?:struct|class|union|using|enum)\s+(?:\w+\s*\([^()]*\)\s*)?(\w+)|(\w+)\s*(?:[=\[]|;\Z)")


@dataclass(frozen=True)
class Macro:
    name: str
    parameters: tuple[str, ...] | None
    body: str
    file: str
    is_default: bool
    """Whether it is under an `#ifndef`, so that a build can give another value."""


class Outline:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.macros: dict[str, list[Macro]] = collections.defaultdict(list)
        self.declarations: dict[str, list[Declaration]] = collections.defaultdict(list)
        self.files: dict[Declaration, str] = {}
        self.tests: dict[str, list[str]] = collections.defaultdict(list)
        """The conditions of the #if lines that have each name."""
        self.conditions: set[str] = set()
        """The names that are a whole condition of an `if` or a `?`."""
        self._inner: dict[Declaration, list[str]] = collections.defaultdict(list)
        """The words of the #if and #pragma lines in a declaration and, for a kernel, at its file's level."""
        self._numbers: dict[str, int] = {}
        for file, text in source.files.items():
            found = list(declarations(text))
            self._read_directives(file, text, found)
            for each in found:
                self.files[each] = file
                named = _NAMED.findall(without_template(each.head if "{" in each.code else each.code.strip()))
                names = (
                    [each.function]
                    if each.defines_function or "__global__" in each.head
                    else [*map("".join, named), *_tail(each.code)]
                )
                for name in dict.fromkeys(names):
                    self.declarations[name].append(each)
                self.conditions.update(map("".join, _CONDITION.findall(each.code)))
                for name, number in _NUMBER.findall(each.code) if file == source.main and _is_host(each) else ():
                    self._numbers.setdefault(name, int(number))

    def number_for(self, name: str) -> int | None:
        """What the host program first sets a variable of this name to."""
        return self._numbers.get(name)

    def reached_from(self, kernel: Declaration) -> dict[str, None]:
        """Its names, and those of all that they name, in turn."""
        waiting = list(found := dict.fromkeys([*tokens_of(kernel.code).words, *self._inner.get(kernel, ())]))
        for word in waiting:
            words = [word for macro in self.macros.get(word, ()) for word in tokens_of(macro.body).words]
            for each in self.declarations.get(word, ()):
                if "__global__" not in each.code and (not each.defines_function or _ON_DEVICE.search(each.head)):
                    words += [*tokens_of(each.code).words, *self._inner.get(each, ())]
            waiting += (new := [other for other in dict.fromkeys(words) if other not in found])
            found |= dict.fromkeys(new)
        return {word: None for word in found if is_name(word)}

    def members(self, struct: str) -> list[str]:
        """The names of a plain struct's data members."""
        name = struct.partition("<")[0].rpartition("::")[2].strip()
        bodies = (tokens_of(each.code) for each in self.declarations.get(name, ()) if not each.defines_function)
        if not (body := next((each for each in bodies if each.places.get("{")), None)):
            return []
        statement, at = list[str](), body.places["{"][0] + 1
        head = body.words[body.places[name][0] + 1 : at - 1]
        bases = split(head[head.index(":") + 1 :], templates=True) if ":" in head else []
        names = (text_of([word for word in base if word not in _ACCESS]) for base in bases)
        found = [member for base in names if base.partition("<")[0] != name for member in self.members(base)]
        while body[at] not in ("}", ""):
            if body[at] == ";" or (body[at] == "{" and "(" in statement):
                found += _declared(statement)
                statement = []
            else:
                statement.append(body[at])
            at = body.partner.get(at, at) + 1
        return found

    def _read_directives(self, file: str, text: str, found: list[Declaration]) -> None:
        starts = [each.start + len(each.code) - len(each.code.lstrip()) for each in found]
        guarded, is_default, outer = "", False, list[str]()
        for line, live in liveness(directives(text)):
            word, rest = parts(line[0])
            if word == "define" and live and (define := _DEFINE.match(without_literals(rest))):
                names = None if define[2] is None else tuple(each.strip() for each in define[2].split(","))
                # One #ifndef may guard several numbers, but an include guard's covers the file.
                is_default = (is_default or define[1] == guarded) and bool(define[3].strip()) and define[1][-2:] != "_H"
                self.macros[define[1]].append(Macro(define[1], names, define[3].strip(), file, is_default))
            elif word in ("if", "elif", "pragma"):
                words = tokenize(re.sub(r"\bdefined\b[\s(]*\w+", "", rest))[word == "pragma" :]
                for name in dict.fromkeys(words) if word != "pragma" else ():
                    self.tests[name].append(rest)
                around = found[at - 1] if (at := bisect.bisect(starts, line.start())) else None
                inside = around and line.start() < around.start + len(around.code)
                (self._inner[around] if around and inside else outer).extend(words)
            is_default &= word == "define"
            if word.startswith("if"):
                undefined = re.fullmatch(
                    r"(?:ifndef|if ! defined(?: \()?) (\w+)(?: \))?", " ".join([word, *tokenize(rest)])
                )
                guarded = undefined[1] if undefined else ""
        outer = list(dict.fromkeys(outer))
        for kernel in (each for each in found if "__global__" in each.code):
            self._inner[kernel] += outer


@functools.lru_cache(4096)
def tokens_of(code: str) -> Tokens:
    return Tokens(code)


def _is_host(declaration: Declaration) -> bool:
    return declaration.defines_function and not re.search("__global__|__device__", declaration.head)


def _tail(code: str) -> list[str]:
    """The name after a type's body, as in `typedef struct {} Name;`."""
    return re.findall(r"\w+", code.rpartition("}")[2]) if "{" in code else []


def _declared(statement: Words) -> list[str]:
    """The statement has only the opening one of each pair of brackets."""
    words = [word for word in statement if word not in ("[", "{")]
    if (
        {"(", "operator", "static", "typedef", "using", "enum", "friend", "template"} & {*split(words, "=")[0]}
        if words
        else True
    ):
        return []
    declarators = (split(each, "=")[0] for each in split(words, ",", templates=True) if each)
    return [each[-1] for each in declarators if each and is_name(each[-1])]
