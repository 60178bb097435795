"""A position as a piece of a link: the settings and the actions that lead to it, without the rules."""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel

from kwdsl import Game, RecordError, UsageError
from kwdsl.api.rulebook import rules_of
from kwdsl.record.entries import Edit, Played
from kwdsl.record.format import Head, Record
from kwdsl.record.game import playthrough_of
from kwdsl.record.playthrough import Playthrough
from kwdsl.record.rules import parts_of

from .offer import Published

_LIMIT = 2_000_000
"""Bytes, once decompressed."""
_CHANGED = "The rules on this site have changed since this link was made."


class Linked(BaseModel):
    """Links outlive publishings, so a field may be added only with a default."""

    ids: list[str]
    digest: str
    scenario: str
    options: dict[str, str | bool]
    dice: Literal["auto", "manual"]
    side: str
    """Whose view it is."""
    actions: list[str]
    edits: list[int] = []
    """Which of the actions are edits, from 1."""


def packed(game: Game, count: int, side: str, rulebooks: Published) -> str:
    ids, digest = rulebooks.ids_of(game), rules_of(game.book).digest
    if not ids or rulebooks.sources(ids).digest() != digest:
        raise UsageError("A link can carry only a game under this site's present rules. Download the record instead.")
    linked = Linked(
        ids=ids,
        digest=digest[:8],
        scenario=game.scenario,
        options=dict(game.options),
        dice="manual" if game.at(count).actor == "chance" else game.dice,
        side=side,
        actions=list(game.actions[:count]),
        edits=[number for number in playthrough_of(game).edits if number <= count],
    )
    return urlsafe_b64encode(zlib.compress(linked.model_dump_json().encode(), 9)).decode().rstrip("=")


def unpacked(text: str, rulebooks: Published) -> tuple[Game, Linked]:
    """It is replayed under the site's present rules. Raises `UsageError` or `RecordError`."""
    try:
        reader = zlib.decompressobj()
        linked = Linked.model_validate_json(reader.decompress(urlsafe_b64decode(f"{text}=="), _LIMIT))
        if not (reader.eof and linked.ids):
            raise ValueError
    except (ValueError, zlib.error):
        raise UsageError("This link is damaged. It may have been cut short when it was copied.") from None
    book = rulebooks.load(linked.ids)
    is_changed = not rules_of(book).digest.startswith(linked.digest)
    head = Head(
        scenario=linked.scenario,
        options=linked.options,
        dice=linked.dice,
        seed=None,
        seeded_from=0,
        rulebook=list(parts_of(rules_of(book).sources)),
        rules_check="",
    )
    edits = set(linked.edits)
    entries = (Played(Edit(one), True) if n in edits else Played(one) for n, one in enumerate(linked.actions, 1))
    try:
        game = Playthrough.replayed(Record(head, tuple(entries), {}), book, own_rules=False).rolled()
    except (RecordError, UsageError) as error:
        raise RecordError(f"{_CHANGED if is_changed else 'This link cannot be opened.'}\n{error}") from None
    return Game(replace(game, notice=_CHANGED if is_changed else None)), linked
