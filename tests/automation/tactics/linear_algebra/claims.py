"""Read a file of claims about vectors and matrices."""

import re
from pathlib import Path
from typing import NamedTuple

from symvc.syntax.problem import parse_problem

CLAIMS_PATH = Path(__file__).with_name("claims.txt")
INTEGER_NAMES = ("k", "t", "T")


class Claim(NamedTuple):
    line: str
    let: str

    def parse(self):
        claim, _, given = self.line.partition(" | ")
        integers = [name for name in INTEGER_NAMES if re.search(rf"(?<!\.)\b{name}\b", self.line)]
        return parse_problem(claim, given.split("; ") if given else (), integers, self.let.split("; "))


def read_claims(path=CLAIMS_PATH):
    claims, let = [], ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("let: "):
            let = line.removeprefix("let: ")
        elif line and not line.startswith("#"):
            claims.append(Claim(line, let))
    return claims
