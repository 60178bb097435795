"""Results of the library's combat table that no rule acts on, as when a game leaves out `common/eliminations`."""

from collections.abc import Iterator

from kwdsl.compiler.assemble.clauses import Assembly
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import listed, plural
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.tables import Table


def idle_results(assembly: Assembly, program: Program) -> Iterator[Problem]:
    """One result may mean no effect, so it takes two. A table with no result named is left for variants to fill in."""
    stored = (step.value for block in program.blocks for step in block.code if isinstance(step, i.Store))
    rolled_on = {value.table for value in stored if isinstance(value, x.Cell) and value.span.is_from_library}
    for node in (clause.node for clause in assembly.of(ast.TableDef) if clause.node.name.text in rolled_on):
        table = program.tables[node.name.text]
        named = _named(assembly, program, table)
        results = dict.fromkeys(cell for row in table.cells for cell in row if isinstance(cell, str))
        idle = [result for result in results if result not in named]
        if 1 < len(idle) < len(results) and not _is_read_otherwise(program, table, named):
            message = f"No rule names {listed(idle, 'or')}, so these results of {table.name} do nothing of their own."
            help = (
                "Only one result should mean no effect. Say what the others do, as in: "
                "use common/eliminations with defenders_eliminated = result is …"
            )
            yield Problem(message, node.name.span, help)


def _named(assembly: Assembly, program: Program, table: Table) -> set[str]:
    """Every name and text in the rules of play, and the headings and cells of the other tables."""
    passive = ast.KindDef | ast.KindExtension | ast.Describe
    acting = (clause for clause in assembly.clauses if not (clause.advises or isinstance(clause.node, passive)))
    parts = (part for clause in acting for root in (clause.node, *clause.conditions) for part in root.walk())
    named = {part.text for part in parts if isinstance(part, ast.Identifier | ast.String)}
    for other in (other for other in program.tables.values() if other is not table):
        named.update(word for axis in (*other.rows, other.columns) for word in axis.words)
        named.update(cell for row in other.cells for cell in row if isinstance(cell, str))
    return named


def _is_read_otherwise(program: Program, table: Table, named: set[str]) -> bool:
    """Whether a rule could act on a result without naming it: by its parts, or by matching it with an attribute."""
    kinds = {type_.name for type_ in table.types}
    is_held = any(attribute.type.member.name in kinds for attribute in program.attributes.values())
    return bool(table.parts) or is_held or any(plural(kind) in named for kind in kinds)
