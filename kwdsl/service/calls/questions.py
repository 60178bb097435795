"""The calls that answer questions about a game, and change nothing."""

from kwdsl import Explanation, Odds, OddsComparison, Remedies
from kwdsl.api.state import turn_of
from kwdsl.authoring.lookup import charts_in_force, look_up_in
from kwdsl.record.game import playthrough_of
from kwdsl.referee.turn import REFEREE
from kwdsl.service import messages as m
from kwdsl.service.messages import Refusal

from .base import BaseService, call


class Questions(BaseService):
    @call
    def why(self, request: m.Why) -> Explanation:
        """Whether an action is legal, or how an expression comes by its value."""
        seat = self._seat(request)
        at, side = seat.true_count(request.at, request.side), seat.viewer(request.side)
        if not request.suppose:
            return seat.game.why(request.question, at, side)
        playthrough, found = playthrough_of(seat.game), self._supposed(seat, request)
        return playthrough.why_supposing(request.question, playthrough.checked_count(at), found.chooser, found)

    @call
    def how(self, request: m.Why) -> Remedies:
        """What it would take for an action to be legal, an attack to be better, or a condition to hold."""
        state, viewer = self._asked(self._seat(request), request)
        return state.how(request.question, viewer)

    @call
    def why_not(self, request: m.WhyNot) -> Explanation:
        """Why a piece or place is not among the choices after `text`."""
        state, viewer = self._asked(self._seat(request), request)
        return state.why_not(request.text, request.word, viewer)

    @call
    def odds(self, request: m.Forecast) -> Odds:
        """The exact odds of an action."""
        state, viewer = self._asked(self._seat(request), request)
        return state.odds(request.action, request.of, request.assuming, viewer)

    @call
    def compare_odds(self, request: m.CompareOdds) -> OddsComparison:
        """The odds of the first few answers on offer, or of the roll that is awaited."""
        state, viewer = self._asked(self._seat(request), request)
        return state.compare_odds(request.assuming, viewer)

    @call
    def advice(self, request: m.Advise) -> Explanation:
        """For the side to act: what the bot would play, as the `value`, and why; or its score for `action`."""
        seat = self._seat(request)
        state, viewer = self._asked(seat, request)
        if state.actor in turn_of(state).rules.program.sides and viewer not in (state.actor, REFEREE):
            raise Refusal("denied", f"It is for {state.actor} to act, and advice would show what {state.actor} knows.")
        if request.suppose:  # Stand-ins have no past.
            return state.advice(request.action, strength=request.strength)
        return seat.game.advice(request.action, strength=request.strength, at=seat.true_count(request.at, request.side))

    @call
    def battle(self, request: m.Follow) -> m.Fighting:
        """The battle under way, or else that which the last action finished; or that which `action` would start."""
        seat = self._seat(request)
        game, side = playthrough_of(seat.game), seat.viewer(request.side)
        count = game.checked_count(seat.true_count(request.at, request.side))
        if not request.suppose:
            return m.Fighting(battle=game.battle(request.action, count, side, odds=request.odds))
        found = self._supposed(seat, request)
        return m.Fighting(battle=game.battle_supposing(request.action, count, found.chooser, found, odds=request.odds))

    @call
    def charts(self, request: m.Seated) -> m.Charts:
        """The tables that the players of this game use."""
        game = self._seat(request).game
        return m.Charts(charts=charts_in_force(game.book, game.state))

    @call
    def log(self, request: m.ReadLog) -> m.Log:
        """The history after the first `since` actions: all of it, or a page of `limit` actions.

        It stops `at` a position if one is given. The last page goes on with what is supposed.
        """
        seat = self._seat(request)
        playthrough, counts = playthrough_of(seat.game), seat.numbering(request.side)
        viewer = turn_of(seat.game.state).viewer(seat.viewer(request.side))
        since = counts.seen(counts.true(request.since))
        end = seat.true_count(request.at, request.side)
        last = counts.count if end is None else counts.seen(end)
        until = since + request.limit if request.limit and since + request.limit < last else None
        entries = playthrough.log(counts.true(since), viewer, end if until is None else counts.true(until))
        if request.suppose and until is None:
            entries += playthrough.log_supposing(playthrough.checked_count(end), self._supposed(seat, request))
        return m.Log(entries=entries, next=until)

    @call
    def rules(self, request: m.LookUp) -> m.Rules:
        """The game's rules, by number or word, best first."""
        game = self._seat(request).game
        return m.Rules(entries=look_up_in(game.book, request.query, state=game.state))
