"""The last block to finish does the rest. That needs no other order, unless another block would fare differently."""

from itertools import product
from textwrap import indent

import numpy as np
import pytest

from simt import cuda
from simt.machine import machine
from simt.runtime import execution
from tests.checks.verdicts import one_schedule, zeros
from tests.loading import execute

pytestmark = one_schedule

KERNEL = """\
def kernel(out, parts, count):
    t, b, last = cuda.threadIdx.x, cuda.blockIdx.x, cuda.gridDim.x - 1
    ticket, note = cuda.shared.array(1, int32), cuda.shared.array(1, int32)
{before}
    cuda.syncthreads()
    if ticket[0] == last:
{after}
"""
DRAW, FENCE, MEET = "ticket[0] = cuda.atomic.add(count, 0, 1)", "cuda.threadfence()", "cuda.syncthreads()"
FIRST = "if t == 0:\n    parts[b] = b\n    "
SUM = "if t == 0: out[0] = parts[0] + parts[1] + parts[2] + parts[3]"

SOUND_HANDOVERS = {
    "one thread": f"if t == 0: parts[b] = b; {FENCE}; {DRAW}",
    "barrier, then fence": f"if t == 1: parts[b] = b\n{MEET}\nif t == 0: {FENCE}; {DRAW}",
    "fence, then barrier": f"if t == 1: parts[b] = b\n{FENCE}\n{MEET}\nif t == 0: {DRAW}",
    "a third thread fences": f"if t == 1: parts[b] = b\n{MEET}\nif t == 2: {FENCE}\n{MEET}\nif t == 0: {DRAW}",
}
LUCKY_HANDOVERS = {  # Each fails only in the last block, which is the one that needs no hand-off from itself.
    "no fence": f"{FIRST}if b < last: {FENCE}\n    {DRAW}",
    "a block's fence": f"{FIRST}cuda.threadfence_block()\n    if b < last: {FENCE}\n    {DRAW}",
    "no fence at the barrier": f"if t == 1: parts[b] = b\n{MEET}\nif t == 0 and b < last: {FENCE}\nif t == 0: {DRAW}",
    "another's fence": f"if t == 1: parts[b] = b\n{MEET}\nif t == (b == last): {FENCE}\nif t == 0: {DRAW}",
    "no barrier": f"if t == (b == last): parts[b] = b\n{FENCE}\nif t == 0: {DRAW}",
    "a store after the fence": f"{FIRST}{FENCE}\n    if b == last: parts[b] = 9\n    {DRAW}",
    "a store after the draw": f"{FIRST}{FENCE}\n    {DRAW}\n    if b == last: parts[b] = 9",
    "the first reads its own": f"{FIRST}{FENCE}\n    {DRAW}\n    if ticket[0] == 0: note[0] = parts[0]",
    "a count that comes early": f"{FIRST}if b == 0: cuda.atomic.add(count, 0, 0)\n    {FENCE}\n    {DRAW}",
}
LUCKY_RESTS = {  # Each fails only if the first block comes last.
    "by its number": ("pass", f"if b: {FENCE}\n{SUM}"),
    "by a note": ("if t == 0: note[0] = b", f"if note[0]: {FENCE}\n{SUM}"),
    "by a note on its way": ("if t == 0: note[0] = 1\nif t == b == 0: note[0] = 0", f"if note[0]: {FENCE}\n{SUM}"),
    "by a note taken down": (f"if t == 0: note[0] = b\n{MEET}\nfences = note[0]", f"if fences: {FENCE}\n{SUM}"),
    "by a later note": ("pass", f"if t == 0: note[0] = b\n{MEET}\nif note[0]: {FENCE}\n{SUM}"),
    "by an exit": ("if b == 0 and t == 3: return", f"if t == 3: {FENCE}\n{MEET}\n{SUM}"),
    "before the fence": ("pass", f"own = parts[3]\n{FENCE}\nif t == 0: out[0] = own + parts[0]"),
    "before its own fence": (
        "pass",
        f"if t == 0: {FENCE}\nif t == 1: note[0] = parts[3]\nif t == 0: out[0] = parts[0]",
    ),
    "by an exchange": ("if t == 0: cuda.atomic.exch(out, 0, b)", f"{FENCE}\nif t < 2 - out[0]: parts[0] = t + 5"),
    "by a guess": (
        "seen = out[0]\ncuda.atomic.cas(out, 0, seen, 1)",
        f"if not seen: {FENCE}\nif t == 0: parts[1] += parts[0]",
    ),
    "by an exchange, read atomically": (
        "if t == 0: cuda.atomic.exch(out, 0, b)",
        f"{FENCE}\nif t + parts[0] < 2 - cuda.atomic.add(out, 0, 0): parts[1] = t + 5",
    ),
    "by its way": (f"fences = True\nif b == 0:\n    fences = False\n    {MEET}", f"if fences: {FENCE}\n{SUM}"),
}


@pytest.fixture(params=[8, 16])
def judged(request, monkeypatch):
    """Gives the kinds of a kernel's findings, and how often it ran, in waves of two blocks or of all."""
    monkeypatch.setattr(machine, "WAVE_LANES", request.param)
    runs, usual = [], execution._run
    monkeypatch.setattr(execution, "_run", lambda *args: runs.append(args) or usual(*args))

    def judge(before, after):
        source = KERNEL.format(before=indent(before, " " * 4), after=indent(after, " " * 8))
        kernel = cuda.jit(execute(source, "last.py", {"cuda": cuda, "int32": np.int32})["kernel"])
        return [str(each.kind) for each in kernel[4, 4].run((zeros(1), zeros(4), zeros(1))).findings], len(runs)

    return judge


@pytest.mark.parametrize(("handover", "resets"), list(product(SOUND_HANDOVERS, [False, True])))
def test_a_sound_one_runs_once(handover, resets, judged):
    rest = f"{FENCE}\n{SUM}" + "\nif t == 0: count[0] = 0" * resets
    assert judged(SOUND_HANDOVERS[handover], rest) == ([], 1)


@pytest.mark.parametrize("handover", LUCKY_HANDOVERS)
def test_the_last_blocks_own_handover_counts(handover, judged):
    kinds, runs = judged(LUCKY_HANDOVERS[handover], f"{FENCE}\n{SUM}")
    assert kinds == ["race"] * (handover != "a count that comes early") and runs > 1


@pytest.mark.parametrize("judged", [16], indirect=True)
@pytest.mark.parametrize("rest", LUCKY_RESTS)
def test_what_another_block_would_do_counts(rest, judged):
    preparation, after = LUCKY_RESTS[rest]
    kinds, runs = judged(f"{preparation}\n{SOUND_HANDOVERS['one thread']}", after)
    assert kinds == ["race"] and runs > 1


@pytest.mark.parametrize("judged", [16], indirect=True)
@pytest.mark.parametrize(
    ("preparation", "tail"),
    [
        ("if b == last and t == 0: note[0] = 7", "note[0]"),
        (f"if b == last and t == 0: note[0] = 7\n{MEET}\ntail = note[0]", "tail"),
    ],
    ids=["in shared memory", "in a variable"],
)
def test_the_grids_last_block_is_not_the_last_to_finish(preparation, tail, judged):
    kinds, _ = judged(f"{preparation}\n{SOUND_HANDOVERS['one thread']}", f"{FENCE}\n{SUM} + {tail}")
    assert kinds == ["uninitialized"]


@pytest.mark.parametrize("judged", [16], indirect=True)
def test_a_race_in_shared_memory_that_only_the_first_block_would_have(judged):
    before = f"if b == 0 and t == 1: note[0] = 1\n{SOUND_HANDOVERS['one thread']}\n"
    before += "if t == 0 and ticket[0] == last: note[0] = 2"
    assert judged(before, f"{FENCE}\n{SUM}")[0] == ["race"]


@pytest.mark.parametrize("judged", [16], indirect=True)
def test_a_guess_before_the_draw_depends_on_the_order(judged):
    guess = "if t == 0:\n    seen = out[0]\n    cuda.atomic.cas(out, 0, seen, 1)\n    parts[b + 4 * seen] = b\n    "
    assert judged(f"{guess}{FENCE}\n    {DRAW}", f"{FENCE}\nif t == 0: out[0] = 9")[0] == ["out-of-bounds"]


@pytest.mark.parametrize("judged", [16], indirect=True)
@pytest.mark.parametrize(
    ("note", "kinds"), [("note[0] = 1", []), ("note[0] = 1; note[0] = b", ["race"])], ids=["constant", "its number"]
)
def test_a_note_made_just_before_the_draw(note, kinds, judged):
    found, runs = judged(f"{FIRST}{note}; {FENCE}; {DRAW}", f"if note[0]: {FENCE}\n{SUM}")
    assert (found, runs > 1) == (kinds, bool(kinds))


@pytest.mark.parametrize(("then", "runs_again"), [("pass", False), (FENCE, True)])
def test_the_last_block_may_read_atomically_if_that_acquires_nothing(then, runs_again, judged):
    before = f"cuda.atomic.max(out, 0, b)\n{FENCE}\n{MEET}\n{SOUND_HANDOVERS['one thread']}"
    kinds, runs = judged(before, f"{FENCE}\nif t == 0: parts[0] += cuda.atomic.add(out, 0, 0); {then}")
    assert (kinds, runs > 1) == ([], runs_again)
