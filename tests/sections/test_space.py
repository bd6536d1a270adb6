import itertools
import math
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from support import MI300X, problem, unruly

from tuner.errors import InputError
from tuner.workloads.kernel.names import Names
from tuner.workloads.kernel.schema import Spec

KERNEL = {"source": "k.hip", "entry": "k", "grid": 1, "block": 1}
RULES = ["a * b <= 24", "a != c", "b == 0 or c % b == 0", "a + b + c > 3"]
value_lists = st.lists(st.integers(0, 9), min_size=1, max_size=5, unique=True)


def space_of(parameters, constraints=(), **more):
    spec = Spec.model_validate({"kernel": KERNEL, "parameters": parameters, "constraints": list(constraints), **more})
    return Names(spec, MI300X).space(set(), {})


@given(value_lists, value_lists, value_lists, st.lists(st.sampled_from(RULES), unique=True))
def test_holds_exactly_the_valid_configs(a, b, c, rules):
    every = list(itertools.product(a, b, c))
    valid = [each for each in every if all(eval(rule, dict(zip("abc", each, strict=True))) for rule in rules)]
    if not valid:
        with pytest.raises(InputError, match="the space is empty"):
            space_of({"a": a, "b": b, "c": c}, rules)
        return
    space = space_of({"a": a, "b": b, "c": c}, rules)
    assert space.configs(space.points) == valid
    points, inside = space.locate([*every, (99, 0, 0)])
    assert inside.tolist() == [*(each in valid for each in every), False]
    assert space.configs(points[inside]) == valid
    assert space.valid(points).tolist() == inside.tolist()


def test_values_may_follow_from_other_parameters_and_never_repeat():
    space = space_of({"grid": "[ceil(10 / block / n) for n in [1, 2, 3]]", "block": [1, 5]})
    assert space.names == ("block", "grid")
    assert space.configs(space.points) == [(1, 10), (1, 5), (1, 4), (5, 2), (5, 1)]
    assert [*map(space.config, space.points.tolist())] == space.configs(space.points)
    assert space.locate([(5, 1), (5, 10)])[1].tolist() == [True, False]


def test_equal_launches_count_once():
    space = space_of({"a": [1, 2, 4], "b": [1, 2]}, distinct=["a * b"])
    assert space.configs(space.points) == [(1, 1), (2, 1), (4, 1), (4, 2)]
    assert space_of({"a": [1, 2, 4], "b": [1, 2], "other": [0, 1]}, distinct=["a * b"]).size == 8


def test_ten_million_combinations_are_listed_if_few_are_valid():
    space = space_of({name: list(range(10)) for name in "abcdefg"}, ["a + b + c + d + e + f + g == 3"])
    assert space.size == math.comb(9, 3)


def test_a_vast_space_is_sampled_even_where_constraints_are_tight():
    names = [f"p{place}" for place in range(24)]
    rules = [f"{left} + {right} == 39" for left, right in zip(names[::2], names[1::2], strict=True)]
    space = space_of({name: list(range(40)) for name in names}, rules)
    points = space.sample(np.random.default_rng(1), 200)
    configs = space.configs(points)
    assert space.size is None
    assert len(set(configs)) == 200
    assert all(config[0] + config[1] == config[22] + config[23] == 39 for config in configs)
    assert space.valid(points).all()


def test_a_vast_space_with_a_barren_start_is_never_walked_for_long():
    space = space_of({name: list(range(1, 33)) for name in "abcdefgh"}, ["a * h % 64 == 0"])
    assert space.first()[0] * space.first()[-1] % 64 == 0
    with pytest.raises(InputError, match="another sampler"):
        next(chunk for chunk in space.chunks() if len(chunk))


@pytest.mark.parametrize(("top", "rule", "size"), [(100, "volume == 1024", 206), (256, "volume <= 64", 1824)])
def test_a_vast_space_is_listed_if_bounds_rule_most_of_it_out(top, rule, size):
    ranges = {name: {"min": 1, "max": top} for name in "abcd"}
    assert space_of(ranges, [rule], define={"volume": "a * b * c * d"}).size == size


FORMS = [*(f"({{}} {sign} {{}})" for sign in "+-*/%"), "({} // {})", "min({}, {})", "max({}, {})", "ceil({} / {})"]
terms = st.recursive(
    st.sampled_from(["a", "b", "c", "both", "WARP", "2", "-3", "0.1", "9007199254740993"]),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=5,
)
comparisons = st.builds("{} {} {}".format, terms, st.sampled_from(["<", "<=", "==", ">=", ">", "!="]), terms)
signed_lists = st.lists(st.integers(-6, 9), min_size=1, max_size=4, unique=True)


@given(signed_lists, signed_lists, signed_lists, comparisons, st.sampled_from(["and", "or", "<="]), comparisons)
def test_bounds_never_rule_out_a_valid_config(a, b, c, one, joint, other):
    def configs():
        space = space_of({"a": a, "b": b, "c": c}, [f"{one} {joint} {other}"], define={"both": "a * c"})
        return space.configs(space.points)

    try:
        unpruned = configs()
    except InputError:
        reject()
    with mock.patch("tuner.space.walk._VAST", 0):
        assert configs() == unpruned


def test_a_sparse_space_is_sampled_for_as_long_as_it_has_points():
    space = space_of(
        {name: {"min": 1, "max": 999} for name in "abcd"}, ["(a * 7919 + b * 104729 + c * 31 + d) % 20011 == 0"]
    )
    points = space.sample(np.random.default_rng(1), 1024)
    assert len(set(space.configs(points))) == len(points) >= 64
    assert space.valid(points).all()


def test_a_space_too_sparse_to_sample_is_refused_and_not_called_empty():
    with pytest.raises(InputError, match=r"too little of it meets the constraint `a \* b \* c \* d % 999983"):
        space_of({name: {"min": 1, "max": 999} for name in "abcd"}, ["a > 1", "a * b * c * d % 999983 == 1"])


def test_a_whole_number_from_a_division_is_an_integer():
    space = space_of({"a": [8], "b": "a / 4"})
    assert repr(space.first()) == repr(*space.configs(space.points)) == "(8, 2)"


def test_a_constraint_with_a_comma_is_refused():
    with pytest.raises(InputError, match="gives a list"):
        space_of({"a": [1, 2]}, ["a > 1, a < 9"])


def test_an_empty_space_names_the_constraint_that_emptied_it():
    with pytest.raises(InputError, match=r"`a \* b > 100`"):
        space_of({"a": [1, 2], "b": [1, 2]}, ["a > 1", "a * b > 100"])


def test_circular_definitions_are_refused():
    with pytest.raises(InputError, match="defined by each other"):
        space_of({"a": [1]}, define={"x": "y", "y": "x + a"})


@pytest.mark.parametrize(
    "text",
    [
        "[parameters]\nBS = [256, 512]\n",
        "\ufeff[parameters]\r\n\r\nBS = [256, 512]\r\n",
        '[Parameters]\n bs = [" 256", "512 ", 256.0]\n',
        'BS = "256, 512"\n',
        "[PARAMETERS]\nBS = { min = 256, max = 512, step = 256 }\n",
    ],
)
def test_a_space_file_as_people_save_it(text):
    Path("space.toml").write_bytes(text.encode())
    assert problem("memread_stream", space="space.toml").space.axes[0].values == (256, 512)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[parameters]\nBS = [256,\nGS = 3", "line 3"),
        ("", "gives no parameters"),
        ("[parameters]\nBZ = [1]", "unknown parameter 'BZ'"),
        ("[parameters]\nBS = []", "from 1 to 65,536 values"),
        ('[parameters]\nBS = ["1\\n#include <x>"]', "not a number, a name or a type"),
        ('[parameters]\nBS = "range(10**7)"', "longer than 65,536"),
        ("[parameters]\n" + "".join(f"p{n} = [1]\n" for n in range(65)), "at most 64"),
        ("#" * 2**20 + "\n", "limit of 1 MB"),
        ('extends = "space.toml"', "circle"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_space_file_names_its_cause(text, cause):
    Path("space.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        _ = problem("memread_stream", space="space.toml").space


def test_only_what_the_source_needs_is_a_macro():
    assert problem(unruly(0)).macros == ["MODE"]
    copy = problem("memcpy_stream")
    assert not {"GS", "PADDING"} & set(copy.macros)


def test_formulas_may_use_each_other_in_any_order():
    space = space_of({"c": "[b + 1]", "b": "[a, 2 * a]", "a": [1, 5]})
    assert space.names == ("a", "b", "c")
    assert space.configs(space.points) == [(1, 1, 2), (1, 2, 3), (5, 5, 6), (5, 10, 11)]


@pytest.mark.parametrize("joined", [False, True])
def test_a_space_is_listed_in_whatever_order_it_is_written(joined):
    rules = [f"({one} * 7 + {other}) % 100 == 0 and {one} % 25 == 0" for one, other in zip("abcd", "wxyz", strict=True)]
    found = []
    for order in ("awbxcydz", "wxyzabcd"):
        space = space_of({name: {"min": 0, "max": 99} for name in order}, [" and ".join(rules)] if joined else rules)
        assert space.names == tuple(order)
        assert space.points.tolist() == sorted(space.points.tolist())
        assert space.locate(space.configs(space.points))[1].all()
        found.append(sorted(sorted(zip(order, each, strict=True)) for each in space.configs(space.points)))
    assert found[0] == found[1]
    assert len(found[0]) == 4**4


def test_a_space_is_sampled_in_whatever_order_it_is_written():
    rules = ["(a * 7 + z) % 1000 == 0", "(b * 7 + z) % 1000 == 1", "(c * 7 + z) % 1000 == 2"]
    space = space_of({name: {"min": 0, "max": 999} for name in "abcdez"}, rules)
    assert space.valid(points := space.sample(np.random.default_rng(1), 64)).all()
    assert len(points) == 64


@pytest.mark.parametrize("order", [*itertools.permutations("abc")])
def test_one_constraint_guards_another_in_any_order(order):
    assert space_of({name: [0, 1, 2] for name in order}, ["a % b == 0", "b >= c", "c > 0"]).size == 7
    with pytest.raises(InputError, match="division by zero"):
        space_of({name: [0, 1, 2] for name in order}, ["a % b == 0", "b >= c"])


@pytest.mark.parametrize(
    "use", [{"parameters": {"a": [1, 2], "b": "[a * K]"}}, {"constraints": ["a != K"]}, {"distinct": ["a * K"]}]
)
def test_a_changed_definition_changes_the_space(use):
    spaces = [space_of(**{"parameters": {"a": [1, 2]}, **use}, define={"K": "L", "L": value}) for value in (1, 2)]
    assert spaces[0].size == spaces[1].size
    assert spaces[0].fingerprint != spaces[1].fingerprint


def test_distinct_tells_launches_apart_by_any_number_of_keys_of_any_kind():
    wide = [f"a * {40_000 + step}" for step in range(6)]
    space = space_of({"a": [1, 5, 9], "b": [4, 3, 2, 1]}, distinct=[*wide, "-a / 2", "'odd' if b % 2 else 'even'"])
    assert space.configs(space.points) == list(itertools.product([1, 5, 9], [4, 3]))
