"""Finds the lines of a file that would override a macro given from outside."""

import re
from collections.abc import Collection, Iterator

from tuner.workloads.kernel.cpp.branches import is_conditional, liveness, parts
from tuner.workloads.kernel.cpp.declarations import Declaration, declarations, directives, without_comments

_CONSTANT = re.compile(
    r"\s*(?:(?:static|inline)\s+)*(?:(?:const|constexpr)\s+)+(?:(?:static|unsigned|int|long|uint|auto|[\w:]+_t)\s+)+"
    r"(\w+)\s*=\s*([^,;]+?)\s*;"
)


def constant(declaration: Declaration) -> tuple[str, str] | None:
    """The name and value of one like `const int TILE = 32;`, outside any namespace. A macro can take its place."""
    found = None if declaration.scope else _CONSTANT.fullmatch(declaration.code)
    return (found[1], found[2]) if found else None


def constants(text: str, names: Collection[str]) -> Iterator[tuple[str, int, int]]:
    """Each of these names that the file declares as such a constant, and where that begins and ends."""
    is_named = any(re.search(rf"\bconst[^;(){{}}]*\s{name}\s*=", text) for name in names)
    for each in declarations(text) if is_named else ():
        if (found := constant(each)) and found[0] in names and not re.search(rf"undef\s+{found[0]}\b", text):
            end = each.start + len(each.code)
            yield found[0], end - len(each.code.lstrip()), end


def live_directives(text: str, defined: Collection[str]) -> Iterator[re.Match[str]]:
    """Those that the preprocessor may obey, where these macros are known to be defined."""
    return (line for line, live in liveness(directives(text), defined) if live and not is_conditional(line[0]))


def overriding_lines(text: str, names: Collection[str], defined: Collection[str] = ()) -> dict[str, int]:
    """The number of the first line that defines or removes each of these macros."""
    found: dict[str, int] = {}
    for line in live_directives(text, {*names, *defined}) if any(name in text for name in names) else ():
        word, rest = parts(line[0])
        name = re.split(r"\W", rest)[0]
        if name in names and (word == "define" or (word == "undef" and not _tidies_up(text, line, name))):
            found.setdefault(name, text.count("\n", 0, line.start()) + 1)
    return found


def constant_lines(text: str, names: Collection[str], defined: Collection[str]) -> Iterator[tuple[str, int]]:
    """The constants that would still be declared if these names were macros, and their lines' numbers."""
    for name, start, _ in constants(text, names):
        if all(live for _, live in [*liveness(directives(text[:start]), {*names, *defined})][-1:]):
            yield name, text.count("\n", 0, start) + 1


def redefined(text: str, names: Collection[str]) -> set[str]:
    """Those of these macros that the file removes and then defines anew."""
    removed, found = set(), set()
    for line in directives(text) if "undef" in text else ():
        word, rest = parts(line[0])
        if (name := re.split(r"[^\w(]", rest)[0]) in names and word == "undef":
            removed.add(name)
        elif name in removed and word == "define":
            found.add(name)
    return found


def _tidies_up(text: str, undef: re.Match[str], name: str) -> bool:
    """Whether an #undef comes after the file's last use of the macro."""
    code, word = without_comments(text), re.compile(rf"\b{name}\b")
    return bool(word.search(code, 0, undef.start())) and not word.search(code, undef.end())
