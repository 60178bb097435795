"""What the calls take."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from kwdsl.referee.supposing import LIMIT

from .fields import Name, Player, Strength, Text

REQUEST_LIMIT = 64_000
UPLOAD_LIMIT = 16_000_000
"""In bytes, of a whole request."""


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Keyed(Request):
    """A request that may need the host's key."""

    key: Name = Field("", description="The host's key, from the link that `kwdsl serve` prints.")


class Describe(Keyed):
    """Names a game and its variants."""

    game: Name = Field(description="A game's `id`, from `catalogue`.")
    variants: list[Name] = Field(
        [], max_length=20, description="The ids of variants, in the order in which to apply them."
    )


class Preview(Describe):
    """Names a scenario of a game."""

    scenario: Name | None = Field(None, description="One of the `scenarios` that `describe` gives, or else the first.")


class Create(Preview):
    """How to start a game."""

    options: dict[Name, Name | bool] = Field({}, description="A value for any of the `options` that `describe` gives.")
    players: dict[Name, Player] = Field(
        {}, description="Who plays each side. A side that is not named is played `here`."
    )
    seed: int | None = Field(
        None, ge=-(2**63), lt=2**63, description="Makes the dice repeatable. Without one they are unpredictable."
    )
    dice: Literal["auto", "manual"] = Field("auto", description="With `manual`, players enter each roll as an action.")
    empty: bool = Field(False, description="Clear the map, for `edit` to fill.")
    strength: Strength = "normal"


class Upload(Keyed):
    """A game to add to those that are saved."""

    record: str = Field(description="The text of a record file.")


class Seated(Request):
    """A request about one game, from one seat at it."""

    seat: Name = Field(description="A token from `create`. It says which game, and who is asking.")


class Hosted(Keyed):
    """A request from the host about one saved game."""

    seat: Name = Field(description="The referee's token, which says which game is meant.")


class Rename(Hosted):
    """A new name for a saved game."""

    name: Name = Field(description="The record's new name, with or without `.json`.")


class Assign(Seated):
    """Changes to who sits at a game."""

    players: dict[Name, Player] = Field(
        {}, description="The sides that are to be played otherwise, each with its new player."
    )
    withdraw: list[Name] = Field([], max_length=100, description="Tokens of this game, each to be replaced.")
    strength: Strength | None = Field(None, description="How hard the bots are to try from now on.")


class Asked(Seated):
    """A question from a seat, which may hold several sides."""

    side: Name | None = Field(None, description="Answer as this side, which the seat must hold.")


class Supposing(Asked):
    suppose: list[Text] = Field([], max_length=LIMIT, description="Answer as if after these edits and actions.")
    force: bool = Field(False, description="Answer although a supposed edit breaks a rule or leaves one undone.")


class Past(Supposing):
    """A question about the present position, an earlier one, or one that is supposed."""

    at: int | None = Field(None, description="Ask of the position after this many actions, and not the present one.")


class Look(Past):
    """Asks for a position."""

    hexes: bool = Field(True, description="If false, the view holds no hexes, no hexsides and none of their looks.")
    drawing: bool = Field(False, description="Whether to give the counters and markers as SVG too.")


class Choose(Past):
    """Asks what may come next in an action."""

    text: Text = Field("", description="The action so far: the `text` of a choice, or nothing for the verbs.")


class WhyNot(Choose):
    """Asks why something is not among the choices."""

    word: Name = Field(description="The piece or place that was expected among the choices.")


class Why(Past):
    """A question in words."""

    question: Text = Field(description="An action, an expression of the rules language, or the name of a piece or hex.")


class Export(Past):
    """Asks for a position as a file."""

    kind: Literal["scenario", "example", "page"] = Field(
        description="A variant that starts here, an example for the rulebook, or an HTML page."
    )
    question: Text = Field("", description="For an example or a page, as for `why`.")


class Forecast(Past):
    """Asks for the odds of an action."""

    action: Text = Field(description="The text of a complete action, such as an attack.")
    of: Text | None = Field(None, description="An expression to give the odds of, in place of the action's own result.")
    assuming: list[Text] = Field(
        [], max_length=20, description="Answers to suppose for the decisions that follow the action."
    )


class Advise(Past):
    """Asks what the bot would do."""

    action: Text | None = Field(None, description="Score this action, in place of choosing one.")
    strength: Strength = "normal"


class CompareOdds(Past):
    """Asks for the odds of the answers on offer."""

    assuming: list[Text] = Field(
        [], max_length=20, description="Answers to suppose for the decisions that follow each one."
    )


class Follow(Past):
    """Asks about a battle."""

    action: Text | None = Field(None, description="Give the battle that this action would start, or bear on.")
    odds: bool = Field(True, description="Whether to give its odds. Without them the reply may be quicker.")


class ReadLog(Past):
    """Asks for some of the history."""

    since: int = Field(0, description="Start after this many actions. A negative number counts from the end.")
    limit: int | None = Field(None, ge=1, description="Give at most this many actions.")


class LookUp(Seated):
    """Asks for rules."""

    query: Text = Field("", description="A rule's number, some words, or `rulings`. Without one, every rule is given.")


class Revised(Seated):
    revision: Name = Field(description="The present `revision`, from `status`. An older one is refused as `stale`.")


class Act(Revised):
    """An action to take."""

    action: Text = Field(
        description="Its text, as from `choices`. With manual dice, a bare `roll` or `draw` rolls at random."
    )


class Edit(Revised):
    """Changes to make to the position by hand."""

    edits: list[Text] = Field(min_length=1, description="Statements, such as `place Able in 0101`, made together.")
    force: bool = Field(False, description="Go on although a rule is broken or left undone.")


class Undo(Revised):
    """Takes back an action."""

    force: bool = Field(False, description="Go on although that takes back a die roll or a revealed secret.")


class Change(Revised):
    """Moves a game to its changed rule files."""

    force: bool = Field(False, description="Go on although the game comes out differently under the new rules.")
