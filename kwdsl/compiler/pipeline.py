"""Sources to program: assemble, build the components, lower, and check the examples."""

from typing import NamedTuple

from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.limits import TIME_LIMIT, Overdue

from .assemble.variants import Assembly, assemble
from .components.build import Components
from .diagnostics import Diagnostic, Report, RulebookError
from .limits import overwhelmed
from .load.sources import Sources, start_of
from .lower.program import Lowering
from .verify.examples import Example, Scripts
from .verify.lint import Lint


class Compiled(NamedTuple):
    program: Program
    examples: list[Example]
    assembly: Assembly
    warnings: list[Diagnostic]


def compile_sources(sources: Sources, *, examples: bool = False, only_own: bool = False) -> Compiled:
    """With `examples` it also looks for likely slips. With `only_own`, a variant's base's examples are left out."""
    sources.check_size()
    report, sources = Report(), sources.with_own_examples() if only_own else sources
    try:
        with TIME_LIMIT:
            found = _stages(sources, report, examples, only_own)
    except (Overdue, RecursionError, MemoryError) as error:
        found = None
        report.error(overwhelmed(error, start_of(sources)))
    errors, warnings = (
        [sources.diagnostic(problems[key], warning=problems is report.warnings) for key in sorted(problems)]
        for problems in (report.errors, report.warnings)
    )
    if errors or found is None:
        raise RulebookError(errors + warnings)
    return Compiled(*found, warnings)


def _stages(
    sources: Sources, report: Report, examples: bool, only_own: bool
) -> tuple[Program, list[Example], Assembly] | None:
    assembly = assemble(sources, report)
    if not (assembly.title and assembly.sides):
        return None
    components = Components(assembly, sources, report)
    if not components.build():
        return None
    lowering = Lowering(assembly, components, report)
    program = lowering.program(sources)
    if program is None:
        return None
    if not examples:
        return program, [], assembly
    for problem in Lint(lowering, program, sources).problems():
        report.warn(problem)
    return program, Scripts(lowering, program).examples([layer.name for layer in sources.layers], only_own), assembly
