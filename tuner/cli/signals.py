"""Makes Ctrl-C and SIGTERM raise KeyboardInterrupt where it will be heard.

Some libraries swallow an exception that strikes while they import, and Python drops one from a finalizer.
"""

import signal
import sys
from types import FrameType
from typing import Any

_RETRY_SECONDS = 0.02


def interrupt_on_signals() -> None:
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A background job ignores it.
        signal.signal(signal.SIGINT, _interrupt)
    sys.unraisablehook = _dropped


def _interrupt(number: int, frame: FrameType | None) -> None:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    if not frame:
        raise KeyboardInterrupt
    _try_later()


def _dropped(unraisable: Any) -> None:
    if unraisable.exc_type is KeyboardInterrupt:
        _try_later()
    else:
        sys.__unraisablehook__(unraisable)


def _try_later() -> None:
    """As a signal, since a search may have put in its own handler by then."""
    signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGTERM))
    signal.setitimer(signal.ITIMER_REAL, _RETRY_SECONDS)
