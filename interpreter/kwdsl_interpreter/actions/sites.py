"""Where in the sequence of play each action is offered. It is read from the program, with no position."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from kwdsl_interpreter.ir.expressions import Expr, Guard, conjuncts
from kwdsl_interpreter.ir.instructions import Decide, Instruction, Jump, Offer, Open
from kwdsl_interpreter.ir.program import Program


class Site(NamedTuple):
    """One instruction of a block."""

    block: int
    pc: int


class Condition(NamedTuple):
    """A part of what a rule requires."""

    rule: int
    expr: Expr


Chain = tuple[Site, ...]
"""The instructions that open one occasion inside another, outermost first, and then a decision."""


def conditions_of(guard: Guard) -> list[Condition]:
    return [Condition(guard.rule, part) for part in conjuncts(guard.condition)]


class Sites:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._offers: defaultdict[str, list[tuple[Site, Offer]]] = defaultdict(list)
        self._openers: defaultdict[int, list[Site]] = defaultdict(list)
        self._chains: dict[Site, dict[int, list[Chain]]] = {}
        for index, block in enumerate(program.blocks):
            for pc, step in enumerate(block.code):
                if isinstance(step, Open):
                    self._openers[step.block].append(Site(index, pc))
                for offer in step.offers if isinstance(step, Decide) else ():
                    self._offers[offer.action].append((Site(index, pc), offer))

    def instruction(self, site: Site) -> Instruction:
        return self.program.blocks[site.block].code[site.pc]

    def decide(self, site: Site) -> Decide:
        step = self.instruction(site)
        assert isinstance(step, Decide)
        return step

    def offers(self, action: str) -> list[tuple[Site, Offer]]:
        return self._offers.get(action, [])

    def openers(self, block: int) -> list[Site]:
        return self._openers.get(block, [])

    def conditions(self, site: Site) -> list[Condition]:
        """What must hold for play not to jump over an instruction."""
        found: list[Condition] = []
        for step in self.program.blocks[site.block].code[: site.pc]:
            if isinstance(step, Jump) and step.unless and step.target > site.pc:
                if isinstance(step.unless, Guard):
                    found += conditions_of(step.unless)
                else:
                    found += (Condition(step.rule, part) for part in conjuncts(step.unless))
        return found

    def chains(self, site: Site) -> dict[int, list[Chain]]:
        """For each block that leads to a site with no action between, a chain from each instruction that does so."""
        if site not in self._chains:
            found: dict[int, list[Chain]] = {}
            queue: list[Chain] = [(site,)]
            for chain in queue:
                if (block := chain[0].block) not in found:
                    queue += [(opener, *chain) for opener in self.openers(block)]
                found.setdefault(block, []).append(chain)
            self._chains[site] = found
        return self._chains[site]


@lru_cache(maxsize=8)
def sites_of(program: Program) -> Sites:
    return Sites(program)
