"""Where ROCm differs from CUDA, and one of its releases from the next."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from standin import fixtures, model_ms
from standin.fixtures import VARIANTS

import tuner
from tuner.backends.sensors import open_sensors
from tuner.executors.local.devices import LocalMachine
from tuner.files import KERNELS
from tuner.options import MachineOptions
from tuner.records import DeviceInfo, Status

pytestmark = pytest.mark.rocm
machine = fixtures.machine

CARD = DeviceInfo("hip", "card", "gfx942", uuid="host-0000:00:00.0")
HOLD = re.search(r"__global__ void hold.*?\n}", (KERNELS / "harness" / "harness.hip").read_text(), re.DOTALL)[0]


def tune(grids=(1, 2, 3), **options):
    values = {**VARIANTS, "GS": list(grids)}
    return tuner.tune("memcpy_stream", mb=0.125, arch="gfx942", sampler="grid", set=values, **options)


def test_a_cards_partitions_count_as_one_gpu(machine):
    machine.set(0, 1, 2, 3, bus=0)
    machine.set(4, 5, 6, 7, bus=4)
    machine.set(company=2)
    assert [row["device"] for row in tuner.devices("gfx942")] == [0, 4]
    for options in ({"gpus": 3}, {"devices": [0, 1]}):
        with pytest.raises(tuner.InputError, match="partitions share its memory"):
            tune(**options)
    tune(gpus=2)
    assert machine.used() == {0, 4}


@pytest.mark.parametrize("other", ["another-container-{}.0", "host-{}.3"])
def test_a_cards_lock_holds_for_its_partitions_and_under_another_host_name(machine, monkeypatch, other):
    class Impatient(tuner.Monitor):
        def say(self, message):
            self.cancel()

    options = MachineOptions(arch="gfx942", devices=[0])
    with LocalMachine(options) as first, LocalMachine(options) as second:
        (held,) = first.claim(tuner.Monitor())
        place = re.search(r"(\w+:\w+:\w+)\.0$", held.uuid)[1]
        monkeypatch.setattr(second, "survey", lambda: [DeviceInfo("hip", "card", "gfx942", uuid=other.format(place))])
        with pytest.raises(tuner.errors.Cancelled):
            second.claim(Impatient())


@pytest.mark.parametrize(("code", "name"), [(1, "InvalidValue"), (700, "IllegalAddress"), (701, "OutOfResources")])
def test_an_error_that_stays_is_blamed_on_the_config_that_caused_it_alone(machine, code, name):
    machine.set(fatal_blocks=2, sticky_error=code)
    study = tune()
    (failure,) = study.failures()
    assert (failure.status, len(failure.trials)) == (Status.FAULT, len(VARIANTS["BS"]))
    assert name in failure.cause
    assert sorted(row["GS"] for row in study.rows()) == [1, 1, 3, 3]


def test_no_figure_includes_the_allocation_of_scratch(machine):
    kernel = tuner.Kernel(
        "__global__ void k(int* y) { volatile int kept[64]; kept[threadIdx.x] = 7; *y = kept[threadIdx.x]; }",
        arguments=[np.zeros(1, np.int32)],
        parameters={"G": list(range(100, 2100, 100))},
        grid="G",
        block=4,
        expected={"y": np.array([7], np.int32)},
    )
    rows = tuner.tune(kernel, arch="gfx942", sampler="grid").rows()
    assert all(row["scratch"] for row in rows)
    assert [row["time_ms"] for row in rows] == pytest.approx([model_ms(4, row["G"]) for row in rows], rel=1e-4)


@pytest.mark.parametrize("bits", [20, 64])
def test_the_hold_lasts_as_asked_however_the_clock_wraps(bits):
    Path("hold.cpp").write_text(f"""
        #include <cstdint>
        #include <cstdlib>
        #define __global__
        uint64_t passed;
        long long clock64() {{
            if ((passed += 50) > 9999999) abort();
            return (passed + 0xff000) & ~0ull >> {64 - bits};
        }}
        {HOLD}
        int main() {{ return hold(1500000), passed != 1500050; }}
    """)
    subprocess.run(["c++", "hold.cpp", "-o", "hold"], check=True)
    subprocess.run(["./hold"], check=True)


def test_the_hold_reads_gfx1100s_short_counter():
    kernel = tuner.Kernel(HOLD, arguments=[np.uint64(1)], parameters={"B": [32]}, grid=1, block="B")
    (variant,) = tuner.compile(kernel, "gfx1100", assembly=True)
    assert "HW_REG_SHADER_CYCLES, 0, 20" in variant.assembly
    assert "0xfffff" in variant.assembly


def test_the_sync_shuffles_go_with_a_header_that_declares_its_own_unless_told_not_to():
    """As hip_bf16.h does from ROCm 7 on."""
    code = """
        #if !defined(HIP_DISABLE_WARP_SYNC_BUILTINS)
        __device__ inline short __shfl_sync(unsigned long long mask, short in, int lane, int width = 64) {
            return __shfl_sync<unsigned long long, int>(mask, in, lane, width);
        }
        #endif
        __global__ void k(int* y) { *y = __shfl_sync(0xffffffff, *y, 1); }
    """
    kernel = tuner.Kernel(
        code, arguments=[np.zeros(1, np.int32)], outputs="y", parameters={"B": [64]}, grid=1, block="B"
    )
    assert tuner.compile(kernel, "gfx942")[0].error == ""


@pytest.mark.parametrize("release", [60, 61, 62, 70])
def test_rocms_own_amd_smi_is_found_and_read_in_each_release(machine, monkeypatch, release):
    monkeypatch.delitem(sys.modules, "amdsmi", raising=False)
    machine.set(smi_release=release)
    sensors = open_sensors(CARD)
    assert [sensors.joules(), sensors.watts(), sensors.clock_mhz(), sensors.celsius()] == [15.3, 300, 2100, 60]


def test_an_amd_smi_that_does_not_match_its_library_reads_nothing(monkeypatch, tmp_path):
    (folder := tmp_path / "share" / "amd_smi").mkdir(parents=True)
    (folder / "amdsmi.py").write_text("import ctypes\nctypes.CDLL(None).amdsmi_of_another_release")
    monkeypatch.delitem(sys.modules, "amdsmi", raising=False)
    monkeypatch.setenv("ROCM_PATH", str(tmp_path))
    assert open_sensors(CARD).watts() is None


def test_gfx950_has_a_peak(machine):
    machine.set(arch="gfx950", memory_mhz=2000)
    assert tuner.devices("gfx950")[0]["peak_GB/s"] == 8192


@pytest.mark.parametrize("pairing", [None, "0"])
def test_a_radeons_cus_are_counted_and_not_their_pairs(machine, monkeypatch, pairing):
    if pairing:
        monkeypatch.setenv("GPU_ENABLE_WGP_MODE", pairing)
    machine.set(arch="gfx1100")
    assert tuner.devices("gfx1100")[0]["CUs"] == 2


def test_a_count_for_an_absent_gpu_says_how_many_cus_it_assumes():
    row = tuner.describe_space("memcpy_stream", arch="gfx942", space="membench")
    assert (row["CUs"], row["configurations"]) == (304, 255)
