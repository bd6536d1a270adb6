"""What programs that were not written for the decorator do, and the slips of those who first use it."""

import logging
import pickle
import random
import signal
import threading
import time
import types
from pathlib import Path

import numpy as np
import pytest
from functions.helpers import data, finish, outcomes, script, start
from support import wait_until

import tuner
from tuner.workloads.function.grid import portable
from tuner.workloads.function.shipping import dumps

TWO = {"PARTS": [1, 2]}
MODEL = types.SimpleNamespace(lock=threading.Lock(), rows=3)


def double(x, *, PARTS):
    return 2 * x


def test_a_grid_takes_along_only_the_attributes_that_it_reads():
    layer = types.SimpleNamespace(weights=data(10**5), config=types.SimpleNamespace(width=64, lock=threading.Lock()))
    whole, shape = types.SimpleNamespace(depth=5), (7, 2)

    def grid(meta, *, step=1):
        sides = [layer.config.width // meta[name] for name in "AB"]
        return *sides, MODEL.rows * step, vars(whole)["depth"], shape.index(2), meta.get("C") and layer.absent

    pickled = dumps(portable(grid))
    assert len(pickled) < 10**4
    assert pickle.loads(pickled)({"A": 8, "B": 32}) == grid({"A": 8, "B": 32}) == (8, 2, 3, 5, 1, None)


@pytest.mark.triton
def test_a_backward_pass_whose_grid_reads_its_context_is_tuned_over_numpys_values():
    text = """
    import numpy as np, pytest, torch, triton, triton.language as tl, tuner

    @tuner.autotune(parameters={"BLOCK": 2 ** np.arange(4, 6)})
    @triton.jit
    def double(x, out, BLOCK: tl.constexpr):
        places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.store(out + places, 2 * tl.load(x + places))

    class Double(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.size = len(x)
            return 2 * x

        @staticmethod
        def backward(ctx, slope):
            double[lambda meta: (ctx.size // meta["BLOCK"],)](slope, out := torch.empty_like(slope))
            return out

    x, slope = torch.rand(64, requires_grad=True), torch.rand(64)
    Double.apply(x).backward(slope)
    assert x.grad.equal(2 * slope) and len(double.study.ranked) == 2

    with pytest.raises(AttributeError, match="goes above triton.jit"):
        triton.jit(tuner.autotune(parameters={"BLOCK": [16]})(double.base_fn))[1,](x, x)

    @tuner.autotune(parameters={"PARTS": [1, 2]})
    def add(x, y, *, PARTS):
        return x + y

    graphs = []
    model = torch.compile(lambda x: add(x + 1, x).sin(), backend=lambda graph, _: graphs.append(graph) or graph)
    counts = [(model(torch.rand(9)), len(graphs))[1] for _ in range(5)]
    assert counts[2] == counts[-1]

    add(x := torch.rand(9), torch.rand(9)), add(x, x), add(x, x.detach()), add(x, x.view(-1))
    add((y := torch.rand(18))[:9], y[9:]), add(y[:9], y[1:10])
    assert {key[-1] for key in add.cache} == {(), ((0, 1, 0),), ((0, 1, 1),)}
    """
    script(text, TRITON_INTERPRET="1")


@pytest.mark.parametrize("alias", [lambda x: x, lambda x: x.reshape(-1)], ids=["itself", "a view"])
def test_a_call_in_place_has_a_winner_of_its_own(alias):
    @tuner.autotune(parameters={"WAY": ["clear", "assign", "multiply"]}, key=[])
    def scale(x, out, *, WAY):
        if WAY == "clear":
            out[:] = 0
        out[:] = 2 * x + np.arange(len(x))

    scale(data(8), np.empty(8))
    assert outcomes(scale, "WAY")["clear"] == "ok"
    scale(x := data(8), out=alias(x))
    assert outcomes(scale, "WAY") == {"clear": "wrong", "assign": "ok", "multiply": "ok"}
    np.testing.assert_allclose(x, 2 * data(8) + np.arange(8))


@pytest.mark.parametrize("shift", [-1, 1])
def test_arrays_that_overlap_in_part_have_a_winner_of_their_own(shift):
    @tuner.autotune(parameters={"WAY": ["clear", "assign", "multiply"]}, key=[])
    def scale(x, out, *, WAY):
        if WAY == "clear":
            out[:] = 0
        out[:] = 2 * x + np.arange(len(x))

    both = data(40)
    scale(both[8:16], both[16:24])
    scale(both[8:16], np.empty(8))
    assert len(scale.cache) == 1
    scale(both[8:16], both[8 + shift : 16 + shift])
    assert outcomes(scale, "WAY")["clear"] == "wrong"


def test_arrays_in_lists_count_as_in_place_too():
    @tuner.autotune(parameters={"WAY": ["clear", "assign", "multiply"]}, key=[])
    def scale(inputs, outputs, *, WAY):
        if WAY == "clear":
            outputs[0][:] = 0
        outputs[0][:] = 2 * inputs[0] + np.arange(8)

    scale([data(8)], [np.empty(8)])
    scale([x := data(8)], [x[:]])
    assert outcomes(scale, "WAY")["clear"] == "wrong"


@pytest.mark.parametrize("kind", [np.random.default_rng, np.random.RandomState, random.Random])
def test_a_generator_among_the_arguments_starts_each_run_alike(kind):
    jitter = tuner.autotune(parameters=TWO)(lambda x, generator, *, PARTS: x + generator.random())
    np.testing.assert_array_equal(jitter(data(8), kind(1)), data(8) + kind(1).random())
    assert outcomes(jitter, "PARTS") == {1: "ok", 2: "ok"}


def test_the_time_limit_is_for_one_run_however_many_arrays_must_be_probed():
    first = [data(8, seed=seed).tolist() for seed in range(12)]

    @tuner.autotune(parameters=TWO, timeout=1.5)
    def add(terms, *, PARTS):
        if not np.array_equal(terms, first):  # Only probes have other data.
            time.sleep(0.15)
        return sum(terms)

    add([*np.array(first)])
    assert outcomes(add, "PARTS") == {1: "ok", 2: "ok"}


def test_long_texts_are_shortened_in_the_log_and_stay_apart(caplog):
    shout = tuner.autotune(parameters=TWO)(lambda text, *, PARTS: text.upper())
    sizes = [shout("a" * 5000 + end) and shout.study.record.header.sizes for end in "xy"]
    assert sizes[0] != sizes[1]
    assert max(map(len, caplog.messages)) < 500


def test_a_function_with_no_key_that_meets_ever_new_ones_is_told_so_once(caplog, monkeypatch):
    monkeypatch.setattr("tuner.commands.autotune._MANY_KEYS", 2)
    shift = tuner.autotune(parameters=TWO)(lambda x, seed, *, PARTS: x + seed)
    for seed in range(3):
        shift(data(8), seed)
    assert caplog.text.count("is tuned for each new value of x, seed; name in `key`") == 1


def fill(x, sums, *, PARTS):
    sums[:PARTS] = [part.sum() for part in np.split(x, PARTS)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reference": lambda x: None}, "the reference changes no array, and returns nothing"),
        ({"ignore": ["sums"]}, "nothing to compare but what `ignore` names; if that is all, give `verify=False`"),
    ],
)
def test_a_check_that_has_nothing_to_compare_names_the_cause(options, cause, caplog):
    with caplog.at_level(logging.WARNING, "tuner"):
        tuner.autotune(parameters=TWO, **options)(fill)(data(8), np.zeros(2))
    assert cause in caplog.text


def test_slips_in_a_reference_or_a_default_are_named():
    with pytest.raises(tuner.InputError, match=r"it takes \(a, b\), but must take all .* or name some of x$"):
        tuner.autotune(parameters=TWO, reference=lambda a, b: a)(double)(data(8))
    with pytest.raises(tuner.InputError, match="in default, 'PART'; did you mean PARTS"):
        tuner.autotune(parameters=TWO, default={"PART": 1})(double)


def test_ctrl_c_ends_a_script_as_it_would_without_the_decorator_and_the_next_run_goes_on():
    text = """
    import os, signal, time, numpy as np, tuner
    signal.signal(signal.SIGINT, signal.default_int_handler)

    @tuner.autotune(parameters={"PARTS": [1, 2]})
    def double(x, folder, *, PARTS):
        open(f"{folder}/begun", "w").close()
        while not os.path.exists(f"{folder}/free"):
            time.sleep(0.01)
        return 2 * x

    print(double(np.arange(2.0), os.getcwd()))
    """
    process = start(text)
    wait_until(Path("begun").exists)
    process.send_signal(signal.SIGINT)
    errors = process.communicate(timeout=60)[1]
    assert (process.returncode, errors.splitlines()[-1]) == (-signal.SIGINT, "KeyboardInterrupt")
    assert "was interrupted, and goes on at its next call" in errors
    Path("free").touch()
    assert finish(start(""))[0] == "[0. 2.]\n"
