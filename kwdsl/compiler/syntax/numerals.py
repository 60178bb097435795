"""Numbers as they are written in rule files and in sheets."""

import re
from fractions import Fraction
from functools import lru_cache

from kwdsl_interpreter.ir.arithmetic import exact


@lru_cache(maxsize=10_000)
def number_of(text: str) -> int | Fraction | None:
    """The exact value of a whole number, a fraction or a decimal, or None if the text is none of those."""
    text = text.replace("−", "-").replace("–", "-").replace("½", "1/2")
    if re.fullmatch(
        r"[+-]?(\d[eE][+-]\d\d|\d{1,12}(/[1-9]\d{0,11})?|\d{0,12}[.,]\d{1,12}([eE][+-]?\d\d?)?)", text, re.ASCII
    ):
        return exact(Fraction(text.replace(",", ".")))
    return None
