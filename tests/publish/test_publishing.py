"""What `kwdsl publish` gathers and writes, and the service that runs in a site. None of this needs Pyodide."""

import json
import shutil
import subprocess
import sys

import grimp
import pytest
from support import ROOT, SKIRMISH

import kwdsl
from kwdsl.picture import printed
from kwdsl.publish import image, runtime, site
from kwdsl.publish.contents import gathered
from kwdsl.publish.worker.host import Host

PNG = b"\x89PNG\r\n\x1a\n picture"


class Tab:
    """A host, and a dictionary in the place of the browser's store."""

    def __init__(self, game=SKIRMISH, variants=(), stored=None):
        self.host, self.stored = Host(gathered(str(game), list(map(str, variants))).offer), dict(stored or {})
        self.host.take(json.dumps(self.stored))

    def reply(self, name, /, **request):
        reply = json.loads(self.host.call(name, json.dumps(request)))
        changed = self.stored | json.loads(self.host.changes())
        self.stored = {name: entry for name, entry in changed.items() if entry}
        return reply

    def __call__(self, name, /, **request):
        reply = self.reply(name, **request)
        assert "result" in reply, reply
        return reply["result"]

    def act(self, seat, *actions):
        for action in actions:
            self("act", seat=seat, action=action, revision=self("status", seat=seat)["revision"])

    def game(self, seat):
        return kwdsl.Game.loads(self("record", seat=seat)["text"])


def variant(write, name, text="", base=SKIRMISH):
    return write(f"{name}.kw", f'variant "{name.title()}" of "{base}"\n{text}')


def test_a_site_can_import_only_what_it_is_given():
    graph = grimp.build_graph(
        "kwdsl", "kwdsl_interpreter", include_external_packages=True, exclude_type_checking_imports=True, cache_dir=None
    )
    reached = graph.find_upstream_modules("kwdsl.publish.worker", as_package=True)
    reached |= graph.find_upstream_modules("kwdsl.public")  # `kwdsl` imports it by name.
    shipped = tuple(f"kwdsl.{part.removesuffix('.py').replace('/', '.')}." for part in image.SHIPPED)
    ours = {name for name in reached if name.startswith("kwdsl.")}
    assert {name for name in ours if not f"{name}.".startswith(shipped)} <= {"kwdsl.publish"}
    assert not {name.partition(".")[0] for name in reached}.intersection(image.UNUSED_STDLIB)
    others = {name.partition(".")[0] for name in reached - ours} - sys.stdlib_module_names
    wheels = {name.replace("-", "_") for name in runtime._pinned()}
    # Only files on a disk need these, and each is imported by the function that uses it.
    lazy = {"chardet", "defusedxml", "filelock", "python_calamine"}
    assert others - wheels - lazy <= {"kwdsl", "kwdsl_interpreter"}
    script = "import sys, kwdsl.publish.worker.warming; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not lazy.intersection(loaded)


def test_a_site_carries_our_own_licence():
    assert (ROOT / "kwdsl/publish/licences/kwdsl.txt").read_bytes() == (ROOT / "LICENSE").read_bytes()


@pytest.mark.parametrize("name", ["index.html", "notes.txt", site.MARKER])
def test_someone_elses_folder_is_refused_and_left_alone(run, write, tmp_path, name):
    write(f"www/{name}", "Mine")
    assert "is not a site that `kwdsl publish` made" in run("publish", SKIRMISH, "www", status=2)
    assert "is not a folder" in run("publish", SKIRMISH, f"www/{name}", status=2)
    assert [(path.name, path.read_text()) for path in (tmp_path / "www").iterdir()] == [(name, "Mine")]


def test_publishing_again_replaces_only_what_was_published(write, tmp_path):
    www, old, new = tmp_path / "www", f"game-{'0' * 12}", f"game-{'1' * 12}"
    write("www/.git/HEAD", "main")
    site._write(www, {"index.html": b"old", f"{old}/a.js": b""})
    write("www/CNAME", "mine")
    write("precious.txt", "mine")
    (www / site.MARKER).write_text(json.dumps({"published": ["index.html", old, "CNAME", "../precious.txt"]}))
    site._write(www, {"index.html": b"new", f"{new}/a.js": b""})
    assert {path.name for path in www.iterdir()} == {".git", "CNAME", "index.html", new, site.MARKER}
    assert (tmp_path / "precious.txt").exists()
    write("www/icon.svg", "mine")
    with pytest.raises(kwdsl.UsageError, match="icon.svg was not made by"):
        site._write(www, {"index.html": b"newer", "icon.svg": b""})
    assert (www / "index.html").read_bytes() == b"new"


def test_faulty_rules_or_a_missing_tool_publish_nothing(run, write, tmp_path, monkeypatch):
    broken = variant(write, "broken", 'rule H1 "No."\n    forbid swimming')
    assert "broken.kw:3" in run("publish", SKIRMISH, "www", "--variant", broken, status=2)
    assert "no fitted picture" in run("publish", SKIRMISH, "www", "--map-picture", status=2)
    monkeypatch.setenv("PATH", "")
    assert "Install Node.js" in run("publish", SKIRMISH, "www", status=2)
    assert not (tmp_path / "www").exists()


def test_a_failed_or_false_download_is_reported_and_not_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("KWDSL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(runtime, "program", lambda name: sys.executable)  # Python has no script named `pack`.
    with pytest.raises(kwdsl.UsageError, match=r"(?s)npm could not fetch Pyodide.*can't open file"):
        runtime.fetched(print)
    monkeypatch.setattr(runtime, "run", lambda _, __, to: (to / f"pyodide-{runtime.PYODIDE}.tgz").write_bytes(b"x"))
    with pytest.raises(kwdsl.UsageError, match="its checksum differs"):
        runtime.fetched(print)
    assert list((tmp_path / "cache/publish").iterdir()) == []


def test_the_picture_of_the_printed_map_is_left_out_unless_asked_for(run, write, monkeypatch):
    mine = variant(write, "mine")
    printed.write_picture(mine, PNG, {"0101": (1, 1), "0504": (90, 70)})
    pictures = gathered(str(mine), []).pictures()
    assert pictures["/site/pictures/mine/map-picture.png"] == PNG
    assert b"shared = true" in pictures["/site/pictures/mine/map-picture.toml"] and not printed.read_fit(mine).shared
    given = []
    for name in ("program", "fetched", "built"):
        monkeypatch.setattr(site, name, lambda *_: None)
    monkeypatch.setattr(site, "_files", lambda *parts: given.append(parts[-1]) or {})
    assert "add --map-picture" in run("publish", mine, "www")
    assert "add --map-picture" not in run("publish", mine, "www", "--map-picture")
    assert given == [{}, pictures]


def test_variants_are_offered_ticked_unless_they_clash(write):
    rule = 'rule {} "Odds."\n    value bonus = 1'
    one, other = variant(write, "one", rule.format("H1")), variant(write, "other", rule.format("H2"))
    upper = variant(write, "upper", base=one)
    offer = gathered(str(upper), []).offer
    assert (offer.game.id, offer.ticked, offer.needs) == ("skirmish", ["upper"], {"upper": ["one", "upper"]})
    assert Tab(upper)("create", game="skirmish", variants=["upper"])["title"] == "Skirmish + One + Upper"
    clashing = gathered(str(SKIRMISH), [str(one), str(other)])
    assert clashing.clash and clashing.offer.ticked == ["one"]
    assert [listed.title for listed in clashing.offer.game.variants] == ["One", "Other"]
    with pytest.raises(kwdsl.UsageError, match="Two of the variants are named one"):
        gathered(str(SKIRMISH), [str(one), str(write("again/one.kw", one.read_text() + "\n# Again\n"))])


def test_a_site_offers_no_other_game_and_names_no_folder():
    tab = Tab()
    assert [game["id"] for game in tab("catalogue")["games"]] == ["skirmish"]
    assert "This site has no game" in tab.reply("create", game="ebb-and-flow")["message"]
    assert str(ROOT) not in gathered(str(SKIRMISH), []).offer.model_dump_json()


def test_a_bundled_game_is_recorded_as_bundled():
    tab = Tab("ebb-and-flow", ["night-attacks"])
    seat = tab("create", game="ebb-and-flow", variants=["night-attacks"], seed=3)["here"]
    native = kwdsl.Game.new(kwdsl.load("ebb-and-flow", ["night-attacks"]), seed=3, options={})
    assert tab("record", seat=seat)["text"] == native.dumps()


def test_a_deleted_game_frees_its_room_and_can_be_brought_back_until_the_page_is_left():
    tab = Tab()
    referee = tab("create", game="skirmish")["referee"]
    kept = set(tab.stored)
    tab("delete", seat=referee)
    assert tab.stored == {} and len(kept) == 2
    tab("restore", seat=referee)
    assert set(tab.stored) == kept


def test_a_seat_follows_another_tabs_renaming_and_is_denied_after_its_deleting():
    tab = Tab()
    seats = tab("create", game="skirmish")
    other = Tab(stored=tab.stored)

    def in_the_other(call, **request):
        other.host.call(call, json.dumps({"seat": seats["referee"], **request}))
        tab.host.take(other.host.changes())

    in_the_other("rename", name="mine")
    assert tab("view", seat=seats["here"])["name"] == "mine.json"
    in_the_other("delete")
    assert tab.reply("status", seat=seats["here"])["error"] == "denied"


def test_after_publishing_again_a_game_keeps_its_rules_and_is_offered_the_new_ones(tmp_path):
    game = shutil.copytree(SKIRMISH, tmp_path / "skirmish")
    before = Tab(game)
    seat = before("create", game="skirmish")["here"]
    before.act(seat, "move Able to 0202")
    moved = before("link", seat=seat)
    start = before("link", seat=seat, at=0)
    rules = game / "game.kw"
    rules.write_text(rules.read_text() + '\nrule 20 "Able stays."\n    forbid move when unit is Able\n')

    after = Tab(game, stored=before.stored)
    status = after("status", seat=seat)
    assert (status["rules"], status["count"]) == ("changed", 1)
    assert "Action 1 cannot be replayed" in after.reply("reload", seat=seat, revision=status["revision"])["message"]
    assert "present rules" in after.reply("link", seat=seat)["message"]
    assert "have changed since this link was made" in after.reply("open", **moved)["message"]
    assert "have changed since" in after("view", seat=after("open", **start)["seat"])["notice"]
    after("undo", seat=seat, revision=status["revision"])
    assert after("reload", seat=seat, revision=after("status", seat=seat)["revision"])["rules"] == "current"
    assert after("why", seat=seat, question="move Able to 0202")["legal"] is False


def test_a_link_carries_every_moment_with_its_edits_and_dice():
    tab = Tab()
    seats = tab("create", game="skirmish", seed=5, options={"long_game": True})
    seat = seats["here"]
    tab("edit", seat=seat, revision=tab("status", seat=seat)["revision"], edits=["place Yoke in 0202"])
    tab.act(seat, "done", "attack Yoke with Able")
    played = tab.game(seat)
    assert played.actions[-1].startswith("roll")
    for at in range(len(played.actions) + 1):
        other = Tab()
        opened = other.game(other("open", **tab("link", seat=seat, at=at))["seat"])
        assert opened.state.view("referee") == played.at(at).view("referee")
        assert (opened.actions, opened.options) == (played.actions[:at], played.options)
    as_blue = tab("open", **tab("link", seat=seats["sides"]["blue"], at=0))["seat"]
    assert tab("view", seat=as_blue)["view"]["side"] == "blue"


def test_a_damaged_link_is_refused():
    tab = Tab()
    position = tab("link", seat=tab("create", game="skirmish")["here"])["position"]
    for damaged in (*(position[:end] for end in range(1, len(position) - 1, 7)), "é", "!", position[::-1]):
        assert "This link is damaged" in tab.reply("open", position=damaged)["message"]
