"""The check that a node runs the coordinator's code."""

import os
import subprocess
import sys

import pytest
from cluster.loopback import install

import tuner
from tuner.executors.dask import messages
from tuner.executors.dask.messages import check_release, release


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """An installed copy, which `release` reads in place of this checkout."""
    package = install(tmp_path / "site")
    monkeypatch.setattr(messages, "_PACKAGE", package)
    monkeypatch.setattr(messages, "KERNELS", package / "data" / "kernels")
    monkeypatch.setattr(messages, "SECTIONS", package / "data" / "search_spaces")
    return package


def test_a_wheel_matches_its_checkout(tmp_path):
    package = install(tmp_path / ".venv")
    program = "from tuner.executors.dask import messages; print(messages.__file__, messages.release())"
    environment = {**os.environ, "PYTHONPATH": str(package.parent)}
    path, installed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).split()
    assert path.startswith(str(package))
    check_release(installed)
    check_release(f"source+{installed.rpartition('+')[2]}")


def test_every_folder_of_code_counts(wheel):
    for path in {path.parent: path for path in wheel.rglob("*") if path.is_file()}.values():
        before = release()
        path.write_bytes(path.read_bytes() + b"\n")
        with pytest.raises(tuner.TuneError, match="it has tune"):
            check_release(before)


def test_a_files_name_counts(wheel):
    before, header = release(), wheel / "data/kernels/include/tune/vector.h"
    header.rename(header.with_stem("vectors"))
    assert release() != before


def test_what_python_and_editors_leave_does_not_count(wheel):
    before = release()
    for name in ("__pycache__/api.pyc", ".api.py.swp", "api.py~", "data/kernels/.DS_Store"):
        (wheel / name).parent.mkdir(exist_ok=True)
        (wheel / name).write_text("stray")
    assert release() == before
