"""A kernel that runs each of many PTX instructions on edge cases and on random bits."""

import numpy as np

THREADS, PER_KERNEL = 512, 24
_ROUNDINGS = ("rn", "rz", "rm", "rp")
_LETTERS = {"8": "h", "16": "h", "32": "r", "64": "l"}
_INTEGERS = ("u16", "s16", "u32", "s32", "u64", "s64")
# A letter is a constraint, or one of these: a count of bits, a mask of lanes, and numbers that a register holds.
_CONSTRAINTS = {"n": "r", "H": "h", "P": "r"}
_C_TYPES = {"h": "unsigned short", "r": "unsigned", "l": "unsigned long long", "f": "float", "d": "double"}


def _letter(kind):
    return {"f32": "f", "f64": "d", "f16": "H", "bf16": "h", "f16x2": "P", "bf16x2": "r"}.get(kind) or _LETTERS[
        kind[1:]
    ]


def _plain(name, letters):
    return f"{name} {', '.join(f'%{place}' for place in range(len(letters)))};", letters


def _integer_forms():
    for kind in _INTEGERS:
        x = _letter(kind)
        yield from (_plain(f"{name}.{kind}", x * 3) for name in ("add", "sub", "mul.lo", "mul.hi", "min", "max"))
        yield from (_plain(f"{name}.{kind}", x * 4) for name in ("mad.lo", "mad.hi", "sad"))
        yield _plain(f"shr.{kind}", x * 2 + "n")
        yield f"{{ .reg .pred p; setp.lt.{kind} p, %1, %2; selp.{kind} %0, %1, 7, p; }}", x * 3
        if x != "l":
            wide = {"h": "r", "r": "l"}[x]
            yield from (_plain(f"mul.wide.{kind}", wide + x * 2), _plain(f"mad.wide.{kind}", wide + x * 2 + wide))
        if x != "h":
            yield from (_plain(f"bfe.{kind}", x * 2 + "nn"), _plain(f"bfind.{kind}", "r" + x))
            yield _plain(f"bfind.shiftamt.{kind}", "r" + x)
            yield from (
                (f"{{ .reg .{kind} t; or.b{kind[1:]} t, %2, 2; {op}.{kind} %0, %1, t; }}", x * 3)
                for op in ("div", "rem")
            )
    for bits, x in (("b32", "r"), ("b64", "l")):
        yield from (_plain(f"{name}.{bits}", x * 3) for name in ("and", "or", "xor"))
        yield from (_plain(f"{name}.{bits}", x * 2) for name in ("not", "cnot", "brev"))
        yield from (_plain(f"{name}.{bits}", "r" + x) for name in ("popc", "clz"))
        yield from (_plain(f"shl.{bits}", x * 2 + "n"), _plain(f"bfi.{bits}", x * 3 + "nn"))
    yield from (_plain(f"shf.{way}.{mode}.b32", "rrrn") for way in "lr" for mode in ("wrap", "clamp"))
    yield from (
        _plain(f"{name}.{mode}.{kind}", "rnn") for name, kind in [("bmsk", "b32")] for mode in ("wrap", "clamp")
    )
    yield from (_plain(name, "rrr") for name in ("add.sat.s32", "sub.sat.s32", "mul24.lo.s32", "mul24.lo.u32"))
    yield from (_plain(name, "rr") for name in ("abs.s32", "neg.s32"))
    yield from (_plain(name, "rrrr") for name in ("prmt.b32", "dp4a.u32.s32", "dp4a.s32.s32", "dp2a.hi.s32.u32"))
    yield from ((f"lop3.b32 %0, %1, %2, %3, {table};", "rrrr") for table in ("0xEA", "0x1b", "(0xf0 & 0xcc) ^ 0xaa"))
    yield "{ .reg .u32 t; add.cc.u32 t, %1, %2; addc.cc.u32 t, %3, %1; addc.u32 %0, t, 0; }", "rrrr"
    yield "{ .reg .u64 t; sub.cc.u64 t, %1, %2; subc.cc.u64 t, %3, %1; subc.u64 %0, t, 0; }", "llll"
    yield "{ .reg .u32 t; mad.lo.cc.u32 t, %1, %2, %3; madc.hi.cc.u32 t, %1, %2, t; addc.u32 %0, t, 0; }", "rrrr"
    yield "{ .reg .b32 a, b; mov.b64 {a, b}, %1; mov.b64 %0, {b, a}; }", "ll"
    yield "{ .reg .b16 r<2>; mov.b32 {r0, r1}, %1; mov.b32 %0, {r1, %2}; }", "rrh"
    yield (
        "{ .reg .pred p, q; setp.hs.u32 p|q, %1, %2; mov.u32 %0, -1; @q mov.u32 %0, 0x10; @!q add.u32 %0, %0, %1; }",
        "rrr",
    )
    yield (
        "{ .reg .pred p, q; setp.ne.b32 p, %1, 0; setp.gt.and.s32 q, %1, %2, !p; "
        "or.pred q, q, p; selp.b32 %0, 1, 0, q; }",
        "rrr",
    )


def _float_forms():
    for kind, x in (("f32", "f"), ("f64", "d")):
        for mode in _ROUNDINGS:
            yield from (_plain(f"{name}.{mode}.{kind}", x * 3) for name in ("add", "sub", "mul", "div"))
            yield from (_plain(f"{name}.{mode}.{kind}", x * 2) for name in ("sqrt", "rcp"))
            yield from (_plain(f"fma.{mode}.{kind}", x * 4), _plain(f"cvt.{mode}i.{kind}.{kind}", x * 2))
        yield from (_plain(f"{name}.{kind}", x * 3) for name in ("add", "mul", "min", "max", "copysign"))
        yield from (_plain(f"{name}.{kind}", x * 2) for name in ("abs", "neg"))
        for test in ("eq", "ne", "le", "neu", "gtu", "num", "nan"):
            yield f"{{ .reg .pred p; setp.{test}.{kind} p, %1, %2; selp.u32 %0, 1, 0, p; }}", "r" + x * 2
    yield from (_plain(name, "fff") for name in ("add.ftz.f32", "mul.rn.ftz.sat.f32", "max.NaN.f32", "min.ftz.f32"))
    yield from (("fma.rn.f32 %0, %1, 0f40490FDB, 1.5;", "ff"), ("add.f64 %0, %1, 0d3FF8000000000000;", "dd"))
    for kind in ("f16", "f16x2", "bf16", "bf16x2"):
        x = _letter(kind)
        yield from (_plain(f"{name}.{kind}", x * 3) for name in ("add", "sub", "mul", "min", "max"))
        yield from (_plain(f"{name}.{kind}", x * 4) for name in ("fma.rn", "fma.rn.relu"))


def _conversions():
    integers = ("u8", "s8", *_INTEGERS)
    for target in integers:
        for source in ("s8", "u16", "s32", "u32", "s64"):
            letters = _letter(target) + _letter(source)
            yield _plain(f"cvt.{target}.{source}", letters)
            if int(target[1:]) < int(source[1:]):
                yield _plain(f"cvt.sat.{target}.{source}", letters)
        for source, mode in (("f32", "rni"), ("f32", "rzi"), ("f64", "rmi"), ("f16", "rpi")):
            yield _plain(f"cvt.{mode}.{target}.{source}", _letter(target) + _letter(source))
    for mode in _ROUNDINGS:
        for target, source in (
            ("f32", "s32"),
            ("f32", "u64"),
            ("f64", "s64"),
            ("f32", "f64"),
            ("f16", "f32"),
            ("f16", "s32"),
        ):
            yield _plain(f"cvt.{mode}.{target}.{source}", _letter(target) + _letter(source))
    for name in ("rn.f16x2", "rz.bf16x2", "rn.bf16x2", "rn.relu.f16x2", "rn.satfinite.f16x2"):
        yield _plain(f"cvt.{name}.f32", "rff")
    yield from (_plain(f"cvt.{mode}.tf32.f32", "rf") for mode in ("rna", "rn", "rz"))
    yield from (_plain("cvt.rn.bf16.f32", "hf"), _plain("cvt.f32.f16", "fH"), _plain("cvt.f32.bf16", "fh"))
    yield from (_plain("cvt.f64.f32", "df"), _plain("cvt.sat.f32.f32", "ff"), _plain("cvt.ftz.f32.f32", "ff"))


def _warp_forms():
    registers = ("laneid", "tid.x", "ntid.x", "ctaid.x", "nctaid.y", "dynamic_smem_size", "cluster_nctarank")
    for name in (*registers, *(f"lanemask_{each}" for each in ("eq", "lt", "le", "gt", "ge"))):
        yield f"mov.u32 %0, %%{name};", "r"
    for mode, limit in (
        ("up", 0),
        ("up", 0x1800),
        ("down", 31),
        ("down", 0x101F),
        ("bfly", 31),
        ("idx", 0x181F),
        ("idx", 9),
    ):
        yield f"{{ .reg .pred p; shfl.sync.{mode}.b32 %0|p, %1, %2, {limit}, -1; @p not.b32 %0, %0; }}", "rrn"
    yield "{ .reg .pred p; setp.lt.s32 p, %1, 0; vote.sync.ballot.b32 %0, !p, 0xffffffff; }", "rr"
    for mode in ("all", "any", "uni"):
        yield f"{{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.{mode}.pred p, p, -1; selp.u32 %0, 1, 0, p; }}", "rr"
    yield from ((f"redux.sync.{name} %0, %1, -1;", "rr") for name in ("add.s32", "min.s32", "max.u32", "xor.b32"))
    yield "match.any.sync.b32 %0, %1, -1;", "rn"
    yield "{ .reg .pred p; elect.sync %0|p, -1; @p add.u32 %0, %0, 100; }", "r"
    yield "{ .reg .pred p; setp.lt.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }", "rr"


FORMS = [*_integer_forms(), *_float_forms(), *_conversions(), *_warp_forms()]
_POOLS = "hrlfdn"


def inputs():
    """For each pool and operand, eight bytes for each thread. The first 256 threads pair sixteen edge cases."""
    bits = np.random.PCG64(1).random_raw((len(_POOLS), 4, THREADS))
    thread = np.arange(256)
    picks = [thread % 16, thread // 16, (thread * 7 + thread // 16) % 16, thread * 5 % 16]
    for pool, letter in zip(bits, _POOLS, strict=True):
        if letter == "n":
            pool[:] = pool % np.where(np.arange(THREADS) % 8, 70, 300).astype(np.uint64)
            continue
        dtype = np.dtype({"h": "u2", "r": "u4", "l": "u8", "f": "f4", "d": "f8"}[letter])
        if dtype.kind == "f":
            info = np.finfo(dtype)
            edges = [0, -0.0, 1, -1, 0.5, 2.5, -1.5, 65520, 3e9, -3e9, np.inf, -np.inf, np.nan, info.max, info.tiny]
            edges = np.array([*edges, -info.smallest_subnormal], dtype).view(f"u{dtype.itemsize}")
            ordinary = np.ldexp(pool[:, 320:].view(np.int64).astype(dtype), (pool[:, 320:] % 24).astype(np.int32) - 70)
            pool[:, 320:] = ordinary.view(edges.dtype)
        else:
            top = 1 << 8 * dtype.itemsize - 1
            halves = [0x3C00, 0x7C00, 0xFC00, 0x7F80, 0x3F80]
            edges = np.array([0, 1, 2, 127, 128, 255, top - 1, top, top + 1, 2 * top - 2, 2 * top - 1, *halves], dtype)
        pool[:, :256] = edges[picks]
    return bits


def _statement(number, template, letters):
    constraints = [_CONSTRAINTS.get(letter, letter) for letter in letters]
    pools = [_POOLS.index(letter if letter in _POOLS else _CONSTRAINTS[letter]) for letter in letters[1:]]
    operands = ", ".join(
        f'"{letter}"(*({_C_TYPES[letter]} *)(in + {(pool * 4 + place) * THREADS} + t))'
        for place, (letter, pool) in enumerate(zip(constraints[1:], pools, strict=True))
    )
    result = f"*({_C_TYPES[constraints[0]]} *)(out + {number * THREADS} + t)"
    return f'  asm volatile("{template}" : "={constraints[0]}"({result}) : {operands});\n'


def cases():
    """The source, and the forms that each kernel runs. Its output has a row for each."""
    groups = {f"forms_{first}": FORMS[first : first + PER_KERNEL] for first in range(0, len(FORMS), PER_KERNEL)}
    source = "".join(
        f'extern "C" __global__ void {name}(unsigned long long *in, unsigned long long *out) {{\n'
        + "  int t = threadIdx.x;\n"
        + "".join(_statement(number, *form) for number, form in enumerate(forms))
        + "}\n"
        for name, forms in groups.items()
    )
    return source, groups


def with_one_nan(row, letters):
    """simt does not promise which NaN arithmetic gives."""
    if dtype := {"H": np.float16, "P": np.float16, "f": np.float32, "d": np.float64}.get(letters[0]):
        values = row.view(dtype)
        values[np.isnan(values)] = np.nan
    return row
