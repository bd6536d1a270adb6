"""Finds where a source launches a kernel, or at least names it with template arguments."""

from collections.abc import Iterator
from dataclasses import dataclass

from tuner.workloads.kernel.draft.host import HostCode, Routine, code_of
from tuner.workloads.kernel.draft.outline import Macro, Outline
from tuner.workloads.kernel.draft.terms import Term
from tuner.workloads.kernel.draft.tokens import Words, line_of, split

_LAUNCH_MACRO = "hipLaunchKernelGGL"


@dataclass(frozen=True)
class LaunchSite:
    routine: Routine
    template: list[Term]
    shape: list[Term]
    """The grid, the block, and perhaps the shared memory. Empty where the kernel is only named."""
    arguments: list[Term]

    def place(self, outline: Outline) -> str:
        if isinstance(self.routine, Macro):
            return f"in the macro {self.routine.name}"
        file = outline.files[self.routine]
        before = outline.source.files[file].count("\n", 0, self.routine.start)
        return f"at {file}:{1 + before + line_of(self.routine.code, self.shape[0].at)}"


def find_launch(code: HostCode, kernel: str) -> LaunchSite | None:
    instances = [each for each in code.outline.declarations.get(kernel, ()) if not each.defines_function]
    sites: list[LaunchSite] = []
    for routine in (*code.routines, *instances):
        for site in _sites(code, routine, kernel) if kernel in code_of(routine) else ():
            # A grid of one block is seldom the real launch.
            if site.shape and any(side.words != ["1"] for side in code.sides(site.shape[0])):
                return site
            sites.append(site)
    return max((site for site in sites if site.shape or site.template), key=lambda site: bool(site.shape), default=None)


def _sites(code: HostCode, routine: Routine, kernel: str, follows: bool = True) -> Iterator[LaunchSite]:
    scope = code.scope(routine)
    tokens = scope.tokens
    for at in tokens.places.get(kernel, ()):
        end = tokens.across_template(at + 1) if tokens[at + 1] == "<" else at
        template = split(tokens.words[at + 2 : end], templates=True) if end > at + 1 else []
        shape, arguments, bracket = list[Words](), list[Words](), tokens.within[at][0]
        while tokens[bracket] == "(" and tokens[bracket - 1] in ("(", "HIP_KERNEL_NAME"):
            bracket = tokens.within[bracket][0]
        if tokens[end + 1] == "<<<":
            between = tokens.until(end + 2, ">>>")
            shape, arguments = split(between), split(tokens.inside(end + 3 + len(between)))
        elif tokens[bracket - 1] == _LAUNCH_MACRO:
            first = next((after for after in range(end + 1, len(tokens.words)) if tokens[after] == ","), end)
            given = split(tokens.until(first + 1))
            shape, arguments = given[:3], given[4:]
        start = at - (tokens[at - 1] == "&")
        if tokens[start - 1] == "=" and tokens[end + 1] == ";" and follows:  # It is launched through a pointer.
            yield from (
                LaunchSite(routine, [Term(words, scope, at) for words in template], site.shape, site.arguments)
                for site in _sites(code, routine, tokens[start - 2], follows=False)
            )
        lists = (template, shape if len(shape) > 1 else [], arguments)
        yield LaunchSite(routine, *([Term(words, scope, at) for words in each] for each in lists))
