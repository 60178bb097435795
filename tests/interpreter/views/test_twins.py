"""Two games that differ only in what a side may not know give that side the same answer to everything.

A new kind of answer joins by one line in `ASKS` or `CALLS`. A shipped game or variant with secrets must be in `CASES`.
The questions are generated from the rulebook. Set KWDSL_TWINS to a number of seeds for a longer run.
"""

import asyncio
import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import httpx
import pytest
from support import ROOT, play

import kwdsl
from kwdsl.api.rulebook import rules_of
from kwdsl.api.state import turn_of
from kwdsl.bots import search_action
from kwdsl.doctrine.strengths import EFFORTS
from kwdsl.picture.thumbnail import public_tops
from kwdsl.record.game import memories_of, numbering, playthrough_of
from kwdsl.service import Service
from kwdsl.service.lobby.summaries import public_turn
from kwdsl.web.app import make_app
from kwdsl_interpreter.views.onlooker import onlookers_view

from .twins import by_action, by_draw


class Moment(NamedTuple):
    """One twin at one position, and what to ask there."""

    game: kwdsl.Game
    state: kwdsl.State
    at: int
    side: str
    questions: list[str]
    actions: list[str]
    names: list[str]
    """Pieces and places, by id, handle and full name."""


def outcome(call, *args, **named):
    try:
        return call(*args, **named)
    except (kwdsl.IllegalAction, kwdsl.UsageError, kwdsl.UndoRefused, kwdsl.RulebookError) as error:
        return type(error), str(error)


def to_act(ask):
    return lambda m: ask(m) if m.state.actor == m.side else None


def onlookers(turn):
    return onlookers_view(turn.rules.engine, turn.rules.view_cache, turn.position)


def loosely(m):
    verb = m.actions[0].split()[0]
    halves = [" ".join(text.split()[:2]) for text in m.actions[:2]]
    return halves + [text for name in m.names[::2] for text in (f"can {name} {verb}", f"the side of {name}")]


def to_come(m):
    """An action from a few decisions on, which is found on the stand-ins and so is the same for both twins."""
    state, random = m.state.suppose("", side=m.side), Random(m.side)
    with suppress(kwdsl.RulebookError):  # A draw may be from pieces that have no stand-ins.
        for _ in range(3):
            if state.actor:
                state = state.apply("done" if state.decision.decline else state.sample(random))
    return [state.sample(random).text] if state.decision and state.actor != "chance" else []


def seated(m):
    """All that a bot of one's own is told, for one seed."""
    seat, random = kwdsl.Seat.at(m.state), Random(1)
    sampled = [seat.sample(random) for _ in range(4)]
    told = seat.view(), seat.choices(), list(islice(seat.actions(), 30)), outcome(seat.odds, sampled[0])
    return sampled, told, seat.why(sampled[0]), seat.guess(random), random.random()


def named(program, view, names, random):
    """Some of what the twins differ in, with the pieces' full names; and a handle, with its place."""
    names = random.sample(sorted(names), min(2, len(names)))
    for piece in [program.piece_index[name.casefold()] for name in names if name.casefold() in program.piece_index]:
        if full := program.attributes.get(f"{program.pieces[piece].type}.name"):
            names.append(full.values[piece])
    hidden = [piece for piece in view.pieces if piece.hidden and piece.place]
    return names + [one for piece in random.sample(hidden, min(1, len(hidden))) for one in (piece.name, piece.place)]


ASKS = {
    "view": lambda m: m.state.view(m.side),
    "log": lambda m: m.game.log(m.side, since=m.at)[:3] if m.at < len(m.game.actions) else m.game.log(m.side),
    "count": lambda m: numbering(m.game, m.side).seen(m.at),
    "choices": lambda m: [m.state.choices(c.text, m.side) for c in m.state.choices("", m.side)[:4]],
    "choices in an action": lambda m: [outcome(m.state.choices, text, m.side) for text in m.actions],
    "why a value": lambda m: {text: outcome(m.game.why, text, m.at, m.side) for text in m.questions},
    "why, of a state alone": lambda m: {text: outcome(m.state.why, text, m.side) for text in m.questions[::3]},
    "why an action": lambda m: {text: outcome(m.game.why, text, m.at, m.side) for text in m.actions},
    "cards": lambda m: {name: outcome(m.game.why, name, m.at, m.side) for name in [*m.names, "outcome"]},
    "loose questions": lambda m: {text: outcome(m.state.why, text, m.side) for text in loosely(m)},
    "why a played action": lambda m: [
        outcome(m.game.why, entry.action, numbering(m.game, m.side).true(entry.number - 1), m.side)
        for entry in m.game.log(m.side)[-6:]
        if entry.number and entry.actor not in (m.side, "chance")
    ],
    "why a sentence": lambda m: [
        m.game.why(question, numbering(m.game, m.side).true(entry.number), m.side)
        for entry in m.game.log(m.side)[-4:]
        for sentence in entry.story[:4]
        for question in sentence.questions
    ],
    "why not": lambda m: [outcome(m.state.why_not, "", text.split()[-1], m.side) for text in m.actions[:2]],
    "odds": lambda m: [outcome(m.state.odds, text, side=m.side) for text in m.actions],
    "odds of": to_act(lambda m: [outcome(m.state.odds, m.actions[0], of, side=m.side) for of in m.questions[::9]]),
    "battle": lambda m: [m.game.battle(at=m.at, side=m.side), m.state.battle(side=m.side, odds=False)],
    "battle of an action": lambda m: [outcome(m.game.battle, text, m.at, m.side, odds=False) for text in m.actions],
    "compared odds": lambda m: outcome(m.state.compare_odds, side=m.side),
    "refusals": to_act(lambda m: [outcome(lambda text: m.state.apply(text).phase, text) for text in m.actions]),
    # Whatever is asked of equal states has equal answers, so this stands for every question under every supposition.
    "stand-ins": lambda m: m.state.suppose("", side=m.side),
    "supposing": lambda m: [
        outcome(m.state.suppose, text, side=m.side, force=True)
        for text in (*m.actions, "begin at game_turn", *(f"place {name} in 2111" for name in m.names))
    ],
    "exports": lambda m: [
        outcome(m.game.export, kind, question, at=m.at, side=m.side)
        for kind, question in (
            ("scenario", ""),
            ("example", m.actions[0]),
            ("page", m.actions[0]),
            ("page", m.names[-1]),
        )
    ],
    "a side's picture": lambda m: m.at == len(m.game.actions) and m.state.svg(m.side),  # It is slow, so only the last.
    "what everyone's picture is drawn from": lambda m: onlookers(turn_of(m.state)),
    "the turn in a list of games": lambda m: public_turn(m.state),
    "a thumbnail's counters": lambda m: public_tops([m.state.view(side) for side in m.game.book.sides]),
    "asking ahead": lambda m: [outcome(ask, t, side=m.side) for t in to_come(m) for ask in (m.state.why, m.state.odds)],
    "how": lambda m: {text: outcome(m.game.how, text, m.at, m.side) for text in (m.actions[-1], m.questions[-1])},
    "advice": to_act(lambda m: m.game.advice(at=m.at)),
    "what the bot remembers": lambda m: memories_of(m.game, m.at).get(m.side),
    "the tree search": to_act(lambda m: search_action(m.state, Random(1), EFFORTS["quick"]).text),
    "a bot's seat": to_act(seated),
}
"""The things that a side can ask in Python."""

CALLS = [
    lambda m, at: ("status", {}),
    lambda m, at: ("view", {"drawing": True}),
    lambda m, at: ("view", {"at": at}),
    lambda m, at: ("log", {}),
    lambda m, at: ("log", {"since": at}),
    lambda m, at: ("choices", {}),
    lambda m, at: ("why", {"question": m.questions[0], "at": at}),
    lambda m, at: ("why", {"question": m.actions[0]}),
    lambda m, at: ("how", {"question": m.actions[-1]}),
    lambda m, at: ("why", {"question": f"what is {m.names[-1]}"}),
    lambda m, at: ("odds", {"action": m.actions[0]}),
    lambda m, at: ("export", {"kind": "page", "question": m.questions[0], "at": at}),
    lambda m, at: ("battle", {"odds": False}),
    lambda m, at: ("battle", {"at": at, "odds": False}),
    lambda m, at: ("charts", {}),
    lambda m, at: ("printed_map", {"image": True}),
    lambda m, at: ("export", {"kind": "page", "question": m.names[-1], "suppose": m.actions[:1], "force": True}),
    lambda m, at: ("compare_odds", {"at": at}),
    lambda m, at: ("view", {"suppose": m.actions[:1]}),
    lambda m, at: ("why", {"question": m.questions[0], "suppose": m.actions[:1]}),
    lambda m, at: ("why", {"question": m.names[0], "suppose": [""], "at": at}),
    lambda m, at: ("choices", {"suppose": [""]}),
    lambda m, at: ("editable", {}),
    lambda m, at: ("advice", {}),
    lambda m, at: ("advice", {"action": m.actions[0], "at": at}),
    lambda m, at: ("advice", {"suppose": [""]}),
    lambda m, at: ("log", {"since": -1, "suppose": ["begin at game_turn", "done"], "force": True}),
]
"""The things that a side can ask of the server. `at` is an earlier position, in the side's own numbers."""

SHUFFLED = """
    variant "Shuffled" of ebb-and-flow
    rule H1 "Three Chinese divisions are dealt face down to three stacks."
        box pool
        hide all but side, place of unit from un when unit in pool
        before game_turn when turn is 1
            place C-79, C-191, C-192 in pool
            place C-181 in 2111
            for spot in {2111, 2212, 2412}
                draw pick from pool.units
                place pick in spot
"""
OBJECTIVES = by_draw(r"Communist-Objective-.*")
CASES = {
    "ebb-and-flow": ("un", {}, by_draw(r"C-(79|191|192)"), 25),
    "drive-on-pyongyang": ("coalition", {"strategic_events": True}, by_draw(), 30),
    "fire-and-ice": ("un", {}, OBJECTIVES, 30),
    "war-aims": ("un", {}, OBJECTIVES, 30),
    "decoy-sites": ("coalition", {}, by_action("stock"), 12),
    "hidden-movement": ("un", {}, by_action("move", uneven=True), 20),
}
"""The side that is kept in the dark, the options, how the twins come to differ, and how long they are."""
VARIANTS = {
    (path.parent if path.name == "variant.kw" else path).stem: path
    for path in (ROOT / "examples" / "variants").rglob("*.kw")
}
SEEDS = range(int(os.environ.get("KWDSL_TWINS", "1")))


def generated(program, names, random):
    """A question for every field, and for every tally and earlier fact; and a sample of the states and definitions.

    `names` are the pieces and hexes in which the twins differ.
    """
    pieces = [program.pieces[program.piece_index[n.casefold()]] for n in names if n.casefold() in program.piece_index]
    things = {"side": program.sides, "hex": [name for name in names if name in program.board.labels][:3] or ["2111"]}
    for piece in pieces:
        things.setdefault(piece.type, []).append(piece.name)

    def some(type_):
        return random.choice(things.get(str(type_.member), [None]))

    fields = sorted({name for occasion in program.occasions.values() for name in occasion.fields})
    facts = [a.name for a in program.attributes.values() if not a.owner]
    own = [f"{one}.{a.name}" for a in program.attributes.values() for one in things.get(a.owner, ())]
    own += [f"{hex_}.{type_}s" for hex_ in things["hex"] for type_ in dict.fromkeys(piece.type for piece in pieces)]
    # Doctrine is left out. A whole plan may outrun the time limit when it is explained, and at no fixed place.
    for formula in (one for one in program.formulas.values() if not program.is_doctrine(one.rule)):
        if all(arguments := [some(parameter.type) for parameter in formula.parameters]):
            facts.append(f"{formula.name}({', '.join(arguments)})" if arguments else formula.name)
    past = [f"{piece.name}.place at start of {occasion}" for piece in pieces for occasion in program.snapshots]
    for deed, occasion, parameter in program.tallies:
        if not parameter:
            past += [f"{deed} happened this {occasion}", f"times {deed} happened this {occasion}"]
        past += [f"{piece.name} did {deed} this {occasion}" for piece in pieces[:2] if parameter]
    return fields, past, [*own, *facts]


@lru_cache(maxsize=2)
def fields_used(game, count):
    """The fields that had a value in the last few actions. The short run asks for these, and the long one for all."""
    recent = (one for n in range(max(1, count - 2), count + 1) for one in playthrough_of(game).happenings(n))
    return {key for happening in recent for frame in happening.before.frames() for key in frame.fields}


def replies(moment, earlier, folder: Path):
    folder.mkdir()
    service = Service(folder)
    table = service.store.add(moment.game, dict.fromkeys(moment.game.book.sides, "link"), None).current()
    seat, transport = table.seating.sides[moment.game.state.seats[moment.side]], httpx.ASGITransport(make_app(service))
    calls = [call(moment, numbering(moment.game, moment.side).seen(earlier)) for call in CALLS]

    async def posted():
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as http:

            def post(name, body):
                return http.post(f"/v1/{name}", json={"seat": seat, **body})

            found = [await post(name, body) for name, body in calls]
            assert [reply.status_code for reply in found[:6]] == [200] * 6
            assert (await post("record", {})).status_code == 403
            revision = {"revision": found[0].json()["revision"]}
            return [*found, await post("undo", revision), await post("act", {"action": "no such action", **revision})]

    with ThreadPoolExecutor(1) as pool:  # This thread may already run a browser's event loop.
        found = pool.submit(asyncio.run, posted()).result()
    return [(reply.status_code, re.sub(r'"(revision|game|id)":"[\w-]+"', "", reply.text)) for reply in found]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("case", CASES)
def test_a_side_cannot_tell_twins_apart(case, seed, write, tmp_path):
    (side, options, make_twins, length), random = CASES[case], Random(seed)
    book = kwdsl.load(write("shuffled.kw", SHUFFLED) if case == "ebb-and-flow" else VARIANTS.get(case, case))
    start = kwdsl.Game.new(book, options=options, dice="manual")
    twins = next(t for _ in range(20) if (t := make_twins(start, side, random, length)).moments and t.names)
    fields, past, facts = generated(rules_of(book).program, twins.names, random)
    games, last = (twins.one, twins.two), twins.moments[-1]
    is_long = len(SEEDS) > 1
    chosen = {twins.moments[0], *random.sample(twins.moments, min(4 if is_long else 1, len(twins.moments))), last}
    for counts in sorted(chosen):
        lately = [
            name for name in fields if any(name in fields_used(*pair) for pair in zip(games, counts, strict=True))
        ]
        questions = [*fields, *past] if is_long else [*lately, *random.sample(past, min(8, len(past)))]
        questions += facts if is_long and counts == last else random.sample(facts, 10)
        actions = [text for game, at in zip(games, counts, strict=True) for text in game.actions[at : at + 1]]
        actions = list(
            dict.fromkeys([*actions, *(game.actions[at - 1] for game, at in zip(games, counts, strict=True))])
        )
        names = named(rules_of(book).program, twins.one.at(counts[0]).view(side), twins.names, Random(seed))
        one, two = (
            Moment(g, g.at(at), at, side, questions, actions, names) for g, at in zip(games, counts, strict=True)
        )
        for name, ask in ASKS.items():
            first, second = ask(one), ask(two)
            for key in first if isinstance(first, dict) else ():
                assert first[key] == second[key], f"{name}: `{key}` at {counts}\n{first[key]}\n{second[key]}"
            assert first == second, f"{name} at {counts}"
    earlier = twins.moments[0]
    assert replies(one, earlier[0], tmp_path / "one") == replies(two, earlier[1], tmp_path / "two")


SEALED = """
    game "Sealed orders"
    sides wei, shu, wu
    rule 1 "Each side bids and writes orders in secret. Then the orders are carried out, and the bids stay secret."
        board of flat hexes, even columns lower labelled "xxyy" sized 3 by 3
        piece unit
            side: side
            start: hex
            | id  | side | start |
            | Cao | wei  | 0101  |
            | Dun | wei  | 0103  |
            | Liu | shu  | 0301  |
            | Sun | wu   | 0303  |
        state side.bid: number = 0
        state side.luck: number = 0
        state unit.order: hex until end of game_turn
        action bid(n: number in 0 to 3) reads "bid {n}"
            set actor.bid to n
            roll die on d6
            set actor.luck to die
        action plot(unit, hex in neighbours(unit.hex)) reads "order {unit} to {hex}": set unit.order to hex
        forbid plot when unit.side is not actor or unit.order is not nothing
        define top = greatest of side.bid for side in sides
        define raised(side) = side.bid is more than (side.bid at start of game_turn)
        define planned = plot happened this game_turn
        sequence
            for unit in units: place unit in unit.start
            for turn in 1 to 2
                phase "Game Turn"
                    phase "Plotting"
                        for side in sides
                            side must bid
                            side may plot repeatedly
                    phase "Execution": for unit in units where unit.order is not nothing: move unit to unit.order
            (each side where side.bid is top) wins
    rule 2 "Nobody sees another's bid, luck or orders."
        hide bid, luck of side from (sides - side)
        hide order of unit from (sides - unit.side)
        hide count of plot from everyone
    describe game: track "{side}: {side.bid}" for side in sides
    show hex as "High stakes" with badge top when hex is 0202
"""


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("bid 0", "roll 1", "done"), ("bid 3", "roll 6", "order Cao to 0102", "done")),
        (
            ("bid 1", "roll 2", "order Dun to 0102", "done"),
            ("bid 2", "roll 2", "order Cao to 0201", "order Dun to 0203"),
        ),
    ],
    ids=["no orders or some", "some or all"],
)
def test_a_side_cannot_tell_sealed_bids_and_orders_apart(write, tmp_path, first, second):
    start = kwdsl.Game.new(kwdsl.load(write("sealed.kw", SEALED)), dice="manual")
    questions = ["wei.bid", "wei.luck", "top", "raised(wei)", "planned", "wei.bid at start of plotting", "n", "die"]
    questions += ["Cao.order", "times plot happened this game_turn", "wei.bid is 3"]
    for later, actions in (((), ["bid 1"]), (("bid 2", "roll 3"), ["order Liu to 0201"])):
        games = [play(start, *own, *later) for own in (first, second)]
        one, two = (Moment(g, g.state, len(g.actions), "shu", questions, actions, ["Cao", "0102"]) for g in games)
        for name, ask in ASKS.items():
            assert ask(one) == ask(two), name
    assert replies(one, 2, tmp_path / "one") == replies(two, 2, tmp_path / "two")
    assert [entry.action for entry in one.game.log("shu")][:3] == ["bid in secret", "roll in secret", "order in secret"]
    assert {"shu.bid": 2, "shu.luck": 3}.items() <= one.state.view("shu").tracks.items()
    assert "wei.bid" not in one.state.view("shu").tracks and one.state.why("top", "shu").verdict == "unknown"
    assert one.state.suppose("set wei.bid to 3", side="shu").why("wei.bid", "shu").value == 3


def test_a_seat_cannot_tell_twins_apart_before_or_after_it_changes_sides(write, tmp_path):
    auction = """
        variant "Auction" of "sealed.kw"
        rule 3 "Whoever has Shu may first take Wei, and the other player then has Shu."
            kind player: ann, bob, cy
            state side.player: player one for each seat
            action usurp: set wei.player to actor.player
            before plotting when turn is 1: shu may usurp
    """
    write("sealed.kw", SEALED)
    start = kwdsl.Game.new(kwdsl.load(write("auction.kw", auction)), dice="manual")
    for choice, seat in (("done", "shu"), ("usurp", "wei")):
        games = [play(start, choice, *own, "done") for own in (("bid 0", "roll 1"), ("bid 3", "roll 6"))]
        assert games[0].state.seats["shu"] == seat
        questions = ["wei.bid", "wei.player", "top"]
        one, two = (Moment(g, g.state, len(g.actions), "shu", questions, ["bid 1"], ["Cao"]) for g in games)
        for name, ask in ASKS.items():
            assert ask(one) == ask(two), name
        assert replies(one, 2, tmp_path / f"{seat}1") == replies(two, 2, tmp_path / f"{seat}2")


def test_a_side_cannot_tell_whether_unseen_units_are_stacked():
    """The base game hides what is under the top of a stack, and the variant hides the whole stack."""
    start = kwdsl.load(VARIANTS["hidden-movement"]).start()
    apart, stacked = (start.suppose(f"place C-113 in {hex_}", side="referee") for hex_ in ("1002", "1001"))
    assert apart.view("un") == stacked.view("un")
    for question in ("C-113", "C-124", "C-113.arrival", "C-124.arrival", "C-113.losses", "C-124.losses"):
        assert outcome(apart.why, question, "un") == outcome(stacked.why, question, "un"), question
    assert apart.suppose("", side="un") == stacked.suppose("", side="un")
    # One line lists the UN's reinforcements, which it finds by passing over every unit, seen or not.
    assert apart.view("un").schedule == apart.view("referee").schedule


def test_a_line_that_lists_pieces_by_their_printed_values_names_no_hidden_one(write):
    lines = """
        variant "Lists" of "sealed.kw"
        rule 3 "Nobody knows Wei's units."
            hide all but place of unit from (sides - unit.side) when unit.side is wei
        describe game
            schedule "Wu has {each unit where unit.side is wu}."
            schedule "Wei has {each unit where unit.side is wei}."
            schedule "Idle: {each unit where unit.side is wu and unit.order is nothing}."
    """
    write("sealed.kw", SEALED)
    view = kwdsl.load(write("lists.kw", lines)).start().view("shu")
    assert [line.text for line in view.schedule] == ["Wu has Sun."]


def test_every_shipped_rulebook_with_a_secret_has_twins():
    folders = {game: ROOT / "rulebooks" / game for game in kwdsl.games()}
    files = {name: [path] for name, path in VARIANTS.items()} | {name: at.rglob("*.kw") for name, at in folders.items()}
    hiding = {
        name for name, paths in files.items() if any(re.search(r"(?m)^\s*hide ", p.read_text("utf-8")) for p in paths)
    }
    assert hiding == set(CASES)
