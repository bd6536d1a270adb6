"""The headers that an #include through a macro may name. Which #define holds is the compiler's to say, so all count."""

import collections
import fnmatch
import re
from collections.abc import Collection, Iterable, Iterator

_DEFINE = re.compile(r"\s*#\s*define\s+(\w+)(?:\(([^)]*)\))?(.*)", re.DOTALL)
_NAME = re.compile(r'"[^"]*"|([\w*]+)')
_HEADER = re.compile(r'"[^"]+"|<[^<>]+>')
_MAX_TEXTS = 20_000
_MAX_LENGTH = 1000


class Expander:
    def __init__(self, directives: Iterable[str], parameters: Collection[str]) -> None:
        """The `parameters` may have any value, and so expand to `*`."""
        self._macros: dict[str, dict[tuple[str | None, str], None]] = collections.defaultdict(dict)
        for line in directives:
            if define := _DEFINE.match(line.replace("\\\n", "")):
                self._macros[define[1]][define[2], define[3].strip()] = None
        for name in parameters:
            self._macros[name][None, "*"] = None

    def headers(self, operand: str) -> list[str]:
        """Each with its quotes or angle brackets."""
        texts, seen = [operand], {operand}
        for text in texts:
            for other in self._steps(text) if len(texts) < _MAX_TEXTS else ():
                if other not in seen and len(other) < _MAX_LENGTH:
                    seen.add(other)
                    texts.append(other)
        return [text for text in map(str.strip, texts) if _HEADER.fullmatch(text)]

    def _steps(self, text: str) -> Iterator[str]:
        """The text with any one of its macros replaced."""
        for word in _NAME.finditer(text):
            name, before, after = word[1] or "", text[: word.start()], text[word.end() :]
            if name.startswith("__") and name.endswith("__") and name not in self._macros:  # The compiler's own.
                yield f"{before}*{after}"
            for macro in fnmatch.filter(self._macros, name) if "*" in name else {name} & self._macros.keys():
                for parameters, body in self._macros[macro]:
                    if parameters is None:
                        yield before + body + after
                    elif name != "*" and (call := _arguments(after)):
                        yield before + _substituted(body, parameters, call[0]) + call[1]


def _arguments(text: str) -> tuple[list[str], str] | None:
    """Those of a call that begins here, and the text after it."""
    found, depth, start = [], 0, text.find("(") + 1
    for mark in re.finditer(r"[(),]", text) if text.lstrip().startswith("(") else ():
        depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
        if not depth or (depth == 1 and mark[0] == ","):
            found.append(text[start : mark.start()].strip())
            start = mark.end()
        if not depth:
            return found, text[start:]
    return None


def _substituted(body: str, parameters: str, arguments: list[str]) -> str:
    names = [name.strip() for name in parameters.split(",")]
    values = {**dict(zip(names, arguments, strict=False)), "__VA_ARGS__": ", ".join(arguments[len(names) - 1 :])}

    def replacement(token: re.Match[str]) -> str:
        if token[2] not in values:
            return "" if token[0].strip() == "##" else token[0]
        return f'"{values[token[2]]}"' if token[1] else values[token[2]]

    return re.sub(r'"[^"]*"|\s*##\s*|(#\s*)?(\w+)', replacement, body)
