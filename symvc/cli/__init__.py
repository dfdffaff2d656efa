"""The `symvc` command. A command's module is imported only when it runs."""

import gc
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from typing import NoReturn

import click

from symvc.cli.process import disable_blas_threads, install_interrupt_hook
from symvc.cli.streams import configure_streams, print_error
from symvc.errors import InternalError, SymvcError
lazy from symvc.cli.commands import (
    bound,
    check,
    compare,
    export,
    lectures,
    lemmas,
    optimize,
    order,
    plot,
    prove,
    solve,
    table,
    vc,
)

EXIT_BAD_INPUT, EXIT_INTERNAL_ERROR, EXIT_INTERRUPTED, EXIT_BROKEN_PIPE = 2, 70, 130, 141

# A lambda defers the lazy import of its module.
COMMANDS: frozendict[str, Callable[[], click.Command]] = frozendict(
    bound=lambda: bound.command,
    check=lambda: check.command,
    compare=lambda: compare.command,
    export=lambda: export.command,
    lectures=lambda: lectures.command,
    lemmas=lambda: lemmas.command,
    optimize=lambda: optimize.command,
    order=lambda: order.command,
    plot=lambda: plot.command,
    prove=lambda: prove.command,
    solve=lambda: solve.command,
    table=lambda: table.command,
    vc=lambda: vc.command,
)


class _LazyCommandGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return COMMANDS[cmd_name]() if cmd_name in COMMANDS else None


@click.group(cls=_LazyCommandGroup, context_settings={"max_content_width": 120})
@click.version_option(package_name="symvc")
def symvc() -> None:
    """Prove, refute and typeset the derivations of statistical learning theory.

    Exit status: 0 all proved or cited, 1 something refuted, 2 bad input, 3 not established.
    """


def main() -> NoReturn:
    configure_streams()
    install_interrupt_hook()
    if sys.argv[1:2] in (["check"], ["export"]):  # the commands that start workers
        disable_blas_threads()
    # Terms and theorems are numerous and long-lived: at the default thresholds, GC takes a sixth of a long check.
    gc.set_threshold(20_000, 10, 40)
    status = run_cli(sys.argv[1:])
    gc.freeze()  # skip garbage collection at exit
    try:
        sys.stdout.flush()
    except OSError:  # already reported; Python would retry the flush at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)


def run_cli(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status. Unlike in click and Python, status 1 means only a refutation."""
    try:
        with symvc.make_context("symvc", list(arguments)) as context:
            status = symvc.invoke(context)
        sys.stdout.flush()
        return int(status or 0)
    except click.exceptions.Exit as exit_request:
        return exit_request.exit_code
    except click.exceptions.NoArgsIsHelpError as usage_error:
        usage_error.show()
    except click.ClickException as error:
        error_context = getattr(error, "ctx", None)
        print_error(error.format_message() + (f" See '{error_context.command_path} --help'." if error_context else ""))
    except SymvcError as error:
        print_error(error)
    except (MemoryError, RecursionError) as error:
        print_error("out of memory" if isinstance(error, MemoryError) else "the input is nested too deeply")
    except KeyboardInterrupt, click.Abort:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        return EXIT_BROKEN_PIPE
    except OSError as error:
        print_error(f"{error.filename or 'output'}: {error.strerror}")
    except Exception as error:
        if not isinstance(error, InternalError):
            traceback.print_exc()
        print_error(f"a bug in symvc, and no verdict: {error}")
        return EXIT_INTERNAL_ERROR
    return EXIT_BAD_INPUT
