"""Options that several commands share."""

import click

from symvc.numeric import DEFAULT_DIGITS
lazy from symvc.syntax.text import split_statements


def split_option_values(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(statement for value in values for statement in split_statements(value))


given_option = click.option(
    "--given",
    multiple=True,
    callback=split_option_values,
    metavar="H",
    help="A hypothesis, such as '1 <= d <= m'. Repeat it, or separate several with ';'.",
)
integers_option = click.option(
    "--int", "integers", multiple=True, metavar="NAMES", help="The integer variables, such as m,d. The rest are real."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
explain_option = click.option("--explain", is_flag=True, help="Show the argument for what is proved.")
timeout_option = click.option(
    "--timeout", type=float, default=10, show_default=True, metavar="S", help="Seconds for each claim."
)
digits_option = click.option(
    "--digits",
    type=int,
    default=DEFAULT_DIGITS,
    show_default=True,
    metavar="N",
    help="Precision of the independent numeric check; 0 turns it off.",
)
jobs_option = click.option(
    "--jobs", type=int, metavar="N", help="Processes that check steps at once. By default, a long check uses up to 4."
)
force_option = click.option(
    "--force", is_flag=True, help="Replace an existing file even if symvc did not write it. Never an input file."
)

# A claim may start with a minus sign.
CLAIM_SETTINGS = {"ignore_unknown_options": True}
