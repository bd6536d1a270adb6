"""Whether a kernel reads or writes through a pointer, following aliases, casts, macros and calls."""

import enum
import functools
import operator
import re
from collections.abc import Iterator

from tuner.workloads.kernel.draft.outline import Outline, tokens_of
from tuner.workloads.kernel.draft.tokens import Tokens, Words, is_name, split


class Use(enum.Flag):
    NONE = 0
    READ = 1
    WRITE = 2
    EITHER = 3


_KEYWORDS = frozenset(["if", "while", "for", "switch", "return", "else", "do", "case"])
_UNEVALUATED = frozenset(["sizeof", "decltype", "alignof", "assert", "printf", "static_assert"])
_LOADS = re.compile(r"(?i)^__ld|load|prefetch|fetch|read")
_STORES = re.compile(r"(?i)^__st|store|memset|memcpy")
_MAX_DEPTH = 40
_CHANGES = {Use.WRITE: "=", Use.EITHER: "+="}


class Roles:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._known: dict[tuple[str, str, int], Use] = {}
        self._depth = 0

    def role(self, name: str, code: str, is_member: bool = False, stars: int = 1) -> str:
        """What is not understood is "inout", which is right whatever the kernel does."""
        body = code.partition("{")[2]
        use = self._use(name, re.sub(rf"\b\w+\s*\.\s*{name}\b", name, body) if is_member else body, stars)
        return {Use.WRITE: "out", Use.EITHER: "inout"}.get(use, "in")

    def _use(self, name: str, code: str, stars: int) -> Use:
        """Of a pointer or, with no `stars`, of a reference to an element."""
        if (key := (name, code, stars)) not in self._known:
            if self._depth > _MAX_DEPTH:
                return Use.EITHER
            self._known[key], tokens, use = Use.NONE, tokens_of(code), Use.NONE
            self._depth += 1
            for at in tokens.places.get(name, ()):
                if tokens[at - 1] not in (".", "->", "::") and not _is_declared(tokens, at, stars):
                    use |= self._follow(tokens, code, at, at, stars)
            for macro in (each for word in tokens.places for each in self._outline.macros.get(word, ())):
                if name in tokens_of(macro.body).places and name not in (macro.parameters or ()):
                    for at in tokens.places[macro.name]:
                        end = at if macro.parameters is None else tokens.partner.get(at + 1, at)
                        use |= self._use(name, _changed(macro.body, self._follow(tokens, code, at, end, 0)), stars)
            self._known[key], self._depth = use, self._depth - 1
        return self._known[key]

    def _follow(self, tokens: Tokens, code: str, left: int, right: int, stars: int) -> Use:
        """Widens the expression around a use until its fate is plain."""
        while True:
            before, after = tokens[left - 1], tokens[right + 1]
            if after == "[":
                right, stars = tokens.partner.get(right + 1, right + 1), 0
            elif after in (".", "->"):
                right, stars = right + 2, 0
            elif stars and after in ("++", "--"):
                right += 1
            elif before in ("*", "&") and not _ends_value(tokens, left - 2):
                left, stars = left - 1, int(before == "&")
            elif before == ")" and _is_cast(cast := tokens.inside(left - 1)):
                if "const" in cast or not (stars or "&" in cast):
                    return Use.READ
                left = tokens.partner.get(left - 1, 0)
            elif stars and after in ("+", "-", ":"):
                right += 1 + len(tokens.until(right + 2, ",", ";"))
            elif stars and before in ("+", "?", ":"):
                left = _start(tokens, left)
            elif (before, after) == ("(", ")") and (wider := _around(tokens, left - 1)) is not None:
                if "const" in tokens.words[wider:left]:
                    return Use.READ
                left, right = wider, right + 1
            else:
                return self._fate(tokens, code, left, right, stars)

    def _fate(self, tokens: Tokens, code: str, left: int, right: int, stars: int) -> Use:
        before, after = tokens[left - 1], tokens[right + 1]
        changed = re.fullmatch(r"([-+*/%&|^]|<<|>>)?=|\+\+|--", after) or before in ("++", "--")
        if changed:
            return Use.NONE if stars else Use.WRITE if after == "=" else Use.EITHER
        if before == "=" and is_name(alias := tokens[left - 2]):
            declared = tokens.words[_start(tokens, left - 2) : left - 2]
            if "const" in declared[: [*declared, "*"].index("*")] and (
                not stars or "auto" not in declared or "*" in declared
            ):
                return Use.READ
            return self._use(alias, code, stars) if stars or "&" in declared else Use.READ
        bracket, position = tokens.within[min(left, len(tokens.words) - 1)]
        if before in ("(", ",") and after in (")", ",") and tokens[bracket] == "(":
            start = tokens.across_template(bracket - 1) - (tokens[bracket - 1] == ">")
            is_own = tokens[start] in self._outline.macros or tokens[start] in self._outline.declarations
            end = tokens.partner.get(bracket, right)
            result = self._follow(tokens, code, start, end, 0) if is_own and start < left else Use.READ
            use = self._passed(tokens[start], position, stars, result)
            return Use.EITHER if stars and Use.WRITE in result and Use.WRITE not in use else use
        tested = {before, after} & {"==", "!=", "!", "&&", "||", "?"}
        return Use.READ if not stars else Use.NONE if tested else Use.EITHER

    def _passed(self, callee: str, position: int, stars: int, result: Use) -> Use:
        """`result` is the use of the call itself, which may stand for an element, as in `AT(x, i) += 1`."""
        if callee in _UNEVALUATED or (stars and callee in _KEYWORDS):
            return Use.NONE
        if use := functools.reduce(operator.or_, self._in_definitions(callee, position, stars, result), Use.NONE):
            return use
        if not stars:
            return Use.WRITE if _STORES.search(callee) and not position else Use.READ
        if _STORES.search(callee):
            return Use.READ if "cpy" in callee and position else Use.WRITE
        return Use.READ if _LOADS.search(callee) and "atomic" not in callee else Use.EITHER

    def _in_definitions(self, callee: str, position: int, stars: int, result: Use) -> Iterator[Use]:
        for macro in self._outline.macros.get(callee, ()):
            if macro.parameters is None and is_name(macro.body) and macro.body != callee:
                yield self._passed(macro.body, position, stars, result)
            elif macro.parameters and position < len(macro.parameters):
                name = macro.parameters[position].replace("...", "__VA_ARGS__")
                yield self._use(name, _changed(macro.body, result), stars)
        for function in self._outline.declarations.get(callee, ()):
            head = tokens_of(function.head)
            opening = next((at + 1 for at in head.places.get(callee, ()) if head[at + 1] == "("), None)
            listed = split(head.inside(opening), templates=True) if opening and function.defines_function else []
            if position < len(listed) and (declared := split(listed[position], "=")[0]):
                name = [word for word in split(declared, "[")[0] if is_name(word)][-1]
                if "const" in declared[: [*declared, "*"].index("*")] or not (stars or "&" in declared):
                    yield Use.READ
                else:
                    yield self._use(name, function.code.partition("{")[2], stars)


def _changed(body: str, use: Use) -> str:
    """A macro's body, with what is done to its result."""
    return f"({body}) {_CHANGES[use]} 0;" if use in _CHANGES else body


def _is_declared(tokens: Tokens, at: int, stars: int) -> bool:
    """As the alias is in `float* row = x` or `float& cell = x[0]`."""
    start = at - 1
    while tokens[start] in ("*", "&", "const", "__restrict__", "__restrict"):
        start -= 1
    return (tokens[at + 1] == "=" or (tokens[at + 1] == ";" and bool(stars) and start < at - 1)) and (
        tokens[start] == ">" or (is_name(tokens[start]) and tokens[start] not in _KEYWORDS)
    )


def _ends_value(tokens: Tokens, at: int) -> bool:
    """Whether an operator after this token has two operands."""
    if tokens[at] == ")":
        return not _is_cast(tokens.inside(at)) and tokens[tokens.partner.get(at, 0) - 1] not in _KEYWORDS
    return tokens[at] == "]" or (tokens[at][:1].isalnum() or tokens[at][:1] == "_") > (tokens[at] in _KEYWORDS)


def _is_cast(words: Words) -> bool:
    return bool(words) and (words[-1] in ("*", "&", "float", "double", "int", "unsigned", "size_t", "uintptr_t"))


def _around(tokens: Tokens, bracket: int) -> int | None:
    """Where the expression begins that these parentheses group or cast. None if they are a call's."""
    if tokens[bracket - 1] == ">":
        start = tokens.across_template(bracket - 1) - 1
        return start if tokens[start].endswith("_cast") else None
    return None if is_name(tokens[bracket - 1]) and tokens[bracket - 1] != "return" else bracket


def _start(tokens: Tokens, at: int) -> int:
    """Of the expression or declaration around this place."""
    while tokens[at - 1] not in ("", "(", "[", "{", "}", ",", ";", "=", "return"):
        at = tokens.partner.get(at - 1, at - 1)
    return at
