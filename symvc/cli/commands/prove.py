from dataclasses import replace

import click

from symvc.cli import options
from symvc.cli.streams import print_lines
from symvc.derivations.report import Report
from symvc.derivations.step_task import CheckOptions, StepCheckTask, check_step
from symvc.library import list_citations, list_standard_lemmas
from symvc.reporting.json import format_json, serialize_verdict
from symvc.reporting.terminal import format_verdict
from symvc.syntax.problem import parse_problem


@click.command("prove", context_settings=options.CLAIM_SETTINGS)
@click.argument("claim")
@click.option(
    "--let",
    multiple=True,
    callback=options.split_option_values,
    metavar="D",
    help="A declaration, such as 'X = RandomVariable(range=(0, 1))'. Repeat it, or separate several with ';'.",
)
@options.given_option
@options.integers_option
@options.timeout_option
@options.digits_option
@options.explain_option
@click.option("--latex", is_flag=True, help="Print only the argument, as LaTeX.")
@options.json_option
def command(
    claim: str,
    let: tuple[str, ...],
    given: tuple[str, ...],
    integers: tuple[str, ...],
    timeout: float,
    digits: int,
    explain: bool,
    latex: bool,
    as_json: bool,
) -> int:
    """Prove or refute one claim.

    \b
    symvc prove "log(x) <= x - 1" --given "x > 0"
    symvc prove "Var(X) <= 1/4" --let "X = RandomVariable(range=(0, 1))"
    """
    if as_json and latex:
        raise click.UsageError("choose one of --json and --latex")
    problem = parse_problem(claim, given, integers, let)
    step = check_step(StepCheckTask(problem, None, CheckOptions(timeout, digits), list_standard_lemmas(problem)))
    step = replace(step, uses=step.cites, cites=list_citations(step.cites))
    if as_json:
        print_lines([format_json(serialize_verdict(step))])
    elif latex and step.verdict is not None:
        print_lines([f"% {step.status}", step.verdict.explain(latex=True)])
    else:
        print_lines(format_verdict(step, explain))
    return Report(notes=(step,)).exit_code()
