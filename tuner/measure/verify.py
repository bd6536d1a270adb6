"""Decides on the device whether a launch's output is right."""

import struct
from collections.abc import Sequence

from tuner.files import MB
from tuner.measure.buffers import Buffers, DeviceBuffer
from tuner.measure.comparison import MISMATCH_WORDS, Comparison
from tuner.measure.dtypes import is_float
from tuner.measure.harness import Harness
from tuner.measure.loaded import Loaded
from tuner.measure.plan import WRITTEN, CheckKind, Launch, Plan
from tuner.measure.reference import expected_outputs
from tuner.measure.tolerance import is_changed_copy, tolerances, usual_size

_CHEAP_INPUTS = 256 * MB
"""Inputs up to this size are checked after every launch; larger ones in the finals and after a failure."""
_SIZE_SAMPLE = MB
_NOT_NAN = 0x3F5A3C6B
"""Guards an output. A kernel that overruns would copy the poison there from beyond its input, and arithmetic
in place can leave a NaN's bits as they were."""
_OUTPUT_GUARDS, _INPUT_GUARDS, _CHECKSUM, _CHECK_KERNEL, _COMPARISONS = range(5)


class Verifier:
    def __init__(self, plan: Plan, harness: Harness, buffers: Buffers, helper: Loaded | None) -> None:
        self._plan, self._harness, self._buffers, self._helper = plan, harness, buffers, helper
        self._device = harness.device
        self._words = _COMPARISONS + 2 * MISMATCH_WORDS * len(buffers.having("out", "inout"))
        self._verdicts = self._device.allocate(8 * self._words)
        self._turn, self._only_differed = 0, False
        self.comparisons: list[Comparison] = []
        self._checksum = self._sum_inputs()
        if plan.check not in (CheckKind.NONE, CheckKind.KERNEL):
            self._expect()

    def restore_inputs(self) -> None:
        for buffer in self._buffers.having("in").values():
            buffer.reset(buffer.size)
        self._checksum = self._sum_inputs()

    def repair_inputs(self) -> bool:
        """Restore the inputs if a launch has changed them, and say whether it had."""
        if damaged := self._sum_inputs() != self._checksum:
            self.restore_inputs()
        return damaged

    def prepare(self, launch: Launch, turn: int = 0) -> None:
        """Poison the outputs and restore what is changed in place.

        NaN beside an input shows a stray read, and in every other `turn` a number there shows a stray update.
        """
        self._device.fill(self._verdicts, 0, 2 * self._words)
        self._turn = turn
        for name, buffer in self._buffers.having(*WRITTEN).items():
            buffer.reset(launch.sizes[name], turn)
            buffer.arm_guards(launch.sizes[name], _NOT_NAN)
        for buffer in self._buffers.having("in").values():
            buffer.arm_guards(buffer.size, self._guard_of(buffer))

    def judge(self, launch: Launch, thorough: bool) -> str:
        """What is wrong with the launches since `prepare`; empty if nothing. Like faults share the first line."""
        inputs = self._buffers.having("in").values()
        audit = bool(self._plan.check) and (thorough or sum(buffer.size for buffer in inputs) <= _CHEAP_INPUTS)
        for name, buffer in self._buffers.having(*WRITTEN).items():
            buffer.check_guards(launch.sizes[name], _NOT_NAN, self._verdict(_OUTPUT_GUARDS))
        for buffer in inputs:
            buffer.check_guards(buffer.size, self._guard_of(buffer), self._verdict(_INPUT_GUARDS))
            if audit:
                buffer.add_checksum(self._verdict(_CHECKSUM))
        self._compare()
        if launch.check and self._helper:
            self._helper.fill_variables(launch.check, self._buffers.addresses)
            self._helper.enqueuer(launch.check, self._buffers.addresses, self._verdict(_CHECK_KERNEL))()
        verdicts, self._only_differed = self._read_verdicts(), False
        if verdicts[_OUTPUT_GUARDS]:
            return f"it wrote outside its output{' or scratch' * bool(self._buffers.having('scratch', 'workspace'))}"
        if verdicts[_INPUT_GUARDS]:
            return (
                "it wrote beside an input\n"
                f"the write was just outside {' or '.join(self._buffers.having('in'))}; check the kernel's bounds "
                "against the grid and the lengths, and that each output has a role"
            )
        if audit and verdicts[_CHECKSUM] != self._checksum:
            return 'it changed an input; a buffer that it should write needs role = "out" or "inout"'
        if verdicts[_CHECK_KERNEL]:
            return "its output failed the check kernel"
        wrong: dict[str, str] = {}
        for comparison, mismatch in self._failed(verdicts):
            wrong.setdefault(comparison.name, comparison.describe(*mismatch))
        self._only_differed = bool(wrong)
        return "\n".join([f"{', '.join(wrong)} differed from {self._plan.check}", *wrong.values()]) if wrong else ""

    def is_nearly_right(self) -> bool:
        """Whether the last `judge` found only errors that are small beside the data."""
        if not self._only_differed or not any(each.tolerance and each.tolerance.ceiling for each in self.comparisons):
            return False
        self._device.fill(self._verdicts, 0, 2 * self._words)
        self._compare(at_ceiling=True)
        return not self._failed(self._read_verdicts())

    def _compare(self, at_ceiling: bool = False) -> None:
        for place, comparison in enumerate(self.comparisons):
            comparison.enqueue(self._verdict(_COMPARISONS + place * MISMATCH_WORDS), at_ceiling)

    def _failed(self, verdicts: Sequence[int]) -> list[tuple[Comparison, Sequence[int]]]:
        mismatches = (verdicts[at : at + MISMATCH_WORDS] for at in range(_COMPARISONS, self._words, MISMATCH_WORDS))
        pairs = zip(self.comparisons, mismatches, strict=False)
        return [(comparison, mismatch) for comparison, mismatch in pairs if mismatch[0] > comparison.spare]

    def _guard_of(self, buffer: DeviceBuffer) -> int:
        return _NOT_NAN if self._turn % 2 else buffer.poison

    def _expect(self) -> None:
        plan, data = self._plan, self._buffers.having("in", "inout").values()
        samples = {buffer: buffer.read(min(buffer.size, _SIZE_SAMPLE)) for buffer in data}
        input_size = min(filter(None, map(usual_size, samples.values())), default=1.0)
        outputs = expected_outputs(plan, self._buffers, self._helper)
        self._buffers.restore({name: buffer.size for name, buffer in self._buffers.by_name.items()})
        self.repair_inputs()
        for name, right in outputs.items():
            found = self._buffers.by_name[name]
            if not is_float(right.dtype):
                self.comparisons.append(Comparison(self._harness, found, right, None, None))
                continue
            alike = (each for each in data if (each.dtype, each.count) == (found.dtype, found.count))
            origin = found if found in samples else next((e for e in alike if is_changed_copy(right, samples[e])), None)
            before = origin.download().ravel() if origin else None
            for allowed in tolerances(right, before, plan.rtol, plan.atol, input_size):
                self.comparisons.append(Comparison(self._harness, found, right, allowed, origin))

    def _sum_inputs(self) -> int:
        self._device.fill(self._verdict(_CHECKSUM), 0, 2)
        for buffer in self._buffers.having("in").values():
            buffer.add_checksum(self._verdict(_CHECKSUM))
        return self._read_verdicts()[_CHECKSUM]

    def _verdict(self, place: int) -> int:
        return self._verdicts + 8 * place

    def _read_verdicts(self) -> tuple[int, ...]:
        return struct.unpack(f"{self._words}Q", self._device.download(self._verdicts, 8 * self._words))
