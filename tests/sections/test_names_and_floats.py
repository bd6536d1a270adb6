"""A parameter's name and a float's type hold in all that a run gives."""

import json
from pathlib import Path

from sections.written import section

import tuner


def test_names_that_results_and_the_hosts_prelude_have():
    body = "size + index + thread + grid + time_ms + blockDim.x + blockIdx.x + threadIdx.x + gridDim.x"
    parameters = "size = [1]\nindex = [1]\nthread = [1]\ngrid = [1]\ntime_ms = [7, 8]\nstatus = [0, 1]"
    path = section(body, before="#if status\n#error no\n#endif", parameters=parameters)
    study = tuner.tune(path, arch="cpu")
    assert {row["param_time_ms"] for row in study.rows()} == {7, 8}
    assert {(row["status"], row["param_status"]) for row in json.loads(study.render_failures("json"))} == {
        ("compile", 1)
    }
    assert "param_time_ms" in study.views()
    swept = tuner.sweep(path, "time_ms=7,8", arch="cpu")
    assert [row["param_time_ms"] for row in swept.rows()] == [7, 8]
    assert "param_time_ms" in swept.render()


def test_an_export_has_each_macro_as_it_was_compiled():
    tables = '[define]\nONE = 1.0\nQ = "8 / 4"'
    path = section("A * ONE * Q", parameters="A = [2.0]", kernel='macros = ["ONE", "Q"]', tables=tables)
    tuner.tune(path, arch="cpu").export("best.flags")
    assert Path("best.flags").read_text().startswith("-DA=2.0 -DONE=1.0 -DQ=2 ")


def test_a_sweep_over_floats_does_not_resume_one_over_integers():
    one, other = (tuner.sweep(section(), over, arch="cpu") for over in ("A=1,2", "A=1.0,2.0"))
    assert one.header.identity != other.header.identity
