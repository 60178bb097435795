"""A folder of sheets alone is a variant: an owner's real components. This writes the rule file that it implies."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

_FILE = r'[^\n]*?\s+from[ \t]+"(?P<file>[^"\n]+)"'
_DECLARATIONS = (
    (rf"piece[ \t]+(?P<name>[\w-]+){_FILE}", "extend piece {name}"),
    (rf"board[ \t]+of(?P<name>){_FILE}", "extend board"),
    (rf"hexsides[ \t]+of[ \t]+(?P<name>[\w-]+){_FILE}", "replace hexsides of {name}"),
    (r'table[ \t]+(?P<name>[\w-]+)(?:[^\n]*from[ \t]+"(?P<file>[^"\n]+)")?', "replace table {name}"),
)


def stem(name: str) -> str:
    """A file's name without its folder and suffix, whatever its case and spacing."""
    return re.sub(r"[\s_-]+", "_", PurePosixPath(name).stem.casefold())


def sheets_of(texts: Iterable[str]) -> dict[str, str]:
    """For each `stem` that an owner's file may have, the start of the clause that would read it."""
    found: dict[str, str] = {}
    for text in texts:
        for pattern, clause in _DECLARATIONS:
            for match in re.finditer(rf"^[ \t]*(?:in [\w-]+:[ \t]*)?{pattern}", text, re.MULTILINE):
                names = (match["file"], match["name"] if "table" in clause else None)
                found |= {stem(name): clause.format(name=match["name"]) for name in names if name}
    return found


def rule_file(title: str, game: str, files: Mapping[str, str]) -> str:
    """`files` has the start of the clause that reads each."""
    clauses = "".join(f'    {clause} from "{file}", printed\n' for file, clause in files.items())
    title = title.replace('"', "'")
    return f'variant "{title}" of "{game}"\n\nrule Own "The owner\'s components."\n    printed "Typed in."\n{clauses}'
