"""Small helpers for writing English: lists, plurals, numbers and spelling suggestions."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches
from fractions import Fraction


def spaced(name: str) -> str:
    return name.partition("#")[0].replace("_", " ")


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the rest alone."""
    return text[:1].upper() + text[1:]


def with_article(noun: str) -> str:
    return noun if noun.casefold().startswith("the ") else f"the {noun}"


def indefinite(noun: str) -> str:
    """It goes by the first letter, and takes a "u" to sound as in "unit"."""
    return f"an {noun}" if noun.casefold().startswith(tuple("aeio")) else f"a {noun}"


def plural(name: str) -> str:
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return f"{name[:-1]}ies"
    return f"{name}es" if name.endswith(("s", "x", "ch", "sh")) else f"{name}s"


def doing(subject: str, verb: str) -> str:
    """A name with a regular verb, as in "Red wins" and "The Raiders win". It goes by how the name ends."""
    head = subject.partition(" of ")[0]
    return f"{subject} {verb}" if re.search(r"[^isu]s$", head) else f"{subject} {verb}s"


def joined(text: str, name: str) -> str:
    """A text and then a name, which loses its own article if it follows another: "the Raiders units"."""
    if name[:4].casefold() == "the " and re.search(r"\b(the|an?|no|each|every|any) $", text, re.IGNORECASE):
        return text + name[4:]
    return text + name


def listed(items: Iterable[str], last: str = "and") -> str:
    *most, final = list(items) or ["none"]
    return f"{', '.join(most)} {last} {final}" if most else final


def nearest(word: str, known: Iterable[str], most: int = 3) -> list[str]:
    """The known words most like this one, whatever their case."""
    by_fold, folded = {name.casefold(): name for name in known}, word.casefold()
    parts = [fold for fold in by_fold if folded in fold.replace("_", "-").split("-") or fold.lstrip("0") == folded]
    scores = {fold: SequenceMatcher(None, folded, fold).ratio() for fold in get_close_matches(folded, by_fold, most)}
    close = [fold for fold, score in scores.items() if score > max(scores.values()) - 0.1]
    return [by_fold[fold] for fold in dict.fromkeys(parts + close)][:most]


def suggestion(word: str, known: Iterable[str]) -> str:
    found = nearest(word, known)
    return f"Did you mean {listed(found, 'or')}?" if found else ""


def number_text(number: int | Fraction) -> str:
    whole, part = divmod(abs(Fraction(number)), 1)
    if not (whole and part):
        return str(number)
    return f"-{whole} {part}" if number < 0 else f"{whole} {part}"
