"""No wrong configuration of a function is chosen, and no right one is refused."""

import os
import time

import numpy as np
import pytest
from functions.helpers import data, outcomes, reason

import tuner

RIGHT = ["right", "sound", "good"]


def test_planted_configurations_are_not_chosen_and_spoil_nothing():
    planted = ["wrong", "lazy", "overrun", "scribble", "abort", "raise", "hang"]

    @tuner.autotune(parameters={"WAY": [*planted, *RIGHT]}, timeout=1)
    def double(x, out, *, WAY):
        if WAY in RIGHT:
            time.sleep(0.001)
        np.multiply(
            x[: -1 if WAY == "lazy" else None], 2.01 if WAY == "wrong" else 2, out[: -1 if WAY == "lazy" else None]
        )
        if WAY == "overrun":
            np.lib.stride_tricks.as_strided(out, (len(out) + 1,))[-1] = 0
        x[0] += WAY == "scribble"
        {"abort": os.abort, "raise": lambda: 1 / 0, "hang": lambda: time.sleep(99)}.get(WAY, int)()

    x = data(100)
    out = 2 * x  # As fresh memory often is: it holds an earlier run's result.
    double(x, out)
    assert outcomes(double, "WAY") == {
        **dict.fromkeys(RIGHT, "ok"),
        **dict.fromkeys(["wrong", "lazy", "overrun", "scribble"], "wrong"),
        "abort": "fault",
        "raise": "fault",
        "hang": "timeout",
    }
    assert (x == data(100)).all()
    assert (out == 2 * x).all()
    assert "out[99] = nan" in reason(double, WAY="lazy")
    assert reason(double, WAY="overrun") == "it wrote outside out"
    assert reason(double, WAY="scribble").startswith("it changed x")
    assert "test_checking.py" in reason(double, WAY="raise")


def test_a_stray_zero_among_zeros_shows_but_a_function_may_read_beside_its_view():
    @tuner.autotune(parameters={"END": [9, 8, 8.1, 8.2]})
    def copy(x, out, peek, *, END):
        whole = np.lib.stride_tricks.as_strided(out, (len(out), 10))
        whole[:, : int(END)] = np.pad(x, [(0, 0), (0, 1)])[:, : int(END)] + (whole[0, 9] if peek else 0)

    copy(data(4, 8), np.zeros((5, 10))[:4, :8], False)
    assert outcomes(copy, "END") == {9: "wrong", 8: "ok", 8.1: "ok", 8.2: "ok"}
    copy(data(4, 8), np.zeros((5, 10))[:4, :8], True)
    assert outcomes(copy, "END")[8] == "ok"


@pytest.mark.parametrize("lazy", range(3))
@pytest.mark.parametrize("output", [0, 1])
def test_outputs_that_hold_the_right_result_already_hide_nothing_whoever_runs_first(lazy, output):
    @tuner.autotune(parameters={"K": range(3)})
    def largest(x, values, places, *, K):
        ends = [9 - (lazy == K and output == each) for each in range(2)]
        values[: ends[0]], places[: ends[1]] = x.max(1)[: ends[0]], x.argmax(1)[: ends[1]]

    largest(x := data(9, 3), x.max(1), x.argmax(1))
    assert outcomes(largest, "K") == {k: "wrong" if k == lazy else "ok" for k in range(3)}


def test_a_configuration_that_does_nothing_is_wrong_against_a_reference():
    @tuner.autotune(parameters={"WORKS": [False, True]}, reference=lambda x: x, sampler="grid")
    def copy(x, out, *, WORKS):
        out[: 9 * WORKS] = x[: 9 * WORKS]

    copy(data(9), np.zeros(9))
    assert outcomes(copy, "WORKS") == {False: "wrong", True: "ok"}


def test_a_third_of_a_large_space_that_is_wrong_alike_sets_no_standard():
    @tuner.autotune(parameters={"SKIP": [1, 0, 0.5], "PAD": range(100)}, trials=30)
    def total(x, *, SKIP, PAD):
        return x[int(SKIP) :].sum()

    assert total(data(50)) == data(50).sum()
    assert outcomes(total, "SKIP") == {1: "wrong", 0: "ok", 0.5: "ok"}


def test_a_space_that_mostly_fails_alike_is_not_given_up():
    @tuner.autotune(parameters={"K": range(90)}, sampler="grid")
    def double(x, *, K):
        assert K >= 88
        return 2 * x

    double(data(9))
    assert {trial.config for trial in double.study.ranked} == {(88,), (89,)}


def test_a_reference_overrules_the_majority_and_may_return_what_the_function_writes():
    @tuner.autotune(parameters={"EXTRA": [0, 1], "PAD": [1, 2]}, reference=lambda y, x: y + 3 * x)
    def axpy(scale, x, y, *, EXTRA, PAD):
        y += (scale + (EXTRA or PAD - 1)) * x

    axpy(3, data(9), y := data(9, seed=1))
    assert axpy.best_config == {"EXTRA": 0, "PAD": 1}
    assert (y == data(9, seed=1) + 3 * data(9)).all()
    assert len(axpy.study.ranked) == 1
    assert axpy.study.record.verified


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda x, out, K: np.multiply(x, K, out), "no result is that of most"),
        (lambda x, out, K: np.copyto(out[: 9 - (K > 1)], x[: 9 - (K > 1)]), "leave elements unwritten"),
        (lambda x, out, K: np.add(x, time.time() % 1, out), "earlier run of itself"),
        (lambda x, out, K: x.nothing, "every configuration tried fails alike .*\n.*no attribute 'nothing'"),
    ],
)
def test_with_no_ground_for_a_choice_the_call_fails(body, message):
    function = tuner.autotune(parameters={"K": [1, 2, 3]})(lambda x, out, *, K: [body(x, out, K), None][1])
    with pytest.raises(tuner.TuneError, match=message):
        function(data(9), out := np.zeros(9))
    assert not out.any()


def test_scratch_space_can_be_ignored_and_checks_turned_off():
    def total(x, work, *, PARTS):
        work[:PARTS] = x.reshape(PARTS, -1).sum(1)
        return work[:PARTS].sum()

    for options in ({"ignore": ["work"]}, {"verify": False}):
        tuned = tuner.autotune(parameters={"PARTS": [1, 2, 4]}, **options)(total)
        assert tuned(data(8), np.zeros(4)) == pytest.approx(data(8).sum())
        assert (len(tuned.study.ranked), tuned.study.record.verified) == (3, "ignore" in options)


def test_memory_that_a_function_allocates_does_not_hold_an_earlier_result():
    @tuner.autotune(parameters={"END": [64, 65, 66, 60]}, reference=lambda x: {"twice": 2 * x, "name": "a"})
    def double(x, *, END):
        out = np.empty_like(x)
        out[:END] = 2 * x[:END]
        return {"twice": out, "name": "b" if END == 66 else "a"}

    double(data(64))
    assert outcomes(double, "END") == {64: "ok", 65: "ok", 66: "wrong", 60: "wrong"}


def test_an_object_is_compared_by_its_attributes():
    class Box:
        def __init__(self, content):
            self.content, self.itself = content, self

    boxed = tuner.autotune(parameters={"K": [1, 2, 3]})(lambda x, K: Box(x * max(K, 2)))
    boxed(data(9))
    assert reason(boxed, K=3).startswith("the result.content differed")


def test_a_list_that_is_changed_in_place_is_restored_and_checked():
    @tuner.autotune(parameters={"WAY": ["twice", *RIGHT]})
    def reverse(items, *, WAY):
        for _ in range(1 + (WAY == "twice")):
            items.reverse()
        items.append(0)

    reverse(items := [3, 1, 2])
    assert items == [2, 1, 3, 0]
    assert outcomes(reverse, "WAY")["twice"] == "wrong"


def test_strides_aliasing_and_alignment_are_the_callers():
    @tuner.autotune(parameters={"K": [1, 2]})
    def inspect(left, right, address, *, K):
        assert (left.strides, left.ctypes.data % 512) == ((-8, 128), address % 512)
        assert np.shares_memory(left, right)
        right += 1
        return left.sum()

    whole = data(8, 16)
    left = whole.T[:0:-1]
    assert inspect(left, whole[3], left.ctypes.data) == pytest.approx(data(8, 16)[:, 1:].sum() + 15)
    assert len(inspect.study.ranked) == 2


@pytest.mark.parametrize("reference", [None, lambda a, b, bias: a @ b + bias])
def test_data_that_cannot_tell_run_the_default_and_store_nothing(studies, caplog, reference):
    @tuner.autotune(parameters={"SKIP": [1, 0, 0.1, 0.2]}, key=[], reference=reference)
    def linear(a, b, bias, *, SKIP):
        return a[:, int(SKIP) :] @ b[int(SKIP) :] + bias

    zeros = np.zeros((4, 4))
    for arguments in [(zeros, zeros, zeros[0]), (zeros, data(4, 4), data(4)), (zeros, data(4, 4), data(4))]:
        assert (linear(*arguments) == arguments[2]).all()
        assert (linear.best_config, linear.study) == ({"SKIP": 1}, None)
    assert not [path for path in studies.rglob("*") if path.is_file()]
    assert [record.message.rpartition(": ")[2] for record in caplog.records] == [
        "every element of a and b and bias is the same",
        "b has no effect while every element of a is the same",
    ]
    linear(data(4, 4, seed=1), data(4, 4), data(4))
    assert outcomes(linear, "SKIP")[1] == "wrong"


def test_a_bias_of_zeros_hides_no_configuration_that_drops_it():
    @tuner.autotune(parameters={"WAY": ["drop", *RIGHT]})
    def shift(x, bias, *, WAY):
        return x + (0 if WAY == "drop" else bias)

    shift(data(4, 4), np.zeros(4))
    assert outcomes(shift, "WAY")["drop"] == "wrong"


def test_a_function_that_only_fills_is_tuned_at_its_second_call():
    @tuner.autotune(parameters={"K": [1, 2]})
    def count(out, *, K):
        out[:] = np.arange(len(out))

    for _ in range(2):
        count(np.zeros(9, int))
    assert len(count.study.ranked) == 2


def test_rounding_where_terms_cancel_is_allowed_for_and_a_dropped_term_is_not():
    @tuner.autotune(parameters={"PARTS": [1, 2, 4, 8, -8]})
    def running(x, *, PARTS):
        """The first rows are far larger than most, and so is their rounding."""
        parts = np.array_split(x[..., : -1 if PARTS < 0 else None], abs(PARTS), -1)
        return sum(part.sum(-1) for part in parts) / np.arange(1, len(x) + 1, dtype=np.float16)[:, None]

    running((data(256, 64, 16) / 4).astype(np.float16))
    assert outcomes(running, "PARTS") == {1: "ok", 2: "ok", 4: "ok", 8: "ok", -8: "wrong"}


def caching_product(key_of, **options):
    """The way "cached" keeps the doubled `w`, and is the fastest."""
    kept = {}

    @tuner.autotune(parameters={"WAY": ["cached", "right"]}, **options)
    def product(x, w, *, WAY):
        if WAY == "right":
            time.sleep(0.001)
        return x * (kept.setdefault(key_of(w), 2 * w) if WAY == "cached" else 2 * w)

    return product


@pytest.mark.parametrize("key_of", [id, lambda array: array.ctypes.data, len], ids=["identity", "address", "size"])
@pytest.mark.parametrize("options", [{}, {"reference": lambda x, w: 2 * x * w}], ids=["vote", "reference"])
def test_a_configuration_that_keeps_part_of_its_work_is_not_chosen(key_of, options):
    product, x, w = caching_product(key_of, **options), data(50), data(50, seed=1)
    product(x, w)
    assert "missed a change to w" in reason(product, WAY="cached")
    w += 1
    np.testing.assert_allclose(product(x, w), 2 * x * w)


def test_an_array_that_is_ignored_may_be_kept():
    (product := caching_product(id, ignore=["w"]))(data(50), data(50, seed=1))
    assert outcomes(product, "WAY") == {"cached": "ok", "right": "ok"}


def test_a_configuration_that_keeps_its_first_result_is_not_chosen():
    kept = {}

    @tuner.autotune(parameters={"WAY": ["cached", "right"]}, reference=lambda x: x.sum())
    def total(x, *, WAY):
        return kept.setdefault(x.shape, x.sum()) if WAY == "cached" else x.sum()

    total(data(50))
    assert outcomes(total, "WAY") == {"cached": "wrong", "right": "ok"}


@pytest.mark.parametrize("other", [np.arange(50) % 7, 0.3], ids=["integers", "a float"])
def test_results_kept_from_other_kinds_of_input_are_found_too(other):
    (product := caching_product(lambda _: 0))(data(50), other)
    assert "missed a change to w" in reason(product, WAY="cached")


def test_a_workspace_or_a_table_may_be_kept():
    kept = {}

    @tuner.autotune(parameters={"WAY": ["kept", "new"]})
    def weigh(x, unused, *, WAY):
        ramp, room = (kept if WAY == "kept" else {}).setdefault(len(x), (np.arange(len(x)), np.empty(len(x))))
        return np.multiply(x, ramp, out=room).sum()

    weigh(data(50), data(50, seed=1))
    assert outcomes(weigh, "WAY") == {"kept": "ok", "new": "ok"}


def test_unused_inputs_of_any_type_are_no_fault_beside_a_more_precise_reference():
    @tuner.autotune(parameters={"WAY": [0, 1]}, reference=lambda x: 2 * x.astype(np.float64))
    def double(x, others, *, WAY):
        return 2 * x

    others = [np.arange(9) % 2 == 0, np.arange(9, dtype=np.uint64) << np.uint64(60), np.empty(0), data(9) * 1j]
    double(data(50).astype(np.float32), others)
    assert outcomes(double, "WAY") == {0: "ok", 1: "ok"}


def test_configurations_may_read_different_copies_of_an_input():
    @tuner.autotune(parameters={"LAYOUT": ["rows", "columns"]})
    def product(x, w, transposed, *, LAYOUT):
        return x @ (w if LAYOUT == "rows" else transposed.T)

    product(data(8), w := data(8, 8, seed=1), w.T.copy())
    assert outcomes(product, "LAYOUT") == {"rows": "ok", "columns": "ok"}
