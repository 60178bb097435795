"""Positions, maps and logs as terminal text."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, cycle, islice, takewhile, zip_longest
from math import ceil
from string import ascii_uppercase
from typing import TYPE_CHECKING

from .common import say

if TYPE_CHECKING:
    from kwdsl import Choice, Decision, Explanation, LogEntry, State, View

WIDTH = 100
_FORM_WIDTH = 34
_FEW_TRACKS = 10
_BOX_LISTING = 24
_FURTHER_LINES = 3
_PROSPECTS = 3
_EXAMPLES = 3
_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_ARROWS = dict(zip(_COMPASS, "↑↗→↘↓↙←↖", strict=True))
_SIDE_STYLES = ("bold red", "bold blue", "bold green", "bold magenta")


def wrapped(head: str, items: Iterable[str], gap: str = "  ") -> str:
    """Items after a heading, never broken inside one."""
    joined = gap.replace(" ·", "\xa0·").join(item.replace(" ", "\xa0") for item in items)
    lines = textwrap.wrap(
        joined, WIDTH, initial_indent=head, subsequent_indent="    ", break_on_hyphens=False, break_long_words=False
    )
    return "\n".join(lines or [head.rstrip()]).replace("\xa0", " ")


def filled(text: str, indent: str = "") -> str:
    return textwrap.fill(text, WIDTH, initial_indent=indent, subsequent_indent=f"{indent}    ")


def _shown(value: object) -> str:
    if isinstance(value, list):
        return "/".join(map(_shown, value))
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def tracks(view: View) -> str:
    """Those that the rulebook words; or else those with a value, but in a game with many not those at 0 or no."""
    if view.status:
        return wrapped("", map(str, view.status), " · ")
    known = [(name, value) for name, value in view.tracks.items() if value not in (None, [])]
    known = [(name, value) for name, value in known if value or len(known) <= _FEW_TRACKS]
    return wrapped("", (f"{name.replace('_', ' ')}: {_shown(value)}" for name, value in known), " · ")


def status(view: View) -> str:
    lines = [tracks(view)]
    if view.players:
        lines.append(
            wrapped("", (f"{who} plays {view.titles.get(side, side)}" for side, who in view.players.items()), " · ")
        )
    if view.outcome:
        lines.append(textwrap.fill(f"The game is over. {view.outcome}", WIDTH))
    elif decision := view.decision:
        # A worded question says what is under way. A plain one needs the names of the procedures around it.
        inner = () if view.status else takewhile(lambda title: title not in view.phase, reversed(decision.occasions))
        where = " > ".join((*view.phase, *reversed(list(inner))))
        lines += filter(
            None, (where, textwrap.fill(f"{decision.prompt} [rule {decision.rule.label.replace('_', ' ')}]", WIDTH))
        )
        lines += _answers(decision)
    return "\n".join(lines)


def asked(state: State, side: str | None) -> str:
    """The status, and for the side to act a few whole actions, which show what the capitals in a form stand for."""
    from kwdsl.api.state import turn_of  # `check` uses this module, and does without the referee.

    turn = turn_of(state)
    view = turn.view(turn.viewer(side), hexes=False, looks=False)
    starts = [one for one in state.choices("", side) if not one.complete] if view.decision else []
    found = (_finished(state, one, side) for one in sorted(starts, key=lambda one: one.free))
    examples = [f"`{text}`" for text in islice(filter(None, found), _EXAMPLES)]
    return f"{status(view)}\n{wrapped('For example: ', examples)}" if examples else status(view)


def _finished(state: State, choice: Choice, side: str | None) -> str:
    """The first whole action that a choice leads to. It is empty if the search for one was cut short."""
    while not choice.complete:
        if not (onward := state.choices(choice.text, side)):
            return ""
        choice = next((one for one in onward if one.complete), onward[0])
    return choice.text


def prospects(view: View) -> str:
    """The start of the standing and of the schedule, while the game runs."""
    lines: list[str] = []
    for head, told, rest in (("Standing", view.standing, "`why outcome`"), ("To come", view.schedule, "`--json`")):
        if told and not view.outcome:
            more = f" (the first {_PROSPECTS} of {len(told)}; {rest} has all)" if len(told) > _PROSPECTS else ""
            lines += (f"{head}{more}:", *(filled(str(line), "  ") for line in told[:_PROSPECTS]))
    return "\n".join(lines)


def explanation(found: Explanation, command: str, depth: int | None = None, *, full: bool = False) -> str:
    """An answer, and then as many of the questions that its lines lead to as fit. `command` is what asks one."""
    lines = [line.questions for reason in found.reasons for line in reason.walk()]
    by_turns = (question for rank in zip_longest(*lines) for question in rank if question)
    questions = [f"`{question}`" for question in dict.fromkeys(by_turns)]
    head = f"Ask further with `{command} QUESTION`: "
    while wrapped(head, questions).count("\n") >= _FURTHER_LINES:
        questions.pop()
    text = found.text(depth, full=full)
    return f"{text}\n{wrapped(head, questions)}" if questions else text


def _answers(decision: Decision) -> list[str]:
    """How to type each answer, with its help if the rulebook has any."""
    main = {offer.form: offer.help for offer in decision.offers if offer.help and not offer.free}
    free = {offer.form: offer.help for offer in decision.offers if offer.help and offer.free and offer.form not in main}
    if main and decision.decline:
        main["done"] = f"{decision.decline.removesuffix('.')}."
    width = min(max(map(len, main | free), default=0), _FORM_WIDTH)
    lines = _helped(main, width)
    if others := [form for form in (*decision.forms, *decision.unlisted) if form not in main | free]:
        lines.append(wrapped("  Also: " if main else "  Type: ", others, " | "))
    return [*lines, "And at any time:", *_helped(free, width)] if free else lines


def _helped(helps: dict[str, str], width: int) -> list[str]:
    lines = []
    for form, help in helps.items():
        head = f"  {form:<{width}}  "
        if len(form) > width:
            lines.append(head.rstrip())
            head = " " * (width + 4)
        lines += textwrap.wrap(help, WIDTH, initial_indent=head, subsequent_indent=" " * len(head))
    return lines


def forces(view: View) -> str:
    """Each side's pieces, stack by stack."""
    stacks: dict[str, dict[str, list[str]]] = {}
    facings = {piece.name: piece.attributes.get("facing") for piece in view.pieces}
    facings |= {name: look.traits["facing"] for look in view.looks if "facing" in look.traits for name in look.members}
    for piece in view.pieces:
        if piece.place is not None:
            side = stacks.setdefault(str(piece.attributes.get("side") or piece.type), {})
            name = "?" if piece.hidden and "/" in piece.name else piece.name
            arrow = "" if piece.place in view.boxes else _ARROWS.get(str(facings.get(piece.name)), "")
            side.setdefault(piece.place, []).append((f"{name}({piece.label})" if piece.label else name) + arrow)
    lines = []
    for side_name, by_place in sorted(stacks.items()):
        on_map = (f"{place} {' '.join(names)}" for place, names in sorted(by_place.items()) if place not in view.boxes)
        lines.append(wrapped(f"{side_name}: ", on_map, " · "))
        for box in (box for box in view.boxes if box in by_place):
            lines.append(wrapped(f"  in {box}: ", _abridged(by_place[box]), " "))
    return "\n".join(lines)


def _glyphs(words: Iterable[str]) -> dict[str, str]:
    """The shortest start of each word that tells it from the commoner ones."""
    glyphs: dict[str, str] = {}
    for word, _ in Counter(words).most_common():
        tried = chain((word[:1], word[:2], word[:3]), (f"{word[:2]}{end}" for end in chain(word[:2:-1], count(2))))
        glyphs[word] = next(glyph for glyph in tried if glyph not in glyphs.values())
    return glyphs


def _initials(owners: Iterable[str]) -> dict[str, str]:
    """A different capital for each: its initial, or else the first of its letters that is no other's initial."""
    names = list(dict.fromkeys(owners))
    found: dict[str, str] = {}
    taken = {name[0].upper() for name in names}
    for name in names:
        letter = name[0].upper()
        if letter in found.values():
            spare = (one for one in name.upper() + ascii_uppercase if one.isalpha() and one not in taken)
            letter = next(spare, letter)
        found[name] = letter
        taken.add(letter)
    return found


def _fact(name: str, value: object) -> str:
    """Empty for a value that is false or holds nothing."""
    if isinstance(value, bool) or value is None:
        return name if value else ""
    text = " ".join(map(str, value)) if isinstance(value, Sequence) and not isinstance(value, str) else str(value)
    return text and f"{name} {text}"


def _places(view: View) -> Iterator[str]:
    """A line for each point or area, with what is true of it and where its links lead."""
    links: dict[str, list[str]] = {}
    for side in view.hexsides:
        features = f" ({', '.join(side.features)})" if side.features else ""
        for one, other in (side.hexes, side.hexes[::-1]):
            links.setdefault(one, []).append(f"{other}{features}")
    for hex_ in view.hexes:
        known = ((name, value) for name, value in hex_.attributes.items() if name not in ("column", "row"))
        facts = [fact for name, value in known if (fact := _fact(name, value))]
        opening = f"{hex_.name} [{', '.join(facts)}]" if facts else hex_.name
        yield wrapped(f"{opening} → ", links.get(hex_.name, ["no links"]), ", ")


def _is_numbered_plainly(view: View) -> bool:
    """Whether a hex's label is the number over its column and the number beside its row."""
    row_of = {hex_.y: hex_.attributes["row"] for hex_ in view.hexes}
    column_of = {hex_.x: hex_.attributes["column"] for hex_ in view.hexes}
    return all(
        (column_of[hex_.x], row_of[hex_.y]) == (hex_.attributes["column"], hex_.attributes["row"])
        and not any(map(str.isalpha, hex_.name))
        and all(str(hex_.attributes[axis]) in hex_.name for axis in ("column", "row"))
        for hex_ in view.hexes
    )


def print_map(view: View, sides: Iterable[str]) -> None:
    """Each hex shows a side's letter and how many of its pieces are there, or else its ground."""
    from rich.console import Console  # It is slow to import, and only the map needs it.
    from rich.text import Text

    if not view.hexes:
        return
    if view.shape in ("point", "area"):
        say("\n".join((*_places(view), *_marks(view))))
        return
    styles = dict(zip(sides, cycle(_SIDE_STYLES)))
    ground = next((key for key, value in view.hexes[0].attributes.items() if isinstance(value, str) and value), "")
    glyphs = _glyphs(str(hex_.attributes.get(ground) or ".") for hex_ in view.hexes)
    stacks: dict[str | None, list[str]] = {}
    for piece in view.pieces:
        stacks.setdefault(piece.place, []).append(str(piece.attributes.get("side") or piece.type))
    on_map = (stack for place, stack in stacks.items() if place is not None and place not in view.boxes)
    letters = _initials([*styles, *sorted(owner for stack in on_map for owner in stack)])
    # Where numbers would not tell a hex's label, each line and some columns are headed by the label of their first hex.
    is_plain = _is_numbered_plainly(view)
    margin = 4 if is_plain else 2 + max(len(hex_.name) for hex_ in view.hexes)
    left, step = min(hex_.x for hex_ in view.hexes), 3 if view.shape == "square" else 2
    rows: dict[int, list[tuple[int, str, str]]] = {}
    numbers: dict[int, str] = {}
    heads: dict[int, str] = {}
    for hex_ in sorted(view.hexes, key=lambda hex_: (hex_.y, hex_.x)):
        stack, at = stacks.get(hex_.name), margin + step * (hex_.x - left)
        glyph = f"{letters[stack[0]]}{len(stack)}" if stack else glyphs[str(hex_.attributes.get(ground) or ".")]
        rows.setdefault(hex_.y, []).append((at, glyph, styles.get(stack[0], "bold") if stack else "dim"))
        numbers.setdefault(hex_.y, f"{hex_.attributes['row']:02}" if is_plain else hex_.name)
        heads.setdefault(at, f"{hex_.attributes['column']:02}" if is_plain else hex_.name)
    console = Console(highlight=False, soft_wrap=True)
    pitch = 4 if step == 2 else 3
    pitch *= ceil((1 + max(map(len, heads.values()))) / pitch)
    shown = ((at, heads[at], "underline") for at in sorted(heads) if (at - margin) % pitch == 0)
    console.print(Text.assemble(*_line("", shown)))
    for y, cells in rows.items():
        console.print(Text.assemble(*_line(numbers[y], cells)))
    key = [f"{letter}2 = two {owner} pieces" for owner, letter in letters.items()] + [
        f"{glyph} = {word}" for word, glyph in glyphs.items() if word != "."
    ]
    console.print(Text(wrapped("", key)))
    for line in _marks(view):
        say(line)


def _marks(view: View) -> Iterator[str]:
    """The hexes that have a badge, or another look that play can change, for which the text map has no room."""
    for look in view.looks:
        badge = look.traits.get("badge")
        if look.subject == "hex" and look.members and (badge or not look.fixed):
            head = f"{look.caption} [{badge}]" if badge else look.caption
            yield wrapped(f"{head}: ", _abridged(look.members), ", ")


def _abridged(names: Sequence[str]) -> Sequence[str]:
    more = len(names) - _BOX_LISTING
    return [*names[:_BOX_LISTING], f"and {more} more"] if more > 0 else names


def _line(head: str, cells: Iterable[tuple[int, str, str]]) -> Iterator[tuple[str, str]]:
    """Each stretch of text, with its style."""
    yield head, "underline"
    width = len(head)
    for at, glyph, style in cells:
        yield from ((" " * (at - width), ""), (glyph, style))
        width = max(at, width) + len(glyph)


def _period(turn: str, phases: tuple[str, ...]) -> str:
    """The turn's number takes the place of the phase that is the turn itself, and of any around that."""
    whole = [index for index, title in enumerate(phases) if title.casefold() in ("turn", "game turn")]
    inner = phases[whole[0] + 1 :] if turn and whole else phases
    return ", ".join(filter(None, (turn, " > ".join(inner))))


def log_lines(entries: Iterable[LogEntry], *, full: bool = False, headings: bool = True) -> Iterator[str]:
    """The story; or with `full`, each action as it was typed and every effect too."""
    shown: tuple[object, ...] = ()
    for entry in entries:
        number = "undone" if entry.undone else "" if entry.actor == "referee" and not entry.edit else str(entry.number)
        lines = [(one.turn, one.phase, one.text) for one in entry.story]
        if full or entry.by_referee or (entry.undone and not lines):
            who = f"referee, for {entry.actor}" if entry.by_referee and entry.actor != "referee" else entry.actor
            lines.insert(0, (entry.turn, entry.phase, f"{who}: {entry.action}"))
        for turn, phase, text in lines:
            if headings and (turn, phase) != shown:
                shown = turn, phase
                yield f"== {_period(turn, phase)}"
            yield from textwrap.wrap(
                text, WIDTH, initial_indent=f"{number:>6}  ", subsequent_indent=" " * 10, break_on_hyphens=False
            )
            number = ""
        if full:
            yield from (f"{'':10}{effect.text} [{effect.rule or 'edit'}]" for effect in entry.effects)
