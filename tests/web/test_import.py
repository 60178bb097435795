"""Importing a VASSAL module by clicks."""

from playwright.sync_api import expect
from vmods import PICTURE, board, grid, vmod

from kwdsl.picture.printed import read_fit, read_image

MODULE = vmod(board(grid(stagger=False)), board(grid(True, hOff=41), name="<i>Inset</i>"))


def choose(page, label, data):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=label).click()
    chooser.value.set_files({"name": "hill.vmod", "mimeType": "application/octet-stream", "buffer": data})


def test_a_module_becomes_a_game_on_its_picture(site, visit):
    host = visit()
    page = host.page
    choose(page, "Import VASSAL", b"Something else")
    expect(page.get_by_role("dialog")).to_contain_text("is not a ZIP archive")
    host.errors.clear()  # The browser logs each refusal.
    page.get_by_role("button", name="Close").click()

    choose(page, "Import VASSAL", MODULE)
    expect(page.get_by_role("dialog", name="Import a module")).to_contain_text("A module holds no terrain")
    page.get_by_label("Board").select_option(label="<i>Inset</i> (36 hexes)")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("dialog", name="Imported")).to_contain_text("36 clear hexes from 4101")
    page.get_by_role("button", name="Go to the map").click()
    expect(page.get_by_role("heading", name="Hill <60>")).to_be_visible()
    assert read_image(site.folder / "hill-60") == PICTURE and read_fit(site.folder / "hill-60").centres["4101"] == [
        30,
        30,
    ]


def test_a_modules_picture_goes_under_a_projects_map(site, workshop):
    page = workshop("map", "new_game", columns=5, rows=4).page
    choose(page, "Choose a picture…", MODULE)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("dialog", name="Imported")).to_contain_text("It shows 20 of the map's 20 hexes")
    page.get_by_role("button", name="Go to the map").click()
    page.get_by_role("button", name="Remove the mark on 0101").click()
    expect(page.get_by_role("button", name="Remove the mark on 0101")).to_be_hidden()
    expect(page.locator(".saving")).to_have_text("Saved")
    assert read_fit(site.folder / "mine").centres == {"0104": [30, 210], "0501": [238, 30], "0504": [238, 210]}
