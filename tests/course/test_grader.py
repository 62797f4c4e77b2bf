"""The grader's own rules, on small puzzles made for the purpose."""

import textwrap

import numpy as np
import pytest

from simt.course import launches, stubs
from simt.course.answers import Answer, solution_of
from simt.course.authoring import NO_SHARED_MEMORY, Case, InPlace, Limit, Output, Puzzle, Scratch
from simt.course.catalog import Entry, find
from simt.course.grader import grade_answer
from simt.course.launches import calls_of

A = np.float32([5, 6, 7, 8])
COPY = Case(block=4, out=Output(4), a=A)


def report_on(body, case=COPY, spec=lambda a: a, cases=lambda rng: [], **fields):
    source = f"from simt import cuda\nimport numpy as np\n@cuda.jit\ndef k({', '.join(case.arguments)}):\n"
    source += textwrap.indent("i = cuda.grid(1)\n" + textwrap.dedent(body).strip(), "    ")
    entry = Entry("ch9_test", "p1_test")
    puzzle = Puzzle(title="", lesson="", task="", hints=[], stub={}, spec=spec, example=case, cases=cases, **fields)
    vars(entry).update(puzzle=puzzle, solution=source)
    return grade_answer(Answer.from_text(entry, source, "answer.py"), seed=0)


def test_a_wrong_cell_is_traced_to_its_thread_and_line():
    case = Case(grid=2, block=(2, 1), out=Output(4), a=A)
    message = report_on("if i > 0:\n    out[i] = a[i] + (i == 3)", case).message
    assert "differ in 2 of 4 cells" in message
    assert "out[0] should be 5.0 but no thread wrote it" in message
    assert "out[3] should be 8.0 but is 9.0: written by block 1, thread 1 (warp 0, lane 1) at line 7" in message


def test_the_smallest_failing_case_is_the_one_shown():
    def cases(rng):
        return [Case(block=size, out=Output(size), a=np.ones(size, np.float32)) for size in (64, 9, 2, 30)]

    assert "k[1, 9](out, a)" in report_on("out[i] = a[i] * (i < 8)", cases=cases).message


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_poison_does_not_pass_for_an_expected_nan(dtype):
    case = Case(block=1, out=Output(1, dtype), a=np.full(1, np.nan, dtype))
    assert report_on("out[i] = a[i]", case).passed
    assert not report_on("pass", case).passed


def test_masked_cells_may_hold_anything():
    def first_two(a):
        return np.ma.masked_array(a, [0, 0, 1, 1])

    assert report_on("if i < 2:\n    out[i] = a[i]", spec=first_two).passed
    assert not report_on("if i < 1:\n    out[i] = a[i]", spec=first_two).passed


def test_tolerance():
    assert report_on("out[i] = a[i] + np.float32(0.01)", tolerance=0.01).passed
    assert not report_on("out[i] = a[i] + np.float32(0.01)").passed


def test_an_answer_may_not_count_on_the_order_of_atomics():
    values = np.arange(64, dtype=np.float32)
    case = Case(block=64, out=Output(64), a=values, counter=Scratch(np.zeros(1, np.int32)))
    by_ticket = "out[cuda.atomic.add(counter, 0, 1)] = a[i]"
    assert "overtake" in report_on(by_ticket, case).message
    assert report_on(by_ticket, case, normalise=lambda out: np.sort(out)).passed


def test_a_judge_takes_the_place_of_the_spec():
    def judge(out, before):
        return None if (out > before["a"]).all() else "Not larger."

    assert report_on("out[i] = a[i] * 9", judge=judge).passed
    assert "Not larger." in report_on("out[i] = a[i]", judge=judge).message


def test_a_driver_s_launches_share_arrays_and_are_limited_one_by_one():
    def driver(kernels, a):
        kernels.k[1, 4](a)
        kernels.k[1, 2](a[2:])

    case = Case(a=InPlace(A))
    limit = Limit("total.global_stores", at_most=lambda threads: threads, why="")
    assert report_on("a[i] += 1", case, lambda a: a + np.array([1, 1, 2, 2]), driver=driver, limits=[limit]).passed
    wrong = report_on("a[i] += 1", case, lambda a: a + np.array([1, 1, 2, 3]), driver=driver)
    assert "a[3] should be 11.0 but is 10.0: written by block 0, thread 1 " in wrong.message


def test_a_limit_goes_by_what_ran_and_gives_its_reason():
    staged = "s = cuda.shared.array(4, np.float32)\ns[i] = a[i]\nout[i] = s[i]"
    assert NO_SHARED_MEMORY.why in report_on(staged, limits=[NO_SHARED_MEMORY]).message
    assert report_on("s = cuda.shared.array(4, np.float32)\nout[i] = a[i]", limits=[NO_SHARED_MEMORY]).passed


@pytest.mark.parametrize(
    ("bounds", "says"),
    [
        ({"at_least": 9}, "global loads: 8, but this case needs at least 9.\n  Why."),
        ({"at_least": 1, "at_most": 4}, "allows at most 4.\n  Line 7 has 8: out[i] = min(a[i], a[3])\n  Why."),
    ],
)
def test_a_breach_names_the_bound_that_it_broke_and_the_line_to_blame(bounds, says):
    limit = Limit("total.global_loads", why="Why.", **bounds)
    assert says in report_on("out[i] = 0\nout[i] = min(a[i], a[3])", limits=[limit]).message


def test_adding_to_an_output_is_told_apart_from_never_storing():
    assert "starts as garbage" in report_on("out[i] += a[i]").message
    assert "Nothing was stored" in report_on("out = a[i]").message
    partly = report_on("if i:\n    out[i] = a[i]").message
    assert "no thread wrote it" in partly and "Nothing was stored" not in partly and "garbage" not in partly


def edited(name, old, new):
    entry = find(name)
    assert old in entry.solution
    return grade_answer(Answer.from_text(entry, entry.solution.replace(old, new), "answer.py"), seed=0)


def test_advice_on_float64_waits_for_its_lesson():
    assert not edited("zip", "scale * x[i]", "1.0 * x[i] * 0.3").advice
    assert "float64-literal" in str(edited("float64", "np.float32(0.5)", "0.5"))


def test_parameters_in_another_order_are_pointed_out():
    assert "takes (a, out), but the grader passes (out, a)" in edited("map", "(out, a)", "(a, out)").message


def test_a_missing_kernel_is_not_blamed_on_a_case():
    report = edited("map", "def square", "def squares")
    assert report.message.startswith("There is no kernel called `square`") and report.seed is None


def test_a_failure_says_when_the_given_code_is_not_as_given():
    assert "the puzzle gives: `PRIME`" in edited("compare_and_swap", "PRIME = 1009", "PRIME = 1013").message
    assert "the puzzle gives" not in edited("compare_and_swap", "* factor", "+ factor").message


def test_advice_is_shown_and_fails_only_where_it_is_forbidden():
    report = report_on("out[i] = a[i - 4]")
    assert report.passed and "wrapped-index" in str(report)
    assert not report_on("out[i] = a[i - 4]", forbidden_advice=["wrapped-index"]).passed


def test_what_a_kernel_prints_is_shown_for_the_failing_case_only():
    def cases(rng):
        return [Case(block=100, out=Output(100), a=np.ones(100, np.float32))]

    message = report_on("print(a.size, i)\nout[i] = a[i] * (i < 8)", cases=cases).message
    assert "printed:\n  100 0\n" in message and message.endswith("100 63\n  ...")


def test_a_compile_error_is_a_failure_at_the_learner_s_line():
    assert "answer.py:6" in report_on("out[i] = missing").message


def test_the_gpu_gets_only_answers_that_pass_on_the_simulator_and_is_judged_too(monkeypatch):
    launched = []
    monkeypatch.setattr("simt.python.bridge.driver.card_name", lambda: "a mock card")
    monkeypatch.setattr(launches, "on_gpu", launched.append)  # A card that computes nothing.
    entry = find("guard")
    unguarded = Answer.from_text(entry, entry.solution.replace("if i < out.size", "if True"), "answer.py")
    assert not grade_answer(unguarded, gpu=True).passed and not launched
    assert "but not on a mock card" in grade_answer(solution_of(entry), gpu=True).message
    monkeypatch.setattr(launches, "on_gpu", lambda call: call.launch(*call.args))
    assert "on the simulator and on a mock card" in grade_answer(solution_of(entry), gpu=True).message


def test_recorded_calls_hold_the_arguments_from_before_the_launch():
    entry = find("zip")
    (call,) = calls_of(entry, solution_of(entry).load(), entry.puzzle.example)
    assert call.args[0].tolist() == [10, 20, 30, 40]


def test_a_stub_keeps_what_is_given_and_no_word_of_the_answer():
    solution = '"""Why."""\n\nPAD = 1\n\n\n@jit\ndef _secret():\n    pass\n\n\n'
    solution += "def k(\n    a,\n):\n    # The trick.\n    a[0] = 1\n"
    assert (
        stubs.make_stub(solution, {"PAD": "0", "k": ""}) == f"PAD = 0\n\n\ndef k(\n    a,\n):\n    {stubs.BLANK_BODY}\n"
    )
