from pathlib import Path

import pytest

import tuner
from tuner.formats.recorded_csv import read_csv

CLEAN = "block,kind,time_ms\n32,wide,1.5\n64,wide,\n64,narrow,0.25\n"


def read(text):
    Path("space.csv").write_bytes(text.encode())
    return read_csv(Path("space.csv"))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("time_ms", "Time_MS"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("32", '"32.0"').replace("wide,\n", "wide\n"),
        "Measured on Tuesday\n\n" + CLEAN.rstrip(),
        CLEAN + CLEAN,
    ],
)
def test_a_file_as_people_save_it(text):
    assert read(text) == read(CLEAN)


@pytest.mark.parametrize(
    ("rows", "times"),
    [
        ("x;time_ms|1.024;1.500|2.048;4,5", {1024: 1500, 2048: 4.5}),
        ("x;time_ms|1.048.576;1.234,5|1,024;2", {1048576: 1234.5, 1.024: 2}),
        ("x;time_ms|1,024;1,500|2;0.25", {1024: 1500, 2: 0.25}),
        ('x,time_ms|"1,024","1,234.5"|1.024,2', {1024: 1234.5, 1.024: 2}),
        ("x;time_ms|1\u00a0024;1 234,5|2'048;1,5E-03", {1024: 1234.5, 2048: 0.0015}),
        ("x,time_ms|1,1.024|2,3", {1: 1.024, 2: 3}),
        ("x;time_ms|1;1,024|2;3,000", {1: 1.024, 2: 3}),
        ("x\ttime_ms|1\t1.024|2\t3.000", {1: 1.024, 2: 3}),
    ],
)
def test_marks_are_judged_over_the_whole_file(rows, times):
    assert {x: each.time_ms for (x,), each in read(rows.replace("|", "\n")).measurements.items()} == times


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row"),
        ("block,time_ms\n", "no rows"),
        (CLEAN + "1,wide,fast\n", "line 5: time_ms must be a number"),
        (CLEAN + "1,wide,-1\n", "line 5: time_ms must be a number above zero"),
        (CLEAN + "1,wide,1,5\n", "line 5: it has 4 values"),
        (CLEAN + "1,0.5\n", "line 5: it has 2 values"),
        ("A,B,time_ms\n1,2,3\n2,1,0.9\n3,0.5\n", "line 4: it has 2 values, but the header has 3"),
        ("A;B;time_ms;\n1;2;3\n3;0,5\n", "line 3: it has 2 values"),
        (CLEAN + ",wide,1\n", "line 5: block is empty"),
        (CLEAN + "#DIV/0!,wide,1\n", "line 5: block has both numbers and text"),
        (CLEAN + "32,wide,2\n", "line 5: .* earlier row"),
        ('block,time_ms\n512,3\n"1,024",2\n', "line 3: .*thousands or decimals"),
        ("block;time_ms\n512;3\n1.024;2\n", "line 3: .*thousands or decimals"),
        ("block;time_ms\n1;980\n2;1.024\n", "line 3: .*thousands or decimals"),
        ("block\ttime_ms\n1\t980\n2\t1.024\n", "line 3: .*thousands or decimals"),
        ("block;time_ms\n1;2,5\n2;3.5\n", "line 3: 3.5 does not fit the decimal comma"),
        ("block,time_ms\n512,3\n16,384,\n", "line 3: it has 3 values"),
        ("trial,block,GB/s,time_ms\n0,1,2,3\n", "line 1: GB/s is a result"),
        ("a,a,time_ms\n1,2,3\n", "different names"),
    ],
)
def test_a_bad_file_names_its_cause(text, cause):
    with pytest.raises(tuner.InputError, match=cause):
        read(text)


def test_text_stays_text_in_a_spreadsheet_and_a_terminal():
    read("=cmd(),time_ms\n=1+1,1\n\x1b[2J,2\n")
    study = tuner.replay("space.csv")
    assert study.render("csv").startswith("trial,'=cmd(),time_ms\n")
    assert ",'=1+1," in study.render("csv")
    assert "\x1b" not in study.render()


def test_a_time_beyond_any_clock_is_refused():
    Path("r.csv").write_text("BS,time_ms\n1,2.0\n2,1e20\n")
    with pytest.raises(tuner.InputError, match=r"line 3: time_ms must be .* below 1e\+12"):
        tuner.replay("r.csv")
