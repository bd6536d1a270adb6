"""Progress and messages, which go to standard error."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tuner import api
from tuner.api import Monitor, Snapshot

if TYPE_CHECKING:
    from rich.live import Live

    from tuner.records import Header, Value


def tell(*lines: str) -> None:
    sys.stdout.flush()
    for line in lines:
        print(line, file=sys.stderr)


class Terminal(Monitor):
    """Shows progress on a terminal, and only messages anywhere else."""

    def __init__(self, export: Path | None = None, keep: int | None = None) -> None:
        """`export` is where the winner will go, and `keep` limits a table there."""
        super().__init__()
        self._export, self._keep = export, keep
        self._live: Live | None = None
        self.has_progressed = False

    def begin(self, header: "Header", values: Mapping[str, Sequence["Value"]]) -> None:
        if self._keep:
            raise api.InputError(f"--keep is for a study of several shapes, and {header.name} has one")
        if self._export:
            api.check_export(self._export, header=header, values=values)

    def begin_shapes(self, headers: Sequence["Header"], values: Mapping[str, Sequence["Value"]]) -> None:
        if self._export:
            sizes = {name: [header.sizes[name] for header in headers] for name in headers[0].sizes}
            api.check_export(self._export, header=headers[0], values={**sizes, **values}, shapes=True)

    def say(self, message: str) -> None:
        tell(f"tune: {message}")

    def progress(self, snapshot: Snapshot) -> None:
        self.has_progressed = True
        if not sys.stderr.isatty():
            return
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        if self._live is None:
            self._live = Live(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
            self._live.start()
        tried = f"{snapshot.tried:,}" + (f" of {snapshot.total:,}" if snapshot.total else "")
        best = f", best {snapshot.best:,.5g} {snapshot.metric}" if snapshot.best else ""
        counts = f"  {tried} tried, {snapshot.failed:,} failed{best}  "
        self._live.update(
            Text.assemble((snapshot.stage, "cyan"), counts, (f"{snapshot.elapsed:.1f} s", "dim")), refresh=True
        )

    def close(self) -> None:
        if self._live:
            self._live.stop()
