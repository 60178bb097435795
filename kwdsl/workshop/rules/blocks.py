"""The lines of a rule file that belong to one item, found by their indents, so that a file need not be sound."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kwdsl.workshop.draft import Draft


class Block(NamedTuple):
    """A line with all that is indented under it."""

    heading: re.Match[str]
    start: int
    end: int
    """Offsets in the file's text. The end is that of its last line that is not blank, after the line break."""
    indent: str


def blocks(text: str, heading: str) -> Iterator[Block]:
    """Those whose first line starts with this pattern, at any depth."""
    for found in re.finditer(rf"^(?P<indent>[ \t]*){heading}.*\n?", text, re.MULTILINE):
        body = re.compile(rf"(?:(?:[ \t]*\n|#.*\n)*{found['indent']}[ \t]+\S.*\n?)*").match(text, found.end())
        assert body
        yield Block(found, found.start(), body.end(), found["indent"])


def own_blocks(draft: Draft, heading: str) -> Iterator[tuple[str, Block]]:
    """In all the project's rule files, each with its file's name."""
    for name in (name for name in draft.project.names() if name.endswith(".kw")):
        yield from ((name, block) for block in blocks(draft.text(name), heading))


def spliced(text: str, block: Block, new: str) -> str:
    """A block that is taken out takes the blank line above it along."""
    before = text[: block.start]
    return (before.removesuffix("\n") if not new and before.endswith("\n\n") else before) + new + text[block.end :]


def append(draft: Draft, name: str, block: str) -> None:
    old = draft.text(name).rstrip("\n")
    draft.write(name, f"{old}\n\n{block.rstrip()}\n".lstrip("\n"))
