"""exp, log, sin, cos and tanh from additions and multiplications alone, to within a few units in the last place.

The system's versions are not vectorised, and their last bit depends on the processor. Each function here first
reduces its argument to a small range, and then sums a Taylor series.
"""

import math

import numpy as np

from ..support.jit import i64, inline, u64
from .digits_of_pi import PART_BITS, half_turns_in

# Each constant is split into parts, so that a whole multiple of its leading parts is exact.
LN2 = (0.6931471803691238, 1.9082149292705877e-10)
HALF_PI = (1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21)

LARGEST_ANGLE = 1e6  # beyond this, reducing the angle needs more digits of pi
EXP_OVERFLOWS = 710.0
EXP_UNDERFLOWS = -746.0
TANH_SATURATES = 20.0  # beyond this, tanh rounds to 1

# A float64 is a sign, an exponent with a bias added, and the bits of a fraction.
FRACTION_BITS = 52
EXPONENT_BIAS = 1023
LAST_EXPONENT = 2047  # all ones: an infinity or a NaN
WHOLE = 2.0**FRACTION_BITS  # from here to its double, the fraction's bits count whole numbers
SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
TINY = 1e-300  # smaller numbers may lack that form, so they are first scaled up
TINY_SCALE = 60  # by this power of two

# Coefficients, from the highest power down.
_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(13, -1, -1))
_EXP_LESS_ONE_SERIES = _EXP_SERIES[:-1]  # of (e^r - 1) / r
_LOG_SERIES = tuple(2 / n for n in range(23, 0, -2))
_SIN_SERIES = tuple((-1) ** (n // 2) / math.factorial(n) for n in range(21, 0, -2))

# For each exponent of a large angle, the half turns in one unit of its last place. An infinity has no sine.
_FIRST_EXPONENT = EXPONENT_BIAS + int(math.log2(LARGEST_ANGLE))
_LAST_PLACES = [exponent - EXPONENT_BIAS - FRACTION_BITS for exponent in range(_FIRST_EXPONENT, LAST_EXPONENT)]
_HALF_TURNS = np.array([*map(half_turns_in, _LAST_PLACES), [np.nan] * 4])


@inline
def _polynomial(x: float, coefficients: tuple[float, ...]) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@inline
def to_bits(x: float) -> int:
    """The 64 bits of a number, as an integer."""
    return i64(np.float64(x).view(np.int64))


@inline
def _from_bits(bits: int) -> float:
    return np.int64(bits).view(np.float64)


@inline
def _to_float(n: int) -> float:
    """The same small number. Most processors can convert between integers and floats only one at a time."""
    middle = 1.5 * WHOLE
    return _from_bits(to_bits(middle) + n) - middle


@inline
def _power_of_two(n: float) -> float:
    """2^n for a whole n. Adding WHOLE puts the exponent in the last bits, with no conversion."""
    return _from_bits(to_bits(n + (WHOLE + EXPONENT_BIAS)) << FRACTION_BITS)


@inline
def exp(x: float) -> float:
    """e^x = 2^n e^r, where x = n ln 2 + r and r is small."""
    bounded = min(x, EXP_OVERFLOWS) if x > EXP_UNDERFLOWS else EXP_UNDERFLOWS
    n = np.rint(bounded * (1 / math.log(2)))
    series = _polynomial(bounded - n * LN2[0] - n * LN2[1], _EXP_SERIES)
    half_of_n = np.floor(n / 2)  # in two steps, since 2^n itself may be out of range
    last_factor = _power_of_two(n - half_of_n) if x > EXP_UNDERFLOWS else 0.0  # a product that underflows is slow
    value = series * _power_of_two(half_of_n) * last_factor
    return x if math.isnan(x) else value


@inline
def tanh(x: float) -> float:
    """tanh |x| = g / (g + 2), where g = e^(2 |x|) - 1. The series leaves out that 1, so a small x keeps its digits."""
    doubled = 2 * (abs(x) if abs(x) < TANH_SATURATES else TANH_SATURATES)
    n = np.rint(doubled * (1 / math.log(2)))
    rest = doubled - n * LN2[0] - n * LN2[1]
    power = _power_of_two(n)
    growth = power * rest * _polynomial(rest, _EXP_LESS_ONE_SERIES) + (power - 1)
    value = math.copysign(growth / (growth + 2), x)
    return x if math.isnan(x) else value


@inline
def protected_log(x: float) -> float:
    """The logarithm of the absolute value, or 0 at zero.

    Write |x| = 2^n f, with f between sqrt(1/2) and sqrt(2). Then ln |x| = n ln 2 + 2 atanh((f - 1) / (f + 1)).
    """
    magnitude = abs(x)
    is_tiny = magnitude < TINY
    bits = to_bits(magnitude * (2.0**TINY_SCALE if is_tiny else 1.0))
    scaled_n = (bits - SQRT_HALF_BITS) >> FRACTION_BITS
    factor = _from_bits(bits - (scaled_n << FRACTION_BITS))
    n = _to_float(scaled_n) - (TINY_SCALE if is_tiny else 0.0)
    ratio = (factor - 1) / (factor + 1)
    series = ratio * _polynomial(ratio * ratio, _LOG_SERIES)
    value = n * LN2[0] + (series + n * LN2[1])
    return value if 0 < magnitude < np.inf else magnitude


@inline
def _sine_after(half_turns: float, angle: float) -> float:
    """The sine of so many half turns and a small angle. Each half turn changes only the sign."""
    odd = half_turns - 2 * np.floor(half_turns / 2)  # 1 or 0
    sign = 1 - 2 * odd
    return angle * _polynomial(angle * angle, _SIN_SERIES) * sign


@inline
def _reduced(x: float, quarter_turns: int) -> tuple[float, float]:
    """An angle up to LARGEST_ANGLE, with some quarter turns added, as whole half turns and what is left."""
    half_turns = np.rint(x * (1 / math.pi) + quarter_turns / 2)
    n = 2 * half_turns - quarter_turns
    angle = x - n * HALF_PI[0] - n * HALF_PI[1] - n * HALF_PI[2]
    return half_turns, angle


@inline
def _reduced_from_afar(x: float, quarter_turns: int) -> tuple[float, float]:
    """The same beyond LARGEST_ANGLE, which evolved programs often pass.

    Write x = m 2^e, with m whole. Then x is m (2^e / pi) half turns. Full turns do not count, so only a few
    digits of 2^e / pi matter, which are in a table. Both factors are cut into parts whose products are exact.
    """
    bits = to_bits(x)
    exponent = (bits >> FRACTION_BITS) & LAST_EXPONENT
    whole = _from_bits(bits & ~(LAST_EXPONENT << FRACTION_BITS) | to_bits(WHOLE))
    high = np.rint(whole / 2**PART_BITS) * 2**PART_BITS
    low = whole - high

    row = u64(max(exponent - _FIRST_EXPONENT, 0))
    first = _HALF_TURNS[row, 0]
    second = _HALF_TURNS[row, 1]
    third = _HALF_TURNS[row, 2]
    rest = _HALF_TURNS[row, 3]

    coarse = high * second + low * first  # high * first is full turns
    coarse -= 2 * np.rint(coarse / 2)
    exact = coarse + high * third + low * second + quarter_turns / 2
    fine = low * third + whole * rest
    half_turns = np.rint(exact)
    return half_turns, (exact - half_turns + fine) * math.pi


@inline
def near_sine(x: float, quarter_turns: int) -> float:
    """sin(x) with 0 quarter turns added, or cos(x) with 1, for an angle up to LARGEST_ANGLE."""
    half_turns, angle = _reduced(x, quarter_turns)
    return _sine_after(half_turns, angle)


@inline
def sine(x: float, quarter_turns: int) -> float:
    """The same for any angle. It is slower, since vector instructions work out both branches."""
    if abs(x) > LARGEST_ANGLE:
        half_turns, angle = _reduced_from_afar(x, quarter_turns)
    else:
        half_turns, angle = _reduced(x, quarter_turns)
    return _sine_after(half_turns, angle)
