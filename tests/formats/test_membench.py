import json
import math
import tempfile
from pathlib import Path

import pytest
import support as s
from hypothesis import given
from hypothesis import strategies as st

import tuner
from tuner.formats import membench

VALUES = {"BS": 768, "GS": 1360, "UNROLL": 26, "INNER": 1, "ROW_PER_THREAD": 1, "PADDING": 28, "NONTEMP": 1}
HEADERS = {name: s.problem(name).header("hiprtc") for name in membench.section_keys()}


def export(path="config.json", section="memcpy_stream", **values):
    return membench.export(Path(path), HEADERS[section], {**VALUES, "PIXELS_MB": 440.0, **values})


def load(path="config.json"):
    return json.loads(Path(path).read_text())


@given(
    st.sampled_from(list(HEADERS)),
    st.fixed_dictionaries({"BS": st.integers(1, 1024), "GS": st.integers(1, 10**6), "UNROLL": st.integers(1, 32)}),
    st.integers(1, 2**31),
)
def test_export_reads_back_in_whole_steps_and_changes_nothing_else(section, values, vectors):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "config.json")
        export(path, "memread_stream")
        before = load(path)
        notes = export(path, section, **values, PIXELS_MB=vectors / 2**18)
        after, read = load(path), membench.read(path, None)[section]
    assert [(name, list(keys)) for name, keys in after.items()] == [(name, list(keys)) for name, keys in before.items()]
    assert {**after, section: None} == {**before, section: None}
    step, size = math.prod(values.values()), read.pop("PIXELS_MB") * 2**18
    assert read == {name: {**VALUES, **values}[name] for name in read}
    assert size % step == 0
    assert vectors <= size < vectors + step
    assert any("whole grids" in note for note in notes) == (size != vectors)


@pytest.mark.shared
def test_a_new_file_has_membenchs_sections_and_keys(shared):
    export()
    real = load(shared / "membench" / "config.json")
    assert {name: list(keys) for name, keys in load().items()} == {name: list(keys) for name, keys in real.items()}
    assert all(isinstance(value, str) for keys in load().values() for value in keys.values())


@pytest.mark.shared
def test_only_the_tuned_sections_lines_change(shared):
    real = (shared / "membench" / "config.json").read_text()
    Path("config.json").write_text(real)
    export(section="memcpy_stream_swizzled", NONTEMP=0)
    lines = zip(real.splitlines(keepends=True), Path("config.json").read_text().splitlines(keepends=True), strict=True)
    assert [new.strip() for old, new in lines if old != new] == [
        '"ENABLE_MEMCPY_STREAM_SWIZZLED": "1",',
        '"MEMCPY_SWIZZLED_BS_VAL": "768",',
        '"MEMCPY_SWIZZLED_GS_VAL": "1360",',
        '"MEMCPY_SWIZZLED_CHUNKS_VAL": "26",',
        '"MEMCPY_SWIZZLED_PIXELS_MB_VAL": "517.96875",',
    ]


def test_unknown_keys_the_mode_and_a_link_are_kept():
    Path("real.json").write_text('{"note": {"ü": [1]}, "memcpy_stream": {"MINE": 5}}')
    Path("real.json").chmod(0o640)
    Path("config.json").symlink_to("real.json")
    export()
    assert Path("config.json").is_symlink()
    assert Path("real.json").stat().st_mode & 0o777 == 0o640
    assert (load()["note"], load()["memcpy_stream"]["MINE"]) == ({"ü": [1]}, 5)
    assert sorted(path.name for path in Path().iterdir()) == ["config.json", "real.json"]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace('"768"', "768").replace('"1"', "1").replace('"26"', "26.0"),
        lambda text: text.replace('"768"', '" 768 "').replace('"MEMCPY_GS_VAL"', '"MEMCPY_GS_VAL "'),
        str.lower,
        str.upper,
    ],
)
def test_a_file_as_people_save_it(resave):
    export()
    Path("resaved.json").write_bytes(resave(Path("config.json").read_text()).encode())
    assert membench.read(Path("resaved.json"), None) == membench.read(Path("config.json"), None)
    export("resaved.json")
    assert {name: list(keys) for name, keys in load("resaved.json").items()} == {n: list(k) for n, k in load().items()}


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{\n"a": 1,\n"b" 2}', "line 3"), ("[]", "JSON object"), ('{"a": 1, "a": 2}', "twice"), ("[" * 10**5, "JSON")],
    ids=["syntax", "array", "repeat", "deep"],
)
def test_a_file_that_does_not_parse_is_left_untouched(text, cause):
    Path("config.json").write_text(text)
    with pytest.raises(tuner.InputError, match=cause):
        export()
    assert Path("config.json").read_text() == text


@pytest.mark.parametrize(
    ("section", "values", "caveat"),
    [
        ("memcpy_persistent", {"NONTEMP": 0}, "BS times"),
        ("memcpy_stream_swizzled", {"NONTEMP": 1}, "2 bytes of each 16"),
        ("memcpy_stream", {"PIXELS_MB": 512}, "2 GiB"),
        ("memcpy_stream_swizzled", {"NONTEMP": 0}, None),
    ],
)
def test_export_says_where_membench_will_differ(section, values, caveat):
    notes = export(section=section, **{"BS": 256, "GS": 64, "UNROLL": 1, **values})
    assert [caveat in note for note in notes] == ([True] if caveat else [])
