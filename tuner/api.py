"""The Python interface. The command line and the service call nothing else.

Imports wait until they are needed: `tune --help` needs none, and a run starts its processes first.
"""

import importlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tuner.errors import InputError, TuneError
from tuner.options import Monitor, Options, Snapshot, monitor_or_default, seconds
from tuner.records import Header, Value

if TYPE_CHECKING:
    from tuner.report.rows import Row
    from tuner.spec.section import Section
    from tuner.tasks.all_sections import tune_all
    from tuner.tasks.catalog import Offer, catalog
    from tuner.tasks.compiling import Compiled
    from tuner.tasks.kernel import Kernel
    from tuner.tasks.leaders import Leaders
    from tuner.tasks.reporting import write_report
    from tuner.tasks.running import Run
    from tuner.tasks.starter import init
    from tuner.tasks.study import Interrupted, Study
    from tuner.tasks.sweeping import sweep

__all__ = [
    "InputError",
    "Interrupted",
    "Kernel",
    "Leaders",
    "Monitor",
    "Offer",
    "Options",
    "Snapshot",
    "Study",
    "TuneError",
    "burn",
    "catalog",
    "check_export",
    "compile",
    "describe_space",
    "devices",
    "init",
    "open_study",
    "render",
    "replay",
    "run",
    "sections",
    "studies",
    "sweep",
    "tune",
    "tune_all",
    "write_report",
]

_DEFERRED = {
    "Study": "tuner.tasks.study",
    "Interrupted": "tuner.tasks.study",
    "Kernel": "tuner.tasks.kernel",
    "init": "tuner.tasks.starter",
    "sweep": "tuner.tasks.sweeping",
    "tune_all": "tuner.tasks.all_sections",
    "catalog": "tuner.tasks.catalog",
    "Offer": "tuner.tasks.catalog",
    "Leaders": "tuner.tasks.leaders",
    "write_report": "tuner.tasks.reporting",
}


def __getattr__(name: str) -> Any:
    if name not in _DEFERRED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_DEFERRED[name]), name)


def tune(section: "str | Path | Kernel", *, monitor: Monitor | None = None, **options: Any) -> "Study":
    """Tune a built-in section or a section file, or resume its study. `options` are those of `Options`.

    Ctrl-C raises `Interrupted`, once everything measured has been saved.
    """
    from tuner.engine.crew import Crew

    chosen, monitor = Options.of(options, "tune"), monitor_or_default(monitor)
    if chosen.cluster:
        from tuner.tasks.cluster import tune_on_cluster

        return tune_on_cluster(_section(section), chosen, monitor)
    with Crew(chosen.arch, chosen.gpus, chosen.devices) as crew:
        crew.pool.grow(crew.pool.size)
        from tuner.tasks.tuning import tune_section

        return tune_section(_section(section), crew, chosen, monitor)


def _section(section: "str | Path | Kernel") -> "Section":
    from tuner.spec.section import load_section

    return load_section(section) if isinstance(section, str | Path) else section.section()


def replay(
    file: str | Path, *, delay: str | float | None = None, monitor: Monitor | None = None, **options: Any
) -> "Study":
    """Search a recorded space. With a `delay`, each trial takes that long in a real worker process."""
    from tuner.engine.crew import early_workers

    pause = None if delay is None else seconds(delay, "--delay")
    if pause is None and options.get("cluster"):
        raise InputError("a replay on a cluster needs --delay, since its nodes can share no virtual clock")
    chosen = Options.of(options, "replay" if pause is None else "replay with a delay")
    with early_workers(0 if pause is None or chosen.cluster else chosen.gpus or 1) as early:
        from tuner.tasks.replaying import replay_file

        return replay_file(Path(file).expanduser(), pause, early, chosen, monitor_or_default(monitor))


def open_study(path: str | Path, name: str | None = None) -> "Study":
    """A stored study: the one of this name, or else the file's latest search, or else its latest sweep."""
    from tuner.tasks.study import open_study

    return open_study(Path(path).expanduser(), name)


def run(
    config: str | Path | None = None,
    *,
    section: str | None = None,
    arch: str | None = None,
    mb: float | None = None,
    values: Mapping[str, Value] | None = None,
    monitor: Monitor | None = None,
) -> Iterator["Run"]:
    """Verify and time the sections that a config.json enables or, with none, all with membench's defaults."""
    from tuner.engine.crew import Crew

    with Crew(arch) as crew:
        from tuner.tasks.running import run_sections

        path = None if config is None else Path(config).expanduser()
        yield from run_sections(crew, path, section, mb, values or {}, monitor_or_default(monitor))


def compile(section: "str | Path | Kernel", arch: str, *, assembly: bool = False, **options: Any) -> list["Compiled"]:
    """Compile a section, with no GPU needed: one variant, or one for each combination of the values `set`."""
    from tuner.tasks.compiling import compile_section

    return compile_section(_section(section), arch, Options.of(options, "compile"), assembly)


def describe_space(subject: "str | Path | Kernel", **options: Any) -> "Row":
    """The size of a section's space, or of a T1 file's. With `arch` it is for a typical device of that arch."""
    from tuner.formats.t1 import is_t1
    from tuner.tasks import spaces

    Options.of(options, "describe_space of a T1 file" if is_t1(subject) else "describe_space")
    return spaces.describe_space(subject, **options)


def burn(
    duration: str | float,
    *,
    monitor: Monitor | None = None,
    on_sample: Callable[[list["Row"]], None] = lambda rows: None,
    **options: Any,
) -> list["Row"]:
    """Load the GPUs for so long, and return a row for each. `on_sample` gets their readings every second."""
    from tuner.tasks import burning

    chosen = Options.of(options, "burn")
    return burning.burn(
        duration, arch=chosen.arch, gpus=chosen.gpus, devices=chosen.devices, monitor=monitor, on_sample=on_sample
    )


def sections() -> list["Row"]:
    from tuner.tasks import listing

    return listing.sections()


def devices(arch: str | None = None) -> list["Row"]:
    """This machine's GPUs, or else its host."""
    from tuner.tasks import listing

    return listing.devices(arch)


def studies(folder: str | Path = "studies") -> list["Row"]:
    from tuner.tasks import listing

    return list(listing.studies(Path(folder).expanduser()))


def render(rows: Sequence["Row"], format: str = "table") -> str:
    """Rows as a table, CSV or JSON."""
    from tuner.report import table

    return table.render(list(rows[0]) if rows else [], rows, format)


def check_export(
    path: str | Path,
    replayed: str | Path | None = None,
    *,
    header: Header | None = None,
    values: Mapping[str, Sequence[Value]] | None = None,
    several: bool = False,
) -> None:
    """Raise now what exporting to this file would raise after a search, or after a replay of the file `replayed`.

    `header` and `values`, as `Monitor.begin` gets them, say which search. With `several`, it is for `tune_all`.
    """
    from tuner.formats.exports import check_config, check_target

    target = Path(path).expanduser()
    if replayed:
        from tuner.formats.recordings import read_recording
        from tuner.tasks.replaying import header_of

        header = header_of(read_recording(Path(replayed).expanduser()))
    if several:
        check_config(target)
    check_target(target, header, values)
