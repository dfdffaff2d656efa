"""Run `symvc` inside the test process, which is much faster than starting a new interpreter."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

from symvc.cli import run_cli


@dataclass
class CommandResult:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run_symvc(*arguments, merged=False):
    """Run the command line. With `merged`, stderr is also written to `out`, as on a terminal."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True) for _ in range(2))
    with redirect_stdout(out), redirect_stderr(out if merged else err):
        status = run_cli([str(argument) for argument in arguments])
    return CommandResult(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
