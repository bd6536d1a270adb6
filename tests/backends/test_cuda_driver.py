"""NVIDIA drivers that are too old, as a libcuda that tells only its version."""

import subprocess
from pathlib import Path

import pytest
from cuda.bindings import driver


@pytest.mark.parametrize(
    ("version", "message"),
    [(11080, "is for CUDA 11.8, and tune needs one for CUDA 12"), (12040, "is for CUDA 12.4, and cannot run code")],
)
def test_an_old_driver_is_named_with_the_remedy(tune, version, message):
    if version // 1000 == driver.CUDA_VERSION // 1000:
        pytest.skip("the cuda12 extra is installed")
    Path("cuda.c").write_text(f"int cuDriverGetVersion(int* version) {{ return *version = {version}, 0; }}")
    subprocess.run(["cc", "-shared", "-fPIC", "cuda.c", "-o", "libcuda.so.1"], check=True)
    said = tune("memcpy_stream", "--arch", "sm_90", status=1, env={"LD_LIBRARY_PATH": str(Path.cwd())}).stderr
    assert message in said
    assert ("[cuda12]" in said) == (version >= 12000)
