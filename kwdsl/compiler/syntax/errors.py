"""Why a text does not parse, in a designer's words."""

import re

from lark.exceptions import UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from kwdsl.compiler.diagnostics import Problem
from kwdsl_interpreter.english import listed, suggestion
from kwdsl_interpreter.errors import Span

from .lark_tables import Layout

_DESCRIPTIONS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "text in double quotes",
    "DICE": "dice such as d6",
    "ROW": "a table row",
    "_NL": "the end of the line",
    "_INDENT": "an indented line",
}
_SIGNS = {"==": "is", "!=": "is not", ">=": "is at least", "<=": "is at most", ">": "is more than", "<": "is less than"}
_HABITS = {
    "&": "Write `and`.",
    "||": "Write `or`.",
    "!": "Write `not`.",
    "%": "Write a fraction, as in `multiply cost by 3/2`.",
    "//": "A comment starts with #.",
    "'": "Text goes in double quotes.",
    ";": "Give each statement its own line.",
    "if ": "A clause's condition starts with `when` or `unless`.",
}
"""What people bring from other languages, by how it starts."""
_SLIPS = {
    r"else\b": "A block after an `if` starts with `otherwise`.",
    r"(.*: *)?(add|subtract) [\w.]+ (to|from) \S+$": "To change a state in play, write as in: set score to score - 2",
    r"set \w+\[": "To change cells, write `extend table NAME`, with their rows and columns below it.",
    r'[^"|#]*\d:\d': 'Write a column in quotes, as "3:1", and a number as 3/1.',
    r"expect \S+ can see": "Write `sees`.",
    r".*\b[A-Z]\w* (Phase|Turn|Step)\b[^\"]*$": "A phase goes by its title in lower case, as in combat_phase.",
}
"""Lines that do not parse, and what was probably meant."""
_STATEMENT_WORDS = "phase step for repeat if otherwise roll draw end do fix set place move reveal cancel".split()  # noqa: SIM905


def problem_of(file: str, text: str, error: UnexpectedInput, layout: Layout, spelled: dict[str, str]) -> Problem:
    token = error.token if isinstance(error, UnexpectedToken) else None
    if layout.brackets and (
        token is None or token.type in ("$END", "_DEDENT") or token.line != layout.brackets[-1].line
    ):
        bracket = layout.brackets[-1]
        if text.count(str(bracket), bracket.start_pos) > text.count(
            {"(": ")", "[": "]", "{": "}"}[bracket], bracket.start_pos
        ):
            return Problem(f"This {bracket} is never closed.", Span(file, bracket.line or 1, bracket.column or 1))
    if token is not None and token.type == "_INDENT":
        span = Span(file, token.end_line or 1, token.end_column or 1)
        return Problem(
            "This line is indented, but nothing above opens a block.", span, "Line it up with the line above."
        )
    rest = "" if token is not None and token.type in ("_NL", "_DEDENT", "$END") else text[error.pos_in_stream or 0 :]
    word = next(iter(re.findall(r'^(?:[\w.-]+|"[^"\n]*"|[=!<>]+|.)', rest)), "")
    span = Span(file, max(1, error.line), max(1, error.column), error.column + len(word))
    if word == '"':
        return Problem("This text has no closing quote on its line.", span)
    if isinstance(error, UnexpectedCharacters):
        expected = set(error.allowed or ())
    else:
        expected = set(error.accepts or error.expected) if isinstance(error, UnexpectedToken) else set()
    if expected == {"_INDENT"}:
        line = max(1, len(text[: error.pos_in_stream].rstrip().split("\n")))
        return Problem(
            "This opens a block, but no indented line follows.", Span(file, line), "Indent what belongs to it."
        )
    phrases = sorted(spelled[name] for name in expected if name in spelled)
    wanted = [_DESCRIPTIONS[name] for name in sorted(expected) if name in _DESCRIPTIONS] + [f"`{p}`" for p in phrases]
    if not word:
        help = f"Next should come {listed(wanted, 'or')}." if len(wanted) <= 6 else "Something is missing at its end."
        return Problem("This line ends too soon.", span, help)
    if "is" in phrases and word in (*_SIGNS, "="):
        return Problem(
            f"Comparisons are written in words, not with {word}.", span, f"Write `{_SIGNS.get(word, 'is')}`."
        )
    written = text[text.rfind("\n", 0, error.pos_in_stream or 0) + 1 :].partition("\n")[0].strip()
    if slip := next((help for pattern, help in _SLIPS.items() if re.match(pattern, written)), ""):
        return Problem(f"`{word}` cannot stand here.", span, slip)
    if rest.startswith("|") and not rest.startswith("||"):
        help = "Rows are indented under a table, a piece, the board or its hexsides, or an `extend` of one."
        return Problem("A row of cells cannot stand here.", span, help)
    if habit := next((help for start, help in _HABITS.items() if rest.startswith(start)), ""):
        return Problem(f"`{word}` cannot stand here.", span, habit)
    if word.startswith('"') and "NAME" in expected:
        return Problem("A name has no quotes.", span, f"Write {'_'.join(word[1:-1].lower().split())}.")
    guess = suggestion(word, [phrase for phrase in phrases if phrase[0].isalpha()])
    help = guess or (f"Here should come {listed(wanted, 'or')}." if len(wanted) <= 8 else "")
    earlier = text[text.rfind("\n", 0, error.pos_in_stream or 0) + 1 : error.pos_in_stream].split()
    if not guess and len(earlier) == 1 and (guess := suggestion(earlier[0], _STATEMENT_WORDS)):
        column = error.column - len(text[: error.pos_in_stream].rpartition("\n")[2].lstrip())
        if earlier[0] not in _STATEMENT_WORDS:
            return Problem(
                f"No line can start with `{earlier[0]}`.",
                Span(file, span.line, column, column + len(earlier[0])),
                guess,
            )
    return Problem(f"`{word}` cannot stand here.", span, help)
