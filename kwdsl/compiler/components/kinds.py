"""Enters the sides and the other kinds, with their words."""

from collections.abc import Iterable

from kwdsl.compiler.assemble.clauses import Assembly
from kwdsl.compiler.check.names import Names
from kwdsl.compiler.diagnostics import Problem, Report, unknown
from kwdsl.compiler.syntax import ast

_RESERVED_SIDES = ("chance", "referee", "nobody", "everyone")
_LATER_KINDS = ("direction", "scenario")
"""Built-in kinds that are entered with the board and with the scenarios."""


def read_kinds(assembly: Assembly, names: Names, report: Report) -> None:
    _add_words("side", assembly.sides, names, report)
    for kind in assembly.of(ast.KindDef):
        name = kind.node.name
        if names.named_type(name.text) or name.text in _LATER_KINDS:
            report.error(Problem(f"{name.text} is a built-in type.", name.span, "Choose another name."))
        else:
            _add_words(name.text, kind.node.members, names, report)
    for extension in assembly.of(ast.KindExtension):
        name = extension.node.name
        if name.text not in names.kinds:
            report.error(unknown("kind", name.text, name.span, names.kinds))
        else:
            _add_words(name.text, extension.node.members, names, report)


def _add_words(kind: str, members: Iterable[ast.Member], names: Names, report: Report) -> None:
    for member in members:
        word, span = member.name.text, member.name.span
        if word in names.kinds.get(kind, ()):
            report.error(Problem(f"{word} is already a {kind}.", span))
        elif kind == "side" and word in _RESERVED_SIDES:
            report.error(Problem(f"A side cannot be named {word}.", span, "That word has its own meaning."))
        else:
            names.kinds[kind] = (*names.kinds.get(kind, ()), word)
            if member.title:
                names.titles[word] = member.title.text
