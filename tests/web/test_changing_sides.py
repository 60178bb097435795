"""The table follows a player to another side."""

from playwright.sync_api import expect
from support import SKIRMISH

import kwdsl

AUCTION = f"""variant "Auction" of "{SKIRMISH.as_posix()}"
rule H1 "The players bid for Red."
    kind player: ann "Ann", bob "Bob"
    use common/bidding with prize = red, highest_bid = 3
"""


def test_the_winning_bidder_moves_the_side_that_was_bid_for(site, visit, write):
    game = kwdsl.Game.new(kwdsl.load(write("rules/auction.kw", AUCTION)))
    seats = site.service.store.add(game, {"red": "link", "blue": "link"}, None).current().seating.sides
    ann, bob = visit(seats["red"]), visit(seats["blue"])
    expect(bob.page.get_by_text("You: Bob as Blue")).to_be_visible()
    site.act(seats["red"], "bid 1")
    site.act(seats["blue"], "bid 2")
    expect(bob.page.get_by_text("You: Bob as Red")).to_be_visible()
    expect(ann.page.get_by_text("You: Ann as Blue")).to_be_visible()
    expect(ann.page.get_by_text("Waiting for Red")).to_be_visible()
    expect(bob.page.locator(".acting")).to_be_visible()
