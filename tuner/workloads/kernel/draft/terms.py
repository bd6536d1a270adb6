"""An expression of the host's code with its place there, and the rules of C++ for what a place can see."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from tuner.workloads.kernel.draft.tokens import Tokens, Words, is_name, split, text_of, tokenize

NUMBER_TYPE = re.compile(r"(std::)?(const |unsigned ?|signed |long ?)*(int|long|float|double|size_t|u?int\d*(_t)?)?")
_PATH = re.compile(r"[^\W\d]\w*( \. \w+| \[ \w+ \])*")
_STATEMENTS = frozenset(["return", "else", "do", "case", "goto", "delete", "throw", "new"])
_BEFORE_NAME = ("*", "&", "const", "__restrict__", "__restrict")


@dataclass(frozen=True, eq=False)
class HostScope:
    """One call of a function or macro."""

    tokens: Tokens
    bound: Mapping[str, "Term"] = field(default_factory=dict)
    """What the caller gives each parameter."""
    around: "Term | None" = None
    """Where a macro is used. It sees the variables there."""


@dataclass(frozen=True)
class Term:
    words: Words
    scope: HostScope
    at: int

    def of(self, words: Words) -> "Term":
        """Other words at the same place."""
        return Term(words, self.scope, self.at)

    def member(self, name: str) -> "Term":
        return self.of([*self.bare.words, *tokenize(name if "[" in name else f".{name}")] if self.words else [])

    @property
    def name(self) -> str:
        """Like `n`, `grid.x` or `sides[0]`, if that is all that it is."""
        return "".join(self.words) if _PATH.fullmatch(" ".join(self.words)) else ""

    @property
    def bare(self) -> "Term":
        """Without the parentheses and casts around it."""
        words = self.words
        while words:
            tokens = Tokens(" ".join(words))
            opening = tokens.partner.get(len(words) - 1, -1)
            head, first = text_of(words[:opening]), tokens.inside(0)
            if tokens[opening] == "(" and (NUMBER_TYPE.fullmatch(head) or re.fullmatch(r"[\w:]+_cast(<.*>)?", head)):
                words = tokens.inside(opening)
            elif tokens[0] == "(" and first and (first[-1] == "*" or NUMBER_TYPE.fullmatch(text_of(first))):
                words = words[len(first) + 2 :]
            else:
                break
        return self.of(words)

    @property
    def parts(self) -> list["Term"]:
        """Those of `{a, b}`, `dim3(a, b)` or `make_uint2(a, b)`. Nothing for any other expression."""
        words = self.bare.words
        inner = words[1:] if words and re.fullmatch(r"dim3|(make_)?[a-z]+[234]", words[0]) else words
        is_whole = inner and inner[0] in "({" and Tokens(" ".join(inner)).partner.get(0) == len(inner) - 1
        return [*map(self.of, split(inner[1:-1]))] if is_whole else []


def declared_type(tokens: Tokens, at: int) -> Words:
    """The type's words, if the name at this place is being declared."""
    bracket = tokens.within[at][0]
    after = tokens[tokens.partner.get(bracket, 0) + 1]
    is_head = tokens[bracket] == "(" and tokens.within[bracket][0] < 0 and after == "{"
    is_block = bracket < 0 or (tokens[bracket] == "{" and tokens[bracket - 1] not in ("=", ",", "(", "]"))
    if tokens[at + 1] not in "=,;({[)" or not (is_head or is_block or tokens[bracket - 1] == "for"):
        return []
    end = at
    while tokens[end - 1] in _BEFORE_NAME:
        end -= 1
    if tokens[end - 1] == "," and not is_head:  # One of several, with the type of the first.
        while end - 1 > bracket and tokens[end - 1] != ";" and (tokens[end - 1] != "}" or tokens[end] == ","):
            end = min(end - 1, tokens.partner.get(end - 1, end))
        first = split(split(tokens.until(end, ";", "=", "(", "{", "["), templates=True)[0] or [""], "*")
        return first[0][:-1] if len(first) == 1 else first[0]
    start = end
    while is_name(tokens[start - 1]) or tokens[start - 1] in ("::", ">"):
        start = tokens.across_template(start - 1)
    words = tokens.words[start:end]
    is_type = words and is_name(words[0]) and tokens[start - 1] in ";{}(,):" and not _STATEMENTS.intersection(words)
    return words if is_type else []


def is_visible(tokens: Tokens, at: int, later: int) -> bool:
    """Whether the block around the first place goes on to the later one."""
    bracket = tokens.within[at][0]
    end = tokens.partner.get(bracket, len(tokens.words))
    if tokens[bracket] == "(":  # A function's or a loop's head.
        end = tokens.partner.get(end + 1, end) if tokens[end + 1] == "{" else end + 1 + len(tokens.until(end + 1, ";"))
    return later <= end
