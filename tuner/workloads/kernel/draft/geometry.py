"""A draft's block and grid: read from the program's launch or else guessed, with parameters for what can vary."""

import contextlib
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from tuner.records import Value
from tuner.workloads.kernel.draft import knobs
from tuner.workloads.kernel.draft.arithmetic import Unreadable, evaluated, product, quotient, replaced, tidied
from tuner.workloads.kernel.draft.formulas import Translator
from tuner.workloads.kernel.draft.host import AXES, HostVariable
from tuner.workloads.kernel.draft.terms import Term

_BLOCKS: tuple[list[list[Value]], ...] = (
    [[64, 128, 256, 512, 1024]],
    [[16, 32, 64], [4, 8, 16]],
    [[8, 16, 32], [4, 8], [2, 4]],
)
_WARP = re.compile("(?i)^(warp|wave(front)?)_?size")
_CAP = re.compile(r"^min\((?:(\d\d+),|.*, (\d\d+)\)$)| else (\d\d+)$|^(\d\d+) if ")
_GRIDS = (256, 1024, 4096, 16384)
_ASKS_BLOCK = re.compile(r"(?i)(hip)?blockDim(_[xyz])?|this_thread_block|this_grid")
_STRIDES = re.compile(r"\+=[^;{]*gridDim|\b(\w+)\s*=[^;]*gridDim[^;]*;(?s:.*)\+=\s*\1\b")


class Geometry:
    def __init__(
        self, host: Translator, offered: knobs.Knobs, code: str, reached: Sequence[str], template: Sequence[str]
    ) -> None:
        """`code` is the kernel's, and `reached` has the file's names that it uses."""
        self._host, self._knobs, self._reached = host, offered, reached
        self._body = re.sub(r"hip(Block|Thread|Grid)(\w+)_([xyz])", lambda m: f"{m[1].lower()}{m[2]}.{m[3]}", code)
        self._can_vary = any(map(_ASKS_BLOCK.fullmatch, reached))
        self.strides = bool(_STRIDES.search(self._body))
        """Whether the kernel loops over its data in steps of the grid's size."""
        self._in_template = re.findall(r"(?<=[< ])\d+(?=[,>])", " ".join(template))
        self.grid, self.block, self.shared = list[str](), list[str](), ""
        self.rows: dict[int, str] = {}
        """Where the launch is a guess, the axes along which a block has an index to itself, and that index's name."""
        self.numbers: dict[int, dict[str, str]] = {}
        """For each axis, the numbers that stand for the block's side."""
        self.is_block_guessed = self.is_grid_widened = False
        self._passed: Mapping[HostVariable, str] = {}
        self._sides: list[Term] = []
        self._made: list[str] = []
        self._named: dict[int, str] = {}
        self._problem: Collection[HostVariable] = ()

    def name_block(self, block: Term, problem: Collection[HostVariable], passed: Mapping[HostVariable, str]) -> None:
        """Make a parameter of what sets each side: a constant, a variable, or a number that only the host knows.

        The buffers' lengths rest on the `problem`, and `passed` has the kernel's names for what it is given.
        """
        sides = self._host.code.sides(block)
        while len(sides) > 1 and self._host.number(sides[-1]) == 1:
            sides.pop()
        if len(sides) < self._rank("thread") and self._is_opaque(block):
            raise Unreadable
        self._sides, self._problem, self._passed = sides[:3], problem, passed
        roots = [self._host.code.aliases(side)[-1:] for side in self._sides]
        self._can_vary |= any(knobs.is_block(passed.get(root[0], "")) for root in roots if root)
        for axis, (side, root) in enumerate(zip(self._sides, roots, strict=True)):
            if not any(knobs.is_problem_size(passed.get(each, "")) for each in root):
                self._name_side(axis, side, root, is_square=bool(root) and roots.count(root) > 1)

    def read(self, grid: Term, shared: Sequence[Term], is_settled: bool) -> None:
        """If the problem `is_settled`, a grid that needs one more unknown size says nothing, and is left to a guess."""
        self.block = [self._named.get(axis) or self._formula(side, axis) for axis, side in enumerate(self._sides)]
        with contextlib.suppress(Unreadable):
            self.shared = self._formula(shared[0], 0) if shared else "0"
        if self._rank("block") > 1 and self._is_opaque(grid):
            return
        before = {*self._host.sizes}
        sides = [self._formula(side, axis, True) for axis, side in enumerate(self._host.code.sides(grid)[:3])]
        sides = sides[: max((axis + 1 for axis, side in enumerate(sides) if side != "1"), default=1)]
        sides = self._widened(sides, before) or [
            self._covering(axis, side, len(sides)) for axis, side in enumerate(sides)
        ]
        is_open = not all(name in before or self._host.sizes[name] for name in self._host.sizes_in(sides))
        self.grid = [] if "0" in sides or (is_settled and is_open and len(sides) == 1) else sides
        for name in {*self._made} - {*self._host.knobs_in(*self.block)}:  # A size had the number that it stood for.
            del self._knobs.defaults[name], self._knobs.values[name]

    def guess(self) -> None:
        threads = self._rank("thread")
        self.is_block_guessed |= not self.block
        self.block = self.block or [self._parameter(axis, threads) for axis in range(threads)]
        for axis, letter in enumerate(AXES[: self._rank("block")]):
            own = re.search(rf"(\w+)\s*=\s*blockIdx\.{letter}\s*[;,]", self._body)
            is_scaled = own and re.search(rf"\b{own[1]}\s*\*\s*(?i:block|tile|b[mnk]\b|threads)", self._body)
            if axis >= len(self.block) or (own and not is_scaled):
                self.rows[axis] = re.sub(r"_?(idx|id|index)$", "", own[1] if own else f"block_{letter}") or letter

    def reach(self, axis: int) -> str:
        """How many elements a block covers along an axis: what the kernel multiplies the block's index by."""
        letter, block = AXES[axis], self.block[axis]
        found = re.search(rf"blockIdx\.{letter}((?:\s*\*\s*\(?[\w.]+)+)", self._body)
        factors = self._host.knobs_in(found[1] if found else "")
        whole_tile = found and "blockDim" not in found[1] and "tile" in found[1].lower() and factors
        if block not in factors and not whole_tile:
            factors.append(block)
        return factors[0] if len(factors) == 1 else f"({' * '.join(factors)})"

    def constraints(self, sizes: Mapping[str, int]) -> Iterator[str]:
        if len(self.block) > 1 and self._host.knobs_in(*self.block):
            yield f"{product(*self.block)} <= 1024"
        for whole, part in filter(None, map(quotient, self.grid)):  # A grid that rounds down would leave work undone.
            rest = tidied(f"({whole}) % ({part})")
            is_exact = evaluated(rest, {**sizes, **self._knobs.defaults}) == 0
            if is_exact and self._host.knobs_in(part) and not self._host.knobs_in(whole):
                yield f"{rest} == 0"

    def _rank(self, variable: str) -> int:
        """How many axes of `threadIdx` or `blockIdx` the kernel needs."""
        return 1 + AXES.index(max(re.findall(rf"{variable}Idx\s*\.\s*([xyz])\b", self._body), default="x"))

    def _is_opaque(self, shape: Term) -> bool:
        """Whether it is a variable that shows neither a value nor a type of number, and so may have several sides."""
        code = self._host.code
        roots = code.aliases(shape)[-1:] if len(code.sides(shape)) == 1 else []
        return any(not root.values and (not root.type or "dim3" in root.type) for root in roots)

    def _name_side(self, axis: int, side: Term, root: list[HostVariable], is_square: bool) -> None:
        host, probe, rank = self._host, self._host.probe(), len(self._sides)
        formula, number = host.probe().formula(side), host.number(side)
        if isinstance(self._knobs.defaults.get(formula), int) and rank == 1:
            self._offer(formula, _BLOCKS[0][0])
        if host.knobs_in(formula) or number == 1:
            return
        cap, formula = _CAP.search(formula), probe.amount(side)
        used = {each: name for each, name in probe.known.items() if not (_WARP.search(each.name) or _is_copy(each))}
        if constants := [each.name for each in used if each.scope is None and each.name in self._reached]:
            # The kernel counts on them, so the block can only follow one.
            for name in [name for name in constants if knobs.is_constant(host.code.outline, name)][-1:]:
                if knobs.is_tunable(name) or knobs.is_block(name):
                    self._knobs.add(name, host.number(Term([name], host.code.file, 0)) or 1)
            return
        leaves = {each: name for each, name in used.items() if name in probe.sizes}
        free = [
            each
            for each in leaves
            if knobs.is_block(each.name) or not (each in self._problem or knobs.is_count(each.name))
        ]
        default = int("".join(cap.groups(""))) if cap else number
        if len(free) < len(leaves) and not cap:  # A thread for each element of a row, say.
            return
        if not (self._can_vary or self._own(axis, rank, is_square) or str(default) in self._in_template):
            return
        self.is_block_guessed |= not default
        name = self._parameter(axis, rank, default, is_square, self._host_macro(root))
        self.numbers[axis] = {str(default): name, str(default - 1): f"({name} - 1)"} if default else {}
        if not cap:
            self._named[axis] = name
            host.settled |= dict.fromkeys(root, name)
            for each in free if len(free) == 1 and free != root else ():  # As `warps` follows a block of `32 * warps`.
                one, two = (evaluated(formula, {**probe.sizes, leaves[each]: count}) for count in (1, 2))
                if two == 2 * one > 0 and all(int(value) % one == 0 for value in self._knobs.values[name]):
                    host.settled[each] = name if one == 1 else f"{name} // {one:.0f}"

    def _host_macro(self, root: list[HostVariable]) -> str:
        """The macro behind a block's side, if the kernel does not count on it and it is not a warp's size."""
        outline = self._host.code.outline
        macros = (each.name for each in root if each.scope is None and each.name in outline.macros)
        free = (name for name in macros if name not in self._reached and not re.match("(?i)warp|wave", name))
        return next((name for name in free if knobs.is_constant(outline, name)), "")

    def _formula(self, term: Term, axis: int, is_grid: bool = False) -> str:
        """Unless it follows the block by name, a number that equals the block's side is taken to stand for it."""
        host, probe = self._host, self._host.probe()
        probe.numbers = self.numbers.get(axis, {})
        if not host.knobs_in(host.probe().formula(term)) and (not is_grid or self._shrinks(probe.formula(term))):
            host.numbers = probe.numbers
        try:
            return host.formula(term)
        finally:
            host.numbers = {}

    def _widened(self, grid: Sequence[str], problem: Collection[str]) -> list[str]:
        """In place of a fixed grid that has a thread for each element, one that follows the size that bounds them."""
        host, block = self._host, self.block[0]
        if self.strides or len(grid) > 1 or self.block[1:] or not self._is_flat(0, block):
            return []
        numbers = {**host.sizes, **self._knobs.defaults}
        tested = {*re.findall(r"\bif\s*\(\s*\w+\s*(?:<|>=)\s*(\w+)\s*\)", self._body)}
        bounds = {host.known.get(variable, "") for variable, name in self._passed.items() if name in tested}
        found = [f"ceil({size} / ({block}))" for size in bounds if size in problem and host.sizes[size]]
        is_fixed = not any(name in problem or not host.sizes[name] for name in host.sizes_in(grid))
        if is_fixed and len(found) == 1 and evaluated(found[0], numbers) == evaluated(grid[0], numbers):
            self.is_grid_widened = True
            return [tidied(found[0])]
        return []

    def _is_flat(self, axis: int, block: str) -> bool:
        """Whether the kernel numbers its threads across the blocks."""
        index, width = rf"blockIdx\.{AXES[axis]}", rf"(blockDim\.{AXES[axis]}|{re.escape(block)}\b)"
        return bool(re.search(rf"{index}\s*\*\s*{width}|{width}\s*\*\s*{index}", self._body))

    def _covering(self, axis: int, side: str, rank: int) -> str:
        """A side of the grid with which every configuration does the same work."""
        host, block = self._host, [*self.block, "1", "1"][axis]
        if self._shrinks(side):
            return side
        if self.strides:
            is_free = all(map(knobs.counts_blocks, host.sizes_in([side]))) and not host.knobs_in(side)
            if rank > 1 or not is_free or re.search(r"\[\s*blockIdx\.x\s*\]", self._body):
                return side
            name, default = self._unused(["GRID", "TUNED_GRID"]), int(side) if side.isdigit() else _GRIDS[1]
            self._knobs.add(name, default, sorted({*_GRIDS, default}))
            return name
        if host.knobs_in(block) and self._is_flat(axis, block):
            return tidied(f"{replaced(product(side, block), self._knobs.defaults)} // ({block})")
        return replaced(side, {name: self._knobs.defaults[name] for name in host.knobs_in(block)})

    def _shrinks(self, side: str) -> bool:
        """Whether larger blocks make fewer of them."""
        defaults = self._knobs.defaults
        fewest = evaluated(side, {name: 16 * value for name, value in defaults.items() if isinstance(value, int)})
        if math.isnan(fewest):  # The program's own formula is then trusted.
            return bool(self._host.knobs_in(side))
        return any(evaluated(side, each) > fewest for each in (defaults, dict.fromkeys(defaults, 1)))

    def _own(self, axis: int, rank: int, is_square: bool) -> list[str]:
        """The source's own names for a block's side."""
        letter, names = AXES[axis], self._knobs.defaults
        pattern = rf"{knobs.BLOCK_NAME}_?{letter}{'?' if rank == 1 or is_square else ''}"
        stepped = re.search(rf"blockIdx\.{letter}\s*\*\s*(\w+)\s*\+\s*threadIdx\.{letter}", self._body)
        own = [name for name in names if re.fullmatch(pattern, name, re.IGNORECASE)]
        return [*own, stepped[1]] if stepped and stepped[1] in names else own

    def _parameter(
        self, axis: int, rank: int, default: int | None = None, is_square: bool = False, macro: str = ""
    ) -> str:
        """The `macro` is the one that the host launches with, if any."""
        values: list[Value] = [8, 16, 32] if is_square else _BLOCKS[rank - 1][axis]
        suffix = f"_{AXES[axis].upper()}" * (rank > 1 and not is_square)
        own = self._own(axis, rank, is_square)
        name = own[0] if own else macro or self._unused([stem + suffix for stem in ("BLOCK", "THREADS", "TUNED_BLOCK")])
        self._made += [name] * (not own)
        if default or not isinstance(self._knobs.defaults.get(name), int):
            self._knobs.add(name, default or values[len(values) // 2], values)
        if rank == 1 or is_square or not own:
            self._offer(name, values)
        return name

    def _offer(self, name: str, values: Sequence[Value]) -> None:
        """None above what the kernel's launch bounds allow."""
        bound = re.search(r"__launch_bounds__\s*\(\s*(\d+)\s*[,)]", self._body)
        allowed = [each for each in (32, *values) if int(each) <= int(bound[1])] if bound else values
        self._knobs.values[name] = sorted({*allowed, self._knobs.defaults[name]})

    def _unused(self, names: Sequence[str]) -> str:
        return next((name for name in names if name not in self._host.code.outline.source.words), names[-1])


def _is_copy(variable: HostVariable) -> bool:
    return any(value.bare.name for value in variable.values[:1])
