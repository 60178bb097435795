"""The analysis board."""

import kwdsl


def drag(player, start, end):
    player.page.mouse.move(*start)
    player.page.mouse.down()
    player.page.mouse.move(*end, steps=3)
    player.page.mouse.up()
    player.settle()


def saved(player, label, folder):
    with player.page.expect_download() as download:
        player.press(label)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_a_position_is_changed_played_and_exported_and_the_game_is_untouched(site, small_game, visit):
    seats = small_game(players={"blue": "link"})
    player, record = visit(seats.sides["red"]), next(site.folder.glob("*.json"))
    before, start = record.read_bytes(), player.place_of("Yoke")
    player.press("Analyse")
    drag(player, player.point_of(start), player.point_of("0303"))
    player.click_hex(player.place_of("Able"), button="right")
    player.press("Pick it up")
    player.click_hex("0302")
    assert (player.place_of("Yoke"), player.place_of("Able")) == ("0303", "0302")
    player.page.get_by_label("Phase", exact=True).select_option(label="Combat")
    player.press("Go there")
    scenario = saved(player, "Save as a scenario", site.folder)
    book = kwdsl.load(site.folder / "skirmish", [scenario])
    assert book.start(list(book.scenarios)[-1]).ask("Yoke.hex").value == "0303"

    player.click_hex("0302")
    assert player.text(".draft") == "Attack Yoke with Able"
    assert player.text("#battle th.lit").startswith("1:1")  # Three against one is 2:1, and woods shift it left.
    player.confirm()
    player.choose("roll 5")
    assert player.text("#battle [aria-current]") == "routed" and player.count('.stacks [data-piece="Yoke"]') == 0
    player.page.reload()
    player.settle()
    player.press("Undo")
    assert player.place_of("Yoke") == "0303"

    player.page.get_by_text("Back to the game").click()
    player.press("Leave", "dialog")
    assert player.place_of("Yoke") == start and record.read_bytes() == before
    assert player.count("text=Make these changes") == 0


def test_a_bare_map_is_set_up_and_kept(site, visit):
    seats = site.create("ebb-and-flow", empty=True, dice="manual")
    player = visit(f"{seats.referee}&analysis=1")
    assert player.count(".stacks .stack") == 0
    player.page.get_by_label("Find a counter").fill("C-189")
    player.page.locator('#panels [data-piece="C-189"]').click()
    player.click_hex("2115")
    player.page.locator(".fields").get_by_label("weather").select_option("clear")
    player.settle()
    player.click_hex("2115", button="right")
    player.page.locator("#answer input[type=number]").first.fill("1")
    player.page.keyboard.press("Enter")
    player.settle()
    before = site.game(seats.referee).actions
    player.page.get_by_text("Make these changes in the game").click()
    player.press("Change the game", "dialog")
    game = site.game(seats.referee)
    assert len(game.actions) == len(before) + 3 and player.count("body.analysing") == 0
    assert [game.state.ask(text).value for text in ("C-189.hex", "C-189.losses", "sky")] == ["2115", 1, "clear"]


def test_a_refusal_says_what_it_would_take_and_the_way_can_be_tried(site, visit):
    player = visit(site.create("ebb-and-flow").here)
    player.click_hex("2014", "2016")
    assert "8.3 stop" in player.text("#answer .forbids")
    assert "CW-29" in saved(player, "Save as a page", site.folder).read_text(encoding="utf-8")
    player.press("What would it take?")
    player.page.locator(".ways li", has_text="CW-29").get_by_text("Try it").first.click()
    player.settle()
    assert "Allowed" in player.text("#answer h2") and player.count("body.analysing") == 1
    assert player.game.actions == ()
