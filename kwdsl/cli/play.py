"""The `play` command: a prompt with completion, and bots for either side."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from kwdsl import Action, Game, IllegalAction, MalformedAction, RecordError, State, UndoRefused, UsageError
from kwdsl.bots import BOTS, STRENGTHS, Bot, doctrine_action
from kwdsl.bots.own import BotFailed, OwnBot, bot_named
from kwdsl.record import disk
from kwdsl.record.errors import ForceNeeded
from kwdsl.record.game import memories_of, playthrough_of
from kwdsl.text import counted

from . import display
from .common import RecordFile, command, opened, say
from .games import next_choices

HELP = """Type an action, or one of these. Tab completes.
  moves [START]   what is legal, or what may follow the start of an action
  why QUESTION    whether an action is legal, or how a value comes about; `why!` shows everything
  how QUESTION    what would make an action legal, an attack better, or a condition true
  odds [ACTION]   the exact odds, or those of each answer
  rules WORDS     the rules with that number or those words
  show, map, log  the position, the map, the latest actions
  undo, undo!     take back the last action; undo! even after a die
  advice [ACTION] what the bot would do and why, or what it makes of an action
  bot             let the bot take this one action
  quit            leave; the game is saved after every action"""

_WORDS = ("moves", "advice", "show", "map", "log", "undo", "help", "quit")


def _seated(bots: list[str], sides: tuple[str, ...]) -> dict[str, OwnBot | str]:
    """Each of `bots` is SIDE, or SIDE=BOT."""
    names: dict[str, str] = {}
    for given in bots:
        side, _, name = (part.strip() for part in given.partition("="))
        side, name = side.casefold(), name or "doctrine"
        if side not in sides:
            example = f" Name its side, as in --bot {sides[0]}={given}." if ":" in side or side in BOTS else ""
            raise UsageError(f"A bot can play {' or '.join(sides)}.{example}")
        if names.setdefault(side, name) != name:
            raise UsageError(f"Two bots are given for {side}.")
    return {side: bot_named(name) for side, name in names.items()}


class PromptGame:
    """A game at the prompt. With one person against bots, everything is shown as that person's side may know it."""

    def __init__(self, file: Path, bots: list[str], seed: int | None) -> None:
        self.file, self.game, self.random = file, opened(file), Random(seed)
        self.bots = {side: self._loaded(bot) for side, bot in _seated(bots, self.game.book.sides).items()}

    def _loaded(self, bot: OwnBot | str) -> Bot:
        if isinstance(bot, OwnBot):
            return bot.loaded()
        return partial(self._doctrine, name=bot) if bot in STRENGTHS else BOTS[bot]

    def _doctrine(self, state: State, random: Random, name: str = "doctrine") -> Action:
        return doctrine_action(state, random, STRENGTHS[name], memories_of(self.game))

    @property
    def side(self) -> str | None:
        """That of the one person who plays; None if there are several, and "referee" if there is none."""
        people = [side for side, seat in self.game.state.seats.items() if seat not in self.bots]
        return people[0] if len(people) == 1 else None if people else "referee"

    def bot_to_act(self, game: Game) -> Bot | None:
        """A bot keeps its seat when the players change sides."""
        return self.bots.get(game.state.seats.get(game.state.actor or "", ""))

    @property
    def viewer(self) -> str:
        return self.side or self.game.viewer()

    def act(self, action: object) -> None:
        viewer, count = self.viewer, len(self.game.actions)
        if self._saved(self.game.do(str(action))):
            viewer = self.side or viewer
            for line in display.log_lines(self.game.log(viewer, since=count), headings=False):
                say(line)

    def let_bots_play(self) -> None:
        while bot := self.bot_to_act(self.game):
            try:
                self.act(bot(self.game.state, self.random))
            except BotFailed as error:
                played = counted(len(self.game.actions), "action")
                raise UsageError(f"{self.file} stopped after {played}, and is saved there.\n{error}") from None

    def _saved(self, game: Game) -> bool:
        """The game moves on only once it is on disk."""
        try:
            game.save(self.file, over=self.game)
        except disk.Conflict:
            self.catch_up()
            return False
        self.game = game
        return True

    def catch_up(self) -> bool:
        """Whether something else, such as `kwdsl do`, has written the record. It is then read again."""
        if not self.file.exists() or playthrough_of(self.game).is_in(disk.read(self.file), self.file):
            return False
        self.game = opened(self.file)
        say(f"Something else has changed {self.file}, so nothing was done. The game now stands as it does there.")
        return True

    def undo(self, force: bool) -> None:
        """Back to a person's last decision, so that the bot does not simply play on."""
        game: Game = self.game.undo(force=force)
        while self.bot_to_act(game):
            game = game.undo(force=force)
        self._saved(game)

    def obey(self, line: str) -> bool:
        """Whether the position changed."""
        word, _, rest = line.strip().partition(" ")
        game, state = self.game, self.game.state
        if option := next((token for token in rest.split() if token.startswith("--")), None):
            raise UsageError(f"The prompt takes no {option}. `why!` shows everything, and `undo!` forces an undo.")
        match word.casefold():
            case "rule" | "rules":
                from kwdsl.authoring.listing import BEST, briefly, rulings
                from kwdsl.authoring.lookup import asks_for_rulings, look_up_in

                found = look_up_in(game.book, rest, state=state)
                lines = rulings(found) if asks_for_rulings(rest) else briefly(found, BEST if rest else None)
                say("\n".join(lines) or "No rule matches.")
            case "" | "help" | "?":
                say(HELP)
            case "moves":
                say(next_choices(state, rest, self.viewer))
            case "why" | "why!":
                say(display.explanation(game.why(rest, side=self.viewer), "why", full=word.endswith("!")))
            case "how":
                say(game.how(rest, side=self.viewer))
            case "odds":
                say(state.odds(rest, side=self.viewer) if rest else state.compare_odds(side=self.viewer))
            case "advice":
                say(game.advice(rest or None))
            case "show" if not rest:
                say(f"{display.forces(state.view(self.viewer))}\n{display.asked(state, self.viewer)}")
            case "map" if not rest:
                display.print_map(state.view(self.viewer), game.book.sides)
            case "log" if not rest:
                say("\n".join(display.log_lines(game.log(self.viewer, since=max(0, len(game.actions) - 20)))))
            case "undo" | "undo!":
                self.undo(word.endswith("!"))
            case _:
                self.act(self._doctrine(state, self.random) if word == "bot" and state.actor else line)
        return game is not self.game

    def completions(self, typed: str) -> Iterator[tuple[str, str]]:
        """Whole lines that may follow what is typed, each with the word that it adds."""
        lead = next((word for word in ("why ", "why! ", "how ", "odds ", "moves ") if typed.startswith(word)), "")
        text = typed.removeprefix(lead)
        for cut in range(len(text.split()), -1, -1):
            with suppress(IllegalAction):
                choices = self.game.state.choices(" ".join(text.split()[:cut]), self.viewer)
                plain = " ".join(text.casefold().replace(",", " ").split())
                if text.endswith((" ", ",")):
                    plain += " "
                found = [c for c in choices if c.text.casefold().replace(",", "").startswith(plain)]
                if found:
                    yield from ((lead + choice.text, choice.word) for choice in found)
                    return

    def reader(self) -> Callable[[str], str]:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            return input
        from prompt_toolkit import PromptSession
        from prompt_toolkit.completion import CompleteEvent, Completer, Completion
        from prompt_toolkit.document import Document

        table = self

        class Choices(Completer):
            def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
                typed = document.text_before_cursor
                return (Completion(text, -len(typed), display=word) for text, word in table.completions(typed))

        session: PromptSession[str] = PromptSession(completer=Choices(), complete_while_typing=False)
        return session.prompt


@command()
def play(
    file: RecordFile,
    bots: Annotated[
        list[str] | None,
        typer.Option(
            "--bot",
            metavar="SIDE[=BOT]",
            help="A side for a bot: quick, normal (the default), strong, search, random, or your own as"
            " MODULE:FUNCTION. Repeat for more.",
        ),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Makes the bot repeatable.")] = None,
) -> None:
    """Play at a prompt, with completion, a text map and `why`."""
    table = PromptGame(file, bots or [], seed)
    read, is_new = table.reader(), True
    display.print_map(table.game.state.view(table.viewer), table.game.book.sides)
    say("Type `help` for what you can ask.")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            table.let_bots_play()
            if is_new:
                say(display.asked(table.game.state, table.viewer))
            if table.side == "referee" and table.game.state.actor is None:
                break
            line = read(f"{table.game.state.actor or 'over'}> ")
            if line.strip().casefold() in ("quit", "exit"):
                break
            try:
                is_new = table.catch_up() or table.obey(line)
            except (IllegalAction, UsageError, UndoRefused, RecordError) as error:
                say(f"{error} Type `undo!`." if isinstance(error, ForceNeeded) else error)
                if isinstance(error, MalformedAction) and (near := get_close_matches(line.strip(), _WORDS, 1)):
                    say(f"Or the prompt's own `{near[0]}`?")
                is_new = False
    say(f"The game is saved in {file}.")
