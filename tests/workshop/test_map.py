"""The Map tab's calls, on a small game of its own whose map is marked as reconstructed."""

import base64

import pytest

from kwdsl import Game
from kwdsl.api.rulebook import rules_of
from kwdsl.service import Refusal
from kwdsl.service.lobby.previews import reconstructed

GAME = """game "Guessed"
sides red, blue
rule 1 "The map."
    kind terrain: clear, woods, sea
    kind border: river, road
    kind site: port, mine
    board of flat hexes, even columns lower labelled "xxyy" from "hexes.csv", reconstructed
        terrain: terrain = clear
        name: text = ""
        sites: set of site = {}
        height: number = 0
        coastal: truth = no
    hexsides of border from "hexsides.csv", reconstructed
    warn of islands in (each hex where hex is not sea)
    action pass
    sequence
        phase "Only": red may pass repeatedly
"""
HEXES = "hex,terrain,name,sites,height,coastal\n0101,woods,Ash,port,2,yes\n0102,,,,,\n0201,,,,,\n0202,,,,,\n0103,,,,,\n"
PNG = b"\x89PNG\r\n\x1a\nnot decoded here"


@pytest.fixture
def mine(shop, desk_of):
    (base := shop.folder / "guessed").mkdir()
    for name, text in {
        "game.kw": GAME,
        "hexes.csv": HEXES,
        "hexsides.csv": "hex_a,hex_b,features\n0101,0102,river",
    }.items():
        (base / name).write_text(text)
    return desk_of("new_variant", title="Mine", base="guessed")


def paint(desk, labels, checked=False, hexsides=(), **values):
    data = desk.ask("open_map")
    old = {label: {one.name: one.values[data.labels.index(label)] for one in data.attributes} for label in labels}
    hexes = {label: {"values": old[label] | values, "checked": checked} for label in labels}
    desk.save("paint_map", hexes=hexes, hexsides=list(hexsides))


def lines(desk, name):
    return (desk.folder / name).read_text(encoding="utf-8-sig").splitlines()


def why(desk, question):
    return str(Game.new(desk.book(), seed=1).state.why(question))


def test_only_the_corrections_are_written_and_painting_back_removes_them(mine):
    paint(mine, ["0102"], terrain="woods", hexsides=[("0101", "0102", "road"), ("0102", "0201", "river")])
    paint(mine, ["0101"], name="", sites="", height="3/2", coastal="no")
    assert lines(mine, "map-changes.csv") == [
        "hex,terrain,name,sites,height,coastal",
        "'0102,woods",
        "'0101,,-,-,'3/2,no",
    ]
    assert lines(mine, "map-hexsides.csv") == ["hex_a,hex_b,features", "'0101,'0102,'+road -river", "'0102,'0201,river"]
    data = mine.ask("open_map")
    assert [one.values[0] for one in data.attributes] == ["woods", "", "", "3/2", "no"]
    assert (data.hexsides, data.changed) == ([(0, 1, "road"), (1, 3, "river")], [0, 1])
    assert [one for one in mine.ask("check").findings if one.own_file] == []

    paint(mine, ["0102"], terrain="clear", hexsides=[("0102", "0101", "river"), ("0102", "0201", "")])
    assert (len(lines(mine, "map-changes.csv")), len(lines(mine, "map-hexsides.csv"))) == (2, 1)


def test_what_is_checked_is_no_longer_reconstructed_and_nothing_else_is_promoted(mine):
    paint(mine, ["0102"], name="Elm")
    assert "reconstructed" in why(mine, "0102.terrain") and "reconstructed" not in why(mine, "0102.name")
    paint(mine, ["0101"], checked=True, hexsides=[("0101", "0102", "river")])
    assert "reconstructed" not in why(mine, "0101.terrain") + why(mine, "river between 0101 and 0102")
    assert (mine.ask("open_map").reconstructed, reconstructed(mine.book())) == ([1, 2, 3, 4], ["map"])

    paint(mine, ["0102", "0103", "0201", "0202"], checked=True)
    assert (mine.ask("open_map").reconstructed, reconstructed(mine.book())) == ([], [])
    assert mine.ask("open_map").attributes[1].values == ["Ash", "Elm", "", "", ""]
    paint(mine, ["0101"], hexsides=[("0101", "0102", "river")])
    assert "reconstructed" in why(mine, "0101.terrain")


def test_comments_and_other_rows_stay_and_a_stale_sheet_is_not_overwritten(mine):
    paint(mine, ["0102"], terrain="woods")
    (mine.folder / "map-changes.csv").write_text("# From the errata\nhex;terrain\n102;woods\n202;woods\n")
    with pytest.raises(Refusal, match="changed on disk"):
        paint(mine, ["0102"], terrain="sea")
    mine.reopen()
    paint(mine, ["0102"], name="=1+1")
    assert lines(mine, "map-changes.csv") == ["# From the errata", "hex;terrain;name", "102;woods;'=1+1", "202;woods"]


@pytest.mark.parametrize(
    ("values", "message"),
    [({"terrain": "lava"}, "lava is not"), ({"height": "x"}, "not a number"), ({"up": "1"}, "no 'up'")],
)
def test_a_bad_value_is_refused_and_nothing_is_written(mine, values, message):
    with pytest.raises(Refusal, match=message):
        paint(mine, ["0102"], **values)
    assert [path.name for path in mine.folder.iterdir()] == ["variant.kw"]


def test_painting_that_a_later_clause_would_undo_is_refused(mine):
    paint(mine, ["0102"], terrain="woods")
    with (mine.folder / "variant.kw").open("a") as file:
        file.write('rule Z "Later."\n    extend board\n        | hex | terrain |\n        | 0202 | woods |\n')
    mine.reopen()
    with pytest.raises(Refusal, match="A later clause sets the terrain of 0202"):
        paint(mine, ["0202"], terrain="sea")


def test_a_warning_has_its_place_and_can_be_accepted(mine):
    paint(mine, ["0102", "0202"], terrain="sea")
    assert [one.hexes for one in mine.ask("check").findings] == [["0103"]]
    mine.save("accept_warning", hex="0103")
    assert mine.ask("check").findings == []


def test_new_words_and_names_are_declared_where_the_game_has_none(shop, desk_of):
    (shop.folder / "bare.kw").write_text(
        'game "Bare"\nsides red, blue\nrule 1 "All."\n    kind terrain: clear\n'
        '    board of squares labelled "Ay" sized 3 by 3\n        terrain: terrain = clear\n'
        '    sequence\n        phase "Only": red wins\n'
    )
    desk = desk_of("open_project", project="bare.kw")
    desk.save("add_map_word", title="Light woods", attribute="terrain")
    desk.save("add_map_word", title="Old way", course="through hexes")
    paint(desk, ["A1"], terrain="light_woods", name="Ash", hexsides=[("A1", "B2", "old_way")])
    paint(desk, ["A2"], name="Elm")
    program, data = rules_of(desk.book()).program, desk.ask("open_map")
    assert [program.attributes[key].values[0] for key in ("hex.terrain", "hex.name")] == ["light_woods", "Ash"]
    assert program.board.between("old_way", 0, 4) and "link" in data.features[0].traits
    for title, message in (("light  woods", "already"), ("3", "letter")):
        with pytest.raises(Refusal, match=message):
            desk.save("add_map_word", title=title, attribute="terrain")


def test_the_picture_reaches_a_seat_only_if_it_is_shared_and_never_a_record(shop, mine):
    with pytest.raises(Refusal, match="not a PNG"):
        shop.call("set_map_image", {"project": mine.id, "seen": {}}, b"<svg/>")
    for image in (b"GIF89a old", PNG):
        mine.seen |= shop.call("set_map_image", {"project": mine.id, "seen": mine.seen}, image).stamps
    assert (mine.ask("map_image").data, (mine.folder / "map-picture.gif.bak").read_bytes()) == (PNG, b"GIF89a old")
    centres, service = {"0101": [10, 10], "0202": [58, 93]}, shop.service
    mine.save("fit_map_picture", fit={"centres": centres})
    seats = service.call("create", {"key": service.store.key, "game": "guessed", "variants": [mine.id]})

    def sent(**more):
        return base64.b64decode(service.call("printed_map", {"seat": seats.referee, "image": True, **more}).image)

    assert (sent(), sent(key="wrong"), sent(key=service.store.key)) == (b"", b"", PNG)
    mine.save("fit_map_picture", fit={"centres": centres, "shared": True})
    assert sent() == PNG
    assert "picture" not in service.call("record", {"seat": seats.referee}).text

    (mine.folder / "map-picture.toml").write_text("shared = maybe")
    assert sent() == b""
    with pytest.raises(Refusal, match="map-picture.toml cannot be read"):
        mine.ask("map_picture")


def test_a_new_map_is_numbered_as_asked(desk_of):
    numbering = {"layout": "pointy hexes, odd rows right", "labels": "Ay", "rows_run_north": True, "first_column": 25}
    desk = desk_of("new_game", title="Lettered", columns=4, rows=4, numbering=numbering)
    data = desk.ask("open_map")
    at = dict(zip(data.labels, data.centres, strict=True))
    assert sorted(at) == [f"{column}{row}" for column in ("AA", "BB", "Y", "Z") for row in range(1, 5)]
    assert at["Y2"][1] < at["Y1"][1] and at["Y2"][0] < at["Y1"][0] < at["Z2"][0]
    assert desk.ask("check").findings == []
    with pytest.raises(Refusal, match="past 99"):
        desk_of("new_game", title="Wide", columns=20, numbering={"first_column": 90})
