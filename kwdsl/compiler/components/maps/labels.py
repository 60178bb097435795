"""The form of a board's labels: from a printed label to its sheet, column and row, and back."""

import re
from dataclasses import dataclass
from functools import reduce
from string import ascii_lowercase
from typing import NamedTuple

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast

LETTERINGS = ("letters run AA AB", "letters run AA BB")
_COUNTING, _REPEATING = LETTERINGS
_MOST_LETTERS = 4


class Numbers(NamedTuple):
    """What a label says. The letter A counts as 1."""

    column: int
    row: int
    sheet: str = ""


class _Part(NamedTuple):
    text: str
    meaning: str
    """A field of `Numbers`, or empty for text that is in every label."""

    @property
    def is_letter(self) -> bool:
        return bool(self.meaning) and self.text in ("a", "A")

    @property
    def pattern(self) -> str:
        if not self.meaning:
            return re.escape(self.text)
        if self.meaning == "sheet":
            return r"(?P<sheet>[a-z\d]{1,8}?)"
        digits = str(len(self.text)) if len(self.text) > 1 else "1,4"
        body = f"[a-z]{{1,{_MOST_LETTERS}}}" if self.is_letter else rf"\d{{{digits}}}"
        return f"(?P<{self.meaning}>{body})"


@dataclass(frozen=True)
class LabelForm:
    text: str
    """As it is written after `labelled`."""
    parts: tuple[_Part, ...]
    pattern: re.Pattern[str]
    lettering: str
    """One of `LETTERINGS`, or empty if the letters stop at Z."""

    @classmethod
    def of(cls, form: ast.String, lettering: str, *, has_sheets: bool) -> "LabelForm":
        """A run of x or y is that many digits, but a single one is any number up to four.

        A letter stands for whichever of the column and the row has no digits. Other text stands for itself: so does
        an A in a form that is whole without it, and an s on a board of one sheet.
        """
        runs = re.findall(r"x+|y+|.", form.text)
        meanings = {"x": "column", "y": "row"} | ({"s": "sheet"} if has_sheets else {})
        lacking = "row" if "x" in form.text else "column"
        if "a" in runs or not ("x" in form.text and "y" in form.text):
            meanings["a" if "a" in runs else "A"] = lacking
        parts = tuple(_Part(run, meanings.get(run[0], "")) for run in runs)
        found = sorted(part.meaning for part in parts if part.meaning)
        if found != ["column", "row", *(["sheet"] if has_sheets else [])]:
            help = 'Use x for digits of the column and y of the row, as in "xxyy", or a for a letter, as in "ay".'
            if found == ["column", "row"]:
                help = f'Put an s where a label names its sheet, as in "s{form.text.lstrip("AB")}".'
            raise Problem(f'"{form.text}" is not a form of label.', form.span, help)
        pattern = re.compile("".join(part.pattern for part in parts), re.IGNORECASE | re.ASCII)
        return cls(form.text, parts, pattern, lettering)

    def read(self, label: str) -> Numbers | None:
        """None if it is not of this form."""
        if not (found := self.pattern.fullmatch(label)):
            return None
        column, row = self._number(found["column"]), self._number(found["row"])
        return None if column is None or row is None else Numbers(column, row, found.groupdict().get("sheet", ""))

    def advice(self, label: str) -> str:
        """For a label that cannot be read."""
        if not self.pattern.fullmatch(label):
            return ""
        if self.lettering:
            return f"On this board, {self.lettering}."
        return f"For letters past Z, add `{_COUNTING}` or `{_REPEATING}` to the board's traits."

    def write(self, numbers: Numbers) -> str:
        """If the numbers do not fit the form, the result does not `read` as them."""
        return "".join(self._written(part, numbers) for part in self.parts)

    def _written(self, part: _Part, numbers: Numbers) -> str:
        if part.meaning in ("", "sheet"):
            return numbers.sheet if part.meaning else part.text
        number = numbers.column if part.meaning == "column" else numbers.row
        if not part.is_letter:
            return str(number).zfill(len(part.text))
        letters = self._letters(number)
        return letters.upper() if part.text == "A" else letters

    def _number(self, text: str) -> int | None:
        if text.isdigit():
            return int(text)
        values = [ascii_lowercase.index(letter) + 1 for letter in text.lower()]
        if self.lettering == _REPEATING:
            return 26 * (len(values) - 1) + values[0] if len(set(values)) == 1 else None
        if self.lettering == _COUNTING or len(values) == 1:
            return reduce(lambda total, value: 26 * total + value, values)
        return None

    def _letters(self, number: int) -> str:
        if number < 1:
            return ""
        rounds, last = divmod(number - 1, 26)
        if self.lettering == _REPEATING:
            return ascii_lowercase[last] * (rounds + 1)
        return self._letters(rounds) + ascii_lowercase[last]
