"""Options and output shared by the commands about bounds."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import click

from symvc.cli.streams import print_lines
from symvc.errors import SymvcError
lazy from symvc.reporting.bounds import serialize_result
lazy from symvc.reporting.json import format_json

EXIT_STATUS = frozendict(refuted=1, never=1, unknown=3)
PARAMETER_SETTINGS = {"ignore_unknown_options": True}
VALUE_HELP = frozendict(
    d="The VC dimension.", m="The sample size.", eps="The accuracy.", delta="The failure probability."
)

variable_option = click.option("--for", "variable", required=True, metavar="X", help="The variable.")
timeout_option = click.option("--timeout", type=float, default=10, show_default=True, metavar="S", help="Seconds.")


def digits_option(default: int = 15) -> Callable[[Any], Any]:
    return click.option(
        "--digits", type=int, default=default, show_default=True, metavar="N", help="Digits to certify."
    )


def value_options(command: Any) -> Any:
    """Add --d, --m, --eps and --delta. `parse_bound_arguments` parses any other variable, in the same syntax."""
    for name, help_text in reversed(VALUE_HELP.items()):
        command = click.option(f"--{name}", metavar="VALUE", help=help_text)(command)
    return click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="BOUND... [--NAME VALUE]...")(command)


def parse_bound_arguments(
    tokens: Sequence[str], standard_values: dict[str, str | None]
) -> tuple[list[str], dict[str, Any]]:
    values = {name: value for name, value in standard_values.items() if value is not None}
    names, remaining = [], iter(tokens)
    for token in remaining:
        if token.startswith("--"):
            name, equals, value = token[2:].partition("=")
            values[name] = value if equals else next(remaining, "")
            if not values[name]:
                raise SymvcError(f"{token} is not an option; as a variable of the bound, it needs a value")
        else:
            names.append(token)
    return names, values


class HasStatus(Protocol):
    @property
    def status(self) -> str: ...


def print_result(result: HasStatus, as_json: bool) -> int:
    print_lines([format_json(serialize_result(result)) if as_json else repr(result)])
    return EXIT_STATUS.get(result.status, 0)
