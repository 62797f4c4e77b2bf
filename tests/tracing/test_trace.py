"""What `simt.trace` records."""

from dataclasses import replace

import numpy as np
import pytest

import simt
from simt import cuda
from simt.errors import ArgumentError
from simt.tracing import Action, recorder
from tests.viewer import scenes

SCHEDULES = [simt.Lockstep(), simt.WarpByWarp(), simt.WarpByWarp(reverse=True), simt.Random(1), simt.Random(2)]


def outline(run):
    return [(step.text, step.lanes.tolist()) for step in run.steps]


def sources_of(run, effect, place=0):
    return [(run.effects[number].action, run.effects[number].name) for number in run.input_sets[effect.inputs[place]]]


@cuda.jit
def count_up(out, laps):
    i = cuda.grid(1)
    for _ in range(laps):
        out[i] += 1


def test_a_step_is_a_line_even_if_the_line_branches():
    @cuda.jit
    def kernel(out):
        t = cuda.threadIdx.x
        if t > 0 and t < 3:
            x = 1 if t == 1 else 2.5
        else:
            x = 0
            x += 1
        out[t] = x

    out = np.zeros(4)
    run = simt.trace(kernel[1, 4], out)
    assert outline(run) == [
        ("t = cuda.threadIdx.x", [0, 1, 2, 3]),
        ("if t > 0 and t < 3:", [0, 1, 2, 3]),
        ("x = 1 if t == 1 else 2.5", [1, 2]),
        ("x = 0", [0, 3]),
        ("x += 1", [0, 3]),
        ("out[t] = x", [0, 1, 2, 3]),
    ]
    assert run.steps[2].assignments[0].values.tolist() == [1, 2.5]
    assert out.tolist() == [1, 1, 2.5, 1]


def test_each_lap_of_a_loop_has_its_own_steps_and_lanes():
    @cuda.jit
    def kernel(out):
        for i in range(cuda.threadIdx.x):
            out[cuda.threadIdx.x] = i

    lanes = [step.lanes.tolist() for step in simt.trace(kernel[1, 3], np.zeros(3)).steps]
    assert lanes == [[0, 1, 2], [1, 2], [1, 2], [2], [2]]


def test_a_call_steps_into_the_function_whose_parameters_are_its_own():
    run = scenes.block_reduction()
    call = next(step for step in run.steps if step.text.startswith("outer, inner = locate"))
    inside, back = run.steps[call.number + 1 : call.number + 3]
    assert [(effect.function, effect.name) for effect in call.assignments] == [("locate", "row")]
    assert inside.source.filename.endswith("rows.py")
    assert [(effect.function, effect.name) for effect in back.assignments] == [
        ("best_of_share", "outer"),
        ("best_of_share", "inner"),
    ]


@pytest.mark.parametrize("schedule", SCHEDULES, ids=str)
def test_every_load_finds_what_the_recorded_stores_left(schedule):
    a, b = scenes.numbers(2, 16, 16)
    c = np.zeros_like(a)
    run = simt.trace(scenes.tiled_matmul[(2, 2), (8, 8)], c, a, b, schedule=schedule)
    assert run.complete and not run.findings
    memory = {"a": a.ravel(), "b": b.ravel(), "c": np.zeros(256), "a_tile": np.zeros(256), "b_tile": np.zeros(256)}
    for effect in (effect for step in run.steps for effect in step.accesses):
        cells = effect.cells + (effect.lanes // 64 * 64 if effect.array.space == "shared" else 0)
        if effect.action is Action.LOAD:
            assert np.array_equal(memory[effect.name][cells], effect.values)
        else:
            memory[effect.name][cells] = effect.values
    assert np.array_equal(memory["c"].reshape(16, 16), a @ b)
    assert np.array_equal(c, a @ b)


@pytest.mark.parametrize("schedule", SCHEDULES, ids=str)
def test_costs_do_not_depend_on_the_schedule_and_the_kernel_runs_once(schedule):
    out = cuda.to_device(np.zeros(96))
    run = simt.trace(count_up[2, 48], out, 3, schedule=schedule)
    assert out.copy_to_host().tolist() == [3] * 96
    assert run.costs == replace(simt.costs(count_up[2, 48], out, 3), roofline=None, occupancy=None)


def test_shuffles_name_their_senders_and_values_their_inputs():
    run = scenes.warp_reduction()
    step = next(step for step in run.steps if step.shuffles)
    (shuffle,), (total,), a = step.shuffles, step.assignments, scenes.numbers(32, below=10)
    assert shuffle.senders.tolist() == [*range(16, 32), *range(16, 32)]
    assert np.array_equal(shuffle.values, a[shuffle.senders])
    assert sources_of(run, total) == [("assign", "total"), ("shuffle", "shfl_down_sync")]


def test_inputs_differ_between_lanes_that_took_different_paths():
    @cuda.jit
    def kernel(out, a, b):
        t = cuda.threadIdx.x
        out[t] = 2 * (a[t] if t else b[t])

    run = simt.trace(kernel[1, 2], *np.zeros((3, 2)))
    store = run.steps[-1].accesses[-1]
    assert [sources_of(run, store, lane) for lane in (0, 1)] == [[("load", "b")], [("load", "a")]]


def test_a_shuffle_from_a_lane_that_exited_or_does_not_exist_is_undefined():
    @cuda.jit
    def kernel():
        t = cuda.threadIdx.x
        if t == 2:
            return
        cuda.shfl_down_sync(0xFFFFFFFF, t, 1)

    (shuffle,) = simt.trace(kernel[2, 5]).steps[-1].shuffles
    assert shuffle.lanes[shuffle.undefined].tolist() == [1, 4, 6, 9]


def test_atomics_give_the_old_values_and_the_new():
    @cuda.jit
    def kernel(total, tickets):
        tickets[cuda.threadIdx.x] = cuda.atomic.add(total, 0, 2)

    atomic, _ = simt.trace(kernel[1, 3], np.int32([10]), np.zeros(3)).steps[0].accesses
    assert (atomic.found.tolist(), atomic.values.tolist()) == ([10, 12, 14], [16, 16, 16])


def test_cells_are_those_of_the_argument_whatever_view_the_kernel_takes():
    @cuda.jit
    def kernel(a, points):
        t = cuda.threadIdx.x
        points[t].y = a[1, ::-1][t]

    a, points = (
        np.asfortranarray(np.arange(6.0).reshape(2, 3)),
        np.zeros(3, np.dtype([("x", "f4"), ("y", "f8")], align=True)),
    )
    load, store = simt.trace(kernel[1, 3], a, points).steps[1].accesses
    assert (load.name, a[load.indices].tolist()) == ("a", [5, 4, 3])
    assert (store.name, store.cells.tolist()) == ("points.y", [0, 1, 2])


def test_dynamic_shared_memory_appears_as_the_views_that_the_kernel_uses():
    shared = [(array.name, array.shape) for array in scenes.bitonic_sort().arrays if array.space == "shared"]
    assert shared == [("keys", (64,)), ("indices", (64,))]


@pytest.mark.parametrize("schedule", SCHEDULES, ids=str)
def test_the_sites_of_a_race_are_steps_that_touch_its_cell(schedule):
    @cuda.jit
    def kernel(a):
        t = cuda.threadIdx.x
        for lap in range(4):
            a[(t + lap // 2) % 64] += 1

    run = simt.trace(kernel[1, 64], np.zeros(64), schedule=schedule)
    (race,) = run.findings
    for site, number in zip(race.sites, run.site_steps[0], strict=True):
        accesses = run.steps[number].accesses
        assert any(race.index[0] in effect.cells[effect.lanes == site.thread.thread] for effect in accesses)


def test_a_race_has_a_replay_and_a_clean_run_has_none():
    runs = scenes.race().replay.runs
    outputs = [next(effect for effect in run.effects if effect.name == "out").values[0] for run in runs]
    assert outputs[0] != outputs[1]
    assert scenes.warp_reduction().replay is None


def test_a_launch_that_hangs_still_gives_its_steps():
    @cuda.jit
    def kernel(flag):
        while cuda.atomic.add(flag, 0, 0) == 0:
            pass

    run = simt.trace(kernel[1, 2], np.int32([0]))
    assert [finding.kind for finding in run.findings] == ["deadlock"]
    assert run.steps[0].text.startswith("while")


def test_the_blocks_that_findings_name_are_recorded_too(capsys):
    @cuda.jit
    def kernel(out):
        out[cuda.grid(1)] += 1
        if cuda.grid(1) == 0:
            print("once")

    out = np.zeros(299 * 256 + 3)
    run = simt.trace(kernel[300, 256], out)
    assert run.blocks == [0, 1, 2, 3, 299]
    assert 299 * 256 + 3 in run.steps[run.site_steps[0][0]].lanes
    assert "blocks 0-3, 299 of 300" in run.left_out[0]
    assert (out == 1).all() and capsys.readouterr().out == "once\n"
    assert run.arrays[0].kept.size < 2000


def test_blocks_are_chosen_by_number_or_by_index():
    run = simt.trace(count_up[(3, 2), 1], np.zeros(3), 0, blocks=[(1, 1), np.int64(0)])
    assert run.steps[0].lanes.tolist() == run.blocks == [0, 4]


def test_recording_stops_at_its_limits_and_the_launch_does_not(monkeypatch):
    out = np.zeros(32)
    run = simt.trace(count_up[1, 32], out, 100, max_steps=10)
    assert (len(run.steps), run.complete, out[0]) == (10, False, 100)
    assert "first 10 steps" in str(run)
    monkeypatch.setattr(recorder, "MAX_VALUES", 1000)
    run = simt.trace(count_up[1, 32], out, 100)
    assert not run.complete and sum(effect.lanes.size for effect in run.effects) < 1100


def test_a_fault_after_the_recording_stopped_has_no_step():
    @cuda.jit
    def kernel(out):
        for i in range(20):
            out[i] = 1

    assert simt.trace(kernel[1, 1], np.zeros(10), max_steps=6).site_steps == [(None,)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"blocks": [100]}, "no block 100"),
        ({"blocks": -1}, "no block -1"),
        ({"blocks": []}, "empty"),
        ({"blocks": ["a"]}, "by its number"),
        ({"blocks": range(10**12)}, "at most 16,384 threads"),
        ({"max_steps": 0}, "max_steps"),
        ({"schedule": "random"}, "simt.Random"),
    ],
)
def test_bad_options_are_refused_before_the_launch(options, message):
    with pytest.raises(ArgumentError, match=message):
        simt.trace(count_up[100, 1024], np.zeros(1), 1, **options)


def test_a_witness_does_not_promise_a_number_that_is_undefined():
    @cuda.jit
    def kernel(out):
        s = cuda.shared.array(65, np.float32)
        t = cuda.threadIdx.x
        s[t] = 0
        if t == 0:
            out[0] = s[63] + s[64]
            out[1] = s[63]

    found = simt.witness(kernel[1, 64], np.zeros(2))
    assert found.difference.startswith("out[1] is 0.0 with all threads in step, but undefined with")


def test_an_order_in_which_an_assertion_fails_is_a_witness():
    @cuda.jit(debug=True, opt=False)
    def kernel(flag):
        if cuda.threadIdx.x == 32:
            flag[0] = 1
        assert flag[0] == 1

    run = simt.trace(kernel[1, 64], np.zeros(1))
    assert "AssertionError" in run.replay.verdict
    assert [each.error is None for each in run.replay.runs] == [True, False]


def test_a_step_says_which_lanes_took_its_branch():
    @cuda.jit
    def kernel(out):
        t = cuda.threadIdx.x
        if t > 0 and not t > 2:
            out[t] = 1 if t > 1 else 2
        for _ in range(t // 3):
            out[t] = 3

    taken = [step.taken.tolist() for step in simt.trace(kernel[1, 4], np.zeros(4)).steps if step.taken is not None]
    assert taken == [[False, True, True, False], [False, False, False, True], [False]]


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda launch, a: launch.run([a], schedule="random"), "A schedule is simt.Lockstep"),
        (lambda launch, a: simt.witness(launch, a, tries="9"), "tries must be a whole number from 1 up"),
        (lambda launch, a: simt.witness(launch, a).trace(2), "which must be a whole number from 0 to 1"),
        (lambda launch, a: simt.trace(launch, a).text(threads=3), "threads must be a range"),
        (lambda launch, a: simt.tracing.Viewer(simt.trace(launch, a)), "takes a list"),
        (lambda launch, a: simt.tracing.Viewer([simt.trace(launch, a)], launch=1), "launch must be .* -1 to 0"),
    ],
)
def test_a_slip_in_an_option_is_named(slip, message):
    @cuda.jit
    def clash(a):
        a[0] = cuda.threadIdx.x

    with pytest.raises(simt.SimtError, match=message):
        slip(clash[2, 33], np.zeros(1))
