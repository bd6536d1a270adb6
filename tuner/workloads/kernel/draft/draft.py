"""A first section for a kernel. Verification shows where its guesses are wrong."""

import contextlib
import dataclasses
import functools
import re
from collections.abc import Mapping
from typing import Any

from tuner.measure.dtypes import TYPES, type_name, vector_type
from tuner.workloads.kernel.cpp.declarations import Parameter, Signature
from tuner.workloads.kernel.cpp.variables import variable_names
from tuner.workloads.kernel.draft import data
from tuner.workloads.kernel.draft.arithmetic import Unreadable, replaced
from tuner.workloads.kernel.draft.call import DraftCall
from tuner.workloads.kernel.draft.host import AXES
from tuner.workloads.kernel.draft.inquiry import TypeFacts
from tuner.workloads.kernel.draft.knobs import STRIDE, is_count
from tuner.workloads.kernel.draft.memory import Allocation, find_allocation, random_limit
from tuner.workloads.kernel.draft.outline import Outline, tokens_of
from tuner.workloads.kernel.draft.questions import Questions
from tuner.workloads.kernel.draft.roles import Roles
from tuner.workloads.kernel.draft.scalars import guess_scalars
from tuner.workloads.kernel.draft.sizes import Sizes
from tuner.workloads.kernel.draft.terms import Term
from tuner.workloads.kernel.draft.tokens import Words, is_name, tokenize
from tuner.workloads.kernel.schema import BLANK, NULL

Table = dict[str, Any]
_NULLS = (["nullptr"], ["NULL"], ["0"])
_INTEGER = re.compile(r"u?int(8|16|32|64)")
_INDICES = re.compile(r"(?i)\w*(idx|index|indices|ids?|cols?|offsets?|perm\w*|targets?|labels?|tokens?)")


class Draft:
    def __init__(self, outline: Outline, signature: Signature, template: list[Words], questions: Questions) -> None:
        """`template` has the template arguments that the user has given, if any."""
        self._outline, self._questions, self._roles, self.source = outline, questions, Roles(outline), outline.source
        self.call = call = DraftCall(outline, signature, template, questions)
        known, declared = questions.parameters, signature.parameters
        if known and len(known) != len(declared):  # Macros write them.
            declared = tuple(Parameter(f"argument{at}", "") for at in range(1, len(known) + 1))
        facts = dict(zip((each.name for each in declared), known or map(self._read_off, declared), strict=True))
        given = {each.name: call.nowhere.of(tokenize(each.default)) for each in declared}
        given |= zip(given.copy(), call.arguments, strict=False)
        self._guess_scalars({name: each for name, each in facts.items() if not each.pointer}, given)
        self.arguments = [self._argument(name, each, given[name]) for name, each in facts.items()]
        variables = (name for name in dict.fromkeys(variable_names(outline.source)) if name in call.reached)
        self.symbols = [*filter(None, map(self._symbol, variables))]

    @functools.cached_property
    def _code(self) -> str:
        """All that the kernel runs."""
        outline, names = self._outline, self.call.reached
        found = (each for name in names for each in outline.declarations.get(name, ()))
        functions = (each.code for each in found if each.defines_function and "__global__" not in each.head)
        macros = (each.body for name in names for each in outline.macros.get(name, ()))
        return ";".join([self.call.body, *functions, *macros])

    def _guess_scalars(self, scalars: Mapping[str, TypeFacts], given: Mapping[str, Term]) -> None:
        kinds = {name: _element(facts) for name, facts in scalars.items()}
        choices = {name: int(not each.is_enum) for name, each in scalars.items() if each.is_enum or each.type == "bool"}
        integers = [name for name in kinds if _INTEGER.fullmatch(kinds[name]) and name not in choices]
        self.sizes = Sizes(self._outline, self.call, {name: given[name] for name in scalars}, integers)
        # A factor of 0 or 1 would hide a term from the check.
        values = self.sizes.values.items()
        kept = {name: value for name, value in values if "float" not in kinds[name] or _plain(value) not in (0, 1)}
        guesses = guess_scalars({name: kind for name, kind in kinds.items() if name not in kept}, self.call.body)
        self._values = {name: str(value) for name, value in (guesses | choices).items()} | kept

    def _read_off(self, parameter: Parameter) -> TypeFacts:
        """Where the compiler cannot be asked about the kernel, it may still know a type that the source declares."""
        spelling = self.call.types.get(parameter.type, parameter.type)
        declared = self._outline.declarations.get(spelling) if BLANK in self.call.entry else None
        facts = (declared and self._questions.about(declared[0].scope + spelling)) or TypeFacts(spelling)
        return dataclasses.replace(facts, pointer=parameter.pointer, const=parameter.const)

    def _argument(self, name: str, facts: TypeFacts | None, given: Term, owner: str = "") -> Table:
        kind = _element(facts) if facts else BLANK
        table: Table = {"name": name, "type": kind}
        is_unused = bool(owner) and owner != name and name not in tokens_of(self._code).places
        if facts and facts.pointer:
            is_null = given.words in _NULLS or is_unused
            return {"name": name, "value": NULL} if is_null else self._buffer(table, facts, given, owner)
        if facts and kind == BLANK and (members := self._outline.members(facts.type)):
            found = {member: self._questions.type_of(f"{facts.type}::{member}") for member in members}
            fields = [self._argument(member, each, given.member(member), name) for member, each in found.items()]
            return {"name": name, "fields": fields}
        if facts and kind == BLANK and facts.size == 1:  # A functor with no state.
            return {"name": name, "type": "uint8", "value": 0}
        lanes = vector[1] if (vector := vector_type(kind)) else 0
        value = "0" if is_unused else self._member_value(name, kind, given) if owner else self._values[name]
        listed = [value] * (lanes or 1) * ((facts and facts.length) or 1)
        is_guess = not owner and name not in self.sizes.values and "int" in kind
        with contextlib.suppress(Unreadable):
            parts = given.parts or [given.member(axis) for axis in AXES[:lanes] if given.name]
            if lanes and len(parts) == lanes:
                listed, is_guess = [*map(self.call.host.formula, parts)], False
        table["value"] = [*map(_plain, listed)] if lanes or len(listed) > 1 else _plain(value)
        if is_guess and self.call.arguments:
            table["note"] = f"the value of {name} is a guess, since the program's own could not be worked out"
        return table | (_unknown(facts) if facts and kind == BLANK else {})

    def _member_value(self, name: str, kind: str, given: Term) -> str:
        host = self.call.host
        with contextlib.suppress(Unreadable):
            is_set = any(each.values for each in host.code.aliases(given)[-1:])
            if is_set or host.probe().formula(given) in host.sizes:
                return host.formula(given)
        if kind == "uint8" or STRIDE.fullmatch(name):
            return "1"
        if "int" in kind and is_count(name):
            return self.sizes.sides[0] if len(self.sizes.sides) == 1 else host.size(name)
        return str(guess_scalars({name: kind}, self.call.body)[name])

    def _buffer(self, table: Table, facts: TypeFacts, given: Term, owner: str) -> Table:
        name, (kind, lanes), host = table["name"], vector_type(table["type"]) or (table["type"], 0), self.call.host
        if kind == BLANK and (record := self._record(facts)):
            kind, lanes = record
        allocation = find_allocation(host.code, given)
        itemsize = facts.size or (TYPES[kind].size * (lanes or 1) if kind in TYPES else 0)
        shape = self.sizes.shape(allocation, name, itemsize)
        table |= {"type": kind, "length": [*map(_plain, shape or self.sizes.sides[::-1]), *[lanes] * bool(lanes)]}
        role = "in" if facts.const else self._roles.role(name, self.call.body, is_member=bool(owner))
        if role != "in":
            table["role"] = "inout" if role == "out" and data.skips_edges(self.call.body) else role
        if role != "out" and (limits := self._range(name, kind, allocation)):
            table["range"] = limits
        per_block = role != "in" and re.search(rf"\b{name}\s*\[\s*blockIdx\.x\s*\]\s*=", self.call.body)
        if tuned := host.knobs_in(*shape, *self.call.geometry.grid[: bool(per_block)]):
            table["note"] = (
                f"{name} changes with {tuned[0]}, so a baseline cannot check it. If it holds partial results, give "
                'it role = "scratch" and add the launch that combines them'
            )
        elif not shape and self.call.arguments:
            table["note"] = f"the length of {name} is a guess, since its allocation was not found"
        return table | (_unknown(facts) if kind == BLANK else {})

    def _record(self, facts: TypeFacts) -> tuple[str, int] | None:
        """A struct whose members all have one type is as good as a vector."""
        members = [self._questions.type_of(f"{facts.type}::{each}") for each in self._outline.members(facts.type)]
        kinds = {_element(each) if each and not each.pointer else BLANK for each in members}
        kind = (vector_type(kind := kinds.pop()) or [kind])[0] if len(kinds) == 1 else BLANK
        return (kind, facts.size // TYPES[kind].size) if kind in TYPES else None

    def _range(self, name: str, kind: str, allocation: Allocation | None) -> list[str | float]:
        if "float" in kind:
            return [0.1, 1] if data.needs_positive(self._code) else []
        if kind not in ("int32", "int64", "uint32", "uint64"):
            return []
        with contextlib.suppress(Unreadable):
            if allocation and (limit := random_limit(self.call.host.code, allocation)):
                formula = replaced(self.call.host.formula(limit), self.call.knobs.defaults)
                return [0, _plain(formula)]
        return [0, _plain(self.sizes.sides[0])] if _INDICES.fullmatch(name) else []

    def _symbol(self, plain: str) -> Table | None:
        """For a variable that the kernel reads, and that only host code could fill."""
        declared = self._outline.declarations.get(plain)
        if not declared or "=" in (code := declared[0].code):
            return None
        if "__constant__" not in code and self._roles.role(plain, self.call.body, stars=int("[" in code)) != "in":
            return None
        if not (facts := self._questions.type_of(name := declared[0].scope + plain)) or facts.pointer:
            return None
        if not facts.length:
            return self._argument(name, facts, self.call.nowhere, name)
        table = {"name": name, "type": _element(facts), "length": facts.length}
        return table | (_unknown(facts) if table["type"] == BLANK else {})


def _unknown(facts: TypeFacts) -> Table:
    return {"note": f"the kernel takes {facts.type}, which is no type of a section's"}


def _element(facts: TypeFacts) -> str:
    if facts.is_enum:
        return f"int{8 * facts.size}"
    lanes = re.fullmatch(r"HIP_vector_type<(.*), *(\d)\w*>", facts.type)
    spelling = re.sub(r"^unsigned ", "u", lanes[1]).replace(" ", "") + lanes[2] if lanes else facts.type
    words = sorted(spelling.split(), key=lambda word: word != "unsigned")  # Compilers have `long unsigned int`.
    plain = " ".join(word for word in words if word != "signed") or "int"
    return type_name(plain) or (spelling if vector_type(spelling) else BLANK)


def _plain(formula: str) -> str | float:
    try:
        return float(formula) if re.search(r"[.e]", formula) and not is_name(formula) else int(formula)
    except ValueError:
        return formula
