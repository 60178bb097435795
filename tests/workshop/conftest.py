import shutil

import pytest
from support import SKIRMISH

from kwdsl.service import Service
from kwdsl.workshop import Workshop


class Desk:
    """Makes calls on one project as the page does, with the stamps of the files as it last saw them."""

    def __init__(self, shop, overview):
        self.shop, self.id, self.seen = shop, overview.id, dict(overview.stamps)
        self.folder = shop.project(self.id).root

    def ask(self, name, /, **request):
        return self.shop.call(name, {"project": self.id, **request})

    def save(self, name, /, **request):
        reply = self.ask(name, seen=self.seen, **request)
        self.seen |= reply.stamps
        return reply

    def reopen(self):
        self.seen = self.ask("open_project").stamps

    def book(self):
        return self.shop.project(self.id).book()


@pytest.fixture
def shop(tmp_path):
    shutil.copytree(SKIRMISH, tmp_path / "served" / "skirmish")
    return Workshop(Service(tmp_path / "served"))


@pytest.fixture
def desk_of(shop):
    return lambda call, **request: Desk(shop, shop.call(call, request))


@pytest.fixture
def desk(desk_of):
    return desk_of("new_variant", title="Mine", base="skirmish")


@pytest.fixture
def guessed(shop):
    """Marks the small game's counters and its table as reconstructed."""
    file = shop.folder / "skirmish" / "game.kw"
    text = file.read_text().replace('"units.csv"', '"units.csv", reconstructed')
    file.write_text(text.replace("results rounding down", "results rounding down, reconstructed"))


@pytest.fixture
def table(shop):
    """Starts a game with some edits, and gives its seats."""

    def started(*edits, game="skirmish", **more):
        service = shop.service
        seats = service.call("create", {"game": game, "key": service.store.key, "seed": 1, **more})
        if edits:
            revision = service.call("status", {"seat": seats.referee}).revision
            service.call("edit", {"seat": seats.referee, "revision": revision, "edits": edits, "force": True})
        return seats

    return started
