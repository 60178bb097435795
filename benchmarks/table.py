"""Times clicks at the table late in the largest campaign, in Chromium against `kwdsl serve`'s own server.

python benchmarks/table.py [GAME SCENARIO]
"""

import gc
import shutil
import statistics
import sys
import tempfile
import threading
from pathlib import Path
from random import Random

from playwright.sync_api import Page, sync_playwright
from server import record

import kwdsl
from kwdsl.bots import random_action
from kwdsl.cli import GC_THRESHOLD
from kwdsl.service import Service
from kwdsl.web.server import Server, listen

LENGTH, MOVES = 1800, 12
ZOOM = 1200
"""How far the wheel turns from the whole of the largest map to a scale at which counters can be read."""
TARGETS_MS = {"reach": 100, "card": 100, "action": 200}

# From the event until the end of the first frame in which the element has changed and holds a match.
STOPWATCH = """([event, parent, wanted]) => {
    window.timing = new Promise((resolve) => addEventListener(event, ({ timeStamp }) => {
        const element = document.querySelector(parent);
        new MutationObserver((_, observer) => {
            if (!element.querySelector(wanted)) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
        }).observe(element, { childList: true });
    }, { once: true, capture: true }));
}"""


def mover(state: kwdsl.State) -> str | None:
    """The hex of a piece that is alone there, and that shows its reach when it is picked."""
    places = {piece.name: piece.place for piece in state.view(state.actor).pieces}
    verbs = (verb for verb in state.choices() if not verb.free and not verb.complete)
    for choice in (one for verb in verbs for one in state.choices(verb.text) if one.kind == "piece"):
        place = places[choice.word]
        if place and list(places.values()).count(place) == 1:
            if any(end.kind == "path" for end in state.choices(choice.text)):
                return place
    return None


def play_on(service: Service, seat: str, random: Random) -> str | None:
    """Takes random actions until a piece can be moved, and gives its hex; or None if the game ends first."""
    while (state := service.store.find(seat).current().game.state).actor:
        if random.random() < 0.3 and (place := mover(state)):
            return place
        revision = service.store.find(seat).current().revision
        service.call("act", {"seat": seat, "revision": revision, "action": str(random_action(state, random))})
    return None


def timed(page: Page, event: str, parent: str, wanted: str, selector: str, *, is_right: bool = False) -> float:
    page.wait_for_selector("body[aria-busy=false]:not(:has(.arming))")
    page.evaluate(STOPWATCH, [event, parent, wanted])
    page.locator(selector).first.click(button="right" if is_right else "left", force=True)
    return float(page.evaluate("Promise.race([timing, new Promise((_, fail) => setTimeout(fail, 10000))])"))


def clicks(page: Page, place: str) -> dict[str, float]:
    stack = f'.stacks [data-place="{place}"]'
    page.wait_for_selector("body[aria-busy=false]")
    page.locator("#map").press("Escape")
    page.get_by_label("Whole map").click()
    page.locator(stack).hover(force=True)
    page.mouse.wheel(0, -ZOOM)
    page.wait_for_selector("#map:not(.far)")
    found = {"card": timed(page, "contextmenu", "#answer", ".card", stack, is_right=True)}
    page.get_by_label("Close", exact=True).click()
    found["reach"] = timed(page, "pointerup", ".costs", "text", stack)
    page.locator("#map").press("n")
    page.locator("#map").press("Enter")
    # The map and the next question are drawn in one frame.
    found["action"] = timed(page, "click", ".question", "h2", "#decision .primary")
    return found


def main() -> None:
    name, scenario = sys.argv[1:] or ("fire-and-ice", "campaign")
    gc.set_threshold(GC_THRESHOLD)  # As in `kwdsl serve`.
    game = kwdsl.Game.open(record(name, scenario, LENGTH))
    times, random = dict[str, list[float]](), Random(1)
    with tempfile.TemporaryDirectory() as folder, listen("127.0.0.1", 0) as listener, sync_playwright() as playwright:
        service = Service(Path(folder), trust="all")
        seat = service.store.add(game, dict.fromkeys(game.book.sides, "here"), [name]).current().seating.here
        server = Server(service, listener)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            for _ in range(MOVES):
                if not (place := play_on(service, seat, random)):
                    break
                page.goto("about:blank")
                page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}/#seat={seat}")
                for kind, time in clicks(page, place).items():
                    times.setdefault(kind, []).append(time)
        finally:
            server.stop()
            thread.join()
    print(f"{name}, {scenario}: {len(times['action'])} positions after action {len(game.actions)}")
    for kind, target in TARGETS_MS.items():
        median, worst = statistics.median(times[kind]), max(times[kind])
        print(f"{kind}: median {median:.0f} ms, worst {worst:.0f} ms; the target is {target} ms")


if __name__ == "__main__":
    main()
