"""Keeps a rulebook's `added names` out of the way of variants that were written before it had them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from kwdsl.compiler.load.sources import Layer, Sources
from kwdsl.compiler.syntax import ast

from .clauses import declared_name
from .copies import Copier
from .variants import base_of

_CELL_EDGE = re.compile(r"[,;|\t\n\"]")


def give_way(sources: Sources, layers: Sequence[list[ast.Item]]) -> list[list[ast.Item]]:
    """The items of each layer, with an added name changed wherever a later layer has given it a meaning of its own.

    That layer, and those that are built on it, keep the name. In all the others it becomes `NAME_in_base`.
    """
    layers = list(layers)
    for index in range(len(layers) - 1):
        added = {name.text for item in layers[index] if isinstance(item, ast.AddedNames) for name in item.names}
        keeps: dict[str, set[str]] = {}
        for layer, items in zip(sources.layers[index + 1 :], layers[index + 1 :], strict=True) if added else ():
            bases = (base_of(item) for item in items if isinstance(item, ast.VariantHeading))
            own = added.intersection(declared_names(items)) | added.intersection(_cells(layer))
            keeps[layer.name] = own.union(*(keeps.get(base, ()) for base in bases))
        taken = set[str]().union(*keeps.values())
        for at, layer in enumerate(sources.layers[index:], index):
            if changed := taken - keeps.get(layer.name, set()):
                copier = Copier(None, {name: f"{name}_in_base" for name in changed})
                layers[at] = [copier.copy(item) for item in layers[at]]
    return layers


def declared_names(items: Iterable[ast.Item]) -> Iterator[str]:
    """Every name to which the items give a meaning that other rules can meet. A `replace` gives none."""
    kept = (item for item in items if not (isinstance(item, ast.RuleDef) and item.is_replacement))
    nodes = [node for item in kept for node in item.walk()]
    replaced = {node.declaration for node in nodes if isinstance(node, ast.Replace)}
    for node in nodes:
        match node:
            case ast.RuleDef() if node.reference.name:
                yield node.reference.name.text
            case ast.NameTerm():
                yield node.own.text
            case ast.Member() | ast.AttributeDef() | ast.ScenarioDef() | ast.SettingDef() | ast.Given():
                yield node.name.text
            case ast.OptionDef():
                yield from (name.text for name in (node.name, *node.choices))
            case ast.PhaseStatement() | ast.StepStatement():
                yield node.occasion
            case ast.RollStatement() | ast.DrawStatement() | ast.FixStatement():
                yield node.variable.text
            case ast.Row():
                yield from (cell.strip() for cell in node.text.split("|"))
            case _ if isinstance(node, ast.Declaration) and node not in replaced:
                yield declared_name(node).text


def _cells(layer: Layer) -> Iterator[str]:
    """A sheet may give a name to a piece or a place."""
    sheets = (text for path, text in layer.files.items() if not path.endswith(".kw"))
    return (cell.strip() for text in sheets for cell in _CELL_EDGE.split(text))
