"""All that decides how a simulation's games go. How many there are, and where they are played, does not."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from kwdsl.api.rulebook import Rulebook, load, rules_of, settings_of
from kwdsl.bots.own import OwnBot, bot_named
from kwdsl.compiler.load.sources import Sources
from kwdsl.referee.errors import UsageError
from kwdsl.referee.guessing.figures import Figure
from kwdsl.referee.rules import CompiledRules, one_of
from kwdsl.storage.paths import code_digest

from .margin import Margin

Figures = tuple[Figure, ...]


@dataclass(frozen=True)
class Arm:
    """The rules on one side of a comparison."""

    name: str
    """base or variant."""
    book: Rulebook
    options: dict[str, str | bool]


@dataclass(frozen=True)
class Job:
    arms: tuple[Arm, ...]
    scenario: str
    bots: dict[str, str]
    seed: int
    max_actions: int
    own_bots: dict[str, OwnBot] = field(default_factory=dict)
    """Those of the `bots` that are not built in, by name."""
    figures: dict[tuple[int, int], dict[str, Figures]] = field(default_factory=dict)
    """What each side's bot takes in place of the doctrine's figures, by the game's number and arm."""
    tuning: dict[str, object] = field(default_factory=dict)
    """The settings from which those follow, which stand for them in the `identity`."""
    margin: Margin | None = None
    """What is measured as each game ends."""

    def identity(self) -> dict[str, object]:
        """Equal for jobs whose games go alike. The keys are shown to a user whose job differs."""
        code = {name: bot.digest for name, bot in sorted(self.own_bots.items())}
        return {
            "rules": [rules_of(arm.book).digest for arm in self.arms],
            "scenario": self.scenario,
            "options": [arm.options for arm in self.arms],
            "bots": self.bots,
            **({"bots' code": code} if code else {}),
            **self.tuning,
            **({"margin": list(self.margin)} if self.margin else {}),
            "seed": self.seed,
            "limit of actions": self.max_actions,
            "version of kwdsl": code_digest(),
        }

    @property
    def name(self) -> str:
        digest = hashlib.sha256(json.dumps(self.identity()).encode()).hexdigest()
        return f"{rules_of(self.arms[0].book).sources.layers[0].name}-{digest[:8]}"

    @property
    def caveat(self) -> str:
        """What to say if a bot has to search for want of doctrine, and otherwise nothing."""
        lacking = [arm.name for arm in self.arms if not rules_of(arm.book).program.has_doctrine]
        if not lacking or all(bot == "random" or bot in self.own_bots for bot in self.bots.values()):
            return ""
        which = "This game" if len(lacking) == len(self.arms) else f"The {lacking[0]}"
        return (
            f"{which} has no doctrine, so the bot searches, which suits only short games. In a wargame it is slow and"
            ' little better than chance. To give it doctrine, see "The bot" in docs/library.md.'
        )


def plan(
    game: str,
    *,
    variants: Sequence[str] = (),
    against: Sequence[str] = (),
    scenario: str | None = None,
    options: Mapping[str, str | bool] | None = None,
    bots: Sequence[str] = (),
    seed: int = 1,
    max_actions: int,
) -> Job:
    """Each of `bots` is SIDE=BOT, or BOT for every side that is not named. An option goes to the arms that have it."""
    books = [load(game, variants), *([load(game, [*variants, *against])] if against else [])]
    if against and rules_of(books[0]).digest == rules_of(books[1]).digest:
        raise UsageError(f"{against[0]} is part of the base already, so there is nothing to compare.")
    scenario = str(settings_of(books[-1], scenario or next(iter(books[0].scenarios)), None)["scenario"])
    if scenario not in books[0].scenarios:
        raise UsageError(f"Only the variant has the scenario {scenario}. Play it with --variant, not --against.")
    chosen: list[dict[str, str | bool]] = [{} for _ in books]
    for name, value in (options or {}).items():
        having = [book for book in books if name.replace("-", "_").casefold() in map(str.casefold, book.options)]
        for book in having or books[-1:]:
            chosen[books.index(book)] |= settings_of(book, scenario, {name: value})
    arms = []
    for name, book, settings in zip(("base", "variant"), books, chosen, strict=False):
        changed = {key: settings[key] for key, one in book.options.items() if settings.get(key) in one.choices[1:]}
        book.start(scenario, changed)  # A fault here would be every game's.
        arms.append(Arm(name, _rootless(book), changed))
    sides = list(dict.fromkeys(side for book in books for side in book.sides))
    seated, own_bots = _seated(bots, sides)
    if not any(rules_of(book).program.has_doctrine for book in books):  # That is how they will play, so say so.
        seated = {side: "search" if bot == "doctrine" else bot for side, bot in seated.items()}
    return Job(tuple(arms), scenario, seated, seed, max_actions, own_bots)


def _seated(bots: Sequence[str], sides: list[str]) -> tuple[dict[str, str], dict[str, OwnBot]]:
    named: dict[str, str] = {}
    own: dict[str, OwnBot] = {}
    for given in bots:
        side, _, bot = (part.strip() for part in given.rpartition("="))
        side, found = side and one_of("side", side, sides), bot_named(bot)
        if isinstance(found, OwnBot):
            own[bot] = found
        else:
            bot = found
        if named.setdefault(side, bot) != bot:
            raise UsageError(f"Two bots are given for {side or 'every side'}. Name each one's side: --bot SIDE=BOT.")
    seated = {side: named.get(side) or named.get("", "doctrine") for side in sides}
    return seated, {name: bot for name, bot in own.items() if name in seated.values()}


def _rootless(book: Rulebook) -> Rulebook:
    """The same rules, whose faults name files in the same way wherever they lie."""
    sources = rules_of(book).sources
    layers = tuple(replace(layer, root="") for layer in sources.layers)
    return Rulebook(CompiledRules.of(Sources(layers, replace(sources.common, root=""))))
