"""Random expressions of mixed types whose value every correct compiler must give bit for bit.

Three things are kept out, because a compiler may treat them as it likes: signed overflow, a float too large for the
integer that it is cast to, and a product that could be fused with a later sum.
"""

from typing import NamedTuple

SIGNED = {"int8": 7, "int16": 15, "int32": 31, "int64": 63}  # With the bits of their largest magnitude.
UNSIGNED = {"uint8": 8, "uint16": 16, "uint32": 32, "uint64": 64}
FLOATS = ("float32", "float64")
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
INTEGER_LITERALS = (0, 1, 2, 3, 5, 7, 31, 100, 255, 65537, -1, -2, -9, -128, 2**31 - 1, -(2**31))
FLOAT_LITERALS = (0.1, 0.5, 1.0, 3.0, -2.25, -7.7, 1e-3, 123456.789)


class Signed(NamedTuple):
    text: str
    bits: int  # Its magnitude is at most 2**bits.

    def narrowed(self):
        return self if self.bits <= 31 else Signed(f"int32({self.text})", 31)


class Expressions:
    """Draws expressions over `variables`, a dict of names and their types. `depth` limits the nesting."""

    def __init__(self, rng, variables):
        self.rng = rng
        self.variables = variables

    def pick(self, *options):
        return self.rng.choice(options)

    def variable(self, types):
        return self.pick(*(name for name, dtype in self.variables.items() if dtype in types))

    def of_type(self, dtype, depth):
        if dtype in FLOATS:
            return f"{dtype}({self.pick(self.real, self.real, self.number)(depth)})"
        return f"{dtype}({self.pick(self.integer, self.integer, self.integer, self.bounded_real)(depth)})"

    def number(self, depth):
        return self.pick(self.integer, self.integer, self.real)(depth)

    def integer(self, depth):
        return self.signed(depth).text if self.rng.random() < 0.7 else self.unsigned(depth)

    def below(self, limit, depth=1):
        """An index or a count: from 0 up to, but not including, `limit`."""
        return f"({self.signed(depth).text} % {limit})"

    def signed(self, depth):
        if depth == 0:
            name = self.variable(SIGNED)
            place = self.pick("cuda.threadIdx.x", "cuda.blockIdx.x", "cuda.laneid", "i", "n")
            return self.pick(*[Signed(name, SIGNED[self.variables[name]])] * 3, Signed(place, 8))
        forms = (self.arithmetic, self.arithmetic, self.bitwise, self.division, self.shift, self.unary, self.choice)
        return self.pick(*forms, self.signed_cast, self.bit_count)(depth - 1)

    def operand(self, depth):
        """Whatever stays a signed integer when it meets one."""
        literal, flag = self.pick(*INTEGER_LITERALS), self.rng.random()
        if flag < 0.25:
            return Signed(f"({literal})", 31)
        if flag < 0.35:
            return Signed(f"{self.pick('uint8', 'uint16')}({self.integer(depth)})", 16)
        return Signed(self.condition(0), 1) if flag < 0.4 else self.signed(depth)

    def arithmetic(self, depth):
        a, b, operator = self.signed(depth).narrowed(), self.operand(depth).narrowed(), self.pick("+", "-", "*")
        return Signed(
            f"({a.text} {operator} {b.text})", a.bits + b.bits if operator == "*" else max(a.bits, b.bits) + 1
        )

    def bitwise(self, depth):
        a, b = self.signed(depth), self.operand(depth)
        return Signed(f"({a.text} {self.pick('&', '|', '^')} {b.text})", max(a.bits, b.bits) + 1)

    def division(self, depth):
        a, b = self.signed(depth), self.operand(depth)
        return Signed(f"({a.text} {self.pick('//', '%')} {b.text})", max(a.bits, b.bits))

    def shift(self, depth):
        a, operator = self.signed(depth), self.pick("<<", ">>")
        return Signed(f"({a.text} {operator} {self.below(32, 0)})", a.bits + 31 if operator == "<<" else a.bits)

    def unary(self, depth):
        a = self.signed(depth).narrowed()
        # -(-32768) overflows an int16, and an H100 then gives 32768 although the PTX says to wrap.
        operand = f"int32({a.text})" if a.bits >= 15 else a.text
        return Signed(self.pick(f"(-{operand})", f"(~{a.text})", f"abs({operand})"), a.bits + 1)

    def choice(self, depth):
        a, b = self.signed(depth), self.signed(depth)
        form = self.pick("min({}, {})", "max({}, {})", "({} if {test} else {})", "larger({}, {})")
        return Signed(form.format(a.text, b.text, test=self.condition(0)), max(a.bits, b.bits))

    def signed_cast(self, depth):
        dtype = self.pick(*SIGNED)
        return Signed(self.of_type(dtype, depth), SIGNED[dtype])

    def bit_count(self, depth):
        word = f"{self.pick('int32', 'uint32', 'int64', 'uint64')}({self.integer(depth)})"
        return Signed(f"int32(cuda.{self.pick('popc', 'clz', 'ffs')}({word}))", 7)

    def unsigned(self, depth):
        if depth == 0:
            return self.variable(UNSIGNED)
        a, b = self.unsigned(depth - 1), self.unsigned(self.rng.randrange(depth))
        return self.pick(
            *[f"({a} {self.pick('+', '-', '*', '//', '%', '&', '|', '^')} {b})"] * 4,
            f"({a} {self.pick('<<', '>>')} uint8({self.below(32, 0)}))",
            f"{self.pick('min', 'max')}({a}, {b})",
            f"(~{a})",
            f"cuda.brev({self.pick('uint32', 'uint64')}({a}))",
            f"{self.pick(*UNSIGNED)}({self.signed(depth - 1).text})",
        )

    def real(self, depth):
        if depth == 0:
            return self.variable(FLOATS)
        a, literal, dtype = self.real(depth - 1), self.pick(*FLOAT_LITERALS), self.pick(*FLOATS)
        b = self.pick(self.real(depth - 1), self.number(depth - 1), f"({literal})", f"float32({literal})")
        return self.pick(
            *[f"({a} {self.pick('+', '-', '/')} {b})"] * 4,
            *[f"min({a} * {b}, float32(1e30))"] * 2,  # The min stands between the product and any sum.
            f"cuda.fma({dtype}({a}), {dtype}({b}), {dtype}({self.real(0)}))",
            f"{self.pick('min', 'max')}({a}, {self.real(0)})",
            f"{self.pick('abs', '-', 'math.floor', 'math.ceil', 'math.sqrt', dtype)}({a})",
            f"({self.integer(depth - 1)} / {self.integer(0)})",
            f"(uint64({self.unsigned(depth - 1)}) + {self.signed(0).text})",
            f"({a} if {self.condition(0)} else {self.real(0)})",
        )

    def bounded_real(self, depth):
        """Fits every integer type. A NaN does too: max drops it."""
        return f"min(max({self.real(depth)}, 0.0), 127.0)"

    def condition(self, depth):
        if depth > 0 and self.rng.random() < 0.4:
            a, b = self.condition(depth - 1), self.condition(depth - 1)
            return self.pick(f"({a} and {b})", f"({a} or {b})", f"({a} and not {b})", f"({a} ^ {b})")
        return self.pick(
            *[f"({self.number(depth)} {self.pick(*COMPARISONS)} {self.number(0)})"] * 2,
            f"({self.below(self.pick(2, 3, 5), depth)} {self.pick('==', '!=')} 0)",
            f"({self.integer(0)} < {self.number(0)} <= {self.integer(0)})",
        )
