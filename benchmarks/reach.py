"""Times a click on a unit until its reach is painted, in Chromium against `kwdsl serve`'s own server.

python benchmarks/reach.py [GAME]    The default is the bundled game with the most hexes.
"""

import shutil
import statistics
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

import kwdsl
from kwdsl.service import Service
from kwdsl.web.server import Server, listen

TARGET_MS = 200
ROUNDS = 3

# From the release of the button to the end of the first frame that holds the costs.
STOPWATCH = """() => {
    window.timing = new Promise((resolve) => addEventListener("pointerup", ({ timeStamp }) => {
        const costs = document.querySelector(".costs");
        new MutationObserver((_, observer) => {
            const hexes = costs.querySelectorAll("text").length;
            if (!hexes) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve([performance.now() - timeStamp, hexes])));
        }).observe(costs, { childList: true });
    }, { once: true, capture: true }));
}"""


def to_a_move(state: kwdsl.State) -> tuple[list[str], list[str]]:
    """The actions that lead to a decision where picking a piece shows its reach, and those pieces."""
    actions: list[str] = []
    for _ in range(50):
        starts = (choice for verb in state.choices() if not verb.free for choice in state.choices(verb.text))
        pieces = [
            c.word for c in starts if any(end.kind == "path" for end in state.choices(c.text)) and c.kind == "piece"
        ]
        if pieces:
            return actions, list(dict.fromkeys(pieces))
        actions.append(next(action.text for action in state.actions() if not action.free))
        state = state.apply(actions[-1])
    sys.exit("This game has no early decision where a click on a piece shows its reach.")


def clicks(page: Page, pieces: list[str]) -> list[tuple[float, int]]:
    page.get_by_label("Whole map").click()
    timings = []
    for piece in pieces * ROUNDS:
        stack = page.locator(f'.stacks .stack:has([data-piece="{piece}"])')
        page.evaluate(STOPWATCH)
        stack.click()
        page.wait_for_selector("body[aria-busy=false]")
        if not page.locator(".costs text").count():  # The stack fanned out.
            page.evaluate(STOPWATCH)
            page.locator(f'.fan [data-piece="{piece}"]').click()
        timings.append(page.evaluate("window.timing"))
        page.keyboard.press("Escape")
        page.wait_for_selector("body[aria-busy=false]")
    return timings


def main() -> None:
    sizes = {name: len(kwdsl.load(name).start().view().hexes) for name in sys.argv[1:] or kwdsl.games()}
    game = max(sizes, key=sizes.__getitem__)
    with tempfile.TemporaryDirectory() as folder, listen("127.0.0.1", 0) as listener, sync_playwright() as playwright:
        service = Service(Path(folder), trust="all")

        def call(name: str, **request: object) -> Any:
            return service.call(name, request)

        seat = call("create", game=game, seed=1).here
        actions, pieces = to_a_move(service.store.find(seat).current().game.state)
        for action in actions:
            call("act", seat=seat, revision=call("status", seat=seat).revision, action=action)
        server = Server(service, listener)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}/#seat={seat}")
            page.wait_for_selector("body[aria-busy=false]")
            timings = clicks(page, pieces)
        finally:
            server.stop()
            thread.join()
    times = sorted(time for time, _ in timings)
    print(f"{game}, {sizes[game]} hexes: {len(times)} clicks, each lighting up to {max(n for _, n in timings)} hexes")
    print(f"median {statistics.median(times):.0f} ms, slowest {times[-1]:.0f} ms; the target is {TARGET_MS} ms")


if __name__ == "__main__":
    main()
