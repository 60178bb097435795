"""Commands about a game record: new, show, moves, do, edit, undo, log, why, how and odds."""

import os
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kwdsl import Choice, Game, Odds, State, UsageError, load
from kwdsl.api.rulebook import rules_of
from kwdsl.api.state import turn_of
from kwdsl.record.disk import Conflict
from kwdsl.record.game import playthrough_of
from kwdsl.referee.edits import breaches, clearing, statements_of

from . import display
from .common import (
    FAILED,
    AsJson,
    GameName,
    Options,
    RecordFile,
    Scenario,
    Side,
    Variants,
    chosen,
    command,
    opened,
    say,
    say_json,
)

if TYPE_CHECKING:
    from kwdsl.referee.supposing import Supposed

ActionWords = Annotated[list[str], typer.Argument(metavar="ACTION", help="An action, in quotes or not.")]
At = Annotated[int | None, typer.Option(help="Ask of the position after this many actions.")]
Suppose = Annotated[
    list[str] | None,
    typer.Option(metavar="X", help="Answer as if after this edit or action. Repeat for more. Nothing is saved."),
]


class Dice(StrEnum):
    auto = "auto"
    manual = "manual"


@command()
def new(
    game: GameName,
    file: RecordFile,
    scenario: Scenario = None,
    options: Options = None,
    variants: Variants = None,
    seed: Annotated[int | None, typer.Option(help="Makes the dice repeatable, and so foreseeable.")] = None,
    dice: Annotated[Dice, typer.Option(help="With manual, you type each die, as `roll 4`.")] = Dice.auto,
    force: Annotated[bool, typer.Option("--force", help="Overwrite FILE if it exists.")] = False,
    empty: Annotated[bool, typer.Option("--empty", help="Clear the map, for `kwdsl edit` to fill.")] = False,
    as_json: AsJson = False,
) -> None:
    """Start a game record."""
    if os.path.lexists(file) and not force:
        raise UsageError(f"{file} already exists. Choose another name, or add --force to overwrite it.")
    made = Game.new(
        load(game, variants or ()),
        scenario,
        seed,
        options=chosen(options),
        dice="manual" if dice is Dice.manual else "auto",
    )
    if empty:
        made = made.edit(*clearing(rules_of(made.book).program), force=True)
    made.save(file, over=force)
    if not as_json:
        say(f"Started {made.book.title} in {file}.")
    for breach in breaches(turn_of(made.state), None) if empty else ():
        say(f"Note: {breach}", error=True)
    _report(made, len(made.actions), as_json)


def _report(game: Game, since: int, as_json: bool, side: str | None = None) -> None:
    """What has just happened, and what is awaited."""
    entries, state = game.log(side, since=since), game.state
    if as_json:
        say_json(
            {
                "log": entries,
                "actor": state.actor,
                "phase": state.phase,
                "decision": state.decision,
                "outcome": state.outcome,
            }
        )
        return
    for line in display.log_lines(entries, headings=False):
        say(line)
    say(display.asked(state, side))


def _supposed(game: Game, at: int | None, side: str | None, texts: list[str]) -> tuple["Supposed", str | None]:
    """With the side to answer as, which may choose for whichever side is to act."""
    from kwdsl.referee.supposing import supposed

    turn, asker = turn_of(game.state if at is None else game.at(at)), side or game.viewer(at)
    found = supposed(turn, texts, turn.viewer(asker), force=True)
    for warning in found.warnings():
        say(f"Note: {warning}", error=True)
    return found, found.chooser


def _asked(game: Game, at: int | None, side: str | None, suppose: list[str] | None) -> tuple[State, str | None]:
    """The state that a question is about, and the side to answer as."""
    if not suppose:
        return game.state if at is None else game.at(at), side
    found, side = _supposed(game, at, side, suppose)
    return State(found.turn), side


@command()
def show(
    file: RecordFile,
    side: Side = None,
    at: At = None,
    with_map: Annotated[bool, typer.Option("--map/--no-map", help="Draw the map.")] = True,
    as_svg: Annotated[bool, typer.Option("--svg", help="Print the map and counters as an SVG picture.")] = False,
    suppose: Suppose = None,
    as_json: AsJson = False,
) -> None:
    """Show the position."""
    game, state = opened(file), None
    if suppose:
        view = _supposed(game, at, side, suppose)[0].view()
    else:
        state = game.state if at is None else game.at(at)
        turn = turn_of(state)
        view = turn.view(turn.viewer(side or game.viewer(at)), looks=as_json or as_svg or with_map)
    if as_json:
        say_json(view)
        return
    if as_svg:
        from kwdsl.picture import svg

        say(svg(view).encode("ascii", "xmlcharrefreplace").decode())
        return
    say(f"{' + '.join((view.game, *game.book.variants))}, as {view.side} sees it")
    if with_map:
        display.print_map(view, game.book.sides)
    say(display.forces(view))
    if prospects := display.prospects(view):
        say(prospects)
    say(display.asked(state, view.side) if state else display.status(view))


@command()
def moves(
    file: RecordFile,
    start: Annotated[list[str] | None, typer.Argument(metavar="[START]", help="The start of an action.")] = None,
    every: Annotated[bool, typer.Option("--all", help="List whole actions.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="The most whole actions to list.")] = 10_000,
    side: Side = None,
    suppose: Suppose = None,
    as_json: AsJson = False,
) -> None:
    """Show what is legal: the next choices, or with --all every action."""
    state, side = _asked(opened(file), None, side, suppose)
    text = " ".join(start or ())
    choices = state.choices(text, side)
    if not as_json and (notice := _not_asked(state, side)):
        say(notice)
    elif every or (as_json and not text):
        matching = (a.text for a in state.actions() if choices and a.text.casefold().startswith(text.casefold()))
        found = list(islice(matching, limit + 1))
        if as_json:
            say_json({"actor": state.actor, "choices": choices, "actions": found[:limit], "more": len(found) > limit})
        else:
            say("\n".join(found[:limit]))
            if len(found) > limit:
                say(f"… and more than the limit of {limit}.")
    elif as_json:
        say_json({"actor": state.actor, "choices": choices})
    else:
        say(next_choices(state, text, side))


def _not_asked(state: State, side: str | None) -> str:
    view = state.view(side)
    return (
        "" if state.actor in (view.side, "chance") or view.side == "referee" and state.actor else display.status(view)
    )


def next_choices(state: State, text: str, side: str | None = None) -> str:
    choices = state.choices(text, side)
    if notice := _not_asked(state, side):
        return notice
    if text and not choices:
        found = state.why(text, side)
        return (
            f"No legal action starts with `{text}`. Finish one and ask `why`."
            if found.verdict == "malformed"
            else str(found)
        )
    lines = [] if text else [display.status(state.view(side))]
    for choice in choices if not text else ():
        following = [] if choice.complete else state.choices(choice.text, side)
        lines += _grouped(following) or [choice.text]
    return "\n".join(lines + _grouped(choices if text else []))


def _grouped(choices: list[Choice]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for choice in choices:
        word = choice.word if choice.cost is None else f"{choice.word}({choice.cost})"
        if not choice.proven:
            word += "?"
        groups.setdefault("…".join(choice.text.rsplit(choice.word, 1)), []).append(word)
    return [display.wrapped(f"{head}: ", words, " ") for head, words in groups.items()]


@command()
def do(file: RecordFile, action: ActionWords, as_json: AsJson = False) -> None:
    """Take an action. If it is illegal, say why and change nothing."""
    before = opened(file)
    while True:
        after = before.do(" ".join(action))
        try:
            after.save(file, over=before)
            break
        except Conflict:
            # Another command got in first. This one follows it, unless it would now be another side's or phase's.
            meant, before = before, Game.open(file)
            if (before.viewer(), before.state.phase) != (meant.viewer(), meant.state.phase):
                raise
    _report(after, len(before.actions), as_json, before.viewer())


@command()
def edit(
    file: RecordFile,
    edits: Annotated[
        list[str] | None,
        typer.Argument(metavar="EDIT...", help="Each in quotes: `place`, `move`, `set`, `do` or `begin at`."),
    ] = None,
    sources: Annotated[
        list[Path] | None,
        typer.Option("--from", metavar="PATH", help="Edits, one to a line; or a sheet of piece, hex and states."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Go on although a rule is broken or left undone.")] = False,
    side: Side = None,
    as_json: AsJson = False,
) -> None:
    """Change the position by hand, as the referee. The record keeps the edit."""
    from kwdsl.authoring.edit_files import read_edits

    before, typed = opened(file), edits or []
    statements = [one for path in sources or () for one in read_edits(path, rules_of(before.book).program)]
    # No edit is a single word, so such arguments are one edit that was typed without quotes.
    statements += statements_of(*typed) if all(" " in one for one in typed) else statements_of(" ".join(typed))
    after = Game(playthrough_of(before).edited(statements, force=force).rolled())
    turn_of(after.state).viewer(side)  # An unknown side is refused before anything is saved.
    after.save(file, over=before)
    _report(after, len(before.actions), as_json, side or "referee")


@command()
def undo(
    file: RecordFile,
    force: Annotated[bool, typer.Option("--force", help="Take back a die or a secret too. The log keeps it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Take back the last action."""
    before = opened(file)
    after = before.undo(force=force)
    after.save(file, over=before)
    if not as_json:
        taken = before.log(after.viewer(), since=len(after.actions))
        actions = (one.action for one in taken if not one.undone and (one.edit or one.actor != "referee"))
        say(f"Took back: {'; '.join(actions)}")
    _report(after, len(after.actions), as_json)


@command()
def log(
    file: RecordFile,
    side: Side = None,
    last: Annotated[int | None, typer.Option(min=1, help="Only this many actions.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Show each action as it was typed, and every effect.")] = False,
    as_json: AsJson = False,
) -> None:
    """Tell the story of the game. Each number is the --at of the position after that action."""
    game = opened(file)
    entries = game.log(side, since=max(0, len(game.actions) - last) if last else 0)
    say_json(entries) if as_json else say(
        "\n".join(display.log_lines(entries, full=full)) or "Nothing has been played yet."
    )


@command()
def why(
    file: RecordFile,
    question: Annotated[
        list[str], typer.Argument(metavar="QUESTION", help="An action, a piece, a hex, a value, or `outcome`.")
    ],
    at: At = None,
    side: Side = None,
    depth: Annotated[
        int | None, typer.Option(min=1, help="Levels of reasons to show. Default: what fits a screen.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Show everything, with the rules that did not apply.")] = False,
    suppose: Suppose = None,
    as_json: AsJson = False,
) -> None:
    """Explain whether an action is legal, how a value comes about, or how a piece or hex stands."""
    game, text = opened(file), " ".join(question)
    if suppose:
        imagined, side = _supposed(game, at, side, suppose)
        playthrough = playthrough_of(game)
        found = playthrough.why_supposing(text, playthrough.checked_count(at), side, imagined)
    else:
        found = game.why(text, at, side)
    say_json(found) if as_json else say(display.explanation(found, "kwdsl why FILE", depth, full=full))
    if found.legal is False:
        raise typer.Exit(FAILED)


@command()
def how(
    file: RecordFile,
    question: Annotated[
        list[str], typer.Argument(metavar="QUESTION", help="An action, or something that is true or false.")
    ],
    at: At = None,
    side: Side = None,
    suppose: Suppose = None,
    as_json: AsJson = False,
) -> None:
    """Say what it would take: to make an action legal, reach the next column, or open a supply line."""
    game = opened(file)
    state, side = _asked(game, at, side, suppose)
    found = state.how(" ".join(question), side if suppose else side or game.viewer(at))
    say_json(found) if as_json else say(found)


@command()
def odds(
    file: RecordFile,
    action: Annotated[
        list[str] | None, typer.Argument(metavar="ACTION", help="Default: compare the answers on offer.")
    ] = None,
    of: Annotated[str | None, typer.Option(help="An expression. Default: the action's own result.")] = None,
    assuming: Annotated[
        list[str] | None, typer.Option(help="An action to take at a later decision. Repeat for more.")
    ] = None,
    at: At = None,
    side: Side = None,
    suppose: Suppose = None,
    as_json: AsJson = False,
) -> None:
    """Give the exact odds of an action, or compare the answers on offer."""
    if of and not action:
        raise UsageError("--of needs an action to give the odds of.")
    state, side = _asked(opened(file), at, side, suppose)
    assumed = assuming or ()
    found = state.odds(" ".join(action), of, assumed, side) if action else state.compare_odds(assumed, side)
    say_json(found) if as_json else say(found)
    if isinstance(found, Odds) and found.hidden_by and not as_json:
        say('You can guess at it, with --suppose "place PIECE in HEX" or --suppose "set FIGURE to NUMBER".')
