import click

from symvc.cli import bounds, options
lazy from symvc.bounds.comparison import compare


@click.command("compare", context_settings=bounds.PARAMETER_SETTINGS)
@bounds.value_options
@bounds.timeout_option
@options.json_option
def command(arguments: tuple[str, ...], timeout: float, as_json: bool, **standard_values: str | None) -> int:
    """Find which bound is tighter at which sample sizes.

    Given two of m, eps and delta, it ranks the bounds by the third.

    \b
    symvc compare devroye parrondo --d 50 --delta 0.05
    """
    names, values = bounds.parse_bound_arguments(arguments, standard_values)
    return bounds.print_result(compare(*names, timeout=timeout, **values), as_json)
