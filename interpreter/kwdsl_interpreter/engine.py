"""A program ready to run, and the reading of typed answers to its decisions."""

from __future__ import annotations

from collections.abc import Sequence

from .actions.decisions import Answer, ChanceResult, Done, LegalAction, Prompt, awaited, chances, prompt_at
from .actions.notation import Ambiguous, Malformed, Reader, Reading, pieces_in, tokens_of, written
from .english import listed, spaced
from .fast.evaluator import FastEvaluator
from .fast.machine import FastMachine
from .ir.actions import Mode
from .ir.instructions import Chance, Decide
from .ir.program import Program
from .ir.types import Form
from .meter import Meter
from .naming import Words
from .position import Position
from .results import Rule
from .visibility import Visibility


class Engine:
    """A program with its evaluator and machine. `rules` are the program's rules as they are shown, in its order."""

    def __init__(self, program: Program, rules: Sequence[Rule], meter: Meter | None = None) -> None:
        self.program, self.rules = program, rules
        self.fast = FastEvaluator(program, meter)
        self.machine = FastMachine(self.fast)
        self.open_words = Words(program)
        """The referee's names for things, in which nothing is hidden."""

    def cached_prompt(self, position: Position) -> Prompt | None:
        """The decision at a position, if it has been worked out already. This runs no rule."""
        return self.fast.prompts.get(id(position))

    def pending(self, position: Position) -> Prompt | Chance | None:
        """A side's decision, a roll or draw, or None once the game is over."""
        if position.ending:
            return None
        asked = awaited(self.program, position)
        if isinstance(asked, Decide):
            return prompt_at(self.fast, position, asked)
        assert isinstance(asked, Chance)
        return asked

    def words(self, position: Position, side: str | None) -> Words:
        """A side's names for things, with all that is hidden from it."""
        return Words(self.program, Visibility.of(self.fast, position, side))

    def words_for(self, position: Position, side: str | None, action: LegalAction) -> Words:
        """Enough to name one action's pieces, which is quicker than finding what is hidden about them all."""
        return Words(self.program, Visibility.of(self.fast, position, side, self.pieces_of(action)))

    def pieces_of(self, action: LegalAction) -> list[int]:
        """The pieces that an action names."""
        pieces: list[int] = []
        for parameter in self.program.actions[action.offer.action].parameters:
            if parameter.type.member.form is Form.PIECE and parameter.mode in (Mode.ONE, Mode.SET):
                value = action.env[parameter.name]
                pieces += value if parameter.mode is Mode.SET else (value,)
        return pieces

    def words_in(self, position: Position, side: str | None, text: str) -> Words:
        """Enough to read one text: the pieces that it names, or all of them if it may hold a handle."""
        if "/" in text:
            return self.words(position, side)
        return Words(self.program, Visibility.of(self.fast, position, side, pieces_in(self.program, text)))

    def text(self, words: Words, position: Position, answer: Answer) -> str:
        """An answer to a position's decision, as it is typed."""
        if isinstance(answer, LegalAction):
            return written(words, self.program.actions[answer.offer.action], answer.env)
        if isinstance(answer, Done):
            return "done"
        chance = awaited(self.program, position)
        assert isinstance(chance, Chance)
        return f"{chance_verb(chance)} {words.token(answer.value, chance.into.type)}"

    def read(self, words: Words, position: Position, text: str) -> Reading | Done | ChanceResult:
        """What a text says, legal or not. Raises `Malformed`, or `Secret` if it names a hidden piece."""
        tokens, reader = tokens_of(text), Reader(words, position.facts)
        verb = tokens[0].casefold() if tokens else ""
        pending = self.pending(position)
        if verb == "done" and len(tokens) == 1:
            return Done()
        if isinstance(pending, Chance) and verb == chance_verb(pending):
            longest = max(self.program.longest_id, self.program.board.longest_label)
            if not 1 < len(tokens) <= 1 + (longest if pending.pool else 1):
                raise Malformed(f"The form is `{verb} RESULT`.")
            return ChanceResult(reader.single(" ".join(tokens[1:]), pending.into.type))
        if verb in ("roll", "draw") and not any(a.template[0] == verb for a in self.program.actions.values()):
            return ChanceResult(None)
        return reader.read(text, [o.action for o in pending.all_offers] if isinstance(pending, Prompt) else ())

    def admit(
        self, position: Position, pending: Prompt | Chance | None, said: Reading | Done | ChanceResult
    ) -> Answer | None:
        """The answer, if it is legal. Raises `Ambiguous` if the text has more than one legal reading."""
        if isinstance(pending, Chance):
            if isinstance(said, ChanceResult) and said.value in chances(self.fast, position, pending):
                return said
            return None
        if pending is None or isinstance(said, ChanceResult):
            return None
        if isinstance(said, Done):
            return None if pending.decide.must else said
        if not said.alike:
            return pending.admit(said.action.name, said.values)
        legal = [found for one in (said, *said.alike) if (found := pending.admit(one.action.name, one.values))]
        if len(legal) > 1:
            names = listed((spaced(found.offer.action) for found in legal), "or")
            raise Ambiguous(f"That could be the action {names}: they are worded alike, and each is legal here.")
        return legal[0] if legal else None


def chance_verb(chance: Chance) -> str:
    return "draw" if chance.pool else "roll"
