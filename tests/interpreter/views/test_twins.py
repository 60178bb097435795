"""Two games that differ only in what a side may not know give that side the same answer to everything.

The twins are one random game, played twice with the names of two hidden pieces exchanged.
The Korean War has no secrets.
"""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from random import Random

import httpx
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import kwdsl
from kwdsl.api.state import turn_of
from kwdsl.bots import random_action
from kwdsl.service import Service
from kwdsl.web.app import make_app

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
CASES = {
    "ebb-and-flow": ("un", {}, r"C-(79|191|192)", ("{}.losses", "combat_factor({})", "2111.units", "top(2412)")),
    "drive-on-pyongyang": ("coalition", {"strategic_events": True}, None, ("hands.cards", "count of cups.cards")),
    "fire-and-ice": ("un", {}, r"Communist-Objective-.*", ("{}.worth", "aims(communist)", "2549.objectives")),
}


def is_nameless(game, side, names):
    state = game.state
    visibility, index = turn_of(state).words(side).visibility, turn_of(state).rules.program.piece_index
    return all(visibility.hides(index[name.casefold()], "id") for name in names)


def twins(book, options, side, pattern, random, length):
    """The pair is chosen at the first secret draw. Actions that would show either piece are passed over."""
    one = two = kwdsl.Game.new(book, options=options, dice="manual")
    pair = {}
    while len(one.actions) < length and one.state.actor:
        for _ in range(8):
            text = random_action(one.state, random).text
            if not pair and one.state.actor == "chance" and text.startswith("draw"):
                pool = [action.text.split()[1] for action, _ in one.state.chances()]
                if len(pool) > 1 and is_nameless(one, side, pool) and re.fullmatch(pattern or ".*", pool[0]):
                    drawn = text.split()[1]
                    other = random.choice([name for name in pool if name != drawn])
                    pair = {drawn: other, other: drawn}
            mirrored = re.sub(r"[\w-]+", lambda word, pair=pair: pair.get(word[0], word[0]), text)
            if one.state.actor == side or two.state.why(mirrored).legal:
                after = one.do(text), two.do(mirrored)
                if all(is_nameless(game, side, pair) for game in after):
                    one, two = after
                    break
        else:
            break
    return one, two, list(pair)


def outcome(call, *args, **named):
    try:
        return call(*args, **named)
    except (kwdsl.IllegalAction, kwdsl.UsageError, kwdsl.UndoRefused) as error:
        return type(error), str(error)


def known(game, side, at, texts):
    state = game.at(at)
    first = state.choices("", side)
    found = [state.view(side), first, [state.choices(choice.text, side) for choice in first[:4]]]
    found.append(outcome(state.compare_odds, side=side))
    for text in texts:
        found += [outcome(game.why, text, at, side), outcome(state.choices, text, side)]
        found += [outcome(state.odds, text, side=side), outcome(state.why_not, "", text.split()[-1], side)]
        if state.actor == side:
            found.append(outcome(lambda text: state.apply(text).phase, text))
    return [*found, state.advice() if state.actor == side else None]


def replies(game, side, at, texts, folder):
    folder.mkdir()
    service = Service(folder)
    table = service.store.add(game, dict.fromkeys(game.book.sides, "link"), None).current()
    seat, transport = table.seating.sides[side], httpx.ASGITransport(make_app(service))
    calls = [("view", {"drawing": True}), ("view", {"at": at}), ("log", {}), ("choices", {}), ("record", {})]
    calls += [(name, {key: text}) for text in texts for name, key in (("why", "question"), ("odds", "action"))]
    calls += [("compare_odds", {"at": at})]
    calls += [("act", {"action": texts[0], "revision": table.revision}), ("undo", {"revision": table.revision})]

    async def posted():
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as http:
            return [await http.post(f"/v1/{name}", json={"seat": seat, **body}) for name, body in calls]

    with ThreadPoolExecutor(1) as pool:  # This thread may already run a browser's event loop.
        found = pool.submit(asyncio.run, posted()).result()
    assert [reply.status_code for reply in found[:5]] == [200, 200, 200, 200, 403]
    return [(reply.status_code, re.sub(r'"revision":"\w+"', "", reply.text)) for reply in found]


@pytest.mark.parametrize("game", CASES)
@settings(max_examples=4)
@given(seed=st.integers(0, 10**6))
def test_a_side_cannot_tell_twins_apart(game, write, tmp_path_factory, seed):
    (side, options, pattern, questions), random = CASES[game], Random(seed)
    book = kwdsl.load(write("shuffled.kw", SHUFFLED) if game == "ebb-and-flow" else game)
    one, two, pair = twins(book, options, side, pattern, random, random.randint(15, 90))
    assume(one.state != two.state)
    assert one.log(side) == two.log(side)
    at = random.randrange(len(one.actions))
    for when in (at, len(one.actions)):
        texts = [question.format(name) for name in pair for question in ("{}.place", *questions)]
        texts += [*one.actions[when : when + 1], *two.actions[when : when + 1], *random.sample(one.actions, 3)]
        texts = list(dict.fromkeys(texts))
        assert known(one, side, when, texts) == known(two, side, when, texts)
    folder = tmp_path_factory.mktemp("twins")
    assert replies(one, side, at, texts, folder / "one") == replies(two, side, at, texts, folder / "two")
