"""Does once, at publishing time, whatever is slow only the first time. The snapshot of memory is taken afterwards."""

import gc
import importlib
import json
import os
import sys
import zipfile
from pathlib import Path
from typing import Any

from kwdsl.service import CALLS

from .host import Host
from .offer import Offer

CACHE = "/cache"
OFFER = "/site/offer.json"
_PATIENCE_SECONDS = 120
"""A browser is slower than Python is natively, and its only clock runs on while a tab is frozen."""
_DECISIONS = 3


def warmed(made: str) -> Host:
    """Writes a zip file that lists, under `loaded`, the files of the imported modules."""
    os.environ.update(KWDSL_CACHE=CACHE, KWDSL_PATIENCE=str(_PATIENCE_SECONDS))
    offer = Offer.model_validate_json(Path(OFFER).read_bytes())
    host = Host(offer)
    for call in CALLS.values():
        call.request.model_rebuild()
        call.reply.model_rebuild()
    _rehearse(host, offer)
    host.reset()
    with zipfile.ZipFile(made, "w") as archive:
        archive.writestr("loaded", json.dumps([getattr(one, "__file__", None) for one in list(sys.modules.values())]))
    importlib.invalidate_caches()  # The browser is given only the modules that have not been imported.
    gc.collect()
    gc.freeze()
    gc.set_threshold(200_000)
    return host


def _rehearse(host: Host, offer: Offer) -> None:
    """Makes the calls that a page makes. One that is refused has warmed as much as a player's would need."""

    def call(name: str, **request: object) -> Any:
        return json.loads(host.call(name, json.dumps(request))).get("result")

    game = offer.game.id
    call("preview", game=game, variants=offer.ticked)
    sides = call("describe", game=game, variants=offer.ticked)["sides"]
    seats = host.service.call("create", {"game": game, "variants": offer.ticked, "seed": 1}).model_dump()
    seat = seats["here"]
    for name in ("board", "charts", "rules", "editable"):
        call(name, seat=seat)
    for _ in range(_DECISIONS):
        view = call("view", seat=seat, drawing=True)["view"]
        for piece in [piece for piece in view["pieces"] if piece["place"]][:1]:
            call("why", seat=seat, question=piece["name"])
            call("view", seat=seat, hexes=False, suppose=[f"place {piece['name']} in {piece['place']}"], force=True)
        for verb in call("choices", seat=seat)["choices"]:
            text = verb["text"]
            for _ in range(3):
                following = (call("choices", seat=seat, text=text) or {}).get("choices")
                text = following[-1]["text"] if following else text
            call("why", seat=seat, question=text)
        call("battle", seat=seat)
        call("seats", seat=seats["referee"], players=dict.fromkeys(sides, "bot"))
        host.move_bots()
        call("seats", seat=seats["referee"], players=dict.fromkeys(sides, "here"))
    call("why", seat=seat, question="1 + 1")
    call("log", seat=seat)
    call("summarize", seat=seats["referee"])
    call("catalogue")
    call("upload", record=call("record", seat=seat)["text"])
    call("open", **call("link", seat=seat))
