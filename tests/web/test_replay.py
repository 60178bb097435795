"""What another player has done is replayed on the map, and stays marked."""

from playwright.sync_api import expect

NEVER = 600_000
"""A pace at which a replay waits for the test."""


def two_moves_and_an_attack(site, seats):
    site.edit(seats.referee, "place Able in 0201", "place Baker in 0104", "place Yoke in 0303")
    return lambda: site.act(seats.sides["red"], "move Able to 0302", "move Baker to 0103", "attack Yoke with Able")


def test_moves_are_shown_one_by_one_and_can_be_paused(site, small_game, visit):
    seats = small_game(players={"red": "link", "blue": "link"}, dice="manual")
    play = two_moves_and_an_attack(site, seats)
    blue = visit(seats.sides["blue"], pace=50)
    blue.page.evaluate("""() => { window.seen = []; const label = document.querySelector('#story output');
        new MutationObserver(() => seen.push(label.textContent)).observe(label, { childList: true }) }""")
    blue.press("Pause")
    play()
    site.act(seats.sides["red"], "roll 3")
    expect(blue.page.locator("#story output")).to_have_text("After 1 of 5")
    blue.page.wait_for_timeout(300)
    assert blue.place_of("Able") == "0201" and "0302" not in blue.text(".told")
    blue.press("Resume")
    expect(blue.page).to_have_title("● Your move: Skirmish")
    blue.settle()
    assert {f"After {count} of 5" for count in (2, 3, 4)} <= set(blue.page.evaluate("seen"))
    assert (blue.count(".trails .other"), blue.count(".scars .burst")) == (2, 1)
    assert blue.text("#battle [aria-current]") == "held"


def test_a_replay_can_be_skipped_and_seen_again(site, small_game, visit):
    seats = small_game(players={"red": "link", "blue": "link"}, dice="manual")
    play = two_moves_and_an_attack(site, seats)
    blue = visit(seats.sides["blue"], pace=NEVER)
    play()
    site.act(seats.sides["red"], "roll 3")
    expect(blue.page.locator("#story output")).to_have_text("After 1 of 5")
    assert blue.count("#decision [data-choice]") == 0
    blue.press("Skip")
    assert blue.place_of("Able") == "0302" and blue.count("#decision [data-choice]") > 0
    blue.press("Replay")
    assert blue.place_of("Able") != "0302" and "Replaying" in blue.text("#decision")


def test_a_bot_answers_and_the_log_tells_its_turn(small_game, visit):
    player = visit(small_game(players={"blue": "bot"}).here, pace=50)
    player.press("Log")
    player.choose("done")
    expect(player.page.locator("#tracks")).to_contain_text("Turn 2")
    expect(player.page).to_have_title("● Your move: Skirmish")
    assert "Yoke" in player.text(".log") and player.count(".trails .other") > 0


def test_a_hidden_tab_shows_that_its_turn_has_come(site, small_game, visit):
    seats = small_game(players={"red": "link", "blue": "link"})
    blue = visit(seats.sides["blue"])
    blue.page.clock.install()
    blue.page.reload()
    blue.settle()
    blue.page.evaluate("""() => { Object.defineProperty(document, 'hidden', { value: true });
        document.dispatchEvent(new Event('visibilitychange')) }""")
    assert blue.page.title() == "Skirmish"
    site.act(seats.sides["red"], "done")
    blue.page.clock.fast_forward(10_000)
    expect(blue.page).to_have_title("● Your move: Skirmish")
