"""`tune run`, which takes the flags of membench's build.sh."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from tuner import api
from tuner.cli import app as a
from tuner.cli.terminal import Terminal, tell


@a.app.command("run")
def run(
    config: Annotated[Path | None, Option(help="Run the sections that this file enables. Flags override it.")] = None,
    bs: Annotated[int | None, Option("-b", "--bs", help="Threads a block. [default: 1024]")] = None,
    gs: Annotated[int | None, Option("-g", "--gs", help="Blocks. [default: the CU count]")] = None,
    unroll: Annotated[int | None, Option("-u", "--unroll", help="[default: 4]")] = None,
    inner: Annotated[int | None, Option("-i", "--inner", help="[default: 1]")] = None,
    nontemp: Annotated[int | None, Option("-n", "--nontemp", min=0, max=1, help="[default: 0]")] = None,
    section: Annotated[str | None, Option("-k", "--section", help="[default: all]")] = None,
    arch: Annotated[str | None, Option("-a", "--arch", help="[default: the GPU found, or else cpu]")] = None,
    verify: Annotated[int | None, Option("-v", "--verify", help="Accepted; every run is verified.")] = None,
    mb: Annotated[
        float | None, Option("-s", "--mb", help="Rounded up to whole grids of tiles. [default: 1750]")
    ] = None,
    rows: Annotated[int | None, Option("-r", "--row-per-thread", help="[default: 1]")] = None,
    padding: Annotated[int | None, Option("-p", "--padding", help="Bytes after each row. [default: 0]")] = None,
) -> None:
    """Verify and time single configurations. With no flag, those that config.json enables."""
    flags = {
        "BS": bs,
        "GS": gs,
        "UNROLL": unroll,
        "INNER": inner,
        "NONTEMP": nontemp,
        "ROW_PER_THREAD": rows,
        "PADDING": padding,
    }
    values = {name: value for name, value in flags.items() if value is not None}
    if not values and all(option is None for option in (config, section, arch, verify, mb)):
        config = Path("config.json")
    elif not values and section is None and config is None and Path("config.json").exists():
        tell("tune: with a flag, all sections run with build.sh's defaults; add --config config.json to run that file")
    if verify == 0:
        tell("tune: -v 0 cannot turn the check off; it is outside the timed launches, and every run has it")
    failed = False
    with closing(Terminal()) as monitor:
        for result in api.run(config, section=section, arch=arch, mb=mb, values=values, monitor=monitor):
            if result.passed:
                print(result, flush=True)
            else:
                failed = True
                tell(f"tune: {result}")
    raise typer.Exit(failed)
