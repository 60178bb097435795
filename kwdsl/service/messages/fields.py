"""The types of the fields that requests and replies share."""

from typing import Annotated, Literal

from pydantic import Field

Name = Annotated[str, Field(max_length=200)]
Text = Annotated[str, Field(max_length=5000)]
Player = Annotated[
    Literal["here", "link", "bot"],
    Field(description="`here` shares one token, as at one screen; `link` has its own; `bot` is played by the server."),
]
Component = Literal["map", "counters", "tables", "rules"]
Bot = Annotated[
    Literal["doctrine", "search"],
    Field(description="Whether bots follow the rulebook's doctrine, or search ahead since it has none."),
]
Strength = Annotated[Literal["quick", "normal", "strong"], Field(description="How hard the bot tries.")]
