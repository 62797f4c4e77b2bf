"""Complex arithmetic by the formulas that numba-cuda compiles, which treat infinities unlike NumPy's."""

import numpy as np

from simt.ir.arithmetic import elementary
from simt.ir.arithmetic.lanewise import patch, select
from simt.ir.values import LaneValues


def from_parts(real: LaneValues, imag: LaneValues) -> LaneValues:
    result = np.empty(np.broadcast(real, imag).shape, np.result_type(real, imag, np.complex64))
    result.real, result.imag = real, imag
    return result[()]


def modulus(z: LaneValues) -> LaneValues:
    return elementary.hypot(z.real, z.imag)


def phase(z: LaneValues) -> LaneValues:
    return elementary.atan2(z.imag, z.real)


def multiply(a: LaneValues, b: LaneValues) -> LaneValues:
    return from_parts(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


def divide(a: LaneValues, b: LaneValues) -> LaneValues:
    """Smith's method: scale by the divisor's larger part, so that nothing overflows without need.

    Dividing by zero gives NaN. On a GPU it raises an exception, which stops the thread without a word.
    """
    mostly_real = abs(b.real) >= abs(b.imag)
    larger, smaller = select(mostly_real, b.real, b.imag), select(mostly_real, b.imag, b.real)
    ratio = smaller / larger
    scale = larger + smaller * ratio
    real = select(mostly_real, a.real + a.imag * ratio, a.real * ratio + a.imag)
    imag = select(mostly_real, a.imag - a.real * ratio, a.imag * ratio - a.real)
    return from_parts(real / scale, imag / scale)


def log(z: LaneValues) -> LaneValues:
    return from_parts(elementary.log(modulus(z)), phase(z))


def sinh(z: LaneValues) -> LaneValues:
    return from_parts(
        elementary.cos(z.imag) * elementary.sinh(z.real), elementary.sin(z.imag) * elementary.cosh(z.real)
    )


def cosh(z: LaneValues) -> LaneValues:
    return from_parts(
        elementary.cos(z.imag) * elementary.cosh(z.real), elementary.sin(z.imag) * elementary.sinh(z.real)
    )


def power(base: LaneValues, exponent: LaneValues) -> LaneValues:
    radius, angle = modulus(base), phase(base)
    length, turn = elementary.power(radius, exponent.real), angle * exponent.real
    spirals = exponent.imag != 0
    length = select(spirals, length / elementary.exp(angle * exponent.imag), length)
    turn = select(spirals, turn + exponent.imag * elementary.log(radius), turn)
    direction = elementary.cos(turn) + multiply(elementary.sin(turn), base.dtype.type(1j))
    result = multiply(length, direction)
    # numba-cuda looks only at the real parts here, so 1j ** 1j is 0 on a GPU.
    result = patch(result, (base.real == 0) & (exponent.real == 0), 0)
    return patch(result, exponent == 0, 1)
