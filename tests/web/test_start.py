"""The start page: new games and saved ones."""

import re
import shutil

import pytest
from calling import call
from playwright.sync_api import expect
from support import SKIRMISH

import kwdsl

expect.set_options(timeout=120_000)
HOSTILE = "<img src=x onerror=alert(1)></text><script>alert(2)</script>&amp;"
DUSK = """
    variant "Dusk" of "skirmish"
    scenario noon by default "By day."
    scenario evening "As the light fails."
    option light: dim, dark "How far one sees."
"""
FOG = """
    variant "Fog" of "skirmish"
    rule F "Each side's strengths are its secret."
        hide strength of unit from enemy(unit.side)
"""


@pytest.fixture(autouse=True)
def only_the_small_game(site, small_game):
    """Offering no other spares compiling and drawing the bundled ones."""
    site.service.rulebooks._bundled = {}


@pytest.fixture
def start(visit):
    def opened(**more):
        host = visit(**more)
        expect(host.page.get_by_role("button", name="Play")).to_be_enabled()
        return host

    return opened


def tick(page, *labels):
    for label in labels:
        page.get_by_label(label, exact=True).check()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def entered(site, host):
    """The game at whose table the page has arrived, and its seating."""
    expect(host.page).to_have_url(re.compile("#seat="))
    version = site.service.store.find(re.search(r"#seat=([\w-]+)", host.page.url)[1]).current()
    return version.game, version.seating


def forgive(host, status):
    """The browser logs each refusal as an error."""
    assert host.errors and all(str(status) in error for error in host.errors)
    host.errors.clear()


def test_two_seats_play_a_whole_game_from_the_start_page(start, visit, write):
    write("fog.kw", FOG)
    red = start()
    tick(red.page, "Fog", "A friend, by link")
    press(red.page, "Play")
    blue = visit(red.page.get_by_label("Link for Blue", exact=True).input_value().partition("#seat=")[2])
    red.press("Go to the table")
    assert "Waiting" in blue.text("#decision") and blue.count("#decision [data-choice]") == 0
    figures = '.stacks [data-piece="Able"] text:last-of-type'
    assert (red.page.text_content(figures), blue.page.text_content(figures)) == ("3", "")
    assert blue.count("button:visible:text('Download')") == 0

    while actor := red.game.state.actor:
        player = {"red": red, "blue": blue}[actor]
        expect(player.page.locator("#story output")).to_have_text(f"{len(red.game.actions)} played")
        player.settle()
        player.take_any_action()
    assert {"move", "attack"} <= {action.split()[0] for action in red.game.actions}
    for player in (red, blue):
        expect(player.page.locator("#decision")).to_contain_text(red.game.state.outcome.rule.statement)
    with blue.page.expect_download() as download:
        blue.press("Download")
    assert kwdsl.Game.open(download.value.path()).actions == red.game.actions


def test_play_starts_one_game_against_the_bot_and_tells_the_truth_about_it(site, start, write):
    doctrine = site.folder / "skirmish" / "doctrine.kw"
    write("taught.kw", f'variant "Taught" of "skirmish"\n{doctrine.read_text()}')
    doctrine.unlink()
    host = start()
    form = host.page.get_by_role("form")
    expect(form.locator(".cover svg").first).to_contain_text("Able")
    expect(form).to_contain_text("It searches ahead")
    tick(host.page, "Taught")
    expect(form).to_contain_text("It follows this game's doctrine")
    expect(form).not_to_contain_text("searches ahead")
    form.get_by_role("radio", name="Strong").check()
    expect(form).to_contain_text("against the strong bot")
    host.page.get_by_role("button", name="Play").dblclick()
    _, seating = entered(site, host)
    assert seating.players == {"red": "here", "blue": "bot"} and seating.here in host.page.url
    assert seating.strength == "strong"
    assert len(site.service.store.scan()) == 1


def test_choices_outlast_a_variant_and_a_look_at_another_game(site, start, write):
    write("fog.kw", FOG), write("dusk.kw", DUSK), shutil.copytree(SKIRMISH, site.folder / "twin")
    host = start()
    page = host.page
    tick(page, "Dusk", "Blue", "Someone at this screen", "Evening")
    page.get_by_text("Options").click()
    tick(page, "Long game", "Roll real dice")
    page.get_by_label("Light", exact=True).select_option("dark")
    page.get_by_label("Dusk").uncheck()
    expect(page.get_by_label("Evening")).to_have_count(0)
    tick(page, "Fog", "Dusk")
    for game in ("twin", "skirmish"):
        page.locator(f"[name=game][value={game}]").check()
    expect(page.get_by_role("status")).to_contain_text(
        "You play Blue, with every side at this screen. Scenario: Evening."
    )
    for label in ("Blue", "Someone at this screen", "Evening", "Long game", "Roll real dice"):
        expect(page.get_by_label(label, exact=True)).to_be_checked()
    press(page, "Play")
    game, seating = entered(site, host)
    assert (game.book.variants, game.scenario, game.dice) == (("Dusk", "Fog"), "evening", "manual")
    assert (game.options, set(seating.players.values())) == ({"long_game": True, "light": "dark"}, {"here"})


def test_a_late_description_does_not_replace_a_newer_one(start, write):
    write("dusk.kw", DUSK)
    page, held = start().page, []
    page.route(
        "**/describe", lambda route: held.append(route) if "dusk" in route.request.post_data else route.continue_()
    )
    tick(page, "Dusk")
    expect(page.get_by_role("button", name="Play")).to_be_disabled()
    page.get_by_label("Dusk").uncheck()
    expect(page.get_by_role("button", name="Play")).to_be_enabled()
    with page.expect_response("**/describe") as late:
        held[0].continue_()
    late.value.finished()
    tick(page, "Blue")
    expect(page.get_by_role("status")).to_have_text("You play Blue against the bot.")
    assert page.get_by_label("Evening").count() == 0


def test_a_variant_with_a_fault_says_where_and_can_be_mended(start, write):
    rule = 'variant "Mine" of "skirmish"\nrule M "Slow going."\n    add {} to cost\n'
    write("mine.kw", rule.format("mud"))
    host = start(size=(390, 844))
    tick(host.page, "Mine")
    expect(host.page.get_by_text("mine.kw:3:9")).to_be_in_viewport()
    expect(host.page.get_by_role("button", name="Play")).to_be_disabled()
    write("mine.kw", rule.format(1))
    press(host.page, "Try again")
    expect(host.page.get_by_role("button", name="Play")).to_be_enabled()
    assert host.page.evaluate("document.documentElement.scrollWidth") == 390
    forgive(host, 422)


def test_setting_up_a_position_opens_a_bare_map_for_analysis(site, start):
    host = start()
    with host.page.expect_navigation(url=re.compile("&analysis=1$")):
        press(host.page, "Set up a position")
    game, seating = entered(site, host)
    assert seating.referee in host.page.url and game.dice == "manual"
    assert [piece.place for piece in game.state.view("referee").pieces] == [None] * 4


def test_an_uploaded_record_is_listed_and_a_bad_one_is_refused(site, start, tmp_path):
    kwdsl.Game.new(kwdsl.load(SKIRMISH), seed=3).do("done").save(path := tmp_path / "mailed.txt")
    host = start()
    with host.page.expect_file_chooser() as chooser:
        press(host.page, "Upload a record")
    chooser.value.set_files({"name": "notes.json", "mimeType": "text/plain", "buffer": b"{}"})
    expect(host.page.get_by_text("This is not a game record")).to_be_in_viewport()
    forgive(host, 422)
    host.page.locator(".saved input[type=file]").set_input_files(path)
    press(host.page, "Close")
    press(host.page, "Open: skirmish-1")
    assert entered(site, host)[0].actions == ("done",)


def test_saved_games_are_told_apart_and_searched(site, start, write):
    write("dusk.kw", DUSK)
    for _ in range(5):
        site.create("skirmish")
    site.create("skirmish", variants=["dusk.kw"], scenario="evening", players={"blue": "link"})
    played = site.create("skirmish", players={"red": "bot", "blue": "bot"})
    while site.game(played.referee).state.actor:
        site.service.bots.move_all()
    result = {"red": "Red won", "blue": "Blue won", None: "a draw"}[site.game(played.referee).state.outcome.winner]
    (site.folder / "skirmish-1.json").write_text((site.folder / "skirmish-1.json").read_text()[:-99])
    host = start()
    rows = host.page.get_by_role("listitem")
    expect(rows.filter(has_text="skirmish-7")).to_contain_text(result)
    expect(rows.filter(has_text="skirmish-1")).to_contain_text("cut short")
    expect(host.page.get_by_text("Reading the record")).to_have_count(0)
    host.page.get_by_label("Find a game").fill("dusk")
    for words in ("Skirmish with Dusk · Evening", "Turn 1 · Red to act", "Red: at this screen · Blue: by link"):
        expect(rows).to_contain_text(words)
    assert rows.locator("time").inner_text()
    forgive(host, 422)


def test_a_game_is_renamed_deleted_and_brought_back_from_the_keyboard(site, start, visit):
    seats = site.create("skirmish", players={"blue": "link"})
    blue, host = visit(seats.sides["blue"]), start()
    page, keys = host.page, host.page.keyboard

    def records():
        return [path.name for path in site.folder.glob("*.json")]

    page.get_by_label("Rename: skirmish-1").press("Enter")
    keys.type("../out\n")
    expect(page.get_by_role("dialog")).to_contain_text("cannot hold")
    forgive(host, 400)
    page.get_by_label("New name").fill("Ann & me")
    keys.press("Enter")
    expect(page.get_by_label("Rename: Ann & me")).to_be_focused()
    assert records() == ["Ann & me.json"]

    for key in ("Tab", "Enter", "Enter"):  # The second Enter is a slip, and keeps the game.
        keys.press(key)
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert records() == ["Ann & me.json"]
    for key in ("Enter", "Tab", "Enter"):
        keys.press(key)
    expect(page.get_by_label("Undo: Ann & me")).to_be_focused()
    expect(blue.page.locator("body")).to_contain_text("not a seat")
    assert records() == []
    keys.press("Enter")
    expect(page.get_by_label("Open: Ann & me")).to_be_focused()
    assert call(site.service, "view", seat=seats.sides["blue"]).name == "Ann & me.json"
    forgive(blue, 403)


def test_without_the_hosts_key_only_this_browsers_games_are_listed(site, start):
    site.create("skirmish")
    page = start().page
    page.evaluate("localStorage.removeItem('key')")
    page.reload()
    tick(page, "A friend, by link")
    press(page, "Play")
    press(page, "Close")
    row = page.get_by_role("listitem")
    expect(row).to_contain_text("skirmish-2")
    expect(row).to_contain_text("Red to act")
    assert row.get_by_role("button").all_inner_texts() == ["Open", "Seats", "Download"]


def test_words_that_hold_html_stay_text(site, start, write):
    write(
        "hostile.kw",
        f"""
        variant "{HOSTILE}" of "skirmish"
        scenario odd "{HOSTILE}"
        option odder "{HOSTILE}"
        show unit as "Marked" with badge "{HOSTILE}"
        describe game: about "{HOSTILE}"
        """,
    )
    site.create("skirmish", variants=["hostile.kw"])
    page = start().page
    tick(page, HOSTILE)
    for selector in (".variants small", ".options", ".cover .picture", ".plan", ".saved li"):
        expect(page.locator(selector)).to_contain_text(HOSTILE)
    press(page, "Seats: skirmish-1")
    expect(page.get_by_role("dialog")).to_contain_text(HOSTILE)
    assert page.locator("img[src=x], body script").count() == 0
