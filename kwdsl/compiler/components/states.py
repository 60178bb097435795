"""Enters the facts that a position stores: the scenario, the options, each piece's carrier, and the states."""

from dataclasses import replace

from pyrsistent import pmap

from kwdsl.compiler.assemble.clauses import Placed
from kwdsl.compiler.check.names import Names
from kwdsl.compiler.diagnostics import Problem, Report, unknown
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.program import CARRIER, PLACES, Attribute, Option
from kwdsl_interpreter.ir.types import Form, Type

from .attributes import attribute_key, starting_value


class States:
    """Each attribute that is added gets the next column of a position's facts."""

    def __init__(self, names: Names, report: Report) -> None:
        self.names, self.report = names, report
        self._next_column = PLACES + 1

    def _store(self, key: str, attribute: Attribute) -> None:
        self.names.attributes[key] = replace(attribute, column=self._next_column)
        self._next_column += 1

    def add_scenarios(self, nodes: list[ast.ScenarioDef]) -> dict[str, str]:
        """Gives their descriptions, with the default first. That is the last one marked, so a variant's wins."""
        marked = [node for node in nodes if node.is_default]
        scenarios: dict[str, str] = {}
        for node in sorted(nodes, key=lambda node: node not in marked[-1:]):
            if node.name.text in scenarios:
                self.report.error(Problem(f"There is already a scenario {node.name.text}.", node.name.span))
            scenarios[node.name.text] = node.description.text
        if len(scenarios) > 1 and not marked:
            help = "Write `by default` after one scenario's name."
            self.report.error(Problem("No scenario is the default.", nodes[0].name.span, help))
        scenarios = scenarios or {"standard": "The whole game."}
        words = self.names.kinds["scenario"] = tuple(scenarios)
        self._store("scenario", Attribute("", "scenario", Type(Form.KIND, "scenario"), NO_RULE, words[0]))
        return scenarios

    def add_options(self, nodes: list[ast.OptionDef]) -> dict[str, Option]:
        """An option with choices is also a kind, and starts as the first. One without is a truth, and starts off."""
        options: dict[str, Option] = {}
        for node in nodes:
            with self.report.catching():
                name = attribute_key("", node.name, self.names)
                choices = tuple(choice.text for choice in node.choices)
                options[name] = Option(node.description.text, choices)
                if choices:
                    self.names.kinds[name] = choices
                    self._store(name, Attribute("", name, Type(Form.KIND, name), NO_RULE, choices[0]))
                else:
                    self._store(name, Attribute("", name, t.TRUTH, NO_RULE, False))
        return options

    def add_carrier(self, clause: Placed[ast.Carry]) -> None:
        """Each type of cargo has one type of carrier, and no type may come to carry itself."""
        names, cargo, carrier = self.names, clause.node.cargo, clause.node.carrier
        for name in (cargo, carrier):
            if name.text not in names.piece_types:
                raise unknown("type of piece", name.text, name.span, names.piece_types)
        if (key := f"{cargo.text}.{CARRIER}") in names.attributes:
            raise Problem(f"Something already carries each {cargo.text}.", cargo.span)
        above: str | None = carrier.text
        while above and above != cargo.text:
            found = names.attributes.get(f"{above}.{CARRIER}")
            above = found.type.name if found else None
        if above:
            raise Problem(f"This would let one {cargo.text} carry another.", carrier.span, "Make cargo its own type.")
        values = (None,) * len(names.pieces)
        self._store(key, Attribute(cargo.text, CARRIER, Type(Form.PIECE, carrier.text), clause.rule, values))

    def add_state(self, clause: Placed[ast.StateDef]) -> None:
        node, names = clause.node, self.names
        owner, owners = node.owner.text if node.owner else "", ("hex", "side", *names.piece_types)
        if node.owner and owner not in owners:
            raise unknown("type of piece", owner, node.owner.span, owners)
        key, type_ = attribute_key(owner, node.name, names), names.type(node.type)
        values = start = starting_value(node.initial, type_, names)
        if owner == "side":
            values = pmap(dict.fromkeys(names.kinds["side"], start))
        elif owner:
            values = (start,) * len(names.board.places if owner == "hex" else names.pieces)
        if node.is_seating:
            values = pmap(dict(zip(names.kinds["side"], self._players(node, owner, type_), strict=True)))
        until = node.until.text if node.until else ""
        state = Attribute(owner, node.name.text, type_, clause.rule, values, until=until, is_seating=node.is_seating)
        self._store(key, replace(state, is_from_library=node.span.is_from_library))

    def _players(self, node: ast.StateDef, owner: str, type_: Type) -> tuple[str, ...]:
        """Those of a state that is `one for each seat`. They start at the sides in order."""
        names = self.names
        if owner != "side" or type_.form is not Form.KIND or type_ == t.SIDE or node.initial or node.until:
            help = "Declare the players with `kind player: …`, and write: state side.player: player one for each seat"
            raise Problem(
                "This must be a state of each side, of a kind of its own, with no `=` or `until`.", node.span, help
            )
        if other := next((one for one in names.attributes.values() if one.is_seating), None):
            raise Problem(f"side.{other.name} already says who plays each side.", node.span)
        players, sides = names.kinds[type_.name], names.kinds["side"]
        if len(players) != len(sides):
            message = (
                f"The kind {type_.name} must have one word for each of the {len(sides)} sides, and has {len(players)}."
            )
            raise Problem(message, node.type.span)
        return players
