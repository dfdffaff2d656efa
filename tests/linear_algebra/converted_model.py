"""Present one of the kernel's models to the oracle. Only data is read, and the oracle does all of the arithmetic."""

import math

import numpy as np
from flint import fmpq

from symvc.kernel.linear_algebra import models
from symvc.kernel.probability.models import ModelAtom
from symvc.kernel.terms import Term
from tests.linear_algebra.oracle import Ball, Box, Oracle
from tests.linear_algebra.random_models import RandomModel


class ConvertedModel(RandomModel):
    """A variable to which `source` gives no value gets a random one."""

    def __init__(self, source):
        super().__init__(seed=0)
        self.source, self.sizes, self.is_thorough = source, {**source.dimensions, **source.sizes}, True
        self.norms = {name: (norm.exponent or math.inf, float(norm.factor)) for name, norm in source.norms.items()}
        self.values = {variable: self.convert_value(value, variable) for variable, value in source.values.items()}

    def __repr__(self):
        return repr(self.source)

    def convert_value(self, value, like, coordinates=()):
        match value:
            case fmpq():
                return float(value)
            case Term():
                bindings = dict(zip(models.iter_coordinates(), coordinates, strict=False))
                return Oracle(self, is_strict=False, bindings=bindings).evaluate(value)
            case ModelAtom():
                return value.number
            case models.Ball():
                return Ball(self.convert_value(value.center, like), float(value.radius))
            case models.Box():
                ends = [
                    (-math.inf if lo is None else float(lo), math.inf if hi is None else float(hi))
                    for lo, hi in value.ranges
                ]
                return Box(*(np.reshape(side, self.get_shape(like.sort)) for side in zip(*ends, strict=True)))
        entries = [self.convert_value(entry, like, coordinates) for entry in value]
        return np.array(entries, float) if type(value[0]) is tuple else tuple(entries)

    def list_values(self, variable):
        instances = [self.convert_value(value, variable) for value in self.source.instances.get(variable, ())]
        return instances + super().list_values(variable)

    def apply_function(self, application, arguments):
        head, source = models.get_head(application), self.source
        positions = source.index_positions.get(head, ())
        if head in source.recurrences and (not positions or arguments[positions[0]] > source.horizon):
            return self.follow_recurrence(head, arguments)
        is_tail = any(abs(arguments[position]) > source.horizon for position in positions)
        key, coordinates = [], []
        for position, (parameter, argument) in enumerate(zip(head.args[1:], arguments, strict=True)):
            if position in positions:
                key.append(None if is_tail else fmpq(*float(argument).as_integer_ratio()))
            elif isinstance(argument, np.ndarray) or parameter.sort == "real":
                key.append(None)
                coordinates += list(np.ravel(argument))
            else:
                key.append(ModelAtom(parameter.sort, argument))
        if (row := source.tables.get((head, tuple(key)))) is None:
            return 0.0 if application.op == "apply" else np.zeros(self.get_shape(application.sort))
        return self.convert_value(row, application, coordinates)

    def follow_recurrence(self, head, arguments):
        key = head, *(np.asarray(argument).tobytes() for argument in arguments)
        if key not in self.tables:
            application, body, _ = self.source.recurrences[head]
            patterns = zip(map(models.split_offset, application.args[1:]), arguments, strict=True)
            bindings = {variable: value - offset if offset else value for (variable, offset), value in patterns}
            self.tables[key] = Oracle(self, is_strict=False, bindings=bindings).evaluate(body)
        return self.tables[key]
