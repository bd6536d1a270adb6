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
        (CLEAN + '"1,024",wide,2\n', "thousands or decimals"),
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
