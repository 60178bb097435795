"""Commands about rulebooks: list, library, rules, map, check and test.

Each imports what it needs as it runs, since `check` does without the referee, and play without the compiler.
"""

import textwrap
from typing import TYPE_CHECKING, Annotated

import typer

from kwdsl.cli.common import FAILED, AsJson, GameName, Variants, command, say, say_json
from kwdsl.cli.display import WIDTH, filled, print_map
from kwdsl.cli.progress import Jobs, progress
from kwdsl.referee.errors import UsageError
from kwdsl.text import counted

if TYPE_CHECKING:
    from kwdsl.authoring.glossary import Term
    from kwdsl.authoring.lookup import Entry


@command("list")
def list_games(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="Only this game or variant.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the games, with their scenarios and options. Given a variant's path, list what it is made of."""
    from kwdsl import games, load
    from kwdsl.authoring.lookup import shipped_descriptions, shipped_variants

    books = {name: load(name) for name in ([game] if game else games())}
    if as_json:
        say_json(
            [
                {
                    "id": name,
                    "title": b.title,
                    "sides": b.sides,
                    "scenarios": dict(b.scenarios),
                    "options": dict(b.options),
                    "variants": b.variants,
                    "descriptions": b.descriptions,
                    "bundled_variants": shipped_variants(name),
                    "bundled_descriptions": shipped_descriptions(name),
                }
                for name, b in books.items()
            ]
        )
        return
    for name, book in books.items():
        say(f"{name}: {book.title}")
        if book.descriptions[0]:
            say(textwrap.fill(book.descriptions[0], WIDTH, initial_indent="  ", subsequent_indent="  "))
        say(f"  Sides: {', '.join(book.sides)}")
        for variant, description in zip(book.variants, book.descriptions[1:], strict=True):
            say(f"  Variant: {variant}")
            if description:
                say(textwrap.fill(description, WIDTH, initial_indent="    ", subsequent_indent="    "))
        say("  Scenarios (--scenario NAME; the first is the default):")
        for scenario, description in book.scenarios.items():
            say(_item(scenario, description))
        if book.options:
            say("  Options (--option NAME=VALUE):")
        for option, found in book.options.items():
            choices = "" if isinstance(found.choices[0], bool) else f" = {' | '.join(map(str, found.choices))}"
            say(_item(option + choices, found.description))
        if shipped := shipped_variants(name):
            say("  Variants (--variant NAME):")
        descriptions = shipped_descriptions(name)
        for variant, title in shipped.items():
            say(_item(variant, f"{title}. {descriptions[variant]}" if descriptions[variant] else title))


def _item(name: str, text: str) -> str:
    head = f"    {name:<28} "
    if len(name) > 28:
        return f"    {name}\n{_item('', text)}"
    return textwrap.fill(text, WIDTH, initial_indent=head, subsequent_indent=" " * len(head))


@command()
def library(
    name: Annotated[str | None, typer.Argument(metavar="[MECHANIC]", help="Print this one as it is written.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the mechanics that any rule can take, such as zones of control and odds combat."""
    from kwdsl.authoring.library import mechanics

    found = mechanics(name)
    if as_json:
        say_json(found)
    elif name:
        say(found[0].text)
    else:
        say("A rule takes one with `use NAME`. `kwdsl library NAME` prints its figures and its clauses.")
        say("\n".join(_item(one.name, one.about) for one in found))


@command()
def rules(
    game: GameName,
    query: Annotated[list[str] | None, typer.Argument(help="A rule's or a chapter's number, or words.")] = None,
    variants: Variants = None,
    full: Annotated[bool, typer.Option("--full", help="Print every rule that is found, as it is written.")] = False,
    rulings: Annotated[bool, typer.Option("--rulings", help="List the rulings, in a line or two each.")] = False,
    examples: Annotated[bool, typer.Option("--examples", help="Print each example, and not only its title.")] = False,
    settings: Annotated[bool, typer.Option("--settings", help="Print the settings that examples start from.")] = False,
    names: Annotated[bool, typer.Option("--names", help="List the tables, values, actions and other names.")] = False,
    as_json: AsJson = False,
) -> None:
    """Search the rules by word, best first; or give one by its number, with its exceptions and examples."""
    from kwdsl import load
    from kwdsl.authoring import listing
    from kwdsl.authoring.glossary import glossary
    from kwdsl.authoring.lookup import asks_for_rulings, look_up, scripts

    if names:
        terms = glossary(load(game, variants or ()), " ".join(query or ()))
        say_json(terms) if as_json else say("\n".join(map(_term, terms)) or "There is no such name.")
        if not terms:
            raise typer.Exit(FAILED)
        return
    if settings:
        found = scripts(game, variants or (), "setting")
        found = {name: text for name, text in found.items() if all(word in name for word in query or ())}
        say_json(found) if as_json else say("\n\n".join(found.values()) or "There is no such setting.")
        return
    words = "rulings" if rulings else " ".join(query or ())
    entries = look_up(game, variants or (), words)
    if rulings and query:
        entries = [entry for entry in look_up(game, variants or (), " ".join(query)) if entry.rule.source == "ruling"]
    if as_json:
        say_json(entries)
    elif not entries:
        asked = " ".join(query or ()) or words
        say(f"No rule matches {asked!r}. `kwdsl rules {game}` lists them all, and --names their names.")
    elif full or examples or (not rulings and _names_a_rule(words, entries)):
        say("\n".join(listing.in_full(entries, scripts(game, variants or (), "example") if examples else {})))
    elif asks_for_rulings(words):
        say("\n".join(listing.rulings(entries)))
    else:
        is_by_words = any(not word[0].isdigit() for word in words.split())
        say("\n".join(listing.briefly(entries, listing.BEST if is_by_words else None)))
    if not entries:
        raise typer.Exit(FAILED)


def _names_a_rule(words: str, entries: list["Entry"]) -> bool:
    """Whether a query begins with a rule's own number, and not only with that of a chapter."""
    number = words.casefold().partition(" ")[0]
    is_chapter = any(one.topics or one.rule.number.startswith(f"{number.removesuffix('.0')}.") for one in entries)
    is_cited = any(number in map(str.casefold, (entry.rule.number, *entry.rule.also)) for entry in entries)
    return is_cited and not (words == number and is_chapter and number.removesuffix(".0").isdigit())


def _term(term: "Term") -> str:
    meaning = f": {term.meaning}" if term.meaning else ""
    rule = f" [{term.rule}]" if term.rule else ""
    changed = f", changed by {', '.join(term.changed_by)}" if term.changed_by else ""
    return filled(f"{term.sort} {term.form}{meaning}{rule}{changed}")


@command("map")
def draw_map(
    game: GameName,
    variants: Variants = None,
    as_svg: Annotated[bool, typer.Option("--svg", help="Print it as an SVG picture.")] = False,
    as_json: AsJson = False,
) -> None:
    """Draw a rulebook's map, without starting a game."""
    from kwdsl.authoring.maps import map_of

    view = map_of(game, variants or ())
    if as_json:
        say_json(view)
    elif as_svg:
        from kwdsl.picture import svg

        say(svg(view, pieces=False).encode("ascii", "xmlcharrefreplace").decode())
    else:
        print_map(view, ())


@command("check")
def check(game: GameName, variants: Variants = None, as_json: AsJson = False) -> None:
    """Check a rulebook and its examples for faults."""
    from kwdsl.authoring.check import check as warnings_of

    warnings = warnings_of(game, variants or ())
    if as_json:
        say_json({"diagnostics": warnings})
        return
    for warning in warnings:
        say(warning)
    say(f"{game} has no errors" + (f", and {counted(len(warnings), 'warning')}." if warnings else "."))


@command("test")
def test(
    game: GameName,
    variants: Variants = None,
    only: Annotated[str, typer.Option(help="Run only the examples with this in their title.")] = "",
    own: Annotated[bool, typer.Option("--own", help="For a variant, leave out its base game's examples.")] = False,
    mutate: Annotated[bool, typer.Option("--mutate", help="List the clauses whose removal fails no example.")] = False,
    among: Annotated[
        list[str] | None, typer.Option("--rule", help="With --mutate, only this rule, section or file. May repeat.")
    ] = None,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Run a rulebook's examples, and list the rules that none of them makes apply."""
    from kwdsl.authoring.examples import suite

    pinning = None
    if mutate:
        from kwdsl.trials import pinning as trial
        from kwdsl.workers import cores

        with progress() as show:
            pinning = trial.mutate(
                game, variants or (), only, own=own, among=among or (), jobs=jobs or cores(), progress=show
            )
    elif among or jobs:
        raise UsageError("--rule and --jobs go with --mutate.")
    results = pinning or suite.run_examples(game, variants or (), only, own=own)
    if only and not results.examples:
        raise UsageError(f"No example has {only!r} in its title.")
    if as_json:
        say_json(results)
    else:
        for result in (result for result in results.examples if result.change):
            say(f"CHANGED {result.title}\n{str(result.change).replace(': error: ', ': ', 1)}\n")
        for result in (result for result in results.examples if result.failure):
            say(f"FAILED {result.title}\n{result.failure}\n")
        for clause in pinning.unpinned_clauses if pinning else ():
            finding = "no example fails without this" if clause.applies else "this applies in no example"
            say(f"{clause.file}:{clause.line}: rule {clause.rule}: {finding}\n    {clause.text}")
        if not only:
            say(textwrap.fill(f"Unexercised rules: {', '.join(results.unexercised) or 'none'}.", WIDTH))
        changed = f", {results.changed} changed by the variant" if results.changed else ""
        say(f"{results.passed} passed, {results.failed} failed{changed}")
        if pinning and pinning.unpinned_clauses:
            say(f"{len(pinning.unpinned_clauses)} of {counted(pinning.clauses, 'clause')} unpinned")
        elif pinning and pinning.clauses:
            say(f"Every clause is pinned ({pinning.clauses:,} tried): some example fails without it.")
        elif pinning:
            say("There is no clause to try.")
    if results.failed or (pinning and pinning.unpinned):
        raise typer.Exit(FAILED)
