"""`simt crosscheck`: the simulator against a GPU, or against a recording of one."""

import argparse
import pkgutil
from collections import Counter
from pathlib import Path

from tqdm import tqdm

from simt.course import measurements
from simt.course.cpp import choice
from simt.errors import NoGpuError, SimtError
from simt.gpu.recording import RECORDED, Case, Recording, Result, Status, check_destination, compare, measure
from simt.gpu.targets import GpuTarget, Target
from simt.python.bridge.driver import describe_gpu

# Each suite is a function that returns its cases, and has a recording of its own name.
SUITES = {
    "kernels": "simt.kernels.cases:cases",
    "solutions": "simt.course.agreement:cases",
    "cpp-solutions": "simt.course.agreement:cpp_cases",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--suite", choices=SUITES, help="only these cases (default: all)")
    parser.add_argument("--folder", type=Path, default=RECORDED, help="where recordings are kept (default: in simt)")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--gpu", action="store_true", help="fail without a GPU, instead of using the recording")
    source.add_argument("--record", action="store_true", help="run on the GPU, and replace the recording")
    source.add_argument("--replay", action="store_true", help="use the recording even if there is a GPU")


def execute(args: argparse.Namespace) -> int:
    gpu = None if args.replay else _find_gpu(required=args.gpu or args.record)
    tally: Counter[Status] = Counter()
    suites = [args.suite] if args.suite else [suite for suite in SUITES if _can_run(suite)]
    for suite in suites if args.record else ():
        check_destination(args.folder / f"{suite}.json")
    for suite in suites:
        cases, path = pkgutil.resolve_name(SUITES[suite])(), args.folder / f"{suite}.json"
        # The simulator goes first, so that a kernel with a fault never reaches the GPU.
        simulated = _measure_all(cases, Target(), "simulator")
        if gpu:
            recording = Recording(describe_gpu(), _measure_all(cases, gpu, "GPU"))
            print(f"{suite}: the simulator against the {recording}")
        else:
            recording = Recording.load(path)
            print(f"{suite}: the simulator against a RECORDING of the {recording}")
        if args.record:
            recording.save(path)
            print(f"Recorded in {path}")
        for case in cases:
            status = compare(simulated[case.name], recording.results.get(case.name), case.unordered)
            tally[status] += 1
            print(f"  {status if status.agrees else status.upper():18}  {case.name}")
        if args.record and suite.endswith("solutions"):
            cpp = suite.startswith("cpp")
            measurements.record(args.folder, cpp)
            print(f"Recorded the figures that lessons show in {measurements.file_in(args.folder, cpp)}")

    agreeing = sum(count for status, count in tally.items() if status.agrees)
    print(f"{agreeing} of {tally.total()} agree: {', '.join(f'{count} {status}' for status, count in tally.items())}.")
    if tally[Status.STALE] or tally[Status.MISSING]:
        print("A kernel or its input is newer than the recording. With a GPU, run: simt crosscheck --record")
    return int(agreeing < tally.total())


def _can_run(suite: str) -> bool:
    try:
        if suite.startswith("cpp"):
            choice.require_compiler()
    except SimtError as error:
        print(f"{suite}: left out. {error}")
        return False
    return True


def _find_gpu(required: bool) -> GpuTarget | None:
    try:
        return GpuTarget()
    except NoGpuError as error:
        if required:
            raise
        print(f"Nothing will run on a GPU. {error}\n")
        return None


def _measure_all(cases: list[Case], target: Target, machine: str) -> dict[str, Result]:
    return {case.name: measure(case, target) for case in tqdm(cases, machine, unit="case", leave=False, disable=None)}
