"""Sources to program: assemble, build the components, lower, and check the examples."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from kwdsl_interpreter.ir.dependencies import has_search_from_field
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.limits import Overdue, TimeLimit

from .assemble.clauses import Assembly, Placed
from .assemble.items import assemble
from .components.build import build_components
from .diagnostics import Diagnostic, Problem, Report, RulebookError
from .limits import overwhelmed, seconds_allowed
from .load.sources import Sources, start_of
from .lower.program import Lowering
from .syntax import ast
from .verify.designations import check_designations, suggest_quotes
from .verify.examples import Examples
from .verify.flaws import Flaw, Flaws
from .verify.lint import Lint
from .verify.nesting import BLAMELESS_LENGTH, longest_chain, too_deep
from .verify.steps import Example


class Compiled(NamedTuple):
    program: Program
    examples: list[Example]
    assembly: Assembly
    warnings: list[Diagnostic]


def check_sources(sources: Sources, flaws: list[Flaw] | None = None) -> list[Diagnostic]:
    """The warnings for a game, or for its variants if it has any. Raises `RulebookError` with every fault."""
    return compile_sources(sources, examples=True, only_own=True, base_wording=False, flaws=flaws).warnings


def compile_sources(
    sources: Sources,
    *,
    examples: bool = False,
    only_own: bool = False,
    base_wording: bool = True,
    needs_sequence: bool = True,
    flaws: list[Flaw] | None = None,
) -> Compiled:
    """Raises `RulebookError` with every fault that it finds.

    With `examples`, it also checks the examples and warns of likely mistakes. With `only_own`, a variant's base's
    examples are left out. Without `base_wording` so are its `describe` clauses, whose faults are never reported.
    Without `needs_sequence`, a game that has none gets an empty one. With `examples`, the places on the map that are
    warned of are added to `flaws`.
    """
    sources.check_size()
    report = Report(as_released=sources.semantics == 1)
    sources = sources.with_own_examples() if only_own else sources
    try:
        with TimeLimit(seconds_allowed()):
            found = _stages(sources, report, examples, only_own, base_wording, needs_sequence, flaws)
    except RecursionError as error:
        found = None
        report.error(out_of_stack(error, sources))
    except (Overdue, MemoryError) as error:
        found = None
        report.error(overwhelmed(error, start_of(sources)))
    errors = [sources.diagnostic(report.errors[key]) for key in sorted(report.distinct_errors())]
    warned = sorted(report.warnings.keys() - report.errors.keys())
    warnings = [sources.diagnostic(report.warnings[key], warning=True) for key in warned]
    if errors or found is None:
        raise RulebookError(errors + warnings)
    return Compiled(*found, warnings)


def out_of_stack(error: RecursionError, sources: Sources) -> Problem:
    """What to say when these rules exhaust Python's stack, whether in compiling or in play."""
    with suppress(RecursionError):
        if len(chain := longest_chain(assemble(sources, Report()))) > BLAMELESS_LENGTH:
            return too_deep(chain)
    return overwhelmed(error, start_of(sources))


def _stages(
    sources: Sources,
    report: Report,
    examples: bool,
    only_own: bool,
    base_wording: bool,
    needs_sequence: bool,
    flaws: list[Flaw] | None,
) -> tuple[Program, list[Example], Assembly] | None:
    """None if a stage's faults leave the next nothing to work on."""
    assembly = assemble(sources, report)
    if not (assembly.title and assembly.sides and assembly.is_whole):
        return None
    if not needs_sequence and not assembly.of(ast.SequenceDef):
        empty = Placed(ast.SequenceDef(start_of(sources), "sequence", ()))
        assembly = replace(assembly, clauses=[empty, *assembly.clauses], _by_sorts={})
    components = build_components(assembly, report)
    if components is None:
        return None
    lowering = Lowering(assembly, components, report)
    program = lowering.program(base_wording=base_wording)
    if program is None:
        suggest_quotes(components.ids, sources, report)
        return None
    check_designations(program, components.ids, report)
    if not examples:
        as_released = (program.has_late_end or has_search_from_field(program)) and report.reads_as_released()
        return replace(program, is_corrected=report.is_corrected, as_released=as_released), [], assembly
    Lint(lowering, program).report_to(report)
    found = Flaws(lowering, program).report_to(report)
    if flaws is not None:
        flaws += found
    checked = Examples(lowering, program).checked(only_own)
    suggest_quotes(components.ids, sources, report)
    return program, checked, assembly
