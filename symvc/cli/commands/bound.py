import click

from symvc.cli import bounds, options
from symvc.cli.streams import print_lines
from symvc.errors import SymvcError
lazy from symvc.bounds.catalogue import CATALOGUE, resolve_bound
lazy from symvc.bounds.guarantee import bound
lazy from symvc.printing.text import to_text
lazy from symvc.reporting.bounds import serialize_result
lazy from symvc.reporting.json import format_json


@click.command("bound", context_settings=bounds.PARAMETER_SETTINGS)
@bounds.value_options
@options.given_option
@options.integers_option
@bounds.digits_option()
@bounds.timeout_option
@options.json_option
def command(
    arguments: tuple[str, ...],
    given: tuple[str, ...],
    integers: tuple[str, ...],
    digits: int,
    timeout: float,
    as_json: bool,
    **standard_values: str | None,
) -> int:
    """Find whichever of a bound's m, eps and delta is left out.

    BOUND is a name or a formula. With no values, the bound is described; with no BOUND, the names are listed.

    \b
    symvc bound vc-sauer --d 10 --eps 0.05 --delta 0.05
    symvc bound "sqrt(c*log(m/delta)/m)" --c 8 --m 1000 --delta 0.05
    """
    names, values = bounds.parse_bound_arguments(arguments, standard_values)
    if len(names) > 1 or (values and not names):
        raise SymvcError("name one bound, and put quotes around a formula; 'symvc table' takes several")
    if names:
        selected_bound = resolve_bound(names[0], given, integers)
        if values:
            return bounds.print_result(bound(selected_bound, digits=digits, timeout=timeout, **values), as_json)
        print_lines([format_json(serialize_result(selected_bound)) if as_json else repr(selected_bound)])
    elif as_json:
        print_lines([format_json([serialize_result(entry) for entry in CATALOGUE.values()])])
    else:
        width = max(map(len, CATALOGUE))
        print_lines(f"{name:{width}}  {to_text(entry.problem.claim)}" for name, entry in CATALOGUE.items())
    return 0
