"""Maps of points and areas at the table."""

import pytest

GAME = """game "Towns"
sides red, blue

rule 1 "An army marches two links, and takes what it enters."
    kind way: road, river
    board of {}
        | hex         | column | row |
        | York        | 3      | 0   |
        | Hull        | 6      | 1   |
        | King's Lynn | 7      | 4   |
        | Oxford      | 2      | 4   |
        | London      | 5      | 7   |
    links of way
        | through                   | features |
        | Hull York Oxford London   | road     |
        | Hull, King's Lynn, London | river    |
    piece unit
        side: side
        start: hex
        | id     | side | start  |
        | Rupert | red  | York   |
        | Essex  | blue | London |
    state hex.control: side
    route march(unit) from unit.hex within 2
    action move(unit, path: path along march(unit)) reads "move {{unit}} to {{path}}": move unit along path
    forbid move when unit.side is not actor or unit did move this phase
    after unit enters hex: set hex.control to unit.side
    sequence
        for unit in units: move unit to unit.start
        for side in sides: phase "Movement": side may move repeatedly
"""


@pytest.mark.parametrize("shape", ["points", "areas"])
def test_a_piece_is_moved_along_links_by_clicks(site, visit, shape):
    (site.folder / "towns.kw").write_text(GAME.format(shape), encoding="utf-8")
    player = visit(site.create("towns.kw").here)
    assert player.count(".costs [data-place]") == 4  # The only piece that can move is picked already.
    player.click_hex("Kings_Lynn")
    assert player.count(".line") > 0
    player.click_hex("Kings_Lynn")
    assert player.game.actions == ("move Rupert to Kings_Lynn",)
    assert player.place_of("Rupert") == "Kings_Lynn"
