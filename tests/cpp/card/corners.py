"""Every operator, conversion and library function, each on the values at which arithmetic goes wrong."""

import random
import re
from itertools import product

import numpy as np

from tests.cpp.card.trials import Batch, Trial

PREAMBLE = """\
#include <cmath>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
typedef float f32; typedef double f64;
"""
INTEGERS = ("i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64")
MODES = ("rn", "rz", "rd", "ru")
SMALL = {"half": "__half", "bfloat16": "__nv_bfloat16"}  # They travel as floats, which hold them exactly.
WHOLES = {"int": "i32", "uint": "u32", "ll": "i64", "ull": "u64"}
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
EXACT_LANES, ROUNDED_LANES = 1024, 64
# Values at which NVIDIA's library and the simulator are known to differ.
FAR_CORNERS = {
    r"r?hypot|rnorm": lambda x: 1e38 < abs(x) < np.inf,
    r"erfcinv\(": lambda x: 0 < abs(x) < 1e-320,
    r"jn": lambda x: isinstance(x, float) and abs(x) < 1e-37,  # The card gives a NaN.
}


def words(text):
    return text.split()


def dtype_of(name):
    return np.dtype(np.float32 if name in SMALL else f"{name[0]}{int(name[1:]) // 8}")


def corner_values(name):
    dtype = dtype_of(name)
    if dtype.kind != "f":
        top = 8 * dtype.itemsize
        edges = [0, 1, 2, 3, 7, 31, 32, 33, 63, 64, 65, 256, 2**24 + 1, 2**32, 65519, 65520, -1, -2, -7, -32]
        return [each % 2**top for each in (*edges, 2 ** (top - 1), 2 ** (top - 1) - 1, 0x80FF7F01, 0x7FFF8000)]
    limits = np.finfo(np.float16 if name == "half" else dtype)
    least = 2.0**-133 if name == "bfloat16" else limits.smallest_subnormal
    edges = [0.0, 1, 0.5, 2.5, 0.1, 300, 65520, 2.0**31, 2.0**63, least, limits.smallest_normal, limits.max, np.inf]
    return [sign * float(each) for sign in (1, -1) for each in edges] + [np.nan]


def random_value(rng, name):
    dtype = dtype_of(name)
    if dtype.kind != "f":
        return rng.choice((1, 1, -1)) * rng.getrandbits(rng.choice((5, 12, 32, 64))) % 256**dtype.itemsize
    return rng.uniform(-1, 1) * 2.0 ** rng.choice((0, 0, 2, 2, 5, rng.randint(-26, 17), rng.randint(-150, 66)))


def as_array(values, name):
    dtype = dtype_of(name)
    if dtype.kind != "f":
        return np.array(values, f"u{dtype.itemsize}").view(dtype)
    with np.errstate(over="ignore"):
        array = np.array(values, np.float16 if name == "half" else dtype).astype(dtype)
    return (array.view(np.uint32) & 0xFFFF0000).view(dtype) if name == "bfloat16" else array


def trial(expression, result, *params, rounds=False):
    """The parameters are a, b and c. `whole` and `real` are there for a function to store a second result in."""
    signs = {"<": "lt", ">": "gt", "=": "eq", "!": "not", "+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem"}
    signs |= {"&": "and", "|": "or", "^": "xor", "~": "flip"}
    name = "_".join([result, *params, *(signs.get(w, w) for w in re.findall(r"\w+|[^\w\s(),.:?]", expression))])
    rng, lanes = random.Random(name), ROUNDED_LANES if rounds else EXACT_LANES
    rows = list(product(*map(corner_values, params)))
    if far := next((each for pattern, each in FAR_CORNERS.items() if re.match(pattern, expression)), None):
        rows = [row for row in rows if not any(map(far, row))]
    rows = rng.sample(rows, min(len(rows), 3 * lanes // 4))
    rows += [[random_value(rng, each) for each in params] for _ in range(lanes - len(rows))]
    stored = {each: "f32" if each in SMALL else each for each in (result, *params)}
    named = list(zip("abc", params, strict=False))
    source = (
        f'extern "C" __global__ void {name}({stored[result]} *out, '
        + ", ".join(f"const {stored[each]} *{letter}s" for letter, each in named)
        + f") {{\n  int whole; {stored[params[0]]} real;\n"
        + "".join(f"  {SMALL.get(each, each)} {letter} = {letter}s[threadIdx.x];\n" for letter, each in named)
        + f"  out[threadIdx.x] = {expression};\n}}\n"
    )
    inputs = [as_array(column, each) for column, each in zip(zip(*rows, strict=True), params, strict=True)]
    return Trial(name, source, 1, lanes, [np.zeros(lanes, dtype_of(result))], inputs, rounds)


def call(function, result, *params, rounds=False):
    return trial(f"{function}({', '.join('abc'[: len(params)])})", result, *params, rounds=rounds)


def operators():
    """With what C++ leaves undefined, where the card's answer is still one that users meet."""
    for whole in INTEGERS:
        for sign in ("/", "%", "<<", ">>", "*", "<"):
            # nvcc divides narrow unsigned numbers in 16 bits, so only so many bits of a quotient by 0 are the same.
            is_promoted = whole[1:] in ("8", "16") and not (whole[0] == "u" and sign in "/%")
            yield trial(f"a {sign} b", "i64" if is_promoted else whole, whole, whole)
    for real in ("f32", "f64"):
        yield from (trial(f"a {sign} b", real, real, real) for sign in "+-*/")
        yield from (trial(f"a {sign} b", "i32", real, real) for sign in COMPARISONS)
        yield from (trial("a", whole, real) for whole in INTEGERS)
        yield from (trial("a", real, source) for source in (*INTEGERS, "f32", "f64"))
        yield trial("bool(a)", "i32", real)
    for first, second in (("i32", "u32"), ("u64", "i64"), ("i32", "i32"), ("f32", "f32"), ("f32", "f64")):
        yield from (call(name, "f64" if first == "f32" else "i64", first, second) for name in ("min", "max"))


def integer_intrinsics():
    for u, word, wide in (("", "i32", "i64"), ("u", "u32", "u64")):
        yield from (call(f"__{u}{name}", word, word, word) for name in ("mul24", "mulhi", "hadd", "rhadd"))
        yield call(f"__{u}mul64hi", wide, wide, wide)
        yield call(f"__{u}sad", "u32", word, word, "u32")
        yield from (call(f"__{name}", word, word, word, word) for name in ("dp4a", "dp2a_lo", "dp2a_hi"))
    for ll, word in (("", "u32"), ("ll", "u64")):
        yield from (call(f"__{name}{ll}", word, word) for name in ("brev", "popc", "clz", "ffs"))
        yield call(f"{ll}abs", word, f"i{word[1:]}")
    for name in ("byte_perm", "funnelshift_l", "funnelshift_r", "funnelshift_lc", "funnelshift_rc"):
        yield call(f"__{name}", "u32", "u32", "u32", "u32")
    yield trial("__fns(a, b & 31, c % 33)", "u32", "u32", "u32", "i32")
    tests = [f"{how}{test}" for how in ("cmp", "set") for test in words("eq ne lts ltu les leu gts gtu ges geu")]
    pairs = words("add addss addus sub subss subus haddu absdiffs absdiffu avgs avgu sads sadu maxs maxu mins minu")
    for count in "24":
        yield from (call(f"__v{name}{count}", "u32", "u32") for name in ("abs", "absss", "neg", "negss"))
        yield from (call(f"__v{name}{count}", "u32", "u32", "u32") for name in (*pairs, *tests))


def rounding_modes():
    for mode in MODES:
        for letter, name, real in (("f", "float", "f32"), ("d", "double", "f64")):
            yield from (call(f"__{letter}{op}_{mode}", real, real, real) for op in ("add", "sub", "mul", "div"))
            yield from (call(f"__{letter}{op}_{mode}", real, real) for op in ("rcp", "sqrt"))
            yield call(f"__fma{'f' * (letter == 'f')}_{mode}", real, real, real, real)
            for whole_name, whole in WHOLES.items():
                yield call(f"__{name}2{whole_name}_{mode}", whole, real)
                if real == "f32" or whole.endswith("64") or mode == "rn":
                    yield call(f"__{whole_name}2{name}_{mode}", real, whole)
        yield call(f"__double2float_{mode}", "f32", "f64")
    yield call("__saturatef", "f32", "f32")


def exact_mathematics():
    for f, real in (("f", "f32"), ("", "f64")):
        for name in words("sqrt ceil floor trunc round rint nearbyint fabs logb"):
            yield call(f"std::{name}", real, real)
        for name in words("fmin fmax fdim fmod remainder nextafter"):
            yield call(f"{name}{f}", real, real, real)
        yield from (call(f"{name}{f}", "i64", real) for name in ("ilogb", "llrint", "llround", "lrint", "lround"))
        yield from (call(f"std::{name}", "i32", real) for name in ("isnan", "isinf", "isfinite"))
        yield trial("a == a && signbit(a)", "i32", real)
        yield trial("b == b ? copysign(a, b) : 0", real, real, real)
        yield call(f"fma{f}", real, real, real, real)
        yield from (call(f"{name}{f}", real, real, "i32") for name in ("ldexp", "scalbn"))
        for function in (f"frexp{f}(a, &whole)", f"remquo{f}(a, b, &whole)"):
            yield trial(function, real, real, real)
            yield trial(f"({function}, whole)", "i32", real, real)
        yield trial(f"modf{f}(a, &real)", real, real)
        yield trial(f"(modf{f}(a, &real), real)", real, real)


def approximate_mathematics():
    unary = words(
        "acos acosh asin asinh atan atanh cos cosh sin sinh tan tanh cospi sinpi rsqrt cbrt rcbrt exp exp2 exp10 "
        "expm1 log log2 log10 log1p lgamma tgamma erf erfc erfinv erfcinv erfcx normcdf normcdfinv j0 j1 y0 y1 "
        "cyl_bessel_i0 cyl_bessel_i1 "
    )
    for f, real in (("f", "f32"), ("", "f64")):
        yield from (call(f"{name}{f}", real, real, rounds=True) for name in unary)
        yield from (call(f"{name}{f}", real, real, real, rounds=True) for name in ("atan2", "hypot", "rhypot", "pow"))
        yield from (call(f"{name}{f}", real, real, real, real, rounds=True) for name in ("norm3d", "rnorm3d"))
        yield from (trial(f"{name}{f}(b % 5, a)", real, real, "i32", rounds=True) for name in ("jn", "yn"))
    for name in words("cosf sinf tanf tanhf expf exp10f"):
        yield trial(f"__{name}(fmodf(a, 1.5f))", "f32", "f32", rounds=True)
    yield from (call(f"__{name}", "f32", "f32", rounds=True) for name in ("logf", "log2f", "log10f", "frsqrt_rn"))
    yield from (call(f"__{name}", "f32", "f32", "f32", rounds=True) for name in ("powf", "fdividef"))


def small_floats(small):
    wholes = WHOLES | {"short": "i16", "ushort": "u16"}
    for mode in MODES:
        yield call(f"__float2{small}_{mode}", small, "f32")
        for name, whole in wholes.items():
            yield call(f"__{name}2{small}_{mode}", small, whole)
            yield call(f"__{small}2{name}_{mode}", whole, small)
    yield call(f"__double2{small}", small, "f64")
    yield trial(f"__{small}_as_ushort(__float2{small}(a))", "u16", "f32")
    yield from (trial(f"{whole}(a)", whole, small) for whole in INTEGERS)
    yield trial("bool(a)", "i32", small)
    yield from (trial(f"a {sign} b", small, small, small) for sign in "+-*/")
    yield from (trial(f"a {sign} b", "i32", small, small) for sign in COMPARISONS)
    for name in words("add_rn sub_rn mul_rn add_sat sub_sat mul_sat max min max_nan min_nan"):
        yield call(f"__h{name}", small, small, small)
    yield from (call(f"__h{name}", small, small, small, small) for name in ("fma", "fma_sat", "fma_relu"))
    yield from (call(name, small, small) for name in words("__hneg __habs hceil hfloor hrint htrunc"))
    yield from (call(name, "i32", small) for name in ("__hisinf", "__hisnan"))
    pairs = f"make_{small}2(a, b), make_{small}2(b, c)"
    for test in words("eq ne lt le gt ge equ neu ltu leu gtu geu"):
        forms = f"__h{test}2_mask({pairs}) ^ 2 * __hb{test}2({pairs}) ^ 4 * int(__h{test}2({pairs}).y)"
        yield trial(forms, "u32", small, small, small)
    yield trial(f"make_{small}2(a, b) != make_{small}2(a, c)", "i32", small, small, small)
    yield from (trial(f"__hcmadd({pairs}, make_{small}2(c, a)).{end}", small, small, small, small) for end in "xy")
    yield trial(f"__h2div({pairs}).y", small, small, small, small)
    for name in words("exp exp2 exp10 log log2 log10 sin cos tanh sqrt rsqrt rcp"):
        yield call(f"h{name}", small, small, rounds=True)


def batches():
    families = (operators, integer_intrinsics, rounding_modes, exact_mathematics, approximate_mathematics)
    return {family.__name__: Batch(PREAMBLE, list(family())) for family in families} | {
        small: Batch(PREAMBLE, list(small_floats(small))) for small in SMALL
    }
