"""A server on a free port, and a player who uses the page only by pointing and pressing keys."""

import shutil
import threading

import httpx
import pytest
from playwright.sync_api import expect
from support import SKIRMISH

from kwdsl.service import Service
from kwdsl.web.server import Server, listen
from kwdsl.workshop import Workshop

TIMEOUT_MS = 60_000
expect.set_options(timeout=TIMEOUT_MS)
ON_SCREEN = """([x, y]) => {
    const point = new DOMPoint(x, y).matrixTransform(document.querySelector('#map .live').getScreenCTM());
    return [point.x, point.y];
}"""
IS_AT = "([x, y, selector]) => Boolean(document.elementFromPoint(x, y)?.closest(selector))"


class Site:
    def __init__(self, folder, port):
        self.folder, self.service, self.url = folder, Service(folder, trust="new"), f"http://127.0.0.1:{port}/"
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=120)

    def create(self, game, **more):
        return self.service.call("create", {"game": game, "seed": 1, **more})

    def act(self, seat, *actions):
        for action in actions:
            revision = self.service.call("status", {"seat": seat}).revision
            self.service.call("act", {"seat": seat, "revision": revision, "action": action})

    def edit(self, seat, *edits):
        revision = self.service.call("status", {"seat": seat}).revision
        self.service.call("edit", {"seat": seat, "revision": revision, "edits": edits, "force": True})

    def game(self, seat):
        return self.service.store.find(seat).current().game


@pytest.fixture
def public_names():
    """What `--name` gives."""
    return []


@pytest.fixture
def origins():
    """What `--allow-origin` gives."""
    return []


@pytest.fixture
def site(tmp_path, public_names, origins):
    with listen("127.0.0.1", 0) as listener:
        made = Site(tmp_path, listener.getsockname()[1])
        made.server = server = Server(made.service, listener, public=public_names, origins=origins)
        thread = threading.Thread(target=server.run)
        thread.start()
        yield made
        made.http.close()
        server.stop()
        thread.join()


@pytest.fixture
def small_game(site):
    """Offers the small example game, and starts a game of it."""
    shutil.copytree(SKIRMISH, site.folder / "skirmish", dirs_exist_ok=True)
    return lambda **more: site.create("skirmish", **more)


class Player:
    def __init__(self, site, page):
        self.site, self.page, self.errors, self._centres = site, page, [], None
        page.set_default_timeout(TIMEOUT_MS)
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: request.url.startswith(site.url) or self.errors.append(request.url))

    @property
    def seat(self):
        return self.page.url.partition("#seat=")[2].partition("&")[0]

    @property
    def game(self):
        return self.site.game(self.seat)

    def settle(self):
        """Until every call is answered, and the decision on show would take an answer; or until a dialog asks."""
        self.page.wait_for_selector("body[aria-busy=false]:not(:has(.arming)), dialog[open] .grave")

    def text(self, selector):
        return " ".join(self.page.inner_text(selector).split())

    def count(self, selector):
        return self.page.locator(selector).count()

    def press(self, label, within="body"):
        self.page.locator(within).get_by_text(label, exact=True).locator("visible=true").first.click()
        self.settle()

    def point_of(self, name):
        """Where a hex is on the screen. The map is dragged first, if it is out of sight or covered."""
        self._centres = self._centres or self.site.service.call("board", {"seat": self.seat}).centres
        box, mouse = self.page.locator("#map").bounding_box(), self.page.mouse
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for _ in range(30):
            point = self.page.evaluate(ON_SCREEN, list(self._centres[name]))
            if self.page.evaluate(IS_AT, [*point, "#map"]):
                return point
            if self.count("#answer:visible"):
                self.page.get_by_label("Close", exact=True).click()
                continue
            mouse.move(*middle)
            mouse.down()
            mouse.move(*(centre - max(-150, min(150, at - centre)) for centre, at in zip(middle, point, strict=True)))
            mouse.up()
        pytest.fail(f"{name} cannot be brought into sight")

    def click_hex(self, *names, button="left"):
        for name in names:
            self.page.mouse.click(*self.point_of(name), button=button)
            self.settle()

    def place_of(self, piece):
        return self.page.get_attribute(f'.stacks .stack:has([data-piece="{piece}"])', "data-place")

    def click_piece(self, name):
        """That counter alone: a click picks its whole stack, so the others are put back in the tray."""
        self.click_hex(self.place_of(name))
        tray = self.page.locator("#tray")
        if tray.locator(f'[data-piece="{name}"][aria-pressed=false]').count():
            tray.locator(f'[data-piece="{name}"]').click()
            self.settle()
        while (others := tray.locator(f'[aria-pressed=true]:not([data-piece="{name}"])')).count():
            others.first.click()
            self.settle()

    def hold(self, call):
        """Keeps back each request of that call. The routes collect in the list that is returned."""
        held = []
        self.page.route(f"**/v1/{call}", lambda route: held.append(route))
        return held

    def wait_for(self, held, count):
        while len(held) < count:
            self.page.wait_for_timeout(10)

    def is_in_sight(self, selector):
        box, size = self.page.locator(selector).first.bounding_box(), self.page.viewport_size
        centre = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
        is_on_top = self.page.evaluate(IS_AT, [*centre, selector])
        return is_on_top and box["y"] + box["height"] <= size["height"] and box["x"] + box["width"] <= size["width"]

    def choose(self, text):
        self.page.locator(f'#decision [data-choice="{text}"]').first.click()
        self.settle()

    def confirm(self):
        self.press("Confirm", "#decision")

    def take_any_action(self):
        """With the decision's own controls."""
        before = len(self.game.actions)
        for _ in range(20):
            if len(self.game.actions) > before:
                return
            if self.count("dialog[open] .grave"):
                with self.page.expect_response("**/v1/act"):
                    self.page.locator("dialog[open] .grave").click()
                self.settle()
            elif self.count("#decision .primary"):
                self.confirm()
            elif self.count("#decision .draft") and self.count("#decision select"):
                self.press("Choose", "#decision")
            else:
                for folded in self.page.locator("#decision details:not([open]) summary").all():
                    folded.click()
                self.page.locator("#decision [data-choice]").first.click()
                self.settle()
        pytest.fail(f"No action could be made: {self.text('#decision')}")


@pytest.fixture
def visit(site, browser):
    """Opens a seat, or with none the start page. At `pace` 0 nothing is replayed. A console error fails the test.

    With `as_host`, it opens that fragment with the host's key, and spares the drawing of the start page's pictures.
    """
    players = []

    def opened(seat=None, size=(1280, 800), pace=0, as_host=None):
        context = browser.new_context(viewport={"width": size[0], "height": size[1]}, reduced_motion="reduce")
        context.add_init_script(f"localStorage.setItem('kwdsl.pace', {pace})")
        players.append(player := Player(site, context.new_page()))
        if as_host:
            context.add_init_script(f"localStorage.setItem('key', '{site.service.store.key}')")
            player.page.route("**/v1/preview", lambda route: route.fulfill(json={"svg": ""}))
            player.page.goto(f"{site.url}#{as_host}")
            return player
        player.page.goto(f"{site.url}#seat={seat}" if seat else f"{site.url}#key={site.service.store.key}")
        if seat:
            player.settle()
        return player

    yield opened
    errors = [error for player in players for error in player.errors]
    for player in players:
        player.page.context.close()
    assert errors == []


@pytest.fixture
def workshop(site, visit):
    """Makes a project with `new_variant` or `new_game`, and opens it at a tab as the host."""

    def opened(tab, call="new_variant", **request):
        made = Workshop(site.service).call(call, {"title": "Mine", **request})
        host = visit(as_host=f"workshop={made.id}&tab={tab}")
        host.page.wait_for_selector(".workshop > main[aria-busy=false]")
        return host

    return opened
