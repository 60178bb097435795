"""The machine that is used in play. It runs the parts of the sequence that come round often as generated Python.

A block is cut into pages of a few instructions. The plain machine runs a page until it has been used enough to repay
the generating of it, so a command that plays a few actions generates nothing.
"""

from collections.abc import Callable

from kwdsl_interpreter.actions.decisions import Answer, Done, LegalAction, awaited
from kwdsl_interpreter.ir.instructions import Decide, Offer
from kwdsl_interpreter.limits import check_deadline, may_skip_check
from kwdsl_interpreter.machine import STEP_LIMIT, Machine
from kwdsl_interpreter.position import EMPTY_STACK, Entries, Position

from .evaluator import FastEvaluator

PAGE = 32
"""Instructions in a page."""

Page = Callable[[Position], Position | tuple[Position]]
"""It runs until play leaves the page or goes back in it. If play must wait, it gives the position in a plain tuple."""
_Call = tuple[int, int, tuple[str, ...], list[int]]
"""For an offer at a decision: where play goes on afterwards, the action's block and names, and the columns it keeps."""


class FastMachine(Machine):
    """It comes to the same positions as `Machine`, and raises the same faults. It has no observer."""

    def __init__(self, host: FastEvaluator) -> None:
        super().__init__(host)
        self.host, self._plain = host, Machine(host)
        self._pages: dict[int, list[Page]] = {}
        """By block."""
        self._calls: dict[tuple[int, int, Offer], _Call] = {}

    def answer(self, position: Position, answer: Answer) -> Position:
        if type(answer) is Done:
            return self.run(position.at(position.stack.first.pc + 1))
        if type(answer) is not LegalAction or answer.cost:
            return super().answer(position, answer)
        frame = position.stack.first
        if (call := self._calls.get((frame.block, frame.pc, answer.offer))) is None:
            call = self._calls[frame.block, frame.pc, answer.offer] = self._call(position, answer.offer)
        pc, index, names, kept = call
        start = tuple([(column, position.facts[column]) for column in kept]) if kept else ()
        return self.run(position.called(pc, index, names, Entries(answer.env), start))

    def _call(self, position: Position, offer: Offer) -> _Call:
        asked, index = awaited(self.program, position), self.program.actions[offer.action].block
        assert isinstance(asked, Decide)
        pc, names = position.top.pc, self.program.blocks[index].names
        return pc if asked.repeat or offer.is_free else pc + 1, index, names, self.program.kept_by(names)

    def run(self, position: Position) -> Position:
        start, pages = position, self._pages
        for _ in range(STEP_LIMIT // (PAGE + 1)):
            if (stack := position.stack) is EMPTY_STACK:
                return position
            frame = stack.first
            try:
                page = pages[frame.block][frame.pc // PAGE]
            except KeyError:
                page = self._first_pages(frame.block)[frame.pc // PAGE]
            after = page(position)
            if type(after) is not Position:
                return after[0]  # type: ignore[return-value]
            position = after
            if not may_skip_check() and (code := self.program.blocks[frame.block].code):
                check_deadline(code[min(frame.pc, len(code) - 1)].span)
        return self._plain.run(start)  # It may be near the limit, and only the plain machine counts every step.

    def plain_step(self, position: Position) -> Position | tuple[Position]:
        """One instruction, with a result like a page's."""
        return self.advanced(position) or (position,)

    def _first_pages(self, block: int) -> list[Page]:
        count = len(self.program.blocks[block].code) // PAGE + 1
        pages = self._pages[block] = [self._counting(block, number) for number in range(count)]
        return pages

    def _counting(self, block: int, number: int) -> Page:
        """Stands for a page until it is worth generating."""
        uses = 0

        def page(position: Position) -> Position | tuple[Position]:
            nonlocal uses
            uses += 1
            if uses <= self.host.patience * PAGE // 8:
                return self.plain_step(position)
            from .block_code import PageWriter

            pcs = range(number * PAGE, (number + 1) * PAGE)
            made = PageWriter(self.host, self, self.plain_step, block, pcs).page()
            made = self._pages[block][number] = self.host.timed(self.program.blocks[block], made)
            return made(position)  # type: ignore[no-any-return]

        return page
