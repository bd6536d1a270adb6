"""Guesses how a kernel is called: its template arguments, its parameters, its launch and the sizes that these use."""

import contextlib
import itertools
import re
from collections.abc import Collection, Sequence

from tuner.measure.dtypes import type_name
from tuner.workloads.kernel.cpp.declarations import Parameter, Signature
from tuner.workloads.kernel.draft import knobs
from tuner.workloads.kernel.draft.arithmetic import Unreadable, names_in
from tuner.workloads.kernel.draft.formulas import Translator
from tuner.workloads.kernel.draft.geometry import Geometry
from tuner.workloads.kernel.draft.host import HostCode, HostVariable
from tuner.workloads.kernel.draft.launch import LaunchSite, find_launch
from tuner.workloads.kernel.draft.memory import find_allocation, plain_pointer
from tuner.workloads.kernel.draft.outline import Outline, tokens_of
from tuner.workloads.kernel.draft.questions import Questions
from tuner.workloads.kernel.draft.terms import Term
from tuner.workloads.kernel.draft.tokens import Words, text_of, tokenize
from tuner.workloads.kernel.schema import BLANK

_PRODUCT = re.compile(r"[\w ()*+-]+")
"""It means the same in C++."""


class DraftCall:
    def __init__(self, outline: Outline, signature: Signature, template: list[Words], questions: Questions) -> None:
        self._outline, self._signature = outline, signature
        self.body = signature.declaration.code
        self.reached = outline.reached_from(signature.declaration)
        own = {each.name for each in (*signature.parameters, *signature.template)}
        file, outer = outline.files.get(signature.declaration, ""), [name for name in self.reached if name not in own]
        self.knobs = knobs.macro_knobs(outline, file, outer, questions.undefined)
        code = HostCode(outline)
        self.host, self.nowhere = (
            Translator(code, self.knobs.defaults, outer, questions.constant),
            Term([], code.file, 0),
        )
        self.types: dict[str, str] = {}
        self._real, self.guesses_type = questions.reals[0], False
        site = find_launch(code, signature.name)
        self._passed = [*zip(signature.parameters, site.arguments if site else (), strict=False)]
        given = [*map(self.nowhere.of, template)] or (site.template if site else [])
        opened = [*itertools.takewhile(_is_open, signature.template)]
        self.template = [*map(self._template_argument, opened, [*given, *[self.nowhere] * len(opened)])]
        self.geometry = Geometry(self.host, self.knobs, self.body, outer, self.template)
        if site and site.shape:
            with contextlib.suppress(Unreadable):
                self._read_launch(site)
        self.arguments = site.arguments if site else []
        self.launched = site.place(outline) if site and site.shape else ""
        """Where the program launches the kernel, if it does."""
        if not self.geometry.grid:
            self.geometry.guess()

    @property
    def entry(self) -> str:
        signature, numbers = self._signature, self.geometry.numbers.get(0, {})
        # A type like Traits<128> follows a block of 128 threads.
        arguments = [re.sub(r"(?<=[< ])\d+(?=[,>])", lambda n: numbers.get(n[0], n[0]), each) for each in self.template]
        overloads = {each.parameters for each in self._outline.source.kernels if each.name == signature.name}
        is_overloaded = len(overloads) > 1 and not arguments
        return signature.qualified_name + (
            f"<{', '.join(arguments)}>" if arguments else f"({signature.types})" * is_overloaded
        )

    def _read_launch(self, site: LaunchSite) -> None:
        """The problem is settled before the grid is read, so that the grid follows it and not the reverse."""
        (grid, block, *shared), host, code = site.shape, self.host, self.host.code
        lengths = [found.size for each in site.arguments if (found := find_allocation(code, each))]
        scalars = [(each, given) for each, given in self._passed if not each.pointer]
        counts = [given for each, given in scalars if knobs.is_problem_size(each.name)]
        passed = {variable: each.name for each, given in scalars for variable in code.aliases(given)}
        self.geometry.name_block(block, _settled(host.probe(), [*lengths, *counts]), passed)
        _settled(host, [*lengths, *counts])
        self.geometry.read(
            grid, shared, is_settled=len(counts) == 1 and len(lengths) + len(scalars) == len(site.arguments)
        )

    def _template_argument(self, parameter: Parameter, given: Term) -> str:
        name, host, default = parameter.name, self.host, self.nowhere.of(tokenize(parameter.default))
        if parameter.type in ("class", "typename"):
            known = host.spelling(given) or self._deduced(name) or host.spelling(default)
            is_traits = re.search(rf"\b{name}\s*::", self.body)
            self.guesses_type |= not (known or is_traits)
            self.types[name] = known or (BLANK if is_traits else self._real)
            host.types |= {word: self.types[name] for word in given.words if len(given.words) == 1}
            return self.types[name]
        if parameter.pointer:
            return host.spelling(given) or self._some_function() or BLANK
        with contextlib.suppress(Unreadable):
            formula = host.probe().formula(given)
            if host.knobs_in(formula) and host.knobs_in(formula) == names_in(formula) and _PRODUCT.fullmatch(formula):
                return formula  # It follows another parameter.
        value = host.number(default) if (value := host.number(given)) is None else value
        is_switch, roots = parameter.type == "bool", host.code.aliases(given)[-1:]
        if value is not None and not (knobs.is_speed_switch(name) if is_switch else knobs.is_tunable(name)):
            host.settled |= dict.fromkeys(roots, str(value))
            return str(bool(value)).lower() if is_switch else str(value)
        if not (is_switch or "int" in (type_name(parameter.type) or "")) and (
            spelt := text_of(given.words) or parameter.default
        ):
            return spelt  # An enumerator, say.
        self.knobs.add(name, value if value is not None else 0 if is_switch else knobs.guess(name), [0, 1] * is_switch)
        host.settled |= dict.fromkeys(roots, name)
        return name

    def _deduced(self, name: str) -> str:
        """A template's type, from how the host declares an argument of that type."""
        passed = (plain_pointer(given) for each, given in self._passed if each.type == name)
        for variable in (each for given in passed for each in self.host.code.aliases(given)):
            words = [word for word in variable.type if word not in ("const", "constexpr", "static")]
            element = words[words.index("<") + 1 : -1] if "device_vector" in words and "<" in words else words
            if spelt := self.host.spelling(Term(element, variable.scope or self.nowhere.scope, variable.at)):
                return spelt
        return ""

    def _some_function(self) -> str:
        """For a template parameter that is a function: the first one on the device that takes one value."""
        for name, (first, *_) in self._outline.declarations.items():
            head = tokens_of(first.head)
            if first.defines_function and "__global__" not in head.places and "__device__" in head.places:
                own = head.inside(head.places[name][-1] + 1)
                if own and "," not in own:
                    return (
                        first.scope
                        + name
                        + f"<{next(iter(self.types.values()), 'float')}>" * ("template" in head.places)
                    )
        return ""


def _settled(host: Translator, amounts: Sequence[Term]) -> Collection[HostVariable]:
    for amount in amounts:
        with contextlib.suppress(Unreadable):
            host.amount(amount)
    return host.known


def _is_open(parameter: Parameter) -> bool:
    """One that only enables the kernel ends its template's arguments."""
    return "enable_if" not in f"{parameter.type} {parameter.name} {parameter.default}"
