"""Compiles one edit against a finished program, which it leaves as it is."""

import re
from collections import defaultdict
from collections.abc import Sequence

from kwdsl_interpreter.english import listed, spaced, suggestion
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.machine import Change, Start

from .check.expressions import Checker
from .check.ids import spelt_label
from .check.names import Names, Scope
from .check.questions import check_remembered
from .diagnostics import Problem, Report
from .lower.offers import Offers
from .lower.statements import Code, Context, Reordering
from .syntax import ast
from .syntax.parse import parse_text

_FILE = "edit"
VERBS = ("place", "move", "set", "do", "note", "begin")
_FORMS = (
    "Write `place PIECE in HEX`, `move PIECE to HEX`, `set STATE to VALUE`, `do PROCEDURE`,"
    " `note that PIECE did ACTION this phase` or `begin at PHASE when CONDITION`."
)
_ONLY_STATES = (
    "An edit sets only a `state`, and options are chosen for a new game. A variant changes what is printed:"
    " `kwdsl variant GAME DIR --export all` writes sheets to correct. `--suppose` changes it for one question."
)
_FORM_OF = {
    "place": "Write `place PIECE, PIECE in HEX`, or `place PIECE on CARRIER`.",
    "move": "Write `move PIECE, PIECE to HEX`.",
    "set": "Write `set STATE to VALUE`, or `set PIECE.STATE to VALUE`.",
    "do": "Write `do PROCEDURE(ARGUMENT, ARGUMENT)`. `kwdsl do` takes a player's action.",
    "note": "Write `note that PIECE did ACTION this phase`, or `note that ACTION happened this game`.",
    "begin": "Write `begin at PHASE when CONDITION`. A phase goes by its title in lower case, as in combat_phase.",
}
_REMOVAL = "Write `place PIECE in BOX`, or `place PIECE in nothing` to take it out of the game."
_MEANT = {
    **dict.fromkeys(("remove", "eliminate", "delete", "kill", "take"), _REMOVAL),
    **dict.fromkeys(("put", "add", "deploy"), _FORM_OF["place"]),
    **dict.fromkeys(("flip", "reduce", "change"), _FORM_OF["set"]),
    **dict.fromkeys(("go", "goto", "start", "skip"), _FORM_OF["begin"]),
}
"""What players say at a table, and how to write it."""
_LISTED = 25


def compile_edit(text: str, program: Program) -> Change:
    """`text` is one line. Raises `Problem`, whose columns count in that line."""
    verb = text.partition(" ")[0]
    if verb not in VERBS:
        help = _MEANT.get(verb.casefold()) or suggestion(verb, VERBS) or _FORMS
        raise Problem("This is not an edit.", Span(_FILE, 1, 1, len(verb) + 1), help)
    try:
        return _Lowering(program).change(_parsed(text, verb))
    except Problem as problem:
        span = Span(_FILE, 1, max(1, problem.span.column - 1), problem.span.end - 1)
        raise Problem(problem.message, span, problem.help) from None


def _parsed(text: str, verb: str) -> ast.ExampleLine:
    """The grammar has these statements inside a setting. The caller takes its indent of one column off again."""
    try:
        (setting,) = parse_text(_FILE, f"setting edit\n {text}")
    except Problem as problem:
        raise Problem(problem.message, problem.span, _FORM_OF[verb]) from None
    assert isinstance(setting, ast.SettingDef)
    return setting.lines[0]


def with_hex_numbers(text: str, program: Program) -> str:
    """The text with each name that only one hex has, such as a town's, replaced by that hex as a rule names it."""
    attribute, hexes = program.attributes.get("hex.name"), defaultdict(list)
    for label, name in zip(program.board.labels, attribute.values if attribute else (), strict=False):
        if isinstance(name, str) and name and name.casefold() in text.casefold():
            hexes[name].append(spelt_label(label))
    for label in program.board.labels:
        for name in dict.fromkeys((label, program.title_of(label))):
            if name != spelt_label(label) and name.casefold() in text.casefold():
                hexes[name] = [spelt_label(label)]
    for name in sorted(hexes, key=len, reverse=True):
        if len(hexes[name]) == 1:
            text = re.sub(rf"(?<![\w.'-]){re.escape(name)}(?![\w'-])", hexes[name][0], text, flags=re.IGNORECASE)
    return text


def _named_hexes(name: str, program: Program) -> list[str]:
    attribute = program.attributes.get("hex.name")
    named = zip(program.board.labels, attribute.values if attribute else (), strict=False)
    return [label for label, own in named if isinstance(own, str) and own.casefold() == name.casefold()]


class _Lowering:
    """The `Surroundings` of a statement that stands in no block."""

    offers: Offers  # Only a decision asks for these, and an edit is never one.

    def __init__(self, program: Program) -> None:
        self.program, self.names = program, Names.of(program)
        self.names.settings = {"scenario", *program.options}
        self.checker, self.report = Checker(self.names), Report()
        self.variables: list[tuple[x.Field, Scope]] = []

    def change(self, node: ast.ExampleLine) -> Change:
        found = self._start(node) if isinstance(node, ast.StartLine) else self._instruction(node)
        if isinstance(found, i.Note):
            self._check_counted(found.deeds[0])
        else:
            check_remembered(self.checker, self.program)
        return found

    def _check_counted(self, tally: x.Tally) -> None:
        kept = [(occasion, role) for deed, occasion, role in self.program.tallies if deed == tally.deed]
        if all(role != tally.parameter for _, role in kept):
            help = "So it would make no difference. `kwdsl why FILE PIECE` shows the states of a piece."
            if kept:
                subject = f"{kept[0][1].upper()} did {tally.deed}" if kept[0][1] else f"{tally.deed} happened"
                help = f"They ask whether `{subject} this {kept[0][0]}`."
            raise Problem("No rule looks back on this.", tally.span, help)

    def _start(self, node: ast.StartLine) -> Start:
        if node.occasion.text not in self.names.occasions:
            phases = [name for name, one in self.program.occasions.items() if one.kind == "phase" and name != "phase"]
            hint = suggestion(node.occasion.text, self.program.occasions) or f"The phases are {_some(phases)}."
            raise Problem(f"There is no phase or step named {node.occasion.text}.", node.occasion.span, hint)
        scope = Scope(occasions=self.names.occasion(node.occasion).scope()[:-1])
        condition: x.Expr = x.Const(t.TRUTH, node.span, True)
        if node.condition:
            condition = self.checker.truth(node.condition.test, scope)
            if node.condition.is_unless:
                condition = x.Not(t.TRUTH, node.span, condition)
        return Start(node.occasion.text, condition)

    def _instruction(self, node: ast.ExampleLine) -> i.Store | i.Place | i.Open | i.Note:
        code = Code((_FILE,), self)
        if isinstance(node, ast.PlaceStatement | ast.SetStatement | ast.DoStatement | ast.NoteStatement):
            code.statements([node], Context(x.NO_RULE, Scope(loose=True), _FILE, private=True))
        for problem in self.report.errors.values():
            raise Problem(problem.message, problem.span, self._help(node, problem) or problem.help)
        match code.instructions:
            case [i.Store() | i.Place() | i.Open() | i.Note() as found]:
                return found
        raise Problem("This is not an edit.", node.span, _FORMS)

    def _help(self, node: ast.ExampleLine, problem: Problem) -> str:
        """What helps someone who is setting up a table more than the advice for a rule's author, if anything."""
        if isinstance(node, ast.PlaceStatement) and (hexes := _named_hexes(node.destination.text, self.program))[1:]:
            return f"{node.destination.text} is more than one hex. Write {listed(hexes, 'or')}."
        if not isinstance(node, ast.SetStatement) or problem.span.end > node.target.span.end:
            return ""
        if problem.message.endswith("cannot be changed in play."):
            return _ONLY_STATES
        owner = ""
        if isinstance(node.target, ast.Dot):
            try:
                owner = str(self.checker.check(node.target.subject, Scope(loose=True)).type.member)
            except Problem:
                return ""
        states = [
            one.name
            for key, one in self.program.attributes.items()
            if one.owner == owner and one.column and one.name != "carrier" and key not in self.names.settings
        ]
        whose = f"A {spaced(owner)}'s" if owner else "The game's"
        hint = suggestion(node.target.text.rpartition(".")[2], states)
        if hint or not states:
            return hint
        return f"{whose} states are {_some(states)}." if states[1:] else f"{whose} only state is {states[0]}."

    def procedure(self, name: ast.Identifier) -> int:
        procedures = [key for key, info in self.names.occasions.items() if info.kind in ("procedure", "event")]
        if name.text not in procedures or name.text not in self.program.block_index:
            raise self.names.missing(
                "procedure or event", name, procedures, "`kwdsl rules GAME --names WORD` finds names."
            )
        return self.program.block_index[name.text]

    def block_for(self, statement: ast.PhaseStatement | ast.StepStatement, context: Context) -> int:
        raise AssertionError("An edit is never a phase or a step.")

    def reorderings(self, names: Sequence[str], context: Context) -> list[Reordering]:
        return []


def _some(names: list[str]) -> str:
    return listed(names if len(names) <= _LISTED else [*names[:_LISTED], f"{len(names) - _LISTED} more"])
