"""Tells the files that tune wrote, and nobody has edited since, from all others. Each holds a digest of itself."""

import hashlib
import os
import re
import zlib
from collections.abc import Callable
from pathlib import Path

from tuner import files
from tuner.errors import InputError

_PREFIX, _DIGITS = "TUNE_DIGEST_", 16
MARK = _PREFIX + "0" * _DIGITS
"""Goes anywhere in a file's content, for `write` to fill in. It is a valid name for a macro."""
_MARK = re.compile(f"{_PREFIX}[0-9a-f]{{{_DIGITS}}}".encode())
_PNG, _PNG_CHUNK = b"\x89PNG", b"tEXtComment\0"
_MAX_FILE = 1024 * files.MB


def write(path: Path, content: bytes) -> None:
    files.replace(path, _with_mark(content, _own_mark(content)))


def check_writable(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is {'a folder' if path.is_dir() else 'not a regular file'}")
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.R_OK | os.W_OK)):
        raise InputError(f"{path} is read-only; make it writable, or write to another file")
    folder = next(parent for parent in Path(os.path.realpath(path)).parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: {folder} is not a folder that you can write to")


def check_replaceable(path: Path, is_unmarked_output: Callable[[bytes], object]) -> bytes:
    """Refuse a file whose content would be a loss, and return that of any other.

    `is_unmarked_output` knows, by their exact shape, the files of the releases that wrote no mark.
    """
    check_writable(path)
    if not path.exists():
        return b""
    if path.stat().st_size <= _MAX_FILE:
        content = path.read_bytes()
        if found := _MARK.search(content):
            if found[0] != _own_mark(content):
                raise InputError(f"{path} has been edited since tune wrote it; remove it, or write to another file")
            return content
        if not content.strip() or is_unmarked_output(content):
            return content.strip()
    raise InputError(f"{path} exists, and tune did not write it as it is; remove it, or write to another file")


def _own_mark(content: bytes) -> bytes:
    """Version control may change the ends of lines, which is no edit."""
    digest = hashlib.sha256(_with_mark(content, MARK.encode()).replace(b"\r\n", b"\n")).hexdigest()
    return (_PREFIX + digest[:_DIGITS]).encode()


def _with_mark(content: bytes, mark: bytes) -> bytes:
    before, after = _MARK.split(content, maxsplit=1)
    if content.startswith(_PNG):  # The mark is its Comment, which a checksum follows.
        after = zlib.crc32(_PNG_CHUNK + mark).to_bytes(4) + after[4:]
    return before + mark + after
