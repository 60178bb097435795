"""The sheets that the Map tab writes, and a hex's values as the page has them: one text for each."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

from kwdsl import RulebookError
from kwdsl.compiler.assemble.items import assemble
from kwdsl.compiler.check.names import Names
from kwdsl.compiler.components.build import build_components
from kwdsl.compiler.diagnostics import Report
from kwdsl.compiler.load.files import common_for
from kwdsl.compiler.load.sources import Sources
from kwdsl.compiler.load.texts import cleaned
from kwdsl.workshop.draft import Draft
from kwdsl_interpreter.ir.program import Attribute
from kwdsl_interpreter.ir.types import Form, Value

CHANGES, CHECKED, HEXSIDES = "map-changes.csv", "map-checked.csv", "map-hexsides.csv"
"""Hexes that differ from the base's; those that have been checked against the printed map, in full; and hexsides."""
NAME = "name"

Sort = Literal["word", "words", "truth", "number", "text"]
_SORTS: dict[Form, Sort] = {Form.KIND: "word", Form.TRUTH: "truth", Form.NUMBER: "number", Form.TEXT: "text"}


def sort_of(attribute: Attribute) -> Sort | None:
    """None for what cannot be painted: a state, a column or row, a list, and a value that is a hex or a piece."""
    if attribute.owner != "hex" or not attribute.sources:
        return None
    if attribute.type.form is Form.SET:
        return "words" if attribute.type.member.form is Form.KIND else None
    return _SORTS.get(attribute.type.form)


def paintable(attributes: Mapping[str, Attribute]) -> dict[str, Attribute]:
    return {one.name: one for one in attributes.values() if sort_of(one)}


def text_of(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, frozenset):
        return " ".join(sorted(value))
    return "" if value is None else str(value)


def with_texts(sources: Sources, texts: Mapping[str, str]) -> Sources:
    """With these in place of the project's own files."""
    *others, own = sources.layers
    layers = (
        *others,
        replace(own, files=own.files | {name: cleaned(text, Path(name)) for name, text in texts.items()}),
    )
    common = common_for(text for layer in layers for text in layer.files.values())
    return replace(sources, layers=layers, common=common)


def as_drafted(sources: Sources, draft: Draft) -> Sources:
    return with_texts(sources, {name: draft.text(name) for name in draft.changes()})


def components_of(sources: Sources) -> Names:
    """The kinds and the map, without the work of compiling the rules. Raises `RulebookError`."""
    report = Report()
    assembly = assemble(sources, report)
    built = None if report.errors else build_components(assembly, report)
    if built is None or report.errors:
        raise RulebookError(sources.diagnostic(report.errors[key]) for key in sorted(report.distinct_errors()))
    return built.names
