"""The files that come with kwdsl for any rulebook to `use`. Each holds one mechanic, or plain definitions."""

import re

from kwdsl.storage.paths import bundled_root

from .sources import COMMON
from .texts import read_text

USE = re.compile(r"^[ \t]*(?:in[ \t]+[\w-]+[ \t]*:[ \t]*)*use[ \t]+common[ \t]*/[ \t]*([\w-]+)", re.MULTILINE)
_CLAUSE = r"^[ \t]+(?:in [\w-]+: )?"


def library_names() -> list[str]:
    return sorted(path.stem for path in (bundled_root() / COMMON).glob("*.kw"))


def library_text(name: str) -> str:
    return read_text(bundled_root() / COMMON / f"{name}.kw")


def mechanics_declaring(sort: str, name: str) -> list[str]:
    """Those that declare it themselves, or take one that does. This is only for the help of an error."""
    keywords = "(?:value|define|given)" if sort == "value" else sort
    pattern = rf"{_CLAUSE}{keywords} (?:\w+\.)?{re.escape(name)}(?![\w.-])"
    if sort == "phase":
        pattern = f'phase "{re.escape(name).replace("_", " ")}"'
    texts = {one: library_text(one) for one in library_names()}
    found = [one for one, text in texts.items() if re.search(pattern, text, re.MULTILINE | re.IGNORECASE)]
    return [*(one for one, text in texts.items() if set(USE.findall(text)) & set(found)), *found]
