"""What a name means at a place in the host's code: its declaration, its assignments, or a caller's argument."""

import bisect
import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tuner.workloads.kernel.cpp.declarations import Declaration, parameters
from tuner.workloads.kernel.draft.outline import Macro, Outline, tokens_of
from tuner.workloads.kernel.draft.terms import HostScope, Term, declared_type, is_visible
from tuner.workloads.kernel.draft.tokens import Tokens, Words, is_name, split, text_of, tokenize

AXES = "xyz"
_MAX_DEPTH = 12
_PLACEHOLDERS = (["0"], ["-", "1"], ["nullptr"], ["NULL"], ["{", "}"])

Routine = Declaration | Macro


@dataclass(frozen=True)
class HostVariable:
    """A variable, a member of one or a macro, between two assignments."""

    name: str
    scope: HostScope | None = None
    """None at the file's level."""
    at: int = -1
    values: Sequence[Term] = field(default=(), compare=False)
    """What it may have been given, the likeliest first."""
    type: Words = field(default=(), compare=False)


class HostCode:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.file = outline, HostScope(tokens_of(""))
        functions = {each: None for found in outline.declarations.values() for each in found if each.defines_function}
        hosts = sorted(
            (each for each in functions if "__global__" not in each.head), key=lambda f: f.function != "main"
        )
        self.routines: list[Routine] = [*hosts, *(each for found in outline.macros.values() for each in found)]
        self._scopes: dict[Routine, HostScope] = {}

    def scope(self, routine: Routine, depth: int = 0) -> HostScope:
        """With its parameters as its first caller gives them."""
        if routine not in self._scopes:
            self._scopes[routine] = HostScope(tokens_of(code_of(routine)))  # For a routine that calls itself.
            name = _name_of(routine)
            for other in self.routines if name != "main" and depth < _MAX_DEPTH else ():
                if other is not routine and name in code_of(other) and (calls := _calls(other, name)):
                    call = Term((), self.scope(other, depth + 1), calls[0])
                    self._scopes[routine] = _entered(routine, call.scope.tokens, calls[0], call)
                    break
        return self._scopes[routine]

    def calls_in(self, scope: HostScope, wanted: re.Pattern[str]) -> Iterator[HostScope]:
        """Those of the source's own functions and macros whose code has this pattern."""
        for routine in (each for each in self.routines if wanted.search(code_of(each))):
            for at in scope.tokens.places.get(_name_of(routine), ()):
                if scope.tokens[at + 1] in ("(", "<") and not declared_type(scope.tokens, at):
                    yield _entered(routine, scope.tokens, at, Term((), scope, at))

    def result(self, call: Term) -> Term | None:
        """What a call returns, if it is of a macro, or of a function of the source with one `return`."""
        tokens = Tokens(" ".join(call.words))
        at = next((at for at, word in enumerate(tokens.words) if is_name(word) and tokens[at + 1] != "::"), 0)
        for macro in self.outline.macros.get(tokens[at], [])[-1:]:
            scope = _entered(macro, tokens, at, call)
            return None if macro.parameters is None else Term(scope.tokens.words, scope, 0)
        for each in self.outline.declarations.get(tokens[at], ()):
            if each.defines_function and len(ends := tokens_of(each.code).places.get("return", [])) == 1:
                scope = _entered(each, tokens, at, call)
                return Term(scope.tokens.until(ends[0] + 1, ";"), scope, ends[0])
        return None

    def variable(self, name: str, place: Term) -> HostVariable:
        """The name may have members, like `grid.x`."""
        (owner, member), scope, tokens, base = _last_step(name), place.scope, place.scope.tokens, tokenize(name)[0]
        places = tokens.places.get(base, [])
        path, certain, possible, last = tokenize(name), list[Term](), list[Term](), -1
        kind: Words = []
        for at in reversed(places[: bisect.bisect_left(places, place.at)]):
            if tokens[at - 1] in (".", "->", "::"):
                continue
            declared, end, visible = declared_type(tokens, at), at + len(path), is_visible(tokens, at, place.at)
            if declared and not visible:
                possible = []  # They were another variable's.
            elif (
                not certain
                and tokens.words[at:end] == path
                and not (declared and owner)
                and (given := _given(tokens, at, end, bool(declared)))
            ):
                is_sure = declared or (visible and tokens[at - 1] not in (")", "else", "&", ">"))
                (certain if is_sure else possible).append(Term(given, scope, at))
                last = at if is_sure else last
            if declared and visible:
                kind, last = declared, max(last, at)
                break
        if not kind and base not in scope.bound and not certain:
            return self.variable(name, scope.around) if scope.around else self._global(name, possible)
        if owner and not certain:
            certain = self._member(self.variable(owner, place), member, possible)
        elif not certain and name in scope.bound:
            certain = [scope.bound[name]]
        return HostVariable(name, scope, last, _ranked(certain, possible), () if owner else kind)

    def aliases(self, term: Term) -> list[HostVariable]:
        """The variable that the term names, the one that this was copied from, and so on."""
        found: list[HostVariable] = []
        while (name := term.bare.name) and len(found) < 2 * _MAX_DEPTH:
            found.append(self.variable(name, term))
            if not found[-1].values:
                break
            term = found[-1].values[0]
        return found

    def sides(self, term: Term) -> list[Term]:
        """Those of a `dim3`, or the one of a number."""
        if len(parts := term.parts) == 1:
            return self.sides(parts[0])
        if not parts and any(map(_is_dim3, self.aliases(term))):
            return [term.member(axis) for axis in AXES]
        return parts or [term]

    def length(self, term: Term) -> Term | None:
        """What a vector was made with."""
        vectors = [each for each in self.aliases(term) if any(word.endswith("vector") for word in each.type)]
        for value in vectors[-1].values[:1] if vectors else ():
            return next((self.length(part) or part for part in value.parts), None)
        return None

    def is_up_to_the_build(self, name: str) -> bool:
        """Whether only the compiler knows this whole number, as with a flag's macro or one of several #defines."""
        if macros := self.outline.macros.get(name):
            is_plain = all(re.fullmatch(r"[\d\s()*<]+", each.body) for each in macros)
            return is_plain and (len(macros) > 1 or macros[0].is_default)
        return name.isupper() and is_name(name) and name not in self.outline.declarations

    def _global(self, name: str, possible: list[Term]) -> HostVariable:
        owner, member = _last_step(name)
        if owner:
            return HostVariable(name, values=_ranked(self._member(self._global(owner, []), member, possible), possible))
        for macro in self.outline.macros.get(name, [])[-1:]:
            return HostVariable(name, values=[Term(tokenize(macro.body), self.file, 0)] * (macro.parameters is None))
        for each in self.outline.declarations.get(name, ()):
            if not each.defines_function and (places := (tokens := tokens_of(each.code)).places.get(name)):
                given = _given(tokens, places[0], places[0] + 1, True)
                is_set = given and ("const" in each.code or given not in _PLACEHOLDERS)
                values = [Term(given, self.file, 0)] * bool(is_set)
                return HostVariable(name, values=values + possible, type=declared_type(tokens, places[0]))
        return HostVariable(name, values=possible)

    def _member(self, owner: HostVariable, member: str, possible: list[Term]) -> list[Term]:
        one = Term(["1"], self.file, 0)
        is_vector = member in AXES and not (owner.type and self.outline.members(owner.type[-1]))
        names = [*AXES] if is_vector else self.outline.members(owner.type[-1]) if owner.type else []
        for value in owner.values[:1]:
            names = [f"[{at}]" for at in range(len(value.parts))] if "[" in member else names
            is_number = _is_dim3(owner) and len(sides := self.sides(value)) == 1
            if (parts := sides if is_number else value.parts) and member in names:
                return [*parts, *[one] * 2 * is_vector][names.index(member) :][:1]
            return [value.member(member)] * bool(value.bare.name)
        is_unset = "dim3" in owner.type and owner.scope is not None and _is_local(owner.scope.tokens, owner.at)
        return [one] * (is_unset and not possible)


def code_of(routine: Routine) -> str:
    return routine.body if isinstance(routine, Macro) else routine.code


def _name_of(routine: Routine) -> str:
    return routine.name if isinstance(routine, Macro) else routine.function


def _last_step(name: str) -> tuple[str, str]:
    """`grid` and `x` for `grid.x`, and `sides` and `[0]` for `sides[0]`."""
    found = re.fullmatch(r"(.*)(?:\.(\w+)|(\[\w+\]))", name)
    return (found[1], found[2] or found[3]) if found else ("", name)


def _is_local(tokens: Tokens, at: int) -> bool:
    return tokens[tokens.within[at][0]] == "{"


def _is_dim3(variable: HostVariable) -> bool:
    return "dim3" in variable.type or any(value.words[:1] == ["dim3"] for value in variable.values)


def _ranked(certain: list[Term], possible: list[Term]) -> list[Term]:
    """A default comes before what an option may set, unless it only holds the place."""
    return [each for each in certain if not (possible and each.words in _PLACEHOLDERS)] + possible[::-1]


def _given(tokens: Tokens, at: int, end: int, is_declared: bool) -> Words:
    """What the name between these places is set to. `?` is a value that cannot be told."""
    if tokens[(bracket := tokens.within[at][0]) - 1] == "for" and ";" in tokens.words[bracket:at]:  # A loop's step.
        return []
    while is_declared and tokens[end] == "[":
        end = tokens.partner.get(end, end) + 1
    if tokens[end] == "=":
        return tokens.until(end + 1, ";", ",")
    if is_declared:
        return ["{", *tokens.inside(end), "}"] if tokens[end] in ("(", "{") else []
    if re.fullmatch(r"([-+*/]|<<)=", tokens[end]):
        return [*tokens.words[at:end], tokens[end][:-1], "(", *tokens.until(end + 1, ";", ","), ")"]
    return ["?"] * ((tokens[at - 2], tokens[at - 1]) in (("(", "&"), (",", "&"), (">", ">")) and tokens[end] != "[")


@functools.lru_cache(1024)
def _calls(routine: Routine, name: str) -> list[int]:
    """Also where the name is passed on with its arguments after it, as to a timer."""
    tokens = tokens_of(code_of(routine))
    body = 0 if isinstance(routine, Macro) else tokens.places["{"][0]
    places = (at for at in tokens.places.get(name, ()) if at >= body and tokens[at - 1] not in (".", "->"))
    return sorted((at for at in places if tokens[at + 1] in "(<,"), key=lambda at: tokens[at + 1] == ",")


def _entered(routine: Routine, tokens: Tokens, at: int, caller: Term) -> HostScope:
    """The routine's scope for the call whose name is at this place."""
    end = tokens.across_template(at + 1) if tokens[at + 1] == "<" else at
    template = split(tokens.words[at + 2 : end], templates=True) if end > at + 1 else []
    arguments = split(tokens.until(end + 2, ";"))
    own = tokens_of(code_of(routine))
    if isinstance(routine, Macro):
        pairs: Iterator[tuple[str, Words]] = zip(routine.parameters or (), arguments, strict=False)
        return HostScope(own, {name: caller.of(words) for name, words in pairs}, caller)
    opening = next((at + 1 for at in own.places.get(routine.function, ()) if own[at + 1] == "("), None)
    lists = [own.inside(opening) if opening else [], own.words[2 : own.across_template(1)] * (own[0] == "template")]
    bound = {}
    for listed, given in zip(lists, (arguments, template), strict=True):
        for position, each in enumerate(parameters(text_of(listed))):
            if words := given[position] if position < len(given) else tokenize(each.default):
                bound[each.name] = caller.of(words)
    return HostScope(own, bound)
