"""The CPU time of grading each solution, compilation included: `python benchmarks/grading.py [--cpp]`.

Exits 1 if the median puzzle takes 0.5 s or more, or the slowest 3 s or more.
"""

import os
import statistics
import sys
import time
import uuid

from simt.course import catalog
from simt.course.answers import Answer
from simt.course.grader import grade_answer

SEEDS = (0, 1, 2)
MEDIAN_TARGET, SLOWEST_TARGET = 0.5, 3.0


def cpu_seconds() -> float:
    children = os.times()
    return time.process_time() + children.children_user + children.children_system


def seconds_to_grade(entry: catalog.Entry, seed: int) -> float:
    edit = f"{'//' if entry.is_cpp else '#'} {uuid.uuid4()}"  # Or clang's last result would be used again.
    answer = Answer.from_text(entry, f"{entry.solution}{edit}\n", entry.path.name)
    started = cpu_seconds()
    report = grade_answer(answer, seed)
    if not report.passed:
        sys.exit(str(report))
    return cpu_seconds() - started


def main() -> int:
    times = {}
    for entry in catalog.entries(cpp="--cpp" in sys.argv):
        times[entry.name] = statistics.median(seconds_to_grade(entry, seed) for seed in SEEDS)
        print(f"{entry.number:<5}{entry.name:<28}{times[entry.name]:7.3f} s", flush=True)
    median, slowest = statistics.median(times.values()), max(times, key=times.__getitem__)
    print(f"\n{len(times)} puzzles: median {median:.3f} s, slowest {times[slowest]:.3f} s ({slowest})")
    return 0 if median < MEDIAN_TARGET and times[slowest] < SLOWEST_TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
