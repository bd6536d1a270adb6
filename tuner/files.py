"""Where the shipped files are, and how users' files are read and replaced."""

import os
import shutil
from pathlib import Path

from tuner.errors import InputError, TuneError

_PACKAGE = Path(__file__).resolve().parent
_DATA = _PACKAGE.parent if (_PACKAGE.parent / "pyproject.toml").is_file() else _PACKAGE / "data"
KERNELS = _DATA / "kernels"
INCLUDE = KERNELS / "include"
SECTIONS = _DATA / "search_spaces"

STUDIES = Path("studies")
"""Where a study goes by default."""
MB = 2**20


def read_text(path: Path, limit: int = MB, errors: str = "strict") -> str:
    """Read a UTF-8 file of at most `limit` bytes, without its byte-order mark."""
    try:
        with path.open(encoding="utf-8-sig", errors=errors) as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    if len(text) > limit:
        raise InputError(f"{path} is over the limit of {limit // MB} MB")
    return text


def replace(path: Path, content: bytes, *, durable: bool = True) -> None:
    """Write a file whole or not at all. Its mode is kept, and a symbolic link stays a link."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(content)
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise TuneError(f"cannot write {path}: {error.strerror}") from None
