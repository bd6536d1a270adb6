"""A machine with eight gfx942 cards, for tests: a ROCm folder whose HIP runtime is a stand-in and whose hiprtc is real.

It shows that tune calls HIP as HIP's source expects. It runs no AMD instruction, and its times come from a model.
"""

import fcntl
import functools
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tuner.files import KERNELS

HERE = Path(__file__).parent
CARDS = range(8)
VISIBILITY = ("HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")
_REAL = Path(os.environ.get("ROCM_PATH") or "/opt/rocm") / "lib"


def model_ms(threads, blocks):
    """What a kernel takes on an undisturbed card."""
    return 0.5 + 16 / threads + 0.0005 * blocks


@functools.cache
def _build(folder):
    """Parallel test processes share one build."""
    (folder / "lib").mkdir(parents=True, exist_ok=True)
    twin = shlex.join([sys.executable, "-P", str(HERE / "twin.py")])
    real = ["-Wl,--no-as-needed", f"-L{_REAL}", f"-Wl,-rpath,{_REAL}"]
    runtime = [HERE / "runtime.cpp", KERNELS / "harness" / "scheduler.cpp", f"-I{KERNELS / 'prelude'}", "-std=c++17"]
    hidden = ["-fvisibility=hidden", "-static-libstdc++", "-static-libgcc", "-Wl,--exclude-libs,ALL"]
    commands = {
        "amd_comgr": ["cc", "-x", "c", os.devnull, *real, "-lamd_comgr"],
        "hiprtc": ["cc", HERE / "hiprtc.c", f'-DTWIN_COMMAND="{twin}"', *real, "-lhiprtc"],
        "amdhip64": ["c++", "-U_FORTIFY_SOURCE", *runtime, *hidden],
    }
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (smi := folder / "share" / "amd_smi").exists():
            smi.parent.mkdir()
            smi.symlink_to(HERE / "site")
        for name, command in commands.items():
            if not (library := folder / "lib" / f"lib{name}.so").exists():
                subprocess.run([*command, "-shared", "-fPIC", "-ldl", "-o", library], check=True)
    return folder


@dataclass(frozen=True)
class Machine:
    folder: Path

    @classmethod
    def install(cls, folder, monkeypatch):
        """Have the processes that start from now on see a new machine."""
        cache = Path(os.environ["XDG_CACHE_HOME"]) / "standin"  # Code objects with twins stay apart from the others.
        folder.mkdir(exist_ok=True)
        monkeypatch.setenv("ROCM_PATH", str(_build(cache / "rocm")))
        monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
        monkeypatch.setenv("STANDIN_MACHINE", str(folder))
        for name in VISIBILITY:
            monkeypatch.delenv(name, raising=False)
        return cls(folder)

    def set(self, *cards, **settings):
        """Change these cards, or all. Launches count from 0 on each card, and only those of the tuned kernel count.

        name, arch, memory_mb, bus  what and where the card is; those on one bus are partitions of one card
        memory_mhz                  its memory's clock
        sticky_error                a fault does not abort, and HIP gives this code for every later call
        broken                      on card 0: the runtime does not start
        slow_from, slow_launches    a spell of launches; by default all
        slow, pause_ms              in that spell, the factor on its times, and the real time that a launch takes
        dies_from                   it faults at every launch from this one on
        fatal_blocks, most_blocks   it faults at a launch of this many blocks, or of more than so many
        company                     its first launch waits until this many cards have one
        free_mb, most_refusals      what another process leaves of its memory, until it has refused so many requests
        smi_release                 the ROCm release, such as 61, whose keys AMD SMI's readings have; by default none
        neighbour, activity         for AMD SMI: another process's ID, and how busy the shaders look, in percent
        memory_activity             the same for the memory; by default as `activity`
        lag_reads                   the activity is gone after so many readings
        pid_offset                  what a container adds to each process ID
        """
        for card in cards or CARDS:
            for name, value in settings.items():
                (self.folder / f"{card}.{name}").write_text(str(value))

    def launches(self, *cards):
        """The process and the card of each launch of a tuned kernel on these cards, or all, in order."""
        log = self.folder / "launches"
        lines = log.read_text().splitlines() if log.exists() else []
        found = [(int(line.split()[0]), int(line.split()[1])) for line in lines]
        return [(worker, card) for worker, card in found if card in (cards or CARDS)]

    def used(self):
        return {card for _, card in self.launches()}

    def refusals(self, card):
        log = self.folder / f"{card}.refusals"
        return len(log.read_text().splitlines()) if log.exists() else 0
