"""Inputs on which fuzzing once made a parser raise something other than a SymvcError."""

import json
from pathlib import Path

import pytest

from tests.fuzz.targets import TARGETS

REGRESSION_INPUTS = [
    json.loads(line) for line in Path(__file__).with_name("finds.jsonl").read_text("utf-8").splitlines()
]


@pytest.mark.parametrize(("target", "text"), REGRESSION_INPUTS)
def test_a_regression_input_is_parsed_or_rejected(target, text):
    TARGETS[target](text)
