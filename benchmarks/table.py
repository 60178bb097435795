"""Times clicks at the table late in the largest campaign, in Chromium against `kwdsl serve`'s own server.

python benchmarks/table.py [GAME SCENARIO]
"""

import shutil
import statistics
import sys
import tempfile
import threading
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from server import record

import kwdsl
from kwdsl.service import Service
from kwdsl.web.server import Server, listen

LENGTH, MOVES = 2000, 12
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


def mover(state: kwdsl.State) -> tuple[str, str] | None:
    """A piece that is alone in its hex, and that shows its reach when it is picked; and that hex."""
    places = {piece.name: piece.place for piece in state.view(state.actor).pieces}
    verbs = (verb for verb in state.choices() if not verb.free and not verb.complete)
    for choice in (one for verb in verbs for one in state.choices(verb.text) if one.kind == "piece"):
        place = places[choice.word]
        if place and list(places.values()).count(place) == 1:
            if any(end.kind == "path" for end in state.choices(choice.text)):
                return choice.word, place
    return None


def late_positions(game: kwdsl.Game) -> list[int]:
    """The last few counts at which a piece can be moved, spaced apart."""
    found: list[int] = []
    for count in range(len(game.actions), 0, -1):
        if len(found) < MOVES and (not found or found[-1] - count > 5) and game.at(count).actor in game.book.sides:
            found += [count] if mover(game.at(count)) else []
    return found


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
    found = {"card": timed(page, "contextmenu", "#answer", ".card", stack, is_right=True)}
    page.get_by_label("Close", exact=True).click()
    found["reach"] = timed(page, "pointerup", ".costs", "text", stack)
    page.locator(".costs > text").first.click(force=True)
    # The map and the next question are drawn in one frame.
    found["action"] = timed(page, "click", ".question", "h2", "#decision .primary")
    return found


def main() -> None:
    name, scenario = sys.argv[1:] or ("fire-and-ice", "campaign")
    game = kwdsl.Game.open(record(name, scenario, LENGTH))
    counts, times = late_positions(game), dict[str, list[float]]()
    with tempfile.TemporaryDirectory() as folder, listen("127.0.0.1", 0) as listener, sync_playwright() as playwright:
        service = Service(Path(folder), trust="all")
        server = Server(service, listener)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            for count in counts:
                while len(game.actions) > count:
                    game = game.undo(force=True)
                saved = service.store.add(game, dict.fromkeys(game.book.sides, "here"), [name])
                page.goto("about:blank")
                page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}/#seat={saved.current().seating.here}")
                if found := mover(game.state):
                    for kind, time in clicks(page, found[1]).items():
                        times.setdefault(kind, []).append(time)
        finally:
            server.stop()
            thread.join()
    print(f"{name}, {scenario}: {len(counts)} positions between actions {counts[-1]} and {counts[0]}")
    for kind, target in TARGETS_MS.items():
        first, *rest = times[kind]
        print(f"{kind}: median {statistics.median(rest):.0f} ms, worst {max(rest):.0f} ms; the target is {target} ms.")
        print(f"  The first after the server started took {first:.0f} ms.")


if __name__ == "__main__":
    main()
