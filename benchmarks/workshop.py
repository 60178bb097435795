"""Times painting on the largest map in the workshop, in Chromium against `kwdsl serve`'s own server.

python benchmarks/workshop.py [GAME]

A figure is the processor time that Chromium's page thread spends for one move of the pointer, with the frame that shows
it. Other programs hardly change that. To keep up at 60 frames a second it must be under 16 ms.
"""

import shutil
import sys
import tempfile
import threading
import time
from math import sin
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from kwdsl.service import Service
from kwdsl.web.server import Server, listen
from kwdsl.workshop import Workshop

MOVES, FRAME_MS = 60, 1000 / 60
FRAME = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"
PICTURE = """() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 3000, height: 4000 });
    const pen = canvas.getContext("2d");
    for (let at = 0; at < 4800; at++) {
        pen.fillStyle = `hsl(${(at * 47) % 360} 40% 70%)`;
        pen.fillRect((at % 60) * 50, Math.floor(at / 60) * 50, 50, 50);
    }
    return new Promise((resolve) => canvas.toBlob(async (blob) => resolve([...await blob.bytes()]), "image/png"));
}"""


def press(page: Page, *labels: str) -> None:
    for label in labels:
        page.get_by_role("button", name=label, exact=True).click()


def drag(page: Page, what: str, *, pans: bool = False) -> None:
    """A wavy stroke across the middle of the map, with a frame after every move."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(float(one["value"]) for one in metrics if one["name"] == "TaskDuration") * 1000

    page.mouse.move(650, 420)
    page.mouse.down(button="right" if pans else "left")
    page.evaluate(FRAME)
    costs = []
    for step in range(1, MOVES + 1):
        before = spent()
        page.mouse.move(650 + 5 * step, 420 + 120 * sin(step / 6))
        page.evaluate(FRAME)
        costs.append(spent() - before)
    page.mouse.up(button="right" if pans else "left")
    session.detach()
    middle, worst = sorted(costs)[MOVES // 2], max(costs)
    print(f"{what:<52} median {middle:5.1f} ms, worst {worst:5.1f} ms{'' if middle < FRAME_MS else '  SLOW'}")


def strokes(page: Page, over: str) -> None:
    press(page, "Whole map")
    for scale in ("whole map", "close up"):
        press(page, "Terrain", "19 hexes")
        page.keyboard.press(str(2 + (scale == "close up") + 2 * bool(over)))
        drag(page, f"Widest brush, {scale}{over}")
        press(page, "Lines")
        drag(page, f"A line, {scale}{over}")
        drag(page, f"Moving the map, {scale}{over}", pans=True)
        press(page, "Whole map", *["Zoom in"] * 4)


def main(game: str = "fire-and-ice") -> None:
    with tempfile.TemporaryDirectory() as folder, listen("127.0.0.1", 0) as listener, sync_playwright() as playwright:
        service = Service(Path(folder))
        shop, server = Workshop(service), Server(service, listener)

        def call(name: str, request: object, upload: bytes = b"") -> dict[str, Any]:
            return vars(shop.call(name, request, upload))

        made = call("new_variant", {"title": "Mine", "base": game})
        project = {"project": made["id"]}
        data = call("open_map", project)
        print(f"{game}: {len(data['labels']):,} hexes")

        start = time.process_time()
        hexes = {label: {"values": {"name": "Here"}} for label in data["labels"][:100]}
        call("paint_map", {**project, "seen": made["stamps"], "hexes": hexes})
        print(f"Saving a stroke takes the server {time.process_time() - start:.2f} s, while painting goes on")

        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.set_default_timeout(120_000)
            url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
            page.goto(f"{url}#key={service.store.key}")
            page.wait_for_selector(".offer")
            page.goto(f"{url}#workshop={project['project']}")
            strokes(page, "")
            page.get_by_text("Saved", exact=True).wait_for()

            seen = {**project, "seen": {}}
            seen["seen"] = call("set_map_image", seen, bytes(page.evaluate(PICTURE)))["stamps"]
            ends = {data["labels"][at]: list(data["centres"][at]) for at in (0, -1)}
            call("fit_map_picture", {**seen, "fit": {"centres": ends}})
            page.reload()
            strokes(page, ", over a picture")
            browser.close()
        finally:
            server.stop()
            thread.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
