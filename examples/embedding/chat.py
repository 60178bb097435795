"""A chat bot that keeps its games in SQLite, and nothing in memory between messages.

    python chat.py games.db CHANNEL USER MESSAGE...

To put it on a chat network, call `answer` from that network's handler. An answer holds the sender's secrets, so send it
to the sender alone.
"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import kwdsl

# `kwdsl.load` also takes a path, so it is never given a user's text.
GAMES = {name: name for name in kwdsl.games()} | {"skirmish": str(Path(__file__).parent.parent / "skirmish")}
HELP = "Say `new GAME`, `join SIDE`, `bot SIDE`, `moves`, `moves TEXT`, `why QUESTION`, `log`, `map`, or an action."
BOT = ""
"""Stands for the user of a side that the bot plays."""
TABLES = """
CREATE TABLE IF NOT EXISTS games (channel TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS players (channel TEXT, seat TEXT, user TEXT NOT NULL, PRIMARY KEY (channel, seat));
"""


def answer(database: str, channel: str, user: str, message: str) -> str:
    """Each message is one transaction, so two that arrive together cannot both move from one position."""
    with closing(sqlite3.connect(database, timeout=60)) as db:
        db.executescript(TABLES)
        try:
            with db:
                db.execute("BEGIN IMMEDIATE")
                return _answer(db, channel, user, message.strip())
        except kwdsl.IllegalAction as error:
            return error.explanation.text()
        except (kwdsl.UsageError, kwdsl.RecordError, kwdsl.RulebookError) as error:
            return str(error)


def _answer(db: sqlite3.Connection, channel: str, user: str, message: str) -> str:
    command, _, rest = message.partition(" ")
    row = db.execute("SELECT record FROM games WHERE channel = ?", (channel,)).fetchone()
    game = kwdsl.Game.loads(row[0]) if row else None
    if command == "new" and rest in GAMES and not (game and game.state.actor):
        game = kwdsl.Game.new(kwdsl.load(GAMES[rest]))
        db.execute("REPLACE INTO games VALUES (?, ?)", (channel, game.dumps()))
        db.execute("DELETE FROM players WHERE channel = ?", (channel,))
        return f"{game.book.title} has begun. Its sides are {' and '.join(game.book.sides)}. {HELP}"
    if game is None or (command == "new" and not game.state.actor):
        return f"To begin, say `new` and one of these: {', '.join(GAMES)}."
    if command == "new":
        return "This channel's game is not over."

    players = dict(db.execute("SELECT seat, user FROM players WHERE channel = ?", (channel,)))
    if command in ("join", "bot"):
        free = {side: seat for side, seat in game.state.seats.items() if seat not in players}
        if rest not in free or (command == "join" and user in players.values()):
            return f"Each player takes one free side. The free sides are: {', '.join(free) or 'none'}."
        players[free[rest]] = user if command == "join" else BOT
        db.execute("INSERT INTO players VALUES (?, ?, ?)", (channel, free[rest], players[free[rest]]))
    side = _side_of(user, game, players)
    if side is None:
        raise kwdsl.UsageError("Take a side first, with `join SIDE`.")

    since = len(game.actions)
    match command:
        case "help":
            return HELP
        case "moves":
            return "\n".join(choice.text for choice in game.state.choices(rest, side)) or "You have no such choice."
        case "why":
            return game.why(rest, side=side).text()
        case "map":
            return game.state.svg(side)  # Most networks want a PNG: `cairosvg.svg2png(svg.encode())`.
        case "log":
            since = max(0, since - 10)
        case "join" | "bot":
            pass
        case _ if game.state.actor != side:
            return _prompt(game, side)
        case _:
            game = game.do(message)
    while game.state.actor and players.get(game.state.seats[game.state.actor]) == BOT:
        game = game.do(game.state.advice().value)
    db.execute("UPDATE games SET record = ? WHERE channel = ?", (game.dumps(), channel))
    side = _side_of(user, game, players) or side
    story = [sentence.text for entry in game.log(side, since=since) for sentence in entry.story]
    return "\n".join((*story, _prompt(game, side)))


def _side_of(user: str, game: kwdsl.Game, players: dict[str, str]) -> str | None:
    """Users are stored by seat, since in some games the players change sides."""
    return next((side for side, seat in game.state.seats.items() if players.get(seat) == user), None)


def _prompt(game: kwdsl.Game, side: str) -> str:
    state = game.state
    if state.outcome:
        return str(state.outcome)
    return state.decision.prompt if state.decision and state.actor == side else f"It is for {state.actor} to act."


if __name__ == "__main__":
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    database, channel, user, *words = sys.argv[1:]
    print(answer(database, channel, user, " ".join(words)))
