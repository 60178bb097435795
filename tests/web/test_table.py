"""The table's own features, mostly on the small example game."""

import shutil

import pytest
from playwright.sync_api import expect
from support import ROOT

HOSTILE = "<img src=x onerror=alert(1)></text><script>alert(2)</script>&amp;"


def test_the_keyboard_alone_moves_a_unit_opens_a_card_and_takes_the_move_back(small_game, visit):
    player = visit(small_game().here)

    def press(*keys):
        for key in keys:
            player.page.keyboard.press(key)
            player.settle()

    def tab_to(selector):
        for _ in range(60):
            if player.count(f"{selector}:focus"):
                return
            player.page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {selector}")

    tab_to('[data-choice="move Able to"]')
    press("Enter", "Escape")
    assert player.count(".draft") == 0
    tab_to('[data-choice="move Able to"]')
    press("Enter")
    tab_to("#map")
    press("n", "Enter")
    cursor = player.text("#inspector b")
    press("Enter")
    assert player.game.actions == (f"move Able to {cursor}",)
    press("i")
    assert player.text("#answer h2").startswith("Able")
    tab_to("#tools button")
    press("Enter")
    assert player.game.actions == ()


def test_a_path_is_steered_and_dice_are_entered_by_clicks(small_game, visit):
    player = visit(small_game(dice="manual").here)
    first, end, *_ = (c.word for c in player.game.state.choices("move Able") if c.cost == 1)
    player.click_hex(player.place_of("Able"), first)
    player.press("Go on from here")
    player.click_hex(end)
    player.confirm()
    assert player.game.actions == (f"move Able to {end} via {first}",)
    while player.game.state.actor != "chance":
        player.take_any_action()
    player.choose("roll 6")
    assert player.game.actions[-1] == "roll 6"


def test_setting_up_and_retreating_are_done_on_the_map(small_game, visit, write):
    write(
        "scene.kw",
        """
        variant "Scene" of "skirmish"
        rule S "Able and Baker are set up by hand, and Yoke then falls back."
            action deploy(unit in casualties.units, hex in 0101 to 0104) reads "deploy {unit} in {hex}"
                place unit in hex
            action retreat(hex in neighbours(Yoke.hex)) reads "retreat to {hex}"
                place Yoke in hex
            before movement when turn is 1 and side is red
                place {Able, Baker} in casualties
                red must deploy
                blue must retreat
        """,
    )
    player = visit(small_game(variants=["scene.kw"]).here)
    player.click_piece("Yoke")
    assert player.text("#answer h2").startswith("Yoke") and player.count(".draft") == 0
    player.press("Boxes")
    player.page.locator("[data-box=casualties] [data-piece=Able]").click()
    player.click_hex("0301")
    assert "deploy Able in 0301 is illegal" in player.text("#answer")
    player.click_hex("0101", "0101", "0501", "0501")
    assert player.game.actions == ("deploy Able in 0101", "retreat to 0501")
    assert player.text("#tabs [aria-selected=true]") == "Boxes"


def test_a_party_that_cannot_act_by_itself_is_told_the_rule(site, small_game, visit, write):
    write(
        "pairs.kw",
        'variant "Pairs" of "skirmish"\nrule P "Nobody attacks alone."\n    forbid attack when count of force is 1\n',
    )
    seat = small_game(variants=["pairs.kw"]).here
    site.edit(
        seat, "place Able in 0302", "place Baker in 0202", "place Yoke in 0303", "begin at combat when side is red"
    )
    player = visit(seat)
    player.click_piece("Able")
    assert "Nobody attacks alone." in player.text(".facts") and player.count("#decision .primary") == 0
    player.click_piece("Baker")
    player.confirm()
    assert player.game.actions[1] == "attack Yoke with Able, Baker"


def test_the_play_aids_the_log_and_the_rules(site, visit):
    seat = site.create("ebb-and-flow", options={"open_stacks": True}).here
    site.act(seat, "move C-189 to 2115", "done", "attack 2116 with C-189")
    player = visit(seat)
    assert "Turn: 1 of 11" in player.text("#tracks")
    player.press("Score")
    assert all(words in player.text("#panels") for words in ("Seoul", "Scenario: historical", "Open stacks"))
    player.press("Turn")
    assert (
        player.text(".sequence [aria-current]") == "Combat Phase"
        and "the last turn" in player.text(".schedule").lower()
    )
    assert player.page.locator(".sequence li").all_inner_texts()[6:8] == ["Movement Phase", "Combat Phase"]
    player.press("Charts")
    assert player.page.locator("#panels table.chart:visible tbody tr").count() == 6

    player.press("Map")
    assert "Combat factor" in player.text("#panels")
    player.press("UN zones of control")
    zone = player.game.state.ask("zone(un)").value
    assert player.page.get_attribute(".overlay .area", "d").count("M") == len(zone)

    player.press("Log")
    assert player.text(".log h3") == "Turn 1" and "MOVEMENT PHASE" in player.text(".log h4")
    player.page.locator(".log li", has_text="rolls").get_by_text("why?").click()
    player.settle()
    player.page.locator("#answer .chip:visible").first.click()
    player.settle()
    assert player.text("article h3").startswith(player.text("#answer .chip:visible"))

    player.press("Log")
    player.page.get_by_label("Whole map").click()
    player.press("C-189 moves from 2014 to 2115.", ".log")
    assert player.text("#story output").startswith("After 1 of") and player.count("#decision [data-choice]") == 0
    player.page.get_by_label("Previous position").click()
    player.settle()
    assert player.place_of("C-189") == "2014"
    player.press("Return to the present")
    assert player.place_of("C-189") == "2115"


def test_a_typed_question_is_completed_and_each_line_of_a_card_leads_on(site, visit):
    player = visit(site.create("ebb-and-flow").here)
    box = player.page.get_by_label("Ask the referee")
    box.fill("move C-189 to 21")
    expect(player.page.locator('#completions [value="move C-189 to 2115"]')).to_be_attached()
    box.fill("C-189")
    box.press("Enter")
    player.settle()
    player.page.locator("#answer li", has_text="In supply").get_by_text("why?").first.click()
    player.settle()
    assert "C-189 is in supply" in player.text("#answer") and player.count(".lights .line") == 1
    player.page.get_by_label("Back", exact=True).click()
    assert player.text("#answer h2").startswith("C-189")


def test_the_odds_of_an_attack_can_be_asked_for_while_moving(site, visit):
    player = visit(site.create("ebb-and-flow").here)
    player.page.get_by_label("Ask the referee").fill("attack 2116 with C-189")
    player.press("Ask")
    assert "If it were the Combat Phase now" in player.text("#answer")
    player.press("Odds")
    assert "6 against 6" in player.text("#answer") and player.count("#answer .chances") == 1


def test_a_saved_variant_is_offered_or_its_faults_are_shown(small_game, visit, write):
    rule = 'variant "Mine" of "skirmish"\nrule M "Slow going."\n    add {} to cost\n'
    write("mine.kw", rule.format(0))
    player = visit(small_game(variants=["mine.kw"]).here)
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


def test_names_and_statements_that_hold_html_stay_text(small_game, visit, write):
    write("names.csv", f"hex,name\n0101,{HOSTILE}\n")
    write("more.csv", "id,side,strength,start\n<b>x<b>'&,red,1,0104\n")
    write(
        "hostile.kw",
        f"""
        variant "{HOSTILE}" of "skirmish"
        scenario odd "{HOSTILE}"
        box pit "{HOSTILE}"
        extend board from "names.csv"
            name: text = ""
        extend piece unit from "more.csv"
        show unit as "{HOSTILE}" with badge "{HOSTILE}"
        show hex as "{HOSTILE}" with symbol dot when hex is woods
        define edge reads "{HOSTILE}" = 0101 to 0104
        describe game: track "{HOSTILE}"
        describe move: log "{HOSTILE}"
        rule H "{HOSTILE}"
            forbid move when unit is Baker
            before game
                phase "{HOSTILE}": red may move
        """,
    )
    player = visit(small_game(variants=["hostile.kw"]).here)
    player.take_any_action()
    player.click_hex(player.place_of("Baker"), button="right")
    for selector in ("#title", "#tracks", "#story", "#answer", "#inspector", ".ground", ".stacks"):
        assert HOSTILE in player.page.text_content(selector), selector
    for tab in ("Log", "Score", "Turn", "Boxes", "Map"):
        player.press(tab, "#tabs")
        assert HOSTILE in player.page.text_content("[role=tabpanel]:visible"), tab
    assert "<b>x<b>'&" in player.page.text_content(".stacks")
    assert player.count("img, body script, #map b") == 0


def test_the_lit_column_of_a_wide_table_is_in_sight(site, visit):
    shutil.copytree(ROOT / "examples" / "three-bridges", site.folder / "three-bridges")
    seat = site.create("three-bridges").here
    site.edit(seat, "place Line-1 in 0709", "place Militia in 0809", "begin at combat_phase when side is empire")
    player = visit(seat)
    player.click_piece("Line-1")
    assert player.is_in_sight("#battle thead .lit")


def test_a_hand_shows_the_text_of_its_cards_and_the_enemys_does_not(site, visit):
    shutil.copytree(ROOT / "examples" / "crown-and-commons", site.folder / "crown")
    seat = site.create("crown", dice="manual").here
    site.act(seat, *(f"draw {card}" for card in ("Plague", "Muster", "Foray", "Storm", "Levy", "Campaign")))
    player = visit(seat, size=(390, 760))
    assert "the enemy discards a card at random" in player.text('#decision [data-piece="Plague"]')
    assert "worth 2 operations" in player.text('#decision [data-piece="Muster"]')
    player.page.locator('#decision [data-piece="Plague"]').click()
    player.press("Play Plague as event", "#decision")
    assert "the enemy discards a card at random" in player.text("#decision .printed")
    player.press("Boxes")
    assert player.count("[data-box=hands] .worded") == 3 and "two columns" not in player.page.content()


def test_a_picked_unit_shows_on_top_of_its_stack(site, visit):
    player = visit(site.create("ebb-and-flow").here)
    player.click_piece("C-79")  # It lies under C-59.
    assert "C-79" in player.page.locator(".lifted").text_content()
    player.press("Cancel")
    assert player.count(".lifted > g") == 0


def test_a_unit_that_is_not_yet_in_play_is_offered_with_its_figures(site, visit):
    player = visit(site.create("drive-on-pyongyang").here)
    assert "Attack factor 7, Defense factor 7, Movement factor 9" in player.text('#decision [data-piece="UK-1-Arm"]')
