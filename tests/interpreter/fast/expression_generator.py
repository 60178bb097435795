"""Writes random, well-typed definitions for the game in arena.kw, as source text.

A form is a piece of source text with holes. `<number>` is a hole for any expression of that type. `$` is the variable
of the loop that the form opens, and `<truth with unit>` is a hole in which that variable, a unit, is in scope.
"""

import re
from typing import NamedTuple

from hypothesis import strategies as st

COLLECTIONS = {"unit": "set of unit", "hex": "set of hex", "number": "list of number"}

LEAVES = {
    "number": ["0", "1", "2", "3", "-1", "1/2", "7/3", "turn", "Able.fatigue", "times move happened this game"],
    "truth": ["yes", "no", "within raid", "move happened this fighting", "turn is 1", "Baker failed to move this game"],
    "hex": ["a1", "b2", "b3", "c3", "d2", "f5", "Able.hex", "Xray.hex"],
    "unit": ["Able", "Baker", "Cast", "Xray", "Yoke"],
    "side": ["red", "blue"],
    "direction": ["north", "south", "northeast"],
    "terrain": ["open", "woods", "marsh"],
    "set of unit": ["units", "fielded(red)", "rear.units"],
    "set of hex": ["hexes", "a1 to c3", "{b2, e4}", "units.hex"],
    "list of number": ["1 to 3", "Cast.ranges", "2 to turn"],
}

FORMS = {
    "number": [
        *(f"<number> {sign} <number>" for sign in "+-*/"),
        "- <number>",
        "<number> / 2 rounded up",
        "<number> / 2 rounded down",
        "lesser(<number>, <number>)",
        "greater(<number>, <number>)",
        "distance(<hex>, <hex>)",
        "<unit>.strength",
        "<unit>.fatigue",
        "<side>.score",
        "<hex>.column",
        "<list of number>[<number>]",
        "sum of $.calibre for $ in <unit>.guns",
        "bonus[<terrain>, <number>]",
        "losses[<number>, <number>].steps",
        "losses[<number>, losses column for <number> shifted by <number>].steps",
        "toll(<hex>, <hex>)",
        "distance along march(<unit>) to <set of hex>",
        "distance along line(<side>, <hex>) to <set of hex>",
        "die",
        "way.length",
        "way.cost",
    ],
    "truth": [
        *(f"<number> is {relation} <number>" for relation in ("at least", "at most", "more than", "less than")),
        "<truth> and <truth>",
        "<truth> or <truth>",
        "<truth> and <truth> or <truth>",
        "not <truth>",
        "<unit> in <set of hex>",
        "<unit>.shaken",
        "stream between <hex> and <hex>",
        "any $ in neighbours(c3) where (if <truth> then road else stream) between $ and c3",
        "any $ in hexes where $.terrain is <terrain> and <truth with hex>",
        "losses[<number>, losses column for <number>].retreat",
        "<unit> did move this fighting",
        "<unit> did enter this game",
        "<side> did raid this game",
        "steady(<unit>)",
        "can move(<unit>)",
        "march(<unit>) reaches <set of hex>",
        "line(<side>, <hex>) reaches <set of hex>",
    ],
    "hex": ["<unit>.hex", "<unit>.start", "toward(<hex>, <direction>)", "refuge[<unit>]", "way.start", "way.end"],
    "unit": ["scout", "Light.carrier", "following(<unit>, <set of unit>)"],
    "side": ["enemy(<side>)", "<unit>.side", "<hex>.owner", "actor"],
    "direction": ["direction(<hex>, <hex>)", "turned(<direction>, <number>)"],
    "terrain": ["<hex>.terrain"],
    "set of unit": ["<hex>.units", "<set of hex>.units", "fielded(<side>)", "force"],
    "set of hex": [
        "neighbours(<hex>)",
        "each $ in crossed(<hex>, <hex>) where <truth>",
        "{northernmost(neighbours(<hex>)), westernmost(neighbours(<hex>))}",
        "{southernmost(neighbours(<hex>)), easternmost(neighbours(<hex>))}",
        "set of opposite($, a1, c3) for $ in crossed(a1, <hex>)",
        "<set of unit>.hex",
        "<set of hex> - way.hexes",
        "each $ in hexes where $.row is at most <number> and <truth with hex>",
        "reach of march(<unit>)",
        "reach of march(<set of unit>)",
        "reach of hop(<unit>)",
    ],
    "list of number": [
        "<number> to <number>",
        "<unit>.ranges",
        "<list of number> + <list of number>",
        "<list of number> + {<number>, <number>}",
    ],
}
for _type, _forms in FORMS.items():
    _forms += [f"if <truth> then <{_type}> else <{_type}>", f"<{_type}> at start of fighting"]
for _type in ("number", "hex", "unit", "side", "direction", "set of unit"):
    FORMS["truth"].append(f"<{_type}> is <{_type}>")
for _member, _items in COLLECTIONS.items():
    _loop, _where = f"$ in <{_items}>", f"<truth with {_member}>"
    FORMS[_member] += [f"first of <{_items}>", f"if <truth> then <{_member}> else nothing"]
    FORMS["truth"] += [
        f"<{_member}> is nothing",
        f"<{_member}> in <{_items}>",
        f"any {_loop} where {_where}",
        f"every {_loop} satisfies {_where}",
    ]
    FORMS["number"] += [f"count of <{_items}>", f"sum of <number with {_member}> for {_loop}"]
    FORMS["number"] += [
        f"{mode} of <number with {_member}> for {_loop} where {_where}" for mode in ("least", "greatest")
    ]
    if _member != "number":
        FORMS[_items] += [
            f"<{_items}> + <{_items}>",
            f"<{_items}> - <{_items}>",
            f"{{<{_member}>, <{_member}>}}",
            f"each {_loop} where {_where}",
            f"set of <{_member} with unit> for $ in <set of unit>",
            f"set of <{_items} with number> for $ in <list of number>",
        ]

MODIFIERS = [
    "add <number> to @",
    "subtract <number> from @",
    "multiply @ by <number>",
    "divide @ by <number>",
    "limit @ to at most <number>",
    "limit @ to at least <number>",
    "set @ to <number>",
]
STAGES = ["", " then multiply then round up then add then limit", " then limit then add then multiply then round down"]

HOLE = re.compile(r"<([a-z ]+?)(?: with ([a-z]+))?>")


class Sample(NamedTuple):
    """`text` is rules to add to the arena. `questions` has the source of each definition to evaluate, by its name."""

    text: str
    questions: dict[str, str]


class Writer:
    def __init__(self, random):
        self.random = random
        self.forms = {type_: list(forms) for type_, forms in FORMS.items()}

    def expression(self, type_, depth, scope):
        """`scope` has the name and type of each variable, outermost first."""
        if depth > 0 and self.random.random() < 0.85:
            return f"({self.filled(self.random.choice(self.forms[type_]), depth - 1, scope)})"
        uses = [use for name, held in scope for use in _uses(name, held, type_)]
        return f"({self.random.choice(uses if uses and self.random.random() < 0.7 else LEAVES[type_])})"

    def filled(self, form, depth, scope):
        variable = f"v{len(scope)}"

        def fill(hole):
            type_, member = hole.groups()
            return self.expression(type_, depth, [*scope, (variable, member)] if member else scope)

        return HOLE.sub(fill, form.replace("$", variable))

    def declaration(self, name):
        """The lines of a definition, or of a value with modifiers. Later expressions may call it."""
        random = self.random
        scope = [(f"v{index}", random.choice(list(COLLECTIONS))) for index in range(random.randint(1, 2))]
        head = f"{name}({', '.join(f'{variable}: {held}' for variable, held in scope)})"
        if random.random() < 0.5:
            type_ = random.choice(["number", "truth", "truth", "set of unit", "set of hex"])
            lines = [f"define {head} = {self.expression(type_, random.randint(1, 2), scope)}"]
        else:
            type_ = "number"
            lines = [f"value {head} = {self.expression(type_, 1, scope)}{random.choice(STAGES)}"]
            for modifier in random.choices(MODIFIERS, k=3):
                lines.append(self.filled(f"{modifier} when <truth>".replace("@", name), 1, scope))
        call = f"{name}({', '.join(f'<{held}>' for _, held in scope)})"
        self.forms[type_] += [call] * 2
        return lines, call

    def sample(self):
        lines, questions = [], []
        for index in range(4):
            declared, call = self.declaration(f"helper{index}")
            lines += declared
            questions.append(self.filled(call, 0, []))
        for _ in range(20):
            type_ = self.random.choice([*FORMS, *["number", "truth"] * 5])
            questions.append(self.filled(self.random.choice(self.forms[type_]), self.random.randint(0, 3), []))
        named = {f"question{index}": text for index, text in enumerate(questions)}
        lines += [f"define {name} = {text}" for name, text in named.items()]
        return Sample('rule G "Generated."\n    in raid\n' + "".join(f"        {line}\n" for line in lines), named)


def _uses(name, held, wanted):
    """The shortest expressions of the wanted type that depend on a variable."""
    if held == wanted:
        return [name]
    uses = {
        ("unit", "number"): ["$.strength", "$.fatigue", "burden($)"],
        ("unit", "truth"): ["$.side is red", "$ did move this game"],
        ("unit", "hex"): ["$.hex"],
        ("unit", "side"): ["$.side"],
        ("unit", "list of number"): ["$.ranges"],
        ("hex", "number"): ["$.row"],
        ("hex", "truth"): ["$.terrain is open", "$.owner is red", "crowded($)"],
        ("hex", "terrain"): ["$.terrain"],
        ("hex", "set of unit"): ["$.units"],
        ("hex", "set of hex"): ["neighbours($)"],
        ("number", "truth"): ["$ is at least 2"],
    }
    return [use.replace("$", name) for use in uses.get((held, wanted), [])]


samples = st.randoms(use_true_random=True).map(lambda random: Writer(random).sample())
