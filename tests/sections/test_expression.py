import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuner.errors import InputError
from tuner.space.expression import Expression, Scope

BINARY = ["+", "-", "*", "//", "%", "==", "!=", "<", "<=", ">", "and", "or"]
texts = st.recursive(
    st.sampled_from(["a", "b", "0", "1", "3", "7"]),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from(BINARY), inner),
        st.builds("({} if {} else {})".format, inner, inner, inner),
        st.builds("({} < {} <= {})".format, inner, inner, inner),
        st.builds("({} in [{}, {}])".format, inner, inner, inner),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
        st.builds("({} {})".format, st.sampled_from(["not", "-"]), inner),
    ),
    max_leaves=8,
)


def value(text, **names):
    return Expression(text, names)(Scope(names))


@given(texts)
def test_single_values_and_columns_agree_with_python(text):
    defined = {}
    for a, b in itertools.product([-3, 0, 1, 8], repeat=2):
        try:
            defined[a, b] = eval(text, {"a": a, "b": b})
        except ZeroDivisionError:
            with pytest.raises(InputError, match="division by zero"):
                value(text, a=a, b=b)
        else:
            assert value(text, a=a, b=b) == defined[a, b]
    if defined:
        a, b = np.array(list(defined)).T
        assert np.broadcast_to(value(text, a=a, b=b), len(defined)).tolist() == list(defined.values())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[2**i for i in range(4) if i != 2]", [1, 2, 8]),
        ("[1] + list(range(2, 7, 2))", [1, 2, 4, 6]),
        ("ceil(7 / 2), floor(7 / 2), 1 << 10, 2 ** -1", [4, 3, 1024, 0.5]),
        ("[i * j for i in (1, 2) for j in range(i, 3)]", [1, 2, 4]),
        ("'x' if bs > 1 else 'y'", "x"),
        ("MAX([Bs, 2])", 64),
    ],
)
def test_computes(text, expected):
    assert value(text, BS=64) == expected


def test_a_definition_runs_only_on_the_rows_that_need_it():
    definitions = {"share": Expression("64 // a", ["a"])}
    scope = Scope({"a": np.array([0, 2, 64])}, definitions)
    assert Expression("a == 0 or share > 1", ["a", "share"])(scope).tolist() == [True, True, False]


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').system('true')",
        "().__class__",
        "open('x')",
        "(lambda: 1)()",
        "[1][0]",
        "f'{a}'",
        "(b := 1)",
        "range(stop=3)",
        "None",
        "a; a",
    ],
)
def test_can_do_nothing_but_compute(text):
    with pytest.raises(InputError):
        value(text, a=1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("9**9**9", "beyond 2..62"),
        ("1 << 10**9", "beyond 2..62"),
        ("a * a * a", "beyond 2..62"),
        ("'x' * 10**9", "needs numbers"),
        ("[0] * 10**9", "needs numbers"),
        ("range(10**12)", "longer than"),
        ("[0 for i in range(9999) for j in range(9999)]", "steps"),
        ("[max(range(60000)) for i in range(60000)]", "steps"),
        ("-" * 5000 + "1", "nested too deeply"),
        ("1+" * 40000 + "1", "characters"),
        ("(-8) ** 0.5", "undefined"),
    ],
    ids=lambda text: text[:20],
)
def test_refuses_what_would_never_end_or_would_wrap(text, cause):
    with pytest.raises(InputError, match=cause):
        value(text, a=np.array([2**30]))


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean UNROLL"):
        value("UNROL * 2", UNROLL=1)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("a <= 1 && a != 0", "`and` for `&&`"),
        ("a == 1 || a >= 3", "`or` for `||`"),
        ("!a", "`not` for `!`"),
        ("a % 2 = 0", "`==` to compare"),
    ],
)
def test_another_languages_operator_gets_its_spelling(text, hint):
    with pytest.raises(InputError) as raised:
        Expression(text, ["a"])
    assert str(raised.value).split("; write ")[1:] == [hint]
