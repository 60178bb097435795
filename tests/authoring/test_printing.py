"""The printable manual: tiles that cover the map to scale, and counters whose backs lie behind their fronts."""

import re
from xml.etree import ElementTree

import pytest
from support import ON_THE_LIBRARY, SKIRMISH

import kwdsl
from kwdsl.api.rulebook import rules_of
from kwdsl.authoring.manual.counters import counters
from kwdsl.authoring.manual.page import manual
from kwdsl.authoring.manual.paper import Printing
from kwdsl_interpreter.views.cache import ViewCache
from kwdsl_interpreter.views.view import bare_map

STEPS = """
rule H1 "A company has a step for each point of strength."
    state unit.losses: number = 0
describe unit: face "<{unit.strength - unit.losses}" when unit.losses is less than unit.strength
"""
FIELD = """
game "A <b>field</b>"
sides red, blue
rule 1 "The field."
    board of flat hexes, even columns lower labelled "xxyy" sized {} by {}
    sequence
        red wins
"""


def sheets(html, part):
    drawn = re.search(rf'<div class="part {part}">(.*?)</div>', html)[1]
    return list(ElementTree.fromstring(f"<all>{drawn}</all>"))


def placed(sheet):
    """Each counter's texts, by where its centre is on the page."""
    found = ((re.match(r"translate\((\S+) (\S+)\) scale", one.get("transform", "")), one) for one in sheet)
    return {(float(at[1]), float(at[2])): [one.text for one in group.iter("text")] for at, group in found if at}


@pytest.mark.parametrize("paper, width", [("a4", 210), ("letter", 215.9)])
def test_each_step_is_printed_and_each_back_lies_behind_its_front(write, paper, width):
    path = write("v.kw", f'variant "Mine" of "{SKIRMISH}"\n{STEPS}')
    fronts, backs = map(placed, sheets(manual(path, (), Printing(paper, 19)), "counters"))
    turned = {(round(width - 20 - x, 2), y): texts for (x, y), texts in backs.items()}
    pairs = [(texts[0], texts[-1], turned.get((round(x, 2), y), [None])[-1]) for (x, y), texts in fronts.items()]
    assert sorted(pairs) == [
        ("Able", "<1", None),
        ("Able", "<3", "<2"),
        ("Baker", "<2", "<1"),
        ("Yoke", "<1", None),
        ("Zebra", "<1", None),
        ("Zebra", "<3", "<2"),
    ]
    assert min(abs(a[0] - b[0]) for a in fronts for b in fronts if a[0] != b[0]) == pytest.approx(19)
    (only,) = sheets(manual(path, (), Printing(paper, 19, is_one_sided=True)), "counters")
    assert len(placed(only)) == 3 + 2 + 1 + 3


@pytest.mark.parametrize("columns, rows, paper, size", [(30, 9, "a4", 16), (12, 24, "letter", 25), (3, 3, "a4", 10)])
def test_tiles_fit_the_paper_overlap_and_show_every_hex_at_scale(write, columns, rows, paper, size):
    html = manual(write("g.kw", FIELD.format(columns, rows)), (), Printing(paper, size))
    key, *tiles = sheets(html, "map")
    assert "<b>field" not in html and f"{len(tiles)} tile" in "".join(key.itertext())
    boxes = []
    for tile in tiles:
        assert tile.get("viewBox").split()[2:] == [tile.get(side).removesuffix("mm") for side in ("width", "height")]
        window = tile.find(".//svg")
        left, top, width, height = map(float, window.get("viewBox").split())
        assert (width, height) == (float(window.get("width")), float(window.get("height")))
        assert min(width, height) <= float(tile.get("width")[:-2]) - 8
        assert max(width, height) <= float(tile.get("height")[:-2]) - 18
        boxes.append((left, top, width, height))
    whole = key.find(".//*[@id='whole-map']/g")
    x0, y0, scale = map(float, re.findall(r"-?[\d.]+", whole.get("transform")))
    centres = {
        one.text: (x0 + float(one.get("x")) * scale, y0 + float(one.get("y")) * scale) for one in whole.iter("text")
    }
    assert len(centres) == columns * rows
    assert centres["0102"][1] - centres["0101"][1] == pytest.approx(1.26 * size, 0.01)
    for x, y in centres.values():
        assert any(left + 5 <= x <= left + w - 5 and top + 5 <= y <= top + h - 5 for left, top, w, h in boxes)
    if len(boxes) > 1:
        assert boxes[0][0] + boxes[0][2] - boxes[1][0] == pytest.approx(10, abs=0.01)


def test_a_korean_war_division_has_three_counters_and_a_garrison_one_side():
    engine = rules_of(kwdsl.load("korean-war")).engine
    found = list(counters(engine, bare_map(engine, ViewCache(engine.fast)), is_one_sided=False))
    division = [one for one in found if ">US-24-Div<" in one.front.drawing]
    assert [re.findall("RPL.", one.front.drawing + one.back.drawing) for one in division] == [
        [],
        ["RPL2", "RPL2"],
        ["RPL1", "RPL1"],
    ]
    assert all("#fffdf2" in one.back.drawing and "#fffdf2" not in one.front.drawing for one in division)
    garrisons = [one for one in found if ">0-1-2<" in one.front.drawing]
    assert garrisons and not any(one.back.drawing for one in garrisons)


@pytest.mark.parametrize("game", [SKIRMISH, *ON_THE_LIBRARY])
def test_every_chapter_has_a_title(game):
    titles = re.findall(r'<h3 id="chapter-\d+">(.*?)</h3>', manual(game, (), Printing()))
    assert len(titles) > 6 and all(re.fullmatch(r"\d+\. [A-Z].+", title) for title in titles)


def test_the_options_are_checked(run):
    assert "It may be a4 or letter" in run("doc", SKIRMISH, "--paper", "a3", status=2)
    assert "from 10 to 40" in run("doc", SKIRMISH, "--paper", "A4", "--counter-size", "nan", status=2)
    assert "Add --paper" in run("doc", SKIRMISH, "--one-sided", status=2)
