"""The host's side of a program: its errors, its crashes, and the memory that it shares with the device."""

import re
from pathlib import Path

import pytest

from simt import limits
from simt.cpp import system, toolchain
from simt.cpp.host.crashes import HostCrash
from simt.cpp.host.errors import Code

CASES = Path(__file__).with_name("host_cases.cu")
LINES = {line.rpartition("  // ")[2]: number for number, line in enumerate(CASES.read_text().splitlines(), 1)}


@pytest.mark.parametrize(
    ("case", "printed"),
    [
        ("constructor", "2 "),
        ("tested", "1 "),
        ("tested_by_caller", "1 "),
        ("asked_later", "1 "),
        ("waved_off", ""),
        ("assert_read", "0 710 "),
        ("trap_read", "719 "),
        ("both_read", "3 "),
        ("own_half", "15 "),
        ("variables", "7 6 "),
        ("event", "9 "),
        ("callback", "12 "),
        ("loaded_meanwhile", "10000 77 "),
        ("told", "4 "),
        ("registered", "8 42 "),
        ("boxes", "0 1 0 3 0 5 0 7 "),
        ("large", "0 "),
        ("configured", "6 3 "),
    ],
)
def test_clean(run_program, case, printed):
    ran = run_program(CASES, case)
    assert (ran.findings, ran.status, ran.out) == ([], 0, printed)


@pytest.mark.parametrize(
    ("case", "kind", "words"),
    [
        ("dropped", "api", "cudaMemcpy failed with cudaErrorInvalidValue.*64 bytes of the source, which has 32"),
        ("dropped_by_caller", "api", "cudaFree failed.*called from line"),
        ("never_used", "api", "cudaFree failed"),
        ("only_set", "api", "cudaFree failed"),
        ("launch_cleared", "api", "the launch of store failed.*0 threads"),
        ("assert_unread", "api", "the launch of insist failed with cudaErrorAssert"),
        ("timed_too_soon", "api", "cudaErrorNotReady.*cudaEventSynchronize"),
        ("device_read", "api", "reads through a device pointer.*byte 4.*allocated it"),
        ("device_in_libc", "api", "reads through a device pointer"),
        ("device_as_result", "api", "writes through a device pointer"),
        ("wrong_free", "api", "Free it with cudaFree"),
        ("freed", "api", "writes managed memory that was freed"),
        ("destroyed", "api", "stream was destroyed"),
        ("null_in_kernel", "out-of-bounds", "null pointer"),
        ("managed_read", "race", "host"),
        ("managed_write", "race", "host"),
        ("variable_read", "race", "host"),
        ("pinned_read", "race", "host"),
        ("saved_too_soon", "race", "cudaMemsetAsync writes"),
        ("nudged", "race", "host"),
        ("pinned_write", "race", "host"),
        ("callback_too_soon", "race", "host"),
        pytest.param(
            "other_half", "race", "host", marks=pytest.mark.skipif(not system.CAN_STEP, reason="no trap flag")
        ),
    ],
)
def test_faulty(run_program, case, kind, words):
    (finding,) = run_program(CASES, case).findings
    assert finding.kind == kind
    assert LINES[case] in finding.lines
    assert re.search(words, str(finding), re.DOTALL)


@pytest.mark.parametrize(
    ("case", "words"), [("null", "wrote through a null"), ("overflow", "stack overflowed"), ("host_assert", "abort")]
)
def test_a_crash_has_its_line_and_the_simulator_goes_on(run_program, capsys, case, words):
    with pytest.raises(HostCrash, match=words) as crash:
        run_program(CASES, case)
    assert crash.value.span.line == LINES[case]
    assert capsys.readouterr().out == ("kept\n" if case == "null" else "")
    assert run_program(CASES, "status").status == 7


@pytest.mark.skipif(not system.CAN_STEP, reason="no trap flag")
def test_a_callback_vouches_only_for_the_work_before_it(run_program):
    (finding,) = run_program(CASES, "told", "and reads on").findings
    assert LINES["told"] in finding.lines and finding.summary.startswith("the host and")


def test_a_program_that_gives_up_for_want_of_a_second_gpu_is_told_why(run_program):
    ran = run_program(CASES, "second_device")
    assert ran.status == 101 and "leaves out several GPUs" in ran.err


def test_arguments_reach_main(run_program):
    assert run_program(CASES, "arguments", "é b", "-o").out == "é b|-o"


def test_a_kernel_prints_when_the_host_waits_as_on_an_h100(run_program):
    ran = run_program(CASES, "order")
    assert ran.out == "host 1\nkernel 1\nhost 2\n"
    assert "cudaDeviceSynchronize" in ran.err and "kernel 2" in ran.err


def test_a_kernels_failure_sticks_as_on_an_h100(run_program):
    assert run_program(CASES, "null_in_kernel").out == "0 700 700 0 700 0 0 46 \n"


def test_a_loop_that_waits_for_a_failed_device_is_ended(run_program):
    assert [finding.kind for finding in run_program(CASES, "loop_on_dead_device").findings] == ["out-of-bounds"]


def table(name):
    rows = re.findall(r"^SIMT_\w+\((\w+), (.*)\)$", (toolchain.INCLUDE / "simt" / name).read_text(), re.MULTILINE)
    return {key: rest.split(", ") for key, rest in rows}


def test_the_headers_agree_with_the_simulator():
    errors, attributes = table("errors.def"), table("attributes.def")
    assert [int(errors[f"cudaError{code.name}"][0]) for code in Code] == list(Code)
    same = {
        "MaxThreadsPerBlock": limits.MAX_BLOCK_THREADS,
        "MaxSharedMemoryPerBlock": limits.MAX_DYNAMIC_SHARED_BYTES,
        "MaxSharedMemoryPerBlockOptin": limits.MAX_STATIC_SHARED_BYTES,
        "MaxSharedMemoryPerMultiprocessor": limits.SHARED_BYTES_PER_MULTIPROCESSOR,
        "ReservedSharedMemoryPerBlock": limits.SHARED_BYTES_RESERVED_PER_BLOCK,
        "MultiProcessorCount": limits.MULTIPROCESSORS,
        "MaxThreadsPerMultiProcessor": limits.THREADS_PER_MULTIPROCESSOR,
        "MaxBlocksPerMultiprocessor": limits.BLOCKS_PER_MULTIPROCESSOR,
    }
    assert {name: int(attributes[f"cudaDevAttr{name}"][1]) for name in same} == same


def test_every_declared_call_has_a_handler():
    declared = re.findall(r"^SIMT_CALL\((\w+)", (toolchain.INCLUDE / "simt/calls.def").read_text(), re.MULTILINE)
    from simt.cpp.host import session

    served = {name for part in vars(session).values() if isinstance(part, type) for name in vars(part)}
    assert len(declared) > 80 and set(declared) <= served
