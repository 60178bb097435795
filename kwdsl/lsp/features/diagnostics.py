"""The compiler's diagnostics for every rulebook that has an open file."""

import logging
import os
from collections import defaultdict
from pathlib import Path

from lsprotocol import types as lsp

from kwdsl.compiler.diagnostics import Diagnostic, Report, RulebookError, refuse
from kwdsl.compiler.load.sources import COMMON, Sources
from kwdsl.compiler.pipeline import compile_sources
from kwdsl.compiler.syntax.parse import parse_file
from kwdsl.lsp.buffers import Buffers
from kwdsl.lsp.workspace import alone, home_of, is_rule_file, sources_of
from kwdsl.storage.paths import bundled_root
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.errors import Span

_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}
_SOURCE = "kwdsl"
_RELATED_LIMIT = 5
_RESULTS_KEPT = 16

_results: dict[tuple[str, ...], list[Diagnostic]] = {}


def diagnostics(buffers: Buffers) -> dict[str, list[lsp.Diagnostic]]:
    """By URI. Each open file has an entry, and so has any other with a fault."""
    homes = defaultdict[Path, list[Path]](list)
    for path in buffers.unsaved:
        if (home := home_of(path, buffers.unsaved)) != path or is_rule_file(path):
            homes[home].append(path)
    found: dict[str, list[lsp.Diagnostic]] = {uri: [] for uri in buffers.versions}
    for home, opened in homes.items():
        placed = [_placed(fault, opened[0], buffers) for fault in _faults(home, opened[0], buffers)]
        errors = [(path, one) for path, one in placed if one.severity == lsp.DiagnosticSeverity.Error]
        if errors and not any(path in buffers.unsaved for path, _ in errors):
            placed += ((path, _pointer(path, errors, buffers)) for path in opened)
        for path, one in placed:
            if one not in (known := found.setdefault(buffers.uri(path), [])):
                known.append(one)
    return found


def _faults(home: Path, opened: Path, buffers: Buffers) -> list[Diagnostic]:
    try:
        if home.parent == (bundled_root() / COMMON).resolve():
            return _syntax_faults(alone(home, buffers.unsaved))
        sources = sources_of(home, buffers.unsaved)
        key = (sources.digest(), *(layer.root for layer in sources.layers))
        if key not in _results:
            if len(_results) >= _RESULTS_KEPT:
                _results.clear()
            _results[key] = _compiled(sources)
        return _results[key]
    except RulebookError as error:
        return error.diagnostics
    except Exception:
        logging.getLogger(__name__).exception("Checking %s failed", home)
        help = "This is a fault in kwdsl. The editor's log for the language server has the details."
        return refuse(opened, "This rulebook could not be checked.", help).diagnostics


def _compiled(sources: Sources) -> list[Diagnostic]:
    try:
        return compile_sources(sources, examples=True, only_own=True).warnings
    except RulebookError as error:
        return error.diagnostics


def _syntax_faults(sources: Sources) -> list[Diagnostic]:
    """A common file means something only in a game that uses it."""
    report, (layer,) = Report(), sources.layers
    for name, text in layer.files.items():
        parse_file(f"{layer.name}/{name}", text, report)
    return [sources.diagnostic(problem) for problem in report.errors.values()]


def _placed(fault: Diagnostic, opened: Path, buffers: Buffers) -> tuple[Path, lsp.Diagnostic]:
    """A fault of a whole folder is shown in an open file."""
    path, span = Path(fault.file).resolve(), Span(fault.file, fault.line, fault.column, fault.end_column)
    message = "\n".join(filter(None, (fault.message, fault.help)))
    if path not in buffers.unsaved and not os.path.isfile(path):
        path, span, message = opened, Span("", 1), f"{fault.file}: {message}"
    return path, lsp.Diagnostic(_visible(path, span, buffers), message, _SEVERITIES[fault.severity], source=_SOURCE)


def _visible(path: Path, span: Span, buffers: Buffers) -> lsp.Range:
    """A fault with no width is marked to the end of its line."""
    if span.end <= span.column:
        span = span._replace(end=span.column + len("".join(buffers.lines(path)[span.line - 1 : span.line])))
    return buffers.range(path, span)


def _pointer(path: Path, errors: list[tuple[Path, lsp.Diagnostic]], buffers: Buffers) -> lsp.Diagnostic:
    """Many editors show nothing of files that are not open, and the open one would seem to be sound."""
    names = list(dict.fromkeys(file.name for file, _ in errors))
    first, fault = errors[0]
    message = (
        f"This rulebook has errors in {listed(names)}.\n{first.name}:{fault.range.start.line + 1}: {fault.message}"
    )
    related = [
        lsp.DiagnosticRelatedInformation(lsp.Location(buffers.uri(file), one.range), one.message)
        for file, one in errors[:_RELATED_LIMIT]
    ]
    where = _visible(path, Span("", 1), buffers)
    return lsp.Diagnostic(
        where, message, lsp.DiagnosticSeverity.Information, source=_SOURCE, related_information=related
    )
