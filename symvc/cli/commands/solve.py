from typing import Any

import click

from symvc.cli import bounds, options
from symvc.cli.streams import print_lines
lazy from symvc.bounds.solution import solve


@click.command("solve", context_settings=options.CLAIM_SETTINGS)
@click.argument("claim")
@bounds.variable_option
@options.given_option
@options.integers_option
@bounds.digits_option()
@bounds.timeout_option
@options.explain_option
@options.json_option
def command(explain: bool, as_json: bool, **arguments: Any) -> int:
    """Solve an inequality or an equation for one variable.

    \b
    symvc solve "2*exp(-2*m*eps**2) <= delta" --for m
    """
    solution = solve(**arguments)
    if explain and not as_json:
        print_lines([solution.explain()])
    return bounds.print_result(solution, as_json)
