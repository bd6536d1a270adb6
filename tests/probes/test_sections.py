"""The three bandwidth probes: they verify, wrong kernels do not, and they compile to what they promise."""

import re
from pathlib import Path

import pytest

from tuner import api
from tuner.files import KERNELS
from tuner.records import DeviceInfo, Status
from tuner.workloads.kernel.section import load_section
from tuner.workloads.kernel.workload import KernelWorkload

PROBES = ["memread_random", "memread_strided", "memwrite_policy"]
AMD = ["gfx900", "gfx90a", "gfx942", "gfx1100"]
POLICIES = ["default", "wb", "cg", "cs", "wt"]

# No size here is a whole number of tiles, and no grid divides the work.
RAGGED = {
    "memread_random": {"BS": 96, "SEGMENT": [128, 512], "INFLIGHT": 3, "PROBED_MB": 0.37, "GS": [1, 7]},
    "memread_strided": {"BS": 96, "OFFSET": [0, 1, 1000, 70001], "GS": [5, 600]},
    "memwrite_policy": {"BS": 96, "POLICY": ["default", "cs"], "WAIT": 0, "GS": [7, 200]},
}
MISTAKES = {
    "memread_random": [
        ("uint32_t sum = 0;", "uint32_t sum = 0; return;"),
        ("extent.whole || index < vectors", "extent.whole || index + 1 < vectors"),
        ("extent.whole || index < vectors", "true"),
        ("tune::random_segment(seed, index / lanes, segments)", "index / lanes % segments"),
        ("index % lanes)", "index % lanes / 2)"),
    ],
    "memread_strided": [
        ("uint32_t sum = 0;", "uint32_t sum = 0; return;"),
        ("k < tune::strided_locations", "k < 15"),
        ("each + (thread < over)", "each"),
        ("at += WAIT ? offset + (v.x & zero) : offset;", ""),
    ],
    "memwrite_policy": [
        ("const uint64_t threads", "return; const uint64_t threads"),
        ("index < items", "index + 1 < items"),
        ("index < items", "index <= items"),
        ("index * words + i", "index * words"),
    ],
}
ONE_CONFIG = {
    "memread_random": {"SEGMENT": 256, "NONTEMP": 0, "GS": 7},
    "memread_strided": {"OFFSET": 1000, "WAIT": 0, "GS": 600},
    "memwrite_policy": {"WIDTH": 8, "POLICY": "default", "GS": 7},
}


def problem_on(name, arch, backend):
    return KernelWorkload(load_section(name), DeviceInfo(backend, arch, arch, cus=64))


@pytest.mark.parametrize("name", PROBES)
def test_ragged_configs_verify(name, arch):
    study = api.tune(name, arch=arch, mb=0.33, set=RAGGED[name], sampler="grid")
    assert len(study.ranked) == len(study.record.trials) >= 8


@pytest.mark.parametrize("name", PROBES)
def test_wrong_kernels_fail(name, arch):
    """The first variant is the true kernel, so the others fail by their mistakes alone."""
    text = (KERNELS / f"{name}.hip").read_text()
    assert all(right in text for right, _ in MISTAKES[name])
    variants = [text, *(text.replace(right, wrong) for right, wrong in MISTAKES[name])]
    Path("planted.hip").write_text("".join(f"#if MISTAKE == {n}\n{each}#endif\n" for n, each in enumerate(variants)))
    Path("planted.toml").write_text(
        f'extends = "{name}"\ndistinct = []\nkernel.source = "planted.hip"\n'
        f"parameters.MISTAKE = {list(range(len(variants)))}\n"
    )
    study = api.tune("planted.toml", arch=arch, mb=0.33, set=RAGGED[name] | ONE_CONFIG[name], sampler="grid")
    found = {study.record.header.values_of(trial)["MISTAKE"]: trial.measurement.status for trial in study.record.trials}
    assert found == {n: Status.WRONG if n else Status.OK for n in range(len(variants))}


@pytest.mark.parametrize("name", PROBES)
def test_every_config_moves_the_same_bytes(name):
    problem = problem_on(name, "gfx942", "hip")
    assert len({problem.launch(config).work for config in problem.space.configs(problem.space.points)}) == 1


@pytest.mark.rocm
@pytest.mark.parametrize("target", AMD)
@pytest.mark.parametrize(
    ("name", "switch"), [("memread_random", "NONTEMP"), ("memread_strided", "WAIT"), ("memwrite_policy", "WAIT")]
)
def test_compiles_for_amd_and_the_switch_changes_the_code(name, switch, target):
    off, on = api.compile(name, target, assembly=True, set={switch: [0, 1]})
    assert not off.error
    assert not on.error
    assert off.assembly != on.assembly


@pytest.mark.rocm
def test_gfx942_shows_each_policy():
    bits = {"default": "", "wb": "sc0", "cg": "sc1", "cs": "nt", "wt": "sc0 sc1"}
    variants = api.compile("memwrite_policy", "gfx942", assembly=True, set={"POLICY": POLICIES, "WIDTH": [4, 8, 16]})
    assert len(variants) == 15
    for variant in variants:
        width = {4: "dword", 8: "dwordx2", 16: "dwordx4"}[variant.macros["WIDTH"]]
        stores = re.findall(r"global_store_(\w+) .*, off ?(.*)", variant.assembly)
        assert set(stores) == {(width, bits[variant.macros["POLICY"]])}


@pytest.mark.rocm
@pytest.mark.parametrize("target", ["gfx900", "gfx90a", "gfx1100"])
def test_policies_count_as_one_exactly_where_the_code_is_the_same(target):
    Path("every.toml").write_text('extends = "memwrite_policy"\ndistinct = []\n')
    firsts = {}
    for variant in api.compile("every.toml", target, assembly=True, set={"POLICY": POLICIES}):
        firsts.setdefault(variant.assembly, variant.macros["POLICY"])
    space = problem_on("memwrite_policy", target, "hip").space
    assert set(firsts.values()) == set(space.scope(space.points)["POLICY"]) == {"default", "cs"}


def test_nvidia_gets_each_cache_operator():
    variants = api.compile("memwrite_policy", "sm_90", assembly=True, set={"POLICY": POLICIES})
    found = {each.macros["POLICY"]: set(re.findall(r"st\.global\.(?:(\w\w)\.)?", each.assembly)) for each in variants}
    assert found == {policy: {policy.replace("default", "")} for policy in POLICIES}


@pytest.mark.rocm
def test_strided_loads_stay_in_the_loop_and_wait_when_told():
    eager, waiting = api.compile("memread_strided", "gfx942", assembly=True, set={"WAIT": [0, 1]})
    steps = [re.findall(r"global_load_dwordx4|vmcnt\(0\)", each.assembly) for each in (eager, waiting)]
    assert steps[0].count("global_load_dwordx4") == 16
    assert steps[0][:2] == ["global_load_dwordx4"] * 2
    assert steps[1][:32] == ["global_load_dwordx4", "vmcnt(0)"] * 16
