"""The grading of host functions: answers that go badly wrong, and what a notebook shows of them."""

import re
import sys

import pytest

from simt import course
from simt.course import agreement, catalog, stubs
from simt.course.answers import Answer
from simt.course.grader import grade_answer
from simt.gpu.recording import measure
from simt.gpu.targets import Target
from simt.runtime.device import DEVICE

COPIES = catalog.find("copies")
HOST_CALL = re.compile(r"cuda(\w+Synchronize|StreamWaitEvent|EventRecord|Free\w*|\w+Destroy)\([^;]*\);")


def in_cpp(name):
    pytest.importorskip("ziglang")
    return catalog.find(name).written_in(cpp=True)


def report_on(entry, source):
    return grade_answer(Answer.from_text(entry, source, f"mine/answer{entry.path.suffix}"), 0)


def printed_by(call, name, source, capsys):
    namespace = Answer.from_text(catalog.find(name), source, "answer.py").load()
    namespace.update(__name__="__main__", course=course)
    exec(f"course.{call}({name!r})", namespace)
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("while True: pass  # HERE", "never ends"),
        ("while True: cuda.synchronize()  # HERE", "500 calls"),
        ("out[0] = 1 / 0  # HERE", "ZeroDivisionError"),
        ("raise SystemExit  # HERE", "SystemExit"),
        ("run_rounds(out, a, rounds)  # HERE", "RecursionError"),
        ("cuda.to_device(a).copy_to_host(out[1:])  # HERE", "incompatible shape"),
    ],
)
def test_an_endless_or_crashing_function_fails_at_its_line(body, says):
    tracer, observers = sys.gettrace(), list(DEVICE.observers)
    report = report_on(COPIES, stubs.rewrite(COPIES.solution, "run_rounds", body))
    assert not report.passed and says in report.message and "# HERE" in report.message, str(report)
    assert sys.gettrace() is tracer and DEVICE.observers == observers and not DEVICE.has_pending_work


def test_a_fault_that_is_caught_still_fails():
    launch = "try:\n        add_next[1, 128](spare[:1], current)\n    except Exception:\n        pass\n    for _ in"
    assert "out-of-bounds" in report_on(COPIES, COPIES.solution.replace("for _ in", launch)).message


def test_a_host_function_must_be_a_plain_one():
    assert "plain function" in report_on(COPIES, COPIES.solution.replace("def run", "@cuda.jit\ndef run")).message
    assert "no function called" in report_on(COPIES, COPIES.solution.replace("def run", "def ran")).message


def test_only_the_example_s_prints_are_shown(capsys):
    report = report_on(COPIES, COPIES.solution.replace("    for _ in", "    print('cells:', a.size)\n    for _ in"))
    assert report.passed and report.message.endswith("Your code printed:\n  cells: 5") and not capsys.readouterr().out


def test_the_timeline_shows_what_may_overlap(capsys):
    entry = catalog.find("overlap")
    before, after = (printed_by("show", "overlap", source, capsys) for source in (entry.stub, entry.solution))
    assert re.findall(r"\[(\w+) :\d+\]", before) == ["in", "run", "out"] * 4 and before.startswith("default")
    starts = [line.index("[") for line in after.splitlines()[:3]]
    assert starts[0] < starts[1] < starts[2] and after.splitlines()[0].count("[") == 6


def test_a_notebook_s_calls(capsys):
    race = catalog.find("stream_race")
    assert "not started" in printed_by(
        "check", "stream_race", race.stub.replace("import cuda", "import cuda  # Hm"), capsys
    )
    assert "stream 2 and stream 1 use row[0], and neither waits" in printed_by("show", "stream_race", race.stub, capsys)
    assert "Mend this first" in printed_by("crosscheck", "stream_race", race.stub, capsys)
    assert "Time runs" in printed_by("check", "stream_race", race.stub.replace("outward.sync", "inward.sync"), capsys)
    assert re.search(r"launches +7\n +copies in +1\n", printed_by("costs", "copies", COPIES.solution, capsys))


def test_a_recording_goes_stale_with_the_host_code_but_not_with_its_comments():
    def fingerprint(old, new):
        namespace = Answer.from_text(COPIES, COPIES.solution.replace(old, new), "answer.py").load()
        return measure(agreement.case_of(COPIES, namespace), Target()).fingerprint

    assert fingerprint("", "") == fingerprint("(out)", "(out)  # Done.") != fingerprint("(out)", "(out, 0)")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "says"),
    [
        ("while (true) {}", "never ends"),
        ("while (true) cudaDeviceSynchronize();", "500 calls"),
        ("*(volatile int *)0 = 1;", "null pointer"),
        ("cudaStreamSynchronize((cudaStream_t)out);", "never created"),
        ("add_next<<<1, 2000>>>(out, a, n); return;", "never read the error"),
    ],
)
def test_an_endless_or_crashing_function_in_cpp_fails_at_its_line(statement, says):
    entry = in_cpp("copies")
    report = report_on(entry, entry.solution.replace("    int blocks", f"    {statement}  // HERE\n    int blocks"))
    assert not report.passed and says in report.message and "// HERE" in report.message, str(report)
    assert " mine/answer.cu:" in report.message


@pytest.mark.slow
def test_a_function_in_cpp_that_ends_the_program_fails_with_what_it_printed():
    entry = in_cpp("copies")
    leave = '    printf("%d\\n", n); if (n == 20) exit(0);\n    int blocks'
    message = report_on(entry, "#include <stdio.h>\n" + entry.solution.replace("    int blocks", leave)).message
    assert "did not return" in message and message.endswith("printed:\n  20")


@pytest.mark.slow
@pytest.mark.parametrize("name", [entry.name for entry in catalog.entries(cpp=True) if entry.definition.host])
def test_no_wait_event_or_release_can_be_deleted_in_cpp(name):
    entry = in_cpp(name)
    calls = list(HOST_CALL.finditer(entry.solution))
    assert calls
    for call in calls:
        report = report_on(entry, f"{entry.solution[: call.start()]};{entry.solution[call.end() :]}")
        assert not report.passed and report.failed_launch is not None, f"{call[0]}\n{report}"
