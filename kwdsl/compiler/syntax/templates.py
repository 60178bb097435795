"""Finds the braces in the text of a `describe`."""

from kwdsl.compiler.diagnostics import Problem
from kwdsl_interpreter.errors import Span


def holes_in(text: str, span: Span) -> list[slice]:
    """What stands inside each outermost pair of braces. `span` is the text's, with its quotes."""
    holes, opened = list[slice](), list[int]()
    for index, sign in enumerate(text):
        if sign == "{":
            opened.append(index)
        elif sign == "}" and not opened:
            raise Problem("This brace closes nothing.", _at(span, index), "Braces hold an expression, as in {turn}.")
        elif sign == "}":
            start = opened.pop()
            if not text[start + 1 : index].strip() and not opened:
                raise Problem("These braces are empty.", _at(span, start), "Braces hold an expression, as in {turn}.")
            if not opened:
                holes.append(slice(start + 1, index))
    if opened:
        help = "Close it before the quote. An expression in braces cannot hold quotes: give it a name with `define`."
        raise Problem("This brace is never closed.", _at(span, opened[0]), help)
    return holes


def _at(span: Span, index: int) -> Span:
    return Span(span.file, span.line, span.column + index + 1, span.column + index + 2)
