"""What has happened in a battle so far. Each thing is told as the viewer could know it at the time."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from kwdsl.referee.forecast.branches import Taken
from kwdsl_interpreter.actions.battles import odds_lines
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.explain.episodes import told
from kwdsl_interpreter.ir.instructions import Chance, Store
from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.ir.wording import Aspect, Remark
from kwdsl_interpreter.results import Rolled
from kwdsl_interpreter.views.wording import FAILED, Narrator, Told

from .course import Course, Moment, frames_of
from .lookup import lookup
from .results import Lookup


class Said(NamedTuple):
    """An `odds` line, with the narrator that told it and the moment at which it did."""

    taken: Taken
    narrator: Narrator
    moment: Moment


class Result(NamedTuple):
    text: str = ""
    meaning: str = ""
    table: Lookup | None = None


class Retelling:
    def __init__(self, engine: Engine, side: str | None, course: Course) -> None:
        self._engine, self._side, self._course = engine, side, course
        steps = [one.happening.instruction if one.happening else None for one in course.moments]
        self._fixed_at = next((at for at, step in enumerate(steps) if course.battle.is_fixed_by(step)), None)
        self.opening = course.moments[: self._fixed_at]
        """The moments before the result."""
        self.is_decided = course.is_over or course.battle.is_decided or self._fixed_at is not None
        rolls = [at for at, step in enumerate(steps[: len(self.opening) + 1]) if isinstance(step, Chance)]
        self._rolled_at = rolls[-1] if rolls and self.is_decided else len(steps)

    def narrator(self, moment: Moment) -> Narrator:
        return Narrator(self._engine, self._engine.words(moment.position, self._side), moment.history)

    def lines(self) -> tuple[list[Said], list[Said]]:
        """Those from before the deciding roll, and those from after it. Each is taken as soon as it can be told."""
        battle, moments = self._course.battle, self._course.moments
        if battle.is_decided and self._fixed_at is None:  # With no past, the strengths cannot be worked out again.
            return [], []
        referee, found = Narrator(self._engine, self._engine.open_words), dict[tuple[Remark, Value], tuple[int, Said]]()
        for at, moment in enumerate(moments):
            if at and moment.position is moments[at - 1].position:
                continue
            frames = frames_of(battle, moment.position)
            for remark in (one for frame in frames for one in odds_lines(self._engine.program, frame.block)):
                # The referee's narrator is far quicker, and a side is never told a line that the referee is not.
                if remark.aspect is Aspect.ODDS and (remark, None) not in found and _ready(referee, remark, moment):
                    narrator = self.narrator(moment)
                    for line in _ready(narrator, remark, moment):
                        said = Said(Taken(line, moment.position, ()), narrator, moment)
                        found.setdefault((remark, line.env.get(remark.variable)), (at, said))
        before = [said for at, said in found.values() if at < self._rolled_at]
        return before, [said for at, said in found.values() if at >= self._rolled_at]

    def dice(self) -> Iterator[Rolled]:
        """Those up to the result. The story tells of any that follow."""
        for moment in self._course.moments[: len(self.opening) + 1]:
            step = moment.happening.instruction if moment.happening else None
            if isinstance(step, Chance) and not step.pool:
                with suppress(Secret):
                    value = self.narrator(moment).evaluator.value(step.into, moment.position, {})
                    name = self._engine.program.title_of(step.into.path).removeprefix("the ")
                    yield Rolled(name=name, dice=f"{step.dice if step.dice > 1 else ''}d{step.faces}", value=value)

    def result(self) -> Result:
        if self._fixed_at is None:
            return Result()
        moment, earlier = self._course.moments[self._fixed_at], self._course.moments[self._fixed_at - 1]
        assert moment.happening and isinstance(step := moment.happening.instruction, Store | Chance)
        narrator, found = self.narrator(moment), Result()
        with suppress(Secret):
            value, type_ = narrator.evaluator.value(step.into, moment.position, {}), step.into.type
            found = Result(narrator.words.shown(value, type_), narrator.meaning(value, type_, moment.position))
            if isinstance(step, Store):
                self.narrator(earlier).evaluator.value(step.value, earlier.position, {})
                found = found._replace(table=lookup(self._engine, [moment.happening]))
        return found

    def story(self) -> Iterator[str]:
        for history, first in self._course.stretches:
            yield from (one.text for one in told(self._engine, self._side, history, first, history.cut))


def _ready(narrator: Narrator, remark: Remark, moment: Moment) -> list[Told]:
    lines = filter(None, narrator.told(remark, moment.position, {}))
    return [line for line in lines if line.text and None not in line.values and not line.text.startswith(FAILED)]
