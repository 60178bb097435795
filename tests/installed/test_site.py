"""One site, published by the installed package and served by a plain file server; and the table in another page."""

import functools
import gzip
import http.server
import re
import shutil
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from support import ROOT, SKIRMISH, program

import kwdsl
from kwdsl.picture import printed
from kwdsl.service import Service
from kwdsl.service.storage import Memory

pytestmark = pytest.mark.xdist_group("site")
TIMEOUT_MS = 90_000
expect.set_options(timeout=TIMEOUT_MS)
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATH = "any path/deep"
VARIANT = """variant "Baker <b>waits</b>" of "skirmish"
rule H1 "Baker shuns the mill."
    forbid march when unit is Baker and to is 0203
"""
API = "import(`./${JSON.parse(document.getElementById('site')?.text).game}/api.js`)"
CALL = f"async ([name, request]) => (await {API}).call(name, request)"
BOTS_PLAY = f"""async (request) => {{
    const {{ call, watch }} = await {API};
    const seat = (await call("create", request)).referee;
    const isOver = async () => (await call("view", {{ seat, hexes: false }})).view.outcome !== null;
    await new Promise((resolve, reject) => {{
        watch(seat, async () => (await isOver()) && resolve(), reject);
        setTimeout(reject, {TIMEOUT_MS});
    }});
    return (await call("record", {{ seat }})).text;
}}"""
# Two tabs act on one revision before either can hear of the other.
RACE = f"""async ([at, request]) => {{
    const {{ call }} = await {API};
    const act = () => call("act", request).then(() => "done", (refusal) => refusal.code);
    window.raced = new Promise((resolve) => setTimeout(() => resolve(act()), at - Date.now()));
}}"""


class Quiet(http.server.SimpleHTTPRequestHandler):
    """It knows no types but those that every server knows."""

    def guess_type(self, path):
        types = {"js": "text/javascript", "html": "text/html", "css": "text/css", "svg": "image/svg+xml"}
        return types.get(str(path).rpartition(".")[2], "application/octet-stream")

    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def home(installed, tmp_path_factory):
    program("node"), program("npm")
    folder = tmp_path_factory.mktemp("designer")
    shutil.copytree(SKIRMISH, folder / "skirmish")
    (folder / "waits.kw").write_text(VARIANT)
    picture = (ROOT / "docs/table.png").read_bytes()
    printed.write_picture(folder / "waits.kw", picture, {"0101": (100, 100), "0504": (700, 600)})
    said = installed.kwdsl("publish", "skirmish", f"www/{PATH}", "--variant", "waits.kw", "--map-picture", cwd=folder)
    assert "with npm" in said and "with pip" in said
    return folder


@pytest.fixture(scope="module")
def url(home):
    with served(home / "www") as origin:
        yield f"{origin}/{PATH.replace(' ', '%20')}/"


@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=FLAGS) as launched:
        yield launched


@pytest.fixture
def context(browser):
    """A new profile. It notes each request, and an error in a page fails the test."""
    with browser.new_context(viewport={"width": 1280, "height": 800}, reduced_motion="reduce") as made:
        made.set_default_timeout(TIMEOUT_MS)
        made.requests, errors = [], []
        made.on("request", lambda request: made.requests.append(request.url.removeprefix("blob:")))
        made.on("weberror", lambda error: errors.append(str(error.error)))
        yield made
    assert errors == []


def visit(context, address):
    page = context.new_page()
    page.goto(address)
    return page


def settle(page):
    page.locator("body[aria-busy=false]:not(:has(.arming))").wait_for()


def press(page, label):
    settle(page)
    page.get_by_role("button", name=label, exact=True).click()


def place_of(page, piece):
    return page.locator(f'.stacks .stack:has([data-piece="{piece}"])')


def move(page, piece):
    """To the first hex that it can reach, which is given."""
    settle(page)
    if not page.locator("#decision select").count():  # A lone mover is picked already.
        place_of(page, piece).click(force=True)
    press(page, "Choose")
    press(page, "Confirm")
    settle(page)
    return place_of(page, piece).get_attribute("data-place")


def test_a_move_is_made_refused_explained_and_kept(context, url, tmp_path):
    page = visit(context, url)
    expect(page.get_by_label("Baker <b>waits</b>")).to_be_checked()
    expect(page.locator(".launch .primary")).to_be_enabled()
    text = page.inner_text("body")
    assert "can keep no secrets from you" in text and not re.search("by link|Make a variant|Design a game", text)
    page.get_by_role("button", name="Play", exact=True).click()
    settle(page)
    seat = page.url.partition("#seat=")[2]

    place = move(page, "Able")
    assert place != "0102"
    revision = page.evaluate(CALL, ["status", {"seat": seat}])["revision"]
    with pytest.raises(Exception, match="Baker"):
        page.evaluate(CALL, ["act", {"seat": seat, "revision": revision, "action": "move Baker to 0203"}])
    page.fill("#asking input", "move Baker to 0203")
    page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_contain_text(re.compile("Not allowed.*Baker shuns the mill", re.DOTALL))
    with page.expect_download() as download:  # It needs modules that are not in the snapshot.
        press(page, "Save as a page")
    assert "Baker shuns the mill" in download.value.path().read_text(encoding="utf-8")
    press(page, "Share")
    link = page.get_by_label("Link").input_value()

    page.reload()
    expect(place_of(page, "Able")).to_have_attribute("data-place", place)
    with page.expect_download() as download:
        press(page, "Download")
    download.value.save_as(record := tmp_path / "record.json")
    (action,) = kwdsl.Game.open(record).actions
    assert action.startswith("move Able to") and action.endswith(place)

    page.get_by_role("tab", name="Map").click()
    page.get_by_label("Play on the picture").check()
    expect(page.locator("#map .printed canvas")).to_be_attached()
    page.get_by_label("Play on the picture").uncheck()

    linked = visit(context, link)
    expect(linked.locator("#answer")).to_contain_text("Baker shuns the mill")
    expect(place_of(linked, "Able")).to_have_attribute("data-place", place)
    linked.close()

    other = visit(context, url)
    expect(other.locator(".saved li")).to_have_count(1)  # The link's copy was not stored.
    other.locator("input[type=file]").set_input_files(record)
    expect(other.locator("dialog.seats option")).to_have_text(["At this screen", "The bot"] * 2)
    other.keyboard.press("Escape")
    expect(other.locator(".saved li")).to_have_count(2)

    at, request = page.evaluate("Date.now() + 1500"), {"seat": seat, "revision": revision, "action": "done"}
    for tab in (page, other):
        tab.evaluate(RACE, [at, request])
    assert sorted(tab.evaluate("raced") for tab in (page, other)) == ["done", "stale"]
    other.get_by_label("Delete: skirmish-2").click()
    other.get_by_role("button", name="Delete the game").click()
    other.get_by_label("Open: skirmish-1").click()
    expect(other.locator("#story")).to_contain_text(re.compile("Blue|Yoke|Zebra"))  # The bot has answered.
    assert context.requests and [one for one in context.requests if not one.startswith(url.split("/any")[0])] == []


def test_a_seeded_game_is_the_same_as_natively_and_a_full_browser_loses_nothing(context, url, home):
    request = {"game": "skirmish", "seed": 7, "players": {"red": "bot", "blue": "bot"}}
    service = Service(Memory(), [home], trust="all")
    seat = service.call("create", request | {"variants": ["waits.kw"]}).referee
    while service.bots.move_all():
        pass
    native = service.call("record", {"seat": seat}).text
    assert any(action.startswith("roll") for action in kwdsl.Game.loads(native).actions)
    page = visit(context, url)
    page.locator(".launch .primary:enabled").wait_for()
    assert page.evaluate(BOTS_PLAY, request | {"variants": ["waits"]}) == native

    page.get_by_role("button", name="Play", exact=True).click()
    settle(page)
    (worker,) = page.workers
    # Chromium heeds a lowered quota only after a while, so the store is made to fail as a full one does.
    worker.evaluate("""() => {
        self.put = IDBObjectStore.prototype.put;
        IDBObjectStore.prototype.put = () => { throw new DOMException("", "QuotaExceededError"); };
    }""")
    assert move(page, "Able") == "0102"
    expect(page.locator("#answer")).to_contain_text("no room to save the game")
    worker.evaluate("() => { IDBObjectStore.prototype.put = self.put; }")
    press(page, "Confirm")
    expect(place_of(page, "Able")).not_to_have_attribute("data-place", "0102")


def test_a_browser_that_stores_nothing_can_still_play(context, url):
    def without_store(route):
        found, refusal = route.fetch(), "IDBFactory.prototype.open = () => { throw new DOMException() };"
        route.fulfill(response=found, body=found.text() + refusal)

    context.route("**/site/worker.js", without_store)
    context.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new DOMException() } })")
    page = visit(context, url)
    expect(page.locator(".lobby .error")).to_contain_text("does not let the site save anything")
    page.get_by_role("button", name="Play", exact=True).click()
    assert move(page, "Able") != "0102"
    expect(page.locator("#banner")).to_contain_text("Download the game before you leave")


def test_a_site_says_what_is_wrong_if_it_is_a_file_or_incomplete(context, url, home):
    page = visit(context, (home / "www" / PATH / "index.html").as_uri())
    expect(page.locator("#as-file")).to_be_visible()
    context.route("**/memory.bin", lambda route: route.fulfill(status=404))
    page.goto(url)
    expect(page.locator("#failed:visible")).to_contain_text("memory.bin is missing")


def test_a_site_carries_licences_and_no_path_of_its_maker(home, installed):
    site = home / "www" / PATH
    licences = (site / "LICENCES.txt").read_text(encoding="utf-8")
    assert all(name in licences for name in ("Mozilla Public", "PYTHON SOFTWARE FOUNDATION", "pydantic_core", "lark"))
    for file in (*site.glob("game-*/*.bin"), site / "index.html"):
        data = gzip.decompress(file.read_bytes()) if file.suffix == ".bin" else file.read_bytes()
        assert not any(str(path).encode() in data for path in (home, installed.site)), file.name


def test_two_tables_of_a_site_in_the_example_page_on_another_origin(context, url, tmp_path):
    example = (ROOT / "examples/embedding/table.html").read_text(encoding="utf-8")
    (tmp_path / "index.html").write_text(example.replace('"site/', f'"{url}'), encoding="utf-8")
    with served(tmp_path) as origin:
        page = visit(context, f"{origin}/#mine")
        page.evaluate("addEventListener('keydown', () => (window.heard = true))")
        history = page.evaluate("history.length")
        ruling, game = page.frame_locator("#ruling iframe"), page.frame_locator("#game iframe")
        expect(ruling.locator("#answer")).to_contain_text("Not allowed")
        expect(page.locator("output")).to_have_text("After 0 actions, red is to act.")
        assert page.evaluate("[scrollY, document.activeElement.tagName]") == [0, "BODY"]
        assert page.evaluate("getComputedStyle(document.querySelector('h1')).marginTop") != "0px"

        ruling.locator("#map").hover(force=True)
        page.mouse.wheel(0, 2000)  # Until the table has been clicked, the wheel is the page's.
        page.wait_for_function("scrollY + innerHeight >= document.documentElement.scrollHeight - 1")
        assert move(game, "Able") != "0102"
        expect(page.locator("output")).to_have_text("After 1 actions, red is to act.")
        expect(place_of(ruling, "Able")).to_have_attribute("data-place", "0102")
        assert page.evaluate("[location.hash, history.length, window.heard]") == ["#mine", history, None]


def test_a_served_game_in_a_page_on_another_origin(context, installed, tmp_path):
    with served(tmp_path) as origin, served(tmp_path) as stranger:
        options = "--rules", SKIRMISH, "--port", 0, "--no-browser", "--allow-origin", origin
        with installed.running(*installed.KWDSL, "serve", "games", *options, cwd=tmp_path) as server:
            address = re.search(r"http://[\d.:]+", server.stdout.readline())[0]

            def call(name, **request):
                return context.request.post(f"{address}/v1/{name}", data=request).json()

            seat = call("create", game="skirmish")["here"]
            call("act", seat=seat, revision=call("status", seat=seat)["revision"], action="move Able to 0202")
            (tmp_path / "index.html").write_text(f"""<!doctype html><script src="{address}/kwdsl-table.js"></script>
                <script>
                    window.events = [];
                    for (const kind of ["kwdsl-position", "kwdsl-error"])
                        addEventListener(kind, ({{ target, detail }}) => events.push([target.id, detail]));
                </script>
                <kwdsl-table id="game" src="{address}/#seat={seat}"></kwdsl-table>
                <kwdsl-table id="past" src="{address}/#seat={seat}" at="0" question="move Able to 0202"></kwdsl-table>
                <kwdsl-table id="script" src="javascript:alert(1)"></kwdsl-table>""")
            page = visit(context, origin)
            game, past = page.frame_locator("#game iframe"), page.frame_locator("#past iframe")
            expect(past.locator("#answer")).to_contain_text("Allowed")
            expect(page.locator("#script p")).to_contain_text("must be the http or https address")
            assert move(game, "Baker") != "0103" and call("status", seat=seat)["count"] == 2
            page.wait_for_function("events.some(([id, { at, actor }]) => id == 'game' && at == 2 && actor == 'blue')")
            expect(past.locator("#decision")).to_contain_text("after 0 of 2 actions")
            expect(past.locator("#answer:visible")).to_contain_text("Allowed")
            expect(place_of(past, "Able")).to_have_attribute("data-place", "0102")

            history = page.evaluate("history.length")
            page.evaluate("past.setAttribute('at', 99)")
            page.wait_for_function(
                "events.some(([id, { message }]) => id == 'past' && message?.includes('has 2 actions'))"
            )
            page.evaluate(f"game.setAttribute('src', '{address}/#seat=withdrawn')")
            page.wait_for_function(
                "events.some(([id, { message }]) => id == 'game' && message?.includes('not a seat'))"
            )
            assert page.evaluate("history.length") == history

            page.goto(stranger)
            expect(page.locator("#game p")).to_contain_text(f"--allow-origin {stranger}")
