"""The answer to a half-built action: whether it can be done at all, with what, and if not, by which rule."""

from collections.abc import Sequence

from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.actions.legal import SEARCH_LIMIT, Drafting
from kwdsl_interpreter.actions.notation import Reading
from kwdsl_interpreter.english import capitalised, listed, spaced
from kwdsl_interpreter.explain import verdicts
from kwdsl_interpreter.explain.derivation import Explainer
from kwdsl_interpreter.explain.outlines import Outline, Ways, member_type, plain_obstacle, tokens
from kwdsl_interpreter.explain.reasons import Explanation, Reason
from kwdsl_interpreter.ir.actions import Mode
from kwdsl_interpreter.ir.instructions import Offer
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import SIDE, Form, Value

from .orders import Order
from .vocabulary import Vocabulary

_LISTED = 100
_ATTEMPTS = 6
_OBSTACLES = 3


class Prospects:
    def __init__(self, explainer: Explainer, vocabulary: Vocabulary) -> None:
        self.explainer, self.vocabulary, self.words = explainer, vocabulary, explainer.words
        self.position, self.engine = vocabulary.position, explainer.engine
        pending = self.engine.pending(self.position)
        self.prompt = pending if isinstance(pending, Prompt) else None
        self.is_told = self.prompt is not None and (
            explainer.side in (None, self.prompt.actor) or not explainer.program.hides
        )
        """Whether the viewer may know what is legal."""

    def offers(self, order: Order) -> list[Offer]:
        if self.prompt is None:
            return []
        offers = self.prompt.offers if self.is_told else self.prompt.all_offers
        return [offer for offer in offers if offer.action == order.action.name]

    def outline(self, order: Order) -> Outline:
        """It binds no parameter, so it serves to write an order down and not to judge it."""
        actor = self.prompt.actor if self.prompt else None
        return Outline(Drafting(self.engine.fast, self.position, order.action, actor), order.given)

    def resolved(self, order: Order) -> list[Order]:
        """With the pieces that its origin stands for: those there that no rule bars by themselves, or else them all."""
        if order.origin is None:
            return [order]
        action, visibility, places = order.action, self.words.visibility, self.position.facts[PLACES]
        slots = [i for i, one in enumerate(action.parameters) if member_type(one).form is Form.PIECE]
        if not slots:
            return []
        slot = next((i for i in slots if action.parameters[i].mode is Mode.SET), slots[-1])
        type_ = member_type(action.parameters[slot])
        seen = (p for p in self.explainer.program.pieces_of(type_.name) if not visibility.hides(p, "place"))
        there = visibility.ordered(frozenset(p for p in seen if places[p] == order.origin), type_)
        if slot in order.given:
            return [order._replace(origin=None)] if set(order.given[slot]) <= set(there) else []
        each = {piece: Order(action, {**order.given, slot: (piece,)}) for piece in there}
        able = [piece for piece, one in each.items() if self._plain_obstacle(self.outline(one)) is None] or there
        if action.parameters[slot].mode is Mode.SET and able:
            return [Order(action, {**order.given, slot: tuple(able)})]
        return [each[piece] for piece in able]

    def _plain_obstacle(self, outline: Outline) -> Reason | None:
        return plain_obstacle(self.explainer, self.position, outline.action, outline.known())

    def answer(self, question: str, orders: Sequence[Order]) -> Explanation:
        """`orders` are worded alike. If one can be finished, the value is what may come next in it."""
        offered = [(offer, order) for order in orders for offer in self.offers(order)]
        if self.prompt is None or not offered:
            return self._illegal(question, self._untimely(orders[0]))
        actor = self.words.shown(self.prompt.actor, SIDE)
        if not self.is_told:
            summary = f"Whether `{question}` can be done is unknown."
            reason = self.explainer.fact(
                f"That is told only to {actor}, whose decision it is by", self.prompt.decide.rule, role="awaits"
            )
            return Explanation(question=question, verdict="unknown", summary=summary, reasons=(reason,))
        outlines = [(offer, Outline(self.prompt.drafting(offer), order.given)) for offer, order in offered]
        searched = [(offer, outline, outline.ways(SEARCH_LIMIT)) for offer, outline in outlines]
        if possible := [one for one in searched if one[2].is_possible]:
            return self._possible(question, actor, possible)
        if not all(ways.is_complete for _, _, ways in searched):
            summary = f"No way to finish `{question}` was found, but there were too many to try. Name more of it."
            return Explanation(
                question=question, verdict="unknown", summary=summary, reasons=(self._offered(offered[0][0]),)
            )
        return self._illegal(question, self._obstacles(*outlines[0]))

    def _offered(self, offer: Offer) -> Reason:
        return self.explainer.fact("Offered by", offer.guard.rule, role="offers", line=offer.guard.span.line)

    def _possible(self, question: str, actor: str, found: list[tuple[Offer, Outline, Ways]]) -> Explanation:
        texts, reasons, value = list[str](), list[Reason](), list[str]()
        for _, outline, ways in found:
            texts.append(outline.text(self.words, ways.values, is_complete=ways.is_complete))
            for stage, values in ways.values.items():
                parameter = outline.action.parameters[stage]
                names = tokens(self.words, values, member_type(parameter))
                value += names if stage == outline.open[0] else ()
                if names[-1] not in texts[-1].split():
                    reasons.append(self._listing(outline, stage, names))
        reasons += (self._offered(offer) for offer, _, _ in found)
        return Explanation(
            question=question,
            verdict="value",
            summary=f"{capitalised(actor)} may {'; or '.join(dict.fromkeys(texts))}.",
            value=list(dict.fromkeys(value)) or True,
            reasons=tuple(dict.fromkeys(reasons)),
        )

    def _listing(self, outline: Outline, stage: int, names: list[str]) -> Reason:
        parameter = outline.action.parameters[stage]
        shown = names if len(names) <= _LISTED else [*names[:_LISTED], f"{len(names) - _LISTED} more"]
        opening = "It may end in" if parameter.mode is Mode.PATH else f"The {spaced(parameter.name)} may be"
        type_ = member_type(parameter)
        return self.explainer.fact(
            f"{opening} {listed(shown, 'or')}",
            outline.action.rule,
            hexes=tuple(names) if type_.is_place else (),
            pieces=tuple(names) if type_.form is Form.PIECE else (),
        )

    def _illegal(self, question: str, reasons: Sequence[Reason]) -> Explanation:
        summary = f"There is no legal way to `{question}` now."
        return Explanation(question=question, verdict="illegal", summary=summary, reasons=tuple(reasons))

    def _obstacles(self, offer: Offer, outline: Outline) -> list[Reason]:
        """The rule that the given values break, or else those that the nearest whole actions do."""
        if obstacle := self._plain_obstacle(outline):
            return [obstacle]
        found: dict[object, tuple[Reason, list[str]]] = {}
        for text in outline.nearest_texts(self.explainer, _ATTEMPTS):
            reasons = verdicts.of_action(self.explainer, self.position, text).reasons
            if reason := next((one for one in reasons if one.role == "forbids" and one.rule), None):
                found.setdefault((reason.rule, reason.line), (reason, []))[1].append(text)
        obstacles: list[Reason] = []
        for reason, (text, *others) in list(found.values())[:_OBSTACLES]:
            like = f", and {len(others)} more like it" if others else ""
            obstacles += (self.explainer.fact(f"Take `{text}`{like}:", questions=(text,)), reason)
        if obstacles:
            return obstacles
        wanted = listed((spaced(outline.action.parameters[index].name) for index in outline.open[:1]), "or")
        rule = outline.action.rule if outline.open else offer.guard.rule
        return [self.explainer.fact(f"There is no {wanted} to choose, under", rule, role="forbids")]

    def _untimely(self, order: Order) -> list[Reason]:
        """What is said against any action of its kind with the pieces that it names, if it names any."""
        values: list[Value] = [None] * len(order.action.parameters)
        for index, given in order.given.items():
            if (mode := order.action.parameters[index].mode) in (Mode.ONE, Mode.SET):
                values[index] = frozenset(given) if mode is Mode.SET else given[0]
        found = verdicts.not_on_offer(self.explainer, self.position, Reading(order.action, tuple(values)))
        reasons = [reason for reason in found if reason.rule]
        return reasons or [self.explainer.fact("It is not on offer. It comes under", order.action.rule, role="forbids")]
