"""Tells whether a GPU ran undisturbed, from the time of a reference configuration measured now and then."""

import math

from tuner.executors.base import Request

PATIENCE = 5.0
"""Seconds to wait for a disturbance to pass. Then the GPU is sidelined or, if no other is faster, goes on slowly."""
_INTERVAL = 0.25
_INTERVAL_WHILE_SIDELINED = 1.0
_COST_SHARE, _MOST_COST_SHARE, _LONG_INTERVAL = 0.005, 0.02, 2.0
"""Probes take the greater share where the interval would be long, since a stopped run loses what is unconfirmed."""
_TOLERANCE, _MAX_TOLERANCE = 0.05, 0.2
_BETWEEN_CARDS = 0.15
"""Sound cards of one model differ by less."""
_TIMER_NOISE_MS = 0.004


class DriftState:
    """`rival` is the best pace among the other undisturbed GPUs. Methods return the requests to measure again."""

    def __init__(self) -> None:
        self.pace = math.inf
        """The reference's time on this GPU when undisturbed, in milliseconds."""
        self.unconfirmed: list[Request] = []
        """What was measured since the last probe."""
        self.disturbed_since: float | None = None
        self.sidelined = False
        """Whether it has stayed slower than another GPU, so that nothing should wait for it."""
        self.in_use = False
        """Whether its worker is waiting for another process."""
        self._confirmed: list[tuple[float, list[Request]]] = []
        self._tolerance = _TOLERANCE
        self._next_probe = -math.inf

    @property
    def disturbed(self) -> bool:
        return self.disturbed_since is not None

    @property
    def usable(self) -> bool:
        return not (self.sidelined or self.in_use)

    def due(self, now: float) -> bool:
        return now >= self._next_probe and (bool(self.unconfirmed) or self.disturbed or self.pace == math.inf)

    def probed(self, time_ms: float, now: float, rival: float = math.inf) -> list[Request]:
        """Take the reference's latest time."""
        recent, self.unconfirmed = self.unconfirmed, []
        lagging = _exceeds(time_ms, rival, _BETWEEN_CARDS)
        if lagging or self._slower(time_ms, self.pace):
            self._wait_out(time_ms, now, lagging)
            return recent
        suspects = []
        if self.disturbed or (self._slower(self.pace, time_ms) and self.pace < math.inf):
            suspects, recent = recent, []
        if time_ms < self.pace:
            suspects += [
                request for pace, requests in self._confirmed if self._slower(pace, time_ms) for request in requests
            ]
            self._confirmed = [each for each in self._confirmed if not self._slower(each[0], time_ms)]
        self._confirmed.append((time_ms, recent))
        self.pace, self.disturbed_since, self.sidelined = min(self.pace, time_ms), None, False
        interval = min(time_ms / 1000 / _COST_SHARE, _LONG_INTERVAL + time_ms / 1000 / _MOST_COST_SHARE)
        self._next_probe = now + max(_INTERVAL, interval)
        return suspects

    def repeated(self, first_ms: float, time_ms: float) -> list[Request]:
        """Take two times of the GPU's first task. It ran before there was a reference, perhaps on a cold card."""
        if not self._slower(first_ms, time_ms):
            return []
        suspects, self.unconfirmed = self.unconfirmed, []
        return suspects

    def compared(self, rival: float, now: float) -> list[Request]:
        """A GPU that was disturbed from the start looks steady, until another shows what the pace should be."""
        if self.pace == math.inf or not _exceeds(self.pace, rival, _BETWEEN_CARDS):
            return []
        suspects = [request for pace, requests in self._confirmed if pace >= self.pace for request in requests]
        self._confirmed = [each for each in self._confirmed if each[0] < self.pace]
        self.pace, self.disturbed_since, self.sidelined, self._next_probe = math.inf, now, True, now
        return suspects

    def _wait_out(self, time_ms: float, now: float, lagging: bool) -> None:
        if self.disturbed_since is None:
            self.disturbed_since = now
            # A card that wanders at its power limit must not have everything measured again and again.
            self._tolerance = min(1.1 * self._tolerance, _MAX_TOLERANCE)
        waiting = now - self.disturbed_since < PATIENCE
        self.sidelined = lagging and (not waiting or self.pace == math.inf)
        # Probes follow each other at once, since a pause would let the clocks drop.
        self._next_probe = now + (_INTERVAL_WHILE_SIDELINED if lagging and not waiting else 0)
        if not waiting and not lagging:
            self.pace, self.disturbed_since = time_ms, None

    def _slower(self, time_ms: float, than_ms: float) -> bool:
        return _exceeds(time_ms, than_ms, self._tolerance)


def _exceeds(time_ms: float, than_ms: float, tolerance: float) -> bool:
    return time_ms > than_ms * (1 + tolerance) + _TIMER_NOISE_MS
