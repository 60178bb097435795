"""The workshop's Print tab, and what Chromium makes of its pages."""

import re

from playwright.sync_api import expect


def test_the_print_tab_shows_true_sizes_and_its_file_prints_a_sheet_to_a_page(workshop, browser, tmp_path):
    page = workshop("print", "new_game", columns=12, rows=8).page
    frame = page.frame_locator("iframe")
    frame.get_by_role("link", name="5. Combat").click()
    expect(frame.get_by_role("heading", name="5. Combat")).to_be_in_viewport()
    frame.get_by_label("Map (").check()
    page.get_by_label("Paper").select_option("a4")
    page.get_by_label("Counter size").select_option("19")
    expect(frame.get_by_text("for counters of 19 mm")).to_be_visible()
    page.get_by_role("tab", name="Rules").click()
    expect(page.locator("iframe")).to_have_count(0)
    page.get_by_role("tab", name="Print").click()
    frame.get_by_label("Counters (").check()
    expect(frame.get_by_role("heading", name="5. Combat")).to_be_hidden()
    assert abs(frame.locator('.counters rect[width="19"]').first.bounding_box()["width"] - 19 / 25.4 * 96) < 0.1

    with page.expect_download() as download:
        page.get_by_role("button", name="Save as a file").click()
    saved = browser.new_page()
    saved.set_content(download.value.path().read_text(encoding="utf-8"))
    for part in ("map", "counters"):
        saved.check(f"#print-{part}")
        pdf = saved.pdf(prefer_css_page_size=True)
        assert len(re.findall(rb"/Type /Page\b", pdf)) == saved.locator(f".{part} .sheet").count() > 1
    saved.close()
