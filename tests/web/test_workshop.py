"""The workshop, by clicks and keys alone."""

import re
import shutil

import pytest
from playwright.sync_api import expect
from support import SKIRMISH, flat

import kwdsl

PASTE = """text => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


@pytest.fixture
def guessed(site):
    """The small game, with its counters and its table marked as reconstructed."""
    file = shutil.copytree(SKIRMISH, site.folder / "skirmish") / "game.kw"
    text = file.read_text().replace('"units.csv"', '"units.csv", reconstructed')
    file.write_text(text.replace("results rounding down", "results rounding down, reconstructed"))


@pytest.fixture
def host(site, guessed, visit):
    """At the start page, with the small game picked."""
    return visit(as_host="play=skirmish")


def click(host, name, role="button"):
    host.page.get_by_role(role, name=name, exact=True).first.click()


def cell(host, key, column):
    return host.page.locator(".sheet tbody tr").filter(has_text=key).locator("td").nth(column)


def saved(host):
    expect(host.page.locator(".saving")).to_have_text("Saved")


def play_this(host):
    click(host, "Play this")
    host.page.get_by_role("radio", name="Someone at this screen").check()


def test_an_owner_corrects_a_counter_and_a_table_and_a_game_uses_them(site, host):
    page = host.page
    expect(page.locator(".sources")).to_contain_text("Reconstructed: counter values and some tables")
    click(host, "Make a variant")
    page.get_by_label("Name").fill("<b>Mine</b>")
    click(host, "Make it")
    click(host, "Counters", "tab")
    expect(page.locator("h1")).to_have_text("<b>Mine</b>")
    expect(page.locator(".about")).to_contain_text("12 values still reconstructed")
    cell(host, "Able", 1).click()
    page.keyboard.type("7\n")
    expect(page.locator(".thumb").first).to_contain_text("7")
    page.keyboard.press("Space")
    expect(cell(host, "Baker", 1)).to_have_attribute("data-state", "checked")
    saved(host)
    sheet = site.folder / "b-mine-b" / "corrections-unit-piece.csv"
    assert sheet.read_text("utf-8-sig") == "id,strength\nAble,7\nBaker,2\n"
    page.keyboard.press("Control+a")
    click(host, "Mark as checked")
    click(host, "Tables", "tab")
    cell(host, "1-2", 2).click()
    page.keyboard.type("routed\n")
    page.locator(".sheet th").first.click()
    click(host, "Mark as checked")
    expect(page.locator(".about")).to_contain_text("Every value is checked")

    play_this(host)
    expect(page.locator(".plan")).to_contain_text("With <b>Mine</b>.")
    expect(page.locator(".sources")).to_be_empty()
    click(host, "Play")
    host.settle()
    host.click_hex("0102", button="right")
    assert "reconstructed" not in host.text("#answer")
    assert (why := host.game.why("Able.strength")).value == 7 and "reconstructed" not in flat(why)
    assert host.game.book.charts()[0].rows[1] == ("1-2", "repulsed", "repulsed", "routed")


def test_pasting_undoing_and_a_refused_cell(site, guessed, workshop):
    host = workshop("counters", base="skirmish")
    page, strengths = host.page, host.page.locator(".sheet td:nth-of-type(2)")
    cell(host, "Baker", 1).click()
    page.evaluate(PASTE, "4\t0101\r\n5\t0501\r\n")
    expect(strengths).to_have_text(["3", "4", "5", "3"])
    page.evaluate(PASTE, "Strength\tID\tside\tstart\n9\tzebra\t\t\n1\t=<i>x\tRED\t0104\n")
    expect(strengths).to_have_text(["3", "4", "5", "9", "1"])
    saved(host)
    assert "\n'=<i>x," in (site.folder / "mine" / "corrections-unit-piece.csv").read_text("utf-8-sig")
    assert (host.count(".sheet i"), "=<i>x" in host.text(".sheet")) == (0, True)
    page.keyboard.press("Control+z")
    click(host, "Undo")
    expect(strengths).to_have_text(["3", "2", "1", "3"])
    click(host, "Redo")
    expect(strengths).to_have_text(["3", "4", "5", "3"])
    click(host, "Remove Baker")
    expect(page.locator(".sheet tr.removed")).to_contain_text("Baker")
    click(host, "Put back Baker")
    expect(page.locator(".sheet tr.removed")).to_have_count(0)
    cell(host, "Baker", 1).click()
    page.keyboard.type("many\n")
    expect(page.locator(".trouble")).to_contain_text("many is not a number")
    expect(strengths).to_have_text(["3", "4", "5", "3"])
    assert "400" in host.errors.pop()


def test_a_newcomer_goes_from_a_refusal_to_a_rule_that_allows_the_move(site, host):
    page = host.page
    page.get_by_role("radio", name="Someone at this screen").check()
    click(host, "Play")
    host.settle()
    first = host.seat
    host.click_piece("Able")
    host.click_hex("0401")
    assert "Not allowed" in host.text("#answer")
    page.get_by_label("Change this: rule 4 move").first.click()
    click(host, "Open the workshop")
    figures = page.locator(".figures li")
    figures.filter(has_text="within").get_by_role("textbox").fill("8")
    expect(page.get_by_label("Changes")).to_contain_text("4 move is changed")
    click(host, "Try it")
    expect(page.locator("#answer h2")).to_have_text("✓ Allowed")
    host.settle()
    host.press("Do it…", "#answer")
    host.confirm()
    assert (host.place_of("Able"), site.game(first).actions) == ("0401", ())
    click(host, "Workshop")
    expect(page.get_by_role("textbox", name="The file's text")).to_have_value(
        (site.folder / "house-rules" / "variant.kw").read_text()
    )


def test_a_seat_is_offered_no_way_in(small_game, visit):
    player = visit(small_game(players={"blue": "link"}).sides["red"])
    player.click_piece("Able")
    player.click_hex("0401")
    assert "Not allowed" in player.text("#answer")
    assert "Change this" not in player.text("#answer")


def test_a_fault_shows_at_its_line_and_text_outlasts_a_change_on_disk(site, guessed, workshop):
    host = workshop("rules", base="skirmish")
    page, file = host.page, site.folder / "mine" / "variant.kw"
    page.get_by_role("textbox", name="The file's text").click()
    page.keyboard.type('rule H1 "Mud."\nadd 1 to cots')
    expect(page.locator(".behind > div").nth(2)).to_have_attribute("data-severity", "error")
    expect(page.locator(".problems")).to_contain_text("Did you mean cost?")
    file.write_text('variant "Theirs" of "../skirmish"\n')
    page.keyboard.type(" # mine")
    click(host, "Read the files again")
    expect(page.locator(".rescued")).to_contain_text("add 1 to cots # mine")
    expect(page.locator("h1")).to_have_text("Theirs")
    assert (file.read_text(), "409" in host.errors.pop()) == ('variant "Theirs" of "../skirmish"\n', True)


def test_a_scenario_goes_from_the_board_to_the_start_page(site, guessed, workshop):
    host = workshop("scenarios", base="skirmish")
    page = host.page
    click(host, "New scenario…")
    click(host, "Open the board")
    page.wait_for_selector(".analysing")
    host.settle()
    host.click_hex("0102", button="right")
    host.press("Pick it up")
    host.click_hex("0302")
    click(host, "Save as a scenario")
    page.get_by_label("Title").fill("Over the Stream")
    click(host, "Save it")
    page.get_by_label("Last turn").fill("3")
    click(host, "Add a reinforcement")
    page.get_by_label("Counter", exact=True).fill("Baker")
    play_this(host)
    expect(page.get_by_role("radio", name="Over the Stream")).to_be_checked()
    click(host, "Play")
    host.settle()
    assert (host.place_of("Able"), host.game.why("last_turn").value) == ("0302", 3)
    state = kwdsl.load(site.folder / "mine").start("Over-the-Stream")
    assert state.why("Baker.hex").value is None
    while state.why("turn").value == 1:
        state = state.apply("done")
    assert state.why("Baker.hex").value == "0103"


def test_a_rules_sentence_follows_its_figures_or_is_said_not_to(site, guessed, workshop):
    page = (host := workshop("rules", "new_game", columns=6, rows=6)).page
    reworded = "async ([url, ...given]) => (await import(url)).reworded(...given)"
    url = page.evaluate("performance.getEntriesByType('resource').find(one => one.name.endsWith('/page.js')).name")
    url = url.rsplit("/", 2)[0] + "/workshop/rules/figures.js"
    for sentence, before, after, wanted, stale in [
        ("Three may stack, in 1930.", "3", "4", "Four may stack, in 1930.", []),
        ("It costs 2, or 3 by night.", "2 3", "3 2.5", "It costs 3, or 2.5 by night.", []),
        ("It has six.", "6", "30", "It has 30.", []),
        ("It has two of two.", "2", "3", "It has two of two.", ["2"]),
        ("Either moves 4.", "4 4", "4 5", "Either moves 4.", ["4"]),
        ("It is doubled.", "2", "3", "It is doubled.", ["2"]),
    ]:
        given = [url, sentence, before.split(), after.split()]
        assert page.evaluate(reworded, given) == {"sentence": wanted, "stale": stale}
    page.get_by_placeholder("Its number, or words").fill("eight turns")
    page.keyboard.press("Enter")
    page.locator(".found li", has_text="There are eight turns").get_by_role("button").click()
    page.get_by_label("Figure 1").fill("12")
    expect(page.locator(".says input")).to_have_value(re.compile("^There are twelve turns"))
    saved(host)
    [file] = site.folder.glob("m*/game.kw")
    assert 'rule 2 "There are twelve turns.' in file.read_text()
