"""The table's own features, mostly on the small example game."""

import shutil

import pytest
from playwright.sync_api import expect
from support import SKIRMISH

expect.set_options(timeout=120_000)
HOSTILE = "<img src=x onerror=alert(1)></text><script>alert(2)</script>&amp;"


@pytest.fixture(autouse=True)
def small_game(site):
    shutil.copytree(SKIRMISH, site.folder / "skirmish")


def test_the_keyboard_alone_moves_a_unit_and_takes_it_back(site, visit):
    player = visit(site.create("skirmish").here)
    keys = player.page.keyboard

    def tab_to(selector):
        for _ in range(40):
            if player.count(f"{selector}:focus"):
                return
            keys.press("Tab")
        pytest.fail(f"Tab never reaches {selector}")

    tab_to('[data-choice="move Able to"]')
    keys.press("Enter")
    player.settle()
    keys.press("Escape")
    player.settle()
    assert player.count(".draft") == 0
    tab_to('[data-choice="move Able to"]')
    keys.press("Enter")
    player.settle()
    tab_to("#map")
    for key in ("ArrowLeft", "Enter"):
        keys.press(key)
    player.settle()
    cursor = player.text("#inspector b")
    keys.press("Enter")
    player.settle()
    assert player.game.actions == (f"move Able to {cursor}",)
    tab_to("#tools button")
    keys.press("Enter")
    player.settle()
    assert player.game.actions == ()


def test_a_path_is_steered_and_dice_are_entered_by_clicks(site, visit):
    player = visit(site.create("skirmish", dice="manual").here)
    start = player.game.state.ask("Able.hex").value
    first, *_ = (c.word for c in player.game.state.choices("move Able") if c.cost == 1)
    end = next(c.word for c in player.game.state.choices("move Able") if c.cost == 1 and c.word != first)
    player.click_hex(start)
    player.click_hex(first)
    player.press("Go on from here")
    player.click_hex(end)
    player.confirm()
    assert player.game.actions == (f"move Able to {end} via {first}",)
    while player.game.state.actor != "chance":
        player.take_any_action()
    player.choose("roll 6")
    assert player.game.actions[-1] == "roll 6"


def test_setting_up_and_retreating_are_done_on_the_map(site, visit, write):
    write(
        "scene.kw",
        """
        variant "Scene" of "skirmish"
        rule S "Able is set up by hand, and Yoke then falls back."
            action deploy(unit in casualties.units, hex in 0101 to 0104) reads "deploy {unit} in {hex}"
                place unit in hex
            action retreat(hex in neighbours(Yoke.hex)) reads "retreat to {hex}"
                place Yoke in hex
            before movement when turn is 1 and side is red
                place Able in casualties
                red must deploy
                blue must retreat
        """,
    )
    player = visit(site.create("skirmish", variants=["scene.kw"]).here)
    player.press("Boxes")
    player.page.locator("[data-box=casualties] .counter").click()
    player.click_hex("0301")
    assert "deploy Able in 0301 is illegal" in player.text("#why")
    for hex_ in ("0101", "0101", "0501", "0501"):
        player.click_hex(hex_)
    assert player.game.actions == ("deploy Able in 0101", "retreat to 0501")


def test_overlays_the_log_the_slider_and_the_rules(site, visit):
    seats = site.create("ebb-and-flow", options={"open_stacks": True})
    for action in ("move C-189 to 2115", "done", "attack 2116 with C-189"):
        revision = site.service.call("status", {"seat": seats.here}).revision
        site.service.call("act", {"seat": seats.here, "revision": revision, "action": action})
    player = visit(seats.here, size=(820, 1180))
    assert player.text(".sequence [aria-current]") == "Combat Phase"

    player.click_hex("2220")
    assert player.count(".fan [data-piece]") == 3

    player.press("Overlays")
    player.press("UN zone of control")
    zone = player.game.state.ask("zone(un)").value
    assert player.page.get_attribute(".overlay .area", "d").count("M") == len(zone)
    player.press("Each UN unit is in supply")
    assert player.count(".overlay .line.traced") > 10

    player.press("Log")
    player.page.locator(".effect", has_text="result:").click()
    player.settle()
    assert str(player.game.why("result").summary) in player.text("#why")
    player.page.locator("#why .chip").first.click()
    player.settle()
    assert player.page.locator("article h3").first.inner_text().startswith(player.text("#why .chip"))

    player.page.get_by_label("History").fill("0")
    player.settle()
    assert player.count('.stacks [data-place="2014"] [data-piece="C-189"]') == 1
    assert player.count("#prompt [data-choice]") == 0
    player.press("Return to the present")
    assert player.count('.stacks [data-place="2115"] [data-piece="C-189"]') == 1


def test_a_saved_variant_is_offered_or_its_faults_are_shown(site, visit, write):
    rule = 'variant "Mine" of "skirmish"\nrule M "Slow going."\n    add {} to cost\n'
    write("mine.kw", rule.format(0))
    player = visit(site.create("skirmish", variants=["mine.kw"]).here)
    player.choose("done")
    write("mine.kw", rule.format("mud"))
    expect(player.page.locator("#banner")).to_contain_text("mine.kw:3:9")
    write("mine.kw", rule.format(2))
    with player.page.expect_navigation():
        player.page.get_by_text("Play on under the new rules").click()
    player.settle()
    player.click_piece("Yoke")
    assert set(player.page.locator(".costs text").all_text_contents()) == {"3"}
    assert player.game.actions == ("done",) and player.text("#banner") == ""


def test_names_and_statements_that_hold_html_stay_text(site, visit, write):
    write("names.csv", f"hex,name\n0101,{HOSTILE}\n")
    write("more.csv", "id,side,strength,start\n<b>x<b>'&,red,1,0104\n")
    write(
        "hostile.kw",
        f"""
        variant "{HOSTILE}" of "skirmish"
        scenario odd "{HOSTILE}"
        option odder "{HOSTILE}"
        box pit "{HOSTILE}"
        extend board from "names.csv"
            name: text = ""
        extend piece unit from "more.csv"
        show unit as "{HOSTILE}" with badge "{HOSTILE}"
        show hex as "{HOSTILE}" with symbol dot when hex is woods
        define edge reads "{HOSTILE}" = 0101 to 0104
        rule H "{HOSTILE}"
            forbid move when unit is Baker
            before game
                phase "{HOSTILE}": red may move
        """,
    )
    player = visit(site.create("skirmish", variants=["hostile.kw"]).here)
    player.click_piece("Baker")
    for selector in ("#title", "#prompt", "#why", "#inspector", ".ground", ".stacks", ".sequence", ".key", ".empty"):
        assert HOSTILE in player.page.text_content(selector), selector
    player.take_any_action()
    player.page.locator("#prompt .chip").click()
    player.settle()
    assert "<b>x<b>'&" in player.page.text_content(".stacks")
    assert player.count("img, body script, #map b") == 0
