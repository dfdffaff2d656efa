from typing import Any

import click

from symvc.cli import bounds, options
lazy from symvc.bounds.order import order


@click.command("order", context_settings=options.CLAIM_SETTINGS)
@click.argument("expression")
@bounds.variable_option
@click.option("--against", metavar="G", help="Prove that the expression is O(G).")
@options.given_option
@options.integers_option
@bounds.timeout_option
@options.json_option
def command(expression: str, as_json: bool, **arguments: Any) -> int:
    """Find how an expression grows, with an explicit constant and threshold.

    \b
    symvc order "log(n)**2" --for n --against "sqrt(n)"
    """
    return bounds.print_result(order(expression, **arguments), as_json)
