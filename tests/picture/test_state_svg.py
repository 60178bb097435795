"""`State.svg`: whose secrets it keeps, what a notebook gets, and what a rasteriser makes of it."""

import io
from xml.etree import ElementTree

import pytest
from support import ROOT, rasteriser

import kwdsl
from kwdsl.picture.markup import fitted

FOG = """
rule H "Red cannot find Yoke, and Blue cannot tell Able or see the turn."
    hide place of unit from red when unit is Yoke
    hide all but side, place of unit from blue when unit is Able
    hide turn from blue
    show hex as "Opening" with badge "T1" when turn is 1 and hex is 0303
"""


def texts(svg):
    return {element.text for element in ElementTree.fromstring(svg).iter() if element.tag.endswith("text")}


def test_a_side_sees_its_own_secrets_and_everyone_sees_none(skirmish):
    state, marks = skirmish(FOG).start(), {"Able", "Yoke", "Zebra", "?", "T1"}
    assert {side: texts(state.svg(side)) & marks for side in ("red", "blue", "referee", None)} == {
        "red": {"Able", "Zebra", "T1"},
        "blue": {"?", "Yoke", "Zebra"},
        "referee": {"Able", "Yoke", "Zebra", "T1"},
        None: {"?", "Zebra"},
    }
    assert texts(state.suppose("", side="red").svg()) & marks == {"?", "Zebra"}
    with pytest.raises(kwdsl.UsageError, match="green"):
        state.svg("green")


def test_a_notebook_draws_a_state_or_a_game_without_a_secret(skirmish):
    class Printer(list):
        text = list.append

    game, printed = kwdsl.Game.new(skirmish(FOG)), Printer()
    assert game._repr_svg_() == game.state._repr_svg_() == game.state.svg()
    assert game.state.svg("red")._repr_svg_() == game.state.svg("red") != game.state.svg()
    game.state._repr_pretty_(printed, False)
    assert printed[0].endswith(": red to act>")


def test_a_game_without_a_map_is_not_drawn_in_a_notebook():
    state = kwdsl.load(ROOT / "examples/classics/pig.kw").start()
    assert state._repr_svg_() is None and state.svg().startswith("<svg")


def dark_pixels(svg):
    from PIL import Image  # CairoSVG depends on it.

    image = Image.open(io.BytesIO(rasteriser().svg2png(svg.encode(), background_color="white")))
    return image.convert("L").point(lambda level: 255 * (level < 110))


@pytest.mark.parametrize(("game", "town"), [("border-forts", "Westwatch"), ("crown-and-commons", "Portsmouth")])
def test_cairosvg_draws_a_towns_name_in_ink(game, town):
    svg = kwdsl.load(ROOT / "examples" / game).start().svg()
    named, nameless = (dark_pixels(one).histogram()[255] for one in (svg, svg.replace(town, " ")))
    assert named - nameless > 5 * len(town)


def test_cairosvg_keeps_a_long_name_near_its_room():
    name = fitted("2nd-Marine-Amphibious", 100, 20, 14, 60)
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 40" text-anchor="middle">{name}</svg>'
    left, _, right, _ = dark_pixels(svg.replace("<text", '<text font-weight="bold"')).getbbox()
    assert 64 <= left < 80 and 120 < right <= 136
