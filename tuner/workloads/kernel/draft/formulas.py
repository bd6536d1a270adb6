"""Translates the expressions of host code into a section's, and makes sizes of the variables that they rest on."""

import contextlib
import copy
import keyword
import re
from collections.abc import Callable, Collection, Iterable, Mapping

from tuner.measure.dtypes import TYPES, type_name, vector_type
from tuner.records import Value
from tuner.workloads.kernel.draft.arithmetic import TYPICAL, Unreadable, evaluated, names_in, replaced, tidied
from tuner.workloads.kernel.draft.host import HostCode, HostVariable
from tuner.workloads.kernel.draft.knobs import is_block, is_count, is_per_block, is_problem_size
from tuner.workloads.kernel.draft.terms import NUMBER_TYPE, Term
from tuner.workloads.kernel.draft.tokens import Tokens, is_name, split, text_of

ITEM = "tune_item"
"""In a number of bytes, the size of a type that cannot be named from outside."""
_OPERATORS = {"&&": "and", "||": "or", "!": "not", "true": "1", "false": "0"}
_PLAIN = re.compile(r"[-+*/%<>&|^]|<<|[<>=!]=")
_CEILING = re.compile(r"(?i)ceil(ing)?_?div\w*|cdiv|i?div_?(up|ceil|round_?up)")
_FUNCTIONS = {"min": "min", "max": "max", "ceil": "ceil", "ceilf": "ceil", "floor": "floor", "abs": "abs"}
_DEVICE = {
    r"(?i)(.*\.)?(multi_?processor_?count|(\w+_)?num?_?(cu|sm)s?|(cu|sm)_?count|sms)": "CUS",
    r"(.*\.)?warpSize": "WARP",
    r".*\.maxThreadsPerBlock": "1024",
    r".*\.maxThreadsPerMultiProcessor": "2048",
}
"""What the host asks the device for."""
_RESERVED = ("min", "max", "int", "range", "list", "round", "ceil", "floor", "abs")
_MAX_LENGTH, _MAX_DEPTH, _MAX_STEPS = 300, 40, 20_000


class Translator:
    def __init__(
        self, code: HostCode, knobs: Mapping[str, Value], fixed: Collection[str], constant: Callable[[str], int]
    ) -> None:
        """`knobs` has the parameters' defaults, and `fixed` the file's names that the kernel is compiled with."""
        self.code, self._knobs, self._fixed, self._constant = code, knobs, fixed, constant
        self.sizes: dict[str, int | None] = {}
        """Each with the number that the code gives it, if it shows one."""
        self.settled: dict[HostVariable, str] = {}
        self.types: dict[str, str] = {}
        self.numbers: dict[str, str] = {}
        """Formulas for the numbers that stand for a block's size."""
        self.known: dict[HostVariable, str] = {}
        """The variables that have been translated."""
        self._sizing: set[str] = set()
        """The parameters from which the kernel itself works out how large the problem is."""
        self._is_problem, self._depth, self._steps, self._reads = False, 0, 0, 0

    def probe(self) -> "Translator":
        """A copy, whose translations leave no trace in this one."""
        other = copy.copy(self)
        other.sizes, other.known = dict(self.sizes), dict(self.known)
        return other

    def formula(self, term: Term) -> str:
        if ITEM in (formula := tidied(self._translate(term))):
            raise Unreadable
        return formula

    def amount(self, term: Term) -> str:
        """For how large the problem is. Its variables become sizes, which do not follow a parameter."""
        self._is_problem = True
        try:
            formula = tidied(self._translate(term))
            return replaced(formula, self._knobs) if self._grows(formula) else formula
        finally:
            self._is_problem = False

    def number(self, term: Term) -> int | None:
        """What it comes to in the program as it is written."""
        with contextlib.suppress(Unreadable, ValueError):
            probe = self.probe()
            formula = probe.formula(term)
            return int(
                replaced(formula, {**TYPICAL, **{name: n for name, n in probe.sizes.items() if n}, **self._knobs})
            )
        return None

    def size(self, name: str, number: int | None = None) -> str:
        name += "_" * (keyword.iskeyword(name) or name in _RESERVED)
        while name in self._knobs or (number and self.sizes.get(name) not in (None, number)):
            name += "_"
        self.sizes[name] = number or self.sizes.get(name)
        return name

    def sizes_in(self, formulas: Iterable[str]) -> list[str]:
        return [name for name in names_in(*formulas) if name in self.sizes]

    def knobs_in(self, *formulas: str) -> list[str]:
        return [name for name in names_in(*formulas) if name in self._knobs]

    def spelling(self, term: Term, depth: int = 0) -> str:
        """A type or a function as it can be named from outside, or nothing if it depends on the host's code."""
        spelt, outline, words = [], self.code.outline, term.words
        for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
            variable, known = self.code.variable(word, term), outline.declarations.get(word)
            is_plain = type_name(word) or vector_type(word) or word in outline.macros or word in self._knobs
            if not is_name(word) or before == "::" or is_plain:
                spelt.append(word)
            elif meant := self.types.get(word) or self.settled.get(variable):
                spelt.append(meant)
            elif variable.scope is None and (known or after == "::"):
                spelt.append(known[0].scope + word if known else word)
            elif depth < 4 and variable.values and (meant := self.spelling(variable.values[0], depth + 1)):
                spelt.append(meant)
            else:
                return ""
        return text_of(spelt)

    def _translate(self, term: Term) -> str:
        self._steps, self._depth = self._steps + 1, self._depth + 1
        try:
            if self._depth > _MAX_DEPTH or self._steps > _MAX_STEPS:
                raise Unreadable
            return self._choice(term) if len(split(term.words, "?")) > 1 else self._sequence(term)
        finally:
            self._depth -= 1

    def _choice(self, term: Term) -> str:
        test = split(term.words, "?")[0]
        yes = (split(term.words[len(test) + 1 :], ":") or [[]])[0]
        no = term.words[len(test) + len(yes) + 2 :]
        if "argc" in test:  # An option and its default.
            return self._translate(term.of(yes if "argv" in no else no))
        return "({} if {} else {})".format(*(self._translate(term.of(each)) for each in (yes, test, no)))

    def _sequence(self, term: Term) -> str:
        tokens, at, pieces = Tokens(" ".join(term.words)), 0, list[str]()
        while at < len(term.words):
            piece, at = self._operand(term, tokens, at)
            pieces.append(piece)
        types = (self.code.variable(word, term).type for word in term.words if is_name(word) and "/" in pieces)
        sized = {at + 2 for at in tokens.places.get("sizeof", ())}
        words = {word for at, word in enumerate(term.words) if at not in sized}.union(*types)
        if not ({"float", "double"} & words or any(re.search(r"\d\.|\.\d|\b\d+e", piece) for piece in pieces)):
            pieces = ["//" if piece == "/" else piece for piece in pieces]
        if not pieces or len(text := " ".join(pieces).replace("> >", ">>")) > _MAX_LENGTH:
            raise Unreadable
        return f"({text})"

    def _operand(self, term: Term, tokens: Tokens, at: int) -> tuple[str, int]:
        """Or an operator. Also the place after it."""
        word = tokens[at]
        if word in _OPERATORS or _PLAIN.fullmatch(word):
            return _OPERATORS.get(word, word), at + 1
        if number := re.fullmatch(r"(0x[\da-f]+|\d+)[ul]*|([\d.]+(?:e[-+]?\d+)?)f?", word.lower().replace("'", "")):
            return self.numbers.get(number[1] or number[2].rstrip("0")[:-1], number[1] or number[2]), at + 1
        if word in ("(", "{"):
            inside = tokens.inside(at)
            is_cast = inside and NUMBER_TYPE.fullmatch(text_of(inside))
            return "" if is_cast else self._translate(term.of(inside)), at + len(inside) + 2
        if not is_name(word):
            raise Unreadable
        end = at
        while tokens[end + 1] in ("::", ".", "->") or (tokens[end + 1], tokens[end + 3]) == ("[", "]"):
            end += 2 + (tokens[end + 1] == "[")
        name = "".join(tokens.words[at : end + 1]).replace("->", ".")
        if tokens[end + 1] == "<" and tokens[(closing := tokens.across_template(end + 1)) + 1] == "(":
            end = closing
        if tokens[end + 1] != "(":
            return f"({self._value(name, term)})", end + 1
        after = end + len(inside := tokens.inside(end + 1)) + 3
        return self._call(name, term.of(inside), term.of(tokens.words[at:after])), after

    def _call(self, name: str, inside: Term, whole: Term) -> str:
        plain, (owner, _, method) = name.rpartition("::")[2], name.rpartition(".")
        if name == "sizeof":
            spelt, self._reads = self.spelling(inside), self._reads + 1
            if kind := type_name(spelt):
                return str(TYPES[kind].size)
            return str(self._constant(f"sizeof({spelt})")) if spelt else ITEM
        if method == "size" and not inside.words and (length := self.code.length(whole.of([owner]))):
            return self._translate(length)
        is_known = plain.endswith("_cast") or NUMBER_TYPE.fullmatch(name) or _CEILING.fullmatch(plain)
        if not (is_known or plain.lower() in _FUNCTIONS):
            return self._translate(self.code.result(whole) or whole.of([]))
        arguments = [self._translate(inside.of(each)) for each in split(inside.words)]
        if is_known and len(arguments) != 1 + bool(_CEILING.fullmatch(plain)):
            raise Unreadable
        if is_known:
            return f"ceil({' / '.join(arguments)})" if arguments[1:] else arguments[0]
        return f"{_FUNCTIONS[plain.lower()]}({', '.join(arguments)})"

    def _value(self, name: str, place: Term) -> str:
        self._reads += 1
        if "::" in name:
            return str(self._constant(name))
        variable = self.code.variable(name, place)
        if variable in self.settled or (variable.scope is None and name in self._knobs):
            return self.settled.get(variable, name)
        if device := next((value for key, value in _DEVICE.items() if re.fullmatch(key, name)), ""):
            return device
        if variable.name.startswith("argv"):
            raise Unreadable
        if variable not in self.known:
            if "[" in name and not variable.values and self._depth > 1:  # Its owner is the better name for a size.
                raise Unreadable
            self.known[variable] = self._first_readable(variable)
        return self.known[variable]

    def _first_readable(self, variable: HostVariable) -> str:
        name = re.sub(r".*\.", "", re.sub(r"\.([xyz])$|\[(\w+)\]", r"_\1\2", variable.name))
        if variable.scope is None and name in self.code.outline.macros:
            name = name.lower()  # Under its own name, the size would be taken for the macro.
        values = [*variable.values]
        with contextlib.suppress(Unreadable):
            if variable.scope is None and self.code.is_up_to_the_build(variable.name):
                values = [Term([str(self._constant(variable.name))], self.code.file, 0)]
        for value in values:
            with contextlib.suppress(Unreadable):
                reads, formula = self._reads, tidied(self._translate(value))
                if variable.scope is None and variable.name in self._fixed:
                    self._sizing.update(self.knobs_in(formula) if is_problem_size(name) else ())
                    return formula
                is_own = reads == self._reads  # A number that is made from constants must stay in step with them.
                if self._is_problem and not is_per_block(name) and self._grows(formula):
                    is_own, formula = True, replaced(formula, self._knobs)
                    with contextlib.suppress(ValueError):
                        formula = str(int(replaced(formula, {each: n for each, n in self.sizes.items() if n})))
                is_size = self._is_problem or (is_count(name) and not is_block(name))
                is_number = formula.isdigit() and int(formula) > 0
                return self.size(name, int(formula)) if is_size and is_own and is_number else formula
        return self.size(name)

    def _grows(self, formula: str) -> bool:
        """Whether it is made from a parameter, as a multiple of the block's size is, and is no count of blocks."""
        doubled = {name: 2 * value for name, value in self._knobs.items() if isinstance(value, int)}
        usual, larger = (evaluated(formula, {**self.sizes, **each}) for each in (self._knobs, doubled))
        used = self.knobs_in(formula)
        return bool(used) and self._sizing.isdisjoint(used) and formula not in self._knobs and larger >= usual
