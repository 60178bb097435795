"""Noun phrases and sentences for expressions, made from their names and their `reads` wording."""

import re

from kwdsl_interpreter.actions.notation import form_of
from kwdsl_interpreter.english import joined, plural, spaced, with_article
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.types import Env, Form, Value
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator

_VERB = "(?:is|are|has|have|may|can|was|does)"
_SUBJECT = rf"^((?:(?! {_VERB} ).)*)"
_COMPOUND = re.compile(
    rf"{_SUBJECT}( or .* {_VERB} | (that|which) {_VERB} | {_VERB} (no|not) )|, or | (and|or|but) {_VERB} "
)
_NEGATIONS = (
    (r"^(every|all) ", r"not \1 "),
    (r"^one of ", "none of "),
    (r"^there (is|are) (an? )?", r"there \1 no "),
    (rf"^an? (?=.* {_VERB} )", "no "),
    (rf"{_SUBJECT} (has|have) (?=(been|had|\w+ed)( (in|on|at|to|by|from|this|the|an?) |$)|been )", r"\1 \2 not "),
    (rf"{_SUBJECT} has the ", r"\1 does not have the "),
    (rf"{_SUBJECT} have the ", r"\1 do not have the "),
    (rf"{_SUBJECT} (has|have) (an? )?", r"\1 \2 no "),
    (rf"{_SUBJECT} can ", r"\1 cannot "),
    (rf"{_SUBJECT} ({_VERB}) ", r"\1 \2 not "),
)


def negated(sentence: str) -> str:
    """The first of `_NEGATIONS` that fits is used, unless a "not" could be read as covering only a part."""
    for pattern, negation in () if _COMPOUND.search(sentence) else _NEGATIONS:
        if re.search(pattern, sentence):
            return re.sub(pattern, negation, sentence, count=1)
    return f"it is not so that {sentence}"


def spaced_words(source: str) -> str:
    """A piece of the rules' source, for a sentence."""
    return source.replace("_", " ")


def preposition(phrase: str) -> str:
    """ "Among" suits a plural, such as "the enemy's hexes", and "in" anything else."""
    return "among" if re.search(r"[a-z]s\b|,| and ", phrase) else "in"


class Phrases:
    def __init__(self, evaluator: ReferenceEvaluator, words: Words) -> None:
        self.evaluator, self.words, self.program = evaluator, words, evaluator.program

    def shown(self, expr: x.Expr, position: Position, env: Env) -> str:
        return self.words.shown(self.evaluator.value(expr, position, env), expr.type)

    def of_formula(self, formula: Formula, env: Env) -> str:
        """A noun phrase, or for a truth the sentence that says it holds."""
        args = {p.name: self.words.shown(env[p.name], p.type) for p in formula.parameters}
        if formula.reads:
            text, *rest = re.split(r"\{(\w+)\}", formula.reads)
            for name, after in zip(rest[::2], rest[1::2], strict=True):
                text = joined(text, args[name]) + after
            return text
        name, given = self.program.title_of(formula.name), ", ".join(args.values())
        of_given = f" of {given}" if given else ""
        if formula.base.type.form is Form.TRUTH:
            return f"{given} is {name}" if len(args) == 1 else f"'{name}' is true{of_given}"
        return f"{name}{of_given}" if name.startswith("the ") else f"the {name}{of_given}"

    def of_field(self, field: x.Field) -> str:
        return (
            "the balance"
            if field.key == "owed"
            else with_article(self.program.title_of(f"{field.owner or min(field.among, default='')}.{field.key}"))
        )

    def arguments(self, call: x.Call, position: Position, env: Env) -> Env:
        parameters = self.program.formulas[call.formula].parameters
        return {p.name: self.evaluator.value(arg, position, env) for p, arg in zip(parameters, call.args, strict=True)}

    def name(self, expr: x.Expr, position: Position, env: Env) -> str:
        """What an expression is called. A thing that speaks for itself is called by its value."""

        def of(part: x.Expr) -> str:
            return self.name(part, position, env)

        match expr:
            case x.Const() if expr.name:
                return f"the {spaced(expr.name)}"
            case x.Local() if expr.type.form is Form.NUMBER or expr.name == "actor":
                return f"the {spaced(expr.name)}"
            case x.Field() if expr.type.form in (Form.NUMBER, Form.KIND, Form.TRUTH, Form.COLUMN, Form.CELL):
                return self.of_field(expr)
            case x.Field() if expr.type.is_collection:
                return f"{self.of_field(expr)} ({self.shown(expr, position, env)})"
            case x.Call():
                return self.of_formula(self.program.formulas[expr.formula], self.arguments(expr, position, env))
            case x.Read():
                name = self.program.title_of(expr.attribute).removeprefix("the ")
                return f"{self.shown(expr.subject, position, env)}'s {name}" if expr.subject else f"the {name}"
            case x.Occupants():
                return f"the {expr.type.member}s in {self.shown(expr.place, position, env)}"
            case x.Over(mode=x.Gather.SET, body=x.Read(subject=x.Local(), attribute=attribute)):
                return f"the {plural(spaced(attribute.partition('.')[2]))} of {of(expr.source)}"
            case x.Over(name=x.CARGO, where=x.Op(args=(_, carrier))):
                return f"{of(expr.source)} with {self.shown(carrier, position, env)}"
            case x.Op(builtin=Builtin.PART, args=(x.Const(name=part), cell)):
                return f"the {spaced(part)} in {self.shown(cell, position, env)}"
            case x.Over(wording=x.GROUP):
                pass
            case x.Over(wording=x.GROUPS):
                return f"the groups of {of(expr.source)}"
            case x.Over(mode=x.Gather.EACH):
                return f"{of(expr.source)} where {spaced_words(expr.wording)}"
            case x.Over(mode=x.Gather.SUM | x.Gather.LEAST | x.Gather.GREATEST):
                return f"the {'total' if expr.mode is x.Gather.SUM else expr.mode} for {of(expr.source)}"
            case x.Earlier():
                earlier = self.evaluator.earlier(expr.occasion, position)
                then = Phrases(earlier, Words(self.program, earlier.visibility))
                return f"{then.name(expr.part, position.at_start_of(expr.occasion), env)} at the start"
            case x.Tally():
                action, during = self.program.actions.get(expr.deed), self.program.title_of(expr.occasion)
                deed = f"`{form_of(action)}` was played" if action else f"{self.program.title_of(expr.deed)} happened"
                return f"the number of times that {deed} in this {during.removeprefix('the ')}"
            case x.Op(builtin=Builtin.COUNT):
                counted = of(expr.args[0])
                return f"the number of {counted[4:]}" if counted.startswith("the ") else f"the count of {counted}"
            case x.Op(builtin=Builtin.AS_SET | Builtin.IN_ORDER):
                return of(expr.args[0])
            case x.Op(
                builtin=Builtin.SPAN | Builtin.SET | Builtin.LIST | Builtin.ENEMY | Builtin.LOOKUP | Builtin.ITEM
            ):
                pass
            case x.Op() if expr.builtin.value.infix:
                return f" {expr.builtin.value.infix} ".join(map(of, expr.args))
            case x.Op(builtin=Builtin.DIRECTION):
                origin, to = (self.shown(arg, position, env) for arg in expr.args)
                return f"the direction of {to} from {origin}"
            case x.Op(builtin=Builtin.DISTANCE):
                return "the distance from {} to {}".format(*(self.shown(arg, position, env) for arg in expr.args))
            case x.Op(builtin=Builtin.CROSSED):
                return "the hexes on the line from {} to {}".format(
                    *(self.shown(one, position, env) for one in expr.args)
                )
            case x.Op(builtin=Builtin.OPPOSITE):
                pass
            case x.Op(builtin=Builtin.NORTHERNMOST | Builtin.SOUTHERNMOST | Builtin.EASTERNMOST | Builtin.WESTERNMOST):
                return f"the {expr.builtin} of {of(expr.args[0])}"
            case x.Op():
                return f"the {expr.builtin} of {', '.join(self.shown(arg, position, env) for arg in expr.args)}"
        return self.shown(expr, position, env)

    def described(self, expr: x.Expr, position: Position, env: Env) -> str:
        """Its value, followed by its name if that says more."""
        name, shown = self.name(expr, position, env), self.shown(expr, position, env)
        return shown if name == shown else f"{shown} ({name})"

    def is_self_evident(self, expr: x.Op, position: Position, env: Env) -> bool:
        """Whether an equality that holds would read "X is X", because each side is called only by its value."""
        return all(self.name(side, position, env) == self.shown(side, position, env) for side in expr.args)

    def comparison(self, expr: x.Op, holds: bool, position: Position, env: Env) -> str:
        left, right = expr.args
        name, shown = self.name(left, position, env), self.shown(left, position, env)
        other = self.described(right, position, env)
        if (
            name == shown
            and expr.builtin is Builtin.IS
            and holds
            and (called := self.name(right, position, env)) != shown
        ):
            return f"{shown} is {called}"
        if name == shown or (expr.builtin is Builtin.IS and holds):
            return f"{name} {expr.builtin} {other}" if holds else negated(f"{name} {expr.builtin} {other}")
        if expr.builtin is Builtin.IS:
            return f"{name} is {shown}" if other == "nothing" else f"{name} is {shown}, not {other}"
        return f"{name} is {shown}, which is {'' if holds else 'not '}{str(expr.builtin).removeprefix('is ')} {other}"

    def membership(self, member: Value, items: x.Expr, holds: bool, position: Position, env: Env) -> str:
        phrase = self.name(items, position, env)
        return (
            f"{self.words.shown(member, items.type.member)} is {'' if holds else 'not '}{preposition(phrase)} {phrase}"
        )
