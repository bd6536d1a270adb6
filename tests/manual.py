"""Follows a page of the manual as its reader would: one step after another, in the working folder."""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

from conftest import ROOT
from markdown_it import MarkdownIt
from support import wait_until

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_SHELL = ["bash", "-o", "pipefail", "-c"]


def steps(path):
    """Each command of a `sh` or indented block, and each other block whole. A fence with no language shows output."""
    for block in MarkdownIt().parse(path.read_text()):
        if block.type == "code_block" or block.info == "sh":
            lines = block.content.replace("\\\n", "").splitlines()
            yield from filter(None, (re.sub(r"(^|\s+)#.*| &$", "", line) for line in lines))
        elif block.type == "fence" and block.info:
            yield block.content


class Page(contextlib.ExitStack):
    """Each method takes the page's next step, which must contain `cue`. None may be left at the end.

    `swap` replaces what a reader would fill in, or what is too large for a test. `add` gives a command more options.
    """

    def __init__(self, name):
        super().__init__()
        (path,) = (path for path in PAGES if path.name == name)
        self.left, self.names = list(steps(path)), {}

    def __exit__(self, kind, *error):
        super().__exit__(kind, *error)
        assert kind or not self.left, f"neither run nor skipped: {self.left}"

    def take(self, cue, swap=None):
        text = self.left.pop(0)
        assert cue in text
        for old, new in (swap or {}).items():
            assert old in text
            text = text.replace(old, str(new))
        return text

    def skip(self, cue, *, because):
        self.take(cue)

    def save(self, cue, file):
        Path(file).write_text(self.take(cue))

    def python(self, cue, swap=None):
        """Returns the names that the page's code has defined so far."""
        exec(self.take(cue, swap), self.names)
        return self.names

    def run(self, cue, add="", swap=None):
        """Returns the standard output of a command that must succeed."""
        command = f"{self.take(cue, swap)} {add}"
        done = subprocess.run([*_SHELL, command], capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout

    def start(self, cue, add="", swap=None, *, until):
        """Runs a server for the rest of the page. Returns the first match of `until` in what it prints."""
        command, log = f"{self.take(cue, swap)} {add}", Path(f"{len(self.left)}.log")
        with log.open("w") as output:
            server = subprocess.Popen([*_SHELL, command], stdout=output, stderr=output, start_new_session=True)
        self.callback(_stop, server)
        wait_until(lambda: re.search(until, log.read_text()) or server.poll() is not None)
        assert server.poll() is None, log.read_text()
        return re.findall(until, log.read_text())[0]


def _stop(server):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(server.pid, signal.SIGKILL)
    server.wait()
