"""Why a text does not parse, in a designer's words."""

import re

from lark import Token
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
_MISTAKEN_LINES = {
    r"else\b": "A block after an `if` starts with `otherwise`.",
    r"(.*: *)?(add|subtract) [\w.]+ (to|from) \S+$": "To change a state in play, write as in: set score to score - 2",
    r"set \w+\[": "To change cells, write `extend table NAME`, with their rows and columns below it.",
    r'[^"|#]*\d:\d': 'Write a column in quotes, as "3:1", and a number as 3/1.',
    r".*\bis not (north|south|east|west) of\b": "Put the `not` first, as in: not hex is north of 0304",
    r".*\b(north|south)-?(east|west) of\b": "Test each in turn, as in: hex is north of 0304 and hex is east of 0304",
    r"(.* )?failing that\b": "Write `prefer A when C failing that when D`. Only the last may use `with`.",
    r"whenever \S+ (enters|changes)\b": "`whenever` takes a condition. For something that happens, write `after`.",
    r"(.*: *)?exchange \S+ with\b": "Write `exchange OLD for NEW`.",
    r"(replace )?value [^=]*\bthen\b[^=]*$": (
        "A value needs `=` and its expression, even in a `replace`. "
        "To round one change, write as in: divide allowance by 2 rounded up when …"
    ),
    r"(multiply|divide) \S+ by [^,]*(, *round|\bround(ing)? (up|down)\b)": (
        "Write as in: divide allowance by 2 rounded up when …"
    ),
    r"(add|subtract|limit) [^(]*\bround(ed|ing)? (up|down)\b": (
        "Only `multiply` and `divide` round the value. To round an amount, bracket it: (unit.strength / 2 rounded up)"
    ),
    r'variant "[^"]*" of [^"\s]*[./\\]': "A path goes in quotes, and starts from the folder of the variant's file.",
    r"expect \S+ can see": "Write `sees`.",
    r".*\b[A-Z]\w* (Phase|Turn|Step)\b[^\"]*$": "A phase goes by its title in lower case, as in combat_phase.",
}
"""Lines that do not parse, and what was probably meant."""
_STATEMENT_WORDS = "phase step for repeat if otherwise roll draw end do fix set place move reveal cancel".split()  # noqa: SIM905


def problem_of(file: str, text: str, error: UnexpectedInput, layout: Layout, spelled: dict[str, str]) -> Problem:
    """`layout` must be as the failed parse left it. The likeliest causes are tried first."""
    token = error.token if isinstance(error, UnexpectedToken) else None
    if bracket := _unclosed_bracket(text, token, layout):
        return Problem(f"This {bracket} is never closed.", Span(file, bracket.line or 1, bracket.column or 1))
    if token is not None and token.type == "_INDENT":
        span = Span(file, token.end_line or 1, token.end_column or 1)
        help = "Line it up with the line above."
        return Problem("This line is indented, but nothing above opens a block.", span, help)
    at = error.pos_in_stream or 0
    rest = "" if token is not None and token.type in ("_NL", "_DEDENT", "$END") else text[at:]
    word = next(iter(re.findall(r'^(?:[\w.-]+|"[^"\n]*"|[=!<>]+|.)', rest)), "")
    span = Span(file, max(1, error.line), max(1, error.column), error.column + len(word))
    if word == '"':
        return Problem("This text has no closing quote on its line.", span)
    expected = _expected(error)
    if expected == {"_INDENT"}:
        line = max(1, len(text[: error.pos_in_stream].rstrip().split("\n")))
        help = "Indent what belongs to it."
        return Problem("This opens a block, but no indented line follows.", Span(file, line), help)
    phrases = sorted(spelled[name] for name in expected if name in spelled)
    wanted = [_DESCRIPTIONS[name] for name in sorted(expected) if name in _DESCRIPTIONS] + [f"`{p}`" for p in phrases]
    if not word:
        help = f"Next should come {listed(wanted, 'or')}." if len(wanted) <= 6 else "Something is missing at its end."
        return Problem("This line ends too soon.", span, help)
    if "is" in phrases and word in (*_SIGNS, "="):
        help = f"Write `{_SIGNS.get(word, 'is')}`."
        return Problem(f"Comparisons are written in words, not with {word}.", span, help)
    before = text[:at].rpartition("\n")[2].lstrip()
    if known := _known_mistake(word, span, before, rest):
        return known
    if test := _unjoined_test(word, before, phrases):
        return Problem(f"`{word}` cannot stand here.", span, f"Write `{test} …`.")
    if word.startswith('"') and "NAME" in expected:
        return Problem("A name has no quotes.", span, f"Write {'_'.join(word[1:-1].lower().split())}.")
    if guess := suggestion(word, [phrase for phrase in phrases if phrase[0].isalpha()]):
        return Problem(f"`{word}` cannot stand here.", span, guess)
    help = f"Here should come {listed(wanted, 'or')}." if len(wanted) <= 8 else ""
    if re.match(r"\d\S*[^\W\d]", word) or (word[0].isupper() and re.search(r"\b(\d|[A-Z])\S* $", before)):
        help = f"If this is part of a piece's id, put the whole id in single quotes, as in '9 Pz'. {help}".strip()
    return _misspelt_statement(span, before) or Problem(f"`{word}` cannot stand here.", span, help)


def _expected(error: UnexpectedInput) -> set[str]:
    """The names of the terminals that could have come next."""
    if isinstance(error, UnexpectedCharacters):
        return set(error.allowed or ())
    return set(error.accepts or error.expected) if isinstance(error, UnexpectedToken) else set()


def _unclosed_bracket(text: str, token: Token | None, layout: Layout) -> Token | None:
    """Line breaks inside brackets are ignored, so the parser stops some way after one that is never closed."""
    if not layout.brackets:
        return None
    bracket = layout.brackets[-1]
    if token is not None and token.type not in ("$END", "_DEDENT") and token.line == bracket.line:
        return None
    closing = {"(": ")", "[": "]", "{": "}"}[bracket]
    return bracket if text.count(bracket, bracket.start_pos) > text.count(closing, bracket.start_pos) else None


def _known_mistake(word: str, span: Span, before: str, rest: str) -> Problem | None:
    """`before` is the line up to the `word` at fault, and `rest` is the text from there on."""
    line = (before + rest.partition("\n")[0]).strip()
    for pattern, help in _MISTAKEN_LINES.items():
        if re.match(pattern, line):
            return Problem(f"`{word}` cannot stand here.", span, help)
    if rest.startswith("|") and not rest.startswith("||"):
        help = "Rows are indented under a table, a piece, the board or its hexsides, or an `extend` of one."
        return Problem("A row of cells cannot stand here.", span, help)
    for start, help in _HABITS.items():
        if rest.startswith(start):
            return Problem(f"`{word}` cannot stand here.", span, help)
    return None


def _unjoined_test(word: str, before: str, phrases: list[str]) -> str:
    """For `every unit in attackers is …` and the like, the same with the word that must come before the test."""
    found = re.match(r".*\b((every|any|no|each) ([\w-]+)( in .*\S)?) +$", before)
    if not found or word not in ("is", "are", "has", "can", "did", "where", "satisfies"):
        return ""
    joint = "satisfies" if found[2] == "every" else "where"
    if joint not in phrases:
        return ""
    return f"{found[1]} {joint} {found[3]} is" if word in ("is", "are") else f"{found[1]} {joint}"


def _misspelt_statement(span: Span, before: str) -> Problem | None:
    """A misspelt keyword reads as the name of a side, so the parser stops only at the word after it."""
    words = before.split()
    if len(words) != 1 or words[0] in _STATEMENT_WORDS or not (guess := suggestion(words[0], _STATEMENT_WORDS)):
        return None
    column = span.column - len(before)
    return Problem(
        f"No line can start with `{words[0]}`.", Span(span.file, span.line, column, column + len(words[0])), guess
    )
