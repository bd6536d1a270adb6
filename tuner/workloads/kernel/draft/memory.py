"""Follows a pointer back through the host's code, to its allocation and to what is copied into it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tuner.workloads.kernel.draft.formulas import ITEM
from tuner.workloads.kernel.draft.host import HostCode, code_of
from tuner.workloads.kernel.draft.terms import HostScope, Term
from tuner.workloads.kernel.draft.tokens import Words, split

_ALLOCATOR = re.compile(r"(cuda|hip)(Malloc(Managed|Async|Host)?|Host(Malloc|Alloc))")
_MAX_STEPS = 24


@dataclass(frozen=True)
class Allocation:
    pointer: Term
    size: Term
    """In bytes."""


def find_allocation(code: HostCode, pointer: Term, steps: int = 0) -> Allocation | None:
    pointer = plain_pointer(pointer)
    if not pointer.words or steps > _MAX_STEPS:
        return None
    if not (name := pointer.name):
        is_call = pointer.words[-1] == ")" and len(split(pointer.words, "+")) == 1
        inner = code.result(pointer) if is_call else _base(pointer)
        return find_allocation(code, inner, steps + 1) if inner else None
    variable = code.variable(name, pointer)
    scopes = [variable.scope] if variable.scope else [pointer.scope]
    scopes += [code.scope(each) for each in code.routines if not variable.scope and name in code_of(each)]
    if found := [
        each
        for scope in scopes
        for each in _allocations(code, scope)
        if _any_element(each.pointer.name) == _any_element(name)
    ]:
        before = [each for each in found if each.pointer.scope is pointer.scope and each.pointer.at < pointer.at]
        return max(before, key=lambda each: each.pointer.at, default=found[0])
    if "device_vector" in variable.type and (length := code.length(pointer)):
        return Allocation(pointer, length.of(["(", *length.words, ")", "*", "sizeof", "(", ITEM, ")"]))
    return next((find_allocation(code, value, steps + 1) for value in variable.values if value.words != ["?"]), None)


def named_allocation(code: HostCode, name: str) -> Allocation | None:
    """The one in `main` under this name, give or take a `d_`."""
    found = (
        each for main in code.outline.declarations.get("main", ()) for each in _allocations(code, code.scope(main))
    )
    return next((each for each in found if _stem(each.pointer.name) == _stem(name)), None)


def random_limit(code: HostCode, allocation: Allocation) -> Term | None:
    """The `limit` of `data[i] = rand() % limit`, where those data are copied to the buffer."""
    pointer = allocation.pointer
    copies = _calls(pointer.scope, re.compile(r"(?i)\w*memcpy\w*"))
    sources = [plain_pointer(given[1]) for given in copies if plain_pointer(given[0]).name == pointer.name]
    for array in (pointer, *sources[:1]):
        made = [code.result(value) for each in code.aliases(array) for value in each.values[:1]]
        for each in (array, *filter(None, made)):
            tokens = each.scope.tokens
            for at in tokens.places.get(each.name, ()):
                if tokens[at + 1] == "[" and tokens[end := tokens.partner.get(at + 1, at) + 1] == "=":
                    drawn, *limit = split(tokens.until(end + 1, ";"), "%") or [[]]
                    if len(limit) == 1 and re.fullmatch(r"[\w:]+\(\)", "".join(drawn)) and _is_factor(limit[0]):
                        return Term(limit[0], each.scope, at)
    return None


def _is_factor(words: Words) -> bool:
    return all(len(split(words, sign)) == 1 for sign in "+-*/")


def plain_pointer(pointer: Term) -> Term:
    """Without casts, and with a container for its data."""
    words = pointer.bare.words
    while words[-4:] in ([".", "data", "(", ")"], [".", "get", "(", ")"]):
        words = words[:-4]
    return pointer.of(words)


def _base(pointer: Term) -> Term | None:
    """The array of `array + offset` or `&array[offset]`."""
    words = pointer.words
    base = split(words[1:], "+")[0] if words[0] == "&" and words[1:] else split(words, "+")[0]
    base = base[: base.index("[")] if words[0] == "&" and "[" in base else base
    return pointer.of(base) if base != words else None


def _allocations(code: HostCode, scope: HostScope) -> Iterator[Allocation]:
    """Also those that it leaves to a helper, which is given the pointer."""
    for inner in (scope, *code.calls_in(scope, _ALLOCATOR)):
        for address, size, *_ in _calls(inner, _ALLOCATOR):
            pointer = _pointed_at(address)
            if inner is scope or pointer.name in inner.bound:
                yield Allocation(pointer if inner is scope else _pointed_at(inner.bound[pointer.name]), size)


def _pointed_at(address: Term) -> Term:
    words = address.bare.words
    return address.of(words[1:] if words[:1] == ["&"] else words).bare


def _any_element(name: str) -> str:
    return re.sub(r"\[\w+\]", "[]", name)


def _calls(scope: HostScope, callee: re.Pattern[str]) -> Iterator[list[Term]]:
    """The arguments of each, if it has several."""
    tokens = scope.tokens
    for at in sorted(at for name, places in tokens.places.items() if callee.fullmatch(name) for at in places):
        if tokens[at + 1] == "(" and len(given := split(tokens.inside(at + 1))) > 1:
            yield [Term(each, scope, at) for each in given]


def _stem(name: str) -> str:
    return re.sub(r"^(d|dev|device|g|gpu)_|_(d|dev|device|gpu)$", "", name)
