import signal
import subprocess
import sys
from pathlib import Path

import pytest

DEAF = {
    "an import": "try:\n    signal.raise_signal(NUMBER)\nexcept BaseException:\n    pass\n",
    "a finalizer": "class Doomed:\n    def __del__(self):\n        signal.raise_signal(NUMBER)\nkept = Doomed()\n",
}
PROGRAM = """
import signal, time
from tuner.cli.signals import interrupt_on_signals
signal.signal(signal.SIGINT, signal.default_int_handler)
interrupt_on_signals()
try:
    import library
    library.kept = None
    time.sleep(30)
except KeyboardInterrupt:
    print("heard")
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("place", DEAF)
def test_a_signal_is_heard_though_it_strikes_in(place, number):
    Path("library.py").write_text(f"import signal\nNUMBER = {number:d}\n{DEAF[place]}")
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("heard\n", "")
