import json
import subprocess
from pathlib import Path

import jsonschema
import pytest

import tuner
from tuner.formats import membench
from tuner.records import DeviceInfo, Header, Measurement, Metric, Progress, Record, State, Status, Trial

TRIALS = [
    Trial(0, (128, "float"), Measurement(Status.OK, [2.0], work=4e6, derived={"TILE": 256})),
    Trial(1, (256, "unsigned int"), Measurement(Status.OK, [1.0, 0.5, 3.0], work=4e6, derived={"TILE": 512})),
    Trial(2, (512, "float"), Measurement(Status.WRONG, reason="y differed")),
    Trial(3, (1024, "float"), Measurement(Status.RETRY)),
]


def study(section="scale", trials=TRIALS, names=("BS", "TYPE"), **more):
    device = DeviceInfo("hip", "MI300X", "gfx942", cus=304)
    macros = [*names, "TILE"]
    header = Header("0" * 64, section, names, names, Metric.BANDWIDTH, device, check="x", macros=macros, **more)
    return tuner.Study(Path("s.db"), Record(header, Progress(State.FINISHED), trials))


def membench_study():
    values = {"GS": 304, "UNROLL": 4, "INNER": 1, "ROW_PER_THREAD": 1, "PIXELS_MB": 19, "TILE": 1}
    trials = [Trial(0, (256,), Measurement(Status.OK, [1.0], derived=values))]
    keys = membench.section_keys()["memcpy_stream"]
    return study("memcpy_stream", trials, ("BS",), places={"config.json": {"keys": keys, "caveats": {}}})


@pytest.mark.parametrize(("name", "flags"), [("best.h", ["-include", "best.h"]), ("best.flags", ["@best.flags"])])
def test_a_compiler_takes_the_header_and_the_flags(name, flags):
    study("odd\n#error name\\").export(name)
    program = "typedef TYPE T; static_assert(BS == 256 && TILE == 512 && T(-1) > 0);"
    subprocess.run(["c++", "-fsyntax-only", *flags, "-x", "c++", "-"], input=program, text=True, check=True)


@pytest.mark.parametrize(("name", "flags"), [("best.h", ["-include", "best.h"]), ("best.flags", ["@best.flags"])])
def test_a_whole_float_stays_a_float(name, flags):
    study(trials=[Trial(0, (2.0,), TRIALS[0].measurement)], names=("BS",)).export(name)
    program = "static_assert(1 / BS == 0.5);"
    subprocess.run(["c++", "-fsyntax-only", *flags, "-x", "c++", "-"], input=program, text=True, check=True)


def test_json():
    study().export("best.json")
    best = json.loads(Path("best.json").read_text())
    assert best["parameters"] == {"BS": 256, "TYPE": "unsigned int", "TILE": 512}
    assert (best["arch"], best["time_ms"], best["GB/s"]) == ("gfx942", 1, 4)


@pytest.mark.shared
def test_t4_validates_and_replays(shared):
    study().export("scale.t4.json")
    document = json.loads(Path("scale.t4.json").read_text())
    jsonschema.validate(document, json.loads((shared / "formats" / "T4-1.0.0-results-schema.json").read_text()))
    assert [each["invalidity"] for each in document["results"]] == ["correct", "correct", "correctness"]
    assert tuner.replay("scale.t4.json", sampler="grid").winner().config == (256, "unsigned int")


@pytest.mark.parametrize("name", ["best.h", "best.flags", "best.json", "config.json", "T4_scale.json"])
def test_an_earlier_export_is_replaced(name):
    study(trials=TRIALS[:1]).export(name)
    study().export(name)
    assert "unsigned" in Path(name).read_text()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("study.db", "SQLite format 3\0"),
        ("study.json", "SQLite format 3\0"),
        ("kernel.hip", "__global__ void k() {}"),
        ("kernel.h", "__global__ void k() {}"),
        ("notes.txt", "it's mine"),
        ("cache.json", '{"cache": {}}'),
        ("T4_theirs.json", '{"results": []}'),
        ("best.t4.json", '{"written_by": "tune"}'),
    ],
)
def test_a_file_of_another_kind_is_refused_early_and_kept(name, content):
    Path(name).write_text(content)
    for attempt in (tuner.check_export, study().export, membench_study().export):
        with pytest.raises(tuner.InputError, match=name):
            attempt(name)
    assert Path(name).read_text() == content


@pytest.mark.parametrize("name", ["folder.json", "file/best.json", "best.yaml"])
def test_an_impossible_target_is_refused_early(name):
    Path("folder.json").mkdir()
    Path("file").touch()
    with pytest.raises(tuner.InputError):
        tuner.check_export(name)


def test_membench_sections_write_its_config_and_others_leave_it_alone():
    for name in ("config.json", "mi300x.json", "best.json"):
        membench_study().export(name)
    assert json.loads(Path("best.json").read_text())["parameters"]["BS"] == 256
    before = Path("mi300x.json").read_text()
    assert json.loads(before)["memcpy_stream"]["MEMCPY_BS_VAL"] == "256"
    with pytest.raises(tuner.InputError, match="not one of membench's sections"):
        study().export("mi300x.json")
    assert Path("mi300x.json").read_text() == before == Path("config.json").read_text()


@pytest.mark.parametrize("row", ["x y,time_ms\n1,1", "x,time_ms\n$(reboot),1"])
def test_recorded_text_never_becomes_code(row):
    Path("space.csv").write_text(row)
    with pytest.raises(tuner.InputError, match="cannot be written as macros"):
        tuner.replay("space.csv").export("best.flags")


def test_a_column_that_is_no_macro_is_refused_before_the_replay(tune):
    Path("space.csv").write_text("block size,time_ms\n1,1\n")
    assert "'block size' is not a name" in tune("replay", "space.csv", "--export", "best.h", status=2).stderr
    assert not Path("studies").exists()
    tune("replay", "space.csv", "--export", "best.json")
