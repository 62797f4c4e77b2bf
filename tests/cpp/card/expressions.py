"""Random C++ expressions without side effects, whose value every correct compiler must give bit for bit.

Kept out are signed overflow, wild shifts and divisions, a float too large for the integer that it becomes, the sign of
a NaN, and a product that could be fused with a later sum.
"""

SIGNED = {"signed char": "int8", "short": "int16", "int": "int32", "long long": "int64"}
UNSIGNED = {"unsigned char": "uint8", "unsigned short": "uint16", "unsigned": "uint32", "unsigned long long": "uint64"}
FLOATS = {"float": "float32", "double": "float64"}
INTEGERS = SIGNED | UNSIGNED
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
INTEGER_LITERALS = ("0", "1", "3", "7u", "100", "255", "65537", "(-1)", "(-9)", "'a'", "0x80000000", "(1ll << 40)")
FLOAT_LITERALS = ("0.1f", "0.5f", "3.f", "(-2.25f)", "1e-3f", "0.1", "(-7.7)", "123456.789")
MODES = ("rn", "rz", "rd", "ru")


class Expressions:
    """Draws expressions over `variables`, a dict of names and their types. `depth` limits the nesting."""

    def __init__(self, rng, variables):
        self.rng = rng
        self.variables = variables

    def pick(self, *options):
        return self.rng.choice(options)

    def variable(self, types):
        return self.pick(*(name for name, kind in self.variables.items() if kind in types))

    def fill(self, forms, depth):
        """One of the forms. Each {name} in it becomes what that method draws; {t} is one integer type throughout."""
        return self.pick(*forms).format_map(_Holes(self, depth, self.pick(*INTEGERS)))

    def of_type(self, kind, depth):
        """A value that may be assigned to this type."""
        if kind in FLOATS:
            return self.pick(self.real, self.real, self.integer)(depth)
        return self.pick(self.integer, self.integer, self.integer, self.bounded_real)(depth)

    def integer(self, depth):
        if depth <= 0:
            place = self.pick("threadIdx.x", "blockIdx.x", "i", "item.tag", "item.bits.low", "item.bits.high")
            return self.pick(*[self.variable(INTEGERS)] * 4, place, self.pick(*INTEGER_LITERALS))
        return self.fill(_INTEGER_FORMS, depth - 1)

    def real(self, depth):
        if depth <= 0:
            return self.pick(*[self.variable(FLOATS)] * 4, "item.weight", self.pick(*FLOAT_LITERALS))
        return self.fill(_REAL_FORMS, depth - 1)

    def number(self, depth):
        return self.pick(self.integer, self.integer, self.real)(depth)

    def bounded_real(self, depth):
        """Fits every integer type. A NaN does too: max drops it."""
        return f"min(max({self.real(depth)}, 0.0), 127.0)"

    def condition(self, depth):
        return self.fill(_TESTS + (_JOINED_TESTS if depth > 0 else ()), depth - 1)

    def below(self, limit):
        return f"(unsigned({self.integer(1)}) % {limit})"


class _Holes:
    def __init__(self, expressions, depth, integer_type):
        self.expressions, self.depth, self.integer_type = expressions, depth, integer_type

    def __getitem__(self, name):
        if name == "t":
            return self.integer_type
        if name in _CHOICES:
            return self.expressions.pick(*_CHOICES[name])
        return getattr(self.expressions, name)(self.depth)


_CHOICES = {
    "sum": "+-*",
    "bitwise": "&|^",
    "division": "/%",
    "compare": COMPARISONS,
    "extreme": ("min", "max"),
    "mode": MODES,
    "wide": ("unsigned", "unsigned long long"),
    "exact": ("+", "-", "/"),
    "count": ("__popc", "__clz", "__ffs", "__brev", "__popcll", "__clzll", "__ffsll"),
    "product": ("__mulhi", "__umulhi", "__mul24", "__umul24", "__mul64hi", "__vaddss4", "__vabsdiffu2", "__urhadd"),
    "three": ("__byte_perm", "__funnelshift_l", "__funnelshift_rc", "__usad"),
    "whole": ("fabs", "floor", "ceil", "trunc", "rint", "round", "std::sqrt", "-"),
    "small": ("half", "__nv_bfloat16"),
}
_INTEGER_FORMS = (
    "(short({integer}) {sum} (signed char)({integer}))",
    "((unsigned char)({integer}) {sum} short({integer}))",
    "((long long)int({integer}) {sum} int({integer}))",
    "(({wide})({integer}) {sum} int({integer}))",
    "((unsigned long long)({integer}) {sum} {integer})",
    "({integer} {bitwise} {integer})",
    "({integer} {division} (({integer} & 127) + 1))",
    "({integer} {division} -(int({integer} & 15) + 2))",
    "({integer} {division} 10)",
    "({integer} >> ({integer} & 31))",
    "(({wide})({integer}) << ({integer} & 31))",
    "(~{integer})",
    "(-({wide})({integer}))",
    "abs(short({integer}))",
    "(({t})({integer}))",
    "(({t}){bounded_real})",
    "({condition} ? {integer} : {integer})",
    "(+{condition})",
    "{extreme}(({t})({integer}), ({t})({integer}))",
    "larger<{t}>({integer}, {integer})",
    "{count}({integer})",
    "{product}({integer}, {integer})",
    "{three}({integer}, {integer}, {integer})",
    "__float2int_{mode}({real})",
    "__double2ll_{mode}({real})",
    "table[{integer} & 3][{integer} & 1]",
    "digit_sum((unsigned char)({integer}))",
    "functions[{integer} & 1]({integer})",
    "Bytes(unsigned({integer})).each[{integer} & 3]",
    "([=](auto word) {{ return word ^ {integer}; }}({integer}))",
)
_REAL_FORMS = (
    *["({real} {exact} {real})"] * 3,
    "({real} {exact} {integer})",
    *["min({real} * {number}, 1e30f)"] * 2,  # The min stands between the product and any sum.
    "fmaf({real}, {real}, {number})",
    "fma(double({real}), double({real}), double({real}))",
    "__fmul_{mode}({real}, {real})",
    "__fadd_{mode}({real}, {number})",
    "__ll2float_{mode}({integer})",
    "{extreme}({real}, {real})",
    "({whole}({real}))",
    "float({number})",
    "double({number})",
    "({condition} ? {real} : {real})",
    "float({small}(float({real})))",
    "float(half(float({real})) + half(short({integer})))",
    "__saturatef({real})",
)
_TESTS = ("({number} {compare} {number})", "({number} {compare} {number})", "bool({integer} & 2)", "(!({integer} % 3))")
_JOINED_TESTS = ("({condition} && {condition})", "({condition} || !{condition})", "({condition} != {condition})")
