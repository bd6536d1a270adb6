"""A kernel's text with every local header that it includes, read once so that later edits cannot mix in."""

import functools
import hashlib
import os
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tuner.errors import InputError
from tuner.files import INCLUDE
from tuner.workloads.kernel.cpp.declarations import Signature, directives, signatures, without_comments
from tuner.workloads.kernel.cpp.flags import absolute
from tuner.workloads.kernel.cpp.includes import FORCED_FILE, Includes, requests
from tuner.workloads.kernel.cpp.pins import constant_lines, live_directives, overriding_lines

INCLUDE_LINE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(?:"([^"\n]+)"|<([^>\n]+)>)', re.MULTILINE)
_KERNEL_MARKER = re.compile(r"#[ \t]*define[ \t]+(\w+)[ \t][^\n{]*\b__global__")
_SHIPPED = "tune-include"


@dataclass(frozen=True)
class Source:
    """Paths are relative to a common root, so a project keeps its studies when its folder moves."""

    main: str
    files: dict[str, str]
    include: tuple[str, ...] = ()
    libraries: str = ""
    """A digest of the headers that it takes from libraries."""
    borrowed: dict[str, str] = field(default_factory=dict)
    """Those headers' texts, by their absolute paths."""
    links: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """For each file, the files that each header's name in it may mean. None, where it is one of the compiler's own."""
    probed: frozenset[str] = frozenset()
    """The names that __has_include asks about."""
    stamps: dict[str, tuple[int, ...]] = field(default_factory=dict, compare=False)
    """Of the libraries' headers, from before they were read."""

    def __hash__(self) -> int:
        return hash(self.digest)

    @functools.cached_property
    def texts(self) -> dict[str, str]:
        return {**self.files, **self.borrowed}

    @property
    def roots(self) -> list[str]:
        """The files to compile, in order."""
        forced = str(Path(self.main).with_name(FORCED_FILE))
        return [forced, self.main] if forced in self.files else [self.main]

    @functools.cached_property
    def digest(self) -> str:
        return hashlib.sha256(
            repr((self.main, sorted(self.files.items()), self.include, self.libraries)).encode()
        ).hexdigest()

    @functools.cached_property
    def words(self) -> frozenset[str]:
        """Every identifier in the code."""
        return frozenset(word for text in self.files.values() for word in re.findall(r"\w+", without_comments(text)))

    @functools.cached_property
    def kernels(self) -> list[Signature]:
        markers = {name for text in self.files.values() for name in _KERNEL_MARKER.findall(text)}
        return [signature for text in self.files.values() for signature in signatures(text, markers)]

    @functools.cached_property
    def template_parameters(self) -> set[str]:
        """Those of its kernels, but for any that it also uses as a macro."""
        names = {parameter.name for kernel in self.kernels for parameter in kernel.template}
        lines = [line[0] for text in self.files.values() for line in directives(text)] if names else []
        return names - {word for line in lines for word in re.findall(r"#\s*(?:define|ifn?def)\s+(\w+)", line)}

    def hides_macro(self, name: str, entry: str) -> bool:
        """Whether the kernel would compile without a macro that a template parameter keeps out, and ignore it."""
        if name not in self.template_parameters:
            return False
        own = {each.name for kernel in self.kernels if kernel.name == plain_name(entry) for each in kernel.template}
        lines = (line[0] for text in self.files.values() for line in directives(text))
        return name in own or any(re.match(rf"\s*#\s*(el)?if\b.*\b{name}\b", line, re.DOTALL) for line in lines)

    @functools.cached_property
    def foreign(self) -> set[str]:
        """The names of the headers that are left to the compiler to find among its own."""
        return {name for links in self.links.values() for name, files in links.items() if not files}

    def reached(self, header: str) -> set[str]:
        """The files that an #include of this name may read."""
        found, waiting = set(), [file for links in self.links.values() for file in links.get(header, ())]
        while waiting:
            if (file := waiting.pop()) not in found:
                found.add(file)
                waiting += [other for files in self.links[file].values() for other in files]
        return found

    def pinned(self, names: Iterable[str], defined: Collection[str] = ()) -> dict[str, str]:
        """Those of these macros that the code would override if a build gave them, each with its `file:line`.

        `defined` are further macros that the build gives, like the `kernel_tuner` of `#ifndef kernel_tuner`.
        """
        wanted, texts = set(names), self.texts
        changing = re.compile(rf"(?:define|undef)\W+(?:{'|'.join(wanted)})\b")
        files = self.roots if any(map(changing.search, texts.values())) else []
        own = constant_lines(texts[self.main], wanted, defined)
        found = {name: f"{self.main}:{line}" for name, line in own if name not in self.template_parameters}
        for file in files:
            for name, line in overriding_lines(texts[file], wanted, defined).items():
                found.setdefault(name, f"{file}:{line}")
            live = live_directives(texts[file], {*wanted, *defined})
            dead = _included(directives(texts[file])) - _included(live)
            for name, headers in self.links.get(file, {}).items():
                files += [header for header in headers if name not in dead and header not in files]
        return found

    def sole_value(self, name: str) -> list[str]:
        """A macro's value, if only one line defines or removes it. Otherwise nothing."""
        lines = (line[0] for text in self.texts.values() for line in directives(text))
        own = [line for line in lines if re.match(rf"\s*#\s*(define|undef)\s+{name}\b", line)]
        return re.findall(rf"define\s+{name}\s+\(?([^()]+?)\)?\s*$", own[0]) if len(own) == 1 else []

    def signature(self, entry: str) -> Signature | None:
        """That of the kernel which `entry` names, unless a macro writes it or it is overloaded."""
        found = {each for each in self.kernels if each.name == plain_name(entry)}
        return found.pop() if len(found) == 1 else None

    def only_kernel(self, remedy: str) -> Signature:
        names = list(dict.fromkeys(kernel.name for kernel in self.kernels))
        if not names:
            raise InputError(f"found no __global__ function in {self.main}")
        if len(names) > 1:
            raise InputError(f"{self.main} has the kernels {', '.join(names)}; {remedy}")
        return self.kernels[0]

    def holds(self, header: str) -> bool:
        """Whether a file of the user's own has the name of this library header. A copy of the SDK's does not count."""
        return not header.startswith(("hip", "cuda")) and any(f"/{name}".endswith(f"/{header}") for name in self.files)

    def search_path(self) -> list[str]:
        return [*self.include, _SHIPPED]


def plain_name(entry: str) -> str:
    """`scale` for `blas::scale<float, 4>`, and for `scale(float*)`."""
    return re.split(r"[<(]", entry)[0].rpartition("::")[2].strip()


def _included(lines: Iterable[re.Match[str]]) -> set[str]:
    return {header[1:-1] for line in lines for _, header in requests(line[0])}


def read_source(
    path: Path,
    include: Sequence[Path] = (),
    text: str | None = None,
    flags: Sequence[str] = (),
    macros: Collection[str] = (),
) -> Source:
    """Read a kernel file, or take `text` as its content. `macros` are those that take their values from outside."""
    main, folders = absolute(path), [absolute(folder) for folder in include]
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"the include path {folder} is not a folder")
    found = Includes(main, text, folders, flags, macros)
    lent = {file: content for file, content in found.texts.items() if file in found.borrowed}
    own = {main, *(file for file in found.texts if file not in lent and not file.is_relative_to(INCLUDE))}
    root = os.path.commonpath([*(file.parent for file in own), *folders])

    def place(file: Path) -> str:
        if file in lent:
            return str(file)
        return os.path.relpath(file, root) if file in own else f"{_SHIPPED}/{file.relative_to(INCLUDE)}"

    # Stored studies have the headers of -I folders in the order of their texts.
    plain = {file for file in lent if any(map(file.is_relative_to, found.libraries))}
    counted = [*sorted(lent[file] for file in plain), *(lent[file] for file in lent if file not in plain)]
    return Source(
        place(main),
        {place(file): content for file, content in found.texts.items() if file not in lent},
        tuple(os.path.relpath(folder, root) for folder in folders),
        hashlib.sha256(repr(counted).encode()).hexdigest() if counted else "",
        {place(file): content for file, content in lent.items()},
        {place(file): {name: [*map(place, to)] for name, to in links.items()} for file, links in found.links.items()},
        frozenset(found.probed),
        {str(file): found.stamps[file] for file in lent},
    )
