"""Exact arithmetic. A number is an `int`, or a `Fraction` only if it is not whole, since integers are much faster."""

from fractions import Fraction

from kwdsl_interpreter.limits import DIGIT_LIMIT, TooLarge

Number = int | Fraction

TOO_LARGE = 10**DIGIT_LIMIT
_SUMMED_AT_ONCE = 200


def exact(number: Number) -> Number:
    """The number, as an `int` if it is whole."""
    return number.numerator if number.denominator == 1 else number


def bounded(number: Number) -> Number:
    """Like `exact`, but raises `TooLarge` for a number with too many digits."""
    if number.__class__ is int and number.bit_length() < DIGIT_LIMIT:
        return number
    top, bottom = number.numerator, number.denominator
    if not -TOO_LARGE < top < TOO_LARGE or bottom >= TOO_LARGE:
        raise TooLarge(f"This number has more than {DIGIT_LIMIT} digits.")
    return top if bottom == 1 else number


def add(a: Number, b: Number) -> Number:
    """An integer grows so slowly by addition that it is checked only when it is stored."""
    result = a + b
    return result if result.__class__ is int else bounded(result)


def subtract(a: Number, b: Number) -> Number:
    result = a - b
    return result if result.__class__ is int else bounded(result)


def multiply(a: Number, b: Number) -> Number:
    return bounded(a * b)


def divide(a: Number, b: Number) -> Number:
    if a.__class__ is int is b.__class__ and not a % b:
        return a // b
    return bounded(Fraction(a) / b)


def total(numbers: list[Number]) -> Number:
    """A long list is summed in parts, each of them checked, since denominators multiply within one sum."""
    if len(numbers) <= _SUMMED_AT_ONCE:
        return bounded(sum(numbers))
    return total([total(numbers[at : at + _SUMMED_AT_ONCE]) for at in range(0, len(numbers), _SUMMED_AT_ONCE)])
