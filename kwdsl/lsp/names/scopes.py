"""The parameters, fields and other local names that a place in a rulebook can see."""

from collections.abc import Iterable, Iterator

from kwdsl.compiler.check.declarations import occasion_name

from . import builtin
from .index import Book
from .sites import Site, label_of
from .symbols import OCCASIONS, ROUTINES, Symbol, holder_name

_BINDING = ("any", "none", "each", "every", "gather")


class Scope:
    """One search, which looks into each declaration once, however they refer to each other."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._seen: set[object] = set()

    def at(self, site: Site) -> Iterator[Symbol]:
        """Innermost first."""
        for inner in site.outward():
            if inner.parent:
                yield from self._given_by(inner.parent, inner)

    def _given_by(self, outer: Site, inner: Site) -> Iterator[Symbol]:
        book = self._book
        match outer.kind:
            case kind if kind in _BINDING and inner.kind != "binder":
                yield from (s for binder in outer if binder.kind == "binder" for s in self._declared(binder[0]))
            case "for" if inner.index > 1:
                yield from self._declared(outer[0])
            case "define" | "value" | "route":
                yield from self._inside([outer[0].text], outer.kind)
            case kind if kind in ROUTINES:
                yield from self._inside([holder_name(outer)], *OCCASIONS)
            case "phase" | "step":
                yield from book.owned_by(occasion_name(outer.node))
            case "inside":
                yield from self._inside([outer[0].text], *OCCASIONS)
            case "example" | "setting":
                yield from (builtin.ACTOR, *book.of("field"))
            case _:
                yield from self._attached(outer)

    def _attached(self, clause: Site) -> Iterator[Symbol]:
        """An attachment sees what its target does."""
        book = self._book
        match clause.kind:
            case "forbid" | "allow" | "stop" | "prefer" | "score" | "avoid":
                yield from (builtin.subject(part.text) for part in clause if part.kind == "NAME")
                yield from self._inside(_texts(clause.under("choice")), "action", "route")
            case "modifier":
                yield from self._inside(_texts(part for part in clause[0] if part.kind == "NAME"), "value")
            case "handler":
                yield from book.owned_by(holder_name(clause))
                for trigger in clause.under("triggers"):
                    if trigger.kind == "enter_trigger":
                        yield from (builtin.subject(trigger[0].text), builtin.subject("hex"))
                    elif trigger.kind == "trigger":
                        yield from self._inside([trigger[0].text], *OCCASIONS)
            case "begin" | "put":
                yield from book.owned_by(holder_name(clause))
                yield from self._inside([clause[0].text], *OCCASIONS)
            case "skip":
                yield from self._inside(_texts(clause.under("choice")), *OCCASIONS)
            case "offer":
                yield from self._inside(_texts([clause[0][0], *clause.under("choice")]), *OCCASIONS)
                accounts = (s for part in clause if part.kind == "NAME" for s in book.named(part.text, "account"))
                yield from (symbol for account in accounts if account.site for symbol in self.at(account.site))
            case "show" if clause[0].text == builtin.HEXSIDE.name:
                yield from builtin.ENDS
            case "hide" | "label" | "show":
                yield from (builtin.subject(part.text) for part in clause if part.kind == "NAME")
            case "waive" if self._is_new(clause.node):
                rules = (rule.site.up for named in clause[0] for rule in book.rules_named(label_of(named)) if rule.site)
                for waived in (site for rule in rules for site in rule.walk() if site.up.kind in ("clauses", "inside")):
                    yield from self._attached(waived)
                    yield from self.at(waived)

    def _inside(self, names: Iterable[str], *sorts: str) -> Iterator[Symbol]:
        """What is seen inside the things of these names, and around their declarations."""
        book = self._book
        for symbol in (symbol for name in names for symbol in book.named(name, *sorts)):
            if symbol.site is None or not self._is_new(symbol):
                continue
            declaration = symbol.site if symbol.sort == "sequence" else symbol.site.up
            own = book.owned_by(symbol.name if symbol.sort in OCCASIONS else holder_name(declaration))
            yield from own
            if symbol.sort == "action":
                yield builtin.ACTOR
            if symbol.sort == "route":
                yield from builtin.STEP
                types = (p.find("type") or p[0] for p in declaration.under("parameters")[:1])
                yield from (builtin.movers(type_.text) for type_ in types if book.named(type_.text, "piece"))
            if symbol.sort in ("action", "route") and (like := declaration.part(2)):
                yield from self._inside([like.text], symbol.sort)
            yield from self.at(declaration)

    def _declared(self, name: Site) -> list[Symbol]:
        return [symbol] if (symbol := self._book.declared_at(name)) else []

    def _is_new(self, thing: object) -> bool:
        is_new = thing not in self._seen
        self._seen.add(thing)
        return is_new


def _texts(sites: Iterable[Site]) -> list[str]:
    return [site.text for site in sites]
