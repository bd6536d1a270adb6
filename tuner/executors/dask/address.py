"""Where `--cluster` says that the scheduler is."""

import json
import re
from pathlib import Path

from tuner.errors import InputError
from tuner.files import read_text

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-f:.]+\]):(\d{1,5})", re.IGNORECASE)


def is_address(text: str) -> bool:
    match = _ADDRESS.fullmatch(text)
    return match is not None and 0 < int(match[1]) < 2**16


def scheduler_address(cluster: str) -> str:
    """The address itself, or the one in a scheduler file."""
    if is_address(address := cluster.strip().rstrip("/").lower()):
        return address
    path = Path(cluster).expanduser()
    if "://" in cluster or not path.exists():
        raise InputError(
            f"--cluster takes a scheduler's address, like tcp://node1:8786 or tls://node1:8786, or its scheduler file; "
            f"{cluster!r} is neither"
        )
    try:
        address = str(json.loads(read_text(path))["address"])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{path} is not a Dask scheduler file: it must be JSON with an address") from None
    if not is_address(address):
        raise InputError(f"{path} gives the address {address!r}, but only tcp:// and tls:// can be used")
    return address
