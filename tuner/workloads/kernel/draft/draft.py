"""A first section for a kernel. Verification shows where its guesses are wrong."""

import contextlib
import dataclasses
import functools
import re
from collections.abc import Mapping

from tuner.measure.dtypes import vector_type
from tuner.workloads.kernel.cpp.declarations import Declaration, Parameter, Signature
from tuner.workloads.kernel.cpp.variables import unset_variables
from tuner.workloads.kernel.draft.arithmetic import Unreadable
from tuner.workloads.kernel.draft.buffers import BufferDrafts
from tuner.workloads.kernel.draft.call import DraftCall
from tuner.workloads.kernel.draft.entries import Table, element_type, plain_value, unknown_type
from tuner.workloads.kernel.draft.host import AXES
from tuner.workloads.kernel.draft.inquiry import TypeFacts
from tuner.workloads.kernel.draft.knobs import STRIDE, is_count
from tuner.workloads.kernel.draft.outline import Outline, tokens_of
from tuner.workloads.kernel.draft.questions import Questions
from tuner.workloads.kernel.draft.roles import Roles
from tuner.workloads.kernel.draft.scalars import guess_scalars
from tuner.workloads.kernel.draft.sizes import Sizes
from tuner.workloads.kernel.draft.terms import Term
from tuner.workloads.kernel.draft.tokens import Words, tokenize
from tuner.workloads.kernel.schema import BLANK, NULL

_NULLS = (["nullptr"], ["NULL"], ["0"])
_INTEGER = re.compile(r"u?int(8|16|32|64)")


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
        self._buffers = BufferDrafts(call, self.sizes, self._roles, questions, self.code)
        self.arguments = [self._argument(name, each, given[name]) for name, each in facts.items()]
        variables = unset_variables(outline.source).items()
        self.symbols = [*filter(None, (self._symbol(name, each) for name, each in variables if name in call.reached))]

    @functools.cached_property
    def code(self) -> str:
        """All that the kernel runs."""
        outline, names = self._outline, self.call.reached
        found = (each for name in names for each in outline.declarations.get(name, ()))
        functions = (each.code for each in found if each.defines_function and "__global__" not in each.head)
        macros = (each.body for name in names for each in outline.macros.get(name, ()))
        return ";".join([self.call.body, *functions, *macros])

    def _guess_scalars(self, scalars: Mapping[str, TypeFacts], given: Mapping[str, Term]) -> None:
        kinds = {name: element_type(facts) for name, facts in scalars.items()}
        choices = {name: int(not each.is_enum) for name, each in scalars.items() if each.is_enum or each.type == "bool"}
        integers = [name for name in kinds if _INTEGER.fullmatch(kinds[name]) and name not in choices]
        self.sizes = Sizes(self._outline, self.call, {name: given[name] for name in scalars}, integers)
        # A factor of 0 or 1 would hide a term from the check.
        values = self.sizes.values.items()
        kept = {name: value for name, value in values if "float" not in kinds[name] or plain_value(value) not in (0, 1)}
        guesses = guess_scalars({name: kind for name, kind in kinds.items() if name not in kept}, self.call.body)
        self._read = kept.keys() - self.sizes.guessed
        self._values = {name: str(value) for name, value in (guesses | choices).items()} | kept

    def _read_off(self, parameter: Parameter) -> TypeFacts:
        """Where the compiler cannot be asked about the kernel, it may still know a type that the source declares."""
        spelling = self.call.types.get(parameter.type, parameter.type)
        declared = self._outline.declarations.get(spelling) if BLANK in self.call.entry else None
        facts = (declared and self._questions.about(declared[0].scope + spelling)) or TypeFacts(spelling)
        return dataclasses.replace(facts, pointer=parameter.pointer, const=parameter.const)

    def _argument(self, name: str, facts: TypeFacts | None, given: Term, owner: str = "") -> Table:
        kind = element_type(facts) if facts else BLANK
        table: Table = {"name": name, "type": kind}
        is_unused = bool(owner) and owner != name and name not in tokens_of(self.code).places
        if facts and facts.pointer:
            is_null = given.words in _NULLS or is_unused
            return {"name": name, "value": NULL} if is_null else self._buffers.table(name, facts, given, bool(owner))
        if facts and kind == BLANK and (members := self._outline.members(facts.type)):
            found = {member: self._questions.type_of(f"{facts.type}::{member}") for member in members}
            fields = [self._argument(member, each, given.member(member), name) for member, each in found.items()]
            return {"name": name, "fields": fields}
        if facts and kind == BLANK and facts.size == 1:  # A functor with no state.
            return {"name": name, "type": "uint8", "value": 0}
        lanes = vector[1] if (vector := vector_type(kind)) else 0
        if owner:
            read = "0" if is_unused else self._member_value(given)
            value, is_guess = read or self._guess_member(name, kind), not read
        else:
            value, is_guess = self._values[name], name not in self._read
        listed = [value] * (lanes or 1) * ((facts and facts.length) or 1)
        with contextlib.suppress(Unreadable):
            parts = given.parts or [given.member(axis) for axis in AXES[:lanes] if given.name]
            if lanes and len(parts) == lanes:
                listed, is_guess = [*map(self.call.host.formula, parts)], False
        table["value"] = [*map(plain_value, listed)] if lanes or len(listed) > 1 else plain_value(value)
        if is_guess and (self.call.arguments or owner == name):
            is_factor = not owner and name in self.sizes.values and "float" in kind
            reason = "would hide a term from the check" if is_factor else "could not be worked out"
            table["note"] = f"the value of {name} is a guess, since the program's own {reason}"
        return table | (unknown_type(facts) if facts and kind == BLANK else {})

    def _member_value(self, given: Term) -> str:
        host = self.call.host
        with contextlib.suppress(Unreadable):
            is_set = any(each.values for each in host.code.aliases(given)[-1:])
            if is_set or host.probe().formula(given) in host.sizes:
                return host.formula(given)
        return ""

    def _guess_member(self, name: str, kind: str) -> str:
        if kind == "uint8" or STRIDE.fullmatch(name):
            return "1"
        if "int" in kind and is_count(name):
            return self.sizes.sides[0] if len(self.sizes.sides) == 1 else self.call.host.size(name)
        return str(guess_scalars({name: kind}, self.call.body)[name])

    def _symbol(self, plain: str, declared: Declaration) -> Table | None:
        """For a variable that the kernel reads, and that only host code could fill."""
        stars = int(bool(re.search(rf"\b{plain}\s*\[", declared.code)))
        if "__constant__" not in declared.code and self._roles.role(plain, self.call.body, stars=stars) != "in":
            return None
        if not (facts := self._questions.type_of(name := declared.scope + plain)) or facts.pointer:
            return None
        if not facts.length:
            return self._argument(name, facts, self.call.nowhere, name)
        note = f"the data of {name} are a guess: they are random, where the program fills in its own"
        table = {"name": name, "type": element_type(facts), "length": facts.length, "note": note}
        return table | (unknown_type(facts) if table["type"] == BLANK else {})
