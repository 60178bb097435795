"""A game in progress with everything that has happened in it: the internal object that `Game` wraps."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from random import SystemRandom
from typing import TYPE_CHECKING

from kwdsl.api.rulebook import Rulebook, rules_of, settings_of
from kwdsl.api.state import State, turn_of
from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.referee.battle.results import Battle
from kwdsl.referee.edits import Statement, edited
from kwdsl.referee.errors import UsageError
from kwdsl.referee.turn import REFEREE, Turn
from kwdsl_interpreter.actions.notation import tokens_of
from kwdsl_interpreter.explain.history import History
from kwdsl_interpreter.explain.reasons import Explanation
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import LogEntry
from kwdsl_interpreter.visibility import Visibility

from . import disk, log, rules
from .entries import Aside, Edit, Entry, Note, Played, Undone, rewound
from .errors import ForceNeeded, UndoRefused
from .format import Damaged, Head, Part, Record, dumped, last_good, parsed, rules_check
from .numbering import Numbering
from .timeline import Terms, Timeline, Unplayable

if TYPE_CHECKING:
    from kwdsl.referee.supposing import Supposed


@dataclass(frozen=True, eq=False, repr=False)
class Playthrough:
    """Immutable. A `count` is a number of actions from the start, dice included, and must be within the game."""

    book: Rulebook
    state: State
    timeline: Timeline
    parts: tuple[Part, ...]
    """The game and its variants, as the record names them."""
    asides: tuple[Aside, ...] = ()
    by_referee: frozenset[int] = frozenset()
    """The numbers, from 1, of the actions that the referee took in a side's place, and of the edits."""
    notice: str | None = None
    _files: set[bytes] = field(default_factory=set, init=False)
    """Hashes of files known to hold this very game, which spare `is_in` from parsing them."""
    _numberings: dict[str, Numbering] = field(default_factory=dict, init=False)

    @classmethod
    def new(cls, book: Rulebook, terms: Terms) -> Playthrough:
        timeline = Timeline.replayed(terms, ())
        return cls(book, timeline.state(0), timeline, rules.parts_of(terms.rules.sources)).rolled()

    @classmethod
    def open(cls, path: disk.Where) -> Playthrough:
        """The game in a record, under the rules that it holds. Raises `RecordError`."""
        return cls.loaded(disk.read(path), path)

    @classmethod
    def loaded(cls, raw: bytes, path: disk.Where) -> Playthrough:
        """As `open`, from a record's content. Errors call it `path`."""
        record = parsed(raw, path)
        try:
            compiled, notice = rules.as_played(record)
            game = cls.replayed(record, Rulebook(compiled), f"{path}: ")
        except (RulebookError, UsageError) as error:
            raise Damaged(f"{path}: The rules that this record holds cannot be used.\n{error}") from None
        if game.awaits_automatic_die:
            raise Damaged(f"{path}: A die is missing from the end. {last_good(record.actions)}".strip(), record)
        game.timeline.keep()
        game = replace(game, notice=notice)
        game.note_file(raw)
        return game

    @classmethod
    def replayed(cls, record: Record, book: Rulebook, where: str = "", *, own_rules: bool = True) -> Playthrough:
        """Raises `Damaged`, with `where` before its message.

        If the rules are not the record's own, the dice stand as they were rolled, whatever the seed gives.
        """
        head, actions, asides, by_referee = record.head, list[str](), list[Aside](), set[int]()
        for entry in record.entries:
            if isinstance(entry, Played):
                actions.append(entry.text)
                if entry.by_referee:
                    by_referee.add(len(actions))
            else:
                asides.append(Aside(len(actions), entry))
        seeded_from = min(head.seeded_from, len(actions)) if own_rules else 0
        terms = Terms(rules_of(book), settings_of(book, head.scenario, head.options), head.dice, head.seed, seeded_from)
        try:
            timeline = Timeline.replayed(terms, actions, any_dice=not own_rules)
        except Unplayable as fault:
            summary = f"{where}{fault.cause} {last_good(actions[: fault.count])}".strip()
            raise Damaged(f"{summary}\n{fault.detail}".strip(), record.first(fault.count)) from None
        parts = tuple(head.rulebook) if own_rules else rules.parts_of(terms.rules.sources)
        return cls(book, timeline.state(len(timeline)), timeline, parts, tuple(asides), frozenset(by_referee))

    def record(self) -> Record:
        terms, entries = self.timeline.terms, list[Entry](self._played_after(0))
        for count, aside in reversed(self.asides):
            entries.insert(count, aside)
        files = rules.files_of(terms.rules.sources)
        head = Head(
            scenario=terms.scenario,
            options=terms.options,
            dice=terms.dice,
            seed=terms.seed,
            seeded_from=terms.seeded_from,
            rulebook=list(self.parts),
            rules_check=rules_check(files),
        )
        return Record(head, tuple(entries), files, rules.semantics_of(terms.rules))

    def _played_after(self, count: int) -> list[Played]:
        numbered = enumerate(self.actions[count:], count + 1)
        return [Played(text, number in self.by_referee) for number, text in numbered]

    @property
    def forced_undos(self) -> list[Undone]:
        return [entry for _, entry in self.asides if isinstance(entry, Undone)]

    def with_note(self, text: str) -> Playthrough:
        return replace(self, asides=(*self.asides, Aside(len(self.timeline), Note(text))))

    def dumped(self, *, after: Playthrough | None = None) -> bytes:
        """The content of its record. A checkpoint is kept, so that the record opens without a replay.

        A game that is saved `after` each of its changes keeps one only now and then, since a player is waiting.
        """
        if after is None or not self.timeline.is_near(after.timeline):
            self.timeline.keep()
        return dumped(self.record())

    def save(self, path: disk.Where, over: Playthrough | bool) -> None:
        raw = dumped(self.record())
        disk.write(path, raw, over=over if isinstance(over, bool) else lambda found: over.is_in(found, path))
        self.note_file(raw)
        self.timeline.keep()

    def note_file(self, raw: bytes) -> None:
        """Remembers the content of a file that is known to hold this very game."""
        self._files.add(hashlib.sha256(raw).digest())

    def is_in(self, raw: bytes, path: disk.Where) -> bool:
        """Whether the content of a file holds this very game."""
        return hashlib.sha256(raw).digest() in self._files or parsed(raw, path) == self.record()

    @cached_property
    def actions(self) -> tuple[str, ...]:
        return tuple(self.timeline.texts.tolist())

    def checked_count(self, count: int | None) -> int:
        """The count that a caller means: None is the present, and a negative one goes back from it."""
        length = len(self.timeline)
        if count is None:
            return length
        if isinstance(count, str):
            raise UsageError(f"A position is a count of actions, and {count!r} is not. Name a side with `side=`.")
        if not -length <= count <= length:
            raise UsageError(f"There is no position {count}: the game has {length} actions.")
        return count if count >= 0 else length + count

    def state_at(self, count: int) -> State:
        return self.state if count == len(self.timeline) else self.timeline.state(count)

    def turn_at(self, count: int) -> Turn:
        return turn_of(self.state_at(count))

    def viewer(self, count: int) -> str:
        """The side to act or that called for the die, or else "referee"."""
        actors = (self.turn_at(earlier).actor for earlier in range(count, -1, -1))
        return next((actor for actor in actors if actor != "chance"), None) or REFEREE

    def played(self, text: str, *, by_referee: bool = False) -> Playthrough:
        """After one action, and before any dice that follow it. Raises `IllegalAction`.

        What is played is the text as it is recorded, so that a replay and a checkpoint cannot differ.
        """
        turn = turn_of(self.state)
        history = History(
            cache(self.happenings), len(self.timeline), number=lambda true: self.numbering(turn.viewer()).number(true)
        )
        with turn.rules.running:
            answer = turn.admit(text, history)
            if (recorded := turn.text(answer)) != text:
                answer = turn.admit(recorded)
            after = State(turn.after(answer))
        timeline = self.timeline.then(recorded, after)
        marked = self.by_referee | {len(timeline)} if by_referee else self.by_referee
        return replace(self, state=after, timeline=timeline, by_referee=marked)

    def edited(self, statements: Sequence[Statement], *, force: bool) -> Playthrough:
        """After one edit, and before any dice that follow it. Raises `UsageError`."""
        after = State(edited(turn_of(self.state), statements, force=force).turn)
        timeline = self.timeline.then(Edit(Edit.PREFIX + "; ".join(one.text for one in statements)), after)
        return replace(self, state=after, timeline=timeline, by_referee=self.by_referee | {len(timeline)})

    @property
    def edits(self) -> list[int]:
        """The numbers, from 1, of the actions that are edits."""
        return [number for number in sorted(self.by_referee) if isinstance(self.timeline.texts[number - 1], Edit)]

    @property
    def awaits_automatic_die(self) -> bool:
        return self.timeline.terms.dice == "auto" and self.state.actor == "chance"

    def rolled(self) -> Playthrough:
        """After every die that is due, unless the dice are manual."""
        game = self
        while game.awaits_automatic_die:
            seeded = game.timeline.terms.seeded(game.state, game.timeline.rolls)
            game = game.played(seeded or game.state.sample(SystemRandom()).text)
        return game

    def undone(self, *, force: bool) -> Playthrough:
        """Before the last action and the dice that followed it. Raises `UndoRefused`."""
        count = len(self.timeline) - 1
        while count >= 0 and self.timeline.terms.dice == "auto" and self.turn_at(count).actor == "chance":
            count -= 1
        if count < 0:
            raise UndoRefused("There is no action to take back.")
        obstacle = self._obstacle_to_undo(count)
        if obstacle and not force:
            raise ForceNeeded(f"`{self.actions[count]}` {obstacle}, so it can be taken back only by force.")
        # At the end of any game each seat may have had the record, and with it the seed.
        is_forced = bool(obstacle) or (force and self.state.actor is None)
        return replace(
            self,
            state=self.state_at(count),
            timeline=self.timeline.first(count),
            asides=tuple(rewound(self.asides, count, self._played_after(count), is_forced=is_forced)),
            by_referee=frozenset(number for number in self.by_referee if number <= count),
        )

    def _obstacle_to_undo(self, count: int) -> str:
        """What the side that acted at `count` has learnt since, in words; empty if nothing."""
        before = self.turn_at(count)
        later = (at for at in range(count, len(self.timeline)) if not isinstance(self.timeline.texts[at], Edit))
        if any(self.turn_at(at).actor == "chance" for at in later):
            return "is a roll of the dice" if before.actor == "chance" else "led to a roll of the dice"
        if isinstance(self.timeline.texts[count], Edit):
            return ""  # It is the referee's, who has no secret to learn.

        def secrets(position: Position) -> set[tuple[int | None, str]]:
            hidden = Visibility.of(before.rules.engine.fast, position, before.actor).hidden
            return {(piece, name) for piece, names in hidden.items() for name in names}

        hidden = secrets(before.position)
        if before.rules.program.hides and before.seats != self.state.seats:
            return "moved a player to another side, with its secrets"
        if hidden and self.state.actor is None:
            return "ended the game, which shows every secret"
        if hidden and any(hidden - secrets(happening.after) for happening in self.happenings(count + 1)):
            return "revealed a secret"
        return ""

    def happenings(self, number: int) -> list[Happening]:
        """What happened in the action of that number, counted from 1; or for 0, in setting up."""
        if number:
            return self.timeline.replay(number)[0]
        found: list[Happening] = []
        Turn.first(self.timeline.terms.rules, self.timeline.terms.settings, found.append)
        return found

    def _depth_at(self, count: int) -> int:
        return len(self.turn_at(count).position.stack)

    def why(self, text: str, count: int, side: str) -> Explanation:
        from kwdsl.referee import ahead

        turn = self.turn_at(count)
        viewer = turn.viewer(side)
        history = History(cache(self.happenings), count, number=self.numbering(viewer).number, depths=self._depth_at)
        if count and _may_be_sentence(text) and not self._runner(count - 1, viewer):
            if found := _of_sentence(self.turn_at(count - 1), text, viewer, history):
                return found
        if viewer not in (None, turn.actor) and count < len(self.timeline) and not self._runner(count, viewer):
            played = self.log_entry(count + 1, viewer).action
            if tokens_of(played.casefold()) == tokens_of(text.casefold()):
                found = turn.verdict(played, viewer, history)
                return found if found.legal else turn.verdict_on_played(played, viewer, history)
        return ahead.why(turn, text, viewer, history)

    def why_supposing(self, text: str, count: int, side: str | None, supposed: Supposed) -> Explanation:
        """As `why`, in a game that goes on from `count` as is `supposed`."""
        from kwdsl.referee import ahead

        viewer, history = supposed.turn.viewer(side), self._history_to(count, supposed)
        for back, step in enumerate(reversed(supposed.steps) if _may_be_sentence(text) else ()):
            if found := _of_sentence(step.before, text, viewer, replace(history, action=history.action - back)):
                return found
        return ahead.why(supposed.turn, text, viewer, history)

    def log_supposing(self, count: int, supposed: Supposed) -> list[LogEntry]:
        """The entries for what is `supposed` after `count` actions. Their numbers go on from the asker's own."""
        history, first = self._history_to(count, supposed), self.numbering(supposed.asker).seen(count) + 1
        numbered = enumerate(supposed.steps, history.action - len(supposed.steps) + 1)
        entries = (log.supposed_entry(step, number, supposed.asker, history.happenings) for number, step in numbered)
        return [entry.model_copy(update={"number": number}) for number, entry in enumerate(entries, first)]

    def battle(self, action: str | None, count: int, side: str, *, odds: bool) -> Battle | None:
        """Within a run of secret actions, a side is told of the position before the run."""
        from kwdsl.referee.supposing import Supposed  # As in `State`, the larger tools are imported when needed.

        viewer = self.turn_at(count).viewer(side)
        if action is None:
            count = self.numbering(viewer).true(self.numbering(viewer).seen(count))
        turn = self.turn_at(count)
        return self.battle_supposing(action, count, side, Supposed(turn, (), turn, viewer), odds=odds)

    def battle_supposing(
        self, action: str | None, count: int, side: str, supposed: Supposed, *, odds: bool
    ) -> Battle | None:
        """As `battle`, in a game that goes on from `count` as is `supposed`."""
        from kwdsl.referee.battle.course import Past
        from kwdsl.referee.battle.report import battle

        history, viewer, origin = (
            self._history_to(count, supposed),
            supposed.turn.viewer(side),
            supposed.origin.position,
        )
        start = history.action - len(supposed.steps)

        def position_at(at: int) -> Position:
            if at >= start:
                return supposed.steps[at - start].before.position
            return Position(origin.facts) if origin.veil else self.turn_at(at).position

        def is_secret(number: int) -> bool:
            return 0 < number <= start and not origin.veil and bool(self._runner(number - 1, viewer))

        return battle(supposed.turn, action, viewer, Past(history, position_at, is_secret), odds=odds)

    def _history_to(self, count: int, supposed: Supposed) -> History:
        """Stand-ins have no real past, and the true one would tell them from the pieces that they replace."""
        is_real = not supposed.origin.position.veil
        count = count if is_real else self.numbering(supposed.asker).seen(count)
        steps = dict(enumerate(supposed.steps, count + 1))

        def happenings(number: int) -> list[Happening]:
            return steps[number].happenings if number in steps else self.happenings(number) if is_real else []

        def depth(at: int) -> int:
            return len(steps[at + 1].before.position.stack) if at + 1 in steps else self._depth_at(at) if is_real else 0

        return History(cache(happenings), count + len(steps), depths=depth)

    def numbering(self, viewer: str | None) -> Numbering:
        """A viewer's counts of actions. They are the true ones unless a rule hides how many were taken in secret."""
        length = len(self.timeline)
        if viewer is None or not self.timeline.terms.rules.program.uncounted:
            return Numbering(range(length + 1))
        if viewer not in self._numberings:
            runners = [self._runner(count, viewer) for count in range(length)]
            self._numberings[viewer] = Numbering.of(runners, {aside.at for aside in self.asides}, self.state.actor)
        return self._numberings[viewer]

    def _runner(self, count: int, viewer: str | None) -> str:
        if viewer is None or not self.timeline.terms.rules.program.uncounted:
            return ""
        known = self.timeline.runners[count]
        if viewer not in known:
            known[viewer] = log.runner_of(self.turn_at(count), self.timeline.texts[count], viewer)
        return known[viewer]

    def log(self, since: int, viewer: str | None, until: int | None = None) -> list[LogEntry]:
        """The actions after the first `since` and up to `until`, each with the asides before it.

        Those two are true counts, and the entries have the viewer's numbers. A run comes whole, with its last action.
        """
        asides: dict[int, list[Undone | Note]] = {}
        for at, aside in self.asides:
            asides.setdefault(at, []).append(aside)
        entries, numbering, earlier = list[LogEntry](), self.numbering(viewer), lru_cache(maxsize=64)(self.happenings)
        is_to_end = until is None or until >= len(self.timeline)
        for seen in range(numbering.seen(since), numbering.count + 1 if is_to_end else numbering.seen(until or 0)):
            count = numbering.ends[seen]
            if count in asides and count >= since:
                entries += log.aside_entries(self.turn_at(count), asides[count], seen, viewer)
            if seen < numbering.count:
                run = [self._entry(n + 1, viewer, earlier) for n in range(count, numbering.ends[seen + 1])]
                if self._runner(count, viewer):
                    entries.append(log.merged(self.turn_at(count), run, seen + 1, viewer))
                else:
                    entries.append(run[0].model_copy(update={"number": seen + 1}))
        return entries

    def log_entry(self, number: int, viewer: str | None) -> LogEntry:
        """The entry for the one action of that true number, counted from 1."""
        return self._entry(number, viewer, cache(self.happenings))

    def _entry(self, number: int, viewer: str | None, earlier: Callable[[int], list[Happening]]) -> LogEntry:
        played = Played(self.timeline.texts[number - 1], number in self.by_referee)
        reached = partial(self.timeline.remember, number)
        return log.entry(self.turn_at(number - 1), played, number, viewer, earlier, reached)


def _may_be_sentence(text: str) -> bool:
    """This spares most questions the replay of an action."""
    return " " in text and not text[0].islower()


def _of_sentence(before: Turn, text: str, viewer: str | None, history: History) -> Explanation | None:
    """The answer, if the text is a sentence of the action that was taken at `before`."""
    from kwdsl_interpreter.explain.sentences import of_sentence

    with before.rules.running:
        return of_sentence(before.rules.engine, before.position, viewer, history, text)
