"""A position in a game, and all that can be asked of it.

The larger tools are imported by the methods that use them, so that a command which needs none of them starts quickly.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from random import Random

from kwdsl.referee.battle.results import Battle
from kwdsl.referee.edits import edited, statements_of
from kwdsl.referee.forecast.results import Odds, OddsComparison
from kwdsl.referee.remedies.results import Remedies
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.explain.reasons import Explanation
from kwdsl_interpreter.frozen import FrozenDict
from kwdsl_interpreter.results import Choice, Decision, Outcome, View

from .action import Action, action_for, answer_for, chosen_action
from .immutable import Immutable
from .picture import Printer, Svg


class State(Immutable):
    """Immutable, hashable and equal by value. It holds every secret, so it is the referee's.

    Methods that take `side` answer from what that side may know. The default is the side to act, or the
    referee when no side is; "referee" sees all.
    """

    __slots__ = ("_turn",)
    _turn: Turn
    _REFUSAL = "A state cannot be changed. Use `apply` to get the next one."

    def __init__(self, turn: Turn) -> None:
        _set_turn(self, turn)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self._turn == other._turn

    def __hash__(self) -> int:
        return hash(self._turn)

    def __reduce__(self) -> tuple[object, ...]:
        return State, (self._turn,)

    def __repr__(self) -> str:
        return f"<State {' > '.join(self.phase)}: {self.outcome or self.decision}>"

    @property
    def actor(self) -> str | None:
        """A side's name, "chance", or None once the game is over."""
        return self._turn.actor

    @property
    def phase(self) -> tuple[str, ...]:
        """The titles of the open phases, outermost first."""
        return self._turn.phase

    @property
    def decision(self) -> Decision | None:
        return self._turn.decision

    @property
    def seats(self) -> Mapping[str, str]:
        """For each side, the seat that plays it. A seat is named after the side at which it starts."""
        return FrozenDict(self._turn.seats)

    @property
    def outcome(self) -> Outcome | None:
        return self._turn.outcome

    def actions(self) -> Iterator[Action]:
        """The legal actions, lazily. A move is listed once for each hex where it can end."""
        turn = self._turn
        words = turn.words(turn.viewer())
        for answer in turn.answers():
            yield action_for(answer, turn.text(answer, words))

    def chances(self) -> list[tuple[Action, Fraction]]:
        """Each result of the roll or draw that is awaited; empty if none is."""
        turn = self._turn
        return [(action_for(result, turn.text(result)), chance) for result, chance in turn.chances().items()]

    def sample(self, random: Random) -> Action:
        """One legal action, without listing them all. Each choice in it is uniform; dice go by their odds."""
        return chosen_action(self._turn, self._turn.sample(random))

    def choices(self, text: str = "", side: str | None = None) -> list[Choice]:
        """What may come next in a half-built action. Only the side to act and the referee are told."""
        from kwdsl.referee import questions

        return questions.choices(self._turn, text, self._turn.viewer(side))

    def apply(self, action: Action | str) -> State:
        """The state after an action, at the next decision. Raises `IllegalAction`."""
        return State(self._turn.after(answer_for(self._turn, action)))

    def edit(self, *edits: str, force: bool = False) -> State:
        """The state after statements such as `place Able in 0101`, made together. Raises `UsageError`.

        Without `force`, it raises `DoubtfulEdit` if they break an invariant or leave a rule about arriving undone.
        """
        return State(edited(self._turn, statements_of(*edits), force=force).turn)

    def suppose(self, *suppositions: Action | str, side: str | None = None, force: bool = False) -> State:
        """The state after some edits and actions, to ask about as `side`. `force` is as for `edit`.

        What that side cannot see is first replaced by stand-ins, so the result holds none of the secrets.
        """
        from kwdsl.referee.supposing import supposed

        return State(supposed(self._turn, _texts(suppositions), self._turn.viewer(side), force=force).turn)

    def why(self, question: Action | str, side: str | None = None) -> Explanation:
        """Whether an action is legal, and by which rules. Text that is no action is asked as an expression."""
        from kwdsl.referee.ahead import why

        return why(self._turn, str(question), self._turn.viewer(side))

    def how(self, question: Action | str, side: str | None = None) -> Remedies:
        """The smallest changes that would make an action legal, an attack better, or a condition come out otherwise."""
        from kwdsl.referee.remedies.answers import how

        return how(self._turn, str(question), self._turn.viewer(side))

    def why_not(self, text: str, word: str, side: str | None = None) -> Explanation:
        """Why a piece or place is not among `choices(text)`: the verdict on the nearest whole action that holds it."""
        from kwdsl.referee import questions

        return questions.why_not(self._turn, text, word, self._turn.viewer(side))

    def ask(self, expression: str, side: str | None = None) -> Explanation:
        """The value of an expression in the rules language, and its derivation."""
        from kwdsl.referee import questions

        return questions.ask(self._turn, expression, self._turn.viewer(side))

    def odds(
        self,
        action: Action | str,
        of: str | None = None,
        assuming: Sequence[Action | str] = (),
        side: str | None = None,
    ) -> Odds:
        """The exact chances of what may come of an action; or, with `of`, of each value of that expression."""
        from kwdsl.referee.ahead import odds

        return odds(self._turn, str(action), of, _texts(assuming), self._turn.viewer(side))

    def compare_odds(self, assuming: Sequence[Action | str] = (), side: str | None = None) -> OddsComparison:
        """The odds of the first few answers on offer that have any, or of the roll that is awaited."""
        from kwdsl.referee.odds import compared

        return compared(self._turn, _texts(assuming), self._turn.viewer(side))

    def battle(
        self, action: Action | str | None = None, side: str | None = None, *, odds: bool = True
    ) -> Battle | None:
        """The battle under way, or that which an action would start. A state has no past, so `Game.battle` has more."""
        from kwdsl.referee.battle.report import battle

        return battle(self._turn, None if action is None else str(action), self._turn.viewer(side), None, odds=odds)

    def advice(
        self, action: Action | str | None = None, random: Random | None = None, strength: str = "normal"
    ) -> Explanation:
        """What the bot would do, as the `value`, and its reasons; or what it makes of a given action.

        It rests only on what the side to act may know. `random` breaks ties. `strength` is quick, normal or strong.
        """
        from kwdsl.doctrine.advice import advice

        return advice(self._turn, action, random, strength)

    def view(self, side: str | None = None) -> View:
        """All that a front end draws."""
        return self._turn.view(self._turn.viewer(side))

    def svg(self, side: str | None = None) -> str:
        """The map, its counters and its key, as a self-contained SVG document.

        Without `side` it leaves out whatever is hidden from any side, and so may be shown to everyone.
        """
        from kwdsl.picture import svg
        from kwdsl_interpreter.views.onlooker import onlookers_view

        if side is not None:
            return Svg(svg(self.view(side)))
        rules = self._turn.rules
        with rules.running:
            view = onlookers_view(rules.engine, rules.view_cache, self._turn.position)
        return Svg(svg(view))

    def _repr_svg_(self) -> str | None:
        """A notebook is saved and passed on, so it gets no secret. A game without a map has no picture."""
        return str(self.svg()) if self._turn.rules.program.board.labels else None

    def _repr_pretty_(self, printer: Printer, cycle: bool) -> None:
        """A notebook keeps this beside the picture. The prompt, which `repr` gives, may name a secret."""
        printer.text(f"<State {' > '.join(self.phase)}: {self.outcome or f'{self.actor} to act'}>")


_set_turn = vars(State)["_turn"].__set__
"""It takes half the time of `object.__setattr__`."""


def _texts(actions: Sequence[Action | str]) -> list[str]:
    return [str(actions)] if isinstance(actions, str | Action) else list(map(str, actions))


def turn_of(state: State) -> Turn:
    """The internal object that a state wraps."""
    return state._turn  # noqa: SLF001
