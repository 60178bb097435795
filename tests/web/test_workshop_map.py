"""The Map tab in Chromium, by clicks alone."""

import csv
from random import Random

from mapping import Owner
from playwright.sync_api import expect
from support import ROOT

from kwdsl.service.lobby.previews import reconstructed

MAP = ROOT / "rulebooks/ebb-and-flow/map"
COLUMNS, ROWS, WEST = 23, 17, 20
"""The part of that map that is photographed, which has coast, towns and rivers."""


def rows_of(name):
    with (MAP / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def shifted(label):
    return f"{int(label[:2]) - WEST:02}{label[2:]}"


def test_twenty_hexes_and_a_tilted_photograph_give_a_blank_map_its_terrain(site, workshop, visit):
    host = workshop("map", "new_game", columns=COLUMNS, rows=ROWS)
    owner, page = Owner(site, host.page), host.page
    labels = owner.map.labels
    known = {shifted(row["hex"]): (row["terrain"] or "clear").replace("city", "town") for row in rows_of("hexes.csv")}
    truth = [known[label] for label in labels]
    ends = ([shifted(row[end]) for end in ("hex_a", "hex_b")] for row in rows_of("hexsides.csv"))
    rivers = [[labels.index(end) for end in pair] for pair in ends if set(pair) <= set(labels)]
    jpeg, pixels = owner.photograph(truth, rivers)

    owner.choose(b"not a picture", "map.jpg")
    expect(page.locator(".workshop > [role=alert]")).to_contain_text("map.jpg is not a picture")
    owner.choose(jpeg)
    random = Random(1)
    shaky = {
        label: [part + random.uniform(-3, 3) for part in pixels[label]] for label in ("0202", "2202", "2216", "0216")
    }
    owner.fit(shaky)
    owner.press("It fits: paint the terrain")
    for word in ("clear", "rough", "mountain", "town", "sea"):
        owner.press(word.title())
        owner.click(*random.sample([label for label in labels if known[label] == word], 4))
    owner.press("Propose the rest")
    expect(page.locator(".cards button")).to_have_count(24)
    assert sum(word != "clear" for word in owner.saved().attributes[0].values) == 16  # Nothing is taken unreviewed.
    owner.press(f"Accept all {len(labels) - 20}")
    found = owner.saved().attributes[0].values
    assert sum(map(str.__eq__, found, truth)) >= 0.95 * len(truth)

    owner.press("↶ Undo")
    owner.press("7 hexes")
    owner.click("2104")
    owner.press("Propose the rest")
    expect(page.get_by_role("button", name="Accept all")).not_to_have_text(f"Accept all {len(labels) - 20}")
    second = page.locator(".cards button").nth(1).get_attribute("aria-label")[:4]
    for key in ("ArrowRight", "5", "Enter", "Escape"):
        page.keyboard.press(key)
    assert owner.saved().attributes[0].values[labels.index(second)] == "swamp"

    seat = site.create(owner.project).here
    guest = visit(seat)
    guest.press("Map", "#tabs")
    assert "Recent moves" in guest.text("#panels") and "printed map" not in guest.text("#panels")
    page.goto(f"{site.url}#seat={seat}")
    page.get_by_role("tab", name="Map", exact=True).and_(page.locator("#tabs *")).click()
    page.get_by_label("Play on the picture of the printed map").check()
    expect(page.locator("#map .printed canvas")).to_be_visible()
    expect(page.locator("#map .ground .drawn")).to_be_hidden()


def test_an_owner_corrects_a_region_a_river_a_counter_and_a_table_cell_and_a_game_uses_them(site, workshop):
    host = workshop("map", base="ebb-and-flow")
    owner = Owner(site, page := host.page)
    owner.press("Terrain")
    owner.press("Mountain")
    owner.drag(owner.centres[label] for label in ("2214", "2215"))
    owner.press("Sea")
    owner.click("2314")
    page.keyboard.press("Control+z")

    owner.press("Lines")
    owner.press("Erase (Shift)")
    owner.drag_along(("2114", "2214"), ("2115", "2214"))
    page.get_by_role("button", name="Show on the map").first.click()
    expect(page.locator(".easel .flaw")).to_contain_text("The river has a gap between 211")
    owner.press("Draw")
    owner.drag_along(("2114", "2214"), ("2114", "2115"), ("2014", "2115"), ("2015", "2115"))
    expect(page.locator(".problems")).to_have_attribute("data-state", "sound")

    owner.press("Names")
    owner.click("2215")
    page.keyboard.type("Hill <b>303\n")
    owner.press("Check")
    (left, top), (right, bottom) = owner.centres["2114"], owner.centres["2315"]
    owner.drag([(left - 10, top - 10), (right + 10, bottom + 10)])
    owner.click("2215")
    expect(page.locator(".panel [role=status]")).to_contain_text("1,028 of 1,034 hexes are still reconstructed")

    page.get_by_role("tab", name="Counters").click()
    page.locator(".sheet tr", has_text="US-1M").get_by_text("20 18 16").click()
    page.keyboard.type("18 12 6\n")
    page.get_by_role("tab", name="Tables").click()
    page.get_by_role("button", name="Terrain Effects Chart").click()
    page.locator(".sheet tr", has_text="mountain").get_by_text("4").click()
    page.keyboard.type("5\n")
    page.get_by_role("button", name="Play this").click()
    page.get_by_role("button", name="Play", exact=True).click()
    host.settle()

    book, state = host.game.book, host.game.state
    for question, value in {
        "2215.terrain": "mountain",
        "2314.terrain": "town",
        "2215.name": "Hill <b>303",
        "river between 2115 and 2214": False,
        "river between 2115 and 2015": True,
        "combat_factor(US-1M)": 18,
        "terrain_chart[2215.terrain, un]": 5,
    }.items():
        answer = state.why(question, "referee")
        assert (answer.value, "reconstructed" in str(answer)) == (value, False), question
    assert "reconstructed" in str(state.why("2216.terrain")) and "map" in reconstructed(book)
    assert "reconstructed" in str(state.why("combat_factor(US-2)", "referee"))


def test_a_designer_numbers_a_blank_map_and_paints_it_with_every_tool(site, visit):
    page = (host := visit()).page
    page.get_by_role("button", name="Design a game").click()
    page.get_by_label("Columns of hexes").fill("8")
    page.get_by_label("Rows", exact=True).fill("6")
    page.get_by_label("Grid").select_option("Hexes in columns, odd ones lower")
    page.get_by_label("Numbers").first.select_option("C12: lettered columns")
    page.get_by_role("button", name="Make it").click()
    page.wait_for_selector(".easel[data-view]")
    owner = Owner(site, page)

    def painted(word):
        data = owner.saved()
        return {label for label, value in zip(data.labels, data.attributes[0].values, strict=True) if value == word}

    owner.press("Lines")
    owner.drag_along(*((f"B{row}", f"C{other}") for row in range(1, 7) for other in (row - 1, row) if other))
    owner.press("Road")
    owner.drag(owner.centres[label] for label in ("E1", "E4", "E3"))
    data = owner.saved()
    assert [(data.labels[a], data.labels[b]) for a, b, has in data.hexsides if has == "road"] == [
        ("E1", "E2"),
        ("E2", "E3"),
    ]

    owner.press("Terrain")
    owner.press("+ Add another…")
    page.get_by_label("Name", exact=True).fill("Salt pan")
    owner.press("Add it")
    expect(page.get_by_role("button", name="Salt pan")).to_have_attribute("aria-pressed", "true")
    owner.press("Fill")
    page.get_by_label("River hexsides").check()
    owner.click("A3")
    assert painted("salt_pan") == {f"{column}{row}" for column in "AB" for row in range(1, 7)}

    owner.press("7 hexes")
    page.keyboard.press("2")
    owner.click("G3")
    woods = {"G2", "G3", "G4", "F3", "F4", "H3", "H4"}
    assert painted("woods") == woods
    owner.press("↶ Undo")
    assert painted("woods") == set()

    with (site.folder / owner.project / "map-changes.csv").open("a", encoding="utf-8") as file:
        file.write("H6,swamp\n")
    owner.press("↷ Redo")
    with page.expect_response(lambda response: response.url.endswith("/paint_map") and response.ok):
        owner.press("Read the files again")
    assert "409" in host.errors.pop()
    assert (painted("woods"), painted("swamp")) == (woods, {"H6"})
