"""A whole front end: numbered menus for any rulebook. Run it as `python terminal.py ebb-and-flow [SEED]`."""

import sys

import kwdsl


def show(view: kwdsl.View) -> None:
    print(f"\n{' > '.join(view.phase)}, as {view.side} sees it")
    print("  ".join(f"{piece.name}@{piece.place}" for piece in view.pieces if piece.place not in (None, *view.boxes)))
    if view.decision:
        print(f"{view.decision.prompt} [rule {view.decision.rule.label}]")


def choose(state: kwdsl.State) -> str:
    """Builds an action a choice at a time. A piece or hex that is typed in place of a number is explained."""
    text, is_whole = "", False
    while choices := state.choices(text):
        menu = [f"{number} {choice.text}" for number, choice in enumerate(choices, 1)]
        if is_whole:
            menu.append(f"0 {text}")
        print(" | ".join(menu))
        answer = input("> ").strip()
        if answer == "0" and is_whole:
            break
        if answer in map(str, range(1, len(choices) + 1)):
            text, is_whole = choices[int(answer) - 1].text, choices[int(answer) - 1].complete
        else:
            print(state.why_not(text, answer))
    return text


def main(name: str, seed: str | None = None) -> None:
    game = kwdsl.Game.new(kwdsl.load(name), seed=None if seed is None else int(seed))
    while game.state.actor:
        show(game.state.view())
        try:
            side, before, game = game.state.actor, len(game.actions), game.do(choose(game.state))
        except (kwdsl.IllegalAction, kwdsl.UsageError) as error:
            print(error)
            continue
        for entry in game.log(side, since=before):
            print(entry.action, *(effect.text for effect in entry.effects if not effect.minor), sep="\n  ")
    print(game.state.outcome)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:3] or ["ebb-and-flow"])
    except (EOFError, KeyboardInterrupt):
        print()
