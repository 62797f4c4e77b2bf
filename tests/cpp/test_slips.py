"""What a beginner mistypes in C++, and what is said of it."""

from functools import cache

import numpy as np
import pytest

import simt
from simt.dropin.launches import Launcher
from simt.dropin.options import Settings
from simt.errors import CompileError

# A body, and the start of its advice's fix.
TYPOS = [
    ("out[n, t] = 1;", "Through a pointer"),
    ("AT(n, t) = 1;", "Through a pointer"),
    ("/* é */ out[t] = t & 1 == 0;", "Put the operation"),
    ("out[t] = !t & 1;", "Put the rest"),
    ("out[t] = n + (t > 0) ? 1 : 0;", "Put the choice"),
    ("if (0 <= t < n) out[t] = 1;", "Join two"),
    ("if (n = 0) out[t] = 1;", "Compare with"),
    ("out[t] == 1;", "Assign with"),
    ("if (t < n); out[t] = 1;", "Delete the"),
    ("if (threadIdx.x - 1 >= 0) out[t] = 1;", "Keep the number"),
    ("for (unsigned j = 2; j >= 0; --j) break;", "Keep the number"),
    ("out[t] = 2 ^ 8;", "For a power"),
    ("out[t] =+ 1;", "Write +="),
    ('if (!n) printf("%d", 1.5f);', "Use %d"),
    ("__syncwarp;", "Add ()"),
    ("out[t] = is_even(t);", "Put the operation"),
    ("if (threadIdx.x >= 0 && threadIdx.x < n) out[t] = 1;", None),
    ("while (n = n / 2) out[t] = 1 << n - 1;", None),
    ('LOG("%d", t); if (!n) printf("%d", sizeof(t));', None),
    ("for (int j = 0, k = 1; j < 2; ++j, ++k) out[t] = k;", None),
]
PRELUDE = """
#define AT(y, x) out[y, x]
#define LOG
__device__ bool is_even(int x) { return x & 1 == 0; }
"""


@cache
def kernels():
    bodies = [*(body for body, _ in TYPOS), "out[threadIdx.x - 1] = 1;", "out[t] = 1;"]
    template = "__global__ void k{}(int *out, int n) {{\n  int t = threadIdx.x;\n  {}\n}}\n"
    return simt.cpp(PRELUDE + "".join(template.format(*pair) for pair in enumerate(bodies)))


def run(number, cells=8, n=8):
    return kernels()[f"k{number}"][1, 8].run((np.zeros(cells, np.int32), n))


@pytest.mark.parametrize(("number", "body", "fix"), [(number, *each) for number, each in enumerate(TYPOS)])
def test_typo(number, body, fix):
    advice = run(number).advice
    assert [(each.kind, each.fix[: len(fix or "")]) for each in advice] == [("likely-typo", fix)] * bool(fix)
    if fix and "&" in body:
        assert (advice[0].sites[0].span.line_text.strip(), advice[0].sites[0].span.text in "&!") == (body, True)


def test_an_unsigned_index_below_zero_cannot_be_guarded():
    assert run(len(TYPOS)).findings[0].fix.startswith("An unsigned number has gone below 0")


@pytest.mark.parametrize(("n", "is_in_bytes"), [(8, True), (2, False)])
def test_a_size_in_elements_where_bytes_were_wanted(n, is_in_bytes):
    [finding] = run(len(TYPOS) + 1, cells=2, n=n).findings
    assert finding.summary == "index 2 is outside out, which has 2 elements"
    assert ("sizeof" in finding.fix) == is_in_bytes


def test_an_index_counts_whole_structs():
    module = simt.cpp("struct P { int x, y; }; __global__ void k(P *ps) { ps[threadIdx.x].y = 1; }")
    [finding] = module.k[1, 4].run((np.zeros(3, [("x", np.int32), ("y", np.int32)]),)).findings
    assert finding.summary == "index 3 is outside ps, which has 3 elements"


def test_a_tuple_as_a_launchs_shape(write, run_program):
    told = []
    with Launcher(Settings(), told.append).in_charge():
        run_program(write("shape.cu", "__global__ void k() {}\nint main() { k<<<1, (8, 16)>>>(); }"))
    [advice] = told
    assert "shape.cu:2" in advice and "Write dim3(8, 16)." in advice


def test_errors_keep_the_users_notes_and_lose_those_in_our_headers():
    with pytest.raises(CompileError) as caught:
        simt.cpp("""struct Pair { int a, b; };
            void helper() {}
            __global__ void k(float *out, Pair p) {
                __shfl_down_sync(~0u, p, 1); atomicAdd(out[0], 1.f); helper(); out[1 + threadIdx] = threadidx.x;
            }
            void launch(Pair p) { k(nullptr, p); }""")
    text = str(caught.value)
    assert ".h:" not in text and "__SIMT" not in text
    assert text.count("no known conversion from 'Pair'") == 1
    for words in ("the argument with &", "kernels.cu:2:18: note", "are __device__", ".z to threadIdx", "k<<<blocks"):
        assert words in text
