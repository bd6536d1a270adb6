"""Nothing is replaced that tune did not write, or that has been edited since."""

import json
import re
from pathlib import Path

import pytest
import support as s
from matplotlib import image
from matplotlib.figure import Figure

import tuner
from tuner.report.cliffs import Curve, Point
from tuner.report.plot import draw_picture

PLOTS = ["a.png", "a.svg", "a.pdf"]
NAMES = ["a.h", "a.flags", "a.json", "a.t4.json", "a.html", *PLOTS]
FACTS = {"written_by": "tune", "section": "space", "device": "", "arch": "", "compiler": "", "sizes": {}, "verified": 0}
METADATA = json.dumps({**FACTS, "timeunit": "milliseconds"})
UNMARKED = {
    "a.h": "// Written by tune: space on replay (replay, 1 CUs), trial 1\n#pragma once\n\n#define p0 1\n",
    "a.flags": "-Dp0=1\n",
    "a.json": json.dumps({**FACTS, "trial": 1, "time_ms": 1.0, "parameters": {"p0": 1}}, indent=4) + "\n",
    "a.t4.json": f'{{"schema_version": "1.0.0", "metadata": {METADATA}, "results": [\n{{}}\n]}}\n',
}


def write(name):
    if name in PLOTS:
        return draw_picture(Curve("a", "N", "GB/s", [Point(1, 1, 0), Point(2, 2, 0)]), Path(name))
    study = tuner.replay(s.recorded(sides=[2]))
    return tuner.write_report(study, name) if name.endswith(".html") else study.export(name)


def refused(name, content, cause):
    Path(name).write_bytes(content)
    with pytest.raises(tuner.InputError, match=cause):
        write(name)
    assert Path(name).read_bytes() == content


@pytest.mark.parametrize("name", NAMES)
def test_only_our_own_unedited_and_writable_file_is_replaced(name):
    write(name)
    write(name)
    ours = Path(name).read_bytes()
    Path(name).chmod(0o444)
    with pytest.raises(tuner.InputError, match="read-only"):
        write(name)
    Path(name).chmod(0o644)
    refused(name, ours + b"\n-DMINE=1\n", "has been edited")
    refused(name, ours[::-1].replace(b"1", b"2", 1)[::-1].replace(b"0", b"3", 1), name)
    refused(name, b'{"mine": 1}', "did not write")


def test_a_marked_png_is_whole():
    write("a.png")
    assert image.imread("a.png").shape[:2] == (420, 800)


@pytest.mark.parametrize("text", ["-DNDEBUG\n-DUSE_FP16=1\n", "-DUSE_FP16=1 -DBATCH=64\n", "-Dp0=1 -DMINE=1\n"])
def test_a_users_own_flags_are_refused_before_the_search(tune, text):
    Path("compile_flags.txt").write_text(text)
    tune("replay", s.recorded(sides=[2]), "--export", "compile_flags.txt", status=2)
    assert not Path("studies").exists()
    refused("compile_flags.txt", text.encode(), "did not write")


@pytest.mark.parametrize("name", UNMARKED)
def test_an_export_with_no_mark_is_known_by_its_shape(name):
    text = UNMARKED[name]
    edited = text.replace('"sizes"', '"note": 1, "sizes"') if "json" in name else text + "#define MINE 1\n"
    refused(name, edited.encode(), "did not write")
    Path(name).write_text(text)
    write(name)


def test_a_report_with_no_mark_is_known_by_its_shape():
    text = re.sub(r"<!-- TUNE_DIGEST_\w+ -->", "", write("a.html").read_text())
    refused("a.html", text.replace("</main>", "</main><p>Mine</p>").encode(), "did not write")
    Path("a.html").write_text(text)
    write("a.html")


@pytest.mark.parametrize("name", PLOTS)
def test_a_plot_with_no_mark_is_known_by_its_size(name):
    Figure().savefig(name)
    refused(name, Path(name).read_bytes(), "did not write")
    with pytest.raises(tuner.InputError, match="did not write"):
        tuner.sweep("absent.toml", "N=1,2", plot=name)
    figure = Figure((8, 4.2))
    figure.suptitle("a on host (cpu, 2 CUs)")
    figure.savefig(name, dpi=100)
    write(name)


@pytest.mark.parametrize("text", ['{"model_type": "bert"}', '{"memcpy_stream": {"best_gbs": 1}}'])
def test_another_tools_config_is_refused_early(text):
    Path("config.json").write_text(text)
    with pytest.raises(tuner.InputError, match="did not write"):
        tuner.check_export("config.json")


def test_membenchs_config_is_refused_before_another_sections_search(tune):
    Path("config.json").write_text('{"memcpy_stream": {"MEMCPY_BS_VAL": "64"}}')
    assert "no place" in tune(s.unruly(s.FINE), "--arch", "cpu", "--export", "config.json", status=2).stderr
    assert not Path("studies").exists()


def test_several_winners_never_replace_each_other():
    with pytest.raises(tuner.InputError, match="holds several sections"):
        tuner.check_export("best.json", several=True)
