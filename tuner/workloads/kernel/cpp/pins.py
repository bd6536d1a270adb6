"""Finds the lines of a file that would override a macro given from outside."""

import re
from collections.abc import Collection, Iterator

from tuner.workloads.kernel.cpp.declarations import directives, without_comments

_DIRECTIVE = re.compile(r"\s*#\s*(\w*)\s*(.*)", re.DOTALL)
_DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_GROUP = re.compile(r"\(([^()]*)\)")


def live_directives(text: str, defined: Collection[str]) -> Iterator[re.Match[str]]:
    """Those that the preprocessor may obey, where these macros are known to be defined."""
    branches: list[tuple[bool, bool]] = []  # For each open #if: whether this branch is dead, and whether the next are.
    for line in directives(text):
        word, rest = _parts(line[0])
        if re.fullmatch(r"(el)?if(n?def)?|else", word):
            settled = not word.startswith("if") and bool(branches) and branches.pop()[1]
            test = "!" * word.endswith("ndef") + "defined " * word.endswith("def") + rest
            truth = "1" if word == "else" else _truth(test, defined)
            branches.append((settled or truth == "0", settled or truth == "1"))
        elif word == "endif":
            del branches[-1:]
        elif not any(dead for dead, _ in branches):
            yield line


def overriding_lines(text: str, names: Collection[str], defined: Collection[str] = ()) -> dict[str, int]:
    """The number of the first line that defines or removes each of these macros."""
    found: dict[str, int] = {}
    for line in live_directives(text, {*names, *defined}) if any(name in text for name in names) else ():
        word, rest = _parts(line[0])
        name = re.split(r"\W", rest)[0]
        if name in names and (word == "define" or (word == "undef" and not _tidies_up(text, line, name))):
            found.setdefault(name, text.count("\n", 0, line.start()) + 1)
    return found


def redefined(text: str, names: Collection[str]) -> set[str]:
    """Those of these macros that the file removes and then defines anew."""
    removed, found = set(), set()
    for line in directives(text) if "undef" in text else ():
        word, rest = _parts(line[0])
        if (name := re.split(r"[^\w(]", rest)[0]) in names and word == "undef":
            removed.add(name)
        elif name in removed and word == "define":
            found.add(name)
    return found


def _tidies_up(text: str, undef: re.Match[str], name: str) -> bool:
    """Whether an #undef comes after the file's last use of the macro."""
    code, word = without_comments(text), re.compile(rf"\b{name}\b")
    return bool(word.search(code, 0, undef.start())) and not word.search(code, undef.end())


def _parts(directive: str) -> tuple[str, str]:
    match = _DIRECTIVE.match(directive.replace("\\\n", ""))
    assert match
    return match[1], match[2]


def _truth(test: str, defined: Collection[str]) -> str:
    """0, 1, or ? where it depends on more than that these macros are defined."""
    test = _DEFINED.sub(lambda match: "1" if (match[1] or match[2]) in defined else "?", test)
    while _GROUP.search(test):
        test = _GROUP.sub(lambda group: _flat_truth(group[1]), test)
    return _flat_truth(test)


def _flat_truth(test: str) -> str:
    def term(text: str) -> str:
        return {"0": "0", "1": "1", "!0": "1", "!1": "0"}.get("".join(text.split()), "?")

    order = "0?1".index
    return max((min(map(term, part.split("&&")), key=order) for part in test.split("||")), key=order)
