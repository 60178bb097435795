"""A piece's id in a rule or a question. One that is not a name, such as `9 Pz` or `II/44`, goes in single quotes."""

import re
from collections.abc import Iterable, Iterator

_NAME = re.compile(r"[^\W\d]\w*(-\w+)*")
_OPENING = "'‘"


def quoted(id_: str) -> str:
    return f"'{id_}'"


def spelt(id_: str) -> str:
    """As a rule writes it: in quotes only if it needs them."""
    return id_ if _NAME.fullmatch(id_) else quoted(id_)


def spelt_label(label: str) -> str:
    """The same for a hex, whose label may also be a numeral."""
    return label if re.fullmatch(r"\d+(\.\d+)*[a-z]?", label) else spelt(label)


def unquoted(name: str) -> str:
    return " ".join(name[1:-1].split()) if is_quoted(name) else name


def is_quoted(name: str) -> bool:
    return name.startswith(tuple(_OPENING))


def mentions(text: str, ids: Iterable[str]) -> Iterator[tuple[re.Match[str], str]]:
    """Each place where an id that needs single quotes stands bare or in double quotes, with that id."""
    present = {one.casefold(): one for one in ids if one.casefold() in text.casefold() and not _NAME.fullmatch(one)}
    choice = "|".join(map(re.escape, sorted(present.values(), key=len, reverse=True)))
    pattern = rf"""(?<![\w/.-])("?)({choice})\1(?![\w/-])|"[^"]*"|[{_OPENING}].+?['’](?!\w)"""
    for found in re.finditer(pattern, text, re.IGNORECASE) if present else ():
        if found[2] and found[2].casefold() in present:
            yield found, present[found[2].casefold()]


def with_quotes(text: str, ids: Iterable[str]) -> str:
    """The text with each of its `mentions` in single quotes."""
    for found, id_ in reversed(list(mentions(text, ids))):
        text = text[: found.start()] + quoted(id_) + text[found.end() :]
    return text
