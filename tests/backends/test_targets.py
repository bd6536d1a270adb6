"""The built-in sections through the vendors' real compilers, which need no GPU."""

import re

import pytest

import tuner

SECTIONS = [row["section"] for row in tuner.sections()]
ACCESSES = {
    "memcpy_stream": ["load", "store"],
    "memcpy_stream_swizzled": ["load", "store"],
    "memcpy_persistent": ["load", "store"],
    "memread_stream": ["load"],
    "memwrite_stream": ["store"],
    "memcpy_stream_async": ["store"],
    "memcpy_stream_async_inplace": ["store"],
}
"""How the membench sections move their data, other than straight into LDS."""
ASYNC = [name for name in ACCESSES if "async" in name]
NONTEMPORAL = {row["section"] for row in tuner.sections() if "NONTEMP" in row["parameters"].split()}


def amd(arch):
    return pytest.param(arch, marks=pytest.mark.rocm)


def listings(section, arch, **values):
    """The assembly of each variant, after its value of NONTEMP."""
    values = {"BS": 256, "UNROLL": 2, **({"NONTEMP": [0, 1]} if section in NONTEMPORAL else {}), **values}
    variants = tuner.compile(section, arch, assembly=True, set=values)
    assert [variant.error for variant in variants] == [""] * (1 + (section in NONTEMPORAL))
    return [(variant.macros.get("NONTEMP", 0), variant.assembly) for variant in variants]


@pytest.mark.parametrize("arch", [*map(amd, ["gfx900", "gfx90a", "gfx942", "gfx1100", "gfx1201"]), "sm_90"])
@pytest.mark.parametrize("section", SECTIONS)
def test_every_section_compiles(section, arch):
    (variant,) = tuner.compile(section, arch)
    assert variant.error == ""
    assert variant.resources["registers"] > 0


@pytest.mark.rocm
@pytest.mark.parametrize("section", ACCESSES)
def test_gfx942_moves_16_bytes_at_a_time_and_has_nt_exactly_when_asked(section):
    for nontemporal, text in listings(section, "gfx942"):
        for access in ACCESSES[section]:
            found = re.findall(rf"global_{access}_(\w+) (.*)", text)
            assert {(width, "nt" in operands.split()) for width, operands in found} == {("dwordx4", bool(nontemporal))}


@pytest.mark.rocm
def test_gfx942_keeps_16_byte_accesses_in_rows_that_are_only_word_aligned():
    for _, text in listings("memcpy_stream", "gfx942", PADDING=28):
        assert set(re.findall(r"global_(?:load|store)_(\w+)", text)) == {"dwordx4"}


@pytest.mark.parametrize("arch", [amd("gfx90a"), amd("gfx942")])
@pytest.mark.parametrize("section", ASYNC)
def test_cdna_loads_straight_into_lds_and_waits_before_the_barrier(section, arch):
    ((_, text),) = listings(section, arch)
    assert not re.search(r"global_load|ds_write", text)
    loads = re.findall(r"buffer_load_dword .* lds$", text, re.MULTILINE)
    assert loads
    assert len(loads) == text.count("buffer_load")
    for after in text.split("buffer_load")[1:]:
        assert "s_barrier" not in after.partition("vmcnt(0)")[0]


@pytest.mark.parametrize("section", ACCESSES)
def test_ptx_streams_exactly_when_asked_and_copies_asynchronously_where_it_should(section):
    for nontemporal, text in listings(section, "sm_90"):
        assert ("cp.async.cg.shared.global" in text) == (section in ASYNC)
        for access in ACCESSES[section]:
            found = re.findall(rf"\b{'ld' if access == 'load' else 'st'}\.global(\S*)\.v4", text)
            assert {".cs" in modifiers for modifiers in found} == {bool(nontemporal)}


def batches(text):
    """How many loads are issued between one wait and the next."""
    return [count for part in text.split("vmcnt") if (count := part.count("global_load"))]


@pytest.mark.rocm
@pytest.mark.parametrize(
    ("section", "unroll", "expected"),
    [("memread_stream", 4, [4]), ("memread_stream", 26, [16, 10]), ("memcpy_persistent", 8, [8])],
)
def test_gfx942_issues_a_tiles_loads_before_it_waits(section, unroll, expected):
    for _, text in listings(section, "gfx942", UNROLL=unroll):
        assert batches(text)[: len(expected)] == expected


@pytest.mark.parametrize("arch", [amd("gfx900"), amd("gfx942")])
def test_the_largest_read_does_not_spill(arch):
    (variant,) = tuner.compile("memread_stream", arch, set={"BS": 1024, "UNROLL": 32})
    assert variant.resources["scratch"] == 0
