"""Runs numba's own kernel tests on simt and counts the outcomes: python -m tests.numba_suite [MODULE ...]"""

import argparse
import sys
import unittest
from collections import Counter
from fnmatch import fnmatchcase

from simt.runtime import hooks
from tests.numba_suite import wheel
from tests.numba_suite.exceptions import EXCEPTIONS

STEP_LIMIT = 2_000_000


def attempt(test, raise_faults=True):
    """The test's status, and the traceback if it failed."""

    def launch(launch, args):
        outcome = launch.run(args, step_limit=STEP_LIMIT)
        return outcome if raise_faults else outcome._replace(findings=[])

    result = unittest.TestResult()
    with hooks.intercept(launch):
        unittest.TestSuite([test]).run(result)
    if problems := result.errors + result.failures:
        return "FAILED", problems[0][1]
    if result.unexpectedSuccesses:
        return "FAILED", "It passed, and numba expects it to fail."
    return "skipped by numba" if result.skipped else "passed", ""


def judge(name, test):
    """A listed test is excused only if it fails in the way that its reason says."""
    status, details = attempt(test)
    for reason, patterns in EXCEPTIONS.items():
        if any(fnmatchcase(name, pattern) for pattern in patterns):
            if status != "FAILED":
                return "FAILED", f"It no longer fails. Remove it from the list: {reason.text}"
            if not reason.shown_by(details):
                break
            if reason.real_fault and (unchecked := attempt(test, raise_faults=False))[0] != "passed":
                return unchecked
            return reason, details
    return status, details


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.numba_suite", description=__doc__)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help="such as warp_ops (default: all)")
    parser.add_argument("-k", default="", metavar="TEXT", help="only tests with this in their name")
    parser.add_argument("-v", action="store_true", help="show why each test that did not pass failed")
    args = parser.parse_args()
    if unknown := set(args.modules) - set(wheel.MODULES):
        parser.error(f"no module {', '.join(unknown)}; choose from {', '.join(wheel.MODULES)}")
    wheel.serve()
    counts = Counter()
    for module in args.modules or wheel.MODULES:
        for name, test in wheel.tests_in(module):
            if args.k in name:
                verdict, details = judge(name, test)
                counts[verdict] += 1
                print(f"{name}: {verdict}", flush=True)
                if args.v and details:
                    print(details)
    print("\n| Tests | Outcome |\n|---:|---|")
    for verdict in ("passed", "FAILED", "skipped by numba", *EXCEPTIONS):
        print(f"| {counts[verdict]} | {verdict} |")
    behavioural = counts["passed"] + counts["FAILED"] + sum(counts[why] for why in EXCEPTIONS if not why.excluded)
    print(f"\n{counts['passed']} of the {behavioural} tests that check behaviour pass; {counts.total()} tests in all.")
    return 1 if counts["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main())
