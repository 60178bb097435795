"""Builds what comes in the box: kinds, the board, pieces, tables, and the facts that can change."""

from dataclasses import replace

from pyrsistent import pmap

from kwdsl.compiler.assemble.variants import Assembly, Clause
from kwdsl.compiler.check.expressions import Checker
from kwdsl.compiler.check.names import Names, Scope
from kwdsl.compiler.diagnostics import Problem, Report, unknown
from kwdsl.compiler.load.sources import Sources
from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.english import listed, nearest, plural, suggestion
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.board import DIRECTIONS, Board
from kwdsl_interpreter.ir.expressions import NO_RULE, Const
from kwdsl_interpreter.ir.program import CARRIER, PLACES, Attribute, Option, Piece
from kwdsl_interpreter.ir.types import Form, Type, Value
from kwdsl_interpreter.limits import check_deadline

from .grid import SIZE_LIMIT, Grid
from .hexsides import read_hexsides
from .map_cache import Map, fetch_map, map_key, store_map
from .sheets import SOURCES, Cell, bodies_of, folded, records, rows_of, source_of, span_of, value_of
from .tables import build_table

Rows = list[tuple[dict[str, Cell], str]]
"""Rows of one or more sheets, each with the source of its sheet."""

_RESERVED_SIDES = ("chance", "referee", "nobody", "everyone")

PIECE_LIMIT = 10_000


def _mark(name: str, row: dict[str, Cell]) -> str | None:
    for source in SOURCES:
        if source in row and name in row[source].text.casefold().split():
            return source
    return None


def _source(name: str, rows: Rows) -> str:
    """Where a cell comes from, given each sheet's row for it.

    An exported sheet repeats its base's values and marks. A value that it leaves alone is no house rule, and a mark
    that it leaves alone does not hold for a value that it changes.
    """
    source, words = "printed", None
    if len(rows) == 1:
        return _mark(name, rows[0][0]) or rows[0][1]
    for row, sheet in rows:
        mark = _mark(name, row)
        given = sorted(folded(row[folded(name)].text).lstrip("0").split("_"))
        if words not in (None, given) and mark == source:
            mark = None
        source, words = mark or (source if words == given and sheet == "house" else sheet), given
    return source


def _attributes_in(declaration: Node) -> list[Node]:
    return [part for part in declaration.find("listing") or () if part.kind == "attribute"]


class Components:
    def __init__(self, assembly: Assembly, sources: Sources, report: Report) -> None:
        self.assembly, self.sources, self.report = assembly, sources, report
        self.names = Names(lapsed=assembly.lapsed)
        self.options: dict[str, Option] = {}
        self.scenarios: dict[str, str] = {}
        self.defaults: dict[str, Value] = {}
        """The declared default of each attribute read from a sheet."""
        self.given_hexes: list[tuple[str, int, Span]] = []
        """Each hex that a sheet gives for a piece, with the piece's type and the cell."""
        self._rows: dict[str, dict[str, Rows]] = {}
        self._columns = PLACES + 1
        self._map: Map | None = None
        self._conditional: dict[tuple[object, ...], Span] = {}
        """By file and line, the rows that are read in a scenario or under a `while`, each with where."""

    def build(self) -> bool:
        """Whether the rules can be checked against them. Each step rests on the last, so a fault ends the work."""
        before, warned = len(self.report.errors), len(self.report.warnings)
        self._kinds()
        self._map = fetch_map(key := map_key(self.assembly, self.sources, self.names))
        for step in (self._board, self._pieces, self._attributes):
            if len(self.report.errors) > before:
                return False
            step()
        if len(self.report.errors) > before:
            return False
        if self._map is None:
            read_hexsides(self.assembly, self.names, self.report)
            if not self.report.errors and len(self.report.warnings) == warned:
                store_map(key, self.names)
        self._settings()
        for clause in self.assembly.of("carry"):
            with self.report.catching():
                self._carry(clause)
        for clause in self.assembly.of("state", "table"):
            if not (clause.node.kind == "state" and clause.inside):
                name = clause.node[clause.node.kind == "state"].text
                self.names.broken.add(name)
                with self.report.catching():
                    self._state(clause) if clause.node.kind == "state" else self._table(clause)
                    self.names.broken.discard(name)
        for target in (clause.node[0] for clause in self.assembly.of("extend_table")):
            with self.report.catching():
                if target.text not in self.names.tables:
                    raise self.names.missing("table", target, self.names.tables)
        return True

    def _members(self, kind: str, members: Node) -> None:
        for member in members:
            word = member[0].text
            if word in self.names.kinds.get(kind, ()):
                self.report.error(Problem(f"{word} is already a {kind}.", member[0].span))
            elif kind == "side" and word in _RESERVED_SIDES:
                self.report.error(
                    Problem(f"A side cannot be named {word}.", member[0].span, "That word has its own meaning.")
                )
            else:
                self.names.kinds[kind] = (*self.names.kinds.get(kind, ()), word)
                self.names.titles |= {word: member[1].text} if member.parts[1] else {}

    def _kinds(self) -> None:
        assert self.assembly.sides is not None
        self._members("side", self.assembly.sides)
        for clause in self.assembly.of("kind") + self.assembly.of("extend_kind"):
            name = clause.node[0]
            is_taken = self.names.named_type(name.text) is not None or name.text in ("direction", "scenario")
            if clause.node.kind == "kind" and is_taken:
                self.report.error(Problem(f"{name.text} is a built-in type.", name.span, "Choose another name."))
            elif clause.node.kind == "extend_kind" and name.text not in self.names.kinds:
                self.report.error(unknown("kind", name.text, name.span, self.names.kinds))
            else:
                self._members(name.text, clause.node[1])

    def _read(self, clause: Clause, owner: str, key: str, label: Grid | None = None) -> None:
        """Note a sheet's rows. A later sheet's row with the same key adds to the earlier one and overrides it."""
        if label and (size := clause.node.find("size")):
            self._rows[owner] = {name: [({key: Cell(name, size.span)}, "printed")] for name in label.labels(size)}
        for body in bodies_of(clause.node):
            self._read_body(clause, body, owner, key, label)

    def _read_body(self, clause: Clause, body: Node, owner: str, key: str, label: Grid | None) -> None:
        seen: set[str] = set()
        header, lines = records(rows_of(body, self.sources), (key,))
        if clause.conditions:
            self._conditional |= {row[key].span[:2]: span_of(body) for row in lines}
        for heading in header if clause.layer else ():
            if heading.text not in (key, "", *SOURCES, *(declared := self._declared(owner))):
                help = suggestion(heading.text, declared) or "To use it, declare it under this `extend`."
                self.report.warn(
                    Problem(f"No {owner} has a {heading.text}, so this column is ignored.", heading.span, help)
                )
        what, limit = ("hexes", SIZE_LIMIT) if label else ("pieces of one type", PIECE_LIMIT)
        for row in lines:
            check_deadline(row[key].span)
            if len(self._rows.get(owner, ())) >= limit and row[key].text.casefold() not in self._rows[owner]:
                raise Problem(f"There may be at most {limit:,} {what}.", row[key].span)
            with self.report.catching():
                name = label.label(row[key]) if label else row[key].text
                if not label and (not name or set(name) & set(" ,/")):
                    raise Problem(
                        f"`{name}` cannot be an id.", row[key].span, "An id is one word, with no comma or slash."
                    )
                if name.casefold() in seen:
                    raise Problem(f"{name} is listed twice.", row[key].span)
                seen.add(name.casefold())
                known = self._rows.setdefault(owner, {})
                if clause.node.kind.startswith("extend") and known and name.casefold() not in known:
                    self._check_new(owner, name, row, [rows[0][0] for rows in known.values()])
                rows = known.setdefault(name.casefold(), [])
                rows.append(({**row, key: Cell(name, row[key].span)}, source_of(body, clause)))

    def _declared(self, owner: str) -> dict[str, Node]:
        """The attributes that sheets may give, by heading."""
        kinds = ("board", "extend_board") if owner == "hex" else ("piece", "extend_piece")
        nodes = (
            clause.node
            for clause in self.assembly.of(*kinds)
            if owner in ("hex", clause.node.parts[0] and clause.node[0].text)
        )
        return {folded(one[0].text): one for node in nodes for one in _attributes_in(node)}

    def _check_new(self, owner: str, name: str, row: dict[str, Cell], earlier: list[dict[str, Cell]]) -> None:
        """A new row that lacks what it needs, or most of what every earlier row has, is more likely a mistyped id."""
        key, declared = "hex" if owner == "hex" else "id", self._declared(owner)
        usual = [h for h in declared if all(h in other and other[h].text for other in earlier)]
        absent = [heading for heading in usual if heading not in row]
        if lacking := absent if 2 * len(absent) > len(usual) else [h for h in absent if not declared[h].parts[2]]:
            near = (found for heading in lacking for found in nearest(heading, row.keys() - {key, *declared}, 1))
            help = next((f"Is the column {found} misspelt?" for found in near), "")
            help = help or suggestion(name, (other[key].text for other in earlier))
            raise Problem(f"There is no {name} yet, and a new one needs {listed(lacking)}.", row[key].span, help)

    def _board(self) -> None:
        boxes = [clause.node for clause in self.assembly.of("box")]
        self.names.titles |= {box[0].text: box[1].text for box in boxes if box.parts[1]}
        if self._map:
            self.names.board, attributes, self.names.hexside_kind = self._map
            self.names.kinds["direction"] = tuple(DIRECTIONS[self.names.board.shape])
            self.names.attributes |= {key: attributes[key] for key in ("hex.column", "hex.row")}
            return
        board = Board(boxes=tuple(box[0].text for box in boxes))
        for clause in self.assembly.of("board"):
            with self.report.catching():
                grid = Grid.of(clause.node)
                for sheet in (clause, *self.assembly.of("extend_board")):
                    self._read(sheet, "hex", "hex", grid)
                self._rows["hex"] = dict(sorted(self._rows.get("hex", {}).items()))
                labels = tuple(rows[0][0]["hex"].text for rows in self._rows["hex"].values())
                board = Board(grid.shape, labels, tuple(map(grid.point, labels)), board.boxes)
                self.names.kinds["direction"] = tuple(DIRECTIONS[grid.shape])
                for axis, name in enumerate(("column", "row")):
                    values = tuple(grid.column_and_row(label)[axis] for label in labels) + (None,) * len(boxes)
                    self.names.attributes[f"hex.{name}"] = Attribute("hex", name, t.NUMBER, NO_RULE, values)
        self.names.board = board

    def _pieces(self) -> None:
        names = self.names
        for clause in self.assembly.of("piece") + self.assembly.of("extend_piece"):
            name = clause.node[0]
            with self.report.catching():
                if clause.node.kind == "piece":
                    if names.named_type(name.text):
                        raise Problem(f"{name.text} is already a type.", name.span, "Choose another name.")
                    names.piece_types.append(name.text)
                    if not bodies_of(clause.node):
                        help = 'Add `from "FILE.csv"`, or list them below in rows, under the heading id.'
                        raise Problem(f"No {name.text} is listed.", name.span, help)
                elif name.text not in names.piece_types:
                    raise unknown("type of piece", name.text, name.span, names.piece_types)
                self._read(clause, name.text, "id")
        taken: set[str] = set()
        for type_name in names.piece_types:
            for key, rows in self._rows.get(type_name, {}).items():
                if key in taken:
                    self.report.error(Problem(f"Another piece has the id {key}.", rows[0][0]["id"].span))
                taken.add(key)
                names.pieces.append(Piece(rows[0][0]["id"].text, type_name))
            for where, type_ in (("place", t.PLACE), ("hex", t.HEX)):
                names.attributes[f"{type_name}.{where}"] = Attribute(type_name, where, type_, NO_RULE, None, PLACES)

    def _constant(self, node: Node | None, type_: Type) -> Value:
        if node is None:
            return t.empty_value(type_)
        expr = Checker(self.names).typed(node, Scope(), type_)
        if not isinstance(expr, Const):
            raise Problem("This must be a plain value.", node.span, "Work out anything more in the set-up.")
        if expr.value is None and type_ == t.TRUTH:
            raise Problem("A truth is yes or no, and cannot be nothing.", node.span)
        return expr.value

    def _claim(self, owner: str, name: Node) -> str:
        key = f"{owner}.{name.text}" if owner else name.text
        built_in = ("id", CARRIER, *SOURCES, *(map(plural, self.names.piece_types) if owner == "hex" else ()))
        if key in self.names.attributes or (owner and name.text in built_in):
            raise Problem(
                f"{f'A {owner}' if owner else 'The game'} already has a {name.text}.", name.span, "Choose another name."
            )
        return key

    def _attributes(self) -> None:
        for clause in self.assembly.of("board", "piece") + self.assembly.of("extend_board", "extend_piece"):
            owner = "hex" if clause.node.kind.endswith("board") else clause.node[0].text
            for node in _attributes_in(clause.node):
                with self.report.catching():
                    self._attribute(clause, owner, node)

    def _attribute(self, clause: Clause, owner: str, node: Node) -> None:
        names, name = self.names, node[0].text
        key, type_ = self._claim(owner, node[0]), names.type(node[1])
        default = self.defaults[key] = self._constant(node.parts[2], type_)
        if self._map and owner == "hex":
            names.attributes[key] = self._map.attributes[key]
            return
        subjects = names.board.places if owner == "hex" else [p.name if p.type == owner else "" for p in names.pieces]
        sheets = self._rows.get(owner, {})
        if sheets and not node.parts[2] and not any(folded(name) in row for rows in sheets.values() for row, _ in rows):
            headings = next(iter(sheets.values()))[0][0]
            raise unknown("column", name, node[0].span, headings, "Add it to the file, or give it a default with `=`.")
        values, sources, faults = [], [], 0
        heading, blank, read = folded(name), Cell("", node.span), dict[str, Value]()
        if node.parts[2] or default is not None:
            read[""] = default
        for subject in subjects:
            rows = sheets.get(subject.casefold(), [])
            if len(rows) == 1 and (text := rows[0][0].get(heading, blank).text) in read and type_ != t.HEX:
                values.append(read[text])  # The usual case, made quick.
                sources.append(_source(name, rows) if heading in rows[0][0] else "printed")
                continue
            given = [(row, source) for row, source in rows if row.get(heading, blank).text]
            row = given[-1][0] if given else {}
            try:
                if rows and not given and not node.parts[2] and default is None:
                    cell = rows[-1][0].get(folded(name)) or rows[-1][0]["hex" if owner == "hex" else "id"]
                    raise Problem(
                        f"{subject} has no {name}.", cell.span, f"Fill it in, or give {name} a default with `=`."
                    )
                if given and row[heading].text not in read:
                    read[row[heading].text] = value_of(row[heading], type_, names)
                value = read[row[heading].text] if given else default
            except Problem as problem:
                value, faults = None, faults + 1
                if faults <= 10:
                    self.report.error(problem)
            values.append(value if rows else t.empty_value(type_))
            sources.append(_source(name, given or [pair for pair in rows if folded(name) in pair[0]]))
            if given and value is not None and type_ == t.HEX and owner != "hex":
                self.given_hexes.append((owner, value, row[folded(name)].span))
            if len(given) > 1:
                self._check_clash(subject, name, given[-2][0][folded(name)], row[folded(name)])
        names.attributes[key] = Attribute(owner, name, type_, clause.rule, tuple(values), None, tuple(sources))

    def _check_clash(self, subject: str, name: str, earlier: Cell, later: Cell) -> None:
        if earlier.text != later.text and self.assembly.are_strangers(earlier.span, later.span):
            where = self.assembly.where(earlier.span)
            message = f"Another variant makes the {name} of {subject} {earlier.text}, at {where}."
            self.report.warn(Problem(message, later.span, "This one is used, since it is given later."))
        if earlier.text != later.text and (span := self._conditional.get(later.span[:2])):
            self._conditional = {row: other for row, other in self._conditional.items() if other != span}
            message = f"This changes the {name} of {subject} in every game, whatever its scenario and options."
            self.report.warn(
                Problem(message, span, "Rows always hold. Give the value a column of its own, or use a rule.")
            )

    def _stored(self, key: str, attribute: Attribute) -> None:
        self.names.attributes[key] = replace(attribute, column=self._columns)
        self._columns += 1

    def _settings(self) -> None:
        names = self.names
        marked = [node for node in self.assembly.scenarios if node.parts[1]]
        for node in sorted(self.assembly.scenarios, key=lambda node: node not in marked[-1:]):
            if node[0].text in self.scenarios:
                self.report.error(Problem(f"There is already a scenario {node[0].text}.", node[0].span))
            self.scenarios[node[0].text] = node[2].text
        if len(self.scenarios) > 1 and not marked:
            span = self.assembly.scenarios[0][0].span
            self.report.error(
                Problem("No scenario is the default.", span, "Write `by default` after one scenario's name.")
            )
        self.scenarios = self.scenarios or {"standard": "The whole game."}
        names.kinds["scenario"] = tuple(self.scenarios)
        self._stored(
            "scenario", Attribute("", "scenario", Type(Form.KIND, "scenario"), NO_RULE, names.kinds["scenario"][0])
        )
        for node in self.assembly.options:
            with self.report.catching():
                name, choices = self._claim("", node[0]), tuple(choice.text for choice in node.items(1))
                if choices:
                    names.kinds[name] = choices
                self.options[name] = Option(node[2].text, choices)
                type_ = Type(Form.KIND, name) if choices else t.TRUTH
                self._stored(name, Attribute("", name, type_, NO_RULE, choices[0] if choices else False))
        names.settings = {"scenario", *self.options}

    def _state(self, clause: Clause) -> None:
        node, names = clause.node, self.names
        owner = node[0].text if node.parts[0] else ""
        if owner and owner not in (owners := ("hex", "side", *names.piece_types)):
            raise unknown("type of piece", owner, node[0].span, owners)
        key, type_ = self._claim(owner, node[1]), names.type(node[2])
        start = self._constant(node.parts[3], type_)
        values = start
        if owner == "side":
            values = pmap(dict.fromkeys(names.kinds["side"], start))
        elif owner:
            values = (start,) * len(names.board.places if owner == "hex" else names.pieces)
        until = node[4].text if node.parts[4] else ""
        self._stored(key, Attribute(owner, node[1].text, type_, clause.rule, values, until=until))

    def _carry(self, clause: Clause) -> None:
        names, (cargo, carrier) = self.names, clause.node
        for name in (name for name in clause.node if name.text not in names.piece_types):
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
        self._stored(key, Attribute(cargo.text, CARRIER, Type(Form.PIECE, carrier.text), clause.rule, values))

    def _table(self, clause: Clause) -> None:
        self.names.tables[clause.node[0].text] = build_table(clause, self.assembly, self.names, self.report)
