"""Translates the search for an offer's legal instances into Python: a loop for each parameter, with its bans inline.

It mirrors `Drafting`, which says what the search means. It meets the same drafts in the same order, gives up at the
same one, and makes the same draws, so nothing can tell which of the two has run.

In the text, `s` is the prompt, `visit` counts a draft against the search's limit, and `barred` holds, by stage, the
pieces that are known to be kept out of a set whatever else is chosen. An expression that raises any of
`FAST_PATH_ERRORS` is worked out again by the evaluator, which says what is wrong.
"""

from collections import defaultdict
from math import floor

from kwdsl_interpreter.actions import legal
from kwdsl_interpreter.actions.bans import priced_at, tests_of
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.actions import Mode
from kwdsl_interpreter.ir.expressions import Expr, free_names
from kwdsl_interpreter.ir.instructions import Offer
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.routes.paths import Destinations, has_path, paths_along

from .codegen import CodeGenerator, declared
from .host import Host
from .writer import Function, indented

_COUNTED = "visit() is not None"
"""True, once a whole draft has been counted against the limit."""
_SHUFFLED = "for size in range(len(left), 0, -1):"
_DRAW = ["at = floor(draw() * size)", "one = left[at]", "left[at] = left[size - 1]"]
"""The head and the first lines of a loop over `legal.shuffled(left)`."""


def is_translatable(host: Host, offer: Offer) -> bool:
    """Allocations, and paths that an offer supplies, are rare and are left to `Drafting`."""
    modes = [parameter.mode for parameter in host.program.actions[offer.action].parameters]
    return Mode.EACH not in modes and Mode.PATH not in modes[: len(offer.args)]


class SearchWriter:
    """Its two functions take the position on which the offer is judged, and the prompt."""

    def __init__(self, host: Host, offer: Offer) -> None:
        self._offer, self._action = offer, host.program.actions[offer.action]
        self._tests, self._last = tests_of(host.program, self._action), len(self._action.parameters)
        self._generator = CodeGenerator(host)
        self._module, self._bind = self._generator.module, self._generator.module.bind
        self._variables = {"actor": "actor", **{one.name: self._module.fresh("v") for one in self._action.parameters}}
        self._deadline = self._generator.deadline(host.program.rules[self._action.rule].span)
        self._completes: dict[int, str] = {}
        """By stage, the function that says whether a draft with the earlier parameters has a completion."""
        self._grows: dict[int, str] = {}
        """The same for a draft that has some members of that stage's set."""
        self._module.namespace.update(
            host=host, offer=offer, Fault=Fault, EFFORT=range(legal.SEARCH_LIMIT), defaultdict=defaultdict, floor=floor
        )

    def proof(self) -> Function:
        """`function(position, prompt)` is `Drafting.is_possible`."""
        first = len(self._offer.args)
        for stage in reversed(range(first, self._last + 1)):
            self._completes[stage] = self._defined(stage, ["visit"], ["visit()", *self._completing(stage)])
        body = [*self._root("False"), f"try: return {self._search(first)}", "except StopIteration: return None"]
        return self._module.build(self._module.define(["s"], body))

    def sampler(self) -> Function:
        """`function(position, prompt, random)` is `Drafting.sample`, for an offer that `proof` has found possible."""
        body = self._root("None", is_proven=True)
        for stage in range(len(self._offer.args), self._last):
            is_set = self._action.parameters[stage].mode is Mode.SET
            body += self._drawing_set(stage) if is_set else self._drawing(stage)
        return self._module.build(
            self._module.define(["s", "random"], ["draw = random.random", *body, f"return {self._env(self._last)}"])
        )

    # Pieces of text

    def _names(self, stage: int) -> dict[str, str]:
        """The variables of the actor and of the parameters before a stage."""
        return dict(list(self._variables.items())[: stage + 1])

    def _variable(self, stage: int) -> str:
        return self._variables[self._action.parameters[stage].name]

    def _env(self, stage: int, **more: str) -> str:
        return "{" + ", ".join(f"{self._bind(name)}: {v}" for name, v in {**self._names(stage), **more}.items()) + "}"

    def _defined(self, stage: int, more: list[str], body: list[str], name: str = "") -> str:
        return self._module.define(["s", "barred", *self._names(stage).values(), *more], body, name)

    def _call(self, function: str, stage: int, *more: str) -> str:
        return f"{function}({', '.join(['p', 's', 'barred', *self._names(stage).values(), *more])})"

    def _search(self, stage: int) -> str:
        """A search with a limit of its own."""
        if stage == self._last and not (self._offer.price or self._action.preferences):
            return "True"
        return self._call(self._completes[stage], stage, "iter(EFFORT).__next__")

    def _evaluated(self, into: str, expr: Expr, stage: int, hoisted: list[str] | None = None) -> list[str]:
        """With `hoisted`, it stands in a loop over the last parameter before `stage`."""
        varying = [self._action.parameters[stage - 1].name] if hoisted is not None else []
        code = self._generator.inline(expr, self._names(stage), varying, hoisted)
        return [
            f"try: {into} = {code}",
            f"except ERRORS: {into} = host.value({self._bind(expr)}, p, {self._env(stage)})",
        ]

    def _unless(self, ban: Expr | None, stage: int, then: str, hoisted: list[str] | None = None) -> list[str]:
        return [*self._evaluated("found", ban, stage, hoisted), f"if found: {then}"] if ban else []

    def _hinted(self, hint: Expr, stage: int) -> list[str]:
        return [
            f"try: found = {self._generator.inline(hint, self._names(stage))}",
            "except (Fault, *ERRORS): found = None",
        ]

    def _unless_paid(self, stage: int, then: str) -> list[str]:
        assert self._offer.price
        price = self._generator.inline(self._offer.price, self._names(stage))
        plain = f"host.needed({self._bind(self._offer.price)}, p, {self._env(stage)})"
        return [f"try: found = {price} > s.ceiling", f"except ERRORS: found = {plain} > s.ceiling", f"if found: {then}"]

    def _domain(self, stage: int) -> list[str]:
        domain = self._action.parameters[stage].domain
        assert domain
        return [*self._evaluated("domain", domain, stage), "domain = domain or ()"]

    def _root(self, failure: str, *, is_proven: bool = False) -> list[str]:
        has_later_set = any(one.mode is Mode.SET for one in self._action.parameters[1:])
        lines = ["actor = s.actor", f"barred = {'defaultdict(set)' if has_later_set else 'None'}"]
        for stage, arg in enumerate(self._offer.args):
            lines += self._evaluated(self._variable(stage), arg, 0)
        if is_proven:
            return lines
        lines += self._unless(self._tests[-1].whole, 0, f"return {failure}")
        for stage, parameter in enumerate(self._action.parameters[: len(self._offer.args)]):
            members = f"{self._bind(parameter.members)}({self._variable(stage)})"
            lines += [*self._domain(stage), f"found = {members}"]
            lines.append(f"if not found or not all(map(domain.__contains__, found)): return {failure}")
            lines += self._unless(self._tests[stage].whole, stage + 1, f"return {failure}")
        return lines

    def _tested(self, stage: int, hoisted: list[str]) -> list[str]:
        """In a loop over single values or paths, passes over those that are forbidden or too dear."""
        lines, price = self._unless(self._tests[stage].whole, stage + 1, "continue", hoisted), self._offer.price
        if price and stage == priced_at(self._action, price) < self._last - 1:
            lines += self._unless_paid(stage + 1, "continue")
        return lines

    def _options(self, stage: int) -> list[str]:
        """The members of `domain` that are worth trying in a set."""
        lines = ["options = frozenset(domain)"]
        for hint in self._tests[stage].candidates:
            lines += [*self._hinted(hint, stage), "if found is not None: options &= found"]
        return lines

    def _joined(self, stage: int, hoisted: list[str]) -> list[str]:
        """In a loop, makes the set of `picked` and `one`, or passes over `one`. `known` remembers who may join."""
        lines = []
        for ban, name, alone in self._tests[stage].joining:
            code = self._generator.inline(ban, {**self._names(stage), name: "one"}, [name], hoisted)
            plain = f"host.value({self._bind(ban)}, p, {self._env(stage, **{name: 'one'})})"
            noted = f"barred[{stage:d}].add(one); " if alone and stage else ""
            lines += [f"try: found = {code}", f"except ERRORS: found = {plain}"]
            lines.append(f"if found: {noted}known[one] = False; continue")
        if lines:
            lines = ["if one not in known:", *indented([*lines, "known[one] = True"]), "elif not known[one]: continue"]
        lines.append(f"{self._variable(stage)} = picked | {{one}}")
        return lines + self._unless(self._tests[stage].growing, stage + 1, "continue", hoisted)

    # Whether there is a completion

    def _completing(self, stage: int) -> list[str]:
        if stage == self._last:
            lines = self._unless_paid(stage, "return False") if self._offer.price else []
            is_best = f"s.drafting(offer).outranked({self._env(stage)}) is None"
            return [*lines, f"return {is_best if self._action.preferences else 'True'}"]
        parameter, hoisted = self._action.parameters[stage], list[str]()
        if parameter.mode is Mode.SET:
            return [f"return {self._call(self._growing(stage), stage, 'visit', 'NOBODY', 'None', '0', '{}')}"]
        tests, is_last = self._tested(stage, hoisted), self._search(stage + 1) == "True"
        if parameter.mode is Mode.PATH:
            arguments = f"(host, p, {self._bind(parameter.trips)}, {self._env(stage)})"
            if is_last and not tests:
                return [f"return {self._bind(has_path)}{arguments} and {_COUNTED}"]
            before, values = [], f"{self._bind(paths_along)}{arguments}"
        else:
            before, values = self._domain(stage), "sorted(domain)"
            if is_last and not tests:
                return [*before, f"return len(domain) > 0 and {_COUNTED}"]
            if is_last and (ban := self._tests[stage].whole):
                probe = [*self._hinted(ban, stage + 1), f"if found is False: return {_COUNTED}"]
                probe = [f"for {self._variable(stage)} in {self._bind(legal.spread)}(domain):", *indented(probe)]
                before += [f"if len(domain) >= {legal.LONG:d}:", *indented(probe)]
            before, tests = self._foreseen(stage, before, tests, "visit(); continue")
        onward = f"if {self._call(self._completes[stage + 1], stage + 1, 'visit')}: return True"
        loop = [
            f"for {self._variable(stage)} in {values}:",
            *indented([*tests, f"return {_COUNTED}" if is_last else onward]),
        ]
        return [self._deadline, *before, *declared(hoisted), *loop, "return False"]

    def _foreseen(self, stage: int, before: list[str], tests: list[str], then: str) -> tuple[list[str], list[str]]:
        """If the next set's members must be in certain places, passes quickly over a value that has none of them."""
        later = self._action.parameters[stage + 1] if stage + 1 < self._last else None
        if not (later and later.domain and self._tests[stage + 1].places):
            return before, tests
        if self._action.parameters[stage].name in free_names(later.domain):
            return before, tests
        members = self._generator.inline(later.domain, self._names(stage))
        places = self._generator.inline(self._tests[stage + 1].places[0], self._names(stage + 1))
        test = [
            f"if held is None: held = set(map(f[{PLACES:d}].__getitem__, {members}))",
            f"found = held.isdisjoint({places})",
        ]
        test = ["try:", *indented(test), "except (Fault, *ERRORS): found = False", f"if found: {then}"]
        return [*before, "held = None"], [*tests, *test]

    def _growing(self, stage: int) -> str:
        """Members join in rising order, from `left[first]` on. The caller has counted this draft."""
        name = self._grows[stage] = self._module.fresh("d")
        tests, whole = self._tests[stage], self._variable(stage)
        closing = self._evaluated("found", tests.closed, stage + 1) if tests.closed else ["found = False"]
        closing.append(f"if not found and {self._call(self._completes[stage + 1], stage + 1, 'visit')}: return True")
        hoisted: list[str] = []
        listing = [*self._domain(stage), *self._options(stage)]
        if stage:
            listing.append(f"if options and barred[{stage:d}]: options -= barred[{stage:d}]")
        listing += ["if not options: return False", "left = sorted(options)"]
        joining = ["one = left[at]", "if one in picked: continue", *self._joined(stage, hoisted)]
        for hint in tests.hopeless:
            joining += [*self._hinted(hint, stage + 1), "if found: continue"]
        joining += ["visit()", f"if {self._call(name, stage, 'visit', whole, 'left', 'at + 1', 'known')}: return True"]
        body = [
            *(self._deadline, "if picked:", *indented([f"{whole} = picked", *closing])),
            *("if left is None:", *indented(listing), *declared(hoisted)),
            *("for at in range(first, len(left)):", *indented(joining), "return False"),
        ]
        return self._defined(stage, ["visit", "picked", "left", "first", "known"], body, name)

    # Drawing one

    def _drawing(self, stage: int) -> list[str]:
        parameter, hoisted = self._action.parameters[stage], list[str]()
        if parameter.mode is Mode.PATH:
            found = f"{self._bind(Destinations)}(host, p, {self._bind(parameter.trips)}, {self._env(stage)})"
            before, value = [f"ways = {found}", "left = sorted(ways.ends())"], "ways.path_to(one)"
        else:
            before, value = [*self._domain(stage), "left = sorted(domain)"], "one"
        before, tests = self._foreseen(stage, before, self._tested(stage, hoisted), "continue")
        loop = [*_DRAW, f"{self._variable(stage)} = {value}", *tests]
        loop += _if_proven(self._search(stage + 1), "break")
        return [*before, *declared(hoisted), _SHUFFLED, *indented(loop), "else: return None"]

    def _drawing_set(self, stage: int) -> list[str]:
        """As in `Drafting`, -1 stands for ending the set."""
        whole = self._variable(stage)
        closing = ["if not picked: continue", f"{whole} = picked"]
        closing += self._unless(self._tests[stage].closed, stage + 1, "continue")
        closing += [*_if_proven(self._search(stage + 1), "break"), "continue"]
        hoisted: list[str] = []
        joining = ["if one not in options: continue", *self._joined(stage, hoisted)]
        grows = self._call(self._grows[stage], stage, "iter(EFFORT[1:]).__next__", whole, "None", "0", "known")
        loop = [*_DRAW, "if one == -1:", *indented(closing), *joining, *_if_proven(grows, "break")]
        rounds = ["left = order.copy()", _SHUFFLED, *indented(loop), "else: return None"]
        rounds += ["if one == -1: break", f"picked = {whole}", "order.remove(one)"]
        before = [*self._domain(stage), *self._options(stage), "order = [*frozenset(domain), -1]", "order.sort()"]
        return [*before, "picked, known = NOBODY, {}", *declared(hoisted), "while True:", *indented(rounds)]


def _if_proven(search: str, then: str) -> list[str]:
    """A search that reaches its limit has proved nothing."""
    return [then] if search == "True" else ["try:", f"    if {search}: {then}", "except StopIteration: pass"]
