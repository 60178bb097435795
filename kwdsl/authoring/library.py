"""The mechanics that come with kwdsl, and the text of those that a rule takes."""

import re

from kwdsl.compiler.load.library import library_names, library_text
from kwdsl.compiler.load.sources import COMMON, Sources
from kwdsl.referee.rules import one_of
from kwdsl_interpreter.results import Model

_USE = re.compile(r"^[ \t]+(?:in [\w-]+:[ \t]*)*use[ \t]+(common[ \t]*/[ \t]*)?([\w-]+)", re.MULTILINE)
_DESCRIPTION = re.compile(r'^mechanic [\w-]+((?:\s*"[^"\n]*")+)', re.MULTILINE)


class Mechanic(Model):
    name: str
    """As it is written after `use`."""
    about: str
    text: str


def mechanics(name: str | None = None) -> list[Mechanic]:
    """All of the library's, or the one of this name. Raises `UsageError` if there is none."""
    texts = {one: library_text(one) for one in library_names()}
    abouts = {one: found[1] for one, text in texts.items() if (found := _DESCRIPTION.search(text))}
    names = [one_of("mechanic", name.removeprefix(f"{COMMON}/"), list(abouts))] if name else abouts
    return [
        Mechanic(name=f"{COMMON}/{one}", about=" ".join(abouts[one].split('"')[1::2]), text=texts[one].rstrip())
        for one in names
    ]


def with_mechanics(rule: str, sources: Sources) -> str:
    """A rule's text, followed by that of each mechanic that it takes, even by way of another."""
    texts = [rule]
    for text in texts:
        for folder, name in _USE.findall(text):
            block = re.compile(rf"^mechanic[ \t]+{re.escape(name)}(?![\w-]).*(?:\n(?:[ \t].*)?$)*", re.MULTILINE)
            files = (
                file for layer in ([sources.common] if folder else sources.layers) for file in layer.files.values()
            )
            found = next(filter(None, map(block.search, files)), None)
            if found and found[0].rstrip() not in texts:
                texts.append(found[0].rstrip())
    return "\n\n".join(texts)
