"""The compiler's diagnostics for every rulebook that has an open file."""

import logging
import os
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from lsprotocol import types as lsp

from kwdsl.compiler.diagnostics import Diagnostic, Report, RulebookError, refuse
from kwdsl.compiler.load.sources import COMMON, Revision, Sources
from kwdsl.compiler.pipeline import check_sources
from kwdsl.compiler.syntax.parse import parse_items
from kwdsl.lsp.buffers import Buffers
from kwdsl.lsp.workspace import is_rule_file, rulebook_root, single_file, sources_of
from kwdsl.storage.paths import bundled_root
from kwdsl.storage.workbooks.text import workbook_in
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.errors import Span

_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}
_SOURCE = "kwdsl"
_RELATED_LIMIT = 5


def diagnostics(buffers: Buffers) -> dict[str, list[lsp.Diagnostic]]:
    """By URI. Each open file has an entry, and so has any other with a fault."""
    roots = defaultdict[Path, list[Path]](list)
    for path in buffers.unsaved:
        if (root := rulebook_root(path, buffers.unsaved)) != path or is_rule_file(path):
            roots[root].append(path)
    found: dict[str, list[lsp.Diagnostic]] = {uri: [] for uri in buffers.versions}
    for root, opened in roots.items():
        placed = [_placed(fault, opened[0], buffers) for fault in _faults(root, opened[0], buffers)]
        errors = [(path, one) for path, one in placed if one.severity == lsp.DiagnosticSeverity.Error]
        if errors and not any(path in buffers.unsaved for path, _ in errors):
            placed += ((path, _errors_elsewhere(path, errors, buffers)) for path in opened)
        for path, one in placed:
            if one not in (known := found.setdefault(buffers.uri(path), [])):
                known.append(one)
    return found


def _faults(root: Path, opened: Path, buffers: Buffers) -> Sequence[Diagnostic]:
    """It never raises. A crash of the compiler is logged, and reported in the `opened` file."""
    try:
        if root.parent == (bundled_root() / COMMON).resolve():
            return _syntax_faults(single_file(root, buffers.unsaved))
        sources = sources_of(root, buffers.unsaved)
        return [*_compiled(sources.revision()), *sources.passed_over]
    except RulebookError as error:
        return error.diagnostics
    except Exception:
        logging.getLogger(__name__).exception("Checking %s failed", root)
        help = "This is a fault in kwdsl. The editor's log for the language server has the details."
        return refuse(opened, "This rulebook could not be checked.", help).diagnostics


@lru_cache(maxsize=16)
def _compiled(revision: Revision) -> Sequence[Diagnostic]:
    try:
        return check_sources(revision.sources)
    except RulebookError as error:
        return error.diagnostics


def _syntax_faults(sources: Sources) -> list[Diagnostic]:
    """A common file can be compiled only in a game that uses it, so by itself it is only parsed."""
    report, (layer,) = Report(), sources.layers
    for name, text in layer.files.items():
        parse_items(f"{layer.name}/{name}", text, report)
    return [sources.diagnostic(problem) for problem in report.errors.values()]


def _placed(fault: Diagnostic, opened: Path, buffers: Buffers) -> tuple[Path, lsp.Diagnostic]:
    """The file in which to show a fault, and the fault in the protocol's form. That of a folder goes in `opened`."""
    path, span = Path(fault.file).resolve(), Span(fault.file, fault.line, fault.column, fault.end_column)
    message = "\n".join(filter(None, (fault.message, fault.help)))
    if workbook_in(path.name):  # An editor cannot show one, so the fault goes where the open file names it.
        lines = enumerate(buffers.lines(opened), 1)
        line = next((number for number, text in lines if f'"{path.stem}.' in text or f"/{path.stem}." in text), 1)
        path, span, message = opened, Span("", line), f"{path.name}: {message}"
    elif path not in buffers.unsaved and not os.path.isfile(path):
        path, span, message = opened, Span("", 1), f"{fault.file}: {message}"
    return path, lsp.Diagnostic(
        _marked_range(path, span, buffers), message, _SEVERITIES[fault.severity], source=_SOURCE
    )


def _marked_range(path: Path, span: Span, buffers: Buffers) -> lsp.Range:
    """A fault with no width is marked to the end of its line."""
    if span.end <= span.column:
        span = span._replace(end=span.column + len("".join(buffers.lines(path)[span.line - 1 : span.line])))
    return buffers.range(path, span)


def _errors_elsewhere(path: Path, errors: list[tuple[Path, lsp.Diagnostic]], buffers: Buffers) -> lsp.Diagnostic:
    """A note for an open file's first line, since many editors show no diagnostics of files that are not open."""
    names = list(dict.fromkeys(file.name for file, _ in errors))
    first, fault = errors[0]
    message = (
        f"This rulebook has errors in {listed(names)}.\n{first.name}:{fault.range.start.line + 1}: {fault.message}"
    )
    related = [
        lsp.DiagnosticRelatedInformation(lsp.Location(buffers.uri(file), one.range), one.message)
        for file, one in errors[:_RELATED_LIMIT]
    ]
    where = _marked_range(path, Span("", 1), buffers)
    return lsp.Diagnostic(
        where, message, lsp.DiagnosticSeverity.Information, source=_SOURCE, related_information=related
    )
