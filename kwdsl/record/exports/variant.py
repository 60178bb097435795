"""The variant file that holds an exported scenario or example."""

import shlex
import textwrap
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from kwdsl.compiler.load.sources import Layer, Sources
from kwdsl.record.playthrough import Playthrough
from kwdsl.text import CONTROL

WIDTH = 120


class Heading(NamedTuple):
    file: str
    """What the file will be called, for the command that its first comment gives."""
    base: str = ""
    """Where the game's rulebook is, seen from the file. By default it goes by its name."""


def string(text: str) -> str:
    """The language has no escapes, so a text loses its double quotes and control codes."""
    return '"' + " ".join(CONTROL.sub(" ", text).replace('"', "'").split()) + '"'


def comment(text: str) -> list[str]:
    return textwrap.wrap(CONTROL.sub(" ", text), WIDTH, initial_indent="# ", subsequent_indent="#   ")


def variant_text(game: Playthrough, heading: Heading, title: str, comments: Iterable[str], body: Iterable[str]) -> str:
    first = game.parts[0]
    base = first.name if first.bundled and not heading.base else string(heading.base or first.name)
    lines = [line for text in comments for line in comment(text)]
    if not (first.bundled or heading.base):
        lines += comment(f"After `of` goes the path from this file to the rulebook of {first.name}.")
    return "\n".join([*lines, f"variant {string(title)} of {base}", "", *body, ""])


def rulebook_arguments(game: Playthrough, heading: Heading) -> str:
    """How a command names the file, on top of the game's own variants."""
    names = [shlex.quote(name) for name in (*(part.name for part in game.parts[1:]), heading.file)]
    return " --variant ".join(names)


def with_variant(sources: Sources, body: Iterable[str], title: str = "Export") -> Sources:
    """The rules with those lines as one more variant, so that they can be tried before they are written."""
    name = "-".join(("export", *(layer.name for layer in sources.layers)))
    text = "\n".join([f"variant {string(title)} of {string(sources.layers[0].name)}", *body, ""])
    return replace(sources, layers=(*sources.layers, Layer(name, {"export.kw": text})))
