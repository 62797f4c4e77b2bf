"""`simt demo`: two of simt's kernels, stepped in the terminal. Every number shown is read from their traces."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator

import numpy as np

from simt.kernels import reduction, sort
from simt.limits import WARP_SIZE
from simt.tracing import Action, Effect, Trace, trace

DIGITS = [3, 1, 4, 1, 5, 2, 6, 5, 3, 5, 8, 0, 7, 3, 2, 3, 8, 4, 6, 2, 6, 4, 9, 3, 8, 3, 2, 7, 5, 0, 2, 8]
KEYS = [52, 17, 88, 34, 71, 95, 23, 46]
_MARGIN, _CODE_WIDTH = 14, 78  # Everything fits in 80 columns.
_IN_ASCII = str.maketrans("┌─┬┴┘↔·", ".-.''x.")
_BOLD, _DIM, _CYAN, _GREEN, _RED = "1", "2", "1;36", "1;32", "1;31"


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no options."""


def execute(args: argparse.Namespace) -> int:
    passed = [show_reduction(np.array(DIGITS, np.float32)), show_sort(np.array(KEYS, np.float32))]
    print(_styled("Next", _BOLD))
    print("  simt lab                          learn to write kernels, by puzzles")
    print("  simt trace script.py -o run.html  step through your own in a browser")
    return 0 if all(passed) else 1


# ---- the reduction


def show_reduction(a: np.ndarray) -> bool:
    value, index = np.zeros(1, a.dtype), np.zeros(1, np.int32)
    launch = reduction.warp_reduction[1, WARP_SIZE]
    run = trace(launch, a.reshape(1, -1, 1), value, index, reduction.worst_value(a.dtype, largest=True), True)
    shuffles = [effect for effect in run.effects if effect.action is Action.SHUFFLE]
    rounds = [effect for effect in shuffles if effect.span == shuffles[0].span]

    print(_styled(f"\nA warp of {WARP_SIZE} lanes finds the largest of {a.size} numbers\n", _BOLD))
    _quote(rounds[0], before=1, after=3)
    print(_styled(_row("lane", (f"{lane:<8}" for lane in range(0, WARP_SIZE, 4))), _DIM))
    held = _first(run, Action.LOAD, "a")
    print(_row(f"step {_step_of(run, held)}", (f"{number:.0f} " for number in _values(held))))
    for shuffle in rounds:
        before, held = held, _first(run, Action.ASSIGN, "best[0]", after=shuffle)
        assert shuffle.senders is not None
        distance = int(shuffle.senders[0])
        wires = _drawn("┌" + "─┬" * (distance - 1) + "─┴" * (distance - 1) + "─┘")
        print(_styled(_row(f"distance {distance}", [wires]), _DIM))
        pairs = zip(_values(held)[:distance], _values(before), strict=False)
        print(_row(f"step {_step_of(run, held)}", (_cell(new, new != old, 1) for new, old in pairs)))
    print("\n  Each lane takes the value of the lane `distance` to its right, and keeps the")
    print("  larger. All of them do so; shown are those that lane 0 will hear from.")
    right = (value[0], index[0]) == (a.max(), a.argmax())
    return _verdict(run, right, f"the largest is {value[0]:.0f}, at index {index[0]}")


# ---- the sort


def show_sort(a: np.ndarray) -> bool:
    rows, lanes = a.reshape(1, -1, 1), a.size // 2
    keys, indices = np.zeros_like(rows), np.zeros(rows.shape, np.int32)
    launch = sort.sort_short_rows[1, lanes, 0, a.size * sort.SHARED_BYTES_PER_ELEMENT]
    run = trace(launch, rows, keys, indices, False)

    print(_styled(f"{lanes} lanes sort {a.size} numbers in shared memory, with a bitonic network\n", _BOLD))
    _quote(_first(run, Action.WAIT, "barrier"), before=1, after=2)
    heading = [*(f"{f'lane {lane}':<9}" for lane in range(lanes)), "  shared memory"]
    print(_styled(_row("step distance", heading), _DIM))
    print(_row("", [" " * (9 * lanes + 2), *(_cell(key, False, 2) for key in a)]))
    for left, right, before, after in _comparisons(run, a.size):
        step, ones, others = _step_of(run, right), _cells(left), _cells(right)
        swaps = before[ones] != after[ones]
        pairs = (
            _styled(f"{one:2.0f} {_drawn('↔' if swap else '·')} {other:<2.0f}  ", _CYAN if swap else _DIM)
            for one, other, swap in zip(before[ones], before[others], swaps, strict=True)
        )
        memory = (_cell(new, new != old, 2) for new, old in zip(after, before, strict=True))
        print(_row(f"{step:>4} {others[0] - ones[0]:>8}", [*pairs, "  ", *memory]))
    print(_drawn("\n  After each barrier a lane compares two cells, and may swap them (↔). Sorted"))
    print("  runs of 2, rising and falling by turns, merge into runs of 4, then of 8.")
    right_keys = np.array_equal(keys.ravel(), np.sort(a)) and np.array_equal(a[indices.ravel()], np.sort(a))
    return _verdict(run, right_keys, " ".join(f"{key:.0f}" for key in keys.flat))


def _comparisons(run: Trace, size: int) -> Iterator[tuple[Effect, Effect, np.ndarray, np.ndarray]]:
    """For each stage of the network: its two stores, and the shared keys before and after them."""
    accesses = [effect for effect in run.effects if effect.name == "keys" and effect.array is not None]
    in_network = [effect for effect in accesses if effect.span.source is sort.order_pair.source]
    for start in range(0, len(in_network), 4):
        stage, (before, after) = in_network[start : start + 4], np.zeros((2, size))
        for access in stage:
            (before if access.action is Action.LOAD else after)[access.cells] = access.values
        yield stage[-2], stage[-1], before, after


# ---- reading a trace


def _first(run: Trace, action: Action, name: str, after: Effect | None = None) -> Effect:
    later = run.effects[run.effects.index(after) :] if after else run.effects
    return next(effect for effect in later if effect.action is action and effect.name == name)


def _step_of(run: Trace, effect: Effect) -> int:
    return next(step.number for step in run.steps if effect in step.effects)


def _values(effect: Effect) -> np.ndarray:
    return np.asarray(effect.values)


def _cells(effect: Effect) -> np.ndarray:
    return np.asarray(effect.cells)


# ---- printing


def _quote(effect: Effect, before: int, after: int) -> None:
    """The lines around an effect, without their comments."""
    source, at = effect.span.source, effect.span.line - effect.span.source.first_line
    lines = source.lines[at - before : at + after + 1]
    indent = len(lines[0]) - len(lines[0].lstrip())
    for line in lines:
        code = line[indent:].partition("#")[0].rstrip()
        print(f"  {code if len(code) <= _CODE_WIDTH else code[: _CODE_WIDTH - 6].rpartition(',')[0] + ', ...)'}")
    print()


def _verdict(run: Trace, right: bool, result: str) -> bool:
    passed = right and not run.findings
    mark = _styled("PASS", _GREEN) if passed else _styled("FAIL", _RED)
    faults = ", ".join(finding.kind for finding in run.findings) or "no faults"
    print(f"\n  {mark}  {result}, {'as NumPy says' if right else 'but NumPy disagrees'}; {faults}\n")
    return passed


def _row(label: str, cells: Iterable[str]) -> str:
    return f"  {label:<{_MARGIN}}{''.join(cells)}".rstrip()


def _cell(number: float, changed: bool, width: int) -> str:
    text = f"{number:{width}.0f}"
    return f"{_styled(text, _CYAN) if changed else text} "


def _drawn(text: str) -> str:
    """On Windows, a pipe or a file takes the local code page, and its reader may well assume another."""
    is_unicode = (sys.stdout.encoding or "utf").lower().startswith("utf")
    return text if is_unicode else text.translate(_IN_ASCII)


def _styled(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text
