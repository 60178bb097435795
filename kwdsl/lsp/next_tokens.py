"""Asks the LALR parser's tables which tokens may follow a prefix of a file."""

import re
from collections import deque
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from lark.exceptions import LarkError, UnexpectedCharacters
from lark.parsers.lalr_analysis import Shift

from kwdsl.compiler.syntax.lark_tables import parser
from kwdsl.compiler.syntax.parse import PARSING

_Stack = tuple[int, ...]
"""The parser's states, with the current one last."""

PLACEHOLDER = "_"
"""The name that is put in where a line needs one to parse."""
_SAMPLES = {"NAME": PLACEHOLDER, "STRING": '""', "NUMBER": "1", "DICE": "d6"}
_NOT_A_TOKEN = "\0"
_SEARCH_LIMIT = 2000


class _Transition(NamedTuple):
    reductions: int
    """How many phrases the token ends before it is shifted."""
    stack: _Stack


@cache
def _actions() -> Mapping[int, Mapping[str, tuple[object, Any]]]:
    """By state and by token or rule: `Shift` and the next state, or `Reduce` and the grammar's rule."""
    with PARSING:
        return parser().lark.parse_interactive("", "file").parser_state.parse_conf.states


def _stack_after(text: str) -> _Stack | None:
    """None if the text has a fault. A bad character is added to stop the parser before it closes the open blocks."""
    with PARSING:
        reading = parser().lark.parse_interactive(text + _NOT_A_TOKEN, "file")
        try:
            reading.exhaust_lexer()
        except UnexpectedCharacters as error:
            return tuple(reading.parser_state.state_stack) if error.pos_in_stream == len(text) else None
        except (LarkError, AssertionError):
            return None
    return None


def _transitions(stack: _Stack) -> dict[str, _Transition]:
    """By each token that may come next.

    An LALR state may reduce on a token that cannot be shifted afterwards, so each token is followed until it is.
    """
    actions, found = _actions(), {}
    for token in filter(str.isupper, actions[stack[-1]]):
        states, reductions = stack, 0
        while token != "$END" and token in actions[states[-1]]:
            action, argument = actions[states[-1]][token]
            if action is Shift:
                found[token] = _Transition(reductions, (*states, argument))
                break
            states, reductions = states[: len(states) - len(argument.expansion)], reductions + 1
            _, goto = actions[states[-1]][argument.origin.name]
            states = (*states, goto)
    return found


def keywords_after(text: str) -> set[str]:
    """Empty if the text has a fault."""
    stack, spelled = _stack_after(text), parser().spelled
    tokens = _transitions(stack) if stack else {}
    return {spelled[token] for token in tokens if spelled.get(token, "")[:1].isalpha()}


def continues_line(keyword: str) -> bool:
    """Whether an indented line that starts with this keyword is part of the line above."""
    return bool(re.match(parser().lark.get_terminal("CONTINUATION").pattern.to_regexp(), f"\n {keyword} "))


def line_ending(text: str) -> str | None:
    """A few tokens after which the text's last line may end. Empty if it may end as it is, and None if it has a fault.

    The search is breadth-first. It follows only the tokens that end the most phrases, and a name if that is among them.
    """
    start, spellings = _stack_after(text), parser().spelled | _SAMPLES
    queue = deque([(start, "")] if start else ())
    for _ in range(_SEARCH_LIMIT):
        if not queue:
            break
        stack, words = queue.popleft()
        transitions = _transitions(stack)
        if "_NL" in transitions:
            return words
        most = max((one.reductions for one in transitions.values()), default=0)
        best = sorted(token for token, one in transitions.items() if one.reductions == most and token in spellings)
        for token in ["NAME"] if "NAME" in best else best:
            queue.append((transitions[token].stack, f"{words} {spellings[token]}"))
    return None
