"""gemm_f32 is right at any size, its check catches small faults, and it builds for every target."""

import re
import shutil
from collections import Counter

import pytest
from conftest import ROOT

import tuner

SWITCHES = ("VECTOR", "TRANSPOSE", "WARP_TILE", "PREFETCH", "DOUBLE_BUFFER", "READ_AHEAD")
PLAIN = {"BM": 16, "BN": 16, "BK": 16, "TM": 1, "TN": 1, **dict.fromkeys(SWITCHES, 0)}
FAST = {"BM": 128, "BN": 128, "BK": 8, "TM": 16, "TN": 8, **dict.fromkeys(SWITCHES, 1)}
LAST_TERM = "a[size_t(row) * n + n - 1] * b[size_t(n - 1) * n + column]"
FAULTS = {
    "one term": ("load_corner(odd_terms, BN)", "load_corner(odd_terms - 1, BN)"),
    "one term of one row": ("= sums[i][j];", f"= sums[i][j] - (row == n / 2) * {LAST_TERM};"),
    "the last step": ("remaining >= 0", "remaining > 0"),
    "the last row": ("row < n && column < n", "row < n - 1 && column < n"),
    "the last column": ("row < n && column < n", "row < n && column < n - 1"),
    "the last element": ("row < n && column < n", "row < n && column < n && row + column < 2 * n - 2"),
}


def assert_all_pass(study, count):
    assert [failure.cause for failure in study.failures()] == []
    assert len(study.ranked) == count
    assert study.record.header.check == "a reference kernel"


@pytest.mark.parametrize("size", [1, 1000, 1001])
def test_the_fastest_form_is_right(arch, size):
    assert_all_pass(tuner.tune("gemm_f32", arch=arch, set={**FAST, "N": size}), 1)


@pytest.mark.parametrize("size", [1, 7, 66, 131])
def test_a_sample_of_the_space_is_right(arch, size):
    study = tuner.tune("gemm_f32", arch=arch, set={"N": size}, sampler="random", trials=6, seed=size)
    assert_all_pass(study, 6)


def test_every_combination_of_switches_is_right(arch):
    tiles = {"BM": 32, "BN": 64, "BK": 8, "TM": 4, "TN": 4, "N": 44}
    assert_all_pass(tuner.tune("gemm_f32", arch=arch, set=tiles, sampler="grid"), 2 ** len(SWITCHES))


def test_tiles_need_not_be_powers_of_two(arch):
    tiles = {"BM": 48, "BN": 96, "BK": 12, "TM": [3, 6], "TN": 6, "N": 100}
    assert_all_pass(tuner.tune("gemm_f32", arch=arch, set={**FAST, **tiles}), 2)


@pytest.mark.gpu
@pytest.mark.parametrize("size", [4096, 8192])
def test_rounding_in_long_sums_is_tolerated(size):
    assert_all_pass(tuner.tune("gemm_f32", set={"N": size}, sampler="random", trials=4), 4)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_dropped_term_or_edge_fails(arch, fault, tmp_path):
    for folder in ("kernels", "search_spaces"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    source = tmp_path / "kernels" / "gemm_f32.hip"
    right, wrong = FAULTS[fault]
    assert source.read_text().count(right) == 1
    source.write_text(source.read_text().replace(right, wrong))
    # The tolerance grows with the size, so a GPU takes a large one.
    values = {**FAST, "N": 203 if arch == "cpu" else 8192}
    with pytest.raises(tuner.TuneError, match="c differed from a reference kernel"):
        tuner.tune(tmp_path / "search_spaces" / "gemm_f32.toml", arch=arch, set=values)


def test_the_figure_counts_two_operations_a_term(arch):
    best = tuner.tune("gemm_f32", arch=arch, space="basic", set={"N": 50}, trials=1).best
    assert (best["TM"], best["TN"]) == (1, 1)
    assert best["TFLOP/s"] == pytest.approx(2 * 50**3 / best["time_ms"] / 1e9, rel=1e-3)


@pytest.mark.parametrize(("size", "variants"), [(64, 2), (65, 1)])
def test_a_switch_that_changes_nothing_adds_no_configuration(size, variants):
    assert_all_pass(tuner.tune("gemm_f32", arch="cpu", set={**PLAIN, "VECTOR": [0, 1], "N": size}), variants)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("N=0", "size N"), ("N=10.5", "whole_size"), ("TM=0", "positive"), ("VECTOR=4", "0_or_1"), ("N=1e7", "fit")],
)
def test_a_bad_value_is_refused_with_its_cause(setting, cause):
    with pytest.raises(tuner.InputError, match=cause):
        tuner.tune("gemm_f32", arch="cpu", set=dict([setting.split("=")]))


@pytest.mark.rocm
@pytest.mark.parametrize("target", ["gfx900", "gfx90a", "gfx942", "gfx1100"])
def test_it_compiles_for_amd_without_spills(target):
    for values in (PLAIN, {**FAST, "TM": 8}):
        (variant,) = tuner.compile("gemm_f32", target, set=values)
        assert not variant.error
        assert variant.resources["scratch"] == 0


@pytest.mark.rocm
def test_gfx942_gets_wide_accesses_and_no_matrix_instructions():
    (variant,) = tuner.compile("gemm_f32", "gfx942", assembly=True, set={**FAST, "TM": 8})
    assert "global_load_dwordx4" in variant.assembly
    assert "ds_read_b128" in variant.assembly
    assert "mfma" not in variant.assembly
    assert Counter(re.findall(r"v_\w*(?:fma|mul|add)\w*_f32", variant.assembly)) == {"v_pk_fma_f32": 8 * 8 * 8 // 2}


@pytest.mark.rocm
def test_gfx942_keeps_global_loads_when_some_threads_have_nothing_to_load():
    (variant,) = tuner.compile("gemm_f32", "gfx942", assembly=True, set={**FAST, "BM": 64, "BN": 64, "TM": 4, "TN": 4})
    assert "global_load_dwordx4" in variant.assembly
    assert "flat_load" not in variant.assembly


def test_the_fastest_form_compiles_for_hopper_without_spills():
    (variant,) = tuner.compile("gemm_f32", "sm_90", set=FAST)
    assert variant.resources["scratch"] == 0
