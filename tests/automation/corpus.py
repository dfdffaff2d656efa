"""Test claims in text form, one per line."""

from pathlib import Path
from typing import NamedTuple

import symvc

CLAIMS_PATH = Path(__file__).with_name("claims.txt")


class Claim(NamedTuple):
    text: str
    given: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    truth: bool | None = None

    def decide(self, timeout=10):
        return symvc.prove(self.text, self.given, self.integers, timeout)

    def __str__(self):
        return " | ".join([self.text, "; ".join(self.given), ",".join(self.integers)])


def parse_claim(line, truth=None):
    text, given, integers, *_ = (*(part.strip() for part in line.split("|")), "", "")
    return Claim(
        text, tuple(filter(None, map(str.strip, given.split(";")))), tuple(filter(None, integers.split(","))), truth
    )


def load_claims(path=CLAIMS_PATH):
    lines = path.read_text("utf-8").splitlines()
    return [parse_claim(line[2:], line[0] == "T") for line in lines if line and not line.startswith("#")]
