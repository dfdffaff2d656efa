from typing import Any

import click

from symvc.cli import bounds, options
lazy from symvc.bounds.optimum import maximize, minimize


@click.command("optimize", context_settings=options.CLAIM_SETTINGS)
@click.argument("expression")
@bounds.variable_option
@click.option("--max", "is_maximum", is_flag=True, help="Look for the maximum, not the minimum.")
@options.given_option
@options.integers_option
@bounds.digits_option()
@bounds.timeout_option
@options.json_option
def command(expression: str, is_maximum: bool, as_json: bool, **arguments: Any) -> int:
    """Choose a free parameter so that an expression is least.

    \b
    symvc optimize "log(N)/eta + eta*T/8" --for eta --given "eta > 0"
    """
    result = (maximize if is_maximum else minimize)(expression, **arguments)
    return bounds.print_result(result, as_json)
