"""Parameters: their values' types, `--set`, and those that nothing uses."""

import dataclasses

import numpy as np
import pytest
from sections.written import identity, macros, section, write
from support import MI300X, header, problem, trial

import tuner
from tuner.backends.base import Binary
from tuner.errors import InputError
from tuner.records import Measurement, Status, Trial
from tuner.report.rows import column_names, failure_rows, group_failures, make_rows
from tuner.space.floats import compiled_values
from tuner.study.holding import Holding

SIZES = "[sizes]\nN = 8\nBIG = 1e6"


@pytest.mark.parametrize(
    ("written", "given", "expected"),
    [
        ("[0.5, 2.0, 3]", "0.5,2.0,3", "0.5;2.0;3"),
        ("[-1, -2.0, 1e3]", "[-1, -2.0, 1e3]", "-1;-2.0;1000.0"),
        ("{ min = 0.5, max = 2, step = 0.5 }", "0.5:2:0.5", "0.5;1.0;1.5;2.0"),
        ("{ min = 1, max = 4.0, step = 2 }", "{ min = 1, max = 4.0, step = 2 }", "1;3"),
        ('"[0.5 * k for k in [2, 4]]"', "[0.5 * k for k in [2, 4]]", "1.0;2.0"),
        ('"[N / 4, BIG, ceil(N * 0.5)]"', "N / 4, BIG, ceil(N * 0.5)", "2;1000000;4"),
        ('"8 -1"', "8 -1", "7"),
        ('"range(1, 3) + [8]"', "range(1, 3),[8]", "1;2;8"),
        ("[true, false]", "true,False", "1;0"),
        ("[0x10, 1_000]", "0x10,1_000", "16;1000"),
        ("[1, 2, 3]", "1 2 3", "1;2;3"),
        ('["2.0f", "4u"]', "2.0f,4u", "2.0f;4u"),
        ('["float", "N"]', '["float", "N"]', "float;N"),
    ],
)
def test_numbers_mean_the_same_in_the_file_and_in_set(written, given, expected):
    assert macros(section(parameters=f"A = {written}", tables=SIZES)) == expected.split(";")
    assert macros(section(tables=SIZES), set={"A": given}) == expected.split(";")


@pytest.mark.parametrize("own", ['["int"]', "\"['int' if GPU else 'char']\""])
@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("unsigned int, N", ["unsigned int", "N"]),
        ("pair<int, vec<float,4>>,half", ["pair<int, vec<float,4>>", "half"]),
        ("['pair<int, int>', 'float']", ["pair<int, int>", "float"]),
        ("'half' if GPU else 'float'", ["half"]),
        ("[t for t in ['a', 'b']]", ["a", "b"]),
        ("2 * N", ["16"]),
    ],
)
def test_set_takes_types_and_expressions_for_a_parameter_of_words(own, given, expected):
    assert macros(section(parameters=f"A = {own}", tables=SIZES), set={"A": given}) == expected


def test_a_macro_is_a_float_where_a_float_went_into_it():
    tables = f'{SIZES}\n[define]\nONE = 1.0\nQ = "N / 4"\nH = "4 * A"'
    section(
        "A * F", parameters='A = [0.5, 2]\nF = "[2 / A]"', kernel='macros = ["ONE", "Q", "H", "BIG"]', tables=tables
    )
    assert macros() == ["0.5 4.0 1.0 2 2.0 1000000", "2 1 1.0 2 8 1000000"]
    posed = problem("p/k.toml")
    config = posed.space.first()
    stored = Trial(0, config, Measurement(Status.OK, derived=posed.prepare(config, Binary(b"", [])).derived))
    found = compiled_values(posed.header(""), stored)
    assert repr([found[name] for name in posed.macros]) == "[0.5, 4.0, 1.0, 2, 2.0, 1000000]"


def test_a_float_from_python_reaches_the_kernel():
    kernel = tuner.Kernel(
        "__global__ void k(float* y, const float* x) { *y = *x * (1 / S) * S; }",
        arguments=[np.zeros(1, np.float32), np.ones(1, np.float32)],
        parameters={"S": np.array([2.0, 4.0])},
        grid=1,
        block=1,
        expected={"y": [1]},
    )
    assert sorted(repr(row["S"]) for row in tuner.tune(kernel, arch="cpu").rows()) == ["2.0", "4.0"]


def test_a_baseline_has_its_float():
    for value in ("2.0", "2"):
        section(parameters="A = [0.5, 2.0]", tables=f"[check]\nbaseline = {{ A = {value} }}")
        assert problem("p/k.toml").helper()[1] == (("A", "2.0"),)


def test_a_study_never_holds_one_number_as_two_types():
    def of(values, **options):
        return identity(section(parameters=f"A = {values}"), **options)

    assert len({of("[2, 3]"), of("[2.0, 3]"), of("[2, 3.0]"), of("[2.0, 3.0]")}) == 4
    assert of("[2, 3]") == of("[0.5]") == of("[2.0]", set={"A": "2"})
    assert of("[2.0]") == of("[0.5, 2.0, 4.0]") == of("[0.5, 2.0]", set={"A": "0.5"})
    with pytest.raises(InputError, match=r"cannot tell 2 from 2\.0"):
        of("[2, 2.0]")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"body": "UNROLL"}, "did you mean UNROLL"),
        ({"body": "1 /* UNROL */"}, "neither k.hip nor the launch"),
        ({"body": "1", "before": "#ifndef UNROL\n#define UNROL 1\n#endif"}, "never takes the parameter's value"),
        ({"body": "UNROLL", "top": 'constraints = "UNROL <= 2"'}, "did you mean UNROLL"),
        ({"body": "1", "tables": '[define]\nD = "UNROL"'}, "UNROL has several values"),
        ({"body": "CAT(x, y)", "before": "#define CAT(a, b) a##b"}, "UNROL has several values"),
    ],
)
def test_an_unused_parameter_is_refused(given, cause):
    path = section(parameters="UNROL = [1, 2, 4]", **given)
    with pytest.raises(InputError, match=cause):
        tuner.describe_space(path, arch="cpu")
    posed = problem(path, set={"UNROL": 1})
    assert posed.space.size == 1
    with pytest.raises(InputError, match=cause):
        Holding(posed.section, posed.section.spec, MI300X, "UNROL", None).stops([1, 2])


@pytest.mark.parametrize(
    "given",
    [
        {"block": "D", "tables": '[define]\nD = "32 * P_X"'},
        {"body": "D", "kernel": 'macros = "D"', "tables": '[define]\nD = "P_X"'},
        {"body": "F", "tables": 'F = "[P_X, 3 * P_X]"'},
        {"body": "F", "tables": "F = [2, 4]", "top": 'constraints = "F == 2 * P_X"'},
        {"body": "W", "kernel": 'flags = "-DW=2*P_X"'},
        {"body": "OF(X)", "before": "#define OF(axis) P_ ## axis"},
        {"body": "f()", "before": "#include <lib.h>", "kernel": 'flags = "-isystem lib"'},
    ],
)
def test_a_parameter_may_be_used_at_one_remove(given):
    write({"p/lib/lib.h": "__device__ int f() { return P_X; }"})
    assert problem(section(**{"body": "1", "parameters": "P_X = [1, 2]", **given})).space.size > 1


def test_a_parameters_name_hides_no_result():
    names = ["time_ms", "tie", "stage", "trial", "lds", "error_pct", "status", "param_tie"]
    made_up, passed = header(*names), trial(3, range(10, 18), 2.5)
    passed.measurement.resources["lds"] = 64
    (row,) = make_rows(made_up, [passed], passed)
    assert [row[name] for name in names] == [2.5, 0, "search", 3, 64, None, 16, 17]
    assert [row[name] for name in column_names(made_up)[1:9]] == [*range(10, 18)]
    assert row["param_time_ms"] == 10
    replayed = dataclasses.replace(made_up, device=dataclasses.replace(MI300X, backend="replay"))
    assert make_rows(replayed, [passed], passed)[0].items() >= {"time_ms": 2.5, "param_time_ms": 10, "tie": 11}.items()
    _, (failed,) = failure_rows(made_up, group_failures([trial(4, range(10, 18), status=Status.WRONG)]))
    assert failed.items() >= {"trial": 4, "param_trial": 13, "status": "wrong", "param_status": 16}.items()
