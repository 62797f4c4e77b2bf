"""Letting a known finding through. It must neither stop its launch nor hide another."""

import numpy as np
import pytest

import simt
from simt import cuda
from simt.errors import SimtError
from simt.reports.rules import Rule, Rules
from simt.runtime import hooks


def left(launch, *args, ignore=(), warn=False):
    rules = Rules([*map(Rule.parse, ignore)], warn)
    return sorted((str(each.kind), each.array) for each in launch.run(args, rules=rules).findings)


@cuda.jit
def collide(a, b):
    a[0] = b[0] = cuda.threadIdx.x


@pytest.mark.parametrize(
    ("rule", "arrays"),
    [
        ("race", ""),
        ("Race:collide", ""),
        ("race:col*", ""),
        ("race:collide:a", "b"),
        ("race::b", "a"),
        ("race:other", "a"),  # Which is one bug, on both arrays.
        ("out-of-bounds", "a"),
    ],
)
def test_a_rule_covers_its_own_findings_only(rule, arrays):
    assert left(collide[1, 4], np.zeros(1), np.zeros(1), ignore=[rule]) == [("race", name) for name in arrays]


def test_a_cpp_kernel_is_named_with_or_without_its_namespace_and_template_arguments():
    rules = ["race:ops::sum<float>:a", "race:ops::sum", "race:sum:a"]
    assert all(Rule.parse(rule).covers("race", "ops::sum<float>", "a") for rule in rules)


@pytest.mark.parametrize(("rule", "words"), [("rase", "with race"), ("deadlock", "go on"), ("race:a:b:c", "parts")])
def test_a_bad_rule_is_refused(rule, words):
    with pytest.raises(SimtError, match=words):
        Rule.parse(rule)


def test_the_launch_runs_to_its_end_and_later_faults_are_found():
    @cuda.jit
    def long_after(out, a, late):
        unused = a[4]
        for _ in range(20_000):
            out[0] += 1
        out[1] = unused + late[4]

    out, short = np.zeros(2), np.zeros(4)
    assert left(long_after[1, 1], out, short, short.copy(), ignore=["out-of-bounds::a"]) == [("out-of-bounds", "late")]
    assert out[0] == 20_000


@pytest.mark.parametrize(("ignored", "other"), ["ab", "ba"])
def test_of_two_undefined_values_in_one_sum_the_other_is_reported(ignored, other):
    @cuda.jit
    def add(out, a, b):
        out[0] = a[0] + b[0]

    args = np.zeros(1), cuda.device_array(1), cuda.device_array(1)
    assert left(add[1, 1], *args, ignore=[f"uninitialized:add:{ignored}"]) == [("uninitialized", other)]


def test_a_comment_covers_its_line_with_no_tool_in_charge():
    @cuda.jit(device=True)
    def put(a, value):
        a[0] = value

    @cuda.jit
    def commented(a, b):
        a[0] = cuda.threadIdx.x  # simt: ignore[uninitialized, race]
        put(b, cuda.threadIdx.x)  # simt: ignore[race]

    @cuda.jit
    def other_kind(a):
        a[0] = cuda.threadIdx.x  # simt: ignore[out-of-bounds]

    commented[1, 4](np.zeros(1), np.zeros(1))
    assert commented[1, 4].run([np.zeros(1), np.zeros(1)]).findings, "the grader's way obeys no comment"
    with pytest.raises(simt.KernelFault):
        other_kind[1, 4](np.zeros(1))


def test_a_commented_access_does_not_stand_between_two_that_race():
    @cuda.jit
    def three(a, out):
        if cuda.threadIdx.x == 0:
            a[0] = 1
        if cuda.threadIdx.x == 1:
            a[0] = 2  # simt: ignore[race]
        if cuda.threadIdx.x == 2:
            out[0] = a[0]

    with pytest.raises(simt.KernelFault) as caught:
        three[1, 3](np.zeros(1), np.zeros(1))
    assert [site.thread.thread for site in caught.value.findings[0].sites] == [0, 2]


def test_an_ignored_race_leaves_the_other_orders_to_be_tried():
    @cuda.jit
    def hasty(noise, data, flag, out):
        noise[0] = cuda.grid(1)
        if cuda.blockIdx.x < 2:
            data[cuda.blockIdx.x] = 1
            cuda.threadfence()
            cuda.atomic.add(flag, 0, 1)
        else:
            while cuda.atomic.add(flag, 0, 0) < 1:
                pass
            cuda.threadfence()
            out[0] = data[0] + data[1]

    args = np.zeros(1), np.zeros(2), np.zeros(1, np.int32), np.zeros(1)
    assert left(hasty[3, 1], *args, ignore=["race::noise"]) == [("race", "data")]


def test_threads_go_on_from_different_barriers_and_from_a_mask_that_leaves_them_out():
    @cuda.jit
    def parted(out):
        t = cuda.threadIdx.x
        if t < 32:
            cuda.syncthreads()
        else:
            cuda.syncthreads()
        out[t] = cuda.shfl_sync(0xFFFF, t, 3)

    out = np.zeros(64)
    assert left(parted[1, 64], out, ignore=["barrier"]) == [("warp-sync", None)]
    assert left(parted[1, 64], out, ignore=["barrier", "warp-sync"]) == []
    assert out.tolist() == [3] * 32 + [35] * 32


def test_nothing_lets_a_deadlock_through():
    @cuda.jit
    def stuck(flag):
        while cuda.atomic.add(flag, 0, 0) == 0:  # simt: ignore[deadlock]
            pass

    assert left(stuck[1, 1], np.zeros(1, np.int32), ignore=["*"], warn=True) == [("deadlock", None)]


def test_a_race_of_streams_can_be_let_through():
    a = cuda.to_device(np.zeros(4))
    a.setitem(0, 2, stream=cuda.stream())
    a.copy_to_host(stream=cuda.stream())  # simt: ignore[race]
    with hooks.obeying(Rules([Rule.parse("race")])):
        a.setitem(0, 3, stream=cuda.stream())
    with pytest.raises(simt.KernelFault):
        a.copy_to_host(stream=cuda.stream())
    cuda.synchronize()


RACY = """
import numpy as np, pytest
from numba import cuda

@cuda.jit
def advance(row, previous, edge):
    i = cuda.grid(1)
    row[i] = previous[i] + 1  # simt: ignore[out-of-bounds]
    row[0] = edge

@pytest.mark.parametrize("trip", range(3))
def test_advance(trip):
    row = np.zeros(30)
    advance[3, 10](row, np.arange(30.0), -5.0)
    assert row[1] == 2

if __name__ == "__main__":
    import multiprocessing
    test_advance(0), test_advance(1)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(test_advance, [2])
"""
PYTEST = ("-m", "pytest", "-p", "no:cacheprovider")


def test_a_script_and_its_workers_obey_options_and_pyproject(python, tmp_path):
    (tmp_path / "pyproject.toml").write_bytes(b'\xef\xbb\xbf[tool.simt]\r\nignore = ["race:advance:row"]\r\n')
    done = python("-m", "simt", "run", "--ignore", "misaligned", "racy.py", racy=RACY)
    assert done.returncode == 0, done.stderr
    assert "ignored 1 finding, 2 times" in done.stderr and "Why" not in done.stderr
    assert "misaligned matched nothing" in done.stderr and "racy.py:7 matched nothing" in done.stderr


@pytest.mark.parametrize(
    ("table", "words"),
    [('ignore = "race"', "must be a list"), ("ignores = []", "no setting 'ignores'"), ("warn = ", "cannot be read")],
)
def test_a_bad_table_is_refused(tmp_path, table, words):
    from argparse import ArgumentParser

    from simt.dropin.options import add_options, settings_of

    add_options((parser := ArgumentParser()).add_argument, "--")
    (tmp_path / "pyproject.toml").write_text(f"[tool.simt]\n{table}\n")
    with pytest.raises(SimtError, match=words):
        settings_of(parser.parse_args([]), [tmp_path / "tests"])


def test_a_suite_shows_a_finding_once_with_its_tests_and_saves_their_pages(python, tmp_path):
    done = python(*PYTEST, "--simt", "--simt-ignore", "race:other", "--simt-pages=pages", test_it=RACY)
    failures, summary = done.stdout.split("short test summary")[0].split("simt faults")
    assert "3 failed" in done.stdout and failures.count("Why:") == summary.count("Why:") == 1
    assert "In 3 tests:\n    test_it.py::test_advance[0]" in summary and "checked 3 launches" in summary
    assert "the rule race:other matched nothing" in summary
    assert len(list((tmp_path / "pages").glob("test_it.py-test_advance-*.html"))) == 3


def test_a_suite_can_only_warn_in_another_order(python):
    done = python(*PYTEST, "--simt-warn", "--simt-seed", "7", test_it=RACY)
    assert done.returncode == 0 and done.stdout.count("Why:") == 1 and "seed 7" in done.stdout, done.stdout


def test_a_suite_that_launches_nothing_is_warned(python):
    assert "no kernel was launched" in python(*PYTEST, "--simt", test_it="def test_it(): pass").stdout


def test_comments_and_options_in_a_cpp_program(python, tmp_path):
    pytest.importorskip("ziglang")
    (tmp_path / "racy.cu").write_text(
        """__global__ void racy(int *a, int *b) {
            a[0] = threadIdx.x;  // simt: ignore[race]
            b[0] = threadIdx.x;
        }
        int main() {
            int *a, *b;
            cudaMalloc(&a, 4), cudaMalloc(&b, 4);
            racy<<<1, 4>>>(a, b);
            racy<<<1, 4000>>>(a, b);
        }"""
    )
    done = python("-m", "simt", "run", "--ignore", "race:racy:b", "--ignore", "api", "racy.cu")
    assert done.returncode == 0 and "ignored 3 findings" in done.stderr, done.stderr
