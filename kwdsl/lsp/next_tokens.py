"""Asks the parser's tables what may follow the start of a file."""

import re
from collections import deque
from functools import cache
from typing import Any

from lark.exceptions import LarkError, UnexpectedCharacters
from lark.parsers.lalr_analysis import Shift

from kwdsl.compiler.syntax.lark_tables import parser
from kwdsl.compiler.syntax.parse import PARSING

Stack = tuple[int, ...]

FILLER = "_"
_SAMPLES = {"NAME": FILLER, "STRING": '""', "NUMBER": "1", "DICE": "d6"}
_STOP = "\0"
_SEARCH_LIMIT = 2000


@cache
def _table() -> Any:
    with PARSING:
        return parser().lark.parse_interactive("", "file").parser_state.parse_conf.states


def _stack(text: str) -> Stack | None:
    """The parser's states after all of the text, which stops it before it closes the open blocks."""
    with PARSING:
        reading = parser().lark.parse_interactive(text + _STOP, "file")
        try:
            reading.exhaust_lexer()
        except UnexpectedCharacters as error:
            return tuple(reading.parser_state.state_stack) if error.pos_in_stream == len(text) else None
        except (LarkError, AssertionError):
            return None
    return None


def _moves(stack: Stack) -> dict[str, tuple[int, Stack]]:
    """Each token that may come next, with the number of phrases that it ends and the states after it."""
    table, found = _table(), {}
    for token in filter(str.isupper, table[stack[-1]]):
        states, ended = stack, 0
        while token != "$END" and token in table[states[-1]]:
            action, argument = table[states[-1]][token]
            if action is Shift:
                found[token] = ended, (*states, argument)
                break
            states, ended = states[: len(states) - len(argument.expansion)], ended + 1
            states = (*states, table[states[-1]][argument.origin.name][1])
    return found


def keywords_after(text: str) -> set[str]:
    stack, spelled = _stack(text), parser().spelled
    return {spelled[token] for token in (_moves(stack) if stack else ()) if spelled.get(token, "")[:1].isalpha()}


def continues(keyword: str) -> bool:
    """Whether a line that starts with this goes on from the line above."""
    return bool(re.match(parser().lark.get_terminal("CONTINUATION").pattern.to_regexp(), f"\n {keyword} "))


def ending(text: str) -> str | None:
    """A few words that bring the last line to a possible end."""
    start, spellings = _stack(text), parser().spelled | _SAMPLES
    queue = deque([(start, "")] if start else ())
    for _ in range(_SEARCH_LIMIT):
        if not queue:
            break
        stack, words = queue.popleft()
        moves = _moves(stack)
        if "_NL" in moves:
            return words
        most = max((ended for ended, _ in moves.values()), default=0)
        best = sorted(token for token, (ended, _) in moves.items() if ended == most and token in spellings)
        queue += ((moves[token][1], f"{words} {spellings[token]}") for token in (["NAME"] if "NAME" in best else best))
    return None
