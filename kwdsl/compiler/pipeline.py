"""Sources to program: assemble, build the components, lower, and check the examples."""

from typing import NamedTuple

from ..interpreter.program import Program
from .assemble import assemble
from .components import Components
from .diagnostics import Diagnostic, Problem, Report, RulebookError
from .lower import Lowering
from .scripts import Example, Scripts
from .sources import Sources, start_of


class Compiled(NamedTuple):
    program: Program
    examples: list[Example]
    warnings: list[Diagnostic]


def compile_sources(sources: Sources, *, examples: bool = False, only_own: bool = False) -> Compiled:
    """With `only_own`, the examples of a variant's base are left out."""
    report = Report()
    try:
        found = _stages(sources, report, examples, only_own)
    except RecursionError:
        found = None
        report.error(Problem("Definitions or blocks are nested too deeply to compile.", start_of(sources)))
    errors, warnings = (
        [sources.diagnostic(problems[key], warning=problems is report.warnings) for key in sorted(problems)]
        for problems in (report.errors, report.warnings)
    )
    if errors or found is None:
        raise RulebookError(errors + warnings)
    return Compiled(*found, warnings)


def _stages(sources: Sources, report: Report, examples: bool, only_own: bool) -> tuple[Program, list[Example]] | None:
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
    layers = [layer.name for layer in sources.layers]
    return program, Scripts(lowering, program).examples(layers, only_own) if examples else []
