"""Tensor cores, inline PTX, asynchronous copies and clusters, held to what an H100 did: see modern/record.py."""

import functools
import json
from pathlib import Path

import numpy as np
import pytest

import simt
from simt.reports.findings import KernelFault
from tests.cpp.modern import counters, instructions, products, programs, record

H100 = json.loads((Path(__file__).parent / "modern" / "h100.json").read_text())
KERNELS = [(file, name) for file in programs.SOURCES for name in programs.needed_lines(file)]
NEEDED = [(file, name, line) for file, name in KERNELS for line in programs.needed_lines(file)[name]]
compiled = functools.cache(simt.cpp)


def simulated(source, schedule=None):
    def launch(name, grid, threads, *args):
        if "raised" in dir(compiled(source)):  # A flag that an earlier launch left up.
            compiled(source).raised = 0
        outcome = compiled(source)[name][grid, threads].run(args, schedule)
        if outcome.findings:
            raise KernelFault(name, *outcome)
        return [each for each in args if each.ndim][-1]

    return launch


def every(step, cases):
    """The others run only with the slow tests."""
    return [pytest.param(each, marks=[pytest.mark.slow] * bool(n % step), id=str(each)) for n, each in enumerate(cases)]


cases_of = functools.cache(lambda module: module.cases())


@pytest.mark.parametrize("name", every(5, cases_of(products)[1]))
def test_fragments_and_products_have_the_h100s_bits(name):
    source, inputs = cases_of(products)
    assert record.digest(record.product_output(simulated(source), name, inputs[name])) == H100["digests"][name]


@pytest.mark.parametrize("name", cases_of(instructions)[1])
def test_instructions_give_the_h100s_bits(name):
    source, groups = cases_of(instructions)
    outputs = record.instruction_outputs(simulated(source), name, groups[name])
    assert [form for form, row in outputs.items() if record.digest(row) != H100["digests"][form]] == []


@pytest.mark.parametrize("label", every(7, cases_of(counters)[1]))
def test_costs_are_nsight_computes(label):
    source, launches = cases_of(counters)
    name, cells = launches[label]
    total = simt.costs(compiled(source)[name][1, 32], cells, np.zeros(1024, np.uint32)).total
    assert [total.bank_conflicts, total.tensor_operations] == H100["counters"][label]


@pytest.mark.parametrize(("file", "name"), KERNELS)
def test_kernels_are_clean_and_give_the_h100s_bits(file, name):
    assert record.digest(programs.output(simulated(programs.SOURCES[file]), file, name)) == H100["digests"][name]


@pytest.mark.parametrize("schedule", every(3, [simt.WarpByWarp(reverse=True), simt.WarpByWarp(), simt.Random(1)]))
def test_the_order_of_the_threads_changes_nothing(schedule):
    launch = simulated(programs.SOURCES["teams"], schedule)
    for name in programs.needed_lines("teams"):
        assert record.digest(programs.output(launch, "teams", name)) == H100["digests"][name], name


@pytest.mark.parametrize("name", programs.needed_lines("products"))
def test_the_product_is_within_its_stated_rounding(name):
    a, b = programs.factors(n := 128).astype(np.float64)
    got = programs.output(simulated(programs.SOURCES["products"]), "products", name, n)
    assert (abs(got - a @ b) <= n / 16 * 21 * 2.0**-25 * (abs(a) @ abs(b))).all()


@functools.cache
def with_each_line_deleted(file):
    """One text, with a copy of the file for each needed line, so that it is compiled once."""
    lines = programs.SOURCES[file].replace('extern "C" ', "").splitlines()
    starts = [number for number, line in enumerate(lines) if line.startswith(("KERNEL", "__global__"))]
    copies = []
    for _, _, gone in filter(lambda each: each[0] == file, NEEDED):
        first, last = max(each for each in starts if each < gone), lines.index("}", gone)
        copies += [f"namespace without_{gone} {{", *lines[first:gone], *lines[gone + 1 : last + 1], "}"]
    return "\n".join([*lines, *copies])


@pytest.mark.parametrize("case", every(2, NEEDED))
def test_deleting_any_wait_or_barrier_is_reported(case):
    file, name, line = case
    with pytest.raises(KernelFault) as fault:
        programs.output(simulated(with_each_line_deleted(file)), file, f"without_{line}::{name}", n=128)
    assert {finding.kind for finding in fault.value.findings} <= {"race", "barrier", "uninitialized"}
