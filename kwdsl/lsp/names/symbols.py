"""The names that a syntax tree declares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kwdsl.compiler.check.declarations import GAME, occasion_name
from kwdsl.lsp.next_tokens import FILLER
from kwdsl.lsp.recovery import HOLE
from kwdsl_interpreter.english import plural
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.program import CARRIER

from .sites import Site, label_of

ROUTINES = ("action", "procedure", "event", "sequence")
OCCASIONS = (*ROUTINES, "phase", "step")
VARIABLES = ("fix", "roll", "draw", "for")

_NAMED_FIRST = ("box", "table", "define", "value", "route", "action", "procedure", "event", "step", "setting")


@dataclass(frozen=True, eq=False)
class Symbol:
    """One declaration. Those with the same `key`, such as a value and its replacement, are of the same thing."""

    sort: str
    name: str
    site: Site | None = None
    """Where its name is written, unless it is built in or comes from a sheet."""
    owner: str = ""
    """A word's kind, an attribute's type, a field's occasion, or where a local name holds."""
    type: str = ""
    """Its type, or that of its members, if its declaration need not be read to know it."""
    about: str = ""
    row: Span | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        return self.sort, self.owner, self.name

    @property
    def span(self) -> Span | None:
        return self.row or (self.site.span if self.site else None)


def holder_name(site: Site) -> str:
    """The owner of the names that hold inside a clause or an expression."""
    if site.kind in ROUTINES:
        return GAME if site.kind == "sequence" else site[0].text
    return f"{site.kind} {site[0].text}" if site.kind in ("define", "value", "route") else str(site.span)


def declared_in(item: Site) -> Iterator[Symbol]:
    return (symbol for site in item.walk() for symbol in _declared(site) if symbol.name not in (FILLER, HOLE))


def _declared(site: Site) -> Iterator[Symbol]:
    match site.kind:
        case "rule":
            yield Symbol("rule", label_of(site[0]), site[0])
        case kind if kind in _NAMED_FIRST:
            yield Symbol(kind, site[0].text, site[0])
            if kind == "table" and (reads := site.find("reads")):
                for part in re.findall(r"\{(\w+)", reads[0].text):
                    yield Symbol("attribute", part, reads[0], f"cell of {site[0].text}")
        case "kind" | "piece":
            yield from _type(site.kind, site[0])
        case "sequence":
            yield Symbol("sequence", GAME, site)
        case "phase":
            yield Symbol("phase", occasion_name(site.node), site[0])
        case "scenario":
            yield Symbol("word", site[0].text, site[0], "scenario", "scenario")
        case "option":
            words = site.under("names")
            yield Symbol("option", site[0].text, site[0], type=site[0].text if words else "truth")
            yield from (Symbol("word", word.text, word, site[0].text, site[0].text) for word in words)
        case "member":
            kind = "side" if site.up.up.kind == "sides" else site.up.up[0].text
            yield Symbol("word", site[0].text, site[0], kind, kind)
        case "attribute":
            holder = site.up.up
            yield Symbol("attribute", site[0].text, site[0], "hex" if "board" in holder.kind else holder[0].text)
        case "state":
            if owner := site.part(0):
                yield Symbol("attribute", site[1].text, site[1], owner.text)
            elif inside := site.within("inside"):
                yield Symbol("field", site[1].text, site[1], inside[0].text)
            else:
                yield Symbol("state", site[1].text, site[1])
        case "carry":
            cargo, carrier = site[0].text, site[1].text
            yield Symbol("attribute", CARRIER, site, cargo, carrier)
            yield Symbol("attribute", plural(cargo), site, carrier, cargo)
        case "stage" if name := site.find("NAME"):
            yield Symbol("stage", name.text, name, site.up.up[0].text)
        case "pay":
            yield Symbol("account", site[3].text, site[3])
        case "parameter" | "path_parameter":
            holder = site.up.up
            yield Symbol("field" if holder.kind in ROUTINES else "local", site[0].text, site[0], holder_name(holder))
        case "binder":
            yield Symbol("local", site[0].text, site[0], holder_name(site))
        case kind if kind in VARIABLES and (body := site.within(*ROUTINES, "handler", "begin", "example", "setting")):
            yield Symbol("field" if body.kind in ROUTINES else "local", site[0].text, site[0], holder_name(body))


def _type(sort: str, name: Site) -> Iterator[Symbol]:
    yield Symbol(sort, name.text, name)
    yield Symbol("all", plural(name.text), name, type=name.text)
    if sort == "piece":
        yield Symbol("attribute", plural(name.text), name, "hex", name.text)
        yield Symbol("attribute", "place", None, name.text, "hex", "The hex or box that it is in, or `nothing`.")
        yield Symbol("attribute", "hex", None, name.text, "hex", "The hex that it is in, or `nothing`.")
