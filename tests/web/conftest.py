"""A server on a free port, and a player who uses the page only by pointing and pressing keys."""

import threading

import httpx
import pytest
from playwright.sync_api import sync_playwright
from support import program

from kwdsl.service import Service
from kwdsl.web.server import Server, listen

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
ON_SCREEN = """([x, y]) => {
    const point = new DOMPoint(x, y).matrixTransform(document.querySelector('#map .live').getScreenCTM());
    return [point.x, point.y];
}"""


class Site:
    def __init__(self, folder, port):
        self.folder, self.service, self.url = folder, Service(folder, trust="new"), f"http://127.0.0.1:{port}/"
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=120)

    def create(self, game, **more):
        return self.service.call("create", {"game": game, "seed": 1, **more})

    def game(self, seat):
        return self.service.store.find(seat).current().game


@pytest.fixture
def public_names():
    """What `--name` gives."""
    return []


@pytest.fixture
def site(tmp_path, public_names):
    with listen("127.0.0.1", 0) as listener:
        made = Site(tmp_path, listener.getsockname()[1])
        made.server = server = Server(made.service, listener, public=public_names)
        thread = threading.Thread(target=server.run)
        thread.start()
        yield made
        made.http.close()
        server.stop()
        thread.join()


@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield launched
        launched.close()


class Player:
    def __init__(self, site, page):
        self.site, self.page, self.errors, self._centres = site, page, [], None
        page.set_default_timeout(120_000)
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: request.url.startswith(site.url) or self.errors.append(request.url))

    @property
    def seat(self):
        return self.page.url.partition("#seat=")[2]

    @property
    def game(self):
        return self.site.game(self.seat)

    def settle(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def text(self, selector):
        return " ".join(self.page.inner_text(selector).split())

    def count(self, selector):
        return self.page.locator(selector).count()

    def press(self, label, within="body"):
        self.page.locator(within).get_by_text(label, exact=True).first.click()
        self.settle()

    def click_hex(self, name):
        """Drags the map first, if the hex is out of sight."""
        self._centres = self._centres or self.site.service.call("board", {"seat": self.seat}).centres
        box, mouse = self.page.locator("#map").bounding_box(), self.page.mouse
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for _ in range(30):
            point = self.page.evaluate(ON_SCREEN, list(self._centres[name]))
            off = [at - centre for at, centre in zip(point, middle, strict=True)]
            if abs(off[0]) < box["width"] / 2 - 60 and abs(off[1]) < box["height"] / 2 - 60:
                mouse.click(*point)
                return self.settle()
            mouse.move(*middle)
            mouse.down()
            mouse.move(*(centre - max(-250, min(250, by)) for centre, by in zip(middle, off, strict=True)))
            mouse.up()
        pytest.fail(f"{name} cannot be brought into sight")

    def click_piece(self, name):
        """On the map, fanning its stack out if need be."""
        fanned = self.page.locator(f'.fan [data-piece="{name}"]')
        if not fanned.count():
            stack = self.page.locator(f'.stacks .stack:has([data-piece="{name}"])')
            self.click_hex(stack.get_attribute("data-place"))
        if fanned.count() and not (self.count(".draft") and name in self.text(".draft").replace(",", "").split()):
            fanned.click()
            self.settle()

    def choose(self, text):
        self.page.locator(f'#prompt [data-choice="{text}"]').first.click()
        self.settle()

    def confirm(self):
        self.press("Confirm", "#prompt")

    def take_any_action(self, pick=lambda controls: controls.first):
        """With the prompt's own controls."""
        before = len(self.game.actions)
        for _ in range(20):
            if len(self.game.actions) > before:
                return
            if self.count("#prompt .primary"):
                self.confirm()
            elif self.count("#prompt .draft") and self.count("#prompt select"):
                self.press("Choose", "#prompt")
            else:
                for folded in self.page.locator("#prompt details:not([open]) summary").all():
                    folded.click()
                pick(self.page.locator("#prompt [data-choice]")).click()
                self.settle()
        pytest.fail(f"No action could be made: {self.text('#prompt')}")


@pytest.fixture
def visit(site, browser):
    """Opens a seat, or with none the start page. The test fails if the console shows an error."""
    players = []

    def opened(seat=None, size=(1366, 768)):
        context = browser.new_context(viewport={"width": size[0], "height": size[1]}, reduced_motion="reduce")
        players.append(player := Player(site, context.new_page()))
        player.page.goto(f"{site.url}#seat={seat}" if seat else f"{site.url}#key={site.service.store.key}")
        if seat:
            player.settle()
        return player

    yield opened
    errors = [error for player in players for error in player.errors]
    for player in players:
        player.page.context.close()
    assert errors == []
