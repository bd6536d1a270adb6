"""A real Dask scheduler and workers, as processes on the loopback interface."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import psutil
from support import wait_until

import tuner

# A scheduler serves /health over HTTP even with no dashboard, and so does a worker.
_LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def install(folder):
    """Copy this checkout as a wheel lays it out, and return the package's folder."""
    root = Path(tuner.__file__).parents[1]
    wheel = tomllib.loads((root / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    for source, target in {"tuner": "tuner", **wheel["force-include"]}.items():
        shutil.copytree(root / source, folder / target, ignore=shutil.ignore_patterns("__pycache__"))
    return folder / "tuner"


class Cluster:
    def __init__(self, folder, protocol="tcp", env=None):
        self.folder, self.file, self.protocol, self.env = folder, folder / "scheduler.json", protocol, env or {}
        self.workers = {}
        self.scheduler = self._start("scheduler", "scheduler", ["--port", "0"], {})
        self.address = wait_until(self._address)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in [*self.workers.values(), self.scheduler]:
            process.kill()
            process.wait()

    def add(self, *names, env=None):
        """Start workers, each in an empty folder, and wait until the scheduler has them."""
        for name in names:
            options = ["--name", name, "--no-nanny", "--nthreads", "1", "--local-directory", self.folder / name]
            self.workers[name] = self._start("worker", name, options, env or {})
        for name in names:
            wait_until(lambda log=self.folder / f"{name}.log": "Registered to" in log.read_text())

    def processes(self, name):
        """Those that a study has started under this worker."""
        return [each.pid for each in psutil.Process(self.workers[name].pid).children(recursive=True)]

    def _address(self):
        with contextlib.suppress(OSError, ValueError):
            return json.loads(self.file.read_text())["address"]
        return None

    def _start(self, role, name, options, env):
        (self.folder / name).mkdir(parents=True)
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--scheduler-file", self.file]
        with (self.folder / f"{name}.log").open("w") as log:
            return subprocess.Popen(
                [*command, "--protocol", self.protocol, *_LOCAL, *options],
                cwd=self.folder / name,
                env={**os.environ, **self.env, **env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Linux shares the processor out by session, and these stand for machines.
            )


class Listener(tuner.Monitor):
    """Keeps what a run says, and calls each cue's action once, when its condition first holds."""

    def __init__(self, *cues):
        super().__init__()
        self.said, self.tried, self._cues = "", 0, list(cues)

    def say(self, message):
        self.said += f"{message}\n"
        self._act()

    def progress(self, snapshot):
        self.tried = snapshot.tried
        self._act()

    def _act(self):
        while self._cues and self._cues[0][0](self):
            self._cues.pop(0)[1]()
