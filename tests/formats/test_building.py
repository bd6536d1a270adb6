"""An export, built into a program, gives the kernel that was measured."""

import dataclasses
import json
import subprocess
from pathlib import Path

import pytest
import support

import tuner

BUILDS = [("best.h", "-include best.h"), ("best.rsp", "@best.rsp"), ("best.flags", "$(cat best.flags)")]
SECTION = """
[kernel]
source = "k.hip"
entry = "{entry}"
grid = 1
block = "BLOCK"
flags = {flags}
arguments = [
    {{ name = "y", type = "float", length = 1, role = "out" }},
    {{ name = "step", type = "int", value = "step" }},
]
[parameters]
BLOCK = [1]
step = [3]
{parameters}
"""


def section(above, value, parameters, entry="k", flags=()):
    Path("k.hip").write_text(f"{above}\n__global__ void k(float* y, int step) {{ y[0] = {value}; }}\n")
    Path("k.toml").write_text(SECTION.format(entry=entry, flags=json.dumps(flags), parameters=parameters))
    return "k.toml"


def build(options, launch="k(&y, 0)", after=""):
    """What the user's program computes, or the compiler's errors."""
    main = f'#include "k.hip"\n{after}\n#include <stdio.h>\nint main() {{ float y; {launch}; printf("%g", y); }}'
    Path("main.cpp").write_text(main)
    command = f"c++ -D__global__= {options} main.cpp && ./a.out"
    done = subprocess.run(["sh", "-c", command], capture_output=True, text=True)
    return done.stderr if done.returncode else float(done.stdout)


def test_the_sections_own_flags_come_along():
    flags = ["-DON", "-DEMPTY=", "'-DWIDE=long long'", "-DITEMS=9", "-DOFF", "-UOFF", "-fno-math-errno"]
    above = "#if !defined(ON) || defined(OFF)\n#error\n#endif"
    path = section(above, "EMPTY ITEMS + sizeof(WIDE) + sizeof(T)", 'ITEMS = [40]\nT = ["short int"]', flags=flags)
    study = tuner.tune(path, arch="cpu")
    for name, options in BUILDS:
        study.export(name)
        assert build(options) == 50
    assert "-fno-math-errno" in study.export("best.h")[-1]
    study.export("best.json")
    assert all("-fno-math-errno" in Path(name).read_text() for name in ("best.h", "best.flags", "best.json"))


def test_a_study_without_its_flags_says_so_until_it_is_run_again():
    first = tuner.tune(section("", "ON", "", flags=["-DON"]), arch="cpu", study="a.db")
    support.store("a.db", dataclasses.replace(first.record.header, flags=None), [first.record.progress], first.ranked)
    for name in ("best.h", "best.flags", "best.json"):
        assert "run its command again" in "".join(tuner.open_study("a.db").export(name))
    assert json.loads(Path("best.json").read_text())["flags"] is None
    tuner.tune("k.toml", arch="cpu", study="a.db")
    assert "run its command again" not in "".join(tuner.open_study("a.db").export("best.h"))
    assert build("-include best.h") == 1


def test_a_parameter_that_is_no_macro_is_left_to_the_launch():
    study = tuner.tune(section("", "step", ""), arch="cpu")
    for name, options in BUILDS:
        study.export(name)
        assert build(options, "int BLOCK = 10; k(&y, TUNED_step * TUNED_BLOCK * BLOCK)") == 30
    default = "#ifndef BLOCK\n#define BLOCK 128\n#endif"
    assert build("-include best.h", "k(&y, step * BLOCK * tuned::BLOCK)", default) == 3


def test_a_header_that_comes_after_a_default_stops_the_build():
    tuner.tune(section("#ifndef ITEMS\n#define ITEMS 1\n#endif", "ITEMS", "ITEMS = [4]"), arch="cpu").export("best.h")
    assert build("-include best.h") == build("-DITEMS=4u", after='#include "best.h"') == 4
    assert "include this header before the kernel" in build("", after='#include "best.h"')


@pytest.mark.parametrize("above", ["#define ITEMS 1", "#ifndef K_H\n#define ITEMS 1\n#endif"])
def test_what_the_sources_own_define_would_defeat_is_refused(tune, above):
    path = section(above, "ITEMS", "ITEMS = [4]")
    assert "defines ITEMS itself" in tune(path, "--arch", "cpu", "--export", "best.h", status=2).stderr
    assert not Path("studies").exists()
    study = tuner.tune(path, arch="cpu")
    for name, _ in BUILDS:
        with pytest.raises(tuner.InputError, match=r"k.hip:\d defines ITEMS itself.*#ifndef ITEMS"):
            study.export(name)
    assert "defines ITEMS itself" in study.export("best.json")[-1]


@pytest.mark.parametrize("line", ["#define ITEMS 4", "#define ITEMS (4)  // Tuned."])
def test_a_winner_that_is_the_sources_own_value_is_exported(tune, line):
    path = section(line, "ITEMS", "ITEMS = [4]")
    for name, options in BUILDS:
        tune(path, "--arch", "cpu", "--export", name)
        assert build(options) == 4
    path = section(f"#ifdef BIG\n{line}\n#else\n#define ITEMS 2\n#endif", "ITEMS", "ITEMS = [4]")
    assert "defines ITEMS itself" in tune(path, "--arch", "cpu", "--export", "best.h", status=2).stderr


def test_a_template_argument_is_left_to_the_launch():
    path = section("template <int TILE, class T>", "TILE + sizeof(T)", 'TILE = [16]\nT = ["double"]', "k<TILE, T>")
    study = tuner.tune(path, arch="cpu")
    for name, options in BUILDS:
        study.export(name)
        assert build(options, "k<TUNED_TILE, TUNED_T>(&y, 0)") == 24
    assert build("-include best.h", "k<TILE, T>(&y, 0)") == 24
