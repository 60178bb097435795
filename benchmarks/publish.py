"""Times a published site in Chromium from loopback, beside a bare Pyodide in the same run.

python benchmarks/publish.py [GAME]

Each round takes a new browser profile, so nothing is cached. Publishing fetches Pyodide and the wheels once.
"""

import shutil
import statistics
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from table import STOPWATCH, ZOOM, mover, timed

import kwdsl
from kwdsl.publish.runtime import fetched
from kwdsl.publish.site import publish

ROUNDS = 5
TARGET_RATIO, TARGET_MB, TARGET_MS = 1.5, 25, 300

BARE_WORKER = """import { loadPyodide } from "./pyodide.mjs";
(await loadPyodide({ lockFileContents: { info: { abi_version: "2026_0" }, packages: {} } })).runPython("1");
postMessage(null);"""
BARE_PAGE = """<script>window.ready = new Promise((resolve) => {
    new Worker("worker.js", { type: "module" }).onmessage = () => resolve(performance.now());
});</script>"""
# Presses Play the moment that it can be pressed. The time runs until the table offers something to choose.
PLAYER = """window.ready = new Promise((resolve) => {
    let isPressed = false;
    new MutationObserver((_, observer) => {
        const play = document.querySelector(".launch .primary:enabled");
        if (play && !isPressed) (isPressed = true), play.click();
        if (!document.querySelector("#decision [data-choice]")) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    }).observe(document, { childList: true, subtree: true, attributes: true });
});"""


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def bare_start(browser: Browser, url: str) -> float:
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{url}/bare/")
        return float(page.evaluate("ready"))


def visit(browser: Browser, url: str, place: str | None, question: str) -> dict[str, float]:
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.add_init_script(PLAYER)
        page = context.new_page()
        page.goto(f"{url}/site/")
        found = {"start": float(page.evaluate("ready"))}
        page.wait_for_selector("body[aria-busy=false]:not(:has(.arming))")
        page.fill("#asking input", question)
        page.wait_for_selector("body[aria-busy=false]")
        page.evaluate(STOPWATCH, ["submit", "#answer", ".scrolling"])
        page.keyboard.press("Enter")
        found["why"] = float(page.evaluate("timing"))
        page.get_by_label("Close", exact=True).click()
        if place:
            stack = f'.stacks [data-place="{place}"]'
            page.get_by_label("Whole map").click()
            page.locator(stack).hover(force=True)
            page.mouse.wheel(0, -ZOOM)
            page.wait_for_selector("#map:not(.far)")
            found["reach"] = timed(page, "pointerup", ".costs", "text", stack)
        return found


def a_question(state: kwdsl.State) -> str:
    """An action that publishing has not asked about: that takes each last choice, and this the middle one."""
    choice = state.choices()[0]
    while not choice.complete:
        following = state.choices(choice.text)
        choice = following[len(following) // 2]
    return choice.text


def main() -> None:
    (name,) = sys.argv[1:] or ("ebb-and-flow",)
    state = kwdsl.Game.new(kwdsl.load(name), seed=1).state
    place, question = mover(state), a_question(state)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        size = publish(name, [], Path(folder, "site"), map_picture=False, say=print)
        bare = Path(shutil.copytree(fetched(print).pyodide, Path(folder, "bare")))
        (bare / "worker.js").write_text(BARE_WORKER)
        (bare / "index.html").write_text(BARE_PAGE)
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            url = f"http://127.0.0.1:{server.server_port}"
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            rounds = [{"bare": bare_start(browser, url)} | visit(browser, url, place, question) for _ in range(ROUNDS)]
            server.shutdown()

    def median(kind: str) -> float:
        return statistics.median(one[kind] for one in rounds)

    ratios = sorted(one["start"] / one["bare"] for one in rounds)
    print(f"{name}: ready to move in {median('start'):.0f} ms; a bare Pyodide starts in {median('bare'):.0f} ms")
    print(f"ratio: median {statistics.median(ratios):.2f}, worst {ratios[-1]:.2f}; the target is {TARGET_RATIO}")
    print(f"size: {size / 1e6:.1f} MB; the target is {TARGET_MB} MB")
    for kind in ("reach", "why") if place else ("why",):
        worst = max(one[kind] for one in rounds)
        print(f"{kind}: median {median(kind):.0f} ms, worst {worst:.0f} ms; the target is {TARGET_MS} ms")


if __name__ == "__main__":
    main()
