"""Drafts a section with a compiler's help: it names the missing headers and macros, and gives the types."""

import contextlib
import dataclasses
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tuner import backends
from tuner.backends import toolchains
from tuner.backends.base import Binary
from tuner.compile.batches import Batcher
from tuner.compile.pool import CompilePool
from tuner.errors import InputError, TuneError, choose
from tuner.workloads.kernel.builder import KernelBuild
from tuner.workloads.kernel.compile_log import errors, first_error
from tuner.workloads.kernel.compilers import toolchain_if_needed
from tuner.workloads.kernel.cpp.declarations import Declaration, Signature
from tuner.workloads.kernel.cpp.flags import anchored, include_path
from tuner.workloads.kernel.cpp.lines import addressable
from tuner.workloads.kernel.cpp.portable import is_written_for
from tuner.workloads.kernel.cpp.source import Source, plain_name, read_source
from tuner.workloads.kernel.draft import inquiry, project
from tuner.workloads.kernel.draft.draft import Draft
from tuner.workloads.kernel.draft.knobs import undeclared_knobs
from tuner.workloads.kernel.draft.outline import Outline
from tuner.workloads.kernel.draft.questions import Questions
from tuner.workloads.kernel.draft.tokens import split, tokenize
from tuner.workloads.kernel.schema import BLANK

_MOST_COMPILES = 24
_UNDEFINED = re.compile(r"""identifier "(\w+)" is undefined|undeclared identifier '(\w+)'|'(\w+)' was not declared""")
_LIBRARY_NAME = re.compile(r"_\w+|(FP|FLT|DBL|INT|UINT|LONG|M|CUDA|CUDART|HIP)_[A-Z\d_]+|(cuda|hip)[A-Z]\w*|\w+_t")


class Drafter:
    def __init__(self, path: Path, entry: str | None, flags: Sequence[str]) -> None:
        self._path, self._entry = path, entry
        self.include, self.flags = include_path([], flags, Path()), anchored(flags, Path())
        self.failure = ""
        """The first error of the first compiler that there is, unless it came to compile."""
        self._read()

    def draft(self, arch: str | None) -> Draft:
        for_amd = is_written_for(self._outline.source, "hipcc") and backends.DRIVER_NODES["hip"].exists()
        hip_first = for_amd or self._path.suffix == ".hip" or not is_written_for(self._outline.source, "nvcc")
        for each in [arch] if arch else [*["sm_90", "gfx942"][:: -1 if hip_first else 1], "cpu"]:
            try:
                with contextlib.closing(CompilePool()) as pool:
                    pool.aim(each)
                    if draft := self._drafted_with(Batcher(pool), backends.backend_for(each)):
                        return draft
            except TuneError as error:
                if arch:
                    raise
                self.failure = self.failure or (str(error) if each == "cpu" else "")
        reached = self._outline.reached_from(self._kernel.declaration)
        questions = Questions(undefined=undeclared_knobs(self._outline, reached))
        self._drafted(questions)  # To find the questions that must stay open.
        while questions.withdraw():
            pass
        return self._drafted(questions)

    def _drafted(self, questions: Questions) -> Draft:
        template = split(tokenize((self._entry or "").partition("<")[2].rpartition(">")[0]), templates=True)
        return Draft(self._outline, self._kernel, template, questions)

    def _drafted_with(self, compilers: Batcher, backend: str) -> Draft | None:
        questions, failure = Questions(reals=self._reals()), ""
        for _ in range(_MOST_COMPILES):
            draft = self._drafted(questions)
            if questions.parameters is not None and not (questions.open_types or questions.open_constants):
                return draft
            product, is_toolchain = self._compiled(compilers, backend, draft, questions)
            if isinstance(product, Binary) and (answer := inquiry.answer(product.image)):
                questions.settle(answer)
                continue
            failure = first_error(str(product)) if isinstance(product, TuneError) else "it gave no answer"
            if self._found_header(str(product), is_toolchain) or self._found_macros(str(product), questions):
                continue
            if questions.instantiates and draft.call.guesses_type and len(questions.reals) > 1:
                questions = Questions(reals=questions.reals[1:])
                continue
            if questions.instantiates and not questions.open_constants and BLANK not in draft.call.entry:
                self.failure = self.failure or failure
            if not questions.withdraw():
                break
        self.failure = self.failure or failure
        return None

    def _reals(self) -> list[str]:
        """The types to try where a template's is not known."""
        return ["float", *(name for name in ("half", "half2") if {name, f"__{name}"} & self._outline.source.words)]

    def _compiled(
        self, compilers: Batcher, backend: str, draft: Draft, questions: Questions
    ) -> tuple[Binary | TuneError, bool]:
        values = {name: 1 if value == BLANK else value for name, value in draft.call.knobs.defaults.items()}
        entry = re.sub(r"\w+", lambda word: str(values.get(word[0], word[0])), draft.call.entry)
        entry = "" if BLANK in entry else addressable(entry)
        asked = [*questions.open_types], [*questions.open_constants]
        program = inquiry.question(self._outline.source, self.flags, entry, *asked)
        program = dataclasses.replace(
            program, entries=[*program.entries, *[entry] * (questions.instantiates and bool(entry))]
        )
        macros = tuple(each for each in values.items() if each[0] in draft.call.reached)
        build = KernelBuild(program, macros)
        if backend in toolchains.USUAL:
            build = dataclasses.replace(build, compiler=toolchain_if_needed(backend, [build], compilers.build))
        return compilers.build(build)[0], bool(build.compiler)

    def _found_header(self, log: str, is_toolchain: bool) -> bool:
        if not (header := project.missing_header(log)):
            return False
        if flags := [flag for flag in project.library_flags(header) if is_toolchain and flag not in self.flags]:
            self.flags += flags
        elif (folder := project.project_folder(self._path, header)) and folder not in self.include:
            self.include.append(folder)
        else:
            return False
        self._read()
        return True

    def _found_macros(self, log: str, questions: Questions) -> bool:
        new = dict.fromkeys(name for name in self._undefined(log) if name not in questions.undefined)
        questions.undefined += new
        return bool(new)

    def _undefined(self, log: str) -> Iterator[str]:
        """Those that stand for a number. A function, a type or a library's constant is no parameter."""
        reached, code = self._outline.reached_from(self._kernel.declaration), self._kernel.declaration.code
        for name in map("".join, _UNDEFINED.findall(errors(log))):
            is_other = re.search(rf"\b{name}\s*(\(|::|\.|\[|\s\w)", code) or _LIBRARY_NAME.fullmatch(name)
            if name in reached and not is_other and name not in self._outline.declarations:
                yield name

    def _read(self) -> None:
        source = read_source(self._path, self.include, flags=anchored(self.flags, Path()))
        self._outline = Outline(source)
        kernels = {kernel.name: kernel for kernel in reversed(source.kernels)}
        if self._entry is None:
            self._kernel = source.only_kernel("name one with --entry")
        elif (name := plain_name(self._entry)) in kernels or not (name in source.words or _pastes(source)):
            self._kernel = kernels[choose(name, dict.fromkeys(reversed(kernels)), "kernel")]
        elif "__global__" in source.words:  # A macro writes it.
            self._kernel = Signature(self._entry, (), (), Declaration(0, name))
        else:
            raise InputError(f"found no __global__ function in {source.main}")


def _pastes(source: Source) -> bool:
    return any(re.search(r"__global__.*##", text) for text in source.files.values())
