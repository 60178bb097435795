"""A bot of one's own: a Python function that is named on the command line as `module:function`.

Naming one runs its code. So only `simulate` and `play` may import this module, which an import contract checks, and
they take the name from their arguments alone: never from a record, a rulebook, a journal or a request.
"""

import hashlib
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from random import Random

from kwdsl.api.action import Action, answer_for, chosen_action
from kwdsl.api.seat import Seat
from kwdsl.api.state import State, turn_of
from kwdsl.referee.errors import IllegalAction, UsageError
from kwdsl_interpreter.english import suggestion

from . import BOTS, Bot
from .modules import Module, local_modules, make_importable

_FORM = f"A bot is {', '.join(BOTS)}, or a function of your own as MODULE:FUNCTION, such as mybot:choose."
_FRAMES_SHOWN = 5
_OUR_PACKAGES = ("kwdsl", "kwdsl_interpreter", "importlib", "contextlib")


class BotFailed(UsageError):
    """A bot raised an error, or gave no legal action. The message says where in the game."""


@dataclass(frozen=True)
class OwnBot:
    """It can be pickled, and so sent to a worker."""

    name: str
    modules: dict[str, Module]
    """Those of the current folder. There are none if the bot is installed."""
    digest: str = ""
    """Of their source, or else of the installed module's file."""

    @classmethod
    def named(cls, name: str) -> "OwnBot":
        """Imports it at once, so that a mistake is reported before any game. Raises `UsageError`."""
        module, _, function = name.partition(":")
        if not all(part.isidentifier() for part in (*module.split("."), function)) or module.endswith(".py"):
            raise UsageError(f"{name!r} does not name a bot. {_FORM} Leave out `.py`, and write a folder's / as a dot.")
        bot = cls(name, local_modules(module, Path.cwd()))
        bot._function()
        return replace(bot, digest=bot._digest())

    def _digest(self) -> str:
        sources: object = [(name, module.source) for name, module in self.modules.items()]
        if not self.modules:
            with suppress(OSError):
                sources = Path(sys.modules[self.name.partition(":")[0]].__file__ or "").read_bytes()
        return hashlib.sha256(repr(sources).encode()).hexdigest()[:16]

    def _function(self) -> Callable[[Seat, Random], object]:
        module_name, _, name = self.name.partition(":")
        make_importable(self.modules)
        with self._reporting(lambda error: UsageError(f"The bot {self.name} cannot be imported. {error}")):
            try:
                module = import_module(module_name)
            except ModuleNotFoundError as error:
                if not f"{module_name}.".startswith(f"{error.name}."):
                    raise
                module = None
        if module is None:
            file = module_name.replace(".", "/")
            raise UsageError(
                f"The bot {self.name} cannot be imported. There is no {file}.py in the current folder, and no installed"
                f" module {module_name}."
            )
        function: Callable[[Seat, Random], object] | None = getattr(module, name, None)
        if not callable(function):
            hint = suggestion(name, [key for key, one in vars(module).items() if inspect.isfunction(one)])
            where = self._shown(getattr(module, "__file__", None) or module_name)
            raise UsageError(f"The bot {self.name} cannot be found: {where} has no function {name}. {hint}".strip())
        try:
            with suppress(ValueError):  # A compiled function may have no signature.
                inspect.signature(function).bind(None, None)
        except TypeError:
            raise UsageError(f"The bot {self.name} must take two arguments: {name}(seat, random).") from None
        return function

    def loaded(self) -> Bot:
        """The bot in this process. It raises `BotFailed`, and gives only legal actions."""
        function = self._function()
        if self._digest() != self.digest:
            raise UsageError(f"The bot {self.name} has changed, or a worker has another version of it.")
        return lambda state, random: self._choice(function, state, random)

    def _choice(self, function: Callable[[Seat, Random], object], state: State, random: Random) -> Action:
        def failure(what: str) -> BotFailed:
            return BotFailed(f"The bot {self.name} failed {_place(state)}. {what}")

        with self._reporting(failure):
            chosen = function(Seat.at(state), random)
        if not isinstance(chosen, Action | str):
            what = "None" if chosen is None else f"a value of the type {type(chosen).__name__}"
            raise failure(f"It returned {what}, and must return an action or its text.")
        try:
            return chosen_action(turn_of(state), answer_for(turn_of(state), chosen))
        except IllegalAction as error:
            raise failure(f"It returned `{str(chosen)[:200]}`, which is not legal.\n{error}") from None

    @contextmanager
    def _reporting(self, failure: Callable[[str], UsageError]) -> Iterator[None]:
        """Runs the user's code. What it prints goes to standard error, so that it cannot spoil the output."""
        try:
            with redirect_stdout(sys.stderr):
                yield
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise failure(self._described(error)) from None

    def _described(self, error: BaseException) -> str:
        """The error, and the last few lines of the user's own code that led to it."""
        lines = [
            f"  at {self._shown(frame.f_code.co_filename)}:{line}, in {frame.f_code.co_name}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if str(frame.f_globals.get("__name__")).partition(".")[0] not in _OUR_PACKAGES
        ]
        message = str(error)
        if isinstance(error, SyntaxError) and error.filename:
            message, lines = error.msg, [*lines, f"  at {self._shown(error.filename)}:{error.lineno}"]
        what = f"It raised {type(error).__name__}" + (f": {message}" if message else ".")
        return "\n".join([what, *reversed(lines[-_FRAMES_SHOWN:])])

    def _shown(self, path: str) -> str:
        """A local module's file is named from the folder in which the command was run."""
        for name, module in self.modules.items():
            if module.path == path:
                return str(Path(*Path(path).parts[-name.count(".") - 1 - module.is_package :]))
        return path


def _place(state: State) -> str:
    phase = " > ".join(state.phase)
    return f"as {state.actor}{f' in {phase}' if phase else ''}, when asked: {str(state.decision).rstrip('.')}"


def bot_named(name: str) -> OwnBot | str:
    """A bot of one's own, or a key of `BOTS`. Raises `UsageError`."""
    if ":" in name:
        return OwnBot.named(name)
    if name.casefold() not in BOTS:
        raise UsageError(f"There is no bot {name!r}. {suggestion(name, sorted(BOTS)) or _FORM}")
    return name.casefold()
