"""C++ as a list of tokens, with its brackets paired."""

import collections
import re
from collections.abc import Sequence

Words = Sequence[str]
_TOKEN = re.compile(r"\.?\d(?:[eEpP][-+]|[\w.'])*|\w+|<<<|>>>|::|->|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=|<<|\S")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def tokenize(code: str) -> list[str]:
    """`>>` comes as two tokens, since it usually closes two templates."""
    return _TOKEN.findall(code.replace("\\\n", " "))


def line_of(code: str, at: int) -> int:
    """How many lines come before the token at this place."""
    return code.count("\n", 0, [*_TOKEN.finditer(code.replace("\\\n", "  "))][at].start())


def is_name(token: str) -> bool:
    return token.isidentifier()


def text_of(words: Words) -> str:
    return re.sub(r" ?(::|[<>(\[]) ?| ([,)\]])", r"\1\2", " ".join(words))


def split(words: Words, separator: str = ",", templates: bool = False) -> list[Words]:
    """At the separators outside brackets. `<` is a bracket after a cast's name, or anywhere with `templates`."""
    pieces: list[list[str]] = [[]]
    depth = angles = 0
    for before, word in zip(["", *words], words, strict=False):
        depth += (word in _CLOSERS) - (word in _CLOSERS.values())
        if not depth and word == "<" and (templates or angles or before.endswith("_cast")):
            angles += 1
        elif not depth and word in (">", ">>>"):
            angles = max(0, angles - len(word))
        if word == separator and not depth and not angles:
            pieces.append([])
        else:
            pieces[-1].append(word)
    return [*pieces] if words else []


class Tokens:
    def __init__(self, code: str) -> None:
        self.words = tokenize(code)
        self.places: dict[str, list[int]] = collections.defaultdict(list)
        self.partner: dict[int, int] = {}
        """For each bracket, the other of its pair."""
        self.within: list[tuple[int, int]] = []
        """For each token, the bracket around it or -1, and how many commas come before it there."""
        opened = [(-1, 0)]
        for at, word in enumerate(self.words):
            self.places[word].append(at)
            if word in _CLOSERS.values() and len(opened) > 1:
                self.partner[at] = opened.pop()[0]
                self.partner[self.partner[at]] = at
            self.within.append(opened[-1])
            if word in _CLOSERS:
                opened.append((at, 0))
            elif word == ",":
                opened[-1] = opened[-1][0], opened[-1][1] + 1

    def __getitem__(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def inside(self, at: int) -> Words:
        """What the bracket at this place holds."""
        start, end = sorted([at, self.partner.get(at, len(self.words))])
        return self.words[start + 1 : end]

    def until(self, at: int, *ends: str) -> Words:
        """From this place to the first of these ends outside brackets, or to the end of the bracket around it."""
        end = at
        while self[end] not in ("", *ends, *_CLOSERS.values()):
            end = self.partner.get(end, end) + 1
        return self.words[at:end]

    def across_template(self, at: int) -> int:
        """The place of the other end of the template arguments that begin or end here, or else this place."""
        step, depth, end = 1 if self[at] == "<" else -1, 0, at
        while self[at] in ("<", ">") and self[end] not in ("", ";", "{", "}"):
            depth += {"<": 1, ">": -1, ">>>": -3}.get(self[end], 0)
            if depth * step <= 0:
                return end
            end += step
        return at
