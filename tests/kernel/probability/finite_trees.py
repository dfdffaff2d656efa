"""Evaluate core terms with conditioning on a random finite space. This shares no code with the kernel's evaluators."""

import operator
from fractions import Fraction
from math import prod
from random import Random

from symvc.kernel.terms import INTEGER

INDICES = range(-1, 6)  # a quantified integer takes these values, which include every time that the tests use
RELATIONS = {"le": operator.le, "lt": operator.lt, "eq": operator.eq, "ne": operator.ne, "iff": operator.eq}


class FiniteTree:
    """Each outcome has a positive weight, and each function a random value from 0 to `value_count` - 1."""

    def __init__(self, seed, outcome_count=5, value_count=2):
        self.random, self.value_count, self.table = Random(seed), value_count, {}
        self.weights = {outcome: Fraction(self.random.randint(1, 4)) for outcome in range(outcome_count)}

    def observe_keys(self, keys, outcome, values):
        observed = []
        for key in keys:
            if key.op == "labels":
                observed.append(self.evaluate_term(key.args[1], {**values, key.args[0]: outcome}))
            else:
                index, labels, first, last = key.args
                for time in range(int(self.evaluate_term(first, values)), int(self.evaluate_term(last, values)) + 1):
                    observed += self.observe_keys([labels], outcome, {**values, index: time})
        return observed

    def compute_mean(self, variable, body, law, values):
        outcomes = list(self.weights)
        if law.op == "posterior":
            observed = self.observe_keys(law.args[2:], values[law.args[1]], values)
            outcomes = [outcome for outcome in outcomes if self.observe_keys(law.args[2:], outcome, values) == observed]
        total = sum(self.weights[each] * self.evaluate_term(body, {**values, variable: each}) for each in outcomes)
        return total / sum(self.weights[outcome] for outcome in outcomes)

    def evaluate_term(self, term, values):
        args = (self.evaluate_term(arg, values) for arg in term.args)
        match term.op, term.args:
            case "num", _:
                return Fraction(int(term.data.p), int(term.data.q))
            case "var", _:
                return values[term]
            case "apply", (function, *arguments):
                row = function.name, *(self.evaluate_term(argument, values) for argument in arguments)
                return self.table.setdefault(row, Fraction(self.random.randrange(self.value_count)))
            case "expect", (variable, body, law):
                return self.compute_mean(variable, body, law, values)
            case "sum", (index, body, first, last):
                times = range(int(self.evaluate_term(first, values)), int(self.evaluate_term(last, values)) + 1)
                return sum(self.evaluate_term(body, {**values, index: time}) for time in times)
            case "forall", (variable, body):
                domain = INDICES if variable.sort == INTEGER else self.weights
                return all(self.evaluate_term(body, {**values, variable: value}) for value in domain)
            case "determined", (labels, *keys):
                labels_by_cell = {}
                for outcome in self.weights:
                    cell = tuple(self.observe_keys(keys, outcome, values))
                    labels_by_cell.setdefault(cell, set()).update(self.observe_keys([labels], outcome, values))
                return all(len(cell_labels) == 1 for cell_labels in labels_by_cell.values())
            case "integrable" | "true", _:
                return True
            case "implies", _:
                return not next(args) or next(args)
            case "integer", _:
                return Fraction(next(args)).denominator == 1
            case "abs", _:
                return abs(next(args))
            case "pow", _:
                return next(args) ** int(next(args))
            case op, _ if op in RELATIONS:
                return RELATIONS[op](*args)
        return {"add": sum, "mul": prod, "and": all, "or": any, "max": max}[term.op](args)
