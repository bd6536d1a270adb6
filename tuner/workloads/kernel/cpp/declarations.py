"""As much of C++ as it takes to find a file's kernels and tell them from its host code."""

import itertools
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from tuner.workloads.kernel.cpp.branches import liveness

_COMMENT_OR_LITERAL = re.compile(
    r"""//(?:\\\n|[^\n])*|/\*.*?(?:\*/|\Z)"""
    r"""|(?P<literal>\bR"(?P<fence>\w{0,16})\(.*?(?:\)(?P=fence)"|\Z)|"(?:\\.|[^"\\\n])*"|'(?:\\.\w*|[^'\\\n])')""",
    re.DOTALL,
)
_DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\n|[^\n])*", re.MULTILINE)
_TRANSPARENT = re.compile(r"(?:\bnamespace\b([\w\s:]*)|\bextern\s*)\Z")
_ATTRIBUTE = re.compile(
    r"\b(?:__launch_bounds__|__attribute__|__declspec|__cluster_dims__|__maxnreg__|__align__|alignas)\s*"
    r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\[\[.*?\]\]"
)
_TEMPLATE = re.compile(r"\btemplate\s*<")
_NESTING = re.compile(r"->|<<|<=|>=|[<>(){},]")
_CALL = re.compile(r"\b(?!decltype\b)(\w+)\s*(?:<[^()]*>\s*)?\(")
_TYPE = re.compile(r"\s*(?:typedef|struct|class|union|enum)\b")
_QUALIFIERS = re.compile(r"\b(?:const|volatile|__restrict__|__restrict|restrict|__grid_constant__|struct|std\s*::)\b")


def spaces(text: str) -> str:
    """Blank text, with every line and column where it was."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def without_comments(text: str) -> str:
    return _COMMENT_OR_LITERAL.sub(lambda match: match["literal"] or spaces(match[0]), text)


def without_literals(text: str) -> str:
    """With neither comments nor strings."""
    return _COMMENT_OR_LITERAL.sub(lambda match: spaces(match[0]), text)


def without_directives(text: str) -> str:
    """The code alone, with all its branches."""
    return _DIRECTIVE.sub(lambda match: spaces(match[0]), without_literals(text))


def without_dead_code(text: str, code: str = "") -> str:
    """Without what is under `#if 0`. Given the `code` alone, it is that, and with brackets that pair up."""
    whole, pieces, end, was_live = code or text, [], 0, True
    for line, live in liveness(_DIRECTIVE.finditer(without_literals(text)), code=code):
        if live != was_live:
            cut = line.start() if live else line.end()
            pieces.append(whole[end:cut] if was_live else spaces(whole[end:cut]))
            end, was_live = cut, live
    return "".join([*pieces, whole[end:] if was_live else spaces(whole[end:])])


def without_template(head: str) -> str:
    return _split_template(head)[1]


def _split_template(head: str) -> tuple[str, str]:
    """The parameters of its last `template <...>`, and the rest of it."""
    listed = ""
    while opening := _TEMPLATE.search(head):
        if (end := next((at for at, mark in _outer_marks(head, opening.end()) if mark == ">"), None)) is None:
            break
        listed, head = head[opening.end() : end], f"{head[: opening.start()]} {head[end + 1 :]}"
    return listed, head


def _outer_marks(text: str, start: int = 0) -> Iterator[tuple[int, str]]:
    """The commas outside all brackets, and each `>` that closes none. Within parentheses, `<` compares."""
    angles = others = 0
    for mark in _NESTING.finditer(text, start):
        others += (mark[0] in ("(", "{")) - (mark[0] in (")", "}"))
        if not others and not angles and mark[0] in (",", ">"):
            yield mark.start(), mark[0]
        elif not others:
            angles += (mark[0] == "<") - (mark[0] == ">")


def directives(text: str) -> Iterator[re.Match[str]]:
    """The preprocessor's lines. Their places are those in `text`."""
    return _DIRECTIVE.finditer(without_comments(text))


@dataclass(frozen=True)
class Declaration:
    """A function, type or variable at namespace scope."""

    start: int
    code: str
    """Its text, with comments, strings and directives blanked."""
    scope: str = ""
    """Its namespaces, like `blas::`."""

    @property
    def head(self) -> str:
        """What comes before its body, without attributes."""
        return _ATTRIBUTE.sub(" ", self.code.partition("{")[0])

    @property
    def function(self) -> str:
        """The name of the function that it declares, if it does."""
        call = _CALL.search(without_template(self.head).partition("=")[0])
        return call[1] if call else ""

    @property
    def defines_function(self) -> bool:
        return self.code.endswith("}")


def declarations(text: str) -> Iterator[Declaration]:
    code = without_dead_code(text, without_directives(text))
    start = depth = 0
    is_function = False
    scopes: list[str] = []
    for token in re.finditer(r"[{}();]", code):
        if token[0] == "{" and not depth:
            head = Declaration(start, code[start : token.start()]).head
            if scope := _TRANSPARENT.search(head):
                scopes.append("".join((scope[1] or "").split()))
                start = token.end()
                continue
            before, parenthesis, _ = without_template(head).partition("(")
            is_type = _TYPE.match(before) and ("typedef" in before or not head.rstrip().endswith(")"))
            is_function = bool(parenthesis) and not is_type and ("=" not in before or "operator" in before)
        if token[0] in "{(":
            depth += 1
        elif token[0] != ";" and depth:
            depth -= 1
        elif token[0] == "}":  # A namespace ends.
            start, scopes = token.end(), scopes[:-1]
            continue
        if not depth and (token[0] == ";" or (token[0] == "}" and is_function)):
            yield Declaration(start, code[start : token.end()], "".join(f"{name}::" for name in scopes if name))
            start, is_function = token.end(), False


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    """Without qualifiers and stars."""
    pointer: bool = False
    const: bool = False
    default: str = ""


@dataclass(frozen=True)
class Signature:
    name: str
    parameters: tuple[Parameter, ...]
    template: tuple[Parameter, ...]
    declaration: Declaration = field(compare=False)

    @property
    def types(self) -> str:
        """Its parameters' types, as far as they are plain."""
        return ", ".join(f"{'const ' * each.const}{each.type}{'*' * each.pointer}" for each in self.parameters)

    @property
    def qualified_name(self) -> str:
        return self.declaration.scope + self.name


def signatures(text: str, markers: Collection[str] = ()) -> list[Signature]:
    """The kernels that a file defines, but for those that a macro writes. The `markers` stand for `__global__`."""
    found, marker = [], re.compile(rf"\b(?:{'|'.join(['__global__', *markers])})\b")
    for declaration in declarations(text) if marker.search(text) else ():
        template, head = _split_template(declaration.head)
        if re.match(r"\s*template\s*<\s*>", declaration.head):  # A specialisation has its template's signature.
            continue
        if declaration.defines_function and (kind := marker.search(head)) and (call := _last_call(head[kind.end() :])):
            found.append(Signature(call[0], parameters(call[1]), parameters(template), declaration))
    return found


def _last_call(head: str) -> tuple[str, str] | None:
    """A function's name and parameters. Macros before the name may have parentheses too."""
    found, depth, start = None, 0, 0
    for mark in re.finditer(r"[()]", head):
        depth += 1 if mark[0] == "(" else -1
        if mark[0] == "(" and depth == 1:
            start = mark.start()
        elif not depth and (name := re.findall(r"\w+", head[:start])[-1:]) and not name[0].isupper():
            return name[0], head[start + 1 : mark.start()]
        elif not depth and name:
            found = name[0], head[start + 1 : mark.start()]
    return found


def parameters(text: str) -> tuple[Parameter, ...]:
    found = []
    commas = [-1, *(at for at, mark in _outer_marks(text) if mark == ","), len(text)]
    for position, (before, after) in enumerate(itertools.pairwise(commas), 1):
        declared, default, *_ = [*re.split(r"(?<![=!<>])=(?!=)", text[before + 1 : after], maxsplit=1), ""]
        declared = re.sub(r"\(\s*[*&]\s*(\w+)\s*\)\s*[(\[].*", r"* \1", declared, flags=re.DOTALL)
        words = re.findall(r"[\w:]+(?:\s*<.*>)?", _QUALIFIERS.sub(" ", declared.partition("[")[0]))
        if words and (words != ["void"] or "*" in declared):
            name = words.pop() if len(words) > 1 else f"argument{position}"
            const = bool(re.search(r"\bconst\b", declared.partition("*")[0]))
            found.append(Parameter(name, " ".join(words), "*" in declared or "[" in declared, const, default.strip()))
    return tuple(found)
