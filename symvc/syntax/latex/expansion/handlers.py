r"""All built-in commands. \edef and the operands of conditionals run the expandable ones only."""

from symvc.syntax.latex.expansion import (
    conditionals,
    counters,
    definitions,
    environments,
    overlays,
    package_conditionals,
    package_hooks,
    primitives,
)

EXPANDABLE = conditionals.EXPANDABLE | counters.EXPANDABLE | package_conditionals.EXPANDABLE | primitives.EXPANDABLE
EXECUTABLE = {
    **counters.EXECUTABLE,
    **definitions.EXECUTABLE,
    **environments.EXECUTABLE,
    **overlays.EXECUTABLE,
    **package_conditionals.EXECUTABLE,
    **package_hooks.EXECUTABLE,
    **primitives.EXECUTABLE,
}
